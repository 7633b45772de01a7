"""Azgaar files of a map of three by three cells, 10 pixels each: sea in the west, and mountains in the north-east."""

import base64
import gzip
import json
import subprocess
import sys
from itertools import pairwise
from urllib.parse import quote

import pytest
import shapely

from planner.errors import InvalidInputError
from planner.io.importers.azgaar.terms import DEFAULT_BIOMES
from planner.io.opening import ImportOptions, open_campaign
from planner.model.realms import find_realms

POINTS = [[x, y] for y in (5, 15, 25) for x in (5, 15, 25)]
HEIGHTS = [5, 55, 80, 5, 30, 30, 5, 30, 30]
BIOMES = [0, 6, 4, 0, 4, 13, 0, 4, 4]
NAMES = [*DEFAULT_BIOMES, "Ash Marsh"]
BURGS = [
    {},
    {"i": 1, "name": "Quay", "x": 9.7, "y": 15, "cell": 4, "port": 1, "population": 12},
    {"i": 2, "name": "Gone", "x": 15, "y": 25, "cell": 7, "population": 1, "removed": True},
    {"i": 3, "name": "Elm\ud83c", "x": 26, "y": 24, "cell": 8, "port": 0, "population": 0.4},
]
RIVERS = [{"i": 1, "name": "Silver", "type": "Creek", "cells": [8, 7, 6]}]
ROUTES = [{"i": 0, "group": "trails", "points": [[9.7, 15, 4], [25, 15, 5], [26, 24, 8]]}]
FEATURES = [0, {"i": 1, "type": "ocean"}, {"i": 2, "type": "island"}]
STATES = [
    {"i": 0, "name": "Neutrals"},
    {"i": 1, "name": "Azhor", "fullName": "Kingdom of Azhor"},
    {"i": 2, "name": "Khun"},
]
CELL_STATES = [0, 1, 1, 0, 1, 0, 0, 2, 2]
SVG = """<svg>
<svg></svg><g id="routes"><g id="roads"/><g id="trails"><path d="M9.7,15C12,9,20,9,25,15L26,24"/></g></g>
<g id="other"><path d="M0,0L9,9"/></g></svg>"""


def build_save(version="1.99.12", separator="\r\n", overrides=frozendict()):
    def join_values(numbers):
        return ",".join(map(str, numbers))

    boundary = [[x, y] for x in (-9, 15, 39) for y in (-9, 15, 39) if (x, y) != (15, 15)]
    records = dict.fromkeys(range(38 if version != "1.22" else 33), "") | {
        0: f"{version}|notice|date|seed|30|30",
        1: "|".join(["km", "1.609344", *[""] * 10, "1000", "1", *[""] * 6, "Tiny"]),
        3: f"colours|habitability|{join_values(NAMES)}",
        5: SVG,
        6: json.dumps({"spacing": 20, "boundary": boundary, "points": POINTS, "features": FEATURES}),
        7: join_values(HEIGHTS),
        9: join_values([1, 2, 2] * 3),
        10: join_values([-1, 1, 2] * 3),
        14: json.dumps(STATES),
        15: json.dumps(BURGS),
        16: join_values(BIOMES),
        20: join_values([0] * 7 + [50, 30]),
        22: join_values([0] * 7 + [1, 1]),
        25: join_values(CELL_STATES),
        32: json.dumps(RIVERS if version != "1.22" else [{"i": 1, "name": "Silver", "type": "Creek"}]),
    }
    if version != "1.22":
        records[37] = json.dumps(ROUTES)
    if version == "1.154.0":
        records[1] = json.dumps({"units": {"distance": {"unit": "mi", "scale": 1}}, "lore": {"name": "Tiny"}})
        records[3] = json.dumps([{"i": index, "name": name} for index, name in enumerate(NAMES)])
    records |= overrides
    return separator.join(records.get(index, "") for index in range(max(records) + 1))


