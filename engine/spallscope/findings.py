"""What a diagnosis finds. Plain data with no arrays, so that it can be stored and printed as it is."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

from spallscope.condition import FAULTS, Condition


class Method(StrEnum):
    ENVELOPE = "envelope"
    BASELINE = "baseline"
    GATH_GEVA = "gath_geva"
    ELM_ADABOOST = "elm_adaboost"

    @property
    def words(self) -> str:
        return {
            Method.ENVELOPE: "Envelope evidence",
            Method.BASELINE: "Entropy baseline",
            Method.GATH_GEVA: "Gath-Geva clustering",
            Method.ELM_ADABOOST: "ELM-AdaBoost",
        }[self]


class Split(StrEnum):
    """What was held out when a trained method was tested."""

    BEARING = "bearing"
    RECORDING = "recording"
    TIME = "time"


class Grade(IntEnum):
    """How bad the damage is, apart from where it is."""

    NONE = 0
    EARLY = 1
    ADVANCED = 2
    SEVERE = 3


@dataclass(frozen=True)
class Focus:
    """The analyst's own choice of demodulation band and stretch of time. None leaves it to Spallscope."""

    band_hz: tuple[float, float] | None = None
    span_s: tuple[float, float] | None = None


@dataclass(frozen=True)
class Opinion:
    """One method's own answer. A trained method answers `undetermined` for a recording unlike all it learnt."""

    method: Method
    condition: Condition
    detail: str  # one sentence
    split: Split | None = None
    accuracy: float | None = None  # balanced, on the held-out data
    unfamiliar: bool = False


@dataclass(frozen=True)
class BaselineComparison:
    """A recording beside the healthy recordings of its measuring point."""

    entropy_distance: float
    entropy_limit: float
    rms_ratio: float | None  # None where the units differ
    usual_unrest: float = 0.0  # how near the healthy recordings came to a limit of the envelope evidence


@dataclass(frozen=True)
class Line:
    """A peak found in the envelope spectrum."""

    frequency_hz: float
    level_db: float  # above the noise floor
    harmonic: int
    sideband: int = 0


@dataclass(frozen=True)
class Evidence:
    """A family of lines that points to one part."""

    fault: Condition
    frequency_hz: float  # the fundamental as found, slip included
    strength: float  # 1 is the least that names a fault
    band_hz: tuple[float, float]
    lines: tuple[Line, ...]
    summary: str  # "outer race, 107.6 Hz, four harmonics"


@dataclass(frozen=True)
class Severity:
    """Levels. Those that need a unit are None without one."""

    grade: Grade | None  # None where the verdict is `undetermined`
    rms: float  # in the recording's own unit, without the mean
    kurtosis: float  # 3 for Gaussian noise
    crest_factor: float
    acceleration_rms_g: float | None = None
    velocity_rms_mm_s: float | None = None
    iso_zone: str | None = None
    fault_line_db: float | None = None  # the named fault's strongest line, above the noise floor


@dataclass(frozen=True)
class Diagnosis:
    verdict: Condition
    reason: str
    action: str
    severity: Severity
    also: tuple[Condition, ...] = ()
    rpm: float | None = None  # after refinement
    opinions: tuple[Opinion, ...] = ()
    disagreement: str | None = None  # a sentence, where the opinions differ
    evidence: tuple[Evidence, ...] = ()  # strongest first
    fault_hz: dict[Condition, float] = field(default_factory=dict)  # where each fault's fundamental would lie
    fault_levels_db: dict[Condition, float] = field(default_factory=dict)  # found or not, for trends
    band_hz: tuple[float, float] | None = None  # the demodulation band that is shown
    baseline: BaselineComparison | None = None
    notices: tuple[str, ...] = ()  # quality findings and the reader's warnings

    @property
    def urgency(self) -> float:
        """Larger is worse: for sorting."""
        if self.verdict is Condition.HEALTHY:
            return 0.0
        if self.verdict is Condition.UNDETERMINED:
            return 1.0
        line_db = self.severity.fault_line_db or 0.0
        return 2 + (self.severity.grade or 0) + 0.5 * (self.verdict in FAULTS) + line_db / 1000
