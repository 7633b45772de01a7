"""Compares plans under generated weather with a brute-force search that runs the simulator on every choice."""

import heapq
from dataclasses import replace
from itertools import count

import pytest

from planner.model.campaign import Campaign
from planner.model.events import StockRanShort
from planner.model.party import Member, Party
from planner.model.route import RouteSegment
from planner.model.weather import Weather, WeatherSettings
from planner.model.wilderness import WildernessOptions
from planner.planning.search import MAX_IDLE_DAYS
from planner.planning.trip_planner import TripPlanner
from planner.rules.encounters import get_patrol_ranges
from planner.simulation.actions import Camp, Travel
from tests.planning.test_optimality import for_each_goal, for_each_seed
from tests.support.maps import PLANNER, build_box_map, build_hex_map, build_trip

WITH_WEATHER = WildernessOptions(weather=True)
BLIZZARD = Weather("blizzard", "cold", "strong")


def build_campaign(world, seed=0, daily_weather=()):
    """`daily_weather` overrides the days from the first."""
    settings = WeatherSettings(seed)
    for day_index, weather in enumerate(daily_weather):
        settings = settings.with_override(day_index, weather)
    return Campaign(world, weather=settings)


def build_step_actions(problem, cell, neighbour):
    world, ranges = problem.world, get_patrol_ranges(problem.travel_model.rules)
    start, end = world.grid.get_centre(cell), world.grid.get_centre(neighbour)
    middle, mode_id = ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2), problem.travel_model.modes[0].id
    halves = (start, middle, world.get_surface(start, ranges)), (middle, end, world.get_surface(end, ranges))
    return [
        Travel(RouteSegment(first, last, world.scale / 2, surface, mode_id), problem.settings[0])
        for first, last, surface in halves
    ]


def find_optimal_cost(campaign, trip):
    """Run Dijkstra's algorithm on whole simulator states, with no bound, no dominance and no memoization."""
    problem, grid, tie_breakers = PLANNER.build_problem(campaign, trip), campaign.map.grid, count()
    start, goal = (grid.find_cell(stop.point) for stop in trip.waypoints)
    queue, visited = [(0, 0, 0, start, 0, problem.start)], set()
    while True:
        cost, _, hazard, cell, idle_day_count, state = heapq.heappop(queue)
        if cell == goal:
            return cost
        if (key := (cell, idle_day_count, round(state.clock, 6), state.weather)) in visited:
            continue
        visited.add(key)
        neighbours = [other for other in grid.get_neighbours(cell).tolist() if other >= 0]
        moves = [(other, idle_day_count, build_step_actions(problem, cell, other)) for other in neighbours]
        new_idle_day_count = idle_day_count + int(state.clock == state.day_start)
        moves += [(cell, new_idle_day_count, [Camp()])] if new_idle_day_count <= MAX_IDLE_DAYS else []
        for head, idle_days, actions in moves:
            transitions = [*problem.simulator.run(state, actions)]
            total_hazard = hazard + sum(step.activity.hazard for step in transitions if step.activity)
            end = transitions[-1].state
            new_cost = end.clock - trip.departure if trip.goal == "fastest" else total_hazard
            heapq.heappush(queue, (new_cost, next(tie_breakers), total_hazard, head, idle_days, end))


@for_each_seed
@for_each_goal
def test_route_matches_brute_force(goal, seed):
    world = build_hex_map("A f . B\n . T h .", scale=8, A={"kind": "town"}, T={"kind": "village"})
    campaign, trip = build_campaign(world, seed), build_trip(world, "A", "B", goal=goal, wilderness=WITH_WEATHER)
    trip = replace(trip, conditions=replace(trip.conditions, season="winter"))
    itinerary = PLANNER.plan_itinerary(campaign, trip)
    cost = itinerary.elapsed if goal == "fastest" else itinerary.hazard
    assert cost == pytest.approx(find_optimal_cost(campaign, trip), abs=1e-6)


@pytest.mark.parametrize(
    "world",
    [
        build_hex_map("A . B", A={"kind": "town"}),
        build_box_map((".", 0, 0, 20, 4), A=((1, 2), {"kind": "town"}), B=(13, 2)),
    ],
    ids=["hexes", "polygons"],
)
def test_safest_route_waits_in_a_town_until_the_snow_ends(world):
    campaign = build_campaign(world, daily_weather=[Weather("snow", "cold")] * 2 + [Weather()] * 8)
    trip = build_trip(world, "A", "B", goal="safest", wilderness=WITH_WEATHER)
    plan, fair = PLANNER.plan_trip(campaign, trip), PLANNER.plan_itinerary(campaign, build_trip(world, "A", "B"))
    assert (plan.itinerary.elapsed, plan.itinerary.hazard) == pytest.approx((48 + 6, fair.hazard))
    assert plan.other.hours[0].start == trip.departure and plan.other.hazard > fair.hazard


@pytest.mark.parametrize("pace", ["normal", "best"])
@for_each_goal
def test_plan_does_not_depend_on_earlier_plans(goal, pace):
    world = build_hex_map("A . f . T . . h . B\n . . . f . . . . . .", A={"kind": "town"}, T={"kind": "town"})
    planner, trip = TripPlanner(), build_trip(world, "A", "B", goal=goal, pace=pace)
    cases = [(build_campaign(world, seed), replace(trip, wilderness=WITH_WEATHER)) for seed in (1, 2)]
    cases += [(build_campaign(world, 1, [BLIZZARD]), cases[0][1]), (build_campaign(world), trip)]
    for campaign, case_trip in cases:
        itinerary, expected = (other.plan_itinerary(campaign, case_trip) for other in (planner, TripPlanner()))
        assert (itinerary.arrival, itinerary.hazard) == pytest.approx((expected.arrival, expected.hazard))


@pytest.mark.parametrize("pace", ["normal", "hurried", "best"])
def test_itinerary_carries_the_stock_and_a_shortage_is_not_called_optimal(pace):
    world = build_hex_map("A . . . B", scale=150)
    campaign = Campaign(world, parties=(Party("Ash", (Member("Ash", spd=8, fatigue_factor=200),)),))
    trip = build_trip(world, "A", "B", pace=pace, wilderness=WildernessOptions(stock=True))
    itinerary = PLANNER.plan_itinerary(campaign, trip)
    assert itinerary.nights[1].state.stock.carried.food < itinerary.nights[0].state.stock.carried.food
    assert any(isinstance(event, StockRanShort) for entry in itinerary.entries for event in entry.events)
    assert not itinerary.is_optimal
