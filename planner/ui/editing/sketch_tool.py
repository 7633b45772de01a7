"""Base class of the tools that draw a path, by clicks, freehand strokes or both."""

import math

import shapely
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent

from planner.editing.items import ItemRef
from planner.editing.shapes import Path, to_path
from planner.model.base import Point
from planner.ui.canvas.tool import ToolEvent
from planner.ui.editing.context import EditorContext, EditTool

FINISH_HINT = "Double-click or press Enter to finish. Backspace removes the last point; Esc cancels."

_SIMPLIFY_TOLERANCE_PIXELS = 1.3
_MIN_DRAG_PIXELS = 12  # a shorter drag counts as a click


class SketchTool(EditTool):
    """Collects a path and passes it to `commit_path`. A path drawn in a single drag is committed on release."""

    cursor = Qt.CursorShape.CrossCursor
    is_closed = False  # whether a click on its first point completes it
    max_points = math.inf

    def __init__(self, context: EditorContext) -> None:
        super().__init__(context)
        self.strokes: list[Path] = []  # one for each click or drag
        self.pointer: Point | None = None  # after snapping
        self.is_snapped = False
        self._drag_points: list[Point] = []  # while the button is down
        self._press_position, self._is_dragging = QPointF(), False
        context.document.opened.connect(self.cancel)

    def snap_pointer(self, event: ToolEvent) -> Point:
        return event.point

    def simplify_stroke(self, stroke: list[Point]) -> Path:
        """Return the vertices for a freehand `stroke` (Douglas-Peucker)."""
        tolerance = _SIMPLIFY_TOLERANCE_PIXELS * self.context.workspace.canvas.units_per_pixel
        return to_path(shapely.LineString(stroke).simplify(tolerance, preserve_topology=False).coords)

    def commit_path(self, points: Path) -> None:
        raise NotImplementedError

    def on_path_changed(self) -> None:
        """Called when the path or the pointer position changes."""

    @property
    def min_points(self) -> int:
        return 3 if self.is_closed else 2

    @property
    def points(self) -> Path:
        return to_path([point for stroke in self.strokes for point in stroke])

    @property
    def preview(self) -> Path:
        """The path, extended by the current stroke or the pointer position."""
        return to_path([*self.points, *self._get_current_stroke()])

    def on_hover(self, event: ToolEvent) -> None:
        points = self.points
        closes_path = self.is_closed and len(points) > 2 and math.dist(points[0], event.point) < self.context.hit_radius
        self.pointer = points[0] if closes_path else self.snap_pointer(event)
        self.is_snapped = self.pointer != event.point
        self.on_path_changed()

    def on_press(self, event: ToolEvent) -> bool:
        self.on_hover(event)
        self._drag_points = [self.pointer or event.point]
        self._is_dragging = False
        self._press_position = event.position
        return True

    def on_drag(self, event: ToolEvent) -> None:
        self._is_dragging |= (event.position - self._press_position).manhattanLength() > _MIN_DRAG_PIXELS
        if self._drag_points:
            self._drag_points.append(event.point)
        self.on_hover(event)

    def on_release(self, event: ToolEvent) -> None:
        previous_points = self.points
        stroke = self._get_current_stroke()
        was_dragged = self._is_dragging
        self._drag_points, self._is_dragging = [], False
        if not stroke:
            return
        is_repeated = (
            bool(previous_points)
            and not was_dragged
            and math.dist(previous_points[-1], stroke[0]) < self.context.hit_radius / 2
        )
        closes_path = self.is_closed and len(previous_points) > 2 and stroke[-1] == previous_points[0]
        if not is_repeated:
            self.strokes.append(stroke)
        if (
            closes_path
            or (was_dragged and not previous_points)
            or (is_repeated and len(previous_points) > 1)
            or len(self.points) >= self.max_points
        ):
            self.finish()
        self._notify_changed()

    def on_double_click(self, event: ToolEvent) -> None:
        if len(self.points) >= self.min_points:
            self.finish()

    def on_context_menu(self, event: ToolEvent) -> None:
        self.finish()

    def on_leave(self) -> None:
        self.pointer = None
        self.on_path_changed()

    def cancel(self) -> None:
        self.strokes = []
        self._drag_points = []
        self._is_dragging = False
        self.pointer = None
        self._notify_changed()

    def on_key_press(self, event: QKeyEvent) -> bool:
        if self.strokes and event.key() == Qt.Key.Key_Backspace:
            self.strokes.pop()
            self._notify_changed()
        elif self.strokes and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.finish()
        else:
            return False
        return True

    def is_editable(self, ref: ItemRef) -> bool:
        return not self.strokes and super().is_editable(ref)

    def finish(self) -> None:
        points, self.strokes = self.points, []
        if len(set(points)) >= self.min_points:
            with self.context.workspace.banner.report_errors():
                self.commit_path(points)
        self._notify_changed()

    def _notify_changed(self) -> None:
        self.on_path_changed()
        self.context.show_hint()
        self.context.workspace.actions.refresh()

    def _get_current_stroke(self) -> Path:
        ends = (self.pointer,) if self.pointer else ()
        if self._is_dragging and self._drag_points:
            return self.simplify_stroke([*self._drag_points[:-1], *(ends or self._drag_points[-1:])])
        return tuple(self._drag_points[:1]) or ends
