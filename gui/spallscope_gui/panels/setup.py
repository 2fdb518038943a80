"""The set-up of the selected recordings, beside the verdict."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QVBoxLayout

from spallscope.project.records import Item
from spallscope_gui.panels.fields import Choice, common
from spallscope_gui.panels.panel import Panel
from spallscope_gui.panels.same_for import SameFor
from spallscope_gui.panels.setup_form import SetupForm
from spallscope_gui.state import State
from spallscope_gui.widgets import button, is_typing


class SetupPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._items: list[Item] = []  # those the form shows, and so those its typing belongs to
        self._asking = False
        self.form, self.same_for = SetupForm(), SameFor(state)
        self.machine, self.describe_button = Choice(), button("", state.describe_requested.emit)
        self.describe_button.setStyleSheet("QPushButton { padding-left: 5px; padding-right: 5px }")
        self.describe_button.setToolTip(
            "Its shafts, gears, belts and sensors, so that none is taken for a bearing fault."
        )
        self.form.grid.add("Machine", self.machine, self.describe_button, tip="Optional. The one that was recorded.")
        self.form.grid.setRowStretch(self.form.grid.rowCount(), 1)
        self.machine.chosen.connect(self._choose_machine)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 8)
        layout.addWidget(self.same_for)  # above, so that no field moves when it appears
        layout.addWidget(self.form)
        self.form.edited.connect(self._edit)
        state.selection_leaving.connect(self.form.finish_typing)
        self.follow(state.selection_changed, state.items_changed, state.view_changed)

    def refresh(self) -> None:
        self._items = self.state.selected
        view = self.state.view
        one_file = bool(self._items) and all(item.path == self._items[0].path for item in self._items)
        self.setEnabled(bool(self._items))
        self.form.show_setups(
            list({id(item.setup): item.setup for item in self._items}.values()),  # thousands share one
            view.recording if one_file else None,
            file_rpm=view.contents.rpm if one_file and view.contents else None,
            rate_missing=view.rate_missing,
            tachometers=view.contents.tachometers if view.contents else (),
        )
        self._show_machine()
        self.same_for.refresh()
        if self._asking and not view.busy:
            self._asking = False
            if not is_typing():
                self.form.focus_what_is_wanted()

    def ask_for_what_is_missing(self) -> None:
        """Once the file has been read, and so it is known what it lacks."""
        self._asking = True
        self.invalidate()

    def _show_machine(self) -> None:
        project = self.state.project
        name, names = common(item.identity.machine for item in self._items), ["", *project.machine_names]
        if names != self.machine.values:
            self.machine.offer([(each or "None", each) for each in names])
        self.machine.display(name or "")
        self.describe_button.setText("Edit…" if name in project.machines else "Describe…")

    def _choose_machine(self, name: str) -> None:
        state = self.state
        if name:
            state.set_machine(name, state.project.machines.get(name), self._items)
        else:
            state.edit_each(self._items, "Take off machine", _off_its_machine)

    def _edit(self, changes: dict[str, Any]) -> None:
        self.same_for.note(changes)
        self.state.edit_setup(self._items, **changes)


def _off_its_machine(item: Item) -> Item:
    return replace(item, identity=replace(item.identity, machine="", point="")) if item.identity.machine else item
