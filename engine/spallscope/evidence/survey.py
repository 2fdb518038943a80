"""Everything that is measured on one stretch of a recording. No threshold for a verdict is applied here."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from spallscope.arrays import Floats
from spallscope.dsp.envelope import FADE, Envelopes, Whitened, band_levels, demodulate, whiten
from spallscope.dsp.floor import noise_floor
from spallscope.dsp.modulation import Modulation, measure_modulation
from spallscope.dsp.spectrum import hann
from spallscope.dsp.speed import MAINS_HZ, MAINS_TOLERANCE, ShaftComb, shaft_combs
from spallscope.dsp.tracking import SpeedProfile, track_speed
from spallscope.evidence.families import Families, Kinematics, settle_families
from spallscope.evidence.impacts import Impacts, find_impacts
from spallscope.evidence.trains import HARMONICS, Train, best_train, rates_between
from spallscope.progress import SILENT, Progress

SPEED_RANGE = 0.15  # wider than a stated speed should err, so that a true comb just outside is not mistaken
NOTICEABLE_DRIFT = 0.004
FASTEST_ORDER_ASSUMED = 12.0  # how far up to look when the bearing is unknown
FASTEST_HZ_ASSUMED = 400.0  # and when the speed is
# How far noise reaches above its floor in a spectrum, and in the best of a few dozen envelope spectra.
SPECTRUM_NOISE, ENVELOPE_NOISE = 6.0, 10.0


@dataclass(frozen=True, eq=False)
class Survey:
    whitened: Whitened
    modulation: Modulation  # blind to mains buzz
    impacts: Impacts
    shaft: ShaftComb | None  # its score is 0 where no shaft line shows
    families: Families | None
    mains: Train | None
    profile: SpeedProfile | None = None  # where the envelopes were resampled to shaft angle


def survey(
    samples: Floats,
    fs_hz: float,
    stated_hz: float | None,
    kinematics: Kinematics | None,
    band_hz: tuple[float, float] | None = None,
    progress: Progress = SILENT,
) -> Survey:
    fastest_hz = min(_fastest_hz(stated_hz, kinematics), fs_hz / 6)
    highest_hz = min((HARMONICS[-1] + 0.6) * fastest_hz, fs_hz / 2)
    whitened = whiten(samples, fs_hz, impact_hz=1.1 * fastest_hz)
    layout = list(band_levels(whitened.top_hz, max(HARMONICS[-1] * fastest_hz, whitened.top_hz / 32)))
    if band_hz is not None:
        layout = [(band_hz[1] - band_hz[0], np.array(band_hz[:1]))]

    def envelopes(rate_hz: float) -> list[Envelopes]:
        return [demodulate(whitened, lows, width, highest_rate_hz=rate_hz) for width, lows in progress.each(layout)]

    def measure(levels: list[Envelopes], prominence: Floats, profile: SpeedProfile | None) -> Survey:
        modulation = measure_modulation(levels, whitened.step_hz, highest_hz, stated_hz or fastest_hz / 8)
        progress.check()
        modulation, mains = _without_mains(modulation) if profile is None else (modulation, None)
        impacts = find_impacts(levels, fastest_hz)
        if stated_hz is None:
            return Survey(whitened, modulation, impacts, None, None, mains)
        reach = SPEED_RANGE + (profile.spread / 2 if profile else 0.0)
        spectra = [prominence / SPECTRUM_NOISE, (modulation.power / modulation.floor).max(axis=1) / ENVELOPE_NOISE]
        combs = shaft_combs(spectra, whitened.step_hz, stated_hz * (1 - reach), stated_hz * (1 + reach))
        if kinematics is None:
            shaft = combs[0] if combs else ShaftComb(stated_hz, 0.0)
            return Survey(whitened, modulation, impacts, shaft, None, mains, profile)
        families = settle_families(modulation, kinematics, stated_hz, combs)
        return Survey(whitened, modulation, impacts, families.shaft, families, mains, profile)

    levels = envelopes(highest_hz)
    steady = measure(levels, whitened.prominence, None)
    if stated_hz is None or steady.shaft is None or steady.shaft.sharp:
        return steady

    low, low_step_s = _low_frequencies(whitened, highest_hz)
    liveliest = _liveliest_band(whitened, levels, highest_hz)
    signals = [(low, low_step_s), (np.sqrt(liveliest.energy), liveliest.step_s)]
    profile = track_speed(signals, stated_hz, highest_hz)
    if profile is None or profile.spread < NOTICEABLE_DRIFT:
        return steady
    profile = track_speed(signals, stated_hz, highest_hz, profile) or profile
    progress.check()
    levels = [replace(each, energy=profile.resample(each.energy, each.step_s)) for each in envelopes(2 * highest_hz)]
    even = profile.resample(low[0], low_step_s)
    power = np.abs(fft.rfft(even * hann(len(even)), round(1 / (low_step_s * whitened.step_hz)))) ** 2
    power = power[: int(highest_hz / whitened.step_hz)]
    floor = noise_floor(power, max(32, int(fastest_hz / 2 / whitened.step_hz)))
    tracked = measure(levels, power / (floor + 1e-30), profile)
    return tracked if _sharper(tracked, steady) else steady


def _fastest_hz(stated_hz: float | None, kinematics: Kinematics | None) -> float:
    if stated_hz is None:
        return FASTEST_HZ_ASSUMED
    orders = kinematics and kinematics.orders
    return stated_hz * (max(orders.bpfi, 2 * orders.bsf, 2.0) if orders else FASTEST_ORDER_ASSUMED)


def _without_mains(modulation: Modulation) -> tuple[Modulation, Train | None]:
    """Motors and rectifiers buzz at the mains frequency or twice it, and so does a ground loop."""
    rates_hz = np.outer([1, 2], MAINS_HZ).reshape(-1, 1) * (1 + MAINS_TOLERANCE * np.array([-1, 0, 1]))
    buzz = best_train(modulation, rates_hz.ravel())
    nominal_hz = float(rates_hz.flat[np.argmin(np.abs(rates_hz - buzz.hz))])
    if not buzz.score or abs(buzz.hz - nominal_hz) > 0.2 * modulation.step_hz + MAINS_TOLERANCE * nominal_hz / 2:
        return modulation, None
    return modulation.without(np.arange(buzz.hz, modulation.highest_hz, buzz.hz), MAINS_TOLERANCE), buzz


def _low_frequencies(whitened: Whitened, highest_hz: float) -> tuple[Floats, float]:
    """The signal up to a frequency, with a flat floor but its lines whole, over the same time as the envelopes."""
    bins = min(int(highest_hz / whitened.step_hz) + 2, len(whitened.spectrum))
    spectrum = whitened.spectrum[:bins]
    spectrum = spectrum * np.sqrt(whitened.prominence[:bins]) / (np.abs(spectrum) + np.float32(1e-30))
    length = fft.next_fast_len(4 * bins, real=True)
    filled = length * whitened.filled
    low = fft.irfft(spectrum, length)[int(filled * FADE) : int(filled * (1 - FADE)) + 1]
    return low[None], 1 / (length * whitened.step_hz)


def _liveliest_band(whitened: Whitened, levels: list[Envelopes], highest_hz: float) -> Envelopes:
    """The band whose envelope varies most, by a measure that a few large knocks do not sway."""
    means = [np.sqrt(level.energy[:, ::7]).mean(axis=1) for level in levels]
    level = int(np.argmin([mean.min() for mean in means]))
    low_hz, high_hz = levels[level].bands_hz[np.argmin(means[level])]
    return demodulate(whitened, np.array([low_hz]), high_hz - low_hz, highest_rate_hz=2 * highest_hz)


def _sharper(tracked: Survey, steady: Survey) -> bool:
    """Whether resampling gathered smeared lines, rather than merely fitting the noise."""
    assert tracked.shaft is not None and steady.shaft is not None
    deepest, was_deep = deepest_train(tracked), deepest_train(steady).score
    if len(deepest.lines) >= 3 and max(deepest.score, was_deep) > 0.12:
        return deepest.score > 1.15 * was_deep and tracked.shaft.score >= 0.7 * steady.shaft.score - 3
    return tracked.shaft.score > 1.2 * steady.shaft.score + 3


def deepest_train(found: Survey, modulation: Modulation | None = None) -> Train:
    """The deepest train at any rate at all."""
    modulation = modulation or found.modulation
    slowest_hz = max(8 * modulation.step_hz, 0.3 * found.shaft.hz if found.shaft else 2.0)
    return best_train(modulation, rates_between(slowest_hz, max(modulation.highest_hz / 3, slowest_hz)))
