"""What the menus do that needs a question first: which files, which folder, where to save."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from spallscope.project.export import write_results_csv
from spallscope.project.records import Item
from spallscope.project.store import SUFFIX
from spallscope.recording import Setup
from spallscope_gui.adding import Adder
from spallscope_gui.dialogs.file_choice import PROJECTS, ask_files, ask_folder, ask_save_path
from spallscope_gui.dialogs.overrule_dialog import OverruleDialog
from spallscope_gui.report.dialog import ReportDialog
from spallscope_gui.session import Session
from spallscope_gui.state import State
from spallscope_gui.watcher import Watcher
from spallscope_gui.widgets import counted

if TYPE_CHECKING:
    from spallscope_gui.machine_editor.dialog import MachineDialog

PROJECT_FILES = f"Spallscope projects (*{SUFFIX})"


def reveal(path: Path) -> None:
    """Open a file or folder in the system's own program for it."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))


class Commands(QObject):
    def __init__(self, state: State, window: QWidget) -> None:
        super().__init__(window)
        self._state, self._window = state, window
        self.session = Session(state)
        self.adder = Adder(state, self.session, window)
        self.watcher = Watcher(state, self.session)
        self.copied_setup: Setup | None = None
        state.overrule_requested.connect(lambda: self.overrule(state.selected[:1]))
        state.describe_requested.connect(self.describe_machine)
        state.sensors_requested.connect(lambda: self.describe_machine().form.show_sensors())
        self.adder.machine_file_added.connect(lambda file: self.describe_machine().show_file(file))

    def add_files(self) -> None:
        # Acquisition software names files as it likes, so none is hidden.
        self.adder.open_paths(
            ask_files(self._window, self._state.settings, "Add recordings or a run sheet", "All files (*)")
        )

    def add_folder(self) -> None:
        if folder := self._ask_folder("Add every recording in a folder"):
            self.adder.open_paths([folder])

    def toggle_watching(self) -> None:
        folder = None if self.watcher.folder else self._ask_folder("Watch a folder for new recordings")
        if folder:
            self.watcher.start(folder)
        else:
            self.watcher.stop()

    def relink(self) -> None:
        if not any(item.missing for item in self._state.project.items.values()):
            self._state.say("No recording is missing.")
        elif folder := self._ask_folder("Where are the missing recordings now?"):
            self.adder.relink(folder)

    def open_project(self) -> None:
        for path in ask_files(self._window, self._state.settings, "Open a project", PROJECT_FILES, PROJECTS)[:1]:
            self.session.open(path)

    def save(self) -> None:
        if self.session.is_untitled or self._state.project.read_only:
            self.save_as()
        elif self._state.change(lambda: self._state.project.record([])):
            self._state.say("Saved. Every change is saved as you make it.")

    def save_as(self) -> None:
        state = self._state
        name = f"{state.project.name}{SUFFIX}"
        if path := ask_save_path(
            self._window, state.settings, state.project, "Save the project as", name, PROJECT_FILES, PROJECTS
        ):
            self.session.save_as(path)

    def overrule(self, items: Sequence[Item]) -> None:
        if items:
            OverruleDialog(self._state, items, self._window).open()

    def describe_machine(self) -> MachineDialog:
        from spallscope_gui.machine_editor.dialog import edit_machine

        self._state.selection_leaving.emit()
        return edit_machine(self._state, self._state.selected, self._window)

    def import_bearings(self) -> None:
        from spallscope_gui.dialogs.bearing_import import import_bearings_dialog

        import_bearings_dialog(self._window)

    def show_folder(self) -> None:
        """Of a recording inside an archive, the archive's."""
        folders = self._state.selected[0].path.parents
        reveal(next((folder for folder in folders if folder.is_dir()), folders[0]))

    def copy_setup(self) -> None:
        if item := self._state.view.item:
            self.copied_setup = item.setup
            self._state.say(f"Copied the set-up of {item.name}.")

    def paste_setup(self) -> None:
        if self.copied_setup:
            self._state.edit_setup(self._state.selected, **vars(self.copied_setup))

    def export_csv(self, items: Sequence[Item]) -> None:
        state = self._state
        ids = [item.id for item in items]
        title = f"Export the results of {counted(len(ids), 'recording')}"
        if path := state.ask_save_path(self._window, title, f"{state.project.name} results.csv", "CSV tables (*.csv)"):
            work = partial(write_results_csv, path, state.snapshot(), ids)
            state.worker.submit(f"export {path}", work, lambda _: state.written.emit(path), activity="Exporting")

    def report(self, items: Sequence[Item]) -> None:
        if items:
            ReportDialog(self._state, items, self._window).open()

    def _ask_folder(self, title: str) -> Path | None:
        return ask_folder(self._window, self._state.settings, title)
