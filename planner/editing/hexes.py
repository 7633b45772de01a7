"""Edits of a hex map's terrain layer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry
lazy from scipy import ndimage

from planner.editing.brush_values import BrushValue, DangerValue, NoGoValue, SecrecyValue, TerrainFilter
from planner.model.base import IndexArray, Model, Point
from planner.model.features import Notes, Secret
from planner.model.hexgrid import OFF_GRID, HexGrid
from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, DangerFactor, HexTerrainLayer


def get_hex_layer(world: Map) -> HexTerrainLayer:
    assert isinstance(world.terrain_layer, HexTerrainLayer)
    return world.terrain_layer


@dataclass(frozen=True)
class HexProperties(Model):
    """The editable properties of one hex, other than its terrain."""

    danger: DangerFactor
    secret: Secret
    notes: Notes


def paint_hexes(world: Map, cells: ArrayLike, value: BrushValue, terrain_filter: TerrainFilter | None = None) -> Map:
    """Apply `value` to the `cells` that pass `terrain_filter`. Return `world` itself if nothing changes."""
    layer = get_hex_layer(world)
    tiles, terrains = layer.tiles.ravel(), [*layer.terrains, None]  # NO_TERRAIN indexes the last entry
    cells = np.asarray(cells, dtype=np.intp).ravel()
    cells = cells[cells != OFF_GRID]
    if terrain_filter:
        is_paintable = np.array([*map(terrain_filter, terrains)])
        cells = cells.compress(is_paintable.take(tiles[cells]))
    if isinstance(value, DangerValue):
        updated = _set_danger(layer, cells, value.factor)
    elif isinstance(value, SecrecyValue):
        updated = _set_secrecy(layer, cells, value.secret)
    else:
        present_tiles, terrain_indexes = np.unique(tiles[cells], return_inverse=True)
        painted_terrains = [_apply_brush_value(world, terrains[tile], value) for tile in present_tiles]
        updated = _set_terrains(layer, cells, painted_terrains, terrain_indexes)
    return world if updated is layer else replace(world, terrain_layer=updated)


def get_hex_properties(world: Map, cell: int) -> HexProperties:
    layer = get_hex_layer(world)
    secret = layer.grid.get_hex(cell) in layer.secret
    return HexProperties(float(layer.danger.flat[cell]), secret, layer.get_note(layer.grid.get_centre(cell)))


def set_hex_properties(world: Map, cell: int, properties: HexProperties) -> Map:
    world = paint_hexes(world, cell, DangerValue(properties.danger))
    layer = get_hex_layer(paint_hexes(world, cell, SecrecyValue(properties.secret)))
    coordinates = layer.grid.get_hex(cell)
    notes = tuple(entry for entry in layer.notes if entry[:2] != coordinates)
    if properties.notes:
        notes += ((*coordinates, properties.notes),)
    return replace(world, terrain_layer=replace(layer, notes=notes))


def find_stroke_cells(grid: HexGrid, start: Point, end: Point, radius: int = 0) -> IndexArray:
    """Return the cells within `radius` steps of the segment from `start` to `end`."""
    offsets = np.arange(-radius, radius + 1)
    q, r = (steps.ravel() for steps in np.meshgrid(offsets, offsets))
    disc = np.column_stack([q, r])[np.abs(q + r) <= radius] @ grid.sides[:2]
    cells = np.unique(grid.find_cells(grid.trace_centres([start, end])[:, None] + disc))
    return np.compress(cells != OFF_GRID, cells)


def find_connected_cells(layer: HexTerrainLayer, cell: int) -> IndexArray:
    """Return the connected component of hexes that have the terrain of `cell` (a flood fill)."""
    grid = layer.grid
    mask = layer.tiles == layer.tiles.ravel()[cell]
    mask = mask if grid.flat_topped else mask.T
    # With each hex as two half-height pixels, 4-connectivity in the raster equals hex adjacency.
    positions, lanes = np.ogrid[: mask.shape[0], : mask.shape[1]]
    centres = grid.get_centres(np.arange(mask.shape[1]) * (1 if grid.flat_topped else grid.columns))
    top_rows = 2 * positions + (centres[:, int(grid.flat_topped)] % 1 > 0.25)
    raster = np.zeros((2 * mask.shape[0] + 1, mask.shape[1]), dtype=bool)
    raster[top_rows, lanes] = raster[top_rows + 1, lanes] = mask
    labels = ndimage.label(raster)[0][top_rows, lanes]
    labels = (labels if grid.flat_topped else labels.T).ravel()
    return np.flatnonzero(labels == labels[cell])


def find_enclosed_cells(grid: HexGrid, shape: BaseGeometry) -> IndexArray:
    """Return the cells whose centres are inside `shape`."""
    return np.flatnonzero(shapely.contains_xy(shape, *grid.get_centres(np.arange(grid.size)).T))


def _set_terrains(
    layer: HexTerrainLayer, cells: IndexArray, terrains: Sequence[Terrain | None], terrain_indexes: IndexArray
) -> HexTerrainLayer:
    """Set `cells[i]` to `terrains[terrain_indexes[i]]`."""
    added_terrains = dict.fromkeys(terrain for terrain in terrains if terrain and terrain not in layer.terrains)
    all_terrains = (*layer.terrains, *added_terrains)
    tile_mapping = np.array([all_terrains.index(terrain) if terrain else NO_TERRAIN for terrain in terrains], np.int16)
    new_tiles = tile_mapping[terrain_indexes]
    if (layer.tiles.ravel()[cells] == new_tiles).all():
        return layer
    tiles = layer.tiles.copy()
    tiles.put(cells, new_tiles)
    return replace(layer, terrains=all_terrains, tiles=tiles)


def _set_danger(layer: HexTerrainLayer, cells: IndexArray, factor: float) -> HexTerrainLayer:
    if (layer.danger.ravel()[cells] == factor).all():
        return layer
    danger = layer.danger.copy()
    danger.put(cells, factor)
    return replace(layer, danger=danger)


def _set_secrecy(layer: HexTerrainLayer, cells: IndexArray, secret: bool) -> HexTerrainLayer:
    current = set(layer.secret)
    hexes = {layer.grid.get_hex(cell) for cell in cells.tolist()}
    updated = current | hexes if secret else current - hexes
    return layer if updated == current else replace(layer, secret=tuple(sorted(updated)))


def _apply_brush_value(world: Map, terrain: Terrain | None, value: Terrain | NoGoValue | None) -> Terrain | None:
    """Return the terrain of a hex after painting. No-go survives a new terrain; a bare no-go hex cannot be cleared."""
    if isinstance(value, NoGoValue):
        return terrain if terrain is None or terrain.is_bare else replace(terrain, blocked=value.blocked)
    stays_blocked = terrain and terrain.blocked and not terrain.is_bare and terrain not in world.palette
    return replace(value, blocked=True) if value and stays_blocked else value
