import pytest

from planner.model.campaign import Campaign
from tests.support.maps import build_hex_map, build_trip
from tests.support.play_panel import click_check_box

WORLD = build_hex_map("A . . . . . . B")  # 42 miles at 16 a day


def open_forecast(driver, world=WORLD):
    driver.open_campaign(Campaign(world, trips=(build_trip(world, "A", "B"),)))
    driver.select_tool("what_if")
    driver.click_button(driver.panel.analysis_buttons.buttons["what_if_forecast"])
    driver.wait_until_idle()
    return driver.panel


def test_histogram_accounts_for_every_run(driver):
    page = open_forecast(driver)
    assert page.headline.text().startswith("Half of such trips arrive by")
    assert page.histogram.isVisible()
    assert page.histogram.bins[0].label == "Day 3"
    assert sum(fraction for _, fraction in page.histogram.bins) == pytest.approx(1)
    assert not page.histogram.grab().isNull()


def test_switches_choose_what_is_rolled_without_editing_the_trip(driver):
    page = open_forecast(driver)
    for box in (page.weather_box, page.navigation_box, page.deadline_box, page.stock_box):
        click_check_box(driver, box)
    assert page.headline.text() == "Every such trip arrives on day 3, 13:00"
    assert page.remarks.text().startswith("0% run out of food; 0% run out of water; 100% make the deadline.")
    driver.replace_text(page.deadline.day, "2\r")
    driver.wait_until_idle()
    assert "; 0% make the deadline." in page.remarks.text()
    assert not (page.histogram.isVisible() or driver.document.is_modified)


def test_alternatives_are_tabulated_within_the_panel(driver):
    page = open_forecast(driver, build_hex_map("A ! ! B\n . . . ."))
    for box in (page.weather_box, page.navigation_box, page.deadline_box, page.alternatives_box):
        click_check_box(driver, box)
    assert len(page.routes.rows) > 1
    assert page.routes.rows[0].cells == ("The plan", "day 2", "day 2", "0%", "100%")
    assert page.routes.horizontalHeader().length() <= page.routes.viewport().width()
