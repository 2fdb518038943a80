import threading
import time

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QObject

from spallscope.errors import InputError
from tests.gui.driving import settle


def until_cancelled(progress):
    while True:
        progress.report(0.5, "Waiting")
        time.sleep(0.002)


def test_work_runs_in_the_background_and_is_answered_on_the_gui_thread(qtbot, state):
    threads = []
    state.worker.submit(
        "job", lambda _: threading.current_thread(), lambda own: threads.extend([own, threading.current_thread()])
    )
    settle(qtbot, state)
    assert threads[0] is not threads[1] is threading.main_thread()


def test_only_the_latest_job_of_a_key_is_answered_and_those_between_never_start(qtbot, state):
    gate, started, answers = threading.Event(), [], []

    def work(number):
        started.append(number)
        gate.wait()
        return number

    for number in range(50):
        state.worker.submit("job", lambda _, number=number: work(number), answers.append)
    gate.set()
    settle(qtbot, state)
    assert answers == [49]
    assert len(started) <= 3


def test_a_long_job_holds_up_no_other_and_can_be_cancelled(qtbot, state):
    events = []
    job = state.worker.submit("long", until_cancelled, events.append, cancelled=lambda: events.append("cancelled"))
    state.worker.submit("short", lambda _: "short", events.append)
    qtbot.waitUntil(lambda: events == ["short"] and (job.fraction, job.step) == (0.5, "Waiting"))
    state.worker.cancel("long")
    assert events == ["short", "cancelled"]
    settle(qtbot, state)
    assert events == ["short", "cancelled"]


def test_cancelling_keeps_the_parts_that_were_finished(qtbot, state):
    parts, made = [], threading.Event()

    def work(progress):
        yield from ({1: "a"}, {2: "b"})
        made.set()
        until_cancelled(progress)

    state.worker.submit("job", work, each=parts.append)
    assert made.wait(10)
    state.worker.cancel("job")
    settle(qtbot, state)
    assert parts == [{1: "a"}, {2: "b"}]


@pytest.mark.parametrize(("error", "words"), [(InputError("Too short."), "Too short."), (MemoryError(), "memory")])
def test_an_expected_failure_is_a_sentence(qtbot, state, error, words):
    def work(_):
        raise error

    with qtbot.waitSignal(state.warned) as warning:
        state.worker.submit("job", work)
    assert words in warning.args[0]


def test_an_unexpected_failure_frees_the_panel_and_is_raised(qtbot, state):
    failures = []
    with qtbot.captureExceptions() as raised:
        state.worker.submit("job", lambda _: 1 / 0, failed=failures.append)
        settle(qtbot, state)
    assert [kind for kind, *_ in raised] == [ZeroDivisionError]
    assert "unexpected" in str(failures[0])


def test_nothing_is_answered_after_its_owner_or_the_worker_has_gone(qtbot, state):
    answers, owner = [], QObject()
    state.worker.submit("owned", lambda _: 1, answers.append, owner=owner)
    owner.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    settle(qtbot, state)
    state.worker.submit("long", until_cancelled, answers.append, cancelled=lambda: answers.append("cancelled"))
    state.worker.shut_down()
    state.worker.submit("late", lambda _: 1, answers.append)
    qtbot.wait(10)
    assert answers == []
