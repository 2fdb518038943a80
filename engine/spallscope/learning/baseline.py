"""The entropy baseline: how far a recording lies from the healthy recordings of its measuring point."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from spallscope.bearing import Orders
from spallscope.dsp.resample import same_rate
from spallscope.errors import InputError
from spallscope.evidence.kinematics import Kinematics
from spallscope.evidence.limits import LIMITS
from spallscope.evidence.reading import unrest
from spallscope.evidence.stretches import can_survey, stretches
from spallscope.evidence.survey import survey
from spallscope.findings import BaselineComparison
from spallscope.learning.examples import Example
from spallscope.learning.signature import LENGTH, Signature, allowing_for_length
from spallscope.learning.windows import PER_RECORDING, is_constant, length_at, windows_of
from spallscope.progress import SILENT, Progress
from spallscope.recording import Recording
from spallscope.units import factor_between

SAME_SPEED = 0.08  # a motor's slip under load, or the error of a stated speed
SAME_ORDERS = 0.03
WIDENING_WITH_SPEED = 6.0  # of the limit, for each unit of relative difference in speed
HELD_OUT_MARGIN, FEW_HELD_OUT = 1.25, 2.0  # over the furthest held-out recording: 1.25 + 2 / n for n of them
UNSEEN_RUNS = 0.75  # what one recording cannot show of the change from run to run; it shrinks as more are given
LEAST_WINDOWS, LEAST_LENGTH = 8, 256  # to measure the scatter between windows
CLEAN_BAND = 0.8  # above this share of its band, a recorder's anti-alias filter colours the signal
RATE_STEPS = (1.0, 0.7, 0.5, 0.35, 0.25, 1 / 6, 0.1)
MOST_RECORDINGS = 60  # for each speed
MOST_SURVEYED = 8
RMS_SAMPLES = 1 << 18


@dataclass(frozen=True, eq=False)
class Reference:
    """The healthy signatures at one sampling rate."""

    fs_hz: float
    length: int
    bearings: tuple[Signature, ...]
    limit: float
    as_recorded: bool  # at the recorder's own rate, and so with its filter's roll-off

    def suits(self, recording: Recording) -> bool:
        if self.as_recorded:
            return same_rate(recording.fs_hz, self.fs_hz)
        return self.fs_hz <= CLEAN_BAND * recording.fs_hz


@dataclass(frozen=True, eq=False)
class OperatingPoint:
    """The healthy recordings of one type of bearing at one speed."""

    rpm: float | None
    orders: Orders | None
    recordings: int
    rms: float | None  # None where their units cannot be compared
    unit: str | None
    references: tuple[Reference, ...]  # by falling rate
    unrest: float  # the most that the envelope showed in them

    def reference_for(self, recording: Recording) -> Reference | None:
        return next((reference for reference in self.references if reference.suits(recording)), None)


@dataclass(frozen=True, eq=False)
class Baseline:
    points: tuple[OperatingPoint, ...]

    @property
    def recordings(self) -> int:
        return sum(point.recordings for point in self.points)

    def obstacle(self, recording: Recording) -> str | None:
        """Why this recording cannot be compared, in a sentence; None if it can."""
        found = self._references_for(recording)
        return found if isinstance(found, str) else None

    def compare(self, recording: Recording, progress: Progress = SILENT) -> BaselineComparison | None:
        """The comparison with the operating point that it resembles most, or None if there is an `obstacle`."""
        found = self._references_for(recording)
        if isinstance(found, str):
            return None
        rms, comparisons = _rms(recording), []
        for point, reference in progress.each(found):
            signature = Signature.of(windows_of(recording, reference.fs_hz, reference.length))
            windows = min(length_at(recording, reference.fs_hz) / reference.length, PER_RECORDING)
            limit = reference.limit * (1 + WIDENING_WITH_SPEED * _speed_difference(recording.rpm, point.rpm))
            factor = factor_between(recording.unit, point.unit)
            # A recorder with another bandwidth gives another RMS.
            alike = same_rate(recording.fs_hz, point.references[0].fs_hz)
            ratio = rms * factor / point.rms if alike and factor and point.rms else None
            distance = signature.distance_from(reference.bearings)
            comparisons.append(BaselineComparison(distance, allowing_for_length(limit, windows), ratio, point.unrest))
        return min(comparisons, key=lambda comparison: comparison.entropy_distance / comparison.entropy_limit)

    def _references_for(self, recording: Recording) -> list[tuple[OperatingPoint, Reference]] | str:
        points = [point for point in self.points if _same_type(recording.orders, point.orders)]
        if not points:
            return "The baseline was recorded on another type of bearing."
        speeds = ", ".join(f"{rpm:.0f}" for rpm in sorted(point.rpm for point in points if point.rpm))
        points = [point for point in points if _speed_difference(recording.rpm, point.rpm) <= SAME_SPEED]
        if not points:
            return f"The baseline was recorded at {speeds} rpm, and says nothing about {recording.rpm:.0f} rpm."
        found = [(point, reference) for point in points if (reference := point.reference_for(recording))]
        if not found:
            return f"At {recording.fs_hz:g} Hz it cannot be compared: record at {points[0].references[0].fs_hz:g} Hz."
        needed_s = min(reference.length / reference.fs_hz for _, reference in found)
        found = [pair for pair in found if length_at(recording, pair[1].fs_hz) >= pair[1].length]
        if not found:
            return f"It is too short to compare with the baseline, which needs {needed_s:.2g} s."
        return "It is constant, so it cannot be compared with the baseline." if is_constant(recording) else found


def learn_baseline(healthy: Sequence[Example], progress: Progress = SILENT) -> Baseline:
    """Recordings too short to show their own scatter are passed over."""
    needed = LEAST_WINDOWS * LEAST_LENGTH
    groups: list[list[Example]] = []
    for example in sorted(healthy, key=lambda example: (example.recording.rpm is None, example.recording.rpm)):
        if len(example.recording.samples) < needed:
            continue
        group = next((group for group in groups if _same_point(example.recording, group[0].recording)), None)
        if group is None:
            groups.append([example])
        else:
            group.append(example)
    if not groups:
        recording = healthy[0].recording
        raise InputError(
            f"{recording.name} is too short for a baseline: record {needed / recording.fs_hz:.2g} s or more."
        )
    parts = [progress.part(done / len(groups), (done + 1) / len(groups)) for done in range(len(groups))]
    return Baseline(tuple(_learn_point(group, part) for group, part in zip(groups, parts, strict=True)))


def _learn_point(group: list[Example], progress: Progress) -> OperatingPoint:
    group = group[:: -(-len(group) // MOST_RECORDINGS)]
    first = group[0].recording
    references = []
    for step in progress.each(RATE_STEPS, "Learning the baseline"):
        fs_hz = first.fs_hz * step
        lengths = sorted(length_at(example.recording, fs_hz) for example in group)
        length = min(LENGTH, lengths[(len(lengths) - 1) // 2] // LEAST_WINDOWS)
        if length < LEAST_LENGTH:
            break
        bearings: dict[str, list[Signature]] = {}
        for example in group:
            progress.check()
            if length_at(example.recording, fs_hz) >= LEAST_WINDOWS * length // 2:
                signature = Signature.of(windows_of(example.recording, fs_hz, length))
                bearings.setdefault(example.bearing, []).append(signature)
        pooled = tuple(Signature.pooled(signatures) for signatures in bearings.values())
        references.append(Reference(fs_hz, length, pooled, _limit(list(bearings.values()), pooled), step == 1))
    factors = [factor_between(example.recording.unit, first.unit) for example in group]
    levels = [_rms(example.recording) * factor for example, factor in zip(group, factors, strict=True) if factor]
    rpm = float(np.median([example.recording.rpm for example in group])) if first.rpm else None
    rms = float(np.median(levels)) if all(factors) else None
    return OperatingPoint(rpm, first.orders, len(group), rms, first.unit, tuple(references), _unrest(group, progress))


def _unrest(group: list[Example], progress: Progress) -> float:
    most = 0.0
    for example in group[:: -(-len(group) // MOST_SURVEYED)]:
        recording = example.recording
        if recording.rpm and (kinematics := Kinematics.of(recording)) and can_survey(recording):
            samples = recording.samples[stretches(recording)[0]]
            found = survey(samples, recording.fs_hz, recording.rpm / 60, kinematics, progress=progress.muted())
            most = max(most, unrest(found, LIMITS))
    return most


def _limit(bearings: list[list[Signature]], pooled: tuple[Signature, ...]) -> float:
    """Well beyond any healthy recording that is held out; with several bearings, the next may be a new one."""
    distances = [0.0]
    for number, signatures in enumerate(bearings):
        others = pooled[:number] + pooled[number + 1 :]
        for place, signature in enumerate(signatures):
            if rest := signatures[:place] + signatures[place + 1 :]:
                distances.append(signature.distance_from([Signature.pooled(rest)]))
            if others:
                distances.append(signature.distance_from(others))
    recordings = sum(map(len, bearings))
    margin = HELD_OUT_MARGIN + FEW_HELD_OUT / (len(bearings) if len(bearings) > 1 else recordings)
    return max(margin * max(distances), 1 + UNSEEN_RUNS / recordings)


def _same_point(one: Recording, other: Recording) -> bool:
    return (
        same_rate(one.fs_hz, other.fs_hz)
        and (one.rpm is None) == (other.rpm is None)
        and _speed_difference(one.rpm, other.rpm) <= SAME_SPEED
        and _same_type(one.orders, other.orders)
    )


def _speed_difference(rpm: float | None, other_rpm: float | None) -> float:
    return abs(rpm / other_rpm - 1) if rpm and other_rpm else 0.0


def _same_type(one: Orders | None, other: Orders | None) -> bool:
    return one is None or other is None or np.allclose(astuple(one)[:2], astuple(other)[:2], rtol=SAME_ORDERS)


def _rms(recording: Recording) -> float:
    """Without the mean, and in pieces, so that a long recording is not copied."""
    pieces = np.array_split(recording.samples, 1 + len(recording.samples) // RMS_SAMPLES)
    return float(np.sqrt(np.mean([piece.var(dtype=np.float64) for piece in pieces])))
