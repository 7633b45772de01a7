"""Which undiscovered places a party in play finds, and when the players learn of them."""

from collections.abc import Iterable
from dataclasses import replace

import shapely

from planner.model.base import Point
from planner.model.features import Place
from planner.model.map import Map
from planner.model.trip import Trip
from planner.play.session import start_session

SEARCH_RADIUS_MILES = 3  # without hexes


def list_searched_places(world: Map, point: Point) -> list[Place]:
    """Return every place that a search from `point` covers, GM-only ones included."""
    centre = world.snap(point)
    radius = 1 if world.grid else world.geometry.to_map_units(SEARCH_RADIUS_MILES)
    indexes = world.geometry.find_points_near(world.place_index, [shapely.Point(centre)], radius)[1]
    places = [world.places[index] for index in sorted(indexes)]
    return [place for place in places if not world.grid or world.snap(place.point) == centre]


def reveal_places(world: Map, trip: Trip, found: Iterable[Place]) -> tuple[Trip, tuple[int, ...]]:
    """Return the indexes of the places to mark as known. While the party is lost, the trip holds them back."""
    trip, session = start_session(trip)
    new_ids = (place.feature_id for place in found if not (place.discovered or place.secret))
    place_ids = tuple(dict.fromkeys([*session.unrevealed_places, *new_ids]))
    if session.state.disorientation or not place_ids:
        return replace(trip, play=replace(session, unrevealed_places=place_ids)), ()
    indexes = tuple(index for index, place in enumerate(world.places) if place.feature_id in place_ids)
    return replace(trip, play=replace(session, unrevealed_places=())), indexes
