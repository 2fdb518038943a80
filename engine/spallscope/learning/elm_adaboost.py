"""Extreme learning machines (ELMs), boosted by SAMME, the many-class AdaBoost."""

import math
from dataclasses import dataclass

import numpy as np

from spallscope.arrays import Floats, Integers, read_only
from spallscope.dsp.kernel import kernel_input, reordering_kernel, whole_number
from spallscope.errors import InputError
from spallscope.learning.cholesky import factor_scatter, solve_lower
from spallscope.progress import SILENT, Progress
from spallscope.units import require_positive

ACTIVATIONS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class BoostSettings:
    neurons: int = 20
    rounds: int = 20
    ridge: float = 0.01

    def __post_init__(self) -> None:
        whole_number(self.neurons, "number of neurons", 1, 500)
        whole_number(self.rounds, "number of boosting rounds", 1, 500)
        require_positive(self.ridge, "ridge")


@dataclass(frozen=True, eq=False)
class BoostedElm:
    hidden: Floats  # (rounds, neurons, features + 1): weights on the raw features, then the bias
    output: Floats  # (rounds, classes, neurons)
    say: Floats  # (rounds,): each ELM's weight in the vote; 0 for one that did no better than chance

    def predict(self, features: Floats) -> Integers:
        return self.predict_by_round(features)[-1]

    def predict_by_round(self, features: Floats) -> Integers:
        """(rounds, samples): the class that leads the vote after each round."""
        columns = _with_bias(features)
        votes = np.zeros((self.output.shape[1], len(features)))
        leading = np.empty((len(self.say), len(features)), np.int64)
        for rounds in _batches(self.hidden, len(features)):
            choices = (self.output[rounds] @ np.tanh(self.hidden[rounds] @ columns)).argmax(axis=1)
            cast = (choices[:, None] == np.arange(len(votes))[:, None]) * self.say[rounds, None, None]
            running = votes + cast.cumsum(axis=0)
            votes, leading[rounds] = running[-1], running.argmax(axis=1)
        return leading


def boost_elms(
    features: Floats,
    classes: Integers,
    settings: BoostSettings,
    seed: int = 0,
    progress: Progress = SILENT,
    *,
    scales: Floats | None = None,
) -> BoostedElm:
    """Learn classes numbered from 0. Each class starts with the same total weight, however many rows it has.

    Features are divided by `scales`, or by their standard deviations.
    """
    table, classes = kernel_input(features, "features"), np.array(classes, dtype=np.int64)
    sizes = np.bincount(classes)
    if table.ndim != 2 or len(table) != len(classes) or np.count_nonzero(sizes) < 2:
        raise InputError("Boosting needs a row of features for each label, and at least two classes.")
    count = table.shape[1]
    hidden = np.random.default_rng(seed).uniform(-1, 1, (settings.rounds, settings.neurons, count + 1))
    # Standardising is folded into the weights. Their size keeps tanh from saturating, however many features there are.
    columns = _with_bias(table)
    mean = columns[:-1].mean(axis=1)
    spread = np.sqrt(np.square(columns[:-1] - mean[:, None]).mean(axis=1)) if scales is None else scales
    hidden[..., :-1] *= math.sqrt(3 / count) / np.where(spread > 1e-12 * np.abs(mean), spread, np.inf)
    hidden[..., -1] -= hidden[..., :-1] @ mean
    weights = 1 / sizes[classes]
    output, say = np.empty((settings.rounds, len(sizes), settings.neurons)), np.empty(settings.rounds)
    for rounds in _batches(hidden, len(table)):
        progress.check()
        activations = (hidden[rounds].reshape(-1, count + 1) @ columns).reshape(-1, settings.neurons, len(table))
        _boost(
            np.tanh(activations, out=activations), classes, float(settings.ridge), weights, output[rounds], say[rounds]
        )
    return BoostedElm(read_only(hidden), read_only(output), read_only(say))


def _with_bias(features: Floats) -> Floats:
    columns = np.ones((features.shape[1] + 1, len(features)))
    columns[:-1] = features.T
    return columns


def _batches(hidden: Floats, samples: int) -> list[slice]:
    step = max(1, ACTIVATIONS_AT_ONCE // (hidden.shape[1] * samples))
    return [slice(first, first + step) for first in range(0, len(hidden), step)]


@reordering_kernel
def _boost(activations: Floats, classes: Integers, ridge: float, weights: Floats, output: Floats, say: Floats) -> None:
    _, neurons, samples = activations.shape
    count = output.shape[1]
    lower, solved, scores = np.empty((neurons, neurons)), np.empty((neurons, count)), np.empty((count, samples))
    own, wrong = np.empty(samples), np.empty(samples, np.bool_)
    for turn in range(len(activations)):
        hidden, readout, total = activations[turn], output[turn], 0.0
        for sample in range(samples):
            total += weights[sample]
        for sample in range(samples):
            weights[sample] *= samples / total
        factor_scatter(hidden, weights, ridge, lower)
        for label in range(count):  # (HᵀDH + λI) B = HᵀDT, where T is 1 for a sample's class and 0 for the rest
            score = scores[label]
            for sample in range(samples):
                score[sample] = weights[sample] * (classes[sample] == label)
            for neuron in range(neurons):
                total = 0.0
                for sample in range(samples):
                    total += score[sample] * hidden[neuron, sample]
                solved[neuron, label] = total
        solve_lower(lower, solved)
        for label in range(count):
            score = scores[label]
            for sample in range(samples):
                score[sample] = 0.0
            for neuron in range(neurons - 1, -1, -1):
                total = solved[neuron, label]
                for later in range(neuron + 1, neurons):
                    total -= lower[later, neuron] * readout[label, later]
                total = readout[label, neuron] = total / lower[neuron, neuron]
                for sample in range(samples):
                    score[sample] += total * hidden[neuron, sample]
        for sample in range(samples):
            own[sample], wrong[sample] = scores[classes[sample], sample], False
        for label in range(count):
            for sample in range(samples):
                wrong[sample] |= (scores[label, sample] >= own[sample]) & (classes[sample] != label)
        error = 0.0
        for sample in range(samples):
            error += weights[sample] * wrong[sample]
        error = max(error, 0.5) / samples  # no error at all is usual, and would earn an infinite say
        odds = max((1 - error) / error * (count - 1), 1.0)
        say[turn] = math.log(odds)
        for sample in range(samples):
            if wrong[sample]:
                weights[sample] *= odds
