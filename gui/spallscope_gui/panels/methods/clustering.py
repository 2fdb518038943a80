"""The Clustering view: a batch sorted into groups, and the Gath-Geva map of its windows."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from spallscope.learning.clustering import MOST_CLUSTERS, cluster
from spallscope.learning.sorting import FEWEST_RECORDINGS, sort_batch
from spallscope.project.records import Item
from spallscope_gui.panels.fields import Choice
from spallscope_gui.panels.methods.groups_page import GroupsPage
from spallscope_gui.panels.methods.map_page import MapPage
from spallscope_gui.panels.methods.settings_form import OBJECTIVE, RATE, SEED, TUNING
from spallscope_gui.panels.methods.view import MethodView, Placeholder, Request
from spallscope_gui.widgets import counted
from spallscope_gui.wording import channel_words

if TYPE_CHECKING:
    from spallscope_gui.state import State

SORTING = "Sort a batch"


class ClusteringView(MethodView):
    def __init__(self, state: State) -> None:
        super().__init__(state, {SORTING: GroupsPage, "Map": MapPage}, (OBJECTIVE, TUNING, RATE, SEED))
        numbers = [(counted(count, "cluster"), count) for count in range(1, MOST_CLUSTERS + 1)]
        self.count = Choice([("Clusters: automatic", None), *numbers])
        self.count.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.count.setAccessibleName("Number of clusters")
        self.count.setToolTip("Automatic: the suggested number, and at least one for each state")
        self.count.chosen.connect(self.invalidate)
        self.channel = Choice()
        self.channel.setMinimumContentsLength(12)
        self.channel.setAccessibleName("Channel to sort by")
        self.channel.setToolTip("Units are compared on one channel: mixed together, the channels would be the groups.")
        self.channel.chosen.connect(self.invalidate)
        self._channel_names: list[str] = []
        for choice in (self.count, self.channel):
            self.bar.insertWidget(self.bar.indexOf(self.scope_choice), choice)

    def request(self) -> Request | Placeholder:
        settings, count, sorting = self.bench.settings, self.count.value, self.switch.current == SORTING
        self.count.setVisible(not sorting)
        self.settings_button.setVisible(not sorting)
        self.form.setVisible(not sorting and self.settings_button.isChecked())
        if not sorting:
            self.channel.hide()
            return self.about_recordings(
                lambda examples, progress: cluster(examples, settings, progress, clusters=count),
                [count, settings.swarm, *(setting.read(settings) for setting in self.form.fields)],
                "Clustering",
            )
        batch = self._batch()
        if 0 < len(batch) < FEWEST_RECORDINGS:
            return Placeholder(
                "Too few recordings to sort",
                "Add a batch of like units, recorded in the same way. They need no label, speed or bearing.",
            )
        return self.about_recordings(
            lambda examples, progress: sort_batch([example.recording for example in examples], progress),
            SORTING,
            "Sorting",
            batch=batch,
        )

    def _batch(self) -> list[Item]:
        """One channel of each file, by its place there, since names may differ from file to file."""
        items = self.bench.items()
        files: dict[int, list[Item]] = defaultdict(list)
        for item in items:
            files[self.state.project.channels_of(item)[0].id].append(item)
        fullest = max(files.values(), key=len, default=[])
        names = [each.channel or "" for each in fullest] if len(files) >= FEWEST_RECORDINGS and fullest[1:] else []
        if names != self._channel_names:
            self._channel_names = names
            single = [(f"By {channel_words(name)}", place) for place, name in enumerate(names)]
            self.channel.offer([*single, ("All channels", None)])
        self.channel.setVisible(bool(names))
        place = self.channel.value if names else None
        return items if place is None else [channels[place] for channels in files.values() if channels[place:]]
