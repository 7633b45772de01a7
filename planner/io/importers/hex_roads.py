"""Snaps roads that are drawn freehand over a hex map to the centres of its hexes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import shapely

from planner.io.importers.parsed_map import ParsedMap, to_points
from planner.model.base import FloatArray, Point
from planner.model.hexgrid import HexGrid

# In hexes
PLACE_TOLERANCE = 0.6
JUNCTION_TOLERANCE = 0.3
_SAMPLE_SPACING = 0.1
_MAX_NEIGHBOUR_DISTANCE = 1.1
_EDGE_EPSILON = 1e-6  # puts all points of a road that follows a hex edge on the same side of it


def snap_roads_to_grid(parsed: ParsedMap) -> None:
    """Replace each road with the hexes that it runs through, joining the places and roads that it nearly meets."""
    line_indexes = [index for index, line in enumerate(parsed.lines) if line.is_road]
    road_tree = shapely.STRtree([parsed.lines[index].shape for index in line_indexes])
    anchors: list[list[Point]] = [[] for _ in line_indexes]
    for place in parsed.places:
        for road_index in road_tree.query(shapely.Point(place.point), "dwithin", distance=PLACE_TOLERANCE):
            anchors[road_index].append(place.point)
    for road_index, line_index in enumerate(line_indexes):
        points = parsed.lines[line_index].points
        for endpoint in map(shapely.Point, (points[0], points[-1])):
            for other_index in road_tree.query(endpoint, "dwithin", distance=JUNCTION_TOLERANCE):
                if other_index != road_index:
                    junction = to_points(shapely.shortest_line(endpoint, road_tree.geometries[other_index]).coords)[1]
                    anchors[road_index].append(junction)
                    anchors[other_index].append(junction)
    for shape, road_anchors, line_index in zip(road_tree.geometries, anchors, line_indexes, strict=True):
        points = _trace_hex_centres(parsed.grid, shape, road_anchors)
        parsed.lines[line_index] = replace(parsed.lines[line_index], points=points)
    parsed.warn(
        "Roads that lie within one hex, and so speed no step",
        [line.name for line in parsed.lines if len(line.points) < 2],
    )
    parsed.lines = [line for line in parsed.lines if len(line.points) > 1]


def _trace_hex_centres(grid: HexGrid, road: shapely.LineString, anchors: Sequence[Point]) -> tuple[Point, ...]:
    """Return the centres of the hexes along `road`, including the hex of each of `anchors`."""

    def snap_to_centres(points: FloatArray) -> tuple[Point, ...]:
        return to_points(grid.offset_to_centres(*grid.points_to_offset(points + _EDGE_EPSILON)))

    distances = np.linspace(0, road.length, int(road.length / _SAMPLE_SPACING) + 2)
    anchor_points = np.array(anchors, dtype=float).reshape(-1, 2)
    samples = np.vstack([shapely.get_coordinates(shapely.line_interpolate_point(road, distances)), anchor_points])
    # An anchor at distance 0 sorts before the first sample; any other sorts after the sample at its distance.
    anchor_distances = np.asarray(shapely.line_locate_point(road, shapely.points(anchor_points)))
    order = np.argsort(
        np.concatenate([distances, np.where(anchor_distances == 0, -1, anchor_distances)]), kind="stable"
    )
    anchor_centres = set(snap_to_centres(anchor_points))
    path: list[Point] = []
    for centre, _ in groupby(snap_to_centres(samples[order])):
        # Drop a hex that the road only clips: one whose predecessor and successor are neighbours.
        while (
            len(path) > 1
            and path[-1] not in anchor_centres
            and np.hypot(*np.subtract(path[-2], centre)) < _MAX_NEIGHBOUR_DISTANCE
        ):
            path.pop()
        if path[-1:] != [centre]:
            path.append(centre)
    return tuple(path)
