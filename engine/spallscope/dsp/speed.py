"""The shaft's speed, read from the comb of lines at its harmonics."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spallscope.arrays import Floats
from spallscope.dsp.peaks import vertex

MAINS_HZ = (50.0, 60.0)
MAINS_TOLERANCE = 0.001  # grids hold their frequency about this closely
HARMONICS = np.arange(1, 11)
WEIGHTS = np.where(HARMONICS <= 3, 1.0, 0.6)
FULL_CREDIT = 3.0  # no single line may outvote several
LEAST_SCORE = 2.5  # one tall line, or two modest ones
FAIR_SCORE = 5.0  # two tall lines
SURE_SCORE = 8.0  # more than chance gives, even in a crowded spectrum
SAME_LINES = 2.0  # bins: the half-width of a line under a Hann window
TALL_LINE, CENTRE_ERROR = 10.0, 0.15  # a line of this height fixes its centre to within so many bins
FLANK = 1 / 3  # of a comb's score: where no such line decides, a lesser one that near is only its flank
# Rows leave out the multiples of 2, 3, 5 and 7: a comb that rests on those alone belongs to something faster.
_PRIMITIVE = np.array([HARMONICS % step != 0 for step in (2, 3, 5, 7)])


@dataclass(frozen=True)
class ShaftComb:
    hz: float
    score: float


@dataclass(frozen=True)
class ShaftSpeed:
    hz: float
    uncertainty: float = 0.0  # as a share of it; 0 where it was measured


def at_mains(bins: int, step_hz: float) -> np.ndarray:
    """Which bins of a spectrum lie on a harmonic of either mains frequency."""
    hz = np.arange(bins) * step_hz
    reach = MAINS_TOLERANCE * hz + step_hz
    return np.logical_or.reduce([np.abs(hz - np.maximum(np.round(hz / m), 1) * m) <= reach for m in MAINS_HZ])


def shaft_combs(prominences: Sequence[Floats], step_hz: float, low_hz: float, high_hz: float) -> list[ShaftComb]:
    """The best few combs with a fundamental in this range, from spectra that are scaled so that noise stays below 1."""
    credit = _credit(prominences, step_hz, HARMONICS[-1] * high_hz)
    speeds = np.arange(low_hz, high_hz, step_hz / HARMONICS[-1])
    chance = credit.mean()  # in a crowded spectrum, any comb meets lines

    def teeth(shift: float) -> Floats:
        return (credit[(speeds[:, None] * (HARMONICS - shift) / step_hz).astype(int)] - chance) * WEIGHTS

    lines = teeth(0)
    own = (lines @ _PRIMITIVE.T).min(axis=1)
    # A comb whose gaps are filled belongs to something slower, such as the cage.
    gaps = np.maximum(teeth(1 / 2).sum(axis=1), teeth(1 / 3).sum(axis=1)).clip(0)
    scores = np.where(own >= LEAST_SCORE / 2, lines.sum(axis=1) - 0.8 * gaps, 0)
    combs: list[ShaftComb] = []
    while len(combs) < 3 and scores.max() >= LEAST_SCORE:
        best = int(np.argmax(scores))
        comb = ShaftComb(_centred(speeds[best], prominences, step_hz), float(scores[best]))
        scores[np.abs(speeds - speeds[best]) < max(0.004 * speeds[best], step_hz)] = 0
        if not any(yields_to(comb, other, prominences[0], step_hz) for other in combs):
            combs = [other for other in combs if not yields_to(other, comb, prominences[0], step_hz)] + [comb]
    return combs


def yields_to(comb: ShaftComb, other: ShaftComb, spectrum: Floats, step_hz: float) -> bool:
    """Combs this close rest on the same low lines. The centre of a tall one at 1× tells whose they are."""
    if abs(comb.hz - other.hz) > SAME_LINES * step_hz:
        return False
    first = max(round((comb.hz + other.hz) / 2 / step_hz) - 2, 0)
    heights = np.log(spectrum[first : first + 5] + 1e-30)
    top = int(heights.argmax())
    if not 0 < top < len(heights) - 1 or heights[top] < np.log(TALL_LINE) or at_mains(first + 5, step_hz)[first + top]:
        return comb.score < FLANK * other.score
    line_hz = (first + top + vertex(*heights[top - 1 : top + 2].tolist())) * step_hz
    nearer_bins = (abs(comb.hz - line_hz) - abs(other.hz - line_hz)) / step_hz
    return nearer_bins > CENTRE_ERROR


def gear_train_comb(
    prominences: Sequence[Floats], step_hz: float, orders: Sequence[float], low_hz: float, high_hz: float
) -> list[ShaftComb]:
    """The best speed in this range for shafts at these orders of it, if their harmonics show."""
    lines = np.unique(np.round(np.concatenate([order * np.arange(1, 2 * HARMONICS[-1]) for order in orders]), 6))
    credit = _credit(prominences, step_hz, lines[-1] * high_hz)
    speeds = np.arange(low_hz, high_hz, step_hz / lines[-1])
    scores = credit[(speeds[:, None] * lines / step_hz).astype(int)].sum(axis=1)
    best = np.flatnonzero(scores >= scores.max() - 1)  # neighbouring speeds meet the same bins
    best = best[np.abs(best - scores.argmax()) <= 3]
    score = float(scores.max() - np.median(scores))
    return [ShaftComb(float(speeds[best].mean()), score)] if score >= 2 * SURE_SCORE else []


def _credit(prominences: Sequence[Floats], step_hz: float, highest_hz: float) -> Floats:
    """What a line between each bin and the next counts for."""
    bins = int(highest_hz / step_hz) + 3
    credit = np.zeros(bins)
    for prominence in prominences:
        shown = np.clip(prominence[:bins], 1, None)
        beside = np.pad(shown, 1, mode="edge")
        summit = 3 * shown > np.maximum(beside[:-2], beside[2:])  # not the flank of a tall line
        credit[: len(shown)] += np.minimum(np.log(shown), FULL_CREDIT) * summit
    credit[at_mains(bins, step_hz)] = 0
    return np.maximum(credit[:-1], credit[1:])


def _centred(shaft_hz: float, prominences: Sequence[Floats], step_hz: float) -> float:
    """The speed that best fits the centres of a comb's lines."""
    moment = weight = 0.0
    for prominence in prominences:
        bins = (HARMONICS * shaft_hz / step_hz).astype(int)[:, None] + np.arange(-1, 3)
        inside = bins[:, -1] < len(prominence)
        heights = prominence[bins[inside]] + 1e-30
        centres = (heights * bins[inside]).sum(axis=1) / heights.sum(axis=1) * step_hz
        trust = np.log(np.clip(heights.max(axis=1), 1, 100)) * HARMONICS[inside]
        moment += trust @ centres
        weight += trust @ HARMONICS[inside]
    return float(moment / weight) if weight else shaft_hz


def is_sharp(comb: ShaftComb, prominences: Sequence[Floats], step_hz: float) -> bool:
    """Whether a comb's lines are too narrow to come from a shaft whose speed wanders.

    Most of the tall ones that lie high enough up to show a width must fall away steeply on both sides.
    """
    sharp = []
    for prominence in prominences:
        for centre in np.round(HARMONICS * comb.hz / step_hz).astype(int).tolist():
            core, flank = 1 + centre // 1000, 3 + centre // 200
            if 200 < centre < len(prominence) - flank and (top := prominence[centre - 1 : centre + 2].max()) > 5:
                below = prominence[centre - flank : centre - core].mean()
                above = prominence[centre + core + 1 : centre + flank + 1].mean()
                sharp.append(top > 15 * max(below, above))
    return sum(sharp) >= max(2, len(sharp) / 2)
