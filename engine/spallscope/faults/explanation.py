"""What explains one segment. The speed and the families are settled together, as each is evidence for the other."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from spallscope.analysis.drive_train import DriveTrain
from spallscope.analysis.envelope_analysis import EnvelopeAnalysis
from spallscope.arrays import Floats
from spallscope.condition import Fault
from spallscope.dsp.families import HARMONICS, HarmonicFamily, rates_between, search_combs
from spallscope.dsp.impacts import Impacts, find_impacts, without_cycle
from spallscope.dsp.modulation import LINE_HALF_WIDTH, Modulation
from spallscope.dsp.speed import (
    FAIR_SCORE,
    LEAST_SCORE,
    SURE_SCORE,
    ShaftComb,
    ShaftSpeed,
    gear_train_comb,
    shaft_combs,
    yields_to,
)
from spallscope.dsp.tones import Tones
from spallscope.faults.attribution import FAINTEST, Attribution, Competition, Owner
from spallscope.faults.bearing_parts import SKID, BearingPart, bearing_parts
from spallscope.faults.proposals import IN_STEP, Drive, Foretold, MachinePart, drive_of, interference, machine_parts
from spallscope.faults.thresholds import THRESHOLDS
from spallscope.machine.sources import SourceKind
from spallscope.parallel import cached

SPEED_ERROR = 0.10  # the most that a stated speed should be off
MEASURED_ERROR = 0.015  # most stated speeds are measured, and this close; the rest are set points
MISTYPED = 2.6  # how many times too high or too low a speed may have been given
FAULT_WEIGHT = 7.0  # what a deep family at a part's rate says for a speed, on the scale of a shaft comb's score
TELLING_SHARE = 0.25  # a family this deep says all of that
MEASURED_WEIGHT = 5.0  # of a fair comb that close to the stated speed, where few stray ones fall
BORROWED = 0.3  # of its score, for a comb that a slower one explains
SLOW_ORDERS = (0.1, 0.9)  # where other shafts and belts are looked for
USUAL_CAGE = 0.41  # the order of a cage whose bearing is unknown
VOUCHING = 0.5  # of full support: enough to take the speed that goes with it
RIGHT_ON = MEASURED_ERROR / 2
LONG_COMB = 0.1  # of a comb's score, which counts on beyond the score that is sure
WORTH_LEVELLING = 0.1  # of a band's energy
DEEP_BEAT = 0.5  # the depth of one line
# The half-width of a line in step with a shaft, as a share of its rate, with and without a tachometer.
LOCKED_WIDTH = {True: 0.0003, False: 0.0007}


@dataclass(frozen=True, eq=False)
class Explanation:
    analysis: EnvelopeAnalysis
    train: DriveTrain
    comb: ShaftComb | None  # of the sensor's shaft, where one shows
    competition: Competition
    attributions: list[Attribution]
    rest: Modulation  # without their lines

    @property
    def shaft_hz(self) -> float | None:
        return self.competition.shaft_hz if self.analysis.stated_hz else None

    @property
    def own_parts(self) -> list[BearingPart]:
        """The proposals for the bearing under the sensor."""
        return [each for each in self.competition.bearing_parts if self.train.bearing in each.bearings]

    @property
    def machine_parts(self) -> list[MachinePart]:
        return [each for each in self.competition.others if isinstance(each, MachinePart)]

    @property
    def refined_hz(self) -> float | None:
        """The shaft's speed, read from a bearing's family where no shaft line shows. A stray comb does not set it."""
        best = max((each for each in self.attributions if each.part), key=lambda each: each.score, default=None)
        if self.comb and (self.comb.score >= SURE_SCORE or self.support >= VOUCHING):
            return self.comb.hz
        if not self.comb and best and best.part and self.support >= VOUCHING and not best.part.lies_on(best.family.hz):
            return best.part.shaft_hz(best.family.hz) * self.competition.shaft_hz / best.part.shaft.hz
        return self.analysis.stated_hz

    @property
    def first_rpm(self) -> float | None:
        """The refined speed of the machine's first shaft."""
        return 60 * self.refined_hz / self.train.ratio if self.refined_hz else None

    def first_order(self, rate_hz: float) -> float | None:
        return 60 * rate_hz / self.first_rpm if self.first_rpm else None

    def is_sub_order(self, rate_hz: float) -> bool:
        """Whether every shaft turns a whole number of times in one period of this rate."""
        shafts = [each for each in self.machine_parts if each.is_locked_shaft]
        return bool(shafts) and all(_is_overtone(each.hz, rate_hz) for each in shafts)

    @property
    def slow_families(self) -> list[HarmonicFamily]:
        """Those of a belt, or of something unknown, that strike less often than the shaft turns."""
        unknown = (each.family for each in self.attributions if each.owner is None or _is_belt(each.owner))
        return [family for family in unknown if family.hz < SLOW_ORDERS[1] * self.competition.shaft_hz]

    @cached
    def is_busy(self) -> bool:
        """Whether the machine has gears or a neighbour, as described or as a slow comb shows that is not the cage's."""
        if self.train.machine.gears or any(family.score >= FAINTEST for family in self.slow_families):
            return True
        shaft_hz, orders = self.competition.shaft_hz, self.train.bearing.type and self.train.bearing.type.orders
        low_hz = max(SLOW_ORDERS[0] * shaft_hz, len(HARMONICS) * self.rest.step_hz)
        rates_hz = rates_between(low_hz, max(SLOW_ORDERS[1] * shaft_hz, low_hz))[::4]
        cages = rates_hz / shaft_hz / (orders.ftf if orders else USUAL_CAGE)
        apart = np.abs(cages / np.maximum(np.round(2 * cages) / 2, 0.5) - 1) > (SKID if orders else 2 * SKID)
        family = search_combs(self.rest, rates_hz).deepest(apart)
        return len(family.lines) == len(HARMONICS) and family.score >= WORTH_LEVELLING

    @property
    def is_borrowed(self) -> bool:
        """Whether the shaft's comb is only some harmonics of a slower one."""
        return any(_is_overtone(self.competition.shaft_hz, family.hz) for family in self.slow_families)

    def is_part_of_slower(self, family: HarmonicFamily) -> bool:
        """Whether a family is only some harmonics of a slow one, whose own are about as deep in its band."""
        slower = (each for each in self.slow_families if _is_overtone(family.hz, each.hz))
        return any(self.competition.rivals(family, each.hz) for each in slower)

    @cached
    def impacts(self) -> Impacts:
        """Those that are left when all that keeps step with something other than a bearing has been levelled."""
        steady = [each.family for each in self.attributions if not each.part and each.family.score >= WORTH_LEVELLING]
        if not steady or not self.analysis.impacts.share:
            return self.analysis.impacts
        levels = self.analysis.envelopes
        for family in steady:
            levels = [without_cycle(level, family.hz) for level in levels]
        return find_impacts(levels, self.analysis.scale_hz)

    @property
    def locked_beats_hz(self) -> list[float]:
        """The shaft's harmonics at which the band of those impacts is deeply modulated, as by undescribed vanes."""
        modulation, shaft_hz = self.analysis.modulation, self.competition.shaft_hz
        rates_hz = np.arange(shaft_hz, modulation.highest_hz, shaft_hz)
        depths = modulation.heights(rates_hz, modulation.band_nearest(self.impacts.band_hz))
        return rates_hz[depths >= DEEP_BEAT].tolist() if self.comb else []

    @property
    def impact_level(self) -> float:
        """How near the faint signs come to damage, which is 1. A baseline keeps this, to excuse what is usual."""
        loose = max((each.score for each in self.attributions if each.part or each.owner is None), default=0.0)
        crowding = self.rest.crowding / THRESHOLDS.crowded * THRESHOLDS.faint
        return max(max(loose, crowding) / THRESHOLDS.damage, self.impacts.share / THRESHOLDS.irregular)

    @property
    def support(self) -> float:
        """From 0 to 1: how far a bearing or a drive vouches for this speed. None is chosen to make a cage fit."""
        found = [each for each in self.attributions if each.part and each.part.part is not Fault.CAGE]
        found += [each for each in self.attributions if isinstance(each.owner, Drive)]
        return max((min(each.score / TELLING_SHARE, 1) * each.fit for each in found), default=0.0)

    @property
    def vouched(self) -> ShaftComb | None:
        """The shaft's comb, with the score that is its own."""
        return replace(self.comb, score=BORROWED * self.comb.score) if self.comb and self.is_borrowed else self.comb

    def far_combs(self) -> list[ShaftComb]:
        """Shafts that show far from the stated speed, and better than any near it.

        The speed may have been typed for another run, or in hertz.
        """
        analysis, own = self.analysis, self.vouched.score if self.vouched else 0.0
        stated_hz, step_hz = analysis.stated_hz, analysis.modulation.step_hz
        if stated_hz is None or analysis.from_tachometer or own >= 3 * SURE_SCORE:
            return []
        if self.comb and own >= FAIR_SCORE and abs(self.comb.hz / stated_hz - 1) < RIGHT_ON:
            return []  # what shows elsewhere is then another shaft
        # An element's cage sidebands make combs too, so its own lines do not count against a speed that shows.
        element = any(
            each.part and each.part.part is Fault.ROLLING_ELEMENT and each.has_sidebands for each in self.attributions
        )
        spectra = _untaken(analysis, self.rest) if element and self.comb else analysis.line_spectra
        combs = shaft_combs(spectra, step_hz, stated_hz / MISTYPED, stated_hz * MISTYPED)
        if 60 * stated_hz < analysis.modulation.highest_hz / 3:
            combs = analysis.combs_near(60 * stated_hz, SPEED_ERROR) + combs
        described = [stated_hz, *(each.hz for each in self.machine_parts)]
        far = (comb for comb in combs if all(abs(comb.hz / hz - 1) > SPEED_ERROR for hz in described))
        far = (comb for comb in far if not any(_is_overtone(comb.hz, each.hz) for each in self.slow_families))
        return [comb for comb in far if comb.score >= max(FAIR_SCORE, 1.2 * own)]


