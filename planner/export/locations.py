"""Describes the points of a trip by what is near them, never by their coordinates."""

import numpy as np

from planner.model.base import Point
from planner.model.features import Place
from planner.model.geometry import PLACE_RADIUS_MILES
from planner.model.map import Map
from planner.model.trip import Trip, format_trip_title
from planner.model.units import Units
from planner.play.session import get_onward_stops
from planner.simulation.itinerary import Itinerary

UNKNOWN_LAND = "unknown land"


def name_endpoints(world: Map, trip: Trip, units: Units) -> tuple[str, str]:
    """Return the names of the first and last stops of `trip`, which must have a waypoint."""
    origin, destination = (trip.original_waypoints or trip.waypoints)[0], trip.waypoints[-1]
    if not has_references(world):
        return "Start", "Destination"
    return (
        world.describe_place_or_location(origin.point, units),
        world.describe_place_or_location(destination.point, units),
    )


def name_trip(world: Map, trip: Trip, units: Units) -> str:
    """Return the name of `trip`, or else the names of its ends."""
    if trip.name or not trip.waypoints:
        return format_trip_title(world, trip)
    origin, destination = name_endpoints(world, trip, units)
    if trip.play and len(trip.original_waypoints) < 2 and not get_onward_stops(trip):
        return f"Free travel from {origin}"
    return f"{origin} → {destination if len(trip.waypoints) > 1 else '…'}"


def name_stop(world: Map, trip: Trip, index: int, units: Units) -> str:
    """Return the name of waypoint `index`: its place, what is near it or, on a map with no names, its role."""
    if has_references(world):
        return world.describe_place_or_location(trip.waypoints[index].point, units)
    return "Start" if index == 0 else "Destination" if index == len(trip.waypoints) - 1 else f"Stop {index}"


def name_point(itinerary: Itinerary, point: Point, units: Units) -> str:
    """Return the name of the place at `point`, or else `describe_point`."""
    place = itinerary.world.find_place_at(point)
    return place.name if place and place.name else describe_point(itinerary, point, units)


def describe_point(itinerary: Itinerary, point: Point, units: Units) -> str:
    """Return the hex label of `point`, or its bearing from the nearest place or, failing that, from the start."""
    world, start = itinerary.world, itinerary.route.start
    if has_references(world):
        return world.describe_location(point, units)
    reference = "the party's position" if itinerary.trip.play else "the start"
    miles = world.measure_miles(start, point)
    if miles <= PLACE_RADIUS_MILES:
        return reference
    return f"{miles * units.per_mile:,.0f} {units} {world.geometry.format_bearing(start, point)} of {reference}"


def is_described_by_bearing(itinerary: Itinerary, point: Point) -> bool:
    """Return whether `describe_point` gives a distance and a bearing, rather than a name or a hex label."""
    world = itinerary.world
    if world.grid:
        return False
    if not has_references(world):
        return world.measure_miles(itinerary.route.start, point) > PLACE_RADIUS_MILES
    nearby = np.flatnonzero(world.geometry.measure_distances(world.place_points, point) <= PLACE_RADIUS_MILES)
    return not any(_is_reference(world.places[index]) for index in nearby.tolist())


def has_references(world: Map) -> bool:
    """Return whether `Map.describe_location` has hexes or named places to refer to."""
    return bool(world.grid) or any(map(_is_reference, world.places))


def _is_reference(place: Place) -> bool:
    return bool(place.name) and not place.secret
