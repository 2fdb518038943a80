"""Whether a recording is like any that a model learnt from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from spallscope.arrays import Floats
from spallscope.learning.dataset import Dataset
from spallscope.learning.signature import LENGTH, Signature, allowing_for_length
from spallscope.progress import Progress

LEAST_LIMIT = 2.25  # a bearing at another load lies about 1 from itself
HELD_OUT_MARGIN = 1.25


@dataclass(frozen=True, eq=False)
class Familiarity:
    signatures: tuple[Signature, ...]  # one for each recording
    limit: float

    def strangeness(self, windows: Floats, samples: int) -> float:
        """Above 1 for the windows of a recording, so many samples long, that is unlike all that were learnt."""
        independent = min(len(windows), samples / min(windows.shape[1], LENGTH))
        return Signature.of(windows).distance_from(self.signatures) / allowing_for_length(self.limit, independent)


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
    return Familiarity(tuple(signatures), max(LEAST_LIMIT, HELD_OUT_MARGIN * float(np.quantile(distances or [0], 0.9))))
