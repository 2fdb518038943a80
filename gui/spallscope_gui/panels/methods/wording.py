"""How the four tabs write states, parameters and shares."""

from __future__ import annotations

import math
from collections.abc import Mapping

from spallscope.condition import Condition
from spallscope.learning.landscape import Parameters


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def state_words(label: Condition | None) -> str:
    return label.words if label else "no label"


def census_words(counts: Mapping[Condition | None, int]) -> str:
    return ", ".join(f"{count:,} {label.words if label else 'unlabelled'}" for label, count in counts.items())


def pair_words(*pairs: Parameters) -> str:
    return f"m = {pairs[0].m}, L = {pairs[0].length}" if len(set(pairs)) == 1 else "each state's own m and L"


def percent(share: float) -> str:
    """Never rounded up to 100%, which would say that there was no mistake."""
    if math.isclose(share, 1):
        return "100%"
    return f"{min(share, 0.999):.1%}"
