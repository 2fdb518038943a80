"""The shaft's speed: read from its lines, weighed against the stated one, and never bent to fit a fault."""

from dataclasses import replace

import numpy as np
import pytest

from spallscope.analysis.measurement import measure
from spallscope.condition import Condition, Fault
from spallscope.diagnosis.channel import _assess_segment
from spallscope.diagnosis.pipeline import diagnose
from spallscope.dsp.speed import ShaftComb, gear_train_comb, is_sharp, shaft_combs
from spallscope.faults.explanation import explain
from spallscope.machine.model import Sensor
from tests.engine.diagnosis.signals import (
    BELT_DRIVE,
    CAGE,
    ELEMENT,
    GEARBOX,
    OUTER,
    RATES_HZ,
    RPM,
    SHAFT_HZ,
    kinds,
    notes,
    on,
    plus,
    running,
    striking,
)
from tests.engine.diagnosis.spectra import analysed, comb, explained, harmonics, long_comb, tones, train


def combs(*spectra, low_hz=26, high_hz=33):
    return shaft_combs(spectra, 0.1, low_hz, high_hz)


def test_a_comb_is_found_to_a_fraction_of_a_bin():
    assert combs(tones(harmonics(29.537)))[0].hz == pytest.approx(29.537, abs=0.001)


@pytest.mark.parametrize(
    ("rates_hz", "near_hz"),
    [
        pytest.param([], 29.5, id="nothing"),
        pytest.param(harmonics(59.0, 5), 29.5, id="a faster shaft"),
        pytest.param(harmonics(50.0), 50.0, id="the mains"),
    ],
)
def test_what_is_no_shafts_comb(rates_hz, near_hz):
    assert combs(tones(rates_hz), low_hz=0.995 * near_hz, high_hz=1.005 * near_hz) == []


def test_a_comb_with_filled_gaps_counts_for_less():
    assert combs(tones(harmonics(14.75, 20)))[0].score < combs(tones(harmonics(29.5, 10)))[0].score / 2


def test_one_tall_line_does_not_outvote_several():
    assert combs(tones([27.3], 1e12) + tones(harmonics(31.3, 4)))[0].hz == pytest.approx(31.3, abs=0.02)


def test_a_crowded_spectrum_lends_a_comb_no_score():
    crowd = tones(np.random.default_rng(0).uniform(0, 400, 1500))
    assert all(each.score < 10 for each in combs(crowd))


def test_only_narrow_lines_make_a_sharp_comb():
    narrow = tones(harmonics(29.5), 2000)
    smeared = np.convolve(narrow, np.hanning(15) / 7, "same")
    assert is_sharp(combs(narrow)[0], [narrow], 0.1)
    assert not is_sharp(combs(smeared)[0], [smeared], 0.1)


def test_geared_shafts_fix_the_speed_together():
    lines = tones([*harmonics(29.537, 4), *harmonics(29.537 * 23 / 71, 12)])
    assert gear_train_comb([lines], 0.1, [1, 23 / 71], 27, 32)[0].hz == pytest.approx(29.537, abs=0.02)
    assert gear_train_comb([tones([29.5, 59])], 0.1, [1, 23 / 71], 27, 32) == []


def test_a_silent_shaft_takes_its_speed_from_the_one_geared_to_it():
    analysis = analysed([], harmonics(SHAFT_HZ * 23 / 71, 15), stated_hz=28.0)
    assert explain(analysis, train(machine=GEARBOX)).refined_hz == pytest.approx(SHAFT_HZ, rel=0.002)


def test_a_shaft_beyond_a_belt_is_read_from_its_own_lines():
    slipped_hz = 0.98 * SHAFT_HZ * 100 / 160
    explanation = explained([], tones_hz=harmonics(slipped_hz), setup={"machine": BELT_DRIVE})
    assert explanation.machine_parts[1].hz == pytest.approx(slipped_hz, rel=0.001)


def test_of_two_combs_that_at_the_stated_speed_wins():
    analysis = analysed([], harmonics(SHAFT_HZ, 3) + harmonics(30.7, 8))
    assert explain(analysis, train()).refined_hz == pytest.approx(SHAFT_HZ, rel=0.001)


def test_of_two_combs_that_which_a_fault_bears_out_wins():
    analysis = analysed(comb(RATES_HZ[OUTER], 0.4), harmonics(SHAFT_HZ, 3) + harmonics(32.2, 5), stated_hz=31.0)
    assert explain(analysis, train()).refined_hz == pytest.approx(SHAFT_HZ, rel=0.001)


