"""A measuring point's readings in order, each judged from itself and the earlier ones only."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile
from operator import attrgetter, is_
from typing import NamedTuple

from spallscope.condition import Condition
from spallscope.diagnosis.severity import GENERAL_CLASS, ISO_BOUNDARIES
from spallscope.findings import Status
from spallscope.parallel import cached
from spallscope.project.baseline import READINGS, UsualLevels, are_comparable
from spallscope.project.limits import NO_LIMIT, VELOCITY, Measure, Origin, known_levels
from spallscope.project.records import Item, Limit, Point, Repair
from spallscope.project.standing import Damage, Standing, standing_of

COPYING = timedelta(minutes=1)  # files saved as close together as this may only have been copied in that order
Life = tuple[int, str, str | None]  # one bearing's time at a point: the repairs before it, its serial and its id


class Past(NamedTuple):
    """All that the earlier readings of one life pass on."""

    baselines: tuple[UsualLevels, ...] = ()  # one for each operating condition
    damage: Damage | None = None

    def usual_for(self, item: Item) -> UsualLevels | None:
        for usual in self.baselines:
            if are_comparable(usual.items[0], item):
                return usual
        return None


_NO_PAST = Past()
_grounds = attrgetter("result", "overrule", "identity", "bearing_id", "sha256", "saved_ns", "on_disk")


class Reading(NamedTuple):
    item: Item
    at: datetime | None
    standing: Standing
    life: Life
    before: Past
    after: Past

    @property
    def is_telling(self) -> bool:
        """Unlike a recording of a stopped machine, say, whose levels mean nothing."""
        return self.item.diagnosis is not None and self.item.diagnosis.status is not Status.UNKNOWN


@dataclass(frozen=True)
class RepairEffect:
    repair: Repair
    before: Reading | None  # the last with a diagnosis
    after: Reading | None  # the first

    @property
    def levels(self) -> list[tuple[Measure, float, float]]:
        """Those known on both sides."""
        before, after = (each.item.diagnosis if each else None for each in (self.before, self.after))
        pairs = [(level, level.of(before), level.of(after)) for level in known_levels([before, after])]
        return [(level, was, now) for level, was, now in pairs if not math.isnan(was + now)]


@dataclass(frozen=True, eq=False)
class History:
    point: Point
    readings: tuple[Reading, ...]  # oldest first
    chosen: frozenset[int] = frozenset()  # the ids of the baseline that the user chose

    @cached
    def by_id(self) -> dict[int, Reading]:
        return {reading.item.id: reading for reading in self.readings}

    @cached
    def judged(self) -> tuple[Reading, ...]:
        """Those with a result."""
        return tuple(reading for reading in self.readings if reading.standing.judged)

    @cached
    def latest(self) -> Reading | None:
        """Of several that may be the last, the worst, so that their chance order hides nothing."""
        return max(self._last_round, key=lambda reading: reading.standing.urgency, default=None)

    @property
    def previous(self) -> Reading | None:
        """The last that is surely earlier than the latest."""
        return self.judged[-len(self._last_round) - 1] if len(self.judged) > len(self._last_round) else None

    @cached
    def _last_round(self) -> list[Reading]:
        return list(takewhile(lambda reading: _may_be_as_late(reading, self.judged[-1]), reversed(self.judged)))

    @property
    def present_life(self) -> list[Reading]:
        """The latest reading's bearing, since it was last repaired."""
        return [reading for reading in self.judged if self.latest and reading.life == self.latest.life]

    @property
    def awaits_check(self) -> bool:
        """Whether it has been repaired, and not recorded since."""
        return (self.latest.life[0] if self.latest else 0) < len(self.point.repairs)

    @property
    def status(self) -> Status:
        return self.latest.standing.status if self.latest and not self.awaits_check else Status.UNKNOWN

    @property
    def action(self) -> str:
        if self.awaits_check:
            return "Record it again, to check the repair."
        return self.latest.standing.action if self.latest else ""

    @cached
    def urgency(self) -> float:
        return self.latest.standing.urgency if self.latest and not self.awaits_check else self.status.rank

    @property
    def usual(self) -> UsualLevels | None:
        """What the latest reading is compared with."""
        return self.latest.after.usual_for(self.latest.item) if self.latest else None

    @property
    def baseline(self) -> list[Item]:
        return [self.by_id[item.id].item for item in self.usual.items] if self.usual else []

    @property
    def baseline_chosen(self) -> bool:
        return any(item.id in self.chosen for item in self.baseline)

    @property
    def levels(self) -> list[Measure]:
        return known_levels(reading.item.diagnosis for reading in self.judged)

    def limit(self, measure: Measure) -> tuple[Limit, Origin]:
        """The workshop's own, else whichever of the ISO zones and the baseline's warns first."""
        if (own := self.point.limit(measure.key)) != NO_LIMIT:
            return own, Origin.OWN
        limits = [(self.usual.limits.get(measure.key, NO_LIMIT), Origin.BASELINE)] if self.usual else []
        if measure is VELOCITY and self.latest:
            setup = self.latest.item.setup
            machine_class = (
                setup.machine_class or (setup.machine.machine_class if setup.machine else None) or GENERAL_CLASS
            )
            if machine_class in ISO_BOUNDARIES:
                limits.append((Limit(*ISO_BOUNDARIES[machine_class][1:]), Origin.ISO))
        limits = [each for each in limits if each[0].warning]
        return min(limits, key=lambda each: each[0].warning or 0, default=(NO_LIMIT, Origin.NONE))

    @property
    def repairs(self) -> list[RepairEffect]:
        measured: dict[int, list[Reading | None]] = defaultdict(list)
        for reading in self.judged:
            if reading.item.diagnosis:
                measured[reading.life[0]].append(reading)
        return [
            RepairEffect(repair, (measured[number] or [None])[-1], (measured[number + 1] or [None])[0])
            for number, repair in enumerate(self.point.repairs)
        ]


