"""Trains of regular impacts, seen as harmonic combs in the envelope spectra."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from spallscope.arrays import Floats
from spallscope.dsp.modulation import LINE_HALF_WIDTH, Modulation
from spallscope.findings import Line

HARMONICS = np.arange(1, 5)
CLEAR_LINE = 1.2  # noise amplitudes beyond the margin, which noise passes at about one rate in ten thousand


@dataclass(frozen=True)
class Train:
    hz: float
    band: int
    depths: tuple[float, ...]  # of the first harmonics
    lines: tuple[Line, ...]  # the harmonics that stand clear of the noise
    fit: float = 1.0  # 1 where it lies where it was looked for; less when it is further off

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
        """Zero unless two lines show, one of them odd: a lone line is a beat, and even ones mean twice the rate."""
        repeats = len(self.lines) >= 2 and any(line.harmonic % 2 for line in self.lines)
        return self.share * self.fit if repeats else 0.0


def rates_between(low_hz: float, high_hz: float) -> Floats:
    """Trial rates, close enough that no line slips between two of them."""
    return np.exp(np.arange(np.log(low_hz), np.log(high_hz) + 1e-9, LINE_HALF_WIDTH / 2))


def best_train(modulation: Modulation, rates_hz: Floats, fits: Floats | None = None) -> Train:
    """The deepest comb over these rates and all bands, with each rate weighted by its fit."""
    fits = np.ones(len(rates_hz)) if fits is None else fits
    depths = modulation.depth[modulation.rows(HARMONICS[:, None] * rates_hz)]
    total = depths.sum(axis=0)
    # No line counts for more than the others together, so that a comb wins over a taller lone line.
    total = np.minimum(total, 2.2 * (total - depths.max(axis=0))) + 0.01 * total
    rate, band = np.unravel_index(np.argmax(total * fits[:, None].astype(np.float32)), total.shape)
    found = depths[:, rate, band]
    lines = tuple(
        line
        for harmonic in HARMONICS[found > 0].tolist()
        if (line := line_at(modulation, harmonic * rates_hz[rate], int(band), harmonic))
    )
    weights = [float(found[line.harmonic - 1]) ** 2 for line in lines]
    moment = sum(weight * line.frequency_hz for weight, line in zip(weights, lines, strict=True))
    total_weight = sum(weight * line.harmonic for weight, line in zip(weights, lines, strict=True))
    hz = moment / total_weight if lines else rates_hz[rate]
    return Train(float(hz), int(band), tuple(found.tolist()), lines, float(fits[rate]))


def line_at(modulation: Modulation, rate_hz: float, band: int, harmonic: int, sideband: int = 0) -> Line | None:
    """The line at a rate, if one stands clear of the noise."""
    row = min(int(abs(rate_hz) / modulation.step_hz), len(modulation.depth) - 1)
    if modulation.depth[row, band] < CLEAR_LINE * modulation.band_weights[band] * modulation.floor[row, band] ** 0.5:
        return None
    hz, prominence = modulation.peak(rate_hz, band)
    return Line(hz, 10 * math.log10(prominence), harmonic, sideband)


def sideband_ratio(modulation: Modulation, train: Train, spacing_hz: float) -> float:
    """The depth of the lines this far to either side of a train's harmonics, over that of the harmonics."""
    sides = modulation.depths(HARMONICS * train.hz + np.array([[-spacing_hz], [spacing_hz]]), train.band)
    return float(sides.mean(axis=0).sum() / max(sum(train.depths), 1e-9))


def is_overtone(modulation: Modulation, train: Train, parts: Sequence[int]) -> bool:
    """Whether the comb is only every n-th line of a slower train, which would fill all the gaps between its lines."""
    gaps = [step / count for count in parts for step in range(1, count)]
    rates_hz = (np.array(gaps)[:, None] + (HARMONICS - 1)) * train.hz
    filled = iter((modulation.depths(rates_hz, train.band).sum(axis=1) > 0.8 * sum(train.depths)).tolist())
    return any(3 * sum(islice(filled, count - 1)) > 2 * (count - 1) for count in parts)
