"""Diagnosing many recordings on all cores."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from spallscope.cores import usable_cores
from spallscope.diagnosis.deputies import Deputies
from spallscope.diagnosis.pipeline import diagnose
from spallscope.errors import InputError, SpallscopeError
from spallscope.findings import Diagnosis
from spallscope.progress import SILENT, Progress
from spallscope.readers.files import read_file
from spallscope.readers.loading import recording_from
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


def diagnose_all(
    entries: Sequence[Entry], *, model: Model | None = None, progress: Progress = SILENT, workers: int | None = None
) -> Iterator[Outcome]:
    """Yield each entry's outcome as soon as it is ready. One bad file never stops the rest."""
    by_file: dict[Path, list[tuple[int, Entry]]] = defaultdict(list)
    for index, entry in enumerate(entries):
        by_file[entry.path].append((index, entry))
    waiting = list(by_file.items())[::-1]
    workers = workers or min(usable_cores(), MOST_WORKERS)
    stopped = Event()
    stoppable = Progress(is_cancelled=stopped.is_set)
    deputies = Deputies(_diagnose_file)
    running: set[Future[list[Outcome]]] = set()
    done, started_s = 0, time.monotonic()
    with ThreadPoolExecutor(workers, thread_name_prefix="diagnosis") as pool:
        try:
            while waiting or running:
                progress.report(done / len(entries), "Diagnosing")
                while waiting and len(running) < 2 * workers:
                    running.add(pool.submit(deputies.call, (*waiting.pop(), model), stoppable))
                finished, running = wait(running, timeout=0.05, return_when=FIRST_COMPLETED)
                for future in finished:
                    done += len(future.result())
                    yield from future.result()
                if done > workers and (time.monotonic() - started_s) / done * len(waiting) > WORTH_PROCESSES_S:
                    deputies.hire(workers - 1)
        finally:
            stopped.set()
            deputies.dismiss()


def _diagnose_file(
    path: Path, entries: list[tuple[int, Entry]], model: Model | None, progress: Progress
) -> list[Outcome]:
    """The file is read once, however many of its channels are wanted."""
    progress.check()
    contents = None
    outcomes = []
    for index, entry in entries:
        try:
            contents = contents or read_file(path, progress)
            recording = recording_from(contents, entry)
            diagnosis = diagnose(recording, model=model, progress=progress)
            outcomes.append(Outcome(index, diagnosis, None, recording.channel, contents.recorded_at))
        except SpallscopeError as error:
            outcomes.append(Outcome(index, error=error, recorded_at=contents.recorded_at if contents else None))
        except MemoryError:
            outcomes.append(Outcome(index, error=InputError(f"{path.name} does not fit in this computer's memory.")))
    return outcomes
