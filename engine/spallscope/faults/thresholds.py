"""How much must show before it counts."""

from __future__ import annotations

from dataclasses import dataclass, replace

SLOW_SHAFT_HZ, SPARSEST = 5.0, 0.25


def sparseness(shaft_hz: float) -> float:
    """An impact rings no longer on a slow shaft, so the same impacts hold a smaller share there, by this factor."""
    return min(max(shaft_hz / SLOW_SHAFT_HZ, SPARSEST), 1.0)


@dataclass(frozen=True)
class Thresholds:
    """Shares of a band's energy. Sound bearings show fault lines too, so statistical significance is not enough."""

    damage: float = 0.15  # regular impacts at a part's rate; sound bearings reach 0.10
    irregular: float = 0.22  # impacts that keep no beat; sound bearings reach 0.17
    cage: float = 0.22  # one odd ball, sound or not, strikes in step with the cage too
    crowded: float = 1.6  # the summed depth of stray lines; smooth raceways stay below 1

    def at_speed(self, shaft_hz: float) -> Thresholds:
        return replace(self, damage=self.damage * sparseness(shaft_hz))

    @property
    def corroborated(self) -> float:
        """For a family with a second witness: true impacts in its band, and the shape that its part should give it."""
        return 0.6 * self.damage

    @property
    def alone(self) -> float:
        """For a family of that shape when no other shows."""
        return 0.75 * self.damage

    @property
    def faint(self) -> float:
        """Too much to call sound, too little to call damaged."""
        return 0.55 * self.damage

    @property
    def faint_patterned(self) -> float:
        """The same for a family with its part's sidebands."""
        return 0.7 * self.faint

    @property
    def faint_unknown(self) -> float:
        """The same for a family at no foretold rate, which had the whole range in which to turn up."""
        return 0.8 * self.damage

    @property
    def faint_irregular(self) -> float:
        """Too many irregular impacts to call sound."""
        return 0.36 * self.irregular

    @property
    def sparse(self) -> float:
        """Fewer are not worth timing."""
        return self.faint_irregular / 2


THRESHOLDS = Thresholds()
