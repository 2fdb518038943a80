"""How deeply each band's energy is modulated at each rate.

Depth is a line's amplitude in the spectrum of a squared envelope whose mean is 1. It is 2 at every harmonic when all
of a band's energy comes in sharp, regular impacts, and in general twice the share that does. Unlike a line's height
above the noise, it does not grow with the length of the record.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from spallscope.arrays import Floats, Integers
from spallscope.dsp.envelope import Envelopes, blank_rows, taper
from spallscope.dsp.floor import noise_floor

LINE_HALF_WIDTH = 0.002  # of its frequency: slip wanders, so a bearing's line is never sharp
TONAL_ORDERS = (25, 75)
NOISE_MARGIN = 2.0  # noise amplitudes taken off every depth, so that the best of many bands is not luck


@dataclass(frozen=True, eq=False)
class Modulation:
    """Each array has a row per rate and a column per band."""

    step_hz: float
    bands_hz: Floats
    band_weights: Floats  # already applied to the depths
    power: Floats  # a line's bins add up to its depth squared
    floor: Floats
    depth: Floats  # a lower bound, for a line between this rate and the next; the last row is zero

    @property
    def highest_hz(self) -> float:
        return (len(self.depth) - 2) * self.step_hz

    @property
    def liveliest_wide_band_hz(self) -> tuple[float, float]:
        """The band to show when no line calls for one: of the wider ones, that whose envelope varies most."""
        widths_hz = np.diff(self.bands_hz)[:, 0]
        variance = self.floor.mean(axis=0) * widths_hz * self.band_weights
        return self.band_hz(int(np.argmax(variance * (widths_hz > widths_hz.max() / 5))))

    def band_hz(self, band: int) -> tuple[float, float]:
        low_hz, high_hz = self.bands_hz[band].tolist()
        return low_hz, high_hz

    def rows(self, rates_hz: Floats) -> Integers:
        return np.minimum(np.abs(rates_hz) / self.step_hz, len(self.depth) - 1).astype(np.intp)

    def depths(self, rates_hz: Floats, band: int) -> Floats:
        return self.depth[self.rows(rates_hz), band]

    def peak(self, rate_hz: float, band: int) -> tuple[float, float]:
        """The frequency of the line nearest a rate, and its power over the noise floor."""
        row = int(min(abs(rate_hz) / self.step_hz, len(self.depth) - 2))
        reach = int(row * LINE_HALF_WIDTH) + 1
        start = max(row - reach, 0)
        top = start + int(self.power[start : row + reach + 2, band].argmax())
        first = max(top - 1, 0)
        powers = self.power[first : top + 2, band].tolist()
        centre = first + sum(place * power for place, power in enumerate(powers)) / (sum(powers) + 1e-30)
        return centre * self.step_hz, powers[top - first] / float(self.floor[top, band])

    def without(self, rates_hz: Floats, half_width: float) -> Modulation:
        """A copy that is blind to the lines at these rates, each this share of its frequency wide on either side."""
        centres = np.abs(rates_hz).ravel() / self.step_hz
        reach = centres * (half_width + LINE_HALF_WIDTH) + 1.0
        edges = np.zeros(len(self.depth) + 1)
        np.add.at(edges, np.clip(np.ceil(centres - 0.5 - reach), 0, len(self.depth)).astype(int), 1)
        np.add.at(edges, np.clip(np.floor(centres + 0.5 + reach), 0, len(self.depth)).astype(int), -1)
        return replace(self, depth=self.depth * (np.cumsum(edges[:-1]) == 0)[:, None])


def measure_modulation(levels: Sequence[Envelopes], step_hz: float, highest_hz: float, shaft_hz: float) -> Modulation:
    """The envelope spectra of all bands up to `highest_hz`. A rough `shaft_hz` will do."""
    bands_hz = np.concatenate([level.bands_hz for level in levels])
    rates = int(highest_hz / step_hz) + 2
    power = np.concatenate([_power(level, step_hz, rates) for level in levels])
    floor = np.ascontiguousarray(noise_floor(power, max(32, int(shaft_hz / step_hz))).T) + np.float32(1e-12)
    power = np.ascontiguousarray(power.T)

    rows = np.arange(rates)
    reach = (rows * LINE_HALF_WIDTH).astype(int)
    excess = np.cumsum(power - floor, axis=0)
    depth = excess[np.minimum(rows + reach + 1, rates - 1)] - excess[np.maximum(rows - reach - 1, 0)]
    np.sqrt(np.maximum(depth, 0, out=depth), out=depth)
    depth -= np.sqrt(floor * (NOISE_MARGIN**2 * np.sqrt(reach + 1.0, dtype=np.float32))[:, None])
    np.maximum(depth, 0, out=depth)
    depth[-1] = 0
    # Low bands are full of the machine's own tones, from slots, teeth and blades, whose beats pass for modulation.
    weights = np.interp(bands_hz.mean(axis=1) / shaft_hz, TONAL_ORDERS, [0.65, 1]).astype(np.float32)
    depth *= weights
    return Modulation(step_hz, bands_hz, weights, power, floor, depth)


def _power(level: Envelopes, step_hz: float, rates: int) -> Floats:
    length = round(1 / (level.step_s * step_hz))
    window = taper(level.energy.shape[1], 0.1)
    window *= 2 / np.sqrt(length * (window @ window))
    bands, points = level.energy.shape
    padded = blank_rows(bands, length, np.float32)
    np.subtract(level.energy, 1, out=padded[:bands, :points])
    padded[:bands, :points] *= window
    spectra = fft.rfft(padded, overwrite_x=True)[:bands, :rates]
    return spectra.real**2 + spectra.imag**2
