"""What a recording's file offers to a machine's description."""

from __future__ import annotations

from typing import NamedTuple

from spallscope.progress import Progress
from spallscope.project.records import Item


class Channels(NamedTuple):
    vibration: list[str]
    tachometers: list[str]
    others: list[str]
    uncounted: list[str]  # tachometers whose pulses a turn no known speed would tell
    pulses_per_turn: int | None  # as the set-up has them


def channels_in(item: Item, progress: Progress) -> Channels:
    from spallscope.readers.files import read_file
    from spallscope.readers.loading import vibration_channels

    setup = item.setup
    contents = read_file(item.path, progress, setup.read_as)
    # A name that is this file's alone, such as X105_DE_time in 105.mat, would match no other file: its number will.
    names = {
        channel: str(number) if item.path.stem in channel.name else channel.name
        for number, channel in enumerate(contents.channels, 1)
    }
    return Channels(
        [names[channel] for channel in vibration_channels(contents, setup)],
        [setup.tacho] if setup.tacho else [channel.name for channel in contents.tachometers],
        list(names.values()),
        [] if setup.rpm or contents.rpm else [each.name for each in contents.tachometers if each.unit != "rpm"],
        setup.tacho_pulses,
    )
