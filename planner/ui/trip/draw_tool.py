"""The tool that draws a leg by hand, as a series of clicks or as one stroke."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent

from planner.editing.route_marking import split_at_ports
from planner.editing.trip_path import TripPath
from planner.editing.waypoints import append_waypoint
from planner.model.base import Point
from planner.model.trip import Trip, Waypoint
from planner.ui.canvas.tool import ToolEvent
from planner.ui.toolbox import ROUTE_TOOL
from planner.ui.trip.draft_tool import DraftTripTool
from planner.ui.trip.marking_tool import MARKING_TOOL
from planner.ui.workspace import Workspace

DRAW_TOOL = "draw_route"

_DRAWING_HINT = "Click each bend. Double-click or press Enter at the end; Backspace takes a bend back; Esc cancels."
_STROKE_SPACING_PIXELS = 14  # minimum spacing of a stroke's shape points


class DrawTool(DraftTripTool):
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._point_groups: list[list[Point]] = []  # the points added by each click
        self._last_position = QPointF()
        self._is_single_stroke = False

    def on_press(self, event: ToolEvent) -> bool:
        self._last_position, self._is_single_stroke = event.position, not self._draft
        if self._draft:
            self._add_point(event.point)
        else:
            extends_trip = self._hit_tester.find_waypoint(event.point) == len(self._document.trip.waypoints) - 1
            self._point_groups = []
            self._start_draft(
                None if extends_trip else self._hit_tester.trace_to(event.point, event.point)[-1], _DRAWING_HINT
            )
        return True

    def on_drag(self, event: ToolEvent) -> None:
        if self._draft and (event.position - self._last_position).manhattanLength() > _STROKE_SPACING_PIXELS:
            self._last_position = event.position
            self._add_point(event.point)

    def on_release(self, event: ToolEvent) -> None:
        if self._draft and self._is_single_stroke and self._point_groups:
            self._add_point(event.point)
            self._finish_leg()

    def on_hover(self, event: ToolEvent) -> None:
        if self._draft:
            self._workspace.plan_controller.preview_trip(
                self._build_trip(self._draft, self._trace_to(self._draft, event.point))
            )

    def on_double_click(self, event: ToolEvent) -> None:
        self._finish_leg()

    def on_context_menu(self, event: ToolEvent) -> None:
        self._finish_leg()

    def on_key_press(self, event: QKeyEvent) -> bool:
        if self._draft and event.key() == Qt.Key.Key_Backspace:
            self._point_groups = self._point_groups[:-1]
            self._workspace.plan_controller.preview_trip(self._build_trip(self._draft))
        elif self._draft and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish_leg()
        else:
            return False
        return True

    def _trace_to(self, draft: Trip, point: Point) -> list[Point]:
        start = self._point_groups[-1][-1] if self._point_groups else draft.waypoints[-1].point
        return [shape_point for shape_point in self._hit_tester.trace_to(start, point) if shape_point != start]

    def _add_point(self, point: Point) -> None:
        if self._draft and (group := self._trace_to(self._draft, point)):
            self._point_groups.append(group)
            self._workspace.plan_controller.preview_trip(self._build_trip(self._draft))

    def _build_trip(self, draft: Trip, preview_points: list[Point] | None = None) -> Trip:
        points = [point for group in (*self._point_groups, preview_points or []) for point in group]
        if not points:
            return draft
        world = self._document.map
        trip = append_waypoint(draft, Waypoint(points[-1], drawn=True, shape_points=tuple(points[:-1])))
        has_ports = sum(place.port for place in world.places) > 1
        return split_at_ports(TripPath(world, trip)) if world.picture and has_ports and not trip.play else trip

    def _finish_leg(self) -> None:
        if not (self._draft and self._point_groups):
            return
        picture, trip = self._document.map.picture, self._build_trip(self._draft)
        self._commit_draft(trip)
        # On an unclassified picture, the time is a guess until the GM says what the line crosses.
        needs_marks = picture and picture.background_terrain and not trip.play
        self._workspace.tools.select_tool(MARKING_TOOL if needs_marks else ROUTE_TOOL)
