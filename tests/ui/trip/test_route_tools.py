"""The default party walks 2 mph on plains, 1 in forest and 8/3 on a road. Hexes are 6 miles."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDoubleSpinBox

from planner.model.campaign import Campaign
from tests.support.maps import add_line, build_box_map, build_hex_map

SHIFT = Qt.KeyboardModifier.ShiftModifier
FIELD = build_hex_map("""
    A . . . B ~ D
     . . . . . ~ .
    C . . . E ~ .
""")


@pytest.fixture
def driver(driver):
    driver.open_campaign(Campaign(FIELD))
    return driver


def get_waypoint_names(driver):
    return [driver.document.map.get_location_name(waypoint.point) for waypoint in driver.document.trip.waypoints]


def plan_by_clicking(driver, start, end):
    driver.click(start)
    driver.click(end)
    driver.wait_until_idle()


def choose_from_menu(driver, text):
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text() == text)
    driver.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())


def test_two_clicks_plan_trip(driver):
    plan_by_clicking(driver, "A", "B")
    assert (driver.itinerary.miles, driver.itinerary.travel_hours) == pytest.approx((24, 12))
    assert driver.window.side_panel.headline.duration_label.text() == "1 day 4 h"
    assert driver.window.side_panel.trip_selector.combo_box.currentText() == "A → B"


def test_preview_follows_pointer_and_escape_cancels_it(driver):
    driver.click("A")
    driver.hover("0301")
    assert driver.itinerary.miles == pytest.approx(12)
    driver.press_key(Qt.Key.Key_Escape)
    driver.wait_until_idle()
    assert driver.plan_controller.plan is None
    assert not driver.document.is_modified


def test_shift_click_appends_waypoints(driver):
    driver.click("A")
    driver.click("C", SHIFT)
    driver.click("E")
    driver.click("B", SHIFT)
    assert get_waypoint_names(driver) == ["A", "C", "E", "B"]
    assert driver.itinerary.miles == pytest.approx(12 + 24 + 12)


def test_dragging_stop_replans_on_way_and_undoes_as_one_step(driver):
    plan_by_clicking(driver, "A", "B")
    driver.drag("B", "0401", "0301", release=False)
    assert driver.itinerary.miles == pytest.approx(12)
    driver.press_key(Qt.Key.Key_Escape)
    assert driver.itinerary.miles == pytest.approx(24)
    driver.drag("B", "0401", "C")
    assert get_waypoint_names(driver) == ["A", "C"]
    driver.trigger_action("undo")
    assert get_waypoint_names(driver) == ["A", "B"]


def test_dragging_line_adds_stop_and_right_click_removes_it(driver):
    plan_by_clicking(driver, "A", "B")
    driver.drag("0301", "0302", "0303")
    assert get_waypoint_names(driver) == ["A", "0303", "B"]
    driver.right_click("0303")
    assert get_waypoint_names(driver) == ["A", "B"]


def test_new_trip_overwrites_only_unedited_trip(driver):
    plan_by_clicking(driver, "A", "B")
    plan_by_clicking(driver, "A", "C")
    assert len(driver.document.campaign.trips) == 1
    driver.click("E", SHIFT)
    plan_by_clicking(driver, "B", "C")
    assert [len(trip.waypoints) for trip in driver.document.campaign.trips] == [3, 2]


def test_headline_shows_no_route_error(driver):
    plan_by_clicking(driver, "A", "D")
    assert driver.window.side_panel.headline.duration_label.text() == "No route"
    assert "ocean" in driver.window.side_panel.headline.error_message.label.text()
    assert driver.window.side_panel.itinerary.tree.topLevelItemCount() == 0


def test_double_click_sets_stay(driver):
    driver.click("A")
    driver.click("0301", SHIFT)
    driver.click("B")
    before = driver.itinerary.arrival
    driver.double_click("0301")
    driver.qtbot.keyClick(QApplication.activePopupWidget().findChild(QDoubleSpinBox, "stay_hours"), Qt.Key.Key_Up)
    assert driver.document.trip.waypoints[1].stay_hours == 1
    assert [entry.hours for entry in driver.itinerary.entries if entry.kind == "stay"] == [1]
    assert driver.itinerary.arrival >= before


def test_found_leg_can_be_redrawn_by_hand_and_bent(driver):
    driver.open_campaign(Campaign(build_box_map((".", 0, 0, 40, 40), ("f", 10, 10, 20, 30), A=(4, 20), B=(28, 20))))
    plan_by_clicking(driver, "A", "B")
    driver.right_click(tuple(driver.itinerary.route.path[:2].mean(0)))
    choose_from_menu(driver, "Draw this leg by hand")
    assert driver.itinerary.travel_hours == pytest.approx(14 / 2 + 10 / 1)
    driver.drag((16, 20), (16, 30), (16, 36))
    assert driver.itinerary.miles == pytest.approx(2 * 20)
    assert len(driver.document.trip.waypoints) == 2


def test_drawn_route_is_timed_as_drawn(driver):
    driver.trigger_action("draw_route")
    driver.click("A")
    driver.click("C")
    driver.click("0302")
    driver.press_key(Qt.Key.Key_Backspace)
    driver.click("E")
    driver.double_click("B")
    assert get_waypoint_names(driver) == ["A", "B"]
    assert driver.itinerary.travel_hours == pytest.approx(48 / 2)
    assert driver.workspace.tools.current == "route"


def test_imprecise_stroke_snaps_to_road(driver):
    world = build_box_map(("f", 0, 0, 40, 40), A=(4, 4), B=(28, 28))
    driver.open_campaign(Campaign(add_line(world, "road", "A", (28, 4), "B")))
    driver.trigger_action("draw_route")
    driver.drag("A", (12, 4.2), (22, 3.8), (28.2, 12), "B")
    assert (driver.itinerary.miles, driver.itinerary.travel_hours) == pytest.approx((48, 48 / (8 / 3)))
