"""A project: recordings, measuring points, models and results. Every change is saved at once and can be undone."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, fields, replace
from datetime import datetime
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from spallscope.errors import StorageError
from spallscope.project.records import Fingerprint, Item, Limit, Point, PointKey, Result, StoredModel, Task
from spallscope.project.store import Contents, Header, Store, write_new
from spallscope.recording import Setup

UNDO_STEPS = 200


@dataclass(frozen=True)
class Finding:
    """What was found for an item. Without a result, the stored one stays."""

    item_id: int
    on_disk: Fingerprint | None
    result: Result | None = None

    def applied_to(self, item: Item) -> Item:
        sha256 = item.sha256 or (self.on_disk.sha256 if self.on_disk else None)
        return revised(item, sha256=sha256, on_disk=self.on_disk, result=self.result or item.result)


@dataclass(frozen=True)
class _Step:
    text: str
    reverse: Contents


class Project:
    """For one thread at a time. An edit that cannot be saved raises `StorageError` and changes nothing."""

    def __init__(self, path: Path | None, *, read_only: bool = False) -> None:
        """With no path, it is an empty project that lives in memory only."""
        self.path = path.resolve() if path else None
        self._store = Store(self.path, read_only=read_only) if self.path else None
        try:
            self._contents = self._store.read() if self._store else Contents(Header())
        except StorageError:
            self.close()
            raise
        self._unsaved: set[int] = set()  # items whose findings the disk had no room for
        self._undo: list[_Step] = []
        self._redo: list[_Step] = []

    @classmethod
    def create(cls, path: Path | None, *, simulated: bool = False) -> Self:
        project = cls(None)
        project._contents.header = Header(simulated)
        if path:
            project.save_as(path)
        return project

    def save_as(self, path: Path) -> None:
        """Carry on in a new file. It replaces only a project, and only one that is not in use."""
        path = path.resolve()
        if os.path.lexists(path):
            with closing(Store(path)) as store:
                if store.read_only:
                    raise StorageError(store.read_only)
        write_new(path, self._contents)
        store = Store(path)
        self.close()
        self.path, self._store = path, store
        self._unsaved.clear()

    def close(self) -> None:
        if self._store:
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    @property
    def name(self) -> str:
        return self.path.stem if self.path else "Untitled"

    @property
    def read_only(self) -> str | None:
        """Why it cannot be changed, if so."""
        return self._store.read_only if self._store else None

    @property
    def simulated(self) -> bool:
        return self._contents.header.simulated

    @property
    def items(self) -> Mapping[int, Item]:
        return self._contents.items

    @property
    def model(self) -> StoredModel | None:
        """The trained model that has a say in every verdict."""
        return self._contents.models.get(self._contents.header.model_id or 0)

    @property
    def points(self) -> list[Point]:
        """Those that have recordings."""
        keys = {(item.identity.machine, item.identity.point) for item in self.items.values()} - {("", "")}
        return [self.point(key) for key in sorted(keys)]

    @property
    def model_ids(self) -> tuple[int | None, ...]:
        """Of the models in use: the project's own, then the baselines."""
        baselines = (point.baseline_id for point in self._contents.points.values())
        return self._contents.header.model_id, *sorted(filter(None, baselines))

    def holds(self, path: Path) -> bool:
        """Whether this file is the project itself or one of its recordings, under any name."""
        if not os.access(path, os.F_OK):
            return False
        status = path.stat()
        for own in {self.path, *(item.path for item in self.items.values())}:
            with suppress(OSError):
                if own and os.path.samestat(status, own.stat()):
                    return True
        return False

    def point(self, key: PointKey) -> Point:
        return self._contents.points.get(key) or Point(*key)

    def items_at(self, key: PointKey) -> list[Item]:
        """Oldest first."""
        items = [item for item in self.items.values() if item.identity.point_key == key]
        return sorted(items, key=lambda item: (item.recorded_at or datetime.min, item.id))

    def baseline_of(self, key: PointKey | None) -> StoredModel | None:
        point = self._contents.points.get(key) if key else None
        return self._contents.models.get(point.baseline_id) if point else None

    def task(self, item: Item) -> Task:
        key = item.identity.point_key
        return Task(item, self.model, self.baseline_of(key), self.point(key) if key else None)

    def staleness(self, item: Item) -> str | None:
        return self.task(item).stale

    @property
    def limited_points(self) -> dict[PointKey | None, Point]:
        """Those that have limits of their own."""
        return {key: point for key, point in self._contents.points.items() if point.limits}

    def add(self, arrivals: Sequence[Item], *, same_step: bool = False) -> list[Item]:
        """Add recordings, whatever their ids. One that is there already takes what is newly said of it.

        With `same_step`, one undo takes back these and the recordings added just before.
        """
        known: dict[Path, list[Item]] = defaultdict(list)
        for item in self.items.values():
            known[item.path].append(item)
        next_id = self._contents.header.next_id
        added = []
        for arrival in arrivals:
            twin = next((item for item in known[arrival.path] if _same_channel(item, arrival)), None)
            if twin:
                known[arrival.path].remove(twin)
                added.append(_merged(twin, arrival))
            else:
                added.append(replace(arrival, id=next_id, simulated=self.simulated or arrival.simulated))
                next_id += 1
        new = {item.id: item for item in added if item != self.items.get(item.id)}
        if new:
            self._edit("Add recordings", Contents(replace(self._contents.header, next_id=next_id), new), same_step)
        return added

    def remove(self, ids: Iterable[int]) -> None:
        """The files themselves stay where they are."""
        gone = {item_id: None for item_id in ids if item_id in self.items}
        if gone:
            self._edit("Remove recordings", Contents(self._contents.header, gone))

    def edit(self, text: str, ids: Iterable[int], change: Callable[[Item], Item]) -> None:
        """Change what the user says of these items. `text` names the step in the Edit menu."""
        before = [self.items[item_id] for item_id in ids if item_id in self.items]
        after = {item.id: edited for item in before if (edited := change(item)) != item}
        if after:
            self._edit(text, Contents(self._contents.header, after, self._renamed_points(after)))

    def set_limit(self, key: PointKey, level: str, limit: Limit) -> None:
        point = self.point(key)
        if limit != point.limit(level):
            limits = tuple((dict(point.limits) | {level: limit}).items())
            self._edit("Set limits", Contents(self._contents.header, points={key: replace(point, limits=limits)}))

    def set_model(self, data: bytes | None, name: str = "", trained_on: Iterable[int] = (), digest: str = "") -> None:
        """Let the model in these bytes judge every recording; None leaves them to the untrained evidence."""
        changes = self._with_new_model(data, name, trained_on, digest)
        changes.header = replace(changes.header, model_id=next(iter(changes.models), None))
        self._edit("Use model" if data else "Stop using model", changes)

    def set_baseline(self, key: PointKey, data: bytes | None, trained_on: Iterable[int] = ()) -> None:
        changes = self._with_new_model(data, f"Baseline of {self.point(key).title}", trained_on)
        changes.points[key] = replace(self.point(key), baseline_id=next(iter(changes.models), None))
        self._edit("Set baseline" if data else "Clear baseline", changes)

    def record(self, findings: Iterable[Finding]) -> None:
        """Keep results. If they cannot be saved they still show, and are saved with the next change that can be."""
        items = self._contents.items
        for finding in findings:
            item = items.get(finding.item_id)
            if item and (found := finding.applied_to(item)) != item:
                items[item.id] = found
                self._unsaved.add(item.id)
        if self._unsaved and not self.read_only:
            self._save(Contents(self._contents.header))

    @property
    def undo_text(self) -> str | None:
        return self._undo[-1].text if self._undo else None

    @property
    def redo_text(self) -> str | None:
        return self._redo[-1].text if self._redo else None

    def undo(self) -> None:
        self._travel(self._undo, self._redo)

    def redo(self) -> None:
        self._travel(self._redo, self._undo)

    def _travel(self, source: list[_Step], target: list[_Step]) -> None:
        if not source:
            return
        step = source[-1]
        items = {item_id: self._with_findings(item) for item_id, item in step.reverse.items.items()}
        header = replace(step.reverse.header, next_id=self._contents.header.next_id)
        # The file drops models that nothing uses, so those that come back into use are written again.
        wanted = {header.model_id, *(point.baseline_id for point in step.reverse.points.values() if point)}
        changed = header.model_id != self._contents.header.model_id or step.reverse.points
        models = {key: model for key, model in self._contents.models.items() if changed and key in wanted}
        target.append(_Step(step.text, self._apply(Contents(header, items, step.reverse.points, models))))
        source.pop()

    def _with_findings(self, past: Item | None) -> Item | None:
        now = self.items.get(past.id) if past else None
        if past is None or now is None or (past.result is now.result and past.on_disk is now.on_disk):
            return past
        return revised(past, result=now.result, on_disk=now.on_disk if now.path == past.path else past.on_disk)

    def _edit(self, text: str, changes: Contents, same_step: bool = False) -> None:
        reverse = self._apply(changes)
        if same_step and self.undo_text == text:
            reverse.items.update(self._undo.pop().reverse.items)
        self._undo = [*self._undo[1 - UNDO_STEPS :], _Step(text, reverse)]
        self._redo.clear()

    def _apply(self, changes: Contents) -> Contents:
        """Save the changes, make them, and return those that would reverse them."""
        self._save(changes)
        now = self._contents
        reverse = Contents(now.header, _exchange(now.items, changes.items), _exchange(now.points, changes.points))
        for item_id, past in reverse.items.items():
            if past and past.result and item_id in now.items:  # undo keeps the latest result, so old ones can go
                reverse.items[item_id] = revised(past, result=None)
        now.header = changes.header
        now.models.update(changes.models)
        return reverse

    def _save(self, changes: Contents) -> None:
        unsaved = {item_id: self.items[item_id] for item_id in self._unsaved if item_id in self.items}
        if self._store:
            stored = {key: item for key in changes.items if key not in unsaved and (item := self.items.get(key))}
            self._store.write(replace(changes, items=unsaved | changes.items), stored)
        self._unsaved.clear()

    def _with_new_model(self, data: bytes | None, name: str, trained_on: Iterable[int], digest: str = "") -> Contents:
        header = self._contents.header
        if data is None:
            return Contents(header)
        model = StoredModel(header.next_id, name, datetime.now(), data, tuple(trained_on), digest)
        return Contents(replace(header, next_id=model.id + 1), models={model.id: model})

    def _renamed_points(self, after: Mapping[int, Item]) -> dict[PointKey, Point | None]:
        """When all of a point's recordings move to a new name, its limits and baseline go with them."""
        if all(item.identity is self.items[item.id].identity for item in after.values()):
            return {}
        moves: dict[PointKey | None, set[PointKey | None]] = defaultdict(set)
        for item in self.items.values():
            moves[item.identity.point_key].add(after.get(item.id, item).identity.point_key)
        renamed: dict[PointKey, Point | None] = {}
        for old, (new, *others) in moves.items():
            if old and new and not others and new not in moves and old in self._contents.points:
                renamed |= {old: None, new: replace(self.point(old), machine=new[0], name=new[1])}
        return renamed


def revised(item: Item, **changes: Any) -> Item:
    """`dataclasses.replace`, five times as fast, for edits of thousands."""
    copy = object.__new__(Item)
    vars(copy).update(vars(item), **changes)
    return copy


def _exchange(records: dict, changes: dict) -> dict:
    previous = {key: records.get(key) for key in changes}
    for key, record in changes.items():
        if record is None:
            records.pop(key, None)
        else:
            records[key] = record
    return previous


def _same_channel(item: Item, arrival: Item) -> bool:
    return arrival.channel == item.channel or bool(item.result and arrival.channel == item.result.channel)


def _merged(item: Item, arrival: Item) -> Item:
    """A point that merely stands for the physical bearing displaces no other."""
    given = {each.name: value for each in fields(Setup) if (value := getattr(arrival.setup, each.name))}
    had, said = item.identity, arrival.identity
    point = had.point or said.point if said.point == arrival.bearing_id else said.point or had.point
    return replace(
        item,
        setup=replace(item.setup, **given),
        identity=replace(had, machine=said.machine or had.machine, point=point),
        label=arrival.label or item.label,
        bearing_id=arrival.bearing_id or item.bearing_id,
        on_disk=arrival.on_disk,
    )
