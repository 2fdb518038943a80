"""Files with several channels, such as a sensor's three axes."""

import csv
import json

import numpy as np
import pytest
from PySide6.QtWidgets import QPushButton

from spallscope.cli.main import main
from spallscope.condition import Condition
from spallscope.findings import Status
from spallscope.machine.file import write_machine
from spallscope.machine.model import Machine, MachineClass, MountedBearing, Sensor
from spallscope.project import judging
from spallscope.project.export import write_results_csv
from spallscope.project.records import Identity
from spallscope_gui import theme
from spallscope_gui.channels import echo_words
from spallscope_gui.dialogs.import_dialog import ImportDialog
from spallscope_gui.machine_editor.dialog import MachineDialog
from spallscope_gui.report.subjects import action_of, subjects_of
from tests.engine.diagnosis.signals import BEARING, FS_HZ, RPM, SHAFT_HZ, running, shaking
from tests.gui.driving import pick, settle, trigger, type_into, write_axes, write_simulated

SOUND, DAMAGED = Condition.HEALTHY, Condition.OUTER_RACE
PUMP = Machine("Pump", bearings=(MountedBearing("DE", "shaft"),), sensors=(Sensor("x", "DE"), Sensor("y", "DE")))


@pytest.fixture
def pump(qtbot, launch, tmp_path):
    """The window on one file with these axes, all set up."""

    def pump(*conditions):
        setup = write_axes(tmp_path / "pump.npz", *conditions)
        window = launch(tmp_path / "pump.npz")
        window.state.edit_setup(window.state.selected, **vars(setup))
        settle(qtbot, window.state)
        return window, *window.state.project.items.values()

    return pump


def test_a_sound_axis_passes_no_machine_that_another_finds_damaged(qtbot, pump, tmp_path):
    window, x, y = pump(SOUND, DAMAGED)
    state, project, card = window.state, window.state.project, window.card.panel()
    passing = project.standing(x).action
    state.select(x.id)
    settle(qtbot, state)
    assert project.standing(x).status is Status.OK
    assert window.browser.model.outranked(x)[0] is project.standing(y).status
    assert card.action.text() not in (passing, "")
    assert theme.current().status_colour(Status.OK) not in card.status.styleSheet()

    (whole,), (alone,) = subjects_of(project, [x.id, y.id]), subjects_of(project, [x.id])
    assert (whole.row.status, len(whole.points)) == (project.standing(y).status, 2)
    write_results_csv(tmp_path / "results.csv", state.snapshot(), [x.id])
    (row,) = csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines())
    assert row["action"] == action_of(project, alone.row.worst) == card.action.text()

    card.worse_link.click()
    settle(qtbot, state)
    assert (state.view.item.id, card.worse_link.isVisible()) == (y.id, False)
    state.edit([y], "Move", identity=Identity("Another machine"))
    assert project.action(x, project.standing(x)) == passing


@pytest.mark.parametrize(("words", "bearings"), [("All at one bearing", 1), ("Each at its own", 3)])
def test_damage_on_every_channel_leads_to_saying_where_the_sensors_are(qtbot, pump, words, bearings):
    window, x, *_ = pump(DAMAGED, DAMAGED, DAMAGED)
    project = window.state.project
    assert " y" in echo_words(project, x, project.standing(x).worst)
    window.card.panel().findings.findChildren(QPushButton)[-1].click()
    settle(qtbot, window.state)
    dialog = window.findChild(MachineDialog)
    assert dialog.form.buttons[words].isVisible()
    dialog.form.buttons[words].click()
    dialog.form.name.setText("Pump")
    dialog.accept()
    settle(qtbot, window.state)
    machine = project.machines["Pump"]
    places = {sensor.bearing for sensor in machine.sensors}
    assert len(places) == bearings
    assert {each.type for each in machine.bearings if each.name in places} == {x.setup.bearing}
    assert project.overview()[0].worst.latest.standing.worst.component in places


def test_what_is_typed_for_one_channel_is_offered_to_those_that_lack_it(qtbot, launch, tmp_path):
    for number in range(3):
        write_axes(tmp_path / "round" / f"{number}.npz", SOUND, SOUND, number=number)
    window = launch(tmp_path / "round")
    state, offer = window.state, window.setup.same_for
    state.edit_setup([state.project.items[6]], rpm=900.0)
    state.select(1)
    settle(qtbot, state)
    assert offer.isHidden()
    type_into(window.setup.form.speed, "1770")
    speeds = []
    for link in (offer.file_link, offer.all_link):
        settle(qtbot, state)
        assert link.isVisible()
        link.click()
        speeds.append([item.setup.rpm for item in state.project.items.values()])
    assert speeds == [[1770, 1770, None, None, None, 900], [1770] * 5 + [900]]
    settle(qtbot, state)
    assert offer.isHidden()


