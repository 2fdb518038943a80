"""Formats that Spallscope knows but does not read, and how to export from each."""

import re
from pathlib import Path

from spallscope.errors import ReadError
from spallscope.readers.formats import all_formats

LOSSY = "compressed audio, which has lost the faint impacts that show a fault: record it as WAV or FLAC"
_STWIN = (
    "raw data from an ST STWIN or SensorTile logger: convert its folder to CSV or Parquet with ST's "
    "STDATALOG-PYSDK (or HSDatalog) export tool"
)
# What it is, its suffixes, and a pattern for its first bytes.
_FOREIGN = (
    (f"MP3, {LOSSY}", (".mp3",), rb"ID3[\x02-\x04]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]"),
    (f"AAC, M4A or MP4, {LOSSY}", (".m4a", ".aac", ".mp4", ".3gp", ".mov"), rb"\0...ftyp|\xff[\xf1\xf9]"),
    (f"Ogg or Opus, {LOSSY}", (".ogg", ".opus", ".oga"), rb"OggS\0"),
    (f"AMR or WMA, {LOSSY}", (".amr", ".wma"), rb"#!AMR|\x30\x26\xb2\x75"),
    (
        "a Dewesoft file: in DewesoftX, export it as MATLAB, UFF, MDF or text",
        (".dxd", ".dxz", ".d7d", ".d7z"),
        rb"MULTI_STREAM_FILE_VER",
    ),
    ("an imc FAMOS file: in FAMOS or the imc Format Converter, export it as MATLAB or text", (), rb"\|CF,\d|\|imc3,"),
    ("an HBM catman file: in catman, export it as MATLAB or ASCII", (), rb"[\x90-\x96]\x13...\0"),
    (
        "a WitMotion sensor's raw packets: in WitMotion's PC software, convert it to text",
        (".wplay",),
        rb".{0,40}?((\x55[\x61\x71].{18}(.{8})?){3}|(\x55[\x50-\x5a].{9}){4})",
    ),
    ("a tar, 7z or RAR archive: unpack it first", (".tar", ".tgz", ".7z", ".rar"), rb".{257}ustar|7z\xbc\xaf|Rar!\x1a"),
)


def refuse_foreign(path: Path, head: bytes, *, is_text: bool) -> None:
    """For a file that no format of ours has claimed by its first bytes."""
    for what, suffixes, signature in _FOREIGN:
        is_marked = re.match(signature, head, re.DOTALL) and (not is_text or head.startswith(b"|"))
        if is_marked or (path.suffix.lower() in suffixes and not is_text):
            raise ReadError(f"it is {what}")


def unsupported(path: Path) -> ReadError:
    """For a file that is not even text."""
    has_config = any((path.parent / name).exists() for name in ("device_config.json", "DeviceConfig.json"))
    if path.suffix.lower() == ".dat" and (has_config or re.match(r"(?i)(iis[23]d|ism330|lsm6d)\w+$", path.stem)):
        return ReadError(f"it is {_STWIN}")
    if path.suffix.lower() == ".toml":
        return ReadError("it is no recording: give a machine file with --machine, or in a run sheet's machine_file")
    names = ", ".join(sorted(known.name for known in all_formats()))
    return ReadError(f"it is not a format that Spallscope opens ({names})")
