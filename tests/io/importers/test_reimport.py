from dataclasses import replace

import pytest

from planner.errors import InvalidInputError
from planner.io.campaign_file import load_campaign, save_campaign
from planner.io.importers.reimport import reimport
from planner.io.opening import ImportOptions, open_campaign
from planner.model.campaign import Campaign
from planner.model.features import LineFeature, Place
from planner.model.party import Member, Party, Vehicle
from planner.model.terrain import Terrain
from planner.model.terrain_layers import PolygonTerrainLayer, Region
from planner.model.trip import Trip, Waypoint

ORIGINAL_KEY = """hex,terrain,place,notes
0101,plains,Ash,Old
0102,plains,Elm,
0103,plains,Oak,
0201,plains,Yew,
0202,plains,Fir,"""
REVISED_KEY = """hex,terrain,place,notes
0001,sea,,
0101,hills,,New
0102,hills,Elmwick,
0103,hills,Oak,
0201,hills,,
0202,hills,Ash,"""


@pytest.fixture
def campaign(files):
    """The GM has made Ash a port, removed Oak, added a lair and a road, and painted 0102."""
    world = files.open_map("key.csv", ORIGINAL_KEY, layout="even-q")
    ash, elm, _, yew, fir = world.places
    tiles, danger = world.terrain_layer.tiles.copy(), world.terrain_layer.danger.copy()
    tiles[1, 0], danger[1, 0] = 1, 4
    layer = replace(
        world.terrain_layer, terrains=(*world.terrain_layer.terrains, Terrain("swamp")), tiles=tiles, danger=danger
    )
    places = replace(ash, port=True), elm, yew, replace(fir, notes="Mine"), Place("Lair", world.resolve_point("0103"))
    edited = replace(world, terrain_layer=layer, places=places, lines=(LineFeature("road", (ash.point, yew.point)),))
    party = Party("Band", (Member("Bo", spd=8),), (Vehicle("Gull", "ship", at="Elm"),))
    trip = Trip((Waypoint(ash.point), Waypoint(yew.point)), pace="hurried")
    save_campaign(Campaign(edited, "wyrlde", (party,), (trip,)), path := files.directory / "saved.overland")
    return load_campaign(path)


@pytest.mark.parametrize("layout", ["even-q", "odd-r"])
def test_reimport_keeps_manual_edits_and_applies_file_changes(files, campaign, layout):
    reimported = reimport(campaign, files.open_map("key.csv", REVISED_KEY, layout=layout))
    world = reimported.map
    assert {place.name: (world.format_coordinates(place.point), place.port) for place in world.places} == {
        "Ash": ("0202", True),
        "Elmwick": ("0102", False),
        "Fir": ("0202", False),
        "Lair": ("0103", False),
    }
    assert [world.get_terrain(world.resolve_point(label)).biome for label in ("0001", "0101", "0102")] == [
        "ocean",
        "hills",
        "swamp",
    ]
    assert (world.terrain_layer.sample_terrain([world.resolve_point("0102")])[1], world.terrain_layer.notes) == (
        4,
        ((1, 1, "New"),),
    )
    assert [world.format_coordinates(point) for point in world.lines[0].points] == ["0101", "0201"]
    assert [world.format_coordinates(waypoint.point) for waypoint in reimported.trips[0].waypoints] == ["0202", "0201"]
    assert (reimported.rules, reimported.trips[0].pace, reimported.parties[0].vehicles[0].at) == (
        "wyrlde",
        "hurried",
        "Elmwick",
    )


def test_vehicle_follows_a_renamed_place_however_its_name_was_typed(files):
    old, new = (
        files.open_map("key.csv", f"hex,terrain,place\n0101,plains,{name}\n0102,plains,", layout="even-q")
        for name in ("King’s Quay", "Newport")
    )
    party = Party("Band", (Member("Bo"),), (Vehicle("Gull", "ship", at="kings quay"),))
    assert reimport(Campaign(old, parties=(party,)), new).parties[0].vehicles[0].at == "Newport"


def test_reimport_is_idempotent(files, campaign):
    new = files.open_map("key.csv", REVISED_KEY, layout="even-q")
    first_import = reimport(campaign, new)
    second_import = reimport(first_import, new)
    assert (second_import.map.places, second_import.trips, len(second_import.map.lines)) == (
        first_import.map.places,
        first_import.trips,
        1,
    )
    assert second_import.map.get_terrain(second_import.map.resolve_point("0102")).biome == "swamp"


