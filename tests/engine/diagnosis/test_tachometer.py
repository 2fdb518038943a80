"""Pulse times and shaft angle against closed forms, and when a tachometer is believed."""

from dataclasses import replace

import numpy as np
import pytest

from spallscope.analysis.rotation import rotation_of
from spallscope.condition import Condition
from spallscope.diagnosis.pipeline import diagnose
from spallscope.dsp.tachometer import pulse_times, rotation_from_pulses, rotation_from_speed
from spallscope.findings import Focus
from spallscope.machine.model import Tacho
from spallscope.recording import Tachometer
from tests.engine.diagnosis.signals import (
    FS_HZ,
    GEARBOX,
    INNER,
    OUTER,
    RPM,
    SHAFT_HZ,
    clock,
    kinds,
    noise,
    notes,
    plus,
    pulses,
    recorded,
    running,
    shaking,
)

START_HZ, GAIN_HZ_S, DURATION_S = 10.0, 10.0, 4.0  # a run-up from 600 to 3,000 rpm
STEADY = SHAFT_HZ * clock()


def turns_at(times_s):
    return START_HZ * times_s + GAIN_HZ_S * times_s**2 / 2


def times_of(turns):
    return (np.sqrt(START_HZ**2 + 2 * GAIN_HZ_S * turns) - START_HZ) / GAIN_HZ_S


def marks(per_turn=1, offsets=(0,)):
    counts = np.arange(119 * per_turn)
    return (counts + 0.3 + np.resize(offsets, len(counts))) / per_turn


def angle_error(rotation):
    """In turns, whatever angle it starts from."""
    times_s = np.linspace(0, DURATION_S, 2000)
    return np.ptp(rotation.turns_at(times_s) - turns_at(times_s))


def test_pulses_are_timed_between_samples():
    times_s = pulse_times(np.sin(2 * np.pi * (29.53 * clock() - 0.25)), FS_HZ)
    assert times_s == pytest.approx((np.arange(59) + 0.25) / 29.53, abs=0.02 / FS_HZ)


def test_noise_on_a_slow_flank_triggers_once():
    assert len(pulse_times(0.05 * noise() - np.cos(2 * np.pi * 10 * clock()), FS_HZ)) == 20


def test_a_wild_sample_does_not_set_the_trigger_level():
    signal = pulses(STEADY)
    signal[np.flatnonzero(signal)[500]] = 1000
    assert len(pulse_times(signal, FS_HZ)) == 59


@pytest.mark.parametrize(
    ("turns", "per_turn", "missing", "doubled"),
    [
        pytest.param(marks(), 1, 0, 0, id="clean"),
        pytest.param(np.delete(marks(), [30, 60, 61, 100]), 1, 4, 0, id="missing"),
        pytest.param(np.append(marks(), [20.7, 70.2]), 1, 0, 2, id="doubled"),
        pytest.param(np.append(marks(), [0.5]), 1, 0, 1, id="doubled at the start"),
        pytest.param(np.append(marks(), [50.45, 50.55, 50.62, 50.7]), 1, 0, 4, id="a cluster"),
        pytest.param(marks(3, (0, 0.3, -0.2)), 3, 0, 0, id="uneven"),
        pytest.param(np.delete(marks(4, (0, 0.05, -0.03, 0.04)), [201, 302]), 4, 2, 0, id="uneven and missing"),
    ],
)
def test_the_angle_follows_a_run_up(turns, per_turn, missing, doubled):
    rotation = rotation_from_pulses(times_of(np.sort(turns)), per_turn, DURATION_S)
    assert (rotation.missing, rotation.doubled) == (missing, doubled)
    assert angle_error(rotation) < (0.02 if missing else 0.008)


def test_the_speed_has_no_steps_between_pulses():
    rotation = rotation_from_pulses(times_of(marks()), 1, DURATION_S)
    assert rotation.speeds_hz[2:-2] == pytest.approx(START_HZ + GAIN_HZ_S * rotation.times_s[2:-2], rel=0.002)


def test_a_turn_or_two_of_an_encoder_are_enough():
    rotation = rotation_from_pulses((np.arange(48) + 0.5) / 60, 32, 0.8)
    assert rotation.speeds_hz == pytest.approx(60 / 32)


@pytest.mark.parametrize(
    "times_s",
    [
        pytest.param([0.5, 1.5, 2.5, 3.5], id="too few"),
        pytest.param(np.delete(np.arange(100), np.s_[2::4]) / 25, id="too many to mend"),
        pytest.param(np.cumsum(np.random.default_rng(0).uniform(0.75, 1.3, 95)) / 25, id="scattered"),
    ],
)
def test_unreadable_pulses_give_no_angle(times_s):
    assert rotation_from_pulses(np.array(times_s), 1, DURATION_S) is None


@pytest.mark.parametrize("sign", [1, -1])
def test_a_speed_channel_gives_the_angle(sign):
    rpm = 60 * (START_HZ + GAIN_HZ_S * (clock(DURATION_S) + 0.5 / FS_HZ))
    assert angle_error(rotation_from_speed(sign * rpm, FS_HZ)) < 0.001
    assert rotation_from_speed(0 * rpm, FS_HZ) is None


