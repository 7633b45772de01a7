"""Route preferences, camps and flight. In Legends the default party walks plains at 2 mph and roads at 8/3 mph."""

import math
import pickle
from dataclasses import replace
from itertools import groupby

import pytest
import shapely
from pytest import approx

from planner.errors import NoRouteError
from planner.model.avoidance import Avoidance
from planner.model.campaign import Campaign
from planner.model.party import DEFAULT_PARTY, Member, Party
from planner.model.schedule import ScheduleOptions
from planner.model.trip import Conditions
from tests.support.maps import (
    add_line,
    add_shortcut,
    build_box_map,
    build_hex_map,
    build_trip,
    plan_itinerary,
    plan_trip,
)

OPEN_CAMP_HAZARD = -math.log(1 - 0.3)
KITE = Member("Kite", spd=8, flying_spd=10, soaring_mph=8)  # flies at 15 mph, and soars over hills at 8

for_each_goal = pytest.mark.parametrize("goal", ["fastest", "safest"])


def build_plan(world, *stops, **trip_fields):
    return plan_trip(Campaign(world, "legends", (DEFAULT_PARTY,)), build_trip(world, *stops, **trip_fields))


def measure_off_road_miles(itinerary):
    return sum(segment.miles for segment in itinerary.route.segments if segment.kind == "terrain")


def list_transport_miles(itinerary):
    runs = groupby(itinerary.hours, lambda hour: hour.mode.transport)
    return [(transport, round(sum(hour.miles for hour in hours), 3)) for transport, hours in runs]


# Keep to roads

DETOUR_HEXES = """
    A . . B
     . . . .
    . P Q .
"""


@for_each_goal
def test_keep_to_roads_takes_a_slower_road_on_hexes(goal):
    world = add_line(build_hex_map(DETOUR_HEXES), "road", "A", "P", "Q", "B")
    assert plan_itinerary(world, "A", "B", goal=goal).travel_hours == approx(18 / 2)
    itinerary = plan_itinerary(world, "A", "B", goal=goal, keeps_to_roads=True)
    assert (measure_off_road_miles(itinerary), itinerary.travel_hours) == approx((0, 30 / (8 / 3)))


@for_each_goal
def test_keep_to_roads_crosses_the_smallest_gap_on_polygons(goal):
    world = build_box_map((".", -5, -5, 25, 25), A=(0, 0), B=(20, 0))
    world = add_line(add_line(world, "road", "A", (0, 15), (9, 15)), "trail", (12, 15), (20, 15), "B")
    assert plan_itinerary(world, "A", "B", goal=goal).travel_hours == approx(20 / 2, rel=0.001)
    itinerary = plan_itinerary(world, "A", "B", goal=goal, keeps_to_roads=True)
    assert (measure_off_road_miles(itinerary), itinerary.miles) == approx((3, 50), rel=0.001)


def test_keep_to_roads_without_roads_takes_the_fewest_miles():
    world = build_hex_map("A m B\n . . .")
    assert plan_itinerary(world, "A", "B").miles == approx(18)
    assert plan_itinerary(world, "A", "B", keeps_to_roads=True).miles == approx(12)


# Avoid


@for_each_goal
def test_avoided_place_closes_only_its_hex(goal):
    world = build_hex_map("A P B\n . . .")
    avoid = (Avoidance("P", world.resolve_point("P")),)
    assert plan_itinerary(world, "A", "B", goal=goal, avoid=avoid).miles == approx(18)
    assert plan_itinerary(world, "A", "B", goal=goal).miles == approx(12)


def test_avoided_area_closes_the_hexes_whose_centres_it_contains():
    world = build_hex_map("A P B\n Q R .\n. . .")
    outline = shapely.MultiPoint([world.resolve_point(name) for name in "PR"]).convex_hull.buffer(0.2).exterior.coords
    avoid = (Avoidance("", outline[0], outline=tuple(outline)),)
    assert plan_itinerary(world, "A", "B", avoid=avoid).miles == approx(5 * 6)  # by Q and the bottom row


@pytest.mark.parametrize("has_road", [False, True])
def test_avoided_place_closes_five_miles_on_polygons(has_road):
    world = build_box_map((".", -15, -15, 15, 15), A=(-10, 0), P=(0, 0), B=(10, 0))
    world = add_line(world, "road", "A", "B") if has_road else world
    itinerary = plan_itinerary(world, "A", "B", avoid=(Avoidance("P", (0, 0)),))
    assert shapely.LineString(itinerary.route.path).distance(shapely.Point(0, 0)) > 5 - 1e-6
    if not has_road:  # two tangents, and the arc of 60 degrees between them
        assert itinerary.miles == approx(2 * math.sqrt(10**2 - 5**2) + 5 * math.pi / 3, rel=0.003)


def test_avoided_area_is_passed_at_its_corners_on_polygons():
    world = build_box_map((".", -15, -15, 15, 15), A=(-10, 0), B=(10, 0))
    avoid = (Avoidance("", (0, 0), outline=((-6, -3), (6, -3), (6, 9), (-6, 9))),)
    assert plan_itinerary(world, "A", "B", avoid=avoid).miles == approx(5 + 12 + 5, rel=0.001)


@pytest.mark.parametrize("transport", ["road", "flight", "train"])
def test_avoided_hex_is_closed_to_every_transport(transport):
    world = build_hex_map("A P B\n . . .")
    world = world if transport == "flight" else add_line(world, "road" if transport == "road" else "rail", "A", "B")
    itinerary = plan_itinerary(
        world,
        "A",
        "B",
        rules="wyrlde",
        party=Party("Flyer", (Member("Kite", speed=20, flying_speed=55),)),
        by="ground" if transport == "road" else f"ground,{transport}",
        avoid=(Avoidance("P", world.resolve_point("P")),),
    )
    assert itinerary.miles == approx(18)


