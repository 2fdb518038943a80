"""The swarm over its fitness landscape, with a scrubber that plays its flight."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QSlider, QWidget

from spallscope.learning.swarm import Search
from spallscope_gui import theme
from spallscope_gui.panels.methods.charts import PageChart
from spallscope_gui.plots.marks import Pin
from spallscope_gui.widgets import Label, button

if TYPE_CHECKING:
    from spallscope_gui.state import State

FRAMES = 12  # from one iteration to the next
FRAME_MS = 33
LONGEST_PLAY_MS = 8000
DARKEST_PERCENTILE = 5  # the fitness is nearly flat, so a few poor pairs must not take all the colours
# These lie on the landscape, whose colours are the same in both themes.
PARTICLE, RIM, LEADER = "#ffffff", "#1b222c", "#ff5a36"


class LandscapeChart(PageChart):
    def __init__(self, state: State) -> None:
        super().__init__(state, "Fitness landscape", "Window length L (samples)", "Pattern length m")
        self.y_axis.least_step = 1

    def show_search(self, search: Search) -> None:
        self._search, landscape = search, search.landscape
        x, y = ((values[0] - 0.5, values[-1] + 0.5) for values in (landscape.lengths, landscape.dimensions))
        levels = float(np.percentile(landscape.fitness, DARKEST_PERCENTILE)), float(landscape.fitness.max())
        self.clear()
        self.image(landscape.fitness.T, x, y, "fitness", levels=levels)
        self._trails = self.add(pg.PlotCurveItem(pen=self.pen(PARTICLE + "c0"), connect="pairs", antialias=True))
        self.particles = self.add(pg.ScatterPlotItem(brush=PARTICLE, pen=self.pen(RIM), size=8, antialias=True))
        self.leader = self.add(pg.ScatterPlotItem(brush=LEADER, pen=self.pen(RIM), size=12, symbol="d", antialias=True))
        best = landscape.optimum
        self.add(pg.ScatterPlotItem([best.length], [best.m], brush=None, pen=self.pen(RIM, 2), size=18))
        self.set_marks([Pin(best.length, best.m, theme.current().text, "exact optimum")])
        self.legend.add("swarm's best", LEADER)
        margin = 0.015 * (x[1] - x[0])  # the optimum often lies on the edge
        self.fit((x[0] - margin, x[1] + margin), y)

    def show_moment(self, iteration: float) -> None:
        """Between two iterations the particles glide, each with a trail from where it last was."""
        positions = self._search.positions
        last = max(int(np.ceil(iteration)) - 1, 0)
        now = positions[last] + (iteration - last) * (positions[last + 1] - positions[last])
        trails = np.stack([positions[last], now], axis=1).reshape(-1, 2)
        self._trails.setData(trails[:, 1], trails[:, 0], connect="pairs")
        self.particles.setData(now[:, 1], now[:, 0])
        m, length = self._search.leaders[int(iteration)]
        self.leader.setData([length], [m])

    def place_words(self, x: float, y: float) -> str:
        return f"m = {y:.0f}, L = {x:.0f}"


class Scrubber(QWidget):
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.play_button = button("Play", self._play_or_pause)
        self.play_button.setMinimumWidth(self.fontMetrics().horizontalAdvance("Replay") + 30)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setSingleStep(FRAMES)
        self.slider.setPageStep(FRAMES)
        self.slider.setAccessibleName("Iteration")
        self.position = Label()
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._advance)
        self.slider.actionTriggered.connect(self.pause)
        self.slider.sliderPressed.connect(self.pause)
        self.slider.valueChanged.connect(self._announce)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.play_button)
        row.addWidget(self.slider, 1)
        row.addWidget(self.position)

    @property
    def iteration(self) -> float:
        return self.slider.value() / FRAMES

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def start(self, iterations: int) -> None:
        self.position.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"Iteration {iterations} of {iterations} "))
        self.slider.setValue(0)
        self.slider.setMaximum(iterations * FRAMES)
        self._timer.start()
        self._announce()

    def pause(self) -> None:
        self._timer.stop()
        self._announce()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.playing:
            self.slider.setValue(self.slider.maximum())
            self.pause()

    def _play_or_pause(self) -> None:
        if self.playing:
            self.pause()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._timer.start()
        self._announce()

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + max(self.slider.maximum() * FRAME_MS // LONGEST_PLAY_MS, 1))
        if self.slider.value() == self.slider.maximum():
            self.pause()

    def _announce(self) -> None:
        ended = self.slider.value() == self.slider.maximum()
        self.play_button.setText("Pause" if self.playing else "Replay" if ended else "Play")
        self.position.setText(f"Iteration {int(self.iteration)} of {self.slider.maximum() // FRAMES}")
        self.moved.emit()
