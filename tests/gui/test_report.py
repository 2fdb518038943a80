import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import datetime
from functools import partial

import pytest
from PySide6.QtGui import QImage

from spallscope import diagnose, load
from spallscope.condition import Condition, Fault
from spallscope.errors import Cancelled, StorageError
from spallscope.findings import Domain, Evidence, Finding, Grade, Line, Method, StateOpinion, Status
from spallscope.messages import verbatim
from spallscope.progress import Progress
from spallscope.project.history import history_of
from spallscope.project.records import Identity, Limit, Observation, Overrule, Point, Repair, ReportDetails
from spallscope_gui.plots.numbers import figure
from spallscope_gui.report.dialog import ReportDialog
from spallscope_gui.report.job import write_report
from spallscope_gui.report.subjects import telling_reading
from spallscope_gui.report.typesetting import Text
from tests.gui.driving import settle

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is needed to read the report")


def pages_of(path):
    text = subprocess.check_output(["pdftotext", "-raw", "-enc", "UTF-8", path, "-"]).decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


@pytest.fixture
def report(qtbot, state, tmp_path):
    def report(items=None, **options):
        ids, path = [item.id for item in items or state.project.items.values()], tmp_path / "report.pdf"
        work = partial(write_report, path, state.snapshot(), ids, **options)
        state.worker.submit("report", lambda progress: work(progress=progress))
        settle(qtbot, state)
        return pages_of(path)

    return report


def at(machine, point="Drive end", day=1, **more):
    return Identity(machine, point, date=datetime(2026, 3, day), **more)


def test_the_first_page_has_every_machine_worst_first_and_only_trouble_gets_a_page(qtbot, state, add, report):
    confirmed = Overrule(Condition.HEALTHY, "stripped", "Li", datetime(2026, 3, 1))
    sound = add(Condition.HEALTHY, identity=at("Blower"), overrule=confirmed)
    item = add(Condition.INNER_RACE, identity=at("<b>axle & 7", "=1+1", serial="Łódź 3"), simulated=True)
    add(Condition.HEALTHY, 1, identity=at("<b>axle & 7", "Far end"))
    state.diagnose(state.project.items.values())
    settle(qtbot, state)
    summary, faulty = report()
    assert summary.index("<b>axle & 7") < summary.index("Blower")
    for row in state.project.overview():
        assert all(words in summary for words in (row.status.words, *row.finding_words.split(": "), row.action))
    assert all(words in summary for words in ("SIMULATED", "Signature", "mm/s", "page 1 of 2"))
    standing = state.project.standing(item)
    assert all(words in faulty for words in ("=1+1", "Łódź 3", "Far end", "SIMULATED", item.sha256, standing.action))
    assert all(words in faulty for words in (standing.headline, "Envelope spectrum", "×2", "1770 rpm"))
    assert len(report(everything=True)) == 4
    (alone,) = report([sound])
    assert "Confirmed by Li on 2026-03-01: stripped" in alone
    assert "Velocity spectrum" in alone
    assert "SIMULATED" not in alone


def test_a_point_is_reported_as_it_stood_with_its_trend_and_its_repair(state, add, report):
    conditions = Condition.HEALTHY, Condition.HEALTHY, Condition.OUTER_RACE, Condition.HEALTHY
    items = [add(condition, day, identity=at("Fan", day=day)) for day, condition in enumerate(conditions, 1)]
    state.set_repairs(("Fan", "Drive end"), [Repair(datetime(2026, 3, 3, 12), "new bearing", "Li")])
    (then,), (now,) = report(items[:3]), report()
    assert all(words in then for words in ("Outer race", "Trend of", "2026-03-03"))
    assert "new bearing" not in then
    assert all(words in now for words in ("new bearing", "Before", "After", "Trend of", "2026-03-04"))
    assert "Outer race" not in now


def test_each_unit_tested_on_one_bench_is_reported(add, report):
    add(Condition.OUTER_RACE, identity=at("Bench", day=1, serial="W-17"))
    add(Condition.HEALTHY, identity=at("Bench", day=2, serial="W-18"))
    summary, faulty = report()
    assert summary.index("W-17") < summary.index("W-18")
    assert "W-17" in faulty


