"""Choosing a bearing: from the catalogue by any part of its name, or by its geometry or orders."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from spallscope.bearing import Bearing
from spallscope.catalogue import all_bearings, find_bearing, shipped_bearings
from spallscope.errors import SpallscopeError
from spallscope_gui.dialogs.bearing_dialog import BearingDialog
from spallscope_gui.panels.fields import MIXED, Choice, Field, match_anywhere
from spallscope_gui.widgets import button, plain_tooltip
from spallscope_gui.wording import orders_words


class BearingField(Choice):
    picked = Signal(object)  # a Bearing, or None
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._bearing: Any = None
        self.name = Field()
        self.setLineEdit(self.name)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setPlaceholderText("")
        completer = self.completer()
        assert completer is not None
        match_anywhere(completer)
        self.edit_button = button("Other…", self._open_dialog)
        self.edit_button.setToolTip("Give the geometry or the orders, and keep the bearing in your own catalogue.")
        self.edit_button.setStyleSheet("padding-left: 5px; padding-right: 5px")
        self.name.committed.connect(self._typed)
        self.chosen.connect(self._pick)
        self._list_catalogue()

    def display(self, value: Any) -> None:
        self._bearing = value
        known = isinstance(value, Bearing)
        if not self.name.isModified():
            super().display(value)
        self.name.display((value.name or "Given by orders") if known else value, "Type its number")
        self.setToolTip(plain_tooltip(orders_words(value.orders) if known else "Any part of its name will do: 6205."))

    def _list_catalogue(self) -> None:
        try:
            bearings = all_bearings()
        except SpallscopeError as error:
            bearings = list(shipped_bearings())
            self.failed.emit(str(error))
        self.offer([(bearing.name, bearing) for bearing in bearings])
        self.display(self._bearing)

    def _typed(self, text: str) -> None:
        """Enter takes what the list of matches offers, if that is one bearing."""
        offered = [bearing for bearing in self.values if text.casefold() in bearing.name.casefold()]
        try:
            self._pick(find_bearing(text) if text else None)
        except SpallscopeError:
            if len(offered) == 1 and not text.isdecimal():  # 620 is another size than 6206
                self._pick(offered[0])
            elif offered:
                self.failed.emit(f'"{text}" does not name one bearing: choose from the list, or press Other…')
            else:
                self.failed.emit(f'"{text}" is not in the catalogue: press Other… and give its geometry or orders.')

    def _pick(self, bearing: Bearing | None) -> None:
        self.name.setModified(False)
        self.display(bearing)
        self.picked.emit(bearing)

    def _open_dialog(self) -> None:
        dialog = BearingDialog(None if self._bearing is MIXED else self._bearing, self)
        dialog.finished.connect(self._list_catalogue)
        dialog.accepted.connect(lambda: self._pick(dialog.bearing))
        dialog.open()
