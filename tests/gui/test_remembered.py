"""What is still there after the window has been closed."""

from dataclasses import replace

from spallscope.condition import Condition
from spallscope.learning.settings import DEFAULTS
from spallscope.project import watching
from spallscope_gui import watcher
from spallscope_gui.panels.methods.workbench import Workbench
from spallscope_gui.panels.setup_form import SetupForm
from tests.gui.driving import listed, pick, settle, trigger, type_into, write_bench, write_simulated


def test_watching_carries_on_until_it_is_stopped(qtbot, launch, choose, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "QUIET_S", 0.05)
    monkeypatch.setattr(watcher, "POLL_MS", 30)
    folder = write_bench(tmp_path / "bench", [Condition.HEALTHY] * 2).parent
    window = launch(folder / "sheet.csv")
    choose(folder, tmp_path / "day")
    trigger(window, "Watch folder")
    trigger(window, "Save project")
    window.state.remove([window.state.project.items[1]])
    window.close()

    write_simulated(folder / "night.npy", Condition.HEALTHY)
    window = launch()
    qtbot.waitUntil(lambda: "night.npy" in listed(window), timeout=20_000)
    assert sorted(listed(window)) == ["1.npy", "night.npy"]
    assert window.job_bar.watching.text() == "Watching bench"
    trigger(window, "Watch folder")
    window.close()
    assert launch().commands.watcher.folder is None


def test_method_settings_stay_with_their_project(qtbot, launch, tmp_path):
    window = launch(write_bench(tmp_path, [Condition.HEALTHY]))
    chosen = replace(DEFAULTS, denoising=None, seed=7, swarm=replace(DEFAULTS.swarm, particles=9))
    Workbench.of(window.state).set_settings(chosen)
    window.close()
    window = launch()
    assert Workbench.of(window.state).settings == chosen
    trigger(window, "New project")
    settle(qtbot, window.state)
    assert Workbench.of(window.state).settings == DEFAULTS


def test_the_wheel_diameter_is_typed_once(qtbot):
    first = SetupForm()
    qtbot.addWidget(first)
    pick(first.speed_unit, "km/h")
    type_into(first.wheel, "920")
    later = SetupForm()
    qtbot.addWidget(later)
    assert later.wheel.text() == "920"
