"""A long recording is judged segment by segment."""

from unittest.mock import Mock

import numpy as np
import pytest

from spallscope.analysis import measurement
from spallscope.condition import Fault
from spallscope.diagnosis.pipeline import diagnose
from tests.engine.diagnosis.signals import OUTER, kinds, noise, plus, recorded, running, striking

SECOND = {"duration_s": 1.5, "unbalance": 1.0}
SEGMENTS = {
    ".": running(**SECOND).samples,
    "o": running(OUTER, **SECOND).samples,
    "x": plus(running(**SECOND), striking(201.7, 0.5, 1.5)).samples,
    "?": plus(running(**SECOND), striking(8.1, 0.8, 1.5)).samples,
    "_": 1e-4 * noise(1.5),
}


@pytest.fixture(autouse=True)
def short_segments(monkeypatch):
    monkeypatch.setattr(measurement, "LONGEST_TURNS", 44)


@pytest.mark.parametrize(
    ("segments", "found", "code"),
    [
        pytest.param("..o", [OUTER], "damage", id="lasting"),
        pytest.param("..o..", [Fault.OTHER_IMPACTS], "impacts.passing", id="passing"),
        pytest.param("ooxxxx.oo", [OUTER], "damage", id="a part without a majority"),
        pytest.param("xxo", [OUTER], "damage", id="a part before a stranger"),
        pytest.param("xxoxx", [Fault.OTHER_IMPACTS], "impacts.misfit", id="unless it is rare"),
        pytest.param("__.", [], "sound", id="mostly stopped"),
        pytest.param(".?", [Fault.OTHER_IMPACTS], "doubt.foreign", id="a tie keeps the doubt"),
    ],
)
def test_which_segment_speaks_for_all(segments, found, code):
    diagnosis = diagnose(recorded(np.concatenate([SEGMENTS[each] for each in segments])))
    assert (kinds(diagnosis), diagnosis.cause.code) == (found, code)


def test_the_search_ends_once_a_part_has_most_of_the_segments(monkeypatch):
    monkeypatch.setattr(measurement, "analyse_envelope", analyse := Mock(wraps=measurement.analyse_envelope))
    assert kinds(diagnose(recorded(np.tile(SEGMENTS["o"], 28)))) == [OUTER]
    assert analyse.call_count < 20
