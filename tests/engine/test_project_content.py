"""Results, labels and overrulings belong to a file's content, whatever happens to the file."""

import csv
import json
import os
from dataclasses import replace
from datetime import datetime
from functools import partial

import pytest

from spallscope.cli.main import main
from spallscope.condition import BearingLabel, Condition
from spallscope.diagnosis import attempt
from spallscope.project.export import write_results_csv
from spallscope.project.intake import fingerprinted, new_item
from spallscope.project.judging import bring_up_to_date, diagnose_tasks
from spallscope.project.project import Project
from spallscope.project.queue import DiagnosisQueue
from spallscope.project.records import Fingerprint, Identity, Item, Overrule
from spallscope.project.tracking import check_files, find_moved
from spallscope.project.watching import QUIET_S, FolderWatch
from tests.engine.test_project_work import record

HEALTHY, FAULTY = Condition.HEALTHY, Condition.OUTER_RACE


def diagnosed(folder, condition, names=("ch1.wav",)):
    items = [fingerprinted(new_item(record(folder / name, condition))) for name in names]
    project = Project.create(folder / "day.spallscope")
    bring_up_to_date(project, [item.id for item in project.add(items)])
    return project


def verdicts(project):
    return [(item.verdict, item.missing) for item in project.items.values()]


@pytest.mark.parametrize(("first", "second"), [(HEALTHY, FAULTY), (FAULTY, HEALTHY)])
def test_a_watched_file_that_is_overwritten_is_a_new_reading(tmp_path, first, second):
    with diagnosed(tmp_path, first) as project:
        said = {"overrule": Overrule(first, "", "", datetime.now()), "label": BearingLabel(first), "notes": "seen"}
        project.edit("", [1], lambda item: replace(item, identity=Identity("Bench", "Left", "S1"), **said))
        old = project.items[1]
        poll = partial(FolderWatch(tmp_path, {old.path: old.on_disk}).poll, project)
        os.utime(old.path, (5, 5))
        assert poll(0) == poll(QUIET_S) == []
        record(old.path, second)
        poll(10)
        (new,) = project.add(poll(10 + QUIET_S))
        assert (new.setup, new.identity) == (old.setup, Identity("Bench", "Left"))
        assert (new.overrule, new.label, new.notes) == (None, None, "")
        bring_up_to_date(project, project.items)
        assert verdicts(project) == [(first, True), (second, False)]
        assert replace(project.items[1], on_disk=old.on_disk) == old
        assert project.standing(new).verdict is second


def test_an_export_checks_content_even_where_size_and_times_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("spallscope.project.tracking.stamp_of", lambda path: (1, 2, 3))
    with diagnosed(tmp_path, HEALTHY) as project:
        project.edit("", [1], lambda item: replace(item, label=BearingLabel.HEALTHY))
        record(tmp_path / "ch1.wav", FAULTY)
        assert check_files([project.items[1]]) == []
        write_results_csv(tmp_path / "out.csv", project.snapshot(), [1])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        old, new = csv.DictReader(file)
    assert (old["verdict"], old["status"], old["file_state"], old["findings"]) == ("healthy", "ok", "overwritten", "")
    assert (new["verdict"], new["file_state"], new["label"], old["label"]) == ("outer_race", "", "", "")
    assert new["status"] in ("watch", "alarm")
    assert new["findings"].lower().startswith("outer race")


@pytest.mark.parametrize("names", [["a.wav"], ["a.wav", "b.wav"]])
def test_a_file_overwritten_just_as_it_is_read_gives_no_result_to_the_old_content(tmp_path, monkeypatch, names):
    project = Project(None)
    items = project.add([fingerprinted(new_item(record(tmp_path / name, HEALTHY))) for name in names])
    read_file = attempt.read_file
    monkeypatch.setattr(attempt, "read_file", lambda path, *rest: read_file(record(path, FAULTY).path, *rest))
    seen = list(diagnose_tasks([project.task(item) for item in items]))
    assert [each.result for each in seen] == [None] * len(names)
    assert len(project.record(seen)) == len(project.items) == len(names)  # nothing was known of the old content


