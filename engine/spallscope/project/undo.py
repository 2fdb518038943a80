"""Taking edits back. What Spallscope has observed since an edit stays."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce

from spallscope.project.arrivals import for_new_content
from spallscope.project.contents import Contents
from spallscope.project.records import Item, revised

UNDO_STEPS = 200


@dataclass(frozen=True)
class Step:
    text: str  # names it in the Edit menu
    reverse: Contents


class UndoStack:
    """`apply` makes changes to the contents, and returns those that would reverse them."""

    def __init__(self, contents: Contents, apply: Callable[[Contents], Contents]) -> None:
        self._contents, self._apply = contents, apply
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def do(self, text: str, changes: Contents, *, same_step: bool = False) -> None:
        reverse = self._reversibly(changes)
        if same_step and self.done and self.done[-1].text == text:
            reverse = reverse.then(self.done.pop().reverse)
        self.done = [*self.done[1 - UNDO_STEPS :], Step(text, reverse)]
        self.undone.clear()

    @contextmanager
    def as_one(self, text: str) -> Iterator[None]:
        """One undo takes back all the edits made inside."""
        earlier, self.done = self.done, []
        try:
            yield
        finally:
            reverses = [step.reverse for step in reversed(self.done)]
            self.done = [*earlier, Step(text, reduce(Contents.then, reverses))] if reverses else earlier

    def undo(self) -> None:
        self._travel(self.done, self.undone)

    def redo(self) -> None:
        self._travel(self.undone, self.done)

    def _travel(self, source: list[Step], target: list[Step]) -> None:
        if source:
            now, then = self._contents, source[-1].reverse
            items = {key: _as_observed(item, now.items.get(key)) for key, item in then.items.items()}
            changes = replace(then, header=replace(then.header, next_id=now.header.next_id), items=items)
            target.append(Step(source[-1].text, self._reversibly(changes)))
            source.pop()

    def _reversibly(self, changes: Contents) -> Contents:
        reverse = self._apply(changes)
        kept = self._contents.items
        for item_id, past in reverse.items.items():
            if past and past.result and item_id in kept:  # the latest result is kept, so this can go
                reverse.items[item_id] = revised(past, result=None)
        return reverse


def _as_observed(past: Item | None, now: Item | None) -> Item | None:
    if past is None or now is None:
        return past
    if past.sha256 not in (None, now.sha256):
        past = for_new_content(past)
    on_disk = now.on_disk if now.path is past.path or now.path == past.path else past.on_disk
    return revised(past, sha256=now.sha256, saved_ns=now.saved_ns, on_disk=on_disk, result=now.result)
