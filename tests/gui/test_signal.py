import csv
import threading
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QImage, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from spallscope.condition import Condition
from spallscope.dsp.spectrum import amplitude_spectrum
from spallscope.findings import Focus
from spallscope.project import judging
from spallscope.project.records import Overrule
from spallscope_gui.panels.signal.tab import SignalPanel
from spallscope_gui.panels.verdict import EvidenceLink, VerdictCard
from spallscope_gui.plots.marks import Comb, Pin, Rule, Shape
from spallscope_gui.report.job import write_report
from tests.gui.driving import settle, write_bench

LEFT, PLAIN, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
NOISE = np.random.default_rng(0).standard_normal(30_000)


@pytest.fixture
def panel(qtbot, state, add):
    panel = SignalPanel(state)
    qtbot.addWidget(panel)
    panel.resize(730, 620)
    panel.show()
    state.select(add(Condition.OUTER_RACE).id)
    settle(qtbot, state)
    return panel


@pytest.fixture
def card(qtbot, state, panel):
    card = VerdictCard(state)
    qtbot.addWidget(card)
    card.show()
    return card


def place(plot, x):
    return plot.canvas.mapFromScene(plot.viewport.mapViewToScene(QPointF(x, plot.viewport.viewRect().center().y())))


def click(plot, x, modifier=PLAIN):
    QTest.mouseClick(plot.canvas.viewport(), LEFT, modifier, place(plot, x))


def drag(plot, start, end, modifier=PLAIN):
    surface, places = plot.canvas.viewport(), [place(plot, x) for x in np.linspace(start, end, 4)]
    QTest.mouseMove(surface, places[0])
    QTest.mousePress(surface, LEFT, modifier, places[0])
    for at in places[1:]:
        QTest.qWait(15)  # pyqtgraph drops moves that come faster
        kind = QEvent.Type.MouseMove
        QApplication.sendEvent(surface, QMouseEvent(kind, at, surface.mapToGlobal(at), Qt.NoButton, LEFT, modifier))
    QTest.mouseRelease(surface, LEFT, modifier, places[-1])


def choose_from(dropdown, words):
    next(action for action in dropdown.menu().actions() if action.text().startswith(words)).trigger()


def shown_text(widget):
    return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def fault_hz(state):
    return state.view.diagnosis.evidence[0].frequency_hz


def test_the_fault_is_marked_with_no_click(state, panel, card):
    envelope = panel.stack.envelope
    arrows = [mark for mark in envelope.marks if isinstance(mark, Pin) and mark.shape is Shape.ARROW]
    assert arrows[0].x == pytest.approx(fault_hz(state), rel=0.01)
    assert arrows[0].y == pytest.approx(envelope.curves[0].getData()[1].max(), rel=0.2)
    assert envelope.x_range[1] > 4 * fault_hz(state)
    assert {"Outer", "Inner", "Element", "Cage", "×3"} <= {mark.label for mark in envelope.marks}
    assert card.verdict.text() == "Outer race"
    assert state.view.diagnosis.action in shown_text(card)


def test_evidence_zooms_the_envelope_spectrum(qtbot, state, panel, card):
    card.findChild(EvidenceLink).click()
    settle(qtbot, state)
    assert 3 < panel.stack.envelope.x_range[1] / fault_hz(state) < 4.5
    assert not state.view.trial


def test_cursors_snap_step_and_set_the_speed(qtbot, state, panel):
    stack, envelope, at_hz = panel.stack, panel.stack.envelope, fault_hz(state)
    click(envelope, at_hz + 3)
    assert envelope.pinned.frequency_hz == pytest.approx(at_hz, abs=0.3)
    stack.cursor_bar.harmonics.click()
    stack.cursor_bar.sidebands.click()
    rules = {mark.label: mark.x for mark in envelope.marks if isinstance(mark, Rule)}
    assert rules["3"] == pytest.approx(3 * at_hz, abs=1)
    assert rules["+1"] - rules["-1"] == pytest.approx(2 * 1770 / 60, rel=0.02)
    stack.cursor_bar.period.click()
    assert next(mark.step for mark in stack.waveform.marks if isinstance(mark, Comb)) == pytest.approx(1 / at_hz, 0.01)
    QTest.keyClick(envelope.canvas, Qt.Key.Key_Right)
    assert envelope.pinned.frequency_hz == pytest.approx(2 * at_hz, abs=0.6)

    state.edit_setup([state.view.item], rpm=None)
    settle(qtbot, state)
    stack.spectrum.zoom_to(0, 200)
    click(stack.spectrum, 30)
    stack.cursor_bar.speed.click()
    settle(qtbot, state)
    assert state.view.item.setup.rpm == pytest.approx(1770, abs=3)
    assert state.view.diagnosis.verdict is Condition.OUTER_RACE


