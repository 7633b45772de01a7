import math
from itertools import pairwise

import pytest
import shapely

from planner.bundled import SAMPLES_DIRECTORY
from planner.io.campaign_file import load_campaign
from tools.build_samples import SAMPLES


@pytest.mark.parametrize("name", SAMPLES)
def test_bundled_sample_matches_its_build_script(name):
    bundled, generated = load_campaign(SAMPLES_DIRECTORY / name), SAMPLES[name]()
    assert (bundled.parties, bundled.trips, bundled.map.places) == (
        generated.parties,
        generated.trips,
        generated.map.places,
    )
    assert [line.points for line in bundled.map.lines] == [line.points for line in generated.map.lines]


@pytest.mark.parametrize("name", SAMPLES)
def test_places_and_roads_are_on_land_and_ports_are_beside_water(name):
    world = load_campaign(SAMPLES_DIRECTORY / name).map
    land_points = [place.point for place in world.places] + [
        end for shortcut in world.shortcuts for end in (shortcut.start, shortcut.end)
    ]
    land_points += [point for line in world.lines if line.is_road or line.kind == "rail" for point in line.points]
    assert [point for point in land_points if world.get_terrain(point).is_water] == []
    for port in (place for place in world.places if place.port):
        surroundings = shapely.Point(port.point).buffer(1).exterior.coords
        assert any(world.get_terrain(point).is_water for point in surroundings), port.name


@pytest.mark.parametrize("name", SAMPLES)
def test_every_road_ends_at_a_place_or_on_another_road(name):
    world = load_campaign(SAMPLES_DIRECTORY / name).map
    roads = [line for line in world.lines if line.is_road]
    for road in roads:
        junctions = {place.point for place in world.places} | {
            point for other in roads if other is not road for point in other.points
        }
        assert {road.points[0], road.points[-1]} <= junctions, road.label


def test_relay_posts_are_less_than_ten_miles_apart():
    world = load_campaign(SAMPLES_DIRECTORY / "sennet-coast.overland").map
    road = next(line.shape for line in world.lines if line.name == "Post Road")
    posts = sorted(road.project(shapely.Point(place.point)) for place in world.places if place.relay)
    assert posts[0] == 0 and math.isclose(posts[-1], road.length)
    assert max(later - earlier for earlier, later in pairwise(posts)) < 10
