"""The array type that the engine passes around."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Scalar = TypeVar("Scalar", bound=np.generic)


def read_only(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """A view that cannot be written to, and so is safe to hand to another thread."""
    view = array.view()
    view.flags.writeable = False
    return view
