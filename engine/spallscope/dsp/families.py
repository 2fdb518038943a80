"""Harmonic families: the combs of lines that regular impacts raise in the envelope spectra."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from spallscope.arrays import Floats, Integers
from spallscope.dsp.modulation import LINE_HALF_WIDTH, Modulation
from spallscope.findings import Line

HARMONICS = np.arange(1, 5)
EVEN = 0.15  # the weakest of four harmonics over the strongest, for sharp impacts
CLEAR_LINE = 1.2  # noise amplitudes beyond the margin, which noise passes at about one rate in ten thousand
LONE_LINE = 1.2  # no line counts for more than this times the others together, so a comb beats a taller single line
OVER_ODD = 4.0  # nor the even ones for more than this times the odd, as they are a comb at twice the rate


@dataclass(frozen=True)
class HarmonicFamily:
    hz: float  # the fundamental
    band: int
    depths: tuple[float, ...]  # of four harmonics
    lines: tuple[Line, ...]  # those of them that stand clear of the noise

    @property
    def share(self) -> float:
        """Roughly the share of its band's energy that comes in these impacts."""
        return sum(self.depths) / (2 * len(self.depths))

    @property
    def evenness(self) -> float:
        """Near 1 for sharp impacts, whose harmonics are all alike, and near 0 for a smooth modulation."""
        return min(self.depths) / max(*self.depths, 1e-9)

    @property
    def score(self) -> float:
        """The share, if the lines vouch for this rate: a lone one is a beat, and even ones mean twice the rate."""
        shown = {line.harmonic for line in self.lines}
        return self.share if len(shown) >= 2 and (1 in shown or shown >= {2, 3}) else 0.0


def rates_between(low_hz: float, high_hz: float) -> Floats:
    """Trial rates, close enough that no line slips between two of them."""
    return np.exp(np.arange(np.log(low_hz), np.log(high_hz) + 1e-9, LINE_HALF_WIDTH / 2))


@dataclass(frozen=True, eq=False)
class CombSearch:
    """For each trial rate, the band in which its comb is deepest, and that depth."""

    modulation: Modulation
    rates_hz: Floats
    bands: Integers
    depths: Floats

    def deepest(self, weights: Floats | float = 1.0) -> HarmonicFamily:
        best = int(np.argmax(self.depths * weights))
        return family_at(self.modulation, float(self.rates_hz[best]), int(self.bands[best]))


def search_combs(modulation: Modulation, rates_hz: Floats) -> CombSearch:
    depths = modulation.depth.take(modulation.rows(HARMONICS[:, None] * rates_hz), axis=0)
    total = depths.sum(axis=0)
    vouched = np.minimum((1 + LONE_LINE) * (total - depths.max(axis=0)), (1 + OVER_ODD) * (depths[0] + depths[2]))
    total = np.minimum(total, vouched) + np.float32(0.01) * total
    # Without its first line, a comb is a chance meeting of other families' lines, unless that line is taken.
    shown, taken = depths > 0, modulation.is_taken(rates_hz)
    shown[0, taken] |= shown[1, taken] & shown[2, taken]
    total *= shown[0]
    bands = total.argmax(axis=1)
    return CombSearch(modulation, rates_hz, bands, total[np.arange(len(bands)), bands])


def deepest_family(modulation: Modulation, rates_hz: Floats) -> HarmonicFamily:
    """The deepest comb over these trial rates and all bands."""
    return search_combs(modulation, rates_hz).deepest()


def family_at(modulation: Modulation, rate_hz: float, band: int) -> HarmonicFamily:
    """The comb at about this rate, with its fundamental fitted to its lines."""
    depths = modulation.depths(HARMONICS * rate_hz, band).tolist()
    lines = tuple(filter(None, (line_at(modulation, number * rate_hz, band, number) for number in HARMONICS.tolist())))
    weights = [depths[line.harmonic - 1] ** 2 for line in lines]
    moment = sum(weight * line.frequency_hz for weight, line in zip(weights, lines, strict=True))
    total = sum(weight * line.harmonic for weight, line in zip(weights, lines, strict=True))
    return HarmonicFamily(moment / total if lines else rate_hz, band, tuple(depths), lines)


def line_at(modulation: Modulation, rate_hz: float, band: int, harmonic: int, sideband: int = 0) -> Line | None:
    """The line at a rate, if one stands clear of the noise."""
    place = min(int(abs(rate_hz) / modulation.step_hz), len(modulation.power) - 1)
    noise = modulation.band_weights[band] * modulation.floor[place, band] ** 0.5
    if modulation.depth[modulation.cells.of_bin[place], band] < CLEAR_LINE * noise:
        return None
    hz, prominence = modulation.peak(rate_hz, band)
    return Line(hz, 10 * math.log10(max(prominence, 1.0)), harmonic, sideband)


def with_shared_lines(family: HarmonicFamily, rest: Modulation, whole: Modulation) -> HarmonicFamily:
    """A harmonic that falls on a line of something else is taken to be as deep as the family's own weakest."""
    rates_hz = HARMONICS * family.hz
    weakest = min((family.depths[line.harmonic - 1] for line in family.lines), default=0.0)
    shared = np.minimum(whole.depths(rates_hz, family.band), weakest) * rest.is_taken(rates_hz)
    return replace(family, depths=tuple(np.maximum(family.depths, shared).tolist()))


def sideband_ratio(modulation: Modulation, family: HarmonicFamily, spacing_hz: float) -> float:
    """The depth of the lines this far to either side of a family's harmonics, over that of the harmonics."""
    sides = modulation.depths(HARMONICS * family.hz + np.array([[-spacing_hz], [spacing_hz]]), family.band)
    return float(sides.mean(axis=0).sum() / max(sum(family.depths), 1e-9))
