"""A project's results as a table that spreadsheets open. It is a run sheet too."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from dataclasses import asdict, fields
from datetime import datetime
from pathlib import Path

from spallscope.findings import Method, Severity
from spallscope.progress import SILENT, Progress
from spallscope.project.project import Project
from spallscope.project.records import Task
from spallscope.project.standing import Standing
from spallscope.storage import replacing

COLUMNS = (
    *("file", "channel", "machine", "point", "serial", "side", "operator", "recorded_at", "file_saved_at"),
    *("status", "verdict", "spallscope_verdict", "also", "findings", "reason", "action", "over_limit", "history"),
    *("error", "stale", "file_state"),
    *(level.name for level in fields(Severity)),
    *("entropy_distance", "entropy_limit", "rms_ratio", "rpm_used"),
    *(f"opinion_{method}" for method in Method),
    *(f"state_{method}" for method in (Method.GATH_GEVA, Method.ELM_ADABOOST)),
    *("overruled_by", "overrule_note", "notes", "label", "bearing_id", "state", "tacho", "tacho_pulses"),
    *("fs_hz", "rpm", "bearing", "bpfo", "bpfi", "bsf", "ftf", "turning_ring"),
    *("unit", "sensitivity_mv_per_g", "machine_class", "simulated", "sha256", "version", "diagnosed_at"),
)
FORMULA_STARTS = ("=", "+", "-", "@")


def write_results_csv(path: Path, project: Project, ids: Iterable[int], progress: Progress = SILENT) -> None:
    """The files' content is checked first, and results that no longer hold are made again, in `project`."""
    from spallscope.project.judging import bring_up_to_date  # the window starts without the engine

    ids = bring_up_to_date(project, ids, progress.part(0, 0.7))
    # Excel needs the byte-order mark to read anything beyond its own code page.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for item in progress.part(0.7, 1).each([project.items[item_id] for item_id in ids]):
            standing = project.standing(item)
            row = _row(project.task(item), standing) | {"action": project.action(item, standing)}
            writer.writerow(_cell(row.get(column)) for column in COLUMNS)


def _row(task: Task, standing: Standing) -> dict[str, object]:
    item, result, diagnosis = task.item, task.item.result, task.item.diagnosis
    row = vars(item) | vars(item.setup) | vars(item.identity)
    row |= {"file": str(item.path), "verdict": item.verdict, "stale": task.stale, "file_state": item.file_state}
    if item.changed:  # read as a run sheet, these would be put to the new content
        row |= {"label": None, "state": None}
    row["recorded_at" if item.is_dated else "file_saved_at"] = item.recorded_at
    row["turning_ring"] = {True: "outer", False: "inner", None: None}[item.setup.outer_ring_turns]
    if bearing := item.setup.bearing:
        row |= asdict(bearing.orders) | {"bearing": bearing.name}
    if item.overrule:
        row |= {"overruled_by": item.overrule.by, "overrule_note": item.overrule.note}
    if result:
        row |= {"channel": item.channel or result.channel, "error": result.error, "diagnosed_at": result.diagnosed_at}
        row |= {"sha256": result.basis.sha256, "version": result.basis.version}
    if diagnosis:
        row |= vars(diagnosis.severity) | {f"state_{each.method}": each.state for each in diagnosis.states}
        row |= {"spallscope_verdict": diagnosis.verdict, "also": " ".join(diagnosis.also), "rpm_used": diagnosis.rpm}
        row |= {"reason": diagnosis.reason}
        row |= {f"opinion_{opinion.method}": opinion.condition for opinion in diagnosis.opinions}
        row |= vars(diagnosis.baseline) if diagnosis.baseline else {}
    if standing.judged:
        row |= {"status": standing.status, "history": standing.remark}
        row["grade"] = None if standing.grade is None else standing.grade.name.lower()
        row["over_limit"] = " ".join(breach.words for breach in standing.breaches)
        row["findings"] = "; ".join(finding.title for finding in standing.findings)
    return row


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.7g}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return as_text(value) if isinstance(value, str) else str(value)


def as_text(cell: str) -> str:
    """A user's text, marked so that no spreadsheet runs it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else str(cell)
