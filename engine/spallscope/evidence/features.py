"""Fault-order features: what the envelope shows at each part's rate, for a classifier to learn from.

They are shares of energy at multiples of shaft speed, so they mean the same on another bearing, rig or gain.
"""

import numpy as np

from spallscope.arrays import Floats, Integers
from spallscope.condition import FAULTS, Condition
from spallscope.evidence.impacts import spacing_odds
from spallscope.evidence.kinematics import Kinematics
from spallscope.evidence.limits import LIMITS
from spallscope.evidence.reading import read
from spallscope.evidence.stretches import equal_parts, stretches
from spallscope.evidence.survey import Survey, survey
from spallscope.evidence.trains import best_train, rates_between
from spallscope.progress import SILENT, Progress
from spallscope.recording import Recording

SEGMENT_TURNS = 50
FEWEST_TURNS = 15
MOST_SEGMENTS = 4
SAMPLES_PER_IMPACT = 6  # with fewer, the envelope cannot follow the fastest fault
# A model keeps these names, and uses order features only while they match: rename one whose meaning changes.
FEATURE_NAMES = (
    *(f"{fault.value}_share" for fault in FAULTS),
    *(f"{fault.value}_named" for fault in FAULTS),
    "cage_modulation",
    "element_bursts",
    "impact_share",
)


def order_features(recording: Recording, progress: Progress = SILENT) -> Floats:
    """One row per segment, in time order; none without speed and bearing, or if it is too short or slowly sampled."""
    kinematics = Kinematics.of(recording)
    turns = recording.duration_s * (recording.rpm or 0) / 60
    needed = max(1024, SAMPLES_PER_IMPACT * turns * kinematics.orders.bpfi) if kinematics else 0
    if kinematics is None or recording.rpm is None or turns < FEWEST_TURNS or len(recording.samples) < needed:
        return np.empty((0, len(FEATURE_NAMES)))
    segments = equal_parts(len(recording.samples), min(round(turns / SEGMENT_TURNS), len(recording.samples) // 1024))
    chosen = np.linspace(0, len(segments) - 1, min(len(segments), MOST_SEGMENTS)).astype(int).tolist()
    shaft_hz, longer = recording.rpm / 60, stretches(recording)

    def surveyed(part: slice, track: bool = True) -> Survey:
        samples = recording.samples[part]
        return survey(samples, recording.fs_hz, shaft_hz, kinematics, progress=progress.muted(), track=track)

    # One segment is too short to name an element, which strikes only now and then.
    whole = surveyed(longer[len(longer) // 2])
    named = read(whole, LIMITS).condition
    may_drift = whole.profile is not None or len(longer) > 1  # a speed that held throughout held in each segment
    found = (surveyed(segments[number], may_drift) if len(segments) > 1 else whole for number in progress.each(chosen))
    return np.array([_features(each, named) for each in found])


def rows_naming(rows: Floats, fault: Condition) -> Integers:
    """The rows whose lines are clear enough to name this part without training."""
    return np.flatnonzero(rows[:, len(FAULTS) + FAULTS.index(fault)])


def moved_to(rows: Floats, fault: Condition, other: Condition) -> Floats:
    """The rows as they would be if the two parts' lines changed places."""
    columns = np.arange(len(FEATURE_NAMES))
    for first in (0, len(FAULTS)):
        one, two = first + FAULTS.index(fault), first + FAULTS.index(other)
        columns[[one, two]] = two, one
    return rows[:, columns]


def _features(found: Survey, named: Condition) -> list[float]:
    families = found.families
    assert families is not None
    # One fault's harmonics and sidebands fall on the others' combs, so a second part gets only what is left.
    trains = {families.leader: families.trains[families.leader]}
    second, train = families.further(trains)
    trains[second] = train
    shares = [trains[fault].score if fault in trains else 0.0 for fault in FAULTS]
    cage_hz = families.expected_hz(Condition.CAGE)
    modulation = best_train(families.off_shaft, rates_between(0.97 * cage_hz, 1.02 * cage_hz)).share
    odds = [spacing_odds(found.impacts, families.expected_hz(fault), 3, 0.12) for fault in FAULTS[:3]]
    bursts = np.tanh(max(odds[2] - max(odds[:2]), 0) / 4) / 4
    # Saturating, so that a small defect and a large one of the same part look alike.
    levels = np.tanh(np.array([*shares, modulation, bursts, found.impacts.share]) / 0.2).tolist()
    return [*levels[: len(FAULTS)], *(float(named is fault) for fault in FAULTS), *levels[len(FAULTS) :]]
