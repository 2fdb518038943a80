"""Single impacts: their share of a band's energy, and the time that they keep."""

import numpy as np
import pytest

from spallscope.dsp.envelope import Envelopes
from spallscope.dsp.impacts import find_impacts, without_cycle
from spallscope.faults.recurrence import recurring_part
from tests.engine.diagnosis.signals import CAGE, ELEMENT, FS_HZ, OUTER, RATES_HZ, SHAFT_HZ, clock, noise
from tests.engine.diagnosis.spectra import MEASURED, at_random, explained, impacts_at, in_bursts, in_pairs

BACKGROUND = (noise(4) ** 2 + noise(4, seed=1) ** 2) / 2


def envelopes(times_s=(), height=100.0, background=BACKGROUND):
    places = np.round(np.asarray(times_s) * FS_HZ).astype(int)
    energy = background + np.bincount(places, np.broadcast_to(height, places.shape), len(background))
    return Envelopes(np.array([[2000.0, 4000.0]]), (energy / energy.mean())[None].astype(np.float32), 1 / FS_HZ, True)


def share(level):
    return find_impacts([level], SHAFT_HZ).share


def test_impacts_are_counted_and_their_share_is_a_lower_bound():
    impacts = find_impacts([envelopes(np.arange(200) / 51)], SHAFT_HZ)
    true_share = 200 * 100 / (200 * 100 + len(BACKGROUND))
    assert impacts.count == 200
    assert 0.8 * true_share < impacts.share < 0.95 * true_share


def test_noise_a_few_knocks_and_a_rising_level_are_no_impacts():
    assert share(envelopes()) == 0
    assert share(envelopes([0.5, 0.5001, 1.5, 1.5001, 2.5], 5000)) == 0
    assert share(envelopes(background=BACKGROUND * np.where(clock(4) > 2.9, 30, 1))) == 0


def test_a_few_giants_do_not_swell_the_share():
    heights = np.where(np.arange(30) < 3, 20_000, 40)
    assert share(envelopes(at_random(30), heights)) < 0.05


def test_what_repeats_exactly_is_levelled_and_the_rest_stays():
    steady, stray = np.arange(0.01, 4, 0.1), at_random(60)
    assert share(without_cycle(envelopes(steady, 400), 10)) == 0
    assert share(without_cycle(envelopes(np.append(steady, stray), 400), 10)) == pytest.approx(
        share(envelopes(stray, 400)), rel=0.3
    )
    few = envelopes([0.5, 2.5])
    assert without_cycle(few, 0.5) is few


@pytest.mark.parametrize("rate_hz", [97.3, 139.1])
def test_pairs_of_impacts_recur_at_their_spacing(rate_hz):
    found_hz, match = impacts_at(in_pairs(rate_hz), 0.3).recurrence(1.05 * rate_hz)
    assert found_hz == pytest.approx(rate_hz, rel=0.003)
    assert match == pytest.approx(0.5, abs=0.1)  # half of them have a successor


def test_random_impacts_a_faster_beat_and_too_few_cycles_do_not_recur():
    assert impacts_at(at_random(), 0.3).recurrence(107)[1] < 0.1
    assert impacts_at(np.arange(0, 3.9, 1 / 214), 0.3).recurrence(107)[1] < 0.1
    assert impacts_at([0.2, 1.4, 2.6, 3.8], 0.3).recurrence(1 / 1.2)[1] == 0


def timed(times_s, frequent=True, shaft=MEASURED, count=None):
    parts = explained([], shaft).own_parts
    found = recurring_part(impacts_at(times_s, 0.3, count), parts, frequent=frequent)
    return found and (found.part.part, found.by_cage)


def test_an_elements_strikes_always_count_but_a_races_and_a_cages_only_if_frequent():
    assert timed(in_pairs(RATES_HZ[ELEMENT]), frequent=False) == (ELEMENT, False)
    for times_s, expected in (
        (in_pairs(RATES_HZ[OUTER]), (OUTER, False)),
        (in_bursts(RATES_HZ[CAGE]), (ELEMENT, True)),
    ):
        assert timed(times_s) == expected
        assert timed(times_s, frequent=False) is None


@pytest.mark.parametrize(
    ("times_s", "options"),
    [
        pytest.param(in_pairs(RATES_HZ[ELEMENT]), {"shaft": None}, id="a guessed speed"),
        pytest.param(in_pairs(RATES_HZ[ELEMENT]), {"count": 2000}, id="more impacts than strikes"),
        pytest.param(in_pairs(0.87 * RATES_HZ[ELEMENT]), {}, id="off the rate"),
        pytest.param(np.append(in_pairs(RATES_HZ[ELEMENT], 1), [2.9, 3.3, 3.77]), {"frequent": False}, id="a handful"),
        pytest.param(np.append(in_pairs(RATES_HZ[OUTER], 40), at_random(150)), {}, id="a race that is seldom on time"),
    ],
)
def test_timing_that_names_no_part(times_s, options):
    assert timed(times_s, **options) is None


def test_timing_names_no_cage():
    assert timed(np.arange(0, 3.9, 1 / RATES_HZ[CAGE])) != (CAGE, False)


def test_a_regular_race_is_not_taken_for_bursts_at_the_cages_rate():
    race_s = np.arange(0, 3.9, 1 / RATES_HZ[OUTER])
    loaded = race_s[np.arange(len(race_s)) % 9 < 2]
    assert timed(loaded) == (OUTER, False)


def test_any_rate_can_be_timed_however_few_samples_its_period_has():
    impacts = impacts_at(at_random(), 0.3)
    assert all(0 <= impacts.recurrence(FS_HZ / period)[1] <= 1 for period in np.arange(1, 12, 0.05))
