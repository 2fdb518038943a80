"""WAV in 8 to 64 bits, integer or float, RF64 included. Integers are scaled to ±1."""

import re
import warnings
from pathlib import Path
from typing import Literal

import numpy as np

from spallscope.errors import ReadError
from spallscope.progress import Progress
from spallscope.readers.columns import Column, contents_of
from spallscope.readers.dates import parse_moment
from spallscope.readers.facts import Facts, Rate
from spallscope.readers.formats import Format
from spallscope.readers.limits import MAX_VALUES, require_within
from spallscope.readers.names import Role
from spallscope.readers.variables import as_floats
from spallscope.recording import FileContents

HEAD_BYTES = 2**16
PIECE_FRAMES = 2**20


def read(path: Path, progress: Progress) -> FileContents:
    from scipy.io import wavfile

    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    bits = re.search(rb"fmt .{18}(..)", head, re.DOTALL)
    require_within(size // max(1, max(bits[1]) // 8 if bits else 1), MAX_VALUES, "values")
    # Not `catch_warnings`, which is unsafe beside other threads.
    warnings.filterwarnings("ignore", category=wavfile.WavFileWarning)
    try:
        fs_hz, data = wavfile.read(path)
    except ValueError as error:
        if "Unknown wave file format" in str(error):
            raise ReadError("its sound is compressed, which spoils vibration: record it as PCM or float") from error
        raise
    frames = data.reshape(len(data), -1) if data.size else np.empty((0, 1))
    if frames.dtype.kind == "f":
        channels = as_floats(frames).T
    else:
        channels = np.empty(frames.shape[::-1], np.float32)
        for start in progress.each(range(0, len(frames), PIECE_FRAMES)):
            piece = channels[:, start : start + PIECE_FRAMES]
            piece[:] = frames[start : start + PIECE_FRAMES].T
            piece -= 128 * (frames.dtype.kind == "u")
            piece /= 2.0 ** (8 * frames.itemsize - 1)
    # Broadcast WAV gives its date and time 320 bytes into the bext chunk.
    stamp = re.search(rb"bext.{324}(\d{4}).(\d\d).(\d\d)(\d\d).(\d\d).(\d\d)", head, re.DOTALL)
    recorded_at = parse_moment((b"%b-%b-%b %b:%b:%b" % stamp.groups()).decode()) if stamp else None
    facts = Facts(Rate(float(fs_hz), "the file") if fs_hz else None, recorded_at=recorded_at)
    return contents_of(
        [Column(f"Channel {number}", row, facts, role=Role.SIGNAL) for number, row in enumerate(channels, 1)],
        [f"The file is cut short: only the {len(frames):,} samples in it are used."] if _is_cut(head, size) else [],
    )


def _is_cut(head: bytes, size: int) -> bool:
    """Whether the chunk of samples claims to run past the end of the file."""
    order: Literal["big", "little"] = "big" if head.startswith(b"RIFX") else "little"
    at = 12
    while at + 8 <= len(head) and head[at : at + 4] != b"data":
        length = int.from_bytes(head[at + 4 : at + 8], order)
        at += 8 + length + length % 2
    return at + 8 + int.from_bytes(head[28:36] if head.startswith(b"RF64") else head[at + 4 : at + 8], order) > size


FORMAT = Format("WAV", (".wav", ".wave", ".rf64", ".bwf"), read, rb"(RIFF|RIFX|RF64)....WAVE")
