"""How deep a family or how frequent the impacts must be for a finding, and what leaves only a doubt."""

from dataclasses import replace

import numpy as np
import pytest

from spallscope.bearing import Bearing, Orders
from spallscope.catalogue import find_bearing
from spallscope.condition import Fault
from spallscope.diagnosis.impact_findings import impact_findings
from spallscope.diagnosis.pipeline import diagnose
from spallscope.faults.explanation import explain
from spallscope.machine.model import Machine, Vanes
from tests.engine.diagnosis.signals import (
    BELT_DRIVE,
    CAGE,
    ELEMENT,
    GEARBOX,
    INNER,
    OUTER,
    RATES_HZ,
    SHAFT_HZ,
    plus,
    running,
    striking,
)
from tests.engine.diagnosis.spectra import (
    analysed,
    at_random,
    comb,
    doubts,
    explained,
    found,
    impacts_at,
    in_bursts,
    in_pairs,
    long_comb,
    shown,
    train,
)

BPFO, BPFI, STRIKE, FTF = RATES_HZ.values()
OTHER, STRANGER_HZ = Fault.OTHER_IMPACTS, 6.837 * SHAFT_HZ
GEARED, UNKNOWN = {"machine": GEARBOX}, {"bearing": None}


def smooth(rate_hz, share):
    return [(rate_hz, 5 * share), (2 * rate_hz, 3 * share)]


def causes(assessment):
    return [(each.finding.kind, each.finding.cause.code) for each in assessment.sightings]


@pytest.mark.parametrize(
    ("lines", "impulsive", "named"),
    [
        pytest.param(smooth(BPFO, 0.18), False, [OUTER], id="deep"),
        pytest.param(smooth(BPFO, 0.13), True, [], id="smooth"),
        pytest.param(comb(BPFO, 0.13), False, [OUTER], id="sharp and alone"),
        pytest.param(comb(BPFO, 0.13) + comb(STRANGER_HZ, 0.1), False, [], id="one of several"),
        pytest.param(comb(BPFO, 0.102), False, [], id="shallow"),
        pytest.param(comb(BPFO, 0.102), True, [OUTER], id="with true impacts"),
        pytest.param(comb(BPFI, 0.13, sidebands_hz=SHAFT_HZ), False, [INNER], id="with sidebands"),
        pytest.param(comb(BPFI, 0.16), True, [], id="without sidebands"),
        pytest.param(comb(FTF, 0.19, range(1, 25)), True, [], id="one odd ball"),
        pytest.param(comb(FTF, 0.26, range(1, 25)), True, [CAGE], id="cage"),
    ],
)
def test_how_much_names_a_part_and_less_leaves_a_doubt(lines, impulsive, named):
    assert found(lines, impulsive=impulsive) == named
    assert ("doubt.faint.part" in doubts(lines, impulsive=impulsive)) == (not named)


def test_the_faintest_family_is_a_doubt_only_with_sidebands():
    assert doubts(comb(BPFO, 0.072)) == []
    assert doubts(comb(BPFI, 0.072, sidebands_hz=SHAFT_HZ)) == ["doubt.faint.part"]


def test_a_wandering_rate_is_one_finding_and_the_deeper_part_comes_first():
    assert found(comb(BPFO, 0.3) + comb(0.985 * BPFO, 0.25)) == [OUTER]
    assert found(comb(BPFO, 0.33) + comb(BPFI, 0.26, sidebands_hz=SHAFT_HZ)) == [OUTER, INNER]


def test_two_parts_that_fit_alike_name_neither():
    setup = {"bearing": Bearing(Orders(3.585, 5.415, 2.7, 0.3983))}
    assert causes(shown(comb(BPFI, 0.3), setup=setup)) == [(Fault.BEARING, "damage.either")]


def test_an_estimate_says_which_geometry_fitted():
    bearing = find_bearing("6309")
    geometry = bearing.candidates[1]
    (sighting,) = shown(
        comb(geometry.orders.bpfo * SHAFT_HZ, 0.3), setup={"bearing": bearing}, impulsive=True
    ).sightings
    assert (sighting.finding.elements, sighting.finding.check.code) == (geometry.elements, "check.geometry")