def _is_overtone(rate_hz: float, slow_hz: float) -> bool:
    number = round(rate_hz / slow_hz)
    return number > 1 and abs(rate_hz / slow_hz / number - 1) < 2 * IN_STEP


def _is_belt(owner: Owner) -> bool:
    return isinstance(owner, MachinePart) and owner.source.kind is SourceKind.BELT


def explain(analysis: EnvelopeAnalysis, train: DriveTrain) -> Explanation:
    """The best of the competitions at each shaft comb near the stated speed, and at that speed itself."""
    stated_hz = analysis.stated_hz
    if stated_hz is None:
        others = interference(train, analysis.whitened.fs_hz, analysis.scale_hz)
        competition = Competition(analysis.modulation, analysis.scale_hz / 4, (), others, LOCKED_WIDTH[False])
        return Explanation(analysis, train, None, competition, *competition.run())
    combs: list[ShaftComb | None] = [*analysis.shaft_combs]
    if not analysis.from_tachometer:
        combs += [*_gear_train_combs(analysis, train, stated_hz), None]
    options: list[tuple[float, Explanation]] = []

    def best_with(combs: list[ShaftComb | None]) -> Explanation:
        for comb in sorted(combs, key=lambda comb: -_speed_weight(comb, stated_hz)):
            if all(_speed_weight(comb, stated_hz) + FAULT_WEIGHT > other for other, _ in options):
                option = explain_at(analysis, train, comb)
                # A gear of whole ratio shares its shaft's lines, so a comb right on the stated speed stands.
                witness = comb if comb and abs(comb.hz / stated_hz - 1) < RIGHT_ON else option.vouched
                options.append((_speed_weight(witness, stated_hz) + FAULT_WEIGHT * option.support, option))
        return max(options, key=lambda option: option[0])[1]

    best = best_with(combs)
    if best.slow_families and not (best.vouched and best.vouched.score >= 2 * SURE_SCORE):
        between, spectrum = _combs_between(analysis, best.slow_families[0], stated_hz), analysis.spectrum_lines
        step_hz = analysis.modulation.step_hz
        return best_with(
            [each for each in between if not (best.comb and yields_to(each, best.comb, spectrum, step_hz))]
        )
    return best


