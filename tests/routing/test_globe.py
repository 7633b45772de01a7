"""Routes on a globe, checked against the haversine formula and numerical minimization."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize, minimize_scalar

from planner.errors import NoRouteError
from planner.model.trip import Waypoint
from tests.support.globes import EARTH_RADIUS_MILES, WHOLE_GLOBE, build_globe_map, compute_haversine_miles
from tests.support.maps import add_line, plan_itinerary

RADIUS_MILES = 200  # a small planet keeps the itineraries short
TOLERANCE = 5e-4
PLAINS_MPH, FOREST_MPH, ROAD_MPH = 2, 1, 8 / 3  # the default party's, on the road at TE5
PLAINS_GLOBE = build_globe_map((".", *WHOLE_GLOBE), radius_miles=RADIUS_MILES)


def measure_miles(start, end):
    return compute_haversine_miles(start, end, RADIUS_MILES)


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ((10, 60), (50, 60)),
        ((-70, -35), (60, 48)),
        ((170, 50), (-150, 55)),
        ((-179.9, 1), (179.8, 1.1)),
        ((180, 10), (-170, 12)),
        ((0, 80), (170, 82)),
        ((-20, 85), (160, 85)),
        ((100, -75), (-95, -70)),
        ((30, 70), (0, 90)),
        ((0, 5), (178, -3)),
        ((3, 3), (3.1, 3.2)),
    ],
)
def test_route_on_uniform_terrain_is_the_great_circle(start, end):
    itinerary = plan_itinerary(PLAINS_GLOBE, start, end)
    assert itinerary.miles == pytest.approx(measure_miles(start, end), rel=TOLERANCE)
    for segment in itinerary.route.segments:
        assert segment.miles == pytest.approx(measure_miles(segment.start, segment.end), rel=1e-3, abs=1e-3)
        assert abs(segment.end[0] - segment.start[0]) <= 180
        detour_miles = measure_miles(start, segment.end) + measure_miles(segment.end, end)
        assert detour_miles == pytest.approx(measure_miles(start, end), rel=TOLERANCE)


@pytest.mark.parametrize("radius_miles", [10, 1000, EARTH_RADIUS_MILES])
def test_distance_is_proportional_to_the_radius(radius_miles):
    world = build_globe_map((".", 0, 40, 60, 80), radius_miles=radius_miles)
    expected = compute_haversine_miles((10, 60), (20, 61), radius_miles)
    assert plan_itinerary(world, (10, 60), (20, 61)).miles == pytest.approx(expected, rel=TOLERANCE)


@pytest.mark.parametrize(
    ("forest_boxes", "start", "end", "locate_crossing", "limits"),
    [
        ([(40, -90, 120, 90)], (0, 50), (70, 65), lambda y: (40, y), (40, 85)),
        ([(-180, -90, -100, 90)], (150, 40), (-150, 70), lambda y: (180, y), (30, 85)),
        ([(-180, -90, 180, 60)], (150, 75), (-140, 40), lambda x: (x, 60), (150, 220)),
    ],
)
def test_route_refracts_at_a_border(forest_boxes, start, end, locate_crossing, limits):
    world = build_globe_map((".", *WHOLE_GLOBE), *(("f", *box) for box in forest_boxes), radius_miles=RADIUS_MILES)

    def compute_hours(parameter):
        crossing = locate_crossing(parameter)
        return measure_miles(start, crossing) / PLAINS_MPH + measure_miles(crossing, end) / FOREST_MPH

    expected = minimize_scalar(compute_hours, bounds=limits).fun
    assert plan_itinerary(world, start, end).travel_hours == pytest.approx(expected, rel=TOLERANCE)


def test_route_passes_a_sea_on_the_antimeridian_by_the_shorter_side():
    sea = [("~", 175, 30, 180, 62), ("~", -180, 30, -175, 62)]
    world = build_globe_map((".", *WHOLE_GLOBE), *sea, radius_miles=RADIUS_MILES)
    path = [(150, 45), (175, 62), (-175, 62), (-150, 45)]
    expected = sum(map(measure_miles, path, path[1:], strict=False))
    assert plan_itinerary(world, path[0], path[-1]).miles == pytest.approx(expected, rel=TOLERANCE)


def test_route_near_a_pole_passes_a_sea_by_the_shorter_side():
    seas = [(174, 78, 180, 86.4), (-180, 78, -179, 86.4), (-130, 67.6, -112.2, 71.5), (128, 72, 150, 81)]
    world = build_globe_map((".", *WHOLE_GLOBE), *(("~", *box) for box in seas), radius_miles=RADIUS_MILES)
    path = [(91, 79.5), (-179, 86.4), (-130, 67.6), (-119.6, 58.8)]
    expected = sum(map(measure_miles, path, path[1:], strict=False))
    assert plan_itinerary(world, path[0], path[-1]).miles == pytest.approx(expected, rel=TOLERANCE)


def test_route_follows_a_coast_that_cuts_off_the_great_circle():
    world = build_globe_map((".", 0, 30, 120, 60), radius_miles=RADIUS_MILES)
    start, end = (5, 55), (115, 55)
    tangent_degrees = math.degrees(math.acos(math.tan(math.radians(55)) / math.tan(math.radians(60))))
    coast_miles = RADIUS_MILES * math.radians(110 - 2 * tangent_degrees) * math.cos(math.radians(60))
    expected = 2 * measure_miles(start, (5 + tangent_degrees, 60)) + coast_miles
    assert plan_itinerary(world, start, end).miles == pytest.approx(expected, rel=TOLERANCE)


def test_route_joins_a_road_that_is_cut_at_the_antimeridian():
    world = build_globe_map(("f", *WHOLE_GLOBE), radius_miles=RADIUS_MILES)
    world = add_line(add_line(world, "road", (130, 60), (180, 60)), "road", (-180, 60), (-130, 60))
    start, end = (140, 56), (-140, 55)

    def compute_hours(longitudes):
        first, last = longitudes
        road_miles = RADIUS_MILES * math.radians(last - first) * math.cos(math.radians(60))
        forest_miles = measure_miles(start, (first, 60)) + measure_miles((last, 60), end)
        return road_miles / ROAD_MPH + forest_miles / FOREST_MPH

    expected = minimize(compute_hours, [145, 215]).fun
    assert plan_itinerary(world, start, end).travel_hours == pytest.approx(expected, rel=TOLERANCE)


def test_map_with_longitudes_past_180_is_continuous():
    world = build_globe_map((".", 150, 30, 220, 80), radius_miles=RADIUS_MILES)
    itinerary = plan_itinerary(world, "160,50", "-150,50")
    assert itinerary.miles == pytest.approx(measure_miles((160, 50), (210, 50)), rel=TOLERANCE)


def test_antimeridian_does_not_connect_land_across_water():
    world = build_globe_map(("~", *WHOLE_GLOBE), (".", 160, 0, 180, 20), (".", -179, 0, -160, 20))
    with pytest.raises(NoRouteError):
        plan_itinerary(world, (170, 10), (-170, 10))


def test_drawn_leg_follows_the_great_circle_except_along_a_road():
    start, end = (0, 60), (60, 60)
    stops = start, Waypoint(end, drawn=True)
    assert plan_itinerary(PLAINS_GLOBE, *stops).miles == pytest.approx(measure_miles(start, end), rel=TOLERANCE)
    parallel_miles = RADIUS_MILES * math.radians(60) * math.cos(math.radians(60))
    assert plan_itinerary(add_line(PLAINS_GLOBE, "road", start, end), *stops).miles == pytest.approx(parallel_miles)


def test_patrol_range_is_a_true_circle_across_the_antimeridian():
    fort = ((178, 70), {"kind": "town", "patrol_miles": 10})
    world = build_globe_map((".", *WHOLE_GLOBE), radius_miles=RADIUS_MILES, Fort=fort)
    segments = plan_itinerary(world, "Fort", Waypoint((-140, 70), drawn=True)).route.segments
    assert sum(segment.miles for segment in segments if segment.surface.civilized) == pytest.approx(10, rel=2e-3)


def test_travel_time_is_invariant_under_longitude_shift():
    rng = np.random.default_rng(3)
    corners = rng.uniform((-40, 40), (30, 72), (14, 2))
    boxes = [(rng.choice([*"fh~"]), x, y, x + 10, y + 6) for x, y in corners.tolist()]
    shifted_boxes = [
        (symbol, max(west + shift, -180), south, min(east + shift, 180), north)
        for symbol, west, south, east, north in boxes
        for shift in (180, -180)
        if west + shift < 180 and east + shift > -180
    ]
    world, shifted_world = (
        build_globe_map((".", *WHOLE_GLOBE), *parts, radius_miles=RADIUS_MILES) for parts in (boxes, shifted_boxes)
    )
    for start_latitude, end_latitude in [(45, 50), (70, 42), (60, 66)]:
        expected = plan_itinerary(world, (-45, start_latitude), (45, end_latitude)).travel_hours
        actual = plan_itinerary(shifted_world, (135, start_latitude), (-135, end_latitude)).travel_hours
        assert actual == pytest.approx(expected, rel=TOLERANCE)


def test_flat_map_in_the_range_of_degrees_stays_flat():
    world = replace(PLAINS_GLOBE, is_globe=False, scale=1)
    assert plan_itinerary(world, (170, 60), (-170, 60)).miles == pytest.approx(340)


def test_train_runs_on_a_railway_that_is_cut_at_the_antimeridian():
    town = {"kind": "town"}
    world = build_globe_map(("f", *WHOLE_GLOBE), radius_miles=RADIUS_MILES, A=((150, 0), town), B=((-150, 0), town))
    world = add_line(add_line(world, "rail", (150, 0), (180, 0)), "rail", (-180, 0), (-150, 0))
    itinerary = plan_itinerary(world, "A", "B", rules="wyrlde", by="ground,train")
    assert {hour.mode.transport for hour in itinerary.hours} == {"train"}
    assert itinerary.miles == pytest.approx(RADIUS_MILES * math.radians(60), rel=TOLERANCE)
