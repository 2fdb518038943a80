"""What one survey says about the bearing: the thresholds, and the order in which they apply."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from spallscope.condition import FAULTS, Condition
from spallscope.evidence.families import Families
from spallscope.evidence.impacts import TELLING_ODDS, spacing_odds
from spallscope.evidence.kinematics import SLIP
from spallscope.evidence.settling import at_another_speed
from spallscope.evidence.survey import Survey, deepest_train
from spallscope.evidence.trains import HARMONICS, Train, best_train, line_at, rates_between
from spallscope.findings import Evidence

RACES = (Condition.OUTER_RACE, Condition.INNER_RACE)
FAINT = 0.55  # of a limit: too much to call sound, too little to call damaged
GUESSED_SPEED = 1.45  # of a limit: at some speed in range, many a stray train would fit some part
PLAIN_DB = 14.0  # a line that an analyst will notice, and so wants explained
UNSURE = "could be early damage or normal for this machine: compare with a baseline, or record again soon"
COUNTS = {2: "two", 3: "three", 4: "four"}


@dataclass(frozen=True)
class Limits:
    """Shares of a band's energy. Sound bearings show fault lines too, so statistical significance is not enough."""

    damage: float = 0.15
    irregular: float = 0.22

    @property
    def faint(self) -> float:
        return FAINT * self.damage

    @property
    def lone(self) -> float:
        return 0.75 * self.damage

    def naming(self, fault: Condition) -> float:
        # An element's spin wanders, so less of its energy gathers in lines; nor does a sound bearing raise them.
        return self.lone if fault is Condition.ROLLING_ELEMENT else self.damage


LIMITS = Limits()


@dataclass(frozen=True)
class Reading:
    condition: Condition
    detail: str
    evidence: tuple[Evidence, ...] = ()  # first the named faults, strongest first
    also: tuple[Condition, ...] = ()
    band_hz: tuple[float, float] | None = None
    unrest: float = 0.0  # of faint impacts, which a baseline may show to be normal


def read(found: Survey, limits: Limits) -> Reading:
    """`healthy` here means only that nothing shows; whether enough was looked at is for the caller to say."""
    families = found.families
    if families is None:
        return _without_kinematics(found, limits)
    rival = _rival(found, families)
    return (
        _mistyped_speed(found, families, rival, limits)
        or _named(found, families, rival, limits)
        or _element_bursts(found, families, limits)
        or _unexplained(found, families, rival, limits)
        or _doubtful(found, families, limits)
        or _sound(found, families)
    )


def unrest(found: Survey, limits: Limits) -> float:
    """How near the impacts come to a limit, which is 1. A baseline keeps this, to excuse what is normal for it."""
    regular = found.families.score / limits.damage if found.families else 0.0
    return max(regular, found.impacts.share / limits.irregular)


def _sound(found: Survey, families: Families) -> Reading:
    for fault, train in sorted(families.trains.items(), key=lambda item: -item[1].share):
        if train.fit > 0.9 and train.lines and train.lines[0].harmonic == 1 and train.lines[0].level_db > PLAIN_DB:
            detail = f"No damage shows: the line at the {fault.words} rate is no deeper than on sound bearings."
            return Reading(Condition.HEALTHY, detail, band_hz=_band(found, train))
    detail = "No impacts repeat at the rate of either race, the rolling elements or the cage."
    return Reading(Condition.HEALTHY, detail, band_hz=found.modulation.liveliest_wide_band_hz)


def _rival(found: Survey, families: Families) -> Train:
    """The deepest train that is too fast to be mere modulation, and off the shaft's harmonics."""
    low_hz = min(1.5 * families.shaft.hz, families.expected_hz(Condition.OUTER_RACE))
    return best_train(families.off_shaft, rates_between(low_hz, max(found.modulation.highest_hz / 3, low_hz)))


def _mistyped_speed(found: Survey, families: Families, rival: Train, limits: Limits) -> Reading | None:
    if max(families.score, rival.score) < limits.lone and found.impacts.share < limits.irregular / 3:
        return None
    other = at_another_speed(families, found.line_spectra)
    if other is None or other.score < limits.lone:
        return None
    train = other.trains[other.leader]
    detail = (
        f"Impacts repeat at {train.hz:.1f} Hz, but a shaft shows at {60 * other.shaft.hz:.0f} rpm, not the stated "
        f"{60 * families.stated_hz:.0f}: check the speed and the rate, as that would make it the {other.leader.words}."
    )
    return Reading(Condition.ABNORMAL, detail, band_hz=_band(found, train))


def _named(found: Survey, families: Families, rival: Train, limits: Limits) -> Reading | None:
    fault = families.leader
    train = families.trains[fault]
    if train.score < _needed(families, limits) or _is_outshone(train, rival, found.mains, families.shaft.hz):
        return None
    if doubt := _doubt(families, limits):
        return Reading(
            Condition.ABNORMAL, f"Impacts repeat at {train.hz:.1f} Hz, {doubt}.", band_hz=_band(found, train)
        )
    named = {fault: train}
    while len(named) < len(FAULTS):
        other, further = families.further(named)
        if further.score < np.clip(0.5 * train.score, limits.faint, limits.lone):
            break
        named[other] = further
    evidence = tuple(_evidence(families, each, named[each], limits) for each in named)
    first = evidence[0]
    detail = f"Impacts repeat at the {fault.words} rate: {first.summary.partition(', ')[2]}."
    return Reading(fault, detail, evidence, tuple(named)[1:], first.band_hz)


