"""The PDF report. It uses no widget, so it is written on the worker, and needs no display."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from spallscope.errors import InputError
from spallscope.progress import SILENT, Progress
from spallscope.project.limits import breaches
from spallscope.project.records import Task
from spallscope.storage import replacing
from spallscope.version import __version__
from spallscope_gui.report.history import Histories, brought_in_line, trends_of
from spallscope_gui.report.paper import DOTS_PER_INCH, SMALL, Paper
from spallscope_gui.report.recording_page import verdict_words, write_page
from spallscope_gui.theme import LIGHT
from spallscope_gui.wording import recorded_words

_HEADINGS = ("No.", "Machine, point, serial", "Recording", "Recorded", "Verdict", "Remarks")
_SHARES = (0.05, 0.22, 0.22, 0.14, 0.25, 0.12)


def write_report(
    path: Path, tasks: Sequence[Task], *, title: str, histories: Histories | None = None, progress: Progress = SILENT
) -> None:
    """A page for each recording, in the order given; several begin with a summary table."""
    if not tasks:
        raise InputError("There are no recordings to report on.")
    histories = brought_in_line(histories or {}, tasks)
    encoded = QBuffer()
    encoded.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(encoded)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(DOTS_PER_INCH)
    writer.setTitle(f"Bearing inspection report: {title}")
    writer.setCreator(f"Spallscope {__version__}")
    with QPainter(writer) as painter:
        paper = Paper(writer, painter, f"{title} · printed {datetime.now():%Y-%m-%d %H:%M} by Spallscope {__version__}")
        if len(tasks) > 1:
            _write_summary(paper, tasks, title, progress)
        for done, task in enumerate(tasks):
            part = progress.part(done / len(tasks), (done + 1) / len(tasks))
            progress.report(done / len(tasks), f"Recording {done + 1} of {len(tasks)}")
            number = done + 1 if len(tasks) > 1 else None
            write_page(paper, task, trends_of(task, histories), number, part.muted() if len(tasks) > 1 else part)
    progress.check()
    with replacing(path) as draft:
        draft.write_bytes(encoded.data().data())


def _write_summary(paper: Paper, tasks: Sequence[Task], title: str, progress: Progress) -> None:
    paper.new_page()
    paper.paragraph("Bearing inspection: summary", 17, bold=True)
    paper.paragraph(title, 13)
    if simulated := sum(task.item.simulated for task in tasks):
        words = f"SIMULATED DATA: no real bearing was measured for {simulated} of these recordings."
        paper.paragraph(words, colour=LIGHT.warning, bold=True, tint=LIGHT.warning_tint)
    counts = Counter(task.item.verdict.words if task.item.verdict else "without a verdict" for task in tasks)
    paper.paragraph(f"{len(tasks)} recordings: {', '.join(f'{count} {words}' for words, count in counts.items())}.")
    worst = Counter(each.status for task in tasks for each in breaches(task.item.diagnosis, task.point)[:1])
    if worst:
        words = f"Against the workshop's limits: {', '.join(f'{count} {status}' for status, count in worst.items())}."
        paper.paragraph(words, bold=True)
    for number, task in enumerate(tasks, 1):
        progress.check()
        item, identity = task.item, task.item.identity
        whose = " · ".join(filter(None, (identity.machine, identity.point, identity.serial, identity.side)))
        cells = (str(number), whose, item.name, recorded_words(item), verdict_words(item), _remarks(task))
        if paper.make_room(paper.row_height(cells, _SHARES, SMALL) + 6) or number == 1:
            paper.y += 4
            paper.row(_HEADINGS, _SHARES, SMALL, [LIGHT.muted] * len(_HEADINGS))
            paper.y += 3
        paper.rule(paper.y)
        paper.y += 2
        over = breaches(item.diagnosis, task.point)
        flag = (LIGHT.error if over[0].alarm else LIGHT.warning) if over else ""
        paper.row(cells, _SHARES, SMALL, ["", "", "", "", LIGHT.colour(item.verdict), flag])
        paper.y += 3
    paper.signatures()


def _remarks(task: Task) -> str:
    item = task.item
    own = item.diagnosis.verdict if item.diagnosis else None
    remarks = {
        "confirmed" if own is item.verdict else "overruled": item.overrule,
        "out of date": task.stale,
        "file missing": item.missing,
        "file changed": item.changed,
        "simulated": item.simulated,
    }
    over = [each.status for each in breaches(item.diagnosis, task.point)[:1]]
    return ", ".join(over + [words for words, holds in remarks.items() if holds])
