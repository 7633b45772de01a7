import os
import signal
from dataclasses import replace

import pytest

from planner.model.campaign import Campaign
from planner.service.client import get_planning_service
from planner.ui.planning import PlanningQuery, Priority
from tests.support import service_requests as requests
from tests.support.maps import build_hex_map, build_trip

WORLD = build_hex_map("A . B . C")


@pytest.fixture
def trip_driver(driver):
    driver.open_campaign(Campaign(WORLD, trips=(build_trip(WORLD, "A", "B"),)))
    return driver


def test_window_loses_nothing_when_the_worker_is_killed(trip_driver):
    trip_driver.drag("B", "C")
    assert trip_driver.itinerary.miles == pytest.approx(24)
    os.kill(get_planning_service().call(requests.get_process_id), signal.SIGTERM)
    trip_driver.trigger_action("undo")
    assert trip_driver.itinerary.miles == pytest.approx(12)
    assert trip_driver.banner_text == ""


def test_endless_analysis_blocks_neither_dragging_nor_a_query_nor_closing(trip_driver, qtbot):
    controller = trip_driver.plan_controller
    analysis, query = PlanningQuery(controller, Priority.ANALYSIS), PlanningQuery(controller)
    analysis.submit(requests.run_until_cancelled)
    qtbot.waitUntil(lambda: analysis.progress == 0.5, timeout=60_000)
    trip_driver.drag("B", "C", release=False)
    qtbot.waitUntil(lambda: controller.summary.headline.details.startswith("24.0 mi"), timeout=60_000)
    with qtbot.waitSignal(query.finished, timeout=60_000) as finished:
        query.submit(requests.echo, "result")
    assert finished.args == ["result"]
    qtbot.waitUntil(lambda: analysis.progress == 0.5, timeout=60_000)
    trip_driver.close_window()


def test_drag_updates_the_map_and_the_headline_first_and_the_plan_when_it_pauses(trip_driver, qtbot):
    controller, plan_miles = trip_driver.plan_controller, []
    controller.summary_changed.connect(lambda: plan_miles.append(controller.plan.itinerary.miles))
    controller._refine_timer.setInterval(3_600_000)
    with qtbot.waitSignal(controller.summary_changed, timeout=60_000):
        trip_driver.drag("B", "C", release=False)
    assert trip_driver.window.side_panel.headline.details_label.text().startswith("24.0 mi")
    assert tuple(trip_driver.canvas.route.runs[0][1][-1]) == pytest.approx(WORLD.resolve_point("C"))
    assert not controller.is_up_to_date
    controller._refine_timer.start(0)
    trip_driver.wait_until_idle()
    assert plan_miles == pytest.approx([12, 24])


def test_plan_is_shown_before_the_other_goal_is_compared(driver):
    controller, events = driver.plan_controller, []
    controller.changed.connect(lambda: events.append(("changed", controller.plan.other, controller.is_comparing)))
    controller.compared.connect(
        lambda: events.append(("compared", controller.plan.other.trip.goal, controller.is_comparing))
    )
    driver.document.edit_trip("Rename", replace(driver.document.trip, name="Renamed"))
    driver.wait_until_idle()
    assert events == [("changed", None, True), ("compared", "safest", False)]
    assert driver.canvas.route is not None and len(driver.canvas.route.alternative) == 1