def test_units_of_one_day_are_all_reported(add, report):
    add(Condition.OUTER_RACE, identity=at("Bench", serial="W-17"))
    add(Condition.HEALTHY, identity=at("Bench", serial="W-18"))
    summary, _ = report()
    assert all(words in summary for words in ("W-17", "W-18"))
    assert "no result" not in summary


def test_of_one_days_readings_the_plots_are_of_the_one_that_is_reported(qtbot, state, add):
    items = [add(Condition.OUTER_RACE, number, identity=at("Fan")) for number in range(3)]
    state.diagnose(items)
    settle(qtbot, state)
    reported = set()
    for order in (items, items[::-1]):  # so that the worst is not the last in both
        readings = [replace(state.project.items[item.id], id=place) for place, item in enumerate(order)]
        history = history_of(Point("Fan", ""), readings)
        assert telling_reading(history) is history.latest
        reported.add(history.latest is history.readings[-1])
    assert False in reported


def test_damage_that_the_latest_reading_does_not_show_has_the_levels_of_the_last_that_did(state, add, report):
    damaged = add(Condition.OUTER_RACE, 1, identity=at("Fan", day=1))
    add(Condition.HEALTHY, 2, identity=at("Fan", day=2))
    (page,) = report()
    assert damaged.path.name in page
    assert figure(diagnose(load(damaged.entry)).severity.kurtosis) in page


@pytest.mark.parametrize(("value", "printed"), [(9.996, "10.0"), (0.09996, "0.100"), (9.994, "9.99")])
def test_a_figure_that_rounds_into_the_next_decade_gains_no_digit(value, printed):
    assert figure(value) == printed


def test_a_report_on_one_recording_is_on_that_one(qtbot, state, add, report):
    items = [add(each, identity=at("Bench", serial=str(each))) for each in (Condition.OUTER_RACE, Condition.HEALTHY)]
    state.diagnose(items)
    settle(qtbot, state)
    (page,) = report(items[1:])
    assert items[1].sha256 in page
    assert "Outer race" not in page


def test_a_limit_of_the_user_s_sets_status_and_action_and_only_true_dates_are_printed(state, add, report):
    item, undated = add(Condition.HEALTHY, identity=at("Fan")), add(Condition.HEALTHY, 1)
    state.set_limit(item.identity.point_key, "kurtosis", Limit(None, 1.5))
    summary, over = report()
    assert "1 Alarm, 1 OK" in summary
    assert f"{undated.recorded_at:%Y-%m-%d %H:%M}" not in summary
    assert all(words in over for words in ("Alarm", "Kurtosis", "1.5"))
    assert "Keep it in service" not in over


