"""`spallscope self-test`: checks the installation by computing known answers."""

import argparse
from pathlib import Path

from spallscope.cli.console import Commands
from spallscope.errors import StorageError
from spallscope.version import __version__


def register(commands: Commands) -> None:
    commands.add_parser("self-test", help="check the installation by computing known answers").set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    import platform
    from tempfile import TemporaryDirectory

    from spallscope.self_test.checks import CHECKS

    print(f"Spallscope {__version__}, Python {platform.python_version()}, {platform.system()}", flush=True)
    try:
        scratch = TemporaryDirectory(prefix="spallscope-", ignore_cleanup_errors=True)
    except OSError as error:
        raise StorageError("The self-test needs a temporary folder that it can write to: set TEMP to one.") from error
    failures = 0
    with scratch as folder:
        for name, check in CHECKS.items():
            try:
                outcome, detail = "ok", check(Path(folder))
            except Exception as error:  # a broken installation fails in any way it likes
                outcome, detail = "FAILED", " ".join(f"{type(error).__name__}: {error}".split())[:300]
                failures += 1
            print(f"{outcome:7}{name:15}{detail}", flush=True)
    if failures:
        print(f"{failures} of {len(CHECKS)} checks failed: do not trust this installation, and install it again.")
    else:
        print(f"All {len(CHECKS)} checks passed.")
    return 1 if failures else 0
