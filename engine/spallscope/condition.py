"""What can be said of a bearing."""

from enum import StrEnum


class Condition(StrEnum):
    HEALTHY = "healthy"
    OUTER_RACE = "outer_race"
    INNER_RACE = "inner_race"
    ROLLING_ELEMENT = "rolling_element"
    CAGE = "cage"
    ABNORMAL = "abnormal"  # something is wrong, part unknown
    UNDETERMINED = "undetermined"  # this recording cannot tell

    @property
    def words(self) -> str:
        """As an engineer says it: "outer race"."""
        return self.value.replace("_", " ")


FAULTS = (Condition.OUTER_RACE, Condition.INNER_RACE, Condition.ROLLING_ELEMENT, Condition.CAGE)
LABELS = (Condition.HEALTHY, *FAULTS)
QUIET = (Condition.HEALTHY, Condition.UNDETERMINED)  # nothing was found wrong
