"""What the commands share: progress and warnings on standard error, and JSON on standard output."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

from spallscope.progress import SILENT, Progress

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


@contextmanager
def progress_bar(activity: str) -> Iterator[Progress]:
    """A bar that appears on a terminal once the work has taken half a second."""
    if not sys.stderr.isatty():
        yield SILENT
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
    with tqdm(total=1.0, desc=activity, bar_format=layout, delay=0.5, leave=False) as bar:

        def show(fraction: float, step: str) -> None:
            bar.desc = step or bar.desc
            bar.update(min(fraction, 1.0) - bar.n)

        yield Progress(show)


def warn(message: str) -> None:
    print(f"spallscope: {message}", file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))
