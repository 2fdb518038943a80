"""The labels that folder and file names suggest, for the user to confirm or change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QVBoxLayout, QWidget

from spallscope.condition import LABELS
from spallscope.readers.answers import LabelOffer
from spallscope.readers.labels import parse_label
from spallscope_gui import theme
from spallscope_gui.panels.fields import Choice
from spallscope_gui.widgets import ElidedLabel, Label, button, dot

ROWS_IN_VIEW = 5.5


class LabelOffers(QWidget):
    def __init__(self, offers: Sequence[LabelOffer]) -> None:
        super().__init__()
        self._offers = offers
        self.choices: list[Choice] = []
        rows = QWidget()
        grid = QGridLayout(rows)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        grid.setColumnStretch(0, 1)
        namesakes = Counter(folder.name for folder in {offer.folder for offer in offers})
        sharers = Counter(offer.folder for offer in offers)
        for row, offer in enumerate(offers):
            folder = offer.folder
            name = f"{folder.parent.name}/{folder.name}" if namesakes[folder.name] > 1 else folder.name
            if sharers[folder] > 1 or parse_label(offer.paths[0].stem):  # the files' own names made the suggestion
                name = offer.paths[0].stem + ("…" if len(offer.paths) > 1 else "")
            choice = Choice([("No label", None), *((label.words.capitalize(), label) for label in LABELS)])
            choice.setAccessibleName(f"Label for {name}")
            choice.setMinimumContentsLength(len("Rolling element") - 3)
            for index, label in enumerate(choice.values):
                choice.setItemIcon(index, dot(theme.current().colour(label)))
            choice.display(offer.label)
            choice.chosen.connect(lambda label, offer=offer: setattr(offer, "label", label))
            grid.addWidget(ElidedLabel(f"{name} ({len(offer.paths):,})"), row, 0)
            grid.addWidget(choice, row, 1)
            self.choices.append(choice)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(rows)
        scroll.setFixedHeight(round(rows.sizeHint().height() * min(1, ROWS_IN_VIEW / len(offers))) + 2)
        self.clear_button = button("Use none", self._clear, "link")
        title = QGridLayout()
        title.addWidget(Label("Labels from names", "heading"), 0, 0)
        title.addWidget(self.clear_button, 0, 1, Qt.AlignmentFlag.AlignRight)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 6, 0, 0)
        layout.setSpacing(4)
        layout.addLayout(title)
        layout.addWidget(Label("Check them: models learn from labels.", "muted"))
        layout.addWidget(scroll)

    def _clear(self) -> None:
        for offer, choice in zip(self._offers, self.choices, strict=True):
            offer.label = None
            choice.display(None)
