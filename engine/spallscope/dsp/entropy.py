"""Multi-scale permutation entropy (Bandt and Pompe 2002; Aziz and Arif 2005)."""

import math
from functools import lru_cache

import numpy as np
from numba import njit, uint64
from numpy.typing import ArrayLike

from spallscope.arrays import Floats, Integers, read_only
from spallscope.dsp.kernel import kernel, kernel_input, whole_number
from spallscope.errors import InputError
from spallscope.progress import SILENT, Progress

LARGEST_M = 10
MOST_SCALES = 128  # beyond this numpy sums a block in another order, which would break ties differently
CHUNK_SAMPLES = 1 << 21  # between checks for cancellation
TABLED_COUNTS = 8192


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
    codes = np.empty((2, length), np.uint16 if patterns < 1 << 16 else np.uint32)
    step = max(1, CHUNK_SAMPLES // length)
    for first in range(0, len(rows), step):
        progress.report(first / len(rows))
        _entropies(rows[first : first + step], m, patterns, delay, codes, n_log_n(), entropy[first : first + step])
    return entropy.reshape(*signals.shape[:-1], scales)


def shortest_signal(m: int, scales: int, delay: int = 1) -> int:
    """The fewest samples that hold one pattern at the coarsest scale."""
    return scales * ((m - 1) * delay + 1)


@lru_cache(maxsize=1)
def n_log_n() -> Floats:
    counts = np.arange(TABLED_COUNTS + 1.0)
    return read_only(counts * np.log(np.maximum(counts, 1)))


@njit(inline="always")
def _eight(x: Floats, at: int, step: int) -> float:
    return ((x[at] + x[at + step]) + (x[at + uint64(2) * step] + x[at + uint64(3) * step])) + (
        (x[at + uint64(4) * step] + x[at + uint64(5) * step]) + (x[at + uint64(6) * step] + x[at + uint64(7) * step])
    )


@njit(forceinline=True, error_model="numpy")
def _block_sums(x: Floats, scale: int, sums: Floats) -> None:
    """For up to 15 samples a block, in numpy's order: the first eight as a tree, and the rest one by one."""
    size = uint64(scale)
    for block in range(uint64(len(x)) // size):
        at = block * size
        total = _eight(x, at, uint64(1)) if scale >= 8 else x[at]
        for offset in range(uint64(8 if scale >= 8 else 1), size):
            total += x[at + offset]
        sums[block] = total


@kernel
def coarse_grain(x: Floats, scale: int, means: Floats) -> int:
    """Write the means of `scale` samples, rounded exactly as numpy's are, and return how many there are."""
    count = len(x) // scale
    # A constant block size lets the compiler unroll the sum.
    if scale == 1:
        _block_sums(x, np.int64(1), means)
        return count
    if scale == 2:
        _block_sums(x, np.int64(2), means)
    elif scale == 3:
        _block_sums(x, np.int64(3), means)
    elif scale == 4:
        _block_sums(x, np.int64(4), means)
    elif scale == 5:
        _block_sums(x, np.int64(5), means)
    elif scale == 6:
        _block_sums(x, np.int64(6), means)
    elif scale == 7:
        _block_sums(x, np.int64(7), means)
    elif scale == 8:
        _block_sums(x, np.int64(8), means)
    elif scale == 9:
        _block_sums(x, np.int64(9), means)
    elif scale == 10:
        _block_sums(x, np.int64(10), means)
    elif scale == 11:
        _block_sums(x, np.int64(11), means)
    elif scale == 12:
        _block_sums(x, np.int64(12), means)
    else:
        for block in range(count):
            at, whole = block * scale, scale - scale % 8
            for lane in range(8):  # numpy keeps eight running sums; the output's unused tail holds them here
                means[count + lane] = x[at + lane]
                for offset in range(8 + lane, whole, 8):
                    means[count + lane] += x[at + offset]
            means[block] = _eight(means, uint64(count), uint64(1))
            for offset in range(whole, scale):
                means[block] += x[at + offset]
    for block in range(count):
        means[block] /= scale
    return count


@kernel
def lengthen_patterns(series: Floats, reach: int, weight: int, smaller: Integers, codes: Integers) -> None:
    """Turn the Lehmer codes of all patterns into those of patterns one sample longer.

    `smaller` counts each sample's smaller successors, up to the one `reach` away, and `codes` is indexed by a
    pattern's last sample. A pattern's code is that of its tail plus its first sample's count times a factorial, so
    each pair of samples is compared once, whatever m is.
    """
    later, ending = series[reach:], codes[reach:]
    for first in range(len(later)):
        count = smaller[first] + (later[first] < series[first])
        smaller[first] = count
        ending[first] += count * weight


@kernel
def _entropies(rows: Floats, m: int, patterns: int, delay: int, work: Integers, table: Floats, out: Floats) -> None:
    means, counts = np.empty(rows.shape[1]), np.zeros(patterns, np.uint32)
    smaller, codes = work[0], work[1]
    for row in range(len(rows)):
        for scale in range(1, out.shape[1] + 1):
            length = coarse_grain(rows[row], scale, means)
            for place in range(length):
                smaller[place] = codes[place] = 0
            weight = 1
            for lag in range(1, m):
                weight *= lag
                lengthen_patterns(means[:length], lag * delay, weight, smaller, codes)
            found = codes[(m - 1) * delay : length]
            total = len(found)
            for place in range(total):
                counts[found[place]] += 1
            if total <= TABLED_COUNTS and total < patterns:
                summed = _collect_touched(counts, found, table)
            else:
                summed = _collect_all(counts, total, table)
            out[row, scale - 1] = max(0.0, (total * math.log(total) - summed) / (total * math.log(patterns)))


@kernel
def _collect_touched(counts: Integers, found: Integers, table: Floats) -> float:
    """Σ n ln n over the bins that were hit, which are emptied."""
    summed = 0.0
    for place in range(len(found)):
        summed += table[counts[found[place]]]
        counts[found[place]] = 0
    return summed


@kernel
def _collect_all(counts: Integers, total: int, table: Floats) -> float:
    """Σ n ln n over all bins, which are emptied. There is an even number of them."""
    even = odd = 0.0
    if total <= TABLED_COUNTS:
        for pair in range(len(counts) // 2):
            even += table[counts[2 * pair]]
            odd += table[counts[2 * pair + 1]]
    else:
        for code in range(len(counts)):
            count = counts[code]
            even += table[count] if count <= TABLED_COUNTS else count * math.log(count)
    for code in range(len(counts)):
        counts[code] = 0
    return even + odd
