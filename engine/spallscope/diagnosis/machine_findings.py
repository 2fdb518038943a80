"""What the levels and the velocity spectrum show: the rotor's faults, dry running, and a bearing far gone."""

from __future__ import annotations

from bisect import bisect_right

import numpy as np

from spallscope.analysis.levels import HIGH_FREQUENCY_HZ, Levels
from spallscope.condition import Fault
from spallscope.diagnosis.assessment import Assessment, Doubt, Sighting
from spallscope.diagnosis.evidence import family_evidence
from spallscope.diagnosis.severity import GENERAL_CLASS, ISO_BOUNDARIES, RATIO_BOUNDARIES, at_reference_speed
from spallscope.dsp.modulation import lines_as_modulation
from spallscope.faults.explanation import Explanation
from spallscope.faults.proposals import mains_hz
from spallscope.faults.rotor import harmonics_power, line_rms, rotor_patterns
from spallscope.faults.thresholds import THRESHOLDS
from spallscope.findings import Domain, Evidence, Finding, Grade
from spallscope.machine.model import Direction, MachineClass
from spallscope.machine.sources import SourceKind
from spallscope.messages import say

STEADY_SPEED = 0.03  # a speed that moves by more smears the velocity's lines
DROWNING = 0.5  # of the power: sound pumps reach 0.4
DRY_G = (1.0, 4.0)  # broadband RMS at 1,500 rpm: a greased bearing gives a tenth of the first
# A bearing's lines in velocity: 0.45 mm/s each reaches the threshold for damage. Sound ones stay below 0.1.
VELOCITY_SCALE_MM_S = 1.5


def machine_findings(levels: Levels, explanation: Explanation, rise: float | None, damaged: bool) -> Assessment:
    """`rise` is the level over a baseline's, which can make a pattern matter where no zone does."""
    found = Assessment() if damaged else _dry_running(levels, explanation)
    return found + _rotor(levels, explanation, rise) if _has_sharp_lines(levels, explanation) else found


def _has_sharp_lines(levels: Levels, explanation: Explanation) -> bool:
    profile = explanation.analysis.profile
    return bool(explanation.comb and levels.is_long_enough and not (profile and profile.spread > STEADY_SPEED))


def _rotor(levels: Levels, explanation: Explanation, rise: float | None) -> Assessment:
    recording, train = levels.recording, explanation.train
    grade = _grade_by_level(levels, rise)
    if grade is None and not (rise is None and _shakes_unmeasured(levels, explanation)):
        return Assessment()
    parts = explanation.machine_parts
    foretold_hz = [each.hz for each in parts if each.source.kind in (SourceKind.MESH, SourceKind.VANES)]
    axial = bool(recording.sensor and recording.sensor.direction is Direction.AXIAL)
    # Another shaft's 1× is tried before it can pass for a harmonic of this one.
    shafts = sorted((each for each in parts if each.is_locked_shaft), key=lambda each: -each.hz)
    found: dict[Fault, Sighting] = {}
    for shaft in shafts:
        others_hz = [*foretold_hz, *(each.hz for each in shafts if each.hz > shaft.hz)]
        for pattern in rotor_patterns(levels.velocity, shaft.hz, mains_hz(train), axial=axial, foretold_hz=others_hz):
            kind, hz = pattern.fault, pattern.frequency_hz
            motor = train.machine.motor
            component = (motor.name if motor else None) if kind is Fault.ELECTRICAL else shaft.source.component
            description = say("lines.velocity", fault=kind, hz=hz)
            band_hz = levels.lowest_hz, HIGH_FREQUENCY_HZ
            evidence = Evidence(kind, hz, pattern.strength, band_hz, pattern.lines, description, Domain.VELOCITY)
            cause = say(f"pattern.{kind}", hz=hz, share=pattern.rms / levels.velocity.rms())
            component = component if train.described else None
            finding = Finding(
                kind, component, grade, cause, say(f"check.{kind}"), evidence, explanation.first_order(hz)
            )
            found.setdefault(kind, Sighting(finding, pattern.rms))
    return Assessment(list(found.values()))


def _shakes_unmeasured(levels: Levels, explanation: Explanation) -> bool:
    """With no unit there is no level, but a rotor that drowns all else in an acceleration is seldom a smooth one."""
    if levels.is_calibrated or levels.recording.machine_class is MachineClass.UNRATED:
        return False
    return harmonics_power(levels.spectrum, explanation.competition.shaft_hz, 3) > DROWNING * levels.rms**2


def _grade_by_level(levels: Levels, rise: float | None) -> Grade | None:
    machine_class = levels.recording.machine_class or GENERAL_CLASS
    zone = 0
    if levels.is_calibrated and machine_class is not MachineClass.UNRATED:
        zone = bisect_right(ISO_BOUNDARIES[machine_class], levels.velocity.rms())
    return Grade(zone) if zone >= Grade.ADVANCED else Grade.EARLY if rise and rise >= RATIO_BOUNDARIES[0] else None


def _dry_running(levels: Levels, explanation: Explanation) -> Assessment:
    """Gears in mesh raise the same floor, and so do impacts."""
    floor_g = levels.in_g(levels.high_frequency_floor) if levels.high_frequency_rms else None
    if floor_g is None or (level_g := at_reference_speed(floor_g, explanation.shaft_hz, slowest=0.5)) < DRY_G[0]:
        return Assessment()
    if explanation.is_busy or explanation.analysis.impacts.share >= THRESHOLDS.faint_irregular:
        return Assessment()
    band_hz = HIGH_FREQUENCY_HZ, levels.recording.fs_hz / 2
    evidence = Evidence(Fault.LUBRICATION, 0.0, level_g / DRY_G[0], band_hz, (), say("lines.floor", level=floor_g))
    grade, bearing = Grade(bisect_right(DRY_G, level_g)), explanation.train.bearing.name or None
    finding = Finding(Fault.LUBRICATION, bearing, grade, say("dry", level=floor_g), say("check.lubrication"), evidence)
    return Assessment([Sighting(finding, levels.high_frequency_floor)], [Doubt(say("doubt.dry"))])


def bearing_in_velocity(levels: Levels, explanation: Explanation) -> Assessment:
    """A spall that has spread and worn round no longer rings, but shakes the whole housing at its rate."""
    if not (levels.is_calibrated and _has_sharp_lines(levels, explanation)):
        return Assessment()
    velocity = levels.velocity
    spectra = lines_as_modulation(velocity.power / VELOCITY_SCALE_MM_S**2, velocity.step_hz)
    for found in explanation.competition.on(spectra).run()[0]:
        part, family = found.part, found.family
        if (
            part
            and part.part is not Fault.CAGE
            and found.score >= THRESHOLDS.damage * (1 if len(family.lines) > 2 else 2)
        ):
            if explanation.competition.is_in_step(family.hz):
                continue
            kind = Fault.BEARING if found.rival else part.part
            evidence = family_evidence(kind, family, spectra, found.score / THRESHOLDS.damage, 0.0, Domain.VELOCITY)
            level = float(np.hypot.reduce([line_rms(velocity, line.frequency_hz) for line in family.lines]))
            cause = say("damage.velocity", part=part.part, hz=family.hz, level=level)
            order = explanation.first_order(family.hz)
            finding = Finding(kind, None, Grade.ADVANCED, cause, None, evidence, order, elements=part.elements)
            return Assessment([Sighting(finding, level, bearings=tuple(each.name for each in part.bearings))])
    return Assessment()
