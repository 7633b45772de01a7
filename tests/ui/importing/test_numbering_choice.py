import math

import pytest
from PySide6.QtCore import QPoint, Qt

from planner.ui.importing.dialog import ImportDialog

QR_KEY = "q,r,terrain\n0,0,plains\n1,0,plains\n2,0,plains\n2,3,forest\n"


@pytest.fixture
def open_dialog(qtbot, tmp_path):
    def open_key(content, current_map=None):
        (path := tmp_path / "key.csv").write_text(f"1 hex = 6 miles\n{content}")
        qtbot.addWidget(dialog := ImportDialog(None, [path], current_map), before_close_func=ImportDialog.reject)
        dialog.show()
        qtbot.waitUntil(lambda: dialog.preview.map is not None)
        return dialog

    return open_key


def click_button(qtbot, button):
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton, pos=QPoint(8, button.height() // 2))


def accept_dialog(qtbot, dialog):
    qtbot.waitUntil(dialog.import_button.isEnabled)
    click_button(qtbot, dialog.import_button)
    return dialog.map


def test_row_first_transposes_the_preview_and_is_reused_on_reimport(qtbot, open_dialog):
    key = "hex,terrain\n0101,plains\n0102,plains\n0103,forest\n"
    dialog = open_dialog(key)
    assert (dialog.preview.map.grid.columns, dialog.numbering_choice.coordinates.isVisible()) == (1, False)
    click_button(qtbot, dialog.numbering_choice.order.buttons["row-first"])
    qtbot.waitUntil(lambda: dialog.preview.map.grid.columns == 3)
    click_button(qtbot, dialog.layout_choice.buttons["odd-q"])
    world = accept_dialog(qtbot, dialog)
    assert world.grid.format_label(2) == "0103"
    assert accept_dialog(qtbot, open_dialog(key, world)).grid == world.grid


def test_ambiguous_q_and_r_must_be_explained(qtbot, open_dialog):
    dialog = open_dialog(QR_KEY)
    assert dialog.status.text() == "To go on, choose how the hexes lie and say what q and r are."
    assert (dialog.preview.map.grid.rows, dialog.numbering_choice.order.isVisible()) == (4, False)
    click_button(qtbot, dialog.numbering_choice.coordinates.buttons["axial"])
    qtbot.waitUntil(lambda: dialog.preview.map.grid.rows == 5)
    click_button(qtbot, dialog.layout_choice.buttons["odd-r"])
    world = accept_dialog(qtbot, dialog)
    assert math.dist(world.resolve_point("0,0"), world.resolve_point("2,3")) == pytest.approx(math.sqrt(4 + 6 + 9))
    assert accept_dialog(qtbot, open_dialog(QR_KEY, world)).grid == world.grid
