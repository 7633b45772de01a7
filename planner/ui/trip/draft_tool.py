"""The base of the route tools: a draft trip that is previewed under the pointer and then committed."""

from dataclasses import replace

from PySide6.QtGui import QPainter

from planner.editing.trips import create_similar_trip, is_replaceable
from planner.model.base import Point
from planner.model.trip import Trip, Waypoint
from planner.play.now import continue_from_now
from planner.render.drawing import build_pen
from planner.render.route_markers import WAYPOINT_RADIUS, list_markers
from planner.ui.canvas.tool import Tool
from planner.ui.trip.hit_testing import RouteHitTester
from planner.ui.workspace import Workspace

_MAX_HANDLES = 40  # per drawn leg; more would hide the line


def paint_handles(painter: QPainter, workspace: Workspace) -> None:
    """Paint a handle on each shape point of the displayed trip, unless it would hide a step's number."""
    theme = workspace.canvas_controller.style.theme
    painter.setPen(build_pen(theme.route, 1.5))
    painter.setBrush(theme.halo)
    canvas = workspace.canvas
    markers = list_markers(canvas.view, canvas.route) if canvas.route else []
    step_positions = [canvas.to_screen(marker.point) for marker in markers if marker.kind == "step"]
    for waypoint in workspace.plan_controller.trip.waypoints:
        for shape_point in waypoint.shape_points if len(waypoint.shape_points) <= _MAX_HANDLES else ():
            position = canvas.to_screen(shape_point)
            if all((position - step).manhattanLength() > WAYPOINT_RADIUS for step in step_positions):
                painter.drawEllipse(position, 3.5, 3.5)


class DraftTripTool(Tool):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._document, self._hit_tester = workspace, workspace.document, RouteHitTester(workspace)
        self._draft: Trip | None = None  # the waypoints confirmed so far
        self._is_new = False
        self._last_created_waypoints: tuple[Waypoint, ...] = ()  # of the last trip that this tool created
        workspace.document.changed.connect(self._clear_draft)

    def cancel(self) -> None:
        if self._draft:
            self._clear_draft()
            self._workspace.plan_controller.preview_trip(None)

    def _start_draft(self, start: Point | None, hint: str) -> Trip:
        """Start a new trip at `start` or, if it is None, an extension of the current trip."""
        trip = self._document.trip
        if start:
            trip = continue_from_now(self._document.campaign, create_similar_trip(trip, Waypoint(start)))
        self._draft, self._is_new = trip, start is not None
        self._workspace.plan_controller.preview_trip(self._draft)
        self._workspace.tools.set_hint(hint)
        return self._draft

    def _commit_draft(self, trip: Trip) -> None:
        """Commit `trip` to the document. A new trip overwrites the current one only if that is replaceable."""
        document, current_trip, is_new = self._document, self._document.trip, self._is_new
        self.cancel()
        if not is_new:
            document.edit_trip("Add a stop", trip)
        elif is_replaceable(replace(current_trip, inherited_state=None), self._last_created_waypoints):
            document.edit_trip("Plan a trip", replace(trip, name=current_trip.name))
        else:
            document.add_trip("Plan a trip", trip)
        self._last_created_waypoints = trip.waypoints if is_new else ()

    def _clear_draft(self) -> None:
        if self._draft:
            self._draft = None
            self._workspace.tools.set_hint("")
