"""What one survey says about the bearing: the thresholds, and the order in which they apply."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from spallscope.condition import FAULTS, Condition
from spallscope.evidence.families import SLIP, Families, further_train
from spallscope.evidence.impacts import spacing_odds
from spallscope.evidence.survey import Survey, deepest_train
from spallscope.evidence.trains import HARMONICS, Train, best_train, line_at, rates_between
from spallscope.findings import Evidence

RACES = (Condition.OUTER_RACE, Condition.INNER_RACE)
COUNTS = {2: "two", 3: "three", 4: "four"}


@dataclass(frozen=True)
class Limits:
    """Shares of a band's energy. Sound bearings show fault lines too, so statistical significance is not enough."""

    damage: float = 0.15
    irregular: float = 0.22

    @property
    def faint(self) -> float:
        return 0.55 * self.damage

    def naming(self, fault: Condition) -> float:
        # An element's spin wanders, so less of its energy gathers in lines; nor does a sound bearing raise them.
        return self.damage * (0.75 if fault is Condition.ROLLING_ELEMENT else 1.0)


LIMITS = Limits()


@dataclass(frozen=True)
class Reading:
    condition: Condition
    detail: str
    evidence: tuple[Evidence, ...] = ()  # first the named faults, strongest first
    also: tuple[Condition, ...] = ()
    band_hz: tuple[float, float] | None = None


def read(found: Survey, limits: Limits) -> Reading:
    """`healthy` here means only that nothing shows; whether enough was looked at is for the caller to say."""
    families = found.families
    if families is None:
        return _without_kinematics(found, limits)
    rival = _rival(found, families)
    return (
        _named(families, rival, limits)
        or _element_bursts(found, families, limits)
        or _unexplained(found, families, rival, limits)
        or _doubtful(found, families, limits)
        or Reading(
            Condition.HEALTHY,
            "No impacts repeat at the rate of either race, the rolling elements or the cage.",
            band_hz=_band(found, families.trains[families.leader]),
        )
    )


def _rival(found: Survey, families: Families) -> Train:
    """The deepest train that is too fast to be mere modulation, and off the shaft's harmonics."""
    low_hz = min(1.5 * families.shaft.hz, families.expected_hz(Condition.OUTER_RACE))
    return best_train(families.off_shaft, rates_between(low_hz, max(found.modulation.highest_hz / 3, low_hz)))


def _named(families: Families, rival: Train, limits: Limits) -> Reading | None:
    fault = families.leader
    train = families.trains[fault]
    # A family far shallower than some other train may be only that train's sidebands.
    if train.score < limits.naming(fault) or train.share < 0.65 * rival.score:
        return None
    named = {fault: train}
    while len(named) < len(FAULTS):
        other, further = further_train(families, named)
        if further.score < limits.damage:
            break
        named[other] = further
    evidence = tuple(_evidence(families, each, named[each], limits) for each in named)
    first = evidence[0]
    detail = f"Impacts repeat at the {fault.words} rate: {first.summary.partition(', ')[2]}."
    return Reading(fault, detail, evidence, tuple(named)[1:], first.band_hz)


def _element_bursts(found: Survey, families: Families, limits: Limits) -> Reading | None:
    impacts, element = found.impacts, Condition.ROLLING_ELEMENT
    if impacts.share < limits.irregular / 3 or not families.shaft.score:
        return None
    odds = {fault: spacing_odds(impacts, families.expected_hz(fault), 3, 0.12) for fault in FAULTS}
    race_odds = max(odds[race] for race in RACES)
    hz = families.expected_hz(element)
    if odds[element] >= max(8, 2 * race_odds):
        strength, how = odds[element] / 8, f"one element strike apart ({hz:.1f} Hz)"
    elif impacts.share >= limits.irregular and odds[Condition.CAGE] >= max(5, 2 * race_odds):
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
    if rival.score >= limits.damage and len(rival.lines) >= 3:
        detail = (
            f"Impacts repeat at {rival.hz:.1f} Hz ({rival.hz / shaft_hz:.2f} times shaft speed), which fits no part "
            "of this bearing: check the speed and the bearing type, then the parts nearby."
        )
        return Reading(Condition.ABNORMAL, detail, band_hz=_band(found, rival))
    if found.impacts.share < limits.irregular:
        return None
    train = deepest_train(found)
    multiple = round(train.hz / shaft_hz)
    if train.score >= limits.damage and multiple and abs(train.hz / shaft_hz - multiple) < 0.02:
        often = "once" if multiple == 1 else f"exactly {multiple} times"
        detail = f"Impacts come {often} per turn of the shaft: look for looseness, a rub, a damaged tooth or a flat."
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
    if train.score < limits.faint or len(train.lines) < 3:
        return None
    evidence = _evidence(families, fault, train, limits)
    detail = (
        f"Faint impacts at the {fault.words} rate ({train.hz:.1f} Hz) could be early damage or normal for this "
        "machine: compare with a baseline, or record again soon."
    )
    faint = replace(evidence, summary=f"faint: {evidence.summary}", strength=min(evidence.strength, 0.99))
    return Reading(Condition.UNDETERMINED, detail, (faint,), band_hz=evidence.band_hz)


def _without_kinematics(found: Survey, limits: Limits) -> Reading:
    """Modulation alone may be the shaft's or a gear's, so here only true impacts count."""
    train = deepest_train(found)
    regular = len(train.lines) >= 3 and train.score >= limits.damage
    if regular and (found.impacts.share >= limits.irregular / 4 or train.score >= 2 * limits.damage):
        order = f" ({train.hz / found.shaft.hz:.2f} times shaft speed)" if found.shaft else ""
        return Reading(Condition.ABNORMAL, f"Impacts repeat at {train.hz:.1f} Hz{order}.", band_hz=_band(found, train))
    if found.impacts.share >= limits.irregular:
        return Reading(Condition.ABNORMAL, "There are frequent, irregular impacts.", band_hz=found.impacts.band_hz)
    return Reading(Condition.UNDETERMINED, "No strong impacts show.", band_hz=_band(found, train))


def _evidence(families: Families, fault: Condition, train: Train, limits: Limits) -> Evidence:
    spacing_hz = families.sideband_hz(fault)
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
    strength = train.score / limits.naming(fault)
    return Evidence(fault, train.hz, strength, (low_hz, high_hz), (*train.lines, *sidebands), summary)


def _band(found: Survey, train: Train) -> tuple[float, float]:
    low_hz, high_hz = found.modulation.bands_hz[train.band].tolist()
    return low_hz, high_hz
