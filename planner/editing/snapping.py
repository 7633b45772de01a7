"""Snapping of the pointer to places, vertices and borders while an item is drawn or dragged."""

import math
from collections.abc import Collection
from functools import partial
from typing import Literal

import shapely

from planner.editing.items import ItemRef
from planner.editing.lines import can_join
from planner.editing.reshaping import get_paths
from planner.editing.shapes import find_vertex, project_onto_path
from planner.model.base import Point, to_point
from planner.model.features import BARRIER_KINDS, ROAD_KINDS, LineKind
from planner.model.map import Map
from planner.model.terrain_layers import PolygonTerrainLayer

type SnapSubject = LineKind | Literal["area", "place", "link"]  # a link is a shortcut or the ruler

_PLACE_SNAP_FACTOR = 1.3  # places attract the pointer from further away than lines


def find_snap_point(
    world: Map, point: Point, tolerance: float, subject: SnapSubject, ignore: Collection[ItemRef] = ()
) -> Point | None:
    """Return the nearest place within `tolerance`, or else a vertex, or else a point on a line or a border."""
    query_point = shapely.Point(point)
    measure_distance = partial(math.dist, point)
    if subject not in ("area", "place", "wall", "cliff"):
        places = world.place_index.query(query_point, "dwithin", distance=_PLACE_SNAP_FACTOR * tolerance)
        if len(places):
            return min(map(to_point, world.place_points[places]), key=measure_distance)
    lines = world.line_index.query(query_point, "dwithin", distance=tolerance).tolist()
    paths = [
        world.lines[index].points
        for index in lines
        if ItemRef("lines", index) not in ignore and _is_snap_target(subject, world.lines[index].kind)
    ]
    if isinstance(world.terrain_layer, PolygonTerrainLayer) and subject in ("area", *BARRIER_KINDS):
        nearby = world.terrain_layer.index.query(query_point, "dwithin", distance=tolerance).tolist()
        regions = [world.terrain_layer.regions[index] for index in nearby if ItemRef("regions", index) not in ignore]
        paths += [path for region in regions for path in get_paths(region)]
    vertices = [path[nearest] for path in paths if (nearest := find_vertex(path, point, tolerance)) is not None]
    candidates = vertices or [project_onto_path(path, point)[1] for path in paths]
    in_range = [candidate for candidate in candidates if measure_distance(candidate) <= tolerance]
    return min(in_range, key=measure_distance, default=None)


def _is_snap_target(subject: SnapSubject, kind: LineKind) -> bool:
    """Return whether `subject` snaps to lines of `kind`."""
    if subject == "place":
        return kind not in ("wall", "cliff")
    if subject == "link":  # an end on a barrier would be on neither side of it
        return kind in ROAD_KINDS
    if subject == "area" or subject in BARRIER_KINDS:
        return kind in BARRIER_KINDS
    return can_join(subject, kind)
