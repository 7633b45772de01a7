"""An edit that would make the saved campaign unreadable is rejected."""

import re
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from planner.io.campaign_file import load_campaign, save_campaign
from planner.model.campaign import Campaign
from planner.model.encounter_tables import EncounterTable, Outcome
from planner.model.features import Place
from planner.model.trip import Trip, Waypoint
from planner.ui.document import Document
from tests.support.maps import build_hex_map

WORLD = build_hex_map("A . B")
WAYPOINT = Waypoint(WORLD.resolve_point("A"))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"trips": (Trip((WAYPOINT,) * 1001),)}, "Waypoints: 1,001 are past the limit of 1,000"),
        ({"trips": (Trip(), Trip(depart_day=100_001))}, "Depart day: it must be at most 100,000"),
        ({"trips": (Trip((replace(WAYPOINT, stay_days=3651),)),)}, "Stay days: it must be at most 3,650"),
        ({"custom_tables": (EncounterTable("Wilds", (Outcome("x" * 10_001),)),)}, "limit of 10,000 characters"),
        ({"map": replace(WORLD, places=(Place("Far", (2e9, 0)),))}, "Point: .*at most 1,000,000,000"),
    ],
)
def test_edit_past_a_limit_is_rejected(qtbot, changes, expected):
    document = Document(campaign := Campaign(WORLD))
    with qtbot.waitSignal(document.edit_rejected) as rejection:
        document.edit("Edit", replace(campaign, **changes))
    assert re.search(expected, rejection.args[0])
    assert document.campaign is campaign and not document.is_modified


def test_trip_at_the_limit_is_accepted_and_reopens(qapp, tmp_path):
    document = Document(Campaign(WORLD))
    document.edit_trip("Add stops", Trip((WAYPOINT,) * 1000))
    save_campaign(document.campaign, tmp_path / "long.overland")
    assert len(load_campaign(tmp_path / "long.overland").trips[0].waypoints) == 1000


def test_click_that_adds_stop_1001_shows_the_limit(driver):
    driver.open_campaign(Campaign(WORLD, trips=(Trip((WAYPOINT,) * 1000),)))
    driver.click("B", Qt.KeyboardModifier.ShiftModifier)
    assert "past the limit of 1,000" in driver.banner_text
    driver.hover("0201")
    assert driver.document.trip.waypoints == driver.plan_controller.trip.waypoints == (WAYPOINT,) * 1000
