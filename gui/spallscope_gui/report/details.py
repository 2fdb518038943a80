"""The page on one measuring point: what was found, how to confirm it, the plots, and what it all rests on."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from spallscope.errors import InputError
from spallscope.findings import Diagnosis, Finding, Status
from spallscope.progress import Progress
from spallscope.project.history import History, RepairEffect
from spallscope.project.judging import analyse_task
from spallscope.project.outlook import baseline_words, outlook
from spallscope.project.project import Project
from spallscope.project.records import Item, Task
from spallscope.project.standing import Standing, finding_words
from spallscope.recording import Recording
from spallscope_gui import wording
from spallscope_gui.channels import echo_words
from spallscope_gui.plots.numbers import figure, hertz
from spallscope_gui.report.charts import Figure, add_figures
from spallscope_gui.report.figures import signal_figures, trend_figures
from spallscope_gui.report.paper import BADGE_WIDTH, BOTTOM, GUTTER, LEFT, WIDTH, Cell, Paper, paint_badge
from spallscope_gui.report.subjects import Subject, action_of, is_overtaken, reading_of, telling_reading
from spallscope_gui.report.summary import SIZE, levels_cell, names_width, remarks_on, write_simulated
from spallscope_gui.report.typesetting import SMALL, Text, muted
from spallscope_gui.theme import LIGHT

SIMULATED = "SIMULATED DATA: not a measurement of a real machine."
_FIGURE_HEIGHTS = (92, 230)  # the least and the most
_BADGE_SCALE = 1.4
_FINDING_WIDTH = 170


def write_details(
    paper: Paper,
    project: Project,
    subject: Subject,
    history: History,
    progress: Progress,
    *,
    first: bool,
    spare: float = 0,
) -> None:
    """The `first` of a machine's pages lists all its points. `spare` is the height to leave free below."""
    item, telling = reading_of(history).item, telling_reading(history)
    task = project.task(item)
    _write_heading(paper, subject, history)
    _write_standing(paper, project, history)
    if telling.item.id != item.id:
        words = f"The levels and plots are of {telling.item.name}, {wording.when(telling.item)}"
        paper.paragraph(Text(f"{words}: the last to show the damage.", SIZE))
    if telling.item.diagnosis:
        paper.facts(wording.severity_figures(telling.item.diagnosis))
    if first and len(subject.points) > 1:
        _write_points(paper, subject.points)
    for effect in history.repairs[-1:]:
        _write_repair(paper, effect)
    recording, rows, why = _plots_of(project.task(telling.item), telling.standing, progress)
    paper.paragraph(Text(f"No plots: the result above is the stored one. {why}" if why else "", SIZE), LIGHT.hover)
    closing = [*_opinions(task), muted(_provenance(task, recording if telling.item.id == item.id else None))]
    if trends := trend_figures(history):
        rows.append(trends)
        rate = ahead.rate_words if (ahead := outlook(history)) else ""
        closing.insert(0, Text(f"{rate} {baseline_words(history)}".strip(), SIZE))
    room = BOTTOM - spare - paper.y - sum(len(text.lines(WIDTH)) * text.pitch + 4 for text in closing) - 8
    least, most = _FIGURE_HEIGHTS
    height = min(room / len(rows), most) if rows and room >= least * len(rows) else (least + most) / 2
    paper.y += 4
    for figures in rows:
        add_figures(paper, figures, height)
    for text in closing:
        paper.paragraph(text)


def _write_heading(paper: Paper, subject: Subject, history: History) -> None:
    item, point = reading_of(history).item, history.point.name
    identity, badge_width = item.identity, BADGE_WIDTH * _BADGE_SCALE
    paper.make_room(200)
    paper.draw(partial(paint_badge, x=LEFT + WIDTH - badge_width, y=paper.y, status=history.status, scale=_BADGE_SCALE))
    name = subject.name if point in ("", subject.name) else f"{subject.name} · {point}"
    paper.continues = name
    paper.paragraph(Text(name, 16, bold=True), width=WIDTH - badge_width - GUTTER)
    write_simulated(paper, SIMULATED if item.simulated else "")
    facts = [
        ("Recorded", wording.recorded_words(item)),
        ("Recording", item.name if item.name != name else ""),
        ("Wheelset or serial", identity.serial),
        ("Side", identity.side),
        ("Operator", identity.operator),
        ("Known state", item.state or ""),
    ]
    paper.facts(facts)


