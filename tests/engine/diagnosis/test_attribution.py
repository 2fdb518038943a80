"""Who wins a family of lines."""

from dataclasses import replace

import numpy as np
import pytest

from spallscope.bearing import Bearing, Orders
from spallscope.catalogue import find_bearing
from spallscope.dsp.tracking import SpeedProfile
from spallscope.faults.proposals import MachinePart
from spallscope.machine.model import Machine, Motor, MountedBearing, Vanes
from tests.engine.diagnosis.signals import BEARING, BELT_DRIVE, CAGE, ELEMENT, GEARBOX, INNER, OUTER, RATES_HZ, SHAFT_HZ
from tests.engine.diagnosis.spectra import MEASURED, comb, explained, long_comb

BPFO, BPFI, STRIKE, FTF = RATES_HZ.values()
BELT_HZ = SHAFT_HZ * np.pi * 100 / 1400
RUN_UP = SpeedProfile(np.array([0.0, 4.0]), np.array([0.9, 1.1]))


def owner(attribution):
    if isinstance(attribution.owner, MachinePart):
        return attribution.owner.source.component
    return attribution.part.part if attribution.part else attribution.owner and type(attribution.owner).__name__


def winners(lines, **options):
    return [each for each in explained(lines, **options).attributions if each.score > 0.02]


def owners(lines, **options):
    return [owner(each) for each in winners(lines, **options)]


def with_orders(*orders):
    return {"bearing": Bearing(Orders(*orders))}


def inner(rate_hz=BPFI, share=0.3, **options):
    return comb(rate_hz, share, sidebands_hz=SHAFT_HZ, **options)


def element(rate_hz=STRIKE, share=0.3):
    return comb(rate_hz, share, sidebands_hz=FTF * rate_hz / STRIKE)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        pytest.param(comb(BPFO, 0.3), [OUTER], id="outer race"),
        pytest.param(inner(), [INNER], id="inner race"),
        pytest.param(element(), [ELEMENT], id="element"),
        pytest.param(comb(FTF, 0.3, range(1, 25)), [CAGE], id="cage"),
        pytest.param(comb(BPFO, 0.3) + inner(share=0.25), [INNER, OUTER], id="two"),
        pytest.param(comb(BPFO, 0.04), [], id="too faint to follow"),
        pytest.param(comb(0.95 * BPFO, 0.3), [OUTER], id="a skidding cage lags"),
        pytest.param(comb(1.05 * BPFO, 0.3), [None], id="and never leads"),
        pytest.param(inner(1.036 * BPFI), [INNER], id="so the inner race runs fast"),
        pytest.param(inner(0.955 * BPFI), [None], id="and never slow"),
        pytest.param(comb(1.035 * BPFI, 0.3), [None], id="a poor fit without sidebands"),
        pytest.param(comb(0.96 * FTF, 0.3, range(1, 25)), [None], id="a cage gets no allowance"),
        pytest.param(long_comb(FTF, 0.3), [None], id="too steady for a cage"),
        pytest.param(long_comb(BPFO / 13, 0.3), [None], id="every 13th line"),
        pytest.param(long_comb(BPFO / 13, 0.15) + comb(BPFO, 0.3), [OUTER], id="a race above a slow comb"),
        pytest.param(comb(1.2 * SHAFT_HZ, 0.3, (1, 2)), [], id="smooth modulation"),
        pytest.param(long_comb(SHAFT_HZ, 0.3), ["shaft"], id="the shaft"),
        pytest.param(comb(100, 0.3), ["Mains"], id="mains"),
        pytest.param(comb(BPFO, 0.4) + comb(201.7, 0.15), [OUTER], id="a spall's lesser combs"),
        pytest.param(long_comb(SHAFT_HZ, 0.5) + comb(BPFO, 0.2), ["shaft", OUTER], id="a spall beside knocks"),
    ],
)
def test_the_owners(lines, expected):
    assert sorted(owners(lines), key=str) == sorted(expected, key=str)


def test_a_tracked_speed_steadies_a_cage():
    assert owners(long_comb(FTF, 0.3), profile=RUN_UP) == [CAGE]


