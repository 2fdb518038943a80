"""What a report speaks of: each machine, as it stood at the latest of the chosen readings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from spallscope.findings import Status
from spallscope.project.history import History, Reading, RepairEffect, history_of
from spallscope.project.overview import MachineRow
from spallscope.project.project import Project
from spallscope.project.records import Item, Point
from spallscope_gui.wording import place_words

_REPAIR_IS_NEWS = 3  # readings: so long, a sound machine still gets its before and after


@dataclass(frozen=True, eq=False)
class Subject:
    """A machine; a unit that was tested on one and has since left it; or a file that belongs to none."""

    name: str
    row: MachineRow

    @property
    def item(self) -> Item:
        return reading_of(self.row.worst).item

    @property
    def points(self) -> list[History]:
        """Worst first."""
        return sorted(self.row.points, key=lambda history: -history.urgency)

    def detailed(self, everything: bool) -> list[History]:
        """The points that get a page."""
        return [each for each in self.points if everything or needs_action(each) or recent_repair(each)]


def reading_of(history: History) -> Reading:
    return history.latest or history.readings[-1]


def telling_reading(history: History) -> Reading:
    """The latest, unless damage stands that only an earlier one showed, as when the machine has since stopped."""
    latest = reading_of(history)
    # The latest need not be the last in order: it is the worst of those that share a date.
    for reading in [latest, *history.present_life[::-1]] if latest.standing.damage and not latest.item.overrule else []:
        if reading.item.diagnosis and any(each.kind.is_bearing_damage for each in reading.item.diagnosis.findings):
            return reading
    return latest


def action_of(project: Project, history: History) -> str:
    latest = history.latest
    return project.action(latest.item, latest.standing) if latest and not history.awaits_check else history.action


def is_overtaken(history: History) -> bool:
    """Whether its status is an earlier reading's, because the last recording has no result."""
    return history.latest is not None and history.readings[-1].standing.judged is None


def needs_action(history: History) -> bool:
    return history.status.rank >= Status.WATCH.rank


def recent_repair(history: History) -> RepairEffect | None:
    fresh = history.repairs and not history.awaits_check and len(history.present_life) <= _REPAIR_IS_NEWS
    return history.repairs[-1] if fresh and history.repairs[-1].levels else None


def subjects_of(project: Project, ids: Collection[int]) -> list[Subject]:
    """Worst first."""
    chosen, items = set(ids), [project.items[item_id] for item_id in ids]
    groups: dict[tuple[str, str], list[History]] = defaultdict(list)
    for key in dict.fromkeys(filter(None, (item.identity.point_key for item in items))):
        for unit, history in _as_chosen(project.history(key), chosen):
            groups[key[0], unit or ("" if key[0] else key[1])].append(history)
    subjects = [Subject(" · ".join(filter(None, key)), MachineRow(key[0], points)) for key, points in groups.items()]
    files: dict[object, list[Item]] = defaultdict(list)
    for item in items:
        if item.identity.point_key is None:
            files[project.channels_of(item)[0].id, item.identity.serial].append(item)
    subjects += map(_of_one_file, files.values())
    return sorted(subjects, key=lambda subject: -subject.row.urgency)


def _of_one_file(channels: Sequence[Item]) -> Subject:
    """Its channels stand for measuring points, so that a quiet one is not passed as a machine of its own."""
    first, several = channels[0], len(channels) > 1
    points = [history_of(Point("", place_words(each) if several else ""), [each]) for each in channels]
    return Subject(first.identity.serial or (first.path.name if several else first.name), MachineRow("", points))


def _as_chosen(history: History, chosen: Collection[int]) -> Iterator[tuple[str, History]]:
    """The point up to its last chosen reading, and then each other unit seen there since its last repair, by name."""
    readings = [reading for reading in history.readings if reading.item.id in chosen]
    last = readings[-1]
    present = history if last is history.readings[-1] else _until(history, last)
    if reading_of(present).item.id not in chosen:  # another of the same moment must not stand in for them
        present = replace(present, readings=tuple(readings))
    yield "", present
    units = {each.life: each for each in readings if each.life[0] == last.life[0]}
    for life, reading in units.items():
        if life != reading_of(present).life:
            own = replace(history, readings=tuple(each for each in readings if each.life == life))
            yield life[1] or life[2] or reading.item.name, _until(own, reading)


def _until(history: History, last: Reading) -> History:
    count = next(place for place, reading in enumerate(history.readings, 1) if reading is last)
    point = replace(history.point, repairs=history.point.repairs[: last.life[0]])
    return replace(history, point=point, readings=history.readings[:count])
