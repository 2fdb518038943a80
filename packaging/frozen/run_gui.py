"""What the `spallscope-gui` executable runs."""

import ctypes
import os
import sys
import traceback
from pathlib import Path

from spallscope_gui.app import main

if sys.platform == "win32":
    # A program without a console has no standard streams.
    nowhere = Path(os.devnull).open("w", encoding="utf-8", errors="replace")  # noqa: SIM115
    sys.stdout, sys.stderr = sys.stdout or nowhere, sys.stderr or nowhere
    if hasattr(ctypes.windll.ntdll, "wine_get_version"):
        from PySide6.QtGui import QGuiApplication

        QGuiApplication.setDesktopSettingsAware(False)  # wine 8 aborts when Qt asks for the desktop's theme
else:
    # The file manager or PDF viewer that the window starts must not load the build's libraries.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so that our own second process still finds them
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.get("LD_LIBRARY_PATH_ORIG"):
        os.environ["LD_LIBRARY_PATH"] = original

try:
    sys.exit(main())
except Exception:
    if "--report" not in sys.argv:
        raise
    traceback.print_exc()  # on Windows PyInstaller would show a dialog, and the calling script would wait for ever
    sys.exit(1)
