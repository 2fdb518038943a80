"""The window's background work. Each imports its part of the engine on the job's thread, so the window never waits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from spallscope.condition import Condition
from spallscope.progress import Progress
from spallscope.project.project import Finding
from spallscope.project.records import Item, Task


def diagnose(tasks: Sequence[Task], progress: Progress) -> Iterator[Finding]:
    from spallscope.project.judging import diagnose_tasks

    return diagnose_tasks(tasks, progress)


def train_baseline(items: Sequence[Item], progress: Progress) -> bytes:
    from spallscope.learning.model_file import to_bytes
    from spallscope.learning.training import Example, train

    from spallscope.readers.loading import load

    examples = [
        Example(load(item.entry, progress.muted()), Condition.HEALTHY, item.bearing_id)
        for item in progress.part(0, 0.4).each(items)
    ]
    return to_bytes(train(examples, progress=progress.part(0.4, 1)))
