from dataclasses import replace

import shapely

from planner.editing.terrain_spreading import spread_terrain
from planner.editing.trip_path import Stretch, TripPath
from planner.model.background_image import BackgroundImage
from planner.model.terrain import Terrain
from tests.support.maps import build_hex_map, build_trip

WORLD = replace(
    build_hex_map("A . . . . . B\n . . C h . . .\n. . . . . . ."),
    picture=BackgroundImage(b"", 1, 1, background_terrain=Terrain("plains")),
)
TRIP = build_trip(WORLD, "A", "B")
PATH = TripPath(WORLD, replace(TRIP, waypoints=(TRIP.waypoints[0], replace(TRIP.waypoints[1], drawn=True))), ())
START_X = WORLD.resolve_point("A")[0]
BAND = shapely.box(START_X + 1.8, -10, START_X + 4.2, 10)


def get_biomes(world, *labels):
    return [world.get_terrain(world.resolve_point(label)).biome for label in labels]


def test_water_excludes_places_and_painted_terrain():
    world = spread_terrain(PATH, Stretch(1, 5), Terrain("ocean"), BAND, 0.3)
    assert get_biomes(world, "0403", "C", "0402", "0103") == ["ocean", "plains", "hills", "plains"]


def test_rest_of_line_keeps_its_terrain():
    world = spread_terrain(PATH, Stretch(1.5, 3.5), Terrain("forest"), BAND, 0.3)
    assert get_biomes(world, "0401", "0501", "0503") == ["forest", "plains", "forest"]


def test_area_that_covers_rest_of_line_is_rejected():
    assert spread_terrain(PATH, Stretch(2, 3), Terrain("forest"), shapely.box(-20, -20, 20, 20), 0.3) is WORLD
