"""Opens the Spallscope window: `python main.py [PATH...]`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[:0] = [str(Path(__file__).resolve().parent / folder) for folder in ("engine", "gui", "resources")]
    from spallscope_gui.app import main

    sys.exit(main())
