"""How every numba kernel is compiled, and how a caller's array is made fit for one."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from spallscope.arrays import Floats, read_only
from spallscope.dsp.kernel_cache import cached
from spallscope.errors import InputError

# Nothing is compiled or read from the cache before its first call.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    return cached(njit(**_OPTIONS)(function))


def reordering_kernel(function: Callable[..., Any]) -> Any:
    """Sums vectorise only if they may be reordered. Not for anything whose rounding decides a tie."""
    return cached(njit(**_OPTIONS, fastmath={"reassoc", "contract", "nsz"})(function))


def kernel_input(values: ArrayLike, name: str = "signal") -> Floats:
    """Finite, contiguous, read-only float64: one array type, so that each kernel is compiled once."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"The rows of the {name} must all have the same length.") from error
    if array.dtype.kind not in "biuf" or array.ndim == 0 or np.ma.is_masked(values):
        raise InputError(f"The {name} must be an array of real numbers.")
    array = np.ascontiguousarray(array, dtype=np.float64)
    finite = np.isfinite(array)
    if not finite.all():
        place = ", ".join(str(index) for index in np.argwhere(~finite)[0])
        raise InputError(f"There is a NaN or infinite value in the {name}, at index {place}.")
    return read_only(array)


def whole_number(value: Any, name: str, least: int, most: int | None = None) -> int:
    """The value as an int, refusing one that is fractional or out of range."""
    try:
        number = operator.index(value)
    except TypeError:
        number = least - 1
    if number < least or (most is not None and number > most):
        bounds = f"of {least} or more" if most is None else f"from {least} to {most}"
        raise InputError(f"The {name} must be a whole number {bounds}, not {value}.")
    return number