def test_the_mains_keeps_no_rate_in_a_run_up():
    assert owners(comb(100, 0.3), profile=RUN_UP, tachometer=True) == [OUTER]


def test_a_motors_description_rules_out_the_other_mains():
    assert owners(comb(100, 0.3), setup={"machine": Machine(motor=Motor("shaft", 4, 60))}) == [OUTER]


def test_a_guessed_speed_widens_a_races_range_but_not_a_cages():
    assert owners(comb(1.08 * BPFO, 0.3), shaft=None) == [OUTER]
    assert owners(comb(1.05 * FTF, 0.3, range(1, 25)), shaft=None) == [None]


def test_at_a_guessed_speed_a_moving_defect_needs_its_sidebands():
    assert owners(comb(BPFI, 0.3)) == [INNER]
    assert owners(comb(BPFI, 0.3), shaft=None) == [None]
    assert owners(comb(1.05 * BPFI, 0.3, sidebands_hz=1.05 * SHAFT_HZ), shaft=None) == [INNER]


def test_a_turning_outer_ring_has_the_sidebands():
    (found,) = winners(comb(BPFO, 0.3, sidebands_hz=SHAFT_HZ), setup={"outer_ring_turns": True})
    assert (owner(found), found.has_sidebands) == (OUTER, True)


def test_sidebands_tell_parts_that_share_a_rate_and_without_them_both_are_named():
    setup = with_orders(3.585, 5.415, 2.7, 0.3983)
    (found,) = winners(inner(), setup=setup)
    assert (owner(found), found.rival) == (INNER, None)
    (found,) = winners(comb(BPFI, 0.3), setup=setup)
    assert (owner(found), found.rival.part) == (INNER, ELEMENT)


def test_an_element_may_show_only_every_second_sideband():
    assert winners(comb(STRIKE, 0.3, sidebands_hz=2 * FTF))[0].has_sidebands


def test_an_element_that_strikes_one_race_harder_is_one_element():
    assert owners(element() + comb(STRIKE / 2, 0.22, (1, 3, 5, 7))) == [ELEMENT]


def test_a_comb_at_half_an_elements_rate_is_not_that_element():
    (found,) = winners(long_comb(STRIKE / 2, 0.3) + comb(STRIKE, 0.05))
    assert (owner(found), found.family.hz) == (None, pytest.approx(STRIKE / 2, rel=0.002))


def test_a_race_whose_many_sidebands_nearly_make_an_even_comb_is_that_race():
    rate_hz = 5.03 * SHAFT_HZ
    lines = [(n * rate_hz + side * SHAFT_HZ, 0.6 - 0.05 * abs(side)) for n in range(1, 5) for side in range(-4, 5)]
    assert owners(lines, setup=with_orders(2.97, 5.03, 1.8, 0.371), step_hz=0.25)[:1] == [INNER]


def test_a_race_takes_its_far_sidebands_with_it():
    lines = [(n * BPFI + side * SHAFT_HZ, 0.6 * 0.95 ** abs(side)) for n in range(1, 5) for side in range(-5, 6)]
    assert explained(lines).rest.depth.max() < 0.01


def test_a_race_with_sidebands_outbids_a_slightly_deeper_stranger():
    lines = [(hz, depth * (1.3 if abs(hz / BPFI - round(hz / BPFI)) < 0.01 else 1)) for hz, depth in inner(share=0.2)]
    assert owners(lines + comb(BPFO, 0.3))[0] == INNER


def test_a_foretold_rate_outbids_a_slightly_deeper_stranger():
    assert owners(comb(BPFO, 0.25) + comb(201.7, 0.3))[0] == OUTER


def test_fast_impacts_that_overlap_count_for_more():
    setup = with_orders(8.6, 11.4, 3.4, 0.43)
    assert winners(comb(8.6 * SHAFT_HZ, 0.2), setup=setup)[0].score > 0.22


def test_the_flank_of_a_shafts_comb_is_the_shafts():
    assert set(owners(long_comb(SHAFT_HZ, 0.4) + long_comb(1.02 * SHAFT_HZ, 0.3))) == {"shaft"}
    assert owners(long_comb(1.02 * SHAFT_HZ, 0.3)) == [None]


