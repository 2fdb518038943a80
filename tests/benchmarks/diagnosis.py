"""A whole untrained diagnosis against the nearest open tool, and a batch on one core and on two."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import spallscope
from spallscope.condition import FAULTS
from spallscope.diagnosis.batch import diagnose_all
from spallscope.recording import Entry, Setup
from tests.benchmarks.inputs import SOURCE, four_states
from tests.benchmarks.timing import COMPARISON, against, ours, race
from tests.markdown import table

BATCH = 40


def section(peers):
    examples = [example for example in four_states() if example.recording.fs_hz == 12_000][:3]
    recordings = [replace(example.recording, samples=example.recording.samples[:120_000]) for example in examples]
    rows = [
        _diagnosis(peers, recording, example.label) for recording, example in zip(recordings, examples, strict=True)
    ]
    return f"""## Diagnosis

On three of {SOURCE}. The peer is predictive-maintenance-mcp's `check_frequency_set`, which looks for the four fault
frequencies in one fixed band. Spallscope's time covers the whole verdict: band, speed, evidence and severity.
The batch needs two idle cores to mean anything.

{table(COMPARISON, [*rows, _batch(recordings)])}"""


def _diagnosis(peers, recording, label):
    names = zip(("BPFO", "BPFI", "BSF", "FTF"), FAULTS, strict=True)
    frequencies_hz = {name: recording.orders.of(fault) * recording.rpm / 60 for name, fault in names}
    arguments = np.array(recording.samples), recording.fs_hz, frequencies_hz, recording.rpm
    rival = peers.call("peer_methods.check_fault_frequencies", *arguments)
    own, theirs = race(ours(spallscope.diagnose, recording), rival)
    return against(
        f"Untrained, 10 s at 12 kHz, {label.words}", "predictive-maintenance-mcp", theirs, own, 2, "not comparable"
    )


def _batch(recordings):
    def verdicts(entries, workers):
        return {outcome.index: outcome.diagnosis.verdict for outcome in diagnose_all(entries, workers=workers)}

    with tempfile.TemporaryDirectory() as folder:
        entries = []
        for number in range(BATCH):
            recording, path = recordings[number % len(recordings)], Path(folder, f"{number}.npy")
            np.save(path, recording.samples)
            entries.append(Entry(path, setup=Setup(recording.fs_hz, recording.rpm, recording.bearing)))
        one, two = race(ours(verdicts, entries, 1), ours(verdicts, entries, 2), turns=4)
    assert one.result == two.result
    return against(f"Batch of {BATCH} files, on two cores", "Spallscope on one", one, two, 1.7, "same verdicts")