def test_only_a_race_an_element_or_a_drive_vouches_for_a_speed():
    assert explained(comb(RATES_HZ[OUTER], 0.4)).support > 0.9
    assert explained(comb(4.03 * SHAFT_HZ, 0.4)).support > 0.9
    cage = explained(comb(RATES_HZ[CAGE], 0.4, range(1, 25)))
    assert [each.part.part for each in cage.attributions if each.part] == [CAGE]
    assert cage.support == 0


def test_a_stray_comb_does_not_set_the_speed():
    assert explained([], ShaftComb(30.7, 4.0)).refined_hz == SHAFT_HZ
    assert explained([], ShaftComb(30.7, 12.0)).refined_hz == 30.7
    assert explained(comb(RATES_HZ[OUTER] * 30.7 / SHAFT_HZ, 0.4), ShaftComb(30.7, 4.0)).refined_hz == 30.7


@pytest.mark.parametrize(("off", "share", "speed"), [(1.05, 0.4, 1.05), (1.01, 0.4, 1.0), (1.05, 0.1, 1.0)])
def test_with_no_shaft_line_a_deep_fault_beyond_slip_sets_the_speed(off, share, speed):
    assert explained(comb(off * RATES_HZ[OUTER], share), None).refined_hz == pytest.approx(speed * SHAFT_HZ, rel=0.001)


def test_a_slow_familys_overtone_is_not_taken_for_the_shaft():
    analysis = analysed(long_comb(4.37, 0.4), harmonics(SHAFT_HZ, 3), stated_hz=30.0)
    assert explain(analysis, train()).refined_hz == pytest.approx(SHAFT_HZ, rel=0.002)
    borrowed = explained(long_comb(4.37, 0.4), ShaftComb(7 * 4.37, 12.0))
    assert borrowed.vouched.score < 6


def test_a_comb_right_on_the_stated_speed_stands_though_a_slow_wheel_shares_it():
    analysis = analysed(comb(SHAFT_HZ / 7, 0.4, range(1, 30)), harmonics(31.1, 6))
    assert explain(analysis, train()).refined_hz == pytest.approx(SHAFT_HZ, rel=0.002)


def far_hz(lines, tones_hz, shaft=None, **options):
    return [round(each.hz, 1) for each in explained(lines, shaft, tones_hz=tones_hz, **options).far_combs()]


def test_a_shaft_far_from_the_stated_speed_is_noticed():
    assert far_hz([], harmonics(41.3))[0] == 41.3
    assert far_hz([], harmonics(SHAFT_HZ), stated_hz=SHAFT_HZ / 60)[0] == SHAFT_HZ


@pytest.mark.parametrize(
    ("lines", "tones_hz", "options"),
    [
        pytest.param([], harmonics(41.3), {"tachometer": True}, id="tachometer"),
        pytest.param([], harmonics(41.3), {"shaft": ShaftComb(30.3, 16.0)}, id="as good a comb"),
        pytest.param([], harmonics(41.3, 10), {"shaft": ShaftComb(SHAFT_HZ, 6.0)}, id="a fair comb right on it"),
        pytest.param(
            comb(41.3, 0.3, range(1, 11)), harmonics(41.3, 10), {"shaft": ShaftComb(30.3, 25.0)}, id="a long comb"
        ),
        pytest.param([], [41.3], {}, id="one line"),
        pytest.param([], harmonics(SHAFT_HZ / 1.6), {"setup": {"machine": BELT_DRIVE}}, id="described"),
        pytest.param(comb(41.3 / 7, 0.4, range(1, 30)), harmonics(41.3, 10), {}, id="overtone"),
    ],
)
def test_what_does_not_contradict_the_stated_speed(lines, tones_hz, options):
    assert not {41.3, 18.4} & set(far_hz(lines, tones_hz, **options))


def test_an_elements_cage_sidebands_do_not_contradict_the_speed():
    cage_hz = RATES_HZ[CAGE]
    lines = comb(RATES_HZ[ELEMENT], 0.4, sidebands_hz=cage_hz) + comb(cage_hz, 0.2, (1, 2, 3))
    assert far_hz(lines, [], ShaftComb(SHAFT_HZ, 4.0)) == []


def test_a_contradicted_speed_names_no_part_and_offers_the_other():
    diagnosis = diagnose(replace(running(OUTER, unbalance=2), rpm=RPM * 3.585 / 5.415))
    assert (kinds(diagnosis), diagnosis.cause.code) == ([Fault.BEARING], "impacts.other_speed")
    assert diagnosis.rpm_candidates[0] == pytest.approx(RPM, rel=0.005)