def test_a_result_is_printed_only_for_the_bytes_that_it_was_made_from(qtbot, state, add, report):
    gone, overwritten, broken = add(Condition.OUTER_RACE), add(Condition.HEALTHY), add(Condition.HEALTHY, 1)
    state.diagnose([gone, overwritten])
    settle(qtbot, state)
    before = overwritten.path.stat()
    overwritten.path.write_bytes(gone.path.read_bytes())
    os.utime(overwritten.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    gone.path.unlink()
    broken.path.write_bytes(b"\x93NUMPY")
    summary, *pages = report(everything=True)
    assert all(words in summary for words in ("File missing", "File overwritten", "No result"))
    (old,) = (page for page in pages if overwritten.sha256 in page)
    assert "No plots" in old
    faulty = [page for page in pages if gone.sha256 in page]
    assert all("Outer race" in page for page in faulty)
    assert sorted("No plots" in page for page in faulty) == [False, True]


def test_a_finding_s_check_its_spectrum_and_the_learnt_state_are_printed(qtbot, state, add, report):
    item = add(Condition.HEALTHY)
    state.diagnose([item])
    settle(qtbot, state)
    result = state.project.items[item.id].result
    evidence = Evidence(Fault.UNBALANCE, 29.5, 2, (10, 1000), (Line(29.5, 30, 1),), verbatim(""), Domain.VELOCITY)
    finding = Finding(Fault.UNBALANCE, "rotor", Grade.SEVERE, verbatim("Cause 1."), verbatim("check 2."), evidence)
    states = (StateOpinion(Method.GATH_GEVA, "<chipped> pinion", "Detail 3."),)
    diagnosis = replace(result.diagnosis, status=Status.ALARM, findings=(finding,), states=states)
    state.project.record([Observation(item.id, item.on_disk, replace(result, diagnosis=diagnosis), item.path)])
    (page,) = report()
    for words in ("Alarm", "rotor", "Cause 1.", "check 2.", "Velocity spectrum", "<chipped> pinion", "Detail 3."):
        assert words in page


def test_long_texts_run_on_and_are_never_cut(state, add, report):
    lines = [f"Remark {number}." for number in range(180)]
    state.set_report(ReportDetails(conclusion="\n".join(lines[:90])))
    add(Condition.HEALTHY, notes="\n".join(lines[90:]))
    text = " ".join(report())
    assert all(line in text for line in lines)
    assert "Envelope spectrum" in text


@pytest.mark.parametrize("width", [70, 100, 150, 400])
def test_a_name_breaks_only_at_its_joints(qapp, width):
    name = "north_hall/cooling_tower_fan_2026-03-23.npz · channel 1"
    lines = Text(name).lines(width)
    assert all(Text(line).width() <= width + 1 for line in lines)
    assert re.findall(r"[^\W_]+", " ".join(lines)) == re.findall(r"[^\W_]+", name)


def test_the_dialog_s_words_and_logo_are_printed_and_kept(qtbot, state, add, choose, tmp_path):
    logo = QImage(2000, 500, QImage.Format.Format_RGB32)
    logo.fill(0x2060C0)
    logo.save(str(tmp_path / "logo.png"))
    (tmp_path / "text.png").write_text("no picture")
    dialog = ReportDialog(state, [add(Condition.HEALTHY)], None)
    dialog.open()
    choose(tmp_path / "text.png", tmp_path / "logo.png", tmp_path / "sent.pdf")
    for readable in (False, True):
        dialog.logo_button.click()
        settle(qtbot, state)
        assert dialog.error.isHidden() is readable
    dialog.title.setText("March <round>")
    dialog.customer.setText("Mills & Sons")
    dialog.conclusion.setPlainText("All is well.")
    dialog.accept_button.click()
    settle(qtbot, state)
    (page,) = pages_of(tmp_path / "sent.pdf")
    assert all(words in page for words in ("March <round>", "Mills & Sons", "All is well."))
    assert b"/Subtype /Image" in (tmp_path / "sent.pdf").read_bytes()
    assert state.project.report.customer == "Mills & Sons"
    assert QImage.fromData(state.project.report.logo).width() == 900


def test_cancelling_or_failing_leaves_the_old_report(state, add, tmp_path):
    ids, path = [add(Condition.OUTER_RACE, number).id for number in range(2)], tmp_path / "report.pdf"
    path.write_text("old")
    seen = [0.0]
    with pytest.raises(Cancelled):
        progress = Progress(lambda fraction, _: seen.append(fraction), lambda: seen[-1] > 0.3)
        write_report(path, state.snapshot(), ids, progress=progress)
    assert path.read_text() == "old"
    with pytest.raises(StorageError, match="Cannot write"):
        write_report(tmp_path / "absent" / "report.pdf", state.snapshot(), ids[:1])


@pytest.mark.parametrize(("options", "count"), [([], 2), (["--every-point"], 3)])
def test_the_command_needs_no_display(qtbot, state, add, tmp_path, options, count):
    add(Condition.OUTER_RACE)
    add(Condition.HEALTHY)
    settle(qtbot, state)
    bare = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}
    call = "import sys; from spallscope_gui.app import main; sys.exit(main())"
    arguments = ["--report", tmp_path / "r.pdf", *options, state.project.path]
    subprocess.run([sys.executable, "-c", call, *arguments], env=bare, check=True)
    pages = pages_of(tmp_path / "r.pdf")
    assert len(pages) == count
    assert "Outer race" in pages[1]
