"""Facts about a recording's quality: what the sensor, its cable and the logger did to the signal."""

from __future__ import annotations

import numpy as np

from spallscope.arrays import Floats
from spallscope.dsp.envelope import Whitened
from spallscope.dsp.floor import in_blocks
from spallscope.dsp.speed import MAINS_HZ, MAINS_TOLERANCE
from spallscope.dsp.tones import PLAIN_TONE

RAIL_MARGIN = 0.02  # of the signal's range
FEWEST_AT_RAIL = 8
COUNTED_SAMPLES = 2**14
DRIFT_BLOCK_S = 0.5
DROPOUT_SAMPLES = 32
REFERENCE_HZ = (200.0, 800.0)  # every logger passes these, and every machine has some noise there
CUT_OFF = 10**-3.5  # of the floor there: sound machines fall by up to 15 dB at 4 kHz, and a filter by far more
FLOOR_BLOCKS = 60
CLEAN_BAND = 0.8  # of the range: above it lies every logger's own filter
STEEP_FALL = 20.0  # in power, within a frequency ratio of three
HUMP_WIDTH = 1.3  # a resonance has fallen away by this ratio of frequency, on both sides
SKIRT_HZ = 5.0
RESONANCE_RISE = 1.6  # in power, over both those sides
FLAT = 1.4  # in power, either way: a converter's own noise is flatter than any machine's


def clipped_share(samples: Floats) -> float:
    """The share of samples at a rail. A rail holds more of them than the steps just inside it, as no tail does."""
    low, high = samples.min(), samples.max()
    margin = RAIL_MARGIN * (high - low)
    clipped = 0
    for rail, near in ((high, samples[samples >= high - margin]), (low, samples[samples <= low + margin])):
        at_rail = int(np.count_nonzero(np.abs(near - rail) <= margin / 1000))
        if at_rail >= max(FEWEST_AT_RAIL, 0.4 * len(near)) and high > low:
            clipped += at_rail
    return clipped / len(samples)


def converter_steps(samples: Floats) -> int:
    """How many different values the signal takes, as far as a sample of it shows."""
    return len(np.unique(samples[:: 1 + len(samples) // COUNTED_SAMPLES]))


def drift_rms(samples: Floats, fs_hz: float, shaft_hz: float | None) -> float:
    """The RMS of what moves more slowly than any shaft, as a sensor's bias does after it is powered or heated."""
    block = round(fs_hz * max(DRIFT_BLOCK_S, 2 / shaft_hz if shaft_hz else 0))
    means = in_blocks(samples, max(block, 1)).mean(axis=1, dtype=np.float64)
    return float(means.std()) if len(means) > 1 else 0.0


def dropout_share(samples: Floats) -> float:
    """The share of the time for which the signal stands perfectly still, as when a cable breaks contact."""
    blocks = in_blocks(samples, DROPOUT_SAMPLES)
    suspect = blocks[(blocks[:, 0] == blocks[:, 1]) & (blocks[:, 0] == blocks[:, -1])]
    return np.count_nonzero(np.ptp(suspect, axis=1) == 0) / max(len(blocks), 1)


def true_bandwidth_hz(whitened: Whitened, is_velocity: bool) -> float:
    """Up to where the signal is the machine's. That is half the sampling rate, unless a filter cut it off sooner.

    A filter shows as a floor that falls away for good, or that falls steeply onto the converter's flat noise.
    """
    frequencies_hz, floor = _coarse_floor(whitened)
    low, high = (int(hz / whitened.step_hz) for hz in REFERENCE_HZ)
    if high >= len(whitened.floor):
        return whitened.top_hz
    tilt = (frequencies_hz / np.mean(REFERENCE_HZ)) ** 2 if is_velocity else 1.0
    end = 1 + np.flatnonzero(floor * tilt > CUT_OFF * np.median(whitened.floor[low : high + 1])).max(initial=0)
    clean = np.convolve(floor[: int(CLEAN_BAND * len(floor)) + 3], np.ones(3) / 3, "same")[:-1]
    noise = np.median(clean[2 * len(clean) // 3 :])
    flat = 1 + np.flatnonzero(np.abs(np.log(clean / noise)) > np.log(FLAT)).max(initial=-1)
    if flat and (is_velocity or clean[flat // 3 : flat].max() > STEEP_FALL * noise):
        end = min(end, flat)
    return float(end / len(floor) * whitened.top_hz)


def has_resonance(whitened: Whitened) -> bool:
    """A running machine rings its structure. The noise of electronics lies flat, slopes, or is shaped by filters."""
    frequencies_hz, floor = _coarse_floor(whitened)
    below, above = (np.interp(frequencies_hz * step, frequencies_hz, floor) for step in (1 / HUMP_WIDTH, HUMP_WIDTH))
    return bool((floor > RESONANCE_RISE * np.maximum(below, above))[: int(CLEAN_BAND * len(floor))].any())


def has_tones(whitened: Whitened) -> bool:
    """Whether a plain line stands anywhere but on the harmonics of the mains."""
    bins = np.flatnonzero(whitened.prominence > PLAIN_TONE)
    hz = bins * whitened.step_hz
    off_hz = np.min([np.abs(hz - np.round(hz / mains) * mains) for mains in MAINS_HZ], axis=0)
    hum = off_hz < 2 * whitened.step_hz + 3 * MAINS_TOLERANCE * hz
    # A tall line's skirts are part of it, and what reaches down to 0 Hz is only noise that rises there.
    runs = np.cumsum(np.diff(bins, prepend=0) > max(SKIRT_HZ / whitened.step_hz, 4))
    tallest = np.lexsort((whitened.prominence[bins], runs))[np.flatnonzero(np.diff(runs, append=-1))]
    return bool((~hum[tallest] & (runs[tallest] > 0)).any())


def _coarse_floor(whitened: Whitened) -> tuple[Floats, Floats]:
    block = max(len(whitened.floor) // FLOOR_BLOCKS, 1)
    floor = in_blocks(whitened.floor, block).mean(axis=1, dtype=np.float64)
    return (np.arange(len(floor)) + 0.5) * block * whitened.step_hz, floor
