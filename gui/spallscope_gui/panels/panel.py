"""What every panel is: a widget that shows part of the state, and does no work while it is hidden."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

if TYPE_CHECKING:
    from spallscope_gui.state import State


class Panel(QWidget):
    """Subclasses build their widgets, `follow` the signals they depend on, and draw in `refresh`."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self._outdated = True
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.refresh_if_outdated)

    def follow(self, *signals: SignalInstance) -> None:
        for signal in signals:
            signal.connect(self.invalidate)

    def invalidate(self) -> None:
        """Have `refresh` called once, as soon as the panel is visible, however often this is called."""
        self._outdated = True
        if self.isVisible():
            self._soon.start()

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh_if_outdated()

    def refresh_if_outdated(self) -> None:
        if self._outdated and self.isVisible():
            self._outdated = False
            self.refresh()
