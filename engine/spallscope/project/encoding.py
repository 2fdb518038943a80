"""A project's contents as MessagePack records, which unlike JSON keep an infinite level.

Thousands of readings share a few set-ups and machines, so those are stored once, under a hash of their content.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import MISSING, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from spallscope.machine.model import Machine
from spallscope.project.contents import Contents, Header
from spallscope.project.pacing import giving_way
from spallscope.project.records import Basis, Item, Point, Result, StoredModel
from spallscope.recording import Setup


def _stored_form(record: type, **other_types: Any) -> Any:
    """The dataclass's fields, with other types for some. Those at their defaults are left out of the file."""
    described: list[Any] = [
        (each.name, other_types[each.name])
        if each.name in other_types
        else (each.name, each.type, *([] if each.default is MISSING else [each.default]))
        for each in fields(record)
    ]
    return msgspec.defstruct(record.__name__, described, module=record.__module__, kw_only=True, omit_defaults=True)


_Basis = _stored_form(Basis, setup=str)
_Result = _stored_form(Result, basis=_Basis)
_Item = _stored_form(Item, path=str, setup=str, result=_Result | None)
_encode = msgspec.msgpack.Encoder(enc_hook=lambda scalar: scalar.item()).encode  # numpy's numbers
_decode = msgspec.msgpack.decode


def to_records(changes: Contents, folder: Path, stored: Container[str] = ()) -> dict[str, bytes | None]:
    """Paths are kept relative to `folder`. Shared records that are `stored` already are left out."""
    records: dict[str, bytes | None] = {"header": _encode(changes.header)}
    keys: dict[int, str] = {}

    def shared(value: Setup | Machine) -> str:
        if id(value) not in keys:
            if isinstance(value, Setup):
                kind, record = "setup", _encode((replace(value, machine=None), value.machine and shared(value.machine)))
            else:
                kind, record = "description", _encode(value)
            keys[id(value)] = key = f"{kind}/{hashlib.blake2b(record, digest_size=12).hexdigest()}"
            if key not in stored:
                records[key] = record
        return keys[id(value)]

    @cache
    def way_to(place: str) -> str:
        with suppress(ValueError):  # on another drive
            place = os.path.relpath(place, folder)
        return place.replace(os.sep, "/").removesuffix("/") + "/"

    def stored_item(item: Item) -> object:
        name, result = item.path.name, item.result
        if result:
            basis = _Basis(**vars(result.basis) | {"setup": shared(result.basis.setup)})
            result = _Result(**vars(result) | {"basis": basis})
        path = way_to(str(item.path).removesuffix(name)) + name
        return _Item(**vars(item) | {"path": path, "setup": shared(item.setup), "result": result})

    records |= {f"item/{key}": item and _encode(stored_item(item)) for key, item in giving_way(changes.items.items())}
    records |= {f"point/{json.dumps(key)}": each and _encode(each) for key, each in changes.points.items()}
    records |= {f"machine/{name}": each and _encode(shared(each)) for name, each in changes.machines.items()}
    records |= {f"model/{key}": _encode(model) for key, model in changes.models.items()}
    return records


def from_records(records: dict[str, bytes], folder: Path) -> tuple[Contents, list[str]]:
    """With the keys of the records that nothing uses any more."""
    kinds: dict[str, dict[str, bytes]] = defaultdict(dict)
    for key, record in records.items():
        kinds[key.partition("/")[0]][key] = record
    unused = {*kinds["setup"], *kinds["description"], *kinds["model"]}

    def used(key: str) -> bytes:
        unused.discard(key)
        return records.get(key, b"")

    @cache
    def machine(key: str | None) -> Machine | None:
        return _decode(used(key), type=Machine) if key else None

    @cache
    def setup(key: str) -> Setup:
        bare, machine_key = _decode(used(key), type=tuple[Setup, str | None])
        return replace(bare, machine=machine(machine_key))

    contents = Contents(_decode(used("header"), type=Header))
    path_of = paths_from(folder)
    decode_item = msgspec.msgpack.Decoder(_Item).decode
    for key in sorted(kinds["item"], key=lambda key: (len(key), key)):  # by id
        stored = decode_item(records[key])
        if result := stored.result:
            result = _made(Result, result, basis=_made(Basis, result.basis, setup=setup(result.basis.setup)))
        item = _made(Item, stored, path=path_of(stored.path), setup=setup(stored.setup), result=result)
        contents.items[item.id] = item
    contents.points = {point.key: point for point in (_decode(each, type=Point) for each in kinds["point"].values())}
    for key, record in kinds["machine"].items():
        contents.machines[key.removeprefix("machine/")] = machine(_decode(record, type=str))
    for model_id in filter(None, {contents.header.model_id, *(each.baseline_id for each in contents.points.values())}):
        contents.models[model_id] = _decode(used(f"model/{model_id}"), type=StoredModel)
    return contents, sorted(unused)


def paths_from(folder: Path) -> Callable[[str], Path]:
    """Turns a stored path into an absolute one. A file's channels share theirs."""

    @cache
    def parent_of(way: str) -> Path:
        return Path(os.path.normpath(folder / way))

    @cache
    def path_of(relative: str) -> Path:
        way, slash, name = relative.rpartition("/")
        return parent_of(way + slash) / name

    return path_of


def _made(kind: type, stored: Any, **others: Any) -> Any:
    """A frozen dataclass's own constructor takes three times as long, which shows in a large project."""
    record: Any = object.__new__(kind)
    vars(record).update(asdict(stored), **others)
    return record
