"""The rows of the dataset browser: the project's items, filtered and sorted."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from operator import attrgetter
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from spallscope.project.records import Item
from spallscope_gui.state import State
from spallscope_gui.widgets import plain_tooltip

Index = QModelIndex | QPersistentModelIndex
LABEL_FILTER = "label:"
DIGITS = re.compile(r"\d+")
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
        if isinstance(value, str):
            return DIGITS.sub(lambda digits: digits[0].zfill(20), value.casefold()) or None  # 2 before 10
        return value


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
        self._sort_keys = _Memo(COLUMNS[VERDICT].sort_key)
        self._texts = _Memo(_searchable)

    def sort_by(self, column: int, *, descending: bool) -> None:
        self.sort_column, self.descending = column, descending
        self._sort_keys = _Memo(COLUMNS[column].sort_key)

    def update(self) -> bool:
        """Returns whether the rows changed places, which clears a view's selection."""
        items = sorted(self._state.project.items.values(), key=attrgetter("id"))
        for word in self.words:
            if word.startswith(LABEL_FILTER):
                items = [item for item in items if f"{LABEL_FILTER}{item.label or 'none'}".startswith(word)]
            else:
                items = [item for item, text in zip(items, self._texts.of(items), strict=True) if word in text]
        keys = self._sort_keys.of(items)
        filled = sorted(
            (row for row, key in enumerate(keys) if key is not None), key=keys.__getitem__, reverse=self.descending
        )
        items = [items[row] for row in filled] + [item for item, key in zip(items, keys, strict=True) if key is None]
        rows = {item.id: row for row, item in enumerate(items)}
        moved = rows != self.rows
        if moved:
            self.beginResetModel()
        self.items, self.rows = items, rows
        if moved:
            self.endResetModel()
        return moved

    def is_on_show(self, item: Item) -> bool:
        shown = self._state.view.item
        return shown is not None and shown.id == item.id

    def status(self, item: Item) -> str:
        """The one thing worth saying beside the verdict."""
        if not (item.missing or item.changed or item.overrule) and self._state.project.staleness(item):
            return Status.STALE
        return _own_status(item)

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


class _Memo:
    """What a function makes of each item, worked out again only for items that have been replaced."""

    def __init__(self, function: Callable[[Item], Any]) -> None:
        self._function = function
        self._known: dict[int, tuple[Item, Any]] = {}

    def of(self, items: list[Item]) -> list[Any]:
        known = self._known
        for item in items:
            if item.id not in known or known[item.id][0] is not item:
                known[item.id] = item, self._function(item)
        return [known[item.id][1] for item in items]


def _own_status(item: Item) -> str:
    if item.missing:
        return Status.MISSING
    if item.changed:
        return Status.CHANGED
    if item.overrule:
        return "confirmed" if item.diagnosis and item.diagnosis.verdict is item.verdict else "overruled"
    if item.result and item.result.error:
        return Status.NO_RATE if "sampling rate" in item.result.error else Status.ERROR
    return grade_words(item)


def _searchable(item: Item) -> str:
    """Labels are left out: "healthy" must find healthy verdicts, and only those."""
    identity = item.identity
    texts = (
        *(*item.path.parts[-2:], item.channel, verdict_words(item), _own_status(item), item.bearing_id, item.notes),
        *(identity.machine, identity.point, identity.serial, identity.side, identity.operator),
    )
    return "\n".join(filter(None, texts)).casefold()


_DISPLAY, _TOOLTIP, _ALIGNMENT = (
    role.value for role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.TextAlignmentRole)
)
