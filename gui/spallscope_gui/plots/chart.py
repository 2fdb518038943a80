"""A plot of curves, points, bars and images that needs no subclass: clear it, then draw."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF, Qt, Signal

from spallscope.arrays import Floats
from spallscope_gui import theme
from spallscope_gui.plots.export import Column
from spallscope_gui.plots.marks import Mark, Pin, Range
from spallscope_gui.plots.numbers import figure
from spallscope_gui.plots.plot import Plot

if TYPE_CHECKING:
    from spallscope_gui.state import State

_REACH = 14  # pixels from the mouse to a point that it means
_MARGIN = 0.06


@dataclass(frozen=True, eq=False)
class _Series:
    name: str
    x: Floats
    y: Floats
    labels: Sequence[str] | None = None
    keys: Sequence[object] | None = None


@dataclass(frozen=True, eq=False)
class _Image:
    name: str
    values: Floats
    x: Range
    y: Range

    def centres(self, axis: int) -> Floats:
        low, high = (self.x, self.y)[axis]
        return low + (np.arange(self.values.shape[axis]) + 0.5) * (high - low) / self.values.shape[axis]


class Chart(Plot):
    """What is drawn joins the legend if it has a name, and is read out under the mouse and exported."""

    picked = Signal(object)  # the key of a point that was clicked

    def __init__(self, state: State, title: str, x_label: str = "", y_label: str = "", **options: Any) -> None:
        super().__init__(state, title, **options)
        self.series: list[_Series] = []
        self._image: _Image | None = None
        self._items: list[Any] = []
        self.set_axes(x_label, y_label)
        self.clicked.connect(self._pick)

    def set_axes(self, x_label: str, y_label: str) -> None:
        self.x_label, self.y_label = x_label, y_label
        self.label_axes(x_label, y_label)

    def clear(self) -> None:
        """The zoom stays: `reset_zoom` when the subject changes."""
        for item in self._items:
            self.viewport.removeItem(item)
            item.deleteLater()
        self.series, self._image, self._items = [], None, []
        self.legend.clear()
        self.set_marks(())
        self.say()

    def add(self, item: Any) -> Any:
        """Show any pyqtgraph item until the next `clear`."""
        item.mouseClickEvent = lambda event: event.ignore()  # the viewport hears every click
        self.viewport.addItem(item, ignoreBounds=True)
        self._items.append(item)
        return item

    def curve(
        self, x: ArrayLike, y: ArrayLike, colour: str, name: str = "", *, dashed: bool = False, listed: bool = True
    ) -> Any:
        """For up to a few thousand points; `TracePlot` draws signals. Without `listed` it is only decoration."""
        x, y = np.asarray(x, float), np.asarray(y, float)
        smooth = len(x) <= 500  # wide and antialiased lines are slow
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        pen = pg.mkPen(colour, width=1.6 * self.devicePixelRatioF() if smooth else 1, style=style)
        if listed:
            self._list(_Series(name, x, y), colour)
        return self.add(pg.PlotCurveItem(x, y, pen=pen, antialias=smooth, connect="finite"))

    def points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str,
        name: str = "",
        *,
        symbol: str = "o",
        size: float = 8,
        labels: Sequence[str] | None = None,
        keys: Sequence[object] | None = None,
    ) -> Any:
        """`labels` are the points' read-outs, and a click on one emits its key as `picked`."""
        x, y = np.asarray(x, float), np.asarray(y, float)
        self._list(_Series(name, x, y, labels, keys), colour)
        rim = pg.mkPen(theme.current().surface)
        dots = pg.ScatterPlotItem(x, y, brush=pg.mkBrush(colour), pen=rim, symbol=symbol, size=size, antialias=True)
        return self.add(dots)

    def bars(self, x: ArrayLike, heights: ArrayLike, colour: str, name: str = "", *, width: float = 0.8) -> Any:
        x, heights = np.asarray(x, float), np.asarray(heights, float)
        self._list(_Series(name, x, heights), colour)
        return self.add(pg.BarGraphItem(x=x, height=heights, width=width, brush=colour, pen=pg.mkPen(None)))

    def image(
        self, values: Floats, x: Range, y: Range, name: str, *, levels: Range | None = None, colours: str = "viridis"
    ) -> Any:
        """Values shaped (x, y), between these outer edges. `name` says what they are, beside the colour scale."""
        low, high = levels or (float(np.nanmin(values)), float(np.nanmax(values)))
        colour_map = pg.colormap.get(colours)
        item = pg.ImageItem(values, levels=(low, high if high > low else low + 1), lut=colour_map.getLookupTable())
        item.setRect(QRectF(x[0], y[0], x[1] - x[0], y[1] - y[0]))
        self._image = _Image(name, values, x, y)
        self.legend.show_scale(colour_map.getGradient(), figure(low, 2), f"{figure(high, 2)} {name}")
        return self.add(item)

    def fit(self, x: Range | None = None, y: Range | None = None) -> None:
        """Call it after drawing, to frame the data. A range that is given is used as it is."""
        if self._image:
            x, y = x or self._image.x, y or self._image.y
        self.set_home(x or _around([each.x for each in self.series]), y or _around([each.y for each in self.series]))

    def _list(self, series: _Series, colour: str) -> None:
        self.series.append(series)
        self.legend.add(series.name, colour)

    def _nearest(self, x: float, y: float) -> tuple[_Series, int] | None:
        width, height = self.pixel
        best, found = float(_REACH), None
        for series in self.series:
            distances = np.nan_to_num(np.hypot((series.x - x) / width, (series.y - y) / height), nan=np.inf)
            if len(distances) and distances.min() <= best:
                best, found = distances.min(), (series, int(distances.argmin()))
        return found

    def _pick(self, x: float, y: float) -> None:
        nearest = self._nearest(x, y)
        if nearest and nearest[0].keys is not None:
            self.picked.emit(nearest[0].keys[nearest[1]])

    def read_out(self, x: float, y: float) -> Sequence[Mark]:
        ink = theme.current().text
        if nearest := self._nearest(x, y):
            series, index = nearest
            x, y = series.x[index], series.y[index]
            words = series.labels[index] if series.labels else f"{series.name}  {self.place_words(x, y)}".strip()
            return [Pin(x, y, ink, words)]
        image = self._image
        if image and image.x[0] <= x <= image.x[1] and image.y[0] <= y <= image.y[1]:
            xs, ys = image.centres(0), image.centres(1)
            column, row = np.abs(xs - x).argmin(), np.abs(ys - y).argmin()
            value = figure(image.values[column, row])
            return [Pin(x, y, ink, f"{self.place_words(xs[column], ys[row])} · {value} {image.name}")]
        return ()

    def place_words(self, x: float, y: float) -> str:
        return f"{x:.4g}, {y:.4g}"

    def columns(self) -> list[Column]:
        """One row for each point, or for each cell of an image."""
        if image := self._image:
            xs, ys = image.centres(0), image.centres(1)
            return [
                Column.of(self.x_label, xs.repeat(len(ys))),
                Column.of(self.y_label, np.tile(ys, len(xs))),
                Column.of(image.name, image.values.ravel()),
            ]
        return [
            Column.of("Series", [series.name for series in self.series for _ in series.x]),
            Column.of(self.x_label, np.concatenate([[], *(series.x for series in self.series)])),
            Column.of(self.y_label, np.concatenate([[], *(series.y for series in self.series)])),
        ]


def _around(arrays: list[Floats]) -> Range:
    values = np.concatenate([[], *arrays])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    margin = _MARGIN * (high - low or abs(high) or 1)
    return low - margin, high + margin
