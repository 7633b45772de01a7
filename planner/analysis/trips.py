"""Derives the trips that the analyses plan from the GM's trip."""

from dataclasses import replace

from planner.errors import ErrorRemedy, InvalidInputError
from planner.model.base import Point
from planner.model.trip import Trip, Waypoint
from planner.simulation.paces import BEST, IN_TIME


def require_route(trip: Trip) -> None:
    if len(trip.waypoints) < 2:
        raise InvalidInputError("Plan a trip first: click its start on the map, then its end.", ErrorRemedy.PLAN_TRIP)


def derive_trip(trip: Trip, *points: Point) -> Trip:
    """Return the fastest trip through `points` with the settings of `trip`. A party in play restarts its day."""
    return replace(
        trip,
        waypoints=tuple(map(Waypoint, points)),
        name="",
        goal="fastest",
        pace=BEST.name if trip.pace == IN_TIME.name else trip.pace,
        schedule=replace(trip.schedule, max_elapsed_hours=None, pushes_on=False),
        play=None,
        inherited_state=None if trip.play else trip.inherited_state,
        original_waypoints=(),
    ).with_departure(trip.play.state.day_start if trip.play else trip.departure)


def derive_continuation(trip: Trip, *points: Point) -> Trip:
    """Like `derive_trip`, but a party in play keeps its clock, its strain and the hours that it has used today."""
    return replace(derive_trip(trip, *points), play=trip.play and replace(trip.play, log=(), last_step_index=0))
