"""Composite controls and layout helpers shared by the panels."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, QTime, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QSizePolicy,
    QTimeEdit,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from planner.model.clock import round_to_minutes
from planner.ui.icons import get_icon
from planner.ui.widgets import NumberSpinBox, escape_tooltip, set_properties


class IconButtonGroup(QWidget):
    """A grid of mutually exclusive icon buttons. Each option is (value, label, icon name or icon factory)."""

    selected = Signal(object)

    def __init__(self, options: Iterable[tuple[Any, str, str | Callable[[], QIcon]]], column_count: int) -> None:
        super().__init__()
        self.buttons: dict[Any, QToolButton] = {}
        self._icons: dict[Any, str | Callable[[], QIcon]] = {}
        self._column_count = column_count
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(3)
        for value, text, icon_source in options:
            button = set_properties(QToolButton(self), text=text, objectName=str(value), role="variant", checkable=True)
            button.setAutoExclusive(True)
            button.setIconSize(QSize(22, 22))
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.clicked.connect(lambda _=False, value=value: self.selected.emit(value))
            self.buttons[value], self._icons[value] = button, icon_source
        self.set_visible_options(self.buttons)
        self._update_icons()

    def set_visible_options(self, values: Iterable[Any]) -> None:
        """Show only the buttons for `values`, in that order."""
        visible_values = [*values]
        for value, button in self.buttons.items():
            self._grid.removeWidget(button)
            button.setVisible(value in visible_values)
            if value in visible_values:
                self._grid.addWidget(button, *divmod(visible_values.index(value), self._column_count))

    def set_value(self, value: Any) -> None:
        self.buttons[value].setChecked(True)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._update_icons()

    def _update_icons(self) -> None:
        for value, icon_source in self._icons.items():
            self.buttons[value].setIcon(get_icon(icon_source) if isinstance(icon_source, str) else icon_source())


class DayTimeEdit(QWidget):
    """An editor for a day number and a time of day."""

    edited = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.day = set_properties(NumberSpinBox(1, 100_000, decimals=0), prefix="day ", minimumWidth=84)
        self.time = set_properties(QTimeEdit(), displayFormat="HH:mm", keyboardTracking=False, wrapping=True)
        for widget, part in ((self.day, "day"), (self.time, "time")):
            set_properties(widget, accessibleName=f"{name}: {part}", toolTip=f"{name}: {part}")
        self.setLayout(layout := create_row(self.day, self.time))
        layout.setContentsMargins(0, 0, 0, 0)
        self.day.valueChanged.connect(self.edited)
        self.time.timeChanged.connect(self.edited)

    @property
    def clock(self) -> float:
        """Hours since the midnight that begins day 1."""
        return (self.day.value() - 1) * 24 + self.time.time().msecsSinceStartOfDay() / 3_600_000

    def set_clock(self, clock: float) -> None:
        day, minute = divmod(round_to_minutes(clock), 24 * 60)
        with QSignalBlocker(self):
            self.day.setValue(day + 1)
            self.time.setTime(QTime(*divmod(minute, 60)))


def create_button(text: str, handler: Callable[[], object], tooltip: str = "", role: str = "") -> QPushButton:
    push_button = set_properties(QPushButton(text), role=role, toolTip=escape_tooltip(tooltip), autoDefault=False)
    push_button.clicked.connect(lambda: handler())
    return push_button


def create_row(*widgets: QWidget | None) -> QHBoxLayout:
    """Lay out `widgets` horizontally; None inserts a stretch."""
    layout = QHBoxLayout()
    layout.setSpacing(6)
    for widget in widgets:
        if widget:
            layout.addWidget(widget)
        else:
            layout.addStretch()
    return layout


def create_panel_layout(panel: QWidget, *parts: QWidget | QLayout) -> QWidget:
    """Lay out `parts` vertically in `panel`, aligned to the top, and return `panel`."""
    layout = QVBoxLayout(panel)
    layout.setContentsMargins(14, 6, 14, 10)
    layout.setSpacing(8)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    layout.addStretch()
    return panel


def commit_spin_boxes(container: QWidget) -> None:
    """Commit uncommitted text in every spin box under `container`.

    Return, or a button click on macOS, leaves the focus in the spin box, so Qt does not commit it.
    """
    for spin_box in container.findChildren(NumberSpinBox):
        spin_box.interpretText()


def set_value_silently(spin_box: NumberSpinBox, value: float) -> None:
    """Set the value of `spin_box` without emitting signals."""
    with QSignalBlocker(spin_box):
        spin_box.setValue(value)
