"""Separates travel by water from travel by land: sea routes drawn as roads, and ships on rivers."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely
from shapely.ops import substring

from planner.io.importers.azgaar.terms import CHANNEL_TAG, WATER_TAGS
from planner.io.importers.parsed_map import ParsedMap, ParsedPolygon, Polyline, to_points
from planner.model.base import FloatArray
from planner.model.features import LineFeature
from planner.model.polygons import repair_polygons

# The longest stretch of water that a route can bridge, in cell widths. In a custom group, whose type is unknown, a
# route may only clip the corner of a water cell.
_MAX_BRIDGE_CELLS, _MAX_CUSTOM_BRIDGE_CELLS = 2, 0.5
_MIN_SEA_ROUTE_FRACTION = 0.5  # of a custom route's length that is over water

# Fractions of the map's size
_CHANNEL_WIDTH = 3e-6  # far above the routing tolerances, and far below a pixel
_CHANNEL_OFFSET = 2e-5 * (0.6 + 0.8j)  # keeps burgs and the river's banks on land
# More sections shorten a walker's detour, but slow the search. An odd count keeps their ends off the cell boundary
# midway between two sites.
_SECTIONS_PER_SEGMENT = 19


def split_sea_crossings(parsed: ParsedMap, custom_routes: Collection[Polyline]) -> None:
    """Convert the roads of `parsed`, or their parts, to sea routes where they cross more water than a bridge spans."""
    water = [polygon.shape for polygon in parsed.polygons if polygon.tag in WATER_TAGS]
    if not water:
        return
    water_tree = shapely.STRtree(water)
    cell_width = float(np.median(shapely.area([polygon.shape for polygon in parsed.polygons]))) ** 0.5
    lines, converted_names = [], []
    for line in parsed.lines:
        is_custom = line.points in custom_routes
        is_candidate = line.is_road or (is_custom and line.kind == "river")
        crossings = _find_crossings(line.shape, water_tree) if is_candidate else []
        max_bridge_length = cell_width * (_MAX_CUSTOM_BRIDGE_CELLS if is_custom else _MAX_BRIDGE_CELLS)
        sea_crossings = [(start, end) for start, end in crossings if end - start > max_bridge_length]
        if is_custom and sum(end - start for start, end in crossings) > _MIN_SEA_ROUTE_FRACTION * line.shape.length:
            lines.append(replace(line, kind="sea route"))
            parsed.line_counts -= Counter([line.kind])
        elif sea_crossings:
            lines += _split_line(line, sea_crossings)
        else:
            lines.append(line)
            continue
        parsed.line_counts["sea route"] += 1
        converted_names.append(line.name)
    parsed.lines = lines
    parsed.warn("Routes read as sea routes where they cross open water", converted_names)


def _find_crossings(line: shapely.LineString, water_tree: shapely.STRtree) -> list[tuple[float, float]]:
    """Return the start and end, as distances along `line`, of each maximal interval that is over water."""
    cells = water_tree.geometries[water_tree.query(line, "intersects")]
    if not len(cells):
        return []
    water = shapely.union_all(repair_polygons(cells))
    intervals: list[tuple[float, float]] = []
    distance = 0.0
    # Segment by segment, because linear referencing is ambiguous on a line that meets itself.
    for segment in map(shapely.LineString, pairwise(line.coords)):
        parts = [part for part in shapely.get_parts(segment.intersection(water)) if part.length]
        offsets = [[math.dist(segment.coords[0], point) for point in part.coords] for part in parts]
        for start, end in sorted((distance + min(values), distance + max(values)) for values in offsets):
            if intervals and math.isclose(intervals[-1][1], start):
                start = intervals.pop()[0]
            intervals.append((start, end))
        distance += segment.length
    return intervals


def _split_line(line: LineFeature, crossings: list[tuple[float, float]]) -> Iterator[LineFeature]:
    """Yield the parts of `line`: sea routes within the `crossings` intervals, and its own kind between them."""
    distances = [0, *(distance for crossing in crossings for distance in crossing), line.shape.length]
    for index, (start, end) in enumerate(pairwise(distances)):
        if not math.isclose(start, end):
            points = to_points(substring(line.shape, start, end).coords)
            yield replace(line, kind="sea route" if index % 2 else line.kind, points=points)


def add_channels(parsed: ParsedMap, courses: Sequence[FloatArray]) -> None:
    """Add water along each of the polylines `courses`, so that ships can sail up rivers.

    Ships need continuous water, and walkers continuous land. A channel is therefore a chain of very thin trapezoids
    that touch at their corners: ships pass each shared corner lengthwise, and walkers pass it crosswise.
    """
    if not courses:
        return
    min_x, min_y, max_x, max_y = shapely.total_bounds([polygon.shape for polygon in parsed.polygons]).tolist()
    map_size = max(max_x - min_x, max_y - min_y)
    polylines = shapely.get_parts(shapely.line_merge(shapely.MultiLineString([course.tolist() for course in courses])))
    channels = [_build_channel(shapely.get_coordinates(polyline), map_size) for polyline in polylines]
    shape = shapely.MultiPolygon(channels)
    parsed.polygons.append(ParsedPolygon(shape, CHANNEL_TAG, parsed.polygons[0].layer, is_cell=False))
    parsed.warnings.append("Ships reach inland ports by narrow channels along the rivers")


def _build_channel(course: FloatArray, map_size: float) -> shapely.Polygon:
    """Return one self-touching ring: along the trapezoids' short sides, and back along their bases."""
    vertices = course @ np.array([1, 1j]) + _CHANNEL_OFFSET * map_size
    positions = np.arange((len(vertices) - 1) * _SECTIONS_PER_SEGMENT + 1) / _SECTIONS_PER_SEGMENT
    corners = np.interp(positions, np.arange(len(vertices)), vertices)
    starts, ends = corners[:-1], corners[1:]
    steps = np.sign(ends - starts) * np.minimum(_CHANNEL_WIDTH * map_size, np.abs(ends - starts) / 3)
    outward = np.column_stack([starts, starts + steps * (1 + 1j), ends + steps * (-1 + 1j)]).ravel()
    ring = np.concatenate([outward, corners[:0:-1]])
    return shapely.Polygon(np.column_stack([ring.real, ring.imag]))
