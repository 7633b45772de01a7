"""Operates the play tool's panel with input events."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

LEFT = Qt.MouseButton.LeftButton


def select_tab(driver, tab):
    panel = driver.window.side_panel.panels["table"].widget()
    QApplication.processEvents()
    bar, tab_page = panel.tabBar(), getattr(panel, tab)
    driver.qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(panel.indexOf(tab_page)).center())
    QApplication.processEvents()
    return tab_page


def click_and_wait(driver, button):
    driver.click_button(button)
    driver.wait_until_idle()


def click_row(driver, rows, row_index):
    """Click row `row_index`, on its check box if it has one."""
    QApplication.processEvents()
    cell = rows.visualRect(rows.model().index(row_index, 0))
    driver.qtbot.mouseClick(rows.viewport(), LEFT, pos=QPoint(cell.left() + 10, cell.center().y()))
    driver.wait_until_idle()


def click_check_box(driver, box):
    driver.qtbot.mouseClick(box, LEFT, pos=QPoint(8, box.height() // 2))
    driver.wait_until_idle()


def click_menu_item(driver, menu, text_prefix):
    action = next(action for action in menu.actions() if action.text().startswith(text_prefix))
    menu.popup(driver.window.pos())
    driver.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())


def get_row_texts(rows):
    return [row.cells[-1] for row in rows.rows if row.style != "heading"]
