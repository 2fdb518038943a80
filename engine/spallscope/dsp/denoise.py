"""Wavelet denoising by thresholding the detail coefficients."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pywt
from numpy.typing import ArrayLike

from spallscope.arrays import Floats
from spallscope.dsp.kernel import kernel_input, whole_number
from spallscope.errors import InputError

WAVELETS = tuple(name for family in ("haar", "db", "sym", "coif") for name in pywt.wavelist(family))
MEDIAN_OF_UNIT_NOISE = 0.6745  # of its absolute value


class Rule(StrEnum):
    BAYES = "bayes"  # BayesShrink: a soft threshold for each level, low where the level holds signal
    UNIVERSAL_HARD = "universal_hard"
    UNIVERSAL_SOFT = "universal_soft"

    @property
    def words(self) -> str:
        return {
            Rule.BAYES: "BayesShrink",
            Rule.UNIVERSAL_HARD: "Universal, hard",
            Rule.UNIVERSAL_SOFT: "Universal, soft",
        }[self]


@dataclass(frozen=True)
class Denoising:
    wavelet: str = "db4"
    depth: int = 1  # deeper, it wipes out the weak resonances that tell a small fault from none
    rule: Rule = Rule.BAYES

    def __post_init__(self) -> None:
        if self.wavelet not in WAVELETS:
            raise InputError(f'"{self.wavelet}" is no orthogonal wavelet: choose one such as db4, sym8 or coif3.')
        whole_number(self.depth, "wavelet depth", 1, 12)


def denoise(x: ArrayLike, settings: Denoising | None) -> Floats:
    """Denoise along the last axis, each row by its own noise level. With no settings the signal is left as it is."""
    signals = kernel_input(x)
    length = signals.shape[-1]
    depth = min(settings.depth, pywt.dwt_max_level(length, settings.wavelet)) if settings else 0
    if settings is None or depth == 0:
        return signals
    approximation, *details = pywt.wavedec(signals.copy(), settings.wavelet, level=depth)
    noise = np.median(np.abs(details[-1]), axis=-1, keepdims=True) / MEDIAN_OF_UNIT_NOISE
    kept = [_shrink(detail, noise, length, settings.rule) for detail in details]
    return pywt.waverec([approximation, *kept], settings.wavelet)[..., :length]


def _shrink(detail: Floats, noise: Floats, length: int, rule: Rule) -> Floats:
    if rule is Rule.BAYES:
        signal = np.sqrt(np.maximum(np.mean(detail**2, axis=-1, keepdims=True) - noise**2, 0))
        threshold = np.divide(noise**2, signal, out=np.full_like(noise, np.inf), where=signal > 0)
    else:
        threshold = noise * np.sqrt(2 * np.log(length))
    if rule is Rule.UNIVERSAL_HARD:
        return np.where(np.abs(detail) > threshold, detail, 0.0)
    return detail - np.clip(detail, -threshold, threshold)
