"""Basic widgets and widget factories shared by the panels."""

import html
from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFrame,
    QLabel,
    QMessageBox,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from planner.bundled import APP_NAME
from planner.model.units import format_number


def set_properties[W: QWidget](widget: W, **properties: object) -> W:
    """Set Qt properties on `widget` and return it. The constructors' type stubs omit inherited properties."""
    for name, value in properties.items():
        widget.setProperty(name, value)
    return widget


def escape_tooltip(text: str) -> str:
    """Escape `text` for a tooltip, which Qt would otherwise interpret as HTML."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def escape_mnemonics(text: str) -> str:
    """Escape ampersands, which menus and buttons interpret as mnemonic markers."""
    return text.replace("&", "&&")


def create_label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Create a plain-text label. `role` selects a rule in the style sheet."""
    return set_properties(QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap), role=role)


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    """Resize `window` to `width` by `height`, limited to the available screen area less the window frame."""
    window.resize((window.screen().availableSize() - QSize(16, 56)).boundedTo(QSize(width, height)))


def create_tool_button(action: QAction) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setDefaultAction(action)
    return button


def ask_question(parent: QWidget, question: str, detail: str, *answers: str) -> str:
    """Show a modal question and return the clicked answer. The first is the default; Esc selects the last."""
    box = QMessageBox(QMessageBox.Icon.Question, APP_NAME, f"{question}\n\n{detail}".strip(), parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.ActionRole) for answer in answers]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    box.exec()
    box.deleteLater()
    return next((text for text, button in zip(answers, buttons, strict=True) if button is box.clickedButton()), "")


def connect_and_call(signals: Iterable[Any], slot: Callable[[], object]) -> None:
    """Connect `slot` to each of `signals`, and call it once immediately."""
    for signal in signals:
        signal.connect(slot)
    slot()


class Popup(QFrame):
    """A small panel that closes on a click outside it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "popup")
        self.column_layout = QVBoxLayout(self)
        self.column_layout.setContentsMargins(14, 12, 14, 12)

    def show_at(self, top_left: QPoint) -> None:
        self.adjustSize()
        if self.hasHeightForWidth():  # adjustSize wraps text at the preferred width, even if the width is fixed
            self.resize(self.width(), self.heightForWidth(self.width()))
        screen = self.screen().availableGeometry()
        self.move(min(top_left.x(), screen.right() - self.width()), min(top_left.y(), screen.bottom() - self.height()))
        self.show()
        self.focusNextChild()

    def show_under(self, widget: QWidget) -> None:
        self.show_at(widget.mapToGlobal(widget.rect().bottomLeft()))


class ElidedLabel(QLabel):
    """A single-line plain-text label that elides text wider than the available space."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.setClipRect(area)  # QLabel invalidates only this area when its text changes
            painter.drawText(area, self.alignment(), text)


class ValueComboBox(QComboBox):
    """A combo box of Python values. `activated` is emitted only for user input."""

    def __init__(self, options: Iterable[tuple[str, Any]] = (), parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._options: list[tuple[str, Any]] = []
        self.set_options(options)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Ignore the wheel unless focused, so that scrolling a panel does not change values."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][1]

    def set_options(self, options: Iterable[tuple[str, Any]]) -> None:
        if (options := [*options]) != self._options:
            self._options = options
            self.clear()
            self.addItems([text for text, _ in options])

    def set_value(self, value: Any) -> None:
        values = [option_value for _, option_value in self._options]
        self.setCurrentIndex(values.index(value) if value in values else -1)


class NumberSpinBox(QDoubleSpinBox):
    """A spin box that omits trailing zeros and emits `valueChanged` only when typing is finished."""

    def __init__(self, minimum: float, maximum: float, *, decimals: int = 2, unit: str = "") -> None:
        super().__init__(decimals=decimals, minimum=minimum, maximum=maximum)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSuffix(f" {unit}" if unit else "")
        self._is_text_empty = False  # tracked while typing: Qt restores the old value before `editingFinished`
        self.lineEdit().textEdited.connect(lambda: setattr(self, "_is_text_empty", not self.cleanText()))
        self.editingFinished.connect(self._blank_if_emptied)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def textFromValue(self, value: float) -> str:
        return format_number(value, self.decimals()).replace(",", "").replace(".", self.locale().decimalPoint())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Typing replaces the placeholder for blank.
        if event.text().strip() and self.text() == self.specialValueText():
            self.selectAll()
        super().keyPressEvent(event)

    def _blank_if_emptied(self) -> None:
        if self._is_text_empty and self.specialValueText():
            self.setValue(self.minimum())
        self._is_text_empty = False

    def sizeHint(self) -> QSize:
        widest_text = max(self.specialValueText(), "0000" + self.suffix(), key=len)
        return QSize(self.fontMetrics().horizontalAdvance(widest_text) + 36, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()