def _write_standing(paper: Paper, project: Project, history: History) -> None:
    item, standing = reading_of(history).item, reading_of(history).standing
    task, diagnosis, action, ahead = project.task(item), item.diagnosis, action_of(project, history), outlook(history)
    tint = LIGHT.error_tint if history.status is Status.ALARM else LIGHT.status_badge(history.status)[1]
    when = ahead.next_words if ahead and item.is_dated and history.status is Status.WATCH else ""
    paper.paragraph(Text(action and f"Action: {action} {when}".strip(), bold=True), tint)
    paper.table((), _findings(project, standing, item), (_FINDING_WIDTH, WIDTH - _FINDING_WIDTH + GUTTER))
    own = diagnosis.verdict if diagnosis else None
    words = [standing.remark, *(breach.words for breach in standing.breaches)]
    if item.overrule:
        words.append(wording.overrule_words(item.overrule, own))
        if diagnosis and not wording.confirms(item.overrule, own):
            words.append(f"Spallscope's own verdict: {wording.verdict_words(diagnosis)}. {diagnosis.reason}")
    paper.paragraph(Text("\n".join(filter(None, words)), SIZE))
    cautions = [f"Out of date. {task.stale}" if task.stale else None]
    cautions += ["A later recording of this point has no result."] if is_overtaken(history) else []
    if focus := wording.focus_words(item.result.basis.focus if item.result else item.focus):
        cautions.append(f"Diagnosed in the analyst's own {focus}.")
    cautions += [diagnosis.disagreement, *diagnosis.notices] if diagnosis else []
    paper.paragraph(Text("\n".join(filter(None, cautions)), SMALL), LIGHT.hover)
    paper.paragraph(Text(item.notes and f"Notes: {item.notes}", SIZE))


def _findings(project: Project, standing: Standing, item: Item) -> list[list[Cell]]:
    """And the word on the bearings, where no finding gives it."""
    rows = [_finding(finding, echo_words(project, item, finding)) for finding in standing.findings]
    if standing.judged is None:
        error = (item.result and item.result.error) or "This recording has not been diagnosed."
        rows.append([[Text("No result", bold=True)], [Text(error, SIZE)]])
    elif not any(finding.kind.is_bearing_damage for finding in standing.findings):
        judged, causes = standing.judged, [str(finding.cause) for finding in standing.findings]
        said = judged.reason in causes or item.diagnosis is None or item.diagnosis.verdict is not judged.verdict
        rows.append(
            [[Text(f"Bearings: {judged.verdict.words}", bold=True)], [Text("" if said else judged.reason, SIZE)]]
        )
    return rows


def _finding(finding: Finding, echo: str) -> list[Cell]:
    cause = f"{finding.cause} {echo or wording.heard_words(finding)}"
    return [
        [Text(finding_words(finding), bold=True), muted(finding.component or "", SIZE)],
        [Text(cause, SIZE), Text(wording.check_words(finding), SIZE)],
    ]


def _write_points(paper: Paper, points: Sequence[History]) -> None:
    rows: list[list[Cell]] = []
    for history in points:
        reading = reading_of(history)
        levels = [text.words for text in levels_cell(telling_reading(history).item.diagnosis) if text.words]
        found = [Text(reading.standing.headline, SIZE), muted(remarks_on(history))]
        rows.append([history.status, [Text(history.point.name, SIZE)], found, [Text(" · ".join(levels), SIZE)]])
    badge, name = BADGE_WIDTH + GUTTER, names_width([history.point.name for history in points])
    rest = (WIDTH - badge - name + GUTTER) / 2
    paper.table(("Status", "Measuring point", "Finding", "Levels, RMS"), rows, (badge, name, rest, rest))


