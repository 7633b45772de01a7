from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from planner.model.party import Vehicle
from planner.model.play import PlaySession
from planner.model.travel_state import StrainState, TravelState
from planner.rules.loader import list_ruleset_names
from planner.ui.parties.editor import PartyEditor
from tests.support.maps import build_hex_map, build_trip
from tests.support.strips import ASH, BAY, build_campaign, build_member

WORLD = build_hex_map("A . B\n f m ~")


def open_editor(driver, *travelers, rules="legends", **trip):
    campaign = build_campaign(WORLD, rules, *travelers)
    driver.open_campaign(replace(campaign, trips=(build_trip(WORLD, "A", "B", party="Test", **trip),)))
    driver.trigger_action("edit_parties")
    return driver.window.findChild(PartyEditor)


def find_field(editor, name):
    return next(filter(None, (form.findChild(QWidget, name) for form in editor.sheet.forms)), None)


def enter_text(driver, widget, text):
    widget.selectAll()
    driver.qtbot.keyClicks(widget, text)
    driver.qtbot.keyClick(widget, Qt.Key.Key_Return)


def click_row(driver, editor, row):
    position = editor.traveler_list.visualItemRect(editor.traveler_list.item(row)).center()
    driver.qtbot.mouseClick(editor.traveler_list.viewport(), Qt.MouseButton.LeftButton, pos=position)


def choose_menu_item(driver, button, text):
    menu = button.menu()
    menu.popup(button.pos())
    position = menu.actionGeometry(next(action for action in menu.actions() if action.text() == text)).center()
    driver.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=position)


def read_speed_table(editor):
    items = map(editor.speed_table.table.topLevelItem, range(editor.speed_table.table.topLevelItemCount()))
    return {item.text(0): [item.text(column).strip() for column in (2, 3, 4)] for item in items}


def test_edit_replans_trip_shows_limiting_member_and_is_undoable(driver):
    editor = open_editor(driver, ASH, build_member(name="Bram"))
    assert read_speed_table(editor)["Plains"] == ["2", "16", ""]
    click_row(driver, editor, 1)
    enter_text(driver, find_field(editor, "spd"), "4")
    assert driver.itinerary.travel_hours == pytest.approx(12)
    assert (read_speed_table(editor)["Forest"], "arrives day 2" in editor.plan_summary_label.text()) == (
        ["0.5", "4", "Bram"],
        True,
    )
    assert editor.isVisible()
    driver.trigger_action("undo")
    assert find_field(editor, "spd").value() == 8


def test_mount_is_added_assigned_renamed_and_removed(driver):
    editor = open_editor(driver)
    choose_menu_item(driver, editor.add_button, "Horse")
    click_row(driver, editor, 0)
    driver.select_option(find_field(editor, "rides"), "Horse")
    assert read_speed_table(editor)["Plains"][0] == "3.5"
    click_row(driver, editor, 1)
    enter_text(driver, find_field(editor, "name"), "Ash & <b>Oak")
    assert [(member.name, member.rides) for member in editor.party.members] == [
        ("Ash", "Ash & <b>Oak"),
        ("Ash & <b>Oak", None),
    ]
    driver.click_button(editor.remove_button)
    assert editor.party.members == (ASH,)


