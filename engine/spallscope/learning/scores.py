"""How well predictions and clusters agree with the labels."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from spallscope.arrays import Floats, Integers, read_only


@dataclass(frozen=True, eq=False)
class Score:
    """On held-out data. Accuracy is balanced: the mean over states of the share that was named rightly."""

    confusion: Integers  # windows; a row for each true state and a column for each answer
    recording_accuracy: float  # of the majority answer for each held-out recording or stretch

    @property
    def recalls(self) -> Floats:
        return np.diag(self.confusion) / self.confusion.sum(axis=1)

    @property
    def accuracy(self) -> float:
        return float(self.recalls.mean())


def score(truth: Integers, answers: Integers, groups: Integers) -> Score:
    """Classes are numbered from 0, and `groups` numbers the windows that vote together."""
    classes = int(truth.max()) + 1
    _, first, numbers = np.unique(groups, return_index=True, return_inverse=True)
    majorities = tally(numbers, answers, len(first), classes).argmax(axis=1)
    return Score(read_only(tally(truth, answers, classes, classes)), balanced_accuracy(truth[first], majorities))


def tally(rows: Integers, columns: Integers, height: int, width: int) -> Integers:
    return np.bincount(rows * width + columns, minlength=height * width).reshape(height, width)


def balanced_accuracy(truth: Integers, answers: Integers) -> float:
    sizes = np.bincount(truth)
    return float(np.mean(np.bincount(truth, truth == answers)[sizes > 0] / sizes[sizes > 0]))


def match_clusters(counts: Integers) -> Integers:
    """Each cluster's class, from their counts (clusters, classes), such that most is named rightly.

    No class takes two clusters while another has none. With five classes at most, trying every assignment is
    quicker than importing a solver.
    """
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    clusters, classes = shares.shape
    if clusters < classes:
        options = np.array(list(permutations(range(classes), clusters)))
        return options[shares[np.arange(clusters), options].sum(axis=1).argmax()]
    options = np.array(list(permutations(range(clusters), classes)))
    matched = shares.argmax(axis=1)
    matched[options[shares[options, np.arange(classes)].sum(axis=1).argmax()]] = np.arange(classes)
    return matched


def partition_entropy(counts: Integers) -> float:
    """PAE, in bits: the entropy of the true labels within a cluster, 0 where no cluster mixes states."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return abs(float(np.sum(counts * np.log2(np.where(counts > 0, shares, 1))) / counts.sum()))


def closeness(features: Floats, centre: Floats) -> Floats:
    """Euclidean closeness of features that lie between 0 and 1: 1 on the centre, 0 at the opposite corner."""
    return 1 - np.sqrt(np.mean((features - centre) ** 2, axis=-1))
