"""What ELM-AdaBoost sees of a window: the entropies of its components, and the fault lines around it."""

from __future__ import annotations

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from spallscope.arrays import Floats
from spallscope.cores import usable_cores
from spallscope.dsp.denoise import Denoising, denoise
from spallscope.dsp.entropy import multiscale_permutation_entropy
from spallscope.dsp.lcd import lcd
from spallscope.evidence.features import order_features
from spallscope.evidence.kinematics import Kinematics
from spallscope.learning.dataset import Dataset
from spallscope.learning.settings import FeatureSet, TrainingSettings
from spallscope.progress import SILENT, Progress
from spallscope.recording import Recording

COMPONENTS, M, SCALES = 5, 6, 2
MOST_THREADS = 4
REMEMBERED = 2048  # recordings


def lcd_mpe(windows: Floats, denoising: Denoising | None, progress: Progress = SILENT) -> Floats:
    """Yao et al.'s features: two entropies for each of a denoised window's first five components."""
    components = lcd(denoise(windows, denoising), COMPONENTS, progress=progress)[:, :COMPONENTS]
    return multiscale_permutation_entropy(components, M, SCALES).reshape(len(windows), -1)


def window_entropies(windows: Floats, denoising: Denoising | None, progress: Progress) -> Floats:
    """LCD-MPE, then the entropies of the window itself."""
    return np.hstack([lcd_mpe(windows, denoising, progress), multiscale_permutation_entropy(windows, M)])


def order_rows(recording: Recording, progress: Progress) -> Floats | None:
    """A row for each segment of the recording; None without speed, bearing or enough revolutions."""
    samples = np.ascontiguousarray(recording.samples)
    content = samples.dtype, hashlib.sha256(samples.data).digest()
    known = remembered_rows(content, recording.fs_hz, recording.rpm, Kinematics.of(recording))
    if not known:
        known.append(order_features(recording, progress))
    return known[0].copy() if len(known[0]) else None


@lru_cache(REMEMBERED)
def remembered_rows(*_signal_and_setup: object) -> list[Floats]:
    """Empty at first. Order features are most of the work, and training again or diagnosing after it repeats them."""
    return []


def beside_windows(rows: Floats, windows: int) -> Floats:
    """The row of the segment in which each of some evenly spread windows lies."""
    return rows[((np.arange(windows) + 0.5) * len(rows) / windows).astype(np.int64)]


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """A row for each window of a dataset."""

    entropies: Floats
    orders: Floats | None
    lacking: str | None  # a recording that gave no order features

    def of(self, features: FeatureSet) -> Floats:
        return joined(features, self.entropies, self.orders)


def joined(features: FeatureSet, entropies: Floats, orders: Floats | None) -> Floats:
    if orders is None or features is FeatureSet.LCD_MPE:
        return entropies[:, : COMPONENTS * SCALES]
    return orders if features is FeatureSet.ORDERS else np.hstack([orders, entropies])


def measure_features(dataset: Dataset, settings: TrainingSettings, progress: Progress) -> FeatureTable:
    """Order features are taken only if every recording gives them. Those of a stretch see no other stretch."""
    recordings = [dataset.examples[source].recording for source in dataset.used]
    unknown = [recording.name for recording in recordings if recording.rpm is None or recording.bearing is None]
    with_orders = not unknown and settings.features is not FeatureSet.LCD_MPE

    def measure(piece: tuple[int, int]) -> tuple[Floats, Floats | None]:
        source, part = piece
        progress.check()
        own = dataset.sources == source
        windows, recording = dataset.windows[own & (dataset.parts == part)], dataset.examples[source].recording
        stretch = np.array_split(recording.samples, dataset.parts[own].max() + 1)[part]
        rows = order_rows(replace(recording, samples=stretch), progress.muted()) if with_orders else None
        entropies = window_entropies(windows, settings.denoising, progress.muted())
        return entropies, None if rows is None else beside_windows(rows, len(windows))

    pieces = list(dict.fromkeys(zip(dataset.sources.tolist(), dataset.parts.tolist(), strict=True)))
    with ThreadPoolExecutor(min(usable_cores(), MOST_THREADS)) as pool:
        results = pool.map(measure, pieces)
        try:
            entropies, orders = zip(*[next(results) for _ in progress.each(pieces, "Measuring features")], strict=True)
        finally:
            pool.shutdown(cancel_futures=True)
    short = [
        dataset.examples[source].recording.name
        for (source, _), rows in zip(pieces, orders, strict=True)
        if rows is None
    ]
    if short:
        return FeatureTable(np.concatenate(entropies), None, (unknown or short)[0])
    return FeatureTable(np.concatenate(entropies), np.concatenate(orders), None)
