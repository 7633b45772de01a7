"""Terrain ease and speed are displayed for the season of the trip's date, not for its undated default."""

from dataclasses import replace

import pytest

from planner.model.calendar import Date, SeasonStart
from planner.model.campaign import Campaign
from planner.model.terrain import Terrain
from planner.ui.editing.palette import TerrainPalette
from planner.ui.parties.editor import PartyEditor
from tests.support.maps import build_hex_map, build_trip
from tests.ui.parties.test_editor import read_speed_table

PLAINS = build_hex_map("A . B")
TUNDRA = replace(PLAINS, terrain_layer=replace(PLAINS.terrain_layer, terrains=(Terrain(biome="tundra"),)))


def open_dated_trip(driver, season):
    driver.open_campaign(Campaign(TUNDRA))
    start = next(start for start in driver.document.rules.calendar.seasons if start.season == season)
    driver.open_campaign(Campaign(TUNDRA, trips=(build_trip(TUNDRA, "A", "B", date=Date(1, start.month, start.day)),)))


def make_winter_permanent(driver):
    calendar = replace(driver.document.rules.calendar, seasons=(SeasonStart("winter", 1, 1),))
    driver.document.edit("Edit the calendar", replace(driver.document.campaign, calendar=calendar))


def wait_for_status(driver, *expected_parts):
    def check_status():
        assert all(part in driver.window.status_bar.location_label.text() for part in expected_parts), (
            driver.window.status_bar.location_label.text()
        )

    driver.qtbot.waitUntil(check_status)


@pytest.mark.parametrize(("season", "te", "speed"), [("summer", "TE1", " 0.5 mph"), ("winter", "TE3", " 2 mph")])
def test_status_bar_shows_ease_and_speed_for_the_trip_date(driver, season, te, speed):
    open_dated_trip(driver, season)
    driver.hover("0201")
    wait_for_status(driver, "tundra", te, speed)


def test_status_bar_and_map_colours_update_when_the_calendar_changes_the_season(driver):
    open_dated_trip(driver, "summer")
    driver.trigger_action("colour_by_ease")
    driver.hover("0201")
    wait_for_status(driver, "TE1")
    make_winter_permanent(driver)
    wait_for_status(driver, "TE3")
    assert driver.workspace.canvas_controller.style.choropleth.title == "Terrain ease in winter"


@pytest.mark.parametrize(("season", "expected_mph"), [("summer", "0.5"), ("winter", "2")])
def test_party_speed_table_uses_the_season_of_the_trip_date(driver, season, expected_mph):
    open_dated_trip(driver, season)
    driver.trigger_action("edit_parties")
    assert read_speed_table(driver.window.findChild(PartyEditor))["Tundra"][0] == expected_mph


def test_terrain_tooltip_updates_when_the_calendar_changes_the_season(driver):
    open_dated_trip(driver, "summer")
    palette = driver.select_tool("terrain").findChild(TerrainPalette)
    assert "TE1 in summer" in palette.get_list_item(Terrain(biome="tundra")).toolTip()
    make_winter_permanent(driver)
    assert "TE3 in winter" in palette.get_list_item(Terrain(biome="tundra")).toolTip()
