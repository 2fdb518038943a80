"""The tree as a flat list of the rows that are unfolded, so that its cost is that of what can be seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt

from spallscope.findings import Status
from spallscope.project.records import Item
from spallscope_gui.panels.overview.rows import Key, MachineLine, Row, UnplacedLine, key_of, top_rows
from spallscope_gui.panels.tables import ROOT, Index
from spallscope_gui.state import State
from spallscope_gui.widgets import plain_tooltip
from spallscope_gui.wording import natural_key, status_words

TITLES = ("Machine", "Status", "Worst finding", "Since last time", "Recorded")
NAME, STATUS, FINDING, CHANGE, DATE = range(len(TITLES))
_SORT_KEYS: tuple[Callable[[Row], Any], ...] = (
    lambda row: natural_key(row.cells.title),
    lambda row: 0,  # the order that they come in
    lambda row: row.cells.finding,
    lambda row: (not row.cells.is_worse, row.cells.change),
    lambda row: row.item.recorded_at or datetime.min,
)


class OverviewModel(QAbstractTableModel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.machines: list[MachineLine | UnplacedLine] = []  # that pass the filter
        self.rows: list[Row] = []
        self.places: dict[Key, int] = {}
        self.unfolded: set[Key] = set()
        self.words: list[str] = []  # each must occur in a machine's row
        self.sort_column, self.descending = STATUS, False
        self.statuses: Counter[Status | None] = Counter()  # of all the machines
        self.unnamed_status: Status | None = None  # the worst of what is on none

    def update(self) -> bool:
        """Returns whether the rows changed places, which clears a view's selection."""
        machines = sorted(top_rows(self._state.project), key=lambda row: -row.urgency)
        self.statuses = Counter(row.cells.status for row in machines if row.key[0])
        self.unnamed_status = next((row.cells.status for row in machines if not row.key[0]), None)
        machines.sort(key=_SORT_KEYS[self.sort_column])
        if self.words:
            machines = [row for row in machines if all(map(_searchable(row).__contains__, self.words))]
        self.machines = machines[::-1] if self.descending else machines
        rows = list(self._with_children(self.machines))
        places = {row.key: place for place, row in enumerate(rows)}
        if moved := places != self.places:
            self.beginResetModel()
        self.rows, self.places = rows, places
        if moved:
            self.endResetModel()
        return moved

    def clear(self) -> None:
        """Let go of a project that has been closed."""
        self.beginResetModel()
        self.machines, self.rows, self.places = [], [], {}
        self.endResetModel()

    def nearest(self, key: Key) -> int | None:
        """The place of this row, or of the one that it is folded into."""
        while key and key not in self.places:
            key = key[:-1]
        return self.places.get(key)

    def places_of(self, items: Iterable[Item]) -> list[int]:
        """Of the rows that show or hold these readings. Thousands are mostly of machines that are folded."""
        folded = {key[0]: place for key, place in self.places.items() if key[0] and key[:1] not in self.unfolded}
        places = (
            folded[name] if (name := item.identity.machine) in folded else self.nearest(key_of(item)) for item in items
        )
        return [place for place in dict.fromkeys(places) if place is not None]

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return TITLES[section] if orientation is Qt.Orientation.Horizontal and role == _DISPLAY else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == _DISPLAY:
            cells = self.rows[index.row()].cells
            return status_words(cells.status) if index.column() == STATUS else cells[index.column()]
        if role == _TOOLTIP:
            cells = self.rows[index.row()].cells
            return plain_tooltip("\n".join(filter(None, (cells.title, cells.finding, cells.change, cells.action))))
        return None

    def _with_children(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            yield row
            if row.key in self.unfolded:
                yield from self._with_children(row.children)


def _searchable(row: Row) -> str:
    cells = row.cells
    return "\n".join((cells.title, status_words(cells.status), cells.finding, cells.change, cells.date)).casefold()


_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ToolTipRole.value
