"""Every sentence can be said, and a diagnosis is stored and read again unchanged."""

import ast
from dataclasses import replace
from itertools import product
from pathlib import Path
from string import Formatter

import msgspec
import numpy as np
import pytest

import spallscope
from spallscope.condition import Condition, Fault
from spallscope.diagnosis.pipeline import diagnose
from spallscope.diagnosis.status import status_and_action
from spallscope.findings import Diagnosis, Grade, Status
from spallscope.machine.model import Sensor
from spallscope.messages import SENTENCES, say
from tests.engine.diagnosis.built import finding, levels
from tests.engine.diagnosis.signals import (
    ELEMENT,
    GEARBOX,
    INNER,
    OUTER,
    SHAFT_HZ,
    clock,
    noise,
    on,
    plus,
    recorded,
    ringing,
    running,
    shaking,
    striking,
)

TEXT_FORMATS = ("", "words", "named", "bearing", "as", "a")


def fields(code):
    return {name: spec for _, name, spec, _ in Formatter().parse(SENTENCES[code]) if name}


def test_every_sentence_shows_all_its_values():
    for code in SENTENCES:
        values = {name: "{xyz}" if spec in TEXT_FORMATS else 7 for name, spec in fields(code).items()}
        said = str(say(code, **values))
        for name, value in values.items():
            assert str(say(code, **{**values, name: 2 * value})) != said, (code, name)


def test_every_sentence_that_the_engine_names_exists_and_is_given_its_values():
    sources = (path.read_text("utf-8") for path in Path(spallscope.__file__).parent.rglob("*.py"))
    calls = [
        node
        for source in sources
        if "say(" in source
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") == "say"
        and isinstance(node.args[0], ast.Constant)
    ]
    assert len(calls) > 50
    for call in calls:
        given = {keyword.arg for keyword in call.keywords}
        assert fields(call.args[0].value).keys() <= given or None in given, call.args[0].value


def test_every_finding_level_and_limit_has_an_action():
    said = set()
    found = [[], *([finding(kind, grade, name)] for kind, grade, name in product(Fault, [None, *Grade], [None, "a"]))]
    for verdict, findings, zone, limit in product(Condition, found, "ACD", (Status.OK, Status.WATCH, Status.ALARM)):
        said.add((advice := status_and_action(verdict, findings, levels(zone), limit)[1]).code)
        assert advice.values.keys() >= fields(advice.code).keys()
    assert said == {code for code in SENTENCES if code.startswith("action.")} - {"action.speed", "action.unit"}


def test_values_become_plain():
    values = say("text", a=np.float32(1.5), b=OUTER, c=3).values
    assert [(type(value), value) for value in values.values()] == [(float, 1.5), (str, "outer_race"), (int, 3)]


def two_sensors():
    near, far = on(GEARBOX, running(INNER), Sensor("1", "near")), on(GEARBOX, running(), Sensor("2", "far"))
    return replace(near, companions=(far,), whole_machine=True)


@pytest.mark.parametrize(
    "recording",
    [
        pytest.param(plus(running(ELEMENT), ringing([0.7], 9), shaking({SHAFT_HZ: 12})), id="damage"),
        pytest.param(plus(running(), striking(SHAFT_HZ, 1), shaking({100: 12})), id="knocks"),
        pytest.param(plus(running(), shaking({n * SHAFT_HZ: 4 for n in range(1, 9)})), id="looseness"),
        pytest.param(replace(running(OUTER), rpm=None), id="no speed"),
        pytest.param(replace(running(OUTER), bearing=None, unit=None), id="no bearing"),
        pytest.param(plus(running(), 3 * noise()), id="dry"),
        pytest.param(plus(running(), clock()), id="drifting"),
        pytest.param(recorded(0 * noise()), id="dead"),
        pytest.param(two_sensors(), id="two sensors"),
    ],
)
def test_a_diagnosis_survives_storage_and_can_be_said(recording):
    diagnosis = diagnose(recording)
    again = msgspec.json.decode(msgspec.json.encode(diagnosis), type=Diagnosis)
    assert again == diagnosis
    messages = [again.cause, again.advice, *again.notes, *(each.description for each in again.evidence)]
    messages += [message for each in again.findings for message in (each.cause, each.check) if message]
    assert all(map(str, messages))
