"""The default tool: two clicks create a trip; dragging and the context menu edit it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from planner.editing.waypoints import (
    append_waypoint,
    move_waypoint,
    remove_waypoint,
    replace_shape_points,
    replace_waypoint,
    split_leg,
)
from planner.model.base import Point
from planner.model.trip import Trip, Waypoint
from planner.render.camera import Camera
from planner.ui.canvas.map_canvas import CLICK_TOLERANCE_PIXELS
from planner.ui.canvas.tool import ToolEvent
from planner.ui.toolbox import ROUTE_TOOL
from planner.ui.trip.draft_tool import DraftTripTool, paint_handles
from planner.ui.trip.marking_tool import MARKING_TOOL, MarkingTool
from planner.ui.trip.waypoint_editor import WaypointEditor
from planner.ui.workspace import Workspace

_DESTINATION_HINT = "Now click where the party is going. Shift + click to stop on the way; Esc to cancel."
_ORIGIN_ONLY_HINT = "Click where the party is going. Drag A to start somewhere else."


class RouteTool(DraftTripTool):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._marking_tool = MarkingTool(workspace)  # supplies the context menu's stretch actions
        self._drag_edit: Callable[[Point], Trip] | None = None  # maps the drag position to the edited trip
        self._press_position: QPointF | None = None  # None once the pointer has moved beyond the click tolerance
        workspace.document.changed.connect(self._update_hint)
        workspace.tools.changed.connect(self._update_hint)

    def on_hover(self, event: ToolEvent) -> None:
        if self._draft:
            self.cursor = Qt.CursorShape.CrossCursor
            self._workspace.plan_controller.preview_trip(self._extend_to(self._draft, event.point))
            return
        entry_index = self._hit_tester.find_entry(event.point)
        self._workspace.canvas_controller.set_hovered_entry(entry_index)
        is_draggable = entry_index is not None or self._hit_tester.find_waypoint(event.point) is not None
        self.cursor = Qt.CursorShape.SizeAllCursor if is_draggable else Qt.CursorShape.CrossCursor

    def on_leave(self) -> None:
        self._workspace.canvas_controller.set_hovered_entry(None)

    def on_click(self, event: ToolEvent) -> None:
        is_shift_held = bool(event.modifiers & Qt.KeyboardModifier.ShiftModifier)
        if self._draft and is_shift_held:
            self._draft = self._extend_to(self._draft, event.point)
        elif self._draft:
            if len((trip := self._extend_to(self._draft, event.point)).waypoints) > 1:
                self._commit_draft(trip)
                self._explain_background_terrain()
        elif self._is_destination(event.point) or (is_shift_held and self._document.trip.waypoints):
            self._append_destination(event.point)
            self._explain_background_terrain()
        else:
            self._start_draft(self._hit_tester.snap_point(event.point), _DESTINATION_HINT)

    def on_double_click(self, event: ToolEvent) -> None:
        if (index := self._hit_tester.find_waypoint(event.point)) is not None:
            self.cancel()
            WaypointEditor(self._workspace, index).show_at(event.global_position)

    def on_press(self, event: ToolEvent) -> bool:
        self._drag_edit = None if self._draft else self._get_drag_edit(event.point)
        self._press_position = event.position
        return self._drag_edit is not None

    def on_drag(self, event: ToolEvent) -> None:
        if self._drag_edit and not (
            self._press_position and (event.position - self._press_position).manhattanLength() <= CLICK_TOLERANCE_PIXELS
        ):
            self._press_position = None
            self._workspace.plan_controller.preview_trip(self._drag_edit(self._hit_tester.snap_point(event.point)))

    def on_release(self, event: ToolEvent) -> None:
        drag_edit, self._drag_edit = self._drag_edit, None
        if self._press_position is not None:
            self.on_click(event)
        elif drag_edit:
            self._document.edit_trip("Change the route", drag_edit(self._hit_tester.snap_point(event.point)))
            self._workspace.plan_controller.preview_trip(None)

    def cancel(self) -> None:
        super().cancel()
        if self._drag_edit:
            self._drag_edit = None
            self._workspace.plan_controller.preview_trip(None)

    def on_context_menu(self, event: ToolEvent) -> None:
        trip, point = self._document.trip, event.point
        if self._draft:
            self.cancel()
        elif (index := self._hit_tester.find_waypoint(point)) is not None:
            self._document.edit_trip("Remove a stop", remove_waypoint(trip, index))
        else:
            self._build_context_menu(point).popup(event.global_position)

    def paint(self, painter: QPainter, view: Camera) -> None:
        paint_handles(painter, self._workspace)

    def _clear_draft(self) -> None:
        super()._clear_draft()
        self._drag_edit = None

    def _update_hint(self) -> None:
        if self._workspace.tools.current == ROUTE_TOOL and not self._draft:
            self._workspace.tools.set_hint(_ORIGIN_ONLY_HINT if len(self._document.trip.waypoints) == 1 else "")

    def _explain_background_terrain(self) -> None:
        """On an unclassified picture, a found route ignores what is painted. Say so, and offer the remedy."""
        if (picture := self._document.map.picture) and picture.background_terrain:
            self._workspace.banner.show_message(
                f"This route takes all unmarked ground to be {picture.background_terrain.label}.",
                button=("Say what it crosses", partial(self._workspace.tools.select_tool, MARKING_TOOL)),
            )

    def _is_destination(self, point: Point) -> bool:
        """Return whether the trip has only an origin, typed or inherited from play, and `point` is elsewhere."""
        return len(self._document.trip.waypoints) == 1 and self._hit_tester.find_waypoint(point) is None

    def _extend_to(self, trip: Trip, point: Point) -> Trip:
        snapped = self._hit_tester.snap_point(point)
        return (
            trip if trip.waypoints and snapped == trip.waypoints[-1].point else append_waypoint(trip, Waypoint(snapped))
        )

    def _append_destination(self, point: Point) -> None:
        self._document.edit_trip("Add a stop", self._extend_to(self._document.trip, point))

    def _get_drag_edit(self, point: Point) -> Callable[[Point], Trip] | None:
        """Return the edit that dragging from `point` performs, or None if there is nothing to drag."""
        trip = self._document.trip
        if (index := self._hit_tester.find_waypoint(point)) is not None:
            return partial(move_waypoint, trip, index)
        if shape_point := self._hit_tester.find_shape_point(point):
            return partial(replace_shape_points, trip, shape_point[0], slice(shape_point[1], shape_point[1] + 1))
        if (index := self._hit_tester.find_leg(point)) is None:
            return None
        if trip.waypoints[index].drawn:
            segment_index = self._hit_tester.find_segment(index, point)
            return partial(replace_shape_points, trip, index, slice(segment_index, segment_index))
        return partial(split_leg, trip, index)

    def _build_context_menu(self, point: Point) -> QMenu:
        trip, menu = self._document.trip, QMenu(self._workspace.canvas)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def add_edit_action(text: str, edited_trip: Trip) -> None:
            menu.addAction(text, partial(self._document.edit_trip, text, edited_trip))

        if (entry_index := self._hit_tester.find_entry(point)) is not None:
            menu.addAction(
                "Read this hour", partial(self._workspace.canvas_controller.entry_activated.emit, entry_index)
            )
        if shape_point := self._hit_tester.find_shape_point(point):
            add_edit_action(
                "Remove this bend",
                replace_shape_points(trip, shape_point[0], slice(shape_point[1], shape_point[1] + 1)),
            )
        if (index := self._hit_tester.find_leg(point)) is not None:
            waypoint = trip.waypoints[index]
            text = "Find the way for this leg" if waypoint.drawn else "Draw this leg by hand"
            add_edit_action(
                text, replace_waypoint(trip, index, replace(waypoint, drawn=not waypoint.drawn, shape_points=()))
            )
        if stretch := self._marking_tool.find_stretch(point):
            self._marking_tool.populate_menu(menu.addMenu("This stretch is"), stretch)
            menu.addAction("Name the stops…", partial(self._workspace.tools.select_tool, MARKING_TOOL))
        menu.addSeparator()
        menu.addAction(
            "Start a trip here", partial(self._start_draft, self._hit_tester.snap_point(point), _DESTINATION_HINT)
        )
        if trip.waypoints:
            menu.addAction("Go on to here", partial(self._append_destination, point))
        if len(trip.waypoints) > 1:
            add_edit_action(
                "End here instead", move_waypoint(trip, len(trip.waypoints) - 1, self._hit_tester.snap_point(point))
            )
        return menu