def _needed(families: Families, limits: Limits) -> float:
    """General roughness raises every part's lines a little. An even comb on its own needs less depth, as does
    one whose single impacts can be timed.
    """
    fault = families.leader
    train = families.trains[fault]
    if families.guessed_offset > 2 * SLIP:
        return float(np.interp(families.guessed_offset, [2 * SLIP, 4 * SLIP], [1, GUESSED_SPEED])) * limits.naming(
            fault
        )
    if limits.lone <= train.score < limits.naming(fault):
        alone = train.evenness >= 0.3 and families.further({fault: train})[1].share < 0.3 * train.share
        if alone or families.is_spaced(train):
            return limits.lone
    return limits.naming(fault)


def _is_outshone(train: Train, rival: Train, mains: Train | None, shaft_hz: float) -> bool:
    """Whether a train may be only the sidebands of a deeper one."""
    for other in filter(None, (rival, mains)):
        steps = abs(other.hz - train.hz) / shaft_hz
        if steps > 0.5 and abs(steps - round(steps)) < 0.03 and train.share < 0.9 * other.score:
            return True
    return train.share < 0.65 * rival.score


def _doubt(families: Families, limits: Limits) -> str | None:
    fault, *others = families.claimants
    if families.alternative:
        return f"from the {fault.words} or the {families.alternative.words}: measure the speed to tell which"
    # The sidebands that would tell them apart are lost in the noise of a shallow train.
    if others and families.pattern(fault) < 1 and families.score < 1.5 * limits.damage:
        return f"from the {fault.words} or the {others[0].words}, whose rates lie together on this bearing"
    return None


def _element_bursts(found: Survey, families: Families, limits: Limits) -> Reading | None:
    impacts, element = found.impacts, Condition.ROLLING_ELEMENT
    if impacts.share < limits.irregular / 3 or not families.shaft.score:
        return None
    if max(families.trains[race].score for race in RACES) >= limits.lone:
        return None  # a race's impacts can wax and wane with the cage too
    odds = {fault: spacing_odds(impacts, families.expected_hz(fault), 3, 0.12) for fault in FAULTS}
    race_odds = max(odds[race] for race in RACES)
    hz = families.expected_hz(element)
    # Bursts at the cage's rate could be the cage itself, if they are regular enough to raise a full comb.
    irregular = impacts.share >= limits.irregular and families.trains[Condition.CAGE].evenness < 0.3
    if odds[element] >= max(TELLING_ODDS, 2 * race_odds):
        strength, how = odds[element] / TELLING_ODDS, f"one element strike apart ({hz:.1f} Hz)"
    elif irregular and odds[Condition.CAGE] >= max(5, 2 * race_odds):
        strength, how = (
            odds[Condition.CAGE] / 5,
            f"once per turn of the cage ({families.expected_hz(Condition.CAGE):.1f} Hz)",
        )
    else:
        return None
    band = int(np.argmin(np.abs(found.modulation.bands_hz - impacts.band_hz).sum(axis=1)))
    cage_hz = families.expected_hz(Condition.CAGE)
    lines = [line_at(found.modulation, n * hz, band, n) for n in HARMONICS.tolist()]
    lines += [line_at(found.modulation, n * cage_hz, band, 0, n) for n in HARMONICS.tolist()]
    summary = f"{element.words}, {len(impacts.times_s)} impacts in bursts, {how}"
    evidence = Evidence(element, hz, min(strength, 1.4), impacts.band_hz, tuple(filter(None, lines)), summary)
    detail = f"Irregular impacts come in bursts, {how}, as a damaged element's do."
    return Reading(element, detail, (evidence,), band_hz=impacts.band_hz)


def _unexplained(found: Survey, families: Families, rival: Train, limits: Limits) -> Reading | None:
    shaft_hz = families.shaft.hz
    fitting = any(abs(train.hz / rival.hz - 1) < 0.005 and train.fit > 0.9 for train in families.trains.values())
    if rival.score >= limits.damage and len(rival.lines) >= 3 and not fitting:
        detail = (
            f"Impacts repeat at {rival.hz:.1f} Hz ({rival.hz / shaft_hz:.2f} times shaft speed), which fits no part "
            "of this bearing: check the speed and the bearing type, then the parts nearby."
        )
        return Reading(Condition.ABNORMAL, detail, band_hz=_band(found, rival))
    if found.impacts.share < limits.irregular:
        return None
    if found.mains and spacing_odds(found.impacts, found.mains.hz, 1, 0.03) >= TELLING_ODDS:
        detail = (
            f"Impulses at {found.mains.hz:.0f} Hz keep step with the mains and may hide a fault: check the grounding "
            "and the cable, and record again at another speed."
        )
        return Reading(Condition.UNDETERMINED, detail, band_hz=found.impacts.band_hz)
    train = deepest_train(found)
    multiple = round(train.hz / shaft_hz)
    if train.score >= limits.damage and multiple and abs(train.hz / shaft_hz - multiple) < 0.02:
        often = "once" if multiple == 1 else f"exactly {multiple} times"
        detail = f"Impacts come {often} per turn of the shaft: look for looseness, a rub, a damaged tooth or a flat."
    elif families.score >= limits.lone:
        detail = f"There are frequent impacts, some at the {families.leader.words} rate, but too few to name that part."
    else:
        detail = "Frequent impacts keep to no fault's rate: look for a damaged element, dirt or poor lubrication."
    return Reading(Condition.ABNORMAL, detail, band_hz=found.impacts.band_hz)


