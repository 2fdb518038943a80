"""The system packages that Qt and the build need on Linux, installed only where they are missing."""

from __future__ import annotations

import ctypes
import os
import shutil
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from commands import SetupError, output_of, run, say

# Each maps a package to what shows that it is there: a library, a program or a path.
QT_OFFSCREEN = {
    "libdbus-1-3": "libdbus-1.so.3",
    "libegl1": "libEGL.so.1",
    "libfontconfig1": "libfontconfig.so.1",
    "libgl1": "libGL.so.1",
    "libglib2.0-0": "libglib-2.0.so.0",
    "libxkbcommon0": "libxkbcommon.so.0",
    "fonts-dejavu-core": "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
}
QT_WINDOW = {
    **QT_OFFSCREEN,
    "libwayland-cursor0": "libwayland-cursor.so.0",
    "libx11-xcb1": "libX11-xcb.so.1",
    "libxcb-cursor0": "libxcb-cursor.so.0",
    "libxcb-icccm4": "libxcb-icccm.so.4",
    "libxcb-image0": "libxcb-image.so.0",
    "libxcb-keysyms1": "libxcb-keysyms.so.1",
    "libxcb-randr0": "libxcb-randr.so.0",
    "libxcb-render-util0": "libxcb-render-util.so.0",
    "libxcb-shape0": "libxcb-shape.so.0",
    "libxcb-xkb1": "libxcb-xkb.so.1",
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
}
# What the tests read reports with, and the screen on which they open a real window.
TEST_TOOLS = {"poppler-utils": "pdftotext", "xvfb": "Xvfb", "xdotool": "xdotool"}


def provide(needs: Mapping[str, str]) -> None:
    """Install what is missing. If that is not possible, say so and go on: the work may not need all of it."""
    if sys.platform != "linux":
        return
    try:
        install([package for package, sign in needs.items() if not _is_present(sign)])
    except SetupError as error:
        say(f"spallscope: {error}")


def provide_shared_python(python: Path) -> None:
    """PyInstaller needs Python as a library, which Debian packages apart from its own Python."""
    describe = "import sys; print(sys.base_prefix, '%d.%d' % sys.version_info[:2])"
    prefix, _, version = (output_of(python, "-c", describe) or "").rpartition(" ")
    if prefix == "/usr":
        provide({f"libpython{version}": f"libpython{version}.so.1.0"})


def install(packages: Collection[str]) -> None:
    if not packages:
        return
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        raise SetupError(f"Install your system's equivalents of these Debian packages: {names}.")
    advice = f"Some system packages are missing: as root, run `apt-get install {names}`."
    say(f"Installing system packages: {names}")
    apt = [*([] if os.geteuid() == 0 else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    with suppress(SetupError):  # one unreachable source fails the update, yet the others may serve
        run(*apt, "update", failure=advice)
    run(*apt, "-o", "DPkg::Lock::Timeout=120", "install", "-y", "--no-install-recommends", *packages, failure=advice)


def _is_present(sign: str) -> bool:
    if sign.startswith("/"):
        return Path(sign).exists()
    if ".so" not in sign:
        return shutil.which(sign) is not None
    try:
        ctypes.CDLL(sign)
    except OSError:
        return False
    return True
