"""The rows of the dataset browser: the project's items, filtered and sorted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter, is_
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt

from spallscope.findings import Status
from spallscope.project.records import Item
from spallscope.project.standing import Standing
from spallscope_gui.channels import outranked_words
from spallscope_gui.panels.tables import NUMBER, ROOT, TEXT, Index
from spallscope_gui.plots.numbers import figure
from spallscope_gui.state import State
from spallscope_gui.widgets import plain_tooltip
from spallscope_gui.wording import confirms, natural_key, status_words, trouble_words, when

LABEL_FILTER = "label:"
OUT_OF_DATE = "out of date"
NEW_IN_A_TURN = 2500  # rows whose words or sort keys are worked out before the window gets a turn
Reader = Callable[[Item, Standing], Any]


@dataclass(frozen=True)
class Column:
    title: str
    value: Reader  # text, a number or None
    write: Callable[[Any], str] = str
    rank: Reader | None = None  # what it sorts by, if not by its value

    @property
    def is_numeric(self) -> bool:
        return self.write is not str

    def text(self, item: Item, standing: Standing) -> str:
        value = self.value(item, standing)
        return "" if value is None else self.write(value)

    def sort_key(self, item: Item, standing: Standing) -> Any:
        """None where the cell is empty."""
        value = (self.rank or self.value)(item, standing)
        return natural_key(value) or None if isinstance(value, str) else value


def overrule_act(item: Item) -> str:
    if item.overrule is None:
        return ""
    return "confirmed" if confirms(item.overrule, item.diagnosis.verdict if item.diagnosis else None) else "overruled"


def _status(item: Item, standing: Standing) -> str:
    return status_words(standing.status if standing.verdict else None)


def _field(name: str) -> Reader:
    read = attrgetter(name)
    return lambda item, _: read(item)


def _level(name: str) -> Reader:
    return lambda item, _: getattr(item.diagnosis.severity, name) if item.diagnosis else None


def _reason(item: Item, _: Standing) -> str | None:
    if item.overrule and item.overrule.note:
        return " ".join(item.overrule.note.split())
    return item.diagnosis.reason if item.diagnosis else item.result.error if item.result else None


NAME, STATUS, FINDING = range(3)
COLUMNS = (
    Column("Recording", _field("path.name"), rank=_field("name")),
    Column("Status", _status, rank=lambda _, standing: -standing.urgency),
    Column("Worst finding", lambda _, standing: standing.headline if standing.verdict else None),
    Column("Channel", _field("channel")),
    Column("Machine", _field("identity.machine")),
    Column("Point", _field("identity.point")),
    Column("Serial", _field("identity.serial")),
    Column("Side", _field("identity.side")),
    Column("RMS, g", _level("acceleration_rms_g"), figure),
    Column("RMS, mm/s", _level("velocity_rms_mm_s"), figure),
    Column("Kurtosis", _level("kurtosis"), "{:.1f}".format),
    Column("Fault line, dB", _level("fault_line_db"), "{:.0f}".format),
    Column("Speed, rpm", lambda item, _: item.diagnosis.rpm if item.diagnosis else item.setup.rpm, "{:.0f}".format),
    Column("Bearing", lambda _, standing: standing.verdict and standing.verdict.words.capitalize()),
    Column("Label", lambda item, _: item.label and item.label.words.capitalize()),
    Column("State", _field("state")),
    Column("Recorded", lambda item, _: item.recorded_at and when(item), rank=_field("recorded_at")),
    Column("Specimen", _field("bearing_id")),
    Column("Why", _reason),
)


class BrowserModel(QAbstractTableModel):
    """It sorts plain lists itself: a proxy model would call into Python for every comparison."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.items: list[Item] = []
        self.standings: list[Standing] = []
        self.behind = False
        self.rows: dict[int, int] = {}  # by item id
        self.sort_column, self.descending = STATUS, False
        self.words: list[str] = []  # each must occur in a row
        self.machine: str | None = None  # the only one that is listed
        self.statuses: Counter[Status | None] = Counter()  # of the rows
        self._sources: list[object] = []  # all that the rows were last made from
        self._forget()

    def sort_by(self, column: int, *, descending: bool) -> None:
        self.sort_column, self.descending = column, descending
        self._forget()

    def clear(self) -> None:
        """Let go of a project that has been closed."""
        self.beginResetModel()
        self.items, self.standings, self.rows = [], [], {}
        self._forget()
        self.endResetModel()

    def update(self) -> bool:
        """Returns whether the rows changed places, which clears a view's selection.

        Of very many changes it works through some, leaves the rows as they were, and stays `behind`.
        """
        items, standings = self._readings()
        sources = [self.words, *items, *standings]
        self.behind = len(sources) != len(self._sources) or not all(map(is_, sources, self._sources))
        if not self.behind or (keys := self._keys.of(items, standings)) is None:
            return False
        kept: Sequence[int] = range(len(items))
        for word in self.words:
            if word.startswith(LABEL_FILTER):
                kept = [row for row in kept if f"{LABEL_FILTER}{items[row].label or 'none'}".startswith(word)]
            elif (texts := self._texts.of(items, standings)) is None:
                return False
            else:
                kept = [row for row in kept if word in texts[row]]
        self._sources, self.behind = sources, False
        kept = sorted(kept, key=[item.id for item in items].__getitem__)
        order = sorted([row for row in kept if keys[row] is not None], key=keys.__getitem__, reverse=self.descending)
        order += [row for row in kept if keys[row] is None]
        items, self.standings = [items[row] for row in order], [standings[row] for row in order]
        self.statuses = Counter([each.judged.status if each.judged else None for each in self.standings])
        rows = {item.id: row for row, item in enumerate(items)}
        if moved := rows != self.rows:
            self.beginResetModel()
        self.items, self.rows = items, rows
        if moved:
            self.endResetModel()
        return moved

    def is_on_show(self, item: Item) -> bool:
        shown = self._state.view.item
        return shown is not None and shown.id == item.id

    def standing(self, item: Item) -> Standing:
        return self._state.project.standing(item)

    def outranked(self, item: Item) -> tuple[Status, str] | None:
        return outranked_words(self._state.project, item)

    def caution(self, item: Item) -> str:
        """The one thing worth saying beside the status."""
        if not (item.missing or item.overrule) and self._state.project.staleness(item):
            return OUT_OF_DATE
        return trouble_words(item)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.items)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation is Qt.Orientation.Horizontal:
            if role == _DISPLAY:
                return COLUMNS[section].title
            if role == _ALIGNMENT:
                return NUMBER if COLUMNS[section].is_numeric else TEXT
        return None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (_DISPLAY, _TOOLTIP):
            return None
        item = self.items[index.row()]
        standing = self.standing(item)
        if role == _DISPLAY:
            return COLUMNS[index.column()].text(item, standing)
        stale, over = self._state.project.staleness(item), [breach.words for breach in standing.breaches]
        lines = (str(item.path), item.channel, stale, *over, _reason(item, standing), item.notes)
        return plain_tooltip("\n".join(filter(None, lines)))

    def _forget(self) -> None:
        self._keys, self._texts, self._sources = _Memo(COLUMNS[self.sort_column].sort_key), _Memo(_searchable), []

    def _readings(self) -> tuple[list[Item], list[Standing]]:
        """Straight from the histories, which is several times faster than asking for each."""
        project = self._state.project
        machines = [each for each in project.overview() if self.machine in (None, each.name)]
        readings = [reading for each in machines for history in each.points for reading in history.readings]
        unplaced = project.unplaced if self.machine is None else []
        items = [reading.item for reading in readings] + unplaced
        return items, [reading.standing for reading in readings] + list(map(project.standing, unplaced))


