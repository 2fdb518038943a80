"""How bad it is: the machine's levels against ISO 20816-3, and each finding's grade from its own evidence."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import replace
from typing import TYPE_CHECKING

from spallscope.condition import Fault
from spallscope.findings import Domain, Finding, Grade, Severity
from spallscope.machine.model import MachineClass

if TYPE_CHECKING:
    from spallscope.analysis.levels import Levels
    from spallscope.diagnosis.assessment import Sighting

# In mm/s RMS: the boundaries A/B, B/C and C/D.
ISO_BOUNDARIES = {
    MachineClass.MEDIUM_RIGID: (1.4, 2.8, 4.5),
    MachineClass.MEDIUM_FLEXIBLE: (2.3, 4.5, 7.1),
    MachineClass.LARGE_RIGID: (2.3, 4.5, 7.1),
    MachineClass.LARGE_FLEXIBLE: (3.5, 7.1, 11.0),
}
GENERAL_CLASS = MachineClass.MEDIUM_FLEXIBLE  # where none is given: the middle boundaries, which two classes share
RATIO_BOUNDARIES = (2.0, 4.0)  # RMS over the baseline's: advanced, then severe
IMPACT_BOUNDARIES_G = (0.3, 1.5)  # RMS of a fault's own impacts at the reference speed: advanced, then severe
REFERENCE_HZ = 25.0
DOMINANT_SHARE = 0.45  # with no unit: impacts that carry about half their band's energy are past their early stage


def at_reference_speed(level_g: float, shaft_hz: float | None, slowest: float = 0.1) -> float:
    """The same defect strikes about as much harder as it rolls faster. The scaling stops at `slowest` and at twice."""
    return level_g / min(max((shaft_hz or REFERENCE_HZ) / REFERENCE_HZ, slowest), 2.0)


def graded(sighting: Sighting, levels: Levels, shaft_hz: float | None, rise: float | None) -> Finding:
    """Impacts are graded by their own level, and a bearing's by the `rise` over its baseline too."""
    finding = sighting.finding
    in_velocity = finding.evidence and finding.evidence.domain is Domain.VELOCITY
    if finding.grade is not None or in_velocity or finding.kind is Fault.SENSOR:
        return finding
    if (level_g := levels.in_g(sighting.rms)) is None:
        steps = int(sighting.share >= DOMINANT_SHARE)
    else:
        steps = bisect_right(IMPACT_BOUNDARIES_G, at_reference_speed(level_g, shaft_hz))
    if rise and finding.kind.is_bearing_damage:
        steps = max(steps, bisect_right(RATIO_BOUNDARIES, rise))
    return replace(finding, grade=Grade(Grade.EARLY + steps))


def severity_of(levels: Levels, shaft_line_mm_s: float | None, *, bias_moves: bool) -> Severity:
    """The levels, with no grade yet. Where the sensor's bias moves, the velocity is not the machine's."""
    measured = levels.is_calibrated and levels.is_long_enough and not bias_moves
    velocity = levels.velocity.rms() if measured else None
    boundaries = ISO_BOUNDARIES.get(levels.recording.machine_class or GENERAL_CLASS)
    in_g = levels.in_g(levels.rms)
    return Severity(
        None,
        levels.rms,
        levels.kurtosis,
        levels.peak / levels.rms if levels.rms else 0.0,
        in_g,
        velocity,
        "ABCD"[bisect_right(boundaries, velocity)] if boundaries and velocity is not None else None,
        acceleration_peak_g=levels.in_g(levels.peak),
        high_frequency_rms_g=levels.in_g(levels.high_frequency_rms),
        envelope_rms_g=levels.in_g(levels.envelope_rms),
        shaft_line_mm_s=shaft_line_mm_s if measured else None,
    )
