"""Diagnosing many recordings on all cores."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any

from spallscope.cores import usable_cores
from spallscope.diagnosis.assessed import Assessed
from spallscope.diagnosis.attempt import Attempt, read_and_judge
from spallscope.diagnosis.pipeline import diagnose
from spallscope.diagnosis.process_pool import ProcessPool
from spallscope.errors import SpallscopeError
from spallscope.findings import Diagnosis
from spallscope.parallel import keep_to_one_core
from spallscope.progress import SILENT, Progress
from spallscope.recording import Entry

if TYPE_CHECKING:
    from spallscope.learning.model import Model

MOST_WORKERS = 8  # each may hold a long recording in memory
WORTH_PROCESSES_S = 1.5  # of work still to do: a process takes a while to start


@dataclass(frozen=True)
class Outcome:
    """A diagnosis, or the error that prevented one."""

    index: int  # of the entry
    diagnosis: Diagnosis | None = None
    error: SpallscopeError | None = None
    channel: str | None = None
    recorded_at: datetime | None = None
    channel_number: int | None = None

    @classmethod
    def of(cls, index: int, entry: Entry, attempt: Attempt[Any], diagnosis: Diagnosis | None) -> Outcome:
        channel = attempt.recording.channel if attempt.recording else None
        recorded_at = attempt.contents.recorded_at if attempt.contents else None
        return cls(index, diagnosis, attempt.error, channel, recorded_at, attempt.channel_number(entry))


def diagnose_all(
    entries: Sequence[Entry],
    *,
    model: Model | None = None,
    together: bool = False,
    progress: Progress = SILENT,
    workers: int | None = None,
) -> Iterator[Outcome]:
    """Yield each entry's outcome as soon as it is ready. One bad file never stops the rest.

    With `together`, an entry that names no channel gets one answer for all of its file's sensors.
    """
    by_file: dict[object, list[tuple[int, Entry]]] = defaultdict(list)
    for index, entry in enumerate(entries):
        by_file[entry.path, entry.setup.read_as].append((index, entry))
    waiting = list(by_file.values())[::-1]
    workers = workers or min(usable_cores(), MOST_WORKERS)
    stopped = Event()
    stoppable = Progress(is_cancelled=stopped.is_set)
    processes = ProcessPool(_diagnose_file)
    running: set[Future[list[Outcome]]] = set()
    done, started_s = 0, time.monotonic()
    lone_file = len(waiting) == 1 < workers  # which may then spread over the cores itself
    with ThreadPoolExecutor(workers, "diagnosis", None if lone_file else keep_to_one_core) as pool:
        try:
            while waiting or running:
                progress.report(done / len(entries), "Diagnosing")
                while waiting and len(running) < 2 * workers:
                    running.add(pool.submit(processes.call, (waiting.pop(), model, together), stoppable))
                finished, running = wait(running, timeout=0.05, return_when=FIRST_COMPLETED)
                for future in finished:
                    done += len(future.result())
                    yield from future.result()
                if done > workers and (time.monotonic() - started_s) / done * len(waiting) > WORTH_PROCESSES_S:
                    processes.start(workers - 1)
        finally:
            stopped.set()
            processes.close()


def _diagnose_file(
    entries: list[tuple[int, Entry]], model: Model | None, together: bool, progress: Progress
) -> list[Outcome]:
    """The file is read once, however many of its channels are wanted."""
    progress.check()
    judge = partial(diagnose, model=model, progress=progress, assessed=Assessed())
    contents = None
    outcomes = []
    for index, entry in entries:
        attempt = read_and_judge(entry, judge, contents, progress, together=together)
        contents = attempt.contents
        outcomes.append(Outcome.of(index, entry, attempt, attempt.answer))
    return outcomes
