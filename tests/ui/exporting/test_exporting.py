import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import QApplication, QFileDialog

from planner.model.campaign import Campaign
from planner.ui.exporting.dialog import ExportDialog
from planner.ui.exporting.players_window import PlayersWindow
from tests.support.maps import build_hex_map, build_trip

WORLD = build_hex_map("A . . . B\n . . S . .", B={"notes": "The ferryman lies."}, S={"secret": True})


@pytest.fixture
def driver(driver):
    driver.open_campaign(Campaign(WORLD, trips=(build_trip(WORLD, "A", "B"),)))
    return driver


def open_export_dialog(driver, title):
    driver.click_button(driver.window.side_panel.headline.export_button)
    dialog = driver.window.findChild(ExportDialog)
    (item,) = dialog.format_list.findItems(title, Qt.MatchFlag.MatchExactly)
    item_centre = dialog.format_list.visualItemRect(item).center()
    driver.qtbot.mouseClick(dialog.format_list.viewport(), Qt.MouseButton.LeftButton, pos=item_centre)
    return dialog


def press_and_wait_for_close(driver, dialog, button):
    driver.qtbot.waitUntil(button.isEnabled, timeout=30_000)
    driver.click_button(button)
    driver.qtbot.waitUntil(dialog.isHidden, timeout=30_000)


def test_export_is_previewed_and_saved(driver, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "trip"), ""))
    dialog = open_export_dialog(driver, "Web page")
    press_and_wait_for_close(driver, dialog, dialog.save_button)
    assert "The ferryman lies." in (tmp_path / "trip.html").read_text(encoding="utf-8")


def test_selecting_players_invalidates_the_gm_preview(driver):
    dialog = open_export_dialog(driver, "Markdown")
    driver.qtbot.waitUntil(dialog.copy_button.isEnabled)
    driver.qtbot.keyClick(dialog.players_button, Qt.Key.Key_Space)
    assert not dialog.copy_button.isEnabled()
    press_and_wait_for_close(driver, dialog, dialog.copy_button)
    assert "24.0 mi" in QGuiApplication.clipboard().text() and "ferryman" not in QGuiApplication.clipboard().text()


def test_players_default_to_one_page_and_each_audience_keeps_its_detail(driver):
    dialog = open_export_dialog(driver, "PDF")
    assert dialog.form.value.detail == "hours"
    driver.qtbot.keyClick(dialog.players_button, Qt.Key.Key_Space)
    driver.qtbot.waitUntil(dialog.save_button.isEnabled, timeout=30_000)
    assert (dialog.form.value.detail, dialog.status_label.text()) == ("directions", "1 page")
    driver.qtbot.keyClick(dialog.gm_button, Qt.Key.Key_Space)
    assert dialog.form.value.detail == "hours"


def test_pages_are_printed(driver, tmp_path, monkeypatch):
    monkeypatch.setattr(
        QPrintDialog,
        "exec",
        lambda print_dialog: print_dialog.printer().setOutputFileName(str(tmp_path / "o.pdf")) or 1,
    )
    dialog = open_export_dialog(driver, "PDF")
    press_and_wait_for_close(driver, dialog, dialog.print_button)
    assert (tmp_path / "o.pdf").read_bytes().startswith(b"%PDF")


def test_players_window_shows_only_revealed_land(driver):
    def get_shown_names():
        return window.players_view and [place.name for place in window.players_view.map.places]

    driver.trigger_action("players_window")
    window = next(
        widget for widget in QApplication.topLevelWidgets() if isinstance(widget, PlayersWindow) and widget.isVisible()
    )
    driver.qtbot.waitUntil(lambda: get_shown_names() == ["A", "B"])
    driver.select_tool("known")
    driver.drag("A", "S")
    driver.qtbot.waitUntil(lambda: get_shown_names() == ["A"])
    driver.click_button(driver.panel.reveal_trip_button)
    driver.qtbot.waitUntil(lambda: get_shown_names() == ["A", "B"])


def list_rows(place_list):
    model = place_list.model
    cells = (model.index(row, 0) for row in range(model.rowCount()))
    return [(cell.data(), Qt.CheckState(cell.data(Qt.ItemDataRole.CheckStateRole)).name) for cell in cells]


def click_check_box(driver, place_list, name):
    row = [row_name for row_name, _ in list_rows(place_list)].index(name)
    cell = place_list.table.visualRect(place_list.model.index(row, 0))
    position = QPoint(cell.left() + 10, cell.center().y())
    driver.qtbot.mouseClick(place_list.table.viewport(), Qt.MouseButton.LeftButton, pos=position)