def _untaken(analysis: EnvelopeAnalysis, rest: Modulation) -> list[Floats]:
    return [lines[: len(rest.taken)] * ~rest.taken[: len(lines)] for lines in analysis.line_spectra]


def _combs_between(analysis: EnvelopeAnalysis, slow: HarmonicFamily, stated_hz: float) -> list[ShaftComb]:
    """A slow family's many lines hide the shaft's few, so it is sought again without them."""
    modulation = analysis.modulation
    harmonics_hz = np.arange(slow.hz, modulation.highest_hz, slow.hz)
    spectra = _untaken(analysis, modulation.without(harmonics_hz, LINE_HALF_WIDTH * harmonics_hz))
    return shaft_combs(spectra, modulation.step_hz, stated_hz * (1 - SPEED_ERROR), stated_hz * (1 + SPEED_ERROR))[:1]


def _gear_train_combs(analysis: EnvelopeAnalysis, train: DriveTrain, stated_hz: float) -> list[ShaftComb]:
    """The speed at which all the geared shafts' harmonics together lie best on the lines."""
    orders = [train.order(shaft.name) for shaft in train.machine.shafts if not train.slip(shaft.name)]
    if len(orders) < 2:
        return []
    reach = SPEED_ERROR * stated_hz
    return gear_train_comb(
        analysis.line_spectra, analysis.modulation.step_hz, orders, stated_hz - reach, stated_hz + reach
    )


