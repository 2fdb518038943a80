"""Described machines, and sensors judged together."""

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from spallscope.condition import Condition, Fault
from spallscope.diagnosis import assessed
from spallscope.diagnosis.pipeline import diagnose
from spallscope.findings import Status
from spallscope.machine.model import Machine, MountedBearing, Sensor
from tests.engine.diagnosis.signals import (
    BEARING,
    GEARBOX,
    OUTER,
    RATES_HZ,
    SHAFT_HZ,
    clock,
    kinds,
    noise,
    notes,
    on,
    plus,
    recorded,
    ringing,
    running,
    shaking,
    striking,
)
from tests.engine.diagnosis.spectra import at_random

MOTOR = Machine(bearings=(MountedBearing("drive end", "shaft", BEARING), MountedBearing("free end", "shaft", BEARING)))
LOUD, SOFT = running(OUTER, snr_db=10), running(OUTER, snr_db=0)
BALL_PASS = 2 * np.pi * 0.996 * RATES_HZ[OUTER] * clock(4)
FAINT = plus(
    running(duration_s=4), 0.3 * noise(4) * np.sqrt(1 + 0.65 * np.cos(BALL_PASS) + 0.4 * np.cos(2 * BALL_PASS))
)
RATTLING = plus(running(), ringing(at_random(40) / 2, 0.6))


def together(*places, machine=MOTOR, whole=True):
    """Each place is a recording and its bearing. The channels are named 1, 2 and so on."""
    first, *others = (on(machine, each, Sensor(str(n), bearing)) for n, (each, bearing) in enumerate(places, 1))
    return diagnose(replace(first, companions=tuple(others), whole_machine=whole))


def placed(diagnosis):
    return [(finding.kind, finding.component) for finding in diagnosis.findings]


def test_damage_goes_to_the_loudest_bearing_and_the_other_says_that_it_hears_it():
    diagnosis = together((SOFT, "drive end"), (LOUD, "free end"))
    assert placed(diagnosis) == [(OUTER, "free end")]
    assert (diagnosis.channel, diagnosis.findings[0].heard_at) == ("2", ("1",))
    assert (diagnosis.channels[0].verdict, diagnosis.channels[0].cause.code) == (Condition.UNDETERMINED, "doubt.hears")


def test_loudness_is_compared_in_one_unit():
    in_si = replace(SOFT, samples=9.80665 * SOFT.samples, unit="m/s²")
    assert placed(together((in_si, "drive end"), (LOUD, "free end"))) == [(OUTER, "free end")]


@pytest.mark.parametrize("heard", [SOFT, FAINT, RATTLING], ids=["named", "faint", "unnamed"])
def test_one_sensor_asks_the_others_whose_fault_it_hears(heard):
    assert together((heard, "drive end")).cause.code not in ("sound", "doubt.hears")
    diagnosis = together((heard, "drive end"), (running(OUTER, snr_db=14), "free end"), whole=False)
    assert (diagnosis.cause.code, diagnosis.findings, diagnosis.channels) == ("doubt.hears", (), ())


def test_faint_lines_of_its_own_bearing_are_not_heard_from_afar():
    assert together((FAINT, "drive end"), (LOUD, "drive end"), whole=False).cause.code == "doubt.faint.part"


def test_two_bearings_at_different_rates_each_keep_their_damage():
    skidding = running(OUTER, slip=0.035)
    assert set(placed(together((LOUD, "drive end"), (skidding, "free end")))) == {
        (OUTER, "drive end"),
        (OUTER, "free end"),
    }


def test_three_axes_give_one_finding_with_the_worst_grade_and_the_highest_velocity():
    harsh = replace(LOUD, samples=4 * LOUD.samples - 3 * running().samples)
    rough = plus(running(), shaking({SHAFT_HZ: 14}))
    diagnosis = together((SOFT, "drive end"), (rough, "drive end"), (harsh, "drive end"))
    _, shaking_axis, harsh_axis = diagnosis.channels
    assert (diagnosis.verdict, kinds(diagnosis)) == (OUTER, [OUTER, Fault.UNBALANCE])
    assert diagnosis.severity.grade == harsh_axis.severity.grade > diagnosis.channels[0].severity.grade
    assert diagnosis.severity.velocity_rms_mm_s == shaking_axis.severity.velocity_rms_mm_s


