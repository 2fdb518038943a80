"""A recording earns `healthy` only if it could have shown damage."""

from dataclasses import replace

import numpy as np
import pytest

from spallscope.analysis import quality
from spallscope.bearing import Bearing, Orders
from spallscope.condition import Condition, Fault
from spallscope.diagnosis.pipeline import diagnose
from spallscope.dsp.envelope import whiten
from spallscope.findings import Focus, Status
from spallscope.machine.model import MachineClass
from spallscope.recording import Tachometer
from tests.engine.diagnosis.signals import (
    FS_HZ,
    OUTER,
    SHAFT_HZ,
    clock,
    kinds,
    noise,
    notes,
    plus,
    pulses,
    recorded,
    ringing,
    running,
    shaking,
    shaped,
    striking,
)

SOUND = running().samples
RESONANT = shaped(noise(), lambda hz: 1 + 3 * np.exp(-(((hz - 2500) / 250) ** 2)))
HARMONICS = sum(np.sin(2 * np.pi * n * SHAFT_HZ * clock()) for n in range(1, 11))
HUM = sum(np.sin(2 * np.pi * hz * clock()) for hz in (50, 150, 250))


def spiked(count):
    return SOUND + 3.0 * np.isin(np.arange(len(SOUND)), 700 + 1801 * np.arange(count))


def whitened(samples):
    return whiten(samples, FS_HZ, impact_hz=300)


SENSOR_TROUBLE = {
    "dead": np.ones(len(SOUND)),
    "coarse": 0.15 * np.round(SOUND / 0.15),
    "settling": SOUND + 2 * np.exp(-clock()),
    "dropouts": SOUND * (np.abs(clock() - 1) > 0.02),
    "spikes": spiked(12),
    "clipped": np.clip(SOUND, -0.12, 0.12),
    "silent": 0.01 * noise(),
}


@pytest.mark.parametrize("trouble", SENSOR_TROUBLE)
def test_sensor_trouble_is_named_and_passes_nothing(trouble):
    diagnosis = diagnose(recorded(SENSOR_TROUBLE[trouble]))
    assert (diagnosis.verdict, diagnosis.status) == (Condition.UNDETERMINED, Status.UNKNOWN)
    assert [(each.kind, each.cause.code, each.grade) for each in diagnosis.findings] == [
        (Fault.SENSOR, f"sensor.{trouble}", None)
    ]


def test_a_drifting_sensor_gives_no_velocity_and_no_pattern():
    diagnosis = diagnose(plus(running(), 4 * np.exp(-clock()), shaking({SHAFT_HZ: 12})))
    assert kinds(diagnosis) == [Fault.SENSOR]
    assert diagnosis.severity.velocity_rms_mm_s is None


def test_a_slow_shafts_own_swing_is_no_drift():
    assert quality.drift_rms(np.sin(np.pi * clock(20)), FS_HZ, 0.5) < 0.01


def test_a_few_bad_or_clipped_samples_and_knocks_are_only_noted():
    for samples, note in (
        (spiked(2), "note.bad_samples"),
        (np.minimum(SOUND, np.sort(SOUND)[-40]), "note.clipped"),
        (SOUND + ringing([0.7], 4.0), "note.knocks"),
    ):
        diagnosis = diagnose(recorded(samples))
        assert (diagnosis.status, notes(diagnosis)) == (Status.OK, [note])


def test_the_crests_of_a_sine_and_a_lone_extreme_are_not_clipping():
    assert quality.clipped_share(np.sin(2 * np.pi * 29.53 * clock())) == 0
    assert quality.clipped_share(np.append(noise(), [9, -9])) == 0


def test_the_steps_of_a_failing_cable_are_not_the_machines_impacts():
    samples = SOUND + 1
    for start in np.random.default_rng(0).integers(0, len(samples), 16):
        samples[start : start + 100] = 0
    diagnosis = diagnose(recorded(samples))
    assert ([each.kind for each in diagnosis.findings], diagnosis.status) == ([Fault.SENSOR], Status.UNKNOWN)


def test_a_coarse_converter_that_stands_still_is_not_dropping_out():
    samples = np.round(8 * np.sin(2 * np.pi * 10 * clock()) + 0.1 * noise())
    assert quality.dropout_share(samples) > 0.01
    assert "sensor.dropouts" not in [finding.cause.code for finding in diagnose(recorded(samples)).findings]


@pytest.mark.parametrize(
    ("recording", "runs"),
    [
        pytest.param(recorded(0.01 * RESONANT), True, id="resonance"),
        pytest.param(recorded(1e-4 * RESONANT), False, id="too quiet"),
        pytest.param(recorded(0.01 * (noise() + np.sin(2 * np.pi * 733 * clock()))), True, id="tone"),
        pytest.param(recorded(0.01 * (noise() + HUM)), False, id="hum"),
        pytest.param(recorded(0.01 * (noise() + 0.1 * HARMONICS)), True, id="a comb of low lines"),
        pytest.param(recorded(1e-2 * running(unbalance=3).samples), False, id="a neighbour through the floor"),
        pytest.param(recorded(1e-3 * RESONANT, rpm=300), True, id="slow and quiet"),
        pytest.param(recorded(1e-4 * (noise() + striking(11.3, 8))), True, id="quiet impacts"),
        pytest.param(recorded(1e-4 * (noise() + striking(100, 6))), False, id="mains buzz"),
        pytest.param(
            recorded(0.01 * noise(), tachometer=Tachometer(pulses(SHAFT_HZ * clock()), FS_HZ)), False, id="only pulses"
        ),
    ],
)
def test_what_shows_that_a_machine_runs(recording, runs):
    assert (Fault.SENSOR not in kinds(diagnose(recording))) == runs


