"""The one background thread. It deals jobs out to a pool, and their answers come back on the GUI thread."""

from __future__ import annotations

import itertools
import os
import queue
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, QThread, Signal

from spallscope.errors import Cancelled, InputError, SpallscopeError
from spallscope.progress import Progress

T = TypeVar("T")
POOL_THREADS = 12
# A job may start while the one it replaced winds down; any more wait, so that quick clicks pile nothing up.
RUNNING_PER_KEY = 2


@dataclass(eq=False)
class Job:
    """A request. The job's thread writes `fraction` and `step`, and anyone may read them."""

    id: int
    key: str
    activity: str
    work: Callable[[Progress], Any]
    done: Callable[[Any], object] | None
    failed: Callable[[SpallscopeError], object] | None
    cancelled: Callable[[], object] | None
    owner: QObject | None
    each: Callable[[Any], object] | None = None
    fraction: float = 0.0
    step: str = ""
    started_s: float = field(default_factory=time.monotonic)
    stop: threading.Event = field(default_factory=threading.Event)

    def note(self, fraction: float, step: str) -> None:
        self.fraction, self.step = fraction, step or self.step

    @property
    def orphaned(self) -> bool:
        return self.owner is not None and not shiboken6.isValid(self.owner)


class Worker(QThread):
    """Call it from the GUI thread only. Of the jobs with one key, only the latest is ever answered."""

    jobs_changed = Signal()
    unhandled = Signal(str)  # the message of an expected failure whose job gave no `failed`
    _yielded = Signal(int, object)
    _ended = Signal(int, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._ids = itertools.count(1)
        self._wanted: dict[str, Job] = {}
        # Held until they end, so that the widgets they refer to are let go of on the GUI thread.
        self._unfinished: dict[int, Job] = {}
        self._mail: queue.SimpleQueue[Job | str | None] = queue.SimpleQueue()
        self._closed = False
        self._yielded.connect(self._deliver_part, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._deliver_end, Qt.ConnectionType.QueuedConnection)
        self.start()

    def submit(
        self,
        key: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        *,
        failed: Callable[[SpallscopeError], object] | None = None,
        cancelled: Callable[[], object] | None = None,
        activity: str = "",
        owner: QObject | None = None,
        each: Callable[[Any], object] | None = None,
    ) -> Job:
        """Run `work(progress)` in the background, in place of any job with the same key.

        One of `done`, `failed` and `cancelled` follows on the GUI thread, unless the job is replaced or `owner`
        is deleted first. A job with an `activity` shows in the status bar, with Cancel. With `each`, the work
        returns an iterable whose items are handed over as they come, and `done` gets None.
        """
        job = Job(next(self._ids), key, activity, work, done, failed, cancelled, owner, each)
        if self._closed:
            return job
        if key in self._wanted:
            self._wanted[key].stop.set()
        self._wanted[key] = self._unfinished[job.id] = job
        self._mail.put(job)
        self.jobs_changed.emit()
        return job

    @property
    def jobs(self) -> list[Job]:
        """Those still wanted, oldest first."""
        return sorted(self._wanted.values(), key=lambda job: job.id)

    @property
    def idle(self) -> bool:
        """Whether every job has ended, those that were cancelled too."""
        return not self._unfinished

    def is_running(self, key: str) -> bool:
        return key in self._wanted

    def cancel(self, key: str) -> None:
        """Takes effect at once. What a job with `each` has already finished is still handed over."""
        job = self._wanted.pop(key, None)
        if job is not None:
            job.stop.set()
            self.jobs_changed.emit()
            if job.cancelled and not job.orphaned:
                job.cancelled()

    def cancel_all(self) -> None:
        """Cancel everything, and hand over nothing more."""
        for job in self._unfinished.values():
            job.each = None
        for key in list(self._wanted):
            self.cancel(key)

    def shut_down(self) -> None:
        """Stop every job and wait for the threads. No callback follows."""
        self._closed = True
        for job in self._unfinished.values():
            job.stop.set()
        self._mail.put(None)
        self.wait()
        self._wanted.clear()
        self._unfinished.clear()

    def run(self) -> None:
        """The mail brings new jobs, the keys of those that ended, and at last None."""
        running: Counter[str] = Counter()
        waiting: list[Job] = []
        with ThreadPoolExecutor(POOL_THREADS, "spallscope-job", _give_way) as pool:
            while (letter := self._mail.get()) is not None:
                if isinstance(letter, Job):
                    waiting.append(letter)
                else:
                    running[letter] -= 1
                waiting = [job for job in waiting if not self._dispatch(job, running, pool)]

    def _dispatch(self, job: Job, running: Counter[str], pool: ThreadPoolExecutor) -> bool:
        if job.stop.is_set():
            self._ended.emit(job.id, None, None)
        elif running[job.key] < RUNNING_PER_KEY:
            running[job.key] += 1
            pool.submit(self._perform, job)
        else:
            return False
        return True

    def _perform(self, job: Job) -> None:
        streams = job.each is not None
        answer, error = None, None
        try:
            answer = job.work(Progress(job.note, job.stop.is_set))
            if streams:
                parts, answer = answer, None
                self._stream(job, parts)
        except MemoryError:
            error = InputError("There is not enough memory for this: close other programs, or use a shorter recording.")
        except Exception as raised:
            error = raised  # type: ignore[assignment]
        self._ended.emit(job.id, [answer], error)
        self._mail.put(job.key)

    def _stream(self, job: Job, parts: Iterable[object]) -> None:
        for part in parts:
            self._yielded.emit(job.id, [part])  # in a list, or Qt would convert a dict or a str enum
            if job.stop.is_set():
                break

    def _deliver_part(self, job_id: int, part: list[object]) -> None:
        job = self._unfinished.get(job_id)
        if job and job.each and not job.orphaned and self._wanted.get(job.key, job) is job:
            job.each(part[0])

    def _deliver_end(self, job_id: int, answer: list[object], error: Exception | None) -> None:
        job = self._unfinished.pop(job_id, None)
        if job is None or self._wanted.get(job.key) is not job:
            return
        if isinstance(error, Cancelled):
            self.cancel(job.key)
            return
        del self._wanted[job.key]
        self.jobs_changed.emit()
        if job.orphaned:
            return
        if error is None:
            if job.done:
                job.done(answer[0])
        elif not isinstance(error, SpallscopeError):
            if job.failed:
                job.failed(SpallscopeError("Spallscope met an unexpected error: Help > Open log has the details."))
            raise error
        elif job.failed:
            job.failed(error)
        else:
            self.unhandled.emit(str(error))


def _give_way() -> None:
    """Where jobs fill every core, the window comes first. On Linux this holds for one thread, and those it starts."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(5)