@pytest.mark.parametrize(
    ("lines", "times_s", "share", "expected"),
    [
        pytest.param([], in_pairs(STRIKE), 0.06, [(ELEMENT, "damage.bursts.strike")], id="sparse strikes"),
        pytest.param([], in_pairs(STRIKE), 0.03, [], id="too sparse"),
        pytest.param([], in_bursts(FTF), 0.3, [(ELEMENT, "damage.bursts.cage")], id="bursts"),
        pytest.param([], in_pairs(BPFO), 0.3, [(OUTER, "damage.timed")], id="a race"),
        pytest.param(
            comb(BPFO, 0.13), in_pairs(STRIKE), 0.3, [(ELEMENT, "damage.bursts.strike")], id="over a weak family"
        ),
        pytest.param(comb(BPFO, 0.2), in_pairs(STRIKE), 0.3, [(OUTER, "damage")], id="not over a middling one"),
        pytest.param(comb(STRIKE, 0.3), in_pairs(BPFO), 0.3, [(OUTER, "damage.timed")], id="unless it is a race's"),
        pytest.param(comb(STRIKE, 0.5), in_pairs(BPFO), 0.3, [(ELEMENT, "damage")], id="never over a deep one"),
        pytest.param(comb(BPFO, 0.2), in_pairs(BPFO), 0.3, [(OUTER, "damage")], id="agreeing"),
        pytest.param(
            comb(STRANGER_HZ, 0.2), in_bursts(FTF), 0.3, [(OTHER, "impacts.misfit")], id="a stranger that waxes"
        ),
    ],
)
def test_the_timing_of_single_impacts(lines, times_s, share, expected):
    assert causes(shown(lines, impacts=impacts_at(times_s, share))) == expected


def test_beside_gears_timed_impacts_must_be_frequent_and_off_the_beat_of_vanes():
    assert found([], impacts=impacts_at(in_pairs(STRIKE), 0.1), setup=GEARED) == []
    assert found([], impacts=impacts_at(in_pairs(STRIKE), 0.3), setup=GEARED) == [ELEMENT]
    pump = {"machine": Machine(vanes=(Vanes("shaft", 3),)), "bearing": Bearing(Orders(3.05, 4.95, 1.99, 0.381))}
    assert found([], impacts=impacts_at(in_pairs(3 * SHAFT_HZ), 0.3), setup=pump) == [OTHER]


@pytest.mark.parametrize(
    ("share", "setup", "kinds", "doubted"),
    [
        (0.3, None, [OTHER], False),
        (0.3, UNKNOWN, [OTHER], False),
        (0.3, GEARED, [], True),
        (0.12, None, [], True),
        (0.12, GEARED, [], False),
        (0.05, None, [], False),
    ],
)
def test_irregular_impacts(share, setup, kinds, doubted):
    assessment = shown([], impacts=impacts_at(at_random(seed=2), share, 2000), setup=setup)
    assert [each.finding.kind for each in assessment.suspects] == kinds
    assert [each.message.code for each in assessment.doubts] == ["doubt.faint.irregular"] * doubted


def test_with_no_bearing_irregular_impacts_are_its_own_only_if_they_keep_a_cages_time():
    assert found([], impacts=impacts_at(in_bursts(FTF), 0.3), setup=UNKNOWN) == [Fault.BEARING]
    assert found([], impacts=impacts_at(in_bursts(0.27 * SHAFT_HZ), 0.3), setup=UNKNOWN) == [OTHER]


def test_a_short_spell_of_irregular_impacts_is_only_a_doubt():
    blast = impacts_at(1.3 + at_random(seed=2) / 10, 0.5, 2000)
    assert (found([], impacts=blast), doubts([], impacts=blast)) == ([], ["doubt.faint.irregular"])


def test_timing_does_not_rename_the_impacts_that_a_family_has_measured():
    setup = {"bearing": Bearing(Orders(4.6, 6.4, 2.357, 0.3983))}
    impacts = impacts_at(in_pairs(4.6 * SHAFT_HZ), 0.3)
    assert found([], impacts=impacts, setup=setup) == [OUTER]
    assert found(comb(STRIKE, 0.22, sidebands_hz=FTF), impacts=impacts, setup=setup) == [ELEMENT]


def test_timing_does_not_name_the_beat_of_undescribed_vanes():
    setup, impacts = {"bearing": Bearing(Orders(3.05, 4.95, 1.99, 0.381))}, impacts_at(in_pairs(4 * SHAFT_HZ), 0.1)
    assert found([], impacts=impacts, setup=setup) == [ELEMENT]
    assert found([(4 * SHAFT_HZ, 1.0)], impacts=impacts, setup=setup) == []


def test_a_crowded_spectrum_is_a_doubt_unless_gears_crowd_it():
    crowd = [(hz, 0.06) for hz in np.random.default_rng(0).uniform(40, 1100, 50)]
    assert doubts(crowd) == ["doubt.crowded"]
    assert doubts(crowd, setup=GEARED) == []


def test_a_slow_comb_that_is_not_the_cages_shows_a_busy_machine():
    assert explained(comb(0.27 * SHAFT_HZ, 0.2)).is_busy
    assert explained(long_comb(0.27 * SHAFT_HZ, 0.08)).is_busy
    assert not explained(comb(0.97 * FTF, 0.2)).is_busy
    assert not explained(comb(0.27 * SHAFT_HZ, 0.3, (1, 2))).is_busy