def test_noise_that_rises_towards_0_hz_is_no_tone():
    assert not quality.has_tones(whitened(shaped(noise(), lambda hz: 1 + 300 * np.exp(-((hz - 3) ** 2)))))


@pytest.mark.parametrize(
    ("recording", "code"),
    [
        pytest.param(recorded(SOUND[:2000]), "doubt.short", id="five turns"),
        pytest.param(recorded(SOUND[:5500]), "doubt.short", id="thirteen turns"),
        pytest.param(recorded(SOUND, rpm=60_000), "doubt.rate", id="rate"),
        pytest.param(recorded(SOUND[::2], fs_hz=FS_HZ / 2), "doubt.bandwidth", id="bandwidth"),
        pytest.param(running(bearing=Bearing(Orders(28.2, 31.8, 8.3, 0.47))), "doubt.bandwidth", id="fast fault"),
        pytest.param(recorded(shaped(SOUND, lambda hz: 1 / (1 + (hz / 1000) ** 8))), "doubt.filtered", id="filtered"),
        pytest.param(recorded(SOUND, rpm=None), "doubt.speed", id="no speed"),
    ],
)
def test_a_recording_that_cannot_show_damage_says_why(recording, code):
    diagnosis = diagnose(recording)
    assert (diagnosis.verdict, diagnosis.cause.code) == (Condition.UNDETERMINED, code)


def test_one_band_cannot_pass_a_bearing():
    assert diagnose(running(), focus=Focus(band_hz=(2000, 4000))).cause.code == "doubt.band"


def test_damage_that_shows_is_named_in_a_poor_recording():
    diagnosis = diagnose(replace(running(OUTER), samples=running(OUTER).samples[::2], fs_hz=FS_HZ / 2))
    assert kinds(diagnosis) == [OUTER]


@pytest.mark.parametrize(
    ("gain_at", "is_velocity", "low_hz", "high_hz"),
    [
        pytest.param(lambda hz: 1, False, 5800, 6100, id="flat"),
        pytest.param(lambda hz: 1 / (1 + hz / 1500), False, 5800, 6100, id="gentle slope"),
        pytest.param(lambda hz: 1 / (1 + (hz / 1500) ** 6), False, 1500, 3500, id="falls for good"),
        pytest.param(lambda hz: np.where(hz < 1500, 1, 0.08), False, 1400, 2000, id="falls onto noise"),
        pytest.param(lambda hz: 1 / (1 + (hz / 300) ** 2), True, 4500, 6100, id="velocity"),
        pytest.param(lambda hz: np.where(hz < 1500, 1, 0.4), True, 1400, 2000, id="velocity onto noise"),
    ],
)
def test_the_true_bandwidth(gain_at, is_velocity, low_hz, high_hz):
    assert low_hz < quality.true_bandwidth_hz(whitened(shaped(noise(8), gain_at)), is_velocity) < high_hz


def test_a_missing_unit_is_noted_unless_no_limits_apply():
    assert notes(diagnose(recorded(SOUND, unit=None))) == ["note.no_unit"]
    assert notes(diagnose(recorded(SOUND, unit=None, machine_class=MachineClass.UNRATED))) == []


def test_rare_bursts_that_show_only_in_the_peaks_leave_a_doubt():
    times_s = np.random.default_rng(1).uniform(0.3, 3.7, 7)
    bursts = ringing(times_s, 1.2, 4, decay_s=0.0006)
    diagnosis = diagnose(plus(running(duration_s=4), bursts))
    assert diagnosis.cause.code == "doubt.faint.irregular"


def test_irregular_impacts_show_that_a_quiet_sensor_works():
    times_s = np.random.default_rng(0).uniform(0, 1.9, 80)
    assert kinds(diagnose(recorded(1e-4 * (noise() + ringing(times_s, 15))))) == [Fault.OTHER_IMPACTS]


def test_a_slow_logger_is_taken_at_its_word():
    assert quality.true_bandwidth_hz(whiten(noise(), 300, impact_hz=30), False) == pytest.approx(150, rel=0.01)


@pytest.mark.parametrize("rpm", [1e-9, 1e3, 1e15])
@pytest.mark.parametrize("fs_hz", [1e-9, 1e15])
def test_an_absurd_rate_or_speed_cannot_tell(fs_hz, rpm):
    assert diagnose(recorded(SOUND, fs_hz=fs_hz, rpm=rpm)).verdict is Condition.UNDETERMINED