def _searchable(item: Item, standing: Standing) -> str:
    """Labels are left out: "healthy" must find healthy verdicts, and only those."""
    identity = item.identity
    texts = (
        *(*item.path.parts[-2:], item.channel, item.bearing_id, item.state, item.notes),
        *(_status(item, standing), standing.verdict and f"{standing.verdict.words} {standing.headline}"),
        *(finding.kind.words for finding in standing.findings),
        *(trouble_words(item), overrule_act(item)),
        *(identity.machine, identity.point, identity.serial, identity.side, identity.operator),
    )
    return "\n".join(filter(None, texts)).casefold()


class _Memo:
    """What a function makes of each item, worked out again only where the item or its standing has been replaced."""

    def __init__(self, function: Reader) -> None:
        self._function = function
        self._known: dict[int, tuple[Item, Standing, Any]] = {}

    def of(self, items: Sequence[Item], standings: Sequence[Standing]) -> list[Any] | None:
        """None if there was too much for one turn."""
        known, values, left = self._known, [], NEW_IN_A_TURN
        for item, standing in zip(items, standings, strict=True):
            entry = known.get(item.id)
            if entry is None or entry[0] is not item or entry[1] is not standing:
                if (left := left - 1) < 0:
                    return None
                entry = known[item.id] = item, standing, self._function(item, standing)
            values.append(entry[2])
        return values


_DISPLAY, _TOOLTIP, _ALIGNMENT = (
    role.value for role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.TextAlignmentRole)
)
