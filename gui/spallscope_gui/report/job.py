"""Writing the PDF. It uses no widget, so it runs on the worker, and needs no display."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, Qt
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from spallscope.errors import InputError
from spallscope.progress import SILENT, Progress
from spallscope.project.judging import bring_up_to_date
from spallscope.project.project import Project
from spallscope.project.records import ReportDetails
from spallscope.storage import replacing
from spallscope.version import __version__
from spallscope_gui.report import DEFAULT_TITLE
from spallscope_gui.report.details import write_details
from spallscope_gui.report.paper import (
    BOTTOM,
    DOTS_PER_INCH,
    LEFT,
    SIGNATURES_HEIGHT,
    WIDTH,
    Drawing,
    Paper,
    paint_label,
    paint_rule,
)
from spallscope_gui.report.subjects import Subject, subjects_of
from spallscope_gui.report.summary import write_letterhead, write_summary
from spallscope_gui.theme import LIGHT


def write_report(
    path: Path, snapshot: Project, ids: Iterable[int], *, everything: bool = False, progress: Progress = SILENT
) -> None:
    """On these readings, once their files' content has been checked. With `everything`, sound points get pages too."""
    subjects = subjects_of(snapshot, bring_up_to_date(snapshot, ids, progress.part(0, 0.2)))
    if not subjects:
        raise InputError("There are no recordings to report on.")
    pages = _lay_out(snapshot, subjects, everything, progress.part(0.2, 0.9))
    content = _printed(pages, snapshot.report, progress.part(0.9, 1))
    with replacing(path) as draft:
        draft.write_bytes(content)


def _lay_out(
    project: Project, subjects: Sequence[Subject], everything: bool, progress: Progress
) -> list[list[Drawing]]:
    """A single subject needs no summary, and its details begin under the letterhead."""
    details, alone = project.report, len(subjects) == 1

    def front(starts: dict[Subject, int]) -> Paper:
        paper = Paper()
        write_letterhead(paper, details, subjects)
        if not alone:
            write_summary(paper, project, subjects, starts)
            paper.signatures(details.author)
        return paper

    paper, starts = front({}), dict[Subject, int]()
    front_pages = len(paper.pages)
    points = [(subject, history) for subject in subjects for history in subject.detailed(everything)]
    points = points or [(subject, subject.row.worst) for subject in subjects if alone]
    for number, (subject, history) in enumerate(progress.each(points)):
        progress.report(number / len(points), f"Page {number + 1} of {len(points)}")
        opens = alone and not number
        if not opens:
            paper.new_page()
        first = subject not in starts
        starts.setdefault(subject, len(paper.pages))
        write_details(paper, project, subject, history, progress.muted(), first=first, spare=opens * SIGNATURES_HEIGHT)
        if opens:
            paper.signatures(details.author)
    return paper.pages if alone else front(starts).pages + paper.pages[front_pages:]


def _printed(pages: Sequence[Sequence[Drawing]], details: ReportDetails, progress: Progress) -> bytes:
    title = " · ".join(filter(None, (details.title or DEFAULT_TITLE, details.customer)))
    encoded = QBuffer()
    encoded.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(encoded)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(DOTS_PER_INCH)
    writer.setTitle(title)
    writer.setCreator(f"Spallscope {__version__}")
    footer = QRectF(LEFT, BOTTOM + 16, WIDTH, 14)
    with QPainter(writer) as painter:
        for number, page in enumerate(progress.each(pages), 1):
            if number > 1:
                writer.newPage()
            for drawing in page:
                drawing(painter)
            paint_rule(painter, BOTTOM + 12, LIGHT.border)
            paint_label(painter, footer.adjusted(0, 0, -200, 0), title)
            place = f"Spallscope {__version__} · page {number} of {len(pages)}"
            paint_label(painter, footer, place, Qt.AlignmentFlag.AlignRight)
    progress.check()
    return bytes(encoded.data().data())
