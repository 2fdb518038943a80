"""The binary formats, on files that the tests write."""

import struct
from datetime import datetime, timedelta
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat, wavfile

from spallscope.errors import AmbiguousChannelError, Cancelled, ReadError
from spallscope.progress import Progress
from spallscope.readers.files import read_file
from spallscope.readers.loading import load
from spallscope.recording import Entry, Setup
from tests.engine.readers.writers import WRITERS, T, X, Y, samples, summary, write_tdms, write_uff, write_workbook


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_signal_and_its_rate(tmp_path, name):
    WRITERS[name](tmp_path / name, X, 8000)
    recording = load(tmp_path / name)
    np.testing.assert_allclose(recording.samples, X, atol=1e-6)
    assert recording.fs_hz == pytest.approx(8000)
    assert not recording.warnings
    with pytest.raises(Cancelled):
        read_file(tmp_path / name, Progress(is_cancelled=lambda: True))


@pytest.mark.parametrize("name", ["plain.mat", "packed.mat", "run.h5", "run.tdms", "run.wav", "run.npz"])
def test_float32_stays_float32_whatever_the_suffix(tmp_path, name):
    WRITERS[name](tmp_path / name, X.astype(np.float32), 8000)
    path = (tmp_path / name).rename(tmp_path / ("a.npz" if name == "run.npz" else "a.dat"))
    assert load(path).samples.dtype == np.float32


def test_mat_channels_go_by_shape_and_name_not_position(tmp_path):
    path = tmp_path / "174.mat"
    savemat(path, {"ans": 3.0, "X173_DE_time": X[:, None], "X173RPM": 1796})
    assert (summary(path), read_file(path).rpm) == ([("X173_DE_time", None, None)], 1796)
    savemat(path, {"X098_DE_time": X, "X099_DE_time": Y, "X098RPM": 1772, "X099RPM": 1750})
    assert read_file(path).rpm is None
    with pytest.raises(AmbiguousChannelError, match="X098_DE_time, X099_DE_time"):
        load(Entry(path, setup=Setup(12000)))
    np.testing.assert_array_equal(load(Entry(path, "x099_de_time", Setup(12000))).samples, Y)


def test_mat_struct_with_a_sampling_rate_and_a_shaft_rate(tmp_path):
    savemat(tmp_path / "a.mat", {"bearing": {"rate": 25, "load": "270", "gs": X, "sr": 97656}})
    assert summary(tmp_path / "a.mat") == [("bearing.gs", 97656, "g")]


def test_mat_struct_arrays_with_names_and_their_own_clocks(tmp_path):
    def structs(*rows):
        return np.array(list(rows), dtype=[("Name", "O"), ("Data", "O"), ("Unit", "O")])

    clocks = structs(("", np.arange(100) / 4000, ""), ("", np.arange(301) / 64000, ""), ("", np.arange(5.0), ""))
    signals = structs(("force", Y[:100], "N"), ("temp", 40 + Y[:5], ""), ("vibration_1", X, ""))
    savemat(tmp_path / "a.mat", {"N15": {"Info": {"Revision": 2}, "X": clocks, "Y": signals}})
    assert summary(tmp_path / "a.mat") == [("force", 4000, "N"), ("vibration_1", 64000, None)]


def test_mat_rates_go_to_their_own_signals(tmp_path):
    path = tmp_path / "a.mat"
    savemat(path, {"vib": X, "current": Y, "fs_vib": 25600, "fs_current": 100000})
    assert summary(path) == [("vib", 25600, None), ("current", 100000, None)]
    savemat(path, {"a": {"acc": X, "fs": 1000}, "b": {"acc": Y}})
    assert summary(path) == [("a.acc", 1000, None), ("b.acc", None, None)]
    savemat(path, {"acc": X, "info": {"daq": {"SampleRate": 5000}}})
    assert summary(path) == [("acc", 5000, None)]


def test_mat_matrix_cells_and_spectra(tmp_path):
    path = tmp_path / "a.mat"
    names = np.array(["Time (s)", "DE (g)", "NDE (g)"], dtype=object)
    savemat(path, {"data": np.column_stack([T, X, Y]), "names": names, "f": np.fft.fft(X), "psd": X**2})
    assert summary(path) == [("DE", 8000, "g"), ("NDE", 8000, "g")]
    savemat(path, {"runs": np.array([X, Y[:200]], dtype=object), "T": Y, "flags": X > 0})
    assert [name for name, *_ in summary(path)] == ["runs(1)", "runs(2)", "T"]


