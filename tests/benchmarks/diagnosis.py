"""A whole untrained diagnosis against the nearest open tool, and a batch on one core and on two."""

from dataclasses import replace
from functools import partial

import numpy as np

from spallscope import diagnose, load
from spallscope.condition import FAULTS, Condition
from spallscope.diagnosis.batch import diagnose_all
from spallscope.dsp.synchronous import order_spectrum
from spallscope.dsp.tachometer import Rotation
from spallscope.readers.sheet import sheet_entries
from spallscope.recording import Entry, Setup
from tests.benchmarks.inputs import LONG_S, RPM, SOURCE, four_states, long_samples, write_gearbox, write_long
from tests.benchmarks.timing import COMPARISON, against, duration, least_s, marked, ours, peak_mb, race, within
from tests.markdown import table

BATCHES, MEMORY_RATIO = (40, 400), 4
GEARBOX_S, LONG_VERDICT_S = 0.3, 2.0
DAMAGED = "The same with damage, which half of the segments settle"


def section(peers, folder):
    examples = [example for example in four_states() if example.recording.fs_hz == 12_000][:3]
    recordings = [replace(example.recording, samples=example.recording.samples[:120_000]) for example in examples]
    rows = [
        _diagnosis(peers, recording, example.label) for recording, example in zip(recordings, examples, strict=True)
    ]
    rows += [_batch(recordings, folder, count) for count in BATCHES]
    long_sheet = write_long(folder / "long")
    largest = _largest(write_gearbox(folder / "gearbox", 10), long_sheet)
    return f"""## Diagnosis

On three {SOURCE}. The peer is predictive-maintenance-mcp's `check_frequency_set`, which looks for the four fault
frequencies in one fixed band. Spallscope's time covers the whole verdict: band, speed, evidence and severity.
The batches need two idle cores to mean anything.

{table(COMPARISON, rows)}

{table(("Simulated, from Python", "Takes", "Target"), largest)}

{_memory(long_sheet)}"""


def _diagnosis(peers, recording, label):
    names = zip(("BPFO", "BPFI", "BSF", "FTF"), FAULTS, strict=True)
    frequencies_hz = {name: recording.orders.of(fault) * recording.rpm / 60 for name, fault in names}
    arguments = np.array(recording.samples), recording.fs_hz, frequencies_hz, recording.rpm
    rival = peers.call("peer_methods.check_fault_frequencies", *arguments)
    own, theirs = race(ours(diagnose, recording), rival)
    return against(
        f"Untrained, 10 s at 12 kHz, {label.words}", "predictive-maintenance-mcp", theirs, own, 2, "not comparable"
    )


def _largest(gearbox_sheet, long_sheet):
    gearbox, long = (load(sheet_entries(sheet)[0]) for sheet in (gearbox_sheet, long_sheet))
    times_s = np.linspace(0, LONG_S, 25 * LONG_S)
    run_up = Rotation(times_s, RPM / 60 * times_s * (1 + times_s / LONG_S) / 2)
    tracked = partial(order_spectrum, long.samples, long.fs_hz, run_up, RPM / 60)
    yield _timed("Verdict on a gearbox: four sensors and a tachometer, 10 s", partial(diagnose, gearbox), GEARBOX_S)
    sound = replace(long, samples=long_samples(Condition.HEALTHY))
    for work, recording in (("Verdict on 31 million samples (10 minutes at 51.2 kHz), sound", sound), (DAMAGED, long)):
        yield _timed(work, partial(diagnose, recording), LONG_VERDICT_S)
    yield _timed("Their order spectrum, while the speed triples", tracked)


def _timed(work, call, target_s=None):
    seconds = least_s(call, budget_s=5)
    return work, duration(seconds), within(seconds, target_s)


def _batch(recordings, folder, count):
    def verdicts(entries, workers):
        return {outcome.index: outcome.diagnosis.verdict for outcome in diagnose_all(entries, workers=workers)}

    entries = []
    for number in range(count):
        recording, path = recordings[number % len(recordings)], folder / f"{number}.npy"
        np.save(path, recording.samples)
        entries.append(Entry(path, setup=Setup(recording.fs_hz, recording.rpm, recording.bearing)))
    one, two = race(ours(verdicts, entries, 1), ours(verdicts, entries, 2), turns=2)
    assert one.result == two.result
    return against(f"Batch of {count} files, on two cores", "Spallscope on one", one, two, 1.7, "same verdicts")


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
