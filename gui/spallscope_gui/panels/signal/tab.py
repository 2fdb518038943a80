"""The Signal tab: keeps the plots in step with the recording on show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QStackedLayout, QVBoxLayout, QWidget

from spallscope.errors import SpallscopeError
from spallscope.findings import Evidence, Focus
from spallscope.progress import Progress
from spallscope_gui import theme
from spallscope_gui.panels.panel import Panel
from spallscope_gui.panels.signal import data
from spallscope_gui.panels.signal.bars import ScaleBar
from spallscope_gui.panels.signal.stack import PlotStack
from spallscope_gui.plots.fault_lines import telling_range_hz
from spallscope_gui.plots.numbers import band_words, hertz
from spallscope_gui.plots.signals import Signals, is_acceleration, prepare
from spallscope_gui.widgets import ElidedLabel, EmptyState, InlineError, button
from spallscope_gui.wording import focus_words

if TYPE_CHECKING:
    from spallscope_gui.state import State

_ZOOM_SETTLES_MS = 150


class Request:
    """One background result, asked for again only when what it depends on changes."""

    def __init__(self, panel: Panel, activity: str) -> None:
        self._panel, self._activity = panel, activity
        self._inputs: object = None
        self.value: Any = None
        self.error = ""

    def ask(self, inputs: object, work: Callable[[Progress], object]) -> None:
        if inputs != self._inputs:
            self._inputs, self.error = inputs, ""
            self._panel.state.worker.submit(
                self._activity,
                work,
                self._done,
                failed=self._failed,
                cancelled=self._failed,
                activity=self._activity,
                owner=self._panel,
            )

    def drop(self) -> None:
        self._panel.state.worker.cancel(self._activity)
        self._inputs, self.value, self.error = None, None, ""

    def _done(self, value: object) -> None:
        self.value = value
        self._panel.invalidate()

    def _failed(self, error: SpallscopeError | None = None) -> None:
        self.error = str(error or "Drawing was cancelled.")
        self._done(None)


class SignalPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._item_id: int | None = None
        self._evidence: Evidence | None = None
        self._signals, self._comparison = Request(self, "Drawing the signal"), Request(self, "Reading the overlay")
        self._spectrogram, self._kurtogram = (
            Request(self, "Drawing the spectrogram"),
            Request(self, "Drawing the kurtogram"),
        )
        self.scale_bar, self.stack = ScaleBar(state), PlotStack(state)
        self.again_button = button("Draw it", self._draw_again)
        self.notice, self.empty = InlineError("notice"), EmptyState(action=self.again_button)
        self._lay_out()

        stack = self.stack
        self._zoom_settled = QTimer(self, singleShot=True, interval=_ZOOM_SETTLES_MS)
        stack.waveform.viewport.sigXRangeChanged.connect(self._waveform_zoomed)
        stack.spectrum.region.chosen.connect(self._choose_band)
        stack.kurtogram.band_chosen.connect(self._choose_band)
        stack.waveform.region.chosen.connect(self._choose_stretch)
        stack.stretch_toggled.connect(self._toggle_stretch)
        state.evidence_shown.connect(self._show_evidence)
        state.items_changed.connect(self._check_overlay)
        state.project_changed.connect(self._forget)
        self.follow(state.view_changed, theme.changed, self.scale_bar.changed, stack.middle_changed)
        self.follow(self._zoom_settled.timeout)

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
        self._page = QWidget()
        column = QVBoxLayout(self._page)
        column.setContentsMargins(8, 4, 8, 4)
        column.setSpacing(3)
        for widget in (self.scale_bar, self.notice, self.stack, self.focus_bar, self.stack.cursor_bar):
            column.addWidget(widget, widget is self.stack)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._page)

    def _check_overlay(self) -> None:
        """The overlaid recording may have been edited or removed."""
        if self.scale_bar.compared_id is not None:
            self.invalidate()

    def _forget(self) -> None:
        self._item_id = self.scale_bar.compared_id = None

    def refresh(self) -> None:
        view = self.state.view
        if (item_id := view.item.id if view.item else None) != self._item_id:
            self._item_id, self._evidence = item_id, None
            self._clear()
            self.stack.start_afresh()
        if view.item is None or view.recording is None:
            self._show_why_not()
            return
        recording, span_s, velocity = view.recording, view.focus.span_s, self.scale_bar.scale.velocity
        earlier = self._signals.value
        self._signals.ask((recording, velocity, span_s), partial(prepare, recording, velocity, span_s, earlier))
        self._ask_comparison()
        if self._signals.error:
            self._say("No plots", self._signals.error)
        elif self._signals.value:
            self._pages.setCurrentWidget(self._page)
            self._draw(self._signals.value)

    def _clear(self) -> None:
        """No plot of one recording may stand beside the verdict on another."""
        for request in (self._signals, self._spectrogram, self._kurtogram):
            request.drop()
        for plot in (self.stack.waveform, self.stack.spectrum, self.stack.envelope):
            plot.show_nothing()
        self.stack.spectrogram.clear()
        self.stack.kurtogram.clear()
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
        velocity, band_hz = self.scale_bar.scale.velocity, diagnosis.band_hz if diagnosis else None
        work = partial(data.compare, self.state.project.task(other), velocity, band_hz)
        self._comparison.ask((other.entry, other.on_disk, velocity, band_hz), work)

    def _draw(self, signals: Signals) -> None:
        view, stack, recording = self.state.view, self.stack, signals.recording
        assert view.item is not None
        diagnosis, name, other = view.diagnosis, view.item.name, self._comparison.value
        rpm = diagnosis.rpm if diagnosis else recording.rpm
        shaft_hz = rpm / 60 if rpm else None
        can_integrate = is_acceleration(recording)
        scale = self.scale_bar.display(has_speed=bool(rpm), can_integrate=can_integrate, overlay=other and other.name)
        waveforms, spectra = [data.waveform_trace(name, signals)], [scale.trace(name, signals.spectrum, signals.unit)]
        envelopes = [scale.trace(name, view.envelope, recording.unit)] if view.envelope else []
        notices = [self._comparison.error]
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
        top_hz = spectra[0].end
        home = 0.0, min(top_hz, 1000) if signals.velocity else top_hz
        stack.spectrum.show_spectrum(signals.spectrum, spectra, shaft_hz, scale.orders, home)
        band_hz = view.focus.band_hz or (diagnosis.band_hz if diagnosis else None)
        stack.spectrum.region.display(band_hz, top_hz, by_hand=view.focus.band_hz is not None)
        stack.spectrum.subtitle.setText(f"Demodulating {band_words(band_hz)}" if band_hz else "")
        if diagnosis and diagnosis.band_hz and view.envelope:
            home = telling_range_hz(diagnosis, envelopes[0].end)
            stack.envelope.show_spectrum(view.envelope, envelopes, shaft_hz, scale.orders, home)
            stack.envelope.subtitle.setText(band_words(diagnosis.band_hz))
            if self._evidence and not view.busy:
                stack.envelope.zoom_to(*telling_range_hz(diagnosis, envelopes[0].end, self._evidence))
                self._evidence = None
        else:
            why = view.error or (diagnosis.reason if diagnosis else "No envelope spectrum yet.")
            stack.envelope.show_nothing("Looking for fault lines…" if view.busy else why)
        stack.mark(diagnosis)
        self._draw_map(signals, scale, shaft_hz, band_hz)
        self._show_focus()
        for plot in stack.plots:
            parts = name, "simulated" if view.item.simulated else "", other and f"with {other.name} in amber"
            plot.caption = ", ".join(filter(None, (*parts, focus_words(view.focus))))

    def _draw_map(self, signals: Signals, scale: data.Scale, shaft_hz: float | None, band_hz: Any) -> None:
        """Only the one on show is worked out. The spectrogram covers what the waveform shows."""
        stack = self.stack
        if stack.middle.currentWidget() is stack.spectrogram:
            span_s = stack.waveform.x_range
            self._spectrogram.ask((signals, span_s), partial(data.spectrogram_of, signals, span_s))
            if self._spectrogram.value:
                (result, start_s), unit = self._spectrogram.value, scale.unit_words(signals.unit)
                orders_of = shaft_hz if scale.orders else None
                stack.spectrogram.show_map(
                    result, start_s, scale.gain, unit, decibels=scale.decibels, shaft_hz=orders_of
                )
            stack.spectrogram.say(self._spectrogram.error)
        elif stack.middle.currentWidget() is stack.kurtogram:
            self._kurtogram.ask((signals.recording, signals.span_s), partial(data.kurtogram_of, signals))
            if self._kurtogram.value:
                stack.kurtogram.show_map(self._kurtogram.value, band_hz)
            stack.kurtogram.say(self._kurtogram.error)

    def _waveform_zoomed(self) -> None:
        if self.stack.middle.currentWidget() is self.stack.spectrogram:
            self._zoom_settled.start()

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
        self._evidence, self.stack.opened = evidence, {evidence.fault}
        self.stack.envelope.show()
        diagnosis = self.state.view.diagnosis
        if diagnosis and diagnosis.band_hz != evidence.band_hz:
            self._choose_band(*evidence.band_hz)
        self.invalidate()
