"""The shape of an avoided area."""

import numpy as np
import pytest
import shapely

from planner.model.avoidance import Avoidance, close_areas
from tests.support.globes import WHOLE_GLOBE, build_globe_map, compute_haversine_miles

GLOBE = build_globe_map((".", *WHOLE_GLOBE))


@pytest.mark.parametrize("centre", [(0, 0), (10, 60), (-40, -80), (179.99, 45)])
def test_circle_on_a_globe_has_its_radius_in_every_direction(centre):
    shape = Avoidance("Fort", centre).build_shape(GLOBE)
    boundary_points = shapely.get_coordinates(shape.segmentize(1e-3))
    boundary_points = boundary_points[np.abs(boundary_points[:, 0]) < 180]  # omits the cut along the antimeridian
    distances = [compute_haversine_miles(centre, point) for point in boundary_points]
    assert 5 <= min(distances) <= max(distances) < 5.05


def test_circle_that_crosses_the_antimeridian_closes_both_sides():
    world = close_areas(GLOBE, [Avoidance("Fort", (179.99, 60))])
    # A degree of longitude is 34.5 miles at this latitude, so the points are 4.5 and 5.5 miles from the centre.
    points = (179.86, 60), (-179.88, 60), (179.83, 60), (-179.85, 60)
    assert [world.get_terrain(point).blocked for point in points] == [True, True, False, False]
