"""Choosing a point's baseline, and typing the workshop's limits."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import astuple, replace
from itertools import takewhile
from statistics import median
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QAbstractItemView, QGridLayout, QLineEdit, QListWidget, QWidget

from spallscope.condition import FAULTS, Condition
from spallscope.errors import InputError
from spallscope.project.limits import Measure
from spallscope.project.records import Item, Limit, Point
from spallscope_gui.dialogs.dialog import Dialog
from spallscope_gui.panels.fields import number_text
from spallscope_gui.plots.numbers import figure
from spallscope_gui.widgets import Label, counted, parse_number
from spallscope_gui.wording import when

if TYPE_CHECKING:
    from spallscope_gui.state import State

_SUGGESTED = 8
_DAMAGED = (*FAULTS, Condition.ABNORMAL)


class BaselineDialog(Dialog):
    """Suggests the earliest recordings since the last repair, up to the first that shows damage."""

    def __init__(self, parent: QWidget, state: State, point: Point) -> None:
        super().__init__(parent, "Healthy baseline", "Make these the baseline", width_chars=76)
        self._state, self._point = state, point
        self._items = [item for item in state.project.items_at(point.key) if not item.missing]
        words = "Choose recordings from when this bearing was sound. Later ones are compared with them."
        self.list, self.count = QListWidget(), Label("", "muted")
        self.list.setSpacing(2)
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.list.addItems(
            [f"{when(item)}   {item.name}   {item.verdict.words if item.verdict else ''}" for item in self._items]
        )
        for widget in (Label(words, wrap=True), self.list, self.count):
            self.body.addWidget(widget)
        baseline = state.project.baseline_of(point.key)
        present = [
            each.item for each in state.project.history(point.key).present_life if not each.item.missing
        ] or self._items
        half = present[: max(len(present) // 2, 1)]
        early = list(takewhile(lambda item: item.verdict not in _DAMAGED, half))
        # An undetermined one may be faintly damaged, or a stopped machine.
        early = [item for item in early if item.verdict is Condition.HEALTHY] or early
        chosen = baseline.trained_on if baseline else [item.id for item in early][:_SUGGESTED]
        for row, item in enumerate(self._items):
            if item.id in chosen:
                self.list.item(row).setSelected(True)
        self.list.itemSelectionChanged.connect(self._check)
        self._check()

    @property
    def chosen(self) -> list[Item]:
        return [self._items[row] for row in sorted(index.row() for index in self.list.selectedIndexes())]

    def _check(self) -> None:
        damaged = sum(item.verdict in _DAMAGED for item in self.chosen)
        self.count.setText(f"{counted(len(self.chosen), 'recording')} chosen. Shift-click chooses a run.")
        self.error.say(damaged and f"Damage was found in {damaged} of these: a baseline that holds it will hide it.")
        self.accept_button.setEnabled(bool(self.chosen))

    def accept(self) -> None:
        self._state.train_baseline(self._point.key, self.chosen)
        super().accept()


class LimitsDialog(Dialog):
    def __init__(self, parent: QWidget, state: State, point: Point, levels: Sequence[Measure]) -> None:
        super().__init__(parent, "The workshop's limits", "Save")
        self._state, self._point = state, point
        words = (
            f"A recording of {point.title} that reaches one of these is put on watch or on alarm. "
            "The grey ones come from the baseline or the ISO zones, and apply until you type your own."
        )
        self.body.addWidget(Label(words, wrap=True))
        grid = QGridLayout()
        self.body.addLayout(grid)
        self.fields: dict[str, list[QLineEdit]] = {}
        for column, name in enumerate(("Warning", "Alarm", "When healthy"), 1):
            grid.addWidget(Label(name, "muted"), 0, column)
        history = state.project.history(point.key)
        healthy = [item.diagnosis for item in state.project.items_at(point.key) if item.verdict is Condition.HEALTHY]
        for row, level in enumerate(levels, 1):
            known = [value for value in map(level.of, healthy) if not math.isnan(value)]
            grid.addWidget(Label(f"about {figure(median(known), 2)}" if known else "–", "muted"), row, 3)
            limit = point.limit(level.key)
            grid.addWidget(Label(f"{level.words}, {level.unit}" if level.unit else level.words), row, 0)
            self.fields[level.key] = [QLineEdit(number_text(value)) for value in (limit.warning, limit.alarm)]
            usual, _ = replace(history, point=replace(point, limits=())).limit(level)
            for column, (field, value) in enumerate(zip(self.fields[level.key], astuple(usual), strict=True), 1):
                field.setPlaceholderText(figure(value) if value else "")
                field.setAccessibleName(f"{level.words} {'warning' if column == 1 else 'alarm'}")
                grid.addWidget(field, row, column)

    def accept(self) -> None:
        try:
            limits = {
                key: Limit(parse_number(warning.text(), "warning limit"), parse_number(alarm.text(), "alarm limit"))
                for key, (warning, alarm) in self.fields.items()
            }
        except InputError as error:
            self.error.say(error)
            return
        project = self._state.project

        def save() -> None:
            with project.one_step("Set limits"):
                for level, limit in limits.items():
                    project.set_limit(self._point.key, level, limit)

        if self._state.change(save):
            super().accept()
