"""The patterns of the velocity spectrum, and the level that makes them matter."""

from dataclasses import replace

import pytest

from spallscope.bearing import Bearing, Orders
from spallscope.condition import Condition, Fault
from spallscope.diagnosis.pipeline import diagnose
from spallscope.dsp.spectrum import PowerSpectrum
from spallscope.faults.rotor import rotor_patterns
from spallscope.findings import Domain, Grade, Status
from spallscope.machine.model import Direction, Machine, MachineClass, Motor, MountedBearing, Sensor, Vanes
from tests.engine.diagnosis.signals import (
    BEARING,
    GEARBOX,
    OUTER,
    RATES_HZ,
    SHAFT_HZ,
    clock,
    kinds,
    noise,
    notes,
    on,
    plus,
    running,
    shaking,
    shaped,
    striking,
)
from tests.engine.diagnosis.spectra import line_power

UNBALANCE, MISALIGNMENT, LOOSENESS = Fault.UNBALANCE, Fault.MISALIGNMENT, Fault.LOOSENESS
PUMP = Machine(bearings=(MountedBearing("drive end", "shaft", BEARING),))
HIGH_NOISE = shaped(noise(), lambda hz: hz > 1000)


def patterns(mm_s_by_order, shaft_hz=SHAFT_HZ, axial=False, foretold_hz=(), floor=0.0):
    lines = [(order * shaft_hz, mm_s) for order, mm_s in mm_s_by_order.items()]
    velocity = PowerSpectrum(0.25, line_power(lines, 0.25) + floor)
    return [each.fault for each in rotor_patterns(velocity, shaft_hz, (50,), axial=axial, foretold_hz=foretold_hz)]


def shaken(mm_s_by_order, recording=None, **setup):
    lines = {order * SHAFT_HZ: mm_s for order, mm_s in mm_s_by_order.items()}
    recording = recording or running()
    return plus(recording, shaking(lines, recording.duration_s), **setup)


@pytest.mark.parametrize(
    ("lines", "options", "faults"),
    [
        pytest.param({1: 9, 2: 2}, {}, [UNBALANCE], id="unbalance"),
        pytest.param({1: 7, 2: 6, 3: 2}, {}, [MISALIGNMENT], id="misalignment"),
        pytest.param({1: 9}, {"axial": True}, [MISALIGNMENT], id="axial"),
        pytest.param({1: 2, 3: 9}, {}, [], id="three jaws"),
        pytest.param(dict.fromkeys(range(1, 9), 3) | {2: 7}, {}, [LOOSENESS], id="long row"),
        pytest.param({1: 6, 0.5: 2, 1.5: 2, 2.5: 2, 3.5: 2}, {}, [LOOSENESS], id="half orders"),
        pytest.param({1: 2, 5: 8, 10: 3}, {}, [], id="five vanes"),
        pytest.param({1: 2, 2: 9}, {"foretold_hz": [2 * SHAFT_HZ]}, [], id="foretold"),
        pytest.param({1: 2, 100 / SHAFT_HZ: 8}, {}, [Fault.ELECTRICAL], id="electrical"),
        pytest.param({1: 8, 100 / SHAFT_HZ: 7}, {}, [UNBALANCE, Fault.ELECTRICAL], id="both"),
        pytest.param({1: 2, 2: 8}, {"shaft_hz": 49.9}, [MISALIGNMENT], id="twice the shaft on twice the mains"),
        pytest.param({1: 3, 1.37: 9}, {}, [], id="a neighbour"),
        pytest.param({1: 20, 5: 12}, {"floor": 0.002}, [UNBALANCE], id="noise is no harmonic"),
    ],
)
def test_the_pattern(lines, options, faults):
    assert patterns(lines, **options) == faults


@pytest.mark.parametrize(
    ("mm_s", "machine_class", "grades", "status"),
    [
        (2, None, [], Status.OK),
        (5.8, None, [Grade.ADVANCED], Status.WATCH),
        (12, None, [Grade.SEVERE], Status.ALARM),
        (5.8, MachineClass.LARGE_FLEXIBLE, [], Status.OK),
        (12, MachineClass.UNRATED, [], Status.OK),
    ],
)
def test_a_pattern_matters_by_its_zone(mm_s, machine_class, grades, status):
    diagnosis = diagnose(shaken({1: mm_s, 2: 0.5, 3: 0.3}, running(unbalance=0), machine_class=machine_class))
    assert [(each.kind, each.grade, each.component) for each in diagnosis.findings] == [
        (UNBALANCE, each, None) for each in grades
    ]
    assert (diagnosis.verdict, diagnosis.status) == (Condition.HEALTHY, status)
    assert ("note.general_limits" in notes(diagnosis)) == bool(grades)


def test_a_given_class_needs_no_note():
    assert notes(diagnose(shaken({1: 12}, machine_class=MachineClass.LARGE_RIGID))) == []


def test_without_a_unit_a_rotor_that_drowns_all_else_is_neither_graded_nor_passed():
    diagnosis = diagnose(shaken({1: 12}, unit=None))
    assert [(each.kind, each.grade) for each in diagnosis.findings] == [(UNBALANCE, None)]
    assert (diagnosis.verdict, diagnosis.status) == (Condition.HEALTHY, Status.UNKNOWN)
    assert diagnosis.advice.code == "action.unit"
    for recording in (shaken({1: 1}, unit=None), shaken({1: 12}, unit=None, machine_class=MachineClass.UNRATED)):
        assert diagnose(recording).status is Status.OK


