"""The recording on show: read and diagnosed when it is selected, and again whenever its set-up changes."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from spallscope.errors import MissingRateError, SpallscopeError
from spallscope.findings import Diagnosis, Focus
from spallscope.progress import Progress
from spallscope.project.project import Finding
from spallscope.project.records import NO_FOCUS, Item, Task
from spallscope.project.tracking import fingerprint
from spallscope.recording import FileContents, Recording
from spallscope_gui.worker import Worker

if TYPE_CHECKING:
    from spallscope.dsp.spectrum import Spectrum
    from spallscope.project.judging import Examined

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
    found = Signal(object)  # a Finding, for the project to keep

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self.view = View()
        self._worker = worker
        self._asked: Task | None = None  # under the view's focus
        self._examined: Examined | None = None
        self._offered: tuple[Item, FileContents] | None = None

    def offer(self, item: Item, contents: FileContents | None) -> None:
        """What was read of an item's file, which spares reading it again if that item is shown next."""
        self._offered = (item, contents) if contents else None

    def show(self, task: Task | None, focus: Focus | None = None, *, again: bool = False) -> None:
        """Bring the view into line with the task, diagnosing only if something that matters has changed."""
        view = self.view
        if task is None:
            self._asked = self._examined = None
            self._worker.cancel(JOB)
            if view.item is not None:
                self._publish(View())
            return
        item = task.item
        if view.item and view.item.path != item.path:
            self._examined = None  # only another channel of the same file can use what was read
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
        if drawn or not is_long(task.item):
            self._submit("Diagnosing", _examine, task, self._answered, self._stopped)
        else:
            self._submit("Reading", _read, task, self._show_early, self._stopped)

    def _submit(self, verb: str, work: Callable, task: Task, done: Callable, stopped: Callable) -> None:
        examined, offered, self._offered = self._examined, self._offered, None
        if offered and offered[0].path != task.item.path:
            offered = None
        self._worker.submit(
            JOB,
            lambda progress: work(task, _as_read(*offered) if offered else examined, progress),
            partial(done, task),
            failed=stopped,
            cancelled=stopped,
            activity=f"{verb} {task.item.name}",
        )

    def _show_early(self, task: Task, read: Examined) -> None:
        """A long signal is drawn while it is being diagnosed, and stays if that is cancelled."""
        self._examined = read
        task = replace(task, item=replace(task.item, on_disk=read.finding.on_disk))
        self._submit("Diagnosing", _examine, task, self._answered, partial(self._stopped, read=read))
        self._publish(replace(self.view, contents=read.contents, recording=read.recording))

    def _answered(self, task: Task, examined: Examined) -> None:
        view, finding, examination = self.view, examined.finding, examined.examination
        recording = examined.recording
        if recording and view.recording and view.contents is examined.contents and _alike(recording, view.recording):
            recording = view.recording
        self._examined = examined
        self._asked = task = replace(task, item=replace(task.item, on_disk=finding.on_disk))
        assert view.item is not None
        stored = replace(task, item=replace(view.item, on_disk=finding.on_disk))
        kept = examination is None and finding.result is None
        self.view = View(
            view.item,
            examined.contents,
            recording,
            examination.diagnosis if examination else view.item.diagnosis if kept else None,
            examination.envelope if examination else None,
            view.focus,
            str(examined.error) if examined.error else None,
            stale=stored.stale if kept else None,
            rate_missing=isinstance(examined.error, MissingRateError),
        )
        unchanged = examination and not stored.stale and examination.diagnosis == view.item.diagnosis
        self.found.emit(replace(finding, result=None) if view.trial or unchanged else finding)
        self.changed.emit()

    def _stopped(self, error: SpallscopeError | None = None, read: Examined | None = None) -> None:
        if self._asked is not None:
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


def is_long(item: Item) -> bool:
    return item.on_disk is not None and item.on_disk.size >= LONG_FILE_BYTES


def _as_read(item: Item, contents: FileContents) -> Examined:
    from spallscope.project.judging import Examined

    return Examined(Finding(item.id, item.on_disk), contents)


def _read(task: Task, earlier: Examined | None, progress: Progress) -> Examined:
    """As much as can be read. Examining it then says what is wrong with the rest."""
    from spallscope.project.judging import Examined
    from spallscope.readers.files import read_file
    from spallscope.readers.loading import recording_from

    item = task.item
    on_disk = fingerprint(item.path, item.on_disk, progress)
    contents = earlier.contents if earlier and earlier.finding.on_disk == on_disk else None
    recording = None
    with suppress(SpallscopeError):
        contents = contents or read_file(item.path, progress)
        recording = recording_from(contents, item.entry)
    return Examined(Finding(item.id, on_disk), contents, recording)


def _examine(task: Task, earlier: Examined | None, progress: Progress) -> Examined:
    """A stored diagnosis that holds lacks only its envelope spectrum, for which no model is needed."""
    from spallscope.project.judging import examine_task

    stored = task.item.diagnosis
    if stored and not task.stale and (task.model or task.baseline):
        earlier = examine_task(replace(task, model=None, baseline=None), progress, earlier)
        if earlier.examination and earlier.finding.on_disk == task.item.on_disk:
            examination = replace(earlier.examination, diagnosis=stored)
            return replace(earlier, finding=replace(earlier.finding, result=None), examination=examination)
    return examine_task(task, progress, earlier)


def _inputs(task: Task) -> object:
    return task.basis, task.item.missing


def _alike(one: Recording, other: Recording) -> bool:
    """Of two recordings from the same contents, whether they are one channel with one set-up."""
    return vars(one) | {"samples": None} == vars(other) | {"samples": None}
