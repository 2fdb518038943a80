"""Offers what was just typed for some recordings to the others that lack it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QWidget

from spallscope.project.records import Item, revised
from spallscope_gui.state import State
from spallscope_gui.widgets import Label, button
from spallscope_gui.wording import lacks_rate

# An empty field is not enough: the file or the machine may fill it, and the diagnosis shows whether they did.
_UNFILLED: dict[str, Callable[[Item], object]] = {
    "fs_hz": lacks_rate,
    "rpm": lambda item: item.diagnosis and item.diagnosis.rpm is None,
    "bearing": lambda item: not (item.setup.machine and item.setup.machine.bearings),
    "unit": lambda item: item.diagnosis and item.diagnosis.severity.velocity_rms_mm_s is None,
}


class SameFor(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._typed: dict[str, Any] = {}
        self._typed_for: set[int] = set()
        self.file_link = button("this file's other channels", partial(self._give, own_files=True), "link")
        self.all_link = button("", partial(self._give, own_files=False), "link")
        self.setToolTip("Give them what you have just typed. What they have already stays.")
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        line.setSpacing(4)
        for widget in (Label("Same for", "muted"), self.file_link, self.all_link):
            line.addWidget(widget)
        line.addStretch()
        self.hide()

    def note(self, changes: Mapping[str, Any]) -> None:
        """What has been typed for the selection."""
        self._forget_if_moved_on()
        self._typed = {name: value for name, value in (self._typed | dict(changes)).items() if value is not None}

    def refresh(self) -> None:
        if self._typed:
            self._forget_if_moved_on()
        others, own = len(self._lacking(own_files=False)), len(self._lacking(own_files=True))
        self.file_link.setVisible(own > 0)
        self.all_link.setVisible(others > own)
        self.all_link.setText(f"all {others:,}" if own else f"the {others:,} lacking it")
        self.setVisible(others > 0)

    def _forget_if_moved_on(self) -> None:
        if (ids := {item.id for item in self._state.selected}) != self._typed_for:
            self._typed, self._typed_for = {}, ids

    def _gaps(self, item: Item) -> dict[str, Any]:
        empty = (name for name in self._typed if name in _UNFILLED and getattr(item.setup, name) is None)
        return {name: self._typed[name] for name in empty if _UNFILLED[name](item)}

    def _lacking(self, *, own_files: bool) -> list[Item]:
        project = self._state.project
        if not self._typed or len(self._typed_for) == len(project.items):
            return []
        channels = (each for item in self._state.selected if item.channel for each in project.channels_of(item))
        among = {item.id: item for item in channels} if own_files else project.items
        return [item for item in among.values() if item.id not in self._typed_for and self._gaps(item)]

    def _give(self, *, own_files: bool) -> None:
        def filled(item: Item) -> Item:
            return revised(item, setup=replace(item.setup, **self._gaps(item)))

        self._state.edit_each(self._lacking(own_files=own_files), "Change set-up", filled)
