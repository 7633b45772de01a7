"""Secrecy fails closed in every reader, and only settlements start known to the players."""

import json

import pytest

from planner.export.map_files import write_map
from planner.io.opening import ImportOptions, open_campaign
from planner.model.campaign import Campaign
from tests.io.importers.test_azgaar import build_full_json
from tests.io.importers.test_worldographer import build_feature, build_shape, build_wxx

SECRECY_HEADINGS = ["secret", "Secret?", "GM only", "gm_only", "isGMOnly", "DM-only (y/n)", "Hidden from players"]
LAND = {"box": [0, 0, 9, 9], "terrain": "plains"}


def get_levels(world):
    return ["GM only" if place.secret else "known" if place.discovered else "undiscovered" for place in world.places]


def open_key(files, heading, *values):
    rows = "".join(f"01{row:02},plains,Place {row},village,{value}\n" for row, value in enumerate(values, 1))
    return files.open_map("key.csv", f"hex,terrain,place,kind,{heading}\n{rows}", layout="even-q")


@pytest.mark.parametrize("heading", SECRECY_HEADINGS)
def test_any_value_but_blank_or_false_is_secret(files, heading):
    world = open_key(files, heading, "", "No", "FALSE", "0", "yes", "x", "not yet", "GM only", "?", "#N/A")
    assert get_levels(world) == ["known"] * 4 + ["GM only"] * 6


@pytest.mark.parametrize(
    ("heading", "values", "expected"),
    [
        ("Visible to players", ("yes", "no", "later"), ["known", "GM only", "GM only"]),
        ("Public", ("x", ""), ["known", "undiscovered"]),
        ("Known", ("", "no"), ["known", "undiscovered"]),
        ("Visibility", ("public", "GM"), ["known", "GM only"]),
        ("Remarks", ("by the river", "GM only"), ["known", "GM only"]),
        ("Secret notes", ("The mayor is a wolf.", "yes"), ["known", "GM only"]),
        ("Secretary", ("Bo",), ["known"]),
    ],
)
def test_visibility_heading_determines_how_values_are_read(files, heading, values, expected):
    assert get_levels(open_key(files, heading, *values)) == expected


def test_secrecy_applies_from_a_continuation_row_and_to_a_hex_without_a_place(files):
    key = "hex,terrain,place,hidden\n0101,plains,Ash,\n0101,,Ash,x\n0102,hills,,x\n0103,hills,Elm,\n,,,x\n0104,hills,,"
    world = files.open_map("key.csv", key, layout="even-q")
    assert (get_levels(world), world.terrain_layer.secret) == (["GM only"] * 2, ((1, 2), (1, 3)))


def test_only_settlements_start_known(files):
    rows = "".join(f"0101,plains,P{kind},{kind}\n" for kind in ("city", "hamlet", "castle", "inn", "lair", ""))
    world = files.open_map("key.csv", f"hex,terrain,place,kind\n{rows}", layout="even-q")
    assert get_levels(world) == ["known"] * 2 + ["undiscovered"] * 4


@pytest.mark.parametrize("flag", [{"gm_only": True}, {"Hidden": "soon"}, {"visible": False}, {"flags": {"secret": 1}}])
def test_geojson_secrecy_applies_to_every_geometry(files, flag):
    features = [
        LAND,
        {"line": [[0, 0], [5, 5]], "kind": "trail"},
        {"line": [[0, 0], [5, 5]], "kind": "tunnel"},
        {"point": [1, 1], "kind": "town"},
    ]
    path = files.write_layer("map.geojson", *features, *(properties | flag for properties in features))
    world = open_campaign([path], ImportOptions(1)).map
    for group in (world.terrain_layer.regions, world.lines, world.shortcuts, world.places):
        assert [item.secret for item in group] == [False, True]


def test_secret_layer_hides_its_features_and_their_duplicates(files):
    town = {"point": [1, 1], "kind": "town", "name": "Ash"}
    paths = [
        files.write_layer("map.geojson", LAND, town, town | {"name": "Elm"}),
        files.write_layer("gm_only.geojson", town),
    ]
    assert get_levels(open_campaign(paths, ImportOptions(1)).map) == ["GM only", "known", "GM only"]


def test_azgaar_layers_keep_secrecy(files):
    paths = [
        files.write_layer("map.geojson", LAND, {"point": [1, 1]}),
        files.write_layer("a.geojson", {"point": [2, 2], "id": "marker1", "hidden": True}),
        files.write_layer("b.geojson", {"line": [[0, 0], [5, 5]], "id": "route1", "group": "trails", "secret": "yes"}),
        files.write("burgs.csv", "Id,Burg,Group,Latitude,Longitude,GM only\n1,Ash,fort,3,3,\n2,Elm,town,4,4,x\n"),
    ]
    world = open_campaign(paths, ImportOptions(1)).map
    assert (get_levels(world), world.lines[0].secret) == (["undiscovered", "GM only", "known", "GM only"], True)


def test_azgaar_markers_start_undiscovered(files):
    export = json.loads(build_full_json())
    export["pack"]["markers"] = [{"i": 0, "x": 15, "y": 5}, {"i": 1, "x": 25, "y": 5, "hidden": True}]
    assert get_levels(files.open_map("tiny.json", json.dumps(export))) == ["known", "known", "undiscovered", "GM only"]


def test_text_mapper_secrecy_tags_are_read(files):
    text = (
        '0101 hill town "Ash"\n0102 hill "Den"\n0103 hill town secret "Elm"\n0104 hill hidden\n0101-0103 secret trail'
    )
    world = files.open_map("map.txt", text)
    assert get_levels(world) == ["known", "undiscovered", "GM only"]
    assert (world.terrain_layer.secret, world.lines[0].secret) == (((1, 4),), True)


def test_worldographer_layers_and_tags_can_mean_secrecy(files):
    town = build_feature("Settlement Town", 150, 150, "Ash", 'mapLayer="GM Only"')
    trail = build_shape([(150, 150), (150, 750)], 'tags="secret trail"')
    world = files.open_map("map.wxx", build_wxx(f"<features>{town}</features><shapes>{trail}</shapes>"))
    assert (get_levels(world), world.lines[0].secret) == (["GM only"], True)


def test_secret_polygon_is_exported_as_secret_hexes(files, tmp_path):
    path = files.write_layer("map.geojson", LAND, {"box": [0, 0, 4, 9], "terrain": "swamp", "secret": True})
    write_map(Campaign(open_campaign([path], ImportOptions(1)).map), key_path := tmp_path / "key.csv")
    layer = open_campaign([key_path], ImportOptions()).map.terrain_layer
    tiles = enumerate(layer.tiles.flat)
    swamp_hexes = {
        layer.grid.get_hex(cell) for cell, tile in tiles if tile >= 0 and layer.terrains[tile].biome == "swamp"
    }
    assert swamp_hexes and swamp_hexes == set(layer.secret)
