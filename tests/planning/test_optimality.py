"""Compares the planner with an exhaustive search. For a long run, set OPTIMALITY_SEEDS: the cases of each test."""

import os
from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest
from pytest import approx

from planner.errors import NoRouteError
from planner.model.campaign import Campaign
from planner.model.party import DEFAULT_PARTY
from planner.model.trip import Waypoint
from planner.planning.trip_planner import TripPlanner
from tests.planning.exhaustive_search import Rail, Scenario, find_optimum, to_hazard
from tests.planning.random_scenarios import PLACE_KINDS, convert_scenario, generate_scenario
from tests.support.maps import PLANNER, add_line, build_box_map, build_hex_map, build_trip, plan_itinerary
from tests.support.random_maps import add_random_features, generate_hex_map

POLYGON_TOLERANCE = 0.001

for_each_seed = pytest.mark.parametrize("seed", range(int(os.environ.get("OPTIMALITY_SEEDS", 3))))
for_each_goal = pytest.mark.parametrize("goal", ["fastest", "safest"])
for_each_transport = pytest.mark.parametrize("transport", ["foot", "train", "ship"])


def get_goal_cost(result, goal):
    return result.elapsed if goal == "fastest" else result.hazard


def insert_waypoint(trip, point):
    return replace(trip, waypoints=(trip.waypoints[0], Waypoint(point), *trip.waypoints[1:]))


def build_row_scenario(hex_count, place_kinds, **fields):
    """Return a trip along one row of 6-mile plains hexes, which the party walks in 3 hours each."""
    cells = [(column, 0) for column in range(hex_count)]
    biomes, dangers = dict.fromkeys(cells, "plains"), dict.fromkeys(cells, 1)
    return Scenario("wyrlde", 6, biomes, dangers, place_kinds, (cells[0], cells[-1]), **fields)


def assert_matches_exhaustive_search(scenario, goal):
    expected, itinerary = find_optimum(scenario, goal), PLANNER.plan_itinerary(*convert_scenario(scenario, goal))
    assert get_goal_cost(itinerary, goal) == approx(get_goal_cost(expected, goal), abs=1e-6)
    if goal == "fastest":
        assert itinerary.miles == approx(expected.miles)
    return itinerary


def test_exhaustive_search_ends_a_day_early_in_a_town():
    scenario = build_row_scenario(5, {(2, 0): "town"})
    travel_hazard = 12 / 8 * to_hazard(0.33)
    assert find_optimum(scenario, "fastest")[:2] == approx((24 + 4, travel_hazard + to_hazard(0.3)))
    assert find_optimum(scenario, "safest")[:2] == approx((24 + 6, travel_hazard))


def test_exhaustive_search_waits_for_a_departure():
    rail = Rail(tuple((column, 0) for column in range(1, 6)), (10 * 60, 15 * 60), wait_minutes=0)
    scenario = build_row_scenario(6, {(1, 0): "town", (5, 0): "town"}, rails=[rail])
    assert find_optimum(scenario, "fastest")[:2] == approx((7 + 24 / 65, 3 / 8 * to_hazard(0.33) + to_hazard(0.1)))


@for_each_seed
@for_each_goal
@for_each_transport
def test_route_matches_exhaustive_search(transport, goal, seed):
    itinerary = assert_matches_exhaustive_search(generate_scenario(seed, transport), goal)
    assert itinerary.is_optimal or (transport, goal) == ("ship", "safest")  # that proof can exceed its budget


@for_each_seed
@for_each_goal
def test_waypoint_never_improves_a_hex_route(goal, seed):
    scenario = generate_scenario(-1 - seed, ("foot", "train", "ship")[seed % 3])
    campaign, trip = convert_scenario(replace(scenario, keeps_to_roads=False), goal)
    direct = PLANNER.plan_itinerary(campaign, trip)

    candidates = [place.point for place in campaign.map.places]
    for point in Random(seed).sample(candidates, min(2, len(candidates))):
        with suppress(NoRouteError):
            indirect = PLANNER.plan_itinerary(campaign, insert_waypoint(trip, point))
            assert get_goal_cost(indirect, goal) >= get_goal_cost(direct, goal) - 1e-6


