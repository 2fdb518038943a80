"""How the spectrum changes over time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from spallscope.arrays import Floats, read_only
from spallscope.dsp.spectrum import LONGEST_FRAME, hann
from spallscope.errors import InputError
from spallscope.progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class Spectrogram:
    """Peak amplitudes, shaped (times, frequencies). `start_s` is the middle of the first column."""

    start_s: float
    step_s: float
    step_hz: float
    amplitudes: Floats


def spectrogram(
    samples: Floats, fs_hz: float, *, frame: int = 512, columns: int = 1000, progress: Progress = SILENT
) -> Spectrogram:
    """Hann-windowed frames that overlap by half or more, in at most `columns` columns.

    On a long record each column holds the greatest of its frames, so that a lone impact still shows.
    """
    frame = min(frame, len(samples))
    if frame < 4:
        raise InputError("A spectrogram needs at least four samples.")
    places = len(samples) - frame + 1
    stride = -(-places // columns)
    pooled = -(-stride // (frame // 2))
    hop = -(-stride // pooled)
    frames = sliding_window_view(samples, frame)[::hop]
    window = hann(frame)
    at_once = pooled * max(LONGEST_FRAME // (frame * pooled), 1)
    blocks: list[Floats] = []
    for start in progress.each(range(0, len(frames), at_once)):
        block = frames[start : start + at_once]
        block = (block - block.mean(axis=1, keepdims=True)).astype(np.float32, copy=False)
        block *= window
        amplitudes = np.abs(fft.rfft(block, overwrite_x=True))
        blocks.extend(amplitudes[row : row + pooled].max(axis=0) for row in range(0, len(block), pooled))
    start_s = (frame + (pooled - 1) * hop) / 2 / fs_hz
    return Spectrogram(start_s, pooled * hop / fs_hz, fs_hz / frame, read_only(np.array(blocks)))
