"""Clock columns: how to know one, the rate it gives, and where it breaks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from spallscope.arrays import Floats, Integers
from spallscope.readers.dates import moment_from_unix
from spallscope.readers.facts import LOWEST_UNITLESS_RATE_HZ, Rate
from spallscope.readers.names import SECONDS

# Excel and MATLAB count days, from 1900 and from the year 0.
DAY_NUMBERS = ((30_000, 70_000), (720_000, 770_000))
BLOCK = 512
PIECE = 2**15
PROBES = 2000


@dataclass(frozen=True)
class Clock:
    rate: Rate | None
    started_at: datetime | None = None
    warnings: tuple[str, ...] = ()


def oscillates(values: Floats) -> bool:
    """Whether the values go down about as often as up, which no clock or counter does."""
    steps = np.diff(values[: 8 * BLOCK])
    return bool(np.count_nonzero(steps < 0) > max(1, 0.2 * np.count_nonzero(steps > 0)) and np.any(steps > 0))


def is_ramp(values: Floats, *, may_repeat: bool) -> bool:
    """Whether the values climb as a clock or counter does, allowing for a rare restart."""
    if len(values) < 3 or oscillates(values):
        return False
    if len(values) < 16:
        steps = np.diff(values)
        return bool(may_repeat and steps.min() > 0 and steps.max() < 1.1 * steps.min())
    rising, falling = np.count_nonzero(values[1:] > values[:-1]), np.count_nonzero(values[1:] < values[:-1])
    return bool(falling <= 1 + 0.01 * rising and rising >= (8 if may_repeat else 0.9 * len(values)))


def counts_samples(values: Floats) -> bool:
    """Whether the values are whole numbers that go up by one."""
    head = values[:BLOCK]
    return bool(len(head) > 1 and np.all(head == np.round(head)) and np.median(np.diff(head)) == 1)


def joined_clock(columns: Sequence[Floats]) -> Floats | None:
    """Seconds, if these four columns are the hour, the minute, the second and a fraction of it."""
    if len(columns) != 4 or len({len(column) for column in columns}) != 1:
        return None
    hour, minute, second, fraction = columns
    for column, limit in ((hour, 24), (minute, 60), (second, 61), (fraction, 1_000_001)):
        head = column[:BLOCK]
        if not np.all((head >= 0) & (head < limit) & (head == np.round(head))):
            return None
    per_second = next(scale for scale in (10, 1000, 1_000_000, np.inf) if not np.nanmax(fraction) > scale)
    seconds = 3600.0 * hour + 60.0 * minute + second + fraction / per_second
    return seconds if np.ptp(hour[:BLOCK]) in (0, 1, 23) and is_ramp(seconds, may_repeat=True) else None


def unwrapped(seconds_of_day: Floats) -> Floats:
    """A time of day that carries on past midnight, past noon on a 12-hour clock, or past the hour."""
    steps = np.diff(seconds_of_day)
    seconds = seconds_of_day.copy()
    for index in np.flatnonzero(steps < -3500)[:100]:
        seconds[index + 1 :] += next((turn for turn in (3600, 43200, 86400) if abs(steps[index] + turn) < 100), 0)
    return seconds


def read_clock(ticks: Floats, unit: str | None, place: Callable[[int], str]) -> Clock:
    """The rate between the clock's breaks. Nothing is sorted or filled in: each break is reported."""
    warnings = []
    if len(ticks) < 2:
        return Clock(None)
    shortest, longest = _step_range(ticks)
    if not np.isfinite(longest - shortest):
        known = np.isfinite(ticks)
        if np.count_nonzero(known) < 2:
            return Clock(None)
        warnings.append(f"The clock has no value at {place(int(np.argmin(known)))}.")
        ticks = np.interp(np.arange(len(ticks)), np.flatnonzero(known), ticks[known])
        shortest, longest = _step_range(ticks)
    tick_s, started_at = SECONDS.get(unit or ""), None
    for scale in [tick_s] if tick_s else [1.0, 1e-3, 1e-6, 1e-9]:
        if started_at := moment_from_unix(float(ticks[0]) * scale):
            tick_s = scale
            break
    rounding = 2 * float(np.spacing(max(abs(ticks[0]), abs(ticks[-1]))))
    step: float | None
    if shortest > 0 and longest < 1.5 * shortest + rounding:
        breaks, step = np.array([], dtype=int), (float(ticks[-1]) - float(ticks[0])) / (len(ticks) - 1)
    else:
        steps = np.diff(ticks)
        breaks = _breaks(steps, rounding)
        step = _mean_step(steps, breaks)
    if step is None:
        return Clock(None, started_at, (*warnings, "The clock column does not advance steadily, so it gives no rate."))
    if len(breaks):
        jump = float(ticks[breaks[0] + 1] - ticks[breaks[0]])
        what = f"has a gap of {(jump - step) * (tick_s or 1):.3g} s" if jump > 0 else "goes back"
        others = f", and breaks in {len(breaks) - 1} more places" if len(breaks) > 1 else ""
        warnings.append(
            f"The clock {what} at {place(int(breaks[0]) + 1)}{others}: the samples are kept in the file's order, "
            "with nothing filled in."
        )
    elif (drift := _drift(ticks, longest, step)) is not None:
        warnings.append(f"The clock is uneven, most of all near {place(drift)}: its mean rate is used.")
    if tick_s is None and step < 5e-7 and any(low < ticks[0] < high for low, high in DAY_NUMBERS):
        tick_s = 86400.0
    hz = 1 / (step * (tick_s or 1))
    if not np.isfinite(hz):
        return Clock(None, started_at, tuple(warnings))
    if tick_s:
        return Clock(Rate(hz, "the clock column"), started_at, tuple(warnings))
    rate = Rate(hz, "the clock column, taken as seconds", exact=False) if hz >= LOWEST_UNITLESS_RATE_HZ else None
    return Clock(rate, None, tuple(warnings))


