"""The noise floor under the lines of a power spectrum."""

import numpy as np

from spallscope.arrays import Floats


def noise_floor(power: Floats, block: int) -> Floats:
    """The local mean of the noise along the last axis, taken from medians so that lines do not lift it."""
    block = max(1, min(block, power.shape[-1]))
    # Noise power is exponentially distributed, so its median is ln 2 of its mean.
    return between_blocks(block_medians(power, block) / np.float32(np.log(2)), block, power.shape[-1])


def block_medians(values: Floats, block: int) -> Floats:
    """Along the last axis; of an even block, the upper of its two middle values."""
    return np.sort(in_blocks(values, block))[..., block // 2]  # numpy sorts short rows faster than it partitions them


def in_blocks(values: Floats, block: int) -> Floats:
    """The last axis cut into whole blocks."""
    block = min(block, values.shape[-1] + 1)  # numpy refuses an absurd one, even where there is none of it
    count = values.shape[-1] // block
    return values[..., : count * block].reshape(*values.shape[:-1], count, block)


def between_blocks(levels: Floats, block: int, length: int) -> Floats:
    """One level per block, joined by straight lines from centre to centre."""
    padded = np.concatenate([levels[..., :1], levels, levels[..., -1:], levels[..., -1:]], axis=-1)[..., None]
    joined = np.diff(padded, axis=-2) * (np.arange(block, dtype=levels.dtype) / block)
    joined += padded[..., :-1, :]
    start = block - block // 2
    return joined.reshape(*levels.shape[:-1], -1)[..., start : start + length]
