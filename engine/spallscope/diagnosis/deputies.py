"""Child processes that take work off a batch's threads, which the GIL holds to little more than one core."""

from __future__ import annotations

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeVar

from spallscope.progress import SILENT, Progress

T = TypeVar("T")
POLL_S = 0.05


class Deputies(Generic[T]):
    """Calls `work(*arguments, progress)` in an idle deputy, or in the calling thread while there is none.

    Deputies are spawned, so a script that leads here needs the usual `if __name__ == "__main__"` guard.
    """

    def __init__(self, work: Callable[..., T]) -> None:
        self._work = work
        self._hired: list[Any] = []
        self._idle: deque[Any] = deque()  # each one's end of a pipe, on which it has said that it is ready, or will

    def hire(self, count: int) -> None:
        """Start deputies until there are this many. Where no process can be started, the threads carry on."""
        context = multiprocessing.get_context("spawn")
        with suppress(OSError):
            while len(self._hired) < count and not multiprocessing.current_process().daemon:
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(self._work, theirs), daemon=True)
                process.start()
                theirs.close()
                self._hired.append(process)
                self._idle.append(ours)

    def call(self, arguments: tuple[Any, ...], progress: Progress) -> T:
        # If a deputy dies, its work is done here, where any error can be reported.
        with suppress(IndexError, EOFError, OSError):
            pipe = self._idle.popleft()
            if pipe.poll():
                pipe.recv()
                pipe.send(arguments)
                while not pipe.poll(POLL_S):
                    progress.check()
                answer: T = pipe.recv()
                pipe.poll(None)
                self._idle.append(pipe)
                return answer
            self._idle.append(pipe)
        return self._work(*arguments, progress)

    def dismiss(self) -> None:
        """They only read, so nothing is lost by ending them mid-way."""
        for process in self._hired:
            process.kill()
            process.join()


def _serve(work: Callable[..., object], pipe: Connection) -> None:
    """Ends when the pipe closes, as it does if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(Exception):
        while True:
            pipe.send("ready")
            pipe.send(work(*pipe.recv(), SILENT))
