"""WAV in 8 to 64 bits, integer or float, RF64 included. Integers are scaled to ±1."""

import io
import re
import warnings
from pathlib import Path
from typing import Literal

import numpy as np

from spallscope.errors import ReadError
from spallscope.progress import Progress
from spallscope.readers.columns import Column, contents_of, is_pulse_train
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
    mended = _mended(path, head, size)
    try:
        fs_hz, data = wavfile.read(mended or path)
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
    roles = [Role.TACHOMETER if len(channels) > 1 and is_pulse_train(row) else Role.SIGNAL for row in channels]
    return contents_of(
        [Column(f"Channel {index + 1}", row, facts, role=roles[index]) for index, row in enumerate(channels)],
        [f"The file is cut short: only the {len(frames):,} samples in it are used."] if mended else [],
    )


def _mended(path: Path, head: bytes, size: int) -> io.BytesIO | None:
    """The whole frames of a file that was cut short, or never given its length. None if it needs no mending."""
    order: Literal["big", "little"] = "big" if head.startswith(b"RIFX") else "little"
    at, frame = 12, 1
    while at + 8 <= len(head) and head[at : at + 4] != b"data":
        if head[at : at + 4] == b"fmt ":
            frame = int.from_bytes(head[at + 20 : at + 22], order) or 1
        length = int.from_bytes(head[at + 4 : at + 8], order)
        at += 8 + length + length % 2
    is_rf64, start = head.startswith(b"RF64"), at + 8
    whole_field, samples_field = (slice(20, 28), slice(28, 36)) if is_rf64 else (slice(4, 8), slice(at + 4, start))
    claimed, claimed_whole = int.from_bytes(head[samples_field], order), int.from_bytes(head[whole_field], order)
    if start > len(head) or (start + claimed <= size and (claimed or claimed_whole > start)):
        return None
    length = (size - start) // frame * frame
    with path.open("rb") as file:
        mended = io.BytesIO(file.read(start + length))
    for field, value in ((whole_field, at + length), (samples_field, length)):
        mended.seek(field.start)
        mended.write(value.to_bytes(field.stop - field.start, order))
    mended.seek(0)
    return mended


FORMAT = Format("WAV", (".wav", ".wave", ".rf64", ".bwf"), read, rb"(RIFF|RIFX|RF64)....WAVE")
