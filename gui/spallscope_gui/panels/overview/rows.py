"""The overview's rows: a machine, one of its points, a reading, and the recordings that are on no machine."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from spallscope.findings import Status
from spallscope.project.overview import Change, MachineRow
from spallscope.project.project import Project
from spallscope.project.records import Item
from spallscope_gui.channels import outranked_words
from spallscope_gui.widgets import counted
from spallscope_gui.wording import natural_key, trouble_words, when

Key = tuple[object, ...]  # a row's own, after those of the rows above it


class Cells(NamedTuple):
    title: str
    status: Status | None = None
    finding: str = ""
    change: str = ""
    date: str = ""
    extent: str = ""  # of what the row unfolds to
    action: str = ""
    is_worse: bool = False


@dataclass(eq=False)
class Row:
    project: Project
    key: Key

    unfolds = True
    tab = "Signal"  # that opening it leads to

    @property
    def depth(self) -> int:
        return len(self.key) - 1

    @property
    def children(self) -> Sequence[Row]:
        return ()

    @property
    def items(self) -> list[Item]:
        """All its readings."""
        raise NotImplementedError

    @property
    def item(self) -> Item:
        """The one that its status rests on."""
        raise NotImplementedError

    @cached_property
    def cells(self) -> Cells:
        raise NotImplementedError


@dataclass(eq=False)
class ReadingLine(Row):
    reading: Item

    unfolds = False

    @property
    def items(self) -> list[Item]:
        return [self.reading]

    @property
    def item(self) -> Item:
        return self.reading

    @cached_property
    def cells(self) -> Cells:
        cells = _cells(self.reading.name, self.reading, self.project)
        outranked = outranked_words(self.project, self.reading)
        return cells._replace(finding=f"Nothing here. {outranked[1]}") if outranked else cells


@dataclass(eq=False)
class MachineLine(Row):
    machine: MachineRow

    @property
    def urgency(self) -> float:
        return self.machine.urgency

    @property
    def children(self) -> Sequence[Row]:
        histories = sorted(self.machine.points, key=lambda each: (-each.status.rank, natural_key(each.point.name)))
        points = (MachineRow(each.point.name, [each]) for each in histories)
        return [PointLine(self.project, (*self.key, point.name), point) for point in points]

    @property
    def items(self) -> list[Item]:
        return [reading.item for history in self.machine.points for reading in reversed(history.readings)]

    @property
    def item(self) -> Item:
        return (self.machine.reading or self.machine.worst.readings[-1]).item

    @cached_property
    def cells(self) -> Cells:
        machine, (title, count) = self.machine, self._heading()
        if machine.reading is None:
            return _cells(title, self.item, self.project)._replace(extent=count)
        words = (
            machine.finding_words.removesuffix(f": {title}"),
            self._doubt() or machine.change_words,
            _date(self.item),
        )
        return Cells(title, machine.status, *words, count, machine.action, machine.change is Change.WORSE)

    def _doubt(self) -> str:
        """Why its status may not be today's."""
        newest = (history.readings[-1] for history in self.machine.points)
        if any(reading.standing.verdict is None for reading in newest):
            return "Latest has no verdict"
        return "Result out of date" if self.project.staleness(self.item) and not self.item.missing else ""

    def _heading(self) -> tuple[str, str]:
        return self.machine.name or "No machine named", counted(len(self.machine.points), "point")


class PointLine(MachineLine):
    """It reads as a machine would that had this point alone."""

    tab = "Trend"

    @property
    def children(self) -> Sequence[Row]:
        return [ReadingLine(self.project, (*self.key, item.id), item) for item in self.items]

    def _heading(self) -> tuple[str, str]:
        return self.machine.name or "Unnamed point", counted(len(self.machine.worst.readings), "reading")


@dataclass(eq=False)
class UnplacedLine(Row):
    """They have no history, so the worst of them speaks for all."""

    unplaced: Sequence[Item]

    @property
    def urgency(self) -> float:
        return self.project.standing(self.item).urgency

    @property
    def children(self) -> Sequence[Row]:
        return [ReadingLine(self.project, (*self.key, item.id), item) for item in self.items]

    @cached_property
    def items(self) -> list[Item]:
        return sorted(self.unplaced, key=lambda item: -self.project.standing(item).urgency)

    @property
    def item(self) -> Item:
        return self.items[0]

    @cached_property
    def cells(self) -> Cells:
        cells = _cells("On no machine yet", self.item, self.project)
        return cells._replace(extent=counted(len(self.unplaced), "recording"))


def top_rows(project: Project) -> list[MachineLine | UnplacedLine]:
    rows: list[MachineLine | UnplacedLine] = [MachineLine(project, (each.name,), each) for each in project.overview()]
    if unplaced := project.unplaced:
        rows.append(UnplacedLine(project, (None,), unplaced))
    return rows


def key_of(item: Item) -> Key:
    return (*(item.identity.point_key or (None,)), item.id)


def _date(item: Item) -> str:
    """The hour at which a file was saved says nothing."""
    return when(item) if item.is_dated or not item.recorded_at else f"{item.recorded_at:%Y-%m-%d} (file saved)"


def _cells(title: str, item: Item, project: Project) -> Cells:
    standing = project.standing(item)
    if standing.verdict is None:
        return Cells(title, finding=trouble_words(item), date=_date(item))
    return Cells(title, standing.status, standing.headline, date=_date(item), action=project.action(item, standing))
