import csv
import json
from dataclasses import astuple, replace

import numpy as np
import pytest
import shapely

from planner.bundled import SAMPLES_DIRECTORY
from planner.errors import InvalidInputError
from planner.export.map_files import write_map
from planner.export.map_geojson import format_geojson
from planner.export.map_info import describe_map, format_map_info
from planner.io.campaign_file import load_campaign
from planner.io.opening import ImportOptions, open_campaign
from planner.model.campaign import Campaign
from planner.model.features import LineFeature, Place, Shortcut
from planner.model.hexgrid import HexGrid
from planner.model.map import Map
from planner.model.realms import Realm
from planner.model.terrain import Terrain
from planner.model.terrain_layers import HexTerrainLayer, PolygonTerrainLayer, Region

TERRAINS = (
    Terrain("forest", 4, "unstable", name="Mirk"),
    Terrain(te=2, name="Sea of Glass"),
    Terrain(blocked=True),
    Terrain("lake", blocked=True),
    Terrain(te=0),
)
LINES = (
    LineFeature("river", ((0, 0), (1, 1.5)), "Ash", crossing_minutes=5, impassable=True, navigable=False),
    LineFeature("rail", ((0, 1), (2, 1)), departures=(480, 870), fare=2.5, secret=True, notes="Late"),
    LineFeature("sea route", ((0, 2), (2, 2))),
)
SHORTCUTS = (Shortcut("climb", (0, 0), (1, 1), difficulty="unstable", check="STR (Athletics)", one_way=True),)


def build_hex_map(layout):
    grid = HexGrid(layout, 3, 2, -1, 9)
    tiles = np.array([[0, 1, 2], [3, -1, 4]], dtype=np.int16)
    layer = HexTerrainLayer(
        grid, TERRAINS, tiles, np.array([[1, 0, 2.5], [1, 1, 1]]), ((0, 9, '=1+1\n"Two", é'),), ((1, 9),)
    )
    places = (
        Place("@Ash", grid.get_centre(0), "city", 12.5, port=True, relay=True, secret=True, notes="-5 gold"),
        Place("Well", grid.get_centre(0)),
        Place("Lost Town", grid.get_centre(1), "town", discovered=False),
        Place("Lair", grid.get_centre(2), secret=True, discovered=False),
        Place("", grid.get_centre(5), "hamlet"),
    )
    return Map(layer, 6.25, "Vale", places, LINES, SHORTCUTS)


def build_polygon_map(y_up):
    ring, hole = ((0, 0), (9, 0), (9, 9), (0, 9)), ((1, 1), (2, 1), (2, 2))
    regions = [Region(ring, terrain, (hole,), 2, "Realm", "Note") for terrain in TERRAINS] + [
        Region(hole, None, secret=True)
    ]
    return Map(PolygonTerrainLayer(tuple(regions)), 3, "Vale", (Place("Ash", (20, 3), "town"),), LINES, SHORTCUTS, y_up)


def export_and_reimport(world, path):
    write_map(Campaign(world), path)
    return open_campaign([path], ImportOptions()).map


def get_layer_values(world):
    layer = world.terrain_layer
    if isinstance(layer, PolygonTerrainLayer):
        return [
            (region.shape.normalize(), region.terrain, region.danger, region.name, region.notes, region.secret)
            for region in layer.regions
        ]
    cells = [
        (layer.terrains[tile], danger)
        for tile, danger in zip(layer.tiles.flat, layer.danger.flat, strict=True)
        if tile >= 0
    ]
    return layer.grid, cells, (layer.tiles < 0).tolist(), sorted(layer.notes), layer.secret


SAMPLES = {path.stem: load_campaign(path).map for path in sorted(SAMPLES_DIRECTORY.glob("*.overland"))}
MAPS = {
    "even-q": build_hex_map("even-q"),
    "odd-r": build_hex_map("odd-r"),
    "up": build_polygon_map(True),
    "down": build_polygon_map(False),
}


@pytest.mark.parametrize("name", MAPS | SAMPLES)
def test_geojson_round_trips(tmp_path, name):
    world = (MAPS | SAMPLES)[name]
    actual = export_and_reimport(world, tmp_path / "map.geojson")
    assert get_layer_values(actual) == get_layer_values(world)
    for field in ("name", "scale", "y_up", "places", "shortcuts"):
        assert getattr(actual, field) == getattr(world, field)
    assert list(map(astuple, actual.lines)) == list(map(astuple, world.lines))


