import re
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QInputDialog, QLabel

from planner.model.campaign import Campaign
from tests.support.maps import add_line, build_hex_map, build_trip

LEFT = Qt.MouseButton.LeftButton
DANGEROUS = build_hex_map("""
    A ! ! ! B
     . . . . .
""")


def open_trip(driver, world, *locations, **fields):
    driver.open_campaign(Campaign(world, trips=(build_trip(world, *locations, **fields),)))
    return driver.window.trip_bar, driver.window.side_panel


def get_row_index(tree, *rows):
    item = tree.invisibleRootItem()
    for row in rows:
        item = item.child(row)
    return tree.indexFromItem(item)


def click_tab(driver, title):
    panel = driver.window.side_panel.itinerary
    index = [panel.tab_bar.tabText(index) for index in range(panel.tab_bar.count())].index(title)
    driver.qtbot.mouseClick(panel.tab_bar, LEFT, pos=panel.tab_bar.tabRect(index).center())
    return panel.tree


def click_check_box(driver, check_box):
    driver.qtbot.mouseClick(check_box, LEFT, pos=QPoint(8, check_box.height() // 2))


def click_row(driver, tree, index):
    tree.scrollTo(index)
    driver.qtbot.mouseClick(tree.viewport(), LEFT, pos=tree.visualRect(index).center())


def test_window_opens_on_sample_with_planned_trip(driver):
    assert driver.window.windowTitle().endswith("Overland Planner")
    assert driver.itinerary.miles > 0
    assert driver.plan_controller.plan.other is not None
    assert driver.workspace.tools.hint_label.text().startswith("Click")
    assert not driver.document.is_modified


def test_goal_buttons_and_comparison_switch_routes(driver):
    bar, side = open_trip(driver, DANGEROUS, "A", "B")
    assert side.headline.alternative_offer.label.text().startswith("Safest route: 3 h")
    driver.click_button(bar.goal_buttons["safest"])
    assert driver.itinerary.miles == pytest.approx(30)
    driver.click_button(side.headline.alternative_offer.button)
    assert driver.itinerary.miles == pytest.approx(24)
    assert bar.goal_buttons["fastest"].isChecked() and not bar.goal_buttons["safest"].isChecked()


def test_each_setting_triggers_replanning(driver):
    bar, _ = open_trip(driver, build_hex_map("A . B"), "A", "B")
    driver.select_option(bar.pace, "Hurried")
    assert driver.itinerary.travel_hours < 6
    driver.select_option(bar.rules, "Wyrlde")
    assert (driver.document.campaign.rules, bar.pace.currentText()) == ("wyrlde", "Normal")
    assert "hurried" in driver.banner_text
    driver.select_option(bar.rules, "Legends")
    for _ in range(4):
        driver.qtbot.keyClick(bar.hours, Qt.Key.Key_Down)
    driver.qtbot.keyClick(bar.departure.day, Qt.Key.Key_Up)
    driver.qtbot.keyClick(bar.departure.time, Qt.Key.Key_Up)
    assert driver.itinerary.arrival == pytest.approx(48 + 9 + 2)  # four hours on day 2 and two on day 3, from 09:00
    driver.select_option(bar.season, "in winter")
    assert driver.itinerary.trip.conditions.season == "winter"


def test_allowing_ship_crosses_sea(driver):
    open_trip(driver, build_hex_map("A ~ ~ B", A={"port": True}, B={"port": True}), "A", "B")
    assert driver.plan_controller.error_message
    driver.click_button(driver.window.options_bar.transports_button)
    driver.qtbot.keyClick(QApplication.activePopupWidget().findChild(QCheckBox, "ship"), Qt.Key.Key_Space)
    assert {hour.mode.transport for hour in driver.itinerary.hours} == {"ship"}


def test_keep_to_roads_takes_longer_road(driver):
    world = build_hex_map("A . B\n . . .\n. . .\n . . .")
    open_trip(driver, add_line(world, "road", "A", "0102", "0203", "0202", "B"), "A", "B")
    assert driver.itinerary.miles == pytest.approx(12)
    click_check_box(driver, driver.window.options_bar.keep_to_roads)
    assert driver.itinerary.miles > 12


def test_lodging_ends_day_in_town(driver):
    open_trip(driver, build_hex_map("A . C . B", C={"kind": "town"}), "A", "B")
    assert driver.itinerary.nights[0].total_miles == pytest.approx(16)
    click_check_box(driver, driver.window.options_bar.lodging)
    assert driver.itinerary.nights[0].total_miles == pytest.approx(12)


def test_encounter_frequency_and_check_interval(driver):
    open_trip(driver, build_hex_map("A . B"), "A", "B")
    bar, usual_hazard = driver.window.options_bar, driver.itinerary.hazard
    driver.select_option(bar.frequency, "Half as many")
    assert driver.itinerary.hazard == pytest.approx(usual_hazard / 2)
    driver.select_option(bar.check_interval, "every 4 h watch")
    assert [check.clock for check in driver.itinerary.encounter_checks] == pytest.approx([12, 14])
    assert driver.itinerary.hazard == pytest.approx(usual_hazard / 2)


def test_directions_expand_into_days_and_hours(driver):
    _, side = open_trip(driver, build_hex_map("A . . C . B", C={"kind": "town"}), "A", "B")
    tree = side.itinerary.tree
    steps = [tree.format_row(get_row_index(tree, row)) for row in range(tree.topLevelItemCount())]
    assert [(step.title, step.distance) for step in steps] == [
        ("Walk east through plains to C", "18.0 mi"),
        ("Walk east through plains to B", "12.0 mi"),
    ]
    click_row(driver, tree, get_row_index(tree, 0))
    assert [tree.format_row(get_row_index(tree, 0, day)).distance for day in range(2)] == ["16.0 mi", "2.0 mi"]
    click_row(driver, tree, get_row_index(tree, 0, 1))
    assert tree.format_row(get_row_index(tree, 0, 1, 0))[:3] == ("08:00–09:00", "To C", "2.0 mi")


def test_parts_of_days_add_up_to_their_step(driver):
    _, side = open_trip(driver, build_hex_map("A . . . . . B"), "A", "0301", "B", hours=5)
    rows = side.itinerary.tree.rows
    first_step, second_step = ([rows.format_row(day) for day in rows.list_days(index)] for index in range(2))
    assert [(row.title, row.distance) for row in first_step] == [
        ("Day 1: camp at hex 0301", "10.0 mi"),
        ("Part of day 2: to the end of step 1", "2.0 mi"),
    ]
    assert second_step[0].title.startswith("Rest of day 2: camp")
    assert second_step[0].details.startswith("09:00–13:00")
    assert [row.distance for row in second_step] == ["8.0 mi", "10.0 mi", "6.0 mi"]


def test_key_lists_route_marks(driver):
    open_trip(driver, DANGEROUS, "A", "0301", "B")
    names = [entry.name for entry in driver.window.map_key.list_route_entries()]
    assert names[:1] + names[-4:] == ["Your route", "End of step 1", "Overnight", "Hex number", "Each hour"]
    open_trip(driver, DANGEROUS, "A", "B")
    assert driver.window.map_key.list_route_entries()[1].name == "Safest route"


def test_key_lists_map_symbols(driver):
    open_trip(driver, DANGEROUS, "A", "B")
    assert [entry.name for entry in driver.window.map_key.list_symbol_entries()][:2] == ["6 mi across", "Dangerous"]


def test_weather_is_switched_on_under_more_options(driver):
    open_trip(driver, build_hex_map("A . B"), "A", "B")
    driver.click_button(driver.window.options_bar.more_button)
    click_check_box(driver, QApplication.activePopupWidget().findChild(QCheckBox, "weather"))
    assert driver.itinerary.trip.wilderness.weather
    assert driver.document.campaign.weather.seed > 0


def test_new_trip_inherits_play_state(driver):
    open_trip(driver, build_hex_map("A . . . . . B"), "A", "B")
    for action in ("table", "next_hour", "next_hour", "next_hour"):
        driver.trigger_action(action)
        driver.wait_until_idle()
    state = driver.document.trip.play.state
    driver.trigger_action("new_trip")
    trip = driver.document.trip
    assert (trip.play, trip.departure) == (None, pytest.approx(state.clock))
    assert [waypoint.point for waypoint in trip.waypoints] == [driver.document.map.snap(state.point)]


def test_days_expand_into_hours_with_their_calculation(driver):
    _, side = open_trip(driver, build_hex_map("A . f B"), "A", "B")
    tree = click_tab(driver, "Hour by hour")
    assert [tree.headerItem().text(column) for column in (1, 2)] == ["Distance", "So far"]
    assert tree.format_row(get_row_index(tree, 0)).distance == "12.5 mi"  # 9 miles of plains, then 3½ hours of forest
    for rows in ((0,), (1,), (1, 0)):
        click_row(driver, tree, get_row_index(tree, *rows))
    row = tree.format_row(get_row_index(tree, 1, 0))
    assert row[:4] == ("08:00–09:00", "Within hex 0301", "1.0 mi", "13.5 mi")
    assert re.fullmatch(r"forest · 1 mph · \d+% chance of an encounter", " ".join(row.details.split()))
    details = side.itinerary.details.toPlainText()
    assert all(text in details for text in ("SPD 8 × 1/8 (TE2", "TE is terrain ease", "The Boonies are"))


def test_long_row_wraps_instead_of_being_clipped(driver):
    world = build_hex_map("A B")
    long_name = "The Most Ancient and Free City of the Seven Bridges over the Water " * 2
    heights = []
    for places in (world.places, (world.places[0], replace(world.places[1], name=long_name))):
        _, side = open_trip(driver, replace(world, places=places), "0101", "0201")
        heights.append(side.itinerary.tree.visualRect(get_row_index(side.itinerary.tree, 0)).height())
    assert heights[1] >= heights[0] + 2 * side.fontMetrics().height()


def test_summary_explains_pace(driver):
    _, side = open_trip(driver, build_hex_map("A . B"), "A", "B", pace="hurried")
    click_tab(driver, "Summary")
    assert "Hurried pace: Twice the slowest traveller's speed" in side.itinerary.details.toPlainText()


def test_kilometres_apply_to_distances_and_speeds(driver):
    _, side = open_trip(driver, build_hex_map("A B"), "A", "B")
    driver.trigger_action("km")
    driver.wait_until_idle()
    tree = click_tab(driver, "Hour by hour")
    assert side.headline.details_label.text().startswith("9.7 km")
    assert "3.22\N{NO-BREAK SPACE}km/h" in tree.format_row(get_row_index(tree, 0, 0)).details


def test_row_and_route_section_highlight_each_other(driver):
    _, side = open_trip(driver, build_hex_map("A . B"), "A", "B")
    tree, (x, y) = click_tab(driver, "Hour by hour"), driver.document.map.resolve_point("A")
    click_row(driver, tree, get_row_index(tree, 0, 3))
    assert driver.canvas.route.highlight[0] == pytest.approx((x + 1, y))
    driver.hover((x + 1.5, y))
    assert tree.hovered_index == 4
    click_tab(driver, "Summary")
    chart = side.itinerary.profile_chart
    driver.qtbot.mouseClick(chart, LEFT, pos=QPoint(chart.width() - 20, 8))
    assert tree.currentIndex() == get_row_index(tree, 0, 5)


def test_status_bar_describes_hovered_hex(driver):
    open_trip(driver, build_hex_map("A f"))
    driver.hover("0201")
    expected_fields = "0201", "forest", "TE2", "Boonies", "1 mph"
    driver.qtbot.waitUntil(
        lambda: all(field in driver.window.status_bar.location_label.text() for field in expected_fields)
    )


def test_trips_are_duplicated_reversed_renamed_and_deleted(driver, monkeypatch):
    _, side = open_trip(driver, DANGEROUS, "A", "B")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("Home again", True))
    for action in ("duplicate_trip", "reverse_trip", "rename_trip"):
        driver.trigger_action(action)
    assert driver.itinerary.hexes[0] == "0501"
    assert side.trip_selector.combo_box.currentText() == "Home again"
    driver.select_option(side.trip_selector.combo_box, "A → B")
    driver.trigger_action("delete_trip")
    assert [trip.name for trip in driver.document.campaign.trips] == ["Home again"]


def test_markup_in_name_stays_text(driver):
    name = "<img src=x><b>Inn</b>"
    world = replace(DANGEROUS, places=tuple(replace(place, name=name + place.name) for place in DANGEROUS.places))
    _, side = open_trip(driver, world, "0101", "0501")
    driver.hover("0101")
    driver.workspace.banner.show_message(name)
    assert side.trip_selector.combo_box.currentText().startswith(name)
    matching_labels = [label for label in driver.window.findChildren(QLabel) if name in label.text()]
    assert matching_labels and all(label.textFormat() == Qt.TextFormat.PlainText for label in matching_labels)


def test_icons_are_recoloured_on_theme_change(driver):
    def get_max_icon_lightness():
        image = driver.workspace.actions["route"].icon().pixmap(22).toImage()
        pixels = (image.pixelColor(x, y) for x in range(22) for y in range(22))
        return max(colour.lightness() for colour in pixels if colour.alpha() > 200)

    driver.trigger_action("dark")
    assert get_max_icon_lightness() > 180
    driver.trigger_action("light")
    assert get_max_icon_lightness() < 80


def test_avoid_button_selects_drawing_tool_when_nothing_is_avoided(driver):
    open_trip(driver, build_hex_map("A . B"), "A", "B")
    driver.click_button(driver.window.options_bar.avoid_box.list_button)
    assert driver.workspace.tools.current == "avoid_area"


def test_marking_tool_is_on_rail_only_while_relevant(driver):
    open_trip(driver, build_hex_map("A . B"), "A", "B")
    tools, action = driver.workspace.tools, driver.workspace.actions["mark_route"]
    assert action not in tools.actions()
    driver.trigger_action("mark_route")
    assert action in tools.actions()
