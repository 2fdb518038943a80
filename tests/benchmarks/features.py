"""Every feature through Python, the command line and the window, at its usual size and at ten times it."""

import subprocess
import sys
from collections import defaultdict
from functools import partial
from unittest import mock

import numpy as np

from spallscope.condition import Condition
from spallscope.diagnosis.batch import diagnose_all
from spallscope.diagnosis.pipeline import examine
from spallscope.dsp.integration import velocity_waveform
from spallscope.dsp.kurtogram import kurtogram
from spallscope.dsp.spectrogram import spectrogram
from spallscope.learning.clustering import cluster
from spallscope.learning.decomposition import decompose
from spallscope.learning.examples import load_labelled
from spallscope.learning.features import remembered_rows
from spallscope.learning.optimisation import optimise
from spallscope.learning.settings import DEFAULTS
from spallscope.learning.training import train
from spallscope.learning.warm_up import compile_kernels
from spallscope.project.export import write_results_csv
from spallscope.project.project import Project
from spallscope.readers.files import read_file
from spallscope.readers.loading import load
from spallscope.readers.sheet import sheet_entries
from spallscope.self_test import sample_files
from spallscope_gui.plots.export import write_csv
from tests.benchmarks import inputs
from tests.benchmarks.heartbeat import ABOUT_STALLS, STALL_S, driving
from tests.benchmarks.timing import at_most, duration, least_s, marked
from tests.markdown import table

WAYS = PYTHON, COMMAND, WINDOW = "Python", "Command line", "Window"
USUAL_S, TRAINING_SET, BATCH = 10, 4, 20
MOST_GROWTH = 15  # n log n, and caches that no longer hold the data
FORMATS = {".csv": "CSV", ".lvm": "LVM", ".xlsx": "XLSX", ".uff": "UFF", ".mat": "MAT", ".h5": "HDF5"}
FORMATS |= {".tdms": "TDMS", ".wav": "WAV", ".npz": "NPZ"}
RUN = "import sys; from {} import main; sys.exit(main())"


class Figures:
    """The least time of each feature, by each way, at each scale."""

    def __init__(self, driver):
        self.driver, self.scale = driver, 1
        self._seconds = defaultdict(lambda: defaultdict(dict))
        self._stalls_s = defaultdict(dict)

    def python(self, feature, function, *arguments, **options):
        def afresh():
            remembered_rows.cache_clear()
            function(*arguments, **options)

        self._keep(self._seconds[feature][PYTHON], least_s(afresh, budget_s=0.3 * self.scale))

    def command(self, feature, *arguments, program="spallscope.cli.main"):
        if self.scale not in self._seconds[feature][COMMAND]:
            self._keep(self._seconds[feature][COMMAND], least_s(partial(run, *arguments, program=program)))

    def window(self, feature, wait):
        self._keep(self._seconds[feature][WINDOW], wait.seconds)
        self._keep(self._stalls_s[feature], wait.stall_s)

    def _keep(self, by_scale, seconds):
        by_scale[self.scale] = min(by_scale.get(self.scale, seconds), seconds)

    def rows(self):
        for feature, ways in self._seconds.items():
            growth = max(times[10] / times[1] for times in ways.values())
            cells = [" → ".join(duration(ways[way][scale]) for scale in (1, 10)) if way in ways else "" for way in WAYS]
            stall = at_most(max(self._stalls_s[feature].values()), STALL_S) if WINDOW in ways else ""
            yield feature, *cells, marked(f"{growth:.1f}×", growth <= MOST_GROWTH), stall


def run(*arguments, program="spallscope.cli.main"):
    call = [sys.executable, "-c", RUN.format(program), *map(str, arguments)]
    subprocess.run(call, check=True, capture_output=True)


def section(peers, folder):
    compile_kernels()
    with driving(inputs.write_bench(folder / "first", 1)) as (driver, _):
        figures = Figures(driver)
        for turn, figures.scale in enumerate((1, 1, 10)):  # the first turn also builds the tabs
            for measure in (_readers, _views, _training, _batch):
                driver.start_afresh()
                driver.visit("Signal")
                measure(figures, driver, folder / str(turn) / measure.__name__)
    start_s, bare_s = least_s(partial(run, "--version")), least_s(partial(subprocess.run, [sys.executable, "-c", ""]))
    return f"""## Every feature

Each cell gives the time at the usual size, then at ten times it. The usual recording lasts {USUAL_S} s at
{inputs.FS_HZ:,} Hz; a count in brackets is the usual number of recordings. All are simulated, on a bench that was not
used for tuning. Growth is the largest of the row's ratios, and should be {MOST_GROWTH}× at most. {ABOUT_STALLS}

The window's time for a file includes its plots and verdict. A command's includes starting it: `spallscope --version`
takes {duration(start_s)}, of which Python takes {duration(bare_s)}.

{table(("Feature", *WAYS, "Growth", "Stall"), figures.rows())}"""


def _readers(figures, driver, folder):
    samples = inputs.recorded(Condition.INNER_RACE, duration_s=USUAL_S * figures.scale).astype(float)
    samples = np.round(0.9 * samples / np.abs(samples).max(), 6)
    signal = {"SAMPLES": samples, "CLOCK_S": np.arange(len(samples)) / inputs.FS_HZ, "FS_HZ": inputs.FS_HZ}
    folder.mkdir(parents=True)
    for suffix, name in FORMATS.items():
        feature, path = f"Read {name}", folder / f"signal{suffix}"
        with mock.patch.multiple(sample_files, **signal):
            sample_files.WRITERS[suffix](path)
        figures.python(feature, read_file, path)
        figures.command(feature, "inspect", path)
        driver.start_afresh()
        figures.window(feature, driver.add(path))
        assert len(driver.state.view.recording.samples) == len(samples)


