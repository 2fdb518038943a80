"""Squared envelopes of a signal in many bands, all from one FFT of the record."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from spallscope.arrays import Floats
from spallscope.dsp.floor import between_blocks, in_blocks, noise_floor

FADE = 0.04  # of the record, at each end
NOISE_CEILING = 5.0  # times the floor: noise passes it in under 1% of bins
COMB_SPAN = 11
DYNAMIC_RANGE = 1e-7  # below this share of the highest floor lies only rounding
BANDS_PER_LEVEL = 15  # resonances widen with frequency, so narrow bands are needed only low down


@dataclass(frozen=True, eq=False)
class Whitened:
    """A record's spectrum with its floor made flat and its lone tones cut down."""

    spectrum: NDArray[np.complex64]
    step_hz: float
    filled: float  # the share of the transform's length that the record fills
    floor: Floats  # of the power before whitening
    prominence: Floats  # that power over its floor

    @property
    def top_hz(self) -> float:
        return len(self.spectrum) * self.step_hz


@dataclass(frozen=True, eq=False)
class Envelopes:
    """Squared envelopes, one row per band, each with a mean of 1."""

    bands_hz: Floats  # (bands, 2)
    energy: Floats  # (bands, time)
    step_s: float


def taper(length: int, fade: float) -> Floats:
    """A window that is flat but for a raised-cosine fade over this share of each end."""
    window = np.ones(length, dtype=np.float32)
    edge = max(1, int(length * fade))
    window[:edge] = np.sin(np.pi / 2 * (np.arange(edge) + 0.5) / edge) ** 2
    window[-edge:] = window[:edge][::-1]
    return window


def whiten(samples: Floats, fs_hz: float, *, impact_hz: float) -> Whitened:
    """Give every frequency an equal say, so that a weak resonance counts as much as a loud hum.

    Impacts that repeat at up to `impact_hz` make a long comb of lines, whereas a gear mesh or a drive's carrier
    makes a few. So each line is cut down to the level of the comb around it, or to the noise if there is none.
    """
    centred = samples - samples.mean()
    scaled = (centred / (np.abs(centred).max() or 1.0)).astype(np.float32)
    length = fft.next_fast_len(len(samples), real=True)
    spectrum = fft.rfft(scaled * taper(len(samples), FADE), length)
    step_hz = fs_hz / length
    power = spectrum.real**2 + spectrum.imag**2
    block = int(np.clip(impact_hz / step_hz, min(32, len(power)), max(32, len(power) // 8)))
    block = min(block, len(power))
    floor = noise_floor(power, max(block // 2, 32))
    floor = np.maximum(floor, DYNAMIC_RANGE * floor.max() + 1e-20)
    prominence = power / floor
    tallest = np.pad(in_blocks(prominence, block).max(axis=1), COMB_SPAN // 2, mode="constant")
    comb = np.median(sliding_window_view(tallest, COMB_SPAN), axis=1)
    ceiling = between_blocks(np.maximum(comb, NOISE_CEILING), block, len(power))
    spectrum /= np.sqrt(np.maximum(floor, power / ceiling))
    return Whitened(spectrum, step_hz, len(samples) / length, floor, prominence)


def band_levels(top_hz: float, narrowest_hz: float) -> Iterator[tuple[float, Floats]]:
    """Each level's band width and lower edges: the whole range, then halves, each overlapping the next by half."""
    parts = 1
    while parts == 1 or top_hz / parts >= narrowest_hz:
        width_hz = top_hz / parts
        yield width_hz, np.arange(min(2 * parts - 1, BANDS_PER_LEVEL)) * width_hz / 2
        parts *= 2


def demodulate(whitened: Whitened, lows_hz: Floats, width_hz: float, *, highest_rate_hz: float = 0.0) -> Envelopes:
    """The squared envelope of each band, without the faded ends, and free of aliasing up to `highest_rate_hz`."""
    bins = len(whitened.spectrum)
    width = int(np.clip(width_hz / whitened.step_hz, 1, bins))
    starts = np.clip((lows_hz / whitened.step_hz).astype(int), 0, bins - width)
    rate_bins = int(highest_rate_hz / whitened.step_hz) + 2
    length = fft.next_fast_len(max(width, rate_bins) + rate_bins, real=True)
    bands = np.zeros((len(starts), length), dtype=np.complex64)
    for band, start in zip(bands, starts, strict=True):
        band[:width] = whitened.spectrum[start : start + width]
    filled = length * whitened.filled
    analytic = fft.ifft(bands, overwrite_x=True)[:, int(filled * FADE) : int(filled * (1 - FADE)) + 1]
    energy = analytic.real**2 + analytic.imag**2
    energy /= energy.mean(axis=1, keepdims=True) + np.float32(1e-30)
    bands_hz = np.stack([starts, starts + width], axis=1) * whitened.step_hz
    return Envelopes(bands_hz, energy, 1 / (length * whitened.step_hz))
