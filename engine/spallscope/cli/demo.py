"""`spallscope demo`: simulated recordings to try the other commands on."""

import argparse
from pathlib import Path

from spallscope.cli.console import Commands, progress_bar


def register(commands: Commands) -> None:
    parser = commands.add_parser("demo", help="write simulated recordings and their run sheet")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from spallscope.demo import write_demo

    with progress_bar("Simulating") as progress:
        sheet = write_demo(options.folder, progress)
    print(f"Wrote simulated recordings and their run sheet, {sheet}")
    return 0
