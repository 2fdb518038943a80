import numpy as np
import pytest

from spallscope.dsp.integration import velocity_waveform
from spallscope.dsp.outline import Outline
from spallscope.dsp.snapping import next_peak, snap
from spallscope.dsp.spectrogram import spectrogram
from spallscope.dsp.spectrum import Spectrum, amplitude_spectrum

FS_HZ = 12_000.0


def phase(frequency_hz, seconds):
    return 2 * np.pi * frequency_hz * np.arange(round(seconds * FS_HZ)) / FS_HZ + 0.7


@pytest.mark.parametrize("size", [1, 50, 16_385, 3_000_017])
def test_no_spike_vanishes_from_the_outline_at_any_zoom(size):
    rng = np.random.default_rng(size)
    for spike in {0, size // 3, size - 1}:
        values = rng.uniform(-1, 1, size).astype(np.float32)
        values[spike] = height = rng.choice([-9, 9])
        outline = Outline(values)
        for width in np.geomspace(1, 2 * size, 40):
            first, columns = spike - rng.random() * width, rng.integers(100, 2000)
            places, drawn = outline.between(first, first + width, columns)
            assert len(drawn) <= 4 * columns + 8
            assert np.abs(places[drawn == height] - spike).min() <= width / columns + 1


def test_an_outline_is_empty_beyond_its_signal():
    outline = Outline(np.ones(100_000))
    assert len(outline.between(2e5, 3e5, 500)[1]) == len(outline.between(-3e5, -2e5, 500)[1]) == 0


@pytest.mark.parametrize("frequency_hz", [100.0, 100.11, 100.25, 100.37])
def test_the_cursor_reads_a_line_between_bins(frequency_hz):
    peak = snap(amplitude_spectrum(2 * np.sin(phase(frequency_hz, 1)), FS_HZ), 97, 5)
    assert peak.frequency_hz == pytest.approx(frequency_hz, abs=0.005)
    assert peak.amplitude == pytest.approx(2, rel=0.002)


def test_the_cursor_steps_over_noise_to_the_next_line():
    noise = 0.1 * np.random.default_rng(0).standard_normal(24_000)
    spectrum = amplitude_spectrum(noise + sum(np.sin(phase(hz, 2)) for hz in (100, 230, 410)), FS_HZ)
    assert next_peak(spectrum, 100, 1000, 3).frequency_hz == pytest.approx(230, abs=0.05)
    assert next_peak(spectrum, 410, 0, 3).frequency_hz == pytest.approx(230, abs=0.05)


def test_a_flat_spectrum_has_no_peak():
    flat = Spectrum(1.0, np.zeros(10))
    assert snap(flat, 50, 3) == (9, 0)
    assert next_peak(flat, 2, 9, 1) is None


def test_the_spectrogram_follows_a_sweep():
    time_s = np.arange(48_000) / FS_HZ
    result = spectrogram(3 + np.sin(2 * np.pi * (500 * time_s + 250 * time_s**2)), FS_HZ)
    times_s = result.start_s + result.step_s * np.arange(len(result.amplitudes))
    assert result.amplitudes.argmax(axis=1) * result.step_hz == pytest.approx(500 + 500 * times_s, abs=result.step_hz)
    assert result.amplitudes.max() == pytest.approx(1, rel=0.03)


def test_a_lone_impact_shows_in_a_long_spectrogram():
    samples = np.zeros(2_000_000, np.float32)
    samples[1_234_567] = 1
    result = spectrogram(samples, FS_HZ, columns=200)
    assert len(result.amplitudes) <= 200
    found_s = result.start_s + result.step_s * result.amplitudes[:, 100].argmax()
    assert found_s == pytest.approx(1_234_567 / FS_HZ, abs=result.step_s)
    assert result.amplitudes[:, 100].max() >= 0.99 * 2 / 512


@pytest.mark.parametrize("seconds", [1, 50])
def test_the_velocity_of_a_sine_is_its_integral(seconds):
    velocity = velocity_waveform(1 + np.sin(phase(100, seconds)), FS_HZ, "g")
    expected = -9806.65 / (2 * np.pi * 100) * np.cos(phase(100, seconds))
    assert np.abs(velocity - expected)[4000:-4000].max() < 0.02
    assert np.abs(velocity - expected).max() < 2.5
    assert velocity_waveform(np.ones(10), FS_HZ, "V") is None
