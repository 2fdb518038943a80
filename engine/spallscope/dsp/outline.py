"""The lowest and highest value in each column of a plot, found quickly at any zoom."""

from __future__ import annotations

import numpy as np

from spallscope.arrays import Floats, Integers
from spallscope.progress import SILENT, Progress

_FACTOR = 64  # each level is this much shorter than the one below it
_CHUNK = _FACTOR * 2**14
_SHORT = 2**14  # a level this short needs none above it


class Outline:
    """Min/max levels over a signal, which add about 3% to its size."""

    def __init__(self, values: Floats, progress: Progress = SILENT) -> None:
        self.values = values
        self._levels = [(values, values)]
        while len(self._levels[-1][0]) > _SHORT:
            self._levels.append(_coarser(*self._levels[-1], progress))
            progress = progress.muted()

    def between(self, first: float, last: float, columns: int) -> tuple[Floats | Integers, Floats]:
        """Sample positions and values that draw this stretch as all its samples would, in that many columns.

        Where samples outnumber pixels, each column gives its least and its greatest, so no spike is lost.
        """
        size = len(self.values)
        start, stop = int(np.clip(first, 0, size)), int(np.clip(last + 2, 0, size))
        per_column = (stop - start) // max(columns, 1)
        if per_column <= 2:
            return np.arange(start, stop), self.values[start:stop]
        level = max(n for n in range(len(self._levels)) if _FACTOR**n <= per_column)
        lows, highs = self._levels[level]
        step = per_column // _FACTOR**level
        width = step * _FACTOR**level
        # Columns begin at multiples of their width, so the picture does not shimmer as it is panned.
        begin, end = start // width * step, -(-stop // width) * step
        lows, highs = lows[begin:end], highs[begin:end]
        edges = np.arange(0, len(lows), step)
        pairs = np.column_stack([np.minimum.reduceat(lows, edges), np.maximum.reduceat(highs, edges)])
        left = (begin + edges) * _FACTOR**level
        middle = (left + np.minimum(left + width, size) - 1) / 2
        return middle.repeat(2), pairs.ravel()


def _coarser(lows: Floats, highs: Floats, progress: Progress) -> tuple[Floats, Floats]:
    least, greatest = [], []
    for start in progress.each(range(0, len(lows), _CHUNK)):
        piece = slice(start, start + _CHUNK)
        edges = np.arange(0, len(lows[piece]), _FACTOR)
        least.append(np.minimum.reduceat(lows[piece], edges))
        greatest.append(np.maximum.reduceat(highs[piece], edges))
    return np.concatenate(least), np.concatenate(greatest)
