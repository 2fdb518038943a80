"""Naming a part by the time between single impacts, where they wander too much to raise a comb."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from spallscope.condition import Fault
from spallscope.dsp.impacts import Impacts
from spallscope.faults.bearing_parts import SKID, BearingPart

TELLING = 0.5  # the match times the root of the impacts' count: a handful of impacts match anything by chance
REGULAR = 0.25  # the least match for a race, every one of whose impacts follows the last on time
LEAD = 0.045  # how far above the true rate the peak of a falling autocorrelation can seem to lie
BURST = 1.5  # the fewest impacts in one, on average
CAGE_ERROR = 0.04


@dataclass(frozen=True)
class Recurrence:
    part: BearingPart
    rate_hz: float
    by_cage: bool  # the impacts come in bursts once a turn of the cage; else one strike apart
    strength: float  # 1 is the least that counts


def recurs_with_cage(impacts: Impacts, cage_hz: float) -> bool:
    """Whether they come in bursts at about this rate, for a bearing whose geometry is not known."""
    return _strength(impacts, impacts.recurrence(cage_hz)[1]) >= 1


def recurring_part(impacts: Impacts, parts: Sequence[BearingPart], *, frequent: bool) -> Recurrence | None:
    """The part whose time the impacts keep best. Unless they are `frequent`, only an element's own strikes count."""

    duration_s = impacts.step_s * len(impacts.energy) if impacts.energy is not None else 0.0

    # No part makes more impacts than it has strikes, as cavitation does.
    def timed(part: BearingPart, rate_hz: float, lag: float, lead: float, by_cage: bool) -> tuple[Recurrence, float]:
        found_hz, match = impacts.recurrence(rate_hz)
        match *= impacts.count < 1.1 * part.hz * duration_s and -lag <= found_hz / rate_hz - 1 <= lead
        if by_cage and match >= REGULAR and impacts.count < BURST * rate_hz * duration_s:
            match = 0.0  # one punctual impact a turn may be the cage's own
        return Recurrence(part, found_hz, by_cage, part.prior * _strength(impacts, match)), match

    options = []
    for each in (each for each in parts if each.part is not Fault.CAGE and not each.shaft.uncertainty):
        options.append(timed(each, each.hz, SKID, LEAD, by_cage=False))
        if frequent and each.part is Fault.ROLLING_ELEMENT:
            options.append(timed(each, each.sideband_hz(each.hz), CAGE_ERROR, CAGE_ERROR, by_cage=True))
    # Whatever strikes regularly recurs a turn of the cage later too, so the cage's period comes last.
    options = [option for option in options if option[0].strength >= 1]
    if not options:
        return None
    best, match = max(options, key=lambda option: (option[1] >= REGULAR and not option[0].by_cage, option[0].strength))
    return best if best.part.part is Fault.ROLLING_ELEMENT or (frequent and match >= REGULAR) else None


def _strength(impacts: Impacts, match: float) -> float:
    return match * impacts.count**0.5 / TELLING
