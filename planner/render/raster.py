"""Rasterizes a terrain layer. Hex and polygon maps differ only here: all shading works on the result."""

from collections.abc import Generator, Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import shapely
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage, QPainterPath

from planner.model.base import BoolArray, FloatArray, IndexArray
from planner.model.hexgrid import OFF_GRID, HexGrid
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer, PolygonTerrainLayer, Region, TerrainLayer
from planner.render.camera import Camera
from planner.render.drawing import build_path, build_paths, create_image, get_pixels, open_painter

_MIN_FILLED_HEX_PIXELS = 16  # pixels across; from this size, filling each hex is faster than sampling each pixel
_REGIONS_PER_STEP = 150

type Incremental[T] = Generator[None, None, T]  # yields wherever its caller may pause

_region_paths: WeakKeyDictionary[Region, QPainterPath] = WeakKeyDictionary()  # an edit leaves most regions unchanged


class Raster(NamedTuple):
    """Arrays with one value per pixel. None means that the view has only the default value."""

    tiles: NDArray[np.int16]  # the index in the layer's terrains, or NO_TERRAIN
    danger: FloatArray | None
    blocked: BoolArray | None
    secret: BoolArray | None = None


class LayerSummary(NamedTuple):
    terrains: list[Terrain]  # those in use
    danger_factors: FloatArray  # distinct and ascending; includes 1


