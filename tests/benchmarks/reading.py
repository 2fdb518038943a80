"""Times opening a long CSV against `numpy.loadtxt`, and how time and memory grow with its length.

Run `python -m tests.benchmarks.reading`.
"""

import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

from spallscope.progress import Progress
from spallscope.readers.files import read_file
from tests.benchmarks.timing import duration
from tests.markdown import table

TARGET_RATIO = 1.5
FS_HZ = 25600
BLOCK = 10 * FS_HZ
MEMORY_PROBE = """
import sys
from spallscope.readers.files import read_file
peak_kb = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
before = peak_kb()
read_file(sys.argv[1])
print(peak_kb() - before)
"""


def write_csv(path, count):
    """A clock and two channels. Every ten seconds the samples repeat, which makes the file quick to write."""
    noise = np.random.default_rng(0).normal(size=(BLOCK, 2)).tolist()
    tails = [f"{index / FS_HZ:.8f},{a:.6f},{b:.6f}\n" for index, (a, b) in enumerate(noise)]
    with path.open("w", encoding="ascii") as file:
        file.write("Time (s),Drive end (g),Fan end (g)\n")
        for tens, start in enumerate(range(0, count, BLOCK)):
            file.write(str(tens or "").join(["", *tails[: count - start]]))


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_mb(path):
    """How far reading raises the peak memory of a new process. NaN except on Linux."""
    if sys.platform != "linux":
        return float("nan")
    return float(subprocess.check_output([sys.executable, "-c", MEMORY_PROBE, path])) / 1e3


def longest_stall_s(work):
    """The longest that another thread, such as the window's, waits while the work runs."""
    thread = threading.Thread(target=work)
    longest = 0.0
    thread.start()
    while thread.is_alive():
        longest = max(longest, seconds(lambda: time.sleep(0.001)))
    return longest


def slowest_cancel_s(path):
    """The longest time between two checks for Cancel."""
    checks = [time.perf_counter()]
    read_file(path, Progress(is_cancelled=lambda: checks.append(time.perf_counter())))
    return float(np.diff([*checks, time.perf_counter()]).max())


def rows(counts=(2_000_000, 20_000_000), repeats=5):
    """A dict for each length of file. Times are the least of runs made in turn."""
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.csv")
        for count in counts:
            write_csv(path, count)
            runs = [
                (seconds(lambda: read_file(path)), seconds(lambda: np.loadtxt(path, delimiter=",", skiprows=1)))
                for _ in range(repeats if count == min(counts) else 2)
            ]
            ours_s, loadtxt_s = map(min, zip(*runs, strict=True))
            results.append(
                {
                    "rows": count,
                    "file_mb": path.stat().st_size / 1e6,
                    "spallscope_s": ours_s,
                    "loadtxt_s": loadtxt_s,
                    "ratio": ours_s / loadtxt_s,
                    "peak_mb": peak_mb(path),
                    "longest_stall_s": longest_stall_s(lambda: read_file(path)),
                    "slowest_cancel_s": slowest_cancel_s(path),
                }
            )
    return results


def section(peers):
    headings = (
        "Rows",
        "File",
        "`numpy.loadtxt`",
        "Spallscope",
        "Ratio",
        "Peak memory",
        "Longest stall",
        "Cancel within",
    )
    body = [
        (
            f"{row['rows']:,}",
            f"{row['file_mb']:.0f} MB",
            duration(row["loadtxt_s"]),
            duration(row["spallscope_s"]),
            f"{row['ratio']:.2f}" + ("" if row["ratio"] <= TARGET_RATIO else ", **missed**"),
            f"{row['peak_mb']:.0f} MB",
            duration(row["longest_stall_s"]),
            duration(row["slowest_cancel_s"]),
        )
        for row in rows()
    ]
    return (
        "## Opening a long CSV\n\n"
        "A clock and two channels. Spallscope also finds the dialect and checks the clock for gaps, and should take at "
        f"most {TARGET_RATIO} times as long as `numpy.loadtxt`. A stall is how long another thread had to wait.\n\n"
        + table(headings, body)
    )


if __name__ == "__main__":
    print(section(None))
