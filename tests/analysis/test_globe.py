"""Analyses on a globe of uniform plains, where the party covers 16 miles a day."""

import math

import numpy as np
import pytest

from planner.analysis.isochrones import compute_isochrones
from planner.analysis.trajectory import Trajectory
from planner.analysis.via_points import build_route_shape, measure_separation
from planner.model.campaign import Campaign
from tests.support.globes import WHOLE_GLOBE, build_globe_map
from tests.support.maps import PLANNER, build_trip

RADIUS_MILES = 500


@pytest.mark.parametrize("origin", [(0, 0), (175, 60), (20, 85)], ids=["equator", "date line", "pole"])
def test_reached_area_is_a_spherical_cap(origin):
    world = build_globe_map((".", *WHOLE_GLOBE), radius_miles=RADIUS_MILES)
    isochrones = compute_isochrones(PLANNER, Campaign(world), build_trip(world, origin, origin), origin, 5)
    expected = 2 * math.pi * RADIUS_MILES**2 * (1 - math.cos(5 * 16 / RADIUS_MILES))
    assert world.geometry.measure_area(isochrones.bands[-1].shape) == pytest.approx(expected, rel=0.05)


def test_route_across_the_date_line_is_not_drawn_across_the_world():
    world = build_globe_map((".", *WHOLE_GLOBE), radius_miles=RADIUS_MILES)
    itinerary = PLANNER.plan_itinerary(Campaign(world), build_trip(world, (175, 0), (-175, 0)))
    path, trajectory = itinerary.route.path, Trajectory(itinerary)
    assert build_route_shape(world, path).length == pytest.approx(10, rel=0.01)
    assert measure_separation(world, [path], np.array([[0.0, 0.0]]), 1) == pytest.approx([175], rel=0.01)
    longitudes = trajectory.locate_miles(np.linspace(0, itinerary.miles, 200))[:, 0]
    assert np.abs(longitudes).min() == pytest.approx(175)
