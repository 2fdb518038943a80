"""The depth of lines, the families that they make, and a family's true fundamental."""

from dataclasses import replace

import numpy as np
import pytest

from spallscope.dsp.envelope import Envelopes
from spallscope.dsp.families import HARMONICS, deepest_family, family_at, rates_between, with_shared_lines
from spallscope.dsp.fundamental import gap_fill, is_steady, slower_family
from spallscope.dsp.modulation import band_spectra, modulation_of
from tests.engine.diagnosis.signals import FS_HZ, clock, noise
from tests.engine.diagnosis.spectra import comb, long_comb, spectrum

NOISE_ENERGY = (noise(4) ** 2 + noise(4, seed=1) ** 2) / 2


def spectra_of(energy, band_hz=(3000.0, 5000.0)):
    level = Envelopes(np.array([band_hz]), (energy / energy.mean())[None].astype(np.float32), 1 / FS_HZ, True)
    return modulation_of([band_spectra(level, 0.25, 1000, 30)], 0.25, 30)


def wave(hz):
    return np.cos(2 * np.pi * hz * clock(4))


def fills(lines, rate_hz, sidebands_hz=()):
    modulation = spectrum(lines)
    return gap_fill(modulation, family_at(modulation, rate_hz, 0), sidebands_hz)


@pytest.mark.parametrize("hz", [107.0, 107.1, 641.37])
def test_a_known_modulation_has_its_depth(hz):
    modulation = spectra_of(NOISE_ENERGY * (1 + 0.6 * wave(hz)))
    assert modulation.depths(np.array([hz]), 0) == pytest.approx(0.56, abs=0.05)  # a lower bound
    assert modulation.peak(hz, 0)[0] == pytest.approx(hz, abs=0.05)


def test_sharp_impacts_have_their_share_of_the_energy():
    energy = 0.6 * NOISE_ENERGY + 0.4 * 120 * (np.arange(len(NOISE_ENERGY)) % 120 == 0)
    family = deepest_family(spectra_of(energy), rates_between(70, 130))
    assert (family.hz, family.score, family.evenness) == pytest.approx((100, 0.4, 1), abs=0.06)


def test_noise_has_almost_no_depth_and_no_lines():
    modulation = spectra_of(NOISE_ENERGY)
    assert (modulation.depth > 0).mean() < 0.1
    assert deepest_family(modulation, rates_between(50, 240)).score == 0


def test_a_low_band_full_of_tones_counts_for_less():
    low, high = (spectra_of(1 + 0.6 * wave(107), band) for band in ((100.0, 700.0), (3000.0, 5000.0)))
    assert low.depth.max() < 0.7 * high.depth.max()


def test_a_line_that_is_taken_leaves_neither_depth_nor_skirts():
    modulation = spectra_of(NOISE_ENERGY * 0.02 + 1 + 0.9 * wave(107.1)).without(np.array([107.1]), 0.0)
    assert modulation.depths(np.linspace(106.5, 107.7, 13), 0).max() < 0.07


def test_a_taken_line_does_not_borrow_its_neighbours_depth():
    assert spectrum([(800.8, 1.0)]).without(np.array([800.0]), 0.4).depths(np.array([800.0]), 0) == 0


def test_only_unexplained_lines_beyond_the_slowest_crowd_a_spectrum():
    modulation = spectrum([(3.0, 5.0), (200.0, 0.5), (300.0, 0.25), (450.0, 2.0)])
    assert modulation.without(np.array([450.0]), 0.0).crowding == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize(("harmonics", "counts"), [((1,), False), ((2, 4), False), ((1, 3), True), ((2, 3), True)])
def test_which_lines_vouch_for_a_rate(harmonics, counts):
    assert bool(family_at(spectrum(comb(107, 0.4, harmonics)), 107, 0).score) == counts


def test_a_comb_beats_a_taller_line_and_its_own_half():
    assert deepest_family(spectrum([*comb(107, 0.1), (171, 2.0)]), rates_between(80, 200)).hz == pytest.approx(
        107, abs=0.1
    )
    assert deepest_family(spectrum(comb(107, 0.3, (1, 2))), rates_between(40, 200)).hz == pytest.approx(107, abs=0.1)


