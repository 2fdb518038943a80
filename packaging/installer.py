"""Wraps a Windows build in the installer that `installer.nsi` describes."""

from __future__ import annotations

import os
import shutil
from pathlib import Path, PureWindowsPath

from commands import ON_WINDOWS, PACKAGING, SetupError, run, version


def _find_makensis() -> str:
    usual = [Path(os.environ[name], "NSIS") for name in ("PROGRAMFILES(X86)", "PROGRAMFILES") if name in os.environ]
    if found := shutil.which("makensis") or shutil.which("makensis", path=os.pathsep.join(map(str, usual))):
        return found
    raise SetupError("The installer needs NSIS: install it (`winget install NSIS.NSIS`), then run this again.")


def make_installer(folder: Path, work: Path, installer: Path) -> None:
    removal = work / "removal.nsh"
    removal.write_text(removal_script(folder), encoding="utf-8-sig")
    definitions = {
        "VERSION": version(),
        "TARGET": "x86-unicode" if ON_WINDOWS else "amd64-unicode",  # NSIS's own release has only the first
        "FILES": folder / "*",
        "ICON": work / "spallscope.ico",
        "REMOVAL": removal,
        "INSTALLER": installer,
    }
    options = [f"-D{name}={value}" for name, value in definitions.items()]
    run(_find_makensis(), "-V2", *options, PACKAGING / "installer.nsi", failure="NSIS could not make the installer.")


def removal_script(folder: Path) -> str:
    """Names each installed file, so that nothing the user has put among them is ever deleted."""
    lines = []
    for path in sorted(folder.rglob("*"), reverse=True):  # a folder comes after what it holds
        installed = "$INSTDIR\\" + str(PureWindowsPath(path.relative_to(folder))).replace("$", "$$")
        if path.is_dir():
            lines += [f'RMDir /r "{installed}\\__pycache__"', f'RMDir "{installed}"']
        else:
            lines.append(f'Delete "{installed}"')
    return "\n".join(lines) + "\n"
