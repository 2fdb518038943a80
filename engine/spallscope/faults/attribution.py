"""The competition for a spectrum's lines at one shaft speed.

The lines that keep exact step with a shaft are taken out first. Then every proposal bids its deepest family. The best
bid is traced to its true fundamental and goes to whichever proposal fits that; its lines are taken out; and so on.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from spallscope.arrays import Floats
from spallscope.condition import Fault
from spallscope.dsp.families import (
    HARMONICS,
    HarmonicFamily,
    deepest_family,
    rates_between,
    search_combs,
    sideband_ratio,
    with_shared_lines,
)
from spallscope.dsp.fundamental import gap_fill, is_steady, slower_family
from spallscope.dsp.modulation import IMPULSIVE, LINE_HALF_WIDTH, Modulation
from spallscope.dsp.tones import Tones
from spallscope.faults.bearing_parts import BearingPart
from spallscope.faults.proposals import Drive, Foretold, MachinePart
from spallscope.faults.thresholds import sparseness
from spallscope.machine.sources import SourceKind

FAINTEST = 0.055  # of a band's energy: sound bearings and noise reach this, so shallower families are not followed up
MOST_FAMILIES = 5
UNKNOWN_FIT = 0.65  # "something else" may strike at any rate, so it must show more than a part whose rate was foretold
LEAST_ORDER = 1.5  # any slower impacts have harmonics above this; what has none there is smooth modulation
RATE_ERROR = 0.2  # bins: how closely four lines fix their fundamental
SIDEBANDS = 0.2  # of their carrier's depth: less is not modulation by the load zone
OVERLAP_HZ = 220.0  # faster impacts come before the last has rung out, which flattens the envelope in proportion
SIDEBAND_COMB = 0.67  # of a deeper family, a whole order away: a comb this shallow is made of that one's sidebands
TOO_CLOSE = 0.93  # another part that fits this nearly as well leaves the first in doubt
WELL_FITTED = 0.85  # with ordinary slip, and any sidebands that the part should have
MOST_SIDEBANDS = 6  # on either side, of a race that a narrow load zone modulates; other parts have half as many
OWN_SHARE = 0.13  # by which a family must stand above a slower comb through its lines, to have a source of its own
EVEN_FILL = 0.9  # lines in a family's gaps that are this nearly as deep as its own are no mere sidebands
LEAST_BEARING_ORDER = 2.4  # no race or element strikes less often
ALONE = 0.6  # of a spall's depth in the same band: its impacts vary with shaft, cage and ball, and raise lesser combs
UNRESOLVED_SHARE = 0.25  # a family on the shaft's own harmonics counts only if it is this deep
RESOLVING_TURNS = 100  # enough to tell a bearing's slip from a beat that is locked to the shaft
SAME_ORDER = 0.018  # how closely a wandering shaft's speed fixes an order
BESIDE_SHAFT = 0.04  # lines spaced this nearly at shaft speed may be sidebands, or the shaft's own, poorly measured

Owner = BearingPart | Foretold | Drive | None  # None is "something else"


@dataclass(frozen=True)
class Attribution:
    """A family and what makes it."""

    family: HarmonicFamily
    owner: Owner
    fit: float = 1.0
    has_sidebands: bool = False  # those that the owner foretells
    rival: BearingPart | None = None  # another part that fits as well

    @property
    def part(self) -> BearingPart | None:
        return self.owner if isinstance(self.owner, BearingPart) else None

    @property
    def score(self) -> float:
        """Its share of the band's energy, less what a poor fit costs. A part's counts as if it struck slowly."""
        return self.family.score * self.fit * (_overlap(self.family.hz) if self.part else 1)


@dataclass(frozen=True, eq=False)
class Competition:
    modulation: Modulation
    shaft_hz: float  # of the shaft under the sensor
    bearing_parts: Sequence[BearingPart]
    others: Sequence[Foretold]
    locked_width: float  # the half-width of a line in step with a shaft, as a share of its rate
    drive: Drive | None = None
    tracked: bool = False  # the speed was followed from the signal, which steadies whatever strikes hardest
    tones: Tones | None = None

    @property
    def resolves_slip(self) -> bool:
        return self.shaft_hz >= RESOLVING_TURNS * self.modulation.step_hz

    def run(self) -> tuple[list[Attribution], Modulation]:
        """Every family that matters, the shafts' first; and the spectra without the lines of those."""
        found, rest = [], self.modulation
        for shaft in self._locked_shafts:
            found.append(
                Attribution(replace(deepest_family(self.modulation, np.array([shaft.hz])), hz=shaft.hz), shaft)
            )
            rest = self._without(rest, found[-1])
        rates_hz, fits = self._trial_rates()
        unresolved, faintest = self._unresolved(rest), FAINTEST * sparseness(self.shaft_hz)
        for _ in range(MOST_FAMILIES):
            family = self._best_bid(rest, rates_hz, fits)
            if unresolved and _outbids(unresolved.family, family):
                winner, unresolved = unresolved, None
            elif family.score * _overlap(family.hz) >= faintest and self._stands_alone(family, found):
                winner = self._traced(family, rest)
            else:
                break
            found.append(winner)
            rest = self._without(rest, winner)
        return found, rest

    @property
    def _locked_shafts(self) -> list[MachinePart]:
        return [each for each in self.others if isinstance(each, MachinePart) and each.is_locked_shaft]

    def _is_beside(self, family: HarmonicFamily, shaft: MachinePart) -> bool:
        """Whether a family is only the flank of a shaft's own: next to it, and no deeper in its band."""
        return abs(family.hz / shaft.hz - 1) <= BESIDE_SHAFT and self.rivals(family, shaft.hz)

    def rivals(self, family: HarmonicFamily, rate_hz: float) -> bool:
        """Whether the comb at this rate is nearly as deep as the family, in the family's own band."""
        return self._depth_in_band(family, rate_hz) > ALONE * sum(family.depths)

    def dwarfs(self, family: HarmonicFamily, rate_hz: float) -> bool:
        """Whether it is far deeper there."""
        return sum(family.depths) <= ALONE * self._depth_in_band(family, rate_hz)

    def _depth_in_band(self, family: HarmonicFamily, rate_hz: float) -> float:
        return float(self.modulation.depths(HARMONICS * rate_hz, family.band).sum())

    def is_in_step(self, rate_hz: float) -> bool:
        """Whether a rate is a whole multiple of the measured speed of the sensor's shaft."""
        whole_hz = round(rate_hz / self.shaft_hz) * self.shaft_hz
        measured = any(each.hz == self.shaft_hz for each in self._locked_shafts)
        return measured and abs(rate_hz - whole_hz) < max(
            RATE_ERROR * self.modulation.step_hz, SAME_ORDER * self.shaft_hz
        )

    def is_geared(self, family: HarmonicFamily) -> bool:
        """Whether it is that of a faster wheel that nobody described, by the tone of its mesh."""
        described = any(isinstance(each, MachinePart) and each.source.kind is SourceKind.MESH for each in self.others)
        return bool(self.tones and not described and family.hz > self.shaft_hz and self.tones.has_mesh(family.hz))

    def on(self, modulation: Modulation) -> Competition:
        """The same competition for another spectrum's lines."""
        return replace(self, modulation=modulation, drive=None, tones=None)

    def _trial_rates(self) -> tuple[Floats, dict[BearingPart | None, Floats]]:
        """The rates to search, and how well each suits each bidder. A cage's impacts are found by their harmonics."""
        bidders = [each for each in self.bearing_parts if each.part is not Fault.CAGE]
        least_hz = LEAST_ORDER * self.shaft_hz
        low_hz = max(min([least_hz, *(each.slowest_hz for each in bidders)]), len(HARMONICS) * self.modulation.step_hz)
        rates_hz = rates_between(low_hz, max(self.modulation.highest_hz / 2.5, low_hz))
        return rates_hz, {None: UNKNOWN_FIT * (rates_hz >= least_hz), **{each: each.fit(rates_hz) for each in bidders}}

    def _best_bid(
        self, rest: Modulation, rates_hz: Floats, fits: Mapping[BearingPart | None, Floats]
    ) -> HarmonicFamily:
        """Of each bidder's deepest family, the one that explains most, sidebands included."""
        search = search_combs(rest, rates_hz)
        depths = {bidder: float((search.depths * fit).max()) for bidder, fit in fits.items()}
        deepest = search.deepest(fits[max(depths, key=depths.__getitem__)])
        bids: list[tuple[float, HarmonicFamily]] = []
        for bidder in (each for each in fits if depths[each] >= max(depths.values()) / 2):
            family = search.deepest(fits[bidder])
            apart = abs(family.hz - deepest.hz) / self.shaft_hz
            if family.share < SIDEBAND_COMB * deepest.share and apart > 0.5 and abs(apart - round(apart)) < SAME_ORDER:
                continue
            if bidder and bidder.sideband_hz(family.hz):
                sidebands = min(_own_sidebands(bidder, family, rest), 1)
            else:  # unbalance may modulate any impacts, so these sidebands say less
                sidebands = min(sideband_ratio(rest, family, self.shaft_hz), 1) / 2
            bids.append((depths[bidder] * (1 + sidebands) * bool(family.score), family))
        return with_shared_lines(max(bids, key=lambda bid: bid[0])[1], rest, self.modulation)

    def _stands_alone(self, family: HarmonicFamily, found: Sequence[Attribution]) -> bool:
        spalls = [each for each in found if each.part or (each.owner is None and self._is_spall_like(each.family.hz))]
        return not any(self.dwarfs(family, each.family.hz) for each in spalls)

    def _is_spall_like(self, rate_hz: float) -> bool:
        return rate_hz > LEAST_ORDER * self.shaft_hz or abs(rate_hz / self.shaft_hz - 1) < BESIDE_SHAFT

    def _unresolved(self, rest: Modulation) -> Attribution | None:
        """A deep family that lies on a shaft's harmonics, but stands far above the harmonics between its own."""
        rates_hz = rates_between(LEAST_ORDER * self.shaft_hz, self.modulation.highest_hz / 2.5 + 1e-9)
        if not len(rates_hz := rates_hz[rest.is_taken(rates_hz)]):
            return None
        family = deepest_family(self.modulation, rates_hz)
        if family.score < UNRESOLVED_SHARE or not _stands_above(family, gap_fill(self.modulation, family)):
            return None
        found = self._attributed(family, self.modulation, self.bearing_parts)
        if self._is_locked(found):
            found = self._attributed(family, self.modulation, ())
        unproven = found.part and found.part.sideband_hz(family.hz) and not found.has_sidebands
        return Attribution(family, None) if unproven else found

    def _is_locked(self, found: Attribution) -> bool:
        """Whether it keeps step with the shaft. In a short record a race may seem to, but has no tone of vanes."""
        rate_hz = found.family.hz
        off_hz = abs(rate_hz - round(rate_hz / self.shaft_hz) * self.shaft_hz) - self.locked_width * rate_hz
        if self.resolves_slip:
            return off_hz < 0
        step_hz = self.modulation.step_hz
        is_explained = found.part and (found.has_sidebands or abs(found.part.hz - rate_hz) < step_hz)
        seems_to = off_hz < RATE_ERROR * step_hz and not is_explained
        return bool(seems_to and self.tones and self.tones.is_taller(rate_hz, self.shaft_hz))

    def _traced(self, family: HarmonicFamily, rest: Modulation) -> Attribution:
        """The family's true fundamental, with the owner of that."""
        own = self._attributed(family, rest, self.bearing_parts)
        part = own.part
        fills = {n: fill for n, fill in gap_fill(rest, family).items() if fill >= EVEN_FILL}
        fills |= gap_fill(rest, family, part.near_sidebands_hz(family.hz) if part else [self.shaft_hz])
        if part:
            fills = {n: fill for n, fill in fills.items() if not _is_own_pattern(own, n, fill, rest)}
        if _stands_above(family, fills) and (part or family.hz >= LEAST_BEARING_ORDER * self.shaft_hz):
            return own
        if not fills:
            return own
        slower = slower_family(self.modulation, family, max(fills), fills[max(fills)])
        return self._attributed(slower, rest, self.bearing_parts)

    def _attributed(self, family: HarmonicFamily, rest: Modulation, parts: Sequence[BearingPart]) -> Attribution:
        for other in self.others:
            if abs(family.hz - other.hz) < RATE_ERROR * rest.step_hz + other.tolerance * family.hz:
                return Attribution(family, other)
        if shaft := next((each for each in self._locked_shafts if self._is_beside(family, each)), None):
            return Attribution(family, shaft)
        bids = []
        for each in parts:
            fit = float(each.fit(np.array(family.hz)))
            if not fit or (each.part is Fault.CAGE and not self.tracked and is_steady(self.modulation, family)):
                continue
            if each.tolerance and self.is_in_step(family.hz):
                continue  # some candidate fits any whole order, so that it fits says nothing
            has_sidebands = _own_sidebands(each, family, rest) >= SIDEBANDS
            if not has_sidebands and self.is_in_step(family.hz) and self.rivals(family, self.shaft_hz):
                continue  # the flanks of a knock's harmonics
            pattern = each.pattern_weight(has_sidebands)
            if fit * pattern >= UNKNOWN_FIT:
                bids.append((fit * pattern, Attribution(family, each, fit * min(pattern, 1), has_sidebands), each))
        tonal = rest.variances[family.band] < IMPULSIVE and not any(bid.has_sidebands for _, bid, _ in bids)
        if tonal and self.drive and self.drive.fits(family.hz):
            return Attribution(family, self.drive)
        if not bids or (not any(bid.has_sidebands for _, bid, _ in bids) and self.is_geared(family)):
            return Attribution(family, None)
        # A sensor hears the bearings of its own shaft best, so others get nothing that one of those fits well.
        if any(each.is_near and weight >= WELL_FITTED for weight, _, each in bids):
            bids = [bid for bid in bids if bid[2].is_near]
        weight, best, owner = max(bids, key=lambda bid: bid[0])
        rivals = (each for other, _, each in bids if each.part is not owner.part and other > TOO_CLOSE * weight)
        return replace(best, rival=next(rivals, None))

    def _without(self, modulation: Modulation, winner: Attribution) -> Modulation:
        """What is geared or belted keeps sharp lines. Any other fast family may wander, and have sidebands."""
        rate_hz, part = winner.family.hz, winner.part
        if isinstance(winner.owner, MachinePart | Drive) or (rate_hz < LEAST_ORDER * self.shaft_hz and not part):
            harmonics_hz = np.arange(rate_hz, modulation.highest_hz, rate_hz)
            return modulation.without(harmonics_hz, self.locked_width * harmonics_hz)
        step_hz = rate_hz / 2 if part and part.part is Fault.ROLLING_ELEMENT else rate_hz
        harmonics_hz = np.arange(0, modulation.highest_hz + step_hz, step_hz)[:, None]
        most = 0 if part and part.part is Fault.CAGE else MOST_SIDEBANDS // (1 if part and part.moves_with_shaft else 2)
        spacing_hz = part.near_sidebands_hz(rate_hz)[0] if part else self.shaft_hz
        return modulation.without(
            harmonics_hz + np.arange(-most, most + 1) * spacing_hz, LINE_HALF_WIDTH * harmonics_hz
        )


