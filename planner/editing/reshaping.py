"""Moving items and their vertices. Items that share a vertex move together, so that no gap opens."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from planner.editing.grid_alignment import detect_alignment, snap_line_to_grid
from planner.editing.items import Item, ItemRef, get_item, replace_items
from planner.editing.lines import can_join
from planner.editing.regions import get_polygon_layer
from planner.editing.shapes import Path, find_vertex, insert_vertex, project_onto_path, to_path
from planner.errors import InvalidInputError
from planner.model.base import Point, to_point
from planner.model.campaign import Campaign
from planner.model.features import LineFeature, Place, Shortcut
from planner.model.map import Map
from planner.model.terrain_layers import Region
from planner.model.trip import Waypoint

_REROUTE_FACTOR = 1.5  # vertices re-routed on each side of a dragged one, per hex of drag distance


class VertexHandle(NamedTuple):
    """A draggable point on an item's outline: a vertex, or the position at which one would be inserted."""

    point: Point
    is_vertex: bool


def get_paths(item: Item) -> list[Path]:
    """Return the polylines of `item`. A region's rings are closed."""
    if isinstance(item, Region):
        return [(*ring, ring[0]) for ring in (item.outline, *item.holes)]
    if isinstance(item, Shortcut):
        return [(item.start, item.end)]
    if isinstance(item, LineFeature):
        return [item.points]
    return [(item.point,)] if isinstance(item, Place) else []


def set_paths(item: Item, paths: list[Path]) -> Item:
    """Return `item` with the polylines `paths`: the inverse of `get_paths`."""
    if isinstance(item, Region):
        outline, *holes = (path[:-1] if path[0] == path[-1] else path for path in map(to_path, paths))
        return replace(item, outline=outline, holes=tuple(holes))
    if isinstance(item, Shortcut):
        return replace(item, start=paths[0][0], end=paths[0][-1])
    if isinstance(item, LineFeature):
        return replace(item, points=to_path(paths[0]))
    return replace(item, point=paths[0][0]) if isinstance(item, Place) else item


def find_handle(item: Item, point: Point, tolerance: float) -> VertexHandle | None:
    """Return the nearest vertex of `item` within `tolerance`, or else the nearest point on its outline."""
    paths = [path for path in get_paths(item) if len(path) > 1]
    handles = [
        VertexHandle(path[vertex_index], True)
        for path in paths
        if (vertex_index := find_vertex(path, point, tolerance)) is not None
    ]
    if not handles and not isinstance(item, Shortcut):
        handles = [VertexHandle(project_onto_path(path, point)[1], False) for path in paths]
    in_range = [handle for handle in handles if math.dist(handle.point, point) <= tolerance]
    return min(in_range, key=lambda handle: math.dist(handle.point, point), default=None)


def find_items_sharing_vertex(world: Map, ref: ItemRef, point: Point) -> list[ItemRef]:
    """Return `ref` and the joinable items that pass through `point`. Lines that meet at a place are independent."""
    item, query_point = get_item(world, ref), shapely.Point(point)
    indexes = []
    if isinstance(item, Region):
        tree = get_polygon_layer(world).index
        nearby = tree.query(query_point, "dwithin", distance=world.epsilon)
        is_on_border = shapely.dwithin(shapely.boundary(tree.geometries[nearby]), query_point, world.epsilon)
        indexes = [index for index in nearby[is_on_border].tolist() if not _is_background_region(world, index)]
    elif isinstance(item, LineFeature) and not _has_place_at(world, point):
        nearby = world.line_index.query(query_point, "dwithin", distance=world.epsilon)
        indexes = [index for index in nearby.tolist() if can_join(item.kind, world.lines[index].kind)]
    shared = [ItemRef(ref.group, index) for index in sorted(indexes)]
    if isinstance(item, LineFeature) and item.secret:  # regions always follow, or a gap would open between them
        shared = _filter_secret(world, shared)
    return list(dict.fromkeys([ref, *shared]))


def move_vertex(world: Map, refs: Collection[ItemRef], point: Point, destination: Point) -> Map:
    """Move `point` to `destination` on the outline of each item, inserting a vertex where there is none."""
    changes = {}
    for ref in refs:
        item = get_item(world, ref)
        paths = [_move_path_vertex(world, item, path, point, destination) for path in get_paths(item)]
        if paths != get_paths(item) and all(len(set(path)) >= _get_min_vertex_count(item) for path in paths):
            changes[ref] = set_paths(item, paths)
    return replace_items(world, changes)


