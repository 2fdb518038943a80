"""From a folder with no run sheet to verdicts and trends."""

from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt

from spallscope.condition import Condition
from spallscope.demo import write_demo
from spallscope.project import watching
from spallscope_gui import watcher
from spallscope_gui.dialogs.compare_dialog import CompareDialog
from spallscope_gui.dialogs.import_dialog import ImportDialog
from spallscope_gui.dialogs.import_speeds import speeds_in_names
from spallscope_gui.panels.setup_form import SetupForm
from spallscope_gui.panels.trend.dialogs import LimitsDialog
from spallscope_gui.widgets import Label
from tests.gui.driving import listed, settle, type_into, write_bench, write_simulated


def write_noise(path, *channels):
    path.parent.mkdir(exist_ok=True)
    np.savez(path, **{name: np.random.default_rng(0).normal(size=4096) for name in channels})


@pytest.mark.parametrize(
    ("names", "speeds"),
    [
        ("IR2_600 IR2_1200 N_600_1 N_1200_1", [600, 1200, 600, 1200]),
        ("box7_1500RPM_2026", [1500]),
        ("105 106 107 108", []),
        ("a_2025 b_2025 a_2026 b_2026", []),
        ("a_600 b_600 a_900 b", []),
        ("a_29.95rpm", []),
    ],
)
def test_speeds_are_offered_only_where_names_seem_to_hold_them(names, speeds):
    assert list(speeds_in_names([Path(f"{name}.mat") for name in names.split()]).values()) == speeds


def test_one_rate_reaches_a_benchs_files_and_each_takes_its_own_speed(qtbot, launch, tmp_path):
    for name in ("left_600", "left_900", "right_600", "right_900"):
        write_noise(tmp_path / "bench" / f"{name}.npz", name)
    window = launch(tmp_path / "bench")
    dialog = window.findChild(ImportDialog)
    assert not any(entry.setup.rpm for entry in dialog.entries())
    type_into(dialog.form.rate, "12k")
    dialog.speeds_box.click()
    dialog.accept()
    settle(qtbot, window.state)
    setups = [(item.setup.fs_hz, item.setup.rpm) for item in window.state.project.items.values()]
    assert setups == [(12_000, 600), (12_000, 900)] * 2


def test_a_batch_ends_on_its_worst_recording(launch, tmp_path):
    window = launch(write_bench(tmp_path, [Condition.HEALTHY, Condition.OUTER_RACE, Condition.HEALTHY]))
    assert window.state.view.item.path.name == "1.npy"


def test_cancelling_an_import_takes_out_only_what_it_brought(qtbot, launch, tmp_path):
    for name in "abc":
        write_simulated(tmp_path / "bench" / f"{name}.npy", Condition.HEALTHY)
    window = launch(tmp_path / "bench" / "a.npy")
    window.commands.adder.open_paths([tmp_path / "bench"])
    settle(qtbot, window.state)
    window.findChild(ImportDialog).reject()
    settle(qtbot, window.state)
    assert listed(window) == ["a.npy"]


def test_watched_files_share_a_set_up_and_keep_to_the_channels_in_use(qtbot, launch, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "QUIET_S", 0.05)
    monkeypatch.setattr(watcher, "POLL_MS", 30)
    write_noise(tmp_path / "pump" / "0.npz", "near", "far")
    window = launch(tmp_path / "absent")
    state = window.state
    window.commands.watcher.start(tmp_path / "pump")
    qtbot.waitUntil(lambda: len(state.selected) == 2)
    state.edit_setup(state.selected, fs_hz=12_000.0)
    state.remove([item for item in state.selected if item.channel == "far"])
    write_noise(tmp_path / "pump" / "1.npz", "near", "far")
    qtbot.waitUntil(lambda: "1.npz" in listed(window))
    assert [(item.channel, item.setup.fs_hz) for item in state.project.items.values()] == [("near", 12_000)] * 2


def test_any_recording_is_found_for_comparing_by_typing(qtbot, launch, tmp_path):
    window = launch(write_bench(tmp_path, [Condition.OUTER_RACE, Condition.INNER_RACE, Condition.HEALTHY]))
    bar = window.panel("Signal").scale_bar
    bar.compare.chosen.emit(...)
    dialog = bar.findChild(CompareDialog)
    type_into(dialog.filter, "nothing like it")
    assert bar.compared_id is None
    type_into(dialog.filter, "HEALTHY")
    assert window.state.project.items[bar.compared_id].path.name == "2.npy"


def test_each_channel_of_a_folder_becomes_a_trend(qtbot, launch, tmp_path):
    for day in range(3):
        write_noise(tmp_path / "pump" / f"{day}.npz", "near", "far")
    window = launch(tmp_path / "pump")
    state, dialog = window.state, window.findChild(ImportDialog)
    type_into(dialog.form.rate, "12k")
    dialog.accept()
    window.show_tab("Trend")
    settle(qtbot, state)
    trend, expected = window.panel("Trend"), [("pump", "far"), ("pump", "near")]
    trend.by_folder_button.click()
    assert [point.key for point in state.project.points] == expected

    state.undo()
    window.browser.table.selectAll()
    window.forms.setCurrentIndex(1)
    settle(qtbot, state)
    type_into(window.identity.fields["machine"], "pump")
    qtbot.waitUntil(trend.split_button.isVisible)
    trend.split_button.click()
    assert [point.key for point in state.project.points] == expected

    qtbot.waitUntil(trend.split_button.isHidden)
    trend.limits_button.click()
    limits = trend.findChild(LimitsDialog)
    assert limits.focusWidget() is limits.fields["rms"][0]
    limits.activateWindow()
    qtbot.waitUntil(limits.isActiveWindow)
    limits.accept_button.setFocus()
    type_into(limits.fields["rms"][0], "2")
    assert [point.limit("rms").warning for point in state.project.points].count(2) == 1


@pytest.mark.parametrize(("typed", "name"), [("rexn", "Rexnord ZA-2115"), ("2115", "Rexnord ZA-2115"), ("3522", None)])
def test_enter_takes_the_one_bearing_on_offer_but_never_part_of_a_number(qtbot, typed, name):
    form = SetupForm()
    qtbot.addWidget(form)
    form.show()
    picked = []
    form.bearing.picked.connect(lambda bearing: picked.append(bearing.name))
    qtbot.keyClicks(form.bearing, typed)
    popup = form.bearing.completer().popup()
    assert popup.viewport().height() >= popup.sizeHintForRow(0)
    popup.hide()
    qtbot.keyClick(form.bearing, Qt.Key.Key_Return)
    assert set(picked) == ({name} if name else set())
    assert ("Other…" in form.error.text()) == (name is None)


def test_a_simulated_file_is_marked_under_any_name(launch, tmp_path, qtbot):
    file = next(write_demo(tmp_path / "demo").parent.glob("*.npz")).rename(tmp_path / "mine.npz")
    window = launch(file)
    assert window.state.view.item.simulated
    labels = window.findChildren(Label)
    qtbot.waitUntil(lambda: any(label.text() == "Simulated data" and label.isVisible() for label in labels))