def test_no_route_error_names_the_avoided_place():
    world = build_hex_map("A P B")
    with pytest.raises(NoRouteError, match="avoids Plague Town"):
        plan_itinerary(world, "A", "B", avoid=(Avoidance("Plague Town", world.resolve_point("P")),))


# Pushing on


def test_plan_offers_to_push_on_when_the_last_camp_is_under_an_hour_short():
    world = build_hex_map("A B", scale=17)
    plan = build_plan(world, "A", "B")
    assert (plan.itinerary.arrival, plan.pushed_on.arrival) == approx((24 + 8.5, 8 + 8.5))
    assert plan.pushed_on.strain == approx([3 * 0.5] * 4)  # 3 exhaustion for each hour past 8
    assert plan.itinerary.hazard - plan.pushed_on.hazard == approx(OPEN_CAMP_HAZARD)
    accepted = build_plan(world, "A", "B", schedule=ScheduleOptions(pushes_on=True))
    assert (accepted.itinerary.arrival, accepted.pushed_on) == (approx(8 + 8.5), None)


@pytest.mark.parametrize("miles", [16, 18.5])
def test_plan_does_not_push_on_without_a_camp_or_for_over_an_hour(miles):
    assert build_plan(build_hex_map("A B", scale=miles), "A", "B").pushed_on is None


def test_plan_survives_pickling():
    world = build_hex_map("A ! B\n . . .", scale=8.5)
    plan = build_plan(world, "A", "B")
    restored = pickle.loads(pickle.dumps(plan))
    itineraries = restored.itinerary, restored.other, restored.pushed_on
    assert [itinerary.arrival for itinerary in itineraries] == approx([32.5, 32 + 25.5 / 2 - 8, 16.5])
    assert restored.itinerary.route == plan.itinerary.route


# Camps


@for_each_goal
def test_party_camps_before_a_swim_that_would_span_the_night(goal):
    world = add_shortcut(build_hex_map("A . P ~ B"), "swim", "P", "B", minutes=180)
    itinerary = plan_itinerary(world, "A", "B", goal=goal)
    [night] = itinerary.nights
    assert (night.point, night.start, itinerary.arrival) == (approx(world.resolve_point("P")), approx(14), approx(35))


@for_each_goal
@pytest.mark.parametrize(
    "world",
    [
        build_hex_map("A B", scale=16.5, B={"kind": "town"}),
        build_box_map((".", -5, -5, 25, 5), A=(0, 0), B=((16.5, 0), {"kind": "town"})),
    ],
    ids=["hexes", "polygons"],
)
def test_camp_half_a_mile_short_of_the_destination_is_in_the_open(world, goal):
    itinerary = plan_itinerary(world, "A", "B", goal=goal)
    [night] = itinerary.nights
    assert (night.places, night.hazard, itinerary.arrival) == ((), approx(OPEN_CAMP_HAZARD), approx(32.25))


# Flight


def test_flyers_walk_when_their_hours_aloft_run_out():
    world, party = build_hex_map("A . . . . . B"), Party("Flyer", (replace(KITE, hours_aloft=2),))
    itinerary = plan_itinerary(world, "A", "B", party=party, by="ground,flight")
    assert sorted(list_transport_miles(itinerary)) == [("flight", 2 * 15), ("ground", 6)]
    assert itinerary.arrival == approx(8 + 2 + 6 / 2)


def test_flyers_save_their_hours_aloft_for_the_mountains():
    world, party = build_hex_map("A . m m m m B"), Party("Flyer", (replace(KITE, hours_aloft=2),))
    itinerary = plan_itinerary(world, "A", "B", party=party, by="ground,flight")
    assert list_transport_miles(itinerary) == [("ground", 6), ("flight", 2 * 15)]
    assert itinerary.arrival == approx(8 + 6 / 2 + 2)


def test_soarers_walk_in_bad_weather():
    world = build_hex_map("A h h B", scale=8, A={"on": "h"}, B={"on": "h"})
    conditions = Conditions(bad_weather=(1,))
    itinerary = plan_itinerary(
        world, "A", "B", party=Party("Flyer", (KITE,)), by="ground,soaring", conditions=conditions
    )
    assert list_transport_miles(itinerary) == [("ground", 8 * 1), ("soaring", 16)]
    assert itinerary.arrival == approx(32 + 16 / 8)


def test_bird_keeps_up_on_the_wing():
    hawk = Member("Hawk", animal=True, spd=2, flying_spd=24)
    party = replace(DEFAULT_PARTY, members=(*DEFAULT_PARTY.members, hawk))
    assert plan_itinerary(build_hex_map("A . B"), "A", "B", party=party).arrival == approx(8 + 12 / 2)


def test_barge_is_taken_the_long_way_round_if_it_saves_walking_on_polygons():
    """The river leads 20 miles north and back, in under 4 hours, to 3 miles nearer the goal. Barges make 12 mph."""
    world = build_box_map((".", -5, -5, 40, 30), A=(0, 0), B=(34.5, 0))
    world = add_line(world, "river", (0, 0), (0, 20), (3, 20), (3, 0), navigable=True)
    itinerary = plan_itinerary(world, "A", "B", rules="wyrlde", by="ground,barge")
    assert itinerary.elapsed == pytest.approx(24 + (31.5 - 16) / 2, abs=0.02)
