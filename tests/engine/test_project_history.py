"""Standings, histories, the outlook and the overview, from hand-made diagnoses."""

import json
import math
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from spallscope.cli.main import main
from spallscope.condition import Condition, Fault
from spallscope.diagnosis.status import status_and_action
from spallscope.findings import Diagnosis, Finding, Grade, Severity, Status
from spallscope.messages import verbatim
from spallscope.project.history import history_of
from spallscope.project.limits import ACCELERATION, Origin
from spallscope.project.outlook import outlook
from spallscope.project.overview import Change
from spallscope.project.project import Project
from spallscope.project.records import (
    Fingerprint,
    Identity,
    Item,
    Limit,
    Observation,
    Overrule,
    Point,
    Repair,
    Result,
    Task,
)

START, KEY = datetime(2026, 1, 1), ("Fan", "Drive end")
OK, UNKNOWN, WATCH, ALARM = Status
NONE, EARLY, ADVANCED, SEVERE = Grade


def diagnosis(grade=NONE, g=1.0, mm_s=1.0, rpm=1500.0, other=None, **levels):
    verdict = Condition.UNDETERMINED if grade is None else Condition.OUTER_RACE if grade else Condition.HEALTHY
    findings = [Finding(Fault.OUTER_RACE, "DE", grade, verbatim(""))] if grade else []
    findings += [Finding(other, None, EARLY, verbatim(""))] if other else []
    severity = Severity(grade, g, 3.0, 4.0, g, mm_s, **levels)
    status, advice = status_and_action(verdict, findings, severity)
    return Diagnosis(verdict, status, verbatim(""), advice, severity, tuple(findings), rpm=rpm)


def day(number):
    return START + timedelta(days=number)


def plant(diagnoses, project=None, key=KEY, days=1):
    project = project or Project(None)
    for number, each in enumerate(diagnoses):
        item = Item(0, Path(f"/{key}/{number}.wav").absolute(), identity=Identity(*key, date=day(days * number)))
        project.add([replace(item, result=Result(Task(item).basis, START, each))])
    return project


def grades(project):
    return [reading.standing.grade for reading in project.history(KEY).readings]


def statuses(project):
    return [reading.standing.status for reading in project.history(KEY).readings]


def overrule(project, item_id, verdict, **more):
    project.edit("", [item_id], lambda item: replace(item, overrule=Overrule(verdict, "", "", START, **more)))
    return project.standing(project.items[item_id])


def test_a_grade_holds_until_a_repair_is_logged():
    project = plant([diagnosis(grade) for grade in (NONE, ADVANCED, EARLY, NONE, None, NONE)])
    assert grades(project) == [NONE, *[ADVANCED] * 5]
    assert statuses(project) == [OK, *[ALARM] * 5]
    assert [project.standing(item).worst.component for item in list(project.items.values())[1:]] == ["DE"] * 5
    project.set_repairs(KEY, [Repair(day(4.5))])
    assert grades(project)[-2:] == [ADVANCED, NONE]
    assert project.overview()[0].change is Change.REPAIRED
    project.set_repairs(KEY, [Repair(day(9))])
    assert (project.overview()[0].status, outlook(project.history(KEY)).wait) == (UNKNOWN, timedelta())


def test_another_serial_at_the_same_point_is_another_bearing():
    project = plant([diagnosis(ADVANCED), diagnosis(NONE)])
    project.edit("", [1, 2], lambda item: replace(item, identity=replace(item.identity, serial=str(item.id))))
    assert statuses(project) == [ALARM, OK]


def test_the_earliest_sound_readings_are_the_baseline_and_grade_later_damage():
    sound = [diagnosis(g=g) for g in (1.0, 1.2, 0.8, 1.0, 1.1, 1.5)]
    project = plant([diagnosis(None, g=0.01), *sound, *(diagnosis(EARLY, g=g) for g in (1.9, 2.1, 4.1))])
    history = project.history(KEY)
    assert ([item.id for item in history.baseline], history.baseline_chosen) == ([2, 3, 4, 5, 6], False)
    assert history.limit(ACCELERATION) == (Limit(2.0, 4.0), Origin.BASELINE)
    assert grades(project)[-3:] == [EARLY, ADVANCED, SEVERE]
    project.set_baseline(KEY, b"model", [7])
    assert project.history(KEY).limit(ACCELERATION)[0] == Limit(3.0, 6.0)
    assert project.history(KEY).baseline_chosen


