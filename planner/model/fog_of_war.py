"""The land that the players know: what the GM has marked, and what the party has seen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Annotated

import numpy as np
import shapely
from annotated_types import Ge, Le
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from planner.model.base import FieldMeta, FloatArray, Model, Point
from planner.model.hexgrid import HexGrid
from planner.model.map import Map
from planner.model.terrain_layers import Ring
from planner.model.trip import Trip

Rings = tuple[Ring, ...]  # an outline, then its holes
type Path = Sequence[Point]

_HEX_CIRCUMRADIUS = 0.58  # in hex spacings, rounded up
_HEX_OVERLAP_SCALE = 1.001  # adjacent hexagons must overlap slightly for their union to have no seams
_ERASE_MARGIN_FRACTION = 1 / 200  # of a stroke's area-to-perimeter ratio
_EDGE_SAMPLE_SPACING = 0.4  # in hex spacings; small enough to hit every hex that a boundary crosses


@dataclass(frozen=True)
class FogOfWar(Model):
    hides_rest: Annotated[
        bool, FieldMeta("Hide unknown land from the players", "Their map and their copies show only the known land.")
    ] = False
    sight_miles: Annotated[
        float, Ge(0), Le(1000), FieldMeta("The party sees", "Land this near to where it has been is known.", "mi")
    ] = 3
    areas: tuple[Rings, ...] = field(default=(), repr=False)

    @cached_property
    def shape(self) -> BaseGeometry:
        polygons = shapely.MultiPolygon(
            [shapely.Polygon(outline, holes) for outline, *holes in filter(None, self.areas)]
        )
        return shapely.make_valid(polygons, method="structure", keep_collapsed=False)

    def reveal_area(self, area: BaseGeometry) -> FogOfWar:
        return replace(self, areas=to_rings(self.shape.union(area)))

    def hide_area(self, area: BaseGeometry) -> FogOfWar:
        # Without a margin, erasing the same stroke could leave slivers of it.
        epsilon = area.area / area.length * _ERASE_MARGIN_FRACTION if area.length else 0
        return replace(self, areas=to_rings(self.shape.difference(area.buffer(epsilon, join_style="mitre"))))

    def compute_visible_area(self, world: Map, paths: Iterable[Path]) -> BaseGeometry:
        """Return the land within `sight_miles` of `paths`; on a hex map, every hex that is partly within it."""
        sight_radius = world.geometry.to_map_units(self.sight_miles)
        radius = sight_radius + _HEX_CIRCUMRADIUS if world.grid else max(sight_radius, world.place_radius)
        return shapely.union_all(
            [buffer_path(world, polyline, radius) for polyline in _join_surface_paths(world, paths)]
        )


def compute_known_area(world: Map, fog: FogOfWar, trips: Iterable[Trip]) -> BaseGeometry:
    """Return the union of the marked area and the land seen on those of `trips` that are in play."""
    # Land revealed along the true track would show a lost party where it is.
    plays = [trip.play.as_believed for trip in trips if trip.play]
    paths = tuple(
        path for play in plays for path in (*(entry.path for entry in play.log if entry.path), (play.state.point,))
    )
    return _union_with_visible_area(world, fog, paths) if paths else fog.shape


@lru_cache(maxsize=2)
def _union_with_visible_area(world: Map, fog: FogOfWar, paths: tuple[Path, ...]) -> BaseGeometry:
    return fog.shape.union(fog.compute_visible_area(world, paths))


def _join_surface_paths(world: Map, paths: Iterable[Path]) -> Iterator[list[Point]]:
    """Join consecutive `paths` into polylines, skipping tunnels and portals, from which no land is visible."""
    enclosed_shortcuts = [shortcut for shortcut in world.shortcuts if shortcut.kind in ("tunnel", "burrow", "portal")]
    links = shapely.MultiLineString(
        [(world.snap(shortcut.start), world.snap(shortcut.end)) for shortcut in enclosed_shortcuts]
    )
    polyline: list[Point] = []
    for path in paths:
        if len({*path}) > 1 and shapely.dwithin(links, shapely.points(path), world.place_radius / 100).all():
            continue
        if polyline and polyline[-1] != path[0]:
            yield polyline
            polyline = []
        polyline += path
    if polyline:
        yield polyline


def buffer_path(world: Map, path: ArrayLike, radius: float) -> BaseGeometry:
    """Return the area within `radius` map units of `path`; on a hex map, the hexes whose centres are."""
    points = np.asarray(path, dtype=float).reshape(-1, 2)
    if not world.grid:
        return world.geometry.buffer_path(points, radius)
    return _snap_area_to_hexes(world.grid, shapely.LineString(np.vstack([points[:1], points])).buffer(radius))


def union_hexagons(grid: HexGrid, centres: FloatArray, scale: float = _HEX_OVERLAP_SCALE) -> BaseGeometry:
    """Return the union of the hexagons at `centres`, each scaled by `scale`."""
    return shapely.union_all(shapely.polygons(centres.reshape(-1, 1, 2) + grid.corners * scale))


def to_rings(shape: BaseGeometry) -> tuple[Rings, ...]:
    polygons = [part for part in shapely.get_parts(shape) if isinstance(part, shapely.Polygon) and not part.is_empty]
    return tuple(
        tuple(tuple((x, y) for x, y in ring.coords[:-1]) for ring in (polygon.exterior, *polygon.interiors))
        for polygon in polygons
    )


def _snap_area_to_hexes(grid: HexGrid, area: BaseGeometry) -> BaseGeometry:
    """Return the hexes whose centres are in `area`. Only those along its boundary are tested."""
    boundary_points = shapely.get_coordinates(shapely.segmentize(area.boundary, _EDGE_SAMPLE_SPACING))
    sample_points = np.vstack([boundary_points, (boundary_points[:, None] + grid.sides / 2).reshape(-1, 2)])
    columns, rows = np.unique(np.array(grid.points_to_offset(sample_points)), axis=1)
    centres = grid.offset_to_centres(columns, rows)
    is_inside = shapely.intersects_xy(area, centres[:, 0], centres[:, 1])
    return area.difference(union_hexagons(grid, centres[~is_inside])).union(union_hexagons(grid, centres[is_inside]))
