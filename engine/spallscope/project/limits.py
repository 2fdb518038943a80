"""The levels that are trended, and the limits that they are held against. A limit never changes a verdict."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from spallscope.findings import Diagnosis, Status
from spallscope.project.records import Limit, Point

NO_LIMIT = Limit()


@dataclass(frozen=True)
class Measure:
    key: str  # a field of Severity, and the name of its limit in the project
    words: str
    unit: str = ""

    def of(self, diagnosis: Diagnosis | None) -> float:
        """NaN where it is not known. Of the fault lines, the highest, whether or not its fault was named."""
        if diagnosis is None:
            return math.nan
        if self is FAULT_LINES:
            return max(diagnosis.fault_levels_db.values(), default=math.nan)
        value = getattr(diagnosis.severity, self.key)
        return math.nan if value is None else value


ACCELERATION = Measure("acceleration_rms_g", "Acceleration RMS", "g")
VELOCITY = Measure("velocity_rms_mm_s", "Velocity RMS", "mm/s")
HIGH_FREQUENCY = Measure("high_frequency_rms_g", "High-frequency RMS", "g")
SHAFT_LINE = Measure("shaft_line_mm_s", "Velocity at 1×", "mm/s")
UNSCALED = Measure("rms", "RMS as recorded")
LEVELS = (
    ACCELERATION,
    VELOCITY,
    Measure("acceleration_peak_g", "Acceleration peak", "g"),
    HIGH_FREQUENCY,
    Measure("envelope_rms_g", "Envelope RMS", "g"),
    SHAFT_LINE,
    UNSCALED,
    Measure("kurtosis", "Kurtosis"),
    Measure("crest_factor", "Crest factor"),
)
FAULT_LINES = Measure("fault_line_db", "Fault lines", "dB")
_BY_KEY = {measure.key: measure for measure in (*LEVELS, FAULT_LINES)}


class Origin(StrEnum):
    """Where a limit comes from, as a chart says it."""

    OWN = "your limit"
    ISO = "ISO 20816-3"
    BASELINE = "from the baseline"
    NONE = ""


@dataclass(frozen=True)
class Breach:
    """A level that has reached one of its limits."""

    measure: Measure
    value: float
    limit: float
    alarm: bool  # else it is the warning limit
    origin: Origin = Origin.OWN

    @property
    def status(self) -> str:
        return "over alarm" if self.alarm else "over warning"

    @property
    def words(self) -> str:
        digits = 4 if f"{self.value:.3g}" == f"{self.limit:.3g}" or self.value >= 999 else 3
        value, limit = (f"{number:.{digits}g} {self.measure.unit}".strip() for number in (self.value, self.limit))
        whose = "your" if self.origin is Origin.OWN else "the baseline's"
        return f"{self.measure.words}: {value}, over {whose} {'alarm' if self.alarm else 'warning'} limit of {limit}."


def breaches(
    diagnosis: Diagnosis | None, point: Point | None, from_baseline: Mapping[str, Limit] | None = None
) -> list[Breach]:
    """Alarms first. The workshop's own limit for a level takes the place of the baseline's."""
    own = {key: limit for key, limit in point.limits if limit.warning or limit.alarm} if point and point.limits else {}
    found = []
    for key, limit in {**(from_baseline or {}), **own}.items():
        value = _BY_KEY[key].of(diagnosis)
        if value >= (limit.warning or limit.alarm or math.inf):
            alarm = value >= (limit.alarm or math.inf)
            reached = (limit.alarm if alarm else limit.warning) or value
            found.append(Breach(_BY_KEY[key], value, reached, alarm, Origin.OWN if key in own else Origin.BASELINE))
    return sorted(found, key=lambda breach: not breach.alarm) if found else found


def status_by(over: list[Breach]) -> Status:
    return Status.OK if not over else Status.ALARM if over[0].alarm else Status.WATCH


def known_levels(diagnoses: Iterable[Diagnosis | None]) -> list[Measure]:
    """The bare RMS is offered only where no unit gives a better one."""
    diagnoses = list(diagnoses)
    known = [level for level in LEVELS if any(not math.isnan(level.of(each)) for each in diagnoses)]
    scaled = any(level.unit for level in known)
    return [level for level in known if not (scaled and level is UNSCALED)]
