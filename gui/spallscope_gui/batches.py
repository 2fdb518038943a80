"""The open project's work in the background: checking its files, diagnosing its queue, and saving."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from spallscope.errors import StorageError
from spallscope.progress import Progress
from spallscope.project.project import Project
from spallscope.project.queue import BatchRequest, DiagnosisQueue
from spallscope.project.records import Item, Observation, Task
from spallscope.project.tracking import check_files
from spallscope_gui import jobs
from spallscope_gui.widgets import counted
from spallscope_gui.worker import Worker

if TYPE_CHECKING:
    from spallscope.project.judging import ItemAnalysis

BATCH, CHECK, SAVE = "batch", "check", "save"
MANY = 1000  # recordings: to go through more at once would stall the window
KEEP_EVERY_MS = 100  # a batch's results are saved and drawn together


class Batches(QObject):
    kept = Signal()  # the project has taken observations in
    saved = Signal()  # and they are on the disk, so the list may show them
    said = Signal(str)
    storage_failed = Signal(str)

    def __init__(self, worker: Worker, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = worker
        self._keep_soon = QTimer(self, singleShot=True, interval=KEEP_EVERY_MS)
        self._keep_soon.timeout.connect(self._keep_some)
        self.use(project)

    def use(self, project: Project) -> None:
        project.saves_later = True
        self._project, self._queue = project, DiagnosisQueue(project)
        self._shown: ItemAnalysis | None = None
        self.spans_files = False  # whether the latest batch is of more than one file
        self._unshown = False
        self._nothing_due = ""  # what to say if the next batch proves empty

    def release(self) -> None:
        """Save all that is left, before the project closes."""
        self.keep_at_once()
        self._queue.clear()
        try:
            self._project.write_waiting()
        except StorageError as error:
            self.storage_failed.emit(str(error))

    def diagnose(self, ids: Iterable[int]) -> None:
        self._queue.add(ids)
        self._advance()

    def catch_up(self, ids: Iterable[int]) -> None:
        self._queue.add_edited(ids)
        self._advance()

    def hand_over(self, item: Item | None, analysis: ItemAnalysis | None) -> None:
        """The recording that is being diagnosed for the view, and what is known of the file on show."""
        self._shown = analysis
        if self._queue.hand_over(item):
            self._advance()

    def drop_shown(self) -> None:
        self._queue.drop_hand()

    def check_files(self) -> None:
        if not self._worker.is_running(CHECK):
            self._worker.submit(CHECK, partial(check_files, list(self._project.items.values())), self._checked)

    def check_and_diagnose(self) -> None:
        def checked(observations: list[Observation]) -> None:
            self._checked(observations)
            self._nothing_due = "Every result is up to date." if self._project.items and not observations else ""
            self.diagnose(self._project.items)

        work = partial(check_files, list(self._project.items.values()), by_content=True)
        self._worker.submit(CHECK, work, checked, activity="Checking files")

    def keep_at_once(self, *observations: Observation) -> None:
        self._queue.note(observations)
        self._keep(None)

    def save(self) -> None:
        if self._project.has_unsaved and not self._worker.is_running(SAVE):
            project = self._project
            self._worker.submit(SAVE, lambda _: project.write_waiting(), self._written, failed=self._written)

    def _written(self, error: Exception | None) -> None:
        if error:
            self.storage_failed.emit(str(error))
        elif self._project.has_unsaved:
            self.save()
            return
        if self._unshown:
            self._unshown = False
            self.saved.emit()

    def _checked(self, observations: list[Observation]) -> None:
        self._queue.note(observations)
        self._keep(MANY)

    def _note(self, observation: Observation) -> None:
        self._queue.note([observation])
        if not self._keep_soon.isActive():
            self._keep_soon.start()

    def _keep_some(self) -> None:
        """A slow disk gets fewer and larger writes."""
        if self._worker.is_running(SAVE):
            self._keep_soon.start()
        else:
            self._keep(MANY)

    def _keep(self, most: int | None) -> None:
        observations = self._queue.take_observations(most)
        if self._queue.has_observations:
            self._keep_soon.start()
        if not observations:
            return
        count, new, failed = len(self._project.items), [], False
        try:
            new = self._project.record(observations)
        except StorageError as error:
            failed = True
            self.storage_failed.emit(str(error))
        self.kept.emit()
        added = len(self._project.items) - count
        if self._project.has_unsaved and not (failed or added):
            self._unshown = True
        else:
            self.saved.emit()
        if not failed:
            self.save()
        if added:
            self.said.emit(f"Overwritten files have given {counted(added, 'new recording')}. The old results are kept.")
        if new := [item for item in new if item.result is None or self._project.staleness(item)]:
            self.diagnose(item.id for item in new)

    def _advance(self) -> None:
        if self._worker.is_running(BATCH):
            return
        request = self._queue.take()
        if len(request) < MANY:
            self._start(request.tasks(self._project))
        else:
            self.spans_files = True
            plan = partial(_plan, request, self._project.snapshot(), self._project.write_waiting)
            self._worker.submit(BATCH, plan, self._planned, cancelled=self._queue.clear, activity="Diagnosing")

    def _planned(self, tasks: list[Task]) -> None:
        self._start(tasks)
        self._advance()

    def _start(self, tasks: list[Task]) -> None:
        nothing_due, self._nothing_due = self._nothing_due, ""
        if tasks:
            ids = [task.item.id for task in tasks]
            self.spans_files = any(task.item.path != tasks[0].item.path for task in tasks)
            self._queue.note_started(ids)
            self._worker.submit(
                BATCH,
                partial(jobs.diagnose, tasks, self._shown),
                lambda _: self._finished(ids),
                each=self._note,
                cancelled=self._queue.clear,
                activity=f"Diagnosing {counted(len(tasks), 'recording')}",
            )
        elif (run := self._queue.finish()) and run.count > 1:
            done = f"Diagnosed {counted(run.count, 'recording')} in {max(run.duration_s, 0.1):.1f} s."
            failed = f"{counted(run.without_verdict, 'recording')} got no verdict: select one to see why."
            self.said.emit(failed if run.without_verdict else done)
        elif nothing_due:
            self.said.emit(nothing_due)

    def _finished(self, ids: list[int]) -> None:
        self._queue.add_edited(ids)  # they may have been, meanwhile
        self._keep(None)
        self._advance()


def _plan(request: BatchRequest, snapshot: Project, save: Callable[[], None], progress: Progress) -> list[Task]:
    """After the saving: side by side, the two would leave the window a third of the GIL."""
    with suppress(StorageError):  # the job that saves says so
        save()
    progress.check()
    return request.tasks(snapshot)
