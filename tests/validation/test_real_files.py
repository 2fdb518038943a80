"""Real files from other people's instruments read to the values that were found independently."""

import csv
import json

import numpy as np
import pytest
from scipy.io import loadmat

from spallscope.cli.main import main
from spallscope.readers.files import read_file
from spallscope.readers.folders import find_recordings
from spallscope.readers.loading import load
from spallscope.readers.sheet import sheet_entries
from tests.shared_data import FORMATS, RECORDINGS, needs_shared

pytestmark = needs_shared
_TABLE = FORMATS / "expected.csv"
EXPECTED = list(csv.DictReader(_TABLE.read_text(encoding="utf-8").splitlines())) if _TABLE.exists() else []


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: row["file"])
def test_inspect_gives_the_expected_values(row, capsys):
    assert main(["inspect", str(FORMATS / row["file"]), "--json"]) == 0
    printed = capsys.readouterr()
    channel = json.loads(printed.out)["channels"][0]
    assert not printed.err
    assert channel["samples"] == int(row["samples"])
    assert channel["first"] == pytest.approx(float(row["first"]), rel=1e-6)
    assert channel["rms"] == pytest.approx(float(row["rms"]), rel=1e-6)
    assert channel["fs_hz"] == (pytest.approx(float(row["fs_hz"]), rel=1e-4) if row["fs_hz"] else None)


def test_every_recording_equals_what_scipy_or_numpy_reads():
    paths = find_recordings(RECORDINGS)
    assert len(paths) > 100
    for path in paths:
        if path.suffix == ".mat":
            wanted = [each.ravel() for each in loadmat(path).values() if np.size(each) > 1000]
        else:
            wanted = np.loadtxt(path, skiprows=5 if path.suffix == ".txt" else 0, ndmin=2).T
        for channel, samples in zip(read_file(path).channels, wanted, strict=True):
            assert np.array_equal(channel.samples, samples), path


@pytest.mark.parametrize("sheet", ["labelled.csv", "railway.csv", "run_to_failure.csv"])
def test_every_row_of_the_sheets_loads_without_a_warning(sheet):
    assert not any(load(entry).warnings for entry in sheet_entries(RECORDINGS / sheet))
