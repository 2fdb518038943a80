"""Placing a peak between samples."""


def vertex(before: float, peak: float, after: float) -> float:
    """How many steps from the middle value the parabola through these three has its top."""
    return (after - before) / (2 * (2 * peak - before - after) + 1e-30)
