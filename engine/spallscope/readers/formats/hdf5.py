"""HDF5, and MATLAB's version 7.3, which is HDF5. Nothing outside the file itself is ever opened."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spallscope.errors import ReadError
from spallscope.progress import Progress
from spallscope.readers.formats import Format
from spallscope.readers.limits import MAX_CHANNELS, MAX_NESTING, MAX_VALUES, MAX_VARIABLES, require_within
from spallscope.readers.variables import Described, contents_of_tree
from spallscope.recording import FileContents

PIECE_VALUES = 2**19


def read(path: Path, progress: Progress) -> FileContents:
    import h5py

    with path.open("rb") as raw:
        is_matlab = raw.read(6) == b"MATLAB"
    with h5py.File(path, "r", locking=False) as file:
        walker = _Walker(progress, path.stat().st_size)
        tree = walker.group(file, 0)
    notes = [f"{name} is left out: its data is in another file." for name in walker.elsewhere[:3]]
    contents = contents_of_tree(tree if isinstance(tree, dict) else {"": tree}, "." if is_matlab else "/", notes)
    if walker.elsewhere and not contents.channels:
        raise ReadError(f"{walker.elsewhere[0]} only points to another file: open that file itself")
    return contents


@dataclass
class _Walker:
    progress: Progress
    file_bytes: int
    elsewhere: list[str] = field(default_factory=list)
    _seen: set[object] = field(default_factory=set)
    _items: int = 0
    _values: int = 0
    _bytes_read: int = 0

    def group(self, group: Any, depth: int) -> object:
        import h5py

        members = {}
        for name in group:
            link = group.get(name, getlink=True)
            # A soft link only repeats what is read under its own name, or leads on to an external one.
            if isinstance(link, h5py.ExternalLink):
                self.elsewhere.append(name)
            elif isinstance(link, h5py.HardLink) and name not in ("#refs#", "#subsystem#"):
                members[name] = self._item(group[name], depth + 1)
        attributes = _attributes(group)
        lengths = {len(value) if isinstance(value, list) else 0 for value in members.values()}
        if attributes.get("MATLAB_class") == b"struct" and len(lengths) == 1 and (count := lengths.pop()) > 1:
            lists = {name: value for name, value in members.items() if isinstance(value, list)}
            return [{name: values[index] for name, values in lists.items()} for index in range(count)]
        return attributes | members

    def _item(self, item: Any, depth: int) -> object:
        import h5py

        self.progress.check()
        self._items += 1
        require_within(self._items, MAX_VARIABLES, "variables")
        require_within(depth, MAX_NESTING, "levels of nesting")
        if isinstance(item, h5py.Group):
            if item.id in self._seen:
                return None
            self._seen.add(item.id)
            return self.group(item, depth)
        if not isinstance(item, h5py.Dataset) or not item.size:
            return None
        if item.is_virtual or item.external:
            self.elsewhere.append(item.name.lstrip("/"))
            return None
        return self._dataset(item, depth)

    def _dataset(self, dataset: Any, depth: int) -> object:
        import h5py

        attributes = _attributes(dataset)
        matlab_class = attributes.get("MATLAB_class")
        if "MATLAB_empty" in attributes or "MATLAB_object_decode" in attributes or matlab_class == b"logical":
            return None
        if h5py.check_ref_dtype(dataset.dtype) is h5py.Reference:
            require_within(dataset.size, MAX_VARIABLES, "variables")
            references = list(np.ravel(dataset[()])) if dataset.file.userblock_size else []
            return [self._item(dataset.file[each], depth + 1) if each else None for each in references]
        if dataset.dtype.kind in "SO":
            return dataset[()] if dataset.size <= MAX_CHANNELS else None
        if dataset.dtype.kind not in "fiuV" or dataset.dtype.names in (("real", "imag"), ("r", "i")):
            return None
        array = self._array(dataset)
        if matlab_class == b"char":
            rows = np.atleast_2d(array.T).astype("<u2")[:MAX_CHANNELS]
            return [row.tobytes().decode("utf-16-le", errors="replace").strip() for row in rows]
        if not array.dtype.names and ("scale_factor" in attributes or "add_offset" in attributes):
            array = (
                array * np.ravel(attributes.get("scale_factor", 1.0))[0] + np.ravel(attributes.get("add_offset", 0))[0]
            )
        return Described(array, attributes)

    def _array(self, dataset: Any) -> NDArray[Any]:
        self._values += dataset.size * max(1, dataset.dtype.itemsize // 8)
        require_within(self._values, MAX_VALUES, "values")
        if dataset.size <= PIECE_VALUES:
            return np.asarray(dataset[()])
        array = np.empty(dataset.shape, dataset.dtype)
        axis = int(np.argmax(dataset.shape))
        length, chunk = dataset.shape[axis], (dataset.chunks or [1] * dataset.ndim)[axis]
        step = chunk * math.ceil(PIECE_VALUES * length / dataset.size / chunk)
        stored = dataset.id.get_storage_size()
        for start in range(0, length, step):
            self.progress.report(min(1, (self._bytes_read + stored * start / length) / self.file_bytes))
            piece = (slice(None),) * axis + (slice(start, min(length, start + step)),)
            dataset.read_direct(array, piece, piece)
        self._bytes_read += stored
        return array


def _attributes(item: Any) -> dict[str, Any]:
    """Those that can be facts: arrays of numbers among them are never signals."""
    attributes = {}
    for name in item.attrs:
        with suppress(OSError, TypeError):  # a type that numpy lacks
            value = item.attrs[name]
            if np.size(value) == 1 or np.asarray(value).dtype.kind in "SUO":
                attributes[name] = value
    return attributes


FORMAT = Format("HDF5", (".h5", ".hdf5", ".hdf", ".he5"), read, rb"\x89HDF\r\n|MATLAB 7\.3 MAT")
