import json

import pytest

from planner.io.opening import ImportOptions, load_map

ISLAND = [[178, 0], [-178, 0], [-176, 5], [-178, 10], [178, 10], [176, 5]]
WEST_TO_EAST_BOX = [[-170, 0], [170, 0], [170, 10], [-170, 10]]
GLOBE = ImportOptions(planet_radius=4000, background="none")


@pytest.fixture
def load_polygon(files):
    def load(*rings, towns=(), options=GLOBE):
        shapes = [("Polygon", [[*ring, ring[0]] for ring in rings]), *(("Point", town) for town in towns)]
        features = [
            {"type": "Feature", "properties": {"terrain": "forest"}, "geometry": {"type": name, "coordinates": points}}
            for name, points in shapes
        ]
        content = json.dumps({"type": "FeatureCollection", "features": features})
        return load_map([files.write("world.geojson", content)], options)

    return load


def measure_area(loaded):
    return sum(region.shape.area for region in loaded.campaign.map.terrain_layer.regions)


@pytest.mark.parametrize("outline", [ISLAND, ISLAND[::-1], ISLAND[2:] + ISLAND[:2]])
def test_uncut_polygon_is_read_the_short_way_round(load_polygon, outline):
    loaded = load_polygon(outline, [[179, 4], [-179, 4], [-179, 6], [179, 6]], [[-178, 4], [-177, 5], [-178, 6]])
    assert measure_area(loaded) == pytest.approx(60 - 4 - 1)
    has_terrain = [bool(loaded.campaign.map.get_terrain(point)) for point in [(179, 1), (-179, 1), (179.5, 5), (0, 1)]]
    assert has_terrain == [True, True, False, False]
    assert any("cross longitude 180" in warning for warning in loaded.warnings)


def test_ring_around_a_pole_encloses_the_pole(load_polygon):
    loaded = load_polygon([[longitude, -70] for longitude in range(-175, 180, 10)] + [[177, -71]])
    assert measure_area(loaded) == pytest.approx(360 * 20 - 5)


@pytest.mark.parametrize(
    ("outline", "towns", "expected_width"),
    [
        (WEST_TO_EAST_BOX, [], 340),
        (WEST_TO_EAST_BOX[::-1], [], 20),
        (WEST_TO_EAST_BOX, [[175, 5]], 20),
        (WEST_TO_EAST_BOX[::-1], [[0, 5]], 340),
        ([[-180, 0], [-180, 10], [180, 10], [180, 0]], [], 360),
        ([[350, 0], [10, 0], [10, 10], [350, 10]], [], 20),
    ],
)
def test_box_is_read_by_what_it_holds_or_else_by_its_winding(load_polygon, outline, towns, expected_width):
    assert measure_area(load_polygon(outline, towns=towns)) == pytest.approx(10 * expected_width)


def test_flat_map_is_not_cut(load_polygon):
    assert measure_area(load_polygon(WEST_TO_EAST_BOX[::-1], options=ImportOptions(1))) == pytest.approx(3400)
