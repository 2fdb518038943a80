"""How numbers are written on axes, in read-outs and in the report."""

from __future__ import annotations

import math

import numpy as np


def figure(value: float, digits: int = 3) -> str:
    """To that many significant digits, with an exponent only where a plain number would be unreadable."""
    if value == 0 or not 1e-5 <= abs(value) < 1e7:
        return _minus(f"{value:.{digits}g}")
    exponent = int(f"{value:.{digits - 1}e}".partition("e")[2])  # once rounded, which may carry into the next decade
    return _minus(f"{value:.{max(digits - 1 - exponent, 0)}f}")


def hertz(frequency_hz: float) -> str:
    return f"{figure(frequency_hz, 4)} Hz"


def band_words(band_hz: tuple[float, float]) -> str:
    return f"{band_hz[0]:.0f}–{band_hz[1]:.0f} Hz"


def span_words(span_s: tuple[float, float]) -> str:
    return f"{span_s[0]:.2f}–{span_s[1]:.2f} s"


def round_step(span: float, most: float) -> float:
    """The smallest step of 1, 2 or 5 times a power of ten that cuts a span into at most that many parts."""
    least = span / max(most, 1)
    decade = 10.0 ** math.floor(math.log10(least))
    return next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least * (1 - 1e-9))


def multiples(step: float, low: float, high: float) -> list[float]:
    return (np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1) * step).tolist()


def tick_text(value: float, step: float) -> str:
    """With just the decimals that tell one tick from the next."""
    if abs(value) < step * 1e-6:
        return "0"
    if (step < 1e-5 and abs(value) < 100 * step) or abs(value) >= 1e6:
        return _minus(np.format_float_scientific(value, 5, trim="-", exp_digits=1).replace(".e", "e"))
    return _minus(f"{value:.{max(-math.floor(math.log10(step) + 1e-9), 0)}f}")


def _minus(text: str) -> str:
    return text.replace("-", "−")
