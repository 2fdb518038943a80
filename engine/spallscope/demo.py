"""A simulated bench: several bearings in each condition, and one that is followed until it fails."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from spallscope.condition import FAULTS, LABELS, Condition
from spallscope.errors import InputError
from spallscope.progress import SILENT, Progress
from spallscope.simulate import Machine, simulate, specimen
from spallscope.storage import replacing

BEARINGS_PER_CONDITION = 3
FIRST_DAY = date(2026, 1, 5)
SOUND_WEEKS = 6
GROWTH_SNR_DB = (-19, -15, -9, -3, 3, 9)  # week by week after that
RESONANCES_HZ = dict(zip(FAULTS, (3200, 2500, 4300, 1900), strict=True))
COLUMNS = ("file", "fs_hz", "rpm", "bearing", "unit", "label", "bearing_id", "machine", "point")


@dataclass(frozen=True)
class _Take:
    name: str
    machine: Machine
    label: str
    bearing_id: str
    site: str


def write_demo(folder: Path, progress: Progress = SILENT) -> Path:
    """Write the recordings and their run sheet, and return the sheet's path. Nobody else's file is overwritten."""
    takes = list(_takes())
    sheet = folder / "sheet.csv"
    if sheet.is_file() and b"simulated_" not in sheet.read_bytes():
        raise InputError(f"{folder} already holds another sheet.csv: give an empty or new folder.")
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    rows.writerow(COLUMNS)
    for seed, take in enumerate(progress.each(takes, "Simulating")):
        recording = simulate(take.machine, seed=seed)
        file = f"simulated_{take.name}.npz"
        with replacing(folder / file) as draft:
            folder.mkdir(parents=True, exist_ok=True)
            samples = recording.samples.astype(np.float32)
            np.savez(draft, acceleration=samples, fs_hz=recording.fs_hz, rpm=take.machine.rpm)
        setup = f"{recording.fs_hz:g}", f"{take.machine.rpm:g}", take.machine.bearing.name, recording.unit
        rows.writerow([file, *setup, take.label, take.bearing_id, take.site, take.bearing_id])
    with replacing(sheet) as draft:
        draft.write_text(text.getvalue(), encoding="utf-8")
    return sheet


def _on_the_bench(condition: Condition, number: int) -> Machine:
    """Bearings on one bench share its resonances, and each part's impacts reach the sensor through a different one."""
    machine = specimen(condition, number)
    if condition is Condition.HEALTHY:
        return machine
    resonance_hz = RESONANCES_HZ[condition] * (1 + 0.015 * (number - 2))
    return replace(machine, resonance_hz=resonance_hz, damping=0.04, faults_snr_db={condition: 2.0 + number})


def _takes() -> Iterator[_Take]:
    for condition in LABELS:
        for number in range(1, BEARINGS_PER_CONDITION + 1):
            bearing_id = f"Bearing {LABELS.index(condition) * BEARINGS_PER_CONDITION + number}"
            yield _Take(
                f"{condition}_{number}", _on_the_bench(condition, number), condition, bearing_id, "Simulated bench"
            )
    for week, snr_db in enumerate([None] * SOUND_WEEKS + list(GROWTH_SNR_DB)):
        machine = Machine(faults_snr_db={} if snr_db is None else {Condition.OUTER_RACE: snr_db})
        label = Condition.HEALTHY if snr_db is None else ""
        yield _Take(f"fan_{FIRST_DAY + timedelta(weeks=week)}", machine, label, "Drive end", "Simulated fan")