def test_each_dead_sensor_is_a_finding_and_the_machine_is_not_passed():
    dead = recorded(0.01 * noise())
    diagnosis = together((running(), "drive end"), (dead, "drive end"), (dead, "free end"))
    assert diagnosis.status is Status.UNKNOWN
    assert [(each.kind, each.channel, each.heard_at) for each in diagnosis.findings] == [
        (Fault.SENSOR, "2", ()),
        (Fault.SENSOR, "3", ()),
    ]


def test_a_note_names_its_channel_unless_all_have_it():
    plain = replace(running(), unit=None)
    diagnosis = together((plain, "drive end"), (plus(plain, ringing([0.7], 4.0)), "free end"))
    assert notes(diagnosis) == ["note.no_unit", "note.channel"]
    assert diagnosis.notes[1].values["channel"] == "2"


def test_another_shafts_damage_is_placed_by_its_rate():
    recording = plus(running(duration_s=4), striking(0.995 * RATES_HZ[OUTER] * 23 / 71, 0.6, 4))
    assert placed(together((recording, "near"), machine=GEARBOX)) == [(OUTER, "far")]
    twins = replace(GEARBOX, bearings=(*GEARBOX.bearings, MountedBearing("farther", "out", BEARING)))
    assert placed(together((recording, "near"), machine=twins)) == [(OUTER, "out")]


def test_a_sensor_with_no_place_sits_on_the_only_bearing_that_fits():
    assert placed(diagnose(replace(LOUD, machine=GEARBOX))) == [(OUTER, "near")]
    assert placed(diagnose(replace(LOUD, machine=MOTOR))) == [(OUTER, "shaft")]
    assert placed(diagnose(LOUD)) == [(OUTER, None)]


def test_a_tooths_knocks_are_levelled_before_a_gearbox_is_searched_for_irregular_ones():
    recording = plus(running(duration_s=4), striking(SHAFT_HZ * 23 / 71, 0.9, 4))
    assert together((recording, "near"), machine=GEARBOX).cause.code != "doubt.faint.irregular"
    assert kinds(diagnose(plus(running(), striking(SHAFT_HZ, 0.8)))) in ([], [Fault.LOOSENESS])


def test_the_loudest_sensor_is_not_blamed_for_a_rate_that_its_bearing_cannot_make():
    far_hz = 0.995 * RATES_HZ[OUTER] * 23 / 71
    both_shafts = plus(running(duration_s=4), shaking({n * SHAFT_HZ * 23 / 71: 1 / n for n in range(1, 6)}, 4))
    loud, soft = (plus(both_shafts, striking(far_hz, peak_g, 4)) for peak_g in (1.0, 0.5))
    diagnosis = together((loud, "near"), (soft, "far"), machine=GEARBOX)
    assert [each.verdict for each in diagnosis.channels] == [Condition.UNDETERMINED, OUTER]


def test_sensors_that_read_different_speeds_still_hear_one_family():
    far_hz = 0.995 * RATES_HZ[OUTER] * 23 / 71
    stray = shaking({n * 1.028 * SHAFT_HZ * 23 / 71: 1 / n for n in range(1, 8)}, 4)
    near, far = (plus(running(duration_s=4), striking(far_hz, 0.7, 4), beside) for beside in (0, stray))
    assert together((near, "near"), (far, "far"), machine=GEARBOX).findings[0].heard_at


def test_sensors_that_share_their_assessments_are_measured_once_and_answer_as_before(monkeypatch):
    soft, loud = on(MOTOR, SOFT, Sensor("1", "drive end")), on(MOTOR, LOUD, Sensor("2", "free end"))
    rows = [replace(soft, companions=(loud,)), replace(loud, companions=(soft,), warnings=("Its own.",))]
    alone, shared = [diagnose(row) for row in rows], assessed.Assessed()
    monkeypatch.setattr(assessed, "measure", measure := Mock(wraps=assessed.measure))
    assert [diagnose(row, assessed=shared) for row in rows] == alone
    assert measure.call_count == 2


@pytest.mark.parametrize(
    "change",
    [{"rpm": 1300.0}, {"fs_hz": 9000.0}, {"unit": "m/s²"}, {"outer_ring_turns": True}, {"samples": running().samples}],
    ids=lambda change: next(iter(change)),
)
def test_a_shared_assessment_serves_no_other_set_up_or_signal(change):
    row, shared = replace(LOUD, companions=(replace(SOFT, channel="2"),)), assessed.Assessed()
    before, changed = diagnose(row, assessed=shared), replace(row, **change)
    assert diagnose(changed, assessed=shared) == diagnose(changed) != before
