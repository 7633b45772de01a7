"""Editing a polygon map in the window. The default party walks plains at 2 mph and forest at 1."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from planner.model.campaign import Campaign
from planner.model.terrain import Terrain
from planner.ui.editing.inspector import Inspector
from tests.support.maps import add_line, build_box_map, build_trip

WORLD = build_box_map((".", 0, 0, 40, 30), A=(2, 15), B=(38, 15))
SQUARE = (10, 10), (20, 10), (20, 20), (10, 20)


@pytest.fixture
def driver(driver):
    driver.open_campaign(Campaign(WORLD, trips=(build_trip(WORLD, "A", "B", drawn=True),)))
    return driver


@pytest.fixture
def forest_square(driver):
    driver.select_tool("terrain")
    click_outline(driver, *SQUARE)


def click_outline(driver, *corners):
    for corner in (*corners, corners[0]):
        driver.click(corner)


def get_region_areas(driver):
    return [round(region.shape.area, 3) for region in driver.document.map.terrain_layer.regions[1:]]


@pytest.mark.usefixtures("forest_square")
def test_clicked_outline_adds_a_region_and_replans_the_trip(driver):
    assert (get_region_areas(driver), driver.itinerary.travel_hours) == ([100], pytest.approx(10 + 13))


@pytest.mark.usefixtures("forest_square")
def test_freehand_outline_snaps_to_an_adjacent_region(driver):
    driver.select_terrain(driver.panel.terrains, Terrain("hills"))
    driver.drag((20.2, 10.1), (25, 10), (30, 10), (30, 20), (20.1, 19.8))
    assert get_region_areas(driver) == [100, 100]


@pytest.mark.usefixtures("forest_square")
def test_hole_exposes_the_underlying_region(driver):
    driver.click_button(driver.find_widget("hole"))
    click_outline(driver, (12, 12), (16, 12), (16, 18), (12, 18))
    assert (get_region_areas(driver), driver.itinerary.travel_hours) == ([76], pytest.approx(6 + 15))


@pytest.mark.usefixtures("forest_square")
def test_vertices_are_moved_added_and_removed(driver):
    driver.select_tool("select")
    driver.click((15, 12))
    driver.drag((20, 10), (22, 10), (24, 10))
    assert get_region_areas(driver) == [120]
    driver.drag((15, 20), (15, 22), (15, 24))
    assert get_region_areas(driver) == [140]
    driver.double_click((15, 24))
    assert get_region_areas(driver) == [120]


@pytest.mark.usefixtures("forest_square")
def test_regions_are_reordered_and_deleted(driver):
    driver.select_tool("select")
    driver.click((15, 12))
    driver.click_button(driver.find_widget("Send back"))
    assert driver.itinerary.travel_hours == pytest.approx(18)
    driver.press_key(Qt.Key.Key_Backspace)
    assert [region.terrain.biome for region in driver.document.map.terrain_layer.regions] == ["plains"]


def test_road_ends_snap_and_crossing_roads_join(driver):
    driver.select_tool("line")
    driver.drag((2.2, 15.1), (10, 5), (30, 25), (37.9, 15.2))
    driver.drag((10, 25), (30, 5))
    first_road, second_road = driver.document.map.lines
    assert (first_road.points[0], first_road.points[-1]) == ((2, 15), (38, 15))
    assert [*{*first_road.points} & {*second_road.points}] == [pytest.approx((20, 15))]


def test_wall_blocks_the_route_until_a_gate_is_added(driver):
    driver.select_tool("line")
    driver.click_button(driver.find_widget("wall"))
    driver.drag((20, 2), (20, 28))
    driver.wait_until_idle()
    assert "wall" in driver.plan_controller.error_message
    driver.click_button(driver.find_widget("bridge"))
    driver.click((20, 15))
    driver.document.edit_trip("Find the way", build_trip(WORLD, "A", "B"))
    assert driver.itinerary.miles == pytest.approx(36, abs=0.01)


def test_route_uses_a_drawn_shortcut_with_its_duration(driver):
    driver.document.edit_trip("Find the way", build_trip(WORLD, "A", "B"))
    driver.select_tool("shortcut")
    driver.click_button(driver.find_widget("portal"))
    driver.click("A")
    driver.click((34, 15))
    driver.replace_text(driver.find_widget("minutes"), "30\r")
    assert driver.itinerary.elapsed == pytest.approx(0.5 + 2)


@pytest.mark.parametrize("colouring", ["ease", "speed", "risk"])
@pytest.mark.usefixtures("forest_square")
def test_choropleth_changes_the_canvas_colours(driver, colouring):
    def read_colour():
        driver.qtbot.waitUntil(lambda: driver.canvas.is_idle)
        return driver.canvas.grab().toImage().pixel(driver.to_screen((30, 25)).toPoint())

    driver.select_tool("route")
    driver.trigger_action("show_symbols")
    initial_colour = read_colour()
    driver.trigger_action(f"colour_by_{colouring}")
    assert read_colour() != initial_colour


def test_inspector_shows_and_reverses_the_flow_direction_of_a_river(driver):
    driver.open_campaign(Campaign(add_line(WORLD, "river", "A", "B")))
    inspector = driver.select_tool("select").findChild(Inspector)
    driver.click((20, 15))
    assert inspector.description.text() == "36.0 mi long. Flows from A to B."
    driver.qtbot.keyClick(driver.find_widget("flow_reversed"), Qt.Key.Key_Space)
    assert inspector.description.text() == "36.0 mi long. Flows from B to A."


def trigger_context_command(driver, point, text):
    driver.right_click(point)
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text() == text)
    driver.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())


def test_context_menu_removes_a_vertex_adds_a_station_and_splits_a_line(driver):
    driver.open_campaign(Campaign(add_line(WORLD, "rail", (5, 5), (20, 10), (35, 5))))
    driver.select_tool("select")
    trigger_context_command(driver, (20, 10), "Remove this point")
    trigger_context_command(driver, (10, 5), "Add a station here")
    trigger_context_command(driver, (25, 5), "Split here")
    world = driver.document.map
    assert world.resolve_point("Station 1") == pytest.approx((10, 5), abs=0.1)
    assert [line.shape.length for line in world.lines] == pytest.approx([20, 10], abs=0.1)


def test_smoothing_adds_vertices_and_is_undoable(driver):
    driver.select_tool("line")
    driver.click_button(driver.find_widget("river"))
    for point in ((5, 5), (15, 10), (25, 4)):
        driver.click(point)
    driver.press_key(Qt.Key.Key_Return)
    clicked_points = driver.document.map.lines[0].points
    driver.click_button(driver.find_widget("Smooth"))
    assert {*clicked_points} < {*driver.document.map.lines[0].points}
    driver.trigger_action("undo")
    assert driver.document.map.lines[0].points == clicked_points
