"""The window's own targets: starting, selecting, a very long recording, and a very large project."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from itertools import count, cycle, islice
from statistics import median

import numpy as np

from spallscope.learning.warm_up import compile_kernels
from tests.benchmarks import inputs
from tests.benchmarks.heartbeat import (
    ABOUT_STALLS,
    SECOND,
    SELECT_S,
    TURNS,
    WAITS,
    Wait,
    driving,
    least,
    least_of_turns,
    row,
)
from tests.benchmarks.timing import CANCEL_S, STALL_S, at_most, duration, marked, ours, race
from tests.markdown import table

MANY = 5000
WITH_MODEL_S, LONG_VERDICT_S = 0.1, 2.0
START_RATIO, FRAMES_PER_S = 1.5, 30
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
FIRST_LAUNCH = """
import sys
from pathlib import Path
from tests.benchmarks.heartbeat import driving
with driving(Path(sys.argv[1])) as (driver, first):
    assert driver.state.view.envelope and driver.window.panel("Signal").stack.envelope.traces
    compiling = driver.pause(3, driver.housekeeper.compile_kernels_soon)
    print(first.seconds, max(first.stall_s, compiling.stall_s))
"""


def section(peers, folder):
    rows = [_start(folder), _first_verdict(folder)]
    compile_kernels()
    with driving(inputs.write_bench(folder / "bench", 12)) as (driver, _):
        rows += _usual(driver, folder)
        rows += _large_project(driver, folder)
        rows += _papers(
            driver, inputs.PAPER_SHEET if inputs.PAPER_SHEET.exists() else inputs.write_bench(folder / "4", 4)
        )
        rows += _long_recording(driver, inputs.write_long(folder / "long"))
    return f"""## The window

From the action to the drawn result, at 1366 × 740. {ABOUT_STALLS} The recordings are simulated and last 10 s, unless
the row says otherwise.

{table(WAITS, rows)}"""


def _start(folder):
    home = os.environ | {"SPALLSCOPE_HOME": str(folder / "first start")}
    starts = (ours(subprocess.run, [sys.executable, "-c", script], check=True, env=home) for script in (BARE, OURS))
    bare, own = (timed.seconds for timed in race(*starts, turns=5))
    takes = f"{duration(own)}, {own / bare:.2f}× a bare pyqtgraph window"
    return "Start", takes, marked(f"{START_RATIO}×", own <= START_RATIO * bare), ""


def _first_verdict(folder):
    call = [sys.executable, "-c", FIRST_LAUNCH, inputs.write_bench(folder / "one", 1)]

    def launch(home):
        empty = os.environ | {"SPALLSCOPE_HOME": str(home), "NUMBA_CACHE_DIR": str(home / "kernels")}
        return Wait(*map(float, subprocess.check_output(call, env=empty).split()))

    waits = (launch(folder / f"launch {turn}") for turn in range(TURNS))
    return row("Then the first plots and verdict, with no kernel compiled yet", least(waits))


def _selecting(driver):
    """The median over the project's recordings, and their longest stall."""
    state = driver.state
    others = [item_id for item_id in state.project.items if item_id != state.view.item.id]
    waits = [driver.wait(partial(state.select, item_id)) for item_id in others]
    return Wait(median(wait.seconds for wait in waits), max(wait.stall_s for wait in waits))


def _cancelling(driver, begin):
    driver.pause(0.3, begin)
    assert not driver.state.worker.idle, "it ended before it could be cancelled"
    return driver.wait(driver.window.job_bar.cancel)


def _usual(driver, folder):
    state, rpms = driver.state, count(inputs.RPM + 1.0)
    yield row("Select a recording: plots and verdict", _selecting(driver), SELECT_S)
    driver.train()
    driver.visit("Signal")
    yield row("The same, with a trained model", _selecting(driver), SELECT_S)
    anew = least(driver.wait(lambda: state.edit_setup(state.selected, rpm=next(rpms))) for _ in range(TURNS))
    yield row("Change its speed: a new verdict, with that model", anew, WITH_MODEL_S)
    state.ask_save_path = lambda *_: folder / "report.pdf"
    report = partial(driver.report, list(state.project.items.values()))
    yield row("Cancel a report", _cancelling(driver, report), CANCEL_S)
    driver.wait(partial(state.set_model, None))