def _overlap(rate_hz: float) -> float:
    return min(max(rate_hz / OVERLAP_HZ, 1), 2.5)


def _own_sidebands(proposal: BearingPart, family: HarmonicFamily, rest: Modulation) -> float:
    """The depth of the sidebands that a moving defect should have, over that of its harmonics."""
    spacing_hz = proposal.sideband_hz(family.hz)
    return max(sideband_ratio(rest, family, side * spacing_hz) for side in (1, 2)) if spacing_hz else 0.0


def _outbids(unresolved: HarmonicFamily, resolved: HarmonicFamily) -> bool:
    """If much of a family spills beyond the shaft's harmonics, its source is not locked to the shaft."""
    spills = abs(resolved.hz / unresolved.hz - 1) < BESIDE_SHAFT / 2
    return unresolved.score > (2 if spills else 1) * resolved.score


def _stands_above(family: HarmonicFamily, fills: Mapping[int, float]) -> bool:
    return family.share * (1 - max(fills.values(), default=0.0)) >= OWN_SHARE


def _is_own_pattern(found: Attribution, slower: int, fill: float, rest: Modulation) -> bool:
    """Whether the lines that make a family look `slower` times slower are only what that damage raises itself."""
    assert found.part
    part, family = found.part, found.family
    if part.part is Fault.ROLLING_ELEMENT and slower == 2:  # an element may strike one race harder than the other
        return found.has_sidebands or fill < EVEN_FILL
    spacing_hz = part.near_sidebands_hz(family.hz)[0]
    if abs(family.hz / slower / spacing_hz - 1) > BESIDE_SHAFT:
        return False
    steps = np.arange(1 - slower, slower)
    as_sidebands, as_harmonics = (
        rest.heights(HARMONICS[:, None] * family.hz + steps * each, family.band).sum()
        for each in (spacing_hz, family.hz / slower)
    )
    return bool(as_sidebands > as_harmonics)
