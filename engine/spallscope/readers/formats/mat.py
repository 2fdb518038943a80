"""MATLAB files up to version 7."""

from pathlib import Path

from spallscope.progress import Progress
from spallscope.readers.formats import Format
from spallscope.readers.variables import contents_of
from spallscope.recording import FileContents


def read(path: Path, progress: Progress) -> FileContents:
    from scipy.io import loadmat

    return contents_of(loadmat(path))


FORMAT = Format("MAT", (".mat",), read)