def test_damage_that_spreads_is_advanced_without_any_baseline():
    assert grades(plant([diagnosis(EARLY, g=g) for g in (1.0, 1.3, 1.5, 4.0)])) == [EARLY, EARLY, ADVANCED, SEVERE]


def test_damage_has_spread_once_its_own_power_has_doubled_and_matches_the_sound_machines():
    assert grades(plant([diagnosis(), *(diagnosis(EARLY, g=g) for g in (1.1, 1.35, 1.45))]))[2:] == [EARLY, ADVANCED]
    assert grades(plant([diagnosis(), *(diagnosis(EARLY, g=g) for g in (1.5, 1.8, 1.9))]))[2:] == [EARLY, ADVANCED]


def test_a_rise_that_leaves_the_high_frequencies_alone_does_not_grade_the_bearing():
    project = plant([diagnosis(high_frequency_rms_g=0.5), diagnosis(EARLY, g=3.0, high_frequency_rms_g=0.6)])
    assert grades(project) == [NONE, EARLY]


def test_a_rise_over_the_baseline_counts_only_at_its_speed_and_when_it_is_significant():
    later = [diagnosis(mm_s=0.6), diagnosis(g=5.0, rpm=3000.0), diagnosis(g=2.5), diagnosis(mm_s=3.0)]
    assert statuses(plant([diagnosis(mm_s=0.2)] * 5 + later))[5:] == [OK, OK, WATCH, ALARM]


def test_the_workshops_limit_sets_status_and_action_and_displaces_the_baselines():
    project = plant([diagnosis(), diagnosis(g=3.0)])
    project.set_limit(KEY, ACCELERATION.key, Limit(5.0, 6.0))
    assert statuses(project) == [OK, OK]
    project.set_limit(KEY, "kurtosis", Limit(alarm=2.0))
    standing = project.standing(project.items[1])
    assert (standing.status, standing.verdict) == (ALARM, Condition.HEALTHY)
    assert standing.judged.advice == status_and_action(Condition.HEALTHY, (), standing.judged.severity, ALARM)[1]


def test_overruling_keeps_the_grade_and_the_other_findings_unless_it_gives_its_own():
    project = plant([diagnosis(ADVANCED, other=Fault.UNBALANCE), diagnosis()])
    standing = overrule(project, 1, Condition.INNER_RACE)
    assert [each.kind for each in standing.findings] == [Fault.INNER_RACE, Fault.UNBALANCE]
    assert (standing.grade, standing.status, bool(standing.action)) == (ADVANCED, ALARM, True)
    standing = overrule(project, 1, Condition.OUTER_RACE, grade=EARLY, action="Grease it.")
    assert (standing.grade, standing.status, standing.action) == (EARLY, WATCH, "Grease it.")
    assert overrule(project, 1, Condition.HEALTHY).worst.kind is Fault.UNBALANCE
    assert statuses(project) == [WATCH, OK]


def test_an_overruling_stands_without_a_diagnosis_and_a_trial_changes_nothing():
    project = plant([None, diagnosis()])
    assert project.standing(project.items[1]).verdict is None
    assert project.standing(project.items[2], diagnosis(SEVERE)).status is ALARM
    assert statuses(project) == [UNKNOWN, OK]
    assert overrule(project, 1, Condition.CAGE).status is WATCH


@pytest.mark.parametrize("seed", range(5))
def test_a_reading_is_judged_from_its_past_alone_and_caches_never_show(seed):
    rng = np.random.default_rng(seed)

    def any_diagnosis():
        return diagnosis([NONE, NONE, NONE, None, EARLY][rng.integers(5)], g=rng.lognormal(0, 0.5))

    project = plant([any_diagnosis() for _ in range(15)])
    edits = [
        lambda key: project.record(
            [Observation(key, None, replace(project.items[key].result, diagnosis=any_diagnosis()))]
        ),
        lambda key: project.edit(
            "", [key], lambda it: replace(it, identity=Identity(*KEY, date=day(rng.uniform(0, 15))))
        ),
        lambda key: overrule(project, key, Condition.HEALTHY),
        lambda key: project.edit("", [key], lambda it: replace(it, notes=f"{it.notes}.")),
        lambda key: project.set_repairs(KEY, [Repair(day(key))]),
        lambda key: project.undo() if project.undo_text != "Add recordings" else None,
    ]
    for _ in range(30):
        edits[rng.integers(len(edits))](int(rng.integers(1, 16)))
        items, count = project.items_at(KEY), rng.integers(1, 16)
        afresh = history_of(project.point(KEY), items[:count])
        assert [each.standing for each in afresh.readings] == [project.standing(item) for item in items[:count]]
        assert [each.item for each in project.history(KEY).readings] == items


