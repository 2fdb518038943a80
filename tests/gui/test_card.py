from dataclasses import replace

import pytest
from PySide6.QtWidgets import QLabel, QPushButton

from spallscope.catalogue import find_bearing
from spallscope.condition import Condition, Fault
from spallscope.diagnosis.status import status_and_action
from spallscope.findings import Evidence, Finding, Grade, Method, StateOpinion, Status
from spallscope.machine.model import Machine, MountedBearing
from spallscope.messages import verbatim
from spallscope.project.records import Identity
from spallscope_gui.dialogs.overrule_dialog import OverruleDialog
from spallscope_gui.panels.verdict import VerdictCard
from spallscope_gui.panels.verdict_findings import FindingRow
from spallscope_gui.state import State
from tests.gui.driving import pick, settle

UNBALANCE = Finding(Fault.UNBALANCE, "<b>rotor", Grade.SEVERE, verbatim("1x leads."), verbatim("measure phase."))
LOOSE = Finding(Fault.LOOSENESS, None, Grade.EARLY, verbatim("Many harmonics."), channel="2", heard_at=("z",))
DRY = Finding(Fault.LUBRICATION, None, Grade.EARLY, verbatim("A raised floor."))


@pytest.fixture
def card(qtbot, state, add):
    state.select(add(Condition.HEALTHY, identity=Identity("Fan", "Drive end")).id)
    card = VerdictCard(state)
    qtbot.addWidget(card)
    card.show()
    settle(qtbot, state)
    return card


@pytest.fixture
def pretend(qtbot, state, card, monkeypatch):
    """Shows the diagnosis with these changes, as if the engine had found them."""

    def pretend(**changes):
        found = replace(state.view.diagnosis, **changes)
        status, advice = status_and_action(found.verdict, found.findings, found.severity)
        view = replace(state.view, diagnosis=replace(found, status=status, advice=advice))
        with monkeypatch.context() as patch:
            patch.setattr(State, "view", view)
            card.refresh()
        for widget in (card.findings, card.details):
            widget.show()
        return view.diagnosis

    return pretend


def shown(widget):
    return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def buttons(card, words):
    return [each for each in card.findChildren(QPushButton) if words in each.text()]


def test_a_sound_bearing_on_a_machine_in_alarm_shows_every_finding_with_the_worst_unfolded(card, pretend):
    diagnosis = pretend(findings=(UNBALANCE, LOOSE, DRY))
    assert (card.status.text(), card.verdict.text(), card.action.text()) == ("Alarm", "Healthy", diagnosis.action)
    worst, loose, dry = card.findChildren(FindingRow)
    assert [row.grade.text() for row in (worst, loose, dry)] == ["Severe", "Early", "Early"]
    assert all(words in shown(worst) for words in ("<b>rotor", "1x leads.", "measure phase."))
    assert "Many harmonics." not in shown(loose)
    loose.title.click()
    assert all(words in shown(loose) for words in ("Many harmonics.", "channel 2", " z"))


@pytest.mark.parametrize("names", [("chip", "chip"), ("chip", "crack"), (None, "crack"), (None, None)])
def test_learnt_states_are_named_once_each_and_change_no_status(card, pretend, names):
    methods = Method.GATH_GEVA, Method.ELM_ADABOOST
    pretend(states=tuple(StateOpinion(method, name, "Why.") for method, name in zip(methods, names, strict=True)))
    assert [card.recognised.text().count(name) for name in ("chip", "crack")] == ["chip" in names, "crack" in names]
    assert (card.recognised.isVisible(), card.status.text()) == (True, "OK")


def test_faint_lines_are_listed_in_the_engines_own_words(card, pretend):
    faint = Evidence(Fault.INNER_RACE, 160.0, 0.8, (2000.0, 4000.0), (), verbatim("barely there"))
    pretend(faint=(faint,))
    assert "Barely there" in shown(card.details).splitlines()


def test_one_click_accepts_a_likely_speed(state, card, pretend):
    pretend(rpm_candidates=(1480.2, 740.1))
    buttons(card, "740")[0].click()
    assert state.view.item.setup.rpm == 740.1


@pytest.mark.parametrize("described", [False, True])
def test_one_click_keeps_the_fitted_geometry_for_that_bearing_alone(qtbot, state, add, card, pretend, described):
    estimate = find_bearing("6309")
    later, other = (add(Condition.HEALTHY, 1, identity=Identity("Fan", "Drive end")), add(Condition.HEALTHY, 2))
    state.edit_setup(state.project.items.values(), bearing=estimate)
    if described:
        mounted = tuple(MountedBearing(name, "shaft", estimate) for name in ("front", "back"))
        state.set_machine("Fan", Machine("Fan", bearings=mounted))
    settle(qtbot, state)
    count = estimate.candidates[-1].elements
    finding = Finding(Fault.OUTER_RACE, "back" if described else None, Grade.EARLY, verbatim(""), elements=count)
    pretend(verdict=Condition.OUTER_RACE, findings=(finding,))
    buttons(card, f"{count}-ball")[0].click()
    if described:
        kept, untouched = (state.project.machines["Fan"].bearing(name).type for name in ("back", "front"))
    else:
        kept, untouched = (state.project.items[item.id].setup.bearing for item in (later, other))
    assert (kept, untouched) == (estimate.fitted(count), estimate)


def test_the_engineer_overrules_grade_and_action_and_must_say_why(qtbot, state, add, card):
    state.select(add(Condition.OUTER_RACE, 3).id)
    settle(qtbot, state)
    dialog = OverruleDialog(state, state.selected, card)
    pick(dialog.grade, "Early")
    dialog.action.setText("Swap it at Easter.")
    dialog.accept()
    assert state.view.item.overrule is None
    dialog.note.setPlainText("Seen through the borescope")
    dialog.accept()
    settle(qtbot, state)
    assert (card.status.text(), card.action.text()) == (Status.WATCH.words, "Swap it at Easter.")
    assert (card.verdict.text(), card.findChild(FindingRow).grade.text()) == ("Outer race", "Early")
