"""The shaft speeds that files' names suggest, for the user to accept."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

STATED = re.compile(r"(?<![\d.,])(\d{2,5})[ _-]?rpm", re.IGNORECASE)
BARE = re.compile(r"(?<![^_ -])([1-9]\d{2,4})(?![^_ -])")  # a word of its own


def speeds_in_names(paths: Sequence[Path]) -> dict[Path, float]:
    """Empty unless every name gives one. A bare number counts only if it varies and recurs, as a counter does not."""
    for pattern in (STATED, BARE):
        found = {path: pattern.findall(path.stem) for path in paths}
        if all(len(numbers) == 1 and int(numbers[0]) for numbers in found.values()):
            speeds = {path: float(numbers[0]) for path, numbers in found.items()}
            distinct = set(speeds.values())
            is_test_plan = 1 < len(distinct) <= len(paths) / 2 and max(distinct) > 1.1 * min(distinct)  # not years
            if pattern is STATED or is_test_plan:
                return speeds
    return {}
