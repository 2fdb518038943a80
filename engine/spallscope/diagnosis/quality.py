"""Whether a recording can be trusted to show a fault, and to show that there is none."""

from __future__ import annotations

import math

from spallscope.analysis import quality
from spallscope.analysis.levels import FEWEST_CYCLES, SLOW_HZ, Levels
from spallscope.analysis.measurement import FEWEST_PER_TURN, FEWEST_SAMPLES, Measurement
from spallscope.condition import Fault
from spallscope.diagnosis.assessment import Assessment, Doubt, Sighting
from spallscope.diagnosis.severity import at_reference_speed
from spallscope.dsp.speed import SURE_SCORE
from spallscope.dsp.transients import MOST_KNOCKS
from spallscope.faults.attribution import FAINTEST
from spallscope.faults.explanation import Explanation
from spallscope.faults.proposals import Logger, Mains
from spallscope.findings import Evidence, Finding
from spallscope.machine.model import MachineClass
from spallscope.messages import Message, say, verbatim
from spallscope.units import STANDARD_GRAVITY, Quantity, size_in_si

TURNS_TO_CLEAR = 16  # six turns of the cage, so that each element has been through the load zone several times
ADVISED_TURNS = 50
FEWEST_STEPS = 8
FINE_STEPS = 64  # a coarser signal stands still now and then by itself
HEAVY_CLIPPING = 0.01  # of the samples
DROPPING_OUT = 0.0005  # of the time
MOST_BAD_SAMPLES = 2  # a second
STILL_G = 0.003  # RMS at 1,500 rpm: the floor passes this much to a standing machine, and the quietest motors make more
DRIFTING = 0.5  # of the signal's RMS
LEAST_BANDWIDTH_HZ = 3500.0  # small housings first ring at 2 to 4 kHz, and early damage shows only by that ringing
FAULT_HARMONICS = 8  # of the fastest fault, which must fit in the bandwidth
ADVISED_RATE_HZ = 12_000.0
UNSTEADY, OFF_STATED = 0.01, 0.02  # of the speed: worth a note


def unusable(measurement: Measurement) -> Assessment | None:
    """Why nothing at all can be read from the recording."""
    recording = measurement.recording
    if (steps := quality.converter_steps(measurement.samples)) <= FEWEST_STEPS and measurement.can_analyse:
        return _sensor(say("sensor.dead") if steps == 1 else say("sensor.coarse", steps=steps))
    if measurement.can_analyse:
        return None
    if measurement.shaft_hz and measurement.samples_per_turn < FEWEST_PER_TURN:
        return Assessment(doubts=[Doubt(say("doubt.rate", fs=recording.fs_hz, rpm=60 * measurement.shaft_hz))])
    return Assessment(doubts=[_too_short(measurement)])


def _is_drifting(measurement: Measurement, levels: Levels) -> bool:
    drift = quality.drift_rms(measurement.samples, measurement.recording.fs_hz, measurement.shaft_hz)
    return drift > DRIFTING * levels.rms > 0


def sensor_trouble(measurement: Measurement, levels: Levels) -> Assessment:
    samples, bad = measurement.samples, measurement.cleaned.bad_samples_s
    if _is_drifting(measurement, levels):
        evidence = Evidence(Fault.SENSOR, 0.0, 1.0, (0.0, SLOW_HZ), (), say("lines.drift"))
        return _sensor(say("sensor.settling"), evidence)
    if (share := quality.dropout_share(samples)) > DROPPING_OUT and quality.converter_steps(samples) > FINE_STEPS:
        return _sensor(say("sensor.dropouts", share=share))
    if len(bad) > max(MOST_BAD_SAMPLES * measurement.recording.duration_s, MOST_KNOCKS):
        return _sensor(say("sensor.spikes", count=len(bad)))
    if (share := quality.clipped_share(samples)) > HEAVY_CLIPPING:
        return _sensor(say("sensor.clipped", share=share))
    return Assessment(notes=[say("note.clipped", count=round(share * len(samples)))] if share else [])


