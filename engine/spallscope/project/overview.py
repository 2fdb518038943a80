"""One row for each machine: what needs the engineer today."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from spallscope.findings import Status
from spallscope.parallel import cached
from spallscope.project.baseline import are_comparable
from spallscope.project.history import History, Reading
from spallscope.project.outlook import leading_level

NOTICEABLE = 0.1  # a smaller change of level is within the scatter of repeated readings


class Change(StrEnum):
    """Since the reading before."""

    WORSE = "worse"
    SAME = "same"
    BETTER = "better"
    FIRST = "first"
    REPAIRED = "repaired"


@dataclass(frozen=True, eq=False)
class MachineRow:
    name: str  # empty for points that were given no machine
    points: Sequence[History]

    @cached
    def worst(self) -> History:
        """A point with a result comes before one without."""
        return max(self.points, key=lambda history: (history.latest is not None, history.urgency))

    @property
    def reading(self) -> Reading | None:
        return self.worst.latest

    @property
    def status(self) -> Status:
        return self.worst.status

    @property
    def urgency(self) -> float:
        return self.worst.urgency

    @cached
    def at(self) -> datetime | None:
        """When any of its points was last recorded."""
        return max((each.readings[-1].at for each in self.points if each.readings[-1].at), default=None)

    @property
    def finding_words(self) -> str:
        if self.worst.awaits_check:
            return "Not recorded since the repair"
        if self.reading is None:
            return "No result"
        standing = self.reading.standing
        place = (standing.worst and standing.worst.component) or self.worst.point.name
        return standing.headline + (f": {place}" if place and self.status is not Status.OK else "")

    @property
    def action(self) -> str:
        return self.worst.action

    @property
    def change(self) -> Change:
        return self._compared[0]

    @property
    def change_words(self) -> str:
        return self._compared[1]

    @cached
    def _compared(self) -> tuple[Change, str]:
        """At its worst point. A reading that could not tell says nothing of better or worse."""
        history = self.worst
        if history.awaits_check:
            return Change.REPAIRED, "Repaired"
        before, now = history.previous, history.latest
        if before is None or now is None:
            return Change.FIRST, "First reading" if now else ""
        was, stands = before.standing, now.standing
        if before.life[0] != now.life[0]:
            return Change.REPAIRED, f"Repaired, was {was.status.words}"
        if was.status is not stands.status:
            if {was.status, stands.status} == {Status.OK, Status.UNKNOWN} or stands.status is Status.UNKNOWN:
                return Change.SAME, f"Was {was.status.words}"
            change = Change.WORSE if stands.status.rank > was.status.rank else Change.BETTER
            return change, f"{change.capitalize()}, was {was.status.words}"
        if was.grade and stands.grade and stands.grade > was.grade:
            return Change.WORSE, f"Worse, was {was.grade.name.lower()}"
        level = leading_level(now)
        if not (before.is_telling and now.is_telling and are_comparable(before.item, now.item)):
            return Change.SAME, f"Still {stands.status.words}"
        if (then := level.of(before.item.diagnosis)) > 0:
            rise = level.of(now.item.diagnosis) / then - 1
            if abs(rise) >= NOTICEABLE:
                return Change.SAME, f"Level {'up' if rise > 0 else 'down'} {abs(rise):.0%}"
        return Change.SAME, "No change"
