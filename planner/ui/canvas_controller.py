"""Synchronizes the canvas with the document and the current plan."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from planner.render.route_marks import RouteMarks, get_entry_path
from planner.render.theme import Style
from planner.rules.encounters import get_patrol_ranges
from planner.ui.canvas.map_canvas import MapCanvas
from planner.ui.document import Document
from planner.ui.planning import PlanController


class CanvasController(QObject):
    style_changed = Signal()
    entry_hovered = Signal(object)  # index of the hovered itinerary entry, or None
    entry_activated = Signal(int)  # index of an itinerary entry to select and reveal

    def __init__(self, document: Document, plan_controller: PlanController, canvas: MapCanvas) -> None:
        super().__init__(canvas)
        self._document, self._plan_controller, self._canvas = document, plan_controller, canvas
        self._route_marks = RouteMarks()
        self._hide_requesters: set[object] = set()
        self.style = Style(patrols=get_patrol_ranges(document.rules))
        document.opened.connect(lambda: canvas.set_map(document.map))
        document.changed.connect(self._sync_map)
        plan_controller.requested.connect(self._sync_waypoints)
        plan_controller.summary_changed.connect(self._sync_route)

    def update_style(self, **changes: Any) -> None:
        if (style := replace(self.style, **changes)) != self.style:
            self.style = style
            self._canvas.set_style(style)
            self.style_changed.emit()

    def highlight_entries(self, entries: range | None) -> None:
        """Highlight the part of the route covered by the itinerary entries at indices `entries`."""
        plan = self._plan_controller.plan
        highlighted_entries = plan.itinerary.entries[entries.start : entries.stop] if plan and entries else []
        line = [point for entry in highlighted_entries for point in get_entry_path(entry)]
        self._set_route(replace(self._route_marks, highlight=line or None))

    def set_route_hidden(self, requester: object, hidden: bool) -> None:
        """Hide the route for as long as at least one `requester` has asked for it to be hidden."""
        if hidden:
            self._hide_requesters.add(requester)
        else:
            self._hide_requesters.discard(requester)
        self._set_route(self._route_marks)

    def set_hovered_entry(self, entry_index: int | None) -> None:
        self.highlight_entries(None if entry_index is None else range(entry_index, entry_index + 1))
        self.entry_hovered.emit(entry_index)

    def zoom_to_trip(self) -> None:
        plan = self._plan_controller.plan
        self._canvas.zoom_to_points(plan.itinerary.route.path if plan else self._route_marks.waypoints)

    def _sync_map(self) -> None:
        document = self._document
        patrols = None if self.style.patrols is None else get_patrol_ranges(document.rules)
        self.update_style(units=document.campaign.units, patrols=patrols)
        self._canvas.set_map(document.map, keep_view=True)

    def _sync_route(self) -> None:
        summary, trip = self._plan_controller.summary, self._plan_controller.trip
        if summary:
            self._route_marks = summary.marks
        else:
            line = [point for waypoint in trip.waypoints for point in (*waypoint.shape_points, waypoint.point)]
            self._route_marks = RouteMarks(sketch=line if self._plan_controller.error and line else None)
        self._sync_waypoints()

    def _sync_waypoints(self) -> None:
        """Update the waypoint markers at once, without waiting for the route to be planned."""
        points = [self._document.map.snap(waypoint.point) for waypoint in self._plan_controller.trip.waypoints]
        if points and self._plan_controller.trip.play:  # a party in play may be between two hex centres
            points[0] = self._plan_controller.trip.waypoints[0].point
        self._route_marks = replace(self._route_marks, waypoints=points)
        self._set_route(self._route_marks)

    def _set_route(self, route_marks: RouteMarks) -> None:
        self._canvas.set_route(None if self._hide_requesters else route_marks)
