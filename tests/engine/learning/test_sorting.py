"""Sorting a batch of like units."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from spallscope.cli.main import main
from spallscope.condition import Fault
from spallscope.errors import InputError
from spallscope.learning.demo_bench import DURATION_S, KINDS, bench_units
from spallscope.learning.sorting import samples_for_each, sort_batch
from spallscope.learning.traits import Kind, measure_traits
from spallscope.progress import SILENT
from spallscope.simulate import Rig, simulate
from tests.engine.learning.bench import blind, noise


def batch(*rigs):
    return [blind(simulate(rig, duration_s=1, seed=seed)) for seed, rig in enumerate(rigs)]


def frequencies_hz(differences):
    found = re.findall(r"([\d.]+) (k?)Hz", " ".join(differences))
    return [float(number) * (1000 if kilo else 1) for number, kilo in found]


@pytest.mark.parametrize("count", [3, 8, 40])
def test_like_units_are_one_group_with_no_odd_one(count):
    found = sort_batch(batch(*[Rig()] * count))
    assert ([len(group.members) for group in found.groups], found.odd_ones, found.is_mixed) == ([count], (), False)


def test_the_demos_bench_falls_into_its_kinds():
    units = list(bench_units())
    found = sort_batch([simulate(unit.rig, duration_s=DURATION_S, seed=seed) for seed, unit in enumerate(units)])
    assert [len(group.members) for group in found.groups] == [count for _, count, _ in KINDS.values() if count > 1]
    assert all(len({units[place].state for place in group.members} - {""}) <= 1 for group in found.groups)
    assert [bool(units[unit.place].rig.hum or units[unit.place].rig.faults_snr_db) for unit in found.odd_ones] == [
        True
    ] * 2


def test_a_difference_is_named_at_its_true_frequency():
    whine, spalled = Rig(gear_mesh=1), Rig(faults_snr_db={Fault.OUTER_RACE: 0})
    found = sort_batch(batch(*[Rig()] * 12, *[whine] * 6, spalled))
    (odd,), shaft_hz = found.odd_ones, whine.rpm / 60
    assert sorted(found.groups[1].members) == list(range(12, 18)) and odd.place == 18
    assert pytest.approx(whine.gear_teeth * shaft_hz, rel=0.01) in frequencies_hz(found.groups[1].differences)
    assert pytest.approx(spalled.bearing.orders.bpfo * shaft_hz, rel=0.02) in frequencies_hz(odd.differences)


def test_a_louder_unit_stands_out_but_another_unit_of_measurement_does_not():
    units = batch(*[Rig()] * 12)
    units[3] = replace(units[3], samples=4 * units[3].samples)
    units[5] = replace(units[5], samples=9.80665 * units[5].samples, unit="m/s²")
    (odd,) = sort_batch(units).odd_ones
    assert odd.place == 3 and odd.differences[0].startswith("12 dB")


def test_a_loud_tone_that_ends_in_mid_swing_is_no_impact():
    pitches = np.random.default_rng(0).uniform(0.0500, 0.0501, 30)
    hums = [300 * np.sin(2 * np.pi * pitch * np.arange(12_000)) for pitch in pitches]
    units = [replace(noise(seed), samples=noise(seed, 12_000).samples + hum) for seed, hum in enumerate(hums)]
    found = measure_traits(units, 12_000.0, SILENT)
    assert found.values[:, [kind is Kind.KURTOSIS for kind in found.kinds]].max() < 1


def test_unlike_machines_are_not_called_alike():
    rng = np.random.default_rng(0)
    rigs = [
        Rig(rpm=rng.uniform(600, 3000), noise_slope=rng.uniform(0, 2), gear_mesh=rng.uniform(0, 3)) for _ in range(30)
    ]
    found = sort_batch(batch(*rigs))
    assert found.is_mixed or len(found.groups) > 1


@pytest.mark.parametrize("slow_hz", [3000, 12])  # the second as if typed in kHz
def test_what_cannot_be_compared_is_left_out_with_a_note(slow_hz):
    strays = [noise(20, 100), noise(21, fs_hz=slow_hz), replace(noise(22), samples=np.ones(36_000))]
    found = sort_batch([*strays, *map(noise, range(12)), noise(23, 72_000, 24_000)])
    assert sorted(unit.place for unit in found.units) == list(range(3, 16)) and len(found.notes) == 3
    with pytest.raises(InputError, match="3 recordings or more"):
        sort_batch([noise(0), *strays[::2]])
    with pytest.raises(InputError, match="2,000 recordings at most"):
        samples_for_each(2001)


def test_copies_of_one_recording_are_alike():
    found = sort_batch([noise(0)] * 5)
    assert len(found.groups) == 1 and not found.odd_ones and np.isfinite(found.positions).all()


def test_the_command_sorts_a_folder_and_says_what_it_could_not_read(tmp_path, capsys):
    for number, recording in enumerate(batch(*[Rig()] * 9, Rig(hum=3))):
        np.save(tmp_path / f"{number}.npy", recording.samples)
    assert main(["sort", str(tmp_path), "--fs", "12000", "--json"]) == 0
    first = json.loads(capsys.readouterr().out)["recordings"][0]
    assert (first["file"], first["odd"]) == (str(tmp_path / "9.npy"), True)
    assert main(["sort", str(tmp_path), str(tmp_path / "absent.npy"), "--fs", "12000"]) == 1
    printed = capsys.readouterr()
    assert "9.npy" in printed.out and "absent.npy" in printed.err