def test_a_sound_bearing_is_not_passed_at_a_speed_where_no_shaft_shows():
    diagnosis = diagnose(replace(running(unbalance=3), rpm=0.7 * RPM))
    assert (diagnosis.verdict, diagnosis.cause.code) == (Condition.UNDETERMINED, "doubt.other_speed")
    assert diagnosis.rpm_candidates[0] == pytest.approx(RPM, rel=0.005)


@pytest.mark.parametrize(("stated", "noted"), [(1.01, []), (1.06, ["note.speed"])])
def test_a_refined_speed_is_noted_if_it_is_far_off(stated, noted):
    diagnosis = diagnose(replace(running(unbalance=1.2), rpm=stated * RPM))
    assert (diagnosis.rpm, notes(diagnosis)) == (pytest.approx(RPM, rel=0.002), noted)


def test_speeds_are_those_of_the_first_shaft_wherever_the_sensor_sits():
    first_rpm = RPM * 71 / 23
    recording = on(GEARBOX, replace(running(OUTER, unbalance=1.2), rpm=first_rpm), Sensor("1", "far"))
    diagnosis = diagnose(recording)
    assert diagnosis.rpm == pytest.approx(first_rpm, rel=0.002)
    assert diagnosis.findings[0].order == pytest.approx(3.585 * 23 / 71, rel=0.01)
    assert diagnose(replace(recording, rpm=None)).rpm_candidates[0] == pytest.approx(first_rpm, rel=0.01)


@pytest.mark.parametrize("order", [0.171, 0.276, 0.372, 0.43, 0.717])
def test_a_tooth_on_an_undescribed_shaft_is_found_at_its_true_rate(order):
    diagnosis = diagnose(plus(running(duration_s=4), striking(order * SHAFT_HZ, 1.0, 4)))
    assert kinds(diagnosis) == [Fault.OTHER_IMPACTS]
    assert diagnosis.findings[0].evidence.frequency_hz == pytest.approx(order * SHAFT_HZ, rel=0.003)


def test_the_flanks_of_tall_lines_make_no_comb():
    lines = tones([])
    lines[297:301] = 1e2, 1e3, 1e4, 1e5
    assert combs(lines, low_hz=29.6, high_hz=29.78) == []


def test_of_two_sure_combs_the_longer_wins_and_of_two_alike_the_nearer():
    longer = analysed([], harmonics(28.1, 7) + harmonics(31.3, 10))
    assert explain(longer, train()).refined_hz == pytest.approx(31.3, rel=0.001)
    nearer = analysed([], harmonics(28.1, 7) + harmonics(33.7, 10))
    assert explain(nearer, train()).refined_hz == pytest.approx(28.1, rel=0.001)


def assessed(lines, tones_hz=(), shaft=None, **options):
    explanation = explained(lines, shaft, tones_hz=tones_hz, **options)
    return _assess_segment(measure(running()), slice(None), explanation)


def test_another_speed_must_explain_the_impacts_as_well_to_unname_a_part():
    outer = comb(RATES_HZ[OUTER], 0.4)
    other_hz = RATES_HZ[OUTER] / 5.415
    assert [
        each.finding.kind for each in assessed(outer, harmonics(other_hz), ShaftComb(30.0, 4.0)).shown.sightings
    ] == [OUTER]


def test_a_neighbours_overtone_is_not_offered_as_the_speed():
    spall, tones_hz, shaft = comb(3.585 * 67.4, 0.4), harmonics(67.4, 10), ShaftComb(30.0, 4.0)
    assert assessed(spall, tones_hz, shaft, impulsive=True).other_rpm
    assert not assessed(spall + long_comb(33.7, 0.4), tones_hz, shaft, impulsive=True).other_rpm


def test_another_shaft_is_no_doubt_where_the_stated_one_shows():
    assert assessed([], harmonics(41.3, 10)).other_rpm
    assert not assessed([], harmonics(41.3, 10), ShaftComb(30.0, 4.0)).other_rpm


def test_a_fair_comb_at_sixty_times_the_speed_shows_that_it_was_typed_in_hertz():
    assert assessed([], harmonics(SHAFT_HZ, 2), stated_hz=SHAFT_HZ / 60).other_rpm[0] == pytest.approx(RPM, rel=0.005)
    diagnosis = diagnose(replace(running(duration_s=20, unbalance=2), rpm=SHAFT_HZ))
    assert diagnosis.rpm_candidates[0] == pytest.approx(RPM, rel=0.005)
