"""Cutting a long recording into stretches that are each surveyed alone."""

from itertools import pairwise

import numpy as np

from spallscope.recording import Recording

LONGEST_TURNS = 600  # beyond this, slip smears a bearing's lines more than length sharpens them
LONGEST_SAMPLES = 2**19  # bounds memory, and the wait for Cancel
SHORTEST_TURNS = 40
FEWEST_SAMPLES, FEWEST_TURNS, FEWEST_PER_TURN = 1024, 8, 16  # for any survey at all
ASSUMED_RPM = 1000.0


def samples_per_turn(recording: Recording) -> float:
    return recording.fs_hz * 60 / (recording.rpm or ASSUMED_RPM)


def can_survey(recording: Recording) -> bool:
    per_turn = samples_per_turn(recording)
    return per_turn >= FEWEST_PER_TURN and len(recording.samples) >= max(FEWEST_SAMPLES, FEWEST_TURNS * per_turn)


def stretches(recording: Recording) -> list[slice]:
    per_turn = samples_per_turn(recording)
    length = max(min(LONGEST_TURNS * per_turn, LONGEST_SAMPLES), SHORTEST_TURNS * per_turn, 4096)
    return equal_parts(len(recording.samples), round(len(recording.samples) / length))


def equal_parts(samples: int, parts: int) -> list[slice]:
    return [slice(*ends) for ends in pairwise(np.linspace(0, samples, max(parts, 1) + 1).astype(int).tolist())]
