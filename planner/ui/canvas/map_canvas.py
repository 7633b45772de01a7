"""Input handling for the map: mouse, touchpad and key events move the view or are dispatched to the current tool."""

from enum import Enum, auto

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from planner.ui.canvas.scene import PaintFunction
from planner.ui.canvas.tool import Tool, ToolEvent
from planner.ui.canvas.viewport import Viewport

ZOOM_STEP = 1.3  # zoom factor per wheel notch or key press
_KEY_PAN_PIXELS = 80
CLICK_TOLERANCE_PIXELS = 5  # pointer movement up to this distance still counts as a click

_PAN_DIRECTIONS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (1, 0),
    Qt.Key.Key_Right: (-1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_ZOOM_EXPONENTS: dict[int, int] = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}


class _DragMode(Enum):
    UNDECIDED = auto()  # a click, unless the pointer moves
    PAN = auto()
    TOOL = auto()


class MapCanvas(Viewport):
    hovered = Signal(object)  # the map point under the pointer, or None

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Map")
        self.tool = Tool()
        self.overlays: list[PaintFunction] = []  # painted regardless of the current tool
        self._drag_mode: _DragMode | None = None
        self._drag_button = Qt.MouseButton.NoButton
        self._drag_anchor = QPointF()
        self._space_held = False

    def set_tool(self, tool: Tool) -> None:
        if tool is not self.tool:
            previous_tool, self.tool, self._drag_mode = self.tool, tool, None
            previous_tool.cancel()
        self._update_cursor_and_repaint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left_button = event.button() == Qt.MouseButton.LeftButton
        if not self.map or not (is_left_button or event.button() == Qt.MouseButton.MiddleButton):
            return
        if self._drag_mode and event.button() != self._drag_button:
            return
        self._drag_button, self._drag_anchor = event.button(), event.position()
        if self._space_held or not is_left_button:
            self._drag_mode = _DragMode.PAN
        elif self.legend_box.contains(event.position()):
            self.toggle_legend()
        else:
            self._drag_mode = _DragMode.TOOL if self.tool.on_press(self._to_tool_event(event)) else _DragMode.UNDECIDED
        self._update_cursor_and_repaint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_mode and not event.buttons() & self._drag_button:  # a menu or a dialog consumed the release event
            self.mouseReleaseEvent(event)
        offset = event.position() - self._drag_anchor
        if self._drag_mode is _DragMode.UNDECIDED and offset.manhattanLength() > CLICK_TOLERANCE_PIXELS:
            self._drag_mode = _DragMode.PAN
        if self._drag_mode is _DragMode.PAN:
            self._drag_anchor = event.position()
            self.pan_by(offset.x(), offset.y())
        elif self._drag_mode is _DragMode.TOOL:
            self.tool.on_drag(self._to_tool_event(event))
            self.hovered.emit(self.to_map(event.position()))
        elif self._drag_mode is None and self.legend_box.contains(event.position()):
            self.hovered.emit(None)
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            return
        elif self._drag_mode is None and self.map:
            self.tool.on_hover(self._to_tool_event(event))
            self.hovered.emit(self.to_map(event.position()))
        self._update_cursor_and_repaint()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & self._drag_button:
            return
        drag_mode, self._drag_mode = self._drag_mode, None
        if drag_mode is _DragMode.TOOL:
            self.tool.on_release(self._to_tool_event(event))
        elif drag_mode is _DragMode.UNDECIDED and event.button() == self._drag_button:
            self.tool.on_click(self._to_tool_event(event))
        self._update_cursor_and_repaint()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        is_for_tool = (
            event.button() == Qt.MouseButton.LeftButton and not self._space_held and self.tool.accepts_double_clicks
        )
        if not is_for_tool or self.legend_box.contains(event.position()):
            self.mousePressEvent(event)
        elif self.map:
            self.tool.on_double_click(self._to_tool_event(event))
            self._update_cursor_and_repaint()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.map and not self._drag_mode:
            position = QPointF(event.pos())
            self.tool.on_context_menu(ToolEvent(self.to_map(position), position, event.globalPos(), event.modifiers()))
            self._update_cursor_and_repaint()

    def leaveEvent(self, event: QEvent) -> None:
        self.tool.on_leave()
        self.hovered.emit(None)
        self._update_cursor_and_repaint()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom with the wheel. A two-finger touchpad swipe pans, or zooms if Ctrl is held."""
        is_swipe = (
            event.deviceType() == QInputDevice.DeviceType.TouchPad and event.phase() != Qt.ScrollPhase.NoScrollPhase
        )
        if is_swipe and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan_by(event.pixelDelta().x(), event.pixelDelta().y())
        elif notches := event.angleDelta().y() / 120:
            self.zoom_by(ZOOM_STEP**notches, event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_by(max(1 + event.value(), 0.1), event.position())
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key == Qt.Key.Key_Escape:
            self._cancel_gesture()
        elif key == Qt.Key.Key_Space:
            self._space_held = True
        elif self.tool.on_key_press(event):
            pass
        elif key in _PAN_DIRECTIONS:
            self.pan_by(_PAN_DIRECTIONS[key][0] * _KEY_PAN_PIXELS, _PAN_DIRECTIONS[key][1] * _KEY_PAN_PIXELS)
        elif key in _ZOOM_EXPONENTS:
            self.zoom_by(ZOOM_STEP ** _ZOOM_EXPONENTS[key])
        else:
            event.ignore()
        self._update_cursor_and_repaint()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._space_held = False
            self._update_cursor_and_repaint()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._space_held = False  # the key release will be delivered to another widget
        self._update_cursor_and_repaint()

    def _paint(self, painter: QPainter) -> None:
        super()._paint(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for paint in (*self.overlays, self.tool.paint):
            painter.save()
            paint(painter, self.view)
            painter.restore()

    def _to_tool_event(self, event: QMouseEvent) -> ToolEvent:
        position = event.position()
        return ToolEvent(self.to_map(position), position, event.globalPosition().toPoint(), event.modifiers())

    def _cancel_gesture(self) -> None:
        self._drag_mode = None
        self.tool.cancel()

    def _update_cursor_and_repaint(self) -> None:
        if self._drag_mode is _DragMode.PAN:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
        else:
            self.setCursor(Qt.CursorShape.OpenHandCursor if self._space_held else self.tool.cursor)
        self.update()
