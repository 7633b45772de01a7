import pytest

from planner.analysis.suggestions import get_useful_alternative
from planner.model.avoidance import Avoidance
from planner.model.campaign import Campaign
from planner.model.schedule import ScheduleOptions
from planner.model.trip import Trip
from planner.planning.trip_planner import Plan
from tests.support.maps import build_box_map, build_hex_map, build_trip, plan_itinerary

STRAIT = build_hex_map("A ~ ~ B", A={"port": True}, B={"port": True})
CORRIDOR = build_hex_map("A C B")
LAKE = build_hex_map("A ~ B\n . . .")


def open_headline(driver, world, trip, rules="legends"):
    driver.open_campaign(Campaign(world, rules, trips=(trip,)))
    return driver.window.side_panel.headline


def open_plain(driver, miles, rules="legends", **fields):
    world = build_box_map((".", 0, 0, miles + 2, 4), A=(1, 2), B=(miles + 1, 2))
    return open_headline(driver, world, build_trip(world, "A", "B", **fields), rules)


@pytest.mark.parametrize(
    ("world", "trip", "expected_label"),
    [
        (STRAIT, build_trip(STRAIT, "A", "B"), "Allow travel by ship"),
        (LAKE, build_trip(LAKE, "A", "B", drawn=True), "Find the way instead"),
        (CORRIDOR, build_trip(CORRIDOR, "A", "B", hours=23), "Use the usual hours"),
        (
            CORRIDOR,
            build_trip(CORRIDOR, "A", "B", avoid=(Avoidance("C", CORRIDOR.resolve_point("C")),)),
            "Stop avoiding places",
        ),
    ],
)
def test_remedy_button_produces_route(driver, world, trip, expected_label):
    headline = open_headline(driver, world, trip)
    assert headline.error_message.isVisible()
    assert [button.text() for button in headline.remedy_buttons] == [expected_label]
    driver.click_button(headline.remedy_buttons[0])
    assert driver.itinerary.miles > 0
    assert not headline.error_message.isVisible()


def test_error_with_no_remedy_in_settings_offers_to_change_stop(driver):
    world = build_hex_map("A # B")
    headline = open_headline(driver, world, build_trip(world, "A", "B"))
    assert not headline.remedy_buttons
    driver.click_button(headline.move_stop_button)
    assert driver.window.side_panel.stop_list.rows[-1].box.selectedText() == "B"


def test_push_on_offer_removes_last_camp(driver):
    headline = open_plain(driver, 17)  # 16 miles in the day's 8 hours, and then half an hour
    assert headline.push_offer.label.text().startswith("Push on 30 min instead of camping, to arrive day 1, 16:30.")
    driver.click_button(headline.push_offer.button)
    assert driver.itinerary.arrival == pytest.approx(16.5)
    assert headline.push_offer.isHidden()


def test_hurried_pace_that_arrives_later_offers_best_pace(driver):
    headline = open_plain(driver, 160)
    normal_arrival = driver.itinerary.arrival
    assert headline.pace_offer.isHidden()
    driver.select_option(driver.window.trip_bar.pace, "Hurried")
    assert driver.itinerary.arrival > normal_arrival
    assert "later than Normal" in headline.pace_offer.label.text()
    driver.click_button(headline.pace_offer.button)
    assert driver.itinerary.arrival <= normal_arrival


@pytest.mark.parametrize(("rules", "pace"), [("legends", "hurried"), ("dnd2014", "slow")])
def test_pace_offer_is_hidden_when_pace_has_expected_effect(driver, rules, pace):
    assert open_plain(driver, 6, rules, pace=pace).pace_offer.isHidden()


def test_route_that_is_both_fastest_and_safest_has_no_alternative(driver):
    assert open_plain(driver, 6).alternative_offer.isHidden()


@pytest.mark.parametrize(("hours_saved", "is_offered"), [(0, False), (1, True)])
def test_fastest_route_that_saves_no_time_is_not_offered(hours_saved, is_offered):
    safest = plan_itinerary(CORRIDOR, "A", "B", goal="safest", depart_minute=9 * 60)
    fastest = plan_itinerary(CORRIDOR, "A", "B", depart_minute=(9 - hours_saved) * 60)
    assert (get_useful_alternative(Plan(safest, fastest)) is fastest) == is_offered


def test_long_trip_shows_expected_encounter_count(driver):
    headline = open_plain(driver, 320)
    assert headline.risk_label.text() == f"About {round(driver.itinerary.expected_encounters)} encounters expected"
    assert open_plain(driver, 2).risk_label.text().endswith("% chance of an encounter")


def test_time_limit_is_shown_and_can_be_dropped(driver):
    headline = open_plain(driver, 6, goal="safest", schedule=ScheduleOptions(max_elapsed_hours=26))
    assert headline.time_limit_offer.label.text() == "The safest route that arrives within 1 day 2 h"
    driver.click_button(headline.time_limit_offer.button)
    assert driver.itinerary.trip.schedule.max_elapsed_hours is None
    assert headline.time_limit_offer.isHidden()


def test_empty_trip_has_no_offers(driver):
    headline = open_headline(driver, CORRIDOR, Trip())
    assert headline.duration_label.text() == "Where from?"
    assert not any(offer.isVisible() for offer in (headline.push_offer, headline.alternative_offer))