def build_full_json():
    corners = [{"p": [x, y]} for y in range(0, 31, 10) for x in range(0, 31, 10)]
    cells = [
        {
            "i": index,
            "p": POINTS[index],
            "v": [corner := index + index // 3, corner + 1, corner + 5, corner + 4],
            "h": HEIGHTS[index],
            "biome": BIOMES[index],
        }
        | {"f": 2 if index % 3 else 1, "r": 0, "fl": 0, "state": CELL_STATES[index]}
        for index in range(9)
    ]
    pack = {
        "cells": cells,
        "vertices": corners,
        "features": FEATURES,
        "burgs": BURGS,
        "states": STATES,
        "rivers": RIVERS,
        "routes": ROUTES,
    }
    settings = {"distanceUnit": "mi", "distanceScale": "1"}
    return json.dumps({"info": {"mapName": "Tiny"}, "settings": settings, "pack": pack, "biomesData": {"name": NAMES}})


FILE_VARIANTS = {
    "current": build_save(),
    "newest": build_save("1.154.0"),
    "old": build_save("1.22"),
    "no CRs": build_save(separator="\n"),
    "gzip": gzip.compress(build_save().encode()),
    "base64": base64.b64encode(quote(build_save("1.22")).encode()),
    "full JSON": build_full_json(),
}


@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_every_file_variant_gives_the_same_map(files, variant):
    world = files.open_map("tiny.map", FILE_VARIANTS[variant], scale=None)
    assert (world.name, world.scale, world.terrain_layer.bounds) == ("Tiny", pytest.approx(1), (0, 0, 30, 30))
    assert [world.get_terrain(point).biome for point in POINTS[:6]] == [
        *("ocean", "forested hills", "mountains"),
        *("ocean", "grassland", "marsh"),
    ]
    quay, elm = world.places
    assert [(place.name, place.kind, place.port) for place in world.places] == [
        ("Quay", "city", True),
        ("Elm", "village", False),
    ]
    assert quay.point == pytest.approx((10, 15), abs=0.05)
    assert not world.get_terrain(quay.point).is_water
    trail, river = world.lines
    assert (trail.kind, trail.points) == ("trail", (quay.point, (25, 15), elm.point))
    assert (river.name, river.points) == ("Silver Creek", (elm.point, (15, 25), (9.5, 25)))
    assert [(realm.name, realm.short_name, realm.shape.area) for realm in world.realms] == [
        ("Kingdom of Azhor", "Azhor", 300),
        ("Khun", "Khun", 200),
    ]
    assert find_realms(world, [quay.point, (25, 15)]) == [world.realms[0], None]


@pytest.mark.parametrize("version", ["1.651", "1.652", "1.661", "1.732", "1.7", "1.98.07"])
def test_version_before_1_99_needs_no_route_records(files, version):
    content = build_save("1.22").replace("1.22|", f"{version}|")
    assert [line.kind for line in files.open_map("tiny.map", content).lines] == ["trail", "river"]


def test_version_1_100_requires_route_records(files):
    with pytest.raises(InvalidInputError, match="cut short"):
        files.open_map("tiny.map", build_save("1.22").replace("1.22|", "1.100.00|"))


@pytest.mark.parametrize(
    ("fields", "biome", "blocked"),
    [
        ({"group": "freshwater"}, "lake", False),
        ({"group": "salt"}, "lake", False),
        ({"group": "dry"}, "flatland", False),
        ({"group": "custom", "subtype": "dry"}, "flatland", False),
        ({"group": "frozen"}, "snow", False),
        ({"group": "lava"}, "volcano", True),
    ],
)
def test_lake_terrain_depends_on_its_subtype(files, fields, biome, blocked):
    lake = {"type": "lake", "firstCell": 3} | fields
    save = build_save(overrides={12: json.dumps([0, {"i": 1, "type": "island"}, {"i": 2} | lake])})
    contents = save.replace('"ocean"', '"lake"'), build_full_json().replace('"type": "ocean"', json.dumps(lake)[1:-1])
    for content in contents:
        world = files.open_map("tiny.map", content)
        assert {(terrain.biome, terrain.blocked) for terrain in map(world.get_terrain, POINTS[::3])} == {
            (biome, blocked)
        }


@pytest.mark.parametrize(
    ("group", "population", "expected"),
    [
        ("hamlet", 50, "hamlet"),
        ("village", 3, "village"),
        ("town", 0.1, "town"),
        ("capital", 1, "city"),
        ("fort", 20, "outpost"),
        ("trading_post", 0.5, "outpost"),
        ("caravanserai", 0.5, "outpost"),
        ("elven", 3, "town"),
    ],
)
def test_burg_group_overrides_population(files, group, population, expected):
    burgs = json.dumps([{}, BURGS[3] | {"group": group, "population": population}])
    assert files.open_map("tiny.map", build_save(overrides={15: burgs})).places[0].kind == expected


def test_journeys_are_reported_as_omitted(files):
    journeys = json.dumps([{"i": 0, "name": "The Quest", "segments": []}])
    full_json = build_full_json().replace('"routes":', f'"journeys": {journeys}, "routes":')
    for content in (build_save("1.154.0", overrides={52: journeys}), full_json):
        assert "Journeys left out (1): The Quest" in files.describe("tiny.map", content)["remarks"]
    assert not any("Journeys" in remark for remark in files.describe("tiny.map", build_save())["remarks"])


def test_truncated_save_is_rejected(files):
    content = build_save()
    for length in range(20, len(content) - 1, 37):
        with pytest.raises(InvalidInputError, match="cut short"):
            files.open_map("tiny.map", content[:length])


def test_readers_can_be_imported_after_qt():
    modules = "planner.io.opening, PySide6.QtCore, planner.io.importers.azgaar.save"
    assert subprocess.run([sys.executable, "-c", f"import {modules}"], check=False).returncode == 0


def test_unknown_unit_requires_a_scale(files):
    with pytest.raises(InvalidInputError, match="--scale"):
        files.open_map("tiny.map", build_save().replace("km|", "marches|"), scale=None)


def test_minimal_export_error_recommends_full_json(files):
    with pytest.raises(InvalidInputError, match="full JSON"):
        files.open_map("tiny.json", json.dumps({"info": {}, "pack": {"burgs": BURGS}}))


@pytest.mark.parametrize(("exponent", "unit"), [(2, 3.281), (1.8, 1), (1.55, 0.5468)])
def test_geojson_layers_recover_relief_from_any_unit_of_height(files, exponent, unit):
    heights = [22, 31, 49, 50, 70, 71]
    cells = [
        {
            "box": [column, 0, column + 1, 1],
            "height": str(round((height - 18) ** exponent * unit)),
            "biome": "4",
            "type": "island",
            "state": 0,
        }
        for column, height in enumerate(heights)
    ]
    lake = {"box": [6, 0, 7, 1], "height": 40, "biome": 0, "type": "lake", "state": 0}
    paths = [
        files.write_layer("cells.geojson", *cells, lake),
        files.write_layer("a.geojson", {"line": [[0, 0.5], [1, 0.5], [2, 0.5]], "id": "river1", "width": 1}),
        files.write("burgs.csv", "Id,Burg,Population,Latitude,Longitude,Port\n1,Quay,2500,0.5,6.01,,port\n"),
    ]
    world = open_campaign(paths, ImportOptions(10)).map
    biomes = [world.get_terrain((column + 0.5, 0.5)).biome for column in range(7)]
    assert biomes == ["grassland"] * 3 + ["hills"] * 2 + ["mountains", "lake"]
    assert (world.lines[0].kind, world.lines[0].points) == ("river", ((0, 0.5), (2, 0.5)))
    quay = world.places[0]
    assert (quay.kind, quay.port, world.get_terrain(quay.point).biome) == ("town", True, "mountains")


def write_world_cells(files, width, height, longitude_range):
    """Write a row of cells in `width` by `height` pixels, with whole-pixel vertices and degrees to two decimals."""
    xs = [*range(40), *range(40, width, 51), width]
    cells = [
        {
            "box": [
                round(left / width * longitude_range - 180, 2),
                round(index / height * 180 - 90, 2),
                round(right / width * longitude_range - 180, 2),
                90,
            ],
            "height": 144,
            "biome": 4,
            "type": "island",
            "state": 1 if left < 40 else 2,
        }
        for index, (left, right) in enumerate(pairwise(xs))
    ]
    return files.write_layer("cells.geojson", *cells)


@pytest.mark.parametrize(("width", "height", "longitude_range"), [(1366, 616, 360), (1232, 616, 360), (900, 600, 270)])
def test_geojson_layers_have_the_aspect_ratio_of_the_canvas(files, width, height, longitude_range):
    burgs = "Id,Burg,State,State Full Name,Longitude,Latitude\n1,Elm,Azhor,Kingdom of Azhor,0,80\n"
    paths = [
        write_world_cells(files, width, height, longitude_range),
        files.write("burgs.csv", burgs + "2,Ash,,,45,80"),
    ]
    world = open_campaign(paths, ImportOptions(1)).map
    min_x, min_y, max_x, max_y = world.terrain_layer.bounds
    assert (max_x - min_x) / (max_y - min_y) == pytest.approx(width / height, rel=1e-3)
    assert world.places[1].point == pytest.approx((45 / longitude_range * width * 180 / height, 80), rel=1e-3)
    assert [realm.name for realm in world.realms] == ["State 1", "Kingdom of Azhor"]
    assert shapely.total_bounds([realm.shape for realm in world.realms]) == pytest.approx(world.terrain_layer.bounds)
