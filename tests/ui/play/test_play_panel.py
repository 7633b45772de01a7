from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QWidget

from planner.io.campaign_file import save_campaign
from planner.model.calendar import Date
from planner.model.campaign import Campaign
from planner.model.clock import format_time, get_day
from planner.model.rolls import Rolls
from planner.rules.loader import list_ruleset_names
from planner.ui.play.calendar_dialog import CalendarDialog
from planner.ui.play.tables_dialog import EncounterTablesDialog
from tests.support.maps import build_hex_map, build_trip
from tests.support.play import NO_ENCOUNTERS
from tests.support.play_panel import (
    click_and_wait,
    click_check_box,
    click_menu_item,
    click_row,
    get_row_texts,
    select_tab,
)

WORLD = build_hex_map("C . A . V . . . B", V={"kind": "village"})


def open_play_panel(driver, tab="play", rules="legends", **fields):
    driver.open_campaign(Campaign(WORLD, rules, trips=(build_trip(WORLD, "A", "B", **fields),)))
    driver.trigger_action("table")
    return select_tab(driver, tab)


def open_event_form(driver, play, text_prefix):
    click_menu_item(driver, play.record_button.menu(), text_prefix)
    return QApplication.activePopupWidget()


def type_in_cell(driver, table, row, column, text):
    table.setCurrentCell(row, column)
    driver.qtbot.keyClick(table, Qt.Key.Key_F2)
    editor = table.indexWidget(table.currentIndex())
    driver.replace_text(editor, text)
    driver.qtbot.keyClick(editor, Qt.Key.Key_Return)
    QApplication.processEvents()


def get_arrival(driver):
    return get_day(driver.itinerary.arrival), format_time(driver.itinerary.arrival)


def test_trip_with_an_injury_is_saved_resumed_and_completed(driver, start_driver, tmp_path):
    play = open_play_panel(driver, conditions=NO_ENCOUNTERS)
    for _ in range(4):
        driver.click_button(play.next_hour_button)  # without waiting for each plan
    driver.qtbot.waitUntil(lambda: play.time_label.text() == "12:00 · Day 1")
    assert get_arrival(driver) == (3, "10:00")
    form = open_event_form(driver, play, "An injury")
    driver.select_option(form.member_box, "Walker 3")
    driver.select_option(form.findChild(QWidget, "injury"), "1st degree")
    click_and_wait(driver, form.submit_button)
    assert get_arrival(driver) == (4, "16:00")
    click_and_wait(driver, play.to_camp_button)
    log = get_row_texts(play.log)
    assert "Walker 3: Mobility Injury 0 → 1." in log
    other = build_trip(WORLD, "C", "V")
    save_campaign(
        replace(driver.document.campaign, trips=(other, driver.document.trip)), path := tmp_path / "game.overland"
    )

    second_driver = start_driver()
    second_driver.workspace.files.open([path])
    second_driver.qtbot.waitUntil(lambda: second_driver.workspace.tools.current == "table")
    second_driver.wait_until_idle()
    play = select_tab(second_driver, "play")
    assert (get_row_texts(play.log), play.next_hour_button.text(), get_arrival(second_driver)) == (
        log,
        "Sleep",
        (4, "16:00"),
    )
    for _ in range(3):
        click_and_wait(second_driver, play.to_camp_button)
    assert get_row_texts(play.log)[-1] == "Arrived at B."
    assert (play.time_label.text(), play.next_hour_button.isVisible()) == ("16:00 · Day 4", False)


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_every_move_can_be_undone(driver, rules):
    play = open_play_panel(driver, rules=rules)
    states = [driver.document.campaign]

    def record_state():
        driver.wait_until_idle()
        assert driver.itinerary.entries
        states.append(driver.document.campaign)

    driver.click_button(play.next_event_button)
    record_state()
    form = open_event_form(driver, play, "Lost time…")
    driver.replace_text(form.hours, "3")
    driver.click_button(form.submit_button)
    record_state()
    driver.click_button(open_event_form(driver, play, "Strain").submit_button)
    record_state()
    driver.click_button(play.destination_button)
    driver.click("C")
    record_state()
    driver.drag(driver.document.trip.waypoints[0].point, "B")
    record_state()
    assert [text.split()[0] for text in get_row_texts(play.log) if text[:4] in ("Lost", "Turn", "Now ")] == [
        "Lost",
        "Turned",
        "Now",
    ]
    assert driver.itinerary.miles == pytest.approx(48)
    for state in states[-2::-1]:
        driver.trigger_action("undo")
        assert driver.document.campaign == state


def test_checking_a_save_records_its_failure(driver):
    play = open_play_panel(driver, rules="wyrlde", hours=9, conditions=NO_ENCOUNTERS)
    click_and_wait(driver, play.to_camp_button)
    click_row(driver, play.pending_checks, 1)
    assert (play.strain_row.label.text(), driver.itinerary.starting_strain) == ("Fatigue: Walker 2 (1)", (0, 1, 0, 0))
    click_row(driver, play.pending_checks, 1)
    assert not any(driver.itinerary.starting_strain)


