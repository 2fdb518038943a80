from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from spallscope.bearing import Bearing, Orders
from spallscope.machine.file import read_machine, write_machine
from spallscope.machine.model import Belt, Gear, Machine, MountedBearing, Sensor, Shaft, Tacho
from spallscope.project.intake import fingerprinted, gather
from spallscope.project.records import Identity, Item
from spallscope.recording import Setup
from spallscope_gui.machine_editor.dialog import edit_machine
from spallscope_gui.machine_editor.draft import Draft
from spallscope_gui.machine_editor.templates import TEMPLATES
from tests.engine.test_machine_file import FAN, KEPT
from tests.gui.driving import pick, settle, type_into
from tests.shared_data import SHARED, needs_shared

GEARBOX = SHARED / "machines" / "gearbox"


@pytest.fixture
def recording(state, tmp_path):
    def add(path, machine=""):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        np.save(tmp_path / path, np.random.default_rng(len(state.project.items)).standard_normal(4000))
        return state.add(
            [fingerprinted(Item(0, tmp_path / path, setup=Setup(4000, 1500), identity=Identity(machine)))]
        )[0]

    return add


@pytest.fixture
def editor(qtbot, state):
    opened = []

    def open_on(*items):
        opened.append(dialog := edit_machine(state, items, None))
        dialog.finished.connect(lambda: opened.remove(dialog))
        settle(qtbot, state)
        return dialog

    yield open_on
    for dialog in opened[:]:
        dialog.reject()


def fields(dialog, kind, key):
    return [field for (_, name), field in dialog.form.tables[kind].fields.items() if name == key]


def start_from(dialog, title):
    next(action for action in dialog.form.templates.actions() if action.text() == title).trigger()


def findings(items):
    return [
        (item.verdict, item.diagnosis.status, [(each.kind, each.grade, each.order) for each in item.diagnosis.findings])
        for item in items
    ]


@needs_shared
@pytest.mark.slow
def test_the_gearbox_described_in_the_window_gives_the_findings_of_its_file(qtbot, state, editor):
    arrivals = gather([GEARBOX / "spur7_40hz_high.npz"])
    items = state.add([replace(each.item, setup=Setup(fs_hz=200_000 / 3)) for each in arrivals])
    dialog = editor(items[0])
    type_into(dialog.form.name, "Spur gearbox")
    start_from(dialog, "Gearbox, two stages")
    for key, counts in (("teeth", ("32", "48")), ("teeth 2", ("96", "80"))):
        for field, count in zip(fields(dialog, Gear, key), counts, strict=True):
            type_into(field, count)
    type_into(fields(dialog, MountedBearing, "type")[0].name, "ER-10K")
    dialog.form.buttons["Same type for the rest"].click()
    for field, place in zip(
        fields(dialog, Sensor, "bearing"), ("input, drive end", "output, non-drive end"), strict=True
    ):
        pick(field, place)
    type_into(fields(dialog, Tacho, "pulses_per_turn")[0], "10")
    dialog.accept()
    state.diagnose_all()
    settle(qtbot, state)
    typed = findings(state.project.items.values())
    state.set_machine("Spur gearbox", read_machine(GEARBOX / "spur.toml"), items)
    settle(qtbot, state)
    assert typed == findings(state.project.items.values())
    assert "inner_race" in [verdict for verdict, *_ in typed]


@pytest.mark.parametrize("machine", [FAN, replace(KEPT, name="Kept")], ids=["fan", "kept"])
def test_a_machine_file_passes_through_the_editor_unchanged(editor, choose, tmp_path, machine):
    write_machine(machine, tmp_path / "in.toml")
    choose(tmp_path / "in.toml", tmp_path / "out.toml")
    dialog = editor()
    dialog.open_button.click()
    dialog.save_button.click()
    assert read_machine(tmp_path / "out.toml") == machine


@pytest.mark.parametrize("title", TEMPLATES)
def test_every_part_of_a_template_is_drawn_and_no_figure_is_made_up(state, editor, title):
    dialog = editor()
    type_into(dialog.form.name, "M")
    start_from(dialog, title)
    dialog.form.drawing.grab()
    assert set(dialog.form.drawing.areas) == set(dialog.form.draft.parts)
    has_sizes = bool(dialog.form.draft.of(Gear, Belt))
    dialog.accept()
    assert ("M" not in state.project.machines) == has_sizes


def test_a_mistake_keeps_the_editor_open_with_the_cursor_on_it(qtbot, editor):
    dialog = editor()
    type_into(dialog.form.name, "M")
    dialog.form.buttons["Add gear stage"].click()
    type_into(fields(dialog, Gear, "teeth")[0], "20")
    for kind, key, mistake, mended in ((Gear, "teeth 2", "40.5", "40"), (MountedBearing, "type", "no such", "6309")):
        field = fields(dialog, kind, key)[0]
        type_into(getattr(field, "name", field), mistake)
        dialog.form.name.setFocus()
        dialog.accept()
        assert (dialog.isVisible(), dialog.focusWidget(), mistake in dialog.error.text()) == (True, field, True)
        type_into(getattr(field, "name", field), mended)
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert dialog.isVisible()
    assert list(dialog.form.machine().speed_ratios.values()) == [1, 0.5]


