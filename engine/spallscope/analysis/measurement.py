"""Everything that is measured on a recording, once, for the diagnosis and the trained methods alike."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from spallscope.analysis.drive_train import DriveTrain, drive_train_of
from spallscope.analysis.envelope_analysis import ASSUMED_SHAFT_HZ, HIGHEST_ORDER, EnvelopeAnalysis, analyse_envelope
from spallscope.analysis.rotation import counts_several_a_turn, is_contradicted, rotation_of
from spallscope.arrays import Floats
from spallscope.dsp.tachometer import Rotation
from spallscope.dsp.tracking import SpeedProfile
from spallscope.dsp.transients import Cleaned, set_aside_transients
from spallscope.progress import SILENT, Progress
from spallscope.recording import Recording

LONGEST_TURNS = 600  # beyond about this, slip smears a bearing's lines more than length sharpens them
LONGEST_SAMPLES = 2**19  # bounds memory, and the wait for Cancel
SHORTEST_TURNS, SHORTEST_SAMPLES = 40, 4096
FEWEST_SAMPLES, FEWEST_TURNS, FEWEST_PER_TURN = 1024, 8, 16  # for any envelope analysis at all
SEGMENTS_KEPT = 3  # each is many times the size of its samples
MANY_SEGMENTS = 20  # beside which a few more take little time, and memory is short
HARMONICS_NEEDED = 4.6  # of the fastest fault: four, and their sidebands


@dataclass(frozen=True, eq=False)
class Measurement:
    """A long recording is cut into segments, each of which is analysed when it is first asked for."""

    recording: Recording
    train: DriveTrain
    cleaned: Cleaned
    rotation: Rotation | None  # of the first shaft, from a tachometer
    band_hz: tuple[float, float] | None = None  # the analyst's choice
    refused_rpm: float | None = None  # what a tachometer said that the signal contradicts
    _analyses: dict[int, EnvelopeAnalysis] = field(default_factory=dict)

    @property
    def samples(self) -> Floats:
        return self.cleaned.samples

    @property
    def shaft_hz(self) -> float | None:
        """The speed of the shaft under the sensor, as measured or stated."""
        first_hz = self.rotation.mean_hz if self.rotation else self.recording.rpm and self.recording.rpm / 60
        return first_hz * self.train.ratio if first_hz else None

    @property
    def shafts_hz(self) -> list[float]:
        """Every shaft's speed, the sensor's own first. In a run-up, that which nine tenths of the turns exceed."""
        shaft_hz, train = self.shaft_hz, self.train
        if self.rotation:
            shaft_hz = max(float(np.quantile(self.rotation.speeds_hz, 0.1)) * train.ratio, 1e-9)
        others = [train.order(shaft.name) for shaft in train.machine.shafts if shaft.name != train.bearing.shaft]
        return [order * shaft_hz for order in (1.0, *others)] if shaft_hz else []

    @property
    def samples_per_turn(self) -> float:
        return self.recording.fs_hz / (self.shaft_hz or ASSUMED_SHAFT_HZ)

    @property
    def turns(self) -> float:
        return len(self.samples) / self.samples_per_turn

    @property
    def can_analyse(self) -> bool:
        per_turn = self.samples_per_turn
        return per_turn >= FEWEST_PER_TURN and self.turns >= FEWEST_TURNS and len(self.samples) >= FEWEST_SAMPLES

    @property
    def segments(self) -> list[slice]:
        per_turn = self.samples_per_turn
        length = max(min(LONGEST_TURNS * per_turn, LONGEST_SAMPLES), SHORTEST_TURNS * per_turn, SHORTEST_SAMPLES)
        ends = np.linspace(0, len(self.samples), max(round(len(self.samples) / length), 1) + 1)
        return [slice(*pair) for pair in pairwise(ends.astype(int).tolist())]

    def analysis(self, segment: slice, progress: Progress = SILENT) -> EnvelopeAnalysis:
        """Of one of `segments`. The first few are kept for the trained methods, unless there are many."""
        if (kept := self._analyses.get(segment.start)) is not None:
            return kept
        progress.check()
        fs_hz, shaft_hz, profile = self.recording.fs_hz, self.shaft_hz, None
        if self.rotation:
            profile, first_hz = SpeedProfile.of(self.rotation, segment.start / fs_hz, segment.stop / fs_hz)
            shaft_hz = first_hz * self.train.ratio
        highest_order = max(HIGHEST_ORDER, HARMONICS_NEEDED * self.train.fastest_fault_order)
        samples = self.samples[segment]
        analysis = analyse_envelope(samples, fs_hz, shaft_hz, profile, highest_order, self.band_hz, progress)
        if segment in self.segments[:SEGMENTS_KEPT] and len(self.segments) < MANY_SEGMENTS:
            self._analyses[segment.start] = analysis
        return analysis


def measure(
    recording: Recording, band_hz: tuple[float, float] | None = None, progress: Progress = SILENT
) -> Measurement:
    """Set knocks and bad samples aside, and read the tachometer. `band_hz` confines the envelope analysis to it."""
    cleaned = set_aside_transients(recording.samples, recording.fs_hz, progress)
    train, rotation = drive_train_of(recording), rotation_of(recording)
    if rotation and (is_contradicted(rotation, recording, train.ratio) or counts_several_a_turn(rotation, recording)):
        return Measurement(recording, train, cleaned, None, band_hz, 60 * rotation.mean_hz)
    return Measurement(recording, train, cleaned, rotation, band_hz)
