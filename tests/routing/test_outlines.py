"""Contours of values at scattered points."""

import numpy as np
import pytest
import shapely

from planner.routing.outlines import trace_contours


def test_contours_of_a_plane_are_straight_and_end_at_the_hull():
    points = np.vstack([np.random.default_rng(0).uniform(0, 10, (200, 2)), [(0, 0), (0, 10), (10, 0), (10, 10)]])
    areas = trace_contours(points, points.sum(1), [4, 10], (-2, -1, 12, 11), lambda pixels: pixels[:, 0] > 9)
    expected_areas = [[(0, 0), (4, 0), (0, 4)], [(0, 0), (9, 0), (9, 1), (0, 10)]]
    for area, outline in zip(areas, expected_areas, strict=True):
        assert area.hausdorff_distance(shapely.Polygon(outline)) == pytest.approx(0, abs=0.1)
