"""Reads a project's recordings for the methods, within a bounded amount of memory. Any thread may call it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from spallscope.errors import InputError, SpallscopeError
from spallscope.learning.examples import Example, load_example, share_of_memory, spread_sample
from spallscope.learning.windows import is_constant
from spallscope.progress import Progress
from spallscope.project.records import Item

KEPT_BYTES = 1 << 27  # of samples between jobs, so that a new label or setting reads no file again


@dataclass(frozen=True, eq=False)
class Answer:
    """What a job found. It holds no recording."""

    value: Any
    items: tuple[Item, ...] = ()  # those it is about; `Origin.example` is a place among them
    notes: tuple[str, ...] = ()


def essence(item: Item) -> tuple[object, ...]:
    """All of an item that a method's result depends on."""
    entry = item.entry
    content = item.on_disk.sha256 if item.on_disk else item.sha256
    return item.id, content, entry.channel, entry.setup, entry.label, entry.bearing_id


def digest(items: Iterable[Item]) -> str:
    """Changes when any of these is relabelled, set up otherwise or replaced on disk."""
    return hashlib.sha256(msgspec.json.encode([essence(item) for item in items])).hexdigest()


class Shelf:
    """Keeps what was last read, as far as it fits."""

    def __init__(self) -> None:
        self._kept: dict[object, Example] = {}  # replaced whole, never changed, since jobs share it

    def study(
        self, items: Sequence[Item], method: Callable[[list[Example], Progress], Any], progress: Progress
    ) -> Answer:
        """Run a method on these recordings. One that cannot be used is left out, with a note."""
        chosen = [items[place] for place in spread_sample([item.entry.label for item in items])]
        share = share_of_memory(len(chosen))
        used, examples, problems = [], [], []
        for item in progress.part(0, 0.2).each(chosen, "Reading recordings"):
            try:
                examples.append(self._read(item, share, progress.muted()))
                used.append(item)
            except SpallscopeError as error:
                problems.append(str(error))
        if problems and not used:
            raise InputError(problems[0])
        self._keep(used, examples, share)
        notes = [f"Left out: {problem}" for problem in problems]
        if len(chosen) < len(items):
            notes.insert(0, f"{len(chosen)} of the {len(items):,} recordings were used, spread over every state.")
        try:
            value = method(examples, progress.part(0.2, 1))
        except InputError as error:
            raise InputError(" ".join([str(error), *notes[:2]])) from error  # what was left out may be the cause
        return Answer(value, tuple(used), (*notes, *getattr(value, "notes", ())))

    def example(self, item: Item, among: int, progress: Progress) -> Example:
        """As `study` read it, when it had that many recordings."""
        return self._read(item, share_of_memory(among), progress)

    def _read(self, item: Item, share: int, progress: Progress) -> Example:
        entry = item.entry
        example = self._kept.get(_place(item, share)) or load_example(entry, share, progress)
        if is_constant(example.recording):
            raise InputError(f"{item.name} is constant: check the channel.")
        return replace(example, label=entry.label, bearing_id=entry.bearing_id)

    def _keep(self, items: list[Item], examples: list[Example], share: int) -> None:
        kept, room = {}, KEPT_BYTES
        for item, example in zip(items, examples, strict=True):
            samples = example.recording.samples
            # A channel can be a view that holds its whole file in memory.
            room -= max(samples.nbytes, getattr(samples.base, "nbytes", 0))
            if room >= 0:
                kept[_place(item, share)] = example
        self._kept = kept


def _place(item: Item, share: int) -> object:
    return item.path, item.on_disk, item.channel, item.setup, share