def test_reimport_keeps_manually_drawn_regions_on_top(files):
    def open_version(terrain):
        return open_campaign(
            [files.write_layer("map.geojson", {"box": [0, 0, 9, 9], "terrain": terrain})], ImportOptions(1)
        ).map

    original_map = open_version("plains")
    swamp_region = Region(((0, 0), (4, 0), (0, 4)), Terrain("swamp"))
    reimported = reimport(
        Campaign(
            replace(
                original_map, terrain_layer=PolygonTerrainLayer((*original_map.terrain_layer.regions, swamp_region))
            )
        ),
        open_version("hills"),
    ).map
    assert [region.terrain.biome for region in reimported.terrain_layer.regions] == ["hills", "swamp"]


def test_different_map_kind_is_rejected(files, campaign):
    polygon_map = open_campaign([files.write_layer("land.geojson", {"box": [0, 0, 9, 9]})], ImportOptions(1)).map
    with pytest.raises(InvalidInputError, match="new campaign"):
        reimport(campaign, polygon_map)


LAND = {"box": [0, 0, 100, 100], "terrain": "plains"}
ROAD = {"line": [[20, 0], [20, 50]], "kind": "road"}


def open_features(files, *features):
    return open_campaign([files.write_layer("map.geojson", LAND, *features)], ImportOptions(1)).map


@pytest.mark.parametrize(
    "trails",
    [
        [[[10, 10], [30, 10], [90, 40]]],
        [[[10, 10], [15, 10]]],
        [[[30, 10], [10, 10]]],
        [[[10, 10], [18, 10]], [[18, 10], [30, 10]]],
        [[[10, 10], [20, 30], [30, 10]]],
        [[[10, 60], [30, 60]]],
    ],
    ids=["lengthened", "shortened", "reversed", "split", "rerouted", "moved"],
)
def test_secret_trail_never_gets_a_public_copy(files, trails):
    original_map = open_features(files, ROAD, {"line": [[10, 10], [30, 10]], "kind": "trail"})
    campaign = Campaign(
        replace(original_map, lines=(original_map.lines[0], replace(original_map.lines[1], secret=True)))
    )
    longer_road = ROAD | {"line": [[20, 0], [20, 90]]}
    incoming = open_features(files, longer_road, *({"line": points, "kind": "trail"} for points in trails))
    for _ in range(2):
        campaign = reimport(campaign, incoming)
        assert [line.points for line in campaign.map.lines if not line.secret] == [((20, 0), (20, 90))]
        assert {line.points for line in incoming.lines} <= {line.points for line in campaign.map.lines}


def test_lengthened_trail_replaces_the_old_one(files):
    original_map = open_features(files, {"line": [[10, 10], [30, 10]], "kind": "trail"})
    campaign = Campaign(replace(original_map, lines=(replace(original_map.lines[0], secret=True),)))
    (trail,) = reimport(campaign, open_features(files, {"line": [[10, 10], [90, 10]], "kind": "trail"})).map.lines
    assert (trail.secret, trail.points) == (True, ((10, 10), (90, 10)))


def test_other_hidden_features_stay_hidden_when_changed(files):
    def open_version(offset, name):
        return open_features(
            files,
            {"box": [10, 10, 20 + offset, 20], "terrain": "swamp"},
            {"line": [[5, 5], [50, 5 + offset]], "kind": "tunnel"},
            {"point": [70 + offset, 70], "kind": "town", "name": name},
        )

    original_map = open_version(0, "Ash")
    land, swamp = original_map.terrain_layer.regions
    edited_map = replace(
        original_map,
        terrain_layer=PolygonTerrainLayer((land, replace(swamp, secret=True))),
        shortcuts=(replace(original_map.shortcuts[0], secret=True),),
        places=(replace(original_map.places[0], discovered=False),),
    )
    world = reimport(Campaign(edited_map), open_version(25, "Ashby")).map
    assert [region.secret for region in world.terrain_layer.regions] == [False, True]
    assert {shortcut.secret for shortcut in world.shortcuts} == {True}
    assert {place.is_known for place in world.places} == {False}


@pytest.mark.parametrize("is_version_1", [False, True])
def test_known_landmark_stays_known(files, is_version_1):
    incoming = open_features(files, {"point": [1, 1], "name": "Well"})
    places = (replace(incoming.places[0], discovered=True),)
    baseline = replace(incoming.import_baseline, places=places) if is_version_1 else incoming.import_baseline
    campaign = Campaign(replace(incoming, places=places, import_baseline=baseline))
    assert reimport(campaign, incoming).map.places == places
