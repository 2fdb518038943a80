"""The verdict card: what is wrong, how badly, what to do, and why."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from spallscope.condition import Condition
from spallscope.findings import Diagnosis, Grade, Method
from spallscope.project.limits import Breach, breaches
from spallscope_gui import theme, wording
from spallscope_gui.panels.panel import Panel
from spallscope_gui.plots.canvas import small_font
from spallscope_gui.widgets import ElidedLabel, InlineError, Label, button, plain_tooltip

if TYPE_CHECKING:
    from spallscope_gui.state import State

_VERDICT_SCALE = 1.65
_FIGURES_ACROSS = 3
_OPINIONS_ON_OFFER = (
    (
        {Method.BASELINE},
        *("No baseline yet", "Set one", "Trend"),
        "Healthy recordings of this measuring point add an opinion that notices a change early.",
    ),
    (
        {Method.GATH_GEVA, Method.ELM_ADABOOST},
        *("No trained model yet", "Train one", "Classifier"),
        "Labelled recordings from your bench add two opinions.",
    ),
)


class EvidenceLink(QPushButton):
    """A button whose words wrap."""

    def __init__(self, words: str, clicked: Callable[[], object]) -> None:
        super().__init__()
        self.setAccessibleName(words)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: clicked())
        line = QHBoxLayout(self)
        line.setContentsMargins(8, 4, 8, 4)
        for label, stretch in ((Label(words, wrap=True), 1), (Label("Show"), 0)):
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            line.addWidget(label, stretch)
        _paint(label, f"color: {theme.current().accent}")


class VerdictCard(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.name = ElidedLabel("", "muted")
        self.overrule_button = button("Overrule…", state.overrule_requested.emit, "link")
        self.overrule_button.setToolTip("Confirm this verdict, or give your own beside it")
        self.verdict, self.grade = ElidedLabel("", "heading"), Label()
        font = self.verdict.font()
        font.setPointSizeF(font.pointSizeF() * _VERDICT_SCALE)
        self.verdict.setFont(font)
        self.standing, self.reason, self.action = _paragraph(), _paragraph(), _paragraph("heading")
        self.caution, self.error, self.notices = InlineError("notice"), InlineError(), InlineError("notice")
        self.learnt = _paragraph("muted")
        self.learnt.setFont(small_font())
        self.alarms, self.warnings = InlineError(), InlineError("notice")
        self.details = QWidget()
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(5)
        for left, right in ((self.name, self.overrule_button), (self.verdict, self.grade)):
            line = QHBoxLayout()
            line.addWidget(left, 1)
            line.addWidget(right, alignment=Qt.AlignmentFlag.AlignVCenter)
            self._column.addLayout(line)
        flags = self.error, self.alarms, self.warnings, self.caution
        for widget in (self.standing, *flags, self.reason, self.learnt, self.action, self.notices, self.details):
            self._column.addWidget(widget)
        self._column.addStretch()
        self._detailed: object = None
        self.follow(state.view_changed, state.items_changed, theme.changed)

    def refresh(self) -> None:
        view, colours = self.state.view, theme.current()
        item, diagnosis = view.item, view.diagnosis
        computed, overrule = diagnosis.verdict if diagnosis else None, item.overrule if item else None
        verdict = overrule.verdict if overrule else computed
        self.name.setText(item.name if item else "")
        self.overrule_button.setVisible(item is not None)
        self.overrule_button.setText("Change…" if overrule else "Overrule…")
        self.verdict.setText(verdict.words.capitalize() if verdict else "Diagnosing…" if view.busy else "No verdict")
        _paint(self.verdict, f"color: {colours.muted if view.stale and not overrule else colours.colour(verdict)}")
        task = self.state.project.task(item) if item else None
        over = breaches(diagnosis, task.point if task else None)
        self._show_grade(diagnosis if verdict is computed else None, over)
        self.alarms.say("\n".join(each.words for each in over if each.alarm))
        self.warnings.say("\n".join(each.words for each in over if not each.alarm))

        standing = [wording.overrule_words(overrule, computed)] if overrule else []
        if computed and verdict is not computed:
            standing.append(f"Spallscope's own verdict: {computed.words}")
        standing += [wording.also_words(diagnosis)] if diagnosis and diagnosis.also else []
        _write(self.standing, "\n".join(standing))
        _write(self.learnt, wording.learnt_words(task) if task and diagnosis and not view.stale else "")
        self.error.say(view.error)
        self.caution.say(self._cautions())
        hint = "" if item else "Select a recording, and it is diagnosed at once."
        _write(self.reason, diagnosis.reason if diagnosis else hint)
        _write(self.action, wording.action_words(diagnosis, over) if diagnosis and verdict is computed else "")
        self.notices.say("\n".join(filter(None, (diagnosis.disagreement, *diagnosis.notices))) if diagnosis else "")
        if (diagnosis, colours) != self._detailed:
            self._detailed = diagnosis, colours
            self._show_details(diagnosis)
        for link in self.details.findChildren(EvidenceLink):
            link.setEnabled(view.busy or view.envelope is not None)

    def _cautions(self) -> str:
        view = self.state.view
        cautions = [f"Out of date. {view.stale}"] if view.stale and view.diagnosis else []
        if view.item and view.item.simulated and not self.state.project.simulated:  # else the tool bar says so
            cautions.append("Simulated data.")
        if view.item and view.item.changed:
            cautions.append("The file has changed since it was added.")
        if focus := wording.focus_words(view.focus):
            cautions.append(f"Trial, not stored: {focus}." if view.trial else f"Found in your {focus}.")
        return "\n".join(cautions)

    def _show_grade(self, diagnosis: Diagnosis | None, over: Sequence[Breach]) -> None:
        """Where there is no damage to grade, a level over its limit takes the place."""
        colours = theme.current()
        words = wording.grade_words(diagnosis) if diagnosis else ""
        grade = (diagnosis and diagnosis.severity.grade) or Grade.NONE
        if over and not words:
            words, grade = over[0].status.capitalize(), Grade.SEVERE if over[0].alarm else Grade.ADVANCED
        _write(self.grade, words)
        ink, tint = {
            Grade.ADVANCED: (colours.warning, colours.warning_tint),
            Grade.SEVERE: (colours.error, colours.error_tint),
        }.get(grade, (colours.text, colours.hover))
        _paint(self.grade, f"color: {ink}; background: {tint}; border-radius: 5px; padding: 3px 8px; font-weight: 600")

    def _show_details(self, diagnosis: Diagnosis | None) -> None:
        old, self.details = self.details, QWidget()
        column = QVBoxLayout(self.details)
        column.setContentsMargins(0, 2, 0, 0)
        column.setSpacing(3)
        if diagnosis:
            column.addLayout(_figures(diagnosis))
            for evidence in diagnosis.evidence:
                words = wording.capital(evidence.summary)
                link = EvidenceLink(words, partial(self.state.show_evidence, evidence))
                link.setToolTip("Show it in the envelope spectrum")
                column.addWidget(link)
            for opinion in diagnosis.opinions:
                column.addLayout(_opinion(opinion.method.words, opinion.condition, wording.opinion_words(opinion)))
            self._offer_missing_opinions(column, diagnosis)
            column.addSpacing(3)
            for opinion in diagnosis.opinions if len(diagnosis.opinions) > 1 else ():
                if opinion.detail != diagnosis.reason:
                    detail = _paragraph("muted")
                    detail.setFont(small_font())
                    detail.setText(f"{opinion.method.words}: {wording.opinion_words(opinion)}")
                    column.addWidget(detail)
        self._column.replaceWidget(old, self.details)
        old.setParent(None)
        old.deleteLater()

    def _offer_missing_opinions(self, column: QVBoxLayout, diagnosis: Diagnosis) -> None:
        heard = {opinion.method for opinion in diagnosis.opinions}
        for methods, name, link_words, tab, tip in _OPINIONS_ON_OFFER:
            if not heard & methods:
                link = button(link_words, partial(self.state.show_tab, tab), "link")
                link.setStyleSheet("padding: 0; min-height: 0")
                link.setToolTip(tip)
                line = QHBoxLayout()
                line.addWidget(ElidedLabel(name, "muted"), 1)
                line.addWidget(link)
                column.addLayout(line)


def _paragraph(role: str = "") -> Label:
    label = Label("", role, wrap=True)
    label.setMinimumWidth(1)  # a long word may be cut, but never widens the card
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def _write(label: Label, text: str) -> None:
    label.setText(text)
    label.setVisible(bool(text))


def _paint(label: Label, style: str) -> None:
    if label.styleSheet() != (sheet := f"QLabel {{ {style} }}"):
        label.setStyleSheet(sheet)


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


def _opinion(method: str, condition: Condition, detail: str) -> QHBoxLayout:
    name, answer = Label(method), Label(condition.words.capitalize(), "heading")
    _paint(answer, f"color: {theme.current().colour(condition)}")
    line = QHBoxLayout()
    for label, stretch in ((name, 1), (answer, 0)):
        label.setToolTip(plain_tooltip(detail))
        line.addWidget(label, stretch)
    return line
