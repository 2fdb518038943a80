"""The four tabs. Their views need numba, so the engine is imported on the worker before one is built."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedLayout

from spallscope.progress import Progress
from spallscope_gui.panels.panel import Panel
from spallscope_gui.widgets import EmptyState

if TYPE_CHECKING:
    from spallscope_gui.panels.methods.view import MethodView
    from spallscope_gui.state import State


def _import_engine(progress: Progress) -> None:
    for module in ("decomposition", "optimisation", "clustering", "sorting", "training", "model_file"):
        import_module(f"spallscope.learning.{module}")
    import_module("spallscope.project.judging")


class _Tab(Panel):
    subject: str  # names the view's module and its class

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.view: MethodView | None = None
        self._waiting = EmptyState(hint="Preparing the methods…")
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self._waiting)

    def refresh(self) -> None:
        self.state.worker.submit(
            f"prepare {self.subject}",
            _import_engine,
            self._build,
            failed=lambda error: self._waiting.say("The methods cannot be loaded", str(error)),
            cancelled=self.invalidate,
            owner=self,
        )

    def _build(self, _: None) -> None:
        module = import_module(f"{__package__}.{self.subject.lower()}")
        view = self.view = getattr(module, f"{self.subject}View")(self.state)
        self._stack.setCurrentIndex(self._stack.addWidget(view))


class DecompositionTab(_Tab):
    subject = "Decomposition"


class OptimizationTab(_Tab):
    subject = "Optimization"


class ClusteringTab(_Tab):
    subject = "Clustering"

    def show_sorting(self) -> None:
        """The first page, on which a view that is yet to be built opens anyway."""
        if self.view:
            next(iter(self.view.switch.buttons.values())).click()


class ClassifierTab(_Tab):
    subject = "Classifier"
