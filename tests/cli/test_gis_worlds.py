"""GIS data on the command line: globes, ground that no polygon covers, and layers that do not fit."""

import json

import pytest

from planner.export.map_geojson import format_geojson
from planner.io.campaign_file import load_campaign
from planner.io.opening import ImportOptions, open_campaign
from tests.io.importers.conftest import MapFiles
from tests.support.globes import compute_haversine_miles

PLAINS = {"box": [0, 40, 60, 80], "terrain": "plains"}
FORESTS = {"box": [0, 0, 100, 100]}, {"box": [900, 900, 1000, 1000]}
TOWNS = {"point": [112, 50], "name": "Ashfort"}, {"point": [130, 50], "name": "Farby"}


@pytest.fixture
def write_layer(tmp_path):
    return lambda name, *features: MapFiles(tmp_path).write_layer(f"{name}.geojson", *features)


@pytest.fixture
def measure_route(run_planner):
    def measure_miles(start, end, *arguments):
        result = run_planner("route", *arguments, f"--from={start}", f"--to={end}", "--format", "json")
        assert result.status == 0, result.stderr
        return json.loads(result.stdout)["miles"]

    return measure_miles


def test_missing_scale_names_both_options_only_if_coordinates_could_be_degrees(run_planner, write_layer):
    result = run_planner("info", write_layer("world", PLAINS))
    assert result.status == 2 and "--scale" in result.stderr and "--planet-radius" in result.stderr
    assert "--planet-radius" not in run_planner("info", write_layer("forests", *FORESTS)).stderr


def test_scale_on_degree_coordinates_warns_of_flat_measurement(run_planner, write_layer):
    assert "flat" in run_planner("info", write_layer("world", PLAINS), "--scale", 69).stdout
    assert "flat" not in run_planner("info", write_layer("forests", *FORESTS), "--scale", 1).stdout


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--planet-radius", 0], "--planet-radius"),
        (["--planet-radius", "nan"], "--planet-radius"),
        (["--planet-radius", 100, "--scale", 1], "not both"),
        (["--scale", "10 cubits"], "10km"),
        (["--scale", 1, "--background", "zorp"], "--background 'zorp'"),
    ],
)
def test_invalid_option_is_named(run_planner, write_layer, arguments, expected):
    result = run_planner("info", write_layer("world", PLAINS), *arguments)
    assert result.status == 2 and expected in result.stderr


def test_planet_radius_is_rejected_for_non_degree_coordinates(run_planner, write_layer, key_path):
    for path in (write_layer("forests", *FORESTS), key_path):
        result = run_planner("info", path, "--planet-radius", 100)
        assert result.status == 2 and "not longitude and latitude" in result.stderr


@pytest.mark.parametrize(
    ("text", "miles"),
    [("10km", 10 / 1.609344), ("2 Leagues", 6), ("6mi", 6), ("1e-1", 0.1), ("1,5 km", 1.5 / 1.609344)],
)
def test_scale_accepts_a_unit(measure_route, write_layer, text, miles):
    assert measure_route("1,50", "2,50", write_layer("world", PLAINS), "--scale", text) == pytest.approx(miles)


def test_globe_survives_saving_and_export_and_a_flat_campaign_stays_flat(
    run_planner, measure_route, write_layer, tmp_path
):
    layer, globe_path, flat_path = write_layer("world", PLAINS), tmp_path / "globe.overland", tmp_path / "flat.overland"
    run_planner("convert", layer, "--planet-radius", "160.9344km", "-o", globe_path)
    run_planner("convert", layer, "--scale", 1, "-o", flat_path)
    (exported_path := tmp_path / "exported.geojson").write_text(format_geojson(load_campaign(globe_path).map))
    expected = pytest.approx(compute_haversine_miles((10, 60), (50, 60), 100), rel=1e-4)
    assert measure_route("10,60", "50,60", globe_path) == expected
    assert measure_route("10,60", "50,60", globe_path, "--players") == expected
    assert measure_route("10,60", "50,60", exported_path) == expected
    assert measure_route("10,60", "50,60", flat_path, "--planet-radius", 100) == pytest.approx(40)


def test_land_and_roads_are_joined_across_the_antimeridian(measure_route, write_layer):
    land = write_layer("continents", {"box": [160, -10, 179.9999, 10]}, {"box": [-180.2, -10, -160, 10]})
    roads = write_layer("roads", {"line": [[170, 5], [-170, 5]]})
    world = open_campaign([land, roads], ImportOptions(planet_radius=100)).map
    assert world.terrain_layer.bounds == (-180, -90, 180, 90)
    assert [line.points for line in world.lines] == [((170, 5), (180, 5)), ((-180, 5), (-170, 5))]
    expected = compute_haversine_miles((175, -5), (-175, -5), 100)
    assert measure_route("175,-5", "-175,-5", land, "--planet-radius", 100) == pytest.approx(expected, rel=1e-4)


