"""Reads a table of samples from text: shared by the text, LVM and workbook formats."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from spallscope.errors import ReadError
from spallscope.progress import Progress
from spallscope.readers.cells import Kind, kind_of, split_cells
from spallscope.readers.clock import unwrapped
from spallscope.readers.columns import Column
from spallscope.readers.dates import parse_moment
from spallscope.readers.facts import Facts
from spallscope.readers.headings import read_headings
from spallscope.readers.layout import Layout
from spallscope.readers.limits import MAX_CHANNELS, MAX_LINE_LENGTH, require_within
from spallscope.readers.names import Role, words_of
from spallscope.readers.rows import RowReader
from spallscope.readers.tables import SNIFF_BYTES, encoding_of, unsupported

# Parsed in about 5 ms, so that other threads run and Cancel acts between pieces.
PIECE_LENGTH = 2**18
HEAD_LINES = 1000
TURN_ROWS = 48
_NAMES_A_SENSOR = re.compile(r"(channel|sensor|axis)( (id|no|nr|number))?")


class TextFile:
    """A text file in pieces of whole lines, with its first lines at hand."""

    def __init__(self, path: Path, progress: Progress) -> None:
        self._pieces = _pieces(path, progress)
        self._first = next(self._pieces, "")
        self.head = self._first.split("\n", HEAD_LINES)[:HEAD_LINES]
        if re.search(r"[\x00-\x08\x0e-\x19]", self._first[:2000].rstrip("\0")):
            raise unsupported()

    def pieces(self, start: int) -> Iterator[str]:
        """From the line with this index on. Only the last piece of a complete file ends with a line break."""
        return chain(self._first.split("\n", start)[start:], self._pieces)


def _pieces(path: Path, progress: Progress) -> Iterator[str]:
    with path.open("rb") as file:
        head = file.read(SNIFF_BYTES)
    size = path.stat().st_size
    # CR CR LF is one line break, where Python's universal newlines see two.
    newline = "\n" if b"\r\r\n" in head else None
    with path.open("rb") as raw, io.TextIOWrapper(raw, encoding_of(head), "replace", newline) as file:
        text = file.read(PIECE_LENGTH).lstrip("\ufeff")
        while text:
            rest = file.readline(MAX_LINE_LENGTH + 1)
            require_within(len(rest), MAX_LINE_LENGTH, "characters on one line")
            piece, text = text + rest, file.read(PIECE_LENGTH)
            piece = piece.replace("\r", "") if newline else piece
            yield piece.removesuffix("\n") if text else piece.rstrip("\0\x1a")
            progress.report(0.95 * min(1, raw.tell() / size))


def read_table(
    head: Sequence[str],
    pieces: Iterator[str],
    layout: Layout,
    *,
    is_segment_header: Callable[[str], bool] | None = None,
    noun: str = "line",
) -> tuple[list[Column], list[str]]:
    """The columns of a table, and its warnings. `pieces` start at the layout's first line of samples."""
    require_within(len(layout.kinds), MAX_CHANNELS, "columns")
    preamble = head[: layout.start]
    headings = read_headings(preamble, layout)
    _refuse_interleaved(head[layout.start :], layout, [heading.name for heading in headings])
    repeats = {line.strip() for line in preamble if kind_of(line.strip()) is Kind.TEXT}
    reader = RowReader(layout, len(headings), is_segment_header or (lambda line: line.strip() in repeats), noun)
    warnings = list(layout.warnings)
    line, piece = layout.start + 1, next(pieces, "")
    for following in pieces:
        line += reader.feed(piece, line)
        piece = following
    if noun == "line" and _ends_within_a_number(piece, layout.separator):
        piece = piece.rpartition("\n")[0]
        warnings.append("The file seems cut short within its last number, so its last row is left out.")
    reader.feed(piece.removesuffix("\n"), line)
    values, notes = reader.finish()
    if reader.first_repeat and is_segment_header is None:
        notes.append(f"The header comes again at {noun} {reader.first_repeat}: the parts are joined in their order.")
    first_row = split_cells(head[layout.start], layout.separator) if layout.start < len(head) else []
    stamps = " ".join(cell for cell in first_row if kind_of(cell) is not Kind.NUMBER)
    started = Facts(recorded_at=parse_moment(stamps) if Kind.TIME in layout.kinds else None)
    columns = []
    for index, numbers in values.items():
        name, facts = headings[index].name, headings[index].facts.over(started)
        column = Column(name or f"Column {index + 1}", numbers, facts, name, position=index, place=reader.places)
        if layout.kinds[index : index + 1] == (Kind.TIME,):
            column = replace(column, values=unwrapped(numbers), facts=Facts(unit="s"), role=Role.CLOCK)
        columns.append(column)
    return columns, warnings + notes


def _refuse_interleaved(lines: Sequence[str], layout: Layout, names: Sequence[str]) -> None:
    """A table with a row for each sensor in turn would read as one signal at a multiple of the rate."""
    for index, (kind, name) in enumerate(zip(layout.kinds, names, strict=False)):
        if kind is Kind.TEXT or _NAMES_A_SENSOR.fullmatch(words_of(name)):
            cells = ["".join(split_cells(line, layout.separator)[index : index + 1]) for line in lines[:TURN_ROWS]]
            sensors = list(dict.fromkeys(cells))
            if 1 < len(sensors) <= len(cells) / 3 and all(sensors) and cells[len(sensors) :] == cells[: -len(sensors)]:
                raise ReadError(f"its rows take turns among {', '.join(sensors)}: export a column for each")


def _ends_within_a_number(text: str, separator: str) -> bool:
    """Whether the last line has no line break, and fewer digits than all before it: `1.2` for `1.25e-05`."""
    *others, last = (re.split(rf"[\s{separator}]", line[-40:])[-1] for line in text[-20_000:].split("\n")[-20:])
    if len(others) >= 8 and all(others) and text.endswith(separator):
        return True  # cut just before the number
    if len(others) < 8 or not re.fullmatch(r"[-+\d.,][-+\d.,eE]*", last):
        return False
    usual = {_decimals(ending) for ending in others}
    return (len(usual) == 1 and usual.pop() > _decimals(last)) or last[-1] in "-+eE"


def _decimals(number: str) -> int:
    """How many characters follow the decimal mark."""
    match = re.search(r"[.,]([^.,]*)$", number)
    return len(match[1]) if match else 0
