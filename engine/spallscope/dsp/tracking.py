"""Following a drifting speed without a tachometer, and resampling to shaft angle.

When speed changes, every line of the machine slides along a logarithmic frequency axis by the same amount. So the
speed of each short frame is the slide that lays its spectrum over those of the others.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from spallscope.arrays import Floats
from spallscope.dsp.floor import noise_floor
from spallscope.dsp.peaks import vertex
from spallscope.dsp.spectrum import hann
from spallscope.dsp.tachometer import Rotation

FRAME_TURNS = 4
MOST_FRAMES = 48
GRID_STEP = 0.002  # in log frequency
LARGEST_STEP = 0.06  # change of speed from one frame to the next
LARGEST_DRIFT = 0.7


@dataclass(frozen=True, eq=False)
class SpeedProfile:
    """Speed against time, as a multiple of its mean."""

    times_s: Floats
    speed: Floats

    @classmethod
    def of(cls, rotation: Rotation, start_s: float, end_s: float) -> tuple[SpeedProfile, float]:
        """The profile of one stretch of a tachometer's record, with time from its start; and the mean speed in Hz."""
        first, last = rotation.turns_at(np.array([start_s, end_s]))
        mean_hz = max(float(last - first) / (end_s - start_s), 1e-9)
        inside = rotation.times_s[(rotation.times_s > start_s) & (rotation.times_s < end_s)]
        times_s = np.concatenate([[start_s], inside, [end_s]])
        speed = np.interp(times_s, rotation.times_s, rotation.speeds_hz) / mean_hz
        return cls(times_s - start_s, np.maximum(speed, 1e-6)), mean_hz

    def part(self, start_s: float, end_s: float) -> tuple[SpeedProfile, float]:
        """The same for a stretch of this profile, with its mean speed as a multiple of the whole one's."""
        turns = np.concatenate([[0], np.cumsum(np.diff(self.times_s) * (self.speed[1:] + self.speed[:-1]) / 2)])
        return SpeedProfile.of(Rotation(self.times_s, turns), start_s, end_s)

    @property
    def spread(self) -> float:
        return float(np.ptp(self.speed))

    def resample(self, signals: Floats, step_s: float) -> Floats:
        """Rows of oversampled signals, as they would be had the shaft turned at its mean speed."""
        places = np.arange(signals.shape[-1], dtype=float)
        angle = np.cumsum(np.interp(places, self.times_s / step_s, self.speed))
        return between_samples(signals, np.interp(np.linspace(angle[0], angle[-1], len(places)), angle, places))


def between_samples(signals: Floats, places: Floats) -> Floats:
    """Values at fractional places along the last axis, on straight lines between the samples."""
    before = places.astype(np.intp)
    earlier, values = (signals.take(each, axis=-1, mode="clip") for each in (before, before + 1))
    values -= earlier
    values *= (places - before).astype(np.float32)
    values += earlier
    return values


def track_speed(
    signals: list[tuple[Floats, float]], shaft_hz: float, highest_hz: float, known: SpeedProfile | None = None
) -> SpeedProfile | None:
    """The speed that best explains these signals, or None if they are too short to show one.

    Each is a pair of rows and their time step; all cover the same time. A `known` profile is refined.
    """
    duration_s = signals[0][0].shape[-1] * signals[0][1]
    frame_s = max(FRAME_TURNS / shaft_hz, 2 * duration_s / (MOST_FRAMES + 1))
    frames = int(2 * duration_s / frame_s) - 1
    if frames < 4:
        return None
    if known is not None:
        signals = [(known.resample(rows, step_s), step_s) for rows, step_s in signals]
    grid_hz = np.exp(np.arange(np.log(0.6 * shaft_hz), np.log(highest_hz), GRID_STEP))
    pictures = np.sum([_lines(rows, step_s, frame_s, frames, grid_hz) for rows, step_s in signals], axis=0)
    slides = _align(pictures - pictures.mean(axis=1, keepdims=True))

    # The outer half-frames carry on the trend of their neighbours.
    slides = np.concatenate([[2 * slides[0] - slides[1]], slides, [2 * slides[-1] - slides[-2]]])
    slides[1:-1] = np.convolve(slides, [0.25, 0.5, 0.25], mode="valid")
    times_s = np.concatenate([[0], np.linspace(frame_s / 2, duration_s - frame_s / 2, frames), [duration_s]])
    speed = np.exp(slides * GRID_STEP)
    if known is not None:
        angle = np.concatenate([[0], np.cumsum(np.diff(times_s) * (known.speed[1:] + known.speed[:-1]) / 2)])
        speed = known.speed * np.interp(angle / angle[-1] * duration_s, times_s, speed)
    return SpeedProfile(times_s, speed * duration_s / np.trapezoid(speed, times_s))


def _lines(rows: Floats, step_s: float, frame_s: float, frames: int, grid_hz: Floats) -> Floats:
    """For each frame, how far its lines stand above the noise, on the logarithmic grid."""
    length = min(int(frame_s / step_s), rows.shape[-1])
    starts = np.linspace(0, rows.shape[-1] - length, frames).astype(int)
    pieces = sliding_window_view(rows, length, axis=-1)[:, starts]
    padded = fft.next_fast_len(2 * length, real=True)
    bins = grid_hz * padded * step_s
    spectra = fft.rfft((pieces - pieces.mean(axis=-1, keepdims=True)) * hann(length), padded)[..., : int(bins[-1]) + 2]
    power = np.abs(spectra) ** 2
    return between_samples(np.log1p(power / (3 * noise_floor(power, 64) + np.float32(1e-30))).mean(axis=0), bins)


def _align(pictures: Floats) -> Floats:
    """Each frame's slide in grid steps: first against the frames before it, then against all the others."""
    margin, reach = int(LARGEST_DRIFT / GRID_STEP), int(LARGEST_STEP / GRID_STEP)
    width = pictures.shape[1]
    template = np.zeros(width + 2 * (margin + reach), pictures.dtype)
    slides = np.zeros(len(pictures), dtype=int)
    fractions = np.zeros(len(pictures))

    def place(frame: int) -> slice:
        return slice(margin + reach - slides[frame], margin + reach - slides[frame] + width)

    def fit(frame: int) -> None:
        here = place(frame)
        match = np.correlate(template[here.start - reach : here.stop + reach], pictures[frame])[::-1]
        best = 1 + int(match[1:-1].argmax())
        slides[frame] = min(max(slides[frame] + best - reach, -margin), margin)
        fractions[frame] = min(max(vertex(*match[best - 1 : best + 2].tolist()), -0.5), 0.5)
        template[place(frame)] += pictures[frame]

    template[place(0)] += pictures[0]
    for frame in range(1, len(pictures)):
        slides[frame] = slides[frame - 1]
        fit(frame)
    for frame in range(len(pictures)):
        template[place(frame)] -= pictures[frame]
        fit(frame)
    return slides + fractions