def test_mat_agrees_with_scipy_on_files_that_matlab_wrote():
    files = sorted((Path(scipy.io.__file__).parent / "matlab/tests/data").glob("testdouble_*.mat"))
    if not files:
        pytest.skip("this scipy ships no MATLAB files")
    for path in files:
        np.testing.assert_array_equal(samples(path), scipy.io.loadmat(path)["testdouble"].ravel())


def test_mat_7_3(tmp_path):
    path = tmp_path / "a.mat"
    with h5py.File(path, "w", userblock_size=512) as file:
        file["run/acc"], file["run/fs"], file["#refs#/a"] = X[None], [[8000.0]], Y[None]
        file["run/unit"] = np.array([[ord(letter)] for letter in "m/s^2"], np.uint16)
        file["run/unit"].attrs["MATLAB_class"] = np.bytes_("char")
        file.create_dataset("cells", data=[[file["#refs#/a"].ref]], dtype=h5py.ref_dtype)
    with path.open("r+b") as raw:
        raw.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    assert summary(path) == [("cells", None, None), ("run.acc", 8000, "m/s²")]


def test_hdf5_attributes_tables_and_scaling(tmp_path):
    path = tmp_path / "a.h5"
    with h5py.File(path, "w") as file:
        file.attrs.update({"rpm": 1500, "start_time": "2024-05-06T10:00:00"})
        file["counts"] = (X * 1000).astype(np.int16)
        file["counts"].attrs.update({"scale_factor": 0.001, "units": "g", "sample_freq": 51200})
        file["log/table"] = np.rec.fromarrays([T, Y], names="time_s,acc")
        file["log/loop"] = file["log"]
        file["positions"] = np.ones((8, 3))
    contents = read_file(path)
    assert summary(path) == [("counts", 51200, "g"), ("log/table/acc", 8000, None)]
    np.testing.assert_allclose(contents.channels[0].samples, X, atol=1e-3)
    assert (contents.rpm, contents.recorded_at) == (1500, datetime(2024, 5, 6, 10))


def test_hdf5_never_reads_another_file(tmp_path):
    other, raw, path = tmp_path / "other.h5", tmp_path / "raw.bin", tmp_path / "a.h5"
    with h5py.File(other, "w") as file:
        file["x"] = Y
    Y.tofile(raw)
    with h5py.File(path, "w") as file:
        file["link"] = h5py.ExternalLink(str(other), "x")
        file["soft"] = h5py.SoftLink("/link")
        file.create_dataset("raw", Y.shape, Y.dtype, external=[(str(raw), 0, Y.nbytes)])
        layout = h5py.VirtualLayout(Y.shape, Y.dtype)
        layout[:] = h5py.VirtualSource(str(other), "x", Y.shape)
        file.create_virtual_dataset("virtual", layout)
    with pytest.raises(ReadError, match="another file"):
        read_file(path)


def test_hdf5_in_pieces(tmp_path):
    long = np.tile(np.float32([X, Y]), 2000)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("acc", data=long, chunks=(1, 7000))
    np.testing.assert_array_equal(samples(tmp_path / "a.h5", 1), long[1])


def test_limits_refuse_before_reading(tmp_path):
    path = tmp_path / "a.h5"
    with h5py.File(path, "w") as file:
        file.create_dataset("huge", (10**12,), "f8", chunks=(1000,))
    with pytest.raises(ReadError, match="1,000,000,000 values"):
        read_file(path)
    with h5py.File(path, "w") as file:
        file["/".join("g" * 40)] = X
    with pytest.raises(ReadError, match="32 levels"):
        read_file(path)
    np.save(tmp_path / "a.npy", np.zeros((1100, 1100), np.int8))
    with pytest.raises(ReadError, match="1,024 channels"):
        read_file(tmp_path / "a.npy")


