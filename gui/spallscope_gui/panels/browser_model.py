"""The rows of the dataset browser: the project's items, filtered and sorted."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter, is_
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from spallscope.condition import Condition
from spallscope.project.limits import Breach, breaches, urgency
from spallscope.project.records import Item, Point, PointKey
from spallscope_gui.state import State
from spallscope_gui.widgets import plain_tooltip
from spallscope_gui.wording import when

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
    ALARM = "over alarm"
    WARNING = "over warning"
    NO_RATE = "needs a sampling rate"
    ERROR = "error"


@dataclass(frozen=True)
class Column:
    title: str
    value: Callable[[Item], Any]  # text, a number or None
    number_format: str = ""
    rank: Callable[[Item], Any] | None = None  # what it sorts by, if not by its value

    def text(self, item: Item) -> str:
        value = self.value(item)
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
    Column("Verdict", verdict_words),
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
    Column("Recorded", lambda item: item.recorded_at and when(item), rank=lambda item: item.recorded_at),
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
        self.verdicts: Counter[Condition | None] = Counter()  # of the rows
        self.alarms = 0
        self._limited: dict[PointKey | None, Point] = {}
        self._sources: list[object] = []  # all that the rows were last made from
        self._forget()

    def sort_by(self, column: int, *, descending: bool) -> None:
        self.sort_column, self.descending = column, descending
        self._forget()

    def clear(self) -> None:
        """Let go of a project that has been closed."""
        self.beginResetModel()
        self.items, self.rows = [], {}
        self._forget()
        self.endResetModel()

    def update(self) -> bool:
        """Returns whether the rows changed places, which clears a view's selection."""
        project = self._state.project
        if (limited := project.limited_points) != self._limited:
            self._limited = limited
            self._forget()
        sources = [self.words, *project.items.values()]
        if len(sources) == len(self._sources) and all(map(is_, sources, self._sources)):
            return False
        self._sources = sources
        items = sorted(project.items.values(), key=attrgetter("id"))
        for word in self.words:
            if word.startswith(LABEL_FILTER):
                items = [item for item in items if f"{LABEL_FILTER}{item.label or 'none'}".startswith(word)]
            else:
                items = [item for item, text in zip(items, self._texts.of(items), strict=True) if word in text]
        facts = self._facts.of(items)
        keys = [key for key, _, _ in facts]
        self.verdicts = Counter([verdict for _, verdict, _ in facts])
        self.alarms = sum([alarm for _, _, alarm in facts])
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
        return self._own_status(item)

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
            stale, over = self._state.project.staleness(item), [breach.words for breach in self._breaches(item)]
            lines = (str(item.path), item.channel, stale, *over, _reason(item), item.notes)
            return plain_tooltip("\n".join(filter(None, lines)))
        return None

    def _forget(self) -> None:
        self._facts, self._texts, self._sources = _Memo(self._facts_of), _Memo(self._searchable), []

    def _point(self, item: Item) -> Point | None:
        return self._limited.get(item.identity.point_key) if self._limited else None

    def _breaches(self, item: Item) -> list[Breach]:
        point = self._point(item)
        return breaches(item.diagnosis, point) if point else []

    def _facts_of(self, item: Item) -> tuple[Any, Condition | None, bool]:
        """What it sorts by, its verdict, and whether it is over an alarm limit."""
        over = self._breaches(item)
        if self.sort_column == VERDICT:
            key = -urgency(item, self._point(item)) if over else -item.urgency
        else:
            key = COLUMNS[self.sort_column].sort_key(item)
        return key, item.verdict, bool(over) and over[0].alarm

    def _own_status(self, item: Item) -> str:
        if item.missing:
            return Status.MISSING
        if item.changed:
            return Status.CHANGED
        if over := self._breaches(item):
            return Status(over[0].status)
        if item.overrule:
            return "confirmed" if item.diagnosis and item.diagnosis.verdict is item.verdict else "overruled"
        if item.result and item.result.error:
            return Status.NO_RATE if "sampling rate" in item.result.error else Status.ERROR
        return grade_words(item)

    def _searchable(self, item: Item) -> str:
        """Labels are left out: "healthy" must find healthy verdicts, and only those."""
        identity, status = item.identity, self._own_status(item)
        texts = (
            *(*item.path.parts[-2:], item.channel, verdict_words(item), status, item.bearing_id, item.notes),
            *(identity.machine, identity.point, identity.serial, identity.side, identity.operator),
        )
        return "\n".join(filter(None, texts)).casefold()


class _Memo:
    """What a function makes of each item, worked out again only for items that have been replaced."""

    def __init__(self, function: Callable[[Item], Any]) -> None:
        self._function = function
        self._known: dict[int, tuple[Item, Any]] = {}

    def of(self, items: list[Item]) -> list[Any]:
        known, values = self._known, []
        for item in items:
            pair = known.get(item.id)
            if pair is None or pair[0] is not item:
                pair = known[item.id] = item, self._function(item)
            values.append(pair[1])
        return values


_DISPLAY, _TOOLTIP, _ALIGNMENT = (
    role.value for role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.TextAlignmentRole)
)
