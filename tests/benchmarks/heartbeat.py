"""The real window, with a heartbeat on its thread."""

import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from spallscope_gui.app import open_window
from spallscope_gui.housekeeping import Housekeeper

BEAT_MS, QUIET_BEATS, LONGEST_S = 2, 3, 120
STALL_S = 0.1
ABOUT_STALLS = f"A stall is the longest gap in a {BEAT_MS} ms heartbeat on the window's thread; its target is 100 ms."


@dataclass(frozen=True)
class Wait:
    seconds: float
    stall_s: float


def least(waits):
    waits = list(waits)
    return Wait(min(wait.seconds for wait in waits), min(wait.stall_s for wait in waits))


class Driver:
    """Acts as a user would, and times each action until the window has drawn its result."""

    def __init__(self, window):
        self.window, self.state, self.housekeeper = window, window.state, Housekeeper(window)

    def wait(self, action=lambda: None, until=None):
        """Until no job is left, unless told otherwise."""
        finished = until or (lambda: self.state.worker.idle)
        beats, answers, loop = [], [], QEventLoop()
        timer = QTimer(interval=BEAT_MS, timerType=Qt.TimerType.PreciseTimer)

        def beat():
            beats.append(time.perf_counter())
            answers.append(bool(finished()))
            if answers[-QUIET_BEATS:] == [True] * QUIET_BEATS or beats[-1] - beats[0] > LONGEST_S:
                loop.quit()

        timer.timeout.connect(beat)
        timer.start()
        beats.append(time.perf_counter())
        action()
        loop.exec()
        timer.stop()
        assert answers[-1], "the window never finished"
        return Wait(beats[-1] - beats[0], max(later - earlier for earlier, later in pairwise(beats)))

    def pause(self, seconds, action=lambda: None):
        end_s = time.perf_counter() + seconds
        return self.wait(action, lambda: time.perf_counter() > end_s)

    def start_afresh(self):
        self.wait(self.window.commands.session.start_new)

    def add(self, path, until=None):
        return self.wait(lambda: self.window.commands.adder.open_paths([path]), until)

    def visit(self, title):
        return self.wait(lambda: self.window.show_tab(title))

    def train(self, *, again=False):
        """Until the model is there. The project is then diagnosed anew, which is waited for but not timed."""
        from spallscope.learning.features import remembered_rows  # here, so that a first launch finds nothing loaded

        if not again:
            remembered_rows.cache_clear()
        self.visit("Classifier")
        wait = self.wait(self.window.panel("Classifier").view.train_button.click, lambda: self.state.project.model)
        self.wait()
        return wait

    def save(self, action, path, until=None):
        """With this answer to the file dialog."""
        self.state.ask_save_path = lambda *_: path
        return self.wait(action, until)


@contextmanager
def driving(sheet):
    """The window as the application sets it up, and how long it took to show the sheet's first plots."""
    _application = QApplication.instance() or QApplication([])
    window = open_window([sheet])
    window.showNormal()
    window.resize(1366, 740)
    driver = Driver(window)
    try:
        yield driver, driver.wait()
    finally:
        window.close()
