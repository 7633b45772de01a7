"""A globe in the main window."""

import math

import pytest
from PySide6.QtWidgets import QLabel

from planner.model.campaign import Campaign
from tests.support.globes import WHOLE_GLOBE, build_globe_map, compute_haversine_miles
from tests.support.maps import add_line

RADIUS_MILES = 200
WEST, EAST = (130, 50), (-120, 50)
WORLD = build_globe_map((".", *WHOLE_GLOBE), radius_miles=RADIUS_MILES, West=WEST, East=EAST)


def test_trip_across_the_antimeridian_is_planned_with_two_clicks(driver):
    driver.open_campaign(Campaign(WORLD))
    driver.click("West")
    driver.click("East")
    assert driver.itinerary.miles == pytest.approx(compute_haversine_miles(WEST, EAST, RADIUS_MILES), rel=1e-4)


def test_map_properties_show_and_set_the_planet_radius(driver):
    driver.open_campaign(Campaign(WORLD))
    panel = driver.select_tool("frame")
    assert "Planet radius" in [label.text() for label in panel.findChildren(QLabel)]
    assert panel.scale_input.value() == RADIUS_MILES
    driver.replace_text(panel.scale_input, "300\r")
    assert driver.document.map.measure_miles(WEST, EAST) == pytest.approx(compute_haversine_miles(WEST, EAST, 300))


def test_inspector_measures_a_line_along_its_drawn_course(driver):
    driver.open_campaign(Campaign(add_line(WORLD, "road", (-90, 60), (90, 60))))
    panel = driver.select_tool("select")
    driver.click((0, 60))
    expected = f"{math.pi * RADIUS_MILES * math.cos(math.radians(60)):,.1f} mi long."  # half of the parallel
    assert expected in [label.text() for label in panel.findChildren(QLabel)]


def test_ruler_measures_the_great_circle(driver):
    driver.open_campaign(Campaign(WORLD))
    panel = driver.select_tool("ruler")
    driver.drag("West", "East")
    expected = f"{compute_haversine_miles(WEST, EAST, RADIUS_MILES):,.1f} mi"
    assert any(expected in label.text() for label in panel.findChildren(QLabel))
