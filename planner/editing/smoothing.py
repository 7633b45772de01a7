"""Smoothing of clicked lines and region borders by shape-preserving cubic interpolation.

The curve passes through every existing vertex, so junctions stay where they are.
"""

from collections.abc import Collection
from itertools import pairwise

import numpy as np
import shapely
lazy from scipy.interpolate import Akima1DInterpolator

from planner.editing.items import Item, ItemRef, get_item, replace_items
from planner.editing.regions import get_polygon_layer
from planner.editing.reshaping import get_paths, set_paths
from planner.editing.shapes import Path, insert_vertex, project_onto_path, to_path
from planner.model.base import Point
from planner.model.features import LineFeature
from planner.model.map import Map

_SUBDIVISIONS = 8  # per segment, before simplification
_SIMPLIFY_FRACTION = 0.01  # of a segment's length; a curve that deviates less stays a straight segment
_RING_PADDING = 3  # the vertices on each side that Akima interpolation depends on

type _Curves = dict[tuple[Point, Point], Path]  # the vertices to insert between the ends of each segment


def smooth_item(world: Map, ref: ItemRef) -> Map:
    """Smooth a line or a region's border, keeping its crossings, its places and its shared borders."""
    item = get_item(world, ref)
    paths = [_insert_vertices(world, path, _find_pinned_points(world, ref, path)) for path in get_paths(item)]
    curves: _Curves = {}
    for path in paths:
        curves |= _interpolate_path(world, path)
    if not any(curves.values()):
        return world
    changes = {ref: set_paths(item, [_apply_curves(path, curves) for path in paths])}
    vertices = {vertex for path in paths for vertex in path}
    for neighbour_ref, neighbour in _find_neighbours(world, ref).items():
        noded_paths = [_insert_vertices(world, path, vertices) for path in get_paths(neighbour)]
        if (curved_paths := [_apply_curves(path, curves) for path in noded_paths]) != noded_paths:
            changes[neighbour_ref] = set_paths(neighbour, curved_paths)
    return replace_items(world, changes)


def _find_neighbours(world: Map, ref: ItemRef) -> dict[ItemRef, Item]:
    """Return the regions that may share a border with the item at `ref`; none for a line."""
    if ref.group != "regions":
        return {}
    layer = get_polygon_layer(world)
    nearby = layer.index.query(layer.regions[ref.item_index].shape, "dwithin", distance=world.epsilon).tolist()
    return {ItemRef("regions", index): layer.regions[index] for index in nearby if index != ref.item_index}


def _find_pinned_points(world: Map, ref: ItemRef, path: Path) -> list[Point]:
    """Return the points that the curve must keep: crossings, the nearest points to places, and shared vertices."""
    shape = shapely.LineString(path)
    lines: list[LineFeature] = [
        world.lines[index] for index in world.line_index.query(shape).tolist() if ItemRef("lines", index) != ref
    ]
    links = [line.shape for line in lines] + [shortcut.shape for shortcut in world.shortcuts]
    crossings = to_path(shapely.get_coordinates(shapely.intersection(shape, links))) if links else ()
    places = world.place_index.query(shape, "dwithin", distance=world.place_radius).tolist()
    return [
        *crossings,
        *(end for line in lines for end in (line.points[0], line.points[-1])),
        *(project_onto_path(path, world.snap(world.places[index].point))[1] for index in places),
        *(vertex for item in _find_neighbours(world, ref).values() for ring in get_paths(item) for vertex in ring),
    ]


def _insert_vertices(world: Map, path: Path, points: Collection[Point]) -> Path:
    """Insert those of `points` that lie on `path`."""
    xy = np.reshape(list(points), (-1, 2))
    for point in to_path(xy[shapely.dwithin(shapely.LineString(path), shapely.points(xy), world.epsilon)]):
        path = insert_vertex(path, point, world.epsilon)
    return path


def _interpolate_path(world: Map, path: Path) -> _Curves:
    """Fit a modified Akima spline with centripetal parameters. Segments on the map's frame stay straight."""
    path = to_path(path)
    if len(path) < 3:
        return {}
    padding = _RING_PADDING if path[0] == path[-1] else 0
    knots = np.array(path)
    if padding:
        knots = np.pad(knots[:-1], ((padding, padding + 1), (0, 0)), mode="wrap")
    lengths = np.hypot(*np.diff(knots, axis=0).T)
    parameters = np.r_[0, np.cumsum(np.sqrt(lengths))]
    spline = Akima1DInterpolator(parameters, knots, method="makima")
    bounds = np.reshape(world.terrain_layer.bounds, (2, 2))
    curves: _Curves = {}
    for index, (start, end) in enumerate(pairwise(path), padding):
        if ((np.abs(bounds - start) <= world.epsilon) & (np.abs(bounds - end) <= world.epsilon)).any():
            continue
        interior = spline(np.linspace(parameters[index], parameters[index + 1], _SUBDIVISIONS + 1)[1:-1])
        interior = np.clip(interior, np.min([bounds[0], start, end], 0), np.max([bounds[1], start, end], 0))
        curve = shapely.LineString(np.vstack([start, interior, end])).simplify(_SIMPLIFY_FRACTION * lengths[index])
        curves[start, end] = to_path(curve.coords)[1:-1]
        curves[end, start] = curves[start, end][::-1]
    return curves


def _apply_curves(path: Path, curves: _Curves) -> Path:
    vertices = [path[0]]
    for start, end in pairwise(path):
        vertices += [*curves.get((start, end), ()), end]
    return tuple(vertices)
