"""The Clustering view's first page: a batch sorted into groups and odd ones out, which can be named and learnt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QHBoxLayout

from spallscope.learning.examples import capitalised, census_words
from spallscope.learning.sorting import ODD, Sorting
from spallscope.project.records import Item
from spallscope_gui import theme
from spallscope_gui.panels.fields import NameField
from spallscope_gui.panels.methods.charts import PageChart, side_by_side
from spallscope_gui.panels.methods.controls import Row, Table
from spallscope_gui.panels.methods.material import MethodResult
from spallscope_gui.panels.methods.page import Page
from spallscope_gui.panels.methods.view import MethodView
from spallscope_gui.panels.methods.wording import series_colour
from spallscope_gui.plots.marks import Level
from spallscope_gui.widgets import Label, button, counted

GROUPS_SHOWN = 4
ODDNESS_TIP = f"Standard deviations from its group, in the three ways in which it differs most. From {ODD:g} it is odd."


class GroupsPage(Page):
    def __init__(self, view: MethodView) -> None:
        super().__init__(view)
        self._members: list[list[Item]] = []  # for each row of `groups`
        self.groups = Table("Groups", selectable=True, most_rows=GROUPS_SHOWN, wide_column=3)
        self.units = Table("Recordings, the oddest first", selectable=True, scrolls=True, wide_column=3)
        self.units.setMinimumHeight(90)
        for table, choose in ((self.groups, self._select_group), (self.units, self._select_row)):
            table.clicked.connect(choose)
            table.activated.connect(choose)
        self.detail = Label("", "muted", wrap=True)  # a cell may be too narrow for it
        self.prompt = Label()
        self.name = NameField(lambda: (item.state or "" for item in self.state.project.items.values()))
        self.name.setAccessibleName("Name of the state")
        self.name.setPlaceholderText("such as sound, or loose foot")
        self.name.entered.connect(self._name_selected)
        self.name_button = button("Name", self._name_selected)
        self.learn_button = button("Learn the names", self.bench.start_training, "primary")
        self.learn_button.setToolTip("Train both methods on the named recordings. It needs two names or more.")
        naming = QHBoxLayout()
        naming.addWidget(self.prompt)
        naming.addWidget(self.name, 1)
        naming.addWidget(self.name_button)
        naming.addWidget(self.learn_button)
        self.map = PageChart(self.state, "Units", "Main difference", "Oddness")
        self.map.picked.connect(self.state.select)
        self.spectra = PageChart(self.state, "Spectrum", "Frequency (Hz)", "Level (dB)", sideways=True)
        self.body.addWidget(self.groups)
        self.body.addWidget(self.detail)
        self.body.addLayout(naming)
        self.body.addLayout(side_by_side(self.map, self.spectra), 3)
        self.body.addWidget(self.units, 2)
        self.state.selection_changed.connect(self._show_selection)
        self.follow(self.state.items_changed)

    def draw(self, answer: MethodResult) -> None:
        result: Sorting = answer.value
        items = [self.state.project.items.get(item.id, item) for item in answer.items]  # with today's names
        odd, colours = result.odd_ones, theme.current()
        self._members = [[items[place] for place in group.members] for group in result.groups]
        titles = [(f"Group {n + 1}", series_colour(n), result.group_words(n)) for n in range(len(result.groups))]
        if odd:
            self._members.append([items[unit.place] for unit in odd])
            titles.append(("Odd ones", colours.text, "each in its own way, as listed below"))
        rows = [
            Row([title, str(len(members)), _names(members), capitalised(words)], colour)
            for (title, colour, words), members in zip(titles, self._members, strict=True)
        ]
        self.groups.fill(["Group", "Units", "Named", "How it differs from group 1"], rows)
        rows = []
        for unit in result.units:
            title, colour, _ = titles[-1 if unit.odd else unit.group]
            cells = [items[unit.place].name, "Odd" if unit.odd else title, f"{unit.oddness:.1f}"]
            rows.append(Row([*cells, capitalised("; ".join(unit.differences))], colour))
        self.units.fill(["Recording", "Group", "Oddness", "How it differs from its group"], rows, {2: ODDNESS_TIP})
        names = {item.state.casefold() for item in items if item.state}
        self.learn_button.setEnabled(len(names) > 1)
        unnamed = [n for n, members in enumerate(self._members[: len(result.groups)], 1) if not _names(members)]
        self.say(result.summary, _next_step(result, unnamed))
        self._draw_map(result, items)
        self._show_selection()

    def _draw_map(self, result: Sorting, items: Sequence[Item]) -> None:
        self.map.clear()
        self._points = np.column_stack([result.positions, [unit.oddness for unit in result.units]])
        numbers = np.array([-1 if unit.odd else unit.group for unit in result.units])
        for number in np.unique(numbers).tolist():
            own = [items[result.units[row].place] for row in np.flatnonzero(numbers == number)]
            x, y = self._points[numbers == number].T
            self.map.points(
                x,
                y,
                theme.current().text if number < 0 else series_colour(number),
                symbol="d" if number < 0 else "o",
                size=11 if number < 0 else 8,
                labels=[item.name for item in own],
                keys=[item.id for item in own],
            )
        colours, top = theme.current(), 1.1 * max(self._points[:, 1].max(), ODD)
        self._rings = self.map.add(pg.ScatterPlotItem(brush=None, pen=self.map.pen(colours.text), size=15))
        self.map.set_marks([Level(ODD, colours.muted, "odd above this")])
        self.map.fit(y=(-0.04 * top, top))

    def _selected_rows(self) -> list[int]:
        """Among the sorted units."""
        ids, result = {item.id for item in self.state.selected}, self.drawn.value
        return [
            row for row, unit in enumerate(result.units if result else ()) if self.drawn.items[unit.place].id in ids
        ]

    def _show_selection(self) -> None:
        result: Sorting | None = self.drawn.value
        if result is None or not self.isVisible():
            self.invalidate()
            return
        rows, ink = self._selected_rows(), theme.current().text
        units = counted(len(rows), "selected unit") if rows[1:] else "selected unit"
        self.prompt.setText(f"Name the {units}" if rows else "Click a group to name it")
        ids = {item.id for item in self.state.selected}
        described = [
            row for row, own in zip(self.groups.rows, self._members, strict=True) if ids == {item.id for item in own}
        ]
        row = self.units.rows[rows[0]] if len(rows) == 1 else next(iter(described), None)
        self.detail.setText(f"{row.cells[0]}: {row.cells[-1] or 'Like the rest of its group'}." if row else "")
        self.name.setEnabled(bool(rows))
        self.name_button.setEnabled(bool(rows))
        self._rings.setData(*self._points[rows].T)
        # The selection, or else the oddest, beside the usual kind.
        shown = rows or [0]
        usual = [row for row, unit in enumerate(result.units) if unit.group == 0 and not unit.odd]
        self.spectra.clear()
        if shown != usual:
            own = np.median(result.spectra_db[shown], axis=0)
            self.spectra.curve(result.frequencies_hz, own, ink, "selected" if rows else "oddest")
        # On top: being the median of many, it is the smoother, and would be hidden underneath.
        reference = np.median(result.spectra_db[usual], axis=0)
        self.spectra.curve(result.frequencies_hz, reference, series_colour(0), "group 1")
        self.spectra.fit(x=(0, result.frequencies_hz[-1]))

    def _select_group(self, index: QModelIndex) -> None:
        ids = [item.id for item in self._members[index.row()]]
        self.units.clearSelection()
        self.state.select(ids[0], ids)
        self.name.setFocus()

    def _select_row(self, index: QModelIndex) -> None:
        self.groups.clearSelection()
        self.state.select(self.drawn.items[self.drawn.value.units[index.row()].place].id)

    def _name_selected(self) -> None:
        ids = {self.drawn.items[self.drawn.value.units[row].place].id for row in self._selected_rows()}
        items, name = [item for item in self.state.selected if item.id in ids], " ".join(self.name.text().split())
        if items and name and self.state.edit(items, "Name state", state=name):
            self.name.clear()
            self.state.say(f"Named {counted(len(items), 'recording')} “{name}”")


def _names(members: Sequence[Item]) -> str:
    """Such as "loose foot", or "4 loose foot" where only some have that name."""
    counts = Counter(item.state for item in members if item.state)
    whole = [name for name, count in counts.items() if count == len(members)]
    if len(counts) > 2:
        return f"{len(counts)} names"
    words = whole[0] if whole else census_words(dict(counts.most_common()))
    return words if len(words) <= 30 else f"{words[:29]}…"


def _next_step(result: Sorting, unnamed: Sequence[int]) -> str:
    if result.is_mixed:
        return "Sorting is for like units: choose one machine's recordings at one speed, at the top right."
    steps = ["Inspect the odd ones first."] if result.odd_ones else []
    if len(result.groups) > 1:
        steps.append(f"Click group {unnamed[0]} to name it." if unnamed else "Every group has a name: learn them.")
    return " ".join(steps) or "No unit needs a closer look than the rest."
