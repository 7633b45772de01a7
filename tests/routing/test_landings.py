"""Barges on polygon maps, boarded between the nodes of the mesh. Wyrlde's barge makes 12 miles an hour."""

import pytest

from tests.support.globes import build_globe_map, compute_haversine_miles
from tests.support.maps import add_line, build_box_map, plan_itinerary

WORLD = add_line(build_box_map(("f", 0, 0, 300, 300)), "river", (10, 10), (290, 10))


@pytest.mark.parametrize("goal", ["fastest", "safest"])
@pytest.mark.parametrize(("start_x", "end_x"), [(13, 37), (101.5, 83.5)])
def test_barge_is_boarded_at_any_point_of_its_river(start_x, end_x, goal):
    itinerary = plan_itinerary(WORLD, (start_x, 10), (end_x, 10), rules="wyrlde", by="ground,barge", goal=goal)
    assert itinerary.travel_hours == pytest.approx(abs(end_x - start_x) / 12, rel=1e-3)


def test_party_walks_to_nearest_bank():
    walk_hours = plan_itinerary(WORLD, (13, 11), (13, 10.001), rules="wyrlde").travel_hours
    itinerary = plan_itinerary(WORLD, (13, 11), (37, 11), rules="wyrlde", by="ground,barge")
    assert itinerary.travel_hours == pytest.approx(2 + 2 * walk_hours, rel=0.02)


def test_party_that_may_not_walk_boards_within_a_mile_of_the_river_at_any_latitude():
    """At 80 degrees, the 0.7 miles to the river are more degrees of longitude than a mile is of latitude."""
    world = add_line(build_globe_map(("f", 0, 70, 40, 85)), "river", (20, 71), (20, 84))
    start, end = (20.06, 80.03), (19.94, 79.51)
    itinerary = plan_itinerary(world, start, end, rules="wyrlde", by="barge")
    # It may board, and land, up to 0.7 miles along the river.
    assert itinerary.miles == pytest.approx(compute_haversine_miles((20, 80.03), (20, 79.51)), abs=1.5)
