import json
from itertools import permutations

import pytest

from planner.errors import InvalidInputError
from planner.export.map_info import describe_map
from planner.io.opening import ImportOptions, open_campaign


def open_layers(*paths):
    return open_campaign(paths, ImportOptions(1)).map


def get_biomes(world, *points):
    return [terrain and terrain.biome for terrain in map(world.get_terrain, points)]


def test_single_file_is_imported_without_snapping(files):
    world = open_layers(
        files.write_layer(
            "map.geojson",
            {"box": [0, 0, 1000, 1000], "terrain": "lake"},
            {"box": [100, 100, 200, 200], "Terrain": "island", "danger": "2,5"},
            {"box": [0, 0, 150, 150], "danger": 3},
            {"line": [[110, 150], [199, 150]], "kind": "road", "te": 4},
            {"point": [200.5, 150], "Name": "Jetty", "kind": "town", "port": "yes"},
        )
    )
    assert get_biomes(world, (50, 50), (180, 180), (-1, 0)) == ["lake", "plains", None]
    assert world.terrain_layer.sample_terrain([(180, 180), (120, 120)])[1].tolist() == [2.5, 3]
    assert (world.lines[0].points, world.lines[0].te) == (((110, 150), (199, 150)), 4)
    assert (world.places[0].point, world.places[0].port, world.y_up) == ((200.5, 150), True, True)


def test_layers_stack_by_role_in_any_order(files):
    layers = [
        files.write_layer("got_continents.geojson", {"box": [0, 0, 100, 100]}, {"box": [44, 44, 46, 46]}),
        files.write_layer("landscape.geojson", {"box": [30, 30, 130, 70], "type": "forest"}),
        files.write_layer("Lakes.geojson", {"box": [40, 40, 50, 50], "type": "Reservoir of Kings"}),
    ]
    for order in permutations(layers):
        actual = get_biomes(open_layers(*order), (10, 10), (60, 60), (42, 42), (45, 45), (101, 50), (-1, -1))
        assert actual == ["plains", "forest", "lake", "forest", "ocean", "ocean"]


def test_largest_layer_is_lowest_without_a_land_layer(files):
    layers = (
        files.write_layer("forests.json", {"box": [2, 2, 4, 4]}),
        files.write_layer("plains.json", {"box": [0, 0, 9, 9]}),
    )
    assert get_biomes(open_layers(*layers), (3, 3), (8, 8), (10, 10)) == ["forest", "plains", None]


def test_places_and_roads_are_snapped_and_reported(files):
    paths = [
        files.write_layer("land.geojson", {"box": [0, 0, 1000, 1000]}),
        files.write_layer(
            "towns.geojson", {"point": [1003, 500], "name": "Quay"}, {"point": [1025, 9], "name": "Wreck"}
        ),
        files.write_layer("wall.geojson", {"line": [[600, 499], [700, 499]]}),
        files.write_layer(
            "roads.geojson",
            {"line": [[100, 500], [998, 500]]},
            {"line": [[300, 100], [300, 498]]},
            {"line": [[400, 100], [400, 480]]},
            {"line": [[650, 100], [650, 498]]},
        ),
    ]
    world = open_layers(*paths)
    quay, wreck = world.places
    assert (quay.point, quay.kind) == (pytest.approx((1000, 500), abs=0.01), "town")
    assert get_biomes(world, quay.point, wreck.point) == ["plains", "ocean"]
    ends = [line.points[-1] for line in world.lines if line.is_road]
    assert ends == [quay.point, (300, 500), (400, 480), (650, 498)]
    remarks = " ".join(describe_map(paths, ImportOptions(1))["remarks"])
    assert "nearest land (1): Quay" in remarks
    assert "left there (1): Wreck" in remarks
    assert "now meet it (2)" in remarks


def test_multipart_features_count_once_and_skipped_features_are_reported(files):
    bow_tie = [[[0, 0, 9], [4, 4, 9], [4, 0, 9], [0, 4, 9], [0, 0, 9]]]
    square = [[[5, 0], [6, 0], [6, 1], [5, 1], [5, 0]]]
    features = [
        {"properties": {"terrain": "hills"}, "geometry": {"type": "MultiPolygon", "coordinates": [bow_tie, square]}},
        {"properties": {"type": "river"}, "geometry": {"type": "MultiLineString", "coordinates": [*bow_tie, *square]}},
        {"properties": {"type": "border"}, "geometry": {"type": "LineString", "coordinates": square[0]}},
        {"properties": None, "geometry": None},
        None,
    ]
    info = files.describe("map.geojson", json.dumps({"features": features}))
    assert (info["cells"], info["rivers"]) == (1, 1)
    assert "no shape (2)" in info["remarks"][0]
    assert info["remarks"][1].endswith("(1): border")


def test_layer_without_a_terrain_word_is_rejected(files):
    with pytest.raises(InvalidInputError, match=r"kingdoms \(1\)"):
        open_layers(files.write_layer("kingdoms.geojson", {"box": [0, 0, 1, 1], "name": "Forest Realm"}))


def test_invalid_property_error_names_the_feature(files):
    with pytest.raises(InvalidInputError, match=r"map.geojson, Mire: te"):
        open_layers(files.write_layer("map.geojson", {"box": [0, 0, 1, 1], "name": "Mire", "te": 9}))


@pytest.mark.parametrize("template", ["```json\n{}\n```\n", "// My world\r\n{}"])
def test_code_fence_or_leading_comment_is_ignored(files, template):
    content = files.write_layer("map.geojson", {"box": [0, 0, 9, 9], "terrain": "hills"}).read_text()
    assert get_biomes(files.open_map("map.geojson", template.format(content)), (1, 1)) == ["hills"]


@pytest.mark.parametrize("danger", ["Perilous", "\N{FULLWIDTH DIGIT THREE}"])
def test_danger_may_be_text(files, danger):
    path = files.write_layer("land.geojson", {"box": [0, 0, 9, 9], "terrain": "plains", "danger": danger})
    assert open_campaign([path], ImportOptions(1)).map.terrain_layer.regions[-1].danger == 3
