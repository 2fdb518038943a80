"""The window's background work. Each imports its part of the engine on the job's thread, so the window never waits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from spallscope.condition import BearingLabel
from spallscope.errors import SpallscopeError, StorageError
from spallscope.progress import Progress
from spallscope.project.project import Project
from spallscope.project.records import Item, Observation, Task

if TYPE_CHECKING:
    from spallscope.project.intake import Arrival
    from spallscope.project.judging import ItemAnalysis


def diagnose(tasks: Sequence[Task], earlier: ItemAnalysis | None, progress: Progress) -> Iterator[Observation]:
    from spallscope.project.judging import diagnose_tasks

    return diagnose_tasks(tasks, progress, earlier)


def train_baseline(items: Sequence[Item], progress: Progress) -> bytes:
    from spallscope.learning.examples import load_examples
    from spallscope.learning.model_file import to_bytes
    from spallscope.learning.training import train
    from spallscope.project.judging import require_own_content

    # Without the point's name, the baseline survives its renaming.
    entries = [replace(item.entry, label=BearingLabel.HEALTHY, state=None, point=None) for item in items]
    examples = load_examples(entries, progress.part(0, 0.4))
    require_own_content(items)
    return to_bytes(train(examples, progress=progress.part(0.4, 1)))


def gather(paths: Sequence[Path], progress: Progress) -> Iterator[Arrival | SpallscopeError]:
    from spallscope.project import intake

    return intake.gather(paths, progress)


def open_demo(path: Path, progress: Progress) -> Project:
    """The simulated plant, which is made on first use, and again if it is damaged or its files have gone."""
    with suppress(StorageError):
        project = Project(path)
        if project.read_only or (project.items and all(item.path.exists() for item in project.items.values())):
            return project
        project.close()
    with suppress(OSError):
        path.unlink()
    from spallscope.demo.project import write_demo_project

    write_demo_project(path, progress)
    return Project(path)


def load_engine(progress: Progress) -> None:
    """Import what the first verdict needs, while the user is still choosing a file."""
    import_module("spallscope.project.judging")
