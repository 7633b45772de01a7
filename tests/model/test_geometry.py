import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from tests.support.maps import build_box_map, build_hex_map

PLANE = build_box_map((".", 0, 0, 100, 100), scale=2)
HEXES = build_hex_map(". . .\n . . .")


def test_distances_lengths_and_areas_are_in_miles():
    geometry = PLANE.geometry
    assert geometry.measure_miles((0, 0), (3, 4)) == 10
    assert geometry.measure_distances((0, 0), [(3, 4), (5, 12)]).tolist() == [10, 26]
    assert geometry.measure_length([(0, 0), (3, 4), (3, 0)]) == 18
    assert geometry.measure_length([(1, 1)]) == 0
    assert geometry.measure_area(shapely.box(0, 0, 3, 5)) == 60
    assert geometry.to_map_units(7) == 3.5


@pytest.mark.parametrize(("y_up", "degrees", "compass_point"), [(True, 45, "NE"), (False, 135, "SE")])
def test_bearing_follows_the_direction_of_the_y_axis(y_up, degrees, compass_point):
    geometry = replace(PLANE, y_up=y_up).geometry
    assert geometry.compute_bearing((1, 1), (2, 2)) == pytest.approx(degrees)
    assert geometry.format_bearing((1, 1), (2, 2)) == compass_point
    assert geometry.format_bearing((1, 1), (0, 1)) == "W"


def test_interpolation_broadcasts():
    assert PLANE.geometry.interpolate_point((0, 0), (8, 4), 0.25) == (2, 1)
    assert PLANE.geometry.interpolate_points((0, 0), (8, 4), [0, 0.5]).tolist() == [[0, 0], [4, 2]]


def test_circles_have_radii_in_miles_and_include_their_edge():
    geometry, centres, radii_miles = PLANE.geometry, np.array([[10.0, 10.0]]), np.array([10.0])
    [circle] = geometry.build_circles(centres, radii_miles)
    assert geometry.measure_area(circle) == pytest.approx(math.pi * 100, rel=1e-3)
    points = [(13, 14), (13, 14.01)]
    assert geometry.is_in_circles(points, centres, radii_miles).tolist() == [True, False]
    assert [geometry.is_in_circles([point], centres, radii_miles)[0] for point in points] == [True, False]


def test_hex_geometry_snaps_to_centres_and_labels_hexes():
    geometry = HEXES.geometry
    x, y = geometry.parse_position("0302")
    assert geometry.parse_position("3,2") == geometry.snap((x + 0.3, y - 0.2)) == (x, y)
    assert geometry.format_position((x + 0.3, y - 0.2)) == "0302"
    assert geometry.measure_miles((x, y), geometry.parse_position("0102")) == pytest.approx(12)


@pytest.mark.parametrize("world", [PLANE, HEXES])
@pytest.mark.parametrize("text", ["", "Ash", "1,2,3", "nan,1", "1e30,0"])
def test_invalid_positions_are_rejected(world, text):
    assert world.geometry.parse_position(text) is None


def test_file_coordinates_of_a_hex_path_list_each_hex_once():
    start, end = (np.array(HEXES.geometry.parse_position(label)) for label in ("0101", "0201"))
    side = (start + end) / 2
    assert HEXES.geometry.to_file_coordinates([start, side, side, end]) == [[1, 1], [2, 1]]
    assert HEXES.geometry.to_file_coordinates([start]) == [[1, 1]]
    assert PLANE.geometry.to_file_coordinates([(1, 2), (3, 4)]) == [[1, 2], [3, 4]]