class HexRasterizer:
    def __init__(self, layer: HexTerrainLayer) -> None:
        self._layer = layer
        self._blocked = np.array([*(terrain.blocked for terrain in layer.terrains), False])
        self._secret = np.zeros(layer.grid.size + 1, bool) if layer.secret else None
        if self._secret is not None:
            self._secret[layer.grid.get_cells(*np.transpose(layer.secret))] = True
            self._secret[OFF_GRID] = False

    def rasterize(self, view: Camera) -> Incremental[Raster]:
        layer = self._layer
        if view.zoom < _MIN_FILLED_HEX_PIXELS:
            cells, pixel_cells = self._sample_cells(view)
        else:
            cells = find_cells_in_view(layer.grid, view)
            pixel_cells = rasterize_hexes(layer.grid, view, layer.grid.get_centres(cells))
            cells = np.append(cells, OFF_GRID)
        yield
        tiles = np.where(cells == OFF_GRID, NO_TERRAIN, layer.tiles.ravel().take(cells))
        danger, blocked = layer.danger.ravel().take(cells), self._blocked.take(tiles)
        danger[tiles == NO_TERRAIN] = 1
        return Raster(
            tiles.take(pixel_cells),
            danger.take(pixel_cells) if (danger != 1).any() else None,
            blocked.take(pixel_cells) if blocked.any() else None,
            None if self._secret is None else self._secret.take(cells).take(pixel_cells),
        )

    def _sample_cells(self, view: Camera) -> tuple[IndexArray, IndexArray]:
        """Return the cell at every second pixel, and for each pixel the index of its sample."""
        xs, ys = np.arange(round(view.width)), np.arange(round(view.height))
        x = view.to_map(np.column_stack([xs[::2] + 1.0] * 2))[:, 0]
        y = view.to_map(np.column_stack([ys[::2] + 1.0] * 2))[:, 1]
        cells = self._layer.grid.find_cells(np.stack(np.meshgrid(x, y), axis=-1))
        return cells.ravel(), np.add.outer(ys // 2 * len(x), xs // 2)


class PolygonRasterizer:
    def __init__(self, layer: PolygonTerrainLayer) -> None:
        self._layer = layer
        terrains = [region.terrain for region in layer.regions]
        terrain_indices = {terrain: index for index, terrain in enumerate(layer.terrains)}
        # Each array ends with an entry for pixels outside every region.
        self._tiles = np.array(
            [*(terrain_indices[terrain] if terrain else NO_TERRAIN for terrain in terrains), NO_TERRAIN], np.int16
        )
        self._is_bare = np.array([*(bool(terrain and terrain.is_bare) for terrain in terrains), False])
        self._blocked = np.array([*(bool(terrain and terrain.blocked) for terrain in terrains), False])
        self._danger = np.array([*(region.danger for region in layer.regions), 1.0])
        self._secret = np.array([*(region.secret for region in layer.regions), False])

    def rasterize(self, view: Camera) -> Incremental[Raster]:
        in_view = np.sort(self._layer.index.query(shapely.box(*view.get_bounds())))
        has_terrain = self._tiles[in_view] != NO_TERRAIN
        with_terrain, danger_only = in_view[has_terrain], in_view[~has_terrain]
        top = top_ground = yield from self._rasterize_regions(view, with_terrain)
        if (is_bare := self._is_bare[with_terrain]).any():
            top_ground = yield from self._rasterize_regions(view, with_terrain[~is_bare])
        danger = self._danger.take(top) if (self._danger[in_view] != 1).any() else None
        if danger is not None and len(danger_only):
            top_danger = yield from self._rasterize_regions(view, danger_only)
            danger = np.where(top_danger >= 0, self._danger.take(top_danger), danger)
        blocked = self._blocked.take(top) if self._blocked[with_terrain].any() else None
        secret = None
        if self._secret[in_view].any():
            top_secret = yield from self._rasterize_regions(view, danger_only[self._secret[danger_only]])
            secret = self._secret.take(top) | self._secret.take(top_ground) | (top_secret >= 0)
        return Raster(self._tiles.take(top_ground), danger, blocked, secret)

    def _rasterize_regions(self, view: Camera, region_indexes: IndexArray) -> Incremental[IndexArray]:
        """Return, for each pixel, the last of `region_indexes` that covers it, or -1."""
        image = create_image(view.width, view.height)
        for start in range(0, len(region_indexes), _REGIONS_PER_STEP):
            regions = [
                self._layer.regions[index] for index in region_indexes[start : start + _REGIONS_PER_STEP].tolist()
            ]
            _paint_indexes(image, view, _get_region_paths(regions), start)
            yield
        return np.asarray(np.append(region_indexes, -1).take(_read_indexes(image)))


@lru_cache(maxsize=3)
def get_rasterizer(layer: TerrainLayer) -> HexRasterizer | PolygonRasterizer:
    """Return a cached rasterizer: most edits, and every change of style, leave the layer unchanged."""
    return HexRasterizer(layer) if isinstance(layer, HexTerrainLayer) else PolygonRasterizer(layer)


@lru_cache(maxsize=3)
def summarize_layer(layer: TerrainLayer) -> LayerSummary:
    """Return the terrains and danger factors that occur in `layer`."""
    if isinstance(layer, PolygonTerrainLayer):
        return LayerSummary(list(layer.terrains), np.unique([1.0, *(region.danger for region in layer.regions)]))
    terrains = [layer.terrains[index] for index in np.unique(layer.tiles).tolist() if index != NO_TERRAIN]
    return LayerSummary(terrains, np.union1d(layer.danger[layer.danger != 1], [1.0]))


def rasterize_hexes(grid: HexGrid, view: Camera, centres: FloatArray) -> IndexArray:
    """Return, for each pixel, the index of the centre whose hex covers it, or -1."""
    hexagon = build_path(grid.corners * 1.001)
    image = create_image(view.width, view.height)
    _paint_indexes(image, view, [hexagon.translated(x, y) for x, y in centres.tolist()])
    return _read_indexes(image)


def find_cells_in_view(grid: HexGrid, view: Camera, margin: float = 0) -> IndexArray:
    """Return the cells that may intersect `view`, in row-major order."""
    columns, rows = grid.points_to_offset(np.reshape(view.get_bounds(margin), (2, 2)))
    xs = np.arange(max(columns[0] - 1, grid.first_column), min(columns[1] + 2, grid.first_column + grid.columns))
    ys = np.arange(max(rows[0] - 1, grid.first_row), min(rows[1] + 2, grid.first_row + grid.rows))
    return grid.get_cells(xs, ys[:, None]).ravel()


def _get_region_paths(regions: Sequence[Region]) -> list[QPainterPath]:
    """Return the path of each region. Those that are not cached are built in bulk."""
    if missing := [region for region in regions if region not in _region_paths]:
        polygons, region_indexes = shapely.get_parts([region.shape for region in missing], return_index=True)
        rings, polygon_indexes = shapely.get_rings(polygons, return_index=True)
        points, ring_indexes = shapely.get_coordinates(rings, return_index=True)
        ring_regions = region_indexes[polygon_indexes]
        ends = np.bincount(ring_regions[ring_indexes], minlength=len(missing)).cumsum()
        paths = build_paths(points, np.diff(ring_indexes, prepend=-1) == 0, ends.tolist())
        _region_paths.update(zip(missing, paths, strict=True))
    return [_region_paths[region] for region in regions]


def _paint_indexes(image: QImage, view: Camera, paths: Sequence[QPainterPath], first_index: int = 0) -> None:
    """Fill each path with a colour that encodes its index."""
    with open_painter(image, antialias=False) as painter:
        painter.setTransform(view.transform)
        for colour, path in enumerate(paths, first_index + 1):
            painter.fillPath(path, QColor.fromRgb(colour))


def _read_indexes(image: QImage) -> IndexArray:
    """Return the index that `_paint_indexes` painted at each pixel, or -1."""
    return (get_pixels(image) & 0xFFFFFF).astype(np.intp) - 1
