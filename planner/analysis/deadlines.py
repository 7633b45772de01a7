"""Whether a trip can meet a deadline, with how little strain, and how late it can depart."""

import math
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from planner.analysis.paces import exceeds_strain_limit
from planner.analysis.trips import require_route
from planner.errors import InvalidInputError, NoRouteError
from planner.model.campaign import Campaign
from planner.model.clock import round_to_minutes
from planner.model.route import Leg
from planner.model.travel_state import TIME_EPSILON_HOURS
from planner.model.trip import Trip
from planner.progress import progress_step
from planner.simulation.itinerary import Itinerary
from planner.simulation.paces import BEST, IN_TIME, get_steady_pace, get_trip_model
lazy from planner.planning.trip_planner import TripPlanner

DEPARTURE_DAY_COUNT = 7

_MAX_ROUTE_COUNT = 4  # that the search for the latest departure bisects along, before it plans every departure


class DeadlineStatus(NamedTuple):
    met: bool  # to the nearest minute, as times are shown
    margin_hours: float  # negative when late


@dataclass(frozen=True)
class DeadlineAnalysis:
    deadline: float
    steady: Itinerary | None  # at the trip's own pace, if the party arrives at that
    best: Itinerary
    least_strain: Itinerary | None  # None if no plan within the strain limit meets the deadline
    # None for a trip in play, and where no departure since day 1 began meets the deadline within the strain limit.
    latest_steady_departure: float | None
    latest_best_departure: float | None
    departures: list[Itinerary]  # at the steady pace, leaving on each of the coming days; only with generated weather


def compare_with_deadline(itinerary: Itinerary, deadline: float) -> DeadlineStatus:
    return DeadlineStatus(round_to_minutes(itinerary.arrival - deadline) <= 0, deadline - itinerary.arrival)


def get_deadline_status(itinerary: Itinerary) -> DeadlineStatus | None:
    """Return None unless the trip is paced to a deadline."""
    deadline = itinerary.trip.schedule.deadline
    if deadline is None or itinerary.trip.pace != IN_TIME.name:
        return None
    return compare_with_deadline(itinerary, deadline)


def is_feasible(itinerary: Itinerary, deadline: float) -> bool:
    """Return whether `itinerary` meets `deadline` within the strain limit."""
    return compare_with_deadline(itinerary, deadline).met and not exceeds_strain_limit(itinerary)


def analyze_deadline(planner: TripPlanner, campaign: Campaign, trip: Trip, deadline: float) -> DeadlineAnalysis:
    require_route(trip)
    if deadline <= trip.departure:
        raise InvalidInputError("The deadline comes before the party sets out. Choose a later one.")
    steady = paced = latest_steady = latest_best = None
    steady_trip = replace(trip, pace=get_steady_pace(get_trip_model(campaign, trip), trip.pace))
    with progress_step(0, 5), suppress(NoRouteError):
        steady = planner.plan_itinerary(campaign, steady_trip)
    with progress_step(1, 5):
        best = planner.plan_itinerary(campaign, replace(trip, pace=BEST.name))
        if trip.goal == "safest" and not compare_with_deadline(best, deadline).met:
            best = planner.plan_itinerary(campaign, replace(best.trip, goal="fastest"))
    if compare_with_deadline(best, deadline).met:
        paced_trip = replace(best.trip, pace=IN_TIME.name, schedule=replace(trip.schedule, deadline=deadline))
        with progress_step(2, 5):
            paced = planner.plan_itinerary(campaign, paced_trip)
    if not trip.play:
        with progress_step(3, 5):
            latest_best = _find_latest_departure(planner, best, deadline)
            if steady and not exceeds_strain_limit(steady):
                latest_steady = _find_latest_departure(planner, steady, deadline)
    with progress_step(4, 5):
        departures = (
            _plan_departures(planner, campaign, steady_trip) if trip.wilderness.weather and not trip.play else []
        )
    feasible = [itinerary for itinerary in (steady, paced, best) if itinerary and is_feasible(itinerary, deadline)]
    least_strain = min(feasible, key=lambda itinerary: itinerary.peak_strain.amount, default=None)
    return DeadlineAnalysis(deadline, steady, best, least_strain, latest_steady, latest_best, departures)


def _plan_departures(planner: TripPlanner, campaign: Campaign, trip: Trip) -> list[Itinerary]:
    """Return the itinerary of `trip` and of each delay of whole days. A departure with no route is omitted."""
    itineraries = []
    for delay_days in range(DEPARTURE_DAY_COUNT):
        with progress_step(delay_days, DEPARTURE_DAY_COUNT), suppress(NoRouteError):
            itineraries.append(planner.plan_itinerary(campaign, trip.with_departure(trip.departure + 24 * delay_days)))
    return itineraries


def _find_latest_departure(planner: TripPlanner, itinerary: Itinerary, deadline: float) -> float | None:
    """Return the last whole minute that meets `deadline`, by bisection where the duration depends on the departure."""
    campaign, trip = itinerary.campaign, itinerary.trip
    estimate_minutes = math.floor((deadline - itinerary.elapsed + TIME_EPSILON_HOURS) * 60)
    has_timetables = any(line.departures for line in itinerary.world.lines) and len(itinerary.travel_model.modes) > 1
    # Each day's travel begins at the time of departure, so otherwise every departure gives the same duration.
    varies_by_day = trip.date or trip.conditions.bad_weather or trip.wilderness.weather or trip.inherited_state
    if not (has_timetables or varies_by_day or trip.goal == "safest"):
        return estimate_minutes / 60 if estimate_minutes >= 0 else None

    def plan_departure(minute: int, legs: tuple[Leg, ...] | None = None) -> Itinerary | None:
        """Return the itinerary along `legs` or by the best route, if it meets the deadline."""
        moved = trip.with_departure(minute / 60)
        with suppress(NoRouteError):
            result = planner.follow_route(campaign, moved, legs) if legs else planner.plan_itinerary(campaign, moved)
            return result if result.arrival <= deadline + TIME_EPSILON_HOURS else None
        return None

    def find_last_minute(minutes: range, legs: tuple[Leg, ...] | None = None) -> int:
        """Return the last of `minutes` that meets the deadline, or else the minute before them."""
        if estimate_minutes in minutes and plan_departure(estimate_minutes, legs):
            if not plan_departure(estimate_minutes + 1, legs):
                return estimate_minutes
            minutes = range(estimate_minutes + 2, minutes.stop)
        return minutes.start - 1 + bisect_left(minutes, True, key=lambda minute: not plan_departure(minute, legs))

    # Bisect along a known route, which needs no search. Planning the next minute may then find a better route.
    minutes, legs = range(int(deadline * 60)), itinerary.route.legs
    for _ in range(_MAX_ROUTE_COUNT if trip.goal == "fastest" else 0):
        minute = find_last_minute(minutes, legs)
        if later := plan_departure(minute + 1):
            minutes, legs = range(minute + 2, minutes.stop), later.route.legs
        else:
            is_confirmed = minute < minutes.start or plan_departure(minute)
            minutes = range(minute + 1, minute + 1) if is_confirmed else range(minutes.start, minute)
            break
    minute = find_last_minute(minutes)
    return minute / 60 if minute >= 0 else None
