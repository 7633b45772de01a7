"""Recognizes coordinates that may be longitude and latitude, and fits such a map to the globe."""

from dataclasses import replace

import numpy as np
import shapely

from planner.io.importers.antimeridian import MIN_CROSSING_DEGREES, cut_polygons
from planner.io.importers.parsed_map import ParsedMap, to_points, transform_features
from planner.model.base import Bounds, FloatArray
from planner.model.features import LineFeature
from planner.model.map import Map
lazy from planner.model.globe import GlobeGeometry

_MAX_OVERSHOOT_DEGREES = 1  # of a hand-drawn outline, past a pole or the antimeridian
_SNAP_DEGREES = 0.01  # GIS tools often cut shapes just short of the antimeridian


def could_be_degrees(parsed: ParsedMap) -> bool:
    """Return whether the polygons of `parsed` lie within the range of longitude and latitude."""
    if parsed.is_hex_map or not parsed.y_up:
        return False
    min_x, min_y, max_x, max_y = _get_polygon_bounds(parsed)
    excess = max(-90 - min_y, max_y - 90, -360 - min_x, max_x - 360, (max_x - min_x - 360) / 2)
    return excess <= _MAX_OVERSHOOT_DEGREES


def clip_to_globe(parsed: ParsedMap) -> ParsedMap:
    """Move the vertices that are just past, or just short of, a pole or the antimeridian onto it, and cut there."""
    min_x, _, max_x, _ = _get_polygon_bounds(parsed)
    is_centred_on_zero = max(-min_x, max_x) <= 180 + _MAX_OVERSHOOT_DEGREES
    limits = np.array([180 if is_centred_on_zero else np.inf, 90])

    def clip(points: FloatArray) -> FloatArray:
        excess: FloatArray = np.abs(points) - limits
        is_at_limit = (excess > -_SNAP_DEGREES) & (excess <= _MAX_OVERSHOOT_DEGREES)
        return np.where(is_at_limit, np.copysign(limits, points), points)

    shapes = shapely.transform([polygon.shape for polygon in parsed.polygons], clip)
    polygons = [replace(polygon, shape=shape) for polygon, shape in zip(parsed.polygons, shapes, strict=True)]
    places, lines, shortcuts = transform_features(parsed.places, parsed.lines, parsed.shortcuts, clip)
    parsed = replace(parsed, polygons=polygons, places=places, lines=lines, shortcuts=shortcuts)
    return cut_polygons(parsed, -180 if is_centred_on_zero else min(min_x, 0))


def expand_bounds_on_globe(bounds: Bounds, margin: float) -> Bounds:
    """Return `bounds` with `margin` added, and extended to hold the great circle between any two points in them."""
    min_x, min_y, max_x, max_y = bounds
    if max_x - min_x + 2 * margin >= 180:
        west = -180 if max(-min_x, max_x) <= 180 else min(min_x, 0)
        return west, -90, west + 360, 90
    # Clairaut's relation gives the highest latitude of the great circle between two corners on one parallel.
    tangents: FloatArray = np.tan(np.radians([min_y, max_y])) / np.cos(np.radians(max_x - min_x) / 2)
    south, north = np.degrees(np.arctan(tangents)).tolist()
    return min_x - margin, max(min(min_y, south) - margin, -90), max_x + margin, min(max(max_y, north) + margin, 90)


def wrap_features(world: Map) -> Map:
    """Give the features of a globe the longitudes that its terrain has, and cut lines at the antimeridian."""
    globe = GlobeGeometry(world.terrain_layer, world.scale)
    places, lines, shortcuts = transform_features(world.places, world.lines, world.shortcuts, globe.wrap_points)
    parts = tuple(part for line in lines for part in _cut_line(globe, line))
    return replace(world, places=tuple(places), lines=parts, shortcuts=tuple(shortcuts))


def _cut_line(globe: GlobeGeometry, line: LineFeature) -> list[LineFeature]:
    points = np.array(line.points)
    spans: FloatArray = np.abs(np.diff(points[:, 0]))
    circles_globe = spans.tolist() == [360]  # drawn straight from one side of the map to the other
    if circles_globe or spans.max() <= MIN_CROSSING_DEGREES:
        return [line]
    parts = globe.split_path(points)
    return [replace(line, points=to_points(part)) for part in parts if len(part) > 1]


def _get_polygon_bounds(parsed: ParsedMap) -> Bounds:
    min_x, min_y, max_x, max_y = shapely.total_bounds([polygon.shape for polygon in parsed.polygons]).tolist()
    return min_x, min_y, max_x, max_y