def remove_vertex(world: Map, ref: ItemRef, point: Point) -> Map:
    """Remove the vertex at `point`. A hole that is left with fewer than three vertices is removed."""
    item = get_item(world, ref)
    outline, *holes = (tuple(vertex for vertex in path if vertex != point) for path in get_paths(item))
    if len(set(outline)) < (min_count := _get_min_vertex_count(item)):
        raise InvalidInputError(f"This item needs at least {min_count} points. Delete the whole item instead.")
    paths = [outline, *(hole for hole in holes if len(set(hole)) > 2)]
    return replace_items(world, {ref: set_paths(item, paths)})


def move_items(campaign: Campaign, refs: Sequence[ItemRef], offset: Point) -> Campaign:
    """Translate items by `offset`. The lines, shortcuts and waypoints attached to a place follow it."""
    world = campaign.map
    if offset == (0, 0):
        return campaign
    items = {ref: get_item(world, ref) for ref in refs if ref.group != "hexes"}
    changes = {
        ref: set_paths(item, [to_path(np.add(path, offset)) for path in get_paths(item)]) for ref, item in items.items()
    }
    places = [item for item in items.values() if isinstance(item, Place)]
    vacated_points = {world.snap(place.point) for place in places} - {
        to_point(point) for index, point in enumerate(world.place_points) if ItemRef("places", index) not in items
    }
    destinations = {point: world.snap(to_point(np.add(point, offset))) for point in vacated_points}
    public_points = {world.snap(place.point) for place in places if not place.secret}
    updated = replace_items(world, changes)
    for point, destination in destinations.items():
        attached = [ref for ref in _find_attached_items(world, point) if ref not in items]
        followers = attached if point in public_points else _filter_secret(world, attached)
        updated = move_vertex(updated, followers, point, destination)

    def move_waypoint(waypoint: Waypoint) -> Waypoint:
        return replace(waypoint, point=destinations.get(world.snap(waypoint.point), waypoint.point))

    trips = tuple(replace(trip, waypoints=tuple(map(move_waypoint, trip.waypoints))) for trip in campaign.trips)
    return replace(campaign, map=updated, trips=trips)


def _has_place_at(world: Map, point: Point) -> bool:
    return len(world.place_index.query(shapely.Point(point), "dwithin", distance=world.epsilon)) > 0


def _filter_secret(world: Map, refs: list[ItemRef]) -> list[ItemRef]:
    """Return the GM-only items of `refs`. A public item that followed a GM-only one would reveal its position."""
    return [ref for ref in refs if get_item(world, ref).secret]


def _find_attached_items(world: Map, point: Point) -> list[ItemRef]:
    """Return the candidates to follow a place at `point`: shortcuts, and the lines there that are not barriers."""
    nearby = world.line_index.query(shapely.Point(point), "dwithin", distance=world.epsilon).tolist()
    refs = [ItemRef("lines", index) for index in nearby if not world.lines[index].is_barrier]
    return refs + [ItemRef("shortcuts", index) for index in range(len(world.shortcuts))]


def _is_background_region(world: Map, region_index: int) -> bool:
    """Return whether a region is the map's base rectangle, whose border other regions touch but do not share."""
    region = get_polygon_layer(world).regions[region_index]
    return region_index == 0 and len(region.outline) == 4 and region.shape.equals(region.shape.envelope)


def _move_path_vertex(world: Map, item: Item, path: Path, point: Point, destination: Point) -> Path:
    epsilon = world.epsilon
    if isinstance(item, LineFeature | Region) and math.dist(project_onto_path(path, point)[1], point) <= epsilon:
        path = insert_vertex(path, point, epsilon)
    vertex_index = find_vertex(path, point, epsilon)
    if vertex_index is None:
        return path
    alignment = detect_alignment(world.grid, item.points) if isinstance(item, LineFeature) else "free"
    if world.grid and alignment != "free":
        before, after = (
            _trim_to_anchor(world, part, math.dist(point, destination))
            for part in (path[:vertex_index][::-1], path[vertex_index + 1 :])
        )
        return snap_line_to_grid(world.grid, [*before[::-1], destination, *after], alignment)
    return tuple(destination if vertex == path[vertex_index] else vertex for vertex in path)


def _trim_to_anchor(world: Map, path: Path, drag_distance: float) -> Path:
    """Drop the leading vertices of a grid-aligned `path` that a drag re-routes, up to a place or a junction."""
    for index, vertex in enumerate(path[:-1]):
        lines = world.line_index.query(shapely.Point(vertex), "dwithin", distance=world.epsilon)
        if index >= _REROUTE_FACTOR * drag_distance or len(lines) > 1 or _has_place_at(world, vertex):
            return path[index:]
    return path[-1:]


def _get_min_vertex_count(item: Item) -> int:
    return 3 if isinstance(item, Region) else 2
