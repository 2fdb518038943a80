"""Fuzzy c-means with a fuzzifier of 2, from several well-spread starts."""

import numpy as np

from spallscope.arrays import Floats
from spallscope.dsp.kernel import reordering_kernel

MOST_ITERATIONS = 100
SETTLED = 1e-4  # the objective's relative fall in one iteration
TOUCHING = 1e-30  # keeps a sample that lies on a centre finite


def fuzzy_c_means(columns: Floats, clusters: int, starts: int, rng: np.random.Generator) -> Floats:
    """The memberships (clusters, samples) of the best start. `columns` is (features, samples), of order one."""
    best, least = np.empty((0, 0)), np.inf
    for chances in rng.random((starts, clusters)):
        memberships = np.empty((clusters, columns.shape[1]))
        objective = _descend(columns, chances, memberships)
        if objective < least:
            best, least = memberships, objective
    return best


@reordering_kernel
def weighted_centre(columns: Floats, memberships: Floats, weights: Floats, centre: Floats) -> None:
    """Write one cluster's weights (its squared memberships, summing to 1) and its centre."""
    total = 0.0
    for sample in range(len(weights)):
        weights[sample] = memberships[sample] * memberships[sample] + 1e-200  # an empty cluster spans all the data
        total += weights[sample]
    total = 1 / total
    for sample in range(len(weights)):
        weights[sample] *= total
    for feature in range(len(columns)):
        total = 0.0
        for sample in range(len(weights)):
            total += weights[sample] * columns[feature, sample]
        centre[feature] = total


@reordering_kernel
def _nearness(columns: Floats, centre: Floats, out: Floats) -> None:
    """One over each sample's squared distance."""
    for sample in range(len(out)):
        out[sample] = TOUCHING
    for feature in range(len(columns)):
        row, middle = columns[feature], centre[feature]
        for sample in range(len(out)):
            out[sample] += (row[sample] - middle) * (row[sample] - middle)
    for sample in range(len(out)):
        out[sample] = 1 / out[sample]


@reordering_kernel
def _descend(columns: Floats, chances: Floats, memberships: Floats) -> float:
    clusters, samples = memberships.shape
    centre, weights = np.empty(len(columns)), np.empty(samples)
    for sample in range(samples):
        weights[sample] = 1e100
    for cluster in range(clusters):  # k-means++: a sample far from every centre so far is likelier to be the next
        remaining = 0.0
        for sample in range(samples):
            remaining += weights[sample]
        remaining, chosen = remaining * chances[cluster], 0
        while chosen < samples - 1 and remaining >= weights[chosen]:
            remaining -= weights[chosen]
            chosen += 1
        for feature in range(len(columns)):
            centre[feature] = columns[feature, chosen]
        _nearness(columns, centre, memberships[cluster])
        for sample in range(samples):
            weights[sample] = min(weights[sample], 1 / memberships[cluster, sample])
    objective = previous = 1e300
    for iteration in range(MOST_ITERATIONS):
        for cluster in range(clusters if iteration else 0):
            weighted_centre(columns, memberships[cluster], weights, centre)
            _nearness(columns, centre, memberships[cluster])
        for sample in range(samples):
            weights[sample] = 0.0
        for cluster in range(clusters):
            for sample in range(samples):
                weights[sample] += memberships[cluster, sample]
        objective = 0.0
        for sample in range(samples):
            weights[sample] = 1 / weights[sample]
            objective += weights[sample]
        for cluster in range(clusters):
            for sample in range(samples):
                memberships[cluster, sample] *= weights[sample]
        if previous - objective <= SETTLED * objective:
            break
        previous = objective
    return objective
