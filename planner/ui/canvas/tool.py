"""The interface between the canvas and its tools."""

from dataclasses import dataclass

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QPainter

from planner.model.base import Point
from planner.render.camera import Camera


@dataclass(frozen=True)
class ToolEvent:
    point: Point  # map coordinates
    position: QPointF  # canvas pixels
    global_position: QPoint
    modifiers: Qt.KeyboardModifier


class Tool:
    """Base class with no-op handlers. After each call, the canvas repaints and reads `cursor`."""

    cursor = Qt.CursorShape.ArrowCursor
    accepts_double_clicks = True  # if False, the second press of a double click is delivered as an ordinary press

    def on_hover(self, event: ToolEvent) -> None:
        """Handle pointer movement with no button held."""

    def on_press(self, event: ToolEvent) -> bool:
        """Handle a left-button press. Return True to capture the drag, which otherwise pans the map."""
        return False

    def on_drag(self, event: ToolEvent) -> None:
        """Handle pointer movement after a captured press."""

    def on_release(self, event: ToolEvent) -> None:
        """Handle the release of a captured press, whether or not the pointer moved."""

    def on_click(self, event: ToolEvent) -> None:
        """Handle an uncaptured press that was released without moving."""

    def on_double_click(self, event: ToolEvent) -> None:
        """Handle a double click, which replaces the second press."""

    def on_context_menu(self, event: ToolEvent) -> None:
        """Handle a right click or the menu key."""

    def on_leave(self) -> None:
        """Handle the pointer leaving the canvas."""

    def cancel(self) -> None:
        """Handle Esc or the selection of another tool. A captured drag ends without `on_release`."""

    def on_key_press(self, event: QKeyEvent) -> bool:
        """Handle a key press. Return True if the key was consumed."""
        return False

    def paint(self, painter: QPainter, view: Camera) -> None:
        """Paint on top of all other layers, in canvas pixels."""
