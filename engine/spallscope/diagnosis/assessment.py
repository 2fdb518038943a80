"""What one sensor shows, before anything is decided."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from spallscope.condition import Fault
from spallscope.findings import Evidence, Finding
from spallscope.messages import Message


@dataclass(frozen=True)
class Sighting:
    """A finding as one sensor has it."""

    finding: Finding
    rms: float = 0.0  # of its own part of the signal, in the recording's unit
    share: float = 0.0  # of its band's energy
    bearings: tuple[str, ...] = ()  # those that could make it
    may_be_bearing: bool = False  # nothing known explains it, and it strikes as a bearing would


@dataclass(frozen=True)
class Doubt:
    """A reason not to call the bearing healthy, though no damage is found."""

    message: Message
    excusable: bool = False  # by a baseline that shows it to be normal here; else the recording itself cannot tell
    evidence: Evidence | None = None


@dataclass
class Assessment:
    sightings: list[Sighting] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)

    def __add__(self, other: Assessment) -> Assessment:
        return Assessment(self.sightings + other.sightings, self.doubts + other.doubts, self.notes + other.notes)

    def without_irregular_impacts(self) -> Assessment:
        """A failing cable makes those by itself."""
        kept = [each for each in self.sightings if not each.finding.evidence or each.finding.evidence.frequency_hz]
        return replace(self, sightings=kept)

    @property
    def suspects(self) -> list[Sighting]:
        """The sightings that speak against a bearing."""
        return [each for each in self.sightings if each.finding.kind.is_bearing_damage or each.may_be_bearing]

    @property
    def has_sensor_trouble(self) -> bool:
        return any(each.finding.kind is Fault.SENSOR for each in self.sightings)

    @property
    def bias_moves(self) -> bool:
        """The sensor's does while it settles, and whenever its cable breaks contact. That passes for velocity."""
        return any(each.finding.cause.code in ("sensor.settling", "sensor.dropouts") for each in self.sightings)
