import math

import numpy as np
import pytest
import shapely

from planner.model.fog_of_war import FogOfWar
from tests.support.globes import EARTH_RADIUS_MILES, WHOLE_GLOBE, build_globe_map, compute_haversine_miles

WORLD = build_globe_map((".", *WHOLE_GLOBE), Fort=(10, 80), Gate=(179.995, 0))
GEOMETRY = WORLD.geometry
POINTS = np.random.default_rng(1).uniform((-180, -90), (180, 90), (400, 2))


def test_distances_agree_with_the_haversine_formula():
    expected = [*map(compute_haversine_miles, POINTS[:-1], POINTS[1:], strict=True)]
    assert GEOMETRY.measure_distances(POINTS[:-1], POINTS[1:]) == pytest.approx(expected)
    assert GEOMETRY.measure_length([]) == GEOMETRY.measure_length([(1, 2)]) == 0


def test_zone_area_matches_the_spherical_formula():
    expected = 2 * math.pi * EARTH_RADIUS_MILES**2 * (1 - math.sin(math.radians(30)))
    assert GEOMETRY.measure_area(shapely.box(-180, 30, 180, 90)) == pytest.approx(expected)


def test_bearing_follows_the_great_circle():
    assert GEOMETRY.format_bearing((170, 0), (-170, 0)) == "E"
    assert GEOMETRY.format_bearing((0, 80), (179, 80)) == "N"


@pytest.mark.parametrize(
    ("centre", "radius_miles"), [((0, 60), 1500), ((175, -50), 2000), ((40, 80), 1800), ((0, 90), 900), ((90, 5), 9000)]
)
def test_circle_contains_exactly_the_points_within_its_radius(centre, radius_miles):
    ratios = np.array([compute_haversine_miles(centre, point) for point in POINTS]) / radius_miles
    assert (GEOMETRY.is_in_circles(POINTS, np.array([centre]), np.array([radius_miles])) == (ratios <= 1)).all()
    (circle,) = GEOMETRY.build_circles([centre], [radius_miles])
    assert (shapely.intersects_xy(circle, *POINTS.T) == (ratios <= 1))[abs(ratios - 1) > 0.002].all()
    cap_area = 2 * math.pi * EARTH_RADIUS_MILES**2 * (1 - math.cos(radius_miles / EARTH_RADIUS_MILES))
    assert GEOMETRY.measure_area(circle) == pytest.approx(cap_area, rel=0.004)


def test_place_radius_is_a_mile_in_every_direction():
    near_point, far_point = (10.08, 80), (10.09, 80)
    assert compute_haversine_miles(near_point, (10, 80)) < 1 < compute_haversine_miles(far_point, (10, 80))
    assert (WORLD.find_place_at(near_point).name, WORLD.find_place_at(far_point)) == ("Fort", None)
    assert WORLD.find_place_at((-179.995, 0)).name == "Gate"
    lines = [shapely.LineString([(x, 79), (x, 81)]) for x, _ in (far_point, near_point)]
    lines.append(shapely.LineString([(9, 80.02), (11, 80.02)]))
    assert GEOMETRY.find_points_near(WORLD.place_index, lines, WORLD.place_radius).tolist() == [[1], [0]]


def test_path_is_split_at_the_antimeridian():
    west_part, east_part = GEOMETRY.split_path(GEOMETRY.densify_path([(170, 50), (-170, 50)]))
    vertex_latitude = math.degrees(math.atan(math.tan(math.radians(50)) / math.cos(math.radians(10))))
    assert [*west_part[-1], *east_part[0]] == pytest.approx([180, vertex_latitude, -180, vertex_latitude])


def test_visible_area_uses_true_miles_and_skips_the_antimeridian_jump():
    area = FogOfWar(sight_miles=30).compute_visible_area(WORLD, [[(179, 70), (180, 70), (-180, 70), (-179, 70)]])
    assert compute_haversine_miles((-179, 70), (-177.8, 70)) < 30 < compute_haversine_miles((179, 70), (179, 70.45))
    assert shapely.intersects_xy(area, [-177.8, 179, 0], [70, 70.45, 70]).tolist() == [True, False, False]
