"""Local characteristic-scale decomposition (LCD) into intrinsic scale components (ISCs)."""

import numpy as np
from numba import uint32
from numpy.typing import ArrayLike

from spallscope.arrays import Floats, Integers
from spallscope.dsp.kernel import kernel, kernel_input, reordering_kernel, whole_number
from spallscope.errors import InputError
from spallscope.progress import SILENT, Progress

SETTLED = 0.01  # sifting stops once the baseline holds this share of the energy
MOST_SIFTS = 30
MOST_COMPONENTS = 64
CHUNK_SAMPLES = 1 << 15  # short rows are sifted together, as many as stay in the processor's cache


def lcd(x: ArrayLike, components: int = 5, *, progress: Progress = SILENT) -> Floats:
    """Split a signal into oscillations, fastest first, as Yao et al. 2018 do.

    Maps (..., n) to (..., components + 1, n). The rows sum to `x`, and the last is the residue. Where the signal
    holds fewer components than were asked for, the remaining ones are zero.

    >>> lcd(np.sin(np.arange(500.0)) + np.sin(np.arange(500.0) / 10), components=2).shape
    (3, 500)
    """
    signals = kernel_input(x)
    components = whole_number(components, "number of components", 1, MOST_COMPONENTS)
    length = signals.shape[-1]
    if length < 3:
        raise InputError(f"The signal is too short to decompose: it has {length} samples.")
    rows = signals.reshape(-1, length)
    parts = np.empty((len(rows), components + 1, length))
    parts[:, -1] = rows
    rising, places, spline = np.empty(length, np.uint8), np.empty((2, length), np.uint32), np.empty((length, 6))
    step = max(1, CHUNK_SAMPLES // length)
    for first in range(0, len(rows), step):
        chunk = parts[first : first + step]
        for component in range(components):
            progress.report((first + len(chunk) * component / components) / len(rows))
            _extract(chunk, component, rising, places, spline)
    return parts.reshape(*signals.shape[:-1], components + 1, length)


@kernel
def _extract(parts: Floats, component: int, rising: Integers, places: Integers, spline: Floats) -> None:
    """Move each signal's fastest oscillation from its residue to the row `component`."""
    knots, pieces = places[0], places[1]
    for row in range(len(parts)):
        residue, isc = parts[row, -1], parts[row, component]
        for place in range(len(isc)):
            isc[place] = residue[place]
        for sift in range(MOST_SIFTS):
            extrema = _find_extrema(isc, rising, knots, pieces)
            if extrema < 3:
                if sift == 0:
                    for place in range(len(isc)):
                        isc[place] = 0.0
                break
            _place_knots(isc, knots, extrema, spline)
            _fit_spline(spline, extrema + 2)
            if _subtract_spline(isc, pieces, spline) < SETTLED:
                break
        for place in range(len(isc)):
            residue[place] -= isc[place]


@kernel
def _find_extrema(signal: Floats, rising: Integers, knots: Integers, pieces: Integers) -> int:
    """Count the extrema. `knots` gets them between the two ends, and `pieces` the knot before each sample."""
    steps, following, flats = len(signal) - 1, signal[1:], 0
    for step in range(steps):
        rising[step] = following[step] > signal[step]
        flats += following[step] == signal[step]
    step = 0
    while flats:  # a plateau keeps the direction it was entered in up to its middle, and turns there
        while following[step] != signal[step]:
            step += 1
        start = step
        while step < steps and following[step] == signal[step]:
            step += 1
        flats -= step - start
        before = rising[start - 1] if start else rising[min(step, steps - 1)]
        after = rising[step] if step < steps else before
        for flat in range(start, step):
            rising[flat] = before if flat < (start + step) // 2 else after
    # No branch here or in the spline's evaluation: in noise it would be mispredicted every other sample.
    found, turning, slots, owners = uint32(0), rising[1:], knots[1:], pieces[1:]
    for step in range(steps - 1):
        slots[found] = step + 1
        found = uint32(found + (turning[step] ^ rising[step]))
        owners[step] = found
    knots[0], knots[found + 1] = 0, steps
    pieces[0], pieces[steps] = 0, found
    return int(found)


@kernel
def _place_knots(signal: Floats, knots: Integers, extrema: int, spline: Floats) -> None:
    """Each knot's time (column 0) and level (1): halfway between an extremum and the line through its neighbours."""
    for before in range(extrema - 2):
        early, time, late = knots[before + 1], knots[before + 2], knots[before + 3]
        share = (float(time) - float(early)) / (float(late) - float(early))
        spline[before + 2, 0] = time
        spline[before + 2, 1] = 0.5 * (signal[time] + signal[early] + share * (signal[late] - signal[early]))
    # The outermost extrema lack a neighbour, and the ends are no extrema: continue the baseline's own trend.
    for end, inward in ((0, 1), (extrema + 1, -1)):
        outer, known, deeper = end + inward, end + 2 * inward, end + 3 * inward
        time, level = spline[known, 0], spline[known, 1]
        span = spline[deeper, 0] - time if extrema > 3 else 1.0
        rise = spline[deeper, 1] - level if extrema > 3 else 0.0
        for knot in (outer, end):
            spline[knot, 0] = knots[knot]
            spline[knot, 1] = level + rise * max((spline[knot, 0] - time) / span, -2.0)


@reordering_kernel
def _fit_spline(spline: Floats, knots: int) -> None:
    """Fill columns 2 to 4 with the natural cubic spline's linear, quadratic and cubic coefficients."""
    width = spline[1, 0] - spline[0, 0]
    slope = (spline[1, 1] - spline[0, 1]) / width
    spline[0, 2], spline[0, 3], spline[0, 4], spline[0, 5] = slope, 0.0, 0.0, 1 / width
    pivot = solved = 0.0
    for before in range(knots - 2):  # the tridiagonal system, forwards
        knot = before + 1
        next_width = spline[knot + 1, 0] - spline[knot, 0]
        inverse = 1 / next_width
        next_slope = (spline[knot + 1, 1] - spline[knot, 1]) * inverse
        pivot = 1 / (2 * (width + next_width) - (width * width) * pivot)
        factor, solved = next_width * pivot, (3 * (next_slope - slope) - width * solved) * pivot
        spline[knot, 2], spline[knot, 3], spline[knot, 4], spline[knot, 5] = next_slope, solved, factor, inverse
        width, slope = next_width, next_slope
    later = 0.0
    for done in range(knots - 1):
        knot = uint32(knots - 2 - done)
        bend = spline[knot, 3] - spline[knot, 4] * later
        spline[knot, 2] -= (spline[knot + 1, 0] - spline[knot, 0]) * (2 * bend + later) * (1 / 3)
        spline[knot, 3], spline[knot, 4] = bend, (later - bend) * spline[knot, 5] * (1 / 3)
        later = bend


@reordering_kernel
def _subtract_spline(signal: Floats, pieces: Integers, spline: Floats) -> float:
    """Returns the spline's energy as a share of the signal's."""
    removed = energy = 0.0
    for place in range(len(signal)):
        piece = pieces[place]
        time = place - spline[piece, 0]
        level = spline[piece, 1] + time * (spline[piece, 2] + time * (spline[piece, 3] + time * spline[piece, 4]))
        removed += level * level
        energy += signal[place] * signal[place]
        signal[place] -= level
    return removed / energy
