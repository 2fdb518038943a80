"""The tall tones of the plain spectrum. Vanes and teeth make one; a spall's impacts make a comb of like lines."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from spallscope.arrays import Floats
from spallscope.dsp.envelope import Whitened

PLAIN_TONE = 100.0  # times the floor
TEETH = range(10, 81)  # of a pinion
LONE = 30.0  # in power, over the lines to either side of it
WANDER = 0.002  # of a tone's frequency, either way
BY_CHANCE = 0.02  # the most often that a tone of something else may fit
STEADY_RATE_ERROR = 0.05  # bins: how closely a deep, steady family's rate is known


@dataclass(frozen=True, eq=False)
class Tones:
    whitened: Whitened

    def is_taller(self, rate_hz: float, other_hz: float) -> bool:
        """Whether a plain tone stands at this rate, and tops whatever stands at the other."""
        own, other = (self._bins(hz, WANDER * hz) for hz in (rate_hz, other_hz))
        return bool(self.whitened.prominence[own].max() > PLAIN_TONE and self._tallest(own) > self._tallest(other))

    def has_mesh(self, rate_hz: float) -> bool:
        """Whether the tallest tone is exactly a harmonic of this rate, and stands alone, as a wheel's mesh does."""
        span = self._bins((TEETH.start + TEETH.stop) / 2 * rate_hz, (len(TEETH) + 1) / 2 * rate_hz)
        step_hz, top = self.whitened.step_hz, span.start + int(self._power(span).argmax())
        near = self._bins(top * step_hz, WANDER * top * step_hz)
        mesh_hz = step_hz * float(np.average(np.arange(near.start, near.stop), weights=self._power(near) + 1e-30))
        teeth = round(mesh_hz / rate_hz)
        beside = max(self._tallest(self._bins(mesh_hz + side * rate_hz, rate_hz / 4)) for side in (-1, 1))
        is_lone = self.whitened.prominence[top] > PLAIN_TONE and self._tallest(span) > LONE * beside
        reach_hz = min(teeth * STEADY_RATE_ERROR * step_hz, BY_CHANCE * rate_hz / 2)
        return bool(is_lone and teeth in TEETH and abs(mesh_hz - teeth * rate_hz) < reach_hz)

    def _power(self, bins: slice) -> Floats:
        return self.whitened.prominence[bins] * self.whitened.floor[bins]

    def _bins(self, centre_hz: float, reach_hz: float) -> slice:
        step_hz, count = self.whitened.step_hz, len(self.whitened.floor)
        start = min(max(int((centre_hz - reach_hz) / step_hz) - 1, 0), count - 1)
        return slice(start, min(int((centre_hz + reach_hz) / step_hz) + 3, count))

    def _tallest(self, bins: slice) -> float:
        return float(self._power(bins).max())
