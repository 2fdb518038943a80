"""Diagnosing into a project without a window."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from spallscope.errors import InputError, StorageError
from spallscope.progress import SILENT, Progress
from spallscope.project.intake import fingerprinted
from spallscope.project.judging import diagnose_tasks
from spallscope.project.project import Project
from spallscope.project.records import Item, Result
from spallscope.project.store import SUFFIX
from spallscope.readers.files import known_suffixes


def diagnose_project(
    path: Path, items: Sequence[Item] = (), *, model_file: Path | None = None, progress: Progress = SILENT
) -> list[tuple[Item, Result | None]]:
    """Add the items to the project, which is made if it is absent, diagnose them, and store each result as it comes.

    With no items, all of the project's own are diagnosed. Each comes back, in order, with its result, which is
    None if its file cannot be read now and the project has kept an older diagnosis.
    """
    if not path.exists() and items and path.suffix.lower() in known_suffixes():
        raise InputError(f"{path.name} is named like a recording: end the name of a new project in {SUFFIX}.")
    with Project(path) if path.exists() or not items else Project.create(path) as project:
        if project.read_only:
            raise StorageError(project.read_only)
        if project.simulated and items:
            raise InputError(f"{path.name} is the simulated bench: give another project for your own recordings.")
        if model_file:
            _use_model(project, model_file)
        chosen = project.add([fingerprinted(item, progress) for item in items]) if items else [*project.items.values()]
        results = {}
        for finding in diagnose_tasks([project.task(item) for item in chosen], progress):
            project.record([finding])
            results[finding.item_id] = finding.result
        return [(project.items[item.id], results[item.id]) for item in chosen]


def _use_model(project: Project, model_file: Path) -> None:
    from spallscope.learning.model_file import load_model, to_bytes

    data = to_bytes(load_model(model_file))
    if project.model is None or project.model.data != data:
        project.set_model(data, model_file.stem)