@for_each_seed
@for_each_goal
def test_stop_at_a_settlement_never_improves_a_polygon_route(goal, seed):
    """With seed 1, the safest route camps just short of a village and then passes through it."""
    rng = Random(seed)
    corners = [(rng.uniform(0, 50), rng.uniform(-5, 25)) for _ in range(4)]
    boxes = [(rng.choice("fm!4"), x, y, x + rng.uniform(5, 15), y + rng.uniform(5, 15)) for x, y in corners]
    settlements = {
        name: ((rng.uniform(10, 50), rng.uniform(5, 25)), {"kind": rng.choice(PLACE_KINDS[:-1])}) for name in "PQ"
    }
    world = build_box_map(
        (".", 0, 0, 60, 30), *boxes, A=(2, rng.uniform(2, 28)), B=(58, rng.uniform(2, 28)), **settlements
    )
    campaign = Campaign(world, "legends", (DEFAULT_PARTY,))
    direct = PLANNER.plan_itinerary(campaign, build_trip(world, "A", "B", goal=goal))
    for name in settlements:
        indirect = PLANNER.plan_itinerary(campaign, build_trip(world, "A", name, "B", goal=goal))
        if goal == "fastest":
            assert direct.travel_hours <= indirect.travel_hours * (1 + POLYGON_TOLERANCE)
        else:
            assert direct.hazard <= indirect.hazard * (1 + POLYGON_TOLERANCE)


@pytest.mark.parametrize("seed", [154, 159])
def test_fastest_tie_goes_to_the_shorter_route(seed):
    """In these scenarios a longer route reaches a station earlier, and then loses its lead in a wait or a camp."""
    assert_matches_exhaustive_search(generate_scenario(seed, "train"), "fastest")


def test_party_does_not_wait_for_a_train_that_it_does_not_ride():
    """In this scenario, idling until a departure would move the next camp out of a dangerous hex."""
    assert_matches_exhaustive_search(generate_scenario(41, "train"), "safest")


def test_turning_back_at_a_station_takes_the_next_departure():
    world = build_hex_map("A . . B", scale=65, A={"kind": "town"}, B={"kind": "town"})
    world = add_line(world, "rail", "A", "B", departures=(8 * 60, 15 * 60), fare=1)
    itinerary = plan_itinerary(world, "A", "B", "A", rules="wyrlde", by="ground,train")
    assert (itinerary.arrival, itinerary.hazard, itinerary.fare) == approx((15 + 3, 2 * to_hazard(0.1), 2 * 4))


def test_passengers_stay_aboard_through_a_waypoint():
    world = add_line(build_hex_map("A . P B", scale=65), "rail", "A", "B", departures=(8 * 60,))
    itinerary = plan_itinerary(world, "A", "P", "B", rules="wyrlde", by="ground,train")
    assert (itinerary.arrival, itinerary.hazard) == approx((8 + 3, to_hazard(0.1)))


@pytest.mark.parametrize("seed", [1, 2])
def test_long_safest_route_is_proved_and_is_the_one_shown_beside_the_fastest(seed):
    world = add_random_features(generate_hex_map(4000, seed=seed), places=40, lines=20, kinds=("road", "river"))
    points = sorted(place.point for place in world.places)
    campaign, trip = Campaign(world), build_trip(world, points[2], points[-3])
    safest = TripPlanner().plan_itinerary(campaign, replace(trip, goal="safest"))
    other = TripPlanner().plan_trip(campaign, trip).other
    assert safest.is_optimal and len(safest.nights) > 15
    assert (other.route, other.arrival) == (safest.route, safest.arrival)


def test_long_safest_polygon_route_sleeps_in_each_of_many_towns():
    """Towns are 15 miles apart in two rows, and a day is 16 miles, so no night need be spent in the open."""
    towns = {f"T{index}": ((15 * (index // 2), index % 2 * 3), {"kind": "town"}) for index in range(90)}
    world = build_box_map((".", -5, -5, 700, 10), **towns)
    itinerary = plan_itinerary(world, "T0", "T88", goal="safest")
    assert itinerary.hazard == pytest.approx(44 * 15 / 2 / 8 * to_hazard(0.33), rel=0.001)
