"""No edit reveals a GM-only item on the players' map, even in an intermediate state."""

import pytest
from PySide6.QtCore import Qt

from planner.editing.visibility import get_visibility
from planner.export.players import redact_map
from planner.model.campaign import Campaign
from tests.support.maps import add_line, build_box_map

WORLD = add_line(build_box_map((".", 0, 0, 40, 30), A=(2, 15), B=(38, 15)), "wall", (20, 2), (20, 28), secret=True)
KNOWN, UNDISCOVERED = "Known to the players", "Undiscovered: hidden until reached"


@pytest.fixture
def driver(driver):
    driver.open_campaign(Campaign(WORLD))
    return driver


@pytest.fixture
def revealed_labels(driver):
    """The labels of all features that were on the players' map after any edit."""
    labels = set()
    driver.document.changed.connect(
        lambda: labels.update(feature.label for feature in redact_map(driver.document.campaign).features)
    )
    return labels


def test_new_place_is_undiscovered_and_offers_three_levels(driver):
    driver.select_tool("place")
    driver.click((10, 5))
    choice = driver.find_widget("visibility")
    assert (driver.document.map.places[-1].is_known, choice.currentText()) == (False, UNDISCOVERED)
    for text, secret, is_known in (("GM only", True, False), (KNOWN, False, True), (UNDISCOVERED, False, False)):
        driver.select_option(choice, text)
        place = driver.document.map.places[-1]
        assert (place.secret, place.is_known) == (secret, is_known)


def test_multiple_selection_is_changed_in_one_undo_step(driver):
    driver.select_tool("select")
    driver.drag((1, 1), (20, 20), (39, 29), modifiers=Qt.KeyboardModifier.ShiftModifier)
    assert driver.find_widget("visibility").currentIndex() == -1
    driver.select_option(driver.find_widget("visibility"), UNDISCOVERED)
    assert [*map(get_visibility, driver.document.map.features)] == ["undiscovered", "undiscovered", "secret"]
    driver.select_option(driver.find_widget("visibility"), KNOWN)
    assert [*map(get_visibility, driver.document.map.features)] == ["known"] * 3
    driver.trigger_action("undo")
    assert [*map(get_visibility, driver.document.map.features)] == ["undiscovered", "undiscovered", "secret"]


def test_new_shortcut_is_gm_only_until_the_gm_chooses_otherwise(driver, revealed_labels):
    driver.select_tool("shortcut")
    driver.click_button(driver.find_widget("tunnel"))
    driver.drag((10, 5), (30, 5))
    assert (len(driver.document.map.shortcuts), revealed_labels) == (1, {"A", "B"})
    driver.select_option(driver.find_widget("new_visibility"), KNOWN)
    driver.click_button(driver.find_widget("ferry"))
    driver.drag((10, 25), (30, 25))
    assert revealed_labels == {"A", "B", "ferry"}


def test_new_lines_and_areas_are_gm_only_while_the_players_window_is_open(driver):
    driver.select_tool("line")
    driver.drag((5, 5), (15, 5))
    driver.trigger_action("players_window")
    assert driver.find_widget("new_visibility").currentText() == "GM only"
    driver.drag((5, 25), (15, 25))
    driver.select_tool("terrain")
    driver.drag((25, 5), (35, 5), (35, 10), (25, 10))
    driver.trigger_action("players_window")
    assert [line.secret for line in driver.document.map.lines[1:]] == [False, True]
    assert [region.secret for region in driver.document.map.terrain_layer.regions] == [False, True]


def test_line_drawn_as_gm_only_is_never_revealed(driver, revealed_labels):
    driver.select_tool("line")
    driver.select_option(driver.find_widget("new_visibility"), "GM only")
    driver.drag((5, 5), (15, 5))
    assert (len(driver.document.map.lines), revealed_labels) == (2, {"A", "B"})


def test_gate_and_halves_of_a_gm_only_wall_are_never_revealed(driver, revealed_labels):
    driver.select_tool("line")
    driver.click_button(driver.find_widget("bridge"))
    driver.click((20, 10))
    driver.click_button(driver.find_widget("split"))
    driver.click((20, 20))
    assert ([line.label for line in driver.document.map.lines], revealed_labels) == (
        ["wall", "wall", "Gate"],
        {"A", "B"},
    )


def test_polygon_is_set_gm_only_and_stays_so_when_cut(driver):
    driver.select_tool("terrain")
    driver.drag((5, 5), (15, 5), (15, 10), (5, 10))
    driver.select_tool("select")
    driver.click((10, 7))
    driver.select_option(driver.find_widget("visibility"), "GM only")
    driver.select_tool("terrain")
    driver.click_button(driver.find_widget("hole"))
    driver.drag((9, 4), (11, 4), (11, 11), (9, 11))
    assert [region.secret for region in driver.document.map.terrain_layer.regions] == [False, True, True]
