"""Writes one signal in every format that Spallscope reads, so that each reader and its library can be tried."""

import wave
from collections.abc import Callable, Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

FS_HZ = 2000
SAMPLES = np.round(np.sin(np.arange(500) / 3) * 2**14) / 2**15  # exact in every format, 16-bit WAV included
CLOCK_S = np.arange(len(SAMPLES)) / FS_HZ


def _mat(path: Path) -> None:
    from scipy.io import savemat

    savemat(path, {"signal": SAMPLES, "fs": float(FS_HZ)}, do_compression=True)


def _npz(path: Path) -> None:
    np.savez_compressed(path, signal=SAMPLES, fs=FS_HZ)


def _wav(path: Path) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, FS_HZ, 0, "NONE", ""))
        file.writeframes((SAMPLES * 2**15).astype("<i2").tobytes())


def _hdf5(path: Path) -> None:
    import h5py

    with h5py.File(path, "w") as file:
        file.create_dataset("signal", data=SAMPLES, compression="gzip").attrs["fs"] = FS_HZ


def _tdms(path: Path) -> None:
    from nptdms import ChannelObject, TdmsWriter

    with TdmsWriter(str(path)) as file:
        file.write_segment([ChannelObject("Bench", "Signal", SAMPLES, {"wf_increment": 1 / FS_HZ})])


def _csv(path: Path) -> None:
    """Not in UTF-8, so that its encoding has to be worked out."""
    _write_lines(path, ["Time (s),Acceleration (m/s²)", *_rows(",")], "utf_16")


def _lvm(path: Path) -> None:
    header = ["LabVIEW Measurement\t", "***End_of_Header***", "Channels\t1", f"Delta_X\t{1 / FS_HZ}"]
    _write_lines(path, [*header, "***End_of_Header***", "X_Value\tSignal", *_rows("\t")])


def _uff(path: Path) -> None:
    function = f"{1:5}{0:10}{0:5}{0:10} {'NONE':10}{1:10}{3:4} {'NONE':10}{0:10}{0:4}"
    layout = f"{4:10}{len(SAMPLES):10}{1:10}{0:13.5E}{1 / FS_HZ:13.5E}{0:13.5E}"
    axes = [f"{kind:10}{0:5}{0:5}{0:5} {'NONE':20} {'NONE':20}" for kind in (17, 12, 0, 0)]
    values = ["".join(f"{value:20.12E}" for value in row) for row in SAMPLES.reshape(-1, 4)]
    _write_lines(path, ["    -1", "    58", "Signal", *["NONE"] * 4, function, layout, *axes, *values, "    -1"])


def _xlsx(path: Path) -> None:
    names = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in ("Time (s)", "Signal"))
    rows = "".join(f"<row><c><v>{row}</v></c></row>" for row in _rows("</v></c><c><v>"))
    sheet = '<sheet name="Bench" sheetId="1" r:id="rId1"/>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="rId1" Type="{}/{}" Target="{}"/></Relationships>'
    parts = {
        "_rels/.rels": link.format(kinds, "officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link.format(kinds, "worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{kinds}"><sheets>{sheet}</sheets></workbook>',
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData><row>{names}</row>{rows}</sheetData></worksheet>",
    }
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)


def _rows(separator: str) -> list[str]:
    return [f"{time_s}{separator}{value}" for time_s, value in zip(CLOCK_S, SAMPLES, strict=True)]


def _write_lines(path: Path, lines: Iterable[str], encoding: str = "ascii") -> None:
    path.write_text("\n".join(lines) + "\n", encoding=encoding)


WRITERS: dict[str, Callable[[Path], None]] = {
    ".csv": _csv,
    ".h5": _hdf5,
    ".lvm": _lvm,
    ".mat": _mat,
    ".npz": _npz,
    ".tdms": _tdms,
    ".uff": _uff,
    ".wav": _wav,
    ".xlsx": _xlsx,
}
