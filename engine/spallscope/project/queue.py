"""Which recordings wait to be diagnosed, and which results may be kept. It starts nothing, and knows no Qt."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import dataclass

from spallscope.project.pacing import giving_way
from spallscope.project.project import Project
from spallscope.project.records import Item, Observation, Task


@dataclass(frozen=True)
class BatchRequest:
    wanted: frozenset[int]  # failures are tried again
    edited: frozenset[int]  # tried again only if the edit bears on them

    def __len__(self) -> int:
        return len(self.wanted) + len(self.edited)

    def tasks(self, project: Project) -> list[Task]:
        """Those that lack a diagnosis that holds."""
        tasks = map(project.task, filter(None, map(project.items.get, sorted(self.wanted | self.edited))))
        return [task for task in giving_way(tasks) if self._needs(task)]

    def _needs(self, task: Task) -> bool:
        if task.item.id in self.wanted:
            return task.due and not task.item.changed
        return task.stale is not None and not task.item.missing


@dataclass(frozen=True)
class RunSummary:
    duration_s: float
    count: int
    without_verdict: int


class DiagnosisQueue:
    """Feeds one batch at a time. The recording on show is diagnosed apart from it, and is `in_hand` meanwhile.

    Its file's other channels wait for it, because they need much of the same work.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._wanted: set[int] = set()
        self._edited: set[int] = set()
        self._in_hand: Item | None = None
        self._run: set[int] = set()  # what has been diagnosed since the queue was last empty
        self._started_s = 0.0
        self._observations: list[Observation] = []

    def __len__(self) -> int:
        return len(self._wanted) + len(self._edited)

    def add(self, ids: Iterable[int]) -> None:
        self._wanted.update(ids)

    def add_edited(self, ids: Iterable[int]) -> None:
        self._edited.update(ids)

    def hand_over(self, item: Item | None) -> bool:
        """Note what is in hand now. Returns whether something that waited for it may go on."""
        before, self._in_hand = self._in_hand, item
        return bool(before and not (item and item.id == before.id) and self)

    def take(self) -> BatchRequest:
        if item := self._in_hand:
            self._edited.discard(item.id)
        waiting = self._beside_hand()
        request = BatchRequest(frozenset(self._wanted - waiting), frozenset(self._edited - waiting))
        self._wanted &= waiting
        self._edited &= waiting
        if item and self:
            self.note_started([item.id])
        return request

    def drop_hand(self) -> None:
        """What is in hand was cancelled, and so is what waited for it."""
        self._wanted -= self._beside_hand()
        self._edited -= self._beside_hand()

    def _beside_hand(self) -> set[int]:
        return {each.id for each in self._project.channels_of(self._in_hand)} if self._in_hand else set()

    def note_started(self, ids: Iterable[int]) -> None:
        self._started_s = self._started_s if self._run else time.monotonic()
        self._run.update(ids)

    def finish(self) -> RunSummary | None:
        """None while part of the run is still in hand."""
        if self:
            return None
        items, self._run = list(filter(None, map(self._project.items.get, self._run))), set()
        return RunSummary(time.monotonic() - self._started_s, len(items), sum(item.verdict is None for item in items))

    def clear(self) -> None:
        self._wanted, self._edited, self._run = set(), set(), set()

    @property
    def has_observations(self) -> bool:
        return bool(self._observations)

    def note(self, observations: Iterable[Observation]) -> None:
        self._observations += observations

    def take_observations(self, most: int | None = None) -> list[Observation]:
        """But for results whose item was edited, and diagnosed anew, while they were being made."""
        observations = self._observations[:most]
        del self._observations[:most]
        return [each for each in observations if not self._is_overtaken(each)]

    def _is_overtaken(self, observation: Observation) -> bool:
        item = self._project.items.get(observation.item_id)
        if item is None or item.result is None or observation.result is None:
            return False
        return observation.result.basis != item.result.basis and not self._project.staleness(item)
