"""What this computer remembers of a project between launches, such as the folder that it watches."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from PySide6.QtCore import QSettings

WATCHED, DISMISSED, METHOD_SETTINGS = "watched", "dismissed", "method_settings"


def recall(settings: QSettings, project: Path | None, name: str) -> str:
    return str(settings.value(_key(project, name)) or "") if project else ""


def remember(settings: QSettings, project: Path | None, name: str, text: str) -> None:
    """Empty text forgets it."""
    if project and text:
        settings.setValue(_key(project, name), text)
    elif project:
        settings.remove(_key(project, name))


def carry_over(settings: QSettings, old: Path | None, new: Path | None) -> None:
    """A project keeps all this under a new name, and inherits nothing from one that it replaces."""
    for name in (WATCHED, DISMISSED, METHOD_SETTINGS):
        remember(settings, new, name, recall(settings, old, name))


def _key(project: Path, name: str) -> str:
    return f"project-{hashlib.sha256(os.fsencode(project)).hexdigest()[:16]}/{name}"
