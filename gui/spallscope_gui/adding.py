"""Bringing recordings into the project: chosen, dropped, or found again after a move."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from spallscope.condition import BearingLabel
from spallscope.errors import SpallscopeError
from spallscope.project.machines import is_machine_file, on_machine
from spallscope.project.project import Project
from spallscope.project.records import NO_FOCUS, NO_SETUP, Fingerprint, Item
from spallscope.project.store import is_project
from spallscope.project.tracking import find_moved
from spallscope.recording import Entry, Setup
from spallscope_gui import jobs
from spallscope_gui.session import Session
from spallscope_gui.state import BATCH, State
from spallscope_gui.widgets import counted, is_typing

if TYPE_CHECKING:
    from spallscope.project.intake import Arrival
    from spallscope.readers.outline import FileOutline

ADD = "add"
SHOW_EVERY_MS = 150
MOST_AT_ONCE = 500
SHOW_WORST_WITHIN_MS = 20_000  # later, the user will be busy with what is on show


@dataclass
class _Intake:
    """One request to add, from its first arrival to its last."""

    earlier: frozenset[int] = frozenset()  # the ids that the project already had
    waiting: list[Arrival] = field(default_factory=list)
    added: list[Arrival] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def _as_entered(item: Item, entry: Entry) -> Item:
    return replace(item, channel=entry.channel, setup=entry.setup, label=entry.label, bearing_id=entry.bearing_id)


def _beside(item: Item, entry: Entry) -> Item:
    """Another channel of the item's file."""
    from spallscope.project.intake import on_channel

    other = replace(_as_entered(item, entry), result=None, overrule=None, notes="", focus=NO_FOCUS)
    return on_channel(other, entry.channel, entry.channel) if entry.channel else other


def _usual_setups(project: Project, folder: Path) -> dict[str, Setup]:
    """By machine, of the project or of the folder's machine files: its description, and its last typed rate."""
    from spallscope.project.intake import machines_in

    rates = {item.identity.machine: item.setup.fs_hz for item in project.items.values()}
    machines = {machine.name: machine for machine in machines_in(folder)} | dict(project.machines)
    return {name: Setup(rates.get(name), machine=machines.get(name)) for name in (*project.machine_names, *machines)}


def _set_up_earlier(project: Project, new: Sequence[Item]) -> Item | None:
    """The latest recording that has a set-up, from the same folder if there is one."""
    ids, folder = {item.id for item in new}, new[0].path.parent
    earlier = (
        item
        for item in project.items.values()
        if item.id not in ids and (item.setup.fs_hz or item.setup.rpm or item.setup.bearing)
    )
    return max(earlier, key=lambda item: (item.path.parent == folder, item.id), default=None)


