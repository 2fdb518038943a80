"""What was said of one file, or lies beside it, need not be typed again for the rest of its folder."""

import pytest

from spallscope.cli.main import main
from spallscope.condition import Condition
from spallscope.machine.file import write_machine
from spallscope.machine.model import Machine
from spallscope_gui.dialogs.import_dialog import ImportDialog
from spallscope_gui.machine_editor.dialog import MachineDialog
from tests.gui.driving import pick, settle, trigger, type_into, write_simulated

FAN = Machine("Fan", rpm=1770)


@pytest.fixture
def setup(tmp_path):
    """Of three bare files in the folder `fan`, and one in `pump`."""
    names = "fan/0.npy", "fan/1.npy", "fan/2.npy", "pump/0.npy"
    first, *_ = [write_simulated(tmp_path / name, Condition.HEALTHY, number) for number, name in enumerate(names)]
    return first


def test_a_folder_takes_the_set_up_of_the_file_that_was_tried_first(qtbot, launch, tmp_path, setup):
    window = launch(tmp_path / "fan" / "1.npy")
    state = window.state
    state.edit_setup(state.selected, **vars(setup))
    window.commands.adder.open_paths([tmp_path / "fan"])
    settle(qtbot, state)
    dialog = window.findChild(ImportDialog)
    assert dialog.same_as_link.isVisible() and not dialog.form.sensitivity.isVisible()
    dialog.same_as_link.click()
    dialog.accept()
    settle(qtbot, state)
    assert [item.setup for item in state.project.items.values()] == [setup] * 3


def test_the_import_asks_for_the_unit_and_offers_the_folders_machine_file(qtbot, launch, tmp_path, setup):
    write_machine(FAN, tmp_path / "fan" / "fan.toml")
    (tmp_path / "fan" / "logger.toml").write_text("gain = 2")
    window = launch(tmp_path / "fan")
    dialog = window.findChild(ImportDialog)
    assert dialog.form.unit.property("wanted") and not dialog.same_as_link.isVisible()
    assert dialog.machine.values == ["", "Fan"]
    type_into(dialog.form.rate, str(setup.fs_hz))
    pick(dialog.machine, "Fan")
    dialog.accept()
    settle(qtbot, window.state)
    project = window.state.project
    assert project.machines == {"Fan": FAN}
    assert [(item.identity.machine, item.setup.machine) for item in project.items.values()] == [("Fan", FAN)] * 3


@pytest.mark.parametrize(("ticked", "placed"), [(False, 1), (True, 3)])
def test_a_description_reaches_the_rest_of_the_folder_if_asked(qtbot, launch, tmp_path, setup, ticked, placed):
    window = launch(tmp_path / "fan", tmp_path / "pump")
    window.findChild(ImportDialog).accept()
    settle(qtbot, window.state)
    window.state.select(1)
    trigger(window, "Describe the machine")
    dialog = window.findChild(MachineDialog)
    dialog.form.name.setText("Fan")
    dialog.neighbours_box.setChecked(ticked)
    dialog.accept()
    settle(qtbot, window.state)
    on_fan = [item.identity.machine == "Fan" for item in window.state.project.items.values()]
    assert on_fan == [True] * placed + [False] * (4 - placed)


def test_a_machine_file_given_as_a_recording_leads_to_its_option(tmp_path, capsys):
    write_machine(FAN, tmp_path / "fan.toml")
    assert main(["diagnose", str(tmp_path / "fan.toml")]) == 1
    assert "--machine" in "".join(capsys.readouterr())
