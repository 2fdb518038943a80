"""What the benchmarks run on: real recordings where they are at hand, and simulated ones otherwise."""

from functools import cache

from spallscope.condition import LABELS
from spallscope.learning.examples import Example, load_labelled
from spallscope.simulate import simulate, specimen
from tests.shared_data import RECORDINGS

SOURCE = "the four CWRU recordings of Wang et al.'s first case" if RECORDINGS.is_dir() else "four simulated recordings"


@cache
def four_states():
    """A recording of about 120,000 samples or more for each of four states."""
    if RECORDINGS.is_dir():
        return load_labelled(RECORDINGS / "paper_case1.csv")[0]
    return [Example(simulate(specimen(label, 1), duration_s=10, seed=1), label) for label in LABELS[:4]]
