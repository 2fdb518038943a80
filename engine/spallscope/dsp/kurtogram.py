"""The kurtogram: how impulsive a signal is in each band, for bands of several widths."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from spallscope.arrays import Floats, read_only
from spallscope.dsp.envelope import Bands, demodulate, whiten
from spallscope.errors import InputError
from spallscope.progress import SILENT, Progress

DIVISIONS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
COLUMNS = 192  # every division goes into it
LONGEST = 2**19  # samples, from the middle of the record
FEWEST_PER_BAND = 64


@dataclass(frozen=True, eq=False)
class Kurtogram:
    """Row i cuts the range from 0 to `top_hz` into `divisions[i]` bands, each spread over its columns."""

    top_hz: float
    divisions: tuple[int, ...]
    kurtosis: Floats  # (rows, COLUMNS): 0 for Gaussian noise

    def band_at(self, row: int, frequency_hz: float) -> tuple[float, float]:
        width_hz = self.top_hz / self.divisions[row]
        band = int(np.clip(frequency_hz // width_hz, 0, self.divisions[row] - 1))
        return band * width_hz, (band + 1) * width_hz


def kurtogram(samples: Floats, fs_hz: float, progress: Progress = SILENT) -> Kurtogram:
    """Spectral kurtosis after Antoni, of the signal with its floor made flat and its lone tones cut down."""
    start = max(len(samples) - LONGEST, 0) // 2
    samples = samples[start : start + LONGEST]
    divisions = tuple(parts for parts in DIVISIONS if len(samples) >= 2 * FEWEST_PER_BAND * parts)
    if not divisions:
        raise InputError(f"A kurtogram needs at least {2 * FEWEST_PER_BAND} samples.")
    whitened = whiten(samples, fs_hz, impact_hz=fs_hz / 64)
    rows = []
    for parts in progress.each(divisions):
        width_hz = fs_hz / 2 / parts
        energy = demodulate(whitened, Bands(np.arange(parts) * width_hz, width_hz)).energy
        rows.append(np.repeat(np.maximum(np.square(energy).mean(axis=1) - 2, 0), COLUMNS // parts))
    return Kurtogram(fs_hz / 2, divisions, read_only(np.array(rows)))
