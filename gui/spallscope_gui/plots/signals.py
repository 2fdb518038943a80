"""The waveform and spectrum that the screen and the report both draw."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from spallscope.arrays import Floats
from spallscope.dsp.outline import Outline
from spallscope.errors import InputError
from spallscope.progress import Progress
from spallscope.recording import Recording
from spallscope.units import Quantity, size_in_si
from spallscope_gui.plots.marks import Range

if TYPE_CHECKING:
    from spallscope.dsp.spectrum import Spectrum

_LARGEST = 1e32  # spectra are worked out in float32
_SPECTRUM_LOWEST_HZ = 2.0  # of velocity


@dataclass(frozen=True, eq=False)
class Signals:
    """A recording as acceleration or as velocity, with the spectrum of the chosen stretch."""

    recording: Recording
    velocity: bool
    span_s: Range | None
    outline: Outline
    spectrum: Spectrum

    @property
    def unit(self) -> str | None:
        return "mm/s" if self.velocity else self.recording.unit


def is_acceleration(recording: Recording) -> bool:
    return size_in_si(recording.unit, Quantity.ACCELERATION) is not None


def stretch(samples: Floats, fs_hz: float, span_s: Range | None) -> Floats:
    return samples if span_s is None else samples[round(span_s[0] * fs_hz) : round(span_s[1] * fs_hz)]


def prepare(
    recording: Recording, velocity: bool, span_s: Range | None, earlier: Signals | None, progress: Progress
) -> Signals:
    from spallscope.dsp.integration import velocity_waveform
    from spallscope.dsp.spectrum import amplitude_spectrum, velocity_spectrum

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
    spectrum = amplitude_spectrum(chosen if len(chosen) >= 4 else samples, fs_hz, progress=progress.part(0.5, 1))
    if velocity:
        spectrum = velocity_spectrum(spectrum, recording.unit, _SPECTRUM_LOWEST_HZ) or spectrum
    return Signals(recording, velocity, span_s, outline, spectrum)
