"""A Windows Python under wine, for building and trying the Windows executables on Linux. None of this is shipped."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, STDOUT

import debian
from commands import ROOT, SetupError, output_of, run, say
from environment import PINS, pins_digest, program

TOOLCHAIN = ROOT / "build" / "wine"
PYTHON = TOOLCHAIN / "python"
ICU = TOOLCHAIN / "icu"
PYTHON_VERSION = "3.11"
ICU_VERSION = "78"
NEEDS = {"wine": "wine", "wine64": "/usr/lib/wine/wine64", "fonts-wine": "/usr/share/wine/fonts/tahoma.ttf"}


def prepare_python(host_environment: Path) -> None:
    """Fetch Python and ICU from conda-forge, and the pinned packages as Windows wheels."""
    debian.provide(NEEDS)
    stamp = TOOLCHAIN / "pins"
    if stamp.is_file() and stamp.read_text() == pins_digest():
        return
    if not shutil.which("micromamba"):
        raise SetupError("Building for Windows on Linux needs micromamba on the path, to fetch a Windows Python.")
    say("Fetching a Windows Python and the pinned packages.")
    shutil.rmtree(TOOLCHAIN, ignore_errors=True)
    failure = "The Windows packages could not be fetched: check the network, then run this again."
    create = ["micromamba", "create", "--quiet", "--yes", "--root-prefix", TOOLCHAIN / "downloads"]
    create += ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
    run(*create, "--prefix", PYTHON, f"python={PYTHON_VERSION}", failure=failure)
    run(*create, "--prefix", ICU, f"icu={ICU_VERSION}", failure=failure)
    install = [program(host_environment, "uv"), "pip", "install", "--quiet", "--system-certs", "--link-mode", "copy"]
    install += ["--python", program(host_environment), "--python-version", PYTHON_VERSION]
    install += ["--python-platform", "x86_64-pc-windows-msvc", "--only-binary", ":all:"]
    install += ["--requirements", "pyproject.toml", "--extra", "build", "--constraints", PINS.relative_to(ROOT)]
    run(*install, "--target", PYTHON / "Lib" / "site-packages", failure=failure)
    stamp.write_text(pins_digest())


def _add_missing_libraries(system: Path) -> None:
    """What Windows 10 has and wine 8 lacks: a complete C runtime for numpy, ICU for Qt, and Rust's random numbers."""
    icu = [ICU / "Library" / "bin" / f"icu{part}{ICU_VERSION}.dll" for part in ("uc", "dt")]
    for library in (PYTHON / "ucrtbase.dll", *icu):
        shutil.copy(library, system)
    imports = output_of("objdump", "-p", PYTHON / "Lib/site-packages/PySide6/Qt6Core.dll") or ""
    names = re.findall(r"\b(?:ucnv|UCNV)_\w+", imports)
    _link_forwarder(system / "icuuc.dll", {name: f"icuuc{ICU_VERSION}.{name}_{ICU_VERSION}" for name in names})
    if not (system / "bcryptprimitives.dll").exists():
        _link_forwarder(system / "bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"})


def _link_forwarder(library: Path, targets: dict[str, str]) -> None:
    """A library with no code, which passes each call on to another."""
    exports = [f"{name} = {target}" for name, target in targets.items()]
    definition = library.with_suffix(".def")
    definition.write_text("\n".join([f"LIBRARY {library.name}", "EXPORTS", *exports, ""]))
    link = ("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, definition)
    run(*link, failure="ld could not link a Windows library: it needs Debian's binutils for x86-64.")


@contextmanager
def windows(prefix: Path, display: str = "") -> Iterator[dict[str, str]]:
    """The environment in which `wine` runs on a new Windows 10 in this folder. Its programs are ended afterwards."""
    shutil.rmtree(prefix, ignore_errors=True)
    for_linux = ("PYTHON", "QT_", "NUMBA_", "SPALLSCOPE_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(for_linux)} | {"DISPLAY": display}
    env |= {"WINEPREFIX": str(prefix), "WINEARCH": "win64", "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
    env["WINEDLLOVERRIDES"] = "mscoree,mshtml,winemenubuilder.exe=;ucrtbase=n,b"
    try:
        run("wine", "winecfg", "-v", "win10", env=env, failure="wine could not start.")
        run("wineserver", "--wait", env=env, failure="wine did not finish setting up.")
        _add_missing_libraries(prefix / "drive_c/windows/system32")
        yield env
    finally:
        subprocess.run(["wineserver", "--kill"], env=env, check=False)


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def run_python(*arguments: str | Path, failure: str) -> None:
    words = [windows_path(word) if isinstance(word, Path) else word for word in arguments]
    with windows(TOOLCHAIN / "prefix") as env:
        env["WINEPATH"] = ";".join(windows_path(folder) for folder in (PYTHON, PYTHON / "Library" / "bin"))
        # Python under wine cannot start with a file, or nothing, as a standard stream.
        command = ["wine", str(PYTHON / "python.exe"), *words]
        with subprocess.Popen(
            command, cwd=ROOT, env=env, stdin=PIPE, stdout=PIPE, stderr=STDOUT, errors="replace"
        ) as process:
            for line in process.stdout or ():
                say(line.rstrip())
        if process.returncode:
            raise SetupError(failure)
