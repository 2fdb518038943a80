"""Assessing one sensor's recording, over all its segments."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from spallscope.analysis.levels import Levels, measure_levels
from spallscope.analysis.measurement import Measurement
from spallscope.condition import PARTS, Fault
from spallscope.diagnosis import quality
from spallscope.diagnosis.assessment import Assessment, Doubt
from spallscope.diagnosis.impact_findings import impact_findings
from spallscope.diagnosis.machine_findings import bearing_in_velocity
from spallscope.dsp.speed import SURE_SCORE
from spallscope.faults.explanation import MISTYPED, Explanation, explain, explain_at
from spallscope.faults.thresholds import THRESHOLDS
from spallscope.findings import Finding
from spallscope.messages import say
from spallscope.parallel import meanwhile, side_by_side
from spallscope.progress import Progress

PERSISTENT = 0.25  # of the segments: what shows in fewer is a passing event
PEAKY = 6.5  # a kurtosis: bursts too rare to hold much of the energy still show in the peaks
AS_WELL = 0.9  # of the stated speed's support: another speed that explains the impacts this well contradicts it


@dataclass(frozen=True, eq=False)
class SegmentAssessment:
    samples: slice
    explanation: Explanation
    shown: Assessment
    other_rpm: tuple[float, ...]  # speeds that contradict the stated one

    @property
    def gist(self) -> Fault | bool:
        """The fault that it suspects; else whether it leaves a doubt."""
        suspects = self.shown.suspects or [each for each in self.shown.sightings if each.finding.kind is Fault.SENSOR]
        return suspects[0].finding.kind if suspects else bool(self.shown.doubts)


@dataclass(frozen=True, eq=False)
class ChannelAssessment:
    measurement: Measurement
    levels: Levels
    shown: Assessment
    segment: SegmentAssessment | None = None  # the one that speaks for the whole; None if nothing can be read

    @property
    def name(self) -> str:
        return self.measurement.recording.channel

    @property
    def explanation(self) -> Explanation | None:
        return self.segment.explanation if self.segment else None


def assess_channel(measurement: Measurement, progress: Progress) -> ChannelAssessment:
    def overall() -> tuple[Levels, Assessment]:
        levels = measure_levels(measurement.recording, measurement.samples, measurement.shafts_hz, progress.muted())
        return levels, obstacle or quality.sensor_trouble(measurement, levels)

    obstacle = quality.unusable(measurement)
    with meanwhile(overall) as result:
        segment = None if obstacle else _assess_segments(measurement, progress)
        levels, shown = result()
    if segment is None:
        return ChannelAssessment(measurement, levels, shown)
    shown += segment.shown.without_irregular_impacts() if shown.has_sensor_trouble else segment.shown
    if not (shown.bias_moves or shown.suspects):
        shown += bearing_in_velocity(levels, segment.explanation)
    peaky = levels.kurtosis >= PEAKY and not (shown.suspects or shown.doubts or segment.explanation.is_busy)
    if peaky and segment.explanation.impacts.share >= THRESHOLDS.sparse:
        shown.doubts.append(Doubt(say("doubt.faint.irregular"), excusable=True))
    return ChannelAssessment(measurement, levels, shown, segment)


def _assess_segments(measurement: Measurement, progress: Progress) -> SegmentAssessment:
    segments = measurement.segments
    counts, examples = Counter[Fault | bool](), dict[Fault | bool, SegmentAssessment]()

    def assessed(samples: slice) -> SegmentAssessment:
        explanation = explain(measurement.analysis(samples, progress.muted()), measurement.train)
        return _assess_segment(measurement, samples, explanation)

    for segment in side_by_side(assessed, progress.each(segments, "Looking for fault lines")):
        counts[segment.gist] += 1
        examples.setdefault(segment.gist, segment)
        if segment.gist in PARTS and 2 * counts[segment.gist] > len(segments):
            break  # the rest cannot outvote it
    if len(counts) > 1:
        counts.pop(Fault.SENSOR, None)  # a machine that stood still for a while is judged by the time that it ran
    return _speaking_for_all(counts, examples, measurement.recording.fs_hz)


def _assess_segment(measurement: Measurement, samples: slice, explanation: Explanation) -> SegmentAssessment:
    """A speed typed for another run turns one part's rate into another's, so a contradicted one names no part."""
    shown, ratio = impact_findings(explanation), measurement.train.ratio
    far_combs = explanation.far_combs()
    for comb in far_combs if shown.suspects or shown.doubts else ():
        other = explain_at(explanation.analysis, explanation.train, comb)
        named = [each for each in impact_findings(other).sightings if each.finding.kind in PARTS]
        if named and other.support > AS_WELL * explanation.support and not other.is_borrowed:
            finding, rpm = named[0].finding, 60 * comb.hz / ratio
            cause = say("impacts.other_speed", rpm=rpm, part=finding.kind, stated=measurement.recording.rpm or 0.0)
            evidence = finding.evidence and replace(finding.evidence, fault=Fault.BEARING)
            finding = Finding(Fault.BEARING, None, None, cause, say("check.speed"), evidence)
            return SegmentAssessment(samples, explanation, Assessment([replace(named[0], finding=finding)]), (rpm,))
    unconfirmed = not (explanation.comb or explanation.slow_families)
    other_rpm = tuple(
        60 * comb.hz / ratio
        for comb in far_combs
        if unconfirmed and (comb.score >= SURE_SCORE or comb.hz > MISTYPED * explanation.analysis.scale_hz)
    )
    if not shown.suspects:
        shown = quality.blind_spots(measurement, explanation) + shown
    if other_rpm:
        shown.doubts.insert(0, Doubt(say("doubt.other_speed", rpm=other_rpm[0])))
    return SegmentAssessment(samples, explanation, shown, other_rpm)


def _speaking_for_all(
    counts: Counter[Fault | bool], examples: dict[Fault | bool, SegmentAssessment], fs_hz: float
) -> SegmentAssessment:
    troubles = Counter({gist: count for gist, count in counts.items() if examples[gist].shown.suspects})
    if not troubles:
        return examples[max(counts, key=lambda gist: (counts[gist], gist is not False))]
    lasting = PERSISTENT * troubles.total()
    worst = examples[max(troubles, key=lambda gist: (gist in PARTS and troubles[gist] >= lasting, troubles[gist]))]
    if troubles.total() >= PERSISTENT * counts.total():
        return worst
    sighting = worst.shown.suspects[0]
    cause = say("impacts.passing", start=worst.samples.start / fs_hz, end=worst.samples.stop / fs_hz)
    finding = replace(sighting.finding, kind=Fault.OTHER_IMPACTS, cause=cause, check=say("check.passing"))
    return replace(worst, shown=Assessment([replace(sighting, finding=finding, may_be_bearing=True)]))
