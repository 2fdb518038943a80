"""The report's first page: who it is for, what the engineer concludes, and what each machine needs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter

from spallscope.findings import Diagnosis, Status
from spallscope.project.history import History
from spallscope.project.overview import Change
from spallscope.project.project import Project
from spallscope.project.records import ReportDetails
from spallscope.project.standing import finding_words
from spallscope_gui import wording
from spallscope_gui.plots.numbers import figure
from spallscope_gui.report import DEFAULT_TITLE
from spallscope_gui.report.paper import BADGE_WIDTH, GUTTER, LEFT, SIGNATURES_HEIGHT, WIDTH, Cell, Paper
from spallscope_gui.report.subjects import Subject, action_of, is_overtaken, needs_action, reading_of, telling_reading
from spallscope_gui.report.typesetting import SMALL, Text, muted
from spallscope_gui.theme import LIGHT
from spallscope_gui.widgets import counted

SIZE = 10  # of a table's text
_LOGO = QSizeF(170, 58)
_NAME_WIDTHS = (90, 190)  # the least and the most
_LEVELS_WIDTH, _PAGE_WIDTH = 82, 36


def write_letterhead(paper: Paper, details: ReportDetails, subjects: Sequence[Subject]) -> None:
    paper.new_page()
    logo, bottom, width = QImage.fromData(details.logo), paper.y, WIDTH
    if not logo.isNull():
        size = QSizeF(logo.size()).scaled(_LOGO, Qt.AspectRatioMode.KeepAspectRatio)
        area = QRectF(LEFT + WIDTH - size.width(), paper.y, size.width(), size.height())
        paper.draw(partial(_paint_logo, area=area, logo=logo))
        bottom, width = area.bottom() + 6, WIDTH - size.width() - 2 * GUTTER
    paper.paragraph(Text(details.title or DEFAULT_TITLE, 22, bold=True), width=width)
    paper.paragraph(Text(details.customer and f"For {details.customer}", 13), width=width)
    byline = " · ".join(filter(None, (details.author, f"{date.today():%Y-%m-%d}")))
    paper.paragraph(muted(byline, SIZE), width=width)
    paper.y = max(paper.y, bottom)
    paper.rule(LIGHT.outline)
    paper.y += 8
    simulated = sum(any(reading_of(each).item.simulated for each in subject.row.points) for subject in subjects)
    if simulated and len(subjects) > 1:
        which = "these" if simulated == len(subjects) else f"{simulated} of these"
        write_simulated(paper, f"SIMULATED DATA: no real machine was measured for {which}.")
    if details.conclusion:
        paper.heading("Conclusion")
        paper.paragraph(Text(details.conclusion))
        paper.y += 4


def write_simulated(paper: Paper, words: str) -> None:
    paper.paragraph(Text(words, SIZE, LIGHT.warning, bold=True), LIGHT.warning_tint)


def write_summary(paper: Paper, project: Project, subjects: Sequence[Subject], pages: Mapping[Subject, int]) -> None:
    """`pages` says where the details of those that have them begin."""
    counts = Counter(subject.row.status for subject in subjects)
    tally = ", ".join(f"{counts[status]} {status.words}" for status in reversed(Status) if counts[status])
    named = [bool(subject.row.name) for subject in subjects]
    noun = "machine" if all(named) else "item" if any(named) else "recording"
    paper.heading(f"{counted(len(subjects), noun)}: {tally}")
    all_simulated = all(subject.item.simulated for subject in subjects)
    rows = [
        [
            subject.row.status,
            [Text(subject.name, SIZE, bold=True), muted(_under_name(subject))],
            _finding(subject, all_simulated),
            levels_cell(telling_reading(subject.row.worst).item.diagnosis),
            [Text(action_of(project, subject.row.worst), SIZE), muted(_why_unknown(subject.row.worst))],
            [Text(str(pages.get(subject, "")), SIZE)],
        ]
        for subject in subjects
    ]
    name_width = names_width([subject.name for subject in subjects])
    rest = WIDTH - BADGE_WIDTH - GUTTER - name_width - _LEVELS_WIDTH - _PAGE_WIDTH + GUTTER
    widths = BADGE_WIDTH + GUTTER, name_width, 0.42 * rest, _LEVELS_WIDTH, 0.58 * rest, _PAGE_WIDTH
    subject_words = "Machine or recording" if noun == "item" else noun.capitalize()
    paper.table(("Status", subject_words, "Finding", "Levels, RMS", "Action", "Page"), rows, widths, SIGNATURES_HEIGHT)


def names_width(names: Sequence[str]) -> float:
    """Enough for the longest name on one line, within reason."""
    longest = max(Text(name, SIZE, bold=True).width() for name in names)
    return min(max(longest, _NAME_WIDTHS[0] + 10), _NAME_WIDTHS[1]) + GUTTER + 1


def levels_cell(diagnosis: Diagnosis | None) -> list[Text]:
    if diagnosis is None:
        return []
    severity = diagnosis.severity
    levels = ((severity.velocity_rms_mm_s, "mm/s"), (severity.acceleration_rms_g, "g"))
    known = [Text(f"{figure(value)} {unit}", SIZE) for value, unit in levels if value is not None]
    zone = muted(f"ISO zone {severity.iso_zone}" if severity.iso_zone else "")
    return [*known, zone] if known else [Text(figure(severity.rms), SIZE), muted("unscaled")]


def remarks_on(history: History) -> str:
    """What a reader must know before trusting the point's status."""
    item = reading_of(history).item
    own = item.diagnosis.verdict if item.diagnosis else None
    remarks = [wording.trouble_words(item) if item.diagnosis else ""]
    remarks += ["confirmed" if wording.confirms(item.overrule, own) else "overruled"] if item.overrule else []
    remarks += ["the latest recording has no result"] if is_overtaken(history) else []
    return wording.capital(", ".join(filter(None, remarks)))


def _finding(subject: Subject, all_simulated: bool) -> Cell:
    row, item, history = subject.row, subject.item, subject.row.worst
    headline, _, place = row.finding_words.partition(": ")
    texts = [Text(headline, SIZE, bold=row.status is not Status.OK), Text("" if place == subject.name else place, SIZE)]
    remarks = [remarks_on(history), "Simulated" if item.simulated and not all_simulated else ""]
    if not history.awaits_check:
        standing = reading_of(history).standing
        texts += [Text(f"Also {finding_words(finding).lower()}", SMALL) for finding in standing.findings[1:]]
        if item.is_dated and row.change is not Change.FIRST:
            remarks.append(row.change_words)
    if others := sum(needs_action(each) for each in row.points if each is not history):
        texts.append(Text(f"And findings at {counted(others, 'more point')}", SMALL))
    return [*texts, *map(muted, remarks)]


def _why_unknown(history: History) -> str:
    if history.status is not Status.UNKNOWN or history.awaits_check:
        return ""
    item, judged = reading_of(history).item, reading_of(history).standing.judged
    return judged.reason if judged else (item.result and item.result.error) or ""


def _under_name(subject: Subject) -> str:
    """Its serial or file, unless the name gives that, and its date if that is truly known."""
    item = subject.item
    serial = item.identity.serial
    unit = item.name if serial == subject.name else "" if subject.name.endswith(serial) else serial
    count = len(subject.row.worst.readings)
    undated = f"{count} recordings" if count > 1 else ""
    return "\n".join(filter(None, (unit, wording.when(item) if item.is_dated else undated)))


def _paint_logo(painter: QPainter, area: QRectF, logo: QImage) -> None:
    painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
    painter.drawImage(area, logo)