def test_units_with_several_channels_are_sorted_by_one_at_a_time(qtbot, launch, tmp_path):
    for number in range(5):
        write_axes(tmp_path / "batch" / f"{number}.npz", SOUND, DAMAGED, number=number)
    window = launch(tmp_path / "batch")
    trigger(window, "Sort a batch of like units")
    settle(qtbot, window.state)
    view, sorted_by = window.panel("Clustering").view, []
    for choice in range(3):
        pick(view.channel, view.channel.itemText(choice))
        settle(qtbot, window.state)
        sorted_by.append("".join(item.channel for item in view.answer.items))
    assert sorted_by == ["xxxxx", "yyyyy", "xy" * 5]
    view.switch.buttons["Map"].click()
    trigger(window, "Sort a batch of like units")
    settle(qtbot, window.state)
    assert view.channel.isVisible()


@pytest.mark.parametrize(("options", "channel"), [([], "x"), (["--channel", "y"], "y")])
def test_the_command_sorts_them_by_one_channel_too(tmp_path, capsys, options, channel):
    for number in range(3):
        write_axes(tmp_path / f"{number}.npz", SOUND, DAMAGED, number=number)
    assert main(["sort", str(tmp_path), "--json", *options]) == 0
    printed = capsys.readouterr()
    assert [each["channel"] for each in json.loads(printed.out)["recordings"]] == [channel] * 3
    assert ("--channel" in printed.err) == (not options)


def test_a_dropped_machine_file_describes_the_recordings_with_it_or_else_those_selected(qtbot, launch, tmp_path):
    write_machine(PUMP, tmp_path / "pump.toml")
    write_axes(tmp_path / "pump.npz", SOUND, SOUND)
    window = launch(tmp_path / "pump.npz", tmp_path / "pump.toml")
    assert [item.setup.machine for item in window.state.project.items.values()] == [PUMP] * 2
    window.state.set_machine("Pump", None)
    window.commands.adder.open_paths([tmp_path / "pump.toml"])
    settle(qtbot, window.state)
    window.findChild(MachineDialog).accept()
    assert [item.setup.machine for item in window.state.project.items.values()] == [PUMP] * 2


def test_new_files_are_put_on_a_known_machine_as_they_are_imported(qtbot, launch, tmp_path):
    setups = [write_simulated(tmp_path / name, SOUND, len(name)) for name in ("0.npy", "new/1.npy", "new/22.npy")]
    window, fan = launch(tmp_path / "0.npy"), Machine("Fan", rpm=1770)
    state = window.state
    state.edit_setup(state.selected, fs_hz=setups[0].fs_hz)
    state.set_machine("Fan", fan, state.selected)
    window.commands.adder.open_paths([tmp_path / "new"])
    settle(qtbot, state)
    dialog = window.findChild(ImportDialog)
    pick(dialog.machine, "Fan")
    dialog.accept()
    settle(qtbot, state)
    for item in state.project.items.values():
        assert (item.identity.machine, item.setup.machine, bool(item.diagnosis)) == ("Fan", fan, True)


def test_a_new_set_up_reads_and_draws_nothing_again_and_diagnoses_each_channel_once(qtbot, pump, monkeypatch):
    window, *_ = pump(SOUND, DAMAGED, SOUND)
    examine, examined = judging.examine, []
    monkeypatch.setattr(judging, "examine", lambda each, **how: examined.append(each.channel) or examine(each, **how))
    monkeypatch.setattr("spallscope.diagnosis.attempt.read_file", None)
    drawn = window.panel("Signal").stack.spectrum.spectrum
    window.state.edit_setup(window.state.selected, rpm=1771.0)
    settle(qtbot, window.state)
    assert (sorted(examined), window.panel("Signal").stack.spectrum.spectrum) == (["x", "y", "z"], drawn)
    assert not any(map(window.state.project.staleness, window.state.selected))


def test_the_row_on_show_stays_in_sight_when_its_own_file_is_diagnosed_again(qtbot, launch, tmp_path):
    setups = [write_axes(tmp_path / "round" / f"{number}.npz", DAMAGED, DAMAGED, number=number) for number in range(12)]
    window = launch(tmp_path / "round")
    state, table = window.state, window.browser.table
    state.edit_setup(state.project.items.values(), **vars(setups[0]))
    settle(qtbot, state)
    state.select(window.browser.listed[0].id)
    settle(qtbot, state)
    state.edit_setup(state.project.channels_of(state.view.item), fs_hz=1.0)
    settle(qtbot, state)
    assert table.currentIndex().row() >= 22
    assert table.viewport().rect().intersects(table.visualRect(table.currentIndex()))


def test_a_quiet_axis_passes_no_rotor_that_shakes_another_beyond_telling(qtbot, launch, tmp_path):
    quiet = running().samples
    np.savez(tmp_path / "pump.npz", fs=FS_HZ, x=quiet, y=quiet + shaking({SHAFT_HZ: 20}), dead=0 * quiet + 1e-9)
    state = launch(tmp_path / "pump.npz").state
    state.edit_setup(list(state.project.items.values()), rpm=RPM, bearing=BEARING)
    settle(qtbot, state)
    x, y, *_ = sorted(state.project.items.values(), key=lambda item: (item.channel == "dead", item.channel))
    assert [state.project.standing(each).status for each in (x, y)] == [Status.OK, Status.UNKNOWN]
    assert state.project.worse_channel(x) == y
    state.edit_setup([y], machine_class=MachineClass.UNRATED)
    settle(qtbot, state)
    assert state.project.worse_channel(x) is None
