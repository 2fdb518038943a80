import numpy as np
import pytest

from spallscope.dsp.spectrum import amplitude_spectrum, velocity_rms_mm_s, velocity_spectrum
from spallscope.errors import Cancelled, InputError
from spallscope.progress import Progress

FS_HZ = 12_000.0
ONE_G_AT_100_HZ = 9806.65 / (2 * np.pi * 100) / np.sqrt(2)  # 11.04 mm/s


def sine(frequency_hz, seconds=10.0):
    return np.sin(2 * np.pi * frequency_hz * np.arange(round(seconds * FS_HZ)) / FS_HZ + 0.7)


@pytest.mark.parametrize("frame", [4096, 10_007, 2**18])
def test_a_sine_stands_at_its_frequency_and_amplitude(frame):
    spectrum = amplitude_spectrum(5 + 3 * sine(123.456), FS_HZ, frame=frame)
    assert spectrum.frequencies_hz[spectrum.amplitudes.argmax()] == pytest.approx(123.456, abs=spectrum.step_hz)
    assert spectrum.amplitudes.max() == pytest.approx(3, rel=0.045)


def test_the_spectrum_of_noise_holds_its_power():
    noise = np.random.default_rng(0).standard_normal(200_000)
    spectrum = amplitude_spectrum(noise, FS_HZ, frame=2048)
    bins_in_noise_bandwidth = 1.5 * 2  # Hann, padded to twice its length
    assert (spectrum.amplitudes**2).sum() / 2 / bins_in_noise_bandwidth == pytest.approx(1, rel=0.02)


def test_integration_gives_millimetres_a_second():
    spectrum = amplitude_spectrum(sine(100), FS_HZ)
    assert velocity_spectrum(spectrum, "g", 2).amplitudes.max() / np.sqrt(2) == pytest.approx(ONE_G_AT_100_HZ, rel=1e-3)
    assert velocity_spectrum(spectrum, "V") is None


@pytest.mark.parametrize("seconds", [0.25, 1.0, 10.0, 61.3])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_velocity_of_one_g_ignores_offset_drift_and_what_is_out_of_band(seconds, dtype):
    signal = sine(100, seconds) + 5 * sine(3000, seconds)
    signal += 50 + np.linspace(0, 20, len(signal))
    assert velocity_rms_mm_s(signal.astype(dtype), FS_HZ, "g") == pytest.approx(ONE_G_AT_100_HZ, rel=2e-3)


def test_slow_sway_does_not_leak_into_the_velocity():
    assert velocity_rms_mm_s(sine(100) + sine(1.3), FS_HZ, "g") == pytest.approx(ONE_G_AT_100_HZ, rel=5e-3)


@pytest.mark.parametrize(("unit", "expected"), [("mm/s", 1), ("in/s", 25.4), ("m/s²", 1000 / (2 * np.pi * 50))])
def test_velocity_follows_the_unit(unit, expected):
    assert velocity_rms_mm_s(np.sqrt(2) * sine(50), FS_HZ, unit) == pytest.approx(expected, rel=1e-3)


def test_velocity_is_unknown_without_a_unit_of_motion_or_enough_record():
    assert velocity_rms_mm_s(sine(50), FS_HZ, None) is None
    assert velocity_rms_mm_s(sine(50), FS_HZ, "V") is None
    assert velocity_rms_mm_s(sine(50, 0.05), FS_HZ, "g") is None


def test_cancelling_and_too_few_samples():
    with pytest.raises(Cancelled):
        amplitude_spectrum(sine(50), FS_HZ, progress=Progress(is_cancelled=lambda: True))
    with pytest.raises(InputError, match="four samples"):
        amplitude_spectrum(np.ones(3), FS_HZ)
