"""Stretches of a signal at a lower sampling rate."""

import math
from fractions import Fraction

import numpy as np

from spallscope.arrays import Floats, Integers

SAME_RATE = 0.005  # rates this close differ by the rounding of a clock column
MARGIN = 48  # output samples on each side, tapered so that the transform sees no jump


def same_rate(one_hz: float, other_hz: float) -> bool:
    return abs(one_hz / other_hz - 1) <= SAME_RATE


def rate_ratio(fs_hz: float, to_hz: float) -> Fraction:
    """Input samples per output sample, to within `SAME_RATE`."""
    return Fraction(1) if same_rate(fs_hz, to_hz) else Fraction(fs_hz / to_hz).limit_denominator(128)


def resampled_length(samples: int, fs_hz: float, to_hz: float) -> int:
    return int(samples / rate_ratio(fs_hz, to_hz))


def resampled_stretches(samples: Floats, fs_hz: float, to_hz: float, starts: Integers, length: int) -> Floats:
    """Rows of `length` samples at `to_hz`. The starts ascend, and count samples at that rate too.

    Only what is asked for is read, so the cost does not grow with the signal. The low-pass is ideal: a filter's
    roll-off would change the entropy, and tell resampled recordings from the rest.
    """
    ratio = rate_ratio(fs_hz, to_hz)
    rows = []
    for run in np.split(starts, np.flatnonzero(np.diff(starts) > length) + 1):  # those that overlap share a transform
        first, end = int(run[0]), int(run[-1]) + length
        stretch = samples[first:end] if ratio == 1 else _resample(samples, ratio, first, end)
        rows += [stretch[start : start + length] for start in run - first]
    return np.array(rows, dtype=np.float64)


def _resample(samples: Floats, ratio: Fraction, first: int, end: int) -> Floats:
    taken, given = ratio.numerator, ratio.denominator
    # The two grids share a sample once a period, so the transform spans whole periods.
    opening, closing = (first - MARGIN) // given, math.ceil((end + MARGIN) / given)
    start, stop = opening * taken, closing * taken
    inside = samples[max(start, 0) : stop].astype(np.float64)
    mean = inside.mean()
    padded = np.pad(inside - mean, (max(-start, 0), max(stop - len(samples), 0)), mode="reflect")
    taper = np.sin(np.linspace(0, np.pi / 2, int(MARGIN * ratio))) ** 2
    padded[: len(taper)] *= taper
    padded[-len(taper) :] *= taper[::-1]
    periods = _smooth_number(closing - opening)
    spectrum = np.fft.rfft(padded, periods * taken)
    skipped = first - opening * given
    return np.fft.irfft(spectrum, periods * given)[skipped : skipped + end - first] / float(ratio) + mean


def _smooth_number(least: int) -> int:
    """The next number with small prime factors only, for a fast transform."""
    return min(odd << ((least - 1) // odd).bit_length() for odd in (1, 3, 5, 9, 15, 25, 27, 45))
