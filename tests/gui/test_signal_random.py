"""An analyst who tries everything in the Signal and Trend tabs, in any order and without waiting."""

import os
import random
from datetime import datetime

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QWidget

from spallscope.condition import LABELS
from spallscope.project.records import Identity
from spallscope_gui.panels.signal import listening
from spallscope_gui.panels.signal.bars import MenuButton
from spallscope_gui.panels.signal.tab import SignalPanel
from spallscope_gui.panels.trend.tab import TrendPanel
from spallscope_gui.panels.verdict import VerdictCard
from tests.gui.driving import settle
from tests.gui.test_machine_views import add_gearbox

KEYS = [Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Plus, Qt.Key.Key_Minus, Qt.Key.Key_Return, Qt.Key.Key_Delete]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [int(os.environ.get("SPALLSCOPE_SEED", "0"))])
def test_any_order_of_actions_ends_with_the_selected_recording_drawn(qtbot, state, add, seed, monkeypatch, tmp_path):
    monkeypatch.setattr(listening, "PLAYERS", ())
    rng, window = random.Random(seed), QWidget()
    qtbot.addWidget(window)
    signal, trend, layout = SignalPanel(state), TrendPanel(state), QHBoxLayout(window)
    for panel in (signal, trend, VerdictCard(state)):
        layout.addWidget(panel)
    window.show()
    items = [
        add(condition, duration_s=0.4 * day, identity=Identity("Fan", date=datetime(2026, 3, day)))
        for day, condition in enumerate(LABELS, 1)
    ]
    items.append(add_gearbox(state, tmp_path, 15, 35))
    opens_more = [
        trend.baseline_button,
        trend.limits_button,
        *(p.menu_button for p in signal.stack.plots + trend.charts),
    ]

    def press_a_button():
        buttons = [each for each in window.findChildren(QAbstractButton) if each.isVisible() and each.isEnabled()]
        chosen = rng.choice([each for each in buttons if each not in opens_more] or [signal.stack.stretch])
        if not isinstance(chosen, MenuButton):
            return chosen.click()
        chosen.menu().aboutToShow.emit()
        actions = chosen.menu().actions()
        actions = [each for action in actions for each in (action.menu().actions() if action.menu() else [action])]
        choices = [action for action in actions if not action.text().endswith("…")]
        return choices and rng.choice(choices).trigger()

    def use_a_plot():
        plot = rng.choice(
            [plot for plot in signal.stack.plots + trend.charts if plot.canvas.isVisible()] or trend.charts
        )
        low, high = sorted(rng.uniform(*plot.x_range) for _ in range(2))
        plot.hover = plot.read_out(low, 0.0)
        plot.columns()
        rng.choice(
            [
                lambda: plot.clicked.emit(low, 0.0, rng.random() < 0.3),
                lambda: plot.sweep(low, high),
                lambda: plot.press(rng.choice(KEYS)),
            ]
        )()

    def change_the_set_up():
        change = rng.choice([{"rpm": None}, {"rpm": 1770.0}, {"unit": None}, {"unit": "mm/s"}, {"fs_hz": 8000.0}])
        state.edit_setup([rng.choice(items)], **change)

    actions = [press_a_button, use_a_plot, change_the_set_up, lambda: state.select(rng.choice(items).id)]
    for action in rng.choices(actions, [8, 8, 1, 2], k=200):
        action()
        qtbot.wait(rng.choice([0, 0, 1, 30]))
    state.select(items[-1].id)
    settle(qtbot, state)
    assert signal.stack.waveform.traces[0].name == items[-1].name
    assert len(signal.stack.waveform.traces[0].outline.values) == len(state.view.recording.samples)
