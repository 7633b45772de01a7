"""Distances and speeds in each display unit."""

import pytest

from planner.model.units import Units


@pytest.mark.parametrize(
    ("units", "distance", "speed", "is_metric"),
    [
        (Units.MILES, "24.0 mi", "4.5 mph", False),
        (Units.KILOMETRES, "38.6 km", "7.24 km/h", True),
        (Units.LEAGUES, "8.0 lg", "1.5 lg/h", False),
    ],
)
def test_distance_and_speed_are_converted_to_display_units(units, distance, speed, is_metric):
    assert (units.format_distance(24), units.format_speed(4.5), units.is_metric) == (distance, speed, is_metric)
