"""Envelope analysis of one segment: its bands' envelopes and their spectra, in shaft angle where the speed moves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from spallscope.arrays import Floats
from spallscope.dsp.envelope import FADE, Bands, Envelopes, Whitened, band_levels, demodulate, resonant_bands, whiten
from spallscope.dsp.families import HARMONICS, HarmonicFamily, deepest_family, rates_between
from spallscope.dsp.floor import noise_floor
from spallscope.dsp.impacts import Impacts, find_impacts
from spallscope.dsp.modulation import BandSpectra, Modulation, band_spectra, modulation_of
from spallscope.dsp.spectrum import hann
from spallscope.dsp.speed import ShaftComb, is_sharp, shaft_combs
from spallscope.dsp.tracking import SpeedProfile, track_speed
from spallscope.parallel import cached, side_by_side
from spallscope.progress import SILENT, Progress

HIGHEST_ORDER = 40.0  # four harmonics of the faults of nearly any ball bearing
LEAST_RANGE_HZ = 1000.0  # so that a speed typed in hertz, for rpm, does not put every fault out of sight
ASSUMED_SHAFT_HZ = 30.0  # sets the scale where the speed is unknown
IMPACT_ORDER = 11.0  # lines that recur this often, far along the spectrum, are impacts; an inverter's span 20 orders
NARROWEST_ORDERS = 20.0  # a band must hold a few of a fault's lines to show its beat
MOST_HALVINGS = 32  # the narrowest band is this many times narrower than the whole range
SPEED_RANGE = 0.16  # how far from the stated speed to look, lest a true comb just outside pass for a fault
TACHOMETER_SCORE = 100.0  # surer than any comb
NOTICEABLE_DRIFT = 0.004
OVERSAMPLING = 1.5  # of an envelope that is to be interpolated in angle
SHARPER = 1.15  # the gain that shows that tracking has gathered smeared lines, and not merely fitted the noise
WORTH_SHARPENING = 0.12  # of a band's energy
# How far noise reaches above its floor in a spectrum, and in the best of a few dozen envelope spectra.
SPECTRUM_NOISE, ENVELOPE_NOISE = 6.0, 10.0


@dataclass(frozen=True, eq=False)
class EnvelopeAnalysis:
    whitened: Whitened
    envelopes: Sequence[Envelopes]  # one for each width of band
    modulation: Modulation
    spectrum_lines: Floats  # the plain spectrum over its noise, at the modulation's rates
    stated_hz: float | None  # the shaft's speed, as stated or as the tachometer has it
    from_tachometer: bool
    profile: SpeedProfile | None = None  # where the envelopes were resampled to shaft angle

    @property
    def scale_hz(self) -> float:
        return self.stated_hz or ASSUMED_SHAFT_HZ

    @cached
    def line_spectra(self) -> list[Floats]:
        """Where a shaft's lines are sought. Noise stays below 1 in both."""
        return [self.spectrum_lines, (self.modulation.power / self.modulation.floor).max(axis=1) / ENVELOPE_NOISE]

    @cached
    def shaft_combs(self) -> list[ShaftComb]:
        """The likeliest few near the stated speed, best first."""
        if self.stated_hz is None:
            return []
        if self.from_tachometer:
            return [ShaftComb(self.stated_hz, TACHOMETER_SCORE)]
        return self.combs_near(self.stated_hz, SPEED_RANGE + (self.profile.spread / 2 if self.profile else 0.0))

    @property
    def is_steady(self) -> bool:
        """Whether the shaft's lines are sharp enough to show that its speed held."""
        return any(is_sharp(comb, self.line_spectra, self.modulation.step_hz) for comb in self.shaft_combs[:1])

    @cached
    def impacts(self) -> Impacts:
        """All of them, whatever their source."""
        return find_impacts(self.envelopes, self.scale_hz)

    def family_rms(self, rate_hz: float) -> float:
        """Roughly the RMS of the impacts at a rate, in the signal's unit: in the band where they carry most power."""
        modulation = self.modulation
        shares = modulation.depth[modulation.rows(HARMONICS * rate_hz)].mean(axis=0) / 2
        return max(
            share**0.5 * self.whitened.rms(modulation.band_hz(band)) for band, share in enumerate(shares.tolist())
        )

    def combs_near(self, rate_hz: float, reach: float) -> list[ShaftComb]:
        return shaft_combs(self.line_spectra, self.modulation.step_hz, rate_hz * (1 - reach), rate_hz * (1 + reach))


