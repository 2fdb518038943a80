"""Which of a bearing's families and timed impacts are deep enough to name a part, and which leave a doubt."""

from __future__ import annotations

from dataclasses import replace
from operator import attrgetter

from spallscope.condition import Fault
from spallscope.diagnosis.assessment import Doubt, Sighting
from spallscope.diagnosis.evidence import family_evidence, family_sighting, impact_sighting, recurrence_evidence
from spallscope.dsp.families import EVEN, HARMONICS
from spallscope.dsp.modulation import IMPULSIVE
from spallscope.faults.attribution import Attribution
from spallscope.faults.bearing_parts import SLIP, BearingPart
from spallscope.faults.explanation import Explanation
from spallscope.faults.proposals import Logger, Mains
from spallscope.faults.recurrence import recurring_part
from spallscope.faults.thresholds import Thresholds
from spallscope.messages import say

DECISIVE = 0.3  # of a band's energy: a shallower family can be a piece of a smeared one, so timing checks it
_score = attrgetter("score")


def damaged_parts(explanation: Explanation, thresholds: Thresholds) -> list[Sighting]:
    """Deepest first. The timing of single impacts outranks a weak family, and a race's timing a middling one."""
    of_parts = (each for each in explanation.attributions if each.part and not _is_borrowed(each, explanation))
    named = [each for each in of_parts if each.score >= _needed(each, explanation, thresholds)]
    sightings = [_of_part(each, explanation, thresholds) for each in _one_each(named)]
    deepest = max(map(_score, named), default=0.0)
    timed = _by_timing(explanation, thresholds, named) if deepest < DECISIVE else None
    if timed is None or timed.finding.kind in [each.finding.kind for each in sightings]:
        return sightings
    return [timed] if deepest < thresholds.damage or timed.finding.kind is not Fault.ROLLING_ELEMENT else sightings


def faint_parts(explanation: Explanation, thresholds: Thresholds) -> list[Doubt]:
    """Every ball loads the still race as it passes, but a sound bearing has less cause for sidebands."""
    doubts = []
    for found in explanation.attributions:
        family, part = found.family, found.part
        if part and found.score >= (thresholds.faint_patterned if found.has_sidebands else thresholds.faint):
            strength, modulation = found.score / thresholds.damage, explanation.analysis.modulation
            evidence = family_evidence(part.part, family, modulation, strength, part.sideband_hz(family.hz))
            evidence = replace(evidence, description=say("lines.faint", **evidence.description.values))
            doubts.append(Doubt(say("doubt.faint.part", part=part.part, hz=family.hz), True, evidence))
    return doubts


def _is_borrowed(found: Attribution, explanation: Explanation) -> bool:
    """Whether its lines are a slow knock's harmonics, or strays that a far deeper foreign family raises."""
    family, competition = found.family, explanation.competition
    if not found.has_sidebands and explanation.is_part_of_slower(family):
        return True
    foreign = (each.family for each in explanation.attributions if isinstance(each.owner, Mains | Logger | None))
    is_ragged = family.evenness < EVEN or len(family.lines) < len(HARMONICS)
    return is_ragged and any(competition.dwarfs(family, each.hz) for each in foreign)


def _needed(found: Attribution, explanation: Explanation, thresholds: Thresholds) -> float:
    """General roughness raises every part's lines a little, so a family of the right shape that is alone needs less."""
    assert found.part
    shaped = found.has_sidebands if found.part.sideband_hz(found.family.hz) else found.family.evenness >= EVEN
    if found.part.part is Fault.CAGE:
        return thresholds.cage
    if not shaped:
        return thresholds.damage
    if explanation.rest.variances[found.family.band] >= IMPULSIVE:
        return thresholds.corroborated
    alone = all(each is found or (each.owner and not each.part) for each in explanation.attributions)
    return thresholds.alone if alone else thresholds.damage


def _one_each(named: list[Attribution]) -> list[Attribution]:
    """The deepest comes first. A wandering rate can raise two families for one part.

    The races' rates add up to a whole order, so one part's far sidebands make a few lines at another's rate.
    """
    best = {(each.part.part, each.part.bearings): each for each in sorted(named, key=_score) if each.part}
    ranked = sorted(best.values(), key=_score, reverse=True)
    return ranked[:1] + [each for each in ranked[1:] if len(each.family.lines) >= len(HARMONICS) - 1]


def _of_part(found: Attribution, explanation: Explanation, thresholds: Thresholds) -> Sighting:
    assert found.part
    family, part = found.family, found.part
    strength = max(found.score / thresholds.damage, 1.0)
    kind = Fault.BEARING if found.rival else part.part
    evidence = family_evidence(kind, family, explanation.analysis.modulation, strength, part.sideband_hz(family.hz))
    if found.rival:
        cause = say("damage.either", hz=family.hz, part=part.part, rival=found.rival.part)
    else:
        cause = say("damage" + evidence.description.code.removeprefix("lines"), **evidence.description.values)
    return _on_bearing(family_sighting(cause, evidence, family, explanation), part)


def _by_timing(explanation: Explanation, thresholds: Thresholds, named: list[Attribution]) -> Sighting | None:
    """Gears rattle with a beat of their own, so beside them the impacts must be frequent."""
    impacts = explanation.impacts
    frequent = impacts.share >= thresholds.irregular
    if impacts.share < thresholds.sparse or (not frequent and explanation.is_busy):
        return None
    if not (found := recurring_part(impacts, explanation.own_parts, frequent=frequent)):
        return None
    # Vanes and teeth give their own beat to whatever noise passes them, and a family has its rate more exactly.
    beats_hz = [each.hz for each in explanation.machine_parts] + explanation.locked_beats_hz
    beats_hz += [each.family.hz for each in named if each.has_sidebands]
    if any(abs(found.rate_hz / hz - 1) < 2 * SLIP for hz in beats_hz):
        return None
    fast = [each.family for each in explanation.attributions if each.part or each.owner is None]
    if found.by_cage and any(each.score >= thresholds.damage for each in fast if each not in explanation.slow_families):
        return None  # whatever strikes regularly can wax and wane with the cage
    code = "damage.bursts.cage" if found.by_cage else "damage.bursts.strike"
    cause = say(
        code if found.part.part is Fault.ROLLING_ELEMENT else "damage.timed", part=found.part.part, hz=found.rate_hz
    )
    return _on_bearing(impact_sighting(cause, recurrence_evidence(found, explanation), explanation), found.part)


def _on_bearing(sighting: Sighting, part: BearingPart) -> Sighting:
    finding = replace(sighting.finding, elements=part.elements)
    if part.elements and (bearing := part.bearings[0].type):
        finding = replace(finding, check=say("check.geometry", fitted=bearing.counted(part.elements)))
    return replace(sighting, finding=finding, bearings=tuple(each.name for each in part.bearings))
