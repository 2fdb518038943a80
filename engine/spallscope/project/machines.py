"""Machines' descriptions in a project. Each is kept once, by name, and the set-ups of its readings refer to it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

from spallscope.machine.model import Machine, Sensor
from spallscope.project.contents import Contents
from spallscope.project.records import Item, PointKey, revised
from spallscope.recording import Setup

UNNAMED = "Machine"
_BARE = Machine()


def with_descriptions(now: Contents, changes: Contents) -> Contents:
    """The changes, and those that keep every reading's set-up in step with its machine's description."""
    machines = now.machines | changes.machines
    items = dict(changes.items)
    if changes.machines:
        items = {key: item for key, item in now.items.items() if item.identity.machine in changes.machines} | items
    setups: dict[tuple[int, int], Setup] = {}  # thousands share a few
    for item in filter(None, list(items.values())):
        machine = machines.get(item.identity.machine)
        if item.setup.machine is not machine and (machine or not is_nameplate(item.setup.machine)):
            key = id(item.setup), id(machine)
            if key not in setups:
                setups[key] = replace(item.setup, machine=machine)
            items[item.id] = revised(item, setup=setups[key])
    return replace(changes, items=items)


def is_machine_file(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def is_nameplate(machine: Machine | None) -> bool:
    """A motor's poles and supply alone are part of a set-up, and describe no machine."""
    return machine is not None and machine.motor is not None and replace(machine, motor=None) == _BARE


def name_for(item: Item, machine: Machine, described: Mapping[str, Machine], just_given: Mapping[str, Machine]) -> str:
    """A description replaces an older one of its name, but two that arrive together are two machines."""
    name = item.identity.machine or machine.name
    taken = just_given if name else {**described, **just_given}
    names = (f"{name or UNNAMED} ({number})" if number > 1 else name or UNNAMED for number in count(1))
    return next(each for each in names if taken.get(each, machine) == machine)


def on_machine(item: Item, name: str, machine: Machine | None) -> Item:
    """Without a point, it is named after its sensor or channel, so that each has a trend of its own."""
    sensors = machine.sensors if machine else ()
    sensor = next((each for each in sensors if len(sensors) == 1 and not item.channel), None)
    sensor = sensor or next((each for each in sensors if item.is_on_channel(each.channel)), None)
    point = item.identity.point or (point_of(sensor, machine) if sensor and machine else item.channel or "")
    return revised(item, identity=replace(item.identity, machine=name, point=point))


def point_of(sensor: Sensor, machine: Machine) -> str:
    """Its bearing's name, and as much more as tells it from the other sensors there."""
    if sensor.bearing is None:
        return sensor.channel
    others = [each.direction for each in machine.sensors if each.bearing == sensor.bearing and each is not sensor]
    if not others:
        return sensor.bearing
    return f"{sensor.bearing} · {sensor.direction if sensor.direction not in (None, *others) else sensor.channel}"


def with_renamings(now: Contents, after: dict[int, Item]) -> Contents:
    """When all readings of a point or a machine move to a new name, what is kept under the old name goes along."""
    changes = Contents(now.header, after)
    if all(item.identity is now.items[item.id].identity for item in after.values()):
        return changes
    points: dict[PointKey | None, set[PointKey | None]] = defaultdict(set)
    for item in now.items.values():
        points[item.identity.point_key].add(after.get(item.id, item).identity.point_key)
    machines: dict[str, set[str]] = defaultdict(set)
    for old, (new, *others) in points.items():
        machines[old[0] if old else ""].update(key[0] if key else "" for key in (new, *others))
        if old and new and not others and new not in points and old in now.points:
            changes.points |= {old: None, new: replace(now.points[old], machine=new[0], name=new[1])}
    for old_name, (name, *other_names) in machines.items():
        if name and not other_names and old_name in now.machines and name not in now.machines:
            changes.machines |= {old_name: None, name: now.machines[old_name]}
    return changes
