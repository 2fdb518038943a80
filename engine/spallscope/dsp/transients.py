"""Setting aside what happens only once or twice in a recording: a bad sample, or a knock on the bench."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spallscope.arrays import Floats, Integers
from spallscope.dsp.floor import in_blocks
from spallscope.progress import SILENT, Progress

BLOCK_S = 0.002  # about as long as a bearing's impact rings
RINGING_BLOCKS = 25  # a knock has died away within 50 ms
MOST_KNOCKS = 3  # more than these are the machine's own
OUTSTANDING = 2.0  # times the tallest of the machine's own peaks
BAD_SAMPLES_A_SECOND = 15
BLOCKS_AT_ONCE = 2048  # which the processor's cache holds
LONE = 0.15  # of its height: a sensor's output cannot rise from less and fall back to it within one sample


@dataclass(frozen=True, eq=False)
class Cleaned:
    samples: Floats
    bad_samples_s: tuple[float, ...] = ()
    knocks_s: tuple[float, ...] = ()


def set_aside_transients(samples: Floats, fs_hz: float, progress: Progress = SILENT) -> Cleaned:
    """A copy with bad samples bridged and single knocks turned down to the level around them; the input if it has none.

    Peaks are measured on the steps between samples, so that slow, large motion hides none.
    """
    block = max(round(BLOCK_S * fs_hz), 8)
    if len(samples) < 2 * (MOST_KNOCKS + 1) * RINGING_BLOCKS * block:
        return Cleaned(samples)
    peaks, swings = _block_peaks(samples, block, progress)
    bad = _bad_samples(samples, np.flatnonzero(peaks > OUTSTANDING * np.median(peaks)), block)
    if len(bad) > BAD_SAMPLES_A_SECOND * max(len(samples) / fs_hz, 1):
        bad = bad[:0]  # so many are impacts that a slow logger has caught in one sample each
    if len(bad):
        samples = samples.copy()
        samples[bad] = (samples[bad - 1] + samples[bad + 1]) / 2
        peaks, swings = _block_peaks(samples, block, progress)
    # A knock that rings more slowly than the machine's noise stands out by its swing, though not by its steps.
    knocks = sorted(_outstanding(peaks) or _outstanding(swings))
    samples = samples.copy() if knocks else samples
    level = float(np.median(peaks))
    for event in knocks:
        _turn_down(samples[max(event - 2, 0) * block : (event + RINGING_BLOCKS) * block], block, level)
    return Cleaned(samples, tuple((bad / fs_hz).tolist()), tuple(event * block / fs_hz for event in knocks))


def _block_peaks(samples: Floats, block: int, progress: Progress) -> tuple[Floats, Floats]:
    """The largest step between samples in each block, and the swing of each whole block."""

    def measured(start: int) -> tuple[Floats, Floats]:
        progress.check()
        piece = samples[start : start + BLOCKS_AT_ONCE * block + 1]
        steps = np.diff(piece)
        edges = np.arange(0, len(steps), block)
        piece = piece[: BLOCKS_AT_ONCE * block]
        swings = np.maximum.reduceat(piece, edges) - np.minimum.reduceat(piece, edges)
        return np.maximum.reduceat(np.abs(steps, out=steps), edges), swings

    peaks, swings = zip(*map(measured, range(0, len(samples) - 1, BLOCKS_AT_ONCE * block)), strict=True)
    return np.concatenate(peaks), np.concatenate(swings)[: len(samples) // block]


def _bad_samples(samples: Floats, blocks: Integers, block: int) -> Integers:
    """The places in these blocks of samples that stand out alone."""
    places = np.minimum(blocks[:, None] * block + np.arange(block + 1), len(samples) - 1)
    values = samples[places]
    furthest = np.abs(values - values.mean(axis=1, keepdims=True)).argmax(axis=1)
    places = np.unique(np.clip(places[np.arange(len(blocks)), furthest], 1, len(samples) - 2))
    around = samples.take(places[:, None] + [-3, -2, -1, 1, 2, 3], mode="wrap")
    return places[np.ptp(around, axis=1) < LONE * np.abs(samples[places] - around.mean(axis=1))]


def _outstanding(peaks: Floats) -> list[int]:
    """The blocks of the few separate peaks that stand far above all the others."""
    rest, events = peaks.copy(), []
    for _ in range(MOST_KNOCKS):
        events.append(event := int(rest.argmax()))
        rest[max(event - 2, 0) : event + RINGING_BLOCKS] = 0
    return [event for event in events if peaks[event] > OUTSTANDING * rest.max() > 0]


def _turn_down(stretch: Floats, block: int, level: float) -> None:
    """In place. The slow motion under the knock is kept."""
    means = in_blocks(stretch, block).mean(axis=1)
    places, centres = np.arange(len(stretch)), (np.arange(len(means)) + 0.5) * block
    slow = np.interp(places, centres, np.median(sliding_window_view(np.pad(means, 2, "edge"), 5), 1))
    peaks = np.abs(np.diff(in_blocks(stretch, block))).max(axis=1)
    loudest = np.maximum.reduce([np.pad(peaks, 1)[shift : shift + len(peaks)] for shift in range(3)])
    gains = np.divide(level, loudest, out=np.ones_like(loudest), where=loudest > OUTSTANDING * level)
    stretch[:] = slow + (stretch - slow) * np.interp(places, centres, gains)
