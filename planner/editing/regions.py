"""Edits of a polygon map's regions."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from planner.editing.brush_values import BrushValue, DangerValue, NoGoValue, SecrecyValue, TerrainFilter
from planner.editing.shapes import build_regions, to_path
from planner.model.base import Point
from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import PolygonTerrainLayer, Region

_NO_GO_TERRAIN = Terrain(blocked=True)


def get_polygon_layer(world: Map) -> PolygonTerrainLayer:
    assert isinstance(world.terrain_layer, PolygonTerrainLayer)
    return world.terrain_layer


def set_regions(world: Map, regions: Sequence[Region]) -> Map:
    """Return the map with `regions`, or `world` itself if they are unchanged."""
    is_unchanged = tuple(regions) == get_polygon_layer(world).regions
    return world if is_unchanged else replace(world, terrain_layer=PolygonTerrainLayer(tuple(regions)))


def paint_area(
    world: Map,
    shape: BaseGeometry,
    value: BrushValue,
    terrain_filter: TerrainFilter | None = None,
    *,
    secret: bool = False,
) -> Map:
    """Apply `value` to the part of `shape` that passes `terrain_filter`. New regions are GM only if `secret`."""
    layer = get_polygon_layer(world)
    if terrain_filter and not shape.is_empty:
        shape = _clip_to_terrains(layer, shape, terrain_filter, world.epsilon)
    if shape.is_empty or isinstance(value, SecrecyValue):
        return world
    if value is None:
        return _subtract_shape(world, layer.index.query(shape).tolist(), shape)
    if value == NoGoValue(blocked=False):
        blocked = [index for index in layer.index.query(shape).tolist() if _is_blocked(layer.regions[index])]
        return _subtract_shape(world, blocked, shape, _unblock_region)
    if isinstance(value, DangerValue):
        template = Region((), None, danger=value.factor, secret=secret)
    else:
        template = Region((), value if isinstance(value, Terrain) else _NO_GO_TERRAIN, secret=secret)
    new_regions = build_regions(shape, template, world.epsilon)
    insert_index = len(layer.regions)
    # Danger and no-go regions stay above new terrain.
    while isinstance(value, Terrain) and insert_index and not layer.regions[insert_index - 1].is_ground:
        insert_index -= 1
    return set_regions(world, [*layer.regions[:insert_index], *new_regions, *layer.regions[insert_index:]])


def fill_region(world: Map, point: Point, value: BrushValue, *, secret: bool = False) -> Map:
    """Apply `value` to the visible part of the region at `point`. A terrain replaces the region's terrain."""
    layer = get_polygon_layer(world)
    index = find_ground_region(world, point)
    if index is None:
        return world
    region = layer.regions[index]
    if isinstance(value, Terrain):
        retagged = region if value == region.terrain else replace(region, terrain=value)
        return set_regions(world, [*layer.regions[:index], retagged, *layer.regions[index + 1 :]])
    regions_above = [layer.regions[other] for other in layer.index.query(region.shape) if other > index]
    covering_shapes = [other.shape for other in regions_above if other.is_ground]
    visible_part = shapely.difference(region.shape, shapely.union_all(covering_shapes))
    # The new region reveals the outline of the filled one, so it inherits its secrecy.
    return paint_area(world, visible_part, value, secret=secret or region.secret)


def cut_hole(world: Map, shape: BaseGeometry) -> Map:
    """Subtract `shape` from the top region under its interior point, exposing the regions beneath."""
    indexes = [] if shape.is_empty else find_regions_at(world, to_path(shape.point_on_surface().coords)[0])
    return _subtract_shape(world, indexes[:1], shape)


def restack_region(world: Map, index: int, *, up: bool) -> tuple[Map, int]:
    """Move a region above or below the next one that it overlaps. Return the map and the region's new index."""
    layer = get_polygon_layer(world)
    regions = list(layer.regions)
    shape = layer.regions[index].shape
    nearby = layer.index.query(shape, "intersects")
    overlapping = nearby[~shapely.touches(shape, layer.index.geometries[nearby])]
    candidates = sorted(overlapping[overlapping > index if up else overlapping < index].tolist(), reverse=not up)
    target = candidates[0] if candidates else index
    regions.insert(target, regions.pop(index))
    return set_regions(world, regions), target


def find_regions_at(world: Map, point: Point) -> list[int]:
    """Return the indexes of the regions that contain `point`, topmost first."""
    return sorted(get_polygon_layer(world).index.query(shapely.Point(point), "intersects").tolist(), reverse=True)


def find_ground_region(world: Map, point: Point) -> int | None:
    """Return the index of the topmost land or water region at `point`."""
    regions = get_polygon_layer(world).regions
    return next((index for index in find_regions_at(world, point) if regions[index].is_ground), None)


def _is_blocked(region: Region) -> bool:
    return bool(region.terrain and region.terrain.blocked)


def _unblock_region(region: Region) -> Region | None:
    """Return `region` without its no-go flag, or None if it has no other terrain."""
    if not (region.terrain and region.is_ground):
        return None
    return replace(region, terrain=replace(region.terrain, blocked=False))


def _subtract_shape(
    world: Map,
    indexes: list[int],
    shape: BaseGeometry,
    transform_inside: Callable[[Region], Region | None] | None = None,
) -> Map:
    """Subtract `shape` from the regions at `indexes`.

    `transform_inside` maps a region to the template for its subtracted part, or to None to discard that part.
    """
    regions = list(get_polygon_layer(world).regions)
    for index in sorted(indexes, reverse=True):
        region = regions[index]
        if shapely.intersects(shape, region.shape) and not shapely.touches(shape, region.shape):
            pieces = build_regions(shapely.difference(region.shape, shape), region, world.epsilon)
            if transform_inside and (template := transform_inside(region)):
                pieces += build_regions(shapely.intersection(region.shape, shape), template, world.epsilon)
            regions[index : index + 1] = pieces
    return set_regions(world, regions)


def _clip_to_terrains(
    layer: PolygonTerrainLayer, shape: BaseGeometry, terrain_filter: TerrainFilter, epsilon: float
) -> BaseGeometry:
    """Polygonize `shape` with the region borders, and return the union of the faces that pass `terrain_filter`."""
    candidates = (layer.regions[index] for index in np.sort(layer.index.query(shape)))
    nearby = PolygonTerrainLayer(tuple(region for region in candidates if region.is_ground))
    borders = shapely.boundary(shapely.get_parts([shape, *nearby.index.geometries]))
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.union_all(borders))))
    interior_points = shapely.get_coordinates(shapely.point_on_surface(faces))
    face_tiles, _ = nearby.sample_terrain(interior_points)
    is_allowed = np.array([*map(terrain_filter, [*nearby.terrains, None])]).take(face_tiles)
    clipped: BaseGeometry = shapely.union_all(faces[is_allowed & shapely.contains_xy(shape, *interior_points.T)])
    return shapely.simplify(clipped, epsilon / 1000)  # removes the collinear vertices left by hidden borders
