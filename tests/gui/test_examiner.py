"""What the examiner does to show a recording sooner."""

from dataclasses import replace

import pytest

from spallscope.condition import Condition
from spallscope.diagnosis.pipeline import diagnose
from spallscope.learning.model import Model
from spallscope.learning.training import Example, train
from spallscope.readers.files import read_file
from spallscope.readers.loading import load
from spallscope.simulate import simulate, specimen
from spallscope_gui import examiner
from spallscope_gui.state import BATCH
from tests.gui.driving import settle


@pytest.fixture
def views(state, monkeypatch):
    """Every view that is published, with every file taken for a long one."""
    monkeypatch.setattr("spallscope_gui.examiner.LONG_FILE_BYTES", 0)
    seen = []
    state.view_changed.connect(lambda: seen.append(state.view))
    return seen


def test_a_long_signal_is_shown_before_its_verdict(qtbot, state, add, views):
    item = add(Condition.OUTER_RACE)
    state.select(item.id)
    settle(qtbot, state)
    early = next(view for view in views if view.recording)
    assert (early.busy, early.diagnosis) == (True, None)
    assert state.view.recording is early.recording  # or the plots would be made twice
    assert state.view.diagnosis == diagnose(load(item.entry)) == state.project.items[item.id].diagnosis


def test_the_signal_stays_when_its_diagnosis_is_cancelled(qtbot, state, add, views):
    state.view_changed.connect(lambda: state.view.recording and state.worker.cancel(examiner.JOB))
    state.select(add(Condition.OUTER_RACE).id)
    settle(qtbot, state)
    assert state.view.recording and not state.view.diagnosis and "cancelled" in state.view.error


def test_a_long_file_without_a_rate_asks_for_one(qtbot, state, add, views):
    item = add(Condition.OUTER_RACE)
    state.edit_setup([item], fs_hz=None)
    state.select(item.id)
    settle(qtbot, state)
    assert state.view.rate_missing and not state.view.busy


def test_a_diagnosis_that_holds_is_not_put_to_the_model_again(qtbot, state, add, monkeypatch):
    item = add(Condition.HEALTHY)
    state.set_model(train([Example(simulate(specimen(Condition.HEALTHY, 1)), Condition.HEALTHY)]))
    state.diagnose([item])
    settle(qtbot, state)
    stored, asked = state.project.items[item.id].result, []
    monkeypatch.setattr(Model, "opinions", lambda *arguments: asked.append(arguments) or ())
    state.select(item.id)
    settle(qtbot, state)
    assert stored.diagnosis.baseline and state.view.envelope and not asked
    assert (state.view.diagnosis, state.project.items[item.id].result) == (stored.diagnosis, stored)
    state.set_focus(replace(item.focus, span_s=(0.0, 1.5)))
    settle(qtbot, state)
    assert asked


@pytest.mark.parametrize("leave", [False, True])
def test_a_long_recording_on_show_is_left_out_of_the_batch_unless_the_user_moves_on(qtbot, state, add, views, leave):
    item = add(Condition.OUTER_RACE)
    state.select(item.id)
    state.diagnose([item])
    assert not state.worker.is_running(BATCH)
    if leave:
        state.select(None)
    settle(qtbot, state)
    assert state.project.items[item.id].verdict is Condition.OUTER_RACE


def test_what_was_offered_is_shown_without_reading_the_file_again(qtbot, state, add):
    item, other = add(Condition.OUTER_RACE), add(Condition.HEALTHY)
    contents = read_file(item.path)
    for shown in (other, item):
        state.offer(item, contents)
        state.select(shown.id)
        settle(qtbot, state)
        assert (state.view.contents is contents) == (shown is item)
