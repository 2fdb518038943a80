"""Multi-scale permutation entropy (Bandt and Pompe 2002; Aziz and Arif 2005)."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numba import uint64
from numpy.typing import ArrayLike, NDArray

from spallscope.arrays import Floats, Integers, read_only
from spallscope.dsp.kernel import kernel, kernel_input, whole_number
from spallscope.errors import InputError
from spallscope.progress import SILENT, Progress

LARGEST_M = 10
MOST_SCALES = 128  # beyond this numpy sums a block in another order, which would break ties differently
CHUNK_SAMPLES = 1 << 21  # between checks for cancellation
TABLED_COUNTS = 8192
UNIT = 2.0**-44  # n ln n is summed in whole numbers of this: faster than floats, and exact in any order
LANES = 64  # loops run on to a multiple of this, into spare room, which costs less than their scalar tails


def multiscale_permutation_entropy(
    x: ArrayLike, m: int = 6, scales: int = 12, delay: int = 1, *, progress: Progress = SILENT
) -> Floats:
    """How unpredictable the order of `m` samples, `delay` apart, is in the means of 1, 2, ... `scales` samples.

    Maps (..., n) to (..., scales). Values are divided by ln m!, so they run from 0 (monotonic) to 1 (every order
    equally likely). Of two equal samples the earlier ranks lower.

    >>> multiscale_permutation_entropy([4, 7, 9, 10, 6, 11, 3], m=3, scales=1).round(3)
    array([0.589])
    """
    signals = kernel_input(x)
    m = whole_number(m, "embedding dimension m", 2, LARGEST_M)
    scales = whole_number(scales, "number of scales", 1, MOST_SCALES)
    delay = whole_number(delay, "delay", 1)
    length, needed = signals.shape[-1], shortest_signal(m, scales, delay)
    if length < needed:
        raise InputError(
            f"The signal is too short: m = {m} with {scales} scales and delay {delay} needs {needed} samples, "
            f"not {length}."
        )
    rows = signals.reshape(-1, length)
    entropy = np.empty((len(rows), scales))
    patterns = math.factorial(m)
    room = (length // LANES + 2) * LANES
    series, codes = _aligned_pair(room, np.float64), _aligned_pair(room, np.uint16 if patterns < 1 << 16 else np.uint32)
    step = max(1, CHUNK_SAMPLES // length)
    for first in range(0, len(rows), step):
        progress.report(first / len(rows))
        chunk = slice(first, first + step)
        _entropies(rows[chunk], m, patterns, delay, series, codes, growth(), entropy[chunk])
    return entropy.reshape(*signals.shape[:-1], scales)


def shortest_signal(m: int, scales: int, delay: int = 1) -> int:
    """The fewest samples that hold one pattern at the coarsest scale."""
    return scales * ((m - 1) * delay + 1)


@lru_cache(maxsize=1)
def growth() -> Integers:
    """What one more occurrence adds to n ln n, by n, in `UNIT`s."""
    counts = np.arange(TABLED_COUNTS + 1.0)
    return read_only(np.diff(np.rint(counts * np.log(np.maximum(counts, 1)) / UNIT).astype(np.int64)))


def _aligned_pair(length: int, kind: type[np.generic]) -> NDArray[Any]:
    """Two rows of zeros that begin on a cache line, so that no vector store straddles two."""
    spare = np.zeros(2 * length + 64, kind)
    first = -spare.__array_interface__["data"][0] % 64 // spare.itemsize
    return spare[first : first + 2 * length].reshape(2, length)


@kernel
def _sum_eights(x: Floats, sums: Floats) -> None:
    for at in range(len(x) - 7):
        sums[at] = ((x[at] + x[at + 1]) + (x[at + 2] + x[at + 3])) + ((x[at + 4] + x[at + 5]) + (x[at + 6] + x[at + 7]))


@kernel
def coarse_grain(x: Floats, scale: int, sums: Floats, means: Floats) -> int:
    """Write the means of `scale` samples and return how many there are. Scales must come in turn, from 1.

    Real data is quantised, so rounding decides ties, and the sums are made in numpy's order: eight running sums
    joined as a tree, then the rest one by one. `sums` keeps the sum that starts at every sample, not only at each
    block, because that vectorises, and the next scale need only add a sample to it.
    """
    count = len(x) // scale
    if scale == 1:
        for at in range(count):
            sums[at] = means[at] = x[at]
        return count
    if scale == 8:
        _sum_eights(x, sums)
    elif scale % 8:
        last = x[scale - 1 :]
        for at in range(len(last)):
            sums[at] += last[at]
    else:
        for at in range(len(x) - scale + 8):
            sums[at] = x[at]
        for lap in range(8, scale, 8):
            for at in range(len(x) - scale + 8):
                sums[at] += x[at + lap]
        _sum_eights(sums[: len(x) - scale + 8], sums)
    for block in range(count):
        means[block] = sums[uint64(block * scale)]
    for block in range(count):
        means[block] /= scale
    return count


@kernel
def lengthen_patterns(series: Floats, length: int, reach: int, weight: int, smaller: Integers, codes: Integers) -> None:
    """Turn the Lehmer codes of all patterns into those of patterns one sample longer; a weight of 1 begins anew.

    `smaller` counts each sample's smaller successors, up to the one `reach` away, and `codes` is indexed by a
    pattern's last sample. A pattern's code is that of its tail plus its first sample's count times a factorial, so
    each pair of samples is compared once, whatever m is. The arrays need room for `LANES` more than `length`.
    """
    later, ending, steps = series[reach:], codes[reach:], (length - reach + LANES - 1) // LANES * LANES
    if weight == 1:
        for first in range(steps):
            smaller[first] = ending[first] = later[first] < series[first]
    else:
        for first in range(steps):
            count = smaller[first] + (later[first] < series[first])
            smaller[first] = count
            ending[first] += count * weight


@kernel
def _lengthen_twice(
    series: Floats, length: int, lag: int, delay: int, weight: int, smaller: Integers, codes: Integers
) -> None:
    """`lengthen_patterns` for this lag and the next, reading the series once."""
    near, far = lag * delay, (lag + 1) * delay
    later, latest, ending = series[near:], series[far:], codes[near:]
    steps = (length - far + LANES - 1) // LANES * LANES
    for first in range(steps):
        count = smaller[first] + (later[first] < series[first])
        smaller[first] = count + (latest[first] < series[first])
        ending[first] += count * weight
    for first in range(steps, length - near):  # patterns too near the end to grow again are still others' tails
        ending[first] += (smaller[first] + (later[first] < series[first])) * weight
    ending, weight = codes[far:], weight * (lag + 1)
    for first in range(steps):
        ending[first] += smaller[first] * weight


@kernel
def clear_counts(counts: Integers, patterns: int, found: Integers) -> None:
    """Where most bins were never hit, clearing only the others is quicker."""
    if patterns < 12 * len(found):
        for code in range(patterns):
            counts[code] = 0
    else:
        for place in range(len(found)):
            counts[found[place]] = 0


@kernel
def _entropies(
    rows: Floats, m: int, patterns: int, delay: int, series: Floats, work: Integers, gains: Integers, out: Floats
) -> None:
    sums, means, smaller, codes = series[0], series[1], work[0], work[1]
    counts, most = np.zeros(patterns, np.uint32), math.log(patterns)
    for row in range(len(rows)):
        for scale in range(1, out.shape[1] + 1):
            length, lag, weight = coarse_grain(rows[row], scale, sums, means), np.int64(1), np.int64(1)
            while lag < m:
                if 1 < lag < m - 1:
                    _lengthen_twice(means, length, lag, delay, weight, smaller, codes)
                    lag, weight = lag + 2, weight * (lag + 1) * (lag + 2)
                else:
                    lengthen_patterns(means, length, lag * delay, weight, smaller, codes)
                    lag, weight = lag + 1, weight * (lag + 1)
            found = codes[(m - 1) * delay : length]
            total, gained, summed = len(found), 0, 0.0  # the sum of n ln n over the patterns
            if total <= TABLED_COUNTS and total < 30 * patterns:
                for place in range(total):
                    count = counts[found[place]]
                    counts[found[place]] = count + 1
                    gained += gains[count]
                summed = gained * UNIT
            else:
                for place in range(total):
                    counts[found[place]] += 1
                for code in range(patterns):
                    if counts[code] > 1:
                        summed += counts[code] * math.log(counts[code])
            clear_counts(counts, patterns, found)
            out[row, scale - 1] = max(0.0, (total * math.log(total) - summed) / (total * most))