def _views(figures, driver, folder):
    conditions = Condition.OUTER_RACE, Condition.HEALTHY
    sheet = inputs.write_sheet(
        folder, [(each, inputs.recorded(each, 0, USUAL_S * figures.scale)) for each in conditions]
    )
    state, panel, entry = driver.state, driver.window.panel("Signal"), sheet_entries(sheet)[0]
    stack, bar, recording = panel.stack, panel.scale_bar, load(entry)
    samples, fs_hz = recording.samples, recording.fs_hz
    driver.add(sheet)
    faulty, healthy = state.project.items
    driver.wait(partial(state.select, healthy))

    def overlay(item_id):
        bar.compared_id = item_id
        bar.changed.emit()

    feature = "Verdict, waveform and spectra"
    figures.python(feature, examine, recording)
    figures.command(feature, "diagnose", entry.path, "--fs", fs_hz, "--rpm", inputs.RPM, "--bearing", inputs.BEARING)
    figures.window(feature, driver.wait(partial(state.select, faulty)))
    for place, (feature, function) in enumerate((("Spectrogram", spectrogram), ("Kurtogram", kurtogram)), 1):
        figures.python(feature, function, samples, fs_hz)
        figures.window(feature, driver.wait(partial(stack.show_middle, place)))
    driver.wait(partial(stack.show_middle, 0))
    figures.python("Velocity", velocity_waveform, samples, fs_hz, "g")
    figures.window("Velocity", driver.wait(partial(bar.switches["velocity"].chosen.emit, {"velocity": True})))
    driver.wait(partial(bar.switches["velocity"].chosen.emit, {"velocity": False}))
    figures.window("Overlay another recording", driver.wait(partial(overlay, healthy)))
    driver.wait(partial(overlay, None))
    figures.window("Export a plot as PNG", driver.save(stack.waveform.export_png, folder / "plot.png"))
    figures.python("Export a waveform as CSV", write_csv, folder / "plot.csv", stack.waveform.columns())
    figures.window("Export a waveform as CSV", driver.save(stack.waveform.export_csv, folder / "plot.csv"))
    figures.python("Decomposition", decompose, recording, DEFAULTS.denoising)
    figures.window("Decomposition", driver.visit("Decomposition"))


def _training(figures, driver, folder):
    sheet, size = inputs.write_bench(folder, TRAINING_SET * figures.scale), f"({TRAINING_SET})"
    examples, model = load_labelled(sheet)[0], folder / "bench.spallmodel"
    driver.add(sheet)
    for feature, function, tab in (("Optimise", optimise, "Optimization"), ("Cluster", cluster, "Clustering")):
        figures.python(f"{feature} {size}", function, examples)
        figures.window(f"{feature} {size}", driver.visit(tab))
    feature = f"Train and validate {size}"
    figures.python(feature, train, examples)
    figures.command(feature, "train", "--sheet", sheet, "-o", model)
    figures.window(feature, driver.train())
    feature = f"Train again {size}"
    driver.wait(partial(driver.state.set_model, None))
    figures.window(feature, driver.train(again=True))
    state, feature = driver.state, f"Diagnose with that model {size}"
    figures.python(feature, _diagnose, sheet, state.project.model.model)
    figures.command(feature, "diagnose", "--sheet", sheet, "--model", model)
    driver.visit("Signal")
    items = list(state.project.items.values())
    figures.window(feature, driver.wait(partial(state.edit_setup, items, rpm=inputs.RPM + 1.0)))
    feature, report = f"PDF report {size}", folder / "report.pdf"
    figures.command(feature, "--report", report, state.project.path, program="spallscope_gui.app")
    figures.window(feature, driver.save(partial(driver.window.commands.report, items), report))
    feature, healthy = f"Learn a baseline {size}", Condition.HEALTHY
    sheet = inputs.write_sheet(
        folder / "new", [(healthy, inputs.recorded(healthy, each)) for each in range(len(items))]
    )
    figures.python(feature, train, load_labelled(sheet)[0])
    figures.command(feature, "train", "--sheet", sheet, "-o", model)


def _batch(figures, driver, folder):
    sheet, size = inputs.write_bench(folder, BATCH * figures.scale), f"({BATCH})"
    state, feature = driver.state, f"Batch {size}"
    figures.python(feature, _diagnose, sheet)
    figures.command(feature, "diagnose", "--sheet", sheet)
    figures.window(feature, driver.add(sheet))
    figures.window(f"Table of results {size}", driver.wait(partial(driver.window.show_table, True)))
    figures.window(f"Trend {size}", driver.visit("Trend"))
    driver.visit("Signal")
    feature, path, items = f"Export results as CSV {size}", folder / "results.csv", list(state.project.items.values())
    figures.python(feature, write_results_csv, path, state.tasks(state.project.items))
    figures.window(feature, driver.save(partial(driver.window.commands.export_csv, items), path))
    feature, path = f"Open a project {size}", state.project.path
    driver.start_afresh()
    figures.python(feature, lambda: Project(path).close())
    figures.window(feature, driver.wait(partial(driver.window.commands.session.open, path)))


def _diagnose(sheet, model=None):
    assert all(outcome.diagnosis for outcome in diagnose_all(sheet_entries(sheet), model=model))
