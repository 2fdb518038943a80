"""Impacts that keep no steady beat.

A spall on a ball strikes only while the ball's spin axis happens to bring it onto a race. Its impacts come in bursts
with no phase in common, so they raise no line. But inside a burst they lie one strike apart, and the bursts come
when the cage carries the ball into the load zone.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from spallscope.arrays import Floats, Integers
from spallscope.dsp.envelope import Envelopes
from spallscope.dsp.floor import in_blocks

IMPACT = 16.0  # times the background energy: Gaussian noise gets there once in ten million samples
TELLING_ODDS = 8.0  # one chance in a hundred million, as impacts in a burst are not independent
STRAY_IMPACTS = 3  # knocks and clicks that any recording may hold


@dataclass(frozen=True, eq=False)
class Impacts:
    times_s: Floats
    share: float  # a lower bound on their share of the band's energy
    band_hz: tuple[float, float]


def find_impacts(levels: Sequence[Envelopes], fastest_hz: float) -> Impacts:
    """The impacts of the band in which they carry the most energy."""
    best = Impacts(np.empty(0), 0.0, (0.0, 0.0))
    for level in levels:
        backgrounds = _backgrounds(level, fastest_hz)
        for row in np.flatnonzero(level.energy.max(axis=1) > IMPACT * backgrounds.min(axis=1)):
            length = level.energy.shape[1]
            energy = level.energy[row] / np.repeat(backgrounds[row], -(-length // backgrounds.shape[1]))[:length]
            places = _peaks(energy, max(1, int(0.5 / (fastest_hz * level.step_s))))
            stray = max(STRAY_IMPACTS, len(places) // 10)
            if len(places) <= stray:
                continue
            capped = np.minimum(energy, np.sort(energy[places])[-stray - 1])
            share = capped[capped >= IMPACT].sum() / capped.sum() * (1 - 2 / np.sqrt(len(places)))
            if share > best.share:
                low_hz, high_hz = level.bands_hz[row].tolist()
                best = Impacts(places * level.step_s, float(share), (low_hz, high_hz))
    return best


def spacing_odds(impacts: Impacts, rate_hz: float, multiples: int, tolerance: float) -> float:
    """How much more often than by chance impacts lie a whole number of periods apart, as -log10 of that chance.

    Intervals are compared with others of about their length, so mere bunching proves nothing.
    """
    times = impacts.times_s * rate_hz
    centres = (times + np.arange(1, multiples + 1)[:, None]).ravel()

    def followed(offset: float) -> float:
        ends = np.searchsorted(times, [centres + offset - tolerance, centres + offset + tolerance])
        return float(np.count_nonzero(ends[1] > ends[0]))

    chance = np.mean([followed(offset) for offset in (-0.35, 0.35, -0.5, 0.5)]) + 1.0
    return float(-np.log10(special.gammainc(max(followed(0.0), 1.0), chance) + 1e-300))


def _backgrounds(level: Envelopes, fastest_hz: float) -> Floats:
    """The mean energy between impacts, stretch by stretch, so that a machine that grows louder is not an impact."""
    stretches = int(np.clip(level.energy.shape[1] * level.step_s * fastest_hz / 100, 1, 24))
    sampled = level.energy[:, :: 1 + level.energy.shape[1] // (160 * stretches + 1000)]
    blocks = in_blocks(sampled, sampled.shape[1] // stretches)
    medians = np.partition(blocks, blocks.shape[2] // 2, axis=2)[:, :, blocks.shape[2] // 2]
    beside = np.pad(medians, ((0, 0), (1, 1)), mode="edge")
    return np.maximum.reduce([medians, beside[:, :-2], beside[:, 2:]]) / np.float32(np.log(2)) + np.float32(1e-6)


def _peaks(energy: Floats, gap: int) -> Integers:
    """The places of impacts: the largest value of each stretch that tops the stretches on both sides."""
    loud = np.flatnonzero(energy > IMPACT)
    stretch = loud // gap + 1
    tops = np.zeros(len(energy) // gap + 3, dtype=energy.dtype)
    np.maximum.at(tops, stretch, energy[loud])
    top = tops[stretch]
    return loud[(energy[loud] == top) & (top >= tops[stretch - 1]) & (top > tops[stretch + 1])]
