"""NumPy's NPY and NPZ, never with pickle."""

from pathlib import Path

import numpy as np

from spallscope.progress import Progress
from spallscope.readers.formats import Format
from spallscope.readers.variables import contents_of
from spallscope.recording import FileContents


def read(path: Path, progress: Progress) -> FileContents:
    loaded = np.load(path, allow_pickle=False)
    return contents_of({"Signal": loaded} if isinstance(loaded, np.ndarray) else loaded)


FORMAT = Format("NPY, NPZ", (".npy", ".npz"), read)
