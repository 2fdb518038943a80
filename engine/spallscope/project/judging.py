"""Diagnosing a project's recordings with its models. A result is given only for its item's own content."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from spallscope.diagnosis.assessed import Assessed
from spallscope.diagnosis.attempt import read_and_judge
from spallscope.diagnosis.batch import Outcome, diagnose_all
from spallscope.diagnosis.pipeline import Examination, examine
from spallscope.errors import ReadError, SpallscopeError
from spallscope.progress import SILENT, Progress
from spallscope.project.records import NO_FOCUS, Fingerprint, Item, Observation, Result, Task
from spallscope.project.tracking import check_files, fingerprint
from spallscope.read_as import ReadAs
from spallscope.readers.loading import load
from spallscope.recording import FileContents, Recording

if TYPE_CHECKING:
    from spallscope.learning.model import Model
    from spallscope.project.project import Project


@dataclass(frozen=True)
class ItemAnalysis:
    """As much as could be made of one recording. `error` says what stopped the rest."""

    observation: Observation
    contents: FileContents | None = None  # of the file as `observation.on_disk` describes it
    recording: Recording | None = None
    examination: Examination | None = None
    error: SpallscopeError | None = None
    read_as: ReadAs | None = None  # how `contents` were read
    assessed: Assessed = field(default_factory=Assessed)  # of the file's sensors, which its other channels need too

    def is_of(self, item: Item) -> bool:
        """Whether it has read this item's file, as that is now."""
        seen = self.observation
        return bool(self.contents and item.on_disk) and (seen.on_disk, seen.path) == (item.on_disk, item.path)


def analyse_task(
    task: Task, progress: Progress = SILENT, earlier: ItemAnalysis | None = None, *, read_only: bool = False
) -> ItemAnalysis:
    """Read and diagnose one item. `earlier` spares reading the same file again. Only `Cancelled` is raised."""
    task = task.seeing(fingerprint(task.item.path, task.item.on_disk, progress))
    item = task.item
    if item.changed:
        return _overwritten(task)
    read_as, contents, assessed = item.setup.read_as, None, Assessed()
    if earlier and earlier.read_as == read_as and earlier.is_of(item):
        contents, assessed = earlier.contents, earlier.assessed

    def judge(recording: Recording) -> Examination | None:
        if read_only:
            return None
        model, part = model_for(task), progress.part(0.3, 1)
        return examine(recording, model=model, focus=item.focus, progress=part, assessed=assessed)

    attempt = read_and_judge(item.entry, judge, contents, progress.part(0, 0.3))
    if contents is None and attempt.contents:  # the file may have been written meanwhile, or have kept its times
        task = task.seeing(fingerprint(item.path, progress=progress))
        if task.item.changed or item.on_disk is None:
            return _overwritten(task)
    outcome = Outcome.of(0, item.entry, attempt, attempt.answer.diagnosis if attempt.answer else None)
    observation = _observation(task, None if read_only else outcome)
    return ItemAnalysis(
        observation, attempt.contents, attempt.recording, attempt.answer, attempt.error, read_as, assessed
    )


def load_item(item: Item, progress: Progress = SILENT) -> Recording:
    """Its recording, or a `ReadError` if its file holds something else by now."""
    recording = load(item.entry, progress)
    require_own_content([item])
    return recording


def require_own_content(items: Iterable[Item]) -> None:
    """For after their files have been read, so that no label is put to another content."""
    for item in items:
        if item.seeing(fingerprint(item.path)).changed:
            raise _overwritten_error(item)


def diagnose_tasks(
    tasks: Sequence[Task], progress: Progress = SILENT, earlier: ItemAnalysis | None = None
) -> Iterator[Observation]:
    """Diagnose on all cores, yielding each result as soon as it is made. The channels of `earlier` build on it."""
    groups: dict[object, list[Task]] = defaultdict(list)
    for task in tasks:
        alone = task.item.id if task.item.focus != NO_FOCUS or (earlier and earlier.is_of(task.item)) else None
        groups[task.model and task.model.id, task.baseline and task.baseline.id, alone].append(task)
    done = 0
    for group in groups.values():
        part = progress.part(done / len(tasks), (done + len(group)) / len(tasks))
        if len(group) == 1:
            yield analyse_task(group[0], part, earlier).observation
        else:
            yield from _diagnose_alike(group, part)
        done += len(group)


def bring_up_to_date(project: Project, ids: Iterable[int], progress: Progress = SILENT) -> list[int]:
    """Give these items results that hold wherever their files can be read. Returns the ids, and any new readings'."""
    items = [project.items[item_id] for item_id in ids if item_id in project.items]
    new = project.record(check_files(items, progress.part(0, 0.2), by_content=True))
    ids = list(dict.fromkeys(item.id for item in (*items, *new)))
    tasks = [project.task(project.items[item_id]) for item_id in ids]
    project.record(diagnose_tasks([task for task in tasks if task.due], progress.part(0.2, 1)))
    return ids


def model_for(task: Task) -> Model | None:
    """The project's trained model, with the measuring point's own baseline in place of the model's."""
    model = task.model.model if task.model else None
    if model and task.model and task.model.trained_on:  # trained here, so it knows this project's points by name
        model = model.for_named_points()
    if task.baseline is None:
        return model
    return replace(model, baseline=task.baseline.model.baseline) if model else task.baseline.model


def _diagnose_alike(tasks: list[Task], progress: Progress) -> Iterator[Observation]:
    seen = {each.item_id: each.on_disk for each in check_files([task.item for task in tasks], progress.muted())}
    tasks = [task.seeing(seen[task.item.id]) if task.item.id in seen else task for task in tasks]
    yield from (_observation(task, None) for task in tasks if task.item.changed)
    tasks = [task for task in tasks if not task.item.changed]
    last: tuple[Path, Fingerprint | None] | None = None  # a file's channels come together
    entries = [task.item.entry for task in tasks]
    for outcome in diagnose_all(entries, model=model_for(tasks[0]), progress=progress) if tasks else ():
        task = tasks[outcome.index]
        if last is None or last[0] != task.item.path:
            last = task.item.path, fingerprint(task.item.path)
        unseen = task.item.on_disk is None and outcome.diagnosis is not None
        task = task.seeing(last[1])
        yield _observation(task, None if unseen or task.item.changed else outcome)


def _overwritten(task: Task) -> ItemAnalysis:
    return ItemAnalysis(_observation(task, None), error=_overwritten_error(task.item))


def _overwritten_error(item: Item) -> ReadError:
    return ReadError(f"{item.path.name} has been overwritten: what it holds now is a reading of its own.")


def _observation(task: Task, outcome: Outcome | None) -> Observation:
    """A failure does not displace a diagnosis of a file that is gone, nor one that still holds."""
    item, result = task.item, None
    if outcome and (outcome.diagnosis or item.diagnosis is None or (task.stale and not item.missing)):
        error = str(outcome.error) if outcome.error else None
        read = outcome.channel, outcome.recorded_at, outcome.channel_number
        result = Result(task.basis, datetime.now(), outcome.diagnosis, error, *read)
    return Observation(item.id, item.on_disk, result, item.path)
