"""Every test of the window uses the real worker, and fails if it leaves a thread or a widget behind.

pytest-qt already fails a test in which a slot raises.
"""

import gc
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from spallscope.project.project import Project
from spallscope_gui import theme
from spallscope_gui.app import open_window
from spallscope_gui.state import State
from tests.gui.driving import add_simulated, settle


@pytest.fixture(autouse=True)
def nothing_leaks(qapp):
    theme.apply(theme.Mode.LIGHT)
    before = set(QApplication.topLevelWidgets())
    gc.disable()  # as in the application: a collection on a job's thread would delete widgets there
    yield
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
    gc.enable()
    left = [widget for widget in QApplication.topLevelWidgets() if widget not in before and widget.isVisible()]
    for widget in left:
        widget.close()
    assert not left, "windows were left open"
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("spallscope-job")]


@pytest.fixture
def state(qapp, tmp_path):
    """A state with an empty project in `tmp_path`."""
    state = State()
    state.use_project(Project.create(tmp_path / "test.spallscope"))
    yield state
    state.close()
    state.deleteLater()


@pytest.fixture
def add(state, tmp_path):
    """`add(Condition.OUTER_RACE, number=0, **item_fields)` puts a simulated recording into the project."""
    return lambda *args, **kwargs: add_simulated(state, tmp_path, *args, **kwargs)


@pytest.fixture
def launch(qtbot):
    """`launch(*paths)` opens the whole window as the command does, and waits until it has settled."""
    windows = []

    def launch(*paths):
        window = open_window(paths)
        windows.append(window)
        window.activateWindow()
        settle(qtbot, window.state)
        return window

    yield launch
    for window in windows:
        window.close()
        window.deleteLater()


@pytest.fixture
def choose(monkeypatch):
    """`choose(*paths)` is the user's answer in the system's file dialogs, one path for each."""
    answers = []

    def answer(*_):
        return str(answers.pop(0)) if answers else ""

    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([name] if (name := answer()) else [], ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (answer(), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", answer)
    return lambda *paths: answers.extend(paths)
