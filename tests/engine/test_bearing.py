import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spallscope.bearing import Bearing, Geometry, Orders
from spallscope.catalogue import all_bearings, find_bearing, remove_user_bearing, save_user_bearing
from spallscope.condition import Condition
from spallscope.errors import InputError, StorageError
from spallscope.units import rpm_from_wheel


def test_the_6205_has_the_orders_that_its_test_rig_publishes():
    orders = find_bearing("SKF 6205-2RS JEM").orders
    found = [orders.of(fault) for fault in (Condition.OUTER_RACE, Condition.INNER_RACE, Condition.ROLLING_ELEMENT)]
    assert [*found, orders.ftf] == pytest.approx([3.5848, 5.4152, 4.7135, 0.39828], abs=1e-4)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.integers(3, 60), st.floats(0.1, 0.99), st.floats(0, 90))
def test_the_orders_of_any_bearing_obey_the_kinematic_identities(elements, fill, angle):
    orders = Geometry(elements, fill * 100 * math.sin(math.pi / elements), 100, angle).orders
    assert not orders.bsf_is_doubled
    assert orders.bpfo + orders.bpfi == pytest.approx(elements)
    assert orders.bpfo == pytest.approx(elements * orders.ftf)
    assert orders.bpfi == pytest.approx(elements * orders.with_outer_ring_turning().ftf)


def test_a_wheel_of_one_metre_round_turns_a_thousand_times_a_kilometre():
    assert rpm_from_wheel(60, 1000 / math.pi) == pytest.approx(1000)


@pytest.mark.parametrize(
    ("typed", "name"),
    [("6205", "SKF 6205-2RS JEM"), ("nsk6205", "NSK 6205"), ("za 2115", "Rexnord ZA-2115"), ("er16k", "ER-16K")],
)
def test_names_are_found_as_people_type_them(typed, name):
    assert find_bearing(typed).name == name


@pytest.mark.parametrize("typed", ["197726", "620", "SKF", ""])
def test_an_unknown_name_is_never_guessed(typed):
    with pytest.raises(InputError, match="give its orders or geometry"):
        find_bearing(typed)


def test_the_users_own_bearings_are_kept_and_can_make_a_short_name_ambiguous():
    own = Bearing.from_geometry(Geometry(8, 7.94, 39.04), "Works 6205")
    save_user_bearing(own)
    assert find_bearing("works 6205") == own
    with pytest.raises(InputError, match="could be"):
        find_bearing("6205")
    remove_user_bearing(own.name)
    assert own not in all_bearings()


def test_a_damaged_user_catalogue_is_reported_and_not_overwritten(user_folder):
    (user_folder / "bearings.json").write_text("[{")
    with pytest.raises(StorageError, match=r"bearings\.json"):
        save_user_bearing(Bearing(Orders(3, 5, 2, 0.4), "Mine"))
    assert (user_folder / "bearings.json").read_text() == "[{"


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Orders(107, 162, 70, 11.9), "not hertz"),
        (lambda: Orders(5.4, 3.6, 2.3, 0.4), "cannot exceed"),
        (lambda: Orders(3.6, math.nan, 2.3, 0.4), "above zero"),
        (lambda: Geometry(9, 39.04, 7.94), "do not fit"),
    ],
)
def test_impossible_bearings_are_refused(build, message):
    with pytest.raises(InputError, match=message):
        build()
