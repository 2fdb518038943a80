import operator

import pytest

from spallscope.demo import write_demo
from spallscope.diagnosis import batch
from spallscope.diagnosis.deputies import Deputies
from spallscope.errors import ReadError
from spallscope.learning.examples import load_examples
from spallscope.learning.training import train
from spallscope.progress import SILENT
from spallscope.readers.sheet import sheet_entries
from spallscope.recording import Entry


@pytest.fixture
def hired():
    def hire(work):
        deputies = Deputies(work)
        deputies.hire(1)
        all_hired.append(deputies)
        assert deputies._idle[0].poll(60)
        return deputies

    all_hired = []
    yield hire
    for deputies in all_hired:
        deputies.dismiss()
        assert not any(process.is_alive() for process in deputies._hired)


def test_a_deputy_gives_the_same_outcomes_with_a_model_and_with_errors(hired, tmp_path):
    entries = sheet_entries(write_demo(tmp_path))
    model = train(load_examples(entries[:2], SILENT))
    deputies = hired(batch._diagnose_file)
    for entry in (entries[4], entries[7]):
        arguments = entry.path, [(3, entry)], model
        assert deputies.call(arguments, SILENT) == batch._diagnose_file(*arguments, SILENT)
    gone = tmp_path / "gone.npy"
    (outcome,) = deputies.call((gone, [(0, Entry(gone))], None), SILENT)
    assert isinstance(outcome.error, ReadError)
    assert len(deputies._idle) == 1  # so it has not died and left the work to this process


def test_the_work_of_a_dead_deputy_is_done_all_the_same(hired):
    deputies = hired(operator.is_)
    deputies._hired[0].kill()
    assert deputies.call((SILENT,), SILENT) is True  # only here is it the very same object


def test_a_deputy_ends_when_its_parent_is_gone(hired):
    deputies = hired(operator.is_)
    deputies._idle.pop().close()
    deputies._hired[0].join(60)
    assert deputies._hired[0].exitcode == 0