def test_background_contains_the_great_circle(measure_route, write_layer):
    towns = write_layer("towns", {"point": [0, 60], "name": "West"}, {"point": [100, 60], "name": "East"})
    arguments = write_layer("forests", {"box": [30, 30, 50, 40]}), towns, "--planet-radius", 100
    expected = compute_haversine_miles((0, 60), (100, 60), 100)
    assert measure_route("West", "East", *arguments, "--background", "plains") == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "features"), [("towns", TOWNS), ("roads", [{"line": [[50, 50], [950, 950]], "name": "Ashfort Road"}])]
)
def test_features_on_uncovered_ground_require_a_background(run_planner, write_layer, name, features):
    layers = write_layer("forests", *FORESTS), write_layer(name, *features)
    arguments = "route", *layers, "--scale", 1, "--from", "1,1", "--to", "2,2"
    result = run_planner(*arguments)
    assert result.status == 2 and "--background" in result.stderr and "Ashfort" in result.stderr
    assert run_planner(*arguments, "--background", "none").status == 0


def test_background_fills_uncovered_ground_without_moving_places(measure_route, write_layer):
    layers = write_layer("forests", *FORESTS), write_layer("towns", *TOWNS)
    assert measure_route("Ashfort", "Farby", *layers, "--scale", 1, "--background", "Plains") == pytest.approx(18)


def test_road_that_runs_off_a_complete_map_requires_no_background(measure_route, write_layer):
    layer = write_layer("world", PLAINS, {"line": [[-9, 50], [70, 50]], "kind": "road"})
    assert measure_route("1,50", "9,50", layer, "--scale", 1) == pytest.approx(8)


def test_background_replaces_the_ocean_around_land(write_layer):
    layers = [write_layer("continents", {"box": [0, 0, 10, 10]}), write_layer("forests", {"box": [5, 0, 20, 5]})]
    world = open_campaign(layers, ImportOptions(1, background="desert")).map
    assert [world.get_terrain(point).biome for point in [(1, 1), (15, 1), (15, 8)]] == ["plains", "forest", "desert"]


def test_only_places_just_offshore_are_snapped_to_land(write_layer):
    towns = write_layer("towns", {"point": [1001, 50], "name": "Quay"}, {"point": [1010, 50], "name": "Rock"})
    world = open_campaign([write_layer("continents", {"box": [0, 0, 1000, 1000]}), towns], ImportOptions(1)).map
    assert [place.point[0] for place in world.places] == [pytest.approx(1000, abs=0.01), 1010]


@pytest.mark.parametrize("base_name", ["continents", "plains"])
@pytest.mark.parametrize(
    ("name", "feature"),
    [
        ("towns", {"point": [500_000, 4_000_000]}),
        ("rivers", {"line": [[300, 0], [310, 10]]}),
        ("forests", {"box": [500_000, 4_000_000, 500_100, 4_000_100]}),
    ],
)
def test_layer_wholly_off_the_map_is_reported(run_planner, write_layer, base_name, name, feature):
    layers = write_layer(base_name, {"box": [0, 0, 99, 99]}), write_layer("roads", {"line": [[1, 1], [9, 9]]})
    result = run_planner("route", *layers, write_layer(name, feature), "--scale", 1, "--from", "1,1", "--to", "2,2")
    (warning,) = [line for line in result.stderr.splitlines() if "wholly off the map" in line]
    assert result.status == 0 and name in warning and "roads" not in warning


def test_rank_property_reclassifies_a_road_as_a_trail(write_layer):
    line = {"line": [[1, 50], [9, 50]]}
    features = line | {"rank": "trail", "type": "road"}, line | {"rank": "Trail"}, line | {"rank": 2}
    layers = [write_layer("world", PLAINS), write_layer("roads", *features, line | {"rank": "track", "kind": "rail"})]
    world = open_campaign(layers, ImportOptions(1)).map
    assert [line.kind for line in world.lines] == ["trail", "trail", "road", "rail"]


def test_hex_key_export_of_a_globe_warns_that_it_is_flat(run_planner, write_layer, tmp_path):
    result = run_planner("convert", write_layer("world", PLAINS), "--planet-radius", 100, "-o", tmp_path / "key.csv")
    assert result.status == 0 and "hex key is flat" in result.stderr
