"""Areas that are excluded from the routing of one trip."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import shapely
from annotated_types import Gt, Le
from shapely.geometry.base import BaseGeometry

from planner.model.base import Model, Point, to_point
from planner.model.map import Map
from planner.model.names import fold_case
from planner.model.realms import find_realm_by_name
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer, PolygonTerrainLayer, Region

AVOIDED = Terrain(blocked=True, name="an avoided area")

_HEX_RADIUS = 0.5  # of the inscribed circle, in map units
_RADIUS_FACTOR = 1.001  # makes the polygon circumscribe the circle, so that no route comes nearer than the radius


@dataclass(frozen=True)
class Avoidance(Model):
    """The area within `outline` or, without one, the hex of `point` (on a polygon map, `radius_miles` around it)."""

    name: str
    point: Point
    radius_miles: Annotated[float, Gt(0), Le(10_000)] = 5
    outline: tuple[Point, ...] = ()
    is_realm: bool = False  # the area is the whole of the map's realm called `name`

    def build_shape(self, world: Map) -> BaseGeometry:
        if self.is_realm and (realm := next((realm for realm in world.realms if realm.name == self.name), None)):
            return realm.shape
        if len(self.outline) > 2:
            return shapely.Polygon(self.outline)
        if world.grid:
            return shapely.Point(world.snap(self.point)).buffer(_HEX_RADIUS)
        return world.geometry.build_circles([self.point], self.radius_miles * _RADIUS_FACTOR)[0]


def find_named_area(world: Map, name: str) -> Avoidance | None:
    """Return the avoidance of the realm or region called `name`. A place of that name takes precedence: return None."""
    if world.find_places_by_name(name):
        return None
    if (realm := find_realm_by_name(world, name)) and not realm.shape.is_empty:
        return Avoidance(realm.name, realm.inscribed_circle[0], is_realm=True)
    regions = world.terrain_layer.regions if isinstance(world.terrain_layer, PolygonTerrainLayer) else ()
    region = next((region for region in regions if name and fold_case(region.name) == fold_case(name)), None)
    return Avoidance(region.name, region.outline[0], outline=region.outline) if region else None


def close_areas(world: Map, avoidances: Sequence[Avoidance]) -> Map:
    """Return the map to route on, in which each of `avoidances` is a no-go area."""
    layer = world.terrain_layer
    shapes = [avoidance.build_shape(world) for avoidance in avoidances]
    if not isinstance(layer, HexTerrainLayer):
        regions = []
        for polygon in shapely.get_parts(shapes):
            outline, *holes = (
                tuple(map(to_point, shapely.get_coordinates(ring)[:-1])) for ring in shapely.get_rings(polygon)
            )
            regions.append(Region(outline, AVOIDED, tuple(holes)))
        return replace(world, terrain_layer=replace(layer, regions=(*layer.regions, *regions)))
    cells = np.flatnonzero(layer.tiles != NO_TERRAIN)
    x, y = layer.grid.get_centres(cells).T
    is_closed = np.any([shapely.intersects_xy(shape, x, y) for shape in shapes], axis=0)
    tiles = layer.tiles.copy()
    tiles.flat[cells[is_closed]] = len(layer.terrains)
    return replace(world, terrain_layer=replace(layer, terrains=(*layer.terrains, AVOIDED), tiles=tiles))