def get_known_names(driver):
    return "".join(place.name for place in driver.document.map.places if place.is_known)


def test_unchecking_a_place_invalidates_the_preview_and_can_be_undone(driver):
    world = build_hex_map("A . Q . B", Q={"kind": "town"})
    driver.open_campaign(Campaign(world, trips=(build_trip(world, "A", "B"),)))
    dialog = open_export_dialog(driver, "Plain text")
    assert not dialog.place_list.isVisible()
    driver.qtbot.keyClick(dialog.players_button, Qt.Key.Key_Space)
    driver.qtbot.waitUntil(dialog.save_button.isEnabled)
    assert "Q" in dialog.preview_pane.text.toPlainText()
    click_check_box(driver, dialog.place_list, "Q")
    assert get_known_names(driver) == "AB" and not dialog.save_button.isEnabled()
    assert not dialog.preview_pane.text.isEnabled()
    driver.qtbot.waitUntil(dialog.save_button.isEnabled)
    assert "Q" not in dialog.preview_pane.text.toPlainText()
    driver.click_button(dialog.undo_button)
    assert get_known_names(driver) == "AQB" and not dialog.undo_button.isVisible()


def test_dialog_warns_of_a_secret_destination(driver):
    driver.open_campaign(Campaign(WORLD, trips=(build_trip(WORLD, "A", "S"),)))
    dialog = open_export_dialog(driver, "Markdown")
    driver.qtbot.keyClick(dialog.players_button, Qt.Key.Key_Space)
    driver.qtbot.waitUntil(dialog.save_button.isEnabled)
    assert dialog.warning_label.isVisible() and "marks hex 0302" in dialog.warning_label.text()


def test_bulk_reveal_excludes_secret_places(driver):
    undiscovered = {"discovered": False}
    world = build_hex_map(
        "A F L S B", F={"kind": "outpost", **undiscovered}, L=undiscovered, S={"secret": True}, B=undiscovered
    )
    driver.open_campaign(Campaign(world, trips=(build_trip(world, "A", "B"),)))
    driver.select_tool("known")
    tabs, place_list = driver.panel.tabBar(), driver.panel.place_list
    driver.qtbot.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(1).center())
    assert list_rows(place_list) == [
        ("B", "PartiallyChecked"),
        ("A", "Checked"),
        *((name, "Unchecked") for name in "FLS"),
    ]
    driver.select_option(place_list.kind_filter, "Outpost")
    driver.click_button(place_list.reveal_button)
    assert get_known_names(driver) == "AF"
    driver.select_option(place_list.kind_filter, "All kinds")
    driver.click_button(place_list.reveal_button)
    click_check_box(driver, place_list, "S")
    assert get_known_names(driver) == "AFLB"
    driver.qtbot.keyClicks(place_list.search_box, "l")
    driver.click_button(place_list.hide_button)
    assert get_known_names(driver) == "AFB"
    driver.trigger_action("undo")
    driver.trigger_action("undo")
    assert get_known_names(driver) == "AF"


def test_place_list_filters_to_places_along_the_trip(driver):
    world = build_hex_map("A L B M", L={"discovered": False}, M={"discovered": False})
    driver.open_campaign(Campaign(world, trips=(build_trip(world, "A", "B"),)))
    dialog = open_export_dialog(driver, "Markdown")
    driver.qtbot.keyClick(dialog.players_button, Qt.Key.Key_Space)
    driver.select_option(dialog.place_list.scope_filter, "Along this trip")
    driver.qtbot.keyClick(dialog.place_list.search_box, Qt.Key.Key_Return)  # must not press Save
    driver.click_button(dialog.place_list.reveal_button)
    assert get_known_names(driver) == "ALB" and dialog.isVisible()


def test_players_window_shows_an_undiscovered_stop_only_with_its_route(driver):
    world = build_hex_map("A L B", L={"discovered": False}, B={"discovered": False})
    driver.open_campaign(Campaign(world, trips=(build_trip(world, "A", "B"),)))
    driver.trigger_action("players_window")
    window = next(
        widget for widget in QApplication.topLevelWidgets() if isinstance(widget, PlayersWindow) and widget.isVisible()
    )
    driver.qtbot.waitUntil(lambda: window.players_view is not None)
    assert [place.name for place in window.canvas.map.places] == ["A", "B"]
    window.route_action.trigger()
    assert [place.name for place in window.canvas.map.places] == ["A"]