@pytest.mark.parametrize("name", MAPS)
def test_geojson_round_trips_realms_without_changing_the_terrain(tmp_path, name):
    mainland = ((0, 0), (4, 0), (4, 4), (0, 4)), ((1, 1), (2, 1), (2, 2))
    island = (((6, 6), (8, 6), (8, 7)),)
    realms = Realm("Kingdom of Azhor", (mainland, island), "Azhor"), Realm("Marsh", ((((5, 0), (7, 0), (7, 2)),),))
    world = replace(MAPS[name], realms=realms)
    actual = export_and_reimport(world, tmp_path / "map.geojson")
    assert [(realm.names, realm.shape.normalize()) for realm in actual.realms] == [
        (realm.names, realm.shape.normalize()) for realm in realms
    ]
    assert get_layer_values(actual) == get_layer_values(world)
    assert "realms (2 left out)" in write_map(Campaign(world), tmp_path / "key.csv")[-1]


def test_geojson_of_an_erased_hex_map_has_no_features():
    layer = MAPS["even-q"].terrain_layer
    world = Map(replace(layer, tiles=np.full_like(layer.tiles, -1), notes=()), 6)
    assert json.loads(format_geojson(world))["features"] == []


@pytest.mark.parametrize("name", MAPS)
def test_geojson_outlines_are_counterclockwise_and_holes_clockwise(name):
    geometries = [feature["geometry"] for feature in json.loads(format_geojson(MAPS[name]))["features"]]
    polygons = [geometry["coordinates"] for geometry in geometries if geometry["type"] == "Polygon"]
    assert {shapely.LinearRing(outline).is_ccw for outline, *_ in polygons} == {True}
    assert not any(shapely.LinearRing(hole).is_ccw for _, *holes in polygons for hole in holes)


@pytest.mark.parametrize("layout", ["even-q", "odd-r"])
def test_hex_key_round_trips_and_escapes_formulas(tmp_path, layout):
    world, path = build_hex_map(layout), tmp_path / "key.csv"
    actual = export_and_reimport(world, path)
    assert (get_layer_values(actual), actual.scale, actual.places) == (
        get_layer_values(world),
        world.scale,
        world.places,
    )
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(tuple("=+-@"))]
    assert "4 left out" in write_map(Campaign(world), path)[0]


def test_rasterized_polygon_map_is_north_up_with_ports_on_land(tmp_path):
    sea = Region(((0, 0), (300, 0), (300, 300), (0, 300)), Terrain("ocean"))
    hills = Region(((0, 160), (300, 160), (300, 300), (0, 300)), Terrain("hills"))
    ports = tuple(Place(f"Port {x}", (x, 160.01), "town") for x in range(100, 130, 6))
    actual = export_and_reimport(
        Map(PolygonTerrainLayer((sea, hills)), 1, places=ports, y_up=True), tmp_path / "key.csv"
    )
    assert actual.scale == 6
    assert [actual.get_terrain(actual.resolve_point(label)).biome for label in ("1005", "1045")] == ["hills", "ocean"]
    assert {actual.get_terrain(place.point).biome for place in actual.places} == {"hills"}


def test_unknown_suffix_is_rejected(tmp_path):
    with pytest.raises(InvalidInputError, match=r"\.geojson"):
        write_map(Campaign(build_hex_map("even-q")), tmp_path / "map.png")


def test_map_info_summarizes_a_campaign_file(tmp_path):
    write_map(Campaign(replace(build_hex_map("even-q"), name="Vale\x1b[2J")), path := tmp_path / "vale.overland")
    info = describe_map([path], ImportOptions())
    assert (info["cells"], info["water_cells"], info["rivers"], info["biomes"]) == (5, 1, 1, {"forest": 1, "lake": 1})
    assert info["places"][-1] == {
        "name": "",
        "kind": "hamlet",
        "hex": "0110",
        "port": False,
        "secret": False,
        "discovered": True,
    }
    assert format_map_info(info).startswith("Vale[2J (campaign)\n5 hexes")
