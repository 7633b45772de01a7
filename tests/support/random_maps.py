"""Seeded maps of any size, with clumped terrain and lakes, for comparisons and timings."""

import math
from dataclasses import replace

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter

from planner.model.features import LineFeature, Place
from planner.model.hexgrid import HexGrid
from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import HexTerrainLayer, PolygonTerrainLayer, Region

BIOMES = ("ocean", "marsh", "farmland", "plains", "grassland", "forest", "hills", "mountains")
TERRAINS = tuple(map(Terrain, BIOMES))
POLYGON_MAP_SIDE = 300  # the side of a polygon map, in map units


def generate_hex_map(hex_count, *, seed=1, layout="odd-q", clump=5):
    """Generate terrain only, at 6 miles a hex. Clumps of one terrain are about `clump` hexes across."""
    side = round(math.sqrt(hex_count))
    tiles = _generate_tiles(np.random.default_rng(seed), side, clump)
    return Map(HexTerrainLayer(HexGrid(layout, side, side), TERRAINS, tiles, np.ones((side, side))), 6)


def generate_polygon_map(cell_count, *, seed=1):
    """Generate terrain only, as Voronoi cells, at 3 miles a unit."""
    rng = np.random.default_rng(seed)
    sites = rng.uniform(0, POLYGON_MAP_SIDE, (cell_count, 2))
    tiles = _generate_tiles(rng, POLYGON_MAP_SIDE, 8)
    bounds = shapely.box(0, 0, POLYGON_MAP_SIDE, POLYGON_MAP_SIDE)
    shapes = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(sites), extend_to=bounds, ordered=True))
    regions = (
        Region(tuple(shape.exterior.coords[:-1]), TERRAINS[tiles[int(y), int(x)]])
        for shape, (x, y) in zip(shapely.set_precision(shapely.intersection(shapes, bounds), 1e-6), sites, strict=True)
    )
    return Map(PolygonTerrainLayer(tuple(regions)), 3)


def add_random_features(world, *, places=1000, lines=500, kinds=("road", "trail", "river"), seed=1):
    """Add places on land, and random-walk lines from them about a tenth of the map's width long."""
    rng = np.random.default_rng(seed)
    points = sample_land_points(world, places, seed=seed)
    place_kinds = rng.choice(["city", "town", "village", "landmark"], places, p=[0.03, 0.17, 0.5, 0.3]).tolist()
    minimum, maximum = np.reshape(world.terrain_layer.bounds, (2, 2))
    step_length = max((maximum - minimum).max() / 300, 0.5)
    paths = [
        np.clip(generate_random_walk(rng, points[index % places], 30, step_length), minimum + 1, maximum - 1)
        for index in range(lines)
    ]
    return replace(
        world,
        places=tuple(Place(f"Place {index}", points[index], place_kinds[index]) for index in range(places)),
        lines=tuple(
            LineFeature(kinds[index % len(kinds)], tuple(map(tuple, path.tolist())), f"Line {index}")
            for index, path in enumerate(paths)
        ),
    )


def sample_land_points(world, count, *, seed=1):
    """Return up to `count` random points on passable land."""
    minimum, maximum = np.reshape(world.terrain_layer.bounds, (2, 2))
    points = np.random.default_rng(seed).uniform(minimum, maximum, (count * 5 + 50, 2))
    is_passable = np.array(
        [not terrain.is_water and not terrain.blocked for terrain in world.terrain_layer.terrains] + [False]
    )
    return [
        world.snap((x, y))
        for x, y in points[is_passable[world.terrain_layer.sample_terrain(points)[0]]][:count].tolist()
    ]


def generate_random_walk(rng, start, step_count, step_length):
    heading = rng.uniform(0, 7) + rng.normal(0, 0.35, step_count).cumsum()
    return np.vstack([start, start + np.column_stack([np.cos(heading), np.sin(heading)]).cumsum(0)[:-1] * step_length])


def _generate_tiles(rng, side, clump):
    """Assign terrains to equal quantiles of a smoothed noise field."""
    noise = gaussian_filter(rng.normal(size=(side, side)), clump)
    return (noise.ravel().argsort().argsort() * len(TERRAINS) // noise.size).reshape(side, side).astype(np.int16)
