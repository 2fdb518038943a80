"""Finds the signals among named arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from spallscope.readers.names import words_of
from spallscope.recording import Channel, FileContents


def contents_of(variables: Mapping[str, Any]) -> FileContents:
    arrays = {name: np.squeeze(value) for name, value in variables.items() if np.asarray(value).dtype.kind in "fiu"}
    scalars = {words_of(name): float(value) for name, value in arrays.items() if value.ndim == 0}
    fs_hz = next((scalars[name] for name in ("fs", "fs hz", "sample frequency") if name in scalars), None)
    rpm = next((value for name, value in scalars.items() if name.endswith("rpm")), None)
    channels = [
        Channel(name if array.ndim == 1 else f"{name} {number}", column, fs_hz)
        for name, array in arrays.items()
        if array.ndim in (1, 2) and array.size
        for number, column in enumerate(array.reshape(len(array), -1).T, 1)
    ]
    return FileContents(tuple(channels), rpm)
