"""Reads a project's recordings for the methods, within a bounded amount of memory. Any thread may call it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from spallscope.errors import InputError, SpallscopeError
from spallscope.learning.examples import Example, load_example, share_of_memory, spread_sample
from spallscope.learning.sorting import samples_for_each
from spallscope.learning.windows import is_constant
from spallscope.progress import Progress
from spallscope.project.judging import require_own_content
from spallscope.project.records import Item
from spallscope_gui.widgets import counted

KEPT_BYTES = 1 << 27  # of samples between jobs, so that a new label or setting reads no file again
Method = Callable[[list[Example], Progress], Any]


@dataclass(frozen=True, eq=False)
class MethodResult:
    """What a job found. It holds no recording."""

    value: Any
    items: tuple[Item, ...] = ()  # those it is about; `Origin.example` is a place among them
    notes: tuple[str, ...] = ()


def category_of(item: Item) -> str | None:
    return " ".join((item.state or "").split()) or item.entry.label


def signal_key(item: Item) -> tuple[object, ...]:
    """All of an item that its samples depend on."""
    return item.id, item.sha256, item.channel, item.setup


def cache_key(item: Item) -> tuple[object, ...]:
    """All of an item that a method's result depends on."""
    return *signal_key(item), item.entry.label, item.bearing_id, item.state, item.identity.point_key


def digest(items: Iterable[Item]) -> str:
    """Changes when any of these is relabelled, renamed, set up otherwise or replaced on disk."""
    return hashlib.sha256(msgspec.json.encode([cache_key(item) for item in items])).hexdigest()


class RecordingCache:
    """Keeps what was last read, as far as it fits. A recording that cannot be used is left out, with a note."""

    def __init__(self) -> None:
        self._kept: dict[object, Example] = {}  # replaced whole, never changed, since jobs share it

    def study(self, items: Sequence[Item], method: Method, progress: Progress) -> MethodResult:
        """Run a method on these recordings. Those that training would use are read just as training reads them."""
        shares: dict[int, int] = {}
        for known in (True, False):
            kind = [item for item in items if bool(category_of(item)) is known]
            chosen = spread_sample([category_of(item) for item in kind])
            shares |= {kind[place].id: share_of_memory(len(chosen)) for place in chosen}
        notes = [f"{len(shares)} of the {len(items):,} recordings were used, spread over every state."]
        reading = [(item, shares[item.id]) for item in items if item.id in shares]
        return self._run(reading, method, notes if len(shares) < len(items) else [], progress)

    def study_all(self, items: Sequence[Item], method: Method, progress: Progress) -> MethodResult:
        """As `study`, with none passed over: the odd one out could be any."""
        share = samples_for_each(len(items))
        return self._run([(item, share) for item in items], method, [], progress)

    def _run(
        self, reading: list[tuple[Item, int]], method: Method, notes: list[str], progress: Progress
    ) -> MethodResult:
        used, read, problems = [], {}, []
        for item, share in progress.part(0, 0.2).each(reading, "Reading recordings"):
            try:
                key = item.path, item.on_disk, item.channel, item.setup, share
                example = self._kept.get(key) or _load(item, share, progress.muted())
                if is_constant(example.recording):
                    raise InputError(f"{item.name} is constant: check the channel.")
                read[key] = example
                used.append((item, _as_described(example, item)))
            except SpallscopeError as error:
                problems.append(str(error))
        if problems and not used:
            raise InputError(problems[0])
        self._keep(read)
        if problems:
            first, *others = dict.fromkeys(problems)  # a file's channels fail alike
            notes += [f"{counted(len(problems), 'recording')} left out. {first}", *others]
        try:
            value = method([example for _, example in used], progress.part(0.2, 1))
        except InputError as error:
            raise InputError(" ".join([str(error), *notes[:2]])) from error  # what was left out may be the cause
        return MethodResult(value, tuple(item for item, _ in used), (*notes, *getattr(value, "notes", ())))

    def _keep(self, read: dict[Any, Example]) -> None:
        kept, room = {}, KEPT_BYTES
        for key, example in read.items():
            samples = example.recording.samples
            # A channel can be a view that holds its whole file in memory.
            room -= max(samples.nbytes, getattr(samples.base, "nbytes", 0))
            if room >= 0:
                kept[key] = example
        self._kept = kept


def _load(item: Item, share: int, progress: Progress) -> Example:
    example = load_example(item.entry, share, progress)
    require_own_content([item])
    return example


def _as_described(example: Example, item: Item) -> Example:
    """With what the user says of it today."""
    point, recording = item.identity.point_key, example.recording
    if recording.point != point:
        others = tuple(replace(other, point=point) for other in recording.companions)
        recording = replace(recording, point=point, companions=others)
    return Example(recording, item.entry.label, item.bearing_id, example.offset_s, item.state)
