from dataclasses import replace

import pytest

from planner.rules.loader import list_ruleset_names
from planner.ui.house_rules.window import HouseRulesWindow
from tests.support.maps import build_trip
from tests.support.strips import build_campaign, build_strip_map
from tests.ui.parties.test_editor import enter_text


def open_window(driver, rules="legends", **trip):
    world = build_strip_map("forest", 6)
    driver.open_campaign(replace(build_campaign(world, rules), trips=(build_trip(world, "A", "B", **trip),)))
    driver.trigger_action("house_rules")
    return driver.window.findChild(HouseRulesWindow)


def test_override_replans_trip_and_can_be_reset(driver):
    window = open_window(driver)
    row = window.parameter_list.rows["te.2"]
    assert (row.source_label.text(), row.reset_button.isVisible()) == ("Book", False)
    enter_text(driver, row.editor, "1/4")
    assert (driver.itinerary.travel_hours, row.source_label.text()) == (pytest.approx(3), "Changed, from 1/8")
    window.section_list.setCurrentRow(0)
    driver.click_button(window.parameter_list.rows["te.2"].reset_button)
    assert (driver.itinerary.travel_hours, window.parameter_list.rows) == (pytest.approx(6), {})


def test_invalid_value_is_rejected_with_message(driver):
    window = open_window(driver)
    driver.qtbot.keyClicks(window.search_edit, "camp open")
    row = window.parameter_list.rows["camp.wild"]
    enter_text(driver, row.editor, "150%")
    assert window.message_label.text() == "In the open: 150% is not allowed. It must be from 0% to 99%."
    assert (row.editor.text(), row.source_label.text(), driver.document.is_modified) == ("30%", "House", False)


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_every_parameter_is_listed_in_a_section(driver, rules):
    window, listed_keys = open_window(driver, rules), []
    for section in range(1, window.section_list.count()):
        window.section_list.setCurrentRow(section)
        listed_keys += window.parameter_list.rows
    assert sorted(listed_keys) == sorted(driver.document.rules.parameters)


def test_switching_rules_and_overriding_an_enumerated_parameter(driver):
    window = open_window(driver, pace="hurried")
    driver.select_option(window.rules_box, "D&D 2024")
    assert (driver.itinerary.travel_hours, "hurried" in window.message_label.text()) == (pytest.approx(2), True)
    driver.select_option(window.parameter_list.rows["cap.forest"].editor, "Slow")
    assert driver.itinerary.travel_hours == pytest.approx(6 / 2.25)
    driver.click_button(window.reset_all_button)
    assert driver.itinerary.travel_hours == pytest.approx(2)


def test_rules_file_is_saved_loaded_and_removed(driver, tmp_path, monkeypatch):
    window, path = open_window(driver), tmp_path / "ours.toml"
    monkeypatch.setattr(driver.workspace.files, "choose_save_path", lambda *_: path)
    monkeypatch.setattr(driver.workspace.files, "choose_open_paths", lambda *_: [path])
    enter_text(driver, window.parameter_list.rows["te.2"].editor, "0.5")
    driver.click_button(window.save_button)
    driver.click_button(window.reset_all_button)
    driver.click_button(window.load_button)
    assert (window.rules_box.currentText(), driver.itinerary.travel_hours) == (
        "Legends with house rules",
        pytest.approx(1.5),
    )
    assert window.parameter_list.rows["te.2"].source_label.text() == "Rules file, from 1/8"
    driver.click_button(window.remove_file_button)
    assert driver.itinerary.travel_hours == pytest.approx(6)
    path.write_text('extends = "legends"\n[te]\n9 = 1')
    driver.workspace.files.open([path])
    assert driver.banner_text.startswith("ours.toml: te.9: there is no such key. Allowed: 5, 4")