def _step_range(ticks: Floats) -> tuple[float, float]:
    """The shortest and longest step, found without a second array as long as the clock."""
    pieces = (np.diff(ticks[start : start + PIECE + 1]) for start in range(0, len(ticks) - 1, PIECE))
    ends = np.array([(steps.min(), steps.max()) for steps in pieces])
    return float(ends.min()), float(ends.max())


def _breaks(steps: Floats, rounding: float) -> Integers:
    """The steps that go back, or are much longer than those around them."""
    forward = steps[steps > 0]
    if not len(forward):
        return np.flatnonzero(steps < 0)
    typical = float(np.median(forward[:: len(forward) // PROBES + 1]))
    # A clock written with few digits mixes long and short steps, so a gap must also beat its block's fourth longest.
    size = min(BLOCK, len(steps))
    whole = len(steps) // size * size
    blocks = np.concatenate([steps[:whole], steps[-size:]]).reshape(-1, size)
    rank = max(size - 4, (size - 1) // 2)
    blocks.partition(rank, axis=1)
    longest = 1.5 * np.maximum(blocks[:, rank], typical)
    longest = np.where(blocks.min(axis=1) > 0, np.minimum(longest, 3.5 * typical), longest)
    return np.flatnonzero((steps < 0) | (steps > np.repeat(longest + rounding, size)[: len(steps)]))


def _mean_step(steps: Floats, breaks: Integers) -> float | None:
    moving = steps != 0
    first, last = int(np.argmax(moving)), len(steps) - int(np.argmax(moving[::-1]))
    if not moving.all():
        first += 1  # a coarse clock is true only at the moments when it ticks
    inside = breaks[(breaks >= first) & (breaks < last)]
    count = last - first - len(inside)
    if count < max(1, len(inside)):
        return None
    step = float(steps[first:last].sum(dtype=np.float64) - steps[inside].sum(dtype=np.float64)) / count
    return step if step > 0 else None


def _drift(ticks: Floats, longest_step: float, step: float) -> int | None:
    """Where the clock is furthest from a steady one, if that is further than rounding and jitter explain."""
    probes = np.linspace(0, len(ticks) - 1, PROBES).astype(int)
    offsets = np.abs(ticks[probes].astype(np.float64) - float(ticks[0]) - probes * step)
    allowed = max(3 * longest_step, 1e-3 * step * len(ticks))
    return int(probes[np.argmax(offsets)]) if offsets.max() > allowed else None
