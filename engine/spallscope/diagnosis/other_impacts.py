"""The impacts that are no named part's: a shaft's, a wheel's, a belt's, and those that nothing explains."""

from __future__ import annotations

from dataclasses import replace

from spallscope.condition import Fault
from spallscope.diagnosis.assessment import Assessment, Doubt
from spallscope.diagnosis.evidence import family_evidence, family_sighting, impact_sighting
from spallscope.dsp.families import EVEN, HARMONICS, HarmonicFamily, sideband_ratio
from spallscope.dsp.modulation import IMPULSIVE
from spallscope.faults.attribution import ALONE, LEAST_BEARING_ORDER, SIDEBANDS, Attribution
from spallscope.faults.explanation import USUAL_CAGE, Explanation
from spallscope.faults.proposals import Drive, Logger, MachinePart, Mains
from spallscope.faults.recurrence import recurs_with_cage
from spallscope.faults.thresholds import Thresholds
from spallscope.findings import Evidence
from spallscope.machine.sources import SourceKind
from spallscope.messages import Message, say

KNOCKING = 0.5  # of a band's energy: sound gears and couplings put up to 0.45 in step with a shaft
MASKING = 0.25  # and without gears, or in too short a record to tell, a family this deep could be a spall's
FASTEST_BEARING_ORDER = 18.0
GEAR_RATTLE = 2.0  # how much more a geared machine may show of irregular impacts
SAME_RATE = 0.01
LASTING = 0.35  # of a record: a blast of air or a passing truck fills less
_HIDDEN_BY: dict[type, str] = {
    MachinePart: "doubt.locked",
    Mains: "doubt.mains",
    Logger: "doubt.logger",
    Drive: "doubt.drive",
}


def other_families(explanation: Explanation, thresholds: Thresholds, damaged: bool) -> Assessment:
    others = _distinct([each for each in explanation.attributions if not each.part])
    return sum((_of_machine(each, explanation, thresholds, damaged) for each in others), Assessment())


def irregular_impacts(explanation: Explanation, thresholds: Thresholds) -> Assessment:
    """Gears rattle and crowd the spectrum when they are sound, and a knock from elsewhere is never levelled wholly."""
    impacts, busy = explanation.impacts, explanation.is_busy
    if impacts.share >= thresholds.irregular and not busy and impacts.persistence >= LASTING:
        description = say("lines.irregular", count=impacts.count)
        # Cavitation or a loose guard makes the same, but does not keep a cage's time.
        cage_hz = None if explanation.train.bearing.type else USUAL_CAGE * (explanation.shaft_hz or 0)
        kind = Fault.BEARING if cage_hz and recurs_with_cage(impacts, cage_hz) else Fault.OTHER_IMPACTS
        evidence = Evidence(kind, 0.0, impacts.share / thresholds.irregular, impacts.band_hz, (), description)
        sighting = impact_sighting(say("impacts.irregular"), evidence, explanation)
        finding = replace(sighting.finding, check=say("check.irregular"))
        return Assessment(
            [replace(sighting, finding=finding, bearings=(explanation.train.bearing.name,), may_be_bearing=True)]
        )
    if impacts.share >= thresholds.faint_irregular * (GEAR_RATTLE if busy else 1):
        return Assessment(doubts=[Doubt(say("doubt.faint.irregular"), excusable=True)])
    if not busy and explanation.rest.crowding >= thresholds.crowded:
        return Assessment(doubts=[Doubt(say("doubt.crowded"), excusable=True)])
    return Assessment()


def _distinct(others: list[Attribution]) -> list[Attribution]:
    """What is left of a deep family, once its sharp lines are taken out, is no second one."""
    kept: list[Attribution] = []
    for each in others:
        alike = (first for first in kept if first.owner == each.owner)
        if each.owner is None:
            alike = (first for first in alike if each.score < ALONE * first.score or _is_harmonic(each, first))
        kept += [] if any(alike) else [each]
    return kept


def _is_harmonic(found: Attribution, first: Attribution) -> bool:
    ratio = max(found.family.hz, first.family.hz) / min(found.family.hz, first.family.hz)
    return abs(ratio / round(ratio) - 1) < SAME_RATE


def _of_machine(found: Attribution, explanation: Explanation, thresholds: Thresholds, damaged: bool) -> Assessment:
    """A spall is carried through the load zone once a turn, so beside one the shaft's own family is no finding."""
    family, owner, shaft_hz = found.family, found.owner, explanation.shaft_hz
    if owner is None and explanation.train.machine.gears and explanation.is_sub_order(family.hz):
        return Assessment()  # the same teeth meet again after a whole number of turns
    if owner is None:
        return _unknown(family, explanation, thresholds, damaged)
    shown = Assessment(doubts=_hidden_parts(found, explanation, thresholds))
    if not isinstance(owner, MachinePart) or owner.source.kind in (SourceKind.MESH, SourceKind.VANES):
        return shown
    if family.score < KNOCKING:
        return shown
    if damaged and shaft_hz and abs(family.hz / shaft_hz - 1) < SAME_RATE:
        return shown
    if explanation.is_part_of_slower(family):
        return shown
    source, train = owner.source, explanation.train
    kind = Fault.GEAR if train.has_gear(source.shaft) else Fault.LOOSENESS
    kind = Fault.OTHER_IMPACTS if source.kind is SourceKind.BELT else kind
    component = source.component if train.described else None
    cause = say(f"knocks.{kind}", hz=family.hz, component=component or "")
    evidence = family_evidence(kind, family, explanation.analysis.modulation, family.score / KNOCKING)
    sighting = family_sighting(cause, evidence, family, explanation)
    finding = replace(sighting.finding, component=component, check=say(f"check.{kind}"))
    shown.sightings.append(replace(sighting, finding=finding))
    return shown


