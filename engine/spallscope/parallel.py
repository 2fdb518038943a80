"""Sharing one job's work among threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from spallscope.cores import usable_cores

T = TypeVar("T")
R = TypeVar("R")
MOST_THREADS, MOST_AT_ONCE = 4, 8  # each thread, and each item's result, may hold a long signal in memory

_on_one_core = ContextVar("on_one_core", default=False)


class cached(cached_property[R]):
    """Before Python 3.12, a `cached_property` has one lock for all instances, so threads would take turns at it."""

    def __init__(self, compute: Callable[[Any], R]) -> None:
        super().__init__(compute)
        self.lock = nullcontext()


def keep_to_one_core() -> None:
    """From now on this thread does all of its own work, being one of several that fill the cores between them."""
    _on_one_core.set(True)


def side_by_side(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """As `map`, but on all cores. It pays where the work is mostly long FFTs, which release the GIL."""
    items, cores = iter(items), _cores()
    while some := list(islice(items, MOST_AT_ONCE if cores > 1 else 1)):
        if len(some) == 1:
            yield work(some[0])
        else:
            with ThreadPoolExecutor(cores, initializer=keep_to_one_core) as pool:
                yield from pool.map(work, some)


@contextmanager
def meanwhile(work: Callable[[], R]) -> Iterator[Callable[[], R]]:
    """Starts the work on a spare core, if there is one. What is yielded is to be called once, for its result."""
    if _cores() == 1:
        yield work
    else:
        with ThreadPoolExecutor(1, initializer=keep_to_one_core) as pool:
            yield pool.submit(work).result


def _cores() -> int:
    return 1 if _on_one_core.get() else min(usable_cores(), MOST_THREADS)
