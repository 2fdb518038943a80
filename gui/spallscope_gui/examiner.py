"""The recording on show: read and diagnosed when it is selected, and again whenever its set-up changes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from spallscope.errors import MissingRateError, SpallscopeError
from spallscope.findings import Diagnosis, Focus
from spallscope.progress import Progress
from spallscope.project.records import NO_FOCUS, Item, Task
from spallscope.recording import FileContents, Recording
from spallscope_gui.worker import Worker

if TYPE_CHECKING:
    from spallscope.dsp.spectrum import Spectrum
    from spallscope.project.judging import Examined

JOB = "examine"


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


class Examiner(QObject):
    changed = Signal()
    found = Signal(object)  # a Finding, for the project to keep

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self.view = View()
        self._worker = worker
        self._asked: Task | None = None  # under the view's focus
        self._examined: Examined | None = None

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
            self._ask(wanted)
            self._publish(replace(view, busy=True))
        elif item != self.view.item:
            self._publish(view)

    def _ask(self, task: Task) -> None:
        self._asked = task
        self._worker.submit(
            JOB,
            partial(_examine, task, self._examined),
            partial(self._answered, task),
            failed=self._stopped,
            cancelled=self._stopped,
            activity=f"Diagnosing {task.item.name}",
        )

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

    def _stopped(self, error: SpallscopeError | None = None) -> None:
        if self._asked is not None:
            stale = self._asked.stale
            message = str(error or "The diagnosis was cancelled: press F5 to run it again.")
            self._publish(
                View(
                    self.view.item,
                    diagnosis=self._asked.item.diagnosis,
                    focus=self.view.focus,
                    error=message,
                    stale=stale,
                )
            )

    def _publish(self, view: View) -> None:
        self.view = view
        self.changed.emit()


def _examine(task: Task, earlier: Examined | None, progress: Progress) -> Examined:
    from spallscope.project.judging import examine_task

    return examine_task(task, progress, earlier)


def _inputs(task: Task) -> object:
    return task.basis, task.item.missing


def _alike(one: Recording, other: Recording) -> bool:
    """Of two recordings from the same contents, whether they are one channel with one set-up."""
    return vars(one) | {"samples": None} == vars(other) | {"samples": None}
