"""Asking for files and folders, starting from wherever the user last was."""

from __future__ import annotations

import os
import re
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from spallscope.project.project import Project

RECORDINGS = "folders/recordings"
PROJECTS = "folders/projects"
EXPORTS = "folders/exports"


def ask_files(parent: QWidget, settings: QSettings, title: str, kinds: str, place: str = RECORDINGS) -> list[Path]:
    paths = [Path(name) for name in QFileDialog.getOpenFileNames(parent, title, _last(settings, place), kinds)[0]]
    if paths:
        settings.setValue(place, str(paths[0].parent))
    return paths


def ask_folder(parent: QWidget, settings: QSettings, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, _last(settings, RECORDINGS))
    if not name:
        return None
    settings.setValue(RECORDINGS, name)
    return Path(name)


def ask_save_path(
    parent: QWidget, settings: QSettings, project: Project, title: str, name: str, kinds: str, place: str = EXPORTS
) -> Path | None:
    """Where to write a file that ends as `name` does. It is never one of the project's recordings."""
    suggestion = Path(_last(settings, place), re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name))
    while chosen := QFileDialog.getSaveFileName(parent, title, str(suggestion), kinds)[0]:
        path = Path(chosen)
        completed = path.suffix.lower() not in {suggestion.suffix, *re.findall(r"\*(\.\w+)", kinds)}
        if completed:
            path = path.with_name(path.name + suggestion.suffix)
        if project.holds(path):
            _refuse(parent, f"{path.name} is part of this project, and is never overwritten: choose another name.")
        elif completed and os.path.lexists(path):
            suggestion = path  # asking again with the whole name lets the dialog confirm the replacement
        else:
            settings.setValue(place, str(path.parent))
            return path
    return None


def _last(settings: QSettings, place: str) -> str:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    folders = (str(settings.value(place) or ""), documents)
    return next((folder for folder in folders if os.access(folder, os.F_OK)), str(Path.home()))


def _refuse(parent: QWidget, text: str) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, "Choose another name", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()
    box.deleteLater()
