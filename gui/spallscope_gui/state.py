"""What the window shows and what can be done to it. Panels read it and call it, and never talk to each other."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from spallscope.errors import SpallscopeError, StorageError
from spallscope.findings import Evidence, Focus
from spallscope.machine.model import Machine
from spallscope.project.project import Project
from spallscope.project.records import Item, Limit, PointKey, Repair, ReportDetails, revised
from spallscope.project.rules import Rule, rules_from
from spallscope.recording import Setup
from spallscope.storage import user_folder
from spallscope_gui import jobs
from spallscope_gui.batches import BATCH as BATCH
from spallscope_gui.batches import Batches
from spallscope_gui.dialogs.file_choice import ask_save_path
from spallscope_gui.examiner import Examiner, View
from spallscope_gui.widgets import counted
from spallscope_gui.worker import Worker

if TYPE_CHECKING:
    from spallscope.learning.model import Model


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
    describe_requested = Signal()
    sensors_requested = Signal()  # the same, opened at the sensors
    baseline_requested = Signal()
    said = Signal(str)
    warned = Signal(str)
    storage_failed = Signal(str)
    damaged = Signal(object, object)  # the Paths of a project that did not open, and of its last good copy
    written = Signal(object)  # the Path of a finished export

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.settings = user_settings()
        self.worker = Worker(self)
        self.worker.unhandled.connect(self.warned)
        self.project = Project(None)
        self._selected: list[int] = []  # the one on show comes first
        self._models: object = None
        self._batches = Batches(self.worker, self.project, self)
        self._batches.kept.connect(self._show)
        self._batches.saved.connect(self._announce)
        self._batches.said.connect(self.said)
        self._batches.storage_failed.connect(self.storage_failed)
        self._examiner = Examiner(self.worker, self)
        self.offer = self._examiner.offer
        self._examiner.changed.connect(self._view_changed)
        self._examiner.cancelled.connect(self._batches.drop_shown)
        self._examiner.found.connect(self._batches.keep_at_once)

    @property
    def view(self) -> View:
        return self._examiner.view

    @property
    def selected(self) -> list[Item]:
        return list(map(self.project.items.__getitem__, self._selected))

    @property
    def is_diagnosing_many_files(self) -> bool:
        return self.worker.is_running(BATCH) and self._batches.spans_files

    def snapshot(self) -> Project:
        """For a job to own: the project with all that has been typed or found."""
        self.selection_leaving.emit()
        self._batches.keep_at_once()
        return self.project.snapshot()

    def use_project(self, project: Project) -> None:
        self._release_project()
        self.project = project
        self._batches.use(project)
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
            self._batches.catch_up(left)  # its diagnosis may have been cut short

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
        self.said.emit("")  # what was last said may no longer hold
        try:
            action()
        except StorageError as error:
            self.storage_failed.emit(str(error))
            return False
        finally:
            self._batches.save()
            self._announce()
        return True

    def add(self, items: Sequence[Item], *, same_step: bool = False) -> list[Item]:
        """The items as the project now holds them; none if they could not be saved."""
        added: list[Item] = []
        self.change(lambda: added.extend(self.project.add(items, same_step=same_step)))
        return added

    def remove(self, items: Iterable[Item]) -> bool:
        return self.change(lambda: self.project.remove(item.id for item in items))

    def edit(self, items: Iterable[Item], text: str, **changes: Any) -> bool:
        return self.edit_each(items, text, partial(revised, **changes))

    def edit_setup(self, items: Iterable[Item], **changes: Any) -> bool:
        edited: dict[int, Setup] = {}  # thousands share a few, and a set-up is slow to hash

        def change(item: Item) -> Item:
            if id(item.setup) not in edited:
                edited[id(item.setup)] = replace(item.setup, **changes)
            return revised(item, setup=edited[id(item.setup)])

        return self.edit_each(items, "Change set-up", change)

    def edit_each(self, items: Iterable[Item], text: str, change: Callable[[Item], Item]) -> bool:
        """Those whose results this outdates are diagnosed again."""
        ids = [item.id for item in items]
        return self._change_and_catch_up(lambda: self.project.edit(text, ids, change))

    def undo(self) -> None:
        self._travel(self.project.undo, "Undone", self.project.undo_text)

    def redo(self) -> None:
        self._travel(self.project.redo, "Redone", self.project.redo_text)

    def set_limit(self, key: PointKey, level: str, limit: Limit) -> bool:
        return self.change(lambda: self.project.set_limit(key, level, limit))

    def set_points(self, keys: Mapping[int, PointKey]) -> bool:
        return self._change_and_catch_up(lambda: self.project.set_points(keys))

    def set_repairs(self, key: PointKey, repairs: Iterable[Repair]) -> bool:
        return self.change(lambda: self.project.set_repairs(key, repairs))

    def set_report(self, details: ReportDetails) -> bool:
        return self.change(lambda: self.project.set_report(details))

    def set_machine(
        self,
        name: str,
        machine: Machine | None,
        items: Iterable[Item] = (),
        copy_to: Sequence[str] = (),
        rules: Sequence[Rule] | None = None,
    ) -> bool:
        """Describe a machine and put these items on it. Like machines and rules for new files join the same step."""

        def describe() -> None:
            with self.project.one_step("Describe machine" if machine else "Remove machine's description"):
                self.project.set_machine(name, machine, [item.id for item in items])
                if machine:
                    self.project.copy_machine(name, copy_to)
                if rules is not None:
                    self.project.set_rules(rules)

        return self._change_and_catch_up(describe)

    def set_rules(self, rules: Sequence[Rule]) -> bool:
        return self._change_and_catch_up(lambda: self.project.set_rules(rules))

    def learn_rules(self, items: Iterable[Item]) -> None:
        """From now on, files named like these find their machine and point as these did."""
        rules, unplaced = rules_from(items), len(self.project.unplaced)
        if not rules:
            self.warn("Give these recordings a machine and point under Identity first.")
        elif self.set_rules([*(rule for rule in self.project.rules if rule not in rules), *rules]):
            more = f" and {counted(len(rules) - 1, 'more rule')}" if len(rules) > 1 else ""
            placed = counted(unplaced - len(self.project.unplaced), "recording")
            self.say(f"New files are placed by {rules[0].words}{more}. That placed {placed} now.")

    def set_model(self, model: Model | None, name: str = "", trained_on: Iterable[Item] = (), digest: str = "") -> None:
        """Give a trained model a say in all of this project's verdicts."""
        from spallscope.learning.model_file import to_bytes  # loaded already, by whoever made the model

        data = to_bytes(model) if model else None
        ids = [item.id for item in trained_on]
        self._change_and_catch_up(lambda: self.project.set_model(data, name, ids, digest))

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
        self._batches.diagnose(item.id for item in items)

    def diagnose_all(self) -> None:
        """Whatever has no diagnosis that holds, once the files' content has been checked."""
        self._show(again=self.view.error is not None)
        self._batches.check_and_diagnose()

    def check_files(self) -> None:
        """Notice files that have gone, come back or changed."""
        self._batches.check_files()

    def _set_baseline(self, key: PointKey, data: bytes | None, ids: list[int]) -> None:
        self._change_and_catch_up(lambda: self.project.set_baseline(key, data, ids))

    def _change_and_catch_up(self, action: Callable[[], object]) -> bool:
        """The results that the change outdates are made again."""
        before, models = dict(self.project.items), self.project.model_ids
        made = self.change(action)
        everything = models != self.project.model_ids
        self._batches.catch_up(
            key for key, item in self.project.items.items() if everything or item is not before.get(key)
        )
        return made

    def _travel(self, step: Callable[[], None], verb: str, text: str | None) -> None:
        before = set(self.project.items)
        if text and self._change_and_catch_up(step):
            if restored := sorted(self.project.items.keys() - before):
                self.select(restored[0], restored)
            self.say(f"{verb}: {text.lower()}.")

    def _view_changed(self) -> None:
        self._batches.hand_over(self.view.awaited, self._examiner.analysis)
        self.view_changed.emit()

    def _announce(self) -> None:
        selected = list(filter(self.project.items.__contains__, self._selected))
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
        self._examiner.show(task, focus, again=again)

    def _release_project(self) -> None:
        self.selection_leaving.emit()
        self._batches.release()
        self._selected = []
        self._show()
        self.worker.cancel_all()
        self.project.close()
