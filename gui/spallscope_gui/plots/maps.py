"""The two colour maps: the spectrogram and the kurtogram."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from spallscope_gui.plots.chart import Chart
from spallscope_gui.plots.marks import Range
from spallscope_gui.plots.numbers import band_words, figure, hertz

if TYPE_CHECKING:
    from spallscope.dsp.kurtogram import Kurtogram
    from spallscope.dsp.spectrogram import Spectrogram
    from spallscope_gui.state import State

_DECIBELS_SHOWN = 70


class SpectrogramPlot(Chart):
    def __init__(self, state: State) -> None:
        super().__init__(state, "Spectrogram", sideways=True)
        self.x_axis.set_unit(" s")

    def show_map(
        self, result: Spectrogram, start_s: float, gain: float, unit: str, *, decibels: bool, shaft_hz: float | None
    ) -> None:
        """With a shaft speed, frequency is shown in orders."""
        self.clear()
        self.x_label, self.y_label = "Time (s)", "Order" if shaft_hz else "Hz"
        self.label_axes("", self.y_label)
        values = result.amplitudes * gain
        levels = 0.0, float(np.percentile(values[::4], 99.9))
        if decibels:
            values = 20 * np.log10(np.maximum(values, 1e-20))
            top = float(values.max())
            levels = max(float(np.percentile(values[::4], 20)), top - _DECIBELS_SHOWN), top
        first_s, step = start_s + result.start_s - result.step_s / 2, result.step_hz / (shaft_hz or 1)
        times_s = first_s, first_s + len(values) * result.step_s
        self.image(values, times_s, (-step / 2, (values.shape[1] - 0.5) * step), unit, levels=levels)
        self.fit()

    def place_words(self, x: float, y: float) -> str:
        return f"{x:.3f} s · {hertz(y) if self.y_label == 'Hz' else figure(y) + '×'}"


class KurtogramPlot(Chart):
    """Bands narrow downwards. A click demodulates the band under the mouse."""

    band_chosen = Signal(float, float)

    def __init__(self, state: State) -> None:
        super().__init__(state, "Kurtogram", sideways=True)
        self.x_label, self.y_label = "Frequency (Hz)", "Row"
        self.label_axes("", "Width, Hz")
        self.x_axis.set_unit(" Hz")
        self.viewport.invertY(True)
        self._result: Kurtogram | None = None
        self.clicked.connect(self._choose)

    def show_map(self, result: Kurtogram, band_hz: Range | None) -> None:
        self.clear()
        self._result = result
        widths_hz = result.top_hz / np.array(result.divisions)
        self.image(result.kurtosis.T, (0, result.top_hz), (-0.5, len(widths_hz) - 0.5), "kurtosis")
        self.y_axis.setTicks([[(row, f"{widths_hz[row]:.0f}") for row in range(0, len(widths_hz), 3)]])
        if band_hz:
            row = int(np.abs(np.log(widths_hz / (band_hz[1] - band_hz[0]))).argmin())
            corners = np.array(band_hz)[[0, 1, 1, 0, 0]], row + np.array([-0.5, -0.5, 0.5, 0.5, -0.5])
            self.add(pg.PlotCurveItem(*corners, pen=pg.mkPen("#ff5d73", width=2)))
        self.fit()

    def _band_at(self, x: float, y: float) -> Range:
        assert self._result is not None
        return self._result.band_at(int(np.clip(round(y), 0, len(self._result.divisions) - 1)), x)

    def place_words(self, x: float, y: float) -> str:
        return f"Click for the envelope of {band_words(self._band_at(x, y))}"

    def _choose(self, x: float, y: float) -> None:
        if self._image:
            self.band_chosen.emit(*self._band_at(x, y))
