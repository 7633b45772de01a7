"""The rivers, walls and cliffs of a polygon map, with a gap at each bridge."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
import shapely

from planner.model.base import FloatArray, IndexArray, Point, to_point
from planner.model.features import LineFeature
from planner.model.map import Map
from planner.model.polygons import ShapeArray
from planner.routing.segment_index import compute_lengths, find_nearest_points, get_line_parts

ON_RIVER_MILES = 0.1  # a place within this distance of a river is on both banks


class Barriers(NamedTuple):
    tree: shapely.STRtree  # of the parts between bridges
    features: IndexArray  # by part: the index in the map's lines
    bridges: FloatArray


def build_barriers(world: Map, *, shift: FloatArray, extension: float, bridge_radius: float) -> Barriers:
    """Return the barriers, moved by `shift` so that no drawn point is exactly on one.

    Each end that meets no other barrier is lengthened by `extension`, to seal a coast.
    """
    features = np.flatnonzero([line.is_barrier for line in world.lines])
    lines = [world.lines[index] for index in features.tolist()]
    shapes = np.array([line.shape for line in lines], dtype=object)
    bridges = _find_bridges(world, lines, shapes)

    vertices, vertex_lines = shapely.get_coordinates(shapes, return_index=True)
    end_counts = Counter(end for line in lines for end in _get_endpoints(line))
    for end_index, step in ((0, 1), (-1, -1)):
        free_lines = np.flatnonzero([end_counts[line.points[end_index]] == 1 for line in lines])
        ends = np.searchsorted(vertex_lines, free_lines, "right" if end_index else "left") + end_index
        directions = vertices[ends] - vertices[ends + step]
        lengths = compute_lengths(directions)
        vertices[ends] += directions * (extension / np.where(lengths > 0, lengths, 1))[:, None]
    shapes = shapely.set_coordinates(shapes, vertices + shift)
    for index, points in bridges.items():
        shapes[index] = shapes[index].difference(
            shapely.buffer(shapely.multipoints(points), bridge_radius, quad_segs=2)
        )
    parts = [get_line_parts(shape) for shape in shapes]
    return Barriers(
        shapely.STRtree([part for line_parts in parts for part in line_parts]),
        np.repeat(features, [*map(len, parts)]),
        np.array([point for points in bridges.values() for point in points]).reshape(-1, 2),
    )


def _find_bridges(world: Map, lines: list[LineFeature], shapes: ShapeArray) -> dict[int, list[Point]]:
    """Return, by index in `lines`, the points at which a road crosses the barrier or a place stands on the river."""
    roads = [line for line in world.lines if line.is_road]
    road_end_counts = Counter(end for road in roads for end in _get_endpoints(road))
    road_index = shapely.STRtree([road.shape for road in roads])
    bridges: dict[int, list[Point]] = defaultdict(list)
    barrier_indexes, road_indexes = road_index.query(shapes, "intersects")
    intersections = shapely.intersection(shapes[barrier_indexes], road_index.geometries[road_indexes])
    parts, pairs = shapely.get_parts(intersections, return_index=True)
    is_point = shapely.get_type_id(parts) == shapely.GeometryType.POINT
    crossed_indexes: IndexArray = barrier_indexes[pairs[is_point]]
    for index, (x, y) in zip(crossed_indexes.tolist(), shapely.get_coordinates(parts[is_point]).tolist(), strict=True):
        if road_end_counts[x, y] != 1:  # a single road that ends on a barrier does not cross it
            bridges[index].append((x, y))

    rivers = np.flatnonzero([line.kind == "river" for line in lines])
    distance = world.geometry.to_map_units(ON_RIVER_MILES)
    river_indexes, place_indexes = world.geometry.find_points_near(world.place_index, shapes[rivers], distance)
    near_rivers: IndexArray = rivers[river_indexes]
    points = find_nearest_points(shapes[near_rivers], world.place_index.geometries[place_indexes])
    for index, point in zip(near_rivers.tolist(), points, strict=True):
        bridges[index].append(to_point(point))
    return bridges


def _get_endpoints(line: LineFeature) -> tuple[Point, Point]:
    return line.points[0], line.points[-1]
