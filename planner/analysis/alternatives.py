"""The Pareto front of arrival against risk, by the epsilon-constraint method.

Each alternative is an ordinary trip: the fastest, or the safest within a time limit or through one more waypoint.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from planner.analysis.route_names import name_routes
from planner.analysis.trips import require_route
from planner.analysis.via_points import find_via_points, get_min_separation
from planner.errors import NoRouteError
from planner.model.campaign import Campaign
from planner.model.trip import Trip, Waypoint
from planner.progress import progress_step
from planner.simulation.itinerary import Itinerary
lazy from planner.planning.trip_planner import TripPlanner

MAX_ALTERNATIVE_COUNT = 5

_STEP_HOURS = 1 / 60  # times are shown to the minute
_ARRIVAL_EPSILON_HOURS = 1e-5
_MIN_HAZARD_RATIO = 1e-4  # a later route must be safer by this fraction
_MAX_STEP_COUNT, _MAX_VIA_POINT_COUNT = 5, 4


class Alternative(NamedTuple):
    name: str
    itinerary: Itinerary  # its trip is the one to adopt


@dataclass(frozen=True)
class AlternativeSet:
    alternatives: list[Alternative]  # from the fastest to the safest
    is_complete: bool  # False if the front has more points than these
    is_optimal: bool  # whether the search proved both ends of the front


def find_alternatives(planner: TripPlanner, campaign: Campaign, trip: Trip) -> AlternativeSet:
    require_route(trip)
    trip = replace(trip, schedule=replace(trip.schedule, max_elapsed_hours=None))
    with progress_step(0, 4):
        fastest, safest = (planner.plan_itinerary(campaign, replace(trip, goal=goal)) for goal in ("fastest", "safest"))
    if not fastest.miles:
        return AlternativeSet([Alternative("Staying put", fastest)], is_complete=True, is_optimal=True)
    min_separation = get_min_separation(campaign.map, fastest.route.path)
    with progress_step(1, 2):
        candidates, is_complete = _trace_front(planner, fastest, safest)
    if not campaign.map.grid and (_is_safer(safest, fastest) or not safest.is_optimal):
        for via_trip in islice(_list_via_trips(planner, candidates, min_separation), _MAX_VIA_POINT_COUNT):
            with progress_step(9, 10), suppress(NoRouteError):
                candidates.append(planner.plan_itinerary(campaign, via_trip))
    front = _remove_dominated(candidates)
    selected = _select_spread(front)
    return AlternativeSet(
        [*map(Alternative, name_routes(selected, min_separation), selected, strict=True)],
        is_complete and len(selected) == len(front),
        fastest.is_optimal and safest.is_optimal,
    )


def _trace_front(planner: TripPlanner, fastest: Itinerary, safest: Itinerary) -> tuple[list[Itinerary], bool]:
    """Plan the safest trip that arrives before the previous one, repeatedly. Also return whether that reached the end.

    A long front is not enumerated: the rest of it is sampled at even intervals.
    """
    trip, itineraries = safest.trip, [fastest, safest]
    first_departure = trip.reset_play().departure  # from which `max_elapsed_hours` counts

    def plan_until(latest_arrival: float) -> float:
        """Add the safest trip that arrives by `latest_arrival`, and return the limit for the next step."""
        max_elapsed_hours = max(latest_arrival, fastest.arrival) + _ARRIVAL_EPSILON_HOURS - first_departure
        limited_trip = replace(trip, schedule=replace(trip.schedule, max_elapsed_hours=max_elapsed_hours))
        with progress_step(len(itineraries) - 2, _MAX_STEP_COUNT + MAX_ALTERNATIVE_COUNT):
            itineraries.append(planner.plan_itinerary(safest.campaign, limited_trip))
        return get_next_limit(itineraries[-1]) if itineraries[-1].arrival <= latest_arrival + _STEP_HOURS / 2 else 0

    def get_next_limit(itinerary: Itinerary) -> float:
        is_between = _is_safer(itinerary, fastest) and itinerary.arrival > fastest.arrival + 2 * _ARRIVAL_EPSILON_HOURS
        return max(itinerary.arrival - _STEP_HOURS, fastest.arrival) if is_between else 0

    limit = get_next_limit(safest)
    for _ in range(_MAX_STEP_COUNT):
        limit = limit and plan_until(limit)
    if not limit:
        return itineraries, True
    for sample in np.linspace(limit, fastest.arrival, MAX_ALTERNATIVE_COUNT)[1:].tolist():
        if sample <= limit:
            limit = plan_until(sample)
    return itineraries, False


def _list_via_trips(planner: TripPlanner, known: list[Itinerary], min_separation: float) -> Iterator[Trip]:
    """Yield the first of the `known` trips with one more waypoint on its longest leg that is not drawn."""
    trip, legs = known[0].trip, known[0].route.legs
    leg_miles = [
        0 if stop.drawn else sum(segment.miles for segment in leg)
        for stop, leg in zip(trip.waypoints[1:], legs, strict=True)
    ]
    if not any(leg_miles):
        return
    leg_index = leg_miles.index(max(leg_miles))
    before, after = trip.waypoints[: leg_index + 1], trip.waypoints[leg_index + 1 :]
    problem, paths = planner.build_problem(known[0].campaign, trip), [itinerary.route.path for itinerary in known]
    for point, goal in find_via_points(problem, leg_index, paths, min_separation):
        waypoint = Waypoint(point, pace=after[0].pace, hours=after[0].hours)
        yield replace(trip, goal=goal, waypoints=(*before, waypoint, *after))


def _is_safer(itinerary: Itinerary, other: Itinerary) -> bool:
    return itinerary.hazard < other.hazard * (1 - _MIN_HAZARD_RATIO)


def _remove_dominated(itineraries: list[Itinerary]) -> list[Itinerary]:
    """Return the Pareto front in order of arrival. Of equal itineraries the first is kept: it has the simpler trip."""

    def is_no_worse(itinerary: Itinerary, other: Itinerary) -> bool:
        return itinerary.arrival < other.arrival + _STEP_HOURS / 2 and not _is_safer(other, itinerary)

    front: list[Itinerary] = []
    for itinerary in itineraries:
        if not any(is_no_worse(kept, itinerary) for kept in front):
            front = [*(kept for kept in front if not is_no_worse(itinerary, kept)), itinerary]
    return sorted(front, key=lambda itinerary: itinerary.arrival)


def _select_spread(front: list[Itinerary]) -> list[Itinerary]:
    """Return both ends of `front` and the points furthest from those already selected (farthest-point sampling)."""
    if len(front) <= MAX_ALTERNATIVE_COUNT:
        return front
    costs = np.array([(itinerary.arrival, itinerary.hazard) for itinerary in front])
    points, indexes = (costs / np.ptp(costs, axis=0)).tolist(), [0, len(front) - 1]
    while len(indexes) < MAX_ALTERNATIVE_COUNT:
        distances = [min(math.dist(point, points[index]) for index in indexes) for point in points]
        indexes.append(distances.index(max(distances)))
    return [front[index] for index in sorted(indexes)]
