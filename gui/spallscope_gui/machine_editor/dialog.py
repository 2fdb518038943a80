"""The machine editor: it describes the machine of the chosen recordings, and saves that in the project."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLayout, QWidget

from spallscope.errors import InputError, SpallscopeError
from spallscope.machine.file import read_machine, write_machine
from spallscope.machine.model import Machine
from spallscope.project.machines import on_machine
from spallscope.project.records import NO_SETUP, Item
from spallscope_gui.dialogs.dialog import Dialog
from spallscope_gui.dialogs.file_choice import EXPORTS, ask_files
from spallscope_gui.machine_editor.channels import channels_in
from spallscope_gui.machine_editor.form import MachineForm
from spallscope_gui.machine_editor.sharing import MOST_TRIED, LikeMachines, NewFiles
from spallscope_gui.state import State
from spallscope_gui.widgets import button, counted

KINDS = "Machine files (*.toml)"
SIZE = (1200, 640)


def edit_machine(state: State, items: Sequence[Item], parent: QWidget, name: str = "") -> MachineDialog:
    """Open the editor on the machine of these recordings, or on the one so named."""
    dialog = MachineDialog(state, items, parent, name)
    dialog.open()
    return dialog


class MachineDialog(Dialog):
    def __init__(self, state: State, items: Sequence[Item], parent: QWidget, name: str = "") -> None:
        super().__init__(parent, "Machine", "Save machine")
        self._state, project = state, state.project
        self._name = name or next((item.identity.machine for item in items if item.identity.machine), "")
        # A file's other channels are the same machine's, and a new name is the whole machine's.
        ids, paths = {item.id for item in items}, {item.path for item in items}
        self._items = [
            item
            for item in project.items.values()
            if (item.identity.machine == self._name if item.identity.machine else item.id in ids or item.path in paths)
        ]
        own, folders = {item.id for item in self._items}, {path.parent for path in paths}
        unplaced = [item for item in project.unplaced if item.id not in own]
        self._neighbours = [item for item in unplaced if item.path.parent in folders]
        files = counted(len({item.path for item in self._neighbours}), "other file")
        self.neighbours_box = QCheckBox(f"Put the {files} in the same folder on this machine too")
        self.form = MachineForm()
        self.form.name.setText(self._name)
        if described := project.machines.get(self._name):
            self.form.show_machine(described)
        else:
            self.form.start_simply(self._items[0].setup if self._items else NO_SETUP)
        self.like_machines = LikeMachines(sorted(set(project.machine_names) - {"", self._name}), project.machines)
        self.new_files = NewFiles(project.rules, unplaced)
        self.form.tabs.addTab(self.new_files, "New files")
        self.form.tabs.addTab(self.like_machines, "Like machines")
        self.body.addWidget(self.form)
        self.body.addWidget(self.neighbours_box, alignment=Qt.AlignmentFlag.AlignRight)
        self.neighbours_box.setVisible(bool(self._neighbours))
        self.open_button, self.save_button = button("Open file…", self._open), button("Save file…", self._save)
        for each in (self.open_button, self.save_button):
            self.buttons.addButton(each, QDialogButtonBox.ButtonRole.ResetRole)
        if layout := self.layout():
            layout.setSizeConstraint(QLayout.SizeConstraint.SetMinimumSize)
        room = self.screen().availableSize()
        self.resize(min(SIZE[0], room.width() - 40), min(SIZE[1], room.height() - 60))
        self.form.name.setFocus()

        self.form.changed.connect(self.error.say)
        self.form.tabs.currentChanged.connect(self._show_rules)
        self.neighbours_box.toggled.connect(self._show_rules)
        state.project_changed.connect(self.reject)
        if readable := next((item for item in reversed(self._items) if not item.missing), None):
            work = partial(channels_in, readable)
            state.worker.submit("machine's channels", work, self.form.offer_channels, failed=self.error.say, owner=self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter ends a field rather than the whole description, and Escape throws no work away."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.focusNextChild()
        elif not (event.key() == Qt.Key.Key_Escape and self.form.is_edited):
            super().keyPressEvent(event)

    def accept(self) -> None:
        try:
            machine = self.form.machine()
            if not machine.name:
                self.form.name.setFocus()
                raise InputError("Give the machine a name.")
            if machine.name != self._name and machine.name in self._state.project.machines:
                raise InputError(f'"{machine.name}" is described already: choose it in the set-up, or another name.')
            self.form.ask_where_the_sensors_are()
        except InputError as error:
            self.error.say(error)
            return
        self._learn(machine)
        copies, rules = self.like_machines.chosen, self.new_files.rules
        if self._state.set_machine(machine.name, machine, self._chosen(), copies, rules):
            super().accept()

    def show_file(self, path: Path) -> None:
        try:
            machine = read_machine(path)
        except SpallscopeError as error:
            self.error.say(error)
        else:
            self.form.show_machine(machine)
            self.form.name.setText(self.form.name.text() or machine.name or path.stem)

    def _chosen(self) -> list[Item]:
        return self._items + self._neighbours if self.neighbours_box.isChecked() else self._items

    def _show_rules(self) -> None:
        if self.form.tabs.currentWidget() is self.new_files:
            with suppress(InputError):
                self._learn(self.form.draft.machine(name=self.form.name.text().strip()))

    def _learn(self, machine: Machine) -> None:
        examples = [on_machine(item, machine.name, machine) for item in self._chosen()[-MOST_TRIED:]]
        self.new_files.learn_from(examples if machine.name else [])

    def _open(self) -> None:
        for path in ask_files(self, self._state.settings, "Open machine file", KINDS, EXPORTS)[:1]:
            self.show_file(path)

    def _save(self) -> None:
        try:
            machine = self.form.machine()
            if path := self._state.ask_save_path(self, "Save machine file", f"{machine.name or 'machine'}.toml", KINDS):
                write_machine(machine, path)
                self._state.written.emit(path)
        except SpallscopeError as error:
            self.error.say(error)
