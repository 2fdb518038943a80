import numpy as np
import pytest
from scipy import signal

from spallscope.condition import Condition
from spallscope.dsp.envelope import Bands, demodulate, whiten
from spallscope.dsp.envelope_spectrum import envelope_spectrum
from spallscope.dsp.floor import noise_floor
from spallscope.dsp.kurtogram import kurtogram
from spallscope.dsp.modulation import band_spectra, modulation_of
from spallscope.dsp.tracking import track_speed
from spallscope.simulate import Rig, simulate

FS = 12_000.0
TIME = np.arange(60_000) / FS


def depth_at(samples, rate_hz):
    whitened = whiten(samples, FS, impact_hz=200)
    level = demodulate(whitened, Bands(np.array([0.0]), FS / 2), highest_rate_hz=500)
    modulation = modulation_of([band_spectra(level, whitened.step_hz, 500, 30)], whitened.step_hz, 30)
    return float(modulation.depths(np.array(rate_hz), 0))


def test_the_floor_is_the_mean_of_the_noise_whatever_lines_stand_on_it():
    power = np.random.default_rng(0).exponential(3.0, 20_000)
    power[::100] = 1e6
    assert noise_floor(power, 2000) == pytest.approx(3.0, rel=0.12)


@pytest.mark.parametrize("depth", [0.3, 0.8])
def test_modulated_noise_has_the_depth_that_it_was_given(depth):
    noise = np.random.default_rng(1).standard_normal(len(TIME))
    found = depth_at(noise * np.sqrt(1 + depth * np.cos(2 * np.pi * 87.3 * TIME)), 87.3)
    assert depth - 0.09 < found < depth  # a lower bound


def test_the_beat_of_two_loud_tones_is_not_modulation():
    tones = 20 * (np.sin(2 * np.pi * 3000.1 * TIME) + np.sin(2 * np.pi * 3087.4 * TIME))
    assert depth_at(tones + np.random.default_rng(2).standard_normal(len(TIME)), 87.3) < 0.03


def test_the_envelope_spectrum_agrees_with_the_closed_form_and_with_hilbert():
    samples = 2.0 * (1 + 0.25 * np.cos(2 * np.pi * 100 * TIME)) * np.sin(2 * np.pi * 3000 * TIME)
    spectrum = envelope_spectrum(samples + np.sin(2 * np.pi * 50 * TIME), FS, (2000, 4000))
    peak = spectrum.amplitudes.argmax()
    assert spectrum.frequencies_hz[peak] == pytest.approx(100, abs=0.1)
    assert spectrum.amplitudes[peak] == pytest.approx(0.5, rel=1e-3)
    assert spectrum.amplitudes[peak] == pytest.approx(np.abs(signal.hilbert(samples)).std() * 2**0.5, rel=1e-3)


def test_the_kurtogram_finds_the_ringing_band_and_is_flat_on_noise():
    recording = simulate(Rig(faults_snr_db={Condition.CAGE: -3}, resonance_hz=4200))
    found = kurtogram(recording.samples, FS)
    row, column = np.unravel_index(found.kurtosis.argmax(), found.kurtosis.shape)
    low_hz, high_hz = found.band_at(row, (column + 0.5) * found.top_hz / found.kurtosis.shape[1])
    assert low_hz <= 4200 <= high_hz
    assert kurtogram(np.random.default_rng(3).standard_normal(120_000), FS).kurtosis.max() < 0.6


def test_a_wandering_speed_is_followed_from_the_signal_alone():
    speed = 1 + 0.04 * np.sin(2 * np.pi * TIME / 4)
    turns = 30 * np.cumsum(speed) / FS
    samples = sum(np.sin(2 * np.pi * order * turns) for order in (1, 2, 5, 11))
    samples += np.random.default_rng(4).standard_normal(len(TIME))
    profile = track_speed([(samples[None].astype(np.float32), 1 / FS)], 30, 500)
    expected = np.interp(profile.times_s, TIME, speed / speed.mean())
    assert profile.speed[1:-1] == pytest.approx(expected[1:-1], abs=0.004)
