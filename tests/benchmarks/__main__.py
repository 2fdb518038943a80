"""Measures speed against the peers and writes docs/performance.md: `python -m tests.benchmarks [SECTION ...]`.

A section is a module in this folder with `section(peers, folder) -> str`, which returns Markdown, and a name in
`SECTIONS`. The peers' side of a race goes in the folder `peers`, and their packages in its requirements.txt.
"""

import argparse
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.benchmarks.page import ROOT, SECTIONS, measure, write


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; the rest are kept")
    parser.add_argument("--peers", type=Path, default=ROOT / "build" / "peers", help="where the peers are installed")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")
    # An installed program has its bytecode, whatever this shell says.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(ROOT / "build" / "bytecode"))

    for name in options.sections or SECTIONS:
        # A process for each, so that no section's threads or memory affect the next.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            text = process.submit(measure, name, options.peers).result()
        print(text, end="\n\n", flush=True)
        write(name, text)


if __name__ == "__main__":
    main()