def history_of(
    point: Point, items: Collection[Item], chosen: Collection[int] = (), previous: History | None = None
) -> History:
    """Without `chosen` ids, the earliest sound readings are the baseline. What still holds of `previous` is reused.

    A repair starts a new history, and so does another serial or bearing id, as on a bench that tests many bearings.
    """
    chosen, repairs = frozenset(chosen), [repair.at for repair in point.repairs]
    if previous and (previous.point, previous.chosen) == (point, chosen) and (same := _restated(previous, items)):
        return History(point, same, chosen)
    dated = sorted(((item.recorded_at, item) for item in items), key=lambda pair: (pair[0] or datetime.min, pair[1].id))
    lives = [(bisect_right(repairs, at or datetime.min), item.identity.serial, item.bearing_id) for at, item in dated]
    with_choice = {life for life, (_, item) in zip(lives, dated, strict=True) if item.id in chosen}
    # With a chosen baseline, a reading that moves can change how earlier ones join it.
    known = previous.by_id if previous and previous.point == point and not (chosen or previous.chosen) else {}
    pasts: dict[Life, Past] = {}
    readings = []
    for life, (at, item) in zip(lives, dated, strict=True):
        before, old = pasts.get(life, _NO_PAST), known.get(item.id)
        if (
            old
            and old.before is before
            and old.at == at
            and old.item.result is item.result
            and old.item.overrule is item.overrule
        ):
            standing, after = old.standing, old.after
        else:
            usual = before.usual_for(item)
            standing = standing_of(item, point, usual, _if_earlier(before.damage, item, at))
            if life in with_choice:
                joins = item.id in chosen and item.diagnosis is not None
            else:
                joins = (usual is None or len(usual.items) < READINGS) and _is_sound(item, standing, before)
            after = _after(before, item, at, standing, usual, joins)
        pasts[life] = after
        readings.append(Reading(item, at, standing, life, before, after))
    return History(point, tuple(readings), chosen)


def _restated(previous: History, items: Collection[Item]) -> tuple[Reading, ...]:
    """Its readings with these items, if they differ in nothing that a history rests on, as after a new set-up."""
    now = {item.id: item for item in items}
    readings = []
    for item, *judged in previous.readings if len(now) == len(previous.readings) else ():
        if item.id not in now or not all(map(is_, _grounds(item), _grounds(now[item.id]))):
            return ()
        readings.append(Reading._make((now[item.id], *judged)))
    return tuple(readings)


def _may_be_as_late(reading: Reading, last: Reading) -> bool:
    if reading.at is None or last.at is None or reading.item.is_dated or last.item.is_dated:
        return reading.at == last.at
    return last.at - reading.at <= COPYING and reading.life[0] == last.life[0]


def _if_earlier(damage: Damage | None, item: Item, at: datetime | None) -> Damage | None:
    """Damage is passed on only to a reading that surely came after it, and not to one that was merely copied later."""
    if damage is None or at is None or damage.since is None:
        return None
    return damage if at - damage.since > (timedelta(0) if item.is_dated else COPYING) else None


def _is_sound(item: Item, standing: Standing, past: Past) -> bool:
    troubled = standing.findings or standing.breaches or past.damage
    return standing.verdict is Condition.HEALTHY and item.diagnosis is not None and not troubled


def _after(past: Past, item: Item, at: datetime | None, now: Standing, usual: UsualLevels | None, joins: bool) -> Past:
    if joins:
        grown = UsualLevels((*(usual.items if usual else ()), item))
        others = tuple(grown if each is usual else each for each in past.baselines)
        past = Past(others if usual else (*others, grown), past.damage)
    if (damage := now.damage) and (damage.grade or 0) > ((past.damage and past.damage.finding.grade) or 0):
        past = Past(past.baselines, Damage(damage, at, past.damage.first if past.damage else UsualLevels((item,))))
    return past
