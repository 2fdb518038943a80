"""The lower part of the verdict card: the levels, faint lines, and each method's own opinion."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from spallscope.findings import Diagnosis, Method
from spallscope_gui import wording
from spallscope_gui.panels.verdict_findings import EvidenceLink
from spallscope_gui.plots.canvas import small_font
from spallscope_gui.widgets import ElidedLabel, Label, Paragraph, button, plain_tooltip

if TYPE_CHECKING:
    from spallscope_gui.state import State

_FIGURES_ACROSS = 3


class Details(QFrame):
    def __init__(self, state: State, diagnosis: Diagnosis) -> None:
        super().__init__()
        self.setProperty("role", "section")
        column = self._column = QVBoxLayout(self)
        column.setContentsMargins(0, 6, 0, 0)
        column.setSpacing(3)
        column.addLayout(_figures(diagnosis))
        for evidence in diagnosis.faint:
            self._add(
                Paragraph(wording.capital(evidence.summary), "muted"), EvidenceLink(evidence, state.show_evidence)
            )
        opinions = diagnosis.opinions if len(diagnosis.opinions) > 1 else ()  # one alone is the verdict
        for opinion in opinions:
            answer = Label(opinion.condition.words.capitalize(), "heading")
            self._add(Label(opinion.method.words), answer, wording.opinion_words(opinion))
        heard = {opinion.method for opinion in diagnosis.opinions}
        if Method.BASELINE not in heard:
            tip = "Healthy recordings of this measuring point add an opinion that notices a change early."
            key = state.view.item.identity.point_key if state.view.item else None
            lack = "Automatic baseline" if key and state.project.history(key).usual else "No baseline yet"
            self._offer(lack, "Set one", partial(_ask_for_baseline, state), tip)
        if not heard & {Method.GATH_GEVA, Method.ELM_ADABOOST} and not diagnosis.states:
            tip = "Labelled recordings from your bench add two opinions."
            self._offer("No trained model yet", "Train one", partial(state.show_tab, "Classifier"), tip)
        for opinion in opinions:
            if opinion.detail != diagnosis.reason:
                detail = Paragraph(f"{opinion.method.words}: {wording.opinion_words(opinion)}", "muted")
                detail.setFont(small_font())
                column.addWidget(detail)

    def _offer(self, lack: str, words: str, run: Callable[[], object], tip: str) -> None:
        link = button(words, run, "link")
        link.setStyleSheet("QPushButton { padding: 0; min-height: 0 }")
        self._add(ElidedLabel(lack, "muted"), link, tip)

    def _add(self, left: QWidget, right: QWidget, tip: str = "") -> None:
        line = QHBoxLayout()
        for widget, stretch in ((left, 1), (right, 0)):
            line.addWidget(widget, stretch)
            if tip:
                widget.setToolTip(plain_tooltip(tip))
        self._column.addLayout(line)


def _ask_for_baseline(state: State) -> None:
    state.show_tab("Trend")
    state.baseline_requested.emit()


def _figures(diagnosis: Diagnosis) -> QGridLayout:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 2)
    grid.setVerticalSpacing(0)
    for index, (name, value) in enumerate(wording.severity_figures(diagnosis)):
        row, place = divmod(index, _FIGURES_ACROSS)
        caption = ElidedLabel(name, "muted")
        caption.setFont(small_font())
        grid.addWidget(caption, 3 * row, place)
        grid.addWidget(ElidedLabel(value), 3 * row + 1, place)
        grid.setRowMinimumHeight(3 * row + 2, 4)
        grid.setColumnStretch(place, 1)
    return grid
