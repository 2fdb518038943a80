"""A recording: what its file holds, what the user says about it, and the two joined for analysis."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path

import numpy as np

from spallscope.arrays import Floats, read_only
from spallscope.bearing import Bearing, Orders
from spallscope.condition import Condition
from spallscope.errors import InputError
from spallscope.units import require_positive


class MachineClass(StrEnum):
    """The machine groups of ISO 10816-3: medium is 15 to 300 kW, and large is above that."""

    MEDIUM_RIGID = "medium_rigid"
    MEDIUM_FLEXIBLE = "medium_flexible"
    LARGE_RIGID = "large_rigid"
    LARGE_FLEXIBLE = "large_flexible"


@dataclass(frozen=True, eq=False)
class Channel:
    """One signal as its file gives it. What the file does not say is None."""

    name: str
    samples: Floats
    fs_hz: float | None = None
    unit: str | None = None
    fs_origin: str = "the file"  # finishes "Rate from ...", such as "the clock column"
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class FileContents:
    """Every signal in a file, and what else the file says."""

    channels: tuple[Channel, ...]
    rpm: float | None = None
    recorded_at: datetime | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Setup:
    """What the user says about a recording. It overrides the file; None means not given."""

    fs_hz: float | None = None
    rpm: float | None = None
    bearing: Bearing | None = None
    outer_ring_turns: bool = False
    unit: str | None = None
    sensitivity_mv_per_g: float | None = None
    machine_class: MachineClass | None = None

    def __post_init__(self) -> None:
        require_positive(self.fs_hz, "sampling rate")
        require_positive(self.rpm, "shaft speed")
        require_positive(self.sensitivity_mv_per_g, "sensor sensitivity")


@dataclass(frozen=True)
class Entry:
    """A recording that has not been read yet: a row of a run sheet, or of the dataset browser."""

    path: Path
    channel: str | None = None  # a name, or a number counted from 1
    setup: Setup = Setup()
    label: Condition | None = None
    bearing_id: str | None = None


@dataclass(frozen=True, eq=False)
class Recording:
    """One channel, ready for analysis. It carries no label, so no verdict can depend on one."""

    samples: Floats  # float32 or float64
    fs_hz: float
    rpm: float | None = None
    bearing: Bearing | None = None
    outer_ring_turns: bool = False
    unit: str | None = None
    machine_class: MachineClass | None = None
    name: str = "The recording"  # for messages only
    channel: str = ""
    recorded_at: datetime | None = None
    origins: Mapping[str, str] = field(default_factory=dict)  # where "fs_hz", "rpm" and "unit" came from
    warnings: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        require_positive(self.fs_hz, "sampling rate")
        require_positive(self.rpm, "shaft speed")
        samples = np.asarray(self.samples)
        if samples.dtype not in (np.float32, np.float64):
            samples = samples.astype(np.float64)
        if samples.ndim != 1 or samples.size == 0:
            raise InputError(f"{self.name} must be one channel with at least one sample.")
        if not np.isfinite([samples.min(), samples.max()]).all():
            place = int(np.argmin(np.isfinite(samples))) + 1
            raise InputError(f"{self.name} has a missing or infinite value at sample {place}: export it again.")
        object.__setattr__(self, "samples", read_only(samples))

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.fs_hz

    @property
    def orders(self) -> Orders | None:
        """The bearing's fault orders, for the ring that turns."""
        if self.bearing is None:
            return None
        return self.bearing.orders.with_outer_ring_turning() if self.outer_ring_turns else self.bearing.orders
