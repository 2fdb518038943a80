"""From a recording to its diagnosis: the one path that the window, the command line and Python all take."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from spallscope.diagnosis.assessed import Assessed
from spallscope.diagnosis.channel import ChannelAssessment
from spallscope.diagnosis.conclusion import conclude
from spallscope.diagnosis.joining import joined
from spallscope.diagnosis.sensors import located
from spallscope.dsp.envelope_spectrum import envelope_spectrum
from spallscope.dsp.spectrum import Spectrum
from spallscope.errors import InputError
from spallscope.findings import Diagnosis, Focus
from spallscope.progress import SILENT, Progress
from spallscope.recording import Recording

if TYPE_CHECKING:
    from spallscope.learning.model import Model

WHOLE = Focus()


@dataclass(frozen=True, eq=False)
class Examination:
    diagnosis: Diagnosis
    envelope: Spectrum | None  # of the band and the segment that the diagnosis rests on


def diagnose(
    recording: Recording,
    *,
    model: Model | None = None,
    focus: Focus = WHOLE,
    progress: Progress = SILENT,
    assessed: Assessed | None = None,
) -> Diagnosis:
    """Say whether the bearings are sound, what else is wrong with the machine, how badly, and why.

    No model is needed: with `recording.rpm` and `recording.bearing`, the envelope alone names the part. Pass one
    `assessed` to the calls for each sensor of a machine, and none is measured twice.

    >>> from spallscope.simulate import Rig, simulate
    >>> diagnose(simulate(Rig(faults_snr_db={"outer_race": 0}))).verdict
    <Condition.OUTER_RACE: 'outer_race'>
    """
    return _judge(recording, model, focus, progress, assessed)[0]


def examine(
    recording: Recording,
    *,
    model: Model | None = None,
    focus: Focus = WHOLE,
    progress: Progress = SILENT,
    assessed: Assessed | None = None,
) -> Examination:
    """The diagnosis, with the envelope spectrum that shows its evidence."""
    diagnosis, channel = _judge(recording, model, focus, progress, assessed)
    if channel.segment is None or diagnosis.band_hz is None:
        return Examination(diagnosis, None)
    measurement, profile = channel.measurement, channel.segment.explanation.analysis.profile
    samples, fs_hz = measurement.samples[channel.segment.samples], measurement.recording.fs_hz
    return Examination(diagnosis, envelope_spectrum(samples, fs_hz, diagnosis.band_hz, profile))


def _judge(
    recording: Recording, model: Model | None, focus: Focus, progress: Progress, assessed: Assessed | None
) -> tuple[Diagnosis, ChannelAssessment]:
    if focus.band_hz and not 0 <= focus.band_hz[0] < min(focus.band_hz[1], recording.fs_hz / 2):
        raise InputError(f"The demodulation band must lie between 0 and {recording.fs_hz / 2:g} Hz.")

    def assess(recordings: Sequence[Recording], progress: Progress) -> list[ChannelAssessment]:
        parts = (progress.part(done / len(recordings), (done + 1) / len(recordings)) for done in range(len(recordings)))
        return [
            kept.channel(_stretch(each, focus), focus.band_hz, part)
            for each, part in zip(recordings, parts, strict=True)
        ]

    kept = assessed if assessed and recording.companions else Assessed()  # a lone channel's would only fill memory
    measured = 0.6 if model else 0.9
    first = measured / (1 + len(recording.companions))
    channels = assess([recording], progress.part(0, first))
    if recording.whole_machine or channels[0].shown.suspects or any(each.evidence for each in channels[0].shown.doubts):
        channels += assess(recording.companions, progress.part(first, measured))
    judged = channels if recording.whole_machine else channels[:1]
    diagnoses = []
    for channel in progress.part(measured, 1).each(judged):
        shown = located(channel, [each for each in channels if each is not channel])
        diagnoses.append(conclude(channel, shown, model, progress.muted()))
    if len(diagnoses) == 1:
        return diagnoses[0], channels[0]
    diagnosis = joined(diagnoses)
    return diagnosis, next(channel for channel in channels if channel.name == diagnosis.channel)


def _stretch(recording: Recording, focus: Focus) -> Recording:
    if focus.span_s is None:
        return recording

    def span(fs_hz: float) -> slice:
        return slice(*(max(round(time_s * fs_hz), 0) for time_s in focus.span_s or ()))

    if not len(samples := recording.samples[span(recording.fs_hz)]):
        raise InputError(f"The stretch of time must lie between 0 and {recording.duration_s:g} s.")
    tachometer = recording.tachometer
    tachometer = tachometer and replace(tachometer, samples=tachometer.samples[span(tachometer.fs_hz)])
    return replace(recording, samples=samples, tachometer=tachometer)
