"""Overall levels, and the spectrum that they are read from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

from spallscope.arrays import Floats
from spallscope.dsp.floor import in_blocks, noise_floor
from spallscope.dsp.spectrum import VELOCITY_BAND_HZ, PowerSpectrum, power_spectrum, velocity_gain
from spallscope.parallel import cached
from spallscope.progress import Progress
from spallscope.recording import Recording
from spallscope.units import STANDARD_GRAVITY, Quantity, size_in_si

SLOW_HZ, SLOW_EDGE_HZ = 10.0, 2.0  # ISO 20816-3: below 600 rpm, the band starts at 2 Hz
BELOW_SHAFT = 0.7  # of its speed: the band starts here at the latest, so that 1× is whole though the speed is 10% off
FEWEST_CYCLES = 5  # of the band's lowest frequency: with fewer, a line spreads across the edge
SLOWEST_SHAFT_HZ = 1.5  # that is looked for where no speed is given
LINES_UP_TO_HZ = 60.0
SPEED_ERROR = 0.12
RUNNING_S, FEWEST_BLOCKS = 0.5, 4
STANDSTILL = 0.1  # of the running level
PLAIN_LINE = 100.0  # times the noise power
HIGH_FREQUENCY_HZ = 1000.0
ENVELOPE_SAMPLES = 2**16
CHUNK = 2**15  # which the processor's cache holds


@dataclass(frozen=True, eq=False)
class Levels:
    """Of the samples without their knocks, in the recording's own unit unless a name says otherwise."""

    recording: Recording
    samples: Floats
    spectrum: PowerSpectrum
    lowest_hz: float  # of the velocity band
    rms: float
    peak: float
    kurtosis: float
    envelope_rms: float  # how much the envelope above 1 kHz varies

    def in_g(self, level: float) -> float | None:
        size = size_in_si(self.recording.unit, Quantity.ACCELERATION)
        return level * size / STANDARD_GRAVITY if size else None

    @property
    def is_calibrated(self) -> bool:
        return velocity_gain(np.ones(1), self.recording.unit) is not None

    @property
    def is_long_enough(self) -> bool:
        """To measure velocity down to `lowest_hz`."""
        return (
            len(self.samples) * self.lowest_hz >= FEWEST_CYCLES * self.recording.fs_hz
            and self.recording.fs_hz > 4 * self.lowest_hz
        )

    @cached
    def velocity(self) -> PowerSpectrum:
        """In mm/s over the velocity band. A signal with no unit is taken to be in g, which keeps the shape right."""
        unit = self.recording.unit if self.is_calibrated else "g"
        frequencies_hz = self.spectrum.frequencies_hz[: int(VELOCITY_BAND_HZ[1] / self.spectrum.step_hz) + 1]
        gain = velocity_gain(frequencies_hz, unit, self.lowest_hz)
        assert gain is not None
        return PowerSpectrum(self.spectrum.step_hz, self.spectrum.power[: len(gain)] * gain**2)

    @property
    def high_frequency_rms(self) -> float:
        return self.spectrum.rms(HIGH_FREQUENCY_HZ)

    @property
    def high_frequency_floor(self) -> float:
        """The same without its lines."""
        power = self.spectrum.power[int(HIGH_FREQUENCY_HZ / self.spectrum.step_hz) :]
        return float(np.sqrt(noise_floor(power, len(power) // 100 + 1).sum())) if len(power) else 0.0


def measure_levels(recording: Recording, samples: Floats, shafts_hz: Sequence[float], progress: Progress) -> Levels:
    """`shafts_hz` are the speeds of the machine's shafts, the sensor's own first; none if they are unknown."""
    samples = _while_running(samples, round(recording.fs_hz * max([RUNNING_S, *(2 / hz for hz in shafts_hz[:1])])))
    rms, peak, kurtosis = _moments(samples, progress)
    lowest_hz = _lowest_hz(shafts_hz[0], len(samples) / recording.fs_hz) if shafts_hz else VELOCITY_BAND_HZ[0]
    spectrum = power_spectrum(samples, recording.fs_hz, lowest_hz, progress)
    if (slower_hz := _slower_shaft_hz(spectrum, shafts_hz)) * BELOW_SHAFT < lowest_hz:
        lowest_hz = BELOW_SHAFT * slower_hz
        spectrum = power_spectrum(samples, recording.fs_hz, lowest_hz, progress)
    envelope_rms = _envelope_rms(samples, recording.fs_hz, peak)
    return Levels(recording, samples, spectrum, lowest_hz, rms, peak, kurtosis, envelope_rms)


def _envelope_rms(samples: Floats, fs_hz: float, peak: float) -> float:
    """In the middle of the recording."""
    start = max(len(samples) - ENVELOPE_SAMPLES, 0) // 2
    piece = samples[start : start + ENVELOPE_SAMPLES]
    length = fft.next_fast_len(len(piece), real=True)
    spectrum = fft.rfft(((piece - piece.mean()) / (peak or 1.0)).astype(np.float32), length)
    band = spectrum[int(HIGH_FREQUENCY_HZ * length / fs_hz) :]
    if not len(band):
        return 0.0
    envelope = np.abs(fft.ifft(band, fft.next_fast_len(len(band)), norm="forward"))
    return float(envelope[: len(envelope) * len(piece) // length + 1].std()) * 2 * peak / length


def _while_running(samples: Floats, block: int) -> Floats:
    """The longest stretch in which the machine runs, if it also stands still: a standstill would dilute its levels."""
    blocks = in_blocks(samples, max(block, 1))
    if len(blocks) < FEWEST_BLOCKS:
        return samples
    levels = blocks[:, :: 1 + block // 500].std(axis=1)
    edges = np.flatnonzero(np.diff(levels > STANDSTILL * np.sort(levels)[-2], prepend=False, append=False))
    if len(edges) < 2 or edges[1] - edges[0] == len(blocks):
        return samples
    start, end = max(edges.reshape(-1, 2).tolist(), key=lambda run: run[1] - run[0])
    return samples[start * block : end * block]


def _lowest_hz(shaft_hz: float, duration_s: float) -> float:
    """A record too short for the slow band still shows 1×, which matters most."""
    slow = shaft_hz < SLOW_HZ and duration_s * SLOW_EDGE_HZ >= FEWEST_CYCLES
    return min(SLOW_EDGE_HZ if slow else VELOCITY_BAND_HZ[0], BELOW_SHAFT * shaft_hz)


def _slower_shaft_hz(spectrum: PowerSpectrum, shafts_hz: Sequence[float]) -> float:
    """The slowest plain line that may be a shaft other than the sensor's own. Infinite if there is none.

    It may if it lies on a described shaft, if no speed is given, or if it is the tallest: the speed may be mistyped.
    """
    power = spectrum.power[: int(LINES_UP_TO_HZ / spectrum.step_hz) + 4]
    rows = np.arange(max(int(SLOWEST_SHAFT_HZ / spectrum.step_hz), 1), len(power) - 1)
    is_peak = (power[rows] > power[rows - 1]) & (power[rows] >= power[rows + 1])
    rows = rows[is_peak & (power[rows] > max(PLAIN_LINE * np.median(power), power.max() / PLAIN_LINE))]
    lines_hz, speeds_hz = rows * spectrum.step_hz, np.array(shafts_hz)
    on_shaft = np.abs(lines_hz[:, None] - speeds_hz) < SPEED_ERROR * speeds_hz + spectrum.step_hz / 2
    counts = on_shaft[:, 1:].any(axis=1) | (power[rows] == power[rows].max(initial=0)) | (not len(speeds_hz))
    return float(lines_hz[counts & ~on_shaft[:, :1].any(axis=1)].min(initial=np.inf))


def _moments(samples: Floats, progress: Progress) -> tuple[float, float, float]:
    """RMS, peak and kurtosis, without the mean."""
    mean, low, high = float(samples.mean(dtype=np.float64)), float(samples.min()), float(samples.max())
    if low == high:
        return 0.0, 0.0, 0.0
    peak, second, fourth = max(high - mean, mean - low), 0.0, 0.0
    for start in range(0, len(samples), CHUNK):
        progress.check()
        squares = np.square((samples[start : start + CHUNK].astype(np.float64) - mean) / peak)
        second += float(squares.sum()) / len(samples)
        fourth += float(np.square(squares, out=squares).sum()) / len(samples)
    return peak * second**0.5, peak, fourth / second**2
