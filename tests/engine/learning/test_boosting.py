import numpy as np
import pytest

from spallscope.errors import InputError
from spallscope.learning.elm_adaboost import BoostSettings, boost_elms


def rings(seed, count=600):
    points = np.random.default_rng(seed).uniform(-1, 1, (count, 2))
    return points * (1, 1000) + (50, 0), np.digitize(np.hypot(*points.T), (0.55, 0.9))


def test_equals_samme_worked_out_with_numpy_on_the_same_hidden_layers():
    x, y = rings(0)
    machine = boost_elms(x, y, BoostSettings(neurons=5, rounds=12))
    weights, votes = 1 / np.bincount(y)[y], np.zeros((len(y), 3))
    for layer, output, say in zip(machine.hidden, machine.output, machine.say, strict=True):
        weights *= len(y) / weights.sum()
        h = np.tanh(x @ layer[:, :-1].T + layer[:, -1])
        expected = np.linalg.solve(h.T * weights @ h + 0.01 * np.eye(5), h.T * weights @ np.eye(3)[y])
        np.testing.assert_allclose(output.T, expected, rtol=1e-5, atol=1e-7)
        answers = (h @ expected).argmax(axis=1)
        error = weights[answers != y].sum() / len(y)
        assert say == pytest.approx(max(np.log((1 - error) / error) + np.log(2), 0))
        weights *= np.exp(say * (answers != y))
        votes[np.arange(len(y)), answers] += say
    np.testing.assert_array_equal(machine.predict(x), votes.argmax(axis=1))


def test_boosting_turns_weak_machines_into_a_strong_one():
    machine = boost_elms(*rings(0), BoostSettings(neurons=5, rounds=500))
    x, y = rings(1)
    accuracy = (machine.predict_by_round(x) == y).mean(axis=1)
    assert accuracy[-1] > 0.9 > accuracy[0] + 0.1


def test_a_faultless_machine_gets_a_finite_say_and_a_constant_feature_does_no_harm():
    y = np.repeat([0, 1], 10)
    x = np.column_stack([y, np.full(20, 0.3)])
    machine = boost_elms(x, y, BoostSettings())
    np.testing.assert_allclose(machine.say, np.log(39))
    np.testing.assert_array_equal(machine.predict(x), y)


def test_one_class_is_refused():
    with pytest.raises(InputError, match="two classes"):
        boost_elms(np.eye(3), np.zeros(3, int), BoostSettings())
