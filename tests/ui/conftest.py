import pytest
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget
from shiboken6 import isValid

from planner.ui.window import MainWindow

LEFT, NO_BUTTON, NO_MODIFIERS = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


class WindowDriver:
    """Drives the real main window with input events. A location is a map point, a place name or a hex label."""

    def __init__(self, qtbot, data_directory):
        self.qtbot, self.data_directory = qtbot, data_directory
        self.window = MainWindow(data_directory)
        self.window.resize(1366, 768)
        self.window.show()
        qtbot.waitExposed(self.window)
        self.workspace = workspace = self.window.workspace
        self.document, self.plan_controller, self.canvas = (
            workspace.document,
            workspace.plan_controller,
            workspace.canvas,
        )
        self.wait_until_idle()

    @property
    def itinerary(self):
        self.wait_until_idle()
        assert self.plan_controller.plan, self.plan_controller.error_message
        return self.plan_controller.plan.itinerary

    @property
    def banner_text(self):
        """The banner's text, or an empty string if it is hidden."""
        return self.workspace.banner.message.text() if self.workspace.banner.isVisible() else ""

    @property
    def panel(self):
        """The current tool's panel."""
        return self.window.side_panel.panels[self.workspace.tools.current].widget()

    def select_tool(self, name):
        self.click_button(self.workspace.tools.widgetForAction(self.workspace.actions[name]))
        return self.panel if self.workspace.tools.current in self.window.side_panel.panels else None

    def find_widget(self, name):
        """Return the visible widget with object name `name` in the current tool's panel."""
        return next(widget for widget in self.panel.findChildren(QWidget, name) if widget.isVisible())

    def replace_text(self, widget, text):
        widget.selectAll()
        self.qtbot.keyClicks(widget, text)

    def select_terrain(self, palette, terrain):
        centre = palette.list.visualItemRect(palette.get_list_item(terrain)).center()
        self.qtbot.mouseClick(palette.list.viewport(), LEFT, pos=centre)

    def open_campaign(self, campaign):
        self.document.open(campaign)
        self.wait_until_idle()

    def wait_until_idle(self):
        self.qtbot.waitUntil(
            lambda: self.plan_controller.is_up_to_date and not self.plan_controller.runner.is_busy, timeout=60_000
        )

    def trigger_action(self, action):
        assert self.workspace.actions[action].isEnabled()
        self.workspace.actions[action].trigger()

    def to_screen(self, location):
        return self.canvas.to_screen(
            self.document.map.resolve_point(location) if isinstance(location, str) else location
        )

    def hover(self, location, modifiers=NO_MODIFIERS):
        self._send_mouse_event(QEvent.Type.MouseMove, location, NO_BUTTON, NO_BUTTON, modifiers)

    def click(self, location, modifiers=NO_MODIFIERS):
        self.drag(location, modifiers=modifiers)

    def double_click(self, location):
        self.click(location)
        self._send_mouse_event(QEvent.Type.MouseButtonDblClick, location, LEFT, LEFT)
        self._send_mouse_event(QEvent.Type.MouseButtonRelease, location, LEFT, NO_BUTTON)

    def right_click(self, location):
        position = self.to_screen(location).toPoint()
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, position, self.canvas.mapToGlobal(position))
        QApplication.sendEvent(self.canvas, event)

    def drag(self, *locations, modifiers=NO_MODIFIERS, release=True):
        self.hover(locations[0], modifiers)
        self._send_mouse_event(QEvent.Type.MouseButtonPress, locations[0], LEFT, LEFT, modifiers)
        for location in locations[1:]:
            self._send_mouse_event(QEvent.Type.MouseMove, location, NO_BUTTON, LEFT, modifiers)
        if release:
            self._send_mouse_event(QEvent.Type.MouseButtonRelease, locations[-1], LEFT, NO_BUTTON, modifiers)

    def press_key(self, key, modifiers=NO_MODIFIERS):
        self.qtbot.keyClick(self.canvas, key, modifiers)

    def click_button(self, button):
        self.qtbot.mouseClick(button, LEFT)

    def select_option(self, combo_box, text):
        """Select the option `text` in `combo_box`."""
        assert combo_box.findText(text) >= 0
        combo_box.showPopup()
        combo_box.view().setCurrentIndex(combo_box.model().index(combo_box.findText(text), 0))
        self.qtbot.keyClick(combo_box.view(), Qt.Key.Key_Return)

    def answer_next_dialog(self, text):
        """Click button `text` in the next modal dialog. The returned list then receives the dialog's text."""
        messages = []

        def click_when_shown():
            dialog = QApplication.activeModalWidget()
            if dialog is None:
                QTimer.singleShot(5, self.window, click_when_shown)
                return
            messages.append(dialog.text())
            self.click_button(next(button for button in dialog.findChildren(QAbstractButton) if button.text() == text))

        QTimer.singleShot(0, self.window, click_when_shown)
        return messages

    def close_window(self):
        if not isValid(self.window):
            return
        self.document.undo_stack.setClean()
        while popup := QApplication.activePopupWidget():
            popup.close()
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _send_mouse_event(self, event_type, location, button, held_buttons, modifiers=NO_MODIFIERS):
        position = self.to_screen(location)
        event = QMouseEvent(
            event_type, position, QPointF(self.canvas.mapToGlobal(position)), button, held_buttons, modifiers
        )
        QApplication.sendEvent(self.canvas, event)


@pytest.fixture
def start_driver(qtbot, tmp_path):
    """Return a function that starts another window with the same data directory."""
    drivers = []

    def start_window():
        drivers.append(WindowDriver(qtbot, tmp_path / "home"))
        return drivers[-1]

    yield start_window
    for driver in drivers:
        driver.close_window()


@pytest.fixture
def driver(start_driver):
    return start_driver()
