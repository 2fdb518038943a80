"""Starting the window, and working in a small and a large project, with a heartbeat on its thread."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from spallscope.condition import LABELS
from spallscope.project.batch import diagnose_project
from spallscope.project.intake import gather
from spallscope.project.project import Project
from spallscope_gui.app import open_window
from spallscope_gui.housekeeping import Housekeeper
from tests.benchmarks.timing import duration
from tests.gui.driving import write_bench
from tests.markdown import table

TURNS, BEAT_MS, SIZES = 5, 2, (40, 5000)
SHOW = """
import os
from PySide6.QtWidgets import QApplication
application = QApplication([])
{}
window.grab()
os._exit(0)
"""
BARE = SHOW.format("import pyqtgraph; window = pyqtgraph.PlotWidget(); window.resize(1366, 768); window.show()")
OURS = SHOW.format("from spallscope_gui.app import open_window; window = open_window()")


def section(peers):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    _application = QApplication.instance() or QApplication([])
    with tempfile.TemporaryDirectory() as home:
        os.environ["SPALLSCOPE_HOME"] = home
        bare_s, ours_s = map(min, zip(*[(_start(BARE), _start(OURS)) for _ in range(TURNS)], strict=True))
        small, large = (_work(_project(Path(home, str(size)), size)) for size in SIZES)
    rows = [(work, *map(duration, (*small[work], *large[work]))) for work in small]
    return f"""## The window

The window is drawn {duration(ours_s)} after its process starts, {ours_s / bare_s:.2f} times the
{duration(bare_s)} of a bare PySide6 and pyqtgraph window. The target is 1.5 times.

The projects below hold simulated recordings of 10 s at 12 kHz. Each time is the least of {TURNS}, from the action
to the drawn result. A stall is the longest gap in a {BEAT_MS} ms heartbeat on the window's thread. The targets are
about 150 ms to select, a second to open, 250 ms to cancel, and no stall over 100 ms during a job.

{table(("Work", f"{SIZES[0]} recordings", "Stall", f"{SIZES[1]:,} recordings", "Stall"), rows)}"""


def _start(script):
    started_s = time.perf_counter()
    subprocess.run([sys.executable, "-c", script], check=True, stderr=subprocess.DEVNULL)
    return time.perf_counter() - started_s


def _project(folder, size):
    path = folder / "day.spallscope"
    sheet = write_bench(folder, LABELS, duration_s=10)
    originals = [item for item, _ in diagnose_project(path, [arrival.item for arrival in gather([sheet])])]
    copies = []
    for number in range(size - len(originals)):
        original = originals[number % len(originals)]
        copies.append(replace(original, path=folder / f"axle {number}.npy"))
        copies[-1].path.hardlink_to(original.path)
    with Project(path) as project:
        project.add(copies)
    return path


def _work(path):
    window = open_window([path])
    Housekeeper(window)
    state, session, rpms = window.state, window.commands.session, count(1760.0)

    def idle():
        return state.worker.idle

    def after(seconds):
        end_s = time.perf_counter() + seconds
        return lambda: time.perf_counter() > end_s

    def turn():
        _timed(session.start_new, idle)
        yield "Open the project", _timed(lambda: session.open(path), window.browser.isVisible)
        _timed(lambda: None, idle)
        yield "Select a recording", _timed(lambda: window.step(1), idle)
        yield "Change its speed", _timed(lambda: state.edit_setup(state.selected, rpm=next(rpms)), idle)
        yield "Filter", _timed(lambda: window.browser.filter.setText("race"), idle)
        window.browser.filter.clear()
        everything = list(state.project.items.values())
        yield "Change the speed of all", _timed(lambda: state.edit_setup(everything, rpm=next(rpms)), after(0))
        yield "0.3 s of their batch", _timed(lambda: None, after(0.3))
        yield "Cancel, until its threads end", _timed(window.job_bar.cancel, idle)

    _timed(lambda: None, idle)
    turns = [dict(turn()) for _ in range(TURNS)]
    window.close()
    gc.enable()
    return {work: tuple(map(min, zip(*(each[work] for each in turns), strict=True))) for work in turns[0]}


def _timed(action, finished):
    """The time until it has finished for three beats running, and the longest gap between two beats."""
    beats, answers, loop, timer = [time.perf_counter()], [], QEventLoop(), QTimer(interval=BEAT_MS)

    def beat():
        beats.append(time.perf_counter())
        answers.append(bool(finished()))
        if answers[-3:] == [True] * 3:
            loop.quit()

    timer.timeout.connect(beat)
    action()
    timer.start()
    loop.exec()
    timer.stop()
    return beats[-1] - beats[0], max(later - earlier for earlier, later in pairwise(beats))
