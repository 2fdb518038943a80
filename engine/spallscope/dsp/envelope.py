"""Squared envelopes of a signal in many bands, all from one FFT of the record."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from spallscope.arrays import Floats, Scalar
from spallscope.dsp.floor import between_blocks, in_blocks, noise_floor
from spallscope.parallel import cached

FADE = 0.04  # of the record, at each end
NOISE_CEILING = 5.0  # times the floor: noise passes it in under 1% of bins
COMB_SPAN = 7  # impact rates: a comb of lines that fills most of them is no lone tone
DYNAMIC_RANGE = 1e-7  # below this share of the highest floor lies only rounding
RESONANCES = 2
KNOCKS, KNOCK_PARTS = 3, 32  # what stands out in only three of 32 parts of a record is a knock
BANDS_PER_LEVEL = 15  # resonances widen with frequency, so narrow bands are needed only low down


@dataclass(frozen=True, eq=False)
class Whitened:
    """A record's spectrum with its floor made flat and its lone tones cut down."""

    spectrum: NDArray[np.complex64]
    fs_hz: float
    step_hz: float
    filled: float  # the share of the transform's length that the record fills
    floor: Floats  # of the power before whitening
    prominence: Floats  # that power over its floor
    bin_rms: float  # of the signal, in its own unit, for a power of 1 in one bin

    @property
    def top_hz(self) -> float:
        return len(self.spectrum) * self.step_hz

    @property
    def whole_rms(self) -> float:
        """Of the signal, in its own unit, tones and all."""
        return self.bin_rms * float(self.floor @ self.prominence) ** 0.5

    def rms(self, band_hz: tuple[float, float]) -> float:
        """Of the signal in a band, in its own unit, without the lone tones."""
        low, high = (min(round(hz / self.step_hz), len(self.spectrum) - 1) for hz in band_hz)
        return self.bin_rms * max(float(self._power_below[high] - self._power_below[low]), 0.0) ** 0.5

    @cached
    def _power_below(self) -> Floats:
        return np.cumsum(np.abs(self.spectrum) ** 2 * self.floor, dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Bands:
    """Bands of one width."""

    lows_hz: Floats
    width_hz: float
    flat: bool = True  # whitened, or left with the spectrum's own shape


@dataclass(frozen=True, eq=False)
class Envelopes:
    """Squared envelopes, one row per band, each with a mean of 1."""

    bands_hz: Floats  # (bands, 2)
    energy: Floats  # (bands, time)
    step_s: float
    flat: bool


def taper(length: int, fade: float) -> Floats:
    """A window that is flat but for a raised-cosine fade over this share of each end."""
    window = np.ones(length, dtype=np.float32)
    edge = max(1, int(length * fade))
    window[:edge] = np.sin((np.arange(edge, dtype=np.float32) + 0.5) * (np.pi / 2 / edge)) ** 2
    window[-edge:] = window[:edge][::-1]
    return window


def blank_rows(rows: int, length: int, dtype: type[Scalar]) -> NDArray[Scalar]:
    """Room for rows that are to be transformed. The FFT takes four at once, and is much slower on those left over."""
    return np.zeros((rows if rows % 4 == 1 else -(-rows // 4) * 4, length), dtype)


def centred_and_scaled(samples: Floats) -> tuple[Floats, float]:
    """A float32 copy without the mean, whose squares cannot overflow; and the peak that it was divided by."""
    mean = samples.mean()
    peak = float(max(samples.max() - mean, mean - samples.min())) or 1.0
    centred = samples - mean
    centred /= peak
    return centred.astype(np.float32, copy=False), peak


def whiten(samples: Floats, fs_hz: float, *, impact_hz: float) -> Whitened:
    """Give every frequency an equal say, so that a weak resonance counts as much as a loud hum.

    Impacts that repeat at up to `impact_hz` make a long comb of lines, whereas a gear mesh or a drive's carrier
    makes a few. So each line is cut down to the level of the comb around it, or to the noise if there is none.
    """
    scaled, peak = centred_and_scaled(samples)
    scaled *= taper(len(samples), FADE)
    length = fft.next_fast_len(len(samples), real=True)
    spectrum = fft.rfft(scaled, length)
    step_hz = fs_hz / length
    power = np.abs(spectrum) ** 2
    block = int(np.clip(impact_hz / step_hz, min(32, len(power)), max(32, len(power) // 8)))
    block = min(block, len(power))
    floor = noise_floor(power, max(block // 2, 32))
    floor = np.maximum(floor, DYNAMIC_RANGE * floor.max() + 1e-20)
    prominence = power / floor
    tallest = np.pad(in_blocks(prominence, block).max(axis=1), COMB_SPAN // 2, mode="constant")
    comb = np.median(sliding_window_view(tallest, COMB_SPAN), axis=1)
    ceiling = between_blocks(np.maximum(comb, NOISE_CEILING), block, len(power))
    spectrum *= 1 / np.sqrt(np.maximum(floor, power / ceiling))
    return Whitened(
        spectrum, fs_hz, step_hz, len(samples) / length, floor, prominence, peak * (2 / length / len(samples)) ** 0.5
    )


def band_levels(top_hz: float, narrowest_hz: float) -> Iterator[Bands]:
    """The whole range, then halves, quarters and so on, each overlapping the next by half."""
    parts = 1
    while parts == 1 or top_hz / parts >= narrowest_hz:
        width_hz = top_hz / parts
        yield Bands(np.arange(min(2 * parts - 1, BANDS_PER_LEVEL)) * width_hz / 2, width_hz)
        parts *= 2


def resonant_bands(whitened: Whitened, width_hz: float) -> Bands:
    """Bands around the humps that stand highest over their surroundings. Whitening would squander their lead."""
    block = max(int(width_hz / 8 / whitened.step_hz), 1)
    levels = np.log(in_blocks(whitened.floor, block).mean(axis=1))
    around = sliding_window_view(np.pad(levels, 8, mode="edge"), 17)
    rise = levels - np.maximum(around[:, :8].min(axis=1), around[:, 9:].min(axis=1))
    rise[levels < around[:, 4:13].max(axis=1)] = 0
    humps = [hump for hump in np.argsort(-rise)[:RESONANCES].tolist() if rise[hump] > np.log(1.5)]
    return Bands((np.array(humps) + 0.5) * block * whitened.step_hz - width_hz / 2, width_hz, flat=False)


def demodulate(
    whitened: Whitened, layout: Bands, *, highest_rate_hz: float = 0.0, oversampling: float = 1.0
) -> Envelopes:
    """The squared envelope of each band, without the faded ends, and free of aliasing up to `highest_rate_hz`."""
    bins = len(whitened.spectrum)
    width = min(max(int(layout.width_hz / whitened.step_hz), 1), bins)
    starts = np.clip((layout.lows_hz / whitened.step_hz).astype(int), 0, bins - width)
    rate_bins = min(int(highest_rate_hz / whitened.step_hz), width) + 2
    length = fft.next_fast_len(max(width + rate_bins, int(2 * oversampling * rate_bins)), real=True)
    bands = blank_rows(len(starts), length, np.complex64)
    for band, start in zip(bands, starts, strict=False):
        band[:width] = whitened.spectrum[start : start + width]
        if not layout.flat:
            floor = whitened.floor[start : start + width]
            band[:width] *= np.sqrt(floor / floor.max())
    filled = length * whitened.filled
    analytic = fft.ifft(bands, overwrite_x=True)[: len(starts), int(filled * FADE) : int(filled * (1 - FADE)) + 1]
    energy = np.abs(analytic)
    energy *= energy
    _cap_knocks(energy)
    energy *= 1 / (energy.mean(axis=1, keepdims=True) + np.float32(1e-30))
    bands_hz = np.minimum(np.stack([starts, starts + width], axis=1) * whitened.step_hz, whitened.fs_hz / 2)
    return Envelopes(bands_hz, energy, 1 / (length * whitened.step_hz), layout.flat)


def _cap_knocks(energy: Floats) -> None:
    """In place. A knock that is lost in the whole signal can still hold most of a quiet band's energy."""
    if energy.shape[1] >= KNOCK_PARTS:
        peaks = np.sort(in_blocks(energy, energy.shape[1] // KNOCK_PARTS).max(axis=2))
        for row in np.flatnonzero(peaks[:, -1] > 2 * peaks[:, -1 - KNOCKS]).tolist():
            np.minimum(energy[row], 2 * peaks[row, -1 - KNOCKS], out=energy[row])
