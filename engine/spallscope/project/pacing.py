"""Going through thousands of records on a job's thread, without slowing the window."""

import threading
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
TURN_S = 0.002


def giving_way(records: Iterable[T]) -> Iterator[T]:
    """Off the main thread, it rests as long as it works. Each of a paint's thousand calls into Python needs the GIL."""
    turn_ends_s = time.perf_counter() + TURN_S
    rests = threading.current_thread() is not threading.main_thread()
    for record in records:
        yield record
        if rests and time.perf_counter() > turn_ends_s:
            time.sleep(TURN_S)
            turn_ends_s = time.perf_counter() + TURN_S
