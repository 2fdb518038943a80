"""From a segment's explanation to what its impacts show."""

from spallscope.diagnosis.assessment import Assessment
from spallscope.diagnosis.bearing_damage import damaged_parts, faint_parts
from spallscope.diagnosis.other_impacts import irregular_impacts, other_families
from spallscope.faults.explanation import Explanation
from spallscope.faults.thresholds import THRESHOLDS, Thresholds


def impact_findings(explanation: Explanation, thresholds: Thresholds = THRESHOLDS) -> Assessment:
    thresholds = thresholds.at_speed(explanation.analysis.scale_hz)
    damage = damaged_parts(explanation, thresholds)
    found = Assessment(damage, [] if damage else faint_parts(explanation, thresholds))
    found += other_families(explanation, thresholds, damaged=bool(damage))
    return found if found.suspects else found + irregular_impacts(explanation, thresholds)
