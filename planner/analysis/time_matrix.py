"""The fastest trip between each ordered pair of points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from planner.analysis.trips import derive_trip
from planner.errors import InvalidInputError, NoRouteError
from planner.model.base import FloatArray, Point
from planner.model.campaign import Campaign
from planner.model.map import Map
from planner.model.trip import Trip
from planner.progress import map_with_progress
lazy from planner.planning.trip_planner import TripPlanner

MAX_POINT_COUNT = 30

type Endpoints = tuple[Point, Point]


class TripSummary(NamedTuple):
    elapsed: float
    travel_hours: float
    miles: float
    encounter_chance: float
    path: FloatArray


@dataclass(frozen=True, eq=False)
class TimeMatrix:
    trip: Trip  # the party and the settings; it has no waypoints
    points: tuple[Point, ...]
    cells: dict[Endpoints, TripSummary | None]  # None where there is no route


def list_major_places(world: Map, count: int = 5) -> list[Point]:
    """Return the points of the highest-ranking named places that the players know of."""
    places = sorted((place for place in world.places if place.name and not place.secret), key=lambda place: place.rank)
    return [*dict.fromkeys(world.snap(place.point) for place in places[: 4 * count])][:count]


def compute_time_matrix(
    planner: TripPlanner,
    campaign: Campaign,
    trip: Trip,
    points: Sequence[Point],
    known_cells: Mapping[Endpoints, TripSummary | None] = frozendict(),
) -> TimeMatrix:
    """Plan each pair that is not in `known_cells`, which must be from the same `campaign` and `trip`."""
    snapped_points = tuple(dict.fromkeys(map(campaign.map.snap, points)))
    if len(snapped_points) > MAX_POINT_COUNT:
        raise InvalidInputError(f"A table of travel times has at most {MAX_POINT_COUNT} places. Choose fewer.")

    def compute_cell(endpoints: Endpoints) -> TripSummary | None:
        if endpoints in known_cells:
            return known_cells[endpoints]
        try:
            itinerary = planner.plan_itinerary(campaign, derive_trip(trip, *endpoints))
        except NoRouteError:
            return None
        return TripSummary(
            itinerary.elapsed, itinerary.travel_hours, itinerary.miles, itinerary.encounter_chance, itinerary.route.path
        )

    pairs = [*permutations(snapped_points, 2)]
    cells = dict(zip(pairs, map_with_progress(compute_cell, pairs), strict=True))
    return TimeMatrix(derive_trip(trip), snapped_points, cells)
