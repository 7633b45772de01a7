"""The two terrain representations: a hex grid, and stacked polygons."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
import shapely
from annotated_types import MinLen
from numpy.typing import ArrayLike, NDArray
from shapely.geometry.base import BaseGeometry

from planner.model.base import ArrayField, Bounds, FieldMeta, FloatArray, IndexArray, Model, Point
from planner.model.features import Secret
from planner.model.hexgrid import OFF_GRID, Hex, HexGrid
from planner.model.polygons import PointLocator, ShapeArray, build_polygons, repair_polygons
from planner.model.terrain import Danger, Terrain

NO_TERRAIN = -1

Ring = Annotated[tuple[Point, ...], MinLen(3)]
DangerFactor = Annotated[Danger, FieldMeta("Danger", "2 doubles the rate of encounters; 0 makes it safe.")]


@dataclass(frozen=True, eq=False)
class HexTerrainLayer(Model):
    """Layers have the shape (rows, columns). `tiles` indexes `terrains`, or is NO_TERRAIN for a hole."""

    grid: HexGrid
    terrains: tuple[Terrain, ...]
    tiles: Annotated[NDArray[np.int16], ArrayField(np.int16)]
    danger: Annotated[FloatArray, ArrayField(np.float64)]
    notes: tuple[tuple[int, int, str], ...] = field(default=(), repr=False)  # column, row, the GM's note
    secret: tuple[Hex, ...] = field(default=(), repr=False)  # hexes whose terrain the players do not know
    kind: Literal["hexes"] = "hexes"

    def __post_init__(self) -> None:
        if not self.tiles.shape == self.danger.shape == (self.grid.rows, self.grid.columns):
            raise ValueError("the tiles and danger arrays do not match the shape of the hex grid")
        if self.tiles.max() >= len(self.terrains) or not 0 <= self.danger.min() <= self.danger.max() <= 100:
            raise ValueError("a hex has a terrain or a danger that does not exist")

    @property
    def bounds(self) -> Bounds:
        return self.grid.bounds

    def sample_terrain(self, points: ArrayLike) -> tuple[IndexArray, FloatArray]:
        """Return the index in `terrains` (or NO_TERRAIN) and the danger at each point."""
        cells = self.grid.find_cells(points)
        tiles = np.where(cells == OFF_GRID, NO_TERRAIN, self.tiles.ravel()[cells])
        return tiles.astype(np.intp), self.danger.ravel()[cells]

    def get_note(self, point: Point) -> str:
        column, row = self.grid.points_to_offset(point)
        return self._notes_by_hex.get((int(column), int(row)), "")

    @cached_property
    def _notes_by_hex(self) -> dict[tuple[int, int], str]:
        return {(column, row): note for column, row, note in self.notes}


@dataclass(frozen=True, eq=False)
class Region(Model):
    """A polygon of terrain. If `terrain` is None, it only sets the danger of the terrain beneath it."""

    outline: Ring = field(repr=False)
    terrain: Terrain | None
    holes: tuple[Ring, ...] = field(default=(), repr=False)
    danger: DangerFactor = 1
    name: Annotated[str, FieldMeta("Name")] = ""
    notes: Annotated[str, FieldMeta("GM's notes")] = ""
    secret: Secret = False

    @property
    def is_ground(self) -> bool:
        """Whether it is land or water, as opposed to a danger or no-go overlay."""
        return self.terrain is not None and not self.terrain.is_bare

    @cached_property
    def shape(self) -> BaseGeometry:
        """The polygon, repaired if its outline intersects itself."""
        shape: BaseGeometry = repair_polygons([shapely.Polygon(self.outline, self.holes)])[0]
        return shape


@dataclass(frozen=True, eq=False)
class PolygonTerrainLayer(Model):
    """A later region covers an earlier one. Outside every region is off the map."""

    regions: tuple[Region, ...]
    kind: Literal["polygons"] = "polygons"

    @cached_property
    def terrains(self) -> tuple[Terrain, ...]:
        return tuple(dict.fromkeys(region.terrain for region in self.regions if region.terrain))

    @cached_property
    def shapes(self) -> ShapeArray:
        """The shape of each region. Those that are not cached yet are built in bulk, and cached on their regions."""
        uncached = [region for region in self.regions if "shape" not in vars(region)]
        polygons = build_polygons([(region.outline, *region.holes) for region in uncached])
        for region, shape in zip(uncached, repair_polygons(polygons), strict=True):
            vars(region)["shape"] = shape
        return np.array([region.shape for region in self.regions], dtype=object)

    @cached_property
    def index(self) -> shapely.STRtree:
        """A spatial index of the regions' shapes, in region order."""
        return shapely.STRtree(self.shapes)

    @cached_property
    def bounds(self) -> Bounds:
        shapes = self.shapes[~shapely.is_empty(self.shapes)]
        min_x, min_y, max_x, max_y = shapely.total_bounds(shapes).tolist() if len(shapes) else (0, 0, 1, 1)
        return min_x, min_y, max_x, max_y

    def sample_terrain(self, points: ArrayLike) -> tuple[IndexArray, FloatArray]:
        """Return the index in `terrains` (or NO_TERRAIN) and the danger at each point."""
        tiles, danger = self._region_layers
        ground, danger_regions = self._find_top_regions(points)
        return tiles[ground], danger[np.where(danger_regions >= 0, danger_regions, ground)]

    def find_region(self, point: Point) -> Region | None:
        """Return the topmost region with terrain at `point`."""
        ground = int(self._find_top_regions([point])[0][0])
        return self.regions[ground] if ground >= 0 else None

    def get_note(self, point: Point) -> str:
        region = self.find_region(point)
        return region.notes if region else ""

    def _find_top_regions(self, points: ArrayLike) -> tuple[IndexArray, IndexArray]:
        """Return, for each point, the topmost region with terrain and the topmost without; -1 for none."""
        xy = np.asarray(points, dtype=float).reshape(-1, 2)
        point, region = self.index.query(shapely.points(xy))
        inside = self._point_locator.contains_points(region, xy[point])
        point, region = point[inside], region[inside]
        top = np.full((2, len(xy)), -1, dtype=np.intp)
        is_danger_only = (self._region_layers[0][region] == NO_TERRAIN).astype(np.intp)
        np.maximum.at(top, (is_danger_only, point), region)
        return top[0], top[1]

    @cached_property
    def _point_locator(self) -> PointLocator:
        return PointLocator(self.shapes)

    @cached_property
    def _region_layers(self) -> tuple[IndexArray, FloatArray]:
        """Each region's terrain index and danger, with a final entry for points outside every region."""
        index: dict[Terrain | None, int] = {terrain: position for position, terrain in enumerate(self.terrains)}
        tiles = [index.get(region.terrain, NO_TERRAIN) for region in self.regions]
        return np.array([*tiles, NO_TERRAIN]), np.array([*(region.danger for region in self.regions), 1.0])


TerrainLayer = HexTerrainLayer | PolygonTerrainLayer
