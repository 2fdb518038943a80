"""Wang et al.'s classifier: tune the entropy, cluster it by Gath-Geva, and name the closest centre."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spallscope.arrays import Floats, Integers
from spallscope.learning.dataset import Dataset
from spallscope.learning.gath_geva import gath_geva
from spallscope.learning.landscape import (
    FIXED,
    Landscape,
    Objective,
    Parameters,
    separability_landscape,
    skewness_landscape,
)
from spallscope.learning.scores import balanced_accuracy, closeness, match_clusters, tally
from spallscope.learning.settings import TrainingSettings, Tuning
from spallscope.learning.swarm import fly
from spallscope.learning.windows import evenly
from spallscope.progress import Progress

SEARCH_WINDOWS, CENTRE_WINDOWS = 60, 200  # for each state


@dataclass(frozen=True, eq=False)
class StateCentres:
    """A centre for each state, with the m and L under which a window is compared with it."""

    classes: Integers
    parameters: tuple[Parameters, ...]
    centres: Floats

    def closeness(self, windows: Floats) -> Floats:
        """(windows, states). Every window is measured under every state's parameters, so no label is needed."""
        entropies = {parameters: parameters.entropy(windows) for parameters in set(self.parameters)}
        pairs = zip(self.parameters, self.centres, strict=True)
        return np.column_stack([closeness(entropies[parameters], centre) for parameters, centre in pairs])

    def predict(self, windows: Floats) -> Integers:
        return self.classes[self.closeness(windows).argmax(axis=1)]


def learn_centres(dataset: Dataset, rows: Integers, settings: TrainingSettings, progress: Progress) -> StateCentres:
    groups = dataset.by_class(rows)
    parameters = tune(dataset, rows, settings, progress)
    parameters = parameters if len(parameters) > 1 else parameters * len(groups)
    states = [
        dataset.entropy(own, evenly(group, CENTRE_WINDOWS), progress)
        for own, group in zip(parameters, groups, strict=True)
    ]
    classes = dataset.classes[[group[0] for group in groups]]
    return StateCentres(classes, parameters, labelled_centres(states, settings.seed, progress))


def labelled_centres(states: Sequence[Floats], seed: int, progress: Progress) -> Floats:
    """Each state's Gath-Geva centre, from the unsupervised start or the labels', whichever names more rightly."""
    features, count = np.concatenate(states), len(states)
    truth = np.repeat(np.arange(count), [len(state) for state in states])
    candidates = []
    for start in (None, np.eye(count)[truth]):
        clusters = gath_geva(features, count, start=start, seed=seed, progress=progress)
        matched = match_clusters(tally(clusters.assignments, truth, count, count))
        candidates.append(clusters.centres[np.argsort(matched)])
    return max(
        candidates, key=lambda centres: balanced_accuracy(truth, closeness(features[:, None], centres).argmax(1))
    )


def tune(dataset: Dataset, rows: Integers, settings: TrainingSettings, progress: Progress) -> tuple[Parameters, ...]:
    """One pair for all, or one for each state, found from these rows alone."""
    if settings.tuning is Tuning.FIXED:
        return (FIXED.within(dataset.length),)
    groups = dataset.by_class(rows)
    if settings.tuning is Tuning.PER_STATE and len(groups) > 1:
        landscapes = [opening_landscape(dataset, group, progress.muted()) for group in groups]
        return tuple(fly(landscape, settings.swarm, settings.seed).best for landscape in landscapes)
    landscape = shared_landscape(dataset, rows, settings.objective, progress)
    return (
        landscape.optimum if settings.tuning is Tuning.EXACT else fly(landscape, settings.swarm, settings.seed).best,
    )


def shared_landscape(dataset: Dataset, rows: Integers, objective: Objective, progress: Progress) -> Landscape:
    groups = dataset.by_class(rows)
    if objective is Objective.SKEWNESS or len(groups) < 2:
        return opening_landscape(dataset, rows, progress)
    return separability_landscape([dataset.windows[evenly(group, SEARCH_WINDOWS)] for group in groups], progress)


def opening_landscape(dataset: Dataset, rows: Integers, progress: Progress) -> Landscape:
    """The skewness fitness of each recording's first window among these rows."""
    _, first = np.unique(dataset.sources[rows], return_index=True)
    return skewness_landscape(dataset.windows[evenly(rows[first], SEARCH_WINDOWS)], progress)
