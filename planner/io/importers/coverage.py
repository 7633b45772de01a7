"""Finds the layers and features of a map that lie where no polygon gives a terrain."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from planner.io.importers.parsed_map import ParsedMap
from planner.io.importers.snapping import ROAD_TOLERANCE
from planner.model.map import Map
from planner.model.terrain_layers import NO_TERRAIN, PolygonTerrainLayer

BACKGROUND_MARGIN_FRACTION = 0.03  # of the land's extent, so that ships can sail round it

_MAX_DISTANCE_DIAGONALS = 10  # anything further from the polygons is in another coordinate system


def measure_diagonal(shape: BaseGeometry) -> float:
    min_x, min_y, max_x, max_y = shape.bounds
    return math.hypot(max_x - min_x, max_y - min_y)


def _collect_shapes(shapes: Sequence[BaseGeometry]) -> BaseGeometry:
    """The class's constructor checks each shape in Python."""
    return cast("BaseGeometry", shapely.geometrycollections(np.array(shapes, dtype=object)))


def build_envelope(shapes: Sequence[BaseGeometry]) -> BaseGeometry:
    return _collect_shapes(shapes).envelope


def select_nearby_shapes(shapes: Sequence[BaseGeometry], reference: BaseGeometry) -> list[BaseGeometry]:
    """Return those of `shapes` that are near enough to `reference` to be part of the same map."""
    max_distance = _MAX_DISTANCE_DIAGONALS * measure_diagonal(reference)
    is_near = shapely.dwithin(np.array(shapes, dtype=object), reference, max_distance)
    return [shape for shape, is_selected in zip(shapes, is_near, strict=True) if is_selected]


def find_layers_off_map(parsed: ParsedMap, world: Map) -> list[str]:
    """Return the names of the files that have nothing on the map."""
    if not parsed.layers:
        return []
    land = [polygon.shape for polygon in parsed.polygons if polygon.is_land]
    map_extent = build_envelope(land) if land else shapely.box(*world.terrain_layer.bounds)
    margin = BACKGROUND_MARGIN_FRACTION * measure_diagonal(map_extent) if land else world.epsilon
    names = []
    for name, layer in parsed.layers:
        if layer.is_hex_map or not (shapes := layer.shapes) or layer.has_land:
            continue
        extent = build_envelope(shapes)
        if layer.polygons and not land:
            # Cover such as forests and hills need not overlap, so only a great distance shows a fault.
            others = [polygon.shape for _, other in parsed.layers if other is not layer for polygon in other.polygons]
            is_off_map = bool(others) and not select_nearby_shapes([extent], build_envelope(others))
        else:
            is_off_map = not shapely.dwithin(shapes, map_extent, margin).any()
        if is_off_map:
            names.append(name)
    return names


def find_uncovered_features(world: Map) -> list[str]:
    """Return the labels of the places and roads that show that the ground between the polygons is part of the map.

    A road that merely runs off the edge of the map is not one of them.
    """
    layer = world.terrain_layer
    assert isinstance(layer, PolygonTerrainLayer)
    ground = layer.shapes[[region.terrain is not None for region in layer.regions]]
    hull = _collect_shapes(ground.tolist()).convex_hull
    tolerance = ROAD_TOLERANCE * measure_diagonal(hull)
    interior = hull.buffer(-tolerance)
    tiles, _ = layer.sample_terrain(world.place_points)
    labels = [
        place.label
        for place, tile in zip(world.places, tiles, strict=True)
        if tile == NO_TERRAIN and select_nearby_shapes([shapely.Point(place.point)], hull)
    ]
    for road in world.lines:
        if not road.is_road or not select_nearby_shapes([road.shape], hull):
            continue
        inner_part = road.shape.intersection(interior)
        points = np.asarray(shapely.points(shapely.get_coordinates(inner_part.segmentize(2 * tolerance))))
        covered_indexes, _ = layer.index.query_nearest(points, tolerance, all_matches=False)
        if len(covered_indexes) < len(points) or not shapely.dwithin(hull, road.shape, tolerance):
            labels.append(road.label)
    return labels
