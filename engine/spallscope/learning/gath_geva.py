"""Gath-Geva clustering: fuzzy clusters, each with its own size, shape and direction."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from spallscope.arrays import Floats, Integers, read_only
from spallscope.dsp.kernel import kernel_input, reordering_kernel, whole_number
from spallscope.errors import InputError
from spallscope.learning.cholesky import factor_scatter, solve_lower
from spallscope.learning.fuzzy_means import fuzzy_c_means, weighted_centre
from spallscope.progress import SILENT, Progress

RIDGE = 1e-6  # added to each covariance, as a share of each feature's variance
SETTLED = 1e-4  # the largest change of a membership in one iteration
MOST_ITERATIONS = 200
WORK_BETWEEN_CHECKS = 1e8  # multiplications


@dataclass(frozen=True, eq=False)
class Clusters:
    memberships: Floats  # (samples, clusters); each row sums to 1
    centres: Floats  # (clusters, features)
    covariances: Floats  # (clusters, features, features)
    log_likelihood: float  # of the standardised features, per sample, less a constant

    @property
    def assignments(self) -> Integers:
        return self.memberships.argmax(axis=1)

    @property
    def partition_coefficient(self) -> float:
        """PAC: 1 where every sample belongs to one cluster alone, and 1 / clusters where all are shared equally."""
        return float(np.mean(np.sum(self.memberships**2, axis=1)))


def gath_geva(
    features: ArrayLike,
    clusters: int = 4,
    *,
    start: ArrayLike | None = None,
    starts: int = 8,
    seed: int = 0,
    progress: Progress = SILENT,
) -> Clusters:
    """Cluster the rows of `features` (samples, features), with a fuzzifier of 2. A flat array is one feature.

    It begins from the memberships in `start` (samples, clusters), or else from the best of `starts` runs of fuzzy
    c-means.

    >>> gath_geva([[0, 0], [0, 1], [1, 0], [9, 9], [9, 8], [8, 9]], clusters=2).centres.round(2).max()
    np.float64(8.67)
    """
    table = kernel_input(features, "features")
    if table.ndim > 2 or table.size == 0:
        raise InputError("The features must be a table with a row for each sample.")
    table = table.reshape(len(table), -1)
    clusters = whole_number(clusters, "number of clusters", 1)
    if len(table) < clusters:
        raise InputError(f"{clusters} clusters need at least {clusters} samples, not {len(table)}.")
    mean = table.mean(axis=0)
    columns = np.ascontiguousarray((table - mean).T)
    spread = np.sqrt(np.einsum("ij,ij->i", columns, columns) / len(table))
    spread[spread <= 1e-12 * np.abs(mean)] = 1.0  # a constant feature
    standard = columns / spread[:, None]
    if start is None:
        rng = np.random.default_rng(seed)
        starts = whole_number(starts, "number of starts", 1)
        # Gath-Geva ignores the features' units, but c-means does not: try it with and without them.
        openings = [fuzzy_c_means(standard, clusters, (starts + 1) // 2, rng)]
        if starts > 1:
            progress.check()
            openings.append(fuzzy_c_means(columns / spread.max(), clusters, starts // 2, rng))
    else:
        openings = [np.array(kernel_input(start, "start").T, order="C")]
        if openings[0].shape != (clusters, len(table)) or openings[0].min() < 0:
            raise InputError("The start must hold a membership of zero or more for each sample and cluster.")
    results = [_refine(standard, opening, progress) for opening in openings]
    _, likelihood, memberships, centres, factors = max(results, key=lambda result: result[:2])
    factors *= spread[:, None]
    return Clusters(
        read_only(memberships.T), read_only(centres * spread + mean), read_only(factors @ factors.mT), likelihood
    )


def _refine(columns: Floats, memberships: Floats, progress: Progress) -> tuple[bool, float, Floats, Floats, Floats]:
    """Iterate until settled. The first two results rank it among other starts."""
    features, clusters = len(columns), len(memberships)
    centres, factors = np.empty((clusters, features)), np.zeros((clusters, features, features))
    batch = int(min(max(WORK_BETWEEN_CHECKS / (columns.size * features * clusters), 1), MOST_ITERATIONS))
    for _ in range(0, MOST_ITERATIONS, batch):
        progress.check()
        change, likelihood = _iterate(columns, batch, memberships, centres, factors)
        if change < SETTLED:
            break
    # A cluster with too few members to span the features is flat, and its likelihood is the ridge's doing.
    return bool(memberships.sum(axis=1).min() > features), likelihood, memberships, centres, factors


@reordering_kernel
def _iterate(
    columns: Floats, iterations: int, memberships: Floats, centres: Floats, factors: Floats
) -> tuple[float, float]:
    clusters, samples = memberships.shape
    offsets, weights, scores = np.empty(columns.shape), np.empty(samples), np.empty(memberships.shape)
    change = likelihood = 0.0
    for _ in range(iterations):
        for cluster in range(clusters):
            weighted_centre(columns, memberships[cluster], weights, centres[cluster])
            for feature in range(len(columns)):
                middle = centres[cluster, feature]
                for sample in range(samples):
                    offsets[feature, sample] = columns[feature, sample] - middle
            prior = 1e-100
            for sample in range(samples):
                prior += memberships[cluster, sample]
            height = math.log(prior / samples) - factor_scatter(offsets, weights, RIDGE, factors[cluster])
            solve_lower(factors[cluster], offsets)
            score = scores[cluster]  # minus the log of Gath and Geva's distance
            for sample in range(samples):
                score[sample] = height
            for feature in range(len(columns)):
                for sample in range(samples):
                    score[sample] -= 0.5 * offsets[feature, sample] * offsets[feature, sample]
        change = likelihood = 0.0
        for sample in range(samples):
            top, total = scores[0, sample], 0.0
            for cluster in range(clusters):
                top = max(top, scores[cluster, sample])
            for cluster in range(clusters):
                # The floor keeps squared memberships out of the slow subnormal range.
                scores[cluster, sample] = math.exp(max(scores[cluster, sample] - top, -100.0))
                total += scores[cluster, sample]
            likelihood += top + math.log(total)
            for cluster in range(clusters):
                membership = scores[cluster, sample] / total
                change = max(change, abs(membership - memberships[cluster, sample]))
                memberships[cluster, sample] = membership
        if change < SETTLED:
            break
    return change, likelihood / samples
