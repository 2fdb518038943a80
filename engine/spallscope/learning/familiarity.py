"""Whether a recording is like any that a model learnt from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from spallscope.arrays import Floats
from spallscope.condition import Condition
from spallscope.learning.dataset import Dataset
from spallscope.learning.signature import LENGTH, Signature, allowing_for_length
from spallscope.progress import Progress

LEAST_LIMIT = 2.25  # a bearing at another load lies about 1 from itself
HELD_OUT_MARGIN = 1.25


@dataclass(frozen=True, eq=False)
class Familiarity:
    states: dict[Condition, tuple[Signature, ...]]  # a signature for each recording
    limit: float

    def resembled(self, windows: Floats, samples: int) -> set[Condition]:
        """The states that have a recording like the one, so many samples long, that these windows came from."""
        independent = min(len(windows), samples / min(windows.shape[1], LENGTH))
        signature, limit = Signature.of(windows), allowing_for_length(self.limit, independent)
        return {state for state, known in self.states.items() if signature.distance_from(known) <= limit}


def learn_familiarity(dataset: Dataset, progress: Progress) -> Familiarity:
    """The limit takes in how far each recording lies from those of other bearings, where its state has others."""
    sources = dataset.used
    measured = [Signature.of(dataset.windows[dataset.sources == source]) for source in progress.each(sources)]
    labels = [dataset.examples[source].label for source in sources]
    bearings = [
        (label, dataset.examples[source].bearing or source) for label, source in zip(labels, sources, strict=True)
    ]
    signatures = []
    for signature, bearing in zip(measured, bearings, strict=True):
        kin = [other for other, its in zip(measured, bearings, strict=True) if its == bearing]
        signatures.append(Signature(signature.mean, Signature.pooled(kin).variance))
    distances = [
        signature.distance_from([other for other, its in zip(signatures, bearings, strict=True) if its != bearing])
        for signature, bearing in zip(signatures, bearings, strict=True)
        if any(its[0] is bearing[0] and its != bearing for its in bearings)
    ]
    states = {
        state: tuple(signature for signature, label in zip(signatures, labels, strict=True) if label is state)
        for state in dataset.labels
    }
    return Familiarity(states, max(LEAST_LIMIT, HELD_OUT_MARGIN * float(np.quantile(distances or [0], 0.9))))
