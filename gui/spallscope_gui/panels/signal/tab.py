"""The Signal tab: keeps the plots in step with the recording on show."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QHBoxLayout, QStackedLayout, QVBoxLayout, QWidget

from spallscope.analysis.known_lines import known_families
from spallscope.findings import Domain, Evidence, Focus
from spallscope_gui import theme
from spallscope_gui.panels.panel import Panel
from spallscope_gui.panels.signal import data
from spallscope_gui.panels.signal.bars import ScaleBar
from spallscope_gui.panels.signal.listening import ListenButton
from spallscope_gui.panels.signal.request import Request
from spallscope_gui.panels.signal.stack import PlotStack
from spallscope_gui.panels.signal.views import Views
from spallscope_gui.plots.fault_lines import evidence_range_hz, is_in_envelope, telling_range_hz
from spallscope_gui.plots.numbers import band_words, hertz, span_words
from spallscope_gui.plots.signals import Signals, has_same_signal, is_acceleration, prepare
from spallscope_gui.plots.trace import Trace
from spallscope_gui.widgets import ElidedLabel, EmptyState, InlineError, button
from spallscope_gui.wording import focus_words

if TYPE_CHECKING:
    from spallscope_gui.examiner import View
    from spallscope_gui.state import State

LONG_SAMPLES, OPENING_SAMPLES = 2**22, 2**19


class SignalPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._view = state.view
        self._item_id: int | None = None
        self._evidence: Evidence | None = None
        self._signals, self._comparison = Request(self, "Drawing the signal"), Request(self, "Reading the overlay")
        self._sampled = state.view.recording  # under its first set-up, as another speed or bearing changes no sample
        self._scale_suggested = False
        self._page = QWidget(self)  # parents are given at once: each change of one styles every plot again
        self.scale_bar, self.stack = ScaleBar(state), PlotStack(state, self._page)
        self.views, self.listen = Views(self, self.stack), ListenButton(state, self.stack.waveform)
        self.scale_bar.add_tools(self.stack.lines, self.listen)
        self.again_button = button("Draw it", self._draw_again)
        self.notice, self.empty = InlineError("notice"), EmptyState(action=self.again_button)
        self._lay_out()

        stack = self.stack
        stack.spectrum.region.chosen.connect(self._choose_band)
        stack.kurtogram.band_chosen.connect(self._choose_band)
        stack.waveform.region.chosen.connect(self._choose_stretch)
        stack.stretch_toggled.connect(self._toggle_stretch)
        state.evidence_shown.connect(self._show_evidence)
        state.view_changed.connect(self._view_changed)
        state.items_changed.connect(self._check_overlay)
        state.project_changed.connect(self._forget)
        self.follow(theme.changed, self.scale_bar.changed, self.listen.failed)

    def _lay_out(self) -> None:
        self.focus_bar, self.focus_words = QFrame(), ElidedLabel()
        self.focus_bar.setProperty("role", "notice")
        self.keep_button = button("Keep", self.state.keep_focus, "link")
        self.keep_button.setToolTip("Store the result that this band and stretch give")
        self.automatic_button = button("Back to automatic", self._back_to_automatic, "link")
        line = QHBoxLayout(self.focus_bar)
        line.setContentsMargins(8, 1, 6, 1)
        line.addWidget(self.focus_words, 1)
        line.addWidget(self.keep_button)
        line.addWidget(self.automatic_button)
        column = QVBoxLayout(self._page)
        column.setContentsMargins(8, 4, 8, 4)
        column.setSpacing(3)
        for widget in (self.scale_bar, self.notice, self.stack, self.focus_bar, self.stack.cursor_bar):
            column.addWidget(widget, widget is self.stack)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._page)

    def _view_changed(self) -> None:
        """While a new set-up is being diagnosed there is nothing new to draw, and drawing would hold the verdict up."""
        before, view = self._view, self.state.view
        self._view = view
        if not has_same_signal(view.recording, before.recording):
            self._sampled = view.recording
        unchanged = (view.recording, view.envelope, view.focus) == (before.recording, before.envelope, before.focus)
        if not (view.busy and view.envelope and unchanged):
            self.invalidate()

    def _check_overlay(self) -> None:
        """The overlaid recording may have been edited or removed."""
        if self.scale_bar.compared_id is not None:
            self.invalidate()

    def _forget(self) -> None:
        self._item_id = self.scale_bar.compared_id = None

    def refresh(self) -> None:
        view = self.state.view
        if (item_id := view.item.id if view.item else None) != self._item_id:
            self._item_id, self._evidence, self._scale_suggested = item_id, None, False
            self.scale_bar.suggested = {}
            self._clear()
            self.stack.start_afresh()
        if view.item is None or view.recording is None:
            self._show_why_not()
            return
        self._suggest_scale()
        recording, scale = self._sampled or view.recording, self.scale_bar.scale
        inputs = recording, scale.velocity, view.focus.span_s or _opening_s(view)
        tracked_at_hz = self._shaft_hz if scale.orders and recording.tachometer else None
        work = partial(prepare, *inputs, self._signals.value, tracked_at_hz=tracked_at_hz)
        self._signals.ask((inputs, tracked_at_hz), work)
        self._ask_comparison()
        if self._signals.error:
            self._say("No plots", self._signals.error)
        elif self._signals.value:
            self._pages.setCurrentWidget(self._page)
            self._draw(self._signals.value)

    @property
    def _shaft_hz(self) -> float | None:
        view = self.state.view
        rpm = view.diagnosis.rpm if view.diagnosis else view.recording.rpm if view.recording else None
        return rpm / 60 if rpm else None

    def _suggest_scale(self) -> None:
        """Where the worst finding shows in velocity, the plots turn to it, once for each recording."""
        view = self.state.view
        findings = view.diagnosis.findings if view.diagnosis and not (self._scale_suggested or view.busy) else ()
        if any(each.evidence and each.evidence.domain is Domain.VELOCITY for each in findings[:1]):
            self._scale_suggested = self.scale_bar.suggested["velocity"] = True

    def _clear(self) -> None:
        """No plot of one recording may stand beside the verdict on another."""
        self._signals.drop()
        self.views.clear()
        self.listen.offer_signals(None, None)
        for plot in (self.stack.waveform, self.stack.spectrum, self.stack.envelope):
            plot.show_nothing()
        self.focus_bar.hide()

    def _draw_again(self) -> None:
        self._clear()
        self._say("Drawing…", "")
        self.invalidate()

    def _show_why_not(self) -> None:
        view = self.state.view
        self._clear()
        if view.item is None:
            self._say("No recording selected", "Choose one on the left, or drop files onto the window.")
        elif view.error and not view.busy:
            self._say("The sampling rate is needed" if view.rate_missing else "No plots", view.error)
        elif self._pages.currentWidget() is self.empty:
            self._say("Reading…", view.item.name)

    def _say(self, title: str, hint: str) -> None:
        self.empty.say(title, hint)
        self.again_button.setVisible(bool(self._signals.error))
        self._pages.setCurrentWidget(self.empty)

    def _ask_comparison(self) -> None:
        other, diagnosis = self.state.project.items.get(self.scale_bar.compared_id or -1), self.state.view.diagnosis
        if other is None or other.id == self._item_id:
            self._comparison.drop()
            return
        scale = self.scale_bar.scale
        how = scale.velocity, scale.orders, diagnosis.band_hz if diagnosis else None
        self._comparison.ask((other.entry, other.on_disk, how), partial(data.compare, other, *how))

    def _draw(self, signals: Signals) -> None:
        view, stack, recording = self.state.view, self.stack, signals.recording
        assert view.item and view.recording
        diagnosis, name, other = view.diagnosis, view.item.name, self._comparison.value
        shaft_hz = self._shaft_hz
        rpm = shaft_hz and 60 * shaft_hz
        can_integrate = is_acceleration(recording)
        scale = self.scale_bar.display(has_speed=bool(rpm), can_integrate=can_integrate, overlay=other and other.name)
        waveforms, spectra = [data.waveform_trace(name, signals)], [scale.trace(name, signals.spectrum, signals.unit)]
        envelopes = [scale.trace(name, view.envelope, recording.unit)] if view.envelope else []
        notices = [self._comparison.error, self.listen.problem]
        if other:
            theirs, speeds = other.signals, rpm / other.rpm if scale.orders and rpm and other.rpm else 1.0
            waveforms.append(
                data.matched(data.waveform_trace(other.name, theirs), theirs.unit, waveforms[0], signals.unit)
            )
            spectrum = scale.trace(other.name, theirs.spectrum, theirs.unit)
            spectra.append(data.matched(spectrum, theirs.unit, spectra[0], signals.unit, speeds))
            if envelopes and other.envelope:
                envelope = scale.trace(other.name, other.envelope, theirs.recording.unit)
                envelopes.append(data.matched(envelope, theirs.recording.unit, envelopes[0], recording.unit, speeds))
            notices += data.differences(signals, rpm, other, orders=scale.orders)
        self.notice.say(" ".join(filter(None, notices)))

        stack.waveform.show_traces(waveforms)
        stack.waveform.subtitle.setText(f"{recording.duration_s:.3g} s at {hertz(recording.fs_hz)}")
        stack.waveform.region.display(view.focus.span_s, recording.duration_s, by_hand=True)
        stack.stretch.setChecked(view.focus.span_s is not None)
        band_hz = view.focus.band_hz or (diagnosis.band_hz if diagnosis else None)
        families = known_families(view.recording, diagnosis, measured=signals.rotation is not None)
        shown = data.Shown(view.item, signals, scale, shaft_hz, band_hz, families, diagnosis)
        self._draw_spectrum(shown, spectra)
        self._draw_envelope(shown, envelopes)
        stack.mark(shown)
        self._zoom_to_evidence()
        self.views.draw(shown)
        self.listen.offer_signals(signals, band_hz)
        self._show_focus()
        for plot in stack.plots:
            parts = name, "simulated" if view.item.simulated else "", other and f"with {other.name} in amber"
            plot.caption = ", ".join(filter(None, (*parts, focus_words(view.focus))))

    def _draw_spectrum(self, shown: data.Shown, traces: Sequence[Trace]) -> None:
        plot, signals, band_hz = self.stack.spectrum, shown.signals, shown.band_hz
        plot.show_spectrum(signals.spectrum, traces, shown.shaft_hz, shown.scale.orders, shown.home_hz)
        speeds = signals.speed_range_rpm
        plot.sweeps_band = not (signals.tracked and speeds)  # a resonance has no order in a run-up
        placed_hz = band_hz if plot.sweeps_band else None
        plot.region.display(placed_hz, traces[0].end, by_hand=self.state.view.focus.band_hz is not None)
        if signals.span_s and not self.state.view.focus.span_s:
            plot.subtitle.setText(f"So far, of {span_words(signals.span_s)}")
        elif signals.tracked:
            plot.subtitle.setText("Tracked by the tachometer")
        elif speeds:
            plot.subtitle.setText(f"{speeds[0]:.0f}–{speeds[1]:.0f} rpm: choose Orders")
        else:
            plot.subtitle.setText(f"Envelope band {band_words(band_hz)}" if band_hz else "")

    def _draw_envelope(self, shown: data.Shown, traces: Sequence[Trace]) -> None:
        view, plot, diagnosis = self.state.view, self.stack.envelope, shown.diagnosis
        if diagnosis and diagnosis.band_hz and view.envelope:
            home = telling_range_hz(diagnosis, traces[0].end)
            plot.show_spectrum(view.envelope, traces, shown.shaft_hz, shown.scale.orders, home)
            tracked = f", as at {diagnosis.rpm:.0f} rpm" if diagnosis.rpm and shown.signals.speed_range_rpm else ""
            plot.subtitle.setText(band_words(diagnosis.band_hz) + tracked)
        else:
            why = view.error or (diagnosis.reason if diagnosis else "No envelope spectrum yet.")
            plot.show_nothing("Looking for fault lines…" if view.busy else why)

    def _zoom_to_evidence(self) -> None:
        evidence = self._evidence
        if evidence and not self.state.view.busy:
            plot = self.stack.envelope if is_in_envelope(evidence) else self.stack.spectrum
            if plot.traces:
                plot.zoom_to(*evidence_range_hz(evidence, plot.traces[0].end))
            self.stack.open_evidence(evidence)
            self._evidence = None

    def _show_focus(self) -> None:
        view = self.state.view
        words = focus_words(view.focus)
        self.focus_bar.setVisible(bool(words))
        self.focus_words.setText(f"{'Trying' if view.trial else 'Using'} your {words}")
        self.keep_button.setVisible(view.trial and not view.error)

    def _choose_band(self, low_hz: float, high_hz: float) -> None:
        self.state.set_focus(replace(self.state.view.focus, band_hz=(float(low_hz), float(high_hz))))

    def _choose_stretch(self, start_s: float, end_s: float) -> None:
        self.state.set_focus(replace(self.state.view.focus, span_s=(float(start_s), float(end_s))))

    def _toggle_stretch(self) -> None:
        low, high = self.stack.waveform.x_range
        if self.state.view.focus.span_s is None:
            self._choose_stretch(low + (high - low) / 4, high - (high - low) / 4)
        else:
            self.state.set_focus(replace(self.state.view.focus, span_s=None))

    def _back_to_automatic(self) -> None:
        self.state.set_focus(Focus())
        if self.state.view.trial:  # the stored result had a focus too
            self.state.keep_focus()

    def _show_evidence(self, evidence: Evidence) -> None:
        self.refresh_if_outdated()
        self._evidence, self._scale_suggested = evidence, True
        diagnosis, signals = self.state.view.diagnosis, self._signals.value
        if is_in_envelope(evidence):
            self.stack.reveal(self.stack.envelope)
            if diagnosis and diagnosis.band_hz != evidence.band_hz:
                self._choose_band(*evidence.band_hz)
        else:
            self.stack.reveal(self.stack.spectrum)
            self.scale_bar.suggested["velocity"] = evidence.domain is Domain.VELOCITY
            if evidence.lines and signals and signals.smeared:
                self.scale_bar.suggested["orders"] = True
        self.invalidate()


def _opening_s(view: View) -> tuple[float, float] | None:
    """Until a long recording has its verdict, the spectrum is of its opening: all of it would hold that verdict up."""
    if view.recording and view.busy and not view.envelope and len(view.recording.samples) > LONG_SAMPLES:
        return 0.0, OPENING_SAMPLES / view.recording.fs_hz
    return None