def explain_at(analysis: EnvelopeAnalysis, train: DriveTrain, comb: ShaftComb | None) -> Explanation:
    """The competition at the speed of this comb; with none, at any speed near the stated one."""
    shaft = ShaftSpeed(comb.hz) if comb else ShaftSpeed(analysis.scale_hz, SPEED_ERROR)
    speeds = _speeds(analysis, train, shaft)
    # In shaft angle, the mains keeps a rate only while the speed does.
    steady = analysis.profile is None or analysis.profile.spread < MEASURED_ERROR
    clocked = interference(train, analysis.whitened.fs_hz, shaft.hz) if steady else []
    others: list[Foretold] = [*clocked, *machine_parts(train, speeds)]
    tracked = analysis.profile is not None and not analysis.from_tachometer
    width = LOCKED_WIDTH[analysis.from_tachometer]
    parts, drive, tones = bearing_parts(train, speeds), drive_of(train, speeds), Tones(analysis.whitened)
    competition = Competition(analysis.modulation, shaft.hz, parts, others, width, drive, tracked, tones)
    return Explanation(analysis, train, comb, competition, *competition.run())


def _speeds(analysis: EnvelopeAnalysis, train: DriveTrain, shaft: ShaftSpeed) -> Mapping[str, ShaftSpeed]:
    """Beyond a belt, each shaft's speed is read from its own lines."""
    speeds = {}
    for each in train.machine.shafts:
        hz, slip = train.order(each.name) * shaft.hz, train.slip(each.name)
        combs = analysis.combs_near(hz, slip + shaft.uncertainty) if slip else []
        speeds[each.name] = ShaftSpeed(combs[0].hz) if combs else ShaftSpeed(hz, shaft.uncertainty + slip)
    return speeds


def _speed_weight(comb: ShaftComb | None, stated_hz: float) -> float:
    """A rough log-likelihood. A long shaft comb outweighs any fault; a short one does not."""
    if comb is None:
        return LEAST_SCORE
    offset = abs(comb.hz / stated_hz - 1)
    confirms = MEASURED_WEIGHT * math.exp(-((offset / MEASURED_ERROR) ** 2)) * min(comb.score / FAIR_SCORE, 1) ** 2
    unlikely = (offset / SPEED_ERROR) ** 2 + 4 * max(offset / SPEED_ERROR - 1, 0)
    return min(comb.score, SURE_SCORE) + LONG_COMB * comb.score + confirms - unlikely