def test_the_rate_is_the_doubling_time_despite_an_odd_reading_and_a_stopped_machine():
    levels = [2 ** (week / 4) for week in range(6)]
    levels[3] *= 3
    history = plant([*(diagnosis(EARLY, g=g) for g in levels), diagnosis(None, g=0.001)], days=7).history(KEY)
    assert outlook(history).growth_per_day == pytest.approx(math.log(2) / 28)


@pytest.mark.parametrize(("grade", "days"), [(NONE, 20), (EARLY, 10), (ADVANCED, 1), (None, 0)])
def test_the_next_recording_is_due_sooner_the_worse_it_stands(grade, days):
    ahead = outlook(plant([diagnosis()] * 3 + [diagnosis(grade)], days=20).history(KEY))
    assert (ahead.wait, ahead.growth_per_day) == (timedelta(days), 0)


def test_the_overview_has_each_machines_latest_state_worst_first_and_keeps_unchanged_rows():
    project = plant([diagnosis()] * 2)
    plant([diagnosis(), diagnosis(EARLY)], project, ("Pump", "Free end"))
    plant([diagnosis()] * 3, project, ("Pump", "Drive end"))
    plant([diagnosis(other=Fault.UNBALANCE), diagnosis()], project, ("Mill", ""))
    pump, fan, mill = rows = project.overview()
    assert [(row.status, row.change) for row in rows] == [(WATCH, Change.WORSE), (OK, Change.SAME), (OK, Change.BETTER)]
    assert (pump.worst.point.name, pump.at) == ("Free end", day(2))
    project.remove([4])
    assert project.overview()[:2] == [fan, mill]
    assert project.overview()[2].status is OK


@pytest.mark.parametrize(("apart_s", "status"), [(5, WATCH), (600, OK)])
def test_the_order_in_which_undated_files_were_copied_hides_no_finding(apart_s, status):
    project = plant([diagnosis(other=Fault.UNBALANCE), diagnosis()])
    project.edit("", [1, 2], lambda it: replace(it, identity=Identity(*KEY), saved_ns=it.id * apart_s * 10**9))
    assert project.overview()[0].status is status


def test_the_trend_command_prints_each_point_and_changes_nothing(tmp_path, capsys):
    with plant([diagnosis(), diagnosis(ADVANCED), diagnosis(EARLY)]) as project:
        project.set_repairs(KEY, [Repair(day(-1), "new bearing")])
        project.save_as(tmp_path / "plant.spallscope")
    before = project.path.read_bytes()
    assert main(["trend", str(project.path), "--json"]) == 0
    (point,) = json.loads(capsys.readouterr().out)
    assert (point["machine"], point["point"], point["status"]) == (*KEY, "alarm")
    assert [(each["recorded_at"], each["status"], each["grade"]) for each in point["readings"]] == [
        ("2026-01-01T00:00:00", "ok", None),
        ("2026-01-02T00:00:00", "alarm", "advanced"),
        ("2026-01-03T00:00:00", "alarm", "advanced"),
    ]
    assert main(["trend", str(project.path)]) == 0
    assert "new bearing" in capsys.readouterr().out
    assert (main(["trend", str(tmp_path / "absent.spallscope")]), project.path.read_bytes()) == (1, before)


def test_the_trend_command_takes_a_folder_of_dated_recordings_for_a_point(tmp_path, capsys):
    with plant([diagnosis(EARLY), diagnosis()], key=("", "")) as project:
        project.save_as(tmp_path / "plant.spallscope")
    main(["trend", str(project.path), "--json"])
    printed = capsys.readouterr()
    assert ([point["status"] for point in json.loads(printed.out)], bool(printed.err)) == (["watch"], True)


@pytest.mark.parametrize(("apart_s", "inherited"), [(2, NONE), (3600, EARLY)])
def test_a_sound_recording_inherits_nothing_from_one_that_was_merely_copied_before_it(apart_s, inherited):
    items = [Item(n, Path(f"/{n}.wav"), on_disk=Fingerprint("", 0, (10**9 + n * apart_s) * 10**9)) for n in (1, 2)]
    items = [
        replace(item, result=Result(Task(item).basis, START, diagnosis(grade)))
        for item, grade in zip(items, (EARLY, NONE), strict=True)
    ]
    assert history_of(Point(*KEY), items).readings[-1].standing.grade is inherited
