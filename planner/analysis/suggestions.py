"""Changes to offer for a trip: remedies that give it a route, the other goal's route, and a better pace."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from planner.errors import InvalidInputError, NoRouteError
from planner.model.campaign import Campaign
from planner.model.map import IDEAL_SURFACE
from planner.model.transport import TransportType
from planner.model.trip import Trip
from planner.planning.trip_planner import Plan, TripPlanner
from planner.rules.loader import get_rules
from planner.simulation.itinerary import Itinerary
from planner.simulation.paces import has_planned_pace

_MAX_REMEDIES = 2
_MIN_HOURS_SAVED, _MIN_ENCOUNTER_FRACTION_SAVED = 5 / 60, 0.05  # by an alternative that is worth offering


class Remedy(NamedTuple):
    label: str  # an imperative phrase, for a button
    trip: Trip


def find_remedies(planner: TripPlanner, campaign: Campaign, trip: Trip) -> list[Remedy]:
    """Return changes of one setting that give `trip` a route. Each is verified by planning the changed trip."""
    remedies: list[Remedy] = []
    for remedy in _list_candidates(campaign, trip):
        if remedy.trip != trip and len(remedies) < _MAX_REMEDIES:
            with suppress(InvalidInputError, NoRouteError):
                planner.plan_itinerary(campaign, remedy.trip, refine=False)
                remedies.append(remedy)
    if not remedies:
        # A journey may need several ways of travel at once.
        unrestricted = _allow_transports(trip, *get_rules(campaign).transports)
        with suppress(InvalidInputError, NoRouteError):
            planner.plan_itinerary(campaign, unrestricted, refine=False)
            remedies.append(Remedy("Allow every way of travel", unrestricted))
    return remedies


def get_useful_alternative(plan: Plan) -> Itinerary | None:
    """Return the other goal's route if it is noticeably better by that goal's own measure."""
    itinerary, other = plan.itinerary, plan.other
    if other is None:
        return None
    if other.trip.goal == "fastest":
        return other if itinerary.arrival - other.arrival >= _MIN_HOURS_SAVED else None
    is_safer = other.expected_encounters < itinerary.expected_encounters * (1 - _MIN_ENCOUNTER_FRACTION_SAVED)
    return other if is_safer else None


def is_pace_faster_than_normal(itinerary: Itinerary) -> bool:
    """Return whether the trip has one steady pace, at which the rested party outruns its normal pace."""
    trip, travel_model = itinerary.trip, itinerary.travel_model
    if has_planned_pace(trip) or all(waypoint.pace for waypoint in trip.waypoints[1:]):
        return False
    chosen_rate, normal_rate = (
        travel_model.get_rate(travel_model.modes[0], pace, travel_model.rested_levels, IDEAL_SURFACE)
        for pace in (trip.pace, "normal")
    )
    return chosen_rate.mph > normal_rate.mph


def compute_normal_arrival(planner: TripPlanner, campaign: Campaign, trip: Trip) -> float:
    """Return the clock at which `trip` would arrive at the normal pace."""
    return planner.plan_itinerary(campaign, replace(trip, pace="normal")).arrival


def _list_candidates(campaign: Campaign, trip: Trip) -> Iterator[Remedy]:
    rules = get_rules(campaign)

    def replace_waypoints(**changes: object) -> Trip:
        return replace(trip, waypoints=tuple(replace(stop, **changes) for stop in trip.waypoints))  # type: ignore[arg-type]

    yield Remedy("Stop avoiding places", replace(trip, avoid=()))
    yield Remedy("Use the normal pace", replace(replace_waypoints(pace=None), pace="normal"))
    yield Remedy("Use the usual hours", replace(replace_waypoints(hours=None), hours=rules["day.hours"]))
    yield Remedy("Drop the time limit", replace(trip, schedule=replace(trip.schedule, max_elapsed_hours=None)))
    for transport in rules.transports:
        label = "Allow travel by land" if transport == "ground" else f"Allow travel by {transport}"
        yield Remedy(label, _allow_transports(trip, transport))
    yield Remedy("Find the way instead", replace_waypoints(drawn=False, shape_points=()))


def _allow_transports(trip: Trip, *transports: TransportType) -> Trip:
    allowed = tuple(dict.fromkeys((*trip.conditions.transports, *transports)))
    return replace(trip, conditions=replace(trip.conditions, transports=allowed))