def measured_hz(tachometer, **setup):
    rotation = rotation_of(recorded(noise(), tachometer=tachometer, **setup))
    return rotation and pytest.approx(rotation.mean_hz, rel=0.001)


def test_pulses_a_turn_come_from_the_stated_speed_or_are_one():
    tachometer = Tachometer(pulses(STEADY, 4), FS_HZ)
    assert measured_hz(tachometer, rpm=1800) == SHAFT_HZ
    assert measured_hz(tachometer, rpm=None) == 4 * SHAFT_HZ


@pytest.mark.parametrize(("rpm", "speed_hz"), [(1800, SHAFT_HZ), (1950, None), (None, None)])
def test_a_tachometer_that_nobody_chose_must_agree_with_the_stated_speed(rpm, speed_hz):
    assert measured_hz(Tachometer(pulses(STEADY), FS_HZ, chosen=False), rpm=rpm) == speed_hz


def test_a_tachometer_on_another_shaft_gives_the_first_ones_speed():
    machine = replace(GEARBOX, tacho=Tacho("tacho", shaft="out"))
    assert measured_hz(Tachometer(pulses(STEADY * 23 / 71, 6), FS_HZ), machine=machine) == SHAFT_HZ


def run_up(*faults):
    """From 590 to 2,950 rpm, with no stated speed."""
    turns = SHAFT_HZ * clock(4) * (1 + 4 / 3 * (clock(4) / 4 - 1) / 2)
    recording = running(*faults, duration_s=4, drift=4 / 3)
    return replace(recording, rpm=None, tachometer=Tachometer(pulses(turns), FS_HZ, 1))


@pytest.mark.parametrize("faults", [(), (OUTER,), (INNER,)])
def test_a_run_up_is_judged_in_shaft_angle(faults):
    diagnosis = diagnose(run_up(*faults))
    assert (kinds(diagnosis), diagnosis.verdict) == (list(faults), faults[0] if faults else Condition.HEALTHY)
    (note,) = diagnosis.notes
    assert note.values == pytest.approx({"low": 590, "high": 2950}, rel=0.1)


def test_a_stretch_of_a_run_up_has_its_own_speed():
    assert diagnose(run_up(), focus=Focus(span_s=(2, 4))).rpm == pytest.approx(RPM * 4 / 3, rel=0.005)


@pytest.mark.parametrize(
    ("signal", "stated", "used", "noted"),
    [
        pytest.param(noise(), 1, 1, ["note.tachometer.unread"], id="noise"),
        pytest.param(pulses(STEADY) * (np.abs(STEADY - 20.5) > 0.5), 1, 1, ["note.tachometer.mended"], id="mended"),
        pytest.param(pulses(STEADY, 2), 1, 1, ["note.tachometer.contradicted"], id="two marks"),
        pytest.param(pulses(STEADY / 2), 1, 1, ["note.tachometer.contradicted"], id="too slow"),
        pytest.param(pulses(STEADY), 0.7, 1, ["note.speed.tachometer"], id="mistyped speed"),
        pytest.param(pulses(STEADY), 2, 1, ["note.speed.tachometer"], id="a harmonic typed"),
        pytest.param(pulses(1.05 * STEADY), 1, 1.05, ["note.speed.tachometer"], id="near"),
    ],
)
def test_the_signal_settles_between_a_tachometer_and_the_stated_speed(signal, stated, used, noted):
    diagnosis = diagnose(replace(running(unbalance=1.5), rpm=stated * RPM, tachometer=Tachometer(signal, FS_HZ, 1)))
    assert (diagnosis.rpm, notes(diagnosis)) == (pytest.approx(used * RPM, rel=0.003), noted)


def test_a_tachometer_is_believed_where_the_machine_leaves_the_stated_speed():
    turns = np.cumsum(SHAFT_HZ * np.interp(clock(4), [2, 3], [1, 2])) / FS_HZ
    samples = running(duration_s=4, unbalance=0).samples + 0.1 * np.sin(2 * np.pi * turns)
    assert "note.unsteady" in notes(diagnose(recorded(samples, tachometer=Tachometer(pulses(turns), FS_HZ, 1))))


@pytest.mark.parametrize("count", [1, 2, 6, 20])
def test_uncounted_pulses_are_not_taken_as_one_a_turn_where_a_slower_shaft_shows(count):
    diagnosis = diagnose(replace(running(unbalance=1.5), rpm=None, tachometer=Tachometer(pulses(STEADY, count), FS_HZ)))
    if count == 1:
        assert (diagnosis.rpm, notes(diagnosis)) == (pytest.approx(RPM, rel=0.003), [])
    else:
        assert (diagnosis.rpm, notes(diagnosis)) == (None, ["note.tachometer.uncounted"])


def test_a_far_slower_shaft_does_not_discredit_uncounted_pulses():
    recording = plus(running(duration_s=4, unbalance=1.5), shaking({SHAFT_HZ / 6: 30}, 4))
    diagnosis = diagnose(replace(recording, rpm=None, tachometer=Tachometer(pulses(SHAFT_HZ * clock(4)), FS_HZ)))
    assert diagnosis.rpm == pytest.approx(RPM, rel=0.003)