def test_the_evidence_follows_a_dragged_band_and_a_stretch(qtbot, state, panel, card):
    stored = state.view.diagnosis
    drag(panel.stack.spectrum, 300, 1200, SHIFT)
    settle(qtbot, state)
    drag(panel.stack.spectrum, 700, 1700)
    settle(qtbot, state)
    drag(panel.stack.waveform, 0.5, 1.5, SHIFT)
    settle(qtbot, state)
    assert state.view.diagnosis.band_hz == pytest.approx((1300, 2200), abs=40)
    assert state.view.focus.span_s == pytest.approx((0.5, 1.5), abs=0.02)
    assert "Trial" in shown_text(card)
    assert state.view.item.diagnosis == stored
    panel.keep_button.click()
    settle(qtbot, state)
    assert state.view.item.diagnosis != stored
    panel.automatic_button.click()
    settle(qtbot, state)
    assert (state.view.item.focus, state.view.item.diagnosis) == (Focus(), stored)
    assert not panel.focus_bar.isVisible()


def test_the_maps_are_drawn_and_a_kurtogram_band_is_demodulated(qtbot, state, panel):
    stack = panel.stack
    stack.waveform.zoom_to(1.0, 1.2)
    stack.show_middle(1)
    settle(qtbot, state)
    assert stack.spectrogram.x_range == pytest.approx((1.0, 1.2), abs=0.01)
    stack.show_middle(2)
    settle(qtbot, state)
    stack.kurtogram.clicked.emit(4000, 1, False)
    settle(qtbot, state)
    assert state.view.focus.band_hz == (3000, 6000)


def test_scales_and_exports_give_the_closed_form(qtbot, state, panel, add, choose, tmp_path):
    item = add(Condition.HEALTHY)
    np.save(tmp_path / "=sine.npy", np.sin(2 * np.pi * 100 * np.arange(24_000) / 12_000))
    state.select(state.add([replace(item, path=tmp_path / "=sine.npy", sha256=None)])[0].id)
    settle(qtbot, state)
    spectrum, switches = panel.stack.spectrum, panel.scale_bar.switches
    for switch, words, height in (
        ("rms", "Peak", 1),
        ("rms", "RMS", 0.7071),
        ("velocity", "Velocity", 11.04),
        ("decibels", "dB", 20.86),
        ("orders", "Orders", 20.86),
    ):
        choose_from(switches[switch], words)
        settle(qtbot, state)
        assert spectrum.peak_at(100).amplitude == pytest.approx(height, rel=1e-3)
    choose(tmp_path / "s.csv", tmp_path / "s.png")
    spectrum.export_csv()
    spectrum.export_png()
    settle(qtbot, state)
    header, *rows = csv.reader((tmp_path / "s.csv").read_text(encoding="utf-8-sig").splitlines())
    assert header == ["Order of shaft speed", "'=sine.npy (dB mm/s RMS)"]
    top = max(np.array(rows, float).tolist(), key=lambda row: row[1])
    assert top == pytest.approx([100 * 60 / state.view.diagnosis.rpm, 20.86], rel=1e-3)
    assert QImage(str(tmp_path / "s.png")).width() > 2 * spectrum.width()


def test_an_overlay_says_when_speed_or_units_differ(qtbot, state, panel, add):
    shown, other = state.view.item, add(Condition.HEALTHY)
    state.edit_setup([other], rpm=900.0, unit="m/s²")
    state.select(shown.id, [other.id])
    panel.scale_bar.offer_comparisons()
    choose_from(panel.scale_bar.compare, "Selected")
    settle(qtbot, state)
    assert "speeds differ" in panel.notice.text()
    assert panel.stack.waveform.traces[1].gain == pytest.approx(1 / 9.80665)
    state.edit_setup([other], unit="V")
    settle(qtbot, state)
    assert "units differ" in panel.notice.text()


