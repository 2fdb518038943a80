"""What the window shows and what can be done to it. Panels read it and call it, and never talk to each other."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QSettings, QTimer, Signal
from PySide6.QtWidgets import QWidget

from spallscope.errors import SpallscopeError, StorageError
from spallscope.findings import Evidence, Focus
from spallscope.project.project import Finding, Project, revised
from spallscope.project.records import Item, Limit, PointKey, Task
from spallscope.project.tracking import survey
from spallscope.storage import user_folder
from spallscope_gui import jobs
from spallscope_gui.dialogs.file_choice import ask_save_path
from spallscope_gui.examiner import Examiner, View, is_long
from spallscope_gui.widgets import counted
from spallscope_gui.worker import Worker

if TYPE_CHECKING:
    from spallscope.learning.model import Model

BATCH = "batch"
MANY = 1000
SAVE_EVERY_MS = 100  # a batch's results are saved together, so that a slow disk does not hold the window up


def user_settings() -> QSettings:
    return QSettings(str(user_folder() / "window.ini"), QSettings.Format.IniFormat)


class State(QObject):
    """For the GUI thread only. An edit returns whether it was made; if not, the window has said why."""

    project_changed = Signal()  # another project: the next four fire too
    items_changed = Signal()  # recordings, results or points
    models_changed = Signal()
    selection_leaving = Signal()  # the last chance to save what is half typed
    selection_changed = Signal()
    view_changed = Signal()
    evidence_shown = Signal(object)
    tab_requested = Signal(str)
    overrule_requested = Signal()
    said = Signal(str)
    warned = Signal(str)
    storage_failed = Signal(str)
    written = Signal(object)  # the Path of a finished export

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.settings = user_settings()
        self.worker = Worker(self)
        self.worker.unhandled.connect(self.warned)
        self.project = Project(None)
        self._selected: list[int] = []  # the one on show comes first
        self._models: object = None
        self._queued: set[int] = set()  # for the batch
        self._spared: int | None = None  # by the batch, because the examiner had it in hand
        self._findings: list[Finding] = []
        self._save_soon = QTimer(self, singleShot=True, interval=SAVE_EVERY_MS)
        self._save_soon.timeout.connect(self._save_findings)
        self._examiner = Examiner(self.worker, self)
        self.offer = self._examiner.offer
        self._examiner.changed.connect(self.view_changed)
        self._examiner.found.connect(self._keep_at_once)

    @property
    def view(self) -> View:
        return self._examiner.view

    @property
    def selected(self) -> list[Item]:
        return [self.project.items[item_id] for item_id in self._selected]

    def tasks(self, ids: Iterable[int]) -> list[Task]:
        """For a job: those of these items that are still there, with all that has been typed or found."""
        self.selection_leaving.emit()
        self._save_findings()
        items = self.project.items
        return [self.project.task(items[item_id]) for item_id in ids if item_id in items]

    def use_project(self, project: Project) -> None:
        self._release_project()
        self.project = project
        self._models = None
        self.project_changed.emit()
        self.selection_changed.emit()
        self._announce()
        self.check_files()

    def close(self) -> None:
        self._release_project()
        self.worker.shut_down()
        self.settings.sync()

    def select(self, item_id: int | None, others: Iterable[int] = ()) -> None:
        """Show one recording. Edits apply to the others as well."""
        selected = [
            each for each in dict.fromkeys([item_id, *others]) if each is not None and each in self.project.items
        ]
        if selected != self._selected:
            self.selection_leaving.emit()
            left, self._selected = self._selected[:1], selected
            self._show()
            self.selection_changed.emit()
            self._catch_up(left)  # its diagnosis may have been cut short

    def set_focus(self, focus: Focus) -> None:
        """Examine the recording on show in this band and stretch of time, leaving its stored result alone."""
        self._show(focus)

    def keep_focus(self) -> None:
        if self.view.item and self.edit([self.view.item], "Keep band and stretch", focus=self.view.focus):
            self._show(again=True)

    def show_evidence(self, evidence: Evidence) -> None:
        self.show_tab("Signal")
        self.evidence_shown.emit(evidence)

    def show_tab(self, title: str) -> None:
        self.tab_requested.emit(title)

    def say(self, text: str) -> None:
        self.said.emit(text)

    def warn(self, problem: object) -> None:
        self.warned.emit(str(problem))

    def ask_save_path(self, parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
        return ask_save_path(parent, self.settings, self.project, title, name, kinds)

    def change(self, action: Callable[[], object]) -> bool:
        """Do something to the project, and tell every panel."""
        try:
            action()
        except StorageError as error:
            self.storage_failed.emit(str(error))
            return False
        finally:
            self._announce()
        return True

    def add(self, items: Sequence[Item], *, same_step: bool = False) -> list[Item]:
        """The items as the project now holds them; none if they could not be saved."""
        added: list[Item] = []
        self.change(lambda: added.extend(self.project.add(items, same_step=same_step)))
        return added

    def remove(self, items: Iterable[Item]) -> bool:
        return self.change(lambda: self.project.remove(item.id for item in items))

    def accept_content(self, items: Iterable[Item]) -> None:
        """Take changed files for what they now are."""
        self.edit_each(
            items,
            "Accept changed file",
            lambda item: replace(item, sha256=item.on_disk.sha256) if item.on_disk else item,
        )

    def edit(self, items: Iterable[Item], text: str, **changes: Any) -> bool:
        return self.edit_each(items, text, partial(revised, **changes))

    def edit_setup(self, items: Iterable[Item], **changes: Any) -> bool:
        edited = cache(partial(replace, **changes))  # many recordings share a set-up
        return self.edit_each(items, "Change set-up", lambda item: revised(item, setup=edited(item.setup)))

    def edit_each(self, items: Iterable[Item], text: str, change: Callable[[Item], Item]) -> bool:
        """Those whose results this outdates are diagnosed again."""
        ids = [item.id for item in items]
        made = self.change(lambda: self.project.edit(text, ids, change))
        self._catch_up(ids)
        return made

    def undo(self) -> None:
        self._travel(self.project.undo, "Undone", self.project.undo_text)

    def redo(self) -> None:
        self._travel(self.project.redo, "Redone", self.project.redo_text)

    def set_limit(self, key: PointKey, level: str, limit: Limit) -> bool:
        return self.change(lambda: self.project.set_limit(key, level, limit))

    def set_model(self, model: Model | None, name: str = "", trained_on: Iterable[Item] = (), digest: str = "") -> None:
        """Give a trained model a say in all of this project's verdicts."""
        from spallscope.learning.model_file import to_bytes  # loaded already, by whoever made the model

        data = to_bytes(model) if model else None
        if self.change(lambda: self.project.set_model(data, name, [item.id for item in trained_on], digest)):
            self._catch_up(self.project.items)

    def train_baseline(
        self, key: PointKey, items: Sequence[Item], failed: Callable[[SpallscopeError], object] | None = None
    ) -> None:
        """Make these recordings the point's healthy baseline."""
        self.worker.submit(
            f"baseline {key}",
            partial(jobs.train_baseline, list(items)),
            lambda data: self._set_baseline(key, data, [item.id for item in items]),
            failed=failed,
            activity="Learning the baseline",
        )

    def clear_baseline(self, key: PointKey) -> None:
        self._set_baseline(key, None, [])

    def diagnose(self, items: Iterable[Item]) -> None:
        """Add these to the batch, which runs on all cores while the window stays free."""
        self._queued.update(item.id for item in items)
        if not self.worker.is_running(BATCH):
            self._start_batch(time.monotonic(), set())

    def diagnose_all(self) -> None:
        """Whatever has no diagnosis that holds, once the files have been checked."""
        self._show(again=self.view.error is not None)
        self.check_files(then=self._diagnose_due)

    def check_files(self, then: Callable[[], object] | None = None) -> None:
        """Notice files that have gone, come back or changed."""

        def checked(findings: list[Finding]) -> None:
            now = self.project.items
            self.keep(
                [each for each in findings if each.item_id in now and now[each.item_id].path == paths[each.item_id]]
            )
            if then:
                then()

        items = list(self.project.items.values())
        paths = {item.id: item.path for item in items}
        if then or not self.worker.is_running("check"):
            self.worker.submit("check", partial(survey, items), checked, activity="Checking files" if then else "")

    def keep(self, findings: Sequence[Finding]) -> None:
        if findings:
            self.change(lambda: self.project.record(findings))

    def _diagnose_due(self) -> None:
        due = [item for item in self.project.items.values() if self.project.task(item).due]
        self.diagnose(due)
        if not due and self.project.items:
            self.say("Every result is up to date.")

    def _start_batch(self, started_s: float, done: set[int]) -> None:
        """What was queued meanwhile follows, with the set-up it has by then."""
        self._save_findings()
        if (shown := self.view.awaited) and is_long(shown) and shown.id in self._queued:
            self._queued.remove(shown.id)
            self._spared = shown.id
        items = [self.project.items[item_id] for item_id in sorted(self._queued) if item_id in self.project.items]
        tasks = [task for task in map(self.project.task, items) if task.due]
        self._queued.clear()
        if tasks:
            self.worker.submit(
                BATCH,
                partial(jobs.diagnose, tasks),
                lambda _: self._batch_done(tasks, started_s, done),
                each=self._keep_soon,
                cancelled=self._queued.clear,
                activity=f"Diagnosing {counted(len(tasks), 'recording')}",
            )
        elif len(done) > 1:
            failures = sum(item.diagnosis is None for item in map(self.project.items.get, done) if item)
            rest = f" {counted(failures, 'recording')} got no verdict: select one to see why." if failures else ""
            self.say(f"Diagnosis finished in {time.monotonic() - started_s:.1f} s.{rest}")

    def _batch_done(self, tasks: list[Task], started_s: float, done: set[int]) -> None:
        self._save_findings()
        self._queued.update(item.id for item in self._outdated(task.item.id for task in tasks))  # edited meanwhile
        self._start_batch(started_s, done | {task.item.id for task in tasks})

    def _keep_soon(self, finding: Finding) -> None:
        self._findings.append(finding)
        if not self._save_soon.isActive():
            self._save_soon.start()

    def _keep_at_once(self, finding: Finding) -> None:
        self._findings.append(finding)
        self._save_findings()

    def _save_findings(self) -> None:
        findings, self._findings = self._findings, []
        self.keep([finding for finding in findings if not self._overtaken(finding)])

    def _overtaken(self, finding: Finding) -> bool:
        """Whether the item was edited, and diagnosed anew, while this was being found."""
        item = self.project.items.get(finding.item_id)
        if item is None or item.result is None or finding.result is None or self.project.staleness(item):
            return False
        return replace(finding.result.basis, sha256=None) != replace(item.result.basis, sha256=None)

    def _set_baseline(self, key: PointKey, data: bytes | None, ids: list[int]) -> None:
        if self.change(lambda: self.project.set_baseline(key, data, ids)):
            self._catch_up(item.id for item in self.project.items_at(key))

    def _travel(self, step: Callable[[], None], verb: str, text: str | None) -> None:
        before = set(self.project.items)
        if text and self.change(step):
            if restored := sorted(self.project.items.keys() - before):
                self.select(restored[0], restored)
            self.say(f"{verb}: {text.lower()}.")
            self._catch_up(self.project.items)

    def _catch_up(self, ids: Iterable[int]) -> None:
        """After an edit of very many, the window gets a turn first."""
        ids = list(ids)
        if len(ids) < MANY:
            self.diagnose(self._outdated(ids))
        else:
            self.worker.submit(f"catch up {id(ids)}", lambda _: None, lambda _: self.diagnose(self._outdated(ids)))

    def _outdated(self, ids: Iterable[int]) -> list[Item]:
        """Those that may be: the batch passes over a diagnosis that holds, but would try a failure again.

        The recording on show is left to the examiner, unless that is busy with a trial.
        """
        shown = self.view.awaited
        items = (item for item in map(self.project.items.get, ids) if item and item is not shown)
        return [item for item in items if not item.missing and (item.diagnosis or self.project.staleness(item))]

    def _announce(self) -> None:
        selected = [item_id for item_id in self._selected if item_id in self.project.items]
        dropped, self._selected = selected != self._selected, selected
        self._show()
        self.items_changed.emit()
        if dropped:
            self.selection_changed.emit()
        if self.project.model_ids != self._models:
            self._models = self.project.model_ids
            self.models_changed.emit()

    def _show(self, focus: Focus | None = None, *, again: bool = False) -> None:
        task = self.project.task(self.project.items[self._selected[0]]) if self._selected else None
        before = self.view.awaited
        self._examiner.show(task, focus, again=again)
        after = self.view.awaited
        if before and before.id == self._spared and not (after and after.id == before.id):
            self._spared = None
            self.diagnose([before])

    def _release_project(self) -> None:
        self.selection_leaving.emit()
        self._save_findings()
        self._selected, self._spared = [], None
        self._queued.clear()
        self._show()
        self.worker.cancel_all()
        self.project.close()
