"""Workbooks. Each worksheet is read as the table of text that it shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain, islice
from pathlib import Path

from spallscope.progress import Progress
from spallscope.readers.columns import Column, contents_of
from spallscope.readers.facts import facts_from, pairs_in_line
from spallscope.readers.formats import Format
from spallscope.readers.layout import find_layout
from spallscope.readers.tables import WORKBOOK_SUFFIXES, cell_text, worksheets
from spallscope.readers.text_table import HEAD_LINES, read_table
from spallscope.readers.variables import SHORTEST_SIGNAL
from spallscope.recording import FileContents

PIECE_ROWS = 4096


def read(path: Path, progress: Progress) -> FileContents:
    tables: dict[str, tuple[list[Column], list[str]]] = {}
    heads = {}
    for sheet in worksheets(path):
        name, lines = sheet.name, map(_line, sheet.iter_rows(preserve_errors=True))
        heads[name] = head = list(islice(lines, HEAD_LINES))
        # Text pasted into one column still holds its own separators.
        if layout := find_layout(head, separator="\t") or find_layout(head):
            pieces = _pieces(chain(head[layout.start :], lines), sheet.height, progress)
            tables[name] = read_table(head, pieces, layout, noun="row")
    lengths = {name: max((len(each.values) for each in table[0]), default=0) for name, table in tables.items()}
    signals = [name for name, length in lengths.items() if length >= min(SHORTEST_SIGNAL, max(lengths.values()))]
    notes = [line for name, head in heads.items() if name not in signals for line in head]
    settings = replace(facts_from(pair for line in notes for pair in pairs_in_line(line)), unit=None)
    columns = [
        replace(
            column,
            name=f"{name}/{column.name}" if len(signals) > 1 else column.name,
            facts=column.facts.over(settings),
            scope=(name,),
        )
        for name in signals
        for column in tables[name][0]
    ]
    return contents_of(columns, [warning for name in signals for warning in tables[name][1]])


def _line(row: Sequence[object]) -> str:
    return "\t".join([repr(cell) if type(cell) is float and cell % 1 else _text(cell) for cell in row])


def _text(cell: object) -> str:
    if type(cell) is date:  # how a timestamp at midnight arrives
        return f"{cell} 00:00:00"
    return " ".join(cell_text(cell).replace('"', "").split())


def _pieces(lines: Iterator[str], height: int, progress: Progress) -> Iterator[str]:
    done = 0
    while piece := list(islice(lines, PIECE_ROWS)):
        progress.report(min(1, done / max(1, height)))
        done += len(piece)
        yield "\n".join(piece)


FORMAT = Format("XLSX", WORKBOOK_SUFFIXES, read)
