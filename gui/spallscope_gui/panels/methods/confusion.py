"""The confusion matrix."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from spallscope.arrays import Integers
from spallscope.condition import Condition
from spallscope_gui import theme
from spallscope_gui.panels.methods.charts import PageChart
from spallscope_gui.panels.methods.wording import percent
from spallscope_gui.plots.export import Column
from spallscope_gui.plots.marks import Mark, Pin, Shape

if TYPE_CHECKING:
    from spallscope_gui.state import State


class ConfusionChart(PageChart):
    """Held-out windows: a row for each true state and a column for each answer, shaded by share of the row."""

    def __init__(self, state: State) -> None:
        super().__init__(state, "Held-out windows", "Named as", "True state")
        self.viewport.setMouseEnabled(False, False)
        self.viewport.invertY()
        self.reset_button.hide()
        line = self.fontMetrics().height()
        self.y_axis.setWidth(self.fontMetrics().horizontalAdvance("element") + line + 14)
        self.x_axis.setHeight(3 * line + 8)
        for axis in (self.x_axis, self.y_axis):
            axis.setGrid(False)
            axis.setStyle(tickLength=0, textFillLimits=[(0, 2.0)])

    def show_counts(self, labels: Sequence[Condition], counts: Integers) -> None:
        self._labels, self.counts, colours = labels, counts, theme.current()
        self.clear()
        for (row, column), count in np.ndenumerate(counts):
            share = count / counts[row].sum()
            fill = QColor((colours.accent if row == column else colours.error) if count else colours.window)
            fill.setAlphaF(0.12 + 0.88 * share if count else 1)
            self.add(pg.BarGraphItem(x=[column], y=[row], width=0.96, height=0.96, brush=fill, pen=pg.mkPen(None)))
            ink = colours.on_accent if share > 0.6 else colours.text if count else colours.disabled
            self.add(pg.TextItem(f"{count:,}", ink, anchor=(0.5, 0.5))).setPos(column, row)
        for axis in (self.x_axis, self.y_axis):
            axis.setTicks([[(place, label.words.replace(" ", "\n")) for place, label in enumerate(labels)]])
        edges = -0.5, len(labels) - 0.5
        self.fit(edges, edges)

    def sweep(self, low: float, high: float) -> None:
        """A matrix has nothing to zoom into."""

    def read_out(self, x: float, y: float) -> list[Mark]:
        row, column = (int(np.clip(round(place), 0, len(self._labels) - 1)) for place in (y, x))
        share = percent(self.counts[row, column] / self.counts[row].sum())
        words = f"{share} of {self._labels[row].words}\nnamed {self._labels[column].words}"
        return [Pin(x, y, theme.current().text, words, Shape.DOT)]

    def columns(self) -> list[Column]:
        names = [label.words for label in self._labels]
        named = (Column.of(f"Named {name}", counts) for name, counts in zip(names, self.counts.T, strict=True))
        return [Column.of("True state", names), *named]
