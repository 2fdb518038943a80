"""Which plots a reading gets: those that bear on what was found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from spallscope.analysis.known_lines import known_families
from spallscope.dsp.outline import Outline
from spallscope.dsp.snapping import snap
from spallscope.dsp.spectrum import VELOCITY_BAND_HZ, Spectrum
from spallscope.findings import Diagnosis, Domain
from spallscope.progress import Progress
from spallscope.project.history import History
from spallscope.project.limits import FAULT_LINES, SHAFT_LINE, VELOCITY, Measure
from spallscope.project.outlook import leading_level
from spallscope.project.standing import Standing
from spallscope.recording import Recording
from spallscope_gui.levels import limit_marks
from spallscope_gui.plots import fault_lines
from spallscope_gui.plots.dates import date_text, date_ticks, seconds_of, times_of
from spallscope_gui.plots.marks import Band, Mark, Pin, Range, Rule, Shape
from spallscope_gui.plots.numbers import band_words
from spallscope_gui.plots.signals import VELOCITY_TOP_HZ, Signals, prepare
from spallscope_gui.report.charts import Figure, number_ticks
from spallscope_gui.theme import LIGHT

_COLUMNS = 700
_LEAST_READINGS = 3
_LEAST_SPAN_S = 600  # files that were copied together are no history
_MOST_DOTS = 80


def signal_figures(
    recording: Recording,
    envelope: Spectrum | None,
    diagnosis: Diagnosis,
    standing: Standing,
    span_s: Range | None,
    progress: Progress,
) -> list[list[Figure]]:
    """Rows of them: the waveform beside the spectrum, the velocity spectrum where it matters, and the envelope's."""
    signals = prepare(recording, False, span_s, None, progress.part(0, 0.5))
    unit, fs_hz = recording.unit or "unscaled", recording.fs_hz
    places, values = signals.outline.between(0, len(recording.samples), _COLUMNS // 2)
    waveform = Figure(
        f"Waveform ({unit})",
        *(places / fs_hz, values.astype(float), (0, recording.duration_s), partial(number_ticks, "s")),
        (float(values.min()), float(values.max())),
        [Band(span_s, LIGHT.accent, "Diagnosed")] if span_s else [],
    )
    bands = fault_lines.band_marks(diagnosis, LIGHT)
    bands += [Band(diagnosis.band_hz, LIGHT.accent, "Envelope band")] if diagnosis.band_hz and envelope else []
    rows = [[waveform, _spectrum(f"Spectrum ({unit} RMS)", signals.spectrum, (0, fs_hz / 2), bands, _COLUMNS // 2)]]
    tracked_at_hz = diagnosis.rpm / 60 if diagnosis.rpm and signals.speed_range_rpm else None
    tracked = f", as at {diagnosis.rpm:.0f} rpm" if tracked_at_hz else ""
    marked = partial(_marked, signals, diagnosis)
    if envelope and diagnosis.band_hz:
        x_range = fault_lines.telling_range_hz(diagnosis, len(envelope.amplitudes) * envelope.step_hz)
        title = f"Envelope spectrum of {band_words(diagnosis.band_hz)} ({unit} RMS){tracked}"
        rows.append([marked(title, envelope, x_range, Domain.ENVELOPE)])
    patterns = [each for each in diagnosis.evidence if each.domain is Domain.VELOCITY and each.lines]
    if patterns or (diagnosis.severity.velocity_rms_mm_s is not None and _velocity_matters(standing)):
        moving = prepare(recording, True, span_s, signals, progress.part(0.5, 1), tracked_at_hz)
        tops_hz = [fault_lines.evidence_range_hz(each, fs_hz / 2)[1] for each in patterns]
        top_hz = min(max([*tops_hz, min(20 * (diagnosis.rpm or np.inf) / 60, VELOCITY_TOP_HZ)]), fs_hz / 2)
        kind = "Velocity spectrum" if diagnosis.severity.velocity_rms_mm_s is not None else "Low spectrum"
        title = f"{kind} ({moving.unit or unit} RMS){tracked}"
        rows.insert(1, [marked(title, moving.spectrum, (0, top_hz), Domain.VELOCITY)])
    return rows


def _velocity_matters(standing: Standing) -> bool:
    """It does unless bearing damage, which hardly shows in it, is all that is wrong."""
    zone = standing.judged.severity.iso_zone if standing.judged else None
    high = zone in ("C", "D") or any(breach.measure in (VELOCITY, SHAFT_LINE) for breach in standing.breaches)
    return high or not standing.findings or not all(each.kind.is_bearing_damage for each in standing.findings)


def _marked(
    signals: Signals, diagnosis: Diagnosis, title: str, spectrum: Spectrum, x_range: Range, domain: Domain
) -> Figure:
    def height_at(frequency_hz: float) -> float:
        return snap(spectrum, frequency_hz, 2 * spectrum.step_hz + 0.002 * frequency_hz).amplitude / np.sqrt(2)

    families = known_families(signals.recording, diagnosis)
    opened = fault_lines.found_families(families, diagnosis)
    marks = fault_lines.spectrum_marks(families, diagnosis, domain, opened, LIGHT, height_at)
    shapes = {mark.shape for mark in marks if isinstance(mark, Pin)}
    title += "; arrows mark the lines found" * bool(shapes) + ", dots their sidebands" * (Shape.DOT in shapes)
    figure = _spectrum(title, spectrum, x_range, marks, _COLUMNS)
    # Below the slowest part lies only drift, which integration magnifies: it may run off the top.
    slowest_hz = min([VELOCITY_BAND_HZ[0], *(0.9 * family.frequency_hz for family in families)])
    return replace(figure, y_range=(0, float(figure.y[figure.x >= slowest_hz].max(initial=0))))


def _spectrum(title: str, spectrum: Spectrum, x_range: Range, marks: Sequence[Mark], columns: int) -> Figure:
    places, peaks = Outline(spectrum.amplitudes).between(0, x_range[1] / spectrum.step_hz, columns)
    values, ticks = peaks.astype(float) / np.sqrt(2), partial(number_ticks, "Hz")
    return Figure(title, places * spectrum.step_hz, values, x_range, ticks, (0, float(values.max())), marks)


def trend_figures(history: History) -> list[Figure]:
    """Of the level that matters most and one more; none for a point with too short a past."""
    readings = [reading for reading in history.judged if reading.item.diagnosis and reading.at]
    times = times_of([reading.item for reading in readings])
    if len(readings) < _LEAST_READINGS or np.ptp(times) < _LEAST_SPAN_S:
        return []
    standing, known = readings[-1].standing, [*history.levels, FAULT_LINES]
    wanted = [leading_level(readings[-1]), *(breach.measure for breach in standing.breaches[:1])]
    wanted += [FAULT_LINES] if standing.damage else []
    measures = [each for each in dict.fromkeys(wanted + known) if np.isfinite(each.of(readings[-1].item.diagnosis))]
    margin_s = 0.04 * np.ptp(times)

    def trend(measure: Measure) -> Figure:
        values = np.array([measure.of(reading.item.diagnosis) for reading in readings])
        kept, levels = np.flatnonzero(np.isfinite(values)), limit_marks(*history.limit(measure), LIGHT)
        marks: list[Mark] = [*levels]
        marks += [Rule(seconds_of(repair.at), LIGHT.accent, "Repair") for repair in history.point.repairs]
        for place in kept[-1:] if len(kept) > _MOST_DOTS else kept:
            colour = LIGHT.status_colour(readings[place].standing.status)
            marks.append(Pin(times[place], values[place], colour, shape=Shape.DOT))
        heights = [0, *values[kept], *(level.y for level in levels)]
        title = f"Trend of {measure.words[:1].lower()}{measure.words[1:]}" + (measure.unit and f" ({measure.unit})")
        title += "" if all(reading.item.is_dated for reading in readings) else ", by when the files were saved"
        x_range = times[0] - margin_s, times[-1] + margin_s
        return Figure(title, times[kept], values[kept], x_range, _date_ticks, (min(heights), max(heights)), marks)

    return [trend(measure) for measure in measures[:2]]


def _date_ticks(x_range: Range, pixels: float) -> dict[float, str]:
    step_s, ticks = date_ticks(*x_range, 1.2 * pixels)
    return {time_s: date_text(time_s, step_s) for time_s in ticks}
