"""LabVIEW measurement files. Their segments are joined, as LabVIEW writes one for each block of a recording."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from spallscope.errors import ReadError
from spallscope.progress import Progress
from spallscope.readers.cells import number_in, split_cells
from spallscope.readers.columns import Column, contents_of
from spallscope.readers.dates import seconds_of_day
from spallscope.readers.facts import Facts, facts_from
from spallscope.readers.formats import Format, text
from spallscope.readers.layout import find_layout
from spallscope.readers.names import Role
from spallscope.readers.text_table import TextFile, read_table
from spallscope.recording import FileContents

_SEGMENT_LINE = re.compile(
    r"(Channels|Samples|Date|Time|[XY]_\w+|X0|Delta_X|Notes|Test_\w+|UUT_\S+|\*\*\*\w+\*\*\*)([\t,]|$)"
)
# Segments are stamped by the computer's clock, which lags the sampler's by about this much.
PAUSE_S = 0.25


def read(path: Path, progress: Progress) -> FileContents:
    file = TextFile(path, progress)
    names = next((index for index, line in enumerate(file.head) if line.startswith("X_Value")), None)
    if names is None:
        return text.read(path, progress)  # saved without headers
    separator = "," if file.head[names].startswith("X_Value,") else "\t"
    # Samples are judged before the next segment's header, which would outvote a short segment.
    end = next((i for i in range(names + 1, len(file.head)) if _SEGMENT_LINE.match(file.head[i])), len(file.head))
    layout = find_layout(file.head[:end], names + 1, separator)
    if layout is None:
        raise ReadError("it holds no samples")
    header = [split_cells(line, separator) for line in file.head[: names + 1]]
    later: list[list[str]] = []

    def is_segment_header(line: str) -> bool:
        if is_header := bool(_SEGMENT_LINE.match(line)):
            later.append(split_cells(line, separator))
        return is_header

    columns, warnings = read_table(
        [""] * names + file.head[names:], file.pieces(layout.start), layout, is_segment_header=is_segment_header
    )
    segment = {row[0]: row for row in header if row}  # a segment's Date and Time replace the file's
    for row in later:
        if row[0] in ("Delta_X", "Y_Unit_Label", "X_Value") and row != segment.get(row[0], row):
            raise ReadError(f"its segments differ in {row[0]}, so they are not one recording: save each on its own")
    described = [_described(column, segment) for column in columns]
    return contents_of(described, warnings + _pauses(segment, later))


def _described(column: Column, segment: dict[str, list[str]]) -> Column:
    """Adds the segment header's facts. They stand in the signal's own column, or in that of the clock before it."""
    names = segment["X_Value"]
    is_clock = column.heading == "X_Value"
    has_many_clocks = names.count("X_Value") > 1
    index = max(
        1, column.position - (has_many_clocks and not is_clock and not _cell(segment, "Delta_X", column.position))
    )
    is_spectrum = _cell(segment, "X_Dimension", index + (is_clock and column.position > 0)).startswith("Freq")
    if is_clock:
        return replace(column, facts=Facts(unit="s"), role=Role.FREQUENCY if is_spectrum else Role.CLOCK)
    pairs = [(key, _cell(segment, key, index)) for key in ("Y_Unit_Label", "Date", "Time", "Delta_X")]
    return replace(column, facts=facts_from(pairs).over(column.facts), role=Role.SPECTRUM if is_spectrum else None)


def _cell(segment: dict[str, list[str]], key: str, index: int) -> str:
    return "".join(segment.get(key, [])[index : index + 1])


def _pauses(first: dict[str, list[str]], later: list[list[str]]) -> list[str]:
    """A warning if a segment starts well after the one before it ends."""
    step_s = number_in(_cell(first, "Delta_X", 1), ",") or 0

    def of_each_segment(key: str) -> list[str]:
        return [_cell(first, key, 1), *("".join(row[1:2]) for row in later if row[0] == key)]

    starts = [seconds_of_day(cell) or 0 for cell in of_each_segment("Time")]
    for number, ((start, following), count) in enumerate(
        zip(pairwise(starts), of_each_segment("Samples"), strict=False), 2
    ):
        if (pause_s := following - start - step_s * (number_in(count) or 0)) > PAUSE_S:
            return [f"There is a gap of {pause_s:.3g} s before segment {number}: the segments are joined regardless."]
    return []


FORMAT = Format("LVM", (".lvm",), read, rb"(\xef\xbb\xbf)?LabVIEW Measurement", is_text=True)
