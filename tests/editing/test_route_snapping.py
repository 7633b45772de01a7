import pytest

from planner.editing.route_snapping import snap_waypoint, trace_along_roads
from tests.support.maps import add_line, build_box_map, build_hex_map

ROAD_MAP = add_line(build_box_map(("f", 0, 0, 40, 40), A=(4, 4), B=(28.5, 28)), "road", "A", (28, 4), (28, 28))


@pytest.mark.parametrize(("point", "expected"), [((4.6, 4.6), (4, 4)), ((5, 5), (5, 5))])
def test_waypoint_snaps_to_a_place_only_within_tolerance(point, expected):
    assert snap_waypoint(ROAD_MAP, point, 1) == expected


def test_waypoint_snaps_to_the_more_important_of_two_places():
    world = build_hex_map("A B", A={"kind": "village"}, B={"kind": "city"})
    assert snap_waypoint(world, world.resolve_point("A"), 1.5) == world.resolve_point("B")


@pytest.mark.parametrize(
    ("start", "point", "expected"),
    [
        ((10, 4), (28.5, 12), [(10, 4), (28, 4), (28, 12)]),
        ((28, 12), (10, 4.5), [(28, 12), (28, 4), (10, 4)]),
        ((28, 12), (28.4, 28), [(28, 12), (28, 28), (28.5, 28)]),
        ((10, 20), (28.5, 12), [(28, 12)]),
        ((10, 4), (15, 15), [(15, 15)]),
    ],
    ids=["along the road", "in reverse", "to a place beside the road", "onto the road", "off the road"],
)
def test_drawn_leg_follows_a_road_that_both_ends_are_on(start, point, expected):
    assert trace_along_roads(ROAD_MAP, start, point, 1) == [pytest.approx(vertex) for vertex in expected]


def test_tracing_on_a_hex_map_returns_only_the_hex_centre():
    world = add_line(build_hex_map("A . . B"), "road", "A", "B")
    x, y = centre = world.resolve_point("0301")
    assert trace_along_roads(world, world.resolve_point("A"), (x + 0.2, y), 0.3) == [centre]