def test_a_comb_needs_its_first_line_unless_that_is_taken():
    modulation, rates_hz = spectrum(comb(107, 0.4, (2, 3, 4)) + comb(131, 0.1)), rates_between(100, 140)
    assert deepest_family(modulation, rates_hz).hz == pytest.approx(131, abs=0.1)
    assert deepest_family(modulation.without(np.array([107.0]), 0.3), rates_hz).hz == pytest.approx(107, abs=0.1)


def test_a_harmonic_under_another_line_is_as_deep_as_the_weakest():
    whole = spectrum([*comb(107, 0.2), (214, 1.0)])
    rest = whole.without(np.array([214.0]), 0.5)
    assert with_shared_lines(family_at(rest, 107, 0), rest, whole).depths == pytest.approx(
        [0.4] * len(HARMONICS), abs=0.01
    )


@pytest.mark.parametrize("slower", [2, 6, 13, 37])
def test_every_nth_line_of_an_even_comb_leads_to_its_fundamental(slower):
    rate_hz = 106.3 / slower
    modulation = spectrum(long_comb(rate_hz, 0.3))
    family = family_at(modulation, 106.3, 0)
    filled = gap_fill(modulation, family)
    assert (max(filled), filled[slower]) == (slower, pytest.approx(1, abs=0.05))
    rough = replace(family, hz=106.4)
    assert slower_family(modulation, rough, slower, 1.0).hz == pytest.approx(rate_hz, rel=0.0005)


def test_a_slow_comb_whose_first_lines_are_lost_keeps_the_depth_of_the_rest():
    modulation = spectrum(comb(8.2, 0.3, range(6, 100)))
    assert slower_family(modulation, family_at(modulation, 13 * 8.2, 0), 13, 1.0).score == pytest.approx(0.3, abs=0.01)


def test_what_does_not_fill_a_combs_gaps():
    own = comb(106.3, 0.3)
    assert fills(own, 106.3) == {}
    assert fills(own + long_comb(106.3 / 7, 0.05), 106.3) == {}
    assert fills(own + long_comb(0.2, 0.15), 106.3) == {}
    sixths = [n for n in range(1, 24) if n % 2 and n % 3]
    assert fills(own + comb(106.3 / 6, 0.3, sixths), 106.3) == {}


def test_sidebands_and_taken_lines_are_no_slower_comb():
    lines = comb(90.0, 0.3, sidebands_hz=30.0, sidebands=0.8)
    assert set(fills(lines, 90.0)) == {3}
    assert fills(lines, 90.0, [30.0]) == {}
    rest = spectrum(lines).without(np.array([hz for hz, _ in lines if hz % 90]), 0.5)
    assert gap_fill(rest, family_at(rest, 90.0, 0)) == {}


def test_lines_halfway_are_a_slower_comb_even_at_the_sidebands_spacing():
    assert set(fills(long_comb(30.0, 0.3), 60.0, [30.0])) == {2}


def test_only_a_comb_that_reaches_far_is_steady():
    for lines, steady in ((long_comb(11.7, 0.3), True), (comb(11.7, 0.3, range(1, 20)), False)):
        modulation = spectrum(lines)
        assert is_steady(modulation, family_at(modulation, 11.7, 0)) == steady


def test_a_line_just_above_the_noise_is_not_clear():
    assert [line.harmonic for line in family_at(spectrum([(107, 0.5), (214, 0.0035)]), 107, 0).lines] == [1]


def test_gaps_that_lie_on_taken_lines_do_not_count_against_a_slower_comb():
    rest = spectrum(long_comb(15.0, 0.3)).without(np.array([15.0, 45, 75, 135, 165, 225, 255]), 0.0)
    assert 5 in gap_fill(rest.without(np.array([30.0, 60, 90]), 0.0), family_at(spectrum(comb(75, 0.3)), 75, 0))


def test_the_band_to_show_is_wide_and_clear_of_the_rotors_tones():
    bands_hz = np.array([[0, 6000], [0, 3000], [1500, 4500], [3000, 6000], [4000, 4400]])
    modulation = replace(spectrum([]), bands_hz=bands_hz, variances=np.array([5, 6, 1, 2, 9]))
    assert modulation.liveliest_wide_band_hz == (3000, 6000)