@pytest.mark.parametrize(
    ("machine", "rate_hz", "share", "expected"),
    [
        (None, SHAFT_HZ, 0.6, [(Fault.LOOSENESS, None)]),
        (None, SHAFT_HZ, 0.4, []),
        (GEARBOX, SHAFT_HZ * 23 / 71, 0.6, [(Fault.GEAR, "out")]),
        (BELT_DRIVE, SHAFT_HZ * np.pi / 14, 0.6, [(OTHER, "belt")]),
        (Machine(vanes=(Vanes("shaft", 7),)), 7 * SHAFT_HZ, 0.6, []),
    ],
)
def test_knocks_of_the_machines_own_parts(machine, rate_hz, share, expected):
    assessment = shown(long_comb(rate_hz, share), setup={"machine": machine})
    assert [(each.finding.kind, each.finding.component) for each in assessment.sightings] == expected


def test_what_a_spall_raises_itself_is_no_second_finding():
    spall = comb(BPFI, 0.4, sidebands_hz=SHAFT_HZ)
    assert found(spall + long_comb(SHAFT_HZ, 0.6)) == [INNER]
    assert found(spall + comb(9.03 * SHAFT_HZ, 0.35)) == [INNER]
    assert found(spall, impacts=impacts_at(at_random(), 0.5)) == [INNER]


def test_what_is_left_of_a_foreign_family_is_no_second_one():
    slow_hz = 0.271 * SHAFT_HZ
    assert found(long_comb(slow_hz, 0.6) + long_comb(0.613 * SHAFT_HZ, 0.25)) == [OTHER]
    assert found(comb(STRANGER_HZ, 0.4) + comb(1.007 * STRANGER_HZ, 0.35)) == [OTHER]
    assert found(long_comb(SHAFT_HZ, 0.7) + long_comb(1.02 * SHAFT_HZ, 0.6)) == [Fault.LOOSENESS]


@pytest.mark.parametrize(
    ("lines", "bpfo", "expected"),
    [
        pytest.param(comb(100, 0.3), 100 / SHAFT_HZ, ["doubt.mains"], id="mains"),
        pytest.param(comb(100, 0.1), 100 / SHAFT_HZ, [], id="faint mains"),
        pytest.param(comb(100, 0.3), 3.585, [], id="mains elsewhere"),
        pytest.param(comb(4.05 * SHAFT_HZ, 0.3), 4.05, ["doubt.drive"], id="inverter"),
    ],
)
def test_a_family_on_a_parts_rate_could_hide_it(lines, bpfo, expected):
    assert doubts(lines, setup={"bearing": Bearing(Orders(bpfo, 5.415, 2.357, 0.3983))}) == expected


@pytest.mark.parametrize(
    ("lines", "setup", "kind", "code", "suspect"),
    [
        (comb(STRANGER_HZ, 0.3), None, OTHER, "impacts.misfit", True),
        (comb(STRANGER_HZ, 0.3), UNKNOWN, Fault.BEARING, "impacts.no_bearing", True),
        (comb(8.4 * SHAFT_HZ, 0.3), {"bearing": find_bearing("6309")}, Fault.BEARING, "impacts.misfit", True),
        (comb(7 * SHAFT_HZ, 0.4), UNKNOWN, OTHER, "impacts.locked", True),
        (comb(1.83 * SHAFT_HZ, 0.3), UNKNOWN, OTHER, "impacts.slow", False),
    ],
)
def test_a_family_that_nothing_explains(lines, setup, kind, code, suspect):
    assessment = shown(lines, setup=setup, impulsive=True)
    assert (causes(assessment), bool(assessment.suspects)) == ([(kind, code)], suspect)
    assert [each.message.code for each in assessment.doubts] == ["doubt.foreign"]


def test_with_no_geometry_a_buzz_could_hide_any_rate_that_a_bearing_has():
    assert doubts(comb(100, 0.3), setup=UNKNOWN) == ["doubt.mains"]
    assert doubts(comb(50, 0.3), setup=UNKNOWN) == []


@pytest.mark.parametrize(
    ("share", "setup", "step_hz", "excusable"),
    [
        (0.2, None, 0.1, []),
        (0.4, None, 0.1, [True]),
        (0.6, None, 0.1, [False]),
        (0.4, GEARED, 0.1, []),
        (0.4, GEARED, 0.5, [True]),
    ],
)
def test_knocks_in_step_with_the_shaft_could_hide_a_spall(share, setup, step_hz, excusable):
    doubted = shown(long_comb(SHAFT_HZ, share), setup=setup, step_hz=step_hz).doubts
    assert [each.excusable for each in doubted if each.message.code == "doubt.locked"] == excusable


