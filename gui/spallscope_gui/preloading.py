"""Imports pyqtgraph without holding the window up, which a plain import does for a quarter of a second."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module

from PySide6.QtCore import QObject

from spallscope_gui.worker import Worker

QT_MODULES = ("QtCore", "QtGui", "QtWidgets", "QtSvg", "QtOpenGL", "QtOpenGLWidgets", "QtTest")
TURN_S = 0.015


def after_loading_pyqtgraph(worker: Worker, owner: QObject, then: Callable[[], object]) -> None:
    """PySide makes a class on first use, which two threads must not do at once, and pyqtgraph touches them all.

    So the GUI thread makes them, a few at each turn, and only then does a job import the rest.
    """
    classes, key = _qt_classes(), f"load {id(owner)}"

    def turn(_: object = None) -> None:
        end_s = time.perf_counter() + TURN_S
        if any(time.perf_counter() > end_s for _ in classes):
            worker.submit(key, lambda _: None, turn, cancelled=turn, owner=owner)
        else:
            worker.submit(key, lambda _: import_module("pyqtgraph"), lambda _: then(), cancelled=turn, owner=owner)

    if hasattr(sys.modules.get("pyqtgraph"), "plot"):  # one of the last things that it defines
        then()
    elif not worker.is_running(key):
        turn()


def _qt_classes() -> Iterator[object]:
    for name in QT_MODULES:
        module = import_module(f"PySide6.{name}")
        for member in dir(module):
            yield getattr(module, member)