def test_the_card_shows_an_overruling_beside_the_verdict(qtbot, state, card):
    state.edit(
        [state.view.item], "Overrule", overrule=Overrule(Condition.CAGE, "<b>axle & 7", "轴箱 3", datetime.now())
    )
    settle(qtbot, state)
    assert card.verdict.text() == "Cage"
    assert all(words in shown_text(card) for words in ("own verdict: outer race", "<b>axle & 7", "轴箱 3"))
    assert card.standing.textFormat() is Qt.TextFormat.PlainText


def test_a_missing_file_keeps_its_verdict_and_loses_its_plots(qtbot, state, panel, card):
    item = state.view.item
    state.select(None)
    item.path.unlink()
    state.select(item.id)
    settle(qtbot, state)
    assert card.verdict.text() == "Outer race"
    assert panel.empty.isVisible()
    assert not panel.stack.envelope.traces


@pytest.mark.parametrize(
    "samples",
    [np.zeros(5000), np.ones(1), np.arange(5.0), *(size * NOISE for size in (1e200, 1e30, 1e-200)), 1e9 + NOISE],
)
def test_odd_signals_are_drawn_or_explained(qtbot, state, panel, tmp_path, samples):
    np.save(tmp_path / "odd.npy", samples)
    state.select(state.add([replace(state.view.item, path=tmp_path / "odd.npy", sha256=None, result=None)])[0].id)
    for middle in (0, 1, 2):
        panel.stack.show_middle(middle)
        choose_from(panel.scale_bar.switches["decibels"], "dB" if middle else "Linear")
        settle(qtbot, state)
        for plot in panel.stack.plots:
            plot.read_out(0.0, 0.0)
        panel.grab()
    assert panel.stack.waveform.traces or panel.empty.hint.text()
    write_report(tmp_path / "odd.pdf", state.snapshot(), [state.view.item.id])
    assert (tmp_path / "odd.pdf").read_bytes().startswith(b"%PDF")


def test_mouse_and_keys_in_the_whole_window(qtbot, launch, tmp_path):
    window = launch(write_bench(tmp_path, [Condition.OUTER_RACE]))
    state, envelope = window.state, window.panel("Signal").stack.envelope
    settle(qtbot, state)
    whole, surface, at = envelope.x_range, envelope.canvas.viewport(), place(envelope, fault_hz(state))
    turn = QPoint(), QPoint(0, 240), Qt.NoButton, PLAIN, Qt.NoScrollPhase, False
    QApplication.sendEvent(surface, QWheelEvent(at, surface.mapToGlobal(at), *turn))
    assert np.ptp(envelope.x_range) < 0.8 * np.ptp(whole)
    QApplication.sendEvent(surface, QContextMenuEvent(QContextMenuEvent.Mouse, at, surface.mapToGlobal(at)))
    menu = QApplication.activePopupWidget()
    assert "Export data as CSV…" in [action.text() for action in menu.actions()]
    menu.close()
    window.activateWindow()
    envelope.canvas.setFocus()
    qtbot.waitUntil(envelope.canvas.hasFocus)
    for key, pinned in ((Qt.Key.Key_Home, False), (Qt.Key.Key_Return, True), (Qt.Key.Key_Delete, False)):
        QTest.keyClick(window.windowHandle(), key)
        assert (envelope.pinned is not None) is pinned
    assert envelope.x_range == whole
    assert len(state.project.items) == 1


def test_a_long_recording_shows_its_openings_spectrum_until_the_verdict_and_then_its_whole(
    qtbot, state, panel, add, monkeypatch
):
    monkeypatch.setattr("spallscope_gui.examiner.LONG_FILE_BYTES", 0)
    monkeypatch.setattr("spallscope_gui.panels.signal.tab.LONG_SAMPLES", 8192)
    monkeypatch.setattr("spallscope_gui.panels.signal.tab.OPENING_SAMPLES", 4096)
    drawn, examine = threading.Event(), judging.examine
    monkeypatch.setattr(judging, "examine", lambda *what, **how: drawn.wait(60) and examine(*what, **how))
    item, plot = add(Condition.INNER_RACE), panel.stack.spectrum
    state.select(item.id)
    qtbot.waitUntil(lambda: [trace.name for trace in plot.traces] == [item.name], timeout=60_000)
    opening, samples, fs_hz = plot.spectrum, state.view.recording.samples, item.setup.fs_hz
    drawn.set()
    settle(qtbot, state)
    for shown, part in ((opening, samples[:4096]), (plot.spectrum, samples)):
        assert np.array_equal(shown.amplitudes, amplitude_spectrum(part, fs_hz).amplitudes)
