"""National Instruments' TDMS, with each channel's scalings applied."""

import logging
import struct
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC
from pathlib import Path
from typing import IO, Any

import numpy as np

from spallscope.errors import ReadError
from spallscope.progress import Progress
from spallscope.readers.columns import Column, contents_of
from spallscope.readers.facts import Facts, facts_from
from spallscope.readers.formats import Format
from spallscope.readers.limits import MAX_CHANNELS, MAX_VALUES, require_within
from spallscope.readers.names import SECONDS, Role, canonical_unit, split_unit
from spallscope.readers.variables import as_floats
from spallscope.recording import FileContents

LEAD_IN_BYTES = 28
BIG_ENDIAN = 1 << 6


def read(path: Path, progress: Progress) -> FileContents:
    from nptdms import TdmsFile
    from nptdms.log import log_manager

    log_manager.set_level(logging.ERROR)  # what matters of its warnings is reported below
    # Given a path, npTDMS would trust an index file beside it, which may be stale.
    with path.open("rb") as file:
        is_whole = _is_whole(file, path.stat().st_size, progress)
        file.seek(0)
        tdms = TdmsFile.open(file)
        found = [(group, each) for group in tdms.groups() for each in group.channels() if len(each)]
        found = [(group, each) for group, each in found if each.dtype.kind in "fiuM"]
        total = sum(len(channel) for _, channel in found)
        require_within(len(found), MAX_CHANNELS, "channels")
        require_within(total, MAX_VALUES, "values")
        arrays = [np.empty(len(channel), channel.dtype) for _, channel in found]
        filled = [0] * len(found)
        for chunk in tdms.data_chunks():
            progress.report(sum(filled) / max(1, total))
            for index, (group, channel) in enumerate(found):
                if len(piece := chunk[group.name][channel.name]):
                    arrays[index][filled[index] : filled[index] + len(piece)] = piece[:]
                    filled[index] += len(piece)
    if not is_whole and not any(filled):
        raise ReadError("it is cut short before its first samples: copy it again")
    has_groups = len({group.name for group, _ in found}) > 1
    columns = [
        _column(tdms, group, channel, array[:length], has_groups=has_groups)
        for (group, channel), array, length in zip(found, arrays, filled, strict=True)
        if length
    ]
    return contents_of(columns, [] if is_whole else ["The file is cut short: only the samples in it are used."])


def _is_whole(file: IO[bytes], size: int, progress: Progress) -> bool:
    """Whether the last segment ends where the file does. npTDMS passes over a cut in a segment's header."""
    at = 0
    while at + LEAD_IN_BYTES <= size:
        progress.check()
        file.seek(at)
        lead_in = file.read(LEAD_IN_BYTES)
        at += LEAD_IN_BYTES + struct.unpack_from(">Q" if lead_in[4] & BIG_ENDIAN else "<Q", lead_in, 12)[0]
    return at == size


def _column(tdms: Any, group: Any, channel: Any, array: Any, *, has_groups: bool) -> Column:
    from nptdms.scaling import get_scaling

    heading, unit = split_unit(channel.name)
    name = f"{group.name}/{channel.name}" if has_groups else channel.name
    properties = channel.properties
    facts = _facts(properties).over(Facts(unit=unit)).over(_facts(group.properties)).over(_facts(tdms.properties))
    if array.dtype.kind == "M":
        seconds = (array - array[0]) / np.timedelta64(1, "s")
        return Column(name, seconds, Facts(unit="s"), heading, (group.name,), role=Role.CLOCK)
    warnings: tuple[str, ...] = ()
    needs_scaling = properties.get("NI_Scaling_Status") != "scaled" and any("_Scale_Type" in key for key in properties)
    if needs_scaling and get_scaling(properties, group.properties, tdms.properties) is None:
        facts = replace(facts, unit=None)
        warnings = (f"{name} has a scaling of an unknown kind, so its values are raw and have no unit.",)
    role = Role.SPECTRUM if canonical_unit(str(properties.get("wf_xunit_string", ""))) == "Hz" else None
    return Column(name, as_floats(array), facts, heading, (group.name,), role=role, warnings=warnings)


def _facts(properties: Mapping[str, Any]) -> Facts:
    pairs = []
    for key, value in properties.items():
        if isinstance(value, np.datetime64) and value > np.datetime64("1980"):
            # TDMS keeps UTC, and every other format the bench's own time.
            value = value.astype("datetime64[us]").item().replace(tzinfo=UTC).astimezone().replace(tzinfo=None)
        if key == "wf_increment" and (unit := canonical_unit(str(properties.get("wf_xunit_string", "")))) in SECONDS:
            key = key if unit == "s" else f"{key} ({unit})"
        pairs.append((key, value.item() if isinstance(value, np.number) else value))
    return facts_from(pairs)


FORMAT = Format("TDMS", (".tdms",), read, rb"TDSm")
