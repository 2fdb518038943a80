"""Makes a virtual environment from the pinned versions, and keeps it in step with them."""

from __future__ import annotations

import hashlib
import json
import shutil
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import debian
from commands import ON_WINDOWS, PACKAGING, ROOT, SetupError, output_of, run, say

PINS = PACKAGING / "constraints.txt"
PYTHONS = ("3.14", "3.13", "3.12", "3.11")  # those for which every pinned version has a wheel
RECORD = "spallscope.json"
_DESCRIBE = (
    "import json, sys; print(json.dumps(['%d.%d' % sys.version_info[:2], sys.maxsize > 2**32, sys._base_executable]))"
)


def program(folder: Path, name: str = "python") -> Path:
    return folder / "Scripts" / f"{name}.exe" if ON_WINDOWS else folder / "bin" / name


def prepare(folder: Path, extras: Collection[str] = ()) -> Path:
    """The Python of an environment that holds this checkout and these extras. Quick and offline once it is made."""
    if not _is_ready(folder, extras):
        with _alone(folder):
            if not _is_ready(folder, extras):
                _set_up(folder, extras)
    return program(folder)


def _is_ready(folder: Path, extras: Collection[str]) -> bool:
    record = _finished_record(folder)
    return record.get("pins") == pins_digest() and set(extras) <= set(record["extras"])


def _finished_record(folder: Path) -> dict:
    """What was installed. Empty if the set-up was interrupted, the checkout has moved or its Python is gone."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
        usable = record["root"] == str(ROOT) and Path(record["python"]).exists() and program(folder).exists()
    except (OSError, ValueError, KeyError):
        return {}
    return record if usable else {}


def pins_digest() -> str:
    return hashlib.sha256(PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()


def _set_up(folder: Path, extras: Collection[str]) -> None:
    say(f"Setting up {folder}. This needs the network, and takes a minute or two.")
    record = _finished_record(folder) or {"root": str(ROOT), "python": _create(folder), "extras": []}
    record.update(pins=pins_digest(), extras=sorted({*extras, *record["extras"]}))
    (folder / RECORD).write_bytes(b"")
    _install(folder, record["extras"])
    (folder / RECORD).write_text(json.dumps(record), encoding="utf-8")


def _create(folder: Path) -> str:
    """Make an empty environment, and return the Python that it stands on."""
    version, python = suitable_python()
    if (folder / RECORD).exists():
        if ON_WINDOWS and Path(sys.prefix) == folder:
            raise SetupError(f"{folder} must be made anew: run `deactivate`, then this command again.")
        for leftover in folder.iterdir():  # the record stays, to mark the folder as ours if this is interrupted too
            if leftover.is_dir() and not leftover.is_symlink():
                shutil.rmtree(leftover)
        (folder / RECORD).write_bytes(b"")
    elif folder.exists() and any(folder.iterdir()):
        raise SetupError(f"{folder} was not made by this script: move or delete it, then run this again.")
    if output_of(python, "-c", "import ensurepip") is None:
        debian.install([f"python{version}-venv"])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / RECORD).touch()
    run(python, "-m", "venv", folder, failure=f"{python} could not make an environment in {folder}.")
    return python


def _install(folder: Path, extras: Collection[str]) -> None:
    pip = [program(folder), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
    pip += ["--only-binary", ":all:", "--constraint", PINS]
    failure = "The pinned packages could not be installed: check the network, then run this again."
    run(*pip, "editables", "hatchling", failure=failure)  # pip would not pin them in an isolated build
    run(*pip, "--no-build-isolation", "--editable", f".[{','.join(extras)}]" if extras else ".", failure=failure)


def suitable_python() -> tuple[str, str]:
    """The version and path of this Python or, if the pins do not fit it, of another one on the machine."""
    others = [["py", f"-{version}"] if ON_WINDOWS else [f"python{version}"] for version in PYTHONS]
    for command in [[sys.executable], *others]:
        version, is_64_bit, path = json.loads(output_of(*command, "-c", _DESCRIBE) or "[0, 0, 0]")
        if version in PYTHONS and is_64_bit:
            return version, path
    raise SetupError(
        f"Spallscope's libraries need a 64-bit Python from {PYTHONS[-1]} to {PYTHONS[0]}: "
        "install one beside this Python, then run this again."
    )


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    """Wait for any other set-up of this folder, which would otherwise look interrupted. A crash frees the lock."""
    (ROOT / "build").mkdir(exist_ok=True)
    with (ROOT / "build" / f"{folder.name}.lock").open("wb") as lock:
        if not _take(lock.fileno()):
            say("Waiting for another set-up to finish.")
            while not _take(lock.fileno()):
                time.sleep(0.2)
        yield


def _take(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
