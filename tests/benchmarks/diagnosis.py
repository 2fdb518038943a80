"""A whole untrained diagnosis against the nearest open tool, and a batch on one core and on two."""

from dataclasses import replace

import numpy as np

import spallscope
from spallscope.condition import FAULTS
from spallscope.diagnosis.batch import diagnose_all
from spallscope.recording import Entry, Setup
from tests.benchmarks.inputs import SOURCE, four_states, write_long
from tests.benchmarks.timing import COMPARISON, against, marked, ours, peak_mb, race
from tests.markdown import table

BATCH, MEMORY_RATIO = 400, 4


def section(peers, folder):
    examples = [example for example in four_states() if example.recording.fs_hz == 12_000][:3]
    recordings = [replace(example.recording, samples=example.recording.samples[:120_000]) for example in examples]
    rows = [
        _diagnosis(peers, recording, example.label) for recording, example in zip(recordings, examples, strict=True)
    ]
    return f"""## Diagnosis

On three {SOURCE}. The peer is predictive-maintenance-mcp's `check_frequency_set`, which looks for the four fault
frequencies in one fixed band. Spallscope's time covers the whole verdict: band, speed, evidence and severity.
The batch needs two idle cores to mean anything.

{table(COMPARISON, [*rows, _batch(recordings, folder)])}

{_memory(write_long(folder / "long"))}"""


def _diagnosis(peers, recording, label):
    names = zip(("BPFO", "BPFI", "BSF", "FTF"), FAULTS, strict=True)
    frequencies_hz = {name: recording.orders.of(fault) * recording.rpm / 60 for name, fault in names}
    arguments = np.array(recording.samples), recording.fs_hz, frequencies_hz, recording.rpm
    rival = peers.call("peer_methods.check_fault_frequencies", *arguments)
    own, theirs = race(ours(spallscope.diagnose, recording), rival)
    return against(
        f"Untrained, 10 s at 12 kHz, {label.words}", "predictive-maintenance-mcp", theirs, own, 2, "not comparable"
    )


def _batch(recordings, folder):
    def verdicts(entries, workers):
        return {outcome.index: outcome.diagnosis.verdict for outcome in diagnose_all(entries, workers=workers)}

    entries = []
    for number in range(BATCH):
        recording, path = recordings[number % len(recordings)], folder / f"{number}.npy"
        np.save(path, recording.samples)
        entries.append(Entry(path, setup=Setup(recording.fs_hz, recording.rpm, recording.bearing)))
    one, two = race(ours(verdicts, entries, 1), ours(verdicts, entries, 2), turns=3)
    assert one.result == two.result
    return against(f"Batch of {BATCH} files, on two cores", "Spallscope on one", one, two, 1.7, "same verdicts")


def _memory(sheet):
    setup = f"""
from pathlib import Path
from spallscope import diagnose, load
from spallscope.readers.sheet import sheet_entries
(entry,) = sheet_entries(Path({str(sheet)!r}))"""
    used_mb, size_mb = peak_mb(setup, "diagnose(load(entry))"), sheet.with_name("0.npy").stat().st_size / 1e6
    target = marked(f"{MEMORY_RATIO}×", not used_mb > MEMORY_RATIO * size_mb)
    row = "Read and diagnose 31 million samples", f"{size_mb:.0f} MB", f"{used_mb:.0f} MB", f"{used_mb / size_mb:.1f}×"
    return table(("Work", "File", "Peak memory added", "Ratio", "Target"), [(*row, target)])
