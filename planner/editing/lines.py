"""Adding, joining, splitting and bridging line features."""

import math
from dataclasses import replace

import numpy as np
import shapely

from planner.editing.grid_alignment import find_nearest_nodes
from planner.editing.items import ItemRef, add_item, replace_items
from planner.editing.shapes import find_vertex, insert_vertex, project_onto_path, to_path
from planner.errors import InvalidInputError
from planner.model.base import Point, to_point
from planner.model.features import TRANSIT_KINDS, LineFeature, LineKind, Place
from planner.model.map import Map

_MAX_BRIDGE_MILES = 0.5  # on a polygon map


def can_join(kind: LineKind, other_kind: LineKind) -> bool:
    """Return whether lines of the two kinds form a junction where they meet."""
    return kind == other_kind or {kind, other_kind} in ({"road", "trail"}, {"wall", "cliff"})


def add_line(world: Map, line: LineFeature) -> tuple[Map, ItemRef]:
    """Add `line`, joined to the lines that it meets. Return the map and the reference to the line."""
    world, ref = add_item(world, line)
    return join_line(world, ref.item_index), ref


def join_line(world: Map, line_index: int) -> Map:
    """Insert a shared vertex wherever a line meets a joinable one, so that the junction survives reshaping."""
    line, epsilon = world.lines[line_index], world.epsilon
    points, changes = line.points, {}
    for index in sorted(world.line_index.query(line.shape, "dwithin", distance=epsilon).tolist()):
        other = world.lines[index]
        if index == line_index or not can_join(line.kind, other.kind):
            continue
        ends = [feature.points[end] for feature in (line, other) for end in (0, -1)]
        touching_ends = [
            end for end in ends if shapely.dwithin([line.shape, other.shape], shapely.Point(end), epsilon).all()
        ]
        crossings = to_path(shapely.get_coordinates(shapely.intersection(line.shape, other.shape)))
        other_points = other.points
        for junction in (*touching_ends, *crossings):
            # An extra vertex in a public line would mark where the GM-only line meets it.
            if line.secret or not other.secret:
                points = insert_vertex(points, junction, epsilon)
            if other.secret or not line.secret:
                other_points = insert_vertex(other_points, junction, epsilon)
        if other_points is not other.points:
            changes[ItemRef("lines", index)] = replace(other, points=other_points)
    if points is not line.points:
        changes[ItemRef("lines", line_index)] = replace(line, points=points)
    return replace_items(world, changes)


def split_line(world: Map, line_index: int, point: Point, tolerance: float) -> Map:
    """Split a line nearest to `point`, at an existing vertex if one is within `tolerance`. The halves stay in order."""
    line = world.lines[line_index]
    _, projected = project_onto_path(line.points, point)
    points = insert_vertex(line.points, projected, max(tolerance, world.epsilon))
    vertex_index = find_vertex(points, projected, math.inf)
    if vertex_index is None or vertex_index in (0, len(points) - 1):
        raise InvalidInputError("That is the end of the line. Split it further along.")
    halves = replace(line, points=points[: vertex_index + 1]), replace(line, points=points[vertex_index:])
    return replace(world, lines=(*world.lines[:line_index], *halves, *world.lines[line_index + 1 :]))


def add_crossing(world: Map, line_index: int, point: Point, *, secret: bool = False) -> tuple[Map, ItemRef]:
    """Add the shortest road across a barrier near `point`. It is GM only if `secret` or if the barrier is.

    The road has TE0, so that it is no faster than the terrain under it.
    """
    barrier = world.lines[line_index]
    segment_index, projected = project_onto_path(barrier.points, point)
    if world.grid:
        ends = _find_crossing_step(world, barrier, projected)
    else:
        direction = np.subtract(barrier.points[segment_index + 1], barrier.points[segment_index])
        half_length = min(world.geometry.to_map_units(_MAX_BRIDGE_MILES, projected), barrier.shape.length / 10) / 2
        offset = direction[::-1] * [-1, 1] * half_length / max(np.hypot(*direction), world.epsilon)
        ends = to_point(projected - offset), to_point(projected + offset)
    return add_line(world, LineFeature("road", ends, get_crossing_name(barrier), te=0, secret=secret or barrier.secret))


def get_crossing_name(barrier: LineFeature) -> str:
    return {"river": "Bridge", "wall": "Gate"}.get(barrier.kind, "Stair")


def find_stops(world: Map, line: LineFeature) -> list[Place]:
    """Return the places where a train or a skyship stops, in order along `line`."""
    nearby = world.place_index.query(line.shape, "dwithin", distance=world.place_radius)
    order = np.argsort(shapely.line_locate_point(line.shape, world.place_index.geometries[nearby]), kind="stable")
    return [world.places[index] for index in nearby[order].tolist()]


def find_transit_lines(world: Map, place: Place) -> list[LineFeature]:
    """Return the rails and skyways that stop at `place`."""
    nearby = world.line_index.query(shapely.Point(world.snap(place.point)), "dwithin", distance=world.place_radius)
    return [world.lines[index] for index in sorted(nearby) if world.lines[index].kind in TRANSIT_KINDS]


def _find_crossing_step(world: Map, barrier: LineFeature, point: Point) -> tuple[Point, Point]:
    """Return the step from the hex at `point` to a neighbour that crosses `barrier` nearest and most squarely."""
    assert world.grid
    centre = find_nearest_nodes(world.grid, point, "centres")[0]
    neighbours = find_nearest_nodes(world.grid, centre + world.grid.sides, "centres")
    steps = shapely.linestrings([(centre, end) for end in neighbours])
    crossing_distances = shapely.distance(shapely.intersection(steps, barrier.shape), shapely.Point(point))
    clearances = shapely.distance(shapely.points(neighbours), barrier.shape)
    step_distances = shapely.distance(steps, shapely.Point(point))
    crossing_distances = np.nan_to_num(crossing_distances, nan=np.inf).round(1)  # NaN where a step does not cross
    best_index = np.lexsort((step_distances, -clearances, crossing_distances))[0]
    return to_point(centre), to_point(neighbours[best_index])
