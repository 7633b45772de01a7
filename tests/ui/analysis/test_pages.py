"""The default party walks plains at 2 mph."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QFileDialog, QTableView

from planner.bundled import SAMPLES_DIRECTORY
from planner.io.campaign_file import load_campaign
from planner.model.campaign import Campaign
from planner.model.party import DEFAULT_PARTY, Member, Party
from planner.model.schedule import ScheduleOptions
from planner.model.wilderness import WildernessOptions
from planner.ui.analysis import alternatives
from planner.ui.analysis.specs import ANALYSES
from tests.support.maps import build_hex_map, build_trip
from tests.support.service_requests import run_until_cancelled

WORLD = build_hex_map(
    """
    . A ! ! ! B .
     . # # # # . .
    . . # # # . .
     . . C . . . .
    """
)
RUNNERS = Party("Runners", (Member("Hound", spd=12),))


@pytest.fixture
def open_analysis(driver):
    """Return a function that opens an analysis page by its button."""
    driver.open_campaign(Campaign(WORLD, parties=(DEFAULT_PARTY, RUNNERS), trips=(build_trip(WORLD, "A", "B"),)))
    driver.select_tool("what_if")

    def open_page(name):
        driver.click_button(driver.panel.analysis_buttons.buttons[f"what_if_{name}"])
        return wait_for_result(driver)

    return open_page


def wait_for_result(driver):
    driver.qtbot.waitUntil(lambda: not driver.panel.query.is_pending, timeout=60_000)
    driver.wait_until_idle()
    driver.canvas.repaint()
    return driver.panel


def click_row(driver, view, row, column=0):
    centre = view.visualRect(view.model().index(row, column)).center()
    driver.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=centre)


def test_route_is_adopted_from_map_list_or_plot_without_recomputing(driver, open_analysis):
    page = open_analysis("options")
    result = page.result
    options = result.alternatives
    assert (len(options), driver.itinerary.miles) == (2, 24)
    driver.click(tuple(options[1].itinerary.route.path[len(options[1].itinerary.route.path) // 2]))
    assert driver.itinerary.miles == options[1].itinerary.miles > 24
    click_row(driver, page.table, 0)
    assert driver.itinerary.miles == 24
    driver.qtbot.mouseClick(page.plot, Qt.MouseButton.LeftButton, pos=QPointF(*page.plot.marker_positions[1]).toPoint())
    assert driver.itinerary.miles > 24 and wait_for_result(driver).result is result


def test_time_limit_of_an_adopted_route_ends_when_a_waypoint_moves(driver):
    trip = build_trip(WORLD, "A", "B", goal="safest", schedule=ScheduleOptions(max_elapsed_hours=30))
    driver.open_campaign(Campaign(WORLD, trips=(trip,)))
    assert driver.itinerary.miles == 24
    driver.drag("B", "0701")
    assert driver.itinerary.trip.schedule.max_elapsed_hours is None and driver.itinerary.miles > 30


def test_trip_route_is_shown_while_a_waypoint_is_dragged(driver, open_analysis):
    open_analysis("options")
    assert driver.canvas.route is None
    driver.drag("B", "C", release=False)
    assert driver.canvas.route.waypoints[-1] == WORLD.resolve_point("C")


def test_best_pace_is_adopted_by_a_click(driver, open_analysis):
    page = open_analysis("paces")
    click_row(driver, page.table, 0)
    assert (driver.window.trip_bar.pace.currentText(), driver.itinerary.trip.pace) == ("Best", "best")
    assert page.headline.text() == f"At best {driver.window.side_panel.headline.duration_label.text()}"


def test_deadline_result_updates_with_its_controls(driver, open_analysis):
    page = open_analysis("deadline")
    assert page.headline.text() == "Yes, with 8 h to spare"
    driver.qtbot.keyClick(page.deadline.day, Qt.Key.Key_Down)
    assert wait_for_result(driver).headline.text().startswith("Yes, at a cost of")
    click_row(driver, page.table, 1)
    assert driver.itinerary.arrival <= 20 + 1e-6


def test_later_departure_is_adopted_by_a_click_when_the_trip_has_weather(driver, open_analysis):
    assert not open_analysis("deadline").departure_table.isVisible()
    trip = build_trip(WORLD, "A", "B", wilderness=WildernessOptions(weather=True))
    driver.panel.document.edit_trip("Use weather", trip)
    page = wait_for_result(driver)
    expected_arrival = page.result.departures[2].arrival
    click_row(driver, page.departure_table, 2)
    assert (driver.itinerary.trip.depart_day, driver.itinerary.arrival) == (3, expected_arrival)


def test_isochrones_start_at_a_click_and_show_the_arrival_under_the_pointer(driver, open_analysis):
    page = open_analysis("reach")
    assert driver.canvas.route is None
    driver.click("C")
    assert "From C," in wait_for_result(driver).remarks.text()
    driver.hover("0504")
    driver.qtbot.waitUntil(lambda: page.probe_result is not None)
    assert page.probe_result.arrival == pytest.approx(8 + 12 / 2)
    driver.trigger_action("route")
    assert driver.canvas.route.runs


def test_pursuit_slider_moves_both_parties(driver, open_analysis):
    page = open_analysis("pursuit")
    driver.qtbot.keyClick(page.departure.time, Qt.Key.Key_Down)
    driver.qtbot.keyClick(page.departure.time, Qt.Key.Key_Down)
    assert wait_for_result(driver).headline.text() == "Caught on day 1, 14:00"
    driver.qtbot.keyClick(page.slider, Qt.Key.Key_Left)
    assert page.time_label.text() == "Day 1, 13:00: 1.0 mi apart"
    driver.click("B")
    assert wait_for_result(driver).result.pursuers.get_point(0) == WORLD.resolve_point("B")


def test_time_matrix_toggles_places_exports_and_plans_a_trip(driver, open_analysis, tmp_path, monkeypatch):
    page = open_analysis("times")
    driver.click_button(page.clear_button)
    driver.click("A")
    driver.click("C")
    driver.click("B")
    driver.click("C")
    assert wait_for_result(driver).table.item(1, 0).text() == "1d 4h"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "times.csv"), ""))
    driver.click_button(page.export_button)
    assert "B,1 day 4 h," in (tmp_path / "times.csv").read_text(encoding="utf-8-sig").splitlines()
    click_row(driver, page.table, 1)
    driver.click_button(page.plan_button)
    assert driver.itinerary.hexes[0] == "0601"


def test_slow_analysis_shows_progress_yields_to_planning_and_can_be_cancelled(driver, open_analysis, monkeypatch):
    page = open_analysis("options")
    monkeypatch.setattr(alternatives, "find_alternatives", run_until_cancelled)
    driver.click_button(driver.window.trip_bar.goal_buttons["safest"])
    driver.drag("B", "C")
    driver.qtbot.waitUntil(
        lambda: driver.plan_controller.is_up_to_date and page.progress.value() == 50 and page.cancel_button.isVisible()
    )
    driver.click_button(page.cancel_button)
    driver.wait_until_idle()
    assert (page.cancel_button.text(), page.result) == ("Work it out", None)


def test_every_page_shows_instructions_without_a_trip(driver, open_analysis):
    driver.open_campaign(Campaign(build_hex_map(". . .")))
    driver.trigger_action("what_if")
    for spec in ANALYSES[:-1]:
        assert "lick" in open_analysis(spec.name).error_message.label.text()


def test_no_page_clips_its_table_in_a_small_window(driver):
    driver.open_campaign(load_campaign(SAMPLES_DIRECTORY / "aldermarch.overland"))
    driver.select_tool("what_if")
    for spec in ANALYSES:
        driver.click_button(driver.panel.analysis_buttons.buttons[spec.tool_name])
        page = wait_for_result(driver)
        assert page.report and page.width() <= page.parentWidget().width()
        for table in filter(QTableView.isVisible, page.findChildren(QTableView)):
            assert table.horizontalHeader().length() <= table.viewport().width()
