"""Creation of blank maps, and edits of a map's size, scale and hex numbering."""

from dataclasses import replace

import numpy as np

from planner.editing.hexes import get_hex_layer
from planner.errors import InvalidInputError
from planner.model.hexgrid import MAX_HEXES, HexGrid, Layout
from planner.model.map import Map
from planner.model.numbering import Numbering
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer, PolygonTerrainLayer, Region

_MAX_ORIGIN_OFFSET = 100_000


def create_hex_map(name: str, layout: Layout, columns: int, rows: int, hex_miles: float, terrain: Terrain) -> Map:
    _check_size(columns, rows)
    tiles = np.zeros((rows, columns), np.int16)
    layer = HexTerrainLayer(HexGrid(layout, columns, rows), (terrain,), tiles, np.ones(tiles.shape))
    return Map(layer, hex_miles, name)


def create_polygon_map(name: str, width_miles: float, height_miles: float, terrain: Terrain) -> Map:
    outline = ((0, 0), (width_miles, 0), (width_miles, height_miles), (0, height_miles))
    return Map(PolygonTerrainLayer((Region(outline, terrain),)), 1, name)


def resize_grid(world: Map, left: int = 0, top: int = 0, right: int = 0, bottom: int = 0) -> Map:
    """Add the given number of columns or rows at each edge, or remove them if it is negative.

    Existing hexes keep their positions and labels. New hexes take the most frequent terrain along their edge.
    """
    layer = get_hex_layer(world)
    old_grid = layer.grid
    columns = old_grid.columns + left + right
    rows = old_grid.rows + top + bottom
    _check_size(columns, rows)
    if min(old_grid.columns + min(left, 0) + min(right, 0), old_grid.rows + min(top, 0) + min(bottom, 0)) < 1:
        raise InvalidInputError("A map needs at least one column and one row.")
    first_column = old_grid.first_column - left
    first_row = old_grid.first_row - top
    if max(abs(first_column), abs(first_row)) > _MAX_ORIGIN_OFFSET:
        raise InvalidInputError(f"A map's first column and row must be within {_MAX_ORIGIN_OFFSET:,} of zero.")
    numbering = replace(old_grid.numbering, digits=old_grid.digits)
    grid = HexGrid(old_grid.layout, columns, rows, first_column, first_row, numbering)
    kept_slice = np.s_[max(-top, 0) : old_grid.rows + min(bottom, 0), max(-left, 0) : old_grid.columns + min(right, 0)]
    padding = np.maximum([(top, bottom), (left, right)], 0)
    tiles = layer.tiles[kept_slice]
    edges = [tiles[0], tiles[-1], tiles[:, 0], tiles[:, -1]]
    fill_tiles = np.reshape([np.bincount(edge - NO_TERRAIN).argmax() + NO_TERRAIN for edge in edges], (2, 2))
    layer = replace(
        layer,
        grid=grid,
        tiles=np.pad(tiles, padding, constant_values=fill_tiles),
        danger=np.pad(layer.danger[kept_slice], padding, constant_values=1),
        notes=tuple(entry for entry in layer.notes if grid.contains(entry[:2])),
        secret=tuple(filter(grid.contains, layer.secret)),
    )
    return replace(world, terrain_layer=layer)


def set_scale(world: Map, miles_per_unit: float) -> Map:
    if not 1e-9 <= miles_per_unit <= 1e6:
        raise InvalidInputError(f"A scale of {miles_per_unit:g} miles per map unit is out of range. Use 1e-9 to 1e6.")
    return replace(world, scale=miles_per_unit)


def renumber_hexes(world: Map, cell: int, label: str, *, row_first: bool) -> Map:
    """Return the map with the numbering that gives `cell` the label `label`."""
    layer = get_hex_layer(world)
    numbering = Numbering.from_label(layer.grid.get_hex(cell), label, row_first=row_first)
    if numbering == replace(layer.grid.numbering, digits=layer.grid.digits):
        return world
    return replace(world, terrain_layer=replace(layer, grid=replace(layer.grid, numbering=numbering)))


def _check_size(columns: int, rows: int) -> None:
    if columns * rows > MAX_HEXES:
        raise InvalidInputError(
            f"{columns:,} by {rows:,} hexes is past the limit of {MAX_HEXES:,}. Use fewer, larger hexes."
        )
