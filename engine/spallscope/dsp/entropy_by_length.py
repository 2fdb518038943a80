"""The multi-scale permutation entropy of every opening stretch of a signal, for every m, in one pass.

A prefix's coarse series is a prefix of the coarse series, so the entropy is updated as each pattern arrives.
Results are packed: one row per m, holding for each scale in turn a value per number of coarse samples.
"""

import math
from functools import lru_cache

import numpy as np

from spallscope.arrays import Floats, Integers, read_only
from spallscope.dsp.entropy import coarse_grain, lengthen_patterns, n_log_n
from spallscope.dsp.kernel import kernel

SCALES = 12
DIMENSIONS = range(3, 9)
SHORTEST, LONGEST = 128, 4096


def entropy_by_length(signal: Floats) -> Floats:
    """The packed entropies of a signal of at most `LONGEST` samples, as `kernel_input` gives it."""
    packed = np.empty((len(DIMENSIONS), int(np.sum(_sizes(len(signal))))))
    _running_entropies(signal, *_tables(), packed)
    return packed


@lru_cache(maxsize=4)
def places_by_length(samples: int) -> Integers:
    """For each scale, and each length from `SHORTEST` to `samples`, where its entropy lies in a packed row."""
    sizes = _sizes(samples)
    within = np.arange(SHORTEST, samples + 1) // np.arange(1, SCALES + 1)[:, None]
    return read_only(((np.cumsum(sizes) - sizes)[:, None] + within).astype(np.uint16))


def _sizes(samples: int) -> Integers:
    return samples // np.arange(1, SCALES + 1) + 1


@lru_cache(maxsize=1)
def _tables() -> tuple[Floats, Floats]:
    """What one more occurrence adds to n ln n, and 1/n, by n."""
    return np.diff(n_log_n()), 1 / np.maximum(np.arange(LONGEST + 1), 1)


@kernel
def _running_entropies(signal: Floats, growth: Floats, inverse: Floats, packed: Floats) -> None:
    means = np.empty(len(signal))
    smaller, codes = np.empty(len(signal), np.uint16), np.empty(len(signal), np.uint16)
    counts = np.zeros(1 << 16, np.uint16)
    offset = 0
    for scale in range(1, SCALES + 1):
        length = coarse_grain(signal, scale, means)
        for place in range(length):
            smaller[place] = codes[place] = 0
        patterns = 1
        for m in range(2, len(packed) + 3):
            lengthen_patterns(means[:length], m - 1, patterns, smaller, codes)
            patterns *= m
            if m < 3:
                continue
            row, found = packed[m - 3, offset : offset + length + 1], codes[m - 1 : length]
            for place in range(m):
                row[place] = 0.0
            entropies, unit, summed = row[m:], 1 / math.log(patterns), 0.0
            for place in range(len(found)):
                count = counts[found[place]]
                counts[found[place]] = count + 1
                summed += growth[place] - growth[count]
                entropies[place] = summed * inverse[place + 1] * unit
            if patterns < 16 * len(found):
                for code in range(patterns):
                    counts[code] = 0
            else:
                for place in range(len(found)):
                    counts[found[place]] = 0
        offset += length + 1