def _write_repair(paper: Paper, effect: RepairEffect) -> None:
    repair, levels = effect.repair, effect.levels
    by, note = repair.by and f" by {repair.by}", repair.note and f": {repair.note}"
    paper.make_room(100 if levels else 0)
    paper.paragraph(Text(f"Repaired on {repair.at:%Y-%m-%d}{by}{note}", SIZE, bold=True))
    if not (levels and effect.before and effect.after):
        return
    rows: list[list[Cell]] = []
    for side, (name, reading) in enumerate((("Before", effect.before), ("After", effect.after))):
        cells = [[Text(figure(values[side]), SIZE)] for _, *values in levels]
        rows.append([[Text(name, SIZE)], reading.standing.status, *cells])
    headings = [measure.words + (measure.unit and f" ({measure.unit})") for measure, _, _ in levels]
    widths = [46.0, BADGE_WIDTH + GUTTER]
    widths += [(WIDTH + GUTTER - sum(widths)) / len(levels)] * len(levels)
    paper.table(("", "", *headings), rows, widths)


def _plots_of(task: Task, standing: Standing, progress: Progress) -> tuple[Recording | None, list[list[Figure]], str]:
    """Or else why there are none. They are drawn only from the very bytes that were diagnosed."""
    item, diagnosis = task.item, task.item.diagnosis
    if diagnosis is None or item.result is None:
        return None, [], ""
    analysis = analyse_task(Task(item), progress.part(0, 0.7))  # no model has a say in the plots
    on_disk, recording, examination = analysis.observation.on_disk, analysis.recording, analysis.examination
    if task.stale or not (on_disk and recording and examination) or on_disk.sha256 != item.result.basis.sha256:
        return None, [], str(analysis.error or "The file or its set-up is no longer the one that was diagnosed.")
    try:
        rows = signal_figures(
            recording, examination.envelope, diagnosis, standing, item.focus.span_s, progress.part(0.7, 1)
        )
    except InputError as error:
        return recording, [], str(error)
    return recording, rows, ""


def _opinions(task: Task) -> list[Text]:
    """Where there is more than the envelope's, which the findings have given."""
    diagnosis: Diagnosis | None = task.item.diagnosis
    if diagnosis is None or len(diagnosis.opinions) + len(diagnosis.states) < 2:
        return []
    lines = [
        f"{each.method.words}: {each.condition.words}. {wording.opinion_words(each)}" for each in diagnosis.opinions
    ]
    for each in diagnosis.states:
        lines.append(f"{each.method.words}, state: {each.state or 'not recognised'}. {wording.opinion_words(each)}")
    return [Text("\n".join([*lines, wording.learnt_words(task)]), SMALL)]


def _provenance(task: Task, recording: Recording | None) -> str:
    """The set-up that the result rests on, completed from the file where that is at hand."""
    item, result = task.item, task.item.result
    setup = result.basis.setup if result else item.setup
    used = recording or setup
    bearing, tachometer = used.bearing, recording and recording.tachometer
    parts = [
        f"sampled at {hertz(used.fs_hz)}" if used.fs_hz else "",
        f"stated speed {used.rpm:g} rpm" if used.rpm else "no speed stated",
        f'tachometer "{tachometer.name}"' if tachometer else "",
        f"bearing {bearing.title if bearing.name else 'by orders'} ({wording.orders_words(bearing.orders)})"
        if bearing
        else "",
        "no bearing given" if not (bearing or used.machine) else "",
        "outer ring turning" if used.outer_ring_turns else "",
        f"unit {setup.unit or used.unit or 'not given'}",
        f"sensitivity {setup.sensitivity_mv_per_g:g} mV/g" if setup.sensitivity_mv_per_g else "",
        f"machine class {used.machine_class.replace('_', ', ')}" if used.machine_class else "",
        f"model {task.model.name}" if task.model and result and result.basis.model_id == task.model.id else "",
    ]
    lines = [f"Set-up: {'; '.join(filter(None, parts))}."]
    lines.append(f"SHA-256 of the file: {(result.basis.sha256 if result else item.sha256) or 'not known'}")
    if result:
        lines.append(f"Diagnosed on {result.diagnosed_at:%Y-%m-%d %H:%M} by Spallscope {result.basis.version}")
    return "\n".join(lines)