def analyse_envelope(
    samples: Floats,
    fs_hz: float,
    shaft_hz: float | None,
    tachometer: SpeedProfile | None = None,
    highest_order: float = HIGHEST_ORDER,
    band_hz: tuple[float, float] | None = None,
    progress: Progress = SILENT,
) -> EnvelopeAnalysis:
    """Measure the envelope of a segment in every band, or in `band_hz` alone, up to `highest_order` of shaft speed.

    `shaft_hz` is the mean of the `tachometer`'s speed if there is one. Without one it may be rough or None, and a
    speed that drifts is followed from the signal itself.
    """
    scale_hz = shaft_hz or ASSUMED_SHAFT_HZ
    highest_hz = min(max(highest_order * scale_hz, LEAST_RANGE_HZ), fs_hz / 2)
    whitened = whiten(samples, fs_hz, impact_hz=min(IMPACT_ORDER * scale_hz, fs_hz / 6))
    layout = _layout(whitened, scale_hz, band_hz)
    low, low_step_s = _low_frequencies(whitened, highest_hz)

    def analysed(profile: SpeedProfile | None, speed_hz: float | None) -> EnvelopeAnalysis:
        def measured(bands: Bands) -> tuple[Envelopes, BandSpectra]:
            progress.check()
            level = demodulate(whitened, bands, highest_rate_hz=highest_hz, oversampling=OVERSAMPLING if profile else 1)
            if profile:
                level = replace(level, energy=profile.resample(level.energy, level.step_s))
            return level, band_spectra(level, whitened.step_hz, highest_hz, scale_hz)

        levels, spectra = zip(*side_by_side(measured, layout), strict=True)
        signal = profile.resample(low, low_step_s) if profile else low
        lines = _prominence(signal, low_step_s, whitened.step_hz, highest_hz) / SPECTRUM_NOISE
        modulation = modulation_of(spectra, whitened.step_hz, scale_hz)
        return EnvelopeAnalysis(whitened, levels, modulation, lines, speed_hz, tachometer is not None, profile)

    if tachometer is not None:
        duration_s = len(samples) / fs_hz
        profile, ratio = tachometer.part(FADE * duration_s, (1 - FADE) * duration_s)
        return analysed(profile, scale_hz * ratio)
    steady = analysed(None, shaft_hz)
    if shaft_hz is None or steady.is_steady:
        return steady
    liveliest = _liveliest_band(whitened, steady.envelopes, highest_hz)
    signals = [(low[None], low_step_s), (np.sqrt(liveliest.energy), liveliest.step_s)]
    drift = track_speed(signals, shaft_hz, highest_hz)
    if drift is None or drift.spread < NOTICEABLE_DRIFT or not _gathers_lines(drift, signals):
        return steady
    tracked = analysed(track_speed(signals, shaft_hz, highest_hz, drift) or drift, shaft_hz)
    return tracked if _is_sharper(tracked, steady) else steady


def _layout(whitened: Whitened, shaft_hz: float, chosen_hz: tuple[float, float] | None) -> list[Bands]:
    if chosen_hz is not None:
        low_hz, high_hz = chosen_hz
        return [Bands(np.array([low_hz]), high_hz - low_hz, flat) for flat in (True, False)]
    top_hz = whitened.top_hz
    narrowest_hz = max(NARROWEST_ORDERS * shaft_hz, top_hz / MOST_HALVINGS)
    resonant = resonant_bands(whitened, min(max(2 * narrowest_hz, top_hz / 8), top_hz))
    return [*band_levels(top_hz, narrowest_hz), *[resonant] * bool(len(resonant.lows_hz))]


def _prominence(signal: Floats, step_s: float, step_hz: float, highest_hz: float) -> Floats:
    """A signal's power spectrum over its noise floor."""
    spectrum = fft.rfft(signal * hann(len(signal)), round(1 / (step_s * step_hz)))[: int(highest_hz / step_hz) + 2]
    power = spectrum.real**2 + spectrum.imag**2
    return power / (noise_floor(power, max(24, len(power) // 64)) + np.float32(1e-30))


def _low_frequencies(whitened: Whitened, highest_hz: float) -> tuple[Floats, float]:
    """The signal up to a frequency, with a flat floor but its lines whole, over the same time as the envelopes."""
    bins = min(int(highest_hz / whitened.step_hz) + 2, len(whitened.spectrum))
    spectrum = whitened.spectrum[:bins]
    spectrum = spectrum * np.sqrt(whitened.prominence[:bins]) / (np.abs(spectrum) + np.float32(1e-30))
    length = fft.next_fast_len(4 * bins, real=True)
    filled = length * whitened.filled
    low = fft.irfft(spectrum, length)[int(filled * FADE) : int(filled * (1 - FADE)) + 1]
    return low, 1 / (length * whitened.step_hz)


def _liveliest_band(whitened: Whitened, levels: Sequence[Envelopes], highest_hz: float) -> Envelopes:
    """The band whose envelope varies most, by a measure that a few large knocks do not sway."""
    means = [np.sqrt(level.energy[:, ::7]).mean(axis=1) for level in levels]
    level = int(np.argmin([mean.min() for mean in means]))
    low_hz, high_hz = levels[level].bands_hz[np.argmin(means[level])]
    band = Bands(np.array([low_hz]), high_hz - low_hz, levels[level].flat)
    return demodulate(whitened, band, highest_rate_hz=highest_hz, oversampling=OVERSAMPLING)


def _gathers_lines(drift: SpeedProfile, signals: list[tuple[Floats, float]]) -> bool:
    """A quick trial on the signals that were tracked, which spares most steady recordings a second analysis."""

    def concentration(rows: Floats) -> float:
        power = np.square(np.abs(fft.rfft(rows - rows.mean(), fft.next_fast_len(rows.shape[1], real=True))))
        return float(np.square(power[:, power.shape[1] // 100 :], dtype=np.float64).sum())

    return any(concentration(drift.resample(*signal)) > SHARPER * concentration(signal[0]) for signal in signals)


def _is_sharper(tracked: EnvelopeAnalysis, steady: EnvelopeAnalysis) -> bool:
    """By the deepest family of any kind, if there is one worth the name, and else by the shaft's comb."""
    after, before = (each.shaft_combs[0].score if each.shaft_combs else 0.0 for each in (tracked, steady))
    deepest, was_deep = _deepest(tracked), _deepest(steady).score
    if len(deepest.lines) >= 3 and max(deepest.score, was_deep) > WORTH_SHARPENING:
        return deepest.score > SHARPER * was_deep and after >= 0.7 * before - 3
    return after > SHARPER * before + 3


def _deepest(analysis: EnvelopeAnalysis) -> HarmonicFamily:
    modulation = analysis.modulation
    return deepest_family(
        modulation, rates_between(analysis.scale_hz, max(modulation.highest_hz / 3, analysis.scale_hz))
    )
