"""Assessing each sensor of a file once, though every one of them asks what the others hear."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from spallscope.analysis.measurement import measure
from spallscope.diagnosis.channel import ChannelAssessment, assess_channel
from spallscope.progress import Progress
from spallscope.recording import Recording


class Assessed:
    """The latest assessment of each channel. It is used again only for the same samples under the same set-up."""

    def __init__(self) -> None:
        self._latest: dict[str, ChannelAssessment] = {}

    def channel(
        self, recording: Recording, band_hz: tuple[float, float] | None, progress: Progress
    ) -> ChannelAssessment:
        kept = self._latest.get(recording.channel)
        if kept and kept.measurement.band_hz == band_hz and _is_same(kept.measurement.recording, recording):
            return replace(kept, measurement=replace(kept.measurement, recording=recording))
        self._latest[recording.channel] = assessment = assess_channel(measure(recording, band_hz, progress), progress)
        return assessment


def _is_same(one: Recording, other: Recording) -> bool:
    return _set_up(one) == _set_up(other) and all(map(np.array_equal, _signals(one), _signals(other)))


def _set_up(recording: Recording) -> tuple[object, ...]:
    tachometer = recording.tachometer
    return (
        (recording.fs_hz, recording.rpm, recording.unit, recording.machine_class),
        (recording.bearing, recording.outer_ring_turns, recording.machine, recording.sensor),
        tachometer and (tachometer.fs_hz, tachometer.pulses_per_turn, tachometer.is_speed, tachometer.chosen),
    )


def _signals(recording: Recording) -> list[np.ndarray]:
    return [recording.samples, *([recording.tachometer.samples] if recording.tachometer else [])]
