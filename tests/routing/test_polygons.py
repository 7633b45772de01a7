"""Polygon routes run at any angle, and come within 0.1% of the optimum."""

import math

import pytest
from scipy.optimize import minimize, minimize_scalar

from planner.errors import NoRouteError
from tests.routing.optimum import compute_optimal_polygon_hours, compute_path_hours
from tests.support.maps import add_line, build_box_map, plan_itinerary
from tests.support.random_maps import generate_polygon_map, sample_land_points

ROAD_MPH = 8 / 3


def plan_travel_hours(world, *points, **fields):
    return plan_itinerary(world, *points, **fields).travel_hours


def approx_optimum(optimum):
    return pytest.approx(optimum, rel=1e-3)


def test_route_on_uniform_terrain_is_one_straight_segment():
    itinerary = plan_itinerary(build_box_map((".", 0, 0, 100, 100)), (10, 10), (80, 34))
    assert itinerary.route.path.tolist() == [[10, 10], [80, 34]]


@pytest.mark.parametrize(("symbol", "mph"), [("f", 1), ("m", 0.5), ("^", 0.16)])
@pytest.mark.parametrize(("start", "end"), [((10, 10), (30, 30)), ((19, 1), (21, 39)), ((19.8, 20), (20.3, 21))])
def test_route_refracts_at_a_border(symbol, mph, start, end):
    world = build_box_map((".", 0, 0, 20, 40), (symbol, 20, 0, 40, 40))
    optimum = minimize_scalar(lambda y: math.dist(start, (20, y)) / 2 + math.dist((20, y), end) / mph)
    assert plan_travel_hours(world, start, end) == approx_optimum(optimum.fun)


def test_route_refracts_at_each_of_many_borders():
    symbols, mph = ".fm.f", [2, 1, 0.5, 2, 1]
    world = build_box_map(*((symbol, 10 * index, 0, 10 * index + 10, 90) for index, symbol in enumerate(symbols)))

    def compute_total_hours(crossings):
        points = list(zip([0, 10, 20, 30, 40, 50], [5, *crossings, 85], strict=True))
        return sum(math.dist(points[span], points[span + 1]) / mph[span] for span in range(5))

    assert plan_travel_hours(world, (0, 5), (50, 85)) == approx_optimum(
        minimize(compute_total_hours, [20, 40, 50, 70]).fun
    )


def test_route_detours_along_a_border_with_faster_terrain():
    world = build_box_map((".", 0, 0, 80, 10), ("f", 0, 10, 80, 30))
    assert plan_travel_hours(world, (10, 15), (70, 15)) == approx_optimum(60 / 2 + 10 * math.sqrt(1 - 1 / 4))


@pytest.mark.parametrize(("offset", "road_miles"), [(5, 60), (0.3, 4), (12, 45)])
def test_road_is_joined_and_left_at_the_critical_angle(offset, road_miles):
    world = add_line(build_box_map(("f", 0, 0, 80, 30)), "road", (1, 10), (79, 10))
    expected_hours = road_miles / ROAD_MPH + 2 * offset * math.sqrt(1 - 1 / ROAD_MPH**2)
    assert plan_travel_hours(world, (10, 10 + offset), (10 + road_miles, 10 + offset)) == approx_optimum(expected_hours)


def test_route_cuts_a_road_corner_when_faster():
    world = add_line(build_box_map((".", 0, 0, 60, 60)), "road", (5, 5), (55, 5), (55, 55))
    assert plan_travel_hours(world, (5, 5), (55, 55)) == approx_optimum(math.hypot(50, 50) / 2)


def test_crossing_a_road_does_not_change_travel_time():
    world = add_line(build_box_map(("f", 0, 0, 40, 40)), "road", (1, 20), (39, 20))
    assert plan_travel_hours(world, (20, 5), (20, 35)) == approx_optimum(30)


def test_route_changes_roads_at_their_intersection():
    world = add_line(add_line(build_box_map(("^", 0, 0, 40, 40)), "road", (1, 20), (39, 20)), "road", (23, 1), (23, 39))
    assert plan_travel_hours(world, (1, 20), (23, 39)) == approx_optimum((22 + 19) / ROAD_MPH)


def test_route_passes_lake_corners_or_takes_a_bridge():
    world = build_box_map((".", 0, 0, 40, 40), ("~", 15, 10, 25, 30))
    assert plan_travel_hours(world, (5, 20), (35, 20)) == approx_optimum((10 + 2 * math.hypot(10, 10)) / 2)
    assert plan_travel_hours(add_line(world, "road", (15, 20), (25, 20)), (5, 20), (35, 20)) == approx_optimum(
        20 / 2 + 10 / ROAD_MPH
    )


def test_narrow_isthmus_is_found():
    world = build_box_map((".", 0, 0, 1000, 1000), ("~", 400, 0, 600, 700), ("~", 400, 700.05, 600, 1000))
    assert plan_travel_hours(world, (100, 300), (900, 300)) == approx_optimum((500 + 200 + 500) / 2)


def test_later_polygon_covers_an_earlier_one():
    assert plan_travel_hours(
        build_box_map(("~", 10, 0, 20, 10), (".", 0, 0, 30, 10)), (5, 5), (25, 5)
    ) == approx_optimum(10)


def test_drawn_leg_is_straight_across_any_terrain():
    world = build_box_map((".", 0, 0, 40, 40), ("m", 15, 10, 25, 30))
    assert plan_travel_hours(world, (5, 20), (35, 20), drawn=True) == pytest.approx(20 / 2 + 10 / 0.5)


@pytest.mark.parametrize("seed", range(4))
def test_routes_over_random_cells_are_within_0_1_percent_of_optimum(seed):
    world = generate_polygon_map(60, seed=seed)
    points = sample_land_points(world, 200, seed=seed)
    short_trips = [(start, min(points[8:], key=lambda end: math.dist(start, end))) for start in points[:4]]
    for start, end in [*zip(points[:4], points[4:], strict=False), *short_trips]:
        optimum = compute_optimal_polygon_hours(world, start, end)
        if optimum == math.inf:
            with pytest.raises(NoRouteError):
                plan_itinerary(world, start, end)
            continue
        itinerary = plan_itinerary(world, start, end)
        assert itinerary.travel_hours == approx_optimum(optimum)
        assert itinerary.travel_hours == pytest.approx(compute_path_hours(world, itinerary.route.path), rel=2e-4)
