"""The multi-scale permutation entropy of every opening stretch of a signal, for every m, in one pass.

A prefix's coarse series is a prefix of the coarse series, so the entropy is updated as each pattern arrives.
Results are packed: one row per m, holding for each scale in turn a value per number of coarse samples.
"""

import math
from functools import lru_cache

import numpy as np

from spallscope.arrays import Floats, Integers, read_only
from spallscope.dsp.entropy import LANES, UNIT, clear_counts, coarse_grain, growth, lengthen_patterns
from spallscope.dsp.kernel import kernel

SCALES = 12
DIMENSIONS = range(3, 9)
PATTERNS = math.factorial(DIMENSIONS[-1])
SHORTEST, LONGEST = 128, 4096


def entropy_by_length(signal: Floats) -> Floats:
    """The packed entropies of a signal of at most `LONGEST` samples, as `kernel_input` gives it."""
    packed = np.empty((len(DIMENSIONS), int(np.sum(_sizes(len(signal))))))
    _running_entropies(signal, growth(), _inverses(), packed)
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
def _inverses() -> Floats:
    return 1 / np.maximum(np.arange(LONGEST + 1), 1)


@kernel
def _running_entropies(signal: Floats, gains: Integers, inverse: Floats, packed: Floats) -> None:
    room = len(signal) + LANES
    means, smaller, codes = np.zeros(room), np.empty(room, np.uint16), np.empty(room, np.uint16)
    sums, counts = np.empty(room), np.zeros(PATTERNS, np.uint32)
    offset = 0
    for scale in range(1, SCALES + 1):
        length = coarse_grain(signal, scale, sums, means)
        patterns = np.int64(1)  # a literal would have its callee compiled a second time
        for m in range(2, len(packed) + 3):
            lengthen_patterns(means, length, m - 1, patterns, smaller, codes)
            patterns *= m
            if m < 3:
                continue
            row, found = packed[m - 3, offset : offset + length + 1], codes[m - 1 : length]
            for place in range(m):
                row[place] = 0.0
            entropies, unit, summed = row[m:], UNIT / math.log(patterns), 0
            for place in range(len(found)):
                count = counts[found[place]]
                counts[found[place]] = count + 1
                summed += gains[place] - gains[count]
                entropies[place] = summed * inverse[place + 1] * unit
            clear_counts(counts, patterns, found)
        offset += length + 1
