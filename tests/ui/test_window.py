import re
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

from planner.bundled import DOCS_DIRECTORY
from planner.io.campaign_file import save_campaign
from planner.model.campaign import Campaign
from planner.ui.manual import ManualWindow
from tests.support.maps import build_hex_map, build_trip

WORLD = build_hex_map("A . . B\n . . . C")


@pytest.mark.parametrize("rules_title", ["Legends", "Wyrlde"])
def test_every_control_fits_small_screen(driver, rules_title):
    window = driver.window
    window.resize(1350, 712)  # 1366 x 768, less the frame and a task bar
    driver.select_option(window.trip_bar.rules, rules_title)
    driver.wait_until_idle()
    QApplication.processEvents()
    assert (window.width(), window.height()) == (1350, 712)
    for bar in (window.trip_bar, window.options_bar, driver.workspace.tools):
        assert all(bar.widgetForAction(action).isVisible() for action in bar.actions())


def test_every_rail_button_has_label(driver):
    tools = driver.workspace.tools
    assert tools.toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonTextBesideIcon
    labels = [tools.widgetForAction(action).text() for action in tools.actions()]
    assert all(labels) and {"TRIP", "MAP", "PLAYERS", "Compare routes"} <= {*labels}


def test_reopening_returns_to_trip_and_view(driver, start_driver, tmp_path):
    path = tmp_path / "two trips.overland"
    save_campaign(Campaign(WORLD, trips=(build_trip(WORLD, "A", "B"), build_trip(WORLD, "A", "C"))), path)
    driver.workspace.files.open([path])
    driver.select_option(driver.window.side_panel.trip_selector.combo_box, "A → C")
    driver.canvas.zoom_by(1.3, animate=False)
    driver.canvas.pan_by(40, 25)
    driver.window.side_panel.itinerary.tab_bar.setCurrentIndex(1)
    view = driver.canvas.view
    driver.window.close()
    second_driver = start_driver()
    second_driver.workspace.files.open_at_startup([])
    assert (second_driver.document.trip_index, second_driver.document.is_modified) == (1, False)
    restored_view = second_driver.canvas.view
    assert (*restored_view.centre, restored_view.zoom) == pytest.approx((*view.centre, view.zoom))
    assert second_driver.window.side_panel.itinerary.tab_bar.currentIndex() == 1


def test_remembered_trip_that_was_never_saved_is_ignored(driver, tmp_path):
    path = tmp_path / "one trip.overland"
    save_campaign(Campaign(WORLD, trips=(build_trip(WORLD, "A", "B"),)), path)
    driver.workspace.files.open([path])
    driver.trigger_action("duplicate_trip")
    driver.answer_next_dialog("Don’t save")
    driver.workspace.files.open([path])
    assert driver.document.trip_index == 0


def test_hex_note_appears_on_hover_as_plain_text(driver):
    layer = replace(WORLD.terrain_layer, notes=((2, 1, "A <b>troll</b> lives here"),))
    driver.open_campaign(Campaign(replace(WORLD, terrain_layer=layer)))
    position = driver.to_screen("0201").toPoint()
    QApplication.sendEvent(
        driver.canvas, QHelpEvent(QEvent.Type.ToolTip, position, driver.canvas.mapToGlobal(position))
    )
    assert "Hex 0201<br>A &lt;b&gt;troll&lt;/b&gt; lives here" in QToolTip.text()


def test_manual_opens_follows_links_and_is_searched(driver):
    driver.trigger_action("manual")
    manual = driver.window.findChild(ManualWindow)
    browser = manual.browser
    driver.qtbot.waitExposed(manual)
    assert browser.toPlainText().startswith("Planning a trip")
    assert browser.find("party editor")
    cursor = browser.textCursor()
    cursor.setPosition(cursor.selectionStart() + 2)
    browser.setTextCursor(cursor)
    QApplication.processEvents()
    browser.ensureCursorVisible()
    driver.qtbot.mouseClick(browser.viewport(), Qt.MouseButton.LeftButton, pos=browser.cursorRect().center())
    assert (DOCS_DIRECTORY / "parties.md").read_text("utf-8").startswith(f"# {manual.page_list.currentItem().text()}")
    driver.qtbot.keyClicks(manual.search_box, "worldographer")
    assert re.fullmatch("worldographer", browser.textCursor().selectedText(), re.IGNORECASE)


def test_failed_save_offers_to_save_elsewhere(driver, tmp_path):
    driver.document.path = tmp_path / "missing directory" / "file" / "campaign.overland"
    (tmp_path / "missing directory").write_text("not a directory")
    driver.workspace.files.save()
    assert driver.workspace.banner.button.isVisible()
    assert driver.workspace.banner.button.text() == "Save elsewhere…"
