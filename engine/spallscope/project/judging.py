"""Diagnosing a project's recordings with its models. Nothing here touches the project, so any thread may call it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from spallscope.diagnosis.batch import diagnose_all
from spallscope.diagnosis.pipeline import Examination, examine
from spallscope.errors import SpallscopeError
from spallscope.progress import SILENT, Progress
from spallscope.project.project import Finding
from spallscope.project.records import NO_FOCUS, Result, Task
from spallscope.project.tracking import fingerprint
from spallscope.readers.files import read_file
from spallscope.readers.loading import recording_from
from spallscope.recording import FileContents, Recording

if TYPE_CHECKING:
    from spallscope.learning.model import Model


@dataclass(frozen=True)
class Examined:
    """As much as could be made of one recording. `error` says what stopped the rest."""

    finding: Finding
    contents: FileContents | None = None
    recording: Recording | None = None
    examination: Examination | None = None
    error: SpallscopeError | None = None


def examine_task(task: Task, progress: Progress = SILENT, earlier: Examined | None = None) -> Examined:
    """Read and diagnose one item. `earlier` spares reading the same file again. Only `Cancelled` is raised."""
    task = _with_file_checked(task, progress)
    item = task.item
    contents = recording = examination = error = None
    if earlier and item.on_disk and earlier.finding.on_disk == item.on_disk:
        contents = earlier.contents
    try:
        contents = contents or read_file(item.path, progress.part(0, 0.3))
        recording = recording_from(contents, item.entry)
        examination = examine(recording, model=model_for(task), focus=item.focus, progress=progress.part(0.3, 1))
    except SpallscopeError as raised:
        error = raised
    result = Result(
        task.basis,
        datetime.now(),
        examination.diagnosis if examination else None,
        str(error) if error else None,
        recording.channel if recording else None,
        contents.recorded_at if contents else None,
    )
    return Examined(_finding(task, result), contents, recording, examination, error)


def diagnose_tasks(tasks: Sequence[Task], progress: Progress = SILENT) -> Iterator[Finding]:
    """Diagnose on all cores, yielding each finding as soon as it is made."""
    groups: dict[object, list[Task]] = defaultdict(list)
    for task in tasks:
        alone = task.item.id if task.item.focus != NO_FOCUS else None
        groups[task.basis.model_id, task.basis.baseline_id, alone].append(task)
    done = 0
    for group in groups.values():
        part = progress.part(done / len(tasks), (done + len(group)) / len(tasks))
        if len(group) == 1:
            yield examine_task(group[0], part).finding
        else:
            yield from _diagnose_alike(group, part)
        done += len(group)


def brought_up_to_date(tasks: Sequence[Task], progress: Progress = SILENT) -> list[Task]:
    """The same tasks, each with a result that holds wherever its file can still be read."""
    checked = {task.item.id: _with_file_checked(task, progress) for task in progress.muted().each(tasks)}
    for finding in diagnose_tasks([task for task in checked.values() if task.due], progress):
        task = checked[finding.item_id]
        checked[finding.item_id] = replace(task, item=finding.applied_to(task.item))
    return list(checked.values())


def model_for(task: Task) -> Model | None:
    """The project's trained model, with the measuring point's own baseline in place of the model's."""
    model = task.model.model if task.model else None
    if task.baseline is None:
        return model
    return replace(model, baseline=task.baseline.model.baseline) if model else task.baseline.model


def _diagnose_alike(tasks: list[Task], progress: Progress) -> Iterator[Finding]:
    tasks = [_with_file_checked(task, progress) for task in progress.muted().each(tasks)]
    entries = [task.item.entry for task in tasks]
    for outcome in diagnose_all(entries, model=model_for(tasks[0]), progress=progress):
        task = tasks[outcome.index]
        error = str(outcome.error) if outcome.error else None
        yield _finding(
            task, Result(task.basis, datetime.now(), outcome.diagnosis, error, outcome.channel, outcome.recorded_at)
        )


def _with_file_checked(task: Task, progress: Progress) -> Task:
    return replace(task, item=replace(task.item, on_disk=fingerprint(task.item.path, task.item.on_disk, progress)))


def _finding(task: Task, result: Result) -> Finding:
    """A failure does not displace a diagnosis of a file that is gone, nor one that still holds."""
    keeps = result.diagnosis is None and task.item.diagnosis is not None and (task.item.missing or not task.stale)
    return Finding(task.item.id, task.item.on_disk, None if keeps else result)