def test_tdms_applies_chained_scalings(tmp_path):
    scalings = {"NI_Number_Of_Scales": 2, "NI_Scaling_Status": "unscaled", "unit_string": "g"}
    for index, (slope, intercept, source) in enumerate([(0.5, 1.0, 0xFFFFFFFF), (10.0, -3.0, 0)]):
        fields = {"Scale_Type": "Linear", "Linear_Slope": slope, "Linear_Y_Intercept": intercept}
        scalings |= {f"NI_Scale[{index}]_{key}": value for key, value in fields.items()}
        scalings[f"NI_Scale[{index}]_Linear_Input_Source"] = source
    counts = (X * 1000).astype(np.int16)
    write_tdms(tmp_path / "a.tdms", counts, 8000, **scalings)
    np.testing.assert_allclose(samples(tmp_path / "a.tdms"), (counts * 0.5 + 1) * 10 - 3)
    write_tdms(tmp_path / "a.tdms", counts, 8000, **scalings | {"NI_Scale[1]_Scale_Type": "Novel"})
    recording = load(tmp_path / "a.tdms")
    assert recording.unit is None
    assert "raw" in recording.warnings[0]


def test_tdms_with_a_channel_of_timestamps(tmp_path):
    stamps = np.datetime64("2024-01-01T00:00:00") + (np.arange(301) * 125).astype("m8[us]")
    with TdmsWriter(tmp_path / "a.tdms") as writer:
        writer.write_segment([ChannelObject("G", "Stamp", stamps), ChannelObject("G", "acc", X)])
    assert summary(tmp_path / "a.tdms") == [("acc", 8000, None)]


@pytest.mark.parametrize("ending", [b"", b"\n", b"\r\n"])
def test_uff_58b_followed_by_a_line_break(tmp_path, ending):
    path = tmp_path / "a.uff"
    write_uff(path, X, 8000, binary=1)
    body = path.read_bytes().rstrip().removesuffix(b"    -1")
    path.write_bytes(body + ending + b"    -1" + ending)
    np.testing.assert_array_equal(samples(path), X)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_uff_58_with_padded_lines(tmp_path, ending):
    path = tmp_path / "a.uff"
    write_uff(path, X, 8000)
    path.write_bytes("".join(line.ljust(80) + ending for line in path.read_text().splitlines()).encode())
    np.testing.assert_allclose(samples(path), X, atol=1e-10)


def test_uff_with_fewer_samples_than_its_header_says(tmp_path):
    path = tmp_path / "a.uff"
    write_uff(path, X, 8000)
    path.write_text(path.read_text().replace("       301", "       999"))
    assert "301 of the 999" in load(path).warnings[0]


