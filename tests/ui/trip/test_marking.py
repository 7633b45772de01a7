"""From a dropped painting to a timed route, by mouse. The default party walks plains at 2 mph and forest at 1 mph."""

import pytest
from PySide6.QtCore import QMimeData, QPointF, QRectF, Qt, QUrl
from PySide6.QtGui import QColor, QDropEvent
from PySide6.QtWidgets import QApplication

from planner.io.campaign_file import load_campaign, save_campaign
from planner.model.campaign import Campaign
from planner.model.terrain import Terrain
from tests.digitizing.pictures import create_canvas
from tests.support.images import encode_image
from tests.support.maps import build_hex_map, build_trip

LEFT = Qt.MouseButton.LeftButton
BENDS = (100, 300), (300, 300), (300, 500), (600, 500), (700, 500)  # 20, 20, 30 and 10 miles apart


@pytest.fixture
def drawn_driver(driver, tmp_path):
    """A blank picture, with a line along `BENDS`."""
    open_picture(driver, tmp_path)
    draw_line(driver, BENDS)
    return driver


@pytest.fixture
def painted_driver(driver, tmp_path):
    """A picture with a wood and a strait, and a line that crosses both. The wood reaches from edge to edge."""
    open_picture(driver, tmp_path, (QRectF(200, 0, 100, 630), "#6f9a55"), (QRectF(500, 0, 150, 630), "#7aa8cc"))
    draw_line(driver, [(x, 300) for x in (100, 200, 300, 500, 650, 750)])
    return driver


def open_picture(driver, tmp_path, *areas):
    """Drop a gridless picture of `areas` (rectangle, colour), and set its scale to 10 pixels a mile with two clicks."""
    image, painter = create_canvas("#e6dcb4")
    for rect, colour in areas:
        painter.fillRect(rect, QColor(colour))
    painter.end()
    (path := tmp_path / "realm.png").write_bytes(encode_image(image))
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(path)])
    driver.window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime_data, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    driver.qtbot.waitUntil(lambda: driver.workspace.tools.current == "picture", timeout=30_000)
    driver.click((100, 600))
    driver.click((600, 600))
    driver.qtbot.keyClicks(driver.find_widget("apart"), "50\r")


def draw_line(driver, points):
    for point in points[:-1]:
        driver.click(point)
    driver.double_click(points[-1])


def choose_from_menu(driver, *texts):
    for text in texts:
        menu = QApplication.activePopupWidget()
        action = next(action for action in menu.actions() if action.text() == text)
        driver.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        if action.menu():
            driver.qtbot.waitUntil(action.menu().isVisible)


def get_ship_miles(driver):
    return sum(segment.miles for segment in driver.itinerary.route.segments if segment.mode_id.transport == "ship")


def list_stretches(driver):
    return [button.text() for button in driver.panel.stretch_buttons]


def test_two_scale_clicks_and_drawn_line_yield_travel_time(drawn_driver):
    assert drawn_driver.itinerary.travel_hours == pytest.approx(80 / 2, rel=0.001)
    assert drawn_driver.window.side_panel.headline.isVisible()
    assert list_stretches(drawn_driver) == ["Plains"]


def test_background_terrain_can_be_changed(drawn_driver):
    drawn_driver.select_option(drawn_driver.panel.background_choice, "Forest")
    assert drawn_driver.itinerary.travel_hours == pytest.approx(80 / 1, rel=0.001)


def test_dragged_stretch_is_marked_in_one_undo_step(drawn_driver):
    driver = drawn_driver
    driver.drag((200, 302), (290, 300), (302, 400))
    choose_from_menu(driver, "Other terrain", "Taiga")
    assert list_stretches(driver) == ["Plains", "Taiga", "Plains"]
    assert driver.itinerary.travel_hours == pytest.approx(60 / 2 + 20 / 1, rel=0.001)
    driver.trigger_action("undo")
    assert list_stretches(driver) == ["Plains"]


def test_marks_and_names_stay_on_map_for_next_trip(drawn_driver, tmp_path):
    driver = drawn_driver
    for point, text in (((200, 300), "Road"), ((300, 400), "Forest"), ((450, 500), "Sea, by ship")):
        driver.click(point)
        choose_from_menu(driver, text)
    assert list_stretches(driver) == ["Road through plains", "Forest", "Sea", "Plains"]
    assert get_ship_miles(driver) == pytest.approx(30, rel=0.001)
    for point, name in ((BENDS[0], "Emmerlow"), (BENDS[3], "Sunder Quay")):
        driver.click(point)
        driver.qtbot.keyClicks(driver.window.focusWidget(), f"{name}\r")

    save_campaign(driver.document.campaign, tmp_path / "realm.overland")
    driver.open_campaign(Campaign(load_campaign(tmp_path / "realm.overland").map))
    assert driver.document.map.picture.background_terrain == Terrain("plains")
    driver.select_tool("draw_route")
    draw_line(driver, ["Emmerlow", BENDS[1], "Landing 1", "Sunder Quay"])
    assert get_ship_miles(driver) == pytest.approx(30, rel=0.001)
    assert list_stretches(driver) == ["Road through plains", "Forest", "Sea"]


