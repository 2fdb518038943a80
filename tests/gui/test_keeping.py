"""Through the whole window: overwritten files, a damaged project, and what a batch says at its end."""

import numpy as np

from spallscope.condition import Condition
from spallscope.project.project import Project
from tests.gui.driving import settle, write_bench, write_simulated


def test_a_file_from_before_watching_began_is_overwritten_and_both_results_stay(qtbot, launch, tmp_path, monkeypatch):
    monkeypatch.setattr("spallscope.project.watching.QUIET_S", 0)
    monkeypatch.setattr("spallscope_gui.watcher.POLL_MS", 50)
    window = launch(write_bench(tmp_path / "bench", [Condition.HEALTHY]))
    state, watcher = window.state, window.commands.watcher
    watcher.start(tmp_path / "bench")
    write_simulated(tmp_path / "new.npy", Condition.OUTER_RACE)
    (tmp_path / "new.npy").replace(tmp_path / "bench" / "0.npy")
    qtbot.waitUntil(lambda: state.view.item.verdict is Condition.OUTER_RACE, timeout=60_000)
    watcher.stop()
    settle(qtbot, state)
    with Project(state.project.path, read_only=True) as saved:
        assert [(item.verdict, item.label, item.changed) for item in saved.items.values()] == [
            (Condition.HEALTHY, "healthy", True),
            (Condition.OUTER_RACE, None, False),
        ]


def test_a_damaged_project_is_restored_from_its_copy(qtbot, launch, tmp_path):
    window, path = launch(write_bench(tmp_path, [Condition.HEALTHY])), tmp_path / "day.spallscope"
    state, session = window.state, window.commands.session
    session.save_as(path)
    items = dict(state.project.items)
    session.start_new()
    path.write_bytes(path.read_bytes()[:5000])
    with qtbot.waitSignal(state.damaged, timeout=60_000) as offer:
        session.open(path)
    session.restore(*offer.args)
    settle(qtbot, state)
    assert (state.project.path, state.project.items) == (path, items)


def test_every_channel_of_a_long_file_without_a_rate_is_counted(qtbot, launch, tmp_path, monkeypatch):
    monkeypatch.setattr("spallscope_gui.examiner.LONG_FILE_BYTES", 0)
    np.savez(tmp_path / "a.npz", **dict(zip("xyz", np.random.default_rng(0).normal(size=(3, 5000)), strict=True)))
    window, said = launch(write_bench(tmp_path / "bench", [Condition.HEALTHY])), []
    window.state.said.connect(said.append)
    window.commands.adder.open_paths([tmp_path / "a.npz"])
    settle(qtbot, window.state)
    assert "3 recordings got no verdict" in said[-1]


def test_an_edit_of_very_many_is_planned_and_kept_in_parts_and_loses_none(qtbot, launch, tmp_path, monkeypatch):
    monkeypatch.setattr("spallscope_gui.batches.MANY", 2)
    monkeypatch.setattr("spallscope.project.pacing.TURN_S", 0)
    state = launch(write_bench(tmp_path, [Condition.HEALTHY, Condition.OUTER_RACE] * 3)).state
    state.edit_setup(state.project.items.values(), rpm=1771.0)
    settle(qtbot, state)
    with Project(state.project.path, read_only=True) as saved:
        assert [item.result.basis.setup.rpm for item in saved.items.values()] == [1771.0] * 6
