"""The velocity waveform of an acceleration record."""

from __future__ import annotations

import numpy as np
from scipy import fft

from spallscope.arrays import Floats
from spallscope.dsp.spectrum import LONGEST_FRAME, VELOCITY_BAND_HZ, velocity_gain
from spallscope.progress import SILENT, Progress
from spallscope.units import Quantity, size_in_si

_MARGIN_PERIODS = 8  # of the lowest frequency kept: the high-pass has rung out by then


def velocity_waveform(
    samples: Floats, fs_hz: float, unit: str | None, lowest_hz: float = VELOCITY_BAND_HZ[0], progress: Progress = SILENT
) -> Floats | None:
    """Velocity in mm/s, or None if the unit is not one of acceleration.

    The high-pass shifts no phase: it passes all above `lowest_hz`, and nothing below half of that.
    """
    if size_in_si(unit, Quantity.ACCELERATION) is None:
        return None
    margin = min(int(_MARGIN_PERIODS * fs_hz / lowest_hz), len(samples))
    block = min(max(LONGEST_FRAME, 2 * margin), len(samples))
    length = fft.next_fast_len(block + 2 * margin, real=True)
    frequencies_hz = fft.rfftfreq(length, 1 / fs_hz)
    high_pass = np.sin(np.pi / 2 * np.clip(2 * frequencies_hz / lowest_hz - 1, 0, 1)) ** 2
    response = (-1j * high_pass * velocity_gain(frequencies_hz, unit)).astype(np.complex64)
    velocity = np.empty(len(samples), np.float32)
    for start in progress.each(range(0, len(samples), block)):
        stop = min(start + block, len(samples))
        before, after = min(margin, start), min(margin, len(samples) - stop)
        piece = samples[start - before : stop + after]
        # Acceleration mirrored upside down continues velocity without a step, so the ends do not ring.
        piece = np.pad((piece - piece.mean()).astype(np.float32), (margin - before, margin - after), "symmetric")
        piece[: margin - before] *= -1
        piece[len(piece) - (margin - after) :] *= -1
        velocity[start:stop] = fft.irfft(fft.rfft(piece, length) * response, length)[margin : margin + stop - start]
    return velocity
