"""The icon and version information that Windows shows for an executable."""

from __future__ import annotations

import struct
from pathlib import Path

from PyInstaller.utils.win32 import versioninfo
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgRenderer

from commands import ROOT, version

DRAWING = ROOT / "resources/spallscope_resources/icons/spallscope.svg"
SIZES_PX = (16, 24, 32, 48, 64, 256)


def write_icon(path: Path) -> Path:
    """An ICO file, which is a table of contents followed by one PNG for each size."""
    pictures = [_png(size) for size in SIZES_PX]
    table, offset = struct.pack("<HHH", 0, 1, len(pictures)), 6 + 16 * len(pictures)
    for size, picture in zip(SIZES_PX, pictures, strict=True):
        table += struct.pack("<BBBBHHII", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    path.write_bytes(table + b"".join(pictures))
    return path


def _png(size_px: int) -> bytes:
    image = QImage(size_px, size_px, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(DRAWING)).render(painter)
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def version_information(name: str, description: str) -> versioninfo.VSVersionInfo:
    numbers = (*map(int, version().split(".")), 0)
    facts = {
        "ProductName": "Spallscope",
        "ProductVersion": version(),
        "FileVersion": version(),
        "FileDescription": description,
        "OriginalFilename": f"{name}.exe",
    }
    table = versioninfo.StringTable("040904B0", [versioninfo.StringStruct(*fact) for fact in facts.items()])
    english_unicode = versioninfo.VarFileInfo([versioninfo.VarStruct("Translation", [0x0409, 0x04B0])])
    return versioninfo.VSVersionInfo(
        versioninfo.FixedFileInfo(numbers, numbers), [versioninfo.StringFileInfo([table]), english_unicode]
    )
