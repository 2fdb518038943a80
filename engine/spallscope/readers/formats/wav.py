"""WAV in 8 to 64 bits, integer or float, RF64 included. Integers are scaled to ±1."""

import warnings
from pathlib import Path

import numpy as np

from spallscope.progress import Progress
from spallscope.readers.formats import Format
from spallscope.recording import Channel, FileContents


def read(path: Path, progress: Progress) -> FileContents:
    from scipy.io import wavfile

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", wavfile.WavFileWarning)
        fs_hz, data = wavfile.read(path)
    if data.dtype.kind != "f":
        data = (data.astype(np.float32) - 128 * (data.dtype.kind == "u")) / 2 ** (8 * data.itemsize - 1)
    columns = data.reshape(len(data), -1).T
    return FileContents(tuple(Channel(f"Channel {n}", each, float(fs_hz)) for n, each in enumerate(columns, 1)))


FORMAT = Format("WAV", (".wav",), read, rb"(RIFF|RIFX|RF64)....WAVE")
