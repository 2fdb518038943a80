"""What a project keeps. All of it is frozen and holds no samples, so any thread may read it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spallscope.condition import BearingLabel, Condition
from spallscope.errors import InputError
from spallscope.findings import Diagnosis, Focus, Grade
from spallscope.parallel import cached
from spallscope.recording import Entry, Setup
from spallscope.units import require_positive
from spallscope.version import __version__

if TYPE_CHECKING:
    from spallscope.learning.model import Model

PointKey = tuple[str, str]  # machine and measuring point
NO_SETUP = Setup()
NO_FOCUS = Focus()


@dataclass(frozen=True)
class Identity:
    """Whose recording this is. Recordings with the same machine and point form one trend."""

    machine: str = ""
    point: str = ""
    serial: str = ""  # of the wheelset or the bearing
    side: str = ""
    operator: str = ""
    date: datetime | None = None  # takes the place of the file's own

    @property
    def point_key(self) -> PointKey | None:
        return (self.machine, self.point) if self.machine or self.point else None


@dataclass(frozen=True)
class Limit:
    """The workshop's own lines for one level."""

    warning: float | None = None
    alarm: float | None = None

    def __post_init__(self) -> None:
        require_positive(self.warning, "warning limit")
        require_positive(self.alarm, "alarm limit")
        if self.warning is not None and self.alarm is not None and self.warning > self.alarm:
            raise InputError("The warning limit cannot lie above the alarm limit.")


@dataclass(frozen=True)
class Repair:
    """Work done at a point. The readings after it start a new history."""

    at: datetime  # in local time
    note: str = ""
    by: str = ""


@dataclass(frozen=True)
class Point:
    """A measuring point on a machine."""

    machine: str
    name: str
    limits: tuple[tuple[str, Limit], ...] = ()  # by the level's name, such as "velocity_rms_mm_s"
    baseline_id: int | None = None  # of a StoredModel
    repairs: tuple[Repair, ...] = ()  # oldest first

    @property
    def key(self) -> PointKey:
        return self.machine, self.name

    @property
    def title(self) -> str:
        return " · ".join(filter(None, self.key))

    def limit(self, level: str) -> Limit:
        return dict(self.limits).get(level, Limit())


@dataclass(frozen=True)
class ReportDetails:
    title: str = ""
    customer: str = ""
    logo: bytes = b""  # an image file's content
    conclusion: str = ""
    author: str = ""


@dataclass(frozen=True)
class StoredModel:
    """A trained model, or a point's baseline, as the bytes of its model file."""

    id: int
    name: str
    created_at: datetime
    data: bytes
    trained_on: tuple[int, ...] = ()  # ids of items
    digest: str = ""  # of the labels, set-ups and files that it learnt from, to notice when they change

    @cached
    def model(self) -> Model:
        """Decoded on first use, which imports the learning code: call it from a job."""
        from spallscope.learning.model_file import from_bytes

        return from_bytes(self.data)


@dataclass(frozen=True)
class Fingerprint:
    """A file's content hash, with the size and times that tell cheaply whether it is likely to hold still."""

    sha256: str
    size: int
    modified_ns: int
    changed_ns: int = 0  # `st_ctime`, which no program can put back, but which Windows does not advance

    @property
    def stamp(self) -> tuple[int, int, int]:
        return self.size, self.modified_ns, self.changed_ns


@dataclass(frozen=True)
class Basis:
    """Everything that a result depends on. A result whose basis differs from today's is stale."""

    version: str
    sha256: str | None
    channel: str | None
    setup: Setup
    focus: Focus = NO_FOCUS
    model_id: int | None = None
    baseline_id: int | None = None
    point: PointKey | None = None  # only under a model, which may know it by name


@dataclass(frozen=True)
class Result:
    """A diagnosis, or the sentence that says why there is none."""

    basis: Basis
    diagnosed_at: datetime
    diagnosis: Diagnosis | None = None
    error: str | None = None
    channel: str | None = None  # the name of the channel that was read
    recorded_at: datetime | None = None  # as the file says
    channel_number: int | None = None  # counted from 1


@dataclass(frozen=True)
class Overrule:
    """The engineer's own verdict, which is kept beside Spallscope's."""

    verdict: Condition
    note: str
    by: str
    at: datetime
    grade: Grade | None = None  # None keeps Spallscope's
    action: str = ""  # empty takes the one that goes with the verdict and grade