def test_invalid_party_is_rejected_with_member_and_field(driver):
    editor = open_editor(driver, build_member(rides="Bay"), BAY)
    original_party = editor.party
    click_row(driver, editor, 1)
    driver.select_option(find_field(editor, "rides"), "Ash")
    assert editor.message_label.text().startswith("Ash, rides: Ash and Bay end up carrying each other")
    assert (editor.party, find_field(editor, "rides").currentText()) == (original_party, "Walks")
    driver.click_button(editor.remove_button)
    driver.click_button(editor.remove_button)
    assert (editor.party.members, "no members" in editor.message_label.text()) == ((ASH,), True)


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_sheet_shows_only_fields_of_active_rules(driver, rules):
    editor = open_editor(driver, build_member(spd=None, speed=None, feet=None, speed_factor=None), rules=rules)
    stat = {"legends": "spd", "wyrlde": "speed", "dnd2014": "feet", "dnd2024": "feet"}.get(rules, "speed_factor")
    assert [name for name in ("spd", "speed", "feet", "speed_factor") if find_field(editor, name)] == [stat]
    assert bool(find_field(editor, "injury")) == (rules == "legends")
    assert find_field(editor, stat).text().startswith("Default: ")
    for name in ("Wagon", "Ship", "Skyship", "Flying carpet", "Griffon"):
        choose_menu_item(driver, editor.add_button, name)
        assert find_field(editor, "name").text() == name
    for mode_title in ("With Wagon", "Aboard Ship", "Aboard Flying carpet"):
        driver.select_option(editor.speed_table.mode_box, mode_title)
        assert float(next(iter(read_speed_table(editor).values()))[0]) > 0


def test_preset_party_is_assigned_renamed_and_deleted(driver):
    editor = open_editor(driver)
    choose_menu_item(driver, editor.new_button, "Four riders")
    driver.click_button(editor.assign_button)
    enter_text(driver, editor.name_edit, "Post")
    assert (driver.document.trip.party, driver.itinerary.travel_hours) == ("Post", pytest.approx(12 / 3.5))
    driver.click_button(editor.delete_button)
    assert (driver.itinerary.travel_model.party.name, editor.delete_button.isEnabled()) == ("Test", False)


def test_member_renamed_in_play_keeps_strain(driver):
    start = WORLD.resolve_point("A")
    state = TravelState(9, 8, start, start, strain=StrainState(frozendict(Ash=6)))
    editor = open_editor(driver, play=PlaySession(state))
    enter_text(driver, find_field(editor, "name"), "Rowan")
    assert driver.document.trip.play.state.strain.taken == {"Rowan": 6}


def test_saved_party_file_opens_through_document_manager(driver, tmp_path, monkeypatch):
    editor = open_editor(driver, ASH, BAY)
    monkeypatch.setattr(driver.workspace.files, "choose_save_path", lambda *_: tmp_path / "party.toml")
    driver.click_button(editor.save_button)
    driver.workspace.files.open([tmp_path / "party.toml"])
    assert [(party.name, party.members) for party in driver.document.campaign.parties[1:]] == [("Test 2", (ASH, BAY))]


def test_favoured_terrain_is_typed_validated_and_replans(driver):
    editor = open_editor(driver, rules="dnd2014")
    editor.sheet.setCurrentIndex(2)
    enter_text(driver, find_field(editor, "favoured_terrain"), "Forests, mountain")
    speeds = read_speed_table(editor)
    assert [speeds[name][0] for name in ("Forest", "Mountains", "Swamp")] == ["3", "3", "1.5"]
    driver.qtbot.keyClicks(find_field(editor, "favoured_terrain"), "x")
    assert editor.party.members[0].stats["favoured_terrain"] == "Forests, mountain"
    assert any("'mountainx' is not a terrain" in label.text() for label in editor.sheet.findChildren(QLabel))


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("dnd2014", {"survival", "perception", "favoured_terrain", "cold_weather_gear"}),
        ("wwn", {"survival", "survival_level"}),
        ("old-school", set()),
    ],
)
def test_only_wilderness_stats_that_the_rules_read_are_shown(driver, rules, expected):
    editor = open_editor(driver, rules=rules)
    fields = "survival", "survival_level", "perception", "favoured_terrain", "cold_weather_gear"
    assert {field for field in fields if find_field(editor, field)} == expected


def test_speed_table_shows_a_barge_downstream_and_upstream(driver):
    editor = open_editor(driver, Vehicle("Eel", "barge", mph=1), rules='extends = "dnd2014"\nriver.current = 2')
    driver.select_option(editor.speed_table.mode_box, "Aboard Eel")
    assert {name: row[0] for name, row in read_speed_table(editor).items()} == {"Downstream": "3", "Upstream": "–"}
