"""Writes one signal in each format, with libraries other than the reader's own wherever there is one."""

import h5py
import numpy as np
import openpyxl
import pyuff
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat, wavfile


def write_hdf5(path, signal, fs_hz):
    with h5py.File(path, "w") as file:
        file.create_dataset("bench/acc", data=signal).attrs["sample_rate"] = fs_hz


def write_tdms(path, signal, fs_hz, **properties):
    with TdmsWriter(path) as writer:
        for part in np.array_split(signal, 4):
            writer.write_segment([ChannelObject("Run", "acc", part, {"wf_increment": 1 / fs_hz, **properties})])


def write_uff(path, signal, fs_hz, binary=0, func_type=1, mode="overwrite"):
    data_set = pyuff.prepare_58(
        binary=binary,
        func_type=func_type,
        id1="acc",
        rsp_node=1,
        rsp_dir=3,
        ref_node=0,
        ref_dir=0,
        data=signal,
        x=np.arange(len(signal)) / fs_hz,
        abscissa_spacing=1,
        abscissa_spec_data_type=17,
        ordinate_spec_data_type=12,
        orddenom_spec_data_type=0,
        ordinate_axis_units_lab="g",
    )
    if mode == "overwrite":
        path.unlink(missing_ok=True)
    pyuff.UFF(str(path)).write_sets(data_set, "add")


def write_workbook(path, **sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
    workbook.save(path)


def write_csv(path, signal, fs_hz):
    np.savetxt(path, np.column_stack([np.arange(len(signal)) / fs_hz, signal]), "%.6e", ",", header="t (s),acc")


def write_lvm(path, signal, fs_hz):
    header = f"LabVIEW Measurement\t\nDelta_X\t{1 / fs_hz}\n***End_of_Header***\nX_Value\tacc\tComment"
    np.savetxt(path, signal, "\t%.6f", header=header, comments="")


WRITERS = {
    "plain.mat": lambda path, signal, fs_hz: savemat(path, {"run": {"fs": fs_hz, "acc": signal}}),
    "packed.mat": lambda path, signal, fs_hz: savemat(path, {"fs": fs_hz, "acc": signal}, do_compression=True),
    "old.mat": lambda path, signal, fs_hz: savemat(path, {"fs": float(fs_hz), "acc": signal}, format="4"),
    "run.h5": write_hdf5,
    "run.tdms": write_tdms,
    "text.uff": write_uff,
    "binary.uff": lambda path, signal, fs_hz: write_uff(path, signal, fs_hz, binary=1),
    "run.wav": lambda path, signal, fs_hz: wavfile.write(path, fs_hz, signal),
    "run.npy": lambda path, signal, fs_hz: np.save(path, np.column_stack([np.arange(len(signal)) / fs_hz, signal])),
    "run.npz": lambda path, signal, fs_hz: np.savez_compressed(path, fs=fs_hz, acc=signal),
    "run.xlsx": lambda path, signal, fs_hz: write_workbook(path, Run=[("Fs", fs_hz), ("acc",), *zip(signal)]),
    "run.csv": write_csv,
    "run.lvm": write_lvm,
}
