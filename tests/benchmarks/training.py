"""The work behind each trained method's tab, at the usual size and at ten times it."""

from spallscope.condition import LABELS
from spallscope.learning.clustering import cluster
from spallscope.learning.examples import Example
from spallscope.learning.model_file import from_bytes, to_bytes
from spallscope.learning.optimisation import optimise
from spallscope.learning.training import train
from spallscope.simulate import simulate, specimen
from tests.benchmarks.inputs import SOURCE, four_states
from tests.benchmarks.timing import duration, ours, race
from tests.markdown import table


def section(peers):
    forty = [
        Example(simulate(specimen(label, number), duration_s=10, seed=number), label, f"{label} {number}")
        for label in LABELS[:4]
        for number in range(10)
    ]
    columns = [_times(four_states(), turns=4), _times(forty, turns=1)]
    rows = [(work, *(duration(column[work]) for column in columns)) for work in columns[0]]
    return f"""## Training

On {SOURCE}, and on forty simulated bearings, with speed and bearing known. Training measures its recordings on
several threads. The target for the first three rows together, on four recordings, is about a second.

{table(("Work", "4 recordings", "40 recordings"), rows)}"""


def _times(examples, turns):
    jobs = {"Optimise": optimise, "Cluster": cluster, "Train and validate both methods and the baseline": train}
    results = race(*(ours(job, examples) for job in jobs.values()), turns=turns)
    times = {work: timed.seconds for work, timed in zip(jobs, results, strict=True)}
    times["**These three together**"] = sum(times.values())
    model, recording = results[-1].result, examples[0].recording
    uses = {
        "Save and open the model": ours(lambda: from_bytes(to_bytes(model))),
        "Both methods' opinions of a 10 s recording": ours(model.opinions, recording),
        "Compare it with the baseline": ours(model.baseline.compare, recording),
    }
    return times | {work: timed.seconds for work, timed in zip(uses, race(*uses.values()), strict=True)}