class Adder(QObject):
    bare_file_added = Signal()  # one file, with nothing said of it
    machine_file_added = Signal(object)  # its Path, where it came without recordings

    def __init__(self, state: State, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._state, self._session, self._window = state, session, window
        self._intake = _Intake()
        self._later: list[Path] = []
        self._show_soon = QTimer(self, singleShot=True, interval=SHOW_EVERY_MS)
        self._show_soon.timeout.connect(self._take_in)
        self._unranked: list[int] = []  # just added: the worst is shown once all are diagnosed
        self._patience = QTimer(self, singleShot=True, interval=SHOW_WORST_WITHIN_MS)
        state.project_changed.connect(self._forget)
        state.selection_changed.connect(self._patience.stop)
        state.worker.jobs_changed.connect(self._show_worst, Qt.ConnectionType.QueuedConnection)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Files, folders and run sheets are added. A project among them is opened first."""
        others = [path for path in paths if not is_project(path)]
        project = next(filter(is_project, paths), None)
        if project:
            self._session.open(project, then=partial(self.open_paths, others))
        elif self._state.worker.is_running(ADD):
            self._later += others
        elif others and all(map(is_machine_file, others)):
            self.machine_file_added.emit(others[0])
        elif others:
            self._session.prepare_for_own_files()
            self._intake = _Intake(frozenset(self._state.project.items))
            self._state.worker.submit(
                ADD,
                partial(jobs.gather, others),
                lambda _: self._finish(),
                each=self._arrived,
                cancelled=self._later.clear,
                activity="Adding recordings",
            )

    def preview(
        self,
        items: Sequence[Item],
        labels: Mapping[Path, BearingLabel] | None = None,
        outlines: Mapping[Path, FileOutline] | None = None,
        new: Sequence[Item] = (),
    ) -> None:
        """Show what the files hold, and ask once for what they lack. Cancel takes the `new` ones out again."""
        from spallscope_gui.dialogs.import_dialog import ImportDialog

        entries = [replace(item.entry, label=item.label) for item in items]
        dialog = ImportDialog(entries, self._state.worker, self._window, labels or {}, outlines or {})
        project = self._state.project
        if usual := _usual_setups(project, new[0].path.parent) if new else {}:
            dialog.offer_machines(usual)
        if new and (earlier := _set_up_earlier(project, new)):
            dialog.offer_setup(earlier.path.name, earlier.setup)

        def placed(item: Item) -> Item:
            name = dialog.machine.value
            return on_machine(item, name, usual[name].machine) if name else item

        def accepted() -> None:
            if (name := dialog.machine.value) and usual[name].machine != project.machines.get(name):
                self._state.set_machine(name, usual[name].machine)
            given = dict(zip((item.id for item in items), dialog.entries(), strict=True))
            by_path = {item.path: item for item in items}
            fresh = [placed(_beside(by_path[entry.path], entry)) for entry in dialog.added()]
            self._state.remove(items[index] for index in dialog.left_out())
            self._state.edit_each(items, "Change set-up", lambda item: placed(_as_entered(item, given[item.id])))
            self._state.diagnose(self._state.add(fresh))
            if self._state.view.item is None:
                self._state.select(next((item.id for item in items if item.id in self._state.project.items), None))
            self._await_worst(new)

        def cancelled() -> None:
            if new and self._state.project is project and self._state.remove(new):
                self._state.say("Import cancelled.")

        dialog.accepted.connect(accepted)
        dialog.rejected.connect(cancelled)
        dialog.finished.connect(dialog.deleteLater)
        self._state.project_changed.connect(dialog.reject)
        dialog.open()

    def relink(self, folder: Path) -> None:
        missing = [item for item in self._state.project.items.values() if item.missing]
        self._state.worker.submit(
            "relink",
            partial(find_moved, missing, folder),
            partial(self._relinked, missing),
            activity="Looking for recordings",
        )

    def _relinked(self, missing: list[Item], found: dict[int, tuple[Path, Fingerprint]]) -> None:
        state = self._state
        items = [item for item in missing if item.id in found]
        if state.edit_each(
            items, "Relink", lambda item: replace(item, path=found[item.id][0], on_disk=found[item.id][1])
        ):
            report = state.say if len(found) == len(missing) else state.warn
            report(f"Found {len(found):,} of {counted(len(missing), 'missing recording')} in that folder.")

    def _arrived(self, arrival: Arrival | SpallscopeError) -> None:
        if isinstance(arrival, SpallscopeError):
            self._intake.problems.append(str(arrival))
            return
        self._intake.waiting.append(arrival)
        if len(self._intake.waiting) >= MOST_AT_ONCE:
            self._take_in()
        elif not self._show_soon.isActive():
            self._show_soon.start()

    def _take_in(self) -> None:
        state, intake = self._state, self._intake
        arrivals, intake.waiting = intake.waiting, []
        if not arrivals:
            return
        first = not intake.added
        items = state.add([arrival.item for arrival in arrivals], same_step=not first)
        if not items:
            state.worker.cancel(ADD)
            return
        intake.added += (
            replace(arrival, item=item, contents=None) for arrival, item in zip(arrivals, items, strict=True)
        )
        if first:
            state.offer(items[0], arrivals[0].contents)
            state.select(items[0].id)

    def _finish(self) -> None:
        self._take_in()
        state, intake = self._state, self._intake
        added = [each for each in intake.added if each.item.id in state.project.items]
        items = [state.project.items[each.item.id] for each in added]
        if items:
            state.say(f"Added {counted(len(items), 'recording')}.")
            # One file's channels share a rate and a speed, so what is typed next should reach them all.
            if len({item.path for item in items}) == 1 and all(item.setup == NO_SETUP for item in items):
                state.select(items[0].id, [item.id for item in items])
                self.bare_file_added.emit()
            state.diagnose(items)
            if state.selected == items[:1]:
                self._await_worst(items)
        if intake.problems:
            more = len(intake.problems) - 1
            state.warn(intake.problems[0] + (f" ({counted(more, 'more problem')} like this.)" if more else ""))
        labels = {
            each.item.path: each.suggested_label for each in added if each.suggested_label and not each.item.label
        }
        lacking = {each.item.path for each in added if each.lacks_rate}
        if labels or len(lacking) > 1:
            outlines = {each.item.path: each.outline for each in added if each.outline}
            self.preview(items, labels, outlines, [item for item in items if item.id not in intake.earlier])
        later, self._later = self._later, []
        self.open_paths(later)

    def _await_worst(self, items: Sequence[Item]) -> None:
        if len({item.path for item in items}) > 1:
            self._unranked = [item.id for item in items]
            self._patience.start()

    def _show_worst(self) -> None:
        """Unless the user has meanwhile chosen a recording, or begun work on this one."""
        state = self._state
        if not self._patience.isActive() or state.worker.is_running(BATCH) or state.view.busy:
            return
        self._patience.stop()
        items = list(filter(None, map(state.project.items.get, self._unranked)))
        if items and not state.view.trial and not is_typing():
            state.select(max(items, key=lambda item: state.project.standing(item).urgency).id)

    def _forget(self) -> None:
        self._intake = _Intake()
