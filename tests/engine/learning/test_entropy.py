import math

import numpy as np
import ordpy
import pytest

from spallscope import multiscale_permutation_entropy as mpe
from spallscope.errors import Cancelled, InputError
from spallscope.progress import Progress

RNG = np.random.default_rng(0)
# Multiples of a step that is no binary fraction: ties abound, and rounding decides those of the means.
QUANTISED = np.round(3 * RNG.standard_normal(3001)) * 0.0137


def coarse(x, scales):
    return [x[: len(x) // s * s].reshape(-1, s).mean(1) for s in range(1, scales + 1)]


def by_sorting(x, m, delay=1):
    patterns = np.lib.stride_tricks.sliding_window_view(x, (m - 1) * delay + 1)[:, ::delay].argsort(kind="stable")
    shares = np.unique(patterns @ m ** np.arange(m), return_counts=True)[1] / len(patterns)
    return -np.sum(shares * np.log(shares)) / math.log(math.factorial(m))


def test_equals_antropy_with_ties_and_delays(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("numba.config.DISABLE_JIT", True)  # its import would compile functions that are not used here
        import antropy

    for m in range(3, 9):
        for delay in (1, 2, 5):
            expected = [antropy.perm_entropy(series, m, delay, normalize=True) for series in coarse(QUANTISED, 12)]
            np.testing.assert_allclose(mpe(QUANTISED, m, 12, delay), expected, atol=1e-10, rtol=0)


@pytest.mark.parametrize("m", range(3, 9))
@pytest.mark.parametrize("delay", [1, 3])
def test_equals_ordpy(m, delay):
    x = np.round(3 * np.random.default_rng(m).standard_normal(600)) / 4
    expected = [ordpy.permutation_entropy(series, dx=m, taux=delay) for series in coarse(x, 4)]
    np.testing.assert_allclose(mpe(x, m, 4, delay), expected, atol=1e-10, rtol=0)


def test_every_scale_breaks_ties_as_numpy_does():
    expected = [by_sorting(series, 3) for series in coarse(QUANTISED, 128)]
    np.testing.assert_allclose(mpe(QUANTISED, 3, 128), expected, atol=1e-10, rtol=0)


@pytest.mark.parametrize(("m", "samples"), [(2, 500), (9, 500), (10, 500), (3, 40_000), (8, 40_000), (6, 12)])
def test_extremes_of_dimension_and_length(m, samples):
    x = np.random.default_rng(m).standard_normal(samples)
    np.testing.assert_allclose(mpe(x, m, 2), [by_sorting(series, m) for series in coarse(x, 2)], atol=1e-10, rtol=0)


def test_takes_any_leading_shape_type_and_layout():
    x = np.random.default_rng(1).integers(-50, 50, (2, 3, 400))
    expected = np.array([[mpe(row.astype(float)) for row in block] for block in x])
    for given in (x, x.astype(np.int8), x.astype(np.float32), x.astype(">f8"), x.tolist(), np.asfortranarray(x)):
        np.testing.assert_array_equal(mpe(given), expected)
    assert mpe(np.empty((0, 400))).shape == (0, 12)


def test_a_constant_or_monotonic_signal_has_no_entropy():
    np.testing.assert_allclose(mpe([np.ones(500), np.arange(500), -np.arange(500)]), 0, atol=1e-12)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([0.0] * 99 + [np.nan], {}, "NaN .* index 99"),
        (np.arange(71), {}, "needs 72 samples, not 71"),
        ([], {}, "too short"),
        (3.0, {}, "array of real numbers"),
        (np.ones(100, complex), {}, "real numbers"),
        ([[1, 2], [3]], {}, "same length"),
        (QUANTISED, {"m": 1}, "from 2 to 10"),
        (QUANTISED, {"m": 3.5}, "whole number"),
        (QUANTISED, {"scales": 0}, "number of scales"),
        (QUANTISED, {"delay": 0}, "delay"),
    ],
)
def test_bad_input_is_named(x, options, message):
    with pytest.raises(InputError, match=message):
        mpe(x, **options)


def test_can_be_cancelled():
    with pytest.raises(Cancelled):
        mpe(QUANTISED, progress=Progress(is_cancelled=lambda: True))
