"""Turning files, folders and run sheets into a project's items, one for each channel."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from spallscope.condition import BearingLabel
from spallscope.demo import is_simulated
from spallscope.errors import InputError, SpallscopeError
from spallscope.machine.file import read_machine
from spallscope.machine.model import Machine
from spallscope.progress import SILENT, Progress
from spallscope.project.machines import is_machine_file, point_of
from spallscope.project.records import NO_SETUP, Identity, Item, revised
from spallscope.project.tracking import fingerprint
from spallscope.readers.archives import file_on_disk
from spallscope.readers.files import read_file
from spallscope.readers.folders import find_recordings, is_folder, suggest_label
from spallscope.readers.loading import sensors_in, vibration_channels
from spallscope.readers.outline import FileOutline
from spallscope.readers.sheet import is_sheet, read_sheet
from spallscope.recording import Entry, FileContents, Setup


@dataclass(frozen=True)
class Arrival:
    """A recording on its way into a project."""

    item: Item
    outline: FileOutline | None = None  # if its file had to be read, and could be
    suggested_label: BearingLabel | None = None  # from a folder's name, for the user to confirm
    contents: FileContents | None = None  # of a file that came alone, so that showing it need not read it again

    @property
    def lacks_rate(self) -> bool:
        return self.outline is not None and self.outline.lacks_rate(self.item.entry)


def new_item(entry: Entry, machine: str | None = None, point: str | None = None) -> Item:
    """Until it is given a measuring point, a physical bearing is its own."""
    identity = Identity(machine or "", point or entry.bearing_id or "")
    path = entry.path.parent.resolve() / entry.path.name
    return Item(0, path, entry.channel, entry.setup, entry.label, entry.bearing_id, identity, state=entry.state)


def fingerprinted(item: Item, progress: Progress = SILENT) -> Item:
    on_disk = fingerprint(item.path, progress=progress)
    if on_disk is None:
        return replace(item, on_disk=None, sha256=None)
    return replace(item.holding(on_disk), simulated=item.simulated or is_simulated(item.path))


def machines_in(folder: Path) -> list[Machine]:
    """Those that its machine files describe. Other TOML files are passed over."""
    machines = []
    for path in sorted(folder.glob("*.toml")):
        with suppress(SpallscopeError):
            machines.append(_named_machine(path))
    return machines


def _named_machine(path: Path) -> Machine:
    machine = read_machine(path)
    return replace(machine, name=machine.name or path.stem)


def gather(paths: Sequence[Path], progress: Progress = SILENT) -> Iterator[Arrival | SpallscopeError]:
    """Everything that these paths name. A file that cannot be read arrives too, so that its row can say why.

    A machine file among them describes the recordings that have none.
    """
    listed: list[Arrival] = []
    described_by = NO_SETUP
    for path in paths:
        try:
            if is_machine_file(path):
                described_by = Setup(machine=_named_machine(path))
                continue
            for found in _listed(path, progress):
                if isinstance(found, Arrival):
                    listed.append(found)
                else:
                    yield found
        except SpallscopeError as error:
            yield error
    # Chosen together with its sheet, a file is added as the sheet describes it.
    described = {each.item.path for each in listed if each.item.entry != Entry(each.item.path)}
    listed = [each for each in listed if each.item.path not in described or each.item.entry != Entry(each.item.path)]
    if described_by.machine:
        listed = [replace(each, item=revised(each.item, setup=each.item.setup.over(described_by))) for each in listed]
    for arrival in progress.each(listed):
        if os.fsencode(arrival.item.path).decode(errors="replace") != str(arrival.item.path):
            yield InputError(f"The name of {arrival.item.path.name!a} is not valid text: rename it.")
        elif len(listed) == 1:
            yield from channels_of(arrival, progress, keep=True)
        else:
            yield from channels_of(arrival, progress.muted())


def channels_of(
    arrival: Arrival, progress: Progress = SILENT, *, vibration_only: bool = False, keep: bool = False
) -> list[Arrival]:
    """The arrival with its content hash, once for each channel unless one was chosen. `keep` adds what was read."""
    item = fingerprinted(arrival.item, progress)
    if item.channel and item.setup.fs_hz:
        return [replace(arrival, item=item)]
    try:
        contents = read_file(item.path, progress, item.setup.read_as)
    except SpallscopeError:
        return [replace(arrival, item=item)]
    arrival = replace(arrival, item=item, outline=FileOutline.of(contents), contents=contents if keep else None)
    if item.channel:
        return [arrival]
    machine = item.setup.machine
    if machine and (sensors := sensors_in(contents, machine).values()):
        places = [(sensor.channel, point_of(sensor, machine)) for sensor in sensors]
    else:
        channels = vibration_channels(contents, item.setup) if vibration_only or item.setup.tacho else contents.channels
        if len(channels) == 1:
            return [arrival]
        places = [(channel.name, channel.name) for channel in channels]
    return [replace(arrival, item=on_channel(item, *place, alone=len(places) == 1)) for place in places]


def on_channel(item: Item, channel: str, sensor_name: str, *, alone: bool = False) -> Item:
    """Each channel is another sensor, so it gets a trend of its own."""
    point = item.identity.point
    if item.identity.point_key and not (alone and point):
        point = f"{point} · {sensor_name}" if point else sensor_name
    return replace(item, channel=channel, identity=replace(item.identity, point=point))


def _listed(path: Path, progress: Progress) -> Iterator[Arrival | SpallscopeError]:
    if not os.access(file_on_disk(path), os.F_OK):
        raise InputError(f"Cannot find {path}: check its name.")
    if is_folder(path):
        files = find_recordings(path, progress)
        if not files:
            raise InputError(f"The folder {path.name} holds no recordings.")
        yield from (Arrival(new_item(Entry(file)), suggested_label=suggest_label(file, path)) for file in files)
    elif is_sheet(path):
        for row in read_sheet(path):
            if problem := row.error or row.label_error:
                yield InputError(problem)
            if row.entry:
                yield Arrival(new_item(row.entry, row.machine, row.point))
    else:
        yield Arrival(new_item(Entry(path)))
