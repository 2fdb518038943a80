"""A chart against the dates of a measuring point's recordings."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt

from spallscope.project.records import Item, Limit
from spallscope_gui import theme
from spallscope_gui.plots.canvas import Axis
from spallscope_gui.plots.chart import Chart
from spallscope_gui.plots.export import Column
from spallscope_gui.plots.marks import Level, Mark, Pin, Rule
from spallscope_gui.plots.numbers import figure, multiples
from spallscope_gui.wording import when

if TYPE_CHECKING:
    from spallscope_gui.state import State

_DAY_S = 86_400
_STEPS_S = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, *(days * _DAY_S for days in (0.5, 1, 2, 4, 7, 14)))
_TICK_PIXELS = 85
_EPOCH = datetime(1970, 1, 1)  # dates are drawn as written, whatever the time zone


def times_of(items: Sequence[Item]) -> np.ndarray:
    return np.array([((item.recorded_at or _EPOCH) - _EPOCH).total_seconds() for item in items])


class DateAxis(Axis):
    """Ticks on round times, days or months. Each names its month, where pyqtgraph's would give the day alone."""

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        least_s = (high - low) / max(size / _TICK_PIXELS, 3)
        if step_s := next((step_s for step_s in _STEPS_S if step_s >= least_s), None):
            return [(step_s, multiples(step_s, low, high))]
        least = least_s / (30 * _DAY_S)
        step = next((months for months in (1, 2, 3, 6) if months >= least), 12 * math.ceil(least / 12))
        first, last = np.array([low, high]).astype("datetime64[s]").astype("datetime64[M]").astype(int)
        months = np.array(multiples(step, first + 1, last), int).astype("datetime64[M]")
        return [(step * 30 * _DAY_S, months.astype("datetime64[s]").astype(float).tolist())]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        form = "%H:%M:%S" if spacing < 60 else "%d %b %H:%M" if spacing < _DAY_S else "%d %b %Y"
        return [f"{_EPOCH + timedelta(seconds=value):{form}}" for value in values]


class TrendChart(Chart):
    """Values against the recordings' dates. The mouse means the recording nearest in time."""

    def __init__(self, state: State, title: str) -> None:
        super().__init__(state, title, sideways=True, x_axis=DateAxis("bottom"))
        self.items: Sequence[Item] = ()
        self.times = np.zeros(0)
        self._fixed_marks: Sequence[Mark] = ()
        self.values: dict[str, np.ndarray] = {}

    def begin(self, items: Sequence[Item], times: np.ndarray, unit: str) -> None:
        self.clear()
        self.items, self.times, self.values = items, times, {}
        self.set_axes("", unit)

    def line(self, name: str, values: Sequence[float], colour: str) -> None:
        self.values[name] = np.array(values)
        self.curve(self.times, values, colour, listed=False)

    def dots(self, name: str, colour: str, words: str, chosen: Sequence[bool] | slice, size: float) -> None:
        times, values = self.times[chosen], self.values[name][chosen]
        known = np.isfinite(values)
        if known.any():
            self.points(times[known], values[known], colour, words, size=size)

    def finish(self, limit: Limit, origin: str, marks: Sequence[Mark] = ()) -> None:
        colours = theme.current()
        lines = (("Alarm", limit.alarm, colours.error), ("Warning", limit.warning, colours.warning))
        levels = [Level(y, colour, f"{name} {figure(y)}, {origin}") for name, y, colour in lines if y]
        self._fixed_marks = [*levels, *marks]
        heights = np.concatenate([[0], [level.y for level in levels], *self.values.values()])
        margin_s = 0.03 * np.ptp(self.times) or 3600
        span = self.times.min() - margin_s, self.times.max() + margin_s
        self.viewport.setLimits(xMin=span[0] - 365 * _DAY_S, xMax=span[1] + 365 * _DAY_S, minXRange=min(margin_s, 5))
        self.fit(span, (float(np.nanmin(heights)), 1.2 * float(np.nanmax(heights)) or 1))

    def mark_selected(self, item_id: int | None) -> None:
        times = [self.times[index] for index, item in enumerate(self.items) if item.id == item_id]
        self.set_marks(
            [*self._fixed_marks, *(Rule(x, theme.current().accent, "", Qt.PenStyle.SolidLine) for x in times)]
        )

    def _index_at(self, x: float) -> int:
        return int(np.abs(self.times - x).argmin())

    def _pick(self, x: float, y: float) -> None:
        if self.items:
            self.picked.emit(self.items[self._index_at(x)].id)

    def read_out(self, x: float, y: float) -> Sequence[Mark]:
        if not self.values:
            return ()
        index = self._index_at(x)
        here = {name: values[index] for name, values in self.values.items() if np.isfinite(values[index])}
        if not here:
            return ()
        name, item = min(here, key=lambda name: abs(here[name] - y)), self.items[index]
        verdict = item.verdict.words if item.verdict else ""
        words = f"{when(item)} · {verdict}\n{name} {figure(here[name])}"
        return [Pin(self.times[index], here[name], theme.current().text, words)]

    def columns(self) -> list[Column]:
        return [
            Column.of("Recorded", [item.recorded_at for item in self.items]),
            Column.of("Recording", [item.name for item in self.items]),
            Column.of("Verdict", [item.verdict for item in self.items]),
            *(
                Column.of(f"{name} ({self.y_label})", [None if math.isnan(each) else each for each in values.tolist()])
                for name, values in self.values.items()
            ),
        ]
