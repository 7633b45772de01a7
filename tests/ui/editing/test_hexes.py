"""Editing a hex map in the window. The default party walks plains at 2 mph, forest at 1 and a road at 8/3."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from planner.model.campaign import Campaign
from planner.model.terrain import Terrain
from planner.ui.editing.new_map import NewMapDialog
from tests.support.maps import build_hex_map, build_trip

WORLD = build_hex_map("\n".join([". " * 7, ". " * 7, ". A . . . B .", ". " * 7, "~ " * 7]))


@pytest.fixture
def driver(driver):
    driver.open_campaign(Campaign(WORLD, trips=(build_trip(WORLD, "A", "B", drawn=True),)))
    return driver


def find_hexes_with_biome(driver, biome):
    world = driver.document.map
    return {
        world.grid.format_label(cell)
        for cell in range(world.grid.size)
        if world.get_terrain(world.grid.get_centre(cell)).biome == biome
    }


def test_new_map_dialog_creates_the_requested_grid(driver):
    driver.trigger_action("new_map")
    dialog = driver.window.findChild(NewMapDialog)
    driver.replace_text(dialog.columns, "12\t")
    driver.click_button(dialog.layouts.buttons["odd-r"])
    driver.click_button(dialog.create_button)
    assert (driver.document.map.grid.layout, len(find_hexes_with_biome(driver, "plains"))) == ("odd-r", 12 * 22)


def test_brush_stroke_replans_the_trip_and_is_one_undo_step(driver):
    driver.select_tool("terrain")
    driver.drag("0303", "0403", "0503")
    assert (find_hexes_with_biome(driver, "forest"), driver.itinerary.travel_hours) == (
        {"0303", "0403", "0503"},
        pytest.approx(18 + 3),
    )
    driver.trigger_action("undo")
    assert (find_hexes_with_biome(driver, "forest"), driver.itinerary.travel_hours) == (set(), pytest.approx(12))


def test_brush_paints_on_the_second_press_of_a_double_click(driver):
    driver.select_tool("terrain")
    driver.click("0101")
    for send_event in (driver.qtbot.mouseDClick, driver.qtbot.mouseRelease):
        send_event(driver.canvas, Qt.MouseButton.LeftButton, pos=driver.to_screen("0201").toPoint())
    assert find_hexes_with_biome(driver, "forest") == {"0101", "0201"}


def test_land_coverage_excludes_water_from_a_large_brush(driver):
    panel = driver.select_tool("terrain")
    driver.press_key(Qt.Key.Key_BracketRight)
    driver.select_option(panel.coverage, "Land, not water")
    driver.click("0404")
    assert find_hexes_with_biome(driver, "forest") == {"0403", "0503", "0304", "0404", "0504"}


def test_fill_paints_a_connected_component_and_eyedropper_picks_terrain(driver):
    panel = driver.select_tool("terrain")
    driver.select_terrain(panel.terrains, Terrain("marsh"))
    driver.click_button(driver.find_widget("fill"))
    driver.click("0105")
    assert len(find_hexes_with_biome(driver, "marsh")) == 7
    driver.click_button(driver.find_widget("eyedropper"))
    driver.click("0101")
    driver.click("0105")
    assert len(find_hexes_with_biome(driver, "plains")) == 35


def test_painted_danger_and_no_go_affect_the_plan(driver):
    panel, initial_hazard = driver.select_tool("terrain"), driver.itinerary.hours[2].hazard
    driver.select_option(panel.layer, "Danger")
    driver.click("0303")
    assert driver.itinerary.hours[2].hazard == pytest.approx(2 * initial_hazard)
    driver.select_option(panel.layer, "No-go")
    driver.click("0403")
    driver.wait_until_idle()
    assert driver.plan_controller.plan is None and "0403" in driver.plan_controller.error_message


def test_custom_terrain_is_defined_and_painted(driver):
    driver.select_tool("terrain")
    driver.click_button(driver.find_widget("new_terrain"))
    dialog = QApplication.activeModalWidget()
    driver.replace_text(dialog.findChild(QLineEdit, "name"), "Thornwood\r")
    driver.click("0101")
    assert driver.document.map.get_terrain(WORLD.resolve_point("0101")) == Terrain("forest", name="Thornwood")


def test_drawn_road_reduces_travel_time(driver):
    driver.select_tool("line")
    driver.click("A")
    driver.double_click("B")
    assert driver.itinerary.travel_hours == pytest.approx(24 / (8 / 3))


def test_place_is_added_renamed_moved_found_and_deleted(driver):
    driver.select_tool("place")
    driver.click_button(driver.find_widget("city"))
    driver.click("0401")
    driver.replace_text(driver.find_widget("name"), "Highkeep\r")
    driver.select_option(driver.find_widget("visibility"), "GM only")
    driver.drag("0401", "0402", "0602")
    place = driver.document.map.find_place_by_name("highkeep")
    assert (place.kind, place.secret, place.point) == ("city", True, WORLD.resolve_point("0602"))
    driver.canvas.pan_by(5000, 0)
    driver.trigger_action("find")
    driver.qtbot.keyClicks(QApplication.activePopupWidget().line, "hi\r")
    assert driver.canvas.view.centre == pytest.approx(place.point)
    driver.click_button(driver.find_widget("delete"))
    assert driver.document.map.places == WORLD.places


def test_renumbered_hex_labels_survive_resizing(driver):
    panel = driver.select_tool("frame")
    driver.click("A")
    driver.replace_text(panel.label_input, "C07\r")
    driver.click_button(driver.find_widget("plus_left"))
    driver.click_button(driver.find_widget("plus_top"))
    assert (driver.itinerary.hexes, driver.itinerary.miles) == (["C07", "D07", "E07", "F07", "G07"], pytest.approx(24))
    assert (driver.document.map.grid.columns, driver.document.map.grid.format_label(0)) == (8, "A04")


def test_ruler_shows_hex_count_distance_and_travel_time(driver):
    panel = driver.select_tool("ruler")
    driver.click("0101")
    driver.click("0301")
    driver.double_click("0403")
    driver.qtbot.waitUntil(lambda: "12 h of travel" in panel.time.text())
    assert panel.total.text() == "4 hexes"
    driver.select_option(panel.unit, "Kilometres")
    assert panel.total.text() == "38.6 km"
