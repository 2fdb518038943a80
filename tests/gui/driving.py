"""Driving the window in tests."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from spallscope.project.intake import fingerprinted
from spallscope.project.records import Item
from spallscope.recording import Setup
from spallscope.simulate import simulate, specimen


def settle(qtbot, state, timeout_s=120):
    """Wait until no job is left, and the panels have caught up."""
    while True:
        qtbot.waitUntil(lambda: state.worker.idle, timeout=timeout_s * 1000)
        qtbot.wait(10)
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


def write_bench(folder, conditions, duration_s=2.0):
    """Simulated recordings named `0.npy`, `1.npy`... with a run sheet, whose path is returned."""
    lines = ["file,fs_hz,rpm,bearing,unit,label,bearing_id"]
    for number, condition in enumerate(conditions):
        setup = write_simulated(folder / f"{number}.npy", condition, number, duration_s)
        lines.append(f"{number}.npy,{setup.fs_hz},{setup.rpm},{setup.bearing.name},g,{condition},b{number}")
    (folder / "sheet.csv").write_text("\n".join(lines))
    return folder / "sheet.csv"


def write_plant(folder, histories):
    """`histories` gives the conditions, a day apart, of each (machine, point). Returns the run sheet."""
    lines = ["file,fs_hz,rpm,bearing,unit,machine,point"]
    for number, ((machine, point), conditions) in enumerate(histories.items()):
        for day, condition in enumerate(conditions, 1):
            name = f"{number}_2026-03-{day:02}.npy"
            setup = write_simulated(folder / name, condition, 10 * number + day)
            lines.append(f"{name},{setup.fs_hz},{setup.rpm},{setup.bearing.name},g,{machine},{point}")
    (folder / "sheet.csv").write_text("\n".join(lines))
    return folder / "sheet.csv"


def trigger(window, words):
    action = window.menus.actions[words]
    assert action.isEnabled(), f"{words} is disabled"
    action.trigger()


def type_into(field, text, *, enter=True):
    field.setFocus()
    field.selectAll()
    field.insert(text)  # key events carry ASCII only
    if enter:
        QTest.keyClick(field, Qt.Key.Key_Return)


def pick(box, text):
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())


def click_row(window, row, modifier=Qt.KeyboardModifier.NoModifier):
    """Of the list or the overview, whichever is on show."""
    table = window.workspace.listing.table
    index = table.model().index(row, 0)
    table.scrollTo(index)
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, table.visualRect(index).center())


def listed(window):
    return [item.path.name for item in window.browser.model.items]


def write_axes(path, *conditions, number=1):
    """One file with a channel, x, y or z, for each condition. Returns the set-up that it needs."""
    axes = [simulate(specimen(each, 1), duration_s=2.0, seed=10 * number + n) for n, each in enumerate(conditions)]
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(path, fs=axes[0].fs_hz, **dict(zip("xyz", (each.samples for each in axes), strict=False)))
    return Setup(axes[0].fs_hz, axes[0].rpm, axes[0].bearing, unit="g")
