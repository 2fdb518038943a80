"""How long work reports its progress and learns that it should stop."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from spallscope.errors import Cancelled

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """Passed down through long work. The default reports to nobody and is never cancelled."""

    listener: Callable[[float, str], None] | None = None
    is_cancelled: Callable[[], bool] | None = None
    start: float = 0.0
    width: float = 1.0

    def check(self) -> None:
        """Raise `Cancelled` if the work should stop."""
        if self.is_cancelled is not None and self.is_cancelled():
            raise Cancelled("Cancelled.")

    def report(self, fraction: float, activity: str = "") -> None:
        """Check for cancellation, then say how far this work is. An empty activity keeps the last one."""
        self.check()
        if self.listener is not None:
            self.listener(self.start + self.width * fraction, activity)

    def part(self, start: float, end: float) -> Progress:
        """The progress of a step that fills this stretch of the work."""
        return replace(self, start=self.start + self.width * start, width=self.width * (end - start))

    def muted(self) -> Progress:
        """Still cancellable, but reporting nothing: for steps that run side by side."""
        return replace(self, listener=None)

    def each(self, items: Sequence[T], activity: str = "") -> Iterator[T]:
        """Yield the items, reporting before each."""
        for done, item in enumerate(items):
            self.report(done / len(items), activity)
            yield item


SILENT = Progress()
