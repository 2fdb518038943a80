"""How deeply each band's energy is modulated at each rate: squared envelope spectra (Randall and Antoni, 2011).

Depth is a line's amplitude in the spectrum of a squared envelope whose mean is 1. It is 2 at every harmonic when all
of a band's energy comes in sharp, regular impacts, and in general twice the share that does. Unlike a line's height
above the noise, it does not grow with the length of the record.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from spallscope.arrays import Floats, Integers
from spallscope.dsp.envelope import Envelopes, blank_rows, taper
from spallscope.dsp.floor import noise_floor
from spallscope.parallel import cached

LINE_HALF_WIDTH = 0.002  # of its frequency: slip wanders, so a bearing's line is never sharp
NOISE_MARGIN = 2.0  # noise amplitudes taken off every depth, so that the best of many bands is not luck
MAIN_LOBE = 1.2  # bins either side of a line, under the window used here
SKIRT = 3  # bins beyond those, in which a tall line's leakage could pass for a line
CLEAR_POWER = 10.0  # times the floor: noise passes it in one bin of twenty thousand
IMPULSIVE = 2.5  # a variance that shows true impacts
# Below 25 orders, bands are full of tones from slots, teeth and blades, whose beats pass for modulation.
TONAL_ORDERS, TONAL_WEIGHT = (25, 75), 0.65
_STRIDE = 16


@dataclass(frozen=True, eq=False)
class _Cells:
    """The places at which depth is worked out: every bin at first, and then steps of half a line's half-width."""

    of_bin: Integers
    first: Integers  # the bin before each cell's line, and its last
    last: Integers
    margin: Floats  # (cells, bands)

    @classmethod
    def over(cls, floor: Floats) -> _Cells:
        bins, step = np.arange(len(floor)), LINE_HALF_WIDTH / 2
        of_bin = np.minimum(bins, ((1 + np.log(np.maximum(bins * step, 1))) / step).astype(np.intp))
        of_bin[-1] = of_bin[-2] + 1
        starts = np.flatnonzero(np.diff(of_bin, prepend=-1))
        centres = (starts + np.append(starts[1:], len(bins)) - 1) // 2
        reach = (centres * LINE_HALF_WIDTH).astype(np.intp)
        margin = np.sqrt(floor[centres] * (NOISE_MARGIN**2 * np.sqrt(reach + 1.0, dtype=np.float32))[:, None])
        margin[-1] = np.inf  # for all that lies beyond the range
        return cls(of_bin, centres - reach - 1, centres + reach + 1, margin)


