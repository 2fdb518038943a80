"""Bringing recordings into the project: chosen, dropped, watched for, or found again after a move."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from spallscope.condition import Condition
from spallscope.errors import SpallscopeError
from spallscope.project.records import NO_SETUP, Fingerprint, Item
from spallscope.project.store import is_project
from spallscope.project.tracking import find_moved
from spallscope_gui import jobs
from spallscope_gui.session import Session
from spallscope_gui.state import State
from spallscope_gui.widgets import counted, is_typing

if TYPE_CHECKING:
    from spallscope.project.intake import Arrival
    from spallscope.project.watching import FolderWatch
    from spallscope.readers.outline import Outline

ADD, WATCH = "add", "watch"
SHOW_EVERY_MS = 150
MOST_AT_ONCE = 500
POLL_MS = 1000


@dataclass
class _Intake:
    """One request to add, from its first arrival to its last."""

    waiting: list[Arrival] = field(default_factory=list)
    added: list[Arrival] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class Adder(QObject):
    bare_file_added = Signal()  # one file, with nothing said of it

    def __init__(self, state: State, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._state, self._session, self._window = state, session, window
        self._intake = _Intake()
        self._later: list[Path] = []
        self._show_soon = QTimer(self, singleShot=True, interval=SHOW_EVERY_MS)
        self._show_soon.timeout.connect(self._take_in)
        state.project_changed.connect(self._forget)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Files, folders and run sheets are added. A project among them is opened first."""
        others = [path for path in paths if not is_project(path)]
        project = next(filter(is_project, paths), None)
        if project:
            self._session.open(project, then=partial(self.open_paths, others))
        elif self._state.worker.is_running(ADD):
            self._later += others
        elif others:
            self._session.prepare_for_own_files()
            self._intake = _Intake()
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
        labels: Mapping[Path, Condition] | None = None,
        outlines: Mapping[Path, Outline] | None = None,
    ) -> None:
        """Show what the files hold, and ask once for what each group of similar files lacks."""
        from spallscope_gui.dialogs.import_dialog import ImportDialog

        entries = [replace(item.entry, label=item.label) for item in items]
        dialog = ImportDialog(entries, self._state.worker, self._window, labels or {}, outlines or {})

        def accepted() -> None:
            given = dict(zip((item.id for item in items), dialog.entries(), strict=True))
            self._state.remove(items[index] for index in dialog.left_out())
            self._state.edit_each(items, "Change set-up", lambda item: replace(item, **vars(given[item.id])))
            if self._state.view.item is None:
                self._state.select(next((item.id for item in items if item.id in self._state.project.items), None))

        dialog.accepted.connect(accepted)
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
        intake.added += (replace(arrival, item=item) for arrival, item in zip(arrivals, items, strict=True))
        if first:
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
        if intake.problems:
            more = len(intake.problems) - 1
            state.warn(intake.problems[0] + (f" ({counted(more, 'more problem')} like this.)" if more else ""))
        labels = {
            each.item.path: each.suggested_label for each in added if each.suggested_label and not each.item.label
        }
        lacking = {each.item.path for each in added if each.lacks_rate}
        if labels or len(lacking) > 1:
            self.preview(items, labels, {each.item.path: each.outline for each in added if each.outline})
        later, self._later = self._later, []
        self.open_paths(later)

    def _forget(self) -> None:
        self._intake = _Intake()


class Watcher(QObject):
    """Adds and diagnoses each new recording in a folder."""

    changed = Signal()

    def __init__(self, state: State, session: Session) -> None:
        super().__init__(state)
        self._state, self._session = state, session
        self._watch: FolderWatch | None = None
        self._newest: int | None = None
        self._unreachable = False
        self._next_poll = QTimer(self, singleShot=True, interval=POLL_MS)
        self._next_poll.timeout.connect(self._poll)
        state.project_changed.connect(self.stop)

    @property
    def folder(self) -> Path | None:
        return self._watch.folder if self._watch else None

    def start(self, folder: Path) -> None:
        from spallscope.project.watching import FolderWatch

        self._session.prepare_for_own_files()
        self._watch = FolderWatch(folder, (item.path for item in self._state.project.items.values()))
        self._newest = self._state.view.item.id if self._state.view.item else None
        self.changed.emit()
        self._poll()

    def stop(self) -> None:
        self._watch = None
        self._state.worker.cancel(WATCH)
        self.changed.emit()

    def _poll(self) -> None:
        if self._watch is not None:
            self._state.worker.submit(
                WATCH, partial(self._watch.poll, time.monotonic()), self._arrived, failed=self._failed
            )

    def _failed(self, error: SpallscopeError) -> None:
        if not self._unreachable:
            self._state.warn(f"{error} Watching goes on when it is back.")
        self._unreachable = True
        self._next_poll.start()

    def _arrived(self, finished: list[Item]) -> None:
        from spallscope.project.watching import like_its_neighbours

        self._unreachable = False
        self._next_poll.start()
        state = self._state
        if not finished:
            return
        others = list(state.project.items.values())
        items = state.add([like_its_neighbours(item, others) for item in finished])
        if not items:  # they cannot be saved: the window has said why
            self.stop()
            return
        state.accept_content(items)
        state.diagnose(items)
        state.say(f"{items[-1].path.name} arrived at {time.strftime('%H:%M:%S')}.")
        # The view follows the bench, unless the user has turned to another recording or is typing.
        if [item.id for item in state.selected] in ([], [self._newest]) and not is_typing():
            self._newest = items[-1].id
            state.select(self._newest)