def test_a_removed_reading_stays_away_and_old_content_comes_back_to_its_own(tmp_path):
    with diagnosed(tmp_path, HEALTHY) as project:
        path, kept = project.items[1].path, project.items[1].path.read_bytes()
        record(path, FAULTY)
        project.remove(bring_up_to_date(project, [1])[1:])
        os.utime(path, (5, 5))
        assert bring_up_to_date(project, [1]) == [1]
        (tmp_path / "archived.bin").write_bytes(kept)
        assert find_moved([project.items[1]], tmp_path)[1][0].name == "archived.bin"
        path.write_bytes(kept)
        bring_up_to_date(project, [1])
        assert verdicts(project) == [(HEALTHY, False)]


def test_redo_puts_no_label_on_content_that_came_meanwhile(tmp_path):
    project = Project(None)
    (item,) = project.add([Item(0, tmp_path / "a.wav").holding(Fingerprint("a", 1, 1))])
    project.edit("", [1], lambda item: replace(item, label=BearingLabel.HEALTHY))
    project.undo()
    item.path.write_bytes(b"other")
    project.record(check_files([item]))
    project.redo()
    assert [(item.label, item.missing) for item in project.items.values()] == [(None, False)]


def test_a_moved_project_matches_files_by_content(tmp_path):
    diagnosed(tmp_path / "mon", FAULTY).close()
    record(tmp_path / "tue" / "ch1.wav", HEALTHY)
    with Project((tmp_path / "mon" / "day.spallscope").rename(tmp_path / "tue" / "day.spallscope")) as project:
        bring_up_to_date(project, [1])
        assert (verdicts(project), project.items[1].path.parent.name) == ([(FAULTY, False)], "mon")


def test_the_command_line_gives_an_overwritten_files_old_and_new_results(tmp_path, capsys):
    diagnosed(tmp_path, FAULTY).close()
    record(tmp_path / "ch1.wav", HEALTHY)
    assert main(["diagnose", "--project", str(tmp_path / "day.spallscope"), "--json"]) == 0
    printed = capsys.readouterr()
    assert [each["verdict"] for each in json.loads(printed.out)] == [FAULTY, HEALTHY]
    assert "overwritten" in printed.err


def test_a_sheets_correction_to_the_inner_ring_is_applied(tmp_path):
    record(tmp_path / "a.wav")
    for ring, expected in (("outer", True), ("inner", False), ("", False)):
        (tmp_path / "sheet.csv").write_text(f"file,rpm,turning_ring\na.wav,1770,{ring}\n")
        main(["diagnose", "--sheet", str(tmp_path / "sheet.csv"), "--project", str(tmp_path / "a.spallscope")])
        with Project(tmp_path / "a.spallscope") as project:
            assert [item.result.basis.setup.outer_ring_turns for item in project.items.values()] == [expected]


def test_the_queue_keeps_a_files_channels_until_the_one_in_hand_is_done(tmp_path):
    for name in ("a.wav", "b.wav"):
        (tmp_path / name).write_bytes(b"RIFF")
    project = Project(None)
    items = project.add(
        [fingerprinted(Item(0, tmp_path / f"{name}.wav", channel)) for name, channel in ("a1", "a2", "b1")]
    )
    queue = DiagnosisQueue(project)

    def run():
        tasks = queue.take().tasks(project)
        queue.note_started(task.item.id for task in tasks)
        project.record(diagnose_tasks(tasks))
        return [task.item.id for task in tasks]

    queue.hand_over(items[0])
    queue.add(project.items)
    assert (run(), queue.finish()) == ([3], None)
    assert queue.hand_over(None)
    assert (run(), queue.finish().without_verdict) == ([1, 2], 3)
    queue.hand_over(items[0])
    queue.add(project.items)
    queue.drop_hand()
    queue.hand_over(None)
    assert run() == [3]
