import pytest
from pytest import approx

from planner.model.trip import Conditions
from tests.support.maps import build_box_map, build_hex_map
from tests.support.strips import plan_across_map, plan_across_strip


def test_shift_in_the_boonies_compounds_by_the_hour():
    itinerary = plan_across_strip("wyrlde", "plains", 16)
    assert (itinerary.encounter_chance, itinerary.hours[0].encounter_chance) == approx((0.66, 1 - 0.34 ** (1 / 8)))


@pytest.mark.parametrize(
    ("kind", "miles"), [("city", 30), ("town", 30), ("village", 15), ("outpost", 15), ("steading", 0)]
)
def test_patrol_range_by_place_kind(kind, miles):
    world = build_box_map((".", 0, 0, 100, 100), A=((50, 50), {"kind": kind}), B=(90, 50))
    itinerary = plan_across_map(world, "wyrlde")
    no_encounter_chance = 0.67 ** (miles / 16) * 0.34 ** ((40 - miles) / 16) * 0.7**2
    assert 1 - itinerary.encounter_chance == approx(no_encounter_chance, rel=0.01)


@pytest.mark.parametrize(("kind", "chance"), [("town", 0), ("hamlet", 0.15), ("landmark", 0.3)])
def test_night_depends_on_the_shelter(kind, chance):
    itinerary = plan_across_map(build_hex_map("A C B", scale=16, C={"kind": kind}), "wyrlde")
    assert itinerary.nights[0].encounter_chance == approx(chance)


def test_danger_is_an_exponent_of_the_no_encounter_chance():
    itinerary = plan_across_map(build_hex_map("A B", scale=2, A={"on": "!"}, B={"on": "!"}), "wyrlde")
    assert itinerary.encounter_chance == approx(1 - 0.34 ** (10 / 8))


def test_daylight_model():
    itinerary = plan_across_strip("wyrlde", "plains", 32, hours=12, conditions=Conditions(encounter_model="daylight"))
    assert 1 - itinerary.encounter_chance == approx(0.65**4 * 0.7)


@pytest.mark.parametrize(("minutes", "count"), [(60, 6), (90, 4), (120, 3), (1440, 1)])
def test_interval_changes_the_rolls_but_not_the_odds(minutes, count):
    checks = plan_across_strip("wyrlde", "plains", 12, conditions=Conditions(check_minutes=minutes)).encounter_checks
    assert [check.chance for check in checks] == approx([1 - 0.34 ** (min(minutes, 360) / 480)] * count)