def _doubtful(found: Survey, families: Families, limits: Limits) -> Reading | None:
    for fault in FAULTS[:3]:
        expected_hz = families.expected_hz(fault)
        hidden = best_train(found.modulation, rates_between(expected_hz * (1 - SLIP), expected_hz * (1 + SLIP)))
        buzz = found.mains
        if buzz and buzz.score >= limits.damage and abs(buzz.hz / expected_hz - 1) < SLIP:
            detail = f"Mains buzz at {buzz.hz:.0f} Hz hides the {fault.words} rate: record again at another speed."
            return Reading(Condition.UNDETERMINED, detail, band_hz=_band(found, buzz))
        if hidden.score >= 1.5 * limits.damage:
            detail = (
                f"Strong lines near the {fault.words} rate cannot be told from the shaft's own harmonics: "
                "record for longer, or under another load."
            )
            return Reading(Condition.UNDETERMINED, detail, band_hz=_band(found, hidden))
    fault = families.leader
    train = families.trains[fault]
    # Every ball loads the still race as it passes, but a sound bearing has less cause for a moving defect's pattern.
    least = limits.faint * (1.1 if len(train.lines) < 3 else 0.7 if families.pattern(fault) > 0 else 1.0)
    if train.score < least:
        return _faint_impacts(found, limits)
    evidence = _evidence(families, fault, train, limits)
    detail = f"Faint impacts at the {fault.words} rate ({train.hz:.1f} Hz) {UNSURE}."
    faint = replace(evidence, summary=f"faint: {evidence.summary}", strength=min(train.score / limits.damage, 0.99))
    return Reading(Condition.UNDETERMINED, detail, (faint,), band_hz=evidence.band_hz, unrest=unrest(found, limits))


def _faint_impacts(found: Survey, limits: Limits) -> Reading | None:
    if found.impacts.share < FAINT * limits.irregular:
        return None
    detail = f"Some impacts keep to no fault's rate, and {UNSURE}."
    return Reading(Condition.UNDETERMINED, detail, band_hz=found.impacts.band_hz, unrest=unrest(found, limits))


def _without_kinematics(found: Survey, limits: Limits) -> Reading:
    """Modulation alone may be the shaft's or a gear's, so here only true impacts count."""
    train = deepest_train(found)
    regular = len(train.lines) >= 3 and train.score >= limits.damage
    if regular and (found.impacts.share >= limits.irregular / 4 or train.score >= 2 * limits.damage):
        order = f" ({train.hz / found.shaft.hz:.2f} times shaft speed)" if found.shaft else ""
        return Reading(Condition.ABNORMAL, f"Impacts repeat at {train.hz:.1f} Hz{order}.", band_hz=_band(found, train))
    if found.impacts.share >= limits.irregular:
        return Reading(Condition.ABNORMAL, "There are frequent, irregular impacts.", band_hz=found.impacts.band_hz)
    return Reading(Condition.UNDETERMINED, "No strong impacts show.", band_hz=found.modulation.liveliest_wide_band_hz)


def _evidence(families: Families, fault: Condition, train: Train, limits: Limits) -> Evidence:
    spacing_hz = families.sideband_hz(fault, train)
    sidebands = [
        line
        for harmonic in (line.harmonic for line in train.lines if spacing_hz)
        for side in (-2, -1, 1, 2)
        if (line := line_at(families.modulation, harmonic * train.hz + side * spacing_hz, train.band, harmonic, side))
    ]
    summary = f"{fault.words}, {train.hz:.1f} Hz, {COUNTS[len(train.lines)]} harmonics"
    if len(sidebands) >= 2:
        summary += f" with {'cage' if fault is Condition.ROLLING_ELEMENT else 'shaft'} sidebands"
    low_hz, high_hz = families.modulation.bands_hz[train.band].tolist()
    strength = max(train.score / limits.naming(fault), 1.0)
    return Evidence(fault, train.hz, strength, (low_hz, high_hz), (*train.lines, *sidebands), summary)


def _band(found: Survey, train: Train) -> tuple[float, float]:
    low_hz, high_hz = found.modulation.bands_hz[train.band].tolist()
    return low_hz, high_hz
