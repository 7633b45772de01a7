"""Snaps waypoints to places, and hand-drawn legs to roads. Tolerances are in map units."""

import math

import numpy as np
import shapely
from shapely.ops import substring

from planner.model.base import Point, to_point
from planner.model.features import LineFeature
from planner.model.map import Map

_ON_ROAD_TOLERANCE_FRACTION = 0.25  # of the snap tolerance; a point that was already snapped lies well within it


def snap_waypoint(world: Map, point: Point, tolerance: float) -> Point:
    """Snap `point` to a place within `tolerance`, then to the grid if there is one.

    Of several places, the most important wins, because its symbol is drawn over the others.
    """
    nearby = [world.places[index] for index in world.place_index.query(shapely.Point(point), "dwithin", tolerance)]
    place = min(nearby, key=lambda place: (place.rank, math.dist(place.point, point)), default=None)
    return world.snap(place.point if place else point)


def trace_along_roads(world: Map, start: Point, point: Point, tolerance: float) -> list[Point]:
    """Return the shape points that extend a drawn leg from `start` to the clicked `point`.

    Freehand input cannot follow a road on a polygon map exactly, so a `point` within `tolerance` of a road is projected
    onto it. If `start` lies on the same road, the result follows the road between the two.
    """
    end = snap_waypoint(world, point, tolerance)
    roads = [] if world.grid else [line for line in world.lines if line.is_road]
    roads_at_end = _find_lines_within(roads, end, tolerance)
    ends_at_place = world.find_place_at(end) is not None
    if shared_roads := _find_lines_within(roads_at_end, start, tolerance * _ON_ROAD_TOLERANCE_FRACTION):
        road = shared_roads[0].shape
        section = substring(road, road.project(shapely.Point(start)), road.project(shapely.Point(end)))
        points = [to_point(vertex) for vertex in shapely.get_coordinates(section)]
        return [*points, end] if ends_at_place else points
    if roads_at_end and not ends_at_place:
        return [to_point(shapely.get_coordinates(shapely.shortest_line(roads_at_end[0].shape, shapely.Point(end)))[0])]
    return [end]


def _find_lines_within(lines: list[LineFeature], point: Point, tolerance: float) -> list[LineFeature]:
    """Return the `lines` within `tolerance` of `point`, nearest first."""
    distances = shapely.distance(np.array([line.shape for line in lines], dtype=object), shapely.Point(point))
    return [lines[index] for index in np.argsort(distances) if distances[index] <= tolerance]