class TestOnAWholeOrder:
    SETUP = with_orders(3.0, 5.0, 1.9, 0.375)

    def test_a_deep_family_is_the_race_in_a_record_too_short_to_show_slip(self):
        assert OUTER in owners(comb(3 * SHAFT_HZ, 0.4), setup=self.SETUP, step_hz=0.5)

    def test_in_a_long_record_it_is_locked_to_the_shaft(self):
        assert set(owners(comb(3 * SHAFT_HZ, 0.4), setup=self.SETUP)) - {"shaft"} == {None}

    def test_a_shallow_one_is_the_shafts(self):
        assert set(owners(comb(3 * SHAFT_HZ, 0.2), setup=self.SETUP, step_hz=0.5)) <= {"shaft"}

    def test_a_turning_race_needs_its_sidebands(self):
        assert set(owners(comb(5 * SHAFT_HZ, 0.4), setup=self.SETUP, step_hz=0.5)) - {"shaft"} == {None}

    def test_a_family_that_spills_beyond_the_shafts_lines_is_the_race(self):
        lines = comb(3 * SHAFT_HZ, 0.35) + comb(3.03 * SHAFT_HZ, 0.25)
        assert owners(lines, setup=self.SETUP)[0] == OUTER


@pytest.mark.parametrize(
    ("machine", "rate_hz", "component"),
    [
        (GEARBOX, SHAFT_HZ * 23 / 71, "out"),
        (BELT_DRIVE, 0.98 * BELT_HZ, "belt"),
        (BELT_DRIVE, 2 * 0.98 * BELT_HZ, "belt"),
        (Machine(vanes=(Vanes("shaft", 7, "impeller"),)), 7 * SHAFT_HZ, "impeller"),
    ],
)
def test_a_described_part_owns_its_comb(machine, rate_hz, component):
    assert owners(long_comb(rate_hz, 0.4), setup={"machine": machine})[-1] == component


def test_an_inverters_beat_is_tones_and_needs_an_inverter():
    lines, setup = comb(4.05 * SHAFT_HZ, 0.3), with_orders(4.05, 5.95, 2.55, 0.405)
    assert owners(lines, setup=setup) == ["Drive"]
    assert owners(lines, setup=setup, impulsive=True) == [OUTER]
    for motor in (Motor("shaft", 4, 50), Motor("shaft", 6, 50, inverter=True)):
        assert owners(lines, setup={**setup, "machine": Machine(motor=motor)}) == [OUTER]
    assert owners(inner(6.08 * SHAFT_HZ), setup=with_orders(3.92, 6.08, 2.2, 0.392)) == [INNER]


@pytest.mark.parametrize(("order", "name"), [(3.5, "near"), (3.42, "far")])
def test_the_sensors_own_bearing_wins_a_rate_that_another_shares_unless_it_would_have_to_skid(order, name):
    far = MountedBearing("far", "out", Bearing(Orders(order * 71 / 23, 13.9, 4.4, 0.44)))
    machine = replace(GEARBOX, bearings=(far, GEARBOX.bearings[0]))
    (found,) = winners(comb(order * SHAFT_HZ, 0.3), setup={"machine": machine})
    assert found.part.bearings[0].name == name


def test_a_designations_candidates_are_all_tried_and_the_later_pay():
    bearing = find_bearing("6309")
    fits = []
    for geometry in bearing.candidates[:2]:
        (found,) = winners(comb(geometry.orders.bpfo * SHAFT_HZ, 0.3), setup={"bearing": bearing}, impulsive=True)
        assert (owner(found), found.part.elements) == (OUTER, geometry.elements)
        fits.append(found.fit)
    assert fits[1] < fits[0] - 0.01


def test_an_estimate_names_no_part_at_a_whole_order():
    lines, setup = comb(3 * SHAFT_HZ, 0.4), {"bearing": find_bearing("6309")}
    assert set(owners(lines, setup=setup, step_hz=0.5, impulsive=True)) - {"shaft"} == {None}


def test_a_comb_of_a_deeper_familys_sidebands_does_not_outbid_it():
    rate_hz = BPFI + SHAFT_HZ
    lines = comb(rate_hz, 0.3) + inner(share=0.16, sidebands=1.0)[3:] + [(BPFI, 0.3), (BPFI - SHAFT_HZ, 0.3)]
    assert winners(lines)[0].family.hz == pytest.approx(rate_hz, rel=0.002)


