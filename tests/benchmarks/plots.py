"""The Signal tab and the report, through the real window. `python -m tests.benchmarks.plots` prints them."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from spallscope.condition import FAULTS
from spallscope.project.project import Project
from spallscope.simulate import simulate, specimen
from spallscope_gui import jobs
from spallscope_gui.app import open_window
from spallscope_gui.plots.export import write_csv
from tests.benchmarks.timing import duration
from tests.gui.driving import add_simulated
from tests.markdown import table

LONG_FS_HZ, LONG_S = 51_200, 600
SPIKE_AT, SPIKE = 17_654_321, 50.0


def section(peers):
    """In a process of its own, so that the window's threads and memory leave the other sections alone."""
    call = [sys.executable, "-X", "utf8", "-m", "tests.benchmarks.plots"]
    return subprocess.run(call, stdout=subprocess.PIPE, check=True, encoding="utf-8").stdout


def run_until(condition):
    """The seconds it took, and the longest gap between the beats of a 2 ms timer on the GUI thread."""
    loop, timer, beats = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer), [time.perf_counter()]

    def beat():
        beats.append(time.perf_counter())
        if condition():
            loop.quit()

    timer.timeout.connect(beat)
    timer.start()
    loop.exec()
    timer.stop()
    return beats[-1] - beats[0], np.diff(beats).max()


def settle(state):
    quiet = []
    return run_until(lambda: quiet.append(state.worker.idle) or quiet[-3:] == [True] * 3)


def select(state, stack, item):
    def drawn():
        traces = stack.envelope.traces
        return traces and traces[0].name == item.name and not state.view.busy

    QTimer.singleShot(0, lambda: state.select(item.id))
    return run_until(drawn)


def zoom_and_pan(waveform):
    """Each frame's time, and whether the spike was drawn in all of them."""
    at_s, seconds, seen = SPIKE_AT / LONG_FS_HZ, [], True
    for width_s in np.geomspace(LONG_S, 0.002, 50):
        for share in (0.3, 0.5, 0.7):
            start = time.perf_counter()
            waveform.zoom_to(at_s - share * width_s, at_s + (1 - share) * width_s)
            waveform.canvas.viewport().repaint()
            seconds.append(time.perf_counter() - start)
            seen &= waveform.curves[0].getData()[1].max() == SPIKE
    return np.array(seconds), seen


def rows(folder):
    """Work, measured, target, and the longest stall of the window."""
    window = open_window([])
    window.showNormal()
    window.resize(1366, 740)
    state, stack = window.state, window.panel("Signal").stack
    settle(state)
    state.use_project(Project.create(folder / "plots.spallscope"))
    items = [add_simulated(state, folder, FAULTS[number % 2], number, 10.0) for number in range(12)]
    settle(state)
    times, stalls = np.transpose([select(state, stack, item) for item in items])
    found = [("Select a 10 s recording: plots and verdict", duration(np.median(times)), "150 ms", max(stalls))]

    def job(name, begin, target=""):
        QTimer.singleShot(0, begin)
        seconds, stall = settle(state)
        found.append((name, duration(seconds), target, stall))

    def export(plot):
        state.worker.submit("export", partial(write_csv, folder / "plot.csv", plot.columns()))

    def cancel(name, key, begin):
        begin()
        due = time.perf_counter() + 0.3
        run_until(lambda: time.perf_counter() > due)
        job(f"Cancel {name}", lambda: state.worker.cancel(key), "250 ms")

    tasks = state.tasks(item.id for item in items)
    report = partial(jobs.write_report, folder / "report.pdf", tasks, "Benchmark")
    job("Report on 12 recordings of 10 s", lambda: state.worker.submit("report", report))

    cancel("that report", "report", lambda: state.worker.submit("report", report))
    job("Export a 10 s waveform as CSV", lambda: export(stack.waveform))

    piece = simulate(specimen(FAULTS[0], 0), duration_s=20, fs_hz=LONG_FS_HZ).samples.astype(np.float32)
    samples = np.tile(piece, LONG_S // 20)
    samples[SPIKE_AT] = SPIKE
    np.save(folder / "long.npy", samples)
    setup = replace(items[0].setup, fs_hz=LONG_FS_HZ)
    (long,) = state.add([replace(items[0], path=folder / "long.npy", setup=setup, sha256=None, on_disk=None)])
    job("Select 31 million samples: plots and verdict", lambda: state.select(long.id))
    seconds, seen = zoom_and_pan(stack.waveform)
    rate = f"{1 / seconds.mean():.0f} frames/s; one-sample spike {'always drawn' if seen else 'LOST'}"
    found.append(("Zoom and pan them, 600 s to 2 ms", rate, "30 frames/s", seconds.max()))
    stack.waveform.reset_zoom()
    job("Their spectrogram", lambda: stack.show_middle(1))
    job("Their kurtogram", lambda: stack.show_middle(2))
    stack.show_middle(0)
    job("Their velocity", lambda: window.panel("Signal").scale_bar.switches["velocity"].chosen.emit({"velocity": True}))
    cancel("their export", "export", lambda: export(stack.waveform))
    window.close()
    return [(*row[:3], duration(row[3])) for row in found]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["SPALLSCOPE_HOME"] = scratch
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        application = QApplication([])
        print("## Plots and the report\n\nThrough the real window at 1366x740, on simulated recordings.")
        print("A stall is the longest gap between the beats of a 2 ms timer; its target is 100 ms.\n")
        print(table(("Work", "Measured", "Target", "Longest stall"), rows(Path(scratch))))
