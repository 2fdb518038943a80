"""A project's readings by machine and point, with their histories. Only what an edit touches is worked out again."""

from __future__ import annotations

from collections import defaultdict
from datetime import datetime

from spallscope.condition import Fault
from spallscope.findings import Diagnosis, Status
from spallscope.parallel import cached
from spallscope.project.contents import Contents
from spallscope.project.history import History, history_of
from spallscope.project.overview import MachineRow
from spallscope.project.records import Item, Point, PointKey, Result, Task, revised
from spallscope.project.standing import Standing, standing_of


class Plant:
    """The side of a project that only reads. What has not changed stays the same object."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._histories: dict[PointKey, History] = {}
        self._outdated: dict[PointKey, History] = {}
        self._unplaced_standings: dict[int, Standing] = {}
        self._rows: dict[str, MachineRow] = {}

    @property
    def points(self) -> list[Point]:
        """Those that have recordings."""
        return [self.point(key) for key in self._keys]

    @property
    def machine_names(self) -> list[str]:
        """Of those that have recordings or a description."""
        return sorted({machine for machine, _ in self._keys if machine} | self._contents.machines.keys())

    @property
    def unplaced(self) -> list[Item]:
        """The recordings with neither a machine nor a point."""
        return self._items_of(None)

    def point(self, key: PointKey) -> Point:
        return self._contents.points.get(key) or Point(*key)

    def items_at(self, key: PointKey) -> list[Item]:
        """Oldest first."""
        return [reading.item for reading in self.history(key).readings]

    def history(self, key: PointKey) -> History:
        if key not in self._histories:
            point = self.point(key)
            baseline = self._contents.models.get(point.baseline_id or 0)
            chosen = baseline.trained_on if baseline else ()
            self._histories[key] = history_of(point, self._items_of(key), chosen, self._outdated.pop(key, None))
        return self._histories[key]

    def standing(self, item: Item, trial: Diagnosis | None = None) -> Standing:
        """With a `trial`, as it would stand with that diagnosis in place of its own."""
        item = self._contents.items.get(item.id, item)
        key = item.identity.point_key
        reading = self.history(key).by_id.get(item.id) if key else None
        if trial is not None and trial is not item.diagnosis:
            item = revised(item, result=Result(Task(item).basis, datetime.now(), trial))
            if key and reading:
                return standing_of(item, self.point(key), reading.before.usual_for(item), reading.before.damage)
            return standing_of(item)
        if reading:
            return reading.standing
        if item.id not in self._unplaced_standings:
            self._unplaced_standings[item.id] = standing_of(item)
        return self._unplaced_standings[item.id]

    def channels_of(self, item: Item) -> list[Item]:
        """The readings that one file holds of one machine, this one among them."""
        ids = self._ids_in.get(_recording_key(item), ()) if item.channel else ()
        return [self._contents.items[item_id] for item_id in ids] or [item]

    def worse_channel(self, item: Item) -> Item | None:
        """The most urgent of those that show trouble, if it calls for more than this one does."""
        troubled = (each for each in self.channels_of(item) if _shows_trouble(self.standing(each)))
        worst = max(troubled, key=lambda each: self.standing(each).urgency, default=item)
        return worst if self.standing(worst).status.rank > self.standing(item).status.rank else None

    def action(self, item: Item, standing: Standing) -> str:
        """The standing's own, unless that would pass a machine which another channel finds in trouble."""
        if standing.status is Status.OK and (worse := self.worse_channel(item)):
            return f"Nothing shows here, but the machine does not pass: see channel {worse.channel}."
        return standing.action

    def overview(self) -> list[MachineRow]:
        """Worst first."""
        histories = defaultdict(list)
        for key in self._keys:
            histories[key[0]].append(self.history(key))
        self._rows = {
            name: row if (row := self._rows.get(name)) and row.points == points else MachineRow(name, points)
            for name, points in histories.items()
        }
        return sorted(self._rows.values(), key=lambda row: -row.urgency)

    @cached
    def _ids_at(self) -> dict[PointKey | None, dict[int, None]]:
        ids: dict[PointKey | None, dict[int, None]] = defaultdict(dict)
        for item in self._contents.items.values():
            ids[item.identity.point_key][item.id] = None
        return ids

    @cached
    def _ids_in(self) -> dict[object, list[int]]:
        ids = defaultdict(list)
        for item in self._contents.items.values():
            if item.channel:
                ids[_recording_key(item)].append(item.id)
        return ids

    @property
    def _keys(self) -> list[PointKey]:
        return sorted(key for key, ids in self._ids_at.items() if key and ids)

    def _items_of(self, key: PointKey | None) -> list[Item]:
        items = self._contents.items
        return [items[item_id] for item_id in self._ids_at.get(key, ())]

    def _make(self, changes: Contents) -> Contents:
        """Make the changes in memory, and return those that would reverse them."""
        ids_at, reverse = self._ids_at, self._contents.apply(changes)
        touched: set[PointKey | None] = set(changes.points)
        for item_id, new in changes.items.items():
            self._unplaced_standings.pop(item_id, None)
            if old := reverse.items[item_id]:
                touched.add(key := old.identity.point_key)
                if new and _keeps_its_place(old, new):
                    continue
                del ids_at[key][item_id]
            vars(self).pop("_ids_in", None)
            if new:
                touched.add(key := new.identity.point_key)
                ids_at[key][item_id] = None
        for key in touched:
            if key in self._histories:
                self._outdated[key] = self._histories.pop(key)
        return reverse


def _shows_trouble(standing: Standing) -> bool:
    """A channel that merely cannot tell, or whose sensor has failed, says nothing against the others."""
    found = any(finding.kind is not Fault.SENSOR for finding in standing.findings)
    return standing.status.rank > (Status.OK if found else Status.UNKNOWN).rank


def _recording_key(item: Item) -> object:
    return item.path, item.sha256, item.identity.machine


def _keeps_its_place(old: Item, new: Item) -> bool:
    return new.identity is old.identity and (new.path, new.sha256, new.channel) == (old.path, old.sha256, old.channel)