def mark_stretch(driver, point, text):
    driver.wait_until_idle()
    driver.click(point)
    choose_from_menu(driver, text)


def get_biomes(driver, *points):
    return [driver.document.map.get_terrain(point).biome for point in points]


def test_found_route_crosses_marked_forest_and_sea(painted_driver):
    driver = painted_driver
    mark_stretch(driver, (250, 300), "Forest")
    mark_stretch(driver, (575, 300), "Sea, by ship")
    assert list_stretches(driver) == ["Plains", "Forest", "Plains", "Sea", "Plains"]
    assert get_biomes(driver, (250, 20), (400, 20), (575, 610), (750, 610)) == ["forest", "plains", "ocean", "plains"]
    drawn_hours = driver.itinerary.travel_hours
    driver.select_tool("route")
    driver.click((100, 330))
    driver.click((750, 330))
    assert not any(waypoint.drawn for waypoint in driver.document.trip.waypoints)
    assert get_ship_miles(driver) == pytest.approx(15, rel=0.1)
    assert driver.itinerary.travel_hours == pytest.approx(drawn_hours, rel=0.1)


def test_marking_again_corrects_whole_area(painted_driver):
    for text in ("Forest", "Swamp"):
        mark_stretch(painted_driver, (250, 300), text)
    assert get_biomes(painted_driver, (250, 20), (400, 20)) == ["swamp", "plains"]


def test_short_stretch_does_not_change_surrounding_area(painted_driver):
    mark_stretch(painted_driver, (250, 300), "Forest")
    painted_driver.drag((230, 300), (265, 300))
    choose_from_menu(painted_driver, "Hills")
    assert get_biomes(painted_driver, (250, 20), (250, 300)) == ["forest", "hills"]


def test_banner_confines_marking_to_line(painted_driver):
    driver = painted_driver
    mark_stretch(driver, (250, 300), "Forest")
    driver.click_button(driver.workspace.banner.button)
    assert get_biomes(driver, (250, 20), (250, 300)) == ["plains", "forest"]
    driver.trigger_action("undo")
    assert list_stretches(driver) == ["Plains"]


def test_marking_does_not_spread_over_blank_paper(drawn_driver):
    mark_stretch(drawn_driver, (300, 400), "Forest")
    assert get_biomes(drawn_driver, (300, 400), (400, 400)) == ["forest", "plains"]
    assert drawn_driver.banner_text.startswith("Only the line")


def test_row_of_panel_marks_its_whole_stretch(drawn_driver):
    drawn_driver.click_button(drawn_driver.panel.stretch_buttons[0])
    choose_from_menu(drawn_driver, "Sea, by ship")
    assert get_ship_miles(drawn_driver) == pytest.approx(80, rel=0.001)


def test_point_on_line_is_named(drawn_driver):
    driver = drawn_driver
    driver.click((302, 303))
    choose_from_menu(driver, "Name a place here")
    driver.qtbot.keyClicks(driver.window.focusWidget(), "Crossways\r")
    driver.select_option(driver.panel.stop_rows[1].kind_choice, "Village")
    (place,) = driver.document.map.places
    assert (place.name, place.kind, place.point) == ("Crossways", "village", pytest.approx(BENDS[1]))
    assert driver.itinerary.miles == pytest.approx(80, rel=0.001)


def test_route_tools_menu_marks_found_route(driver):
    world = build_hex_map("A . . . B\n . . . . .")
    driver.open_campaign(Campaign(world, trips=(build_trip(world, "A", "B"),)))
    driver.right_click("0301")
    choose_from_menu(driver, "This stretch is", "Road")
    assert all(segment.surface.on_road for segment in driver.itinerary.route.segments)


def test_found_route_on_unclassified_picture_states_its_assumption(drawn_driver):
    driver = drawn_driver
    driver.click_button(driver.panel.itinerary_button)
    driver.click((100, 150))
    driver.click((500, 150))
    assert "unmarked ground to be plains" in driver.banner_text
    driver.click_button(driver.workspace.banner.button)
    driver.wait_until_idle()
    driver.click((300, 150))
    choose_from_menu(driver, "Forest")
    assert driver.itinerary.travel_hours == pytest.approx(40 / 1, rel=0.01)
