"""A build, put where a user would have it, and run as that user would run it: with no Python in reach."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from commands import ROOT

EVIDENCE = ROOT / "build" / "checks"  # screenshots and reports, to be looked at
NOBODY = 65534
PATIENCE_S = 240
_SCREENSHOT = (
    "import sys; from PySide6.QtGui import QGuiApplication as A; a = A([]);"
    "sys.exit(not a.primaryScreen().grabWindow(0).save(sys.argv[1]))"
)


@dataclass(frozen=True)
class Laptop:
    programs: Path  # the folder of the two executables
    desk: Path  # the working folder
    home: Path
    env: dict
    suffix: str = ""
    launcher: tuple = ()
    account: dict = field(default_factory=dict)  # Popen's arguments for becoming an ordinary user

    def with_home(self, home):
        return replace(self, home=home, env={**self.env, "HOME": str(home)})

    def start(self, program, *arguments):
        return subprocess.Popen(
            [*self.launcher, self.programs / f"{program}{self.suffix}", *arguments],
            cwd=self.desk,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            **self.account,
        )

    def run(self, *arguments, program="spallscope"):
        with self.start(program, *arguments) as process:
            try:
                output, errors = process.communicate(timeout=PATIENCE_S)
            finally:
                process.kill()
        assert process.returncode == 0 and "Traceback" not in errors, output + errors
        return output

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def kernels(self):
        """Each compiled kernel, and when it was written."""
        return {file.name: file.stat().st_mtime_ns for file in self.home.rglob("*-*.kernel")}

    def log(self):
        return "".join(file.read_text(encoding="utf-8") for file in self.home.rglob("spallscope.log"))

    @contextmanager
    def window(self, title, *arguments):
        """Open the window, yield a function that presses a key in it, then close it. It must log no error."""
        with self.start("spallscope-gui", *arguments) as process:
            try:
                wait_until(lambda: process.poll() is not None or self._xdotool("search", "--name", title))
                assert process.poll() is None, process.stderr.read()
                yield partial(self._press, title)
                self._press(title, "ctrl+q")
                _, errors = process.communicate(timeout=60)
            finally:
                process.kill()
        assert process.returncode == 0 and "Traceback" not in errors, errors
        assert "started" in self.log() and "ERROR" not in self.log(), self.log()

    def screenshot(self, name):
        EVIDENCE.mkdir(parents=True, exist_ok=True)
        env = {**os.environ, "DISPLAY": self.env["DISPLAY"], "QT_QPA_PLATFORM": "xcb"}
        subprocess.run([sys.executable, "-c", _SCREENSHOT, EVIDENCE / name], env=env, check=True)
        return EVIDENCE / name

    def _press(self, title, key):
        window = self._xdotool("search", "--sync", "--onlyvisible", "--name", title).split()[0]
        self._xdotool("windowfocus", "--sync", window, "sleep", "0.5", "key", key, "sleep", "1")

    def _xdotool(self, *arguments):
        command = [shutil.which("xdotool"), *arguments]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=60).stdout


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.2)


@contextmanager
def virtual_screen():
    """The name of a display of 1366x768."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def open_folder(path):
    """A new folder that the ordinary user may write to."""
    path.mkdir()
    path.chmod(0o777)
    return path


def linux_laptop(archive, place, display):
    """The portable archive, unpacked into a read-only folder with spaces and accents in its name."""
    place.chmod(0o755)
    shutil.unpack_archive(archive, place / "Banc d'essai numéro 2")
    programs = place / "Banc d'essai numéro 2" / "spallscope"
    for path in [programs, *programs.rglob("*")]:
        path.chmod(0o555)
    home = open_folder(place / "Zoë")
    env = {"HOME": str(home), "PATH": str(place / "no programs"), "LANG": "C.UTF-8", "DISPLAY": display}
    account = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    return Laptop(programs, open_folder(place / "Mesures d'été"), home, env, account=account)
