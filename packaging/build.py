"""Builds dist/spallscope/, which runs without Python, and its portable archive. For Windows, an installer too."""

from __future__ import annotations

import argparse
import platform
import shutil
import sys
import tarfile
from pathlib import Path

import debian
import wine
from commands import ON_WINDOWS, PACKAGING, ROOT, exit_with, run, say, version
from environment import prepare
from installer import make_installer

ENVIRONMENT = ROOT / "build" / "environment"  # holds nothing for tests, which PyInstaller might collect
DIST = ROOT / "dist"
FOLDER = DIST / "spallscope"


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--windows", action="store_true", help="on Linux, build for Windows under wine")
    for_windows = parser.parse_args(arguments).windows or ON_WINDOWS
    if not ON_WINDOWS and sys.platform != "linux":
        parser.error("builds are made on Windows or Linux")
    debian.provide({**debian.QT_WINDOW, "binutils": "objdump", **({"nsis": "makensis"} if for_windows else {})})
    system = "windows-x86_64" if for_windows else f"linux-{platform.machine()}"
    work, stem = ROOT / "build" / system, f"spallscope-{version()}-{system}"
    freeze(work, under_wine=for_windows and not ON_WINDOWS)
    say("Packing the portable archive.")
    _report(FOLDER)
    _report(_zip(stem) if for_windows else _tar(stem))
    if for_windows:
        say("Compressing the installer. This takes a few minutes.")
        make_installer(FOLDER, work / "spallscope", DIST / f"{stem}-setup.exe")
        _report(DIST / f"{stem}-setup.exe")
    return 0


def freeze(work: Path, *, under_wine: bool) -> None:
    python = prepare(ENVIRONMENT, ["build", "cross-build"] if under_wine else ["build"])
    command: list[str | Path] = ["-m", "PyInstaller", "--noconfirm", "--clean", "--log-level", "WARN"]
    command += ["--workpath", work, "--distpath", DIST, PACKAGING / "spallscope.spec"]
    failure = "PyInstaller could not make the build: its messages above say why."
    shutil.rmtree(FOLDER, ignore_errors=True)
    if under_wine:
        wine.prepare_python(ENVIRONMENT)
        say("Freezing under wine. This takes a few minutes.")
        wine.run_python(*command, failure=failure)
    else:
        debian.provide_shared_python(python)
        say("Freezing. This takes about a minute.")
        run(python, *command, failure=failure)


def _zip(stem: str) -> Path:
    return Path(shutil.make_archive(str(DIST / stem), "zip", DIST, FOLDER.name))


def _tar(stem: str) -> Path:
    path = DIST / f"{stem}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=4) as archive:  # level 9 takes many times longer, for little
        archive.add(FOLDER, FOLDER.name)
    return path


def size_of(path: Path) -> int:
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.lstat().st_size for file in files if not file.is_dir())


def _report(path: Path) -> None:
    print(f"{path.relative_to(ROOT)}  {size_of(path) / 2**20:.0f} MiB", flush=True)


if __name__ == "__main__":
    exit_with(main)
