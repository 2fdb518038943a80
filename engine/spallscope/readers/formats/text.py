"""Columns of numbers in a text file."""

from pathlib import Path

import numpy as np

from spallscope.progress import Progress
from spallscope.readers.formats import Format
from spallscope.recording import Channel, FileContents


def read(path: Path, progress: Progress) -> FileContents:
    lines = path.read_text(encoding="utf-8").splitlines()
    start = next(index for index, line in enumerate(lines) if not line[:1].isalpha())
    table = np.loadtxt(lines[start:], delimiter="," if "," in lines[start] else None, ndmin=2)
    return FileContents(tuple(Channel(f"Column {number}", column) for number, column in enumerate(table.T, 1)))


FORMAT = Format("CSV, TSV, TXT", (".csv", ".tsv", ".txt"), read)
