"""Monkey testing: a seeded random sequence of menu actions, control inputs and map gestures."""

import json
import random

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

from planner.errors import PlannerError
from planner.io.campaign_file import load_campaign, save_campaign
from planner.io.validation import to_json
from planner.ui.filing.document_manager import list_sample_paths
from tests.support.maps import plan_trip

Key = Qt.Key
CONTROL_TYPES = QAbstractButton, QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit, QTabBar
TEXT_INPUTS = "", "0", "3", "12", "-1", "1/2", "Gullhaven", "<b>x</b>", "=1+1", "08:30"
KEYS = Key.Key_Escape, Key.Key_Return, Key.Key_Delete, Key.Key_Backspace, Key.Key_Plus, Key.Key_Minus, Key.Key_Left
PLAY_KEYS = Key.Key_E, Key.Key_Z, Key.Key_F, Key.Key_N
EXCLUDED_ACTIONS = "quit", "print", "system"


class Monkey:
    def __init__(self, driver, seed, directory, monkeypatch):
        self.driver, self.rng, self.directory, self.check_count = driver, random.Random(seed), directory, 0
        monkeypatch.setattr(
            QFileDialog, "getSaveFileName", lambda *_, **__: (str(directory / f"out{self.check_count}"), "")
        )
        monkeypatch.setattr(
            QFileDialog, "getOpenFileNames", lambda *_, **__: ([self.rng.choice(list_sample_paths())], "")
        )
        monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)
        driver.workspace.files.open([list_sample_paths()[seed % len(list_sample_paths())]])
        # A modal dialog blocks its caller, so it must be answered from the event loop.
        self._dialog_timer = QTimer(driver.window, interval=5)
        self._dialog_timer.timeout.connect(self._answer_dialog)

    def run_steps(self, step_count):
        self._dialog_timer.start()
        for step in range(step_count):
            self.rng.choices([self._perform_gesture, self._trigger_action, self._operate_control], [4, 2, 4])[0]()
            self._answer_dialog()
            QApplication.processEvents()
            while QApplication.activePopupWidget() or QApplication.activeModalWidget():  # mouse grab
                QApplication.processEvents()
            if step % 10 == 9:
                self.check_invariants()
        self._dialog_timer.stop()

    def check_invariants(self):
        """Assert that the displayed route is current and that the campaign survives a save and load."""
        driver = self.driver
        driver.wait_until_idle()
        self.check_count += 1
        campaign, trip, displayed_plan = (
            driver.document.campaign,
            driver.plan_controller.trip,
            driver.plan_controller.plan,
        )
        try:
            expected = plan_trip(campaign, trip).itinerary if len(trip.waypoints) > 1 else None
        except PlannerError:
            expected = None
        assert (displayed_plan is None) == (expected is None), driver.plan_controller.error_message
        if expected:
            assert (displayed_plan.itinerary.miles, displayed_plan.itinerary.arrival) == pytest.approx(
                (expected.miles, expected.arrival)
            )
        save_campaign(campaign, self.directory / "check.overland")
        assert json.loads(to_json(load_campaign(self.directory / "check.overland"))) == json.loads(to_json(campaign))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _perform_gesture(self):
        driver, choice = self.driver, self.rng.choice
        points = [self._choose_point() for _ in range(4)]
        choice(
            [
                lambda: driver.click(points[0]),
                lambda: driver.click(points[0], choice([*Qt.KeyboardModifier][:4])),
                lambda: driver.drag(*points),
                lambda: driver.hover(points[0]),
                lambda: driver.double_click(points[0]),
                lambda: driver.right_click(points[0]),
                lambda: driver.press_key(choice(KEYS + PLAY_KEYS)),
            ]
        )()

    def _choose_point(self):
        world, view = self.driver.document.map, self.driver.canvas.view
        feature_points = [feature.point for feature in (*world.places[:8], *self.driver.document.trip.waypoints)]
        random_point = view.pixel_to_point(self.rng.uniform(0, view.width), self.rng.uniform(0, view.height))
        return self.rng.choice([random_point, self.rng.choice(feature_points or [random_point])])

    def _trigger_action(self):
        actions = self.driver.workspace.actions
        self.driver.trigger_action(
            self.rng.choice([name for name in actions if name not in EXCLUDED_ACTIONS and actions[name].isEnabled()])
        )

    def _answer_dialog(self):
        dialogs = [dialog for dialog in self.driver.window.findChildren(QDialog) if dialog.isVisible()]
        dialog = QApplication.activePopupWidget() or QApplication.activeModalWidget() or next(iter(dialogs), None)
        if isinstance(dialog, QMenu) and dialog.actions():
            self.driver.qtbot.mouseClick(dialog, Qt.MouseButton.LeftButton, pos=self._choose_position(dialog))
            dialog.close()
        elif dialog and self.rng.random() < 0.15:
            dialog.close()
        elif dialog:
            # A new timer, because Qt does not refire one whose handler has not returned.
            QTimer.singleShot(0, dialog, lambda: self._operate_control(dialog))

    def _operate_control(self, parent=None):
        widgets = (parent or self.driver.window).findChildren(QWidget)
        candidates = [
            widget
            for widget in widgets
            if isinstance(widget, (*CONTROL_TYPES, QPlainTextEdit)) and widget.isVisible() and widget.isEnabled()
        ]
        if not candidates:
            return
        widget, qtbot = self.rng.choice(candidates), self.driver.qtbot
        if isinstance(widget, QAbstractButton):
            if "print" not in widget.text().lower():
                widget.click()
        elif isinstance(widget, QLineEdit | QPlainTextEdit):
            widget.selectAll()
            qtbot.keyClicks(widget, self.rng.choice(TEXT_INPUTS) + "\t")
        elif isinstance(widget, QAbstractItemView):
            qtbot.mouseClick(widget.viewport(), Qt.MouseButton.LeftButton, pos=self._choose_position(widget.viewport()))
        elif isinstance(widget, QTabBar):
            widget.setCurrentIndex(self.rng.randrange(widget.count()))
        else:
            qtbot.keyClick(widget, self.rng.choice([Key.Key_Up, Key.Key_Down]))

    def _choose_position(self, widget):
        return QPoint(self.rng.randint(0, widget.width()), self.rng.randint(0, min(widget.height(), 300)))
