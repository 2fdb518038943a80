"""The levels that can be trended, and where their warning and alarm lines lie."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from spallscope.diagnosis.severity import ISO_BOUNDARIES, RATIO_BOUNDARIES
from spallscope.project.records import Item, Limit, Point


@dataclass(frozen=True)
class Measure:
    key: str  # a field of Severity, and the name of its limit in the project
    words: str
    unit: str = ""
    is_rms: bool = False

    def of(self, item: Item) -> float:
        value = getattr(item.diagnosis.severity, self.key) if item.diagnosis else None
        return math.nan if value is None else value


LEVELS = (
    Measure("acceleration_rms_g", "Acceleration RMS", "g", is_rms=True),
    Measure("velocity_rms_mm_s", "Velocity RMS", "mm/s", is_rms=True),
    Measure("rms", "RMS as recorded", is_rms=True),
    Measure("kurtosis", "Kurtosis"),
    Measure("crest_factor", "Crest factor"),
)
FAULT_LINES = Measure("fault_line_db", "Fault lines", "dB")


def known_levels(items: Sequence[Item]) -> list[Measure]:
    """The bare RMS is offered only where no unit gives a better one."""
    known = [level for level in LEVELS if any(not math.isnan(level.of(item)) for item in items)]
    scaled = any(level.unit for level in known)
    return [level for level in known if not (scaled and level.key == "rms")]


def limit_for(level: Measure, point: Point, items: Sequence[Item], baseline: Sequence[Item]) -> tuple[Limit, str]:
    """The workshop's own limit comes first, then the ISO zones, then the baseline. With where it came from."""
    if (own := point.limit(level.key)) != Limit():
        return own, "your limit"
    machine_class = items[-1].setup.machine_class
    if level.key == "velocity_rms_mm_s" and machine_class:
        return Limit(*ISO_BOUNDARIES[machine_class][1:]), "ISO 10816-3"
    healthy = [value for value in map(level.of, baseline) if value > 0]
    if level.is_rms and healthy:
        return Limit(*(ratio * median(healthy) for ratio in RATIO_BOUNDARIES)), "from the baseline"
    return Limit(), ""
