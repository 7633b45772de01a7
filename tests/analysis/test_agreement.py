"""Every analysis gives the arrival that the planned itinerary gives, however the clock affects the trip."""

import pickle
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from planner.analysis.alternatives import find_alternatives
from planner.analysis.deadlines import analyze_deadline
from planner.analysis.isochrones import compute_isochrones
from planner.analysis.pursuit import Pursuers, simulate_pursuit
from planner.analysis.time_matrix import compute_time_matrix
from planner.errors import NoRouteError
from planner.model.campaign import Campaign
from planner.model.party import Member, Party, Vehicle
from planner.model.schedule import ScheduleOptions
from planner.model.trip import Conditions, Waypoint
from planner.play.session import play_entries
from tests.support.maps import PLANNER, add_line, add_shortcut, build_box_map, build_hex_map, build_trip

WALKER = Member("Ash", speed=20, spd=8)
RIDERS = (replace(WALKER, rides="Bay"), Member("Bay", animal=True, speed=30))
FLYER = replace(WALKER, flying_speed=40, flying_spd=12, flying_factor=3)

# The members, the vehicles and the trip's fields
SCENARIOS = {
    "on foot": ((WALKER,), (), {}),
    "lodging": ((WALKER,), (), {"schedule": ScheduleOptions(lodging=True)}),
    "flight": ((FLYER,), (), {"by": "ground,flight"}),
    "timetable": ((WALKER,), (), {"by": "ground,train"}),
    "vessels": ((WALKER,), (), {"by": "ground,ship,barge,train"}),
    "wagon": ((WALKER,), (Vehicle("Wain", "wagon", may_leave=True),), {"by": "ground,ship"}),
    "relay posts": (RIDERS, (), {"pace": "gallop"}),
    "bad weather": ((WALKER,), (), {"conditions": Conditions(bad_weather=(2,)), "weather_speed": 50}),
    "roads": ((WALKER,), (), {"keeps_to_roads": True}),
}


def add_lines(world):
    world = add_line(world, "rail", "B", "D", "E", departures=(7 * 60, 15 * 60 + 30))
    world = add_line(world, "river", "C", "F", navigable=True)
    world = add_line(world, "road", "A", "B", "C")
    return add_shortcut(world, "portal", "D", "F", minutes=90, one_way=True)


def generate_world(seed):
    """Return 8 by 6 random hexes with the towns A to F, each of which is a port and a relay post."""
    rng = np.random.default_rng(seed)
    symbols = rng.choice(list("....ffh~~!"), 48)
    symbols[rng.choice(48, 6, replace=False)] = list("ABCDEF")
    towns = {name: {"kind": "town", "port": True, "relay": True} for name in "ABCDEF"}
    return add_lines(build_hex_map("\n".join(map("".join, symbols.reshape(6, 8))), **towns))


def build_scenario(name, world):
    members, vehicles, fields = SCENARIOS[name]
    return Campaign(world, "wyrlde", (Party("Party", members, vehicles),)), build_trip(world, "A", "E", **fields)


def plan_arrival(campaign, trip, destination):
    try:
        waypoints = trip.waypoints[0], Waypoint(destination)
        return PLANNER.plan_itinerary(campaign, replace(trip, waypoints=waypoints)).arrival
    except NoRouteError:
        return np.inf


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_isochrones_contain_exactly_the_hexes_that_trips_reach(scenario):
    campaign, trip = build_scenario(scenario, generate_world(1))
    isochrones, grid = compute_isochrones(PLANNER, campaign, trip, trip.waypoints[0].point, 2), campaign.map.grid
    arrivals = {cell: plan_arrival(campaign, trip, grid.get_centre(cell)) for cell in range(grid.size)}
    expected = {cell: clock for cell, clock in arrivals.items() if clock <= trip.departure + 48}
    assert isochrones.is_exact and isochrones.hex_clocks == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("scenario", ["lodging", "flight", "timetable", "relay posts"])
def test_isochrones_contain_exactly_the_places_that_trips_reach_on_polygons(scenario):
    points = {"A": (2, 2), "B": (14, 4), "C": (19, 12), "D": (40, 6), "E": (70, 18), "F": (30, 27)}
    towns = {name: (point, {"kind": "town", "relay": True}) for name, point in points.items()}
    world = add_lines(build_box_map((".", 0, 0, 80, 30), ("f", 22, 0, 34, 20), **towns))
    campaign, trip = build_scenario(scenario, world)
    places = compute_isochrones(PLANNER, campaign, trip, points["A"], 2).places
    arrivals = {name: plan_arrival(campaign, trip, point) for name, point in points.items()}
    expected = {name: clock for name, clock in arrivals.items() if clock <= trip.departure + 48}
    assert {place.name: clock for place, clock, _ in places} == pytest.approx(expected)


@pytest.mark.parametrize("scenario", ["on foot", "vessels"])
@pytest.mark.parametrize("entry_count", [1, 4])
def test_isochrones_in_play_start_from_the_current_state(scenario, entry_count):
    campaign, trip = build_scenario(scenario, generate_world(1))
    trip = play_entries(PLANNER.plan_itinerary(campaign, trip), entry_count)
    places = compute_isochrones(PLANNER, campaign, trip, trip.waypoints[0].point, 6).places
    arrival = next(clock for place, clock, _ in places if place.name == "E")
    assert arrival == pytest.approx(PLANNER.plan_itinerary(campaign, trip).arrival)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_matrix_deadline_and_pursuit_agree_with_the_itinerary(scenario):
    campaign, trip = build_scenario(scenario, generate_world(1))
    itinerary, (start, end) = PLANNER.plan_itinerary(campaign, trip), (stop.point for stop in trip.waypoints)
    assert compute_time_matrix(PLANNER, campaign, trip, [start, end]).cells[start, end].elapsed == itinerary.elapsed
    assert analyze_deadline(PLANNER, campaign, trip, itinerary.arrival + 1).steady.arrival == itinerary.arrival
    pursuers = Pursuers(campaign.parties[0], start, trip.departure + 2400, trip.pace)
    pursuit = pickle.loads(pickle.dumps(simulate_pursuit(PLANNER, campaign, trip, pursuers)))
    assert (pursuit.quarry.itinerary.arrival, pursuit.catch_clock) == (itinerary.arrival, None)
    if scenario not in ("lodging", "bad weather"):  # pursuers seek no beds, and leave after the weather has cleared
        assert pursuit.margin_hours == pytest.approx(2400, abs=1 / 60)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_alternatives_include_the_safest_route_for_every_time_limit(seed):
    campaign, trip = build_scenario("on foot", generate_world(seed))
    result = find_alternatives(PLANNER, campaign, trip)
    front = [alternative.itinerary for alternative in result.alternatives]
    assert all(first.arrival < second.arrival and first.hazard > second.hazard for first, second in pairwise(front))
    for hours in np.linspace(front[0].elapsed + 1e-4, front[-1].elapsed + 24, 8).tolist():
        limited_trip = replace(trip, goal="safest", schedule=ScheduleOptions(max_elapsed_hours=hours))
        hazard = PLANNER.plan_itinerary(campaign, limited_trip).hazard
        offered_hazard = min(itinerary.hazard for itinerary in front if itinerary.elapsed <= hours)
        assert result.is_complete and offered_hazard == pytest.approx(hazard, rel=1e-3)
