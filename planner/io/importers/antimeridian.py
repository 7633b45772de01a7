"""Cuts the polygons that cross the antimeridian uncut, which would otherwise span the globe the long way round."""

from dataclasses import replace

import numpy as np
import shapely
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry

from planner.io.importers.parsed_map import ParsedMap
from planner.model.base import BoolArray, FloatArray
from planner.model.polygons import repair_polygons

MIN_CROSSING_DEGREES = 270  # an edge that spans more longitude, but not all of it, goes the other way around the globe

_FULL_TURN = 360
_BOX_COORDINATE_COUNT = 5  # with the closing point


def cut_polygons(parsed: ParsedMap, west: float) -> ParsedMap:
    """Return `parsed` with its polygons cut at the longitudes `west` and `west` + 360, and a warning if any was."""
    shapes = np.array([polygon.shape for polygon in parsed.polygons], dtype=object)
    min_x, _, max_x, _ = shapely.bounds(shapes).reshape(-1, 4).T
    polygons, cut_names = list(parsed.polygons), []
    for index in np.flatnonzero(max_x - min_x > MIN_CROSSING_DEGREES).tolist():
        parts = shapely.get_parts(shapes[index]).tolist()
        landmarks = [*np.delete(shapes, index), *(shapely.Point(place.point) for place in parsed.places)]
        cut_parts = [_cut_polygon(part, west, landmarks) for part in parts]
        if any(cut_part is not part for cut_part, part in zip(cut_parts, parts, strict=True)):
            polygons[index] = replace(polygons[index], shape=shapely.union_all(repair_polygons(cut_parts)))
            cut_names.append(polygons[index].name)
    parsed = replace(parsed, polygons=polygons, warnings=list(parsed.warnings))
    parsed.warn(f"Polygons that cross longitude {abs(west):g}, read the short way round", cut_names)
    return parsed


def _cut_polygon(polygon: shapely.Polygon, west: float, landmarks: list[BaseGeometry]) -> BaseGeometry:
    """Return `polygon` itself if it does not cross. `landmarks` are the map's other polygons and its places."""
    rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(polygon)]
    if not any(_find_crossing_edges(ring).any() for ring in rings):
        return polygon
    outline, *holes = (_fill_ring(ring, west) for ring in rings)
    shape = outline.difference(shapely.union_all(holes))
    if len(rings[0]) > _BOX_COORDINATE_COUNT or not _find_crossing_edges(rings[0]).any():
        return shape
    # A box from -170 to 170 has the same corners as one from 170 to -170. The reading that holds the rest of the map
    # wins; failing that, RFC 7946's rule that an outline runs counterclockwise decides.
    is_long_way_used, is_short_way_used = (
        shapely.covers(area, landmarks).any() for area in repair_polygons([polygon, shape])
    )
    is_long_way = polygon.exterior.is_ccw if is_long_way_used == is_short_way_used else is_long_way_used
    return polygon if is_long_way else shape


def _find_crossing_edges(ring: FloatArray) -> BoolArray:
    spans: FloatArray = np.abs(np.diff(ring[:, 0]))
    return (spans > MIN_CROSSING_DEGREES) & (spans < _FULL_TURN)


def _fill_ring(ring: FloatArray, west: float) -> BaseGeometry:
    """Return the area within the closed `ring`. A ring that circles the globe encloses the nearer pole."""
    turns = np.where(_find_crossing_edges(ring), -np.sign(np.diff(ring[:, 0])), 0)
    unwrapped = ring.copy()
    unwrapped[1:, 0] += _FULL_TURN * np.cumsum(turns)
    if turns.sum():
        pole = np.copysign(90, ring[:, 1].mean())
        unwrapped = np.vstack([unwrapped, (unwrapped[-1, 0], pole), (unwrapped[0, 0], pole)])
    [area] = repair_polygons([shapely.Polygon(unwrapped)])
    copies = [translate(area, shift) for shift in (-_FULL_TURN, 0, _FULL_TURN)]
    return shapely.union_all(copies).intersection(shapely.box(west, -90, west + _FULL_TURN, 90)).buffer(0)
