"""The recordings that are learnt from, with what is known about each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spallscope.condition import LABELS, Condition
from spallscope.errors import InputError
from spallscope.progress import SILENT, Progress
from spallscope.readers.loading import load
from spallscope.readers.sheet import sheet_entries
from spallscope.recording import Entry, Recording

SAMPLES_IN_MEMORY = 1 << 26  # shared among all the recordings
LEAST_SHARE = 1 << 17


@dataclass(frozen=True, eq=False)
class Example:
    recording: Recording
    label: Condition | None = None
    bearing_id: str | None = None  # which physical bearing it is
    offset_s: float = 0.0  # where `recording` begins in its file, if it is an excerpt

    def __post_init__(self) -> None:
        if self.label is not None:
            if self.label not in LABELS:
                raise InputError(
                    f'"{self.label}" cannot be learnt: label {self.recording.name} healthy or by its fault.'
                )
            object.__setattr__(self, "label", Condition(self.label))

    @property
    def bearing(self) -> str:
        """The physical bearing, however its name was typed; empty where it is not known."""
        return (self.bearing_id or "").strip().casefold()


def load_examples(entries: Sequence[Entry], progress: Progress = SILENT) -> list[Example]:
    """Read the entries, in order. Where they would not all fit in memory, the middle of each long one is kept."""
    share = max(SAMPLES_IN_MEMORY // max(len(entries), 1), LEAST_SHARE)
    examples = []
    for entry in progress.each(entries, "Reading recordings"):
        recording = load(entry, progress.muted())
        first = max(len(recording.samples) - share, 0) // 2
        if first:
            recording = replace(recording, samples=recording.samples[first : first + share].copy())
        examples.append(Example(recording, entry.label, entry.bearing_id, first / recording.fs_hz))
    return examples


def load_labelled(sheet: Path, progress: Progress = SILENT) -> tuple[list[Example], list[str]]:
    """The labelled rows of a run sheet, with notes on the others and on what the readers noticed."""
    entries = sheet_entries(sheet)
    examples = load_examples([entry for entry in entries if entry.label], progress)
    notes = [f"{example.recording.name}: {warning}" for example in examples for warning in example.recording.warnings]
    return examples, notes + (unlabelled_note(len(entries) - len(examples)) if examples else [])


def unlabelled_note(count: int) -> list[str]:
    return [f"Recordings without a label were left out: {count}."] if count else []