def test_uff_takes_only_time_responses(tmp_path):
    path = tmp_path / "a.uff"
    write_uff(path, abs(Y), 1, func_type=2, binary=1)
    with pytest.raises(ReadError, match="no time response"):
        read_file(path)
    write_uff(path, X, 8000, mode="add")
    write_uff(path, Y, 4000, binary=1, mode="add")
    assert summary(path) == [("acc #1", 8000, "g"), ("acc #2", 4000, "g")]


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int32])
def test_wav_is_scaled_to_one(tmp_path, dtype):
    limits = np.iinfo(dtype)
    wavfile.write(tmp_path / "a.wav", 8000, np.array([[limits.min, 0], [(limits.min + limits.max + 1) // 2, 0]], dtype))
    assert samples(tmp_path / "a.wav").tolist() == [-1, 0]


def test_wav_in_24_bits_with_a_broadcast_stamp(tmp_path):
    chunks = b"bext" + struct.pack("<I", 602) + (b"\0" * 320 + b"2024-05-0610:20:30").ljust(602, b"\0")
    chunks += b"fmt " + struct.pack("<IHHIIHH", 16, 1, 1, 8000, 24000, 3, 24)
    chunks += b"data" + struct.pack("<I", 6) + b"\0\0\x40\0\0\x80"
    (tmp_path / "a.wav").write_bytes(b"RIFF" + struct.pack("<I", 4 + len(chunks)) + b"WAVE" + chunks)
    assert samples(tmp_path / "a.wav").tolist() == [0.5, -1]
    assert read_file(tmp_path / "a.wav").recorded_at == datetime(2024, 5, 6, 10, 20, 30)


def test_pickles_are_never_opened(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{"acc": X}]), allow_pickle=True)
    with pytest.raises(ReadError, match="pickled"):
        read_file(tmp_path / "a.npy")
    np.savez(tmp_path / "a.npz", acc=X.astype(">f8"), notes=np.array([{}]))
    np.testing.assert_array_equal(samples(tmp_path / "a.npz"), X)


def test_workbook_with_titles_settings_and_two_tables(tmp_path):
    stamps = [datetime(2024, 5, 6) + timedelta(milliseconds=2 * index) for index in range(301)]
    path = tmp_path / "a.xlsx"
    write_workbook(
        path,
        Info=[("Speed (rpm)", 1500), ("Operator", "Li")],
        DE=[("Bench 2",), (), (None, "Time (s)", "Acc (g)"), *((None, t, x) for t, x in zip(T, X, strict=True))],
        NDE=[("When", "Acc"), *zip(stamps, map(str, Y), strict=True)],
    )
    assert summary(path) == [("DE/Acc", 8000, "g"), ("NDE/Acc", 500, None)]
    np.testing.assert_allclose(samples(path, 1), Y)
    assert read_file(path).rpm == 1500


def test_workbook_mistakes_are_named_by_row(tmp_path):
    write_workbook(tmp_path / "a.xlsx", A=[(), (), ("acc",), *zip(X[:50]), ("oops",), *zip(X)])
    with pytest.raises(ReadError, match='row 54 has "oops"'):
        read_file(tmp_path / "a.xlsx")


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" * 20, b"Dear colleague,\nsee you at 10.\n"])
def test_an_unsupported_file_names_what_opens(tmp_path, content):
    (tmp_path / "a.xyz").write_bytes(content)
    with pytest.raises(ReadError, match=r"a\.xyz.*CSV.*MAT.*TDMS.*WAV"):
        read_file(tmp_path / "a.xyz")


def test_a_shaft_frequency_called_fs_is_no_rate_and_a_run_up_gives_no_speed_to_other_records(tmp_path):
    savemat(tmp_path / "a.mat", {"data": X, "fs": 24.93, "run_up": Y[:200], "rpm": np.linspace(0, 1500, 200)})
    assert summary(tmp_path / "a.mat") == [("data", None, None), ("run_up", None, None)]
    assert read_file(tmp_path / "a.mat").rpm is None


@pytest.mark.parametrize("lost", [1, 2, 3, 4, "lengths"])
def test_a_wav_file_whose_recorder_stopped_at_any_moment(tmp_path, lost):
    frames = (np.column_stack([X, Y]) * 5000).astype(np.int16)
    wavfile.write(tmp_path / "a.wav", 8000, frames)
    data = (tmp_path / "a.wav").read_bytes()
    never_closed = data[:4] + struct.pack("<I", 36) + data[8:40] + bytes(4) + data[44:]
    (tmp_path / "a.wav").write_bytes(never_closed if lost == "lengths" else data[:-lost])
    kept = len(X) - (lost != "lengths")
    np.testing.assert_array_equal(samples(tmp_path / "a.wav", 1), frames[:kept, 1] / 2**15)
    assert "cut short" in read_file(tmp_path / "a.wav").warnings[0]


def test_a_tachometer_on_a_sound_cards_second_channel(tmp_path):
    wavfile.write(tmp_path / "a.wav", 8000, np.column_stack([X / 5, 0.8 * (np.arange(len(X)) % 50 < 5)]))
    assert summary(tmp_path / "a.wav") == [("Channel 1", 8000, None)]


def test_an_error_cell_in_a_workbook_is_not_closed_up(tmp_path):
    write_workbook(tmp_path / "a.xlsx", Run=[("acc",), *zip(X[:100]), ("#DIV/0!",), *zip(X[100:])])
    assert "row 102" in read_file(tmp_path / "a.xlsx").channels[0].warnings[0]


@pytest.mark.parametrize("line_end", ["\n", "  \r\n"])
def test_a_long_octave_text_keeps_every_value_whatever_follows_it(tmp_path, line_end):
    values = np.random.default_rng(0).standard_normal(20_000)
    lines = ["# Created by Octave 8.4.0", "# name: x", "# type: matrix", f"# rows: {len(values)}", "# columns: 1"]
    lines += [*map(repr, values.tolist()), "", "# Created by Octave 8.4.0"]
    lines += ["# name: none", "# type: matrix", "# rows: 0", "# columns: 0"]
    (tmp_path / "long.mat").write_bytes(line_end.join(lines).encode())
    (channel,) = read_file(tmp_path / "long.mat").channels
    assert channel.name == "x" and np.allclose(channel.samples, values, rtol=1e-6, atol=0)