def test_invalid_event_shows_an_error_in_the_form(driver):
    form = open_event_form(driver, open_play_panel(driver), "An injury")
    driver.select_option(form.findChild(QWidget, "assisted_by"), "Walker 1")
    driver.click_button(form.submit_button)
    assert "nobody can assist themselves" in form.error_label.text()
    assert not driver.document.is_modified


def test_token_is_drawn_at_the_party_position(driver):
    click_and_wait(driver, open_play_panel(driver).next_hour_button)
    token_position = driver.to_screen(driver.document.trip.waypoints[0].point)
    assert token_position.x() - driver.to_screen("A").x() == pytest.approx(
        (driver.to_screen("0401").x() - driver.to_screen("A").x()) / 3
    )
    assert driver.canvas.grab().toImage().pixelColor(token_position.toPoint() + QPoint(9, -4)).name() == "#f2b632"


def test_with_real_dice_nothing_is_rolled_and_the_targets_are_shown(driver):
    click_check_box(driver, open_play_panel(driver, "encounters").manual_dice_box)
    play = select_tab(driver, "play")
    assert play.next_step_label.text().endswith("d100 ≤ 5")
    click_and_wait(driver, play.to_camp_button)
    assert play.targets_label.text().endswith("≤ 5 (8 times).")
    assert not any(line.kind == "encounter" for line in driver.document.trip.play.log)


def test_encounters_are_rolled_rerolled_and_written_in(driver):
    encounters = open_play_panel(driver, "encounters", rolls=Rolls(3))
    before = get_row_texts(encounters.checks)
    click_row(driver, encounters.checks, 1)
    click_and_wait(driver, encounters.reroll_button)
    assert get_row_texts(encounters.checks)[0] != before[0]
    driver.click_button(encounters.write_button)
    form = QApplication.activePopupWidget()
    driver.replace_text(form.text, "<b>Geese</b>")
    driver.qtbot.keyClick(form.text, Qt.Key.Key_Return)
    driver.wait_until_idle()
    assert get_row_texts(encounters.checks) == ["<b>Geese</b>", *before[1:]]
    click_and_wait(driver, encounters.roll_button)
    assert "<b>Geese</b>" in get_row_texts(encounters.checks)


def test_pasted_table_is_used_and_edited(driver):
    encounters = open_play_panel(driver, "encounters", rolls=Rolls(3))
    driver.click_button(encounters.tables_button)
    dialog = driver.window.findChild(EncounterTablesDialog)
    QGuiApplication.clipboard().setText("1-3 Geese\n3-6 Swans")
    driver.click_button(dialog.paste_button)
    assert "Line 2" in dialog.error_label.text()
    QGuiApplication.clipboard().setText("Fowl\n1-3 Geese\n4-6 Swans")
    click_and_wait(driver, dialog.paste_button)
    assert set(get_row_texts(encounters.checks)) <= {"Geese", "Swans"}
    type_in_cell(driver, dialog.outcomes, 0, 1, "0")
    type_in_cell(driver, dialog.outcomes, 1, 0, "Ducks")
    driver.wait_until_idle()
    assert set(get_row_texts(encounters.checks)) == {"Ducks"}
    dialog.accept()
    driver.trigger_action("undo")
    assert driver.document.campaign.custom_tables is None


def test_supplies_mark_the_longest_gap(driver):
    rows = open_play_panel(driver, "supplies").gaps.rows
    assert [(row.cells[1:], row.style) for row in rows[:2]] == [
        (("1", "8 lb", "4 gal"), "plain"),
        (("2", "16 lb", "8 gal"), "strong"),
    ]


def test_dates_weather_and_the_calendar(driver):
    dates = open_play_panel(driver, "dates", weather_speed=0)
    click_check_box(driver, dates.dated_box)
    assert driver.document.trip.date == Date(1, 3, 1)
    driver.wait_until_idle()
    click_row(driver, dates.days, 1)
    assert get_arrival(driver) == (4, "10:00")
    driver.click_button(dates.calendar_button)
    dialog = driver.window.findChild(CalendarDialog)
    type_in_cell(driver, dialog.months, 2, 0, "Haytime")
    type_in_cell(driver, dialog.months, 2, 1, "2")
    driver.wait_until_idle()
    assert [row.cells[1:] for row in dates.days.rows[1:3]] == [("2 Haytime", "summer"), ("1 Autumn", "autumn begins")]
    click_and_wait(driver, dialog.reset_button)
    assert driver.document.campaign.calendar is None


def test_party_position_cannot_be_removed(driver):
    driver.trigger_action("next_hour")
    driver.wait_until_idle()
    driver.trigger_action("route")
    trip = driver.document.trip
    driver.right_click(driver.document.map.snap(trip.waypoints[0].point))
    assert driver.document.trip == trip
