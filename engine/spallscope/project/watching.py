"""Noticing each new recording in a folder, once the acquisition software has finished writing it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spallscope.errors import SpallscopeError
from spallscope.progress import SILENT, Progress
from spallscope.project.intake import Arrival, channels_of, new_item
from spallscope.project.records import Identity, Item
from spallscope.readers.files import read_file
from spallscope.readers.folders import find_recordings
from spallscope.recording import Entry

QUIET_S = 2.0  # a file that has not changed for this long, and can be read, is finished
GIVE_UP_S = 30.0  # one that still cannot be read then is added, so that its row says why


@dataclass
class _Sighting:
    stamp: tuple[int, int]
    since_s: float
    added: bool = False


class FolderWatch:
    """It polls, because network shares and USB sticks announce no changes."""

    def __init__(self, folder: Path, known: Iterable[Path]) -> None:
        self.folder = folder.resolve()
        self._known = set(known)
        self._sightings: dict[Path, _Sighting] = {}

    def poll(self, now_s: float, progress: Progress = SILENT) -> list[Item]:
        """The items of the files that are newly finished. A file that grows after all comes again."""
        finished: list[Item] = []
        for path in find_recordings(self.folder, progress):
            if path in self._known:
                continue
            try:
                status = path.stat()
            except OSError:
                continue
            stamp = (status.st_size, status.st_mtime_ns)
            sighting = self._sightings.get(path)
            if sighting is None or sighting.stamp != stamp:
                self._sightings[path] = _Sighting(stamp, now_s)
            elif not sighting.added and status.st_size and _finished(path, now_s - sighting.since_s, progress):
                sighting.added = True
                finished += (arrival.item for arrival in channels_of(Arrival(new_item(Entry(path))), progress))
        return finished


def like_its_neighbours(item: Item, others: Sequence[Item]) -> Item:
    """With the set-up of the last recording added from its folder, and the machine and point if all there agree."""
    neighbours = [other for other in others if other.path.parent == item.path.parent]
    if not neighbours or any(other.path == item.path for other in neighbours):
        return item
    same_channel = [other for other in neighbours if other.channel == item.channel]
    last = max(same_channel or neighbours, key=lambda other: other.id)
    key = last.identity.point_key
    one_point = key and same_channel and all(other.identity.point_key in (key, None) for other in same_channel)
    machine, point = key if key and one_point else ("", "")
    return replace(item, setup=last.setup, identity=Identity(machine, point, operator=last.identity.operator))


def _finished(path: Path, quiet_s: float, progress: Progress) -> bool:
    if quiet_s < QUIET_S:
        return False
    try:
        read_file(path, progress)
    except SpallscopeError:
        return quiet_s >= GIVE_UP_S
    return True
