"""Optimising, clustering and training through the window, with a heartbeat on its thread."""

import gc
import os
import sys
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from spallscope.condition import LABELS
from spallscope.learning.warm_up import compile_kernels
from spallscope_gui.app import open_window
from spallscope_gui.housekeeping import SWITCH_INTERVAL_S
from spallscope_gui.panels.methods.material import Shelf
from spallscope_gui.panels.methods.workbench import Workbench
from tests.benchmarks.inputs import SOURCE
from tests.benchmarks.timing import duration
from tests.gui.driving import write_bench
from tests.markdown import table
from tests.shared_data import RECORDINGS

TURNS, BEAT_MS = 5, 2


def section(peers):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        os.environ["SPALLSCOPE_HOME"] = home
        sheet = _sheet(Path(home))
        first, *later = _turns(sheet)
    rows = []
    for work in first:
        seconds, stall = (min(turn[work][place] for turn in later) for place in (0, 1))
        rows.append((work, duration(first[work][0]), duration(first[work][1]), duration(seconds), duration(stall)))
    return f"""## The method tabs

On {SOURCE}, from the click to the drawn result, reading the files included.
The first turn also builds the tab; the others show the least of {TURNS - 1}. A stall is the longest gap in a
{BEAT_MS} ms heartbeat on the window's thread. The targets are about a second for the three together, and no
stall over 100 ms.

{table(("Work", "First turn", "Its stall", "Later turns", "Their stall"), rows)}"""


def _sheet(folder):
    if RECORDINGS.is_dir():
        return RECORDINGS / "paper_case1.csv"
    return write_bench(folder, LABELS[:4], duration_s=10)


def _turns(sheet):
    def timed(action, finished):
        """The time until it has finished and been drawn, and the longest gap between two beats."""
        beats, loop, timer = [time.perf_counter()], QEventLoop(), QTimer(interval=BEAT_MS)

        def beat():
            beats.append(time.perf_counter())
            if finished():
                timer.stop()
                QTimer.singleShot(BEAT_MS, loop.quit)

        timer.timeout.connect(beat)
        timer.start()
        QTimer.singleShot(0, action)
        loop.exec()
        beats.append(time.perf_counter())
        return beats[-1] - beats[0], max(later - earlier for earlier, later in pairwise(beats))

    def visit(title):
        def answered():
            view = window.panel(title).view
            return view and view.isVisible() and worker.idle and (view.answer or title == "Classifier")

        return timed(lambda: window.show_tab(title), answered)

    _application = QApplication.instance() or QApplication([])
    compile_kernels()
    interval_s = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_INTERVAL_S)  # both as in the application
    gc.disable()
    window = open_window([sheet])
    worker, turns = window.state.worker, []
    timed(lambda: None, lambda: worker.idle)
    bench = Workbench.of(window.state)
    for seed in range(TURNS):
        window.state.set_model(None)
        bench.shelf = Shelf()
        bench.set_settings(replace(bench.settings, seed=seed))
        timed(lambda: None, lambda: worker.idle)
        turn = {"Optimise": visit("Optimization"), "Cluster": visit("Clustering")}
        visit("Classifier")
        classifier = window.panel("Classifier").view
        turn["Train and validate"] = timed(classifier.train_button.click, lambda view=classifier: view.answer)
        times, stalls = zip(*turn.values(), strict=True)
        turn["**These three together**"] = sum(times), max(stalls)
        turn["Then diagnose all four anew"] = timed(lambda: None, lambda: worker.idle)
        turns.append(turn)
    window.close()
    gc.enable()
    sys.setswitchinterval(interval_s)
    return turns
