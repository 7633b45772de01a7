from dataclasses import replace

from PySide6.QtCore import QPoint, QSize, Qt

from planner.model.campaign import Campaign
from planner.ui.exporting.dialog import ExportDialog
from tests.support.images import DEFAULT_STYLE, render_background_image
from tests.support.maps import build_hex_map, build_trip


def test_players_export_includes_the_picture_only_when_allowed(driver):
    def click_radio_button(button):
        driver.qtbot.mouseClick(button, Qt.MouseButton.LeftButton, pos=QPoint(8, button.height() // 2))

    def get_exported_picture():
        driver.qtbot.waitUntil(dialog.save_button.isEnabled, timeout=60_000)
        return dialog.preview.formatter.campaign.map.picture

    world = build_hex_map("A . . . B\n . . . . .")
    world = replace(world, picture=render_background_image(world, QSize(300, 200), DEFAULT_STYLE)[1])
    driver.open_campaign(Campaign(world, trips=(build_trip(world, "A", "B"),)))
    driver.trigger_action("export")
    dialog = driver.window.findChild(ExportDialog)
    assert not dialog.picture_choice.isVisible()
    click_radio_button(dialog.players_button)
    assert dialog.picture_choice.isVisible() and dialog.picture_choice.hide_button.isChecked()
    assert get_exported_picture() is None
    click_radio_button(dialog.picture_choice.show_button)
    assert get_exported_picture().image == world.picture.image
    driver.click_button(dialog.undo_button)
    assert dialog.picture_choice.hide_button.isChecked() and get_exported_picture() is None
