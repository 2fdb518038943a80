"""Following a speed that drifts, with no tachometer; and sparing a steady one the work."""

from unittest.mock import Mock

import numpy as np
import pytest

from spallscope.analysis import envelope_analysis
from spallscope.diagnosis.pipeline import diagnose
from spallscope.dsp.tracking import SpeedProfile
from tests.engine.diagnosis.signals import FS_HZ, OUTER, RATES_HZ, RPM, SHAFT_HZ, running
from tests.engine.diagnosis.spectra import analysed, comb, harmonics


def rising(spread):
    return SpeedProfile(np.array([0.0, 8.0]), 1 + spread * np.array([-0.5, 0.5]))


def test_a_drift_is_followed_from_a_faults_lines():
    diagnosis = diagnose(running(OUTER, duration_s=4, unbalance=0, drift=0.06))
    (note,) = (each for each in diagnosis.notes if each.code == "note.unsteady")
    assert note.values["high"] - note.values["low"] == pytest.approx(0.06 * RPM, rel=0.25)


@pytest.mark.parametrize(
    ("unbalance", "spread", "gathers", "analyses"),
    [
        pytest.param(3, 0.05, True, 1, id="a sharp comb"),
        pytest.param(0, 0.002, True, 1, id="too little"),
        pytest.param(0, 0.05, False, 1, id="it gathers no lines"),
        pytest.param(0, 0.05, True, 2, id="it sharpens nothing"),
    ],
)
def test_a_false_drift_is_dropped_as_early_as_it_can_be(monkeypatch, unbalance, spread, gathers, analyses):
    measured = Mock(wraps=envelope_analysis.modulation_of)
    monkeypatch.setattr(envelope_analysis, "modulation_of", measured)
    monkeypatch.setattr(envelope_analysis, "track_speed", lambda *_: rising(spread))
    if gathers:
        monkeypatch.setattr(envelope_analysis, "_gathers_lines", lambda *_: True)
    samples = running(OUTER, duration_s=8, unbalance=unbalance, jitter=0.001).samples
    assert envelope_analysis.analyse_envelope(samples, FS_HZ, SHAFT_HZ).profile is None
    assert measured.call_count == analyses


def test_tracking_that_deepens_a_family_must_not_smear_the_shaft():
    steady, deeper = analysed(comb(RATES_HZ[OUTER], 0.2), harmonics(SHAFT_HZ)), comb(RATES_HZ[OUTER], 0.4)
    assert envelope_analysis._is_sharper(analysed(deeper, harmonics(SHAFT_HZ)), steady)
    assert not envelope_analysis._is_sharper(analysed(deeper), steady)


def test_with_no_family_tracking_is_judged_by_the_shafts_comb():
    long, short = analysed([], harmonics(SHAFT_HZ, 8)), analysed([], harmonics(SHAFT_HZ, 2))
    assert envelope_analysis._is_sharper(long, short)
    assert not envelope_analysis._is_sharper(long, long)


def test_the_stated_speed_may_be_that_of_either_end_of_a_drift():
    assert analysed([], harmonics(36.3)).shaft_combs == []
    assert analysed([], harmonics(36.3), profile=rising(0.3)).shaft_combs[0].hz == pytest.approx(36.3, rel=0.001)
