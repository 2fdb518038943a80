"""A recording's levels against the workshop's own limits. They stand beside the verdict, and never change it."""

from __future__ import annotations

import math
from dataclasses import dataclass

from spallscope.findings import Diagnosis
from spallscope.project.records import Item, Point


@dataclass(frozen=True)
class Measure:
    key: str  # a field of Severity, and the name of its limit in the project
    words: str
    unit: str = ""
    is_rms: bool = False

    def of(self, diagnosis: Diagnosis | None) -> float:
        """NaN where it is not known. Of the fault lines, the highest, whether or not its fault was named."""
        if diagnosis is None:
            return math.nan
        if self is FAULT_LINES:
            return max(diagnosis.fault_levels_db.values(), default=math.nan)
        value = getattr(diagnosis.severity, self.key)
        return math.nan if value is None else value


LEVELS = (
    Measure("acceleration_rms_g", "Acceleration RMS", "g", is_rms=True),
    Measure("velocity_rms_mm_s", "Velocity RMS", "mm/s", is_rms=True),
    Measure("rms", "RMS as recorded", is_rms=True),
    Measure("kurtosis", "Kurtosis"),
    Measure("crest_factor", "Crest factor"),
)
FAULT_LINES = Measure("fault_line_db", "Fault lines", "dB")


@dataclass(frozen=True)
class Breach:
    """A level that has reached one of its limits."""

    measure: Measure
    value: float
    limit: float
    alarm: bool  # else it is the warning limit

    @property
    def status(self) -> str:
        return "over alarm" if self.alarm else "over warning"

    @property
    def words(self) -> str:
        value, limit = (f"{number:.4g} {self.measure.unit}".strip() for number in (self.value, self.limit))
        return f"{self.measure.words}: {value}, over your {'alarm' if self.alarm else 'warning'} limit of {limit}."


def breaches(diagnosis: Diagnosis | None, point: Point | None) -> list[Breach]:
    """Alarms first."""
    if point is None or not point.limits:
        return []
    found = []
    for measure in (*LEVELS, FAULT_LINES):
        limit, value = point.limit(measure.key), measure.of(diagnosis)
        if limit.alarm and value >= limit.alarm:
            found.append(Breach(measure, value, limit.alarm, alarm=True))
        elif limit.warning and value >= limit.warning:
            found.append(Breach(measure, value, limit.warning, alarm=False))
    return sorted(found, key=lambda breach: not breach.alarm)


def urgency(item: Item, point: Point | None) -> float:
    """The item's own, but an alarm ranks with early damage, and a warning above all that shows none."""
    floors = (3.0 if breach.alarm else 1.5 for breach in breaches(item.diagnosis, point))
    return max([item.urgency, *(floor + item.urgency / 100 for floor in floors)])  # the verdict settles a tie
