"""Universal File Format: the time responses among its data sets 58 (text) and 58b (binary).

Parsed here, because pyuff drops a data set that is cut short without a word, and fails on padded lines of doubles.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np

from spallscope.arrays import Floats
from spallscope.errors import ReadError
from spallscope.progress import Progress
from spallscope.readers.columns import Column, contents_of
from spallscope.readers.dates import parse_moment
from spallscope.readers.facts import Facts, Rate, facts_from, pairs_in_line
from spallscope.readers.formats import Format
from spallscope.readers.limits import MAX_CHANNELS, MAX_VALUES, require_within
from spallscope.readers.names import SECONDS, Role, canonical_unit, role_of
from spallscope.readers.variables import as_floats
from spallscope.recording import FileContents

HEADER_LINES = 11
PIECE_LINES = 4096
TIME_RESPONSE = 1
REAL_TYPES = {2: "f4", 4: "f8"}
VALUE_BYTES = {2: 4, 4: 8, 5: 8, 6: 16}
CUT_SHORT = "it is cut short: copy or export it again"
# Fields of fixed width may touch, as in `1.00000E+00-2.00000E+00`.
_NUMBER = re.compile(rb"(?i)[-+]?(?:\d*\.\d*(?:E[-+]\d\d(?:\d(?![.\d]))?|E[-+]?\d)?|\d+|nan|inf)")


def read(path: Path, progress: Progress) -> FileContents:
    columns: list[Column] = []
    others = 0
    size = path.stat().st_size
    with path.open("rb") as file:

        def report() -> None:
            progress.report(file.tell() / size)

        for line in file:
            if not _is_delimiter(line):
                continue
            title = file.readline().split()
            if not title:
                raise ReadError(CUT_SHORT)
            if title[0].lower() not in (b"58", b"58b"):
                _skip(_text_pieces(file, report))
                continue
            header = [file.readline().decode(errors="replace").rstrip("\r\n") for _ in range(HEADER_LINES)]
            if not header[-1]:
                raise ReadError(CUT_SHORT)
            found = _data_set(file, title, header, size, report, str(len(columns)))
            columns += found
            others += not found
            require_within(len(columns), 2 * MAX_CHANNELS, "data sets")
    if others and not columns:
        raise ReadError("it holds spectra or other functions, but no time response: export the time signal")
    return contents_of(columns)


def _is_delimiter(line: bytes) -> bool:
    return line.strip() == b"-1"


def _text_pieces(file: IO[bytes], report: Callable[[], None]) -> Iterator[bytes]:
    """The lines up to the end of this data set, many at a time."""
    while True:
        report()
        lines: list[bytes] = []
        for line in islice(file, PIECE_LINES):
            if _is_delimiter(line):
                yield b"".join(lines)
                return
            lines.append(line)
        if not lines:
            raise ReadError(CUT_SHORT)
        yield b"".join(lines)


def _skip(pieces: Iterator[bytes]) -> None:
    for _ in pieces:
        pass


def _text_values(piece: bytes) -> Floats:
    piece = piece.upper().replace(b"D", b"E")
    try:
        return np.array(piece.split(), dtype=np.float64)
    except ValueError:
        if _NUMBER.sub(b"", piece).strip():
            raise
        return np.array(_NUMBER.findall(piece), dtype=np.float64)


def _data_set(
    file: IO[bytes], title: list[bytes], header: list[str], size: int, report: Callable[[], None], scope: str
) -> list[Column]:
    """The signal, after its clock if its samples are unevenly spaced. Nothing for other functions."""
    layout = header[6].upper().replace("D", "E")
    value_type, count, is_even = (int(cell) for cell in layout[:30].split())
    is_wanted = int(header[5].split()[0]) == TIME_RESPONSE and value_type in REAL_TYPES
    require_within(count, MAX_VALUES, "values")
    ticks = None
    warnings: tuple[str, ...] = ()
    if title[0].lower() == b"58b":
        order, length = ">" if title[1] == b"2" else "<", int(title[4])
        if is_wanted:
            if title[2] != b"2":
                raise ReadError("its numbers are in a VAX or IBM format: export it with IEEE numbers")
            value = np.dtype(order + REAL_TYPES[value_type])
            # The standard gives an uneven abscissa four bytes, but some writers give it eight.
            tick = value if length == 2 * count * value.itemsize else np.dtype(f"{order}f4")
            row = np.dtype([("value", value)] if is_even else [("tick", tick), ("value", value)])
            if file.tell() + count * row.itemsize > size:
                raise ReadError(CUT_SHORT)
            table = np.empty(count, row)
            file.readinto(table.view(np.uint8).data)  # type: ignore[attr-defined]
            values, ticks = as_floats(table["value"]), None if is_even else as_floats(table["tick"])
        else:
            # Some writers overstate the length, and the next data set must not be jumped over.
            file.seek(max(0, min(length, count * (VALUE_BYTES.get(value_type, 0) + 4 * (not is_even)))), 1)
        _skip(_text_pieces(file, report))
    elif is_wanted:
        values = np.concatenate([_text_values(piece) for piece in _text_pieces(file, report)])
        if not is_even:
            ticks, values = values[:-1:2], values[1::2]
        if len(values) < count:
            warnings = (f"The data set has only {len(values):,} of the {count:,} samples that its header announces.",)
        if not values[count:].any():  # zeros that fill the last line
            values, ticks = values[:count], ticks if ticks is None else ticks[:count]
    else:
        _skip(_text_pieces(file, report))
    if not is_wanted:
        return []
    step = float(_NUMBER.findall(layout[30:].encode())[1])
    return [replace(column, warnings=warnings) for column in _columns(header, values, ticks, step, scope)]


def _columns(header: list[str], values: Floats, ticks: Floats | None, step: float, scope: str) -> list[Column]:
    def said(text: str) -> str:
        return "" if text.strip().upper() == "NONE" else text.strip()

    node = f"{said(header[5][31:41])} {header[5][41:51].strip()}".strip()
    name = said(header[0]) or (node if node != "0" else "Signal")
    time_unit = canonical_unit(header[7][47:])
    step_s = step * SECONDS.get(time_unit or "", 1)
    rate = Rate(1 / step_s, f"the interval in the file ({step_s:g} s)") if ticks is None and step_s > 0 else None
    notes = facts_from(pair for line in header[:5] for pair in pairs_in_line(line))
    facts = Facts(rate, notes.rpm, canonical_unit(header[8][47:]), parse_moment(header[2]))
    role = (
        Role.TACHOMETER
        if role_of(name, None) is Role.TACHOMETER
        else Role.SPEED
        if facts.unit == "rpm"
        else Role.SIGNAL
    )
    signal = Column(name, values, facts, name, (scope,), role=role)
    if ticks is None:
        return [signal]
    clock_facts = Facts(unit=time_unit if time_unit in SECONDS else "s")
    return [replace(signal, values=ticks, facts=clock_facts, role=Role.CLOCK), signal]


FORMAT = Format(
    "UFF 58",
    (".uff", ".unv", ".uf", ".bunv"),
    read,
    rb"\s*    -1 *\r?\n {2,5}\d{1,4}b?( [^\n]*)?\r?\n[^\n]*[A-Za-z]",
    is_text=True,
)
