"""Keeping track of recordings' files by their content: which are missing, changed, or have moved."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from spallscope.progress import SILENT, Progress
from spallscope.project.project import Finding
from spallscope.project.records import Fingerprint, Item
from spallscope.project.store import is_project

CHUNK_BYTES = 1 << 22


def fingerprint(path: Path, known: Fingerprint | None = None, progress: Progress = SILENT) -> Fingerprint | None:
    """None if the file cannot be read. A file with the known size and time is not read again."""
    try:
        status = path.stat()
        if known and (known.size, known.modified_ns) == (status.st_size, status.st_mtime_ns):
            return known
        if not path.is_file():
            return None
        digest = hashlib.sha256()
        with path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                progress.check()
                digest.update(chunk)
    except OSError:
        return None
    return Fingerprint(digest.hexdigest(), status.st_size, status.st_mtime_ns)


def survey(items: Sequence[Item], progress: Progress = SILENT) -> list[Finding]:
    """The items whose files have gone, come back or changed since they were last seen."""
    seen = ((item, fingerprint(item.path, item.on_disk, progress)) for item in progress.each(items))
    return [Finding(item.id, on_disk) for item, on_disk in seen if on_disk != item.on_disk]


def find_moved(items: Sequence[Item], folder: Path, progress: Progress = SILENT) -> dict[int, tuple[Path, Fingerprint]]:
    """Where these items' files now are under `folder`, by their content, whatever they are called now."""
    names = {item.path.name for item in items}
    files: list[Path] = []
    for parent, _, children in os.walk(folder.resolve()):
        progress.check()
        # Not the project itself: closing any handle on that file would give up SQLite's lock on it.
        files += (path for name in children if not is_project(path := Path(parent, name)))
    files.sort(key=lambda path: path.name not in names)  # the likeliest first, so the search can end early
    wanted = {item.sha256 for item in items} - {None}
    found: dict[str | None, tuple[Path, Fingerprint]] = {}
    for path in progress.each(files):
        if len(found) == len(wanted):
            break
        seen = fingerprint(path, progress=progress)
        if seen and seen.sha256 in wanted:
            found.setdefault(seen.sha256, (path, seen))
    return {item.id: found[item.sha256] for item in items if item.sha256 in found}
