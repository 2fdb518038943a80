"""The first shaft's angle through a recording, where a tachometer gives it."""

from __future__ import annotations

import numpy as np

from spallscope.dsp.floor import noise_floor
from spallscope.dsp.spectrum import power_spectrum
from spallscope.dsp.tachometer import Rotation, pulse_times, rotation_from_pulses, rotation_from_speed
from spallscope.recording import Recording

FAR = 0.15  # from the stated speed: more than any motor's slip
PLAIN_LINE = 50.0  # times the noise power
MOST_PULSES, FEWEST_TURNS = 360, 16  # a turn; and in the recording, for a line to be sought
LOW_HARMONICS = 4
AGREEMENT = 0.04  # how near the stated speed a tachometer that nobody chose must come, to be taken for this shaft's


def rotation_of(recording: Recording) -> Rotation | None:
    """None without a tachometer, or if its signal cannot be read."""
    tachometer, machine = recording.tachometer, recording.machine
    if tachometer is None or not (tachometer.chosen or recording.rpm):
        return None
    shaft = machine and machine.tacho and machine.tacho.shaft
    ratio = machine.speed_ratios[shaft] if machine and shaft else 1.0
    stated_hz = recording.rpm and recording.rpm / 60 * ratio
    if tachometer.is_speed:
        rotation = rotation_from_speed(tachometer.samples, tachometer.fs_hz)
    else:
        times_s, pulses = pulse_times(tachometer.samples, tachometer.fs_hz), tachometer.pulses_per_turn
        if pulses is None:
            pulses = max(round(len(times_s) / recording.duration_s / stated_hz), 1) if stated_hz else 1
        rotation = rotation_from_pulses(times_s, pulses, recording.duration_s)
    if rotation is None or (not tachometer.chosen and stated_hz and abs(rotation.mean_hz / stated_hz - 1) > AGREEMENT):
        return None
    return rotation.scaled(1 / ratio)


def counts_several_a_turn(rotation: Rotation, recording: Recording) -> bool:
    """Whether pulses that were taken as one a turn, for want of a count or a speed, come several times a turn.

    The shaft then shakes the machine harder at an exact fraction of their rate than at the rate itself.
    """
    tachometer = recording.tachometer
    if recording.rpm or not tachometer or tachometer.is_speed or tachometer.pulses_per_turn or _runs_up(rotation):
        return False
    rates_hz = rotation.mean_hz / np.arange(1, MOST_PULSES + 1)
    rates_hz = rates_hz[rates_hz >= min(FEWEST_TURNS / recording.duration_s, rotation.mean_hz)]
    spectrum = power_spectrum(recording.samples, recording.fs_hz, rates_hz[-1] / 2)
    places = np.minimum(np.round(rates_hz / spectrum.step_hz).astype(int), len(spectrum.power) - 1)
    floor = noise_floor(spectrum.power, max(places[0] // 4, 32))
    velocities = spectrum.power[places] / rates_hz**2 * (spectrum.power[places] > PLAIN_LINE * floor[places])
    # Only a shaft's low harmonics show, so where the rate itself does, a far slower line is another shaft's.
    return bool(velocities[: LOW_HARMONICS if velocities[0] else None].argmax())


def _runs_up(rotation: Rotation) -> bool:
    return bool(np.ptp(rotation.speeds_hz) > FAR * rotation.mean_hz)


def is_contradicted(rotation: Rotation, recording: Recording, ratio: float) -> bool:
    """Whether a steady tachometer is far from the stated speed, which the signal bears out.

    Its pulses a turn were then mistyped, or it picks up the mains. `ratio` leads from the first shaft to the sensor's.
    """
    stated_hz, measured_hz = (recording.rpm or 0) / 60 * ratio, rotation.mean_hz * ratio
    if not stated_hz or abs(measured_hz / stated_hz - 1) < FAR or _runs_up(rotation):
        return False
    spectrum = power_spectrum(recording.samples, recording.fs_hz, min(stated_hz, measured_hz) / 2)

    def shows(hz: float) -> bool:
        off = np.abs(spectrum.frequencies_hz - hz) - spectrum.step_hz
        near = spectrum.power[off < AGREEMENT * hz]
        return bool(len(near) and near.max() > PLAIN_LINE * np.median(spectrum.power[off < hz / 2]))

    # A faster one may be a harmonic of the stated speed, but a slower one that shows is a shaft.
    return shows(stated_hz) and (measured_hz > stated_hz or not shows(measured_hz))
