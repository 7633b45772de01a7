from dataclasses import replace

import pytest

from planner.editing.waypoints import append_waypoint, move_waypoint, remove_waypoint, replace_shape_points, split_leg
from planner.model.trip import Trip, Waypoint

ORIGIN = Waypoint((0, 0))
MIDDLE = Waypoint((4, 0), drawn=True, shape_points=((2, 1),), pace="hurried", hours=10, stay_days=1)
DESTINATION = Waypoint((8, 0), drawn=True, shape_points=((5, 1), (7, 1)))
TRIP = Trip((ORIGIN, MIDDLE, DESTINATION))


def test_append_waypoint_adds_a_destination():
    assert append_waypoint(Trip((ORIGIN, MIDDLE)), DESTINATION) == TRIP


def test_move_waypoint_keeps_its_settings():
    assert move_waypoint(TRIP, 1, (4, 4)).waypoints == (ORIGIN, replace(MIDDLE, point=(4, 4)), DESTINATION)


def test_split_leg_copies_pace_and_hours_but_not_the_stay():
    inserted = Waypoint((1, 1), pace="hurried", hours=10)
    assert split_leg(TRIP, 1, (1, 1)).waypoints == (ORIGIN, inserted, MIDDLE, DESTINATION)


def test_removing_the_origin_clears_the_leg_settings_of_the_new_origin():
    assert remove_waypoint(TRIP, 0).waypoints == (Waypoint((4, 0), stay_days=1), DESTINATION)


def test_removing_the_last_waypoint_changes_no_other():
    assert remove_waypoint(TRIP, 2).waypoints == (ORIGIN, MIDDLE)
    assert remove_waypoint(Trip((ORIGIN,)), 0).waypoints == ()


def test_removing_a_waypoint_merges_two_drawn_legs():
    assert remove_waypoint(TRIP, 1).waypoints[1].shape_points == ((2, 1), (4, 0), (5, 1), (7, 1))


@pytest.mark.parametrize("waypoints", [(Waypoint((4, 0)), DESTINATION), (MIDDLE, Waypoint((8, 0)))])
def test_merging_a_drawn_leg_with_a_routed_leg_gives_a_routed_leg(waypoints):
    assert remove_waypoint(Trip((ORIGIN, *waypoints)), 1).waypoints == (ORIGIN, Waypoint((8, 0)))


@pytest.mark.parametrize(
    ("replaced", "points", "expected"),
    [
        (slice(1, 1), [(6, 3)], ((5, 1), (6, 3), (7, 1))),
        (slice(0, 1), [(6, 3)], ((6, 3), (7, 1))),
        (slice(1, 2), [], ((5, 1),)),
    ],
    ids=["insert", "move", "remove"],
)
def test_replace_shape_points_substitutes_the_slice(replaced, points, expected):
    assert replace_shape_points(TRIP, 2, replaced, *points).waypoints[2].shape_points == expected