def test_the_common_period_of_a_gear_train_is_no_stranger():
    machine = replace(GEARBOX, gears=(replace(GEARBOX.gears[0], teeth=(32, 80)),))
    assert found(long_comb(SHAFT_HZ / 5, 0.22), setup={"machine": machine}) == []
    assert found(long_comb(SHAFT_HZ / 7, 0.22), setup={"machine": machine}) == [OTHER]


def test_no_bearing_strikes_twenty_times_a_turn():
    slow = explain(analysed(comb(20.4 * 10, 0.3), stated_hz=10.0, tachometer=True), train(bearing=None))
    assert [each.finding.kind for each in impact_findings(slow).sightings] == [OTHER]


def test_beside_a_named_part_a_stranger_is_not_the_bearing():
    bearing = find_bearing("6309")
    lines = comb(bearing.orders.bpfo * SHAFT_HZ, 0.3) + comb(8.4 * SHAFT_HZ, 0.3)
    assert found(lines, setup={"bearing": bearing}, impulsive=True) == [OUTER, OTHER]


def test_a_misfit_says_which_count_of_elements_would_fit():
    (sighting,) = shown(comb(8 * 0.3983 * SHAFT_HZ, 0.3), impulsive=True).sightings
    assert (sighting.finding.check.code, sighting.finding.check.values["elements"]) == ("check.misfit.count", 8)


def test_a_faint_or_smooth_stranger_is_only_a_doubt():
    assert doubts(comb(STRANGER_HZ, 0.1)) == []
    assert doubts(comb(1.83 * SHAFT_HZ, 0.135)) == []
    for lines in (comb(STRANGER_HZ, 0.135), smooth(STRANGER_HZ, 0.25)):
        assert (found(lines), doubts(lines)) == ([], ["doubt.faint.unknown"])


def test_a_faint_stranger_counts_for_more_where_the_bearing_is_unknown():
    for lines in (smooth(STRANGER_HZ, 0.135), comb(STRANGER_HZ, 0.1, sidebands_hz=SHAFT_HZ)):
        assert (doubts(lines), doubts(lines, setup=UNKNOWN)) == ([], ["doubt.faint.unknown"])
    assert doubts(comb(STRANGER_HZ, 0.1), setup=UNKNOWN) == []


@pytest.mark.parametrize(("share", "impulsive", "counts"), [(0.2, False, False), (0.2, True, True), (0.4, False, True)])
def test_without_a_speed_only_true_impacts_count(share, impulsive, counts):
    explanation = explain(analysed(comb(BPFO, share), stated_hz=None, impulsive=impulsive), train())
    assert causes(impact_findings(explanation)) == [(OTHER, "impacts.no_speed")] * counts


def test_a_slapping_belt_makes_a_machine_busy():
    assert explained(long_comb(SHAFT_HZ * np.pi / 14, 0.4), setup={"machine": BELT_DRIVE}).is_busy


def test_a_slow_stranger_does_not_silence_an_elements_bursts():
    assert ELEMENT in found(long_comb(0.277 * SHAFT_HZ, 0.3), impacts=impacts_at(in_bursts(FTF), 0.3))


def test_the_range_holds_four_harmonics_of_a_bearing_with_many_rollers():
    bearing = Bearing(Orders(18.3, 21.7, 5.8, 0.4575))
    diagnosis = diagnose(running(OUTER, bearing=bearing, rpm=1500, damping=0.1))
    assert max(line.harmonic for line in diagnosis.findings[0].evidence.lines) == 4


@pytest.mark.parametrize(("numbers", "parts"), [((1, 4), [INNER]), ((1, 2, 4), [INNER, OUTER])])
def test_a_second_part_needs_most_of_its_harmonics(numbers, parts):
    inner = comb(RATES_HZ[INNER], 0.4, sidebands_hz=SHAFT_HZ)
    assert found(inner + comb(RATES_HZ[OUTER], 0.5, numbers)) == parts


@pytest.mark.parametrize(("shaft_hz", "expected"), [(1.0, [OUTER]), (10.0, [])])
def test_on_a_slow_shaft_a_smaller_share_is_damage(shaft_hz, expected):
    slow = analysed(comb(3.585 * shaft_hz, 0.05), stated_hz=shaft_hz, step_hz=0.02, tachometer=True)
    assert [each.finding.kind for each in impact_findings(explain(slow, train())).sightings] == expected


def test_one_punctual_impact_a_turn_of_the_cage_is_no_burst_of_an_element():
    assert found([], impacts=impacts_at(np.arange(1, int(3.8 * FTF)) / FTF, 0.3)) == [OTHER]


def test_numpys_own_numbers_will_do_for_the_rate_and_the_speed():
    recording = plus(running(), striking(STRANGER_HZ, 0.12), striking(100, 0.5), bearing=None)
    given = replace(recording, fs_hz=np.float64(recording.fs_hz), rpm=np.float64(recording.rpm))
    assert diagnose(given).cause == diagnose(recording).cause
