"""What the benchmarks run on: real recordings where they are at hand, and simulated ones otherwise."""

from dataclasses import replace
from datetime import date, timedelta
from functools import cache

import numpy as np

from spallscope.catalogue import find_bearing
from spallscope.condition import LABELS, Condition, Fault
from spallscope.demo import vibration
from spallscope.learning.examples import Example, load_labelled
from spallscope.machine.file import write_machine
from spallscope.machine.model import Gear, Machine, MountedBearing, Sensor, Shaft, Tacho
from spallscope.project.project import Project
from spallscope.project.tracking import fingerprint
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


def write_history(folder, count):
    """Daily readings of one point, whose last quarter shows a damaged outer race."""
    folder.mkdir(parents=True)
    sound, damaged = (recorded(condition) for condition in (Condition.HEALTHY, Condition.OUTER_RACE))
    lines = ["file,fs_hz,rpm,bearing,unit,machine,point"]
    for day in range(count):
        name = f"{date(2026, 1, 1) + timedelta(day)}.npy"
        np.save(folder / name, (1 + day / count) * (damaged if day >= 0.75 * count else sound))
        lines.append(f"{name},{FS_HZ},{RPM},{BEARING},g,Fan,Drive end")
    (folder / "sheet.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder / "sheet.csv"


def write_links(path, linked):
    """A project of the second item of each pair, whose file is made a hard link to that of the first."""
    for original, copy in linked:
        copy.path.hardlink_to(original.path)
    on_disk = cache(fingerprint)  # only now, as a link changes a file's time stamp
    with Project.create(path) as project:
        project.add([replace(copy, on_disk=on_disk(original.path)) for original, copy in linked])
    return path


def write_gearbox(folder, duration_s, drift=0.0):
    """Two shafts, four sensors and a tachometer, with a damaged inner race. Returns the run sheet."""
    places = {f"{shaft} {end}": shaft for shaft in ("input", "output") for end in ("DE", "NDE")}
    machine = Machine(
        "Gearbox",
        shafts=(Shaft("input"), Shaft("output")),
        gears=(Gear(("input", "output"), (19, 47)),),
        bearings=tuple(MountedBearing(place, shaft, find_bearing(BEARING)) for place, shaft in places.items()),
        sensors=tuple(Sensor(place, place, unit="g") for place in places),
        tacho=Tacho("tacho", 2),
        rpm=RPM,
    )
    run = vibration.Run(damage={"input DE": (Fault.INNER_RACE, 5.0)}, drift=drift, duration_s=duration_s)
    channels = {name: np.float32(samples) for name, samples in vibration.record(machine, run, 900).items()}
    folder.mkdir(parents=True)
    np.savez(folder / "gearbox.npz", fs_hz=vibration.FS_HZ, **channels)
    write_machine(machine, folder / "gearbox.toml")
    (folder / "sheet.csv").write_text("file,machine_file\ngearbox.npz,gearbox.toml", encoding="utf-8")
    return folder / "sheet.csv"


def long_samples(condition):
    """31 million, with one spike."""
    samples = np.tile(recorded(condition, duration_s=20, fs_hz=LONG_FS_HZ), LONG_S // 20)
    samples[SPIKE_AT] = SPIKE
    return samples


def write_long(folder):
    return write_sheet(folder, [(Condition.OUTER_RACE, long_samples(Condition.OUTER_RACE))], LONG_FS_HZ)
