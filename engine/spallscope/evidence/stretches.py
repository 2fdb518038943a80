"""Cutting a long recording into stretches that are each surveyed alone."""

from itertools import pairwise

import numpy as np

from spallscope.recording import Recording

LONGEST_TURNS = 600  # beyond this, slip smears a bearing's lines more than length sharpens them
LONGEST_SAMPLES = 2**19  # bounds memory, and the wait for Cancel
FEWEST_TURNS = 40
ASSUMED_RPM = 1000.0


def stretches(recording: Recording) -> list[slice]:
    per_turn = recording.fs_hz * 60 / (recording.rpm or ASSUMED_RPM)
    length = max(min(LONGEST_TURNS * per_turn, LONGEST_SAMPLES), FEWEST_TURNS * per_turn, 4096)
    return equal_parts(len(recording.samples), round(len(recording.samples) / length))


def equal_parts(samples: int, parts: int) -> list[slice]:
    return [slice(*ends) for ends in pairwise(np.linspace(0, samples, max(parts, 1) + 1).astype(int).tolist())]
