"""`spallscope sort`: the groups and the odd ones out in a batch of like units."""

from __future__ import annotations

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from spallscope.cli.console import Commands, print_json, progress_bar, warn
from spallscope.cli.diagnose import add_recording_options
from spallscope.errors import SpallscopeError

if TYPE_CHECKING:
    from spallscope.learning.sorting import Sorting
    from spallscope.progress import Progress
    from spallscope.recording import Entry


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "sort",
        help="find the groups and the odd ones out in a batch of like units",
        description="Sort recordings of like units by how they vibrate. No label, speed or bearing is needed.",
    )
    add_recording_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=run, refuse=parser.error)


def run(options: argparse.Namespace) -> int:
    from spallscope.learning.examples import load_example
    from spallscope.learning.sorting import samples_for_each, sort_batch

    with progress_bar("Sorting") as progress:
        entries, recordings, files = _entries(options, progress), [], []
        share = samples_for_each(len(entries))
        for entry in progress.part(0, 0.5).each(entries, "Reading recordings"):
            try:
                recordings.append(load_example(entry, share, progress.muted()).recording)
                files.append(str(entry.path))
            except SpallscopeError as error:
                warn(str(error))
        sorting = sort_batch(recordings, progress.part(0.5, 1))
    for note in sorting.notes:
        warn(note)
    if options.json:
        print_json(_as_json(sorting, files, [recording.channel for recording in recordings]))
    else:
        print(_as_text(sorting, files))
    return int(len(sorting.units) < len(entries))


def _entries(options: argparse.Namespace, progress: Progress) -> list[Entry]:
    from spallscope.readers.folders import find_recordings, is_folder
    from spallscope.readers.sheet import is_sheet, sheet_entries
    from spallscope.recording import Entry, Setup

    if not options.paths and not options.sheet:
        options.refuse("give recordings, a folder or --sheet")
    given = Setup(fs_hz=options.fs)
    entries = sheet_entries(options.sheet) if options.sheet else []
    for path in options.paths:
        files = find_recordings(path, progress.muted()) if is_folder(path) else [path]
        entries += sheet_entries(path) if is_sheet(path) else map(Entry, files)
    channel = options.channel or _first_of_several(entries, progress)
    return [replace(each, channel=each.channel or channel, setup=each.setup.over(given)) for each in entries]


def _first_of_several(entries: list[Entry], progress: Progress) -> str | None:
    """Units are compared on one channel. It is given by its number, as names may differ from file to file."""
    from spallscope.readers.files import read_file
    from spallscope.readers.loading import vibration_channels

    first = next((each for each in entries if not (each.channel or each.setup.machine)), None)
    if first is None:
        return None
    try:
        contents = read_file(first.path, progress.muted(), first.setup.read_as)
    except SpallscopeError:  # it is reported when it is loaded
        return None
    channels = vibration_channels(contents, first.setup)
    if len(channels) < 2:
        return None
    warn(f"Sorted by {channels[0].name}, the first of {len(channels)} channels: --channel chooses another.")
    return str(contents.channels.index(channels[0]) + 1)


def _as_text(sorting: Sorting, files: list[str]) -> str:
    lines = [sorting.summary]
    if sorting.odd_ones:
        lines += ["", "Odd ones out, the oddest first:"]
        lines += [f"  {files[unit.place]}: {'; '.join(unit.differences)}" for unit in sorting.odd_ones]
    for number, group in enumerate(sorting.groups if len(sorting.groups) > 1 else (), 1):
        lines += ["", f"Group {number}, {len(group.members)} recordings: {sorting.group_words(number - 1)}"]
        lines += [f"  {files[place]}" for place in sorted(group.members)]
    return "\n".join(lines)


def _as_json(sorting: Sorting, files: list[str], channels: list[str]) -> dict[str, object]:
    return {
        "summary": sorting.summary,
        "groups": [{"size": len(group.members), "differences": group.differences} for group in sorting.groups],
        "recordings": [
            {
                "file": files[unit.place],
                "channel": channels[unit.place],
                "group": unit.group + 1,
                "odd": unit.odd,
                "oddness": unit.oddness,
                "differences": unit.differences,
            }
            for unit in sorting.units
        ],
    }
