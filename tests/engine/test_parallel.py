import threading
from contextvars import copy_context

import numpy as np
import pytest

from spallscope import parallel
from spallscope.diagnosis.pipeline import diagnose
from spallscope.errors import Cancelled
from spallscope.parallel import MOST_AT_ONCE, cached, keep_to_one_core, meanwhile, side_by_side
from spallscope.simulate import Rig, simulate


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)


def on_one_core(work):
    return copy_context().run(lambda: keep_to_one_core() or work())


@pytest.mark.parametrize("count", [0, 1, 2, MOST_AT_ONCE + 1, 50])
def test_results_come_in_the_order_of_the_items(count):
    assert list(side_by_side(np.square, range(count))) == [number**2 for number in range(count)]


def test_items_run_together_but_what_each_shares_out_stays_on_its_thread():
    both = threading.Barrier(2)

    def threads_used(_):
        both.wait(timeout=60)
        return {threading.get_ident(), *side_by_side(lambda _: threading.get_ident(), range(4))}

    assert [len(each) for each in side_by_side(threads_used, range(2))] == [1, 1]


def test_work_done_meanwhile_takes_a_spare_core_only_if_there_is_one():
    def is_elsewhere():
        with meanwhile(threading.get_ident) as result:
            return result() != threading.get_ident()

    assert is_elsewhere()
    assert not on_one_core(is_elsewhere)


def test_threads_do_not_wait_for_each_other_at_a_cached_property():
    both = threading.Barrier(2)

    class Slow:
        @cached
        def turn(self):
            return both.wait(timeout=60)

    pair = [Slow(), Slow()]
    assert list(side_by_side(lambda each: each.turn, pair)) == [each.turn for each in pair]


def test_an_error_reaches_the_caller_and_ends_the_work():
    begun = []

    def work(number):
        begun.append(number)
        raise Cancelled("Cancelled.")

    with pytest.raises(Cancelled):
        list(side_by_side(work, range(100)))
    assert len(begun) <= MOST_AT_ONCE


def test_a_diagnosis_does_not_depend_on_the_number_of_cores():
    recording = simulate(Rig(faults_snr_db={"inner_race": 0}), duration_s=60)
    assert diagnose(recording) == on_one_core(lambda: diagnose(recording))
