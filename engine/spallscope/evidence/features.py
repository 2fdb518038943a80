"""Fault-order features: what the envelope shows at each part's rate, for a classifier to learn from.

They are shares of energy at multiples of shaft speed, so they mean the same on another bearing, rig or gain.
"""

import numpy as np

from spallscope.arrays import Floats
from spallscope.condition import FAULTS
from spallscope.evidence.impacts import spacing_odds
from spallscope.evidence.stretches import equal_parts, kinematics_of
from spallscope.evidence.survey import Survey, survey
from spallscope.evidence.trains import best_train, rates_between
from spallscope.progress import SILENT, Progress
from spallscope.recording import Recording

SEGMENT_TURNS = 50
FEWEST_TURNS = 15
MOST_SEGMENTS = 8
FEATURE_NAMES = (
    *(f"{fault.value}_share" for fault in FAULTS[:3]),
    *(f"{fault.value}_lead" for fault in FAULTS[:3]),
    "cage_share",
    "cage_modulation",
    "element_bursts",
    "impact_share",
)


def order_features(recording: Recording, progress: Progress = SILENT) -> Floats:
    """One row per segment, in time order; none without speed and bearing, or if the record is too short."""
    kinematics = kinematics_of(recording)
    turns = recording.duration_s * (recording.rpm or 0) / 60
    if kinematics is None or recording.rpm is None or turns < FEWEST_TURNS or len(recording.samples) < 1024:
        return np.empty((0, len(FEATURE_NAMES)))
    segments = equal_parts(len(recording.samples), min(round(turns / SEGMENT_TURNS), len(recording.samples) // 1024))
    chosen = np.linspace(0, len(segments) - 1, min(len(segments), MOST_SEGMENTS)).astype(int).tolist()
    return np.array(
        [
            _features(survey(recording.samples[segments[number]], recording.fs_hz, recording.rpm / 60, kinematics))
            for number in progress.each(chosen)
        ]
    )


def _features(found: Survey) -> list[float]:
    families = found.families
    assert families is not None
    shares = np.array([families.trains[fault].score for fault in FAULTS])
    leads = [shares[part] - np.delete(shares[:3], part).max() for part in range(3)]
    cage_hz = families.expected_hz(FAULTS[3])
    modulation = best_train(families.off_shaft, rates_between(0.97 * cage_hz, 1.02 * cage_hz)).share
    odds = [spacing_odds(found.impacts, families.expected_hz(fault), 3, 0.12) for fault in FAULTS[:3]]
    bursts = np.tanh(max(odds[2] - max(odds[:2]), 0) / 4) / 4
    # Saturating, so that a small defect and a large one of the same part look alike.
    return np.tanh(np.array([*shares[:3], *leads, shares[3], modulation, bursts, found.impacts.share]) / 0.2).tolist()