def test_a_click_on_the_drawing_goes_to_the_part(qtbot, editor):
    dialog = editor()
    drawing = dialog.form.drawing
    drawing.grab()
    place = drawing.areas[dialog.form.draft.of(MountedBearing)[1]].center().toPoint()
    qtbot.mouseClick(drawing, Qt.MouseButton.LeftButton, pos=place)
    assert dialog.focusWidget() is fields(dialog, MountedBearing, "type")[1]


def test_names_are_followed_and_a_removed_shaft_takes_its_parts_along():
    draft = Draft(FAN)
    motor, counter, _ = draft.of(Shaft)
    motor.values["name"] = "drive"
    assert (draft.machine().motor.shaft, draft.machine().gears[0].shafts) == ("drive", ("drive", "counter"))
    draft.remove(counter)
    draft.add_stage(Gear).values.update({"teeth": "20", "teeth 2": "80"})
    assert draft.machine().speed_ratios == {"drive": 1, "fan": 0.25}
    draft.remove(motor)
    assert (draft.machine().motor, draft.machine().sensors[0].bearing) == (None, None)


def test_one_step_describes_copies_and_teaches_where_new_files_go(qtbot, state, editor, recording):
    first, other = recording("plant/Pump 1/2027-01-04.npy"), recording("elsewhere.npy", "Pump 2")
    dialog = editor(first)
    type_into(dialog.form.name, "Pump 1")
    pick(fields(dialog, Sensor, "bearing")[0], "drive end")
    dialog.like_machines.list.item(0).setCheckState(Qt.CheckState.Checked)
    dialog.accept()
    described = state.project.items[first.id].setup.machine
    assert state.project.items[other.id].setup.machine.bearings == described.bearings
    later = recording("plant/Pump 1/2027-01-11.npy")
    assert (later.identity.point_key, later.setup.machine) == (("Pump 1", "drive end"), described)
    state.undo()
    state.undo()
    assert (dict(state.project.machines), state.project.rules) == ({}, ())


def test_a_rule_that_could_claim_anothers_files_is_not_taken_unasked(state, editor, recording):
    dialog = editor(recording("2027-01-04.npy"))
    type_into(dialog.form.name, "Pump 1")
    pick(fields(dialog, Sensor, "bearing")[0], "drive end")
    dialog.accept()
    assert "Pump 1" in state.project.machines
    assert recording("other/2027-01-11.npy").identity.machine == ""


def test_a_new_name_moves_the_whole_machine_and_overwrites_no_other(state, editor, recording):
    machine = Machine(bearings=(MountedBearing("DE", "shaft", Bearing(Orders(3, 5, 2, 0.375))),))
    items = [recording(f"{number}.npy", name) for number, name in enumerate("AAB")]
    for name in "AB":
        state.set_machine(name, machine, [])
    dialog = editor(items[0])
    for name in "BC":
        type_into(dialog.form.name, name)
        dialog.accept()
    assert [item.identity.machine for item in state.project.items.values()] == ["C", "C", "B"]
    assert state.project.machines.keys() == {"B", "C"}


def test_a_channel_named_after_its_file_is_known_by_its_number(state, editor, tmp_path):
    np.savez(tmp_path / "105.npz", X105_DE=np.random.default_rng(0).standard_normal(4000))
    dialog = editor(*state.add([fingerprinted(Item(0, tmp_path / "105.npz"))]))
    assert [sensor.channel for sensor in dialog.form.machine().sensors] == ["1"]


def test_saving_asks_for_uncounted_pulses_and_once_for_the_sensors_places(state, editor, tmp_path):
    pulses = 5.0 * (np.arange(8000) % 40 < 4)
    np.savez(tmp_path / "pump.npz", acc=np.random.default_rng(0).standard_normal(8000), tacho=pulses)
    dialog = editor(*state.add([fingerprinted(Item(0, tmp_path / "pump.npz", setup=Setup(4000)))]))
    type_into(dialog.form.name, "M")
    dialog.form.draft.of(Tacho)[0].values["pulses_per_turn"] = "4"
    dialog.accept()
    assert (dialog.isVisible(), dialog.focusWidget()) == (True, fields(dialog, Sensor, "bearing")[0])
    dialog.form.draft.of(Tacho)[0].values["pulses_per_turn"] = ""
    dialog.accept()
    assert (dialog.isVisible(), dialog.focusWidget()) == (True, fields(dialog, Tacho, "pulses_per_turn")[0])
    type_into(dialog.focusWidget(), "4")
    dialog.accept()
    assert state.project.machines["M"].tacho == Tacho("tacho", 4)
