"""The Clustering view: which windows resemble each other, with or without labels."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from spallscope.arrays import Floats, Integers
from spallscope.learning.clustering import LEAST_SILHOUETTE, MOST_CLUSTERS, Clustering, cluster
from spallscope.learning.dataset import Origin
from spallscope.learning.scores import tally
from spallscope.progress import Progress
from spallscope.project.records import Item
from spallscope_gui import theme
from spallscope_gui.panels.fields import Choice
from spallscope_gui.panels.methods.charts import PageChart, amplitude_words, side_by_side
from spallscope_gui.panels.methods.controls import Row, Table
from spallscope_gui.panels.methods.material import Answer, Shelf
from spallscope_gui.panels.methods.scatter import Scatter, cluster_colour
from spallscope_gui.panels.methods.settings_form import OBJECTIVE, RATE, SEED, TUNING
from spallscope_gui.panels.methods.view import Advice, MethodView, Page, Question
from spallscope_gui.panels.methods.wording import census_words, state_words
from spallscope_gui.panels.methods.workbench import Scope
from spallscope_gui.plots.marks import Level
from spallscope_gui.plots.numbers import span_words
from spallscope_gui.widgets import Label, button, counted
from spallscope_gui.wording import percent

if TYPE_CHECKING:
    from spallscope_gui.state import State

SIGNAL_JOB = "signal of a point"
MIXED_BITS = 0.2  # the PAE of clusters in which about one window in thirty is a stranger
UNTESTED = "Without two labelled states nothing is tested, and the search uses skewness, which can blur the groups."
NEEDS_LABELS = "needs labels"
PAC_TIP = "Partition coefficient: 1 where each window belongs to one cluster alone. It is high even on noise."
PAE_TIP = "Partition entropy, in bits: 0 where no cluster mixes labelled states."
RATE_TIP = (
    "Held-out windows named rightly by the nearest centre, with one cluster for each state, averaged over states."
)


def suggestion_words(result: Clustering) -> str:
    found = f"suggest {result.suggested} groups" if result.suggested > 1 else "form no clear groups"
    mixing = result.optimised.partition_entropy
    if mixing is None:
        return f"The windows {found}."
    return f"The windows {found}. The clusters {'mix' if mixing > MIXED_BITS else 'separate'} the labelled states."


def _sources(result: Clustering) -> Integers:
    return np.array([origin.example for origin in result.origins])


class MapPage(Page):
    def __init__(self, view: MethodView) -> None:
        super().__init__(view)
        self.picked: int | None = None
        self._stretch: tuple[Floats, Floats, str | None] | None = None
        self.finding = Label("", "heading", wrap=True)
        self.colouring = Choice([("Colour by label", True), ("Colour by cluster", False)])
        self.colouring.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.colouring.setAccessibleName("Colouring")
        self.colouring.chosen.connect(self.invalidate)
        self.fixed, self.optimised = Scatter(self.state, "Fixed"), Scatter(self.state, "Optimised")
        self.table = Table("Quality of the clusters")
        self.split = Label("", "muted", wrap=True)
        self.signal = PageChart(self.state, "Signal", "", "Amplitude", sideways=True)
        self.signal.x_axis.set_unit(" s")
        self.open_button = button("Open", self._open, "link")
        self.open_button.setToolTip("Select this recording and show it in the Signal tab")
        self.signal.tools.addWidget(self.open_button)
        top = QHBoxLayout()
        top.addWidget(self.finding, 1)
        top.addWidget(self.colouring)
        figures = QVBoxLayout()
        figures.addWidget(self.table)
        figures.addStretch()
        below = QHBoxLayout()
        below.setSpacing(10)
        below.addLayout(figures, 1)
        below.addWidget(self.signal, 1)
        self.body.addLayout(top)
        self.body.addLayout(side_by_side(self.fixed, self.optimised), 5)
        self.body.addLayout(below, 2)
        self.body.addWidget(self.split)
        for scatter in (self.fixed, self.optimised):
            scatter.setMinimumHeight(220)
            scatter.picked.connect(self._pick)
        self.state.selection_changed.connect(self._highlight)

    def begin(self, answer: Answer) -> None:
        super().begin(answer)
        self.state.worker.cancel(SIGNAL_JOB)
        self.picked = self._stretch = None

    def draw(self, answer: Answer) -> None:
        result: Clustering = answer.value
        labelled, groupings = any(result.labels), (result.fixed, result.optimised)
        self.finding.setText(suggestion_words(result))
        self.colouring.setVisible(labelled)
        for scatter, grouping in zip((self.fixed, self.optimised), groupings, strict=True):
            scatter.show_grouping(result, grouping, answer.items, by_state=labelled and self.colouring.value)
        rates = [
            NEEDS_LABELS if each.recognition_rate is None else percent(each.recognition_rate) for each in groupings
        ]
        mixing = [
            NEEDS_LABELS if each.partition_entropy is None else f"{each.partition_entropy:.3f}" for each in groupings
        ]
        crispness = [f"{each.clusters.partition_coefficient:.3f}" for each in groupings]
        rows = [
            Row(["Recognised, held out", *rates], tip=RATE_TIP),
            Row(["Mixing (PAE), best 0", *mixing], tip=PAE_TIP),
            Row(["Crispness (PAC), best 1", *crispness], tip=PAC_TIP),
        ]
        self.table.fill(["", "Fixed", "Optimised"], rows)
        self.split.setText(result.split_words or UNTESTED)
        self._highlight()
        self._draw_signal()

    def _highlight(self) -> None:
        if self.drawn.value:
            selected = {item.id for item in self.state.selected}
            own = [place for place, item in enumerate(self.drawn.items) if item.id in selected]
            outlined = np.isin(_sources(self.drawn.value), own if len(own) < len(self.drawn.items) else [])
            for scatter in (self.fixed, self.optimised):
                scatter.highlight(np.flatnonzero(outlined), self.picked)

    def _pick(self, window: int) -> None:
        self.picked, self._stretch = window, None
        origin, items = self.drawn.value.origins[window], self.drawn.items
        self._highlight()
        self.state.worker.submit(
            SIGNAL_JOB,
            partial(_read_stretch, self.bench.shelf, items[origin.example], len(items), origin),
            self._show_stretch,
            failed=lambda error: self.signal.say(str(error)),
            activity=f"Reading {items[origin.example].name}",
            owner=self,
        )

    def _show_stretch(self, stretch: tuple[Floats, Floats, str | None]) -> None:
        self._stretch = stretch
        self.signal.reset_zoom()
        self._draw_signal()

    def _draw_signal(self) -> None:
        self.signal.clear()
        self.open_button.setVisible(self._stretch is not None)
        if self._stretch is None or self.picked is None:
            self.signal.subtitle.setText("")
            self.signal.say("Click a point to see its signal.\nOutlined points are the selected recording's.")
            return
        (times_s, samples, unit), origin = self._stretch, self.drawn.value.origins[self.picked]
        item = self.drawn.items[origin.example]
        self.signal.subtitle.setText(item.name)
        self.signal.caption = f"{item.name}, {span_words((origin.start_s, origin.end_s))}"
        self.signal.set_axes("Time (s)", amplitude_words(unit))
        self.signal.label_axes("", unit or "Amplitude")
        self.signal.curve(times_s, samples, theme.current().trace)
        self.signal.fit(x=(origin.start_s, origin.end_s))

    def _open(self) -> None:
        if self.picked is not None:
            self.state.select(self.drawn.items[self.drawn.value.origins[self.picked].example].id)
            self.state.show_tab("Signal")


def _read_stretch(
    shelf: Shelf, item: Item, among: int, origin: Origin, progress: Progress
) -> tuple[Floats, Floats, str | None]:
    example = shelf.example(item, among, progress)
    recording = example.recording
    first, end = (round((time_s - example.offset_s) * recording.fs_hz) for time_s in (origin.start_s, origin.end_s))
    samples = recording.samples[max(first, 0) : end].copy()
    return origin.start_s + np.arange(len(samples)) / recording.fs_hz, samples, recording.unit


class MembersPage(Page):
    """Which recordings each cluster holds, so that a whole group can be labelled at once."""

    def __init__(self, view: MethodView) -> None:
        super().__init__(view)
        self.finding = Label("", "heading", wrap=True)
        self.clusters = Table("Clusters", selectable=True, wide_column=1)
        self.clusters.clicked.connect(self._select_cluster)
        self.clusters.activated.connect(self._select_cluster)
        self.silhouettes = PageChart(self.state, "Groups", "Number of clusters", "Least silhouette")
        self.silhouettes.count_along_x(range(2, MOST_CLUSTERS + 1))
        self.recordings = Table("Recordings by cluster", selectable=True, scrolls=True, wide_column=1)
        self.recordings.clicked.connect(self._select_recording)
        self.recordings.activated.connect(self._select_recording)
        left = QVBoxLayout()
        left.addWidget(self.clusters)
        words = (
            "Click a cluster to select its recordings. Alike in entropy need not mean the same fault, so check "
            "before labelling them together. The suggestion is the last bar that reaches the dashed line."
        )
        left.addWidget(Label(words, "muted", wrap=True))
        left.addStretch()
        top = QHBoxLayout()
        top.setSpacing(14)
        top.addLayout(left, 4)
        top.addWidget(self.silhouettes, 3)
        self.body.addWidget(self.finding)
        self.body.addLayout(top, 2)
        self.body.addWidget(self.recordings, 3)

    def draw(self, answer: Answer) -> None:
        result: Clustering = answer.value
        # Without labels the search cannot aim at separation, and its parameters often blur the groups.
        tuned = result.optimised.partition_entropy is not None
        grouping, colours = result.optimised if tuned else result.fixed, theme.current()
        count = len(grouping.centres)
        votes = tally(_sources(result), grouping.clusters.assignments, len(answer.items), count)
        order = [place for place in np.argsort(votes.argmax(axis=1), kind="stable") if votes[place].any()]
        self._members = [(answer.items[place], int(votes[place].argmax())) for place in order]
        dots = [cluster_colour(number) if not any(result.labels) else "" for number in range(count)]  # as on the map
        rows = []
        for place, (item, number) in zip(order, self._members, strict=True):
            windows = f"{votes[place].max()} of {votes[place].sum()}"
            rows.append(Row([str(number + 1), item.name, state_words(item.entry.label), windows], dots[number]))
        self.recordings.fill(["Cluster", "Recording", "Label", "Windows in it"], rows)
        rows = []
        for number in range(count):
            labels = Counter(item.entry.label for item, own in self._members if own == number)
            census = census_words(dict(labels.most_common())) or "single windows only"
            rows.append(Row([str(number + 1), census, str(labels.total())], dots[number]))
        self.clusters.fill(["Cluster", "Labels in it", "Recordings"], rows)
        self.finding.setText(f"{suggestion_words(result)} Listed: the {'optimised' if tuned else 'fixed'} clusters.")
        self.silhouettes.clear()
        for chosen, colour in ((False, colours.overlay), (True, colours.accent)):
            bars = {each: value for each, value in result.silhouettes.items() if (each == result.suggested) == chosen}
            if bars:
                self.silhouettes.bars(list(bars), list(bars.values()), colour, "suggested" if chosen else "")
        self.silhouettes.fit((1.4, MOST_CLUSTERS + 0.6), (min([0, *result.silhouettes.values()]), 1))
        self.silhouettes.set_marks([Level(LEAST_SILHOUETTE, colours.muted)])
        if not result.silhouettes:
            self.silhouettes.say("There are too few windows to count groups.")

    def _select_cluster(self, index: QModelIndex) -> None:
        if ids := [item.id for item, number in self._members if number == index.row()]:
            self.state.select(ids[0], ids)

    def _select_recording(self, index: QModelIndex) -> None:
        self.state.select(self._members[index.row()][0].id)


class ClusteringView(MethodView):
    def __init__(self, state: State) -> None:
        super().__init__(state, {"Map": MapPage, "Members": MembersPage}, (OBJECTIVE, TUNING, RATE, SEED))
        numbers = [(counted(count, "cluster"), count) for count in range(1, MOST_CLUSTERS + 1)]
        self.count = Choice([("Clusters: automatic", None), *numbers])
        self.count.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.count.setAccessibleName("Number of clusters")
        self.count.setToolTip("Automatic: one for each state if all is labelled, and otherwise the suggested number")
        self.count.chosen.connect(self.invalidate)
        self.bar.insertWidget(self.bar.indexOf(self.scope_choice), self.count)

    def default_scope(self) -> Scope:
        """Where the unlabelled recordings fall is the point of clustering."""
        return Scope.ALL

    def question(self) -> Question | Advice:
        settings, count = self.bench.settings, self.count.value
        return self.about_recordings(
            lambda examples, progress: cluster(examples, settings, progress, clusters=count),
            [count, settings.swarm, *(setting.read(settings) for setting in self.form.fields)],
            "Clustering",
        )
