"""Rasterizes a polygon map to hexes."""

import math
from dataclasses import replace

import numpy as np
import shapely

from planner.io.importers.parsed_map import to_points
from planner.model.hexgrid import LANE_WIDTH, OFF_GRID, HexGrid
from planner.model.map import Map
from planner.model.terrain_layers import HexTerrainLayer

_PREFERRED_HEX_MILES = 6
_MIN_HEXES_ACROSS, _MAX_HEXES_ACROSS = 40, 400


def choose_hex_miles(world: Map) -> float:
    """Return a hex size, to two significant digits, that gives a moderate number of hexes across `world`."""
    min_x, min_y, max_x, max_y = world.terrain_layer.bounds
    extent_miles = max(max_x - min_x, max_y - min_y) * world.scale
    hex_miles = np.clip(_PREFERRED_HEX_MILES, extent_miles / _MAX_HEXES_ACROSS, extent_miles / _MIN_HEXES_ACROSS)
    return float(f"{hex_miles:.2g}")


def rasterize_to_hexes(world: Map) -> Map:
    """Return a hex map with the places of `world`, and its terrain, danger and secrecy at each hex centre."""
    layer = world.terrain_layer
    if isinstance(layer, HexTerrainLayer):
        return world
    hex_miles = choose_hex_miles(world)
    pitch = hex_miles / world.scale
    min_x, min_y, max_x, max_y = layer.bounds
    columns = math.ceil((max_x - min_x) / pitch / LANE_WIDTH) + 1
    rows = math.ceil((max_y - min_y) / pitch) + 1
    grid = HexGrid("even-q", columns, rows)
    axis_scales = np.array([pitch, -pitch if world.y_up else pitch])
    origin = np.array([min_x, max_y if world.y_up else min_y]) - axis_scales * grid.get_centre(0)
    centres = grid.get_centres(np.arange(grid.size)) * axis_scales + origin
    tiles, danger = layer.sample_terrain(centres)
    secret_tree = shapely.STRtree([region.shape for region in layer.regions if region.secret])
    secret_cells = np.unique(secret_tree.query(shapely.points(centres), "intersects")[0])

    # A port's hex may be mostly sea, so it takes the terrain under the port, which stays reachable on foot.
    place_points = to_points((world.place_points - origin) / axis_scales)
    place_cells = grid.find_cells(np.reshape(place_points, (-1, 2)))
    place_tiles, _ = layer.sample_terrain(world.place_points)
    is_water_by_tile = np.array([*(terrain.is_water for terrain in layer.terrains), True])
    is_in_water_hex = (place_cells != OFF_GRID) & is_water_by_tile.take(tiles[place_cells])
    needs_land = is_in_water_hex & ~is_water_by_tile[place_tiles]
    tiles.put(place_cells[needs_land], place_tiles[needs_land])

    hex_layer = HexTerrainLayer(
        grid,
        layer.terrains,
        tiles.astype(np.int16).reshape(rows, columns),
        danger.reshape(rows, columns),
        secret=tuple(map(grid.get_hex, secret_cells.tolist())),
    )
    places = (replace(place, point=point) for place, point in zip(world.places, place_points, strict=True))
    return Map(hex_layer, hex_miles, places=tuple(places))
