import random
from dataclasses import replace

import pytest
from pytest import approx

from planner.errors import NoRouteError
from planner.model.party import Vehicle
from tests.support.maps import add_line, build_box_map, build_hex_map, build_trip, plan_trip
from tests.support.strips import ASH, BAY, build_campaign

KEELBOAT = Vehicle("Keelboat", "barge", mph=1)
MAPS = {  # A and B are 24 miles apart
    "hexes": add_line(build_hex_map(". A . . . B .", scale=6), "river", "0101", "0701"),
    "polygons": add_line(build_box_map((".", 0, 0, 60, 20), A=(7.3, 10), B=(31.3, 10)), "river", (0, 10), (60, 10)),
}
for_each_map = pytest.mark.parametrize("world", MAPS.values(), ids=MAPS)


def plan_ride(world, stops, *travelers, rules="dnd2014", by="barge", **options):
    campaign = build_campaign(world, rules, ASH, *travelers)
    return plan_trip(campaign, build_trip(world, *stops, by=by), **options).itinerary


@for_each_map
@pytest.mark.parametrize("refine", [False, True])
@pytest.mark.parametrize(
    ("stops", "travelers", "mph"),
    [
        ("AB", [KEELBOAT], 4),
        ("BA", [KEELBOAT, BAY], 1),
        ("BA", [replace(KEELBOAT, towed=True)], 1),
        ("BA", [replace(KEELBOAT, mph=5)], 2),
        ("AB", [], 4),
        ("BA", [], 1),
    ],
)
def test_barge_speed_with_and_against_the_current(world, stops, travelers, mph, refine):
    assert plan_ride(world, stops, *travelers, refine=refine).travel_hours == approx(24 / mph, rel=1e-3)


@for_each_map
def test_keelboat_cannot_be_rowed_upstream(world):
    with pytest.raises(NoRouteError, match="cannot be rowed against a current of 3 mph"):
        plan_ride(world, "BA", KEELBOAT)


@for_each_map
@pytest.mark.parametrize("travelers", [[KEELBOAT], [KEELBOAT, BAY]])
def test_party_rides_downstream_and_walks_back(world, travelers):
    itineraries = [plan_ride(world, stops, *travelers, rules="dnd2024", by="ground,barge") for stops in ("AB", "BA")]
    assert [itinerary.travel_hours for itinerary in itineraries] == approx([24 / 4, 24 / 3], rel=2e-3)


@for_each_map
def test_reversed_river_flows_the_other_way(world):
    world = replace(world, lines=(replace(world.lines[0], flow_reversed=True),))
    assert plan_ride(world, "BA", KEELBOAT).travel_hours == approx(6, rel=1e-3)


@for_each_map
def test_games_without_a_current_are_symmetric(world):
    hours = [plan_ride(world, stops, KEELBOAT, rules="wyrlde").travel_hours for stops in ("AB", "BA")]
    assert hours == approx([24, 24], rel=1e-3)


def test_barge_descends_a_tributary_and_is_towed_up_the_main_river():
    world = build_box_map((".", 0, 0, 60, 40), A=(30, 30), B=(20, 10))
    world = add_line(add_line(world, "river", (0, 10), (60, 10)), "river", (30, 10.2), (30, 35))
    assert plan_ride(world, "AB", KEELBOAT, BAY).travel_hours == approx(19.8 / 4 + 10.2, rel=1e-3)


def test_downstream_speed_holds_between_any_two_points_of_a_bent_river():
    generator, course = random.Random(1), [(0, 0), (20, 0), (20, 20), (5, 20)]
    world = add_line(build_box_map((".", -10, -10, 40, 40)), "river", *course)
    for _ in range(8):
        start, end = (generator.uniform(1, 18), 0), (generator.uniform(6, 18), 20)
        miles = (20 - start[0]) + 20 + (20 - end[0])
        assert plan_ride(world, [start, end], KEELBOAT).travel_hours == approx(miles / 4, rel=0.01)
