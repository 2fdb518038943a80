import numpy as np
import pytest
import pywt
from scipy.interpolate import CubicSpline

from spallscope import lcd
from spallscope.dsp.denoise import Denoising, Rule, denoise
from spallscope.dsp.resample import resampled_length, resampled_stretches
from spallscope.errors import InputError
from spallscope.learning.decomposition import decompose
from tests.engine.learning.bench import OUTER, run

TIME = np.arange(4096) / 4096
NOISE = np.random.default_rng(0).standard_normal(4097)


def error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize(
    "x",
    [NOISE, np.round(NOISE), NOISE.clip(-0.5, 0.5), np.repeat(NOISE[:300], 5), np.ones(50), np.arange(50), [1, 3, 2]],
    ids=["noise", "quantised", "clipped", "plateaus", "constant", "ramp", "three samples"],
)
def test_parts_sum_to_the_untouched_input(x):
    before = np.array(x)
    parts = lcd(x)
    assert parts.shape == (6, len(x))
    np.testing.assert_allclose(parts.sum(axis=0), x, atol=1e-12)
    np.testing.assert_array_equal(x, before)


def test_short_coarse_signals_stay_bounded():
    rng = np.random.default_rng(1)
    for length in range(3, 80):
        x = rng.integers(-2, 3, (20, length))
        parts = lcd(x)
        np.testing.assert_allclose(parts.sum(axis=1), x, atol=1e-12)
        assert np.abs(parts).max() < 20


@pytest.mark.parametrize("phase", range(5))
def test_recovers_an_am_fm_mixture_up_to_its_ends(phase):
    turn = 2 * np.pi * TIME
    fast = (1 + 0.5 * np.cos(5 * turn + phase)) * np.cos(200 * turn + 2 * np.sin(7 * turn) + phase)
    slow = np.sin(30 * turn + 2 * phase)
    parts = lcd(fast + slow)
    assert error(parts[0], fast) < 0.025
    assert error(parts[1], slow) < 0.08
    assert error(parts[0, 300:-300], fast[300:-300]) < 0.01
    assert error(parts[1, 300:-300], slow[300:-300]) < 0.01


def test_away_from_the_ends_it_equals_sifting_with_scipys_spline():
    x = np.sin(600 * TIME) + 0.8 * np.sin(130 * TIME)
    isc, settled = x.copy(), False
    while not settled:
        t = np.flatnonzero(np.diff(np.sign(np.diff(isc)))) + 1
        line = isc[t[:-2]] + (t[1:-1] - t[:-2]) / (t[2:] - t[:-2]) * (isc[t[2:]] - isc[t[:-2]])
        baseline = CubicSpline(t[1:-1], (line + isc[t[1:-1]]) / 2)(np.arange(len(x)).clip(t[1], t[-2]))
        settled = np.sum(baseline**2) < 0.01 * np.sum(isc**2)
        isc -= baseline
    np.testing.assert_allclose(lcd(x, 1)[0, 600:-600], isc[600:-600], atol=1e-9)


def test_a_plateau_is_one_extremum_at_its_middle():
    wave = np.tile([0, 1, 2, 2, 2, 1, 0, -1, -2, -2, -2, -1], 20).astype(float)
    np.testing.assert_allclose(lcd(wave + 5, 1), [wave, np.full(len(wave), 5)], atol=1e-12)


def test_takes_any_leading_shape_and_type():
    x = np.round(100 * NOISE[:4000]).reshape(2, 4, 500)
    assert lcd(x.astype(np.int16), 3).shape == (2, 4, 4, 500)
    np.testing.assert_array_equal(lcd(x.astype(np.float32))[1, 2], lcd(x[1, 2].tolist()))


@pytest.mark.parametrize(("x", "count", "message"), [([1, np.inf, 2], 5, "NaN"), ([1], 5, "short"), (NOISE, 0, "1 to")])
def test_bad_input_is_named(x, count, message):
    with pytest.raises(InputError, match=message):
        lcd(x, count)


@pytest.mark.parametrize("rule", Rule)
def test_denoising_brings_a_signal_nearer_the_truth(rule):
    clean = 3 * np.sin(40 * TIME)
    assert error(denoise(clean + NOISE[:-1], Denoising("sym8", 5, rule)), clean) < error(clean + NOISE[:-1], clean) / 3
    np.testing.assert_allclose(denoise(np.zeros(101), Denoising(rule=rule)), np.zeros(101))


def test_the_universal_soft_rule_equals_pywavelets():
    x = NOISE * (1 + 5 * (np.arange(len(NOISE)) % 200 < 9))
    coarsest, *details = pywt.wavedec(x, "db4", level=3)
    threshold = np.median(np.abs(details[-1])) / 0.6745 * np.sqrt(2 * np.log(len(x)))
    expected = pywt.waverec([coarsest, *(pywt.threshold(detail, threshold) for detail in details)], "db4")
    np.testing.assert_allclose(denoise(x, Denoising("db4", 3, Rule.UNIVERSAL_SOFT)), expected[: len(x)], atol=1e-12)


@pytest.mark.parametrize("fs_hz", [48_000, 51_200, 44_100, 12_800])
def test_resampling_keeps_the_band_and_removes_what_would_alias(fs_hz):
    def tones(time_s):
        return 7 + np.sin(2 * np.pi * 333 * time_s) + np.sin(2 * np.pi * 5100 * time_s)

    time_s = np.arange(fs_hz) / fs_hz
    signal = tones(time_s) + np.sin(2 * np.pi * 6390 * time_s)
    starts = np.array([500, 900, 7000])
    rows = resampled_stretches(signal, fs_hz, 12_000, starts, 1000)
    np.testing.assert_allclose(rows, tones((starts[:, None] + np.arange(1000)) / 12_000), atol=0.02)
    whole = resampled_length(fs_hz, fs_hz, 12_000)
    assert resampled_stretches(signal, fs_hz, 12_000, np.array([0]), whole).shape == (1, 12_000)


def test_a_stretch_past_the_end_is_moved_back():
    recording = run(OUTER)
    found = decompose(recording, Denoising(), start_s=99)
    np.testing.assert_array_equal(found.raw, recording.samples[-4096:])
    np.testing.assert_allclose(found.parts.sum(axis=0), found.denoised, atol=1e-12)
    assert found.times_s[-1] == pytest.approx(recording.duration_s - 1 / recording.fs_hz)
    assert found.entropies.shape == (5, 12)
    assert 0.5 < found.variance_kept < 1
