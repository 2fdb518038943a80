"""The waveform and spectrum that the screen and the report both draw."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from spallscope.arrays import Floats
from spallscope.dsp.outline import Outline
from spallscope.errors import InputError
from spallscope.progress import Progress
from spallscope.recording import Recording
from spallscope.units import Quantity, size_in_si
from spallscope_gui.plots.marks import Range

if TYPE_CHECKING:
    from spallscope.dsp.spectrum import Spectrum
    from spallscope.dsp.tachometer import Rotation

VELOCITY_TOP_HZ = 1000.0  # how much of a velocity spectrum is shown at first
_LARGEST = 1e32  # spectra are worked out in float32
_SPECTRUM_LOWEST_HZ = 2.0  # of velocity
_STEADY = 0.03  # of the mean speed


@dataclass(frozen=True, eq=False)
class Signals:
    """A recording as acceleration or as velocity, with the spectrum of the chosen stretch."""

    recording: Recording
    velocity: bool
    span_s: Range | None
    outline: Outline
    spectrum: Spectrum
    rotation: Rotation | None = None  # through that stretch, where a tachometer gives it
    tracked: bool = False  # the spectrum is an order spectrum

    @property
    def chosen(self) -> Floats:
        return stretch(self.outline.values, self.recording.fs_hz, self.span_s)

    @property
    def speed_range_rpm(self) -> Range | None:
        """None unless the speed is known to change by enough to smear the lines."""
        if self.rotation is None:
            return None
        speeds_hz = self.rotation.speeds_hz
        low, high = np.quantile(speeds_hz, (0.05, 0.95))
        return (60 * speeds_hz.min(), 60 * speeds_hz.max()) if high - low > _STEADY * self.rotation.mean_hz else None

    @property
    def smeared(self) -> bool:
        return not self.tracked and self.speed_range_rpm is not None

    @property
    def unit(self) -> str | None:
        return "mm/s" if self.velocity else self.recording.unit


def is_acceleration(recording: Recording) -> bool:
    return size_in_si(recording.unit, Quantity.ACCELERATION) is not None


def has_same_signal(one: Recording | None, other: Recording | None) -> bool:
    """Whether their `Signals` are the same. How a tachometer is read depends on the rest of the set-up."""
    if one is other or one is None or other is None or one.tachometer or other.tachometer:
        return one is other
    alike = all(getattr(one, name) == getattr(other, name) for name in ("name", "fs_hz", "unit", "machine"))
    return alike and np.array_equal(one.samples, other.samples)


def stretch(samples: Floats, fs_hz: float, span_s: Range | None) -> Floats:
    return samples if span_s is None else samples[round(span_s[0] * fs_hz) : round(span_s[1] * fs_hz)]


def prepare(
    recording: Recording,
    velocity: bool,
    span_s: Range | None,
    earlier: Signals | None,
    progress: Progress,
    tracked_at_hz: float | None = None,
) -> Signals:
    """With `tracked_at_hz` and a tachometer, the spectrum is what that steady speed would have given."""
    from spallscope.analysis.rotation import rotation_of
    from spallscope.dsp.integration import velocity_waveform
    from spallscope.dsp.spectrum import amplitude_spectrum, velocity_spectrum
    from spallscope.dsp.synchronous import FEWEST_TURNS, during, order_spectrum

    velocity = velocity and is_acceleration(recording)
    samples, fs_hz = recording.samples, recording.fs_hz
    if max(samples.max(), -samples.min()) > _LARGEST:
        raise InputError(f"{recording.name} has values too large to be vibration: check how it was exported.")
    if earlier and earlier.recording is recording and earlier.velocity == velocity:
        outline = earlier.outline
    else:
        moved = velocity_waveform(samples, fs_hz, recording.unit, progress=progress.part(0, 0.4)) if velocity else None
        outline = Outline(samples if moved is None else moved, progress.part(0.4, 0.5))
    chosen = stretch(samples, fs_hz, span_s)
    rotation = rotation_of(recording)
    if rotation and len(chosen) >= 4:
        start_s = span_s[0] if span_s else 0.0
        rotation = during(rotation, start_s, start_s + len(chosen) / fs_hz)
    rotation = rotation if rotation and len(chosen) >= 4 and rotation.turns[-1] >= FEWEST_TURNS else None
    if rotation and tracked_at_hz:
        moved = velocity_waveform(chosen, fs_hz, recording.unit, _SPECTRUM_LOWEST_HZ) if velocity else None
        spectrum = order_spectrum(
            chosen if moved is None else moved, fs_hz, rotation, tracked_at_hz, progress.part(0.5, 1)
        )
        return Signals(recording, velocity, span_s, outline, spectrum, rotation, tracked=True)
    spectrum = amplitude_spectrum(chosen if len(chosen) >= 4 else samples, fs_hz, progress=progress.part(0.5, 1))
    if velocity:
        spectrum = velocity_spectrum(spectrum, recording.unit, _SPECTRUM_LOWEST_HZ) or spectrum
    return Signals(recording, velocity, span_s, outline, spectrum, rotation)
