"""NumPy's NPY and NPZ, never with pickle."""

import math
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from spallscope.errors import ReadError
from spallscope.progress import Progress
from spallscope.readers.formats import Format
from spallscope.readers.limits import MAX_VALUES, MAX_VARIABLES, require_within
from spallscope.readers.variables import contents_of_tree
from spallscope.recording import FileContents

PIECE_BYTES = 2**22
PICKLED = "holds pickled Python objects, which are unsafe to open"


def read(path: Path, progress: Progress) -> FileContents:
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            file.seek(0)
            array = _array(file, path.stat().st_size, progress)
            if array is None:
                raise ReadError(f"it {PICKLED}: save a plain array")
            return contents_of_tree({"": array} if not array.dtype.names else {n: array[n] for n in array.dtype.names})
    arrays = {}
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        require_within(len(members), MAX_VARIABLES, "variables")
        require_within(sum(member.file_size for member in members), 8 * MAX_VALUES, "bytes unpacked")
        for index, member in enumerate(members):
            with archive.open(member) as packed:
                part = progress.part(index / len(members), (index + 1) / len(members))
                arrays[member.filename.removesuffix(".npy")] = _array(packed, member.file_size, part)
    pickled = [name for name, array in arrays.items() if array is None]
    contents = contents_of_tree(arrays, warnings=[f"{name} is left out: it {PICKLED}." for name in pickled])
    if pickled and not contents.channels:
        raise ReadError(f"it {PICKLED}: save plain arrays")
    return contents


def _array(file: IO[bytes], size: int, progress: Progress) -> NDArray[Any] | None:
    """As `numpy.load`, but in pieces, and with the header's claims checked before any memory is taken."""
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, is_fortran, dtype = read_header(file)
    if dtype.hasobject:
        return None
    require_within(math.prod(shape), MAX_VALUES, "values")
    length = math.prod(shape) * dtype.itemsize
    if file.tell() + length > size:
        raise ReadError("it is cut short: copy or save it again")
    data = np.empty(length, np.uint8)
    for start in progress.each(range(0, length, PIECE_BYTES)):
        data[start : start + PIECE_BYTES] = np.frombuffer(file.read(min(PIECE_BYTES, length - start)), np.uint8)
    return np.ndarray(shape, dtype, data.data, order="F" if is_fortran else "C")


FORMAT = Format("NPY, NPZ", (".npy", ".npz"), read, rb"\x93NUMPY")
