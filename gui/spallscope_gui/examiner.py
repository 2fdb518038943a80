"""The recording on show: read and diagnosed when it is selected, and again whenever its set-up changes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from spallscope.errors import MissingRateError, SpallscopeError
from spallscope.findings import Diagnosis, Focus
from spallscope.progress import Progress
from spallscope.project.records import NO_FOCUS, Item, Observation, Task
from spallscope.recording import FileContents, Recording
from spallscope_gui.worker import Worker

if TYPE_CHECKING:
    from spallscope.dsp.spectrum import Spectrum
    from spallscope.project.judging import ItemAnalysis

JOB = "examine"
LONG_FILE_BYTES = 2_000_000  # a shorter one is diagnosed before an early drawing could be seen


@dataclass(frozen=True, eq=False)
class View:
    """Until the file has been read, `diagnosis` is the stored one and `recording` is None."""

    item: Item | None = None
    contents: FileContents | None = None
    recording: Recording | None = None
    diagnosis: Diagnosis | None = None
    envelope: Spectrum | None = None
    focus: Focus = NO_FOCUS
    error: str | None = None
    busy: bool = False
    stale: str | None = None  # why `diagnosis` no longer holds
    rate_missing: bool = False

    @property
    def trial(self) -> bool:
        """Whether it is shown under a focus that is not stored."""
        return self.item is not None and self.focus != self.item.focus

    @property
    def awaited(self) -> Item | None:
        """The item whose result is on its way to the project."""
        return self.item if self.busy and not self.trial else None


class Examiner(QObject):
    changed = Signal()
    found = Signal(object)  # an Observation, for the project to keep
    cancelled = Signal()

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self.view = View()
        self._worker = worker
        self._asked: Task | None = None  # under the view's focus
        self.analysis: ItemAnalysis | None = None
        self._offered: tuple[Item, FileContents] | None = None

    def offer(self, item: Item, contents: FileContents | None) -> None:
        """What was read of an item's file, which spares reading it again if that item is shown next."""
        self._offered = (item, contents) if contents else None

    def show(self, task: Task | None, focus: Focus | None = None, *, again: bool = False) -> None:
        """Bring the view into line with the task, diagnosing only if something that matters has changed."""
        view = self.view
        if task is None:
            self._asked = self.analysis = None
            self._worker.cancel(JOB)
            if view.item is not None:
                self._publish(View())
            return
        item = task.item
        if view.item and view.item.path != item.path:
            self.analysis = None  # it would only hold memory
        if view.item is None or (view.item.id, view.item.path) != (item.id, item.path):
            error = item.result.error if item.result and not task.stale else None
            view = View(item, diagnosis=item.diagnosis, focus=item.focus, error=error, stale=task.stale)
            again = True
        elif view.item.focus != item.focus:
            view = replace(view, focus=item.focus)
        view = replace(view, item=item, focus=focus or view.focus)
        wanted = replace(task, item=replace(item, focus=view.focus))
        if again or self._asked is None or _inputs(wanted) != _inputs(self._asked):
            self._ask(wanted, drawn=view.recording is not None)
            self._publish(replace(view, busy=True))
        elif item != self.view.item:
            self._publish(view)

    def _ask(self, task: Task, *, drawn: bool) -> None:
        self._asked = task
        if drawn or task.item.on_disk is None or task.item.on_disk.size < LONG_FILE_BYTES:
            self._submit("Diagnosing", _examine, task, self._answered, self._stopped)
        else:
            self._submit("Reading", _read, task, self._show_early, self._stopped)

    def _submit(self, verb: str, work: Callable, task: Task, done: Callable, stopped: Callable) -> None:
        analysis, offered, self._offered = self.analysis, self._offered, None
        if offered and offered[0].path != task.item.path:
            offered = None
        self._worker.submit(
            JOB,
            lambda progress: work(task, _as_read(*offered) if offered else analysis, progress),
            partial(done, task),
            failed=stopped,
            cancelled=stopped,
            activity=f"{verb} {task.item.name}",
        )

    def _show_early(self, task: Task, read: ItemAnalysis) -> None:
        """A long signal is drawn while it is being diagnosed, and stays if that is cancelled."""
        self.analysis = read
        task = task.seeing(read.observation.on_disk)
        self._submit("Diagnosing", _examine, task, self._answered, partial(self._stopped, read=read))
        self._publish(replace(self.view, contents=read.contents, recording=read.recording))

    def _answered(self, task: Task, analysis: ItemAnalysis) -> None:
        view, observation, examination = self.view, analysis.observation, analysis.examination
        recording = analysis.recording
        if recording and view.recording and view.contents is analysis.contents and _alike(recording, view.recording):
            recording = view.recording
        self.analysis = analysis
        self._asked = task.seeing(observation.on_disk)
        assert view.item is not None
        stored = replace(task, item=view.item).seeing(observation.on_disk)
        kept = examination is None and observation.result is None
        self.view = View(
            view.item,
            analysis.contents,
            recording,
            examination.diagnosis if examination else view.item.diagnosis if kept else None,
            examination.envelope if examination else None,
            view.focus,
            str(analysis.error) if analysis.error else None,
            stale=stored.stale if kept else None,
            rate_missing=isinstance(analysis.error, MissingRateError),
        )
        unchanged = examination and not stored.stale and examination.diagnosis == view.item.diagnosis
        self.found.emit(replace(observation, result=None) if view.trial or unchanged else observation)
        self.changed.emit()

    def _stopped(self, error: SpallscopeError | None = None, read: ItemAnalysis | None = None) -> None:
        if self._asked is not None:
            if error is None:
                self.cancelled.emit()
            stale = self._asked.stale
            message = str(error or "The diagnosis was cancelled: press F5 to run it again.")
            self._publish(
                View(
                    self.view.item,
                    read.contents if read else None,
                    read.recording if read else None,
                    diagnosis=self._asked.item.diagnosis,
                    focus=self.view.focus,
                    error=message,
                    stale=stale,
                )
            )

    def _publish(self, view: View) -> None:
        self.view = view
        self.changed.emit()


def _as_read(item: Item, contents: FileContents) -> ItemAnalysis:
    from spallscope.project.judging import ItemAnalysis

    return ItemAnalysis(Observation(item.id, item.on_disk, path=item.path), contents, read_as=item.setup.read_as)


def _read(task: Task, earlier: ItemAnalysis | None, progress: Progress) -> ItemAnalysis:
    """As much as can be read. Examining it then says what is wrong with the rest."""
    from spallscope.project.judging import analyse_task

    return analyse_task(task, progress, earlier, read_only=True)


def _examine(task: Task, earlier: ItemAnalysis | None, progress: Progress) -> ItemAnalysis:
    """A stored diagnosis that holds lacks only its envelope spectrum, for which no model is needed."""
    from spallscope.project.judging import analyse_task

    stored = task.item.diagnosis
    if stored and not task.stale and (task.model or task.baseline):
        earlier = analyse_task(replace(task, model=None, baseline=None), progress, earlier)
        if earlier.examination:
            examination = replace(earlier.examination, diagnosis=stored)
            return replace(earlier, observation=replace(earlier.observation, result=None), examination=examination)
    return analyse_task(task, progress, earlier)


def _inputs(task: Task) -> object:
    return task.basis, task.item.missing, task.item.changed


def _alike(one: Recording, other: Recording) -> bool:
    """Of two recordings from the same contents, whether they are one channel with one set-up."""
    return vars(one) | {"samples": None} == vars(other) | {"samples": None}
