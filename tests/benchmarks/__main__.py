"""Measures speed against the peers and writes docs/performance.md: `python -m tests.benchmarks [SECTION ...]`.

A section is a module in this folder with `section(peers) -> str`, which returns Markdown, and a name in `SECTIONS`.
The peers' side of a race goes in the folder `peers`, and their packages in its requirements.txt.
"""

import argparse
import os
import platform
import re
from importlib import import_module
from pathlib import Path

from tests.benchmarks.timing import peers_in

SECTIONS = ("methods", "diagnosis", "training", "method_tabs", "reading", "plots", "window")
ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "performance.md"
MARK = "<!-- section: {} -->"
INTRODUCTION = """# Performance

`python -m tests.benchmarks` writes this page. It installs the peers in an environment of their own, calls each peer
and Spallscope's public functions in turn on the same input, and keeps each one's least time. Compilation is excluded,
and numerical libraries are held to one thread. Times move with the machine and its load, so trust the ratios.

Measured on {processor}, {cores} cores, {system}, Python {python}.
"""


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; the rest are kept")
    parser.add_argument("--peers", type=Path, default=ROOT / "build" / "peers", help="where the peers are installed")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"):  # before any of them is imported
        os.environ[f"{library}_NUM_THREADS"] = "1"

    pieces = re.split(MARK.format(r"(\w+)"), PAGE.read_text(encoding="utf-8") if PAGE.exists() else "")
    texts = dict(zip(pieces[1::2], pieces[2::2], strict=True))
    with peers_in(options.peers) as peers:
        for name in options.sections or SECTIONS:
            texts[name] = import_module(f"tests.benchmarks.{name}").section(peers)
            print(texts[name], end="\n\n", flush=True)
    machine = {"cores": os.cpu_count(), "system": platform.system(), "python": platform.python_version()}
    sections = [f"{MARK.format(name)}\n{texts[name].strip()}\n" for name in SECTIONS if name in texts]
    PAGE.write_text("\n".join([INTRODUCTION.format(processor=_processor(), **machine), *sections]), encoding="utf-8")


def _processor():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.processor()


if __name__ == "__main__":
    main()
