from itertools import product

import pytest

from spallscope.condition import FAULTS, Condition
from spallscope.diagnosis.verdict import disagreement, rule
from spallscope.findings import Method, Opinion, Split

HEALTHY, OUTER, INNER, ELEMENT, _, ABNORMAL, UNDETERMINED = Condition


def envelope(condition):
    return Opinion(Method.ENVELOPE, condition, "Envelope.")


def baseline(condition):
    return condition and Opinion(Method.BASELINE, condition, "Baseline.")


def trained(*conditions, split=Split.TIME, accuracy=1.0):
    methods = Method.ELM_ADABOOST, Method.GATH_GEVA
    return [
        Opinion(method, each, "Trained.", split, accuracy) for method, each in zip(methods, conditions, strict=False)
    ]


def proven(condition, accuracy=0.9):
    return trained(condition, split=Split.BEARING, accuracy=accuracy)


@pytest.mark.parametrize(
    ("lines", "strength", "change", "models", "verdict"),
    [
        (OUTER, 1.0, HEALTHY, trained(INNER, INNER), OUTER),
        (OUTER, 1.2, None, proven(INNER), ABNORMAL),
        (OUTER, 2.0, None, proven(INNER), OUTER),
        (OUTER, 1.0, None, proven(HEALTHY), OUTER),
        (ABNORMAL, 0, HEALTHY, [], ABNORMAL),
        (ABNORMAL, 0, None, proven(ELEMENT), ELEMENT),
        (ABNORMAL, 0, None, proven(ELEMENT, accuracy=0.6), ABNORMAL),
        (HEALTHY, 0, ABNORMAL, [], ABNORMAL),
        (HEALTHY, 0, ABNORMAL, trained(ELEMENT, ELEMENT), ELEMENT),
        (HEALTHY, 0, ABNORMAL, trained(ELEMENT, INNER), ABNORMAL),
        (HEALTHY, 0, HEALTHY, proven(INNER), UNDETERMINED),
        (HEALTHY, 0, None, trained(ELEMENT, UNDETERMINED), UNDETERMINED),
        (HEALTHY, 0, None, trained(ELEMENT, HEALTHY), HEALTHY),
        (UNDETERMINED, 0, HEALTHY, [], HEALTHY),
        (UNDETERMINED, 0, None, proven(HEALTHY), HEALTHY),
        (UNDETERMINED, 0, None, trained(HEALTHY, HEALTHY), UNDETERMINED),
    ],
)
def test_the_rule(lines, strength, change, models, verdict):
    assert rule(envelope(lines), strength, baseline(change), models).verdict is verdict


def test_no_combination_is_healthy_against_impacts_or_a_changed_baseline():
    changes = None, HEALTHY, ABNORMAL, UNDETERMINED
    for lines, change, one, other, split in product(Condition, changes, Condition, Condition, Split):
        verdict = rule(envelope(lines), 1.0, baseline(change), trained(one, other, split=split)).verdict
        if lines in (*FAULTS, ABNORMAL) or change is ABNORMAL:
            assert verdict is not HEALTHY
        assert verdict not in FAULTS or verdict in (lines, one, other)


def test_dissent_is_shown_and_abnormal_agrees_with_any_fault():
    assert disagreement([envelope(OUTER), baseline(ABNORMAL), *trained(UNDETERMINED)], OUTER) is None
    assert "ELM-AdaBoost says inner race" in disagreement([envelope(OUTER), *trained(INNER, OUTER)], OUTER)
    assert "Envelope evidence says healthy" in disagreement([envelope(HEALTHY), baseline(ABNORMAL)], ABNORMAL)
