"""Corrects freehand drawing: places just off the coast, and roads that stop just short."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from planner.io.importers.parsed_map import ParsedMap, to_points
from planner.model.base import BoolArray, FloatArray, Point
from planner.model.features import LineFeature, Place
from planner.model.map import Map
from planner.model.terrain_layers import NO_TERRAIN, PolygonTerrainLayer

# Fractions of the map's diagonal, since drawing errors scale with the drawing.
COAST_TOLERANCE = 0.0025
ROAD_TOLERANCE = 0.002
SIMPLIFY_TOLERANCE = 0.0005
EPSILON = 1e-6

_MAX_GLOBE_DIAGONAL_DEGREES = 50  # a world is drawn a region at a time, so its errors are those of a region


def snap_features(world: Map, parsed: ParsedMap) -> Map:
    """Return `world` with places and roads snapped, and add to `parsed.warnings` what was moved."""
    layer = world.terrain_layer
    if not isinstance(layer, PolygonTerrainLayer) or not layer.regions:
        return world
    min_x, min_y, max_x, max_y = layer.bounds
    diagonal = math.hypot(max_x - min_x, max_y - min_y)
    if world.is_globe:
        diagonal = min(diagonal, _MAX_GLOBE_DIAGONAL_DEGREES)
    places = _snap_places_to_land(layer, world.places, diagonal, parsed)
    lines = _extend_roads(layer, world.lines, places, diagonal, parsed)
    if parsed.needs_simplifying:
        lines = _simplify_lines(lines, places, diagonal * SIMPLIFY_TOLERANCE)
    return replace(world, places=places, lines=lines)


def _is_land(layer: PolygonTerrainLayer, points: FloatArray) -> BoolArray:
    is_land_by_tile = np.array([not terrain.is_water for terrain in layer.terrains] + [False])
    tiles, _ = layer.sample_terrain(points)
    return np.asarray(is_land_by_tile[tiles] & (tiles != NO_TERRAIN))


def _snap_places_to_land(
    layer: PolygonTerrainLayer, places: tuple[Place, ...], diagonal: float, parsed: ParsedMap
) -> tuple[Place, ...]:
    if not places:
        return places
    result, moved_names, offshore_names = list(places), [], []
    for index in np.flatnonzero(~_is_land(layer, np.array([place.point for place in places]))):
        place = places[index]
        if land_point := _find_nearest_land(layer, place.point, diagonal):
            result[index] = replace(place, point=land_point)
            moved_names.append(place.name)
        elif layer.find_region(place.point):
            offshore_names.append(place.name)
    parsed.warn("Places just off the coast, moved onto the nearest land", moved_names)
    parsed.warn("Places out in the water, left there", offshore_names)
    return tuple(result)


def _find_nearest_land(layer: PolygonTerrainLayer, point: Point, diagonal: float) -> Point | None:
    origin, max_radius = shapely.Point(point), diagonal * COAST_TOLERANCE
    for radius in (max_radius / 10, max_radius):  # most places are very near, and a small disc is quicker
        disc = origin.buffer(radius)
        land: BaseGeometry = shapely.Polygon()
        for index in sorted(layer.index.query(disc, "intersects")):
            if terrain := layer.regions[index].terrain:
                patch = layer.regions[index].shape.intersection(disc)
                land = land.difference(patch) if terrain.is_water else land.union(patch)
        interior = land.buffer(-diagonal * EPSILON)
        if not interior.is_empty:
            return to_points(shapely.shortest_line(origin, interior).coords)[1]
    return None


def _extend_roads(
    layer: PolygonTerrainLayer,
    lines: tuple[LineFeature, ...],
    places: tuple[Place, ...],
    diagonal: float,
    parsed: ParsedMap,
) -> tuple[LineFeature, ...]:
    """Extend each dangling road end to a place within the tolerance or, failing that, to another road."""
    line_indexes = [index for index, line in enumerate(lines) if line.is_road]
    road_tree = shapely.STRtree([lines[index].shape for index in line_indexes])
    place_tree = shapely.STRtree([shapely.Point(place.point) for place in places])
    barrier_tree = shapely.STRtree([line.shape for line in lines if line.kind in ("wall", "cliff") or line.impassable])
    tolerance, result, extended_names = diagonal * ROAD_TOLERANCE, list(lines), []

    def find_extension(road_index: int, end: Point) -> tuple[Point, ...]:
        endpoint = shapely.Point(end)
        near_places = place_tree.geometries[place_tree.query(endpoint, "dwithin", distance=tolerance)]
        near_indexes = road_tree.query(endpoint, "dwithin", distance=tolerance)
        for targets in (near_places, road_tree.geometries[near_indexes[near_indexes != road_index]]):
            if not len(targets):
                continue
            gap = min(shapely.shortest_line(endpoint, targets), key=lambda line: line.length)
            if gap.length < diagonal * EPSILON:
                return ()
            # A road over water or through a wall would be a bridge or a gate that is not on the map.
            samples = shapely.get_coordinates(shapely.line_interpolate_point(gap, [0.3, 0.5, 0.7], normalized=True))
            if not len(barrier_tree.query(gap, "intersects")) and (
                _is_land(layer, samples).all() or not _is_land(layer, np.array([end]))[0]
            ):
                return to_points(gap.coords)[1:]
        return ()

    for road_index, line_index in enumerate(line_indexes):
        road = lines[line_index]
        prefix, suffix = find_extension(road_index, road.points[0]), find_extension(road_index, road.points[-1])
        if prefix or suffix:
            result[line_index] = replace(road, points=prefix + road.points + suffix)
            extended_names.append(road.name)
    parsed.warn("Roads that stopped just short of a place or a road, and now meet it", extended_names)
    return tuple(result)


def _simplify_lines(
    lines: tuple[LineFeature, ...], places: tuple[Place, ...], tolerance: float
) -> tuple[LineFeature, ...]:
    """Apply Douglas-Peucker simplification, keeping the vertices at places and junctions."""
    endpoints = [point for line in lines for point in (line.points[0], line.points[-1])]
    anchor_tree = shapely.STRtree([shapely.Point(point) for point in endpoints + [place.point for place in places]])
    result = []
    for line in lines:
        points = np.array(line.points)
        anchors = anchor_tree.geometries[anchor_tree.query(line.shape, "dwithin", distance=tolerance)]
        kept_indexes = {int(np.hypot(*(points - anchor).T).argmin()) for anchor in shapely.get_coordinates(anchors)}
        pieces = [
            shapely.LineString(points[start : end + 1]).simplify(tolerance)
            for start, end in pairwise(sorted(kept_indexes | {0, len(points) - 1}))
        ]
        simplified = [points[:1], *(shapely.get_coordinates(piece)[1:] for piece in pieces)]
        result.append(replace(line, points=to_points(np.vstack(simplified))))
    return tuple(result)
