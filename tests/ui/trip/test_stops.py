import re
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from planner.model.campaign import Campaign
from planner.model.features import Place
from planner.ui.described_items import DESCRIPTION_ROLE
from tests.support.maps import build_box_map, build_hex_map, build_trip

LEFT = Qt.MouseButton.LeftButton
TOWNS = build_box_map((".", 0, 0, 100, 40), Ashford=(10, 10), Bramley=(90, 10), Corve=(50, 30))
DUPLICATE_NAME_MAP = replace(
    TOWNS, places=(*TOWNS.places, Place("Newton", (10, 22), "town"), Place("Newton", (85, 10), "village"))
)


def open_stops(driver, world, *locations, **fields):
    driver.open_campaign(Campaign(world, trips=(build_trip(world, *locations, **fields),)))
    return driver.window.side_panel.stop_list


def type_text(driver, box, text):
    driver.qtbot.mouseClick(box, LEFT)
    driver.qtbot.keyClicks(box, text)


def click_result(driver, view, row):
    driver.qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(row, 0)).center())


def choose_place(driver, box, text):
    type_text(driver, box, text)
    click_result(driver, box.popup, 0)


def get_points(driver):
    return [waypoint.point for waypoint in driver.document.trip.waypoints]


@pytest.mark.parametrize("row_order", [(0, 1), (1, 0)])
def test_from_and_to_are_completed_in_either_order(driver, row_order):
    stops = open_stops(driver, TOWNS)
    for row in row_order:
        choose_place(driver, stops.rows[row].box, ("ash", "BRAM")[row])
    assert driver.itinerary.miles == pytest.approx(80)
    assert [(row.role_label.text(), row.box.text()) for row in stops.rows] == [("From", "Ashford"), ("To", "Bramley")]


def test_stop_is_added_and_removed_and_ends_are_swapped(driver):
    stops = open_stops(driver, TOWNS, "Ashford", "Bramley")
    driver.click_button(stops.add_button)
    choose_place(driver, stops.rows[1].box, "cor")
    assert get_points(driver) == [(10, 10), (50, 30), (90, 10)]
    driver.click_button(stops.rows[1].remove_button)
    driver.click_button(stops.swap_button)
    assert [row.box.text() for row in stops.rows] == ["Bramley", "Ashford"]


def test_duplicate_names_are_listed_with_their_locations(driver):
    box = open_stops(driver, DUPLICATE_NAME_MAP, "Ashford", "Corve").rows[1].box
    type_text(driver, box, "newton")
    driver.qtbot.keyClick(box.popup, Qt.Key.Key_Return)
    assert get_points(driver)[1] == (50, 30)
    descriptions = [box.popup.model().index(row, 0).data(DESCRIPTION_ROLE) for row in range(2)]
    assert descriptions == ["town, 12 mi S of Ashford", "village, 5 mi W of Bramley"]
    click_result(driver, box.popup, 1)
    assert get_points(driver)[1] == (85, 10)


def test_unknown_name_is_reported_and_changes_nothing(driver):
    box = open_stops(driver, TOWNS, "Ashford", "Corve").rows[1].box
    type_text(driver, box, "Zzyzx")
    assert "Nothing on the map is called “Zzyzx”" in box.popup.model().index(0, 0).data()
    click_result(driver, box.popup, 0)
    driver.qtbot.keyClick(box, Qt.Key.Key_Escape)
    assert (box.text(), driver.document.is_modified) == ("Corve", False)


def test_hex_label_is_accepted_with_return(driver):
    box = open_stops(driver, build_hex_map("A B . ."), "A", "B").rows[1].box
    type_text(driver, box, "0401")
    driver.qtbot.keyClick(box.popup, Qt.Key.Key_Return)
    assert driver.itinerary.hexes[-1] == "0401"


def test_tab_accepts_the_first_match_and_ctrl_z_undoes_the_trip_edit(driver):
    box = open_stops(driver, DUPLICATE_NAME_MAP, "Corve", "Bramley").rows[0].box
    driver.window.activateWindow()
    driver.qtbot.waitUntil(driver.window.isActiveWindow)
    type_text(driver, box, "a")
    driver.qtbot.keyClick(box.popup, Qt.Key.Key_Tab)
    assert box.text() == "Ashford"
    driver.qtbot.mouseClick(box, LEFT)
    driver.qtbot.keyClick(box, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert box.text() == "Corve"


def test_typed_destination_completes_a_clicked_origin_as_a_new_trip(driver):
    stops = open_stops(driver, TOWNS, "Ashford", "Bramley")
    driver.click("Corve")
    choose_place(driver, stops.rows[1].box, "ash")
    assert get_points(driver) == [(50, 30), (10, 10)]
    assert len(driver.document.campaign.trips) == 2


@pytest.mark.parametrize(
    ("button_name", "expected_names"),
    [
        ("origin_button", ["Corve", "Bramley"]),
        ("stop_button", ["Ashford", "Corve", "Bramley"]),
        ("destination_button", ["Ashford", "Corve"]),
    ],
)
def test_search_result_becomes_a_waypoint(driver, button_name, expected_names):
    stops = open_stops(driver, TOWNS, "Ashford", "Bramley")
    driver.select_tool("find")
    popup = QApplication.activePopupWidget()
    click_result(driver, popup.list, 2)
    driver.click_button(getattr(popup, button_name))
    assert [row.box.text() for row in stops.rows] == expected_names


@pytest.mark.parametrize(
    ("places", "expected_names"),
    [({}, ["Start", "Destination"]), ({"Ashford": (10, 10)}, ["10 mi S of Ashford", "30 mi E of Ashford"])],
)
@pytest.mark.parametrize("barrier", [".", "~"])
def test_unnamed_points_are_never_shown_as_coordinates(driver, places, expected_names, barrier):
    world = build_box_map((".", 0, 0, 50, 30), (barrier, 20, 0, 30, 30), **places)
    stops = open_stops(driver, world, (10, 20), (40, 10))
    driver.hover((15, 15))
    driver.qtbot.waitUntil(lambda: bool(driver.window.status_bar.location_label.text()))
    assert [row.box.text() for row in stops.rows] == expected_names
    texts = [widget.text() for widget_type in (QLabel, QLineEdit) for widget in driver.window.findChildren(widget_type)]
    texts.append(driver.window.side_panel.trip_selector.combo_box.currentText())
    assert not [text for text in texts if re.search(r"\d\.\d+,\d", text)]


def test_avoided_place_is_added_and_removed(driver):
    open_stops(driver, build_hex_map("A C B\n . . ."), "A", "B")
    avoid_box = driver.window.options_bar.avoid_box
    choose_place(driver, avoid_box.box, "c")
    assert driver.itinerary.hexes == ["0101", "0102", "0202", "0301"]
    assert (avoid_box.box.text(), avoid_box.list_button.text()) == ("", "C")
    avoid_box.menu.popup(avoid_box.pos())
    driver.qtbot.mouseClick(
        avoid_box.menu, LEFT, pos=avoid_box.menu.actionGeometry(avoid_box.menu.actions()[0]).center()
    )
    assert driver.itinerary.hexes == ["0101", "0201", "0301"]


def test_drawn_area_is_avoided(driver):
    open_stops(driver, TOWNS, (10, 20), (90, 20))
    driver.trigger_action("avoid_area")
    driver.drag((40, 10), (60, 10), (60, 30), (40, 30))
    assert driver.itinerary.miles == pytest.approx(20 + 2 * (30**2 + 10**2) ** 0.5, rel=0.01)
    assert driver.workspace.tools.current == "route"
