from dataclasses import replace

from planner.editing.trips import create_similar_trip, delete_trip, is_replaceable
from planner.model.calendar import Date
from planner.model.campaign import Campaign
from planner.model.rolls import Rolls
from planner.model.schedule import ScheduleOptions
from planner.model.trip import Trip, Waypoint
from planner.simulation.paces import IN_TIME
from tests.support.maps import build_hex_map

WORLD = build_hex_map("A . B")
WAYPOINTS = Waypoint((0, 0)), Waypoint((2, 0))
SETTINGS = {"party": "Scouts", "pace": "hurried", "goal": "safest", "depart_day": 3, "date": Date(1023, 2, 1)}


def test_similar_trip_keeps_settings_but_not_name_or_rolls():
    original = Trip(WAYPOINTS, name="Errand", rolls=Rolls(7), **SETTINGS)
    assert create_similar_trip(original, *WAYPOINTS[::-1]) == Trip(WAYPOINTS[::-1], **SETTINGS)


def test_similar_trip_has_no_deadline_and_no_deadline_pace():
    assert create_similar_trip(Trip(WAYPOINTS, pace=IN_TIME.name, schedule=ScheduleOptions(deadline=40))) == Trip()


def test_only_an_incomplete_or_just_created_trip_is_replaceable():
    assert is_replaceable(Trip(WAYPOINTS[:1], name="Errand"), ())
    assert is_replaceable(Trip(WAYPOINTS), WAYPOINTS)
    assert not is_replaceable(Trip(WAYPOINTS), ())
    assert not is_replaceable(Trip(WAYPOINTS, name="Errand"), WAYPOINTS)
    assert not is_replaceable(Trip(WAYPOINTS, rolls=Rolls(7)), WAYPOINTS)


def test_delete_trip_keeps_the_order_of_the_others():
    campaign = Campaign(WORLD, trips=tuple(Trip(name=name) for name in "abc"))
    assert [trip.name for trip in delete_trip(campaign, 1).trips] == ["a", "c"]


def test_deleting_the_only_trip_leaves_an_empty_one_with_its_settings():
    trip = Trip(WAYPOINTS, goal="safest")
    assert delete_trip(Campaign(WORLD, trips=(trip,)), 0).trips == (replace(trip, waypoints=()),)
