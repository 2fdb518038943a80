"""The import dialog's row of bench presets."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from spallscope.errors import SpallscopeError
from spallscope.readers.presets import Preset, all_presets, remove_preset, save_preset
from spallscope_gui.panels.fields import Choice
from spallscope_gui.widgets import InlineError, Label, button


class PresetBar(QWidget):
    chosen = Signal(object)

    def __init__(self, answers_as_preset: Callable[[str], Preset]) -> None:
        super().__init__()
        self._answers_as_preset = answers_as_preset
        self._presets: list[Preset] = []
        self.choice = Choice()
        self.choice.setAccessibleName("Bench preset")
        self.name = QLineEdit(placeholderText="Name these answers")
        self.name.setAccessibleName("Name of a new preset")
        self.save_button = button("Save", self._save)
        self.delete_button = button("Delete", self._delete)
        self.error = InlineError()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(Label("Bench preset", "heading"))
        for field, action in ((self.choice, self.delete_button), (self.name, self.save_button)):
            action.setFixedWidth(self.fontMetrics().horizontalAdvance("Replace") + 30)
            row = QHBoxLayout()
            row.addWidget(field, 1)
            row.addWidget(action)
            layout.addLayout(row)
        layout.addWidget(self.error)
        self.choice.chosen.connect(self._choose)
        self.name.textChanged.connect(self._update_buttons)
        self._attempt(lambda: None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.name.hasFocus():
            self._save()
        else:
            super().keyPressEvent(event)

    def _choose(self, preset: Preset | None) -> None:
        self._update_buttons()
        if preset:
            self.chosen.emit(preset)

    def _save(self) -> None:
        preset = self._answers_as_preset(self.name.text())
        if self._attempt(lambda: save_preset(preset)):
            self.choice.display(preset)
            self.name.clear()

    def _delete(self) -> None:
        self._attempt(lambda: remove_preset(self.choice.value.name))

    def _attempt(self, change: Callable[[], None]) -> bool:
        """Make a change to the presets, then list them."""
        try:
            change()
            self._presets = all_presets()
            self.error.say()
        except SpallscopeError as error:
            self.error.say(error)
        prompt = "Choose a preset" if self._presets else "None saved yet"
        self.choice.offer([(prompt, None), *((preset.name, preset) for preset in self._presets)])
        self._update_buttons()
        return not self.error.text()

    def _update_buttons(self) -> None:
        name = self.name.text().strip().casefold()
        self.save_button.setEnabled(bool(name))
        self.save_button.setText("Replace" if any(each.name.casefold() == name for each in self._presets) else "Save")
        self.delete_button.setEnabled(isinstance(self.choice.value, Preset))
