"""The patterns that a rotor's faults leave in the velocity spectrum.

One sensor without phase suggests a cause and cannot prove it, and a pattern matters only where the level does.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from spallscope.condition import Fault
from spallscope.dsp.floor import noise_floor
from spallscope.dsp.spectrum import PowerSpectrum
from spallscope.dsp.speed import MAINS_TOLERANCE
from spallscope.findings import Line

LINE_BINS = 2.0  # either side of a line, which hold nearly all its power
SPEED_WANDER = 0.004
PLAIN_LINE = 10.0  # times the noise under it
RATTLE_ORDERS = (*range(4, 11), 0.5, 1.5, 2.5, 3.5, 4.5)
FEWEST_RATTLES = 4
# Each pattern's least share of the velocity's power. A line half as tall as 1× has a fifth of their sum.
LEAST_SHARES = {Fault.ELECTRICAL: 0.3, Fault.LOOSENESS: 0.15, Fault.MISALIGNMENT: 0.25, Fault.UNBALANCE: 0.5}


@dataclass(frozen=True)
class Pattern:
    fault: Fault
    frequency_hz: float  # of its tallest line
    rms: float  # of all its lines
    strength: float  # 1 is the least that counts
    lines: tuple[Line, ...]


def line_rms(velocity: PowerSpectrum, hz: float, wander: float = SPEED_WANDER) -> float:
    reach_hz = LINE_BINS * velocity.step_hz + wander * hz
    return velocity.rms(hz - reach_hz, hz + reach_hz)


def harmonics_power(spectrum: PowerSpectrum, shaft_hz: float, count: int) -> float:
    """That of the shaft's first so many harmonics."""
    return sum(line_rms(spectrum, order * shaft_hz) ** 2 for order in range(1, count + 1))


def rotor_patterns(
    velocity: PowerSpectrum, shaft_hz: float, mains_hz: Sequence[float], *, axial: bool, foretold_hz: Sequence[float]
) -> list[Pattern]:
    """Those that carry much of the velocity, strongest first. `foretold_hz` are the lines of vanes and meshes."""
    total = velocity.rms() ** 2 or 1.0
    floor = noise_floor(velocity.power, max(32, int(shaft_hz / velocity.step_hz)))

    def pattern(
        fault: Fault, rates_hz: Sequence[float], fewest: int = 1, wander: float = SPEED_WANDER
    ) -> list[Pattern]:
        found = []
        for hz in rates_hz:
            rms, noise = line_rms(velocity, hz, wander), floor[min(int(hz / velocity.step_hz), len(floor) - 1)] + 1e-300
            if rms**2 > PLAIN_LINE * 2 * LINE_BINS * noise and all(abs(hz / own - 1) > 0.01 for own in foretold_hz):
                found.append((rms, Line(hz, 10 * math.log10(rms**2 / noise), max(round(hz / shaft_hz), 1))))
        power = sum(rms**2 for rms, _ in found)
        if len(found) < fewest or power < LEAST_SHARES[fault] * total:
            return []
        tallest = max(found, key=lambda pair: pair[0])[1]
        lines = tuple(line for _, line in found)
        return [Pattern(fault, tallest.frequency_hz, power**0.5, power / total / LEAST_SHARES[fault], lines)]

    def orders(*numbers: float) -> list[float]:
        return [number * shaft_hz for number in numbers]

    apart_hz = 1.5 * LINE_BINS * velocity.step_hz
    hums_hz = [2 * hz for hz in mains_hz if abs(2 * hz - round(2 * hz / shaft_hz) * shaft_hz) > apart_hz]
    electrical = pattern(Fault.ELECTRICAL, hums_hz, wander=MAINS_TOLERANCE)
    # A coupling's forces shake the shaft along its length at 1×. Without 2×, a line at 3× is that of vanes or jaws.
    has_twice = line_rms(velocity, 2 * shaft_hz) > line_rms(velocity, 3 * shaft_hz) / 3
    coupling_hz = orders(1, 2, 3) if axial else orders(2, 3) if has_twice else []
    shaft = (  # a long row of harmonics holds the low ones too, so it comes first
        pattern(Fault.LOOSENESS, orders(*RATTLE_ORDERS), FEWEST_RATTLES)
        or pattern(Fault.MISALIGNMENT, coupling_hz, wander=SPEED_WANDER / 2)
        or pattern(Fault.UNBALANCE, orders(1))
    )
    return sorted(electrical + shaft, key=lambda each: -each.rms)
