import os
import shutil
import subprocess
import sys
from datetime import datetime

import numpy as np
import pytest

from spallscope.condition import Condition
from spallscope.errors import Cancelled, StorageError
from spallscope.progress import SILENT, Progress
from spallscope.project.records import Identity, Overrule
from spallscope_gui import jobs
from spallscope_gui.report.pdf import write_report
from tests.gui.driving import settle

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is needed to read the report")


def pages_of(path):
    text = subprocess.run(["pdftotext", "-enc", "UTF-8", path, "-"], capture_output=True, check=True).stdout.decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


@pytest.fixture
def report(qtbot, state, tmp_path):
    def report():
        tasks, path = state.tasks(state.project.items), tmp_path / "report.pdf"
        state.worker.submit("report", lambda progress: jobs.write_report(path, tasks, "Depot", progress))
        settle(qtbot, state)
        return pages_of(path)

    return report


def test_a_batch_has_a_summary_and_a_page_each_worst_first(add, report):
    add(Condition.HEALTHY, overrule=Overrule(Condition.HEALTHY, "stripped", "Li", datetime(2026, 3, 1)))
    item = add(
        Condition.INNER_RACE, identity=Identity("<b>axle & 7", "=1+1", "Łódź 3", "left", "A. N."), simulated=True
    )
    summary, faulty, healthy = report()
    assert "2 recordings: 1 inner race, 1 healthy" in summary
    for words in ("<b>axle & 7", "=1+1", "Łódź 3", "SIMULATED", "Inner race", "Signature"):
        assert words in summary
        assert words in faulty
    assert all(words in faulty for words in (item.sha256, "Action:", "mm/s", "Envelope spectrum", "×2", "1770 rpm"))
    assert "Confirmed by Li on 2026-03-01: stripped" in healthy
    assert "SIMULATED" not in healthy


def test_missing_changed_and_unreadable_files_stay_readable(qtbot, state, add, report):
    gone, changed, broken = add(Condition.OUTER_RACE), add(Condition.HEALTHY), add(Condition.HEALTHY, 1)
    state.diagnose([gone, changed])
    settle(qtbot, state)
    gone.path.unlink()
    np.save(changed.path, np.load(changed.path)[:-9])
    broken.path.write_bytes(b"\x93NUMPY")
    summary, first, second, third = report()
    assert "file missing" in summary
    assert all(words in first for words in ("Outer race", "No plots", gone.sha256))
    assert "has changed" in second
    assert changed.sha256 not in second
    assert "No verdict" in third


def test_long_notes_run_on_and_are_never_cut(add, report):
    add(Condition.HEALTHY, notes="\n".join(f"Remark {number}." for number in range(90)))
    text = " ".join(report())
    assert all(f"Remark {number}." in text for number in range(90))
    assert "Envelope spectrum" in text


def test_cancelling_or_failing_leaves_the_old_report(state, add, tmp_path):
    tasks, path = state.tasks([add(Condition.HEALTHY).id]) * 3, tmp_path / "report.pdf"
    path.write_text("old")
    seen = [0.0]
    with pytest.raises(Cancelled):
        progress = Progress(lambda fraction, _: seen.append(fraction), lambda: seen[-1] > 0.3)
        write_report(path, tasks, title="Depot", progress=progress)
    assert path.read_text() == "old"
    with pytest.raises(StorageError, match="Cannot write"):
        write_report(tmp_path / "absent" / "report.pdf", tasks[:1], title="Depot", progress=SILENT)


def test_the_command_needs_no_display(state, add, tmp_path):
    add(Condition.OUTER_RACE)
    bare = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}
    call = "import sys; from spallscope_gui.app import main; sys.exit(main())"
    subprocess.run(
        [sys.executable, "-c", call, "--report", tmp_path / "r.pdf", state.project.path], env=bare, check=True
    )
    (page,) = pages_of(tmp_path / "r.pdf")
    assert "Outer race" in page
