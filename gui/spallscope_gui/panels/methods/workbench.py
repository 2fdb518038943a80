"""What the four tabs share: which recordings they look at, and the settings that training will use."""

from __future__ import annotations

from contextlib import suppress
from enum import Enum
from typing import TYPE_CHECKING

import msgspec
from PySide6.QtCore import QObject, Signal

from spallscope.errors import InputError
from spallscope.learning.settings import DEFAULTS, TrainingSettings
from spallscope.project.records import Item
from spallscope_gui.panels.methods.material import Shelf
from spallscope_gui.remembered import METHOD_SETTINGS, recall, remember

if TYPE_CHECKING:
    from spallscope_gui.state import State


class Scope(Enum):
    LABELLED = "Labelled recordings"
    ALL = "All recordings"
    SELECTED = "Selected recordings"
    POINT = "This measuring point"


class Workbench(QObject):
    changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.scope: Scope | None = None  # until the user chooses, each view has its own default
        state.project_changed.connect(self._start_afresh)
        self._start_afresh()

    @classmethod
    def of(cls, state: State) -> Workbench:
        return state.findChild(cls) or cls(state)

    def items(self, scope: Scope) -> list[Item]:
        items = self._state.project.items.values()
        if scope is Scope.SELECTED:
            return sorted(self._state.selected, key=lambda item: item.id)
        if scope is Scope.POINT:
            point = self._state.view.item and self._state.view.item.identity.point_key
            return [item for item in items if point and item.identity.point_key == point]
        return [item for item in items if scope is Scope.ALL or item.entry.label]

    def set_scope(self, scope: Scope) -> None:
        self.scope = scope
        self.changed.emit()

    def set_settings(self, settings: TrainingSettings) -> None:
        self._use(settings)
        remember(
            self._state.settings, self._state.project.path, METHOD_SETTINGS, msgspec.json.encode(settings).decode()
        )

    def _use(self, settings: TrainingSettings) -> None:
        self._state.worker.cancel("recall settings")
        self.settings = settings
        self.changed.emit()

    def _start_afresh(self) -> None:
        """A project starts from the settings last chosen in it, else from those of the model that was trained in it."""
        self.scope = None
        self.shelf = Shelf()
        with suppress(msgspec.DecodeError, InputError):
            chosen = recall(self._state.settings, self._state.project.path, METHOD_SETTINGS)
            self._use(msgspec.json.decode(chosen, type=TrainingSettings))
            return
        self._use(DEFAULTS)
        stored = self._state.project.model
        if stored and stored.trained_on:
            self._state.worker.submit("recall settings", lambda _: stored.model.settings, self._use, owner=self)
