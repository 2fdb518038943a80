"""An unexpected error gets a short dialog and a place in the log, and the window carries on."""

from __future__ import annotations

import logging
import platform
import sys
import threading
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from spallscope.storage import user_folder
from spallscope.version import __version__
from spallscope_gui.commands import reveal

LOG_BYTES = 500_000
OLD_LOGS = 3
log = logging.getLogger("spallscope")


def log_path() -> Path:
    return user_folder() / "spallscope.log"


def start_log() -> None:
    """Where the folder cannot be written, errors still reach standard error."""
    with suppress(OSError):
        user_folder().mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            log_path(), maxBytes=LOG_BYTES, backupCount=OLD_LOGS, encoding="utf-8", errors="backslashreplace"
        )
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        logging.getLogger().addHandler(handler)
    log.setLevel(logging.INFO)
    log.info("Spallscope %s started on %s %s", __version__, platform.system(), platform.release())


class ErrorReporter(QObject):
    _met = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._told: set[str] = set()
        # Queued, because the error may come from another thread, or from the middle of painting.
        self._met.connect(self._tell, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self.report
        threading.excepthook = lambda hook: self.report(
            hook.exc_type, hook.exc_value or hook.exc_type(), hook.exc_traceback
        )
        logging.captureWarnings(True)

    def report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        log.error("Unexpected error", exc_info=(kind, error, trace))
        self._met.emit(f"{kind.__name__}: {error}"[:300])

    def _tell(self, summary: str) -> None:
        """Once for each error, or one that recurs with every repaint would make the window useless."""
        if summary in self._told or self._window.findChild(QMessageBox, "unexpected"):
            return
        self._told.add(summary)
        text = f"Something went wrong in Spallscope. Your project is saved, and you can carry on.\n\n{summary}"
        box = QMessageBox(
            QMessageBox.Icon.Warning, "Unexpected error", text, QMessageBox.StandardButton.Close, self._window
        )
        box.setObjectName("unexpected")
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.addButton("Open log", QMessageBox.ButtonRole.ActionRole).clicked.connect(lambda: reveal(log_path()))
        box.open()
