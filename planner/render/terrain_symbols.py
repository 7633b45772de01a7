"""Scatters trees, hills and other symbols over the terrain."""

import math

import numpy as np
import shapely
from PySide6.QtGui import QPainter

from planner.model.base import FloatArray
from planner.model.hexgrid import HexGrid
from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN
from planner.render.camera import Camera
from planner.render.drawing import hash_to_unit_interval
from planner.render.lines import MAX_HAIRLINE_WEIGHT, LineRenderer
from planner.render.raster import find_cells_in_view
from planner.render.sprites import draw_sprite, render_terrain_symbol
from planner.render.theme import Theme

_MIN_HEX_PIXELS = 13  # the smallest hex that can hold a symbol
_CLUSTERS = (  # the minimum hex width in pixels; then the symbols' offsets and size, in hexes
    (120, [(0, 0), (-0.3, 0), (0.3, 0), (-0.15, -0.22), (0.15, -0.22), (-0.15, 0.27), (0.15, 0.27)], 0.27),
    (44, [(0, -0.14), (-0.22, 0.16), (0.22, 0.18)], 0.44),
    (_MIN_HEX_PIXELS, [(0, 0)], 0.8),
)


def paint_terrain_symbols(
    painter: QPainter,
    view: Camera,
    world: Map,
    lines: LineRenderer,
    theme: Theme,
    pixel_ratio: float,
    *,
    omitted: Terrain | None = None,
) -> None:
    in_hexes = world.grid is not None and view.zoom >= _MIN_HEX_PIXELS
    points, noise, size = _sample_hexes(world.grid, view) if world.grid and in_hexes else _sample_lattice(view)
    size_in_units = size / view.zoom
    if in_hexes:
        tiles = world.terrain_layer.sample_terrain(points)[0]
    else:  # a symbol must not spill far over the border of its terrain
        sides = np.array([(-0.3, 0), (0.3, 0)]) * size_in_units
        left, right = world.terrain_layer.sample_terrain((points + sides[:, None]).reshape(-1, 2))[0].reshape(2, -1)
        tiles = np.where(left == right, left, NO_TERRAIN)
    terrains = world.terrain_layer.terrains
    densities = [0 if terrain == omitted else _get_density(terrain, in_hexes) for terrain in terrains]
    is_kept = noise < np.array([*densities, 0])[tiles]
    if lines.compute_weight(view) > MAX_HAIRLINE_WEIGHT:
        is_kept[lines.find_points_near(points, size_in_units * 0.3)] = False
    if world.places and view.zoom / world.geometry.get_miles_per_unit() > 1:
        is_kept[
            world.place_index.query(shapely.points(points), "dwithin", distance=size_in_units * 0.3 + 6 / view.zoom)[0]
        ] = False
    pixels, tiles, noise = view.to_screen(points[is_kept]), tiles[is_kept], noise[is_kept]
    order = np.lexsort(pixels.round(3).T)  # nearer symbols overlap those behind
    sizes = np.rint(size * (0.9 + 0.1 * (np.floor(noise * 1000) % 3))).astype(int)
    for (x, y), tile, symbol_size in zip(
        pixels[order].tolist(), tiles[order].tolist(), sizes[order].tolist(), strict=True
    ):
        draw_sprite(painter, render_terrain_symbol(terrains[tile], theme, symbol_size, pixel_ratio), x, y)


def _get_density(terrain: Terrain, in_hexes: bool) -> float:
    """Return the fraction of sample points that get a symbol; higher for rough terrain."""
    if terrain.is_water:
        return 0.2 if in_hexes else 0.05
    if in_hexes:
        return 1
    return {"forest": 0.95, "mountains": 0.95, "hills": 0.7, "swamp": 0.7}.get(terrain.family, 0.35)


def _sample_hexes(grid: HexGrid, view: Camera) -> tuple[FloatArray, FloatArray, float]:
    """Return the sample points in view, a noise value for each, and the symbol size in pixels."""
    offsets, size = next((offsets, size) for min_zoom, offsets, size in _CLUSTERS if view.zoom >= min_zoom)
    cells, offset_indices = find_cells_in_view(grid, view)[:, None], np.arange(len(offsets))
    jitter = np.stack([hash_to_unit_interval(cells, offset_indices, axis) - 0.5 for axis in range(2)], axis=-1) * 0.06
    points = grid.get_centres(cells) + np.array(offsets) + jitter
    return points.reshape(-1, 2), hash_to_unit_interval(cells, offset_indices).ravel(), min(size * view.zoom, 64)


def _sample_lattice(view: Camera) -> tuple[FloatArray, FloatArray, float]:
    """Like `_sample_hexes`, on a jittered lattice fixed to the map, so that small zooms move no symbol."""
    step = 2 ** (math.ceil(2 * math.log2(19 / view.zoom)) / 2)
    min_x, min_y, max_x, max_y = np.array(view.get_bounds(28)) / step
    columns, rows = np.meshgrid(
        np.arange(math.floor(min_x), math.ceil(max_x)), np.arange(math.floor(min_y / 0.8), math.ceil(max_y / 0.8))
    )
    x = columns + rows % 2 / 2 + (hash_to_unit_interval(columns, rows, 1) - 0.5) * 0.4
    y = rows * 0.8 + (hash_to_unit_interval(columns, rows, 2) - 0.5) * 0.35
    return (
        np.column_stack([x.ravel(), y.ravel()]) * step,
        hash_to_unit_interval(columns, rows).ravel(),
        step * view.zoom,
    )
