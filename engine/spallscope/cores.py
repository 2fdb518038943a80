"""How much work can run side by side."""

import os
import sys


def usable_cores() -> int:
    """Those that this process may run on, which can be fewer than the machine has."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
