import pytest
from PySide6.QtCore import QPoint, Qt

from spallscope.condition import Condition
from spallscope.findings import Status
from spallscope.project.overview import Change
from spallscope_gui.workspace import Page
from tests.gui.driving import click_row, listed, pick, settle, trigger, type_into, write_plant, write_simulated

SOUND, SPALLED = Condition.HEALTHY, Condition.OUTER_RACE
PLANT = {
    ("Fan 10", "Drive end"): [SOUND],
    ("Fan 2", "Drive end"): [SOUND, SOUND],
    ("Pump <b>", "Drive end"): [SOUND, SOUND],
    ("Pump <b>", "Free end"): [SOUND, SPALLED],
    ("Mill", "Drive end"): [SOUND],
}


@pytest.fixture
def window(launch, tmp_path):
    window = launch(write_plant(tmp_path / "plant", PLANT))
    for row in window.overview.model.machines:  # a plant this small starts unfolded
        window.overview.unfold(row, False)
    return window


def titles(window):
    return [row.cells.title for row in window.overview.model.rows]


def test_a_plant_opens_on_its_machines_worst_first_and_unfolds_to_readings(qtbot, window):
    overview, state = window.overview, window.state
    assert window.workspace.page is Page.OVERVIEW
    pump, *others = overview.model.rows
    assert (pump.cells.title, pump.machine.change, pump.cells.date) == ("Pump <b>", Change.WORSE, "2026-03-02")
    assert pump.cells.status in (Status.WATCH, Status.ALARM)
    assert [row.cells.status for row in others] == [Status.OK] * 3
    assert overview.badges[Status.OK].text() == "3 OK"

    click_row(window, 1)
    click_row(window, 0)
    assert (state.view.item.path.name, len(state.selected)) == ("3_2026-03-02.npy", 4)
    qtbot.mouseClick(overview.table.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(12, 10))
    assert titles(window)[:3] == ["Pump <b>", "Free end", "Drive end"]
    click_row(window, 1)
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Down):
        qtbot.keyClick(overview.table, key)
    assert [item.path.name for item in state.selected] == ["3_2026-03-01.npy"]
    assert [row.cells.status for row in overview.model.rows[2:4]] == [pump.cells.status, Status.OK]
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Return):
        qtbot.keyClick(overview.table, key)
    settle(qtbot, state)
    assert (window.workspace.page, window.tabs.tabText(window.tabs.currentIndex())) == (Page.PLOTS, "Trend")
    assert (len(state.selected), len(listed(window))) == (1, 4)
    pick(window.browser.machine, "Mill")
    assert (listed(window), state.view.item.identity.machine) == (["4_2026-03-01.npy"], "Mill")


def test_the_overview_sorts_filters_and_keeps_its_selection_through_edits(qtbot, window):
    overview, state = window.overview, window.state
    overview.table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
    assert titles(window) == ["Fan 2", "Fan 10", "Mill", "Pump <b>"]
    trigger(window, "Select all")
    overview.filter.setText("FAN")
    assert {item.identity.machine for item in state.selected} == {"Fan 2", "Fan 10"}
    assert len(overview.listed) == 3
    overview.filter.clear()
    click_row(window, 0)
    window.forms.setCurrentIndex(1)
    type_into(window.identity.fields["machine"], "Winch")
    settle(qtbot, state)
    assert (titles(window)[-1], overview.table.currentIndex().row(), len(state.selected)) == ("Winch", 3, 2)
    trigger(window, "Remove from project")
    settle(qtbot, state)
    assert titles(window) == ["Fan 10", "Mill", "Pump <b>"]


def test_a_bare_file_in_a_plant_goes_straight_to_its_plots_and_then_onto_a_machine(qtbot, window, tmp_path):
    state, form = window.state, window.setup.form
    write_simulated(tmp_path / "new.npy", Condition.INNER_RACE)
    window.commands.adder.open_paths([tmp_path / "new.npy"])
    settle(qtbot, state)
    assert (window.workspace.page, window.focusWidget()) == (Page.PLOTS, form.rate)
    for field, text in ((form.rate, "12000"), (form.speed, "1770"), (form.bearing.name, "6205")):
        type_into(field, text)
    trigger(window, "Overview")
    settle(qtbot, state)
    assert "On no machine yet" in titles(window)[:2]
    assert window.overview.unnamed_badge.isVisibleTo(window.overview)
    pick(window.setup.machine, "Mill")
    settle(qtbot, state)
    assert sorted(titles(window)[:2]) == ["Mill", "Pump <b>"]
    assert len(titles(window)) == 4
    assert not window.overview.unnamed_badge.isVisibleTo(window.overview)


def test_a_machine_does_not_hide_that_its_newest_reading_could_not_be_judged(qtbot, window):
    state = window.state
    row = next(row for row in window.overview.model.rows if row.cells.title == "Fan 2")
    assert "no verdict" not in row.cells.change
    state.edit_setup([row.item], fs_hz=None)
    settle(qtbot, state)
    cells = window.overview.model.rows[window.overview.model.places[row.key]].cells
    assert (cells.date, "no verdict" in cells.change) == ("2026-03-01", True)
