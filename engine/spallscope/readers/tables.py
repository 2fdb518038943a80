"""Text files and workbooks as rows of cells."""

import codecs
import csv
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from spallscope.errors import ReadError
from spallscope.readers.cells import split_cells
from spallscope.readers.formats import all_formats
from spallscope.readers.limits import MAX_WORKBOOK_BYTES, require_within

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
LINES_IN_A_CELL = 50
SNIFF_BYTES = 2**16
# Left to choose among a hundred code pages, the detector takes a lone "µ" or "²" for Cyrillic or Hebrew.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "cp1252"]


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]
    separator: str | None = None  # None in a workbook
    merged: Sequence[tuple[tuple[int, int], tuple[int, int]]] = ()  # the first and last cell, as row and column


def encoding_of(head: bytes) -> str:
    """The encoding of a text file that starts with these bytes."""
    if b"\0" not in head and "\ufffd" not in codecs.getincrementaldecoder("utf_8")("replace").decode(head):
        return "utf_8"
    from charset_normalizer import from_bytes

    if len(head) == SNIFF_BYTES and b"\0" not in head:
        head = head.rpartition(b"\n")[0] or head  # not within a character
    # The two bytes of "µs" are also one rare Chinese character, where both bytes of a common one are high.
    likely = [name for name in ENCODINGS if name != "gb18030" or re.search(rb"[\xa1-\xfe]{2}", head)]
    best = from_bytes(head, cp_isolation=likely, threshold=1.0, preemptive_behaviour=False).best()
    if best is None:
        raise unsupported()
    return best.encoding


def unsupported() -> ReadError:
    names = ", ".join(sorted(known.name for known in all_formats()))
    return ReadError(f"it is not a format that Spallscope opens ({names})")


def unpacked_bytes(path: Path) -> int:
    if path.suffix.lower() not in WORKBOOK_SUFFIXES or not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(each.file_size for each in archive.infolist())


def worksheets(path: Path, *, with_merges: bool = False) -> Iterator["CalamineSheet"]:
    """Those that are not empty."""
    from python_calamine import CalamineError, CalamineWorkbook

    require_within(unpacked_bytes(path), MAX_WORKBOOK_BYTES, "bytes unpacked")
    with CalamineWorkbook.from_path(path) as workbook:
        for name in workbook.sheet_names:
            try:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=with_merges)
            except CalamineError as error:
                if "Cell limit" in str(error):
                    raise ReadError(
                        f'worksheet "{name}" spans too many cells: delete any far below the table'
                    ) from error
                raise
            if sheet.end is not None:
                yield sheet


def cell_text(value: object) -> str:
    value = getattr(value, "value", value)  # of an error such as #DIV/0!, which must not pass for an empty row
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def tables_in(path: Path, row_limit: int | None = None) -> Iterator[Table]:
    """Each worksheet of a workbook, or a text file as each separator would split it."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        with_merges = row_limit is None and path.suffix.lower() != ".ods"  # calamine finds none in ODS
        for sheet in worksheets(path, with_merges=with_merges):
            rows = sheet.to_python(skip_empty_area=False, nrows=row_limit, preserve_errors=True)
            cells = [[cell_text(value) for value in row] for row in rows]
            yield Table(cells, merged=sheet.merged_cell_ranges if with_merges else ())
        return
    with path.open("rb") as file:
        data = file.read(SNIFF_BYTES if row_limit else -1)
    text = data.decode(encoding_of(data), errors="replace").lstrip("\ufeff").replace("\r\r\n", "\n")
    lines = io.StringIO(text, newline=None).readlines()
    for separator in (",", ";", "\t", "|"):
        if separator == "," or separator in text:
            records = islice(_records(lines, separator), row_limit)
            yield Table([[cell.strip() for cell in row] for row in records], separator)


def _records(lines: list[str], separator: str) -> Iterator[list[str]]:
    """A quoted cell may span lines, but a stray quote must not swallow the rows below it."""
    at = 0
    while at < len(lines):
        following = (lines[index] for index in range(at, min(len(lines), at + LINES_IN_A_CELL)))
        reader = csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield next(reader)
            at += reader.line_num
        except csv.Error:
            line = lines[at]
            yield split_cells(line.replace('"', "") if line.count('"') % 2 else line, separator)
            at += 1
