"""Impacts that keep no steady beat.

A spall on a ball strikes only while the ball's spin axis happens to bring it onto a race. Its impacts come in bursts
with no phase in common, so they raise no line. But inside a burst they lie one strike apart, and the bursts come when
the cage carries the ball into the load zone. The envelope's autocorrelation shows both.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from spallscope.arrays import Floats, Integers
from spallscope.dsp.envelope import Envelopes
from spallscope.dsp.floor import block_medians
from spallscope.dsp.peaks import vertex
from spallscope.parallel import cached

IMPACT = 16.0  # times the background energy: Gaussian noise gets there once in ten million samples
STRAY_IMPACTS = 3  # knocks and clicks that any recording may hold
BACKGROUND_TURNS = 20  # a level that holds for this long is the machine's, and no burst
IMPACTS_A_TURN = 10  # peaks closer than this are counted as one impact
FEWEST_CYCLES = 4  # to average over
MOST_PHASES = 256


@dataclass(frozen=True, eq=False)
class Impacts:
    """Those of the band in which they carry the most energy."""

    count: int = 0
    share: float = 0.0  # a lower bound on their share of the band's energy
    band_hz: tuple[float, float] = (0.0, 0.0)
    energy: Floats | None = None  # that band's squared envelope
    step_s: float = 1.0

    @property
    def persistence(self) -> float:
        """The share of the record's tenths in which there are any."""
        if self.energy is None:
            return 0.0
        return float(np.mean([tenth.max(initial=0) > IMPACT for tenth in np.array_split(self.energy, 10)]))

    @cached
    def _autocorrelation(self) -> Floats:
        envelope = np.sqrt(self.energy) if self.energy is not None else np.zeros(2)
        length = fft.next_fast_len(2 * len(envelope), real=True)
        products = fft.irfft(np.abs(fft.rfft(envelope - envelope.mean(), length)) ** 2, length)[: len(envelope)]
        return products / (products[0] + 1e-30)

    def recurrence(self, near_hz: float) -> tuple[float, float]:
        """The rate near this one at which the envelope best matches itself, and how well, from 0 to 1.

        The match is the autocorrelation's peak over its running mean, less any peak within the next half period: a
        faster beat peaks there too, and so does not count.
        """
        period, curve = 1 / (near_hz * self.step_s), self._autocorrelation
        half, start, end, late = (round(share * period) for share in (0.5, 0.8, 1.2, 1.6))
        if FEWEST_CYCLES * period > len(curve) or half < 2 or start == half:
            return near_hz, 0.0
        window = np.concatenate([[0.5], np.ones(2 * half - 1), [0.5]]) / (2 * half)
        ripple = curve[half : late + 2] - np.convolve(curve[: late + half + 2], window, "valid")
        top = start - half + int(ripple[start - half : end - half + 1].argmax())
        before, peak, after = ripple[top - 1 : top + 2].tolist()
        lag = half + top + float(np.clip(vertex(before, peak, after), -1, 1))
        return 1 / (lag * self.step_s), max(peak - max(float(ripple[end - half + 1 :].max()), 0.0), 0.0)


def find_impacts(levels: Sequence[Envelopes], shaft_hz: float) -> Impacts:
    """The peaks that stand far above the energy around them. A rough `shaft_hz` will do."""
    best = Impacts()
    for level in levels:
        backgrounds, length = _backgrounds(level, shaft_hz), level.energy.shape[1]
        stretch = -(-length // backgrounds.shape[1])
        gap = max(1, int(1 / (IMPACTS_A_TURN * shaft_hz * level.step_s)))
        sums = np.add.reduceat(level.energy, np.arange(0, length, stretch), axis=1)
        totals = (sums / backgrounds[:, : sums.shape[1]]).sum(axis=1).tolist()
        bands = zip(level.bands_hz.tolist(), level.energy, backgrounds, totals, strict=True)
        for band_hz, energy, background, total in bands:
            places = np.flatnonzero(energy > IMPACT * background.min())
            loud = energy[places] / background[places // stretch]
            places, loud = places[loud > IMPACT], loud[loud > IMPACT]
            if len(places) <= STRAY_IMPACTS or (uncapped := float(loud.sum())) <= best.share * total:
                continue
            heights = _peak_heights(places // gap, loud)
            stray = max(STRAY_IMPACTS, len(heights) // 10)
            if len(heights) <= stray:
                continue
            cap = np.sort(heights)[-stray - 1]
            capped = float(np.minimum(loud, cap).sum())
            share = capped / (total - uncapped + capped) * (1 - 2 / len(heights) ** 0.5)
            if share > best.share:
                levelled = np.minimum(energy / np.repeat(background, stretch)[:length], cap)
                best = Impacts(len(heights), share, tuple(band_hz), levelled, level.step_s)
    return best


def without_cycle(level: Envelopes, rate_hz: float) -> Envelopes:
    """The envelopes divided by their synchronous average, which levels whatever repeats at exactly this rate."""
    cycles = np.arange(level.energy.shape[1]) * (level.step_s * rate_hz)
    if cycles[-1] < FEWEST_CYCLES:
        return level
    count = int(np.clip(1 / (level.step_s * rate_hz), 1, MOST_PHASES))
    phases = ((cycles - np.floor(cycles)) * count).astype(np.intp)
    visits = np.bincount(phases, minlength=count)
    average = np.array([np.bincount(phases, row, count) for row in level.energy], np.float32) / np.maximum(visits, 1)
    # Only what rises above the usual level is turned down, and with a margin for impacts that come a little early.
    widened = np.maximum.reduce([np.roll(average, shift, axis=1) for shift in (-1, 0, 1)])
    usual = np.median(widened, axis=1, keepdims=True) + np.float32(1e-30)
    gains = np.minimum(usual / (widened + np.float32(1e-30)), 1)
    gains /= (gains * average) @ (visits / len(phases))[:, None] + 1e-30  # so that the mean stays 1
    energy = gains.astype(np.float32).take(phases, axis=1)
    energy *= level.energy
    return replace(level, energy=energy)


def _backgrounds(level: Envelopes, shaft_hz: float) -> Floats:
    """The mean energy between impacts, stretch by stretch, so that a machine that grows louder is not an impact."""
    stretches = int(np.clip(level.energy.shape[1] * level.step_s * shaft_hz / BACKGROUND_TURNS, 1, 24))
    sampled = level.energy[:, :: 1 + level.energy.shape[1] // (160 * stretches + 1000)]
    medians = block_medians(sampled, sampled.shape[1] // stretches)
    beside = np.hstack([medians[:, :1], medians, medians[:, -1:]])
    return np.maximum.reduce([medians, beside[:, :-2], beside[:, 2:]]) / np.float32(np.log(2)) + np.float32(1e-6)


def _peak_heights(gaps: Integers, loud: Floats) -> Floats:
    """The largest value in each gap that tops the gaps on both sides. `gaps` says in which each loud value lies."""
    tops = np.zeros(gaps.max(initial=0) + 3, dtype=loud.dtype)
    np.maximum.at(tops, gaps + 1, loud)
    return tops[1:-1][(tops[1:-1] >= tops[:-2]) & (tops[1:-1] > tops[2:])]