def _large_project(driver, folder):
    window, state, rpms = driver.window, driver.state, count(inputs.RPM + 10.0)
    originals = islice(cycle(state.project.items.values()), MANY)
    path = inputs.write_links(
        folder / "large.spallscope",
        [(each, replace(each, path=folder / f"axle {number}.npy")) for number, each in enumerate(originals)],
    )

    def change_speed():
        state.edit_setup(state.selected, rpm=next(rpms))

    def turn():
        driver.start_afresh()
        opening = driver.wait(partial(window.commands.session.open, path))
        yield (f"Open a project of {MANY:,} recordings", SECOND), opening
        yield ("Select one of them", SELECT_S), driver.wait(partial(window.browser.step, 1))
        yield ("Change its speed", None), driver.wait(change_speed)
        yield ("Filter them", None), driver.wait(partial(window.browser.filter.setText, "race"))
        driver.wait(window.browser.filter.clear)
        driver.wait(window.browser.table.selectAll)
        yield ("Change the speed of all", None), driver.pause(0, change_speed)
        yield ("Half a second of the batch that follows", None), driver.pause(0.5)
        yield ("Cancel it, until its threads end", CANCEL_S), driver.wait(window.job_bar.cancel)

    return least_of_turns(turn() for _ in range(TURNS))


def _papers(driver, sheet):
    def turn():
        driver.start_afresh()
        driver.visit("Signal")
        driver.add(sheet)
        waits = driver.visit("Optimization"), driver.visit("Clustering", "Map"), driver.train()
        return Wait(sum(wait.seconds for wait in waits), max(wait.stall_s for wait in waits))

    yield row(f"Optimise, cluster and train, on four {inputs.SOURCE}", least(turn() for _ in range(TURNS)), SECOND)


def _long_recording(driver, sheet):
    driver.start_afresh()
    driver.visit("Signal")
    stack = driver.window.panel("Signal").stack
    drawn = driver.add(sheet, lambda: any(trace.end > inputs.LONG_S - 1 for trace in stack.waveform.traces))
    judged, rest = driver.wait(until=lambda: stack.envelope.traces), driver.wait()
    yield row("Add 31 million samples (10 minutes at 51.2 kHz): waveform, and the spectrum of their opening", drawn)
    yield row("Until their verdict", Wait(drawn.seconds + judged.seconds, judged.stall_s), LONG_VERDICT_S)
    yield row("Until the spectrum of them all", Wait(drawn.seconds + judged.seconds + rest.seconds, rest.stall_s))
    seconds, seen = _zoom_and_pan(stack.waveform)
    rate = 1 / np.mean(seconds)
    yield (
        "Zoom and pan them, from 600 s to 2 ms",
        f"{rate:.0f} frames/s; a one-sample spike {'is in every frame' if seen else 'was lost'}",
        marked(f"{FRAMES_PER_S} frames/s", seen and rate >= FRAMES_PER_S),
        at_most(max(seconds), STALL_S),
    )
    driver.wait(stack.waveform.reset_zoom)
    driver.state.ask_save_path = lambda *_: sheet.with_name("waveform.csv")
    yield row("Cancel their export", _cancelling(driver, stack.waveform.export_csv), CANCEL_S)
    anew = partial(driver.state.edit_setup, driver.state.selected, rpm=inputs.RPM + 1.0)
    yield row("Cancel their diagnosis", _cancelling(driver, anew), CANCEL_S)


def _zoom_and_pan(waveform):
    """Each frame's time, and whether the spike was drawn in all of them."""
    at_s, seconds, seen = inputs.SPIKE_AT / inputs.LONG_FS_HZ, [], True
    for width_s in np.geomspace(inputs.LONG_S, 0.002, 50):
        for share in (0.3, 0.5, 0.7):
            start = time.perf_counter()
            waveform.zoom_to(at_s - share * width_s, at_s + (1 - share) * width_s)
            waveform.canvas.viewport().repaint()
            seconds.append(time.perf_counter() - start)
            seen &= waveform.curves[0].getData()[1].max() == inputs.SPIKE
    return seconds, seen
