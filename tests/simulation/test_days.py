"""Days, camps, stays, and legs with their own pace and hours. The default party walks plains at 2 mph in Legends."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planner.errors import InvalidInputError, NoRouteError
from planner.model.clock import format_time, get_day
from planner.model.party import Member, Party
from planner.model.trip import Conditions, Waypoint
from planner.rules.loader import list_ruleset_names
from tests.support.maps import build_box_map, build_hex_map, plan_itinerary

PLAINS_MAP = build_box_map((".", -5, -5, 400, 5))


def plan_walk(*stops, **fields):
    """Plan a drawn trip along the x axis. Each stop is a mile, or (mile, waypoint fields)."""
    stops = [stop if isinstance(stop, tuple) else (stop, {}) for stop in stops]
    return plan_itinerary(
        PLAINS_MAP, *(Waypoint((mile, 0), drawn=True, **waypoint_fields) for mile, waypoint_fields in stops), **fields
    )


def get_arrival(itinerary):
    return get_day(itinerary.arrival), format_time(itinerary.arrival)


@pytest.mark.parametrize(
    ("miles", "fields", "expected"),
    [
        (3, {}, (1, "09:30")),
        (16, {}, (1, "16:00")),
        (17, {}, (2, "08:30")),
        (40, {}, (3, "12:00")),
        (17, {"hours": 4}, (3, "08:30")),
        (14, {"hours": 6.5}, (2, "08:30")),
        (16, {"depart_minute": 20 * 60}, (2, "04:00")),
        (18, {"depart_minute": 20 * 60}, (2, "21:00")),
        (17, {"depart_day": 9}, (10, "08:30")),
    ],
)
def test_arrival_follows_from_miles_hours_and_departure(miles, fields, expected):
    assert get_arrival(plan_walk(0, miles, **fields)) == expected


def test_day_lists_its_hours_then_its_camp():
    itinerary = plan_walk(0, 35)
    assert [(day.number, len(day.entries)) for day in itinerary.days] == [(1, 9), (2, 9), (3, 2)]
    assert [(format_time(camp.start), camp.hours, camp.point[0]) for camp in itinerary.nights] == [
        ("16:00", 16, pytest.approx(16)),
        ("16:00", 16, pytest.approx(32)),
    ]
    assert itinerary.hours[-1].hours == pytest.approx(0.5)


def test_camp_after_midnight_belongs_to_the_day_that_it_ends():
    itinerary = plan_walk(0, 18, depart_minute=20 * 60)
    assert [(day.number, len(day.entries)) for day in itinerary.days] == [(1, 4), (2, 6)]


@pytest.mark.parametrize(("kind", "chance"), [("landmark", 0.3), ("village", 0.15), ("outpost", 0.15), ("town", 0)])
def test_night_encounter_chance_depends_on_place_kind(kind, chance):
    [night] = plan_itinerary(build_hex_map("A . B . C", scale=8, B={"kind": kind}), "A", "C").nights
    assert night.encounter_chance == pytest.approx(chance)
    assert [place.name for place in night.places] == ["B"]


def test_multi_day_stay_has_a_check_per_night():
    itinerary = plan_walk(0, (4, {"stay_days": 2}), 8)
    assert get_arrival(itinerary) == (3, "12:00")
    assert [night.encounter_chance for night in itinerary.nights] == pytest.approx([0.3, 0.3])
    assert itinerary.travel_hours == pytest.approx(4)


def test_short_stay_extends_the_travel_day():
    itinerary = plan_walk(0, (4, {"stay_hours": 3}), 17)
    assert format_time(itinerary.nights[0].start) == "19:00"
    assert get_arrival(itinerary) == (2, "08:30")


def test_stay_does_not_shorten_the_nights_rest():
    [night] = plan_walk(0, (4, {"stay_hours": 12}), 16).nights
    assert (format_time(night.start), night.hours, night.point[0]) == ("22:00", 10, pytest.approx(4))


def test_stay_at_the_destination_is_ignored():
    assert get_arrival(plan_walk(0, (4, {"stay_days": 5}))) == (1, "10:00")


def test_stay_reduces_strain():
    party = Party("One", (Member("Ash", spd=8, fatigue_factor=20, strain=35),))
    assert plan_walk((0, {"stay_days": 1}), 2, party=party).strain == (15,)


def test_each_leg_has_its_own_pace():
    itinerary = plan_walk(0, 3, (11, {"pace": "hurried"}), 13)
    assert [(hour.pace, round(hour.hours, 6)) for hour in itinerary.hours] == [
        ("normal", 1),
        ("normal", 0.5),
        ("hurried", 0.5),
        ("hurried", 1),
        ("hurried", 0.5),
        ("normal", 0.5),
        ("normal", 0.5),
    ]
    assert itinerary.strain == (12,) * 4


def test_each_leg_has_its_own_hours():
    itinerary = plan_walk(0, (20, {"hours": 5}), (64, {"hours": 11}))
    # 5 h, then 5 h and 6 more of the second leg's 11, then 11, then the last 5.
    assert [night.point[0] for night in itinerary.nights] == pytest.approx([10, 32, 54])
    assert get_arrival(itinerary) == (4, "13:00")
    assert max(entry.strain for entry in itinerary.entries) == (9,) * 4  # which each night removes


def test_leg_with_fewer_hours_camps_if_they_are_already_used():
    assert plan_walk(0, 12, (14, {"hours": 4})).nights[0].point[0] == pytest.approx(12)


def test_hours_that_leave_no_rest_are_rejected():
    with pytest.raises(InvalidInputError, match="at most 16"):
        plan_walk(0, (4, {"hours": 17}))


def test_immobile_member_is_named_in_the_error():
    with pytest.raises(NoRouteError, match="Ash"):
        plan_walk(0, 4, party=Party("One", (Member("Ash", spd=8, injury=3),)))


def test_longer_check_intervals_preserve_the_daily_chance():
    checks = plan_walk(0, 16, conditions=Conditions(check_minutes=90)).encounter_checks
    assert [format_time(check.clock) for check in checks] == ["09:30", "11:00", "12:30", "14:00", "15:30", "16:00"]
    assert checks[0].chance == pytest.approx(1 - 0.34 ** (1.5 / 8))


@pytest.mark.parametrize("rules", list_ruleset_names())
@given(st.lists(st.tuples(st.integers(1, 60), st.sampled_from([4, 8, 9.5]), st.sampled_from([0, 3, 30])), max_size=3))
def test_entries_are_contiguous_and_cover_the_distance(rules, legs):
    stops, mile = [0, 5], 5
    for miles, hours, stay_hours in legs:
        stops.append((mile := mile + miles, {"hours": hours, "stay_hours": stay_hours}))
    itinerary = plan_walk(*stops, rules=rules)
    entries = itinerary.entries
    assert [entry.start for entry in entries] == pytest.approx([8, *(entry.end for entry in entries[:-1])])
    assert sum(entry.miles for entry in entries) == pytest.approx(mile)
    assert [index for day in itinerary.days for index in day.entries] == [*range(len(entries))]
    assert all(hour.hours <= 1 + 1e-6 for hour in itinerary.hours)
