"""The rows of the dataset browser: the project's items, filtered and sorted."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from spallscope.project.records import Item
from spallscope_gui.state import State
from spallscope_gui.widgets import plain_tooltip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
NUMBER = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
TEXT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Status(StrEnum):
    """What needs the user's attention."""

    MISSING = "file missing"
    CHANGED = "file changed"
    STALE = "out of date"
    NO_RATE = "needs a sampling rate"
    ERROR = "error"


@dataclass(frozen=True)
class Column:
    title: str
    value: Callable[[Item], Any]  # text, a number, a date or None
    number_format: str = ""
    rank: Callable[[Item], Any] | None = None  # what it sorts by, if not by its value

    def text(self, item: Item) -> str:
        value = self.value(item)
        if isinstance(value, datetime):
            return f"{value:%Y-%m-%d %H:%M}"
        return "" if value is None else format(value, self.number_format)

    def sort_key(self, item: Item) -> Any:
        """None where the cell is empty."""
        value = (self.rank or self.value)(item)
        return (_natural(value) or None) if isinstance(value, str) else value


def verdict_words(item: Item) -> str:
    if item.verdict:
        return item.verdict.words.capitalize()
    return "No verdict" if item.result else "Waiting"


def grade_words(item: Item) -> str:
    diagnosis = item.diagnosis
    grade = diagnosis.severity.grade if diagnosis and diagnosis.verdict is item.verdict else None
    return grade.name.lower() if grade else ""


def _level(name: str) -> Callable[[Item], Any]:
    return lambda item: getattr(item.diagnosis.severity, name) if item.diagnosis else None


def _reason(item: Item) -> str | None:
    if item.overrule and item.overrule.note:
        return " ".join(item.overrule.note.split())
    return item.diagnosis.reason if item.diagnosis else item.result.error if item.result else None


NAME, VERDICT = 0, 1
COLUMNS = (
    Column("Recording", lambda item: item.path.name, rank=lambda item: item.name),
    Column("Verdict", verdict_words, rank=lambda item: -item.urgency),
    Column("Channel", lambda item: item.channel),
    Column("Machine", lambda item: item.identity.machine),
    Column("Point", lambda item: item.identity.point),
    Column("Serial", lambda item: item.identity.serial),
    Column("Side", lambda item: item.identity.side),
    Column("Fault line, dB", _level("fault_line_db"), ".0f"),
    Column("RMS, g", _level("acceleration_rms_g"), ".3g"),
    Column("RMS, mm/s", _level("velocity_rms_mm_s"), ".3g"),
    Column("Kurtosis", _level("kurtosis"), ".1f"),
    Column("Speed, rpm", lambda item: item.diagnosis.rpm if item.diagnosis else item.setup.rpm, ".0f"),
    Column("Label", lambda item: item.label.words.capitalize() if item.label else None),
    Column("Recorded", lambda item: item.recorded_at),
    Column("Specimen", lambda item: item.bearing_id),
    Column("Why", _reason),
)


class BrowserModel(QAbstractTableModel):
    """It sorts plain lists itself: a proxy model would call into Python for every comparison."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.items: list[Item] = []
        self.rows: dict[int, int] = {}  # by item id
        self.sort_column, self.descending = VERDICT, False
        self.words: list[str] = []  # each must occur in a row

    def update(self) -> bool:
        """Returns whether the rows changed places, which clears a view's selection."""
        column = COLUMNS[self.sort_column]
        keyed = [(column.sort_key(item), item) for item in self._state.project.items.values() if self._matches(item)]
        keyed.sort(key=lambda pair: pair[1].id)
        filled = sorted(
            (pair for pair in keyed if pair[0] is not None), key=lambda pair: pair[0], reverse=self.descending
        )
        items = [item for _, item in filled] + [item for key, item in keyed if key is None]
        rows = {item.id: row for row, item in enumerate(items)}
        moved = rows != self.rows
        if moved:
            self.beginResetModel()
        self.items, self.rows = items, rows
        if moved:
            self.endResetModel()
        return moved

    def status(self, item: Item) -> str:
        """The one thing worth saying beside the verdict."""
        if item.missing:
            return Status.MISSING
        if item.changed:
            return Status.CHANGED
        if item.overrule:
            return "confirmed" if item.diagnosis and item.diagnosis.verdict is item.verdict else "overruled"
        if self._state.project.staleness(item):
            return Status.STALE
        if item.result and item.result.error:
            return Status.NO_RATE if "sampling rate" in item.result.error else Status.ERROR
        return grade_words(item)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.items)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation is Qt.Orientation.Horizontal:
            if role == _DISPLAY:
                return COLUMNS[section].title
            if role == _ALIGNMENT:
                return NUMBER if COLUMNS[section].number_format else TEXT
        return None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == _DISPLAY:
            return COLUMNS[index.column()].text(self.items[index.row()])
        if role == _TOOLTIP:
            item = self.items[index.row()]
            lines = (str(item.path), item.channel, self._state.project.staleness(item), _reason(item), item.notes)
            return plain_tooltip("\n".join(filter(None, lines)))
        return None

    def _matches(self, item: Item) -> bool:
        if not self.words:
            return True
        identity = item.identity
        texts = (
            *(item.path.parent.name, item.path.name, item.channel, verdict_words(item), grade_words(item)),
            *(identity.machine, identity.point, identity.serial, identity.side, identity.operator),
            *(item.label and f"label:{item.label}", item.bearing_id, item.notes, self.status(item)),
        )
        haystack = "\n".join(filter(None, texts)).casefold()
        return all(word in haystack for word in self.words)


_DISPLAY, _TOOLTIP, _ALIGNMENT = (
    role.value for role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.TextAlignmentRole)
)


@lru_cache(maxsize=1 << 15)
def _natural(text: str) -> str:
    """Sorts "axle 2" before "axle 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold())
