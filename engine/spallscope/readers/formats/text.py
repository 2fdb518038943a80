"""Columns of numbers in a text file, whatever its suffix."""

import re
from collections.abc import Iterator
from pathlib import Path

from spallscope.errors import ReadError
from spallscope.progress import Progress
from spallscope.readers.cells import Kind, decimal_mark_in, kind_of
from spallscope.readers.columns import Column, contents_of
from spallscope.readers.formats import Format
from spallscope.readers.layout import Layout, find_layout
from spallscope.readers.limits import MAX_CHANNELS, require_within
from spallscope.readers.rows import RowReader
from spallscope.readers.tables import TEXT_SUFFIXES, unsupported
from spallscope.readers.text_table import PIECE_LENGTH, TextFile, read_table
from spallscope.recording import FileContents

SHORTEST_ROW_SIGNAL = 32


def read(path: Path, progress: Progress) -> FileContents:
    file = TextFile(path, progress)
    filled = [line for line in file.head[:3] if line.strip()]
    if filled and (separator := _row_separator(filled[0], is_only_line=len(filled) == 1 and len(file.head) < 4)):
        return contents_of(list(_rows(file, separator, progress)))
    layout = find_layout(file.head)
    if layout is None and path.suffix.lower() not in FORMAT.suffixes:
        raise unsupported()
    if layout is None:
        raise ReadError("it holds no columns of numbers: export the time waveform")
    return contents_of(*read_table(file.head, file.pieces(layout.start), layout))


def _row_separator(line: str, *, is_only_line: bool) -> str | None:
    """The separator of a line so long that it must be a signal written along a row."""
    start = line[:PIECE_LENGTH].strip()
    separator = next((each for each in "\t;, " if each in start), " ")
    cells = list(filter(None, start.split(separator)))
    if len(cells) <= (SHORTEST_ROW_SIGNAL if is_only_line else MAX_CHANNELS):
        return None
    if kind_of(cells[1].strip()) is not Kind.NUMBER:
        require_within(len(cells), MAX_CHANNELS, "columns")
        return None
    return separator


def _rows(file: TextFile, separator: str, progress: Progress) -> Iterator[Column]:
    lines = (line.strip() for piece in file.pieces(0) for line in piece.split("\n") if line.strip())
    for number, line in enumerate(lines, 1):
        require_within(number, MAX_CHANNELS, "columns")
        mark = decimal_mark_in(line[:2000].split(separator)[:-1]) or "."
        reader = RowReader(Layout("\t", (Kind.NUMBER,), (mark,), 0), 1, lambda _: False, f"row {number}, cell")
        column = line.replace(separator, "\n")
        if separator != " ":
            column = re.sub(r"\n(?=\n)", "\nnan", column)
        cell = 1
        for piece in re.finditer(rf"(?s)(.{{1,{PIECE_LENGTH}}}[^\n]*)\n?", column):
            progress.check()
            cell += reader.feed(piece[1], cell)
        values, warnings = reader.finish()
        for samples in values.values():
            yield Column(f"Row {number}", samples, place=reader.places, warnings=tuple(warnings))


FORMAT = Format("CSV, TSV, TXT", (*TEXT_SUFFIXES, ".dat", ".asc"), read, is_text=True)
