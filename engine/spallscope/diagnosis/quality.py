"""Whether a recording can be trusted to show a fault, and to show that there is none."""

from __future__ import annotations

import math

import numpy as np

from spallscope.arrays import Floats
from spallscope.dsp.floor import in_blocks
from spallscope.evidence.stretches import FEWEST_PER_TURN, FEWEST_SAMPLES, FEWEST_TURNS
from spallscope.evidence.survey import Survey
from spallscope.recording import Recording

FEWEST_TURNS_TO_CLEAR = 14  # to say that there is no fault
ADVISED_TURNS = 50
SHORTEST_S = 0.2  # where the speed is unknown
FEWEST_LEVELS = 8
HEAVY_CLIPPING = 0.01  # of the samples
RESONANCE_RISE = 2.5  # in power, above the floor's general slope
LOWEST_RESONANCE_HZ = 2500.0


def unusable(recording: Recording) -> str | None:
    """Why nothing at all can be read from the recording."""
    samples = recording.samples
    if samples.min() == samples.max():
        return "The signal is constant, so the channel is dead: check the sensor, its cable and its power."
    if recording.rpm and recording.fs_hz < FEWEST_PER_TURN * recording.rpm / 60:
        return (
            f"{recording.fs_hz:g} Hz gives under {FEWEST_PER_TURN} samples a turn at {recording.rpm:g} rpm: check the "
            "rate and the speed."
        )
    if _turns(recording) < FEWEST_TURNS or len(samples) < FEWEST_SAMPLES:
        return _too_short(recording)
    if (levels := len(np.unique(samples[:: 1 + len(samples) // 4096]))) <= FEWEST_LEVELS and _is_coarse(samples):
        return (
            f"The signal moves over only {levels} steps of the converter: the machine is stopped, the sensor is "
            "disconnected, or the input range is far too wide."
        )
    return None


def inconclusive(recording: Recording, found: Survey) -> str | None:
    """Why a fault could be there although none shows."""
    if not (found.shaft and found.shaft.score) and _is_featureless(found):
        return (
            "Neither a shaft line nor a resonance shows, only electrical noise: the machine seems stopped, or the "
            "sensor is not on it."
        )
    if recording.rpm and _turns(recording) < FEWEST_TURNS_TO_CLEAR:
        return _too_short(recording)
    orders = recording.orders
    if orders and recording.rpm and recording.fs_hz < (needed_hz := 16 * orders.bpfi * recording.rpm / 60):
        return f"The sampling rate is too low to rule out a fault at this speed: record at {needed_hz:,.0f} Hz or more."
    if (clipped := clipped_share(recording.samples)) > HEAVY_CLIPPING:
        return f"{clipped:.0%} of the samples are clipped, which can hide impacts: record again with a wider range."
    return None


def notices(recording: Recording, drift: float, refined_rpm: float | None) -> list[str]:
    """What the engineer should know, though it does not prevent a verdict."""
    said = []
    if clipped := clipped_share(recording.samples):
        count = round(clipped * len(recording.samples))
        said.append(f"The signal is clipped at {count:,} samples, so its levels read low.")
    if drift > 0.01:
        said.append(f"The speed is unsteady: it moves by {drift:.0%}, so the signal was resampled to shaft angle.")
    if recording.rpm and refined_rpm and abs(offset := refined_rpm / recording.rpm - 1) > 0.02:
        side = "above" if offset > 0 else "below"
        said.append(f"The signal shows {refined_rpm:.0f} rpm, {abs(offset):.0%} {side} the stated {recording.rpm:.0f}.")
    if (orders := recording.orders) and orders.bsf_is_doubled:
        said.append(f"A BSF of {orders.bsf:g} is twice what this bearing's races allow, so half of it is used.")
    if recording.fs_hz < 2 * LOWEST_RESONANCE_HZ:
        said.append(f"The recording reaches only {recording.fs_hz / 2:,.0f} Hz, and early damage often rings higher.")
    return said


def clipped_share(samples: Floats) -> float:
    """The share of samples at a rail. A rail holds more of them than the steps just inside it, as no tail does."""
    low, high = samples.min(), samples.max()
    margin = 0.02 * (high - low)
    clipped = 0
    for rail, near in ((high, samples[samples >= high - margin]), (low, samples[samples <= low + margin])):
        at_rail = int(np.count_nonzero(np.abs(near - rail) <= 1e-3 * margin))
        if at_rail >= max(8, 0.4 * len(near)) and high > low:
            clipped += at_rail
    return clipped / len(samples)


def _turns(recording: Recording) -> float:
    return recording.duration_s * (recording.rpm / 60 if recording.rpm else FEWEST_TURNS / SHORTEST_S)


def _too_short(recording: Recording) -> str:
    needed_s = max(ADVISED_TURNS * 60 / (recording.rpm or 1000), 4 * FEWEST_SAMPLES / recording.fs_hz)
    turns = f", about {_turns(recording):.0f} revolutions" if recording.rpm else ""
    return (
        f"The recording is too short ({recording.duration_s:.2g} s{turns}): "
        f"record for at least {math.ceil(needed_s)} s, or {ADVISED_TURNS} revolutions."
    )


def _is_coarse(samples: Floats) -> bool:
    """Whether the whole record is as coarse as a sample of it: sparse impacts on a quiet channel are not."""
    return len(np.unique(samples[: 2**20])) <= 2 * FEWEST_LEVELS


def _is_featureless(found: Survey) -> bool:
    """A running machine rings its structure. The noise of electronics lies flat, or falls smoothly."""
    floor = found.whitened.floor
    usable = floor[len(floor) // 200 : int(0.75 * len(floor))]  # below any anti-aliasing filter
    block = max(len(usable) // 40, 1)
    levels = np.log(in_blocks(usable, block).mean(axis=1))
    return bool((levels - np.minimum.accumulate(levels)).max() < np.log(RESONANCE_RISE) and _is_smooth(levels))


def _is_smooth(levels: Floats) -> bool:
    places = np.log(np.arange(len(levels)) + 0.7)
    return bool(np.ptp(levels - np.polyval(np.polyfit(places, levels, 2), places)) < np.log(RESONANCE_RISE))
