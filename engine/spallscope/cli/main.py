"""Parses the command line and turns our errors into one sentence and an exit status."""

import argparse
import io
import sys
from collections.abc import Sequence

from spallscope.cli import demo, diagnose, evaluate, inspect, self_test, train
from spallscope.errors import SpallscopeError
from spallscope.version import __version__

# Each has `register(commands)`, and imports the engine only when it runs.
COMMANDS = (inspect, diagnose, train, evaluate, demo, self_test)


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a Windows pipe cannot encode every file name
    parser = argparse.ArgumentParser(
        prog="spallscope", description="Rolling-bearing diagnosis from vibration recordings."
    )
    parser.add_argument("--version", action="version", version=f"Spallscope {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in COMMANDS:
        command.register(commands)
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except SpallscopeError as error:
        print(f"spallscope: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
