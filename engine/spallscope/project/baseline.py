"""A point's usual levels at one operating condition, from its sound readings."""

from __future__ import annotations

import math
from operator import attrgetter
from statistics import median

from spallscope.diagnosis.severity import RATIO_BOUNDARIES
from spallscope.findings import Diagnosis
from spallscope.parallel import cached
from spallscope.project.limits import ACCELERATION, HIGH_FREQUENCY, UNSCALED, VELOCITY, Measure
from spallscope.project.records import Item, Limit

READINGS = 5  # enough for a median to ignore two odd ones
SPEED_TOLERANCE = 0.1  # levels go with the square of the speed, so this moves them by a fifth
# ISO 20816-3 calls a change significant from a quarter of zone B's upper end, which for most machines is 2.8 mm/s.
SIGNIFICANT_MM_S = 0.7
_scale = attrgetter("fs_hz", "unit", "sensitivity_mv_per_g")


class UsualLevels:
    def __init__(self, items: tuple[Item, ...]) -> None:
        self.items = items
        self._levels = [item.diagnosis.severity for item in items if item.diagnosis]
        self._acceleration = self.level(ACCELERATION)

    def level(self, measure: Measure) -> float:
        """The median, or NaN where it is not known."""
        known = [value for levels in self._levels if 0 < ((value := getattr(levels, measure.key)) or 0) < math.inf]
        return median(known) if known else math.nan

    @cached
    def limits(self) -> dict[str, Limit]:
        """For the overall levels, by their keys."""
        limits = _limits(ACCELERATION, self._acceleration) | _limits(VELOCITY, self.level(VELOCITY), SIGNIFICANT_MM_S)
        return limits or _limits(UNSCALED, self.level(UNSCALED))

    def rise_of(self, diagnosis: Diagnosis) -> float:
        """How many times these the levels are that show bearing damage. Unbalance leaves the high frequencies alone."""
        rises = [rise for measure, usual in self._damage_levels if (rise := measure.of(diagnosis) / usual) > 0]
        return min(rises, default=1.0)

    @cached
    def _damage_levels(self) -> list[tuple[Measure, float]]:
        overall = ACCELERATION if self._acceleration > 0 else UNSCALED
        return [(measure, self.level(measure)) for measure in (overall, HIGH_FREQUENCY)]


def _limits(measure: Measure, usual: float, least_rise: float = 0.0) -> dict[str, Limit]:
    if math.isnan(usual):
        return {}
    step = max(usual, least_rise)
    return {measure.key: Limit(*[usual + (ratio - 1) * step for ratio in RATIO_BOUNDARIES])}


def are_comparable(one: Item, other: Item) -> bool:
    """Whether their diagnoses were made on one scale, and at about one speed."""
    this, that = one.result, other.result
    if not (this and that and this.diagnosis and that.diagnosis):
        return False
    if this.basis.setup is not that.basis.setup and _scale(this.basis.setup) != _scale(that.basis.setup):
        return False
    rpm, other_rpm = this.diagnosis.rpm, that.diagnosis.rpm
    return not (rpm and other_rpm) or abs(rpm / other_rpm - 1) <= SPEED_TOLERANCE
