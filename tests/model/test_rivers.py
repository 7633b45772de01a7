from dataclasses import replace

import pytest

from planner.model.terrain import Terrain
from planner.model.terrain_layers import PolygonTerrainLayer, Region
from tests.support.maps import add_line, build_box_map, build_hex_map


def list_directions(*courses):
    """The map has the sea at x < 10 and a lake at x > 90."""
    world = build_box_map((".", 0, 0, 100, 100), ("~", 0, 0, 10, 100))
    lake = Region(((90, 0), (100, 0), (100, 100), (90, 100)), Terrain("lake"))
    world = replace(world, terrain_layer=PolygonTerrainLayer((*world.terrain_layer.regions, lake)))
    for course in courses:
        world = add_line(world, "river", *course)
    return [*world.flow_directions.values()]


@pytest.mark.parametrize(
    ("courses", "expected"),
    [
        ([[(30, 50), (60, 50)]], [1]),
        ([[(10.5, 50), (60, 50)]], [-1]),
        ([[(90, 50), (60, 50)]], [-1]),
        ([[(10, 50), (90, 50)]], [-1]),
        ([[(10, 20), (50, 50), (10, 80)]], [1]),
        ([[(20, 50), (80, 50)], [(50, 50), (50, 70)]], [1, -1]),
        ([[(10, 50), (20, 50)], [(20, 50), (70, 50)], [(50, 50), (90, 70)]], [-1, -1, -1]),
        ([[(20, 50), (70, 50)], [(70, 50), (80, 50)]], [1, 1]),
        ([[(20, 50), (30, 50)], [(30, 50), (80, 50)]], [1, 1]),
    ],
    ids=[
        "as drawn",
        "to the sea",
        "to a lake",
        "from a lake to the sea",
        "both ends in the sea",
        "to a larger river",
        "through a network to the sea",
        "split near the mouth",
        "split near the source",
    ],
)
def test_flow_direction(courses, expected):
    assert list_directions(*courses) == expected


@pytest.mark.parametrize(("flow_reversed", "expected"), [(False, -1), (True, 1)])
def test_river_ending_in_a_coastal_hex_flows_to_it_unless_reversed(flow_reversed, expected):
    world = add_line(build_hex_map("~ A . . B"), "river", "A", "B", flow_reversed=flow_reversed)
    assert [*world.flow_directions.values()] == [expected]
