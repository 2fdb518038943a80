"""The limits on what counts as damage, and the form of an answer."""

from __future__ import annotations

from dataclasses import dataclass

from spallscope.condition import Condition
from spallscope.findings import Evidence

FAINT = 0.55  # of a limit: too much to call sound, too little to call damaged


@dataclass(frozen=True)
class Limits:
    """Shares of a band's energy. Sound bearings show fault lines too, so statistical significance is not enough."""

    damage: float = 0.15
    irregular: float = 0.22

    @property
    def faint(self) -> float:
        return FAINT * self.damage

    @property
    def lone(self) -> float:
        return 0.75 * self.damage

    def naming(self, fault: Condition) -> float:
        # An element's spin wanders, so less of its energy gathers in lines; nor does a sound bearing raise them.
        return self.lone if fault is Condition.ROLLING_ELEMENT else self.damage


LIMITS = Limits()


@dataclass(frozen=True)
class Reading:
    condition: Condition
    detail: str
    evidence: tuple[Evidence, ...] = ()  # first the named faults, strongest first
    also: tuple[Condition, ...] = ()
    band_hz: tuple[float, float] | None = None
    unrest: float = 0.0  # of faint impacts, which a baseline may show to be normal
