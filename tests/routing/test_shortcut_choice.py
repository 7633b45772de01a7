import math
from unittest.mock import Mock

import pytest

from planner.routing.multimodal_graph import MultimodalGraph
from tests.support.maps import add_shortcut, plan_itinerary
from tests.support.random_maps import generate_polygon_map, sample_land_points

WORLD = generate_polygon_map(60, seed=3)
POINTS = sample_land_points(WORLD, 8, seed=2)


@pytest.mark.parametrize("index", range(0, 8, 2))
def test_shortcut_that_is_slightly_slower_is_not_taken(index):
    start, end = POINTS[index : index + 2]
    hours = plan_itinerary(WORLD, start, end).travel_hours
    world = add_shortcut(WORLD, "ferry", start, end, minutes=60 * hours * 1.002)
    assert plan_itinerary(world, start, end).travel_hours == pytest.approx(hours, rel=5e-4)


@pytest.mark.parametrize("index", range(0, 8, 2))
def test_shortcut_that_is_slightly_faster_is_taken(index):
    start, end = POINTS[index : index + 2]
    direct = plan_itinerary(WORLD, start, end)
    middle = next(hour for hour in direct.hours if hour.total_miles > direct.miles / 4)
    hours_saved = direct.travel_hours * 0.002
    hours_to_middle = sum(hour.hours for hour in direct.hours if hour.end <= middle.end)
    world = add_shortcut(WORLD, "ferry", start, middle.point, minutes=60 * (hours_to_middle - hours_saved))
    assert plan_itinerary(world, start, end).travel_hours == pytest.approx(direct.travel_hours - hours_saved, rel=5e-4)


def test_path_that_takes_a_shortcut_there_and_back_is_not_refined(monkeypatch):
    end = POINTS[0]
    start, *_, dead_end = sorted(POINTS[1:], key=lambda point: math.dist(point, end))
    hours = plan_itinerary(WORLD, start, end).travel_hours
    world = add_shortcut(WORLD, "ferry", start, dead_end, minutes=1)
    measure_gain = Mock(return_value=0)
    monkeypatch.setattr(MultimodalGraph, "measure_refinement_gain", measure_gain)

    assert plan_itinerary(world, start, end).travel_hours == pytest.approx(hours, rel=5e-4)
    measure_gain.assert_not_called()
