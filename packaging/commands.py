"""Runs the programs that set-up and building call, and turns a failure into one sentence."""

from __future__ import annotations

import runpy
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGING = ROOT / "packaging"
ON_WINDOWS = sys.platform == "win32"


class SetupError(Exception):
    """Its message says what went wrong and what to do."""


def version() -> str:
    return runpy.run_path(str(ROOT / "engine/spallscope/version.py"))["__version__"]


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(*command: object, failure: str, env: Mapping[str, str] | None = None) -> None:
    """Show the program's output on standard error, which keeps standard output for results."""
    try:
        subprocess.run([str(word) for word in command], stdout=sys.stderr, cwd=ROOT, env=env, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SetupError(failure) from error


def output_of(*command: object) -> str | None:
    """What a program prints, or None if it is absent or fails."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=True)
    except (OSError, UnicodeError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip()


def exit_with(main: Callable[[list[str]], int]) -> None:
    try:
        sys.exit(main(sys.argv[1:]))
    except (SetupError, OSError) as error:
        sys.exit(f"spallscope: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