def test_another_shafts_bearing_must_show_more():
    far_hz = BPFO * 23 / 71
    assert winners(comb(far_hz, 0.3), setup={"machine": GEARBOX})[0].fit < 0.95


def test_an_estimate_fits_a_wider_range():
    loose = {"bearing": replace(BEARING, tolerance=0.03)}
    assert owners(comb(1.05 * BPFO, 0.3), setup=loose) == [OUTER]


def test_a_lesser_comb_is_dropped_only_beside_what_strikes_like_a_spall():
    assert owners(comb(201.7, 0.6) + comb(BPFO, 0.2)) == [None]
    assert owners(long_comb(0.975 * SHAFT_HZ, 0.6) + comb(BPFO, 0.2)) == [None]
    assert owners(long_comb(0.277 * SHAFT_HZ, 0.6) + comb(BPFO, 0.2)) == [None, OUTER]


def test_slow_smooth_modulation_makes_no_bid_even_on_a_cages_rate_or_below_a_slow_bearings():
    assert owners(comb(FTF, 0.3, (1, 2, 3))) == []
    assert owners(comb(1.24 * SHAFT_HZ, 0.3, (1, 2)), setup={"machine": GEARBOX}) == []


def test_an_outer_race_that_unbalance_modulates_outbids_a_deeper_stranger():
    lines = comb(BPFO, 0.25, sidebands_hz=SHAFT_HZ, sidebands=0.9) + comb(201.7, 0.43)
    assert owners(lines)[0] == OUTER


def test_an_even_comb_at_the_shafts_rate_is_no_faster_one_with_sidebands():
    lines = long_comb(SHAFT_HZ, 0.38) + comb(3 * SHAFT_HZ, 0.1)
    assert owners(lines, shaft=None, setup={"bearing": None}) == ["shaft"]


def test_a_stranger_with_shaft_sidebands_keeps_its_rate():
    rate_hz = 3.003 * SHAFT_HZ
    (found,) = winners(comb(rate_hz, 0.2, sidebands_hz=SHAFT_HZ, sidebands=0.7), shaft=None, setup={"bearing": None})
    assert found.family.hz == pytest.approx(rate_hz, rel=0.002)


def test_a_slow_family_with_one_strong_harmonic_is_traced_to_its_fundamental():
    slow_hz = 0.93 * SHAFT_HZ
    assert winners(comb(2 * slow_hz, 0.4) + comb(slow_hz, 0.2, (1, 3, 5, 7)))[0].family.hz == pytest.approx(
        slow_hz, rel=0.002
    )


@pytest.mark.parametrize(
    ("lines", "machine"),
    [
        pytest.param(comb(7 * SHAFT_HZ * 1.001, 0.5), Machine(vanes=(Vanes("shaft", 7),)), id="vanes"),
        pytest.param(comb(0.277 * SHAFT_HZ, 0.5, range(1, 30)), None, id="a slow wheel"),
        pytest.param(comb(FTF, 0.5, range(1, 25)), None, id="a cage"),
    ],
)
def test_what_has_no_sidebands_takes_none_with_it(lines, machine):
    beside_hz = np.array([lines[2][0] + SHAFT_HZ])
    shaft = None if machine else MEASURED
    explanation = explained(lines, shaft, setup={"machine": machine})
    assert explanation.rest.is_taken(beside_hz - SHAFT_HZ)
    assert not explanation.rest.is_taken(beside_hz)


def test_sidebands_lift_a_moving_defect_over_a_still_one_at_the_same_rate():
    (found,) = winners(element(), setup=with_orders(4.714, 7.286, 2.357, 0.3983))
    assert (owner(found), found.rival) == (ELEMENT, None)


def test_an_elements_second_sidebands_are_no_slower_comb():
    rate_hz = 6 * FTF
    lines = comb(rate_hz, 0.18, sidebands_hz=2 * FTF, sidebands=0.7)
    assert owners(lines, setup=with_orders(3.585, 5.415, 3 * 0.3983, 0.3983)) == [ELEMENT]