@dataclass(frozen=True, eq=False)
class Modulation:
    """`power` and `floor` have a row per rate, `step_hz` apart, and a column per band."""

    step_hz: float
    bands_hz: Floats  # (bands, 2)
    band_weights: Floats  # applied to the depths
    variances: Floats  # of each band's squared envelope: Gaussian noise gives 1, tones less, and impacts far more
    power: Floats  # a line's bins add up to its depth squared
    floor: Floats
    taken: NDArray[np.bool_]  # the rates whose lines have been explained, and no longer count
    cells: _Cells
    excess: Floats  # of the power over the floor, with rows of zeros up to a whole number of `_STRIDE`

    @classmethod
    def of(
        cls, step_hz: float, bands_hz: Floats, weights: Floats, variances: Floats, power: Floats, floor: Floats
    ) -> Modulation:
        excess = np.zeros((-(-len(power) // _STRIDE) * _STRIDE, power.shape[1]), np.float32)
        np.subtract(power, floor, out=excess[: len(power)])
        taken = np.zeros(len(power), bool)
        return cls(step_hz, bands_hz, weights, variances, power, floor, taken, _Cells.over(floor), excess)

    @cached
    def depth(self) -> Floats:
        """A lower bound on each band's depth, in the rows that `rows` gives."""
        cells, excess = self.cells, self.excess.copy()
        if self.taken.any():
            excess[np.flatnonzero(self.taken)] = 0
            self._clear_skirts(excess)
        running = _running_sums(excess)
        depth = running.take(cells.last, axis=0, mode="clip")
        depth -= running.take(cells.first, axis=0, mode="clip")
        np.sqrt(np.maximum(depth, 0, out=depth), out=depth)
        depth -= cells.margin
        np.maximum(depth, 0, out=depth)
        centres = (cells.first + cells.last) // 2
        depth[self.taken[centres] & self.taken.take(centres + 1, mode="clip")] = 0
        depth *= self.band_weights
        return depth

    def _clear_skirts(self, excess: Floats) -> None:
        """What falls away from a taken line without rising again is that line's own leakage."""
        for way in (-1, 1):
            rows = np.flatnonzero(self.taken & ~np.roll(self.taken, -way))
            rows = rows[(rows >= SKIRT) & (rows < len(self.taken) - SKIRT)]
            falling = np.ones((len(rows), excess.shape[1]), bool)
            for _ in range(SKIRT):
                falling &= self.power[rows + way] < self.power[rows]
                rows = rows + way
                excess[rows] *= ~falling

    @property
    def highest_hz(self) -> float:
        return (len(self.power) - 2) * self.step_hz

    @property
    def liveliest_wide_band_hz(self) -> tuple[float, float]:
        """The band to show when no line calls for one: of the wider ones, that whose envelope varies most.

        Bands that reach down to the rotor's own tones come last, as their beats would look like a fault's lines.
        """
        widths_hz = np.diff(self.bands_hz)[:, 0]
        wide, clear = widths_hz > widths_hz.max() / 5, self.bands_hz[:, 0] > 0
        return self.band_hz(int(np.lexsort((self.variances, clear, wide))[-1]))

    @cached
    def crowding(self) -> float:
        """The summed depth of all the lines that are not taken, in the median band. Rough surfaces raise very many."""
        clear = self.power > CLEAR_POWER * self.floor
        clear[1:-1] &= (self.power[1:-1] > self.power[:-2]) & (self.power[1:-1] >= self.power[2:])
        clear[self.taken] = clear[: len(clear) // 100] = False  # the slowest are changes of load
        return float(np.median(np.sqrt(self.power * clear).sum(axis=0)))

    def band_hz(self, band: int) -> tuple[float, float]:
        low_hz, high_hz = self.bands_hz[band].tolist()
        return low_hz, high_hz

    def band_nearest(self, band_hz: tuple[float, float]) -> int:
        return int(np.abs(self.bands_hz - band_hz).sum(axis=1).argmin())

    def bins(self, rates_hz: Floats) -> Integers:
        return np.minimum(np.abs(rates_hz) / self.step_hz, len(self.power) - 1).astype(np.intp)

    def rows(self, rates_hz: Floats) -> Integers:
        return self.cells.of_bin[self.bins(rates_hz)]

    def depths(self, rates_hz: Floats, band: int) -> Floats:
        return self.depth[self.rows(rates_hz), band]

    def heights(self, rates_hz: Floats, band: int) -> Floats:
        """The spectrum's amplitude at exactly these rates, whether or not their lines are taken."""
        places = np.clip(np.abs(rates_hz) / self.step_hz, 0, len(self.power) - 2)
        rows = places.astype(np.intp)
        below, above = self.power[rows, band], self.power[rows + 1, band]
        return np.sqrt(below + (above - below) * (places - rows))

    def is_taken(self, rates_hz: Floats) -> NDArray[np.bool_]:
        return self.taken[self.bins(np.abs(rates_hz) + self.step_hz / 2)]

    def peak(self, rate_hz: float, band: int) -> tuple[float, float]:
        """The frequency of the unexplained line nearest a rate, and its power over the noise floor."""
        row = int(min(abs(rate_hz) / self.step_hz, len(self.power) - 2))
        reach = int(row * LINE_HALF_WIDTH) + 1
        near = slice(max(row - reach, 0), row + reach + 2)
        top = near.start + int((self.power[near, band] * ~self.taken[near]).argmax())
        first = max(top - 1, 0)
        powers = self.power[first : top + 2, band].tolist()
        centre = first + sum(place * power for place, power in enumerate(powers)) / (sum(powers) + 1e-30)
        return centre * self.step_hz, powers[top - first] / float(self.floor[top, band])

    def without(self, rates_hz: Floats, half_widths_hz: Floats | float) -> Modulation:
        """A copy in which the lines at these rates are taken. Each is as wide as the window makes it, and this more."""
        centres, count = np.abs(rates_hz) / self.step_hz, len(self.taken)
        reach = half_widths_hz / self.step_hz + MAIN_LOBE
        starts, ends = (np.clip(np.ceil(centres + side * reach), 0, count).astype(int).ravel() for side in (-1, 1))
        inside = np.cumsum(np.bincount(starts, minlength=count + 1) - np.bincount(ends, minlength=count + 1))
        return replace(self, taken=self.taken | (inside[:-1] > 0))


@dataclass(frozen=True, eq=False)
class BandSpectra:
    """The envelope spectra of bands of one width, with a row per band. The fields are those of `Modulation`."""

    bands_hz: Floats
    variances: Floats
    power: Floats
    floor: Floats


def band_spectra(level: Envelopes, step_hz: float, highest_hz: float, shaft_hz: float) -> BandSpectra:
    """Up to `highest_hz`. A rough `shaft_hz` will do."""
    power = _power(level, step_hz, int(highest_hz / step_hz) + 2)
    floor = noise_floor(power, max(32, int(shaft_hz / step_hz))) + np.float32(1e-12)
    return BandSpectra(level.bands_hz, np.vecdot(level.energy, level.energy) / level.energy.shape[1] - 1, power, floor)


def modulation_of(spectra: Sequence[BandSpectra], step_hz: float, shaft_hz: float) -> Modulation:
    rows = [(each.bands_hz, each.variances, each.power, each.floor) for each in spectra]
    bands_hz, variances, power, floor = map(np.concatenate, zip(*rows, strict=True))
    weights = np.interp(bands_hz.mean(axis=1) / shaft_hz, TONAL_ORDERS, [TONAL_WEIGHT, 1]).astype(np.float32)
    return Modulation.of(step_hz, bands_hz, weights, variances, power.T, floor.T)


def lines_as_modulation(power: Floats, step_hz: float) -> Modulation:
    """Any power spectrum as a single band, whose depths are its lines' RMS, so that families can be sought in it."""
    column = power.astype(np.float32)[:, None]
    floor = noise_floor(column[:, 0], max(32, len(power) // 40))[:, None] + np.float32(1e-12)
    whole_hz = np.array([[0.0, len(power) * step_hz]])
    return Modulation.of(step_hz, whole_hz, np.ones(1, np.float32), np.ones(1), column, floor)


def _running_sums(rows: Floats) -> Floats:
    """As `cumsum` down the rows, which it spoils, but five times as fast: each stride of rows is a matrix product."""
    strides, summing = rows.reshape(-1, _STRIDE, rows.shape[1]), np.tri(_STRIDE, dtype=np.float32)
    strides[1:, 0] += np.cumsum(summing[-1] @ strides[:-1], axis=0)
    return (summing @ strides).reshape(rows.shape)


def _power(level: Envelopes, step_hz: float, rates: int) -> Floats:
    length = round(1 / (level.step_s * step_hz))
    window = taper(level.energy.shape[1], 0.1)
    window *= 2 / np.sqrt(length * (window @ window))
    bands, points = level.energy.shape
    padded = blank_rows(bands, length, np.float32)
    np.subtract(level.energy, 1, out=padded[:bands, :points])
    padded[:bands, :points] *= window
    spectra = fft.rfft(padded, overwrite_x=True)[:bands, :rates]
    power = np.zeros((bands, rates), np.float32)  # a narrow band's envelope has nothing above its width
    np.square(np.abs(spectra), out=power[:, : spectra.shape[1]])
    return power