def _hidden_parts(found: Attribution, explanation: Explanation, thresholds: Thresholds) -> list[Doubt]:
    """A deep family with another owner may cover a part's rate; any, if the bearing's geometry is not known."""
    family, locked = found.family, isinstance(found.owner, MachinePart)
    geared = explanation.train.machine.gears and explanation.competition.resolves_slip
    if family.score < (thresholds.damage if not locked else KNOCKING if geared else MASKING):
        return []
    if isinstance(found.owner, MachinePart) and found.owner.is_locked_shaft:
        return [Doubt(say("doubt.locked", hz=family.hz), excusable=family.score < KNOCKING)]
    if isinstance(found.owner, Logger):
        hides = True  # lost samples smear every line
    elif explanation.train.knows_geometry:
        hides = any(each.part is not Fault.CAGE and each.lies_on(family.hz) for each in explanation.own_parts)
    else:
        hides = LEAST_BEARING_ORDER < family.hz / explanation.competition.shaft_hz < FASTEST_BEARING_ORDER
    return [Doubt(say(_HIDDEN_BY[type(found.owner)], hz=family.hz))] if hides else []


def _unknown(family: HarmonicFamily, explanation: Explanation, thresholds: Thresholds, damaged: bool) -> Assessment:
    shaft_hz, bearing = explanation.shaft_hz, explanation.train.bearing
    order = family.hz / shaft_hz if shaft_hz else None
    suspect = order is None or order >= LEAST_BEARING_ORDER
    # With no speed, a shaft's own beat cannot be told from a fault's, so only true impacts count.
    is_beat = order is None and family.score < MASKING and explanation.rest.variances[family.band] < IMPULSIVE
    if family.score < thresholds.damage or is_beat or (suspect and len(family.lines) < len(HARMONICS) - 1):
        faint = suspect and family.score >= _least_for_doubt(family, explanation, thresholds)
        return Assessment(doubts=[Doubt(say("doubt.faint.unknown", hz=family.hz), excusable=True)] if faint else [])
    if damaged and (order is None or abs(order - round(order)) < SAME_RATE * order):
        return Assessment()  # the races' rates add up to a whole order, so one damaged race raises these
    kind = Fault.BEARING if not damaged and _could_be_a_part(family, explanation) else Fault.OTHER_IMPACTS
    evidence = family_evidence(kind, family, explanation.analysis.modulation, family.score / thresholds.damage)
    cause, check = _unknown_words(family, order, suspect, explanation)
    sighting = family_sighting(cause, evidence, family, explanation)
    finding = replace(sighting.finding, check=check)
    sighting = replace(sighting, finding=finding, bearings=(bearing.name,), may_be_bearing=suspect)
    return Assessment([sighting], [Doubt(say("doubt.foreign", hz=family.hz), excusable=True)])


def _could_be_a_part(family: HarmonicFamily, explanation: Explanation) -> bool:
    """Without the bearing's true geometry, whatever strikes out of step with shafts at such a rate may well be it."""
    competition, shaft_hz = explanation.competition, explanation.shaft_hz
    in_range = shaft_hz is not None and LEAST_BEARING_ORDER <= family.hz / shaft_hz <= FASTEST_BEARING_ORDER
    if explanation.train.knows_geometry or not in_range:
        return False
    return not (competition.is_in_step(family.hz) or competition.is_geared(family))


def _least_for_doubt(family: HarmonicFamily, explanation: Explanation, thresholds: Thresholds) -> float:
    """Sidebands make a faint stranger more like an inner race; a smooth beat at no part's rate is like none."""
    if explanation.train.knows_geometry and explanation.shaft_hz:
        return thresholds.faint_unknown if family.evenness >= EVEN else thresholds.damage
    sidebands = sideband_ratio(explanation.analysis.modulation, family, explanation.competition.shaft_hz)
    patterned = sidebands >= SIDEBANDS and _could_be_a_part(family, explanation)
    return thresholds.faint if patterned else thresholds.faint_unknown


def _unknown_words(
    family: HarmonicFamily, order: float | None, suspect: bool, explanation: Explanation
) -> tuple[Message, Message]:
    hz, bearing = family.hz, explanation.train.bearing.type
    if order is None:
        return say("impacts.no_speed", hz=hz), say("check.speed")
    if not suspect or explanation.competition.is_in_step(hz):
        return say("impacts.locked" if suspect else "impacts.slow", hz=hz, order=order), say("check.other_impacts")
    if explanation.competition.is_geared(family):
        return say("impacts.geared", hz=hz, order=order), say("check.other_impacts")
    if bearing is None:
        return say("impacts.no_bearing", hz=hz, order=order), say("check.bearing")
    from spallscope.catalogue.misfit import alternatives

    check = say("check.misfit")
    if other := next(iter(alternatives(bearing, order)), None):
        check = say("check.misfit.count", part=other.fault, elements=other.elements, size=other.designation or "")
    return say("impacts.misfit", hz=hz, order=order), check
