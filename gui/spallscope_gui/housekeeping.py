"""What keeps the window lively beside background work: garbage collection, the GIL, and compiling the kernels."""

from __future__ import annotations

import gc
import multiprocessing
import os
import sys
import time
from contextlib import suppress

from PySide6.QtCore import QObject, QTimer

# Each call from Qt into Python waits this long for a busy job to give up the GIL. The default is 5 ms.
SWITCH_INTERVAL_S = 0.0002
COLLECT_EVERY_MS = 250
YOUNG_OBJECTS = 2000
LASTING_OBJECTS = 60_000  # so many at once are a library or a large project, and walking them would stall the window
SLOW_COLLECTION_S = 0.02
COMPILE_AFTER_MS = 2000  # the first verdict needs no kernel, and comes first


class Housekeeper(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        sys.setswitchinterval(SWITCH_INTERVAL_S)
        # Left to itself, Python collects on whichever thread allocates, and Qt crashes if a widget dies there.
        gc.disable()
        gc.freeze()
        timer = QTimer(self, interval=COLLECT_EVERY_MS)
        timer.timeout.connect(collect_garbage)
        timer.start()

    def compile_kernels_soon(self) -> None:
        QTimer.singleShot(COMPILE_AFTER_MS, self, _start_compiler)


def collect_garbage() -> None:
    young, passes, older_passes = gc.get_count()
    if young < YOUNG_OBJECTS:
        return
    if young > LASTING_OBJECTS:
        gc.freeze()
        return
    started_s = time.thread_time()
    gc.collect(2 if older_passes >= 3 else 1 if passes >= 3 else 0)
    if time.thread_time() - started_s > SLOW_COLLECTION_S:
        gc.freeze()  # so many survivors are modules or a large project, and need not be walked again


def _start_compiler() -> None:
    """In a process of its own, because compiling holds the GIL. It fills numba's cache, and ends with the window."""
    with suppress(OSError):  # then each kernel is compiled when it is first used
        multiprocessing.get_context("spawn").Process(target=_compile_kernels, daemon=True).start()


def _compile_kernels() -> None:
    from spallscope.learning.warm_up import compile_kernels

    if sys.platform != "win32":
        os.nice(10)
    compile_kernels()
