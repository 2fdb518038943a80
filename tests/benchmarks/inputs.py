"""What the benchmarks run on: real recordings where they are at hand, and simulated ones otherwise."""

from dataclasses import replace
from functools import cache

import numpy as np

from spallscope.catalogue import find_bearing
from spallscope.condition import LABELS, Condition
from spallscope.learning.examples import Example, load_labelled
from spallscope.simulate import simulate, specimen
from tests.shared_data import RECORDINGS

PAPER_SHEET = RECORDINGS / "paper_case1.csv"
SOURCE = "CWRU recordings of Wang et al.'s first case" if RECORDINGS.is_dir() else "simulated recordings"
FS_HZ, RPM, BEARING = 10_240, 1480, "SKF 6206"  # a bench on which nothing was tuned
LONG_FS_HZ, LONG_S, SPIKE_AT, SPIKE = 51_200, 600, 17_654_321, 50.0


@cache
def four_states():
    """A recording of about 120,000 samples or more for each of four states."""
    if RECORDINGS.is_dir():
        return load_labelled(PAPER_SHEET)[0]
    return [Example(simulate(specimen(label, 1), duration_s=10, seed=1), label) for label in LABELS[:4]]


def recorded(condition, number=0, duration_s=10, fs_hz=FS_HZ):
    machine = replace(specimen(condition, 900 + number), rpm=RPM, bearing=find_bearing(BEARING))
    return simulate(machine, duration_s=duration_s, fs_hz=fs_hz, seed=900 + number).samples.astype(np.float32)


def write_sheet(folder, labelled, fs_hz=FS_HZ):
    """Saves each pair of a label and its samples, and returns their run sheet."""
    folder.mkdir(parents=True)
    lines = ["file,fs_hz,rpm,bearing,unit,label,bearing_id,machine,point"]
    for number, (label, samples) in enumerate(labelled):
        np.save(folder / f"{number}.npy", samples)
        lines.append(f"{number}.npy,{fs_hz},{RPM},{BEARING},g,{label},b{number},Fan,Drive end")
    (folder / "sheet.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder / "sheet.csv"


def write_bench(folder, count):
    """So many bearings in four states, 10 s of each."""
    return write_sheet(folder, ((LABELS[number % 4], recorded(LABELS[number % 4], number)) for number in range(count)))


def write_long(folder):
    """31 million samples, with one spike."""
    samples = np.tile(recorded(Condition.OUTER_RACE, duration_s=20, fs_hz=LONG_FS_HZ), LONG_S // 20)
    samples[SPIKE_AT] = SPIKE
    return write_sheet(folder, [(Condition.OUTER_RACE, samples)], LONG_FS_HZ)