def test_a_sensors_direction_and_a_machines_vanes_and_motor_are_heeded():
    def finding(machine, lines, direction=None):
        diagnosis = diagnose(on(machine, shaken(lines), Sensor("1", "drive end", direction)))
        return [(each.kind, each.component) for each in diagnosis.findings]

    assert finding(PUMP, {1: 12}, Direction.AXIAL) == [(MISALIGNMENT, "shaft")]
    assert finding(replace(PUMP, vanes=(Vanes("shaft", 2),)), {2: 12}) == []
    motor = replace(PUMP, motor=Motor("shaft", 4, 60))
    assert finding(replace(PUMP, motor=Motor("shaft", 4, 50)), {100 / SHAFT_HZ: 12}) == [(Fault.ELECTRICAL, "motor")]
    assert finding(motor, {100 / SHAFT_HZ: 12}) == []


def test_a_fast_shafts_unbalance_is_not_a_slow_ones_harmonic():
    halving = replace(GEARBOX, gears=(replace(GEARBOX.gears[0], teeth=(20, 40)),))
    diagnosis = diagnose(on(halving, shaken({1: 12}), Sensor("1", "near")))
    assert [(each.kind, each.component) for each in diagnosis.findings] == [(UNBALANCE, "in")]


def test_a_moving_speed_gives_the_level_but_no_pattern():
    diagnosis = diagnose(running(OUTER, unbalance=6, drift=0.05))
    assert "note.unsteady" in notes(diagnosis)
    assert (kinds(diagnosis), diagnosis.status) == ([OUTER], Status.ALARM)


@pytest.mark.parametrize(("level_g", "grades"), [(0.5, []), (2.5, [Grade.EARLY]), (8, [Grade.ADVANCED])])
def test_a_raised_floor_suggests_dry_running(level_g, grades):
    diagnosis = diagnose(plus(running(), level_g * HIGH_NOISE))
    assert [(each.kind, each.grade) for each in diagnosis.findings] == [(Fault.LUBRICATION, each) for each in grades]
    assert (diagnosis.cause.code == "doubt.dry") == bool(grades)


@pytest.mark.parametrize(
    "recording",
    [
        pytest.param(on(GEARBOX, plus(running(), 2.5 * HIGH_NOISE), Sensor("1", "near")), id="gears"),
        pytest.param(plus(running(), 2.5 * HIGH_NOISE, striking(RATES_HZ[OUTER], 7)), id="damage"),
        pytest.param(plus(running(), 2.5 * HIGH_NOISE, striking(SHAFT_HZ, 25)), id="knocks"),
        pytest.param(plus(running(), shaking({2500: 2.5})), id="a tone"),
    ],
)
def test_other_causes_of_a_high_level_are_not_dry_running(recording):
    assert Fault.LUBRICATION not in kinds(diagnose(recording))


@pytest.mark.parametrize(("harmonics", "mm_s"), [((1, 2, 3, 4), 1.0), ((1, 2), 2.4)])
def test_a_worn_spall_is_found_in_velocity(harmonics, mm_s):
    diagnosis = diagnose(shaken({n * BEARING.orders.bpfo: mm_s for n in harmonics}))
    (finding,) = diagnosis.findings
    assert (finding.kind, finding.grade, finding.evidence.domain) == (OUTER, Grade.ADVANCED, Domain.VELOCITY)


@pytest.mark.parametrize(
    ("order", "harmonics", "mm_s", "unit"),
    [
        pytest.param(BEARING.orders.bpfo, 4, 0.25, "g", id="faint"),
        pytest.param(BEARING.orders.bpfo, 2, 1.3, "g", id="two lines"),
        pytest.param(BEARING.orders.ftf, 12, 0.8, "g", id="a belt at the cage's rate"),
        pytest.param(BEARING.orders.bpfo, 4, 1.0, None, id="no unit"),
    ],
)
def test_lesser_lines_in_velocity_are_no_damage(order, harmonics, mm_s, unit):
    assert kinds(diagnose(shaken({n * order: mm_s for n in range(1, harmonics + 1)}, unit=unit))) == []


def test_vanes_on_a_races_rate_are_no_damage():
    lines = {n * 3: 1.5 for n in (1, 2, 3, 4)}
    assert kinds(diagnose(shaken(lines, bearing=Bearing(Orders(3.02, 4.98, 1.95, 0.378))))) == []


WORN = {n * BEARING.orders.bpfo: 1.0 for n in (1, 2, 3, 4)}


def test_velocity_is_not_searched_where_the_envelope_names_the_part_or_the_sensor_drifts():
    assert kinds(diagnose(shaken(WORN, running(OUTER)))) == [OUTER]
    assert kinds(diagnose(plus(shaken(WORN), clock()))) == [Fault.SENSOR]


def test_a_guessed_speed_is_not_bent_to_fit_lines_in_velocity():
    assert kinds(diagnose(shaken({1.04 * order: mm_s for order, mm_s in WORN.items()}, running(unbalance=0)))) == []


def test_no_pattern_is_named_from_a_velocity_that_is_withheld():
    diagnosis = diagnose(plus(running(duration_s=0.4, unbalance=6), shaking({SHAFT_HZ: 12}, 0.4)))
    assert (kinds(diagnosis), diagnosis.severity.velocity_rms_mm_s) == ([], None)


def test_a_slow_machines_ordinary_floor_is_not_dry_running():
    assert Fault.LUBRICATION not in kinds(diagnose(plus(running(rpm=300, unbalance=0.1), 0.35 * HIGH_NOISE)))


def test_the_band_shown_is_one_that_can_be_demodulated():
    for recording in (shaken({1: 12}), plus(running(), 2.5 * HIGH_NOISE), plus(running(), clock())):
        diagnosis = diagnose(recording)
        assert diagnosis.band_hz != diagnosis.findings[0].evidence.band_hz
