"""The parts of the Play tab."""

import html
import math
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QIcon, QKeyEvent, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QTextBrowser, QToolButton, QVBoxLayout, QWidget

from planner.export.gm_notes import GmNote
from planner.model.clock import format_time
from planner.model.play import LogEntry
from planner.model.units import format_number
from planner.play.dice import RollRequest
from planner.ui.controls import commit_spin_boxes, create_button, create_row
from planner.ui.play.controller import PlayController
from planner.ui.widgets import NumberSpinBox, create_label, escape_tooltip, set_properties

_MIN_NOTES_HEIGHT = 42  # pixels: two lines


class HaltButton(QToolButton):
    """A button for a move in place. A click takes the first of its durations, and its menu offers all of them."""

    def __init__(self, verb: str, key: str, tooltip: str, request_halt: Callable[[float], object]) -> None:
        super().__init__()
        self._verb, self._request_halt, self._durations = verb, request_halt, list[float]()
        set_properties(self, text=verb, toolTip=escape_tooltip(f"{tooltip} Key: {key}"), minimumHeight=26)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._menu = QMenu(self)
        self.clicked.connect(lambda: request_halt(self._durations[0] if self._durations else 0))

    def set_durations(self, hours: Sequence[float]) -> None:
        if [*hours] == self._durations:
            return
        self._durations = [*hours]
        texts = [f"{self._verb} {format_number(duration, 1)} h" for duration in hours]
        self.setText(texts[0])
        if len(hours) > 1:
            self._menu.clear()
            for text, duration in zip(texts, hours, strict=True):
                self._menu.addAction(text, partial(self._request_halt, duration))
            self.setMenu(self._menu)
            self.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)


class StatusRow(QWidget):
    """An icon, a line of text and an optional link. It is hidden while the text is empty."""

    def __init__(self, link: QWidget | None = None) -> None:
        super().__init__()
        self._icon_label, self.label, self.link = create_label(), create_label(wrap=True), link
        self.setLayout(layout := create_row(self._icon_label, self.label, *([link] if link else [])))
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setStretch(1, 1)
        self.hide()

    def set_status(self, icon: QIcon, text: str, *, is_problem: bool = False) -> None:
        self._icon_label.setPixmap(icon.pixmap(QSize(18, 18), self.devicePixelRatioF()))
        self.label.setText(text)
        if (role := "problem" if is_problem else "") != self.label.property("role"):
            self.label.setProperty("role", role)
            self.label.style().polish(self.label)
        self.setVisible(bool(text))


class EncounterCard(QFrame):
    """Shows the encounters of the last move, and offers to continue what they interrupted."""

    def __init__(self, controller: PlayController) -> None:
        super().__init__()
        set_properties(self, role="offer", visible=False)
        self.title_label, self.text_label = create_label(role="problem"), create_label(role="heading", wrap=True)
        self.continue_button = create_button("Continue", controller.continue_play, role="primary")
        text_column = QVBoxLayout()
        text_column.setSpacing(0)
        text_column.addWidget(self.title_label)
        text_column.addWidget(self.text_label)
        self.setLayout(layout := create_row(self.continue_button))
        layout.insertLayout(0, text_column, 1)
        layout.setContentsMargins(8, 4, 6, 4)

    def set_encounters(self, encounters: Sequence[LogEntry], continuation: str) -> None:
        """`continuation` describes what Continue would play; empty if there is nothing."""
        title = f"Encounter at {format_time(encounters[0].clock)}" if encounters else "Play is paused"
        self.title_label.setText(title)
        self.text_label.setText("\n".join(entry.text for entry in encounters) or continuation)
        self.continue_button.setToolTip(escape_tooltip(continuation))
        self.continue_button.setVisible(bool(continuation))
        self.setVisible(bool(encounters or continuation))


class RollPrompt(QFrame):
    """Asks for the total of the table's own dice."""

    def __init__(self, controller: PlayController, map_widget: QWidget) -> None:
        """`map_widget` receives the focus after an answer, so that the heading keys work."""
        super().__init__()
        set_properties(self, role="offer", visible=False)
        self._controller, self._map_widget = controller, map_widget
        self._request: RollRequest | None = None
        self.label = create_label(role="heading", wrap=True)
        self.total = set_properties(NumberSpinBox(-99, 999, decimals=0), accessibleName="Total rolled")
        self.submit_button = create_button("OK", self._submit_total, "Use this total.", "primary")
        self.passed_button = create_button("Passed", partial(controller.answer_roll, True), "The check succeeded.")
        self.failed_button = create_button("Failed", partial(controller.answer_roll, False), "The check failed.")
        self.cancel_button = create_button("Cancel", controller.cancel_moves, "Do not make this move.", "link")
        for button in (self.passed_button, self.failed_button):
            button.setMinimumWidth(54)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 4, 6, 6)
        layout.setSpacing(4)
        layout.addLayout(title_row := create_row(self.label, self.cancel_button))
        title_row.setStretch(0, 1)
        controls = create_label("Total"), self.total, self.submit_button, None, self.passed_button, self.failed_button
        layout.addLayout(create_row(*controls))

    def set_request(self, request: RollRequest | None) -> None:
        if request == self._request:
            return
        self._request = request
        if request is None:
            if self.isAncestorOf(self.window().focusWidget()):
                self._map_widget.setFocus()
            self.hide()
            return
        self.label.setText(f"{request.text}.")
        for button in (self.passed_button, self.failed_button):
            button.setVisible(request.dc is not None)
        self.total.setValue(round(request.roll.mean))
        self.show()
        self.total.setFocus()
        self.total.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._submit_total()
        elif event.key() == Qt.Key.Key_Escape:
            self._controller.cancel_moves()
        else:
            super().keyPressEvent(event)

    def _submit_total(self) -> None:
        commit_spin_boxes(self)
        self._controller.answer_roll(round(self.total.value()))


class NotesView(QTextBrowser):
    """The GM's notes on the party's position. It is as tall as its text where there is room, and hidden while empty."""

    def __init__(self) -> None:
        super().__init__()
        set_properties(self, accessibleName="Here", visible=False, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._notes = list[GmNote]()
        self._fit_timer = QTimer(self, singleShot=True, interval=0)
        self._fit_timer.timeout.connect(self._fit_height)

    def set_notes(self, notes: list[GmNote]) -> None:
        if notes != self._notes:
            self._notes = notes
            paragraphs = (
                f"<b>{html.escape(subject)}{':' if text else ''}</b> {html.escape(text)}" for subject, text in notes
            )
            self.setHtml("".join(f"<div style='white-space: pre-wrap'>{text}</div>" for text in paragraphs))
            self._fit_height()
        self.setVisible(bool(notes))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_timer.start()  # a layout ignores new size limits that are set while it is resizing the widget

    def _fit_height(self) -> None:
        """Measure the text beside a scroll bar, so that the height does not depend on whether one is shown."""
        document = QTextDocument(defaultFont=self.font())
        document.setHtml(self.toHtml())
        document.setTextWidth(self.contentsRect().width() - self.verticalScrollBar().sizeHint().width())
        height = math.ceil(document.size().height()) + 2 * self.frameWidth()
        self.setMinimumHeight(min(height, _MIN_NOTES_HEIGHT))
        self.setMaximumHeight(height)
