"""The window's panels, as "module:Class" within this package. Each is imported when it is first shown."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from spallscope_gui.preloading import after_loading_pyqtgraph

if TYPE_CHECKING:
    from spallscope_gui.state import State

TABS: dict[str, str] = {
    "Signal": "signal.tab:SignalPanel",
    "Trend": "trend.tab:TrendPanel",
    "Decomposition": "methods.tabs:DecompositionTab",
    "Optimization": "methods.tabs:OptimizationTab",
    "Clustering": "methods.tabs:ClusteringTab",
    "Classifier": "methods.tabs:ClassifierTab",
}

TAB_TIPS = {
    "Signal": "The waveform and the spectra, with the evidence marked",
    "Trend": "How this measuring point has changed",
    "Decomposition": "The signal split into its fast and slow parts",
    "Optimization": "The entropy settings that best tell your states apart",
    "Clustering": "Sort a batch of like units into groups and odd ones out",
    "Classifier": "Train a model on your own labelled recordings",
}

CARD = "verdict:VerdictCard"


class LazyPanel(QWidget):
    """Holds a panel's place, and builds it just after that place is first painted."""

    def __init__(self, state: State, home: str) -> None:
        super().__init__()
        self._state, self._home = state, home
        self._panel: QWidget | None = None
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)

    def panel(self) -> QWidget:
        panel = self._built()
        if not self._layout.count():
            self._layout.addWidget(panel)
            panel.show()
        return panel

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._panel is None:
            build = partial(self._take_turns, self._kind, self._built, self.panel)
            QTimer.singleShot(0, self, lambda: after_loading_pyqtgraph(self._state.worker, self, build))

    def _take_turns(self, step: Callable[[], object], *rest: Callable[[], object]) -> None:
        """Importing, building and showing each take a while, so the window gets a turn between them."""
        step()
        if rest:
            QTimer.singleShot(1, self, lambda: self._take_turns(*rest))

    def _built(self) -> QWidget:
        if self._panel is None:
            self._panel = self._kind()(self._state)
        return self._panel

    def _kind(self) -> Callable[[State], QWidget]:
        module, name = self._home.split(":")
        return getattr(import_module(f"spallscope_gui.panels.{module}"), name)
