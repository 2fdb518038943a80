"""One sensor's diagnosis: its assessment, with what a model adds, graded and ruled on."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from spallscope.analysis.speed_candidates import speed_candidates
from spallscope.condition import FAULTS, PARTS, Condition, Fault
from spallscope.diagnosis import quality
from spallscope.diagnosis.assessment import Assessment, Sighting
from spallscope.diagnosis.channel import ChannelAssessment
from spallscope.diagnosis.evidence import part_lines
from spallscope.diagnosis.machine_findings import machine_findings
from spallscope.diagnosis.severity import graded, severity_of
from spallscope.diagnosis.status import status_and_action, worst_first
from spallscope.diagnosis.verdict import Learnt, Ruling, baseline_ruling, disagreement, rule
from spallscope.faults.rotor import harmonics_power, line_rms
from spallscope.findings import Diagnosis, Domain, Finding, Grade, Method, Opinion
from spallscope.messages import say
from spallscope.progress import Progress

if TYPE_CHECKING:
    from spallscope.learning.model import Model


def conclude(channel: ChannelAssessment, shown: Assessment, model: Model | None, progress: Progress) -> Diagnosis:
    """`shown` is the channel's assessment once the other sensors have had their say."""
    measurement, levels, explanation = channel.measurement, channel.levels, channel.explanation
    recording, train = measurement.recording, measurement.train
    shaft_hz = explanation.refined_hz if explanation else measurement.shaft_hz
    learnt, baseline_opinions = _learnt(channel, model, progress)
    rise = learnt.comparison.rms_ratio if learnt.comparison else None
    if explanation and not channel.shown.bias_moves:
        of_machine = machine_findings(levels, explanation, rise, damaged=bool(channel.shown.suspects))
        here = [replace(each, finding=replace(each.finding, channel=channel.name)) for each in of_machine.sightings]
        shown += replace(of_machine, sightings=here)

    own, ruling = (rule(shown, each, knows_bearing=train.bearing.type is not None) for each in (Learnt(), learnt))
    fastest_hz = max(measurement.shafts_hz, default=None)  # teeth and belts strike as hard on a slow shaft's wheel
    own_rise = rise and rise * _share_above_rotor(channel, shaft_hz)
    findings = [
        graded(each, levels, shaft_hz if each in shown.suspects else fastest_hz, own_rise)
        for each in _as_ruled(shown, ruling, own, channel)
    ]
    damage = [each for each in findings if each.kind.is_bearing_damage]
    lines = [line for each in damage[:1] if each.evidence for line in each.evidence.lines]
    severity = replace(
        severity_of(levels, shaft_hz and line_rms(levels.velocity, shaft_hz), bias_moves=channel.shown.bias_moves),
        grade=max(
            (each.grade for each in damage if each.grade),
            default=Grade.NONE if ruling.verdict is Condition.HEALTHY else None,
        ),
        fault_line_db=max((line.level_db for line in lines), default=None),
    )
    opinions = (Opinion(Method.ENVELOPE, own.verdict, str(own.cause)), *baseline_opinions, *learnt.opinions)
    notes = [*quality.notes(measurement, levels, explanation), *shown.notes]
    if severity.iso_zone in ("C", "D") and recording.machine_class is None:
        notes.append(say("note.general_limits"))
    fault_hz, fault_levels_db = part_lines(explanation) if explanation else ({}, {})
    status, advice = status_and_action(ruling.verdict, findings, severity)
    diagnosis = Diagnosis(
        ruling.verdict,
        status,
        ruling.cause,
        advice,
        severity,
        worst_first(findings),
        faint=tuple(doubt.evidence for doubt in shown.doubts if doubt.evidence),
        rpm=60 * shaft_hz / train.ratio if shaft_hz else None,
        rpm_candidates=_rpm_candidates(channel),
        opinions=opinions,
        states=model.states(recording, progress) if model else (),
        dissent=disagreement(opinions),
        fault_hz=fault_hz,
        fault_levels_db=fault_levels_db,
        baseline=learnt.comparison,
        notes=tuple(notes),
        channel=channel.name,
    )
    return replace(diagnosis, band_hz=_band_to_show(diagnosis, channel))


def _learnt(channel: ChannelAssessment, model: Model | None, progress: Progress) -> tuple[Learnt, list[Opinion]]:
    """What a model adds, with its baseline's opinion. Where nothing can be read, every method abstains."""
    if model is None:
        return Learnt(), []
    measurement, explanation = channel.measurement, channel.explanation
    recording = replace(measurement.recording, samples=measurement.samples)
    if explanation is None:
        detail = str(channel.shown.doubts[0].message)
        methods = [Method.BASELINE] if model.baseline else []
        methods += [Method.GATH_GEVA, Method.ELM_ADABOOST] if model.classifiers else []
        return Learnt(), [Opinion(method, Condition.UNDETERMINED, detail) for method in methods]
    comparison = model.baseline.compare(recording, progress) if model.baseline else None
    learnt = Learnt(
        comparison, model.opinions(recording, progress, measurement), explanation.impact_level if comparison else 0.0
    )
    if comparison:
        ruling = baseline_ruling(comparison)
        return learnt, [Opinion(Method.BASELINE, ruling.verdict, str(ruling.cause))]
    obstacle = model.baseline and model.baseline.obstacle(recording)
    return learnt, [Opinion(Method.BASELINE, Condition.UNDETERMINED, obstacle)] if obstacle else []


def _as_ruled(shown: Assessment, ruling: Ruling, own: Ruling, channel: ChannelAssessment) -> list[Sighting]:
    """The sightings; but where a model has named the part or put it in doubt, its word stands for the bearing."""
    contested = own.verdict in FAULTS and ruling.verdict is Condition.ABNORMAL
    if not contested and (ruling.verdict is own.verdict or ruling.verdict not in FAULTS):
        return shown.sightings
    kind = Fault.BEARING if contested else Fault(ruling.verdict)
    bearing = channel.measurement.train.bearing.name or None
    first = next(iter(shown.suspects), Sighting(Finding(kind, bearing, None, ruling.cause, channel=channel.name)))
    named = replace(first, finding=replace(first.finding, kind=kind, cause=ruling.cause, check=None))
    return [named, *(each for each in shown.sightings if each not in shown.suspects and each.finding.kind not in PARTS)]


def _share_above_rotor(channel: ChannelAssessment, shaft_hz: float | None) -> float:
    """The share of the RMS that is not in the shaft's low harmonics, so that unbalance does not grade a spall."""
    spectrum = channel.levels.spectrum
    of_rotor = harmonics_power(spectrum, shaft_hz, 10) if shaft_hz else 0.0
    return max(1 - of_rotor / (spectrum.rms() ** 2 or 1.0), 0.0) ** 0.5


def _rpm_candidates(channel: ChannelAssessment) -> tuple[float, ...]:
    measurement = channel.measurement
    if channel.segment is None:
        return ()
    if measurement.shaft_hz:
        return channel.segment.other_rpm[:3]
    found = speed_candidates(measurement.samples, measurement.recording.fs_hz, measurement.recording.orders)
    return tuple(rpm / measurement.train.ratio for rpm in found)


def _band_to_show(diagnosis: Diagnosis, channel: ChannelAssessment) -> tuple[float, float] | None:
    struck = [
        each
        for each in diagnosis.evidence
        if each.domain is Domain.ENVELOPE and each.fault not in (Fault.LUBRICATION, Fault.SENSOR)
    ]
    if struck:
        return struck[0].band_hz
    return channel.explanation.analysis.modulation.liveliest_wide_band_hz if channel.explanation else None