def blind_spots(measurement: Measurement, explanation: Explanation) -> Assessment:
    """Why damage could be there although none shows."""
    recording, analysis = measurement.recording, explanation.analysis
    if not _shows_a_machine(measurement, explanation):
        return _sensor(say("sensor.silent"))
    doubts = [_too_short(measurement)] if measurement.turns < TURNS_TO_CLEAR else []
    bandwidth_hz = quality.true_bandwidth_hz(analysis.whitened, bool(size_in_si(recording.unit, Quantity.VELOCITY)))
    fault_hz = explanation.train.own_fastest_order * (explanation.shaft_hz or 0)
    if bandwidth_hz < (needed_hz := max(LEAST_BANDWIDTH_HZ, FAULT_HARMONICS * fault_hz)):
        rate_hz = max(ADVISED_RATE_HZ, math.ceil(2.56 * needed_hz / 1000) * 1000)
        code = "doubt.filtered" if bandwidth_hz < analysis.whitened.top_hz / 2 else "doubt.bandwidth"
        doubts.append(Doubt(say(code, hz=bandwidth_hz, rate=rate_hz)))
    if measurement.band_hz:
        doubts.append(Doubt(say("doubt.band")))
    if explanation.shaft_hz is None:
        doubts.append(Doubt(say("doubt.speed"), excusable=True))
    return Assessment(doubts=doubts)


def notes(measurement: Measurement, levels: Levels, explanation: Explanation | None) -> list[Message]:
    """What the engineer should know, though it does not prevent a verdict."""
    recording, cleaned, rotation = measurement.recording, measurement.cleaned, measurement.rotation
    said = [verbatim(warning) for warning in recording.warnings]
    for code, times_s in (("note.bad_samples", cleaned.bad_samples_s), ("note.knocks", cleaned.knocks_s)):
        said += [say(code, count=len(times_s), time=times_s[0])] if times_s else []
    if (orders := recording.orders) and orders.bsf_is_doubled:
        said.append(say("note.bsf", bsf=orders.bsf))
    if not levels.is_calibrated and recording.machine_class is not MachineClass.UNRATED:
        said.append(say("note.no_unit"))
    if levels.is_calibrated and not levels.is_long_enough:
        said.append(say("note.velocity.short", seconds=math.ceil(min(FEWEST_CYCLES / levels.lowest_hz, 1e9))))
    if recording.tachometer and recording.tachometer.chosen and rotation is None:
        why = "unread" if not measurement.refused_rpm else "contradicted" if recording.rpm else "uncounted"
        said.append(say(f"note.tachometer.{why}", name=recording.tachometer.name, rpm=measurement.refused_rpm or 0.0))
    if rotation and rotation.missing + rotation.doubled:
        said.append(say("note.tachometer.mended", missing=rotation.missing, doubled=rotation.doubled))
    if explanation is None or (rpm := explanation.first_rpm) is None:
        return said
    profile = explanation.analysis.profile
    speeds = 60 * rotation.speeds_hz if rotation else rpm * profile.speed if profile else None
    if speeds is not None and speeds.max() - speeds.min() > UNSTEADY * rpm:
        said.append(say("note.unsteady", low=float(speeds.min()), high=float(speeds.max())))
    if recording.rpm and abs(rpm / recording.rpm - 1) > OFF_STATED:
        said.append(say("note.speed.tachometer" if rotation else "note.speed", rpm=rpm, stated=recording.rpm))
    return said


def _shows_a_machine(measurement: Measurement, explanation: Explanation) -> bool:
    """By any impacts; or, unless it is too quiet to be running, by a shaft's comb, a resonance or a tone."""
    analysis, comb = explanation.analysis, explanation.comb
    if any(each.score >= FAINTEST and not isinstance(each.owner, Mains | Logger) for each in explanation.attributions):
        return True
    if size := size_in_si(measurement.recording.unit, Quantity.ACCELERATION):
        level_g = analysis.whitened.whole_rms * size / STANDARD_GRAVITY
        if at_reference_speed(level_g, explanation.shaft_hz) < STILL_G:
            return False
    sure = comb is not None and comb.score >= SURE_SCORE and not analysis.from_tachometer
    return sure or quality.has_resonance(analysis.whitened) or quality.has_tones(analysis.whitened)


def _sensor(cause: Message, evidence: Evidence | None = None) -> Assessment:
    return Assessment([Sighting(Finding(Fault.SENSOR, None, None, cause, evidence=evidence))], [Doubt(cause)])


def _too_short(measurement: Measurement) -> Doubt:
    recording = measurement.recording
    needed = max(ADVISED_TURNS * measurement.samples_per_turn, 4 * FEWEST_SAMPLES)
    seconds = math.ceil(needed / recording.fs_hz)
    return Doubt(say("doubt.short", duration=recording.duration_s, seconds=seconds, turns=ADVISED_TURNS))
