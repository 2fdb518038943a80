"""What strikes at a part's rate, and is no part of the bearing."""

from dataclasses import replace

import numpy as np
import pytest

from spallscope.bearing import Bearing, Orders
from spallscope.condition import Condition, Fault
from spallscope.diagnosis.pipeline import diagnose
from spallscope.dsp.families import deepest_family, rates_between
from spallscope.dsp.speed import ShaftComb, shaft_combs, yields_to
from tests.engine.diagnosis.signals import (
    BELT_DRIVE,
    FS_HZ,
    OUTER,
    RATES_HZ,
    SHAFT_HZ,
    clock,
    kinds,
    plus,
    running,
    striking,
)
from tests.engine.diagnosis.spectra import comb, found, long_comb, spectrum

NEAR_THREE = Bearing(Orders(3.06, 4.94, 1.99, 0.3825))


def tone(hz, peak_g, duration_s=2.0):
    return peak_g * np.sin(2 * np.pi * hz * clock(duration_s))


def causes(diagnosis):
    return [(finding.kind, finding.cause.code) for finding in diagnosis.findings]


@pytest.mark.parametrize("bearing", [running().bearing, None])
def test_a_tooth_on_an_undescribed_fast_shaft_is_known_by_its_mesh(bearing):
    rate_hz = RATES_HZ[OUTER]
    diagnosis = diagnose(plus(running(), striking(rate_hz), tone(17 * rate_hz, 1), bearing=bearing))
    assert causes(diagnosis) == [(Fault.OTHER_IMPACTS, "impacts.geared")]


@pytest.mark.parametrize(("teeth", "peak_g"), [(17.02, 1), (17, 0), (5, 1)])
def test_a_race_is_named_beside_a_tone_that_is_no_mesh_of_its_rate(teeth, peak_g):
    rate_hz = RATES_HZ[OUTER]
    assert kinds(diagnose(plus(running(), striking(rate_hz), tone(teeth * rate_hz, peak_g)))) == [OUTER]


@pytest.mark.parametrize(("vane_pass_g", "expected"), [(0.2, Fault.OTHER_IMPACTS), (0, OUTER)])
def test_in_a_short_record_vanes_are_known_by_their_tone(vane_pass_g, expected):
    recording = plus(running(), striking(3 * SHAFT_HZ), tone(3 * SHAFT_HZ, vane_pass_g), bearing=NEAR_THREE)
    assert kinds(diagnose(replace(recording, unit=None))) == [expected]


@pytest.mark.parametrize("bearing", [running().bearing, None])
def test_a_loggers_clicks_are_no_damage_and_pass_nothing(bearing):
    diagnosis = diagnose(plus(running(), striking(FS_HZ / 128), bearing=bearing))
    assert (kinds(diagnosis), diagnosis.verdict, diagnosis.cause.code) == ([], Condition.UNDETERMINED, "doubt.logger")


def test_a_belts_harmonic_is_no_knock_of_the_shaft():
    belt = replace(BELT_DRIVE.belts[0], length_mm=500 * np.pi)
    machine = replace(BELT_DRIVE, belts=(belt,))
    assert found(long_comb(SHAFT_HZ / 5, 0.6), setup={"machine": machine}) == [Fault.OTHER_IMPACTS]


def test_the_flanks_of_a_knocks_harmonics_are_no_race():
    flanks, setup = comb(3.012 * SHAFT_HZ, 0.2), {"bearing": NEAR_THREE}
    assert found(flanks, setup=setup) == [OUTER]
    assert OUTER not in found(flanks + comb(SHAFT_HZ, 0.3), setup=setup)


def test_a_family_that_is_only_the_flank_of_a_slow_knocks_harmonics_names_no_race():
    race, slow_hz = comb(1.002 * RATES_HZ[OUTER], 0.3), RATES_HZ[OUTER] / 5
    assert found(race + comb(slow_hz, 0.3, range(1, 25))) == [Fault.OTHER_IMPACTS]
    assert OUTER in found(race + comb(1.02 * slow_hz, 0.3, range(1, 25)))


def test_a_comb_of_even_lines_is_taken_at_twice_the_rate():
    lines = comb(200, 0.5, (1, 2)) + comb(100, 0.02, (1, 3)) + comb(200, 0.01, (3, 4))
    assert deepest_family(spectrum(lines), rates_between(80, 300)).hz == pytest.approx(200, rel=0.001)


def hann_lines(heights_by_hz, step_hz):
    off = np.arange(1000)[:, None] - np.array(list(heights_by_hz)) / step_hz
    return np.exp(-1.4 * off**2) @ list(heights_by_hz.values()) + 0.1


def test_of_two_combs_on_the_same_low_lines_the_centre_of_the_first_line_chooses():
    true_hz, other_hz, step_hz = 29.4, 29.05, 0.5
    lines = {n * true_hz: 300 for n in (1, 2, 4)} | {n * other_hz: 300 for n in (5, 6, 7, 8, 9, 10)}
    combs = shaft_combs([hann_lines(lines, step_hz)], step_hz, 27, 32)
    assert [each.hz for each in combs] == [pytest.approx(true_hz, rel=0.003)]


@pytest.mark.parametrize(("hz", "score", "yields"), [(29.05, 5, True), (29.05, 15, False), (27, 5, False)])
def test_with_no_such_line_only_a_far_lesser_comb_yields(hz, score, yields):
    assert yields_to(ShaftComb(hz, score), ShaftComb(29.4, 30), np.ones(1000), 0.5) == yields


def test_no_band_reaches_past_half_the_sampling_rate():
    diagnosis = diagnose(plus(running(), striking(RATES_HZ[OUTER], ring_hz=5600)))
    assert diagnosis.band_hz[1] == FS_HZ / 2


def test_stray_lines_under_a_far_deeper_buzz_name_no_part():
    buzz, ragged = comb(360, 0.75), comb(RATES_HZ[OUTER], 0.4, (1, 2, 4))
    assert found(ragged) == [OUTER]
    assert found(buzz + ragged) == []
    assert found(buzz + comb(RATES_HZ[OUTER], 0.3)) == [OUTER]


def test_stray_lines_under_a_far_deeper_knock_name_no_part():
    ragged = comb(RATES_HZ[OUTER], 0.4, (1, 2, 4))
    assert found(ragged + long_comb(0.777 * SHAFT_HZ, 0.75)) == [Fault.OTHER_IMPACTS]
