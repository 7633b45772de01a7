"""Rivers, walls and cliffs, on both kinds of map."""

import math

import pytest

from planner.errors import NoRouteError
from tests.support.maps import add_line, build_box_map, build_hex_map, plan_itinerary

ROAD_MPH = 8 / 3
PLAINS_MAP = """
    . . . . .
     . . . . .
    A . . . B
     . . . . .
    . . . . .
"""


def count_crossings(itinerary):
    return sum(segment.kind == "crossing" for segment in itinerary.route.segments)


@pytest.fixture(params=["through hexes", "between hexes", "polygons"])
def build_divided_map(request):
    """Return a builder of maps with a north-south line between A and B, which are 24 miles apart on plains."""
    if request.param == "polygons":
        world, points = build_box_map((".", 0, 0, 30, 30), A=(3, 15), B=(27, 15)), [(15, 0), (15, 30)]
    else:
        x = 3 if request.param == "through hexes" else 3.3
        world, points = build_hex_map(PLAINS_MAP), [(x, 0), (x, 5.5)]
    return lambda kind, **fields: add_line(world, kind, *points, **fields)


@pytest.mark.parametrize("drawn", [False, True])
def test_river_crossing_takes_default_or_custom_time(build_divided_map, drawn):
    assert plan_itinerary(build_divided_map("river"), "A", "B", drawn=drawn).travel_hours == pytest.approx(
        12.5, abs=1e-3
    )
    slow_itinerary = plan_itinerary(build_divided_map("river", crossing_minutes=120), "B", "A", drawn=drawn)
    assert (slow_itinerary.travel_hours, slow_itinerary.miles, count_crossings(slow_itinerary)) == pytest.approx(
        (14, 24, 1), abs=1e-3
    )


@pytest.mark.parametrize("drawn", [False, True])
@pytest.mark.parametrize(("kind", "fields"), [("wall", {}), ("cliff", {}), ("river", {"impassable": True})])
def test_walls_cliffs_and_impassable_rivers_block_the_route(build_divided_map, kind, fields, drawn):
    with pytest.raises(NoRouteError, match="Old Grey bars the way"):
        plan_itinerary(build_divided_map(kind, name="Old Grey", **fields), "A", "B", drawn=drawn)


@pytest.mark.parametrize("drawn", [False, True])
@pytest.mark.parametrize("kind", ["river", "wall", "cliff"])
def test_road_crosses_a_barrier_at_no_cost(build_divided_map, kind, drawn):
    itinerary = plan_itinerary(add_line(build_divided_map(kind), "road", "A", "B"), "A", "B", drawn=drawn)
    assert (itinerary.travel_hours, count_crossings(itinerary)) == pytest.approx((24 / ROAD_MPH, 0), abs=1e-3)


def test_route_passes_the_end_of_a_wall():
    world = add_line(build_box_map((".", 0, 0, 30, 30)), "wall", (15, 0), (15, 20))
    assert plan_itinerary(world, (3, 15), (27, 15)).travel_hours == pytest.approx(13, rel=1e-3)


def test_wall_that_ends_at_the_coast_leaves_no_gap():
    world = add_line(build_box_map(("~", 0, 0, 30, 30), (".", 0, 10, 30, 20)), "wall", (15, 10), (15, 20))
    with pytest.raises(NoRouteError, match="a wall bars the way"):
        plan_itinerary(world, (3, 15), (27, 15))


def test_closed_wall_leaves_no_gap_at_its_seam():
    world = add_line(build_box_map((".", 0, 0, 30, 30)), "wall", (10, 10), (20, 10), (20, 20), (10, 20), (10, 10))
    with pytest.raises(NoRouteError, match="a wall bars the way"):
        plan_itinerary(world, (3, 3), (15, 15))


@pytest.mark.parametrize("minutes", [30, 90])
def test_bridge_is_used_only_when_faster_than_fording(minutes):
    world = add_line(build_box_map((".", 0, 0, 30, 30)), "river", (15, 0), (15, 30), crossing_minutes=minutes)
    world = add_line(world, "road", (14.5, 20), (15.5, 20))
    bridge_hours = 2 * math.hypot(11.5, 5) / 2 + 1 / ROAD_MPH
    assert plan_itinerary(world, (3, 15), (27, 15)).travel_hours == pytest.approx(
        min(bridge_hours, 12 + minutes / 60), rel=1e-3
    )


