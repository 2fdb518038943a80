"""Driving the window in tests."""

from dataclasses import replace

import numpy as np

from spallscope.project.intake import fingerprinted
from spallscope.project.records import Item
from spallscope.recording import Setup
from spallscope.simulate import simulate, specimen


def settle(qtbot, state, timeout_s=120):
    """Wait until no job is left, and the panels have caught up."""
    while True:
        qtbot.waitUntil(lambda: state.worker.idle, timeout=timeout_s * 1000)
        qtbot.wait(5)
        if state.worker.idle:
            return


def write_simulated(path, condition, number=0, duration_s=2.0):
    """Save a simulated recording as NPY, and return the set-up that it needs."""
    recording = simulate(specimen(condition, number), duration_s=duration_s, seed=number)
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, recording.samples.astype(np.float32))
    return Setup(recording.fs_hz, recording.rpm, recording.bearing, unit="g")


def add_simulated(state, folder, condition, number=0, duration_s=2.0, **fields):
    path = folder / f"{condition}_{number}.npy"
    item = Item(0, path, setup=write_simulated(path, condition, number, duration_s))
    return state.add([fingerprinted(replace(item, **fields))])[0]