@dataclass(frozen=True)
class Item:
    """One reading: one channel of one file's content. If the file is overwritten, the new content is another item."""

    id: int
    path: Path  # absolute here, and relative to the project in its file
    channel: str | None = None
    setup: Setup = NO_SETUP
    label: BearingLabel | None = None
    bearing_id: str | None = None
    identity: Identity = Identity()
    notes: str = ""
    overrule: Overrule | None = None
    focus: Focus = NO_FOCUS  # the band and stretch of time that the analyst chose to keep
    simulated: bool = False
    sha256: str | None = None  # of its content; None until the file has been seen
    state: str | None = None  # the user's own name for a state to be learnt
    # What Spallscope observed, rather than what the user said: undo leaves these and `sha256` alone.
    saved_ns: int | None = None  # when that content was written
    on_disk: Fingerprint | None = None  # of whatever was last seen at `path`
    result: Result | None = None

    @property
    def name(self) -> str:
        return f"{self.path.name} · {self.channel}" if self.channel else self.path.name

    @property
    def entry(self) -> Entry:
        """For loading and training. A verdict that the engineer confirmed or overruled is the label."""
        confirmed = self.overrule and self.overrule.verdict
        label = None if confirmed in (Condition.ABNORMAL, Condition.UNDETERMINED) else confirmed or self.label
        label = BearingLabel(label) if label else None
        return Entry(self.path, self.channel, self.setup, label, self.bearing_id, self.state, self.identity.point_key)

    @property
    def diagnosis(self) -> Diagnosis | None:
        return self.result.diagnosis if self.result else None

    @property
    def verdict(self) -> Condition | None:
        """The verdict that stands: the engineer's, else Spallscope's."""
        if self.overrule:
            return self.overrule.verdict
        return self.diagnosis.verdict if self.diagnosis else None

    @property
    def recorded_at(self) -> datetime | None:
        """In local time: as the user said, else as the file says, else when the file was written."""
        stated = self.identity.date or (self.result.recorded_at if self.result else None)
        if stated:
            return stated.astimezone().replace(tzinfo=None) if stated.tzinfo else stated
        saved_ns = self.saved_ns or (self.on_disk.modified_ns if self.on_disk and not self.changed else None)
        return None if saved_ns is None else datetime.fromtimestamp(max(saved_ns, 0) // 10**9)

    @property
    def is_dated(self) -> bool:
        """Whether the user or the file says when it was recorded. If not, its date is when the file was saved."""
        return bool(self.identity.date or (self.result and self.result.recorded_at))

    @property
    def missing(self) -> bool:
        """Whether it has lost its file, which is gone or holds something else now."""
        return self.on_disk is None or self.changed

    @property
    def changed(self) -> bool:
        """Whether its file has been overwritten."""
        return self.on_disk is not None and self.sha256 not in (None, self.on_disk.sha256)

    def is_on_channel(self, channel: str) -> bool:
        """By name or number, without reading the file. Where the names are numbers, they alone count."""
        names = {self.channel, self.result.channel if self.result else None}
        if self.result and not any(name and name.isdecimal() for name in names):
            names.add(str(self.result.channel_number))
        return channel in names

    @property
    def file_state(self) -> str | None:
        return "overwritten" if self.changed else "missing" if self.missing else None

    def seeing(self, on_disk: Fingerprint | None) -> Item:
        """The first content that is seen at its path is its own."""
        return self.holding(on_disk) if on_disk and self.sha256 is None else revised(self, on_disk=on_disk)

    def holding(self, content: Fingerprint) -> Item:
        return revised(self, sha256=content.sha256, saved_ns=content.modified_ns, on_disk=content)


def revised(item: Item, **changes: Any) -> Item:
    """`dataclasses.replace`, five times as fast, for edits of thousands."""
    copy = object.__new__(Item)
    vars(copy).update(vars(item), **changes)
    return copy


@dataclass(frozen=True)
class Observation:
    """What a job saw at an item's path, and what it made of it. Without a result, the stored one stays."""

    item_id: int
    on_disk: Fingerprint | None
    result: Result | None = None
    path: Path | None = None  # where it looked, since the item may have been found elsewhere meanwhile


@dataclass(frozen=True)
class Task:
    """An item with all that the project knows about judging it: what is handed to a job."""

    item: Item
    model: StoredModel | None = None
    baseline: StoredModel | None = None
    point: Point | None = None

    def seeing(self, on_disk: Fingerprint | None) -> Task:
        return replace(self, item=self.item.seeing(on_disk))

    @property
    def basis(self) -> Basis:
        """What a result would rest on today."""
        item = self.item
        return Basis(
            __version__,
            item.sha256,
            item.channel,
            item.setup,
            item.focus,
            self.model.id if self.model else None,
            self.baseline.id if self.baseline else None,
            item.identity.point_key if self.model else None,
        )

    @property
    def stale(self) -> str | None:
        """Why the stored result no longer holds; None if it does, or if there is none."""
        if self.item.result is None:
            return None
        then, now = self.item.result.basis, self.basis
        if then == now:
            return None
        if then.version != now.version:
            return f"This result is from Spallscope {then.version}."
        if then.setup.machine != now.setup.machine:
            return "The machine's description has changed since this result."
        cause = next(words for name, words in _CAUSES.items() if getattr(then, name) != getattr(now, name))
        return f"The {cause} has changed since this result."

    @property
    def due(self) -> bool:
        """Whether it lacks a diagnosis that holds."""
        result = self.item.result
        return result is None or result.diagnosis is None or result.basis != self.basis


_CAUSES = {
    "sha256": "file",
    "channel": "channel",
    "setup": "set-up",
    "focus": "chosen band or stretch of time",
    "model_id": "trained model",
    "baseline_id": "baseline",
    "point": "measuring point",
}