def test_route_along_a_river_through_hexes_has_no_crossing():
    world = add_line(build_hex_map(PLAINS_MAP), "river", "A", "B")
    for drawn in (False, True):
        assert plan_itinerary(world, "A", "B", drawn=drawn).travel_hours == pytest.approx(12)


def test_waypoint_in_a_river_hex_does_not_skip_the_crossing():
    world = add_line(build_hex_map(PLAINS_MAP), "river", (3, 0), (3, 5.5))
    assert plan_itinerary(world, "A", "0303").travel_hours == pytest.approx(6)
    assert plan_itinerary(world, "A", "0303", "B").travel_hours == pytest.approx(12.5)
    assert plan_itinerary(world, "A", "0303", "A").travel_hours == pytest.approx(12)


def test_place_on_a_river_is_reachable_from_both_banks():
    hex_map = add_line(build_hex_map(PLAINS_MAP.replace("A . . . B", "A . C . B")), "river", (3, 0), (3, 5.5))
    polygon_map = build_box_map((".", 0, 0, 30, 30), A=(3, 15), B=(27, 15), C=(15, 15))
    for world in (hex_map, add_line(polygon_map, "river", (15, 0), (15, 30))):
        for stops in ("AC", "BC", "CA", "CB", "ACB", "AB"):
            itinerary = plan_itinerary(world, *stops)
            assert itinerary.travel_hours == pytest.approx(itinerary.miles / 2), stops


def test_place_on_a_wall_does_not_open_it():
    world = add_line(build_hex_map(PLAINS_MAP.replace("A . . . B", "A . C . B")), "wall", (3, 0), (3, 5.5))
    with pytest.raises(NoRouteError, match="a wall bars the way"):
        plan_itinerary(world, "A", "C", "B")


@pytest.mark.parametrize("drawn", [False, True])
@pytest.mark.parametrize("fields", [{}, {"impassable": True}])
@pytest.mark.parametrize("bank_point", [(3, 15), (27, 15)])
def test_endpoint_on_a_polygon_river_needs_no_crossing(bank_point, fields, drawn):
    world = add_line(build_box_map((".", 0, 0, 30, 30)), "river", (15, 0), (15, 30), **fields)
    assert plan_itinerary(world, bank_point, (15, 15), drawn=drawn).travel_hours == pytest.approx(6, abs=1e-3)
    assert plan_itinerary(world, (15, 15), bank_point, drawn=drawn).travel_hours == pytest.approx(6, abs=1e-3)


def test_waypoint_on_a_polygon_river_does_not_skip_the_crossing():
    world = add_line(build_box_map((".", 0, 0, 30, 30)), "river", (15, 0), (15, 30))
    assert plan_itinerary(world, (3, 15), (15, 15), (27, 15)).travel_hours == pytest.approx(12.5, abs=1e-3)
    assert plan_itinerary(world, (3, 15), (15, 15), (3, 15)).travel_hours == pytest.approx(12, abs=1e-3)


def test_route_stays_on_one_bank_of_a_winding_river():
    bends = [(x, 15.3 if x % 10 == 0 else 14.7) for x in range(0, 31, 5)]
    world = add_line(build_box_map((".", 0, 0, 30, 30)), "river", *bends)
    assert count_crossings(plan_itinerary(world, (5, 15.1), (25, 15.1))) == 0


def test_wall_along_hex_sides_leaves_no_gap():
    world = build_hex_map(PLAINS_MAP)
    ring = world.grid.corners + world.resolve_point("0303")
    world = add_line(world, "wall", *map(tuple, ring.tolist()), tuple(ring[0].tolist()))
    with pytest.raises(NoRouteError, match="a wall bars the way"):
        plan_itinerary(world, "A", "0303")
    assert plan_itinerary(world, "A", "B").miles == pytest.approx(30)


def test_tributary_is_crossed_once():
    for world, main_river, tributary, start, end in [
        (build_hex_map(PLAINS_MAP.replace("B", ".")), [(3, 0), (3, 5.5)], [(3, 2.6), (7, 2.6)], "0401", "0405"),
        (build_box_map((".", 0, 0, 30, 30)), [(15, 0), (15, 30)], [(15, 15), (30, 15)], (16, 5), (16, 25)),
    ]:
        assert (
            count_crossings(
                plan_itinerary(add_line(add_line(world, "river", *main_river), "river", *tributary), start, end)
            )
            == 1
        )
