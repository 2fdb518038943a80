"""The verdict card: how urgent it is, what to do, what is wrong, and why."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from spallscope.bearing import Bearing
from spallscope.condition import Fault
from spallscope.findings import Diagnosis, Finding, Status
from spallscope.project.standing import Standing
from spallscope_gui import accepting, theme, wording
from spallscope_gui.channels import echo_words, show_worse_channel, worse_channel
from spallscope_gui.panels.panel import Panel
from spallscope_gui.panels.verdict_details import Details
from spallscope_gui.panels.verdict_findings import EvidenceLink, FindingRow
from spallscope_gui.plots.canvas import small_font
from spallscope_gui.widgets import ElidedLabel, InlineError, Label, Paragraph, button, plain_tooltip

if TYPE_CHECKING:
    from spallscope_gui.state import State

_STATUS_SCALE = 1.65
_ALL_UNFOLDED_UP_TO = 2  # findings: of more, only the worst starts unfolded


class VerdictCard(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.name = ElidedLabel("", "muted")
        self.overrule_button = button("Overrule…", state.overrule_requested.emit, "link")
        self.overrule_button.setToolTip("Confirm this, or give your own verdict, grade or action beside it")
        self.status, self.verdict, self._bearing = Label("", "heading"), Label("", "heading"), Label("Bearing:")
        font = self.status.font()
        font.setPointSizeF(font.pointSizeF() * _STATUS_SCALE)
        self.status.setFont(font)
        self.action, self.standing, self.reason = Paragraph(role="heading"), Paragraph(), Paragraph()
        self.error, self.alarms = InlineError(), InlineError()
        self.caution, self.notices, self.warnings = (InlineError("notice") for _ in range(3))
        self.bearing_reason = Paragraph(role="section")
        self.recognised, self.learnt = Paragraph(), Paragraph(role="muted")
        self.learnt.setFont(small_font())
        self.worse_link = button("", partial(show_worse_channel, state), "link")
        self.worse_link.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.findings, self.details = QWidget(), QWidget()
        self._summary = QFrame()
        self._summary.setObjectName("summary")
        self._column = QVBoxLayout(self)
        self._lay_out()
        self._built_from: object = None
        self._unfolded: dict[tuple[Fault, str | None], bool] = {}  # as the user left them
        self.follow(state.view_changed, state.items_changed, theme.changed)

    def refresh(self) -> None:
        view, project = self.state.view, self.state.project
        item, diagnosis = view.item, view.diagnosis
        standing = None
        if item and (diagnosis or item.overrule):
            standing = project.standing(item) if diagnosis == item.diagnosis else project.standing(item, diagnosis)
        self.name.setText(item.name if item else "")
        self.overrule_button.setVisible(item is not None)
        self.overrule_button.setText("Change…" if item and item.overrule else "Overrule…")
        self._show_summary(standing)
        self._offer_worse_channel()
        over = standing.breaches if standing else ()
        self.alarms.say("\n".join(each.words for each in over if each.alarm))
        self.warnings.say("\n".join(each.words for each in over if not each.alarm))
        self.standing.say(self._standing_words(standing))
        self.error.say(view.error)
        self.caution.say(self._cautions())
        findings = standing.findings if standing else ()
        self._show_reason(diagnosis, findings)
        states = diagnosis.states if diagnosis else ()
        self.recognised.say(wording.state_words(states))
        self.recognised.setToolTip(plain_tooltip("\n".join(map(wording.opinion_words, states))))
        self.learnt.say(wording.learnt_words(project.task(item)) if item and diagnosis and not view.stale else "")
        self.notices.say("\n".join(filter(None, (diagnosis.disagreement, *diagnosis.notices))) if diagnosis else "")
        offers = [
            (echo_words(project, item, each), accepting.undecided_bearing(item, each)) for each in findings if item
        ]
        if (source := (diagnosis, findings, offers, item and item.identity, theme.current())) != self._built_from:
            self._built_from = source
            self.findings = self._replace(self.findings, self._findings(diagnosis, findings, offers))
            self.details = self._replace(self.details, Details(self.state, diagnosis) if diagnosis else QWidget())
        for link in self.findChildren(EvidenceLink):
            link.setEnabled(view.busy or view.envelope is not None)

    def _lay_out(self) -> None:
        top, headline, summary = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self._summary)
        top.addWidget(self.name, 1)
        top.addWidget(self.overrule_button)
        headline.setSpacing(4)
        headline.addWidget(self.status, 1)
        for label in (self._bearing, self.verdict):
            headline.addWidget(label, alignment=Qt.AlignmentFlag.AlignVCenter)
        summary.setContentsMargins(9, 5, 8, 7)
        summary.setSpacing(2)
        summary.addLayout(headline)
        summary.addWidget(self.action)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(5)
        self._column.addLayout(top)
        for widget in (
            *(self._summary, self.worse_link, self.standing, self.error, self.caution),
            *(self.reason, self.recognised, self.findings, self.alarms, self.warnings, self.bearing_reason),
            *(self.notices, self.details, self.learnt),
        ):
            self._column.addWidget(widget)
        self._column.addStretch()

    def _show_summary(self, standing: Standing | None) -> None:
        """A result that is out of date keeps its words, and loses its colour. So does an OK beside a worse channel."""
        view, colours = self.state.view, theme.current()
        words = standing.status.words if standing else "Diagnosing…" if view.busy else "No verdict"
        status = standing.status if standing and not view.stale else Status.UNKNOWN
        if status is Status.OK and worse_channel(self.state):
            words, status = wording.OK_HERE, Status.UNKNOWN
        self.status.setText(words)
        self.verdict.setText(standing.verdict.words.capitalize() if standing and standing.verdict else "")
        self._bearing.setVisible(bool(self.verdict.text()))
        self.action.say(self.state.project.action(view.item, standing) if view.item and standing else "")
        ink = colours.status_colour(status)
        for widget, style in (
            (self._summary, f"#summary {{ background: {colours.status_tint(status)}; border-radius: 6px }}"),
            (self.status, f"QLabel {{ color: {ink} }}"),
        ):
            if widget.styleSheet() != style:
                widget.setStyleSheet(style)

    def _show_reason(self, diagnosis: Diagnosis | None, findings: Sequence[Finding]) -> None:
        """Beside findings elsewhere in the machine, the reason for the bearing's verdict comes after them."""
        hint = "" if self.state.view.item else "Select a recording, and it is diagnosed at once."
        is_new = diagnosis and all(each.cause != diagnosis.cause for each in findings)
        reason = diagnosis.reason if diagnosis and is_new else hint
        self.reason.say("" if findings else reason)
        self.bearing_reason.say(f"Bearing: {reason}" if findings and reason else "")

    def _offer_worse_channel(self) -> None:
        worse = worse_channel(self.state)
        self.worse_link.setVisible(worse is not None)
        if worse:
            place, standing = wording.place_words(worse), self.state.project.standing(worse)
            words = f"{standing.status.words} on {place}: {standing.headline.lower()}"
            self.worse_link.setText(words.replace("&", "&&") + " ›")
            ink = theme.current().status_colour(standing.status)
            self.worse_link.setStyleSheet(f"QPushButton {{ color: {ink}; font-weight: 600 }}")

    def _standing_words(self, standing: Standing | None) -> str:
        """Why what stands is not simply what this recording shows."""
        item, diagnosis = self.state.view.item, self.state.view.diagnosis
        lines = [standing.remark] if standing else []
        if item and item.overrule:
            lines.append(wording.overrule_words(item.overrule, diagnosis.verdict if diagnosis else None))
            if diagnosis and not wording.confirms(item.overrule, diagnosis.verdict):
                lines.append(f"Spallscope's own verdict: {wording.verdict_words(diagnosis)}.")
        return "\n".join(filter(None, lines))

    def _cautions(self) -> str:
        view = self.state.view
        cautions = [f"Out of date. {view.stale}"] if view.stale and view.diagnosis else []
        items = self.state.project.items.values()
        if view.item and view.item.simulated and not all(item.simulated for item in items):  # else the tool bar says so
            cautions.append("Simulated data.")
        if view.item and view.item.changed and not view.error:
            cautions.append("The file has been overwritten since this reading.")
        if focus := wording.focus_words(view.focus):
            cautions.append(f"Trial, not stored: {focus}." if view.trial else f"Found in your {focus}.")
        return "\n".join(cautions)

    def _findings(
        self, diagnosis: Diagnosis | None, findings: Sequence[Finding], offers: Sequence[tuple[str, Bearing | None]]
    ) -> QWidget:
        holder = QWidget()
        column = QVBoxLayout(holder)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        if diagnosis and diagnosis.rpm_candidates:
            column.addLayout(self._speeds(diagnosis))
        for rank, (finding, (echo, bearing)) in enumerate(zip(findings, offers, strict=True)):
            key = finding.kind, finding.component
            unfolded = rank == 0 or self._unfolded.get(key, len(findings) <= _ALL_UNFOLDED_UP_TO)
            row = FindingRow(finding, self.state.show_evidence, unfolded=unfolded)
            row.unfolded.connect(partial(self._unfolded.__setitem__, key))
            if echo:
                row.body.addWidget(Paragraph(echo))
                ask = button("Say where the sensors are, to learn which", self.state.sensors_requested.emit, "link")
                row.body.addWidget(ask, alignment=Qt.AlignmentFlag.AlignLeft)
            if bearing and finding.elements:
                words = f"Keep it as the {bearing.counted(finding.elements)}".replace("&", "&&")
                keep = button(words, partial(accepting.keep_geometry, self.state, finding), "link")
                keep.setToolTip(
                    "Makers differ, and this is the geometry that fitted. Later readings then use it alone."
                )
                row.body.addWidget(keep, alignment=Qt.AlignmentFlag.AlignLeft)
            column.addWidget(row)
        return holder

    def _speeds(self, diagnosis: Diagnosis) -> QHBoxLayout:
        line = QHBoxLayout()
        line.setSpacing(4)
        line.addWidget(ElidedLabel("Likely speed", "muted"), 1)
        for rank, rpm in enumerate(diagnosis.rpm_candidates):
            words = f"{rpm:.0f} rpm" if rpm >= 100 else f"{rpm:.3g} rpm"
            offer = button(words, partial(accepting.accept_speed, self.state, rpm), "" if rank else "primary")
            offer.setStyleSheet("QPushButton { padding: 3px 6px }")
            offer.setToolTip("Read from the spectrum. Click if it agrees with what you know of the machine.")
            line.addWidget(offer)
        return line

    def _replace(self, old: QWidget, new: QWidget) -> QWidget:
        self._column.replaceWidget(old, new)
        old.setParent(None)
        old.deleteLater()
        return new
