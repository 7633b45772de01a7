"""The ruler: the length of a path, and the party's travel time along it."""

from itertools import pairwise

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QPainter

from planner.editing.shapes import Path
from planner.editing.trips import create_similar_trip
from planner.errors import PlannerError
from planner.model.base import Point
from planner.model.hexgrid import OFF_GRID
from planner.model.trip import Trip, Waypoint
from planner.planning.trip_planner import TripPlanner
from planner.render.camera import Camera
from planner.simulation.itinerary import Itinerary
from planner.ui.canvas.tool import ToolEvent
from planner.ui.editing.context import EditorContext
from planner.ui.editing.sketch_tool import SketchTool
from planner.ui.planning import PlanningQuery
from planner.ui.workspace import Workspace


class TravelTimeQuery(QObject):
    """Recomputes the itinerary along `path` whenever the path or the campaign changes."""

    changed = Signal()  # `path` or `result` changed

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self._document = workspace.document
        self._query = PlanningQuery(workspace.plan_controller, is_preview=True)
        self.path: Path = ()
        self.result: Itinerary | PlannerError | None = None
        self._query.finished.connect(self._on_result)
        workspace.document.changed.connect(self._request_itinerary)

    @property
    def trip(self) -> Trip:
        """A drawn trip along `path`, with the settings of the current trip."""
        end = Waypoint(self.path[-1], drawn=True, shape_points=self.path[1:-1])
        return create_similar_trip(self._document.trip, Waypoint(self.path[0]), end)

    def set_path(self, path: Path) -> None:
        if path != self.path:
            self.path = path
            if len(path) < 2:
                self.result = None
            self.changed.emit()
            self._request_itinerary()

    def _request_itinerary(self) -> None:
        if len(self.path) > 1:
            self._query.submit(TripPlanner.plan_itinerary, self._document.campaign, self.trip)
        else:
            self._query.cancel()

    def _on_result(self, result: Itinerary | PlannerError) -> None:
        self.result = result
        self.changed.emit()


class RulerTool(SketchTool):
    """Measures a path. A finished measurement stays on the map until the next one begins."""

    def __init__(self, context: EditorContext) -> None:
        self.time_query = TravelTimeQuery(context.workspace)
        self.prefers_hexes = True  # ignored on a polygon map
        self._completed_path: Path = ()
        super().__init__(context)

    @property
    def measures_in_hexes(self) -> bool:
        return self.prefers_hexes and self.context.world.grid is not None

    def get_hint(self) -> str:
        if self.strokes:
            return "Click further points. Double-click or press Enter to stop; Backspace removes the last point."
        return "Drag, or click two or more points, to measure. Esc clears the ruler."

    def format_length(self, path: Path) -> str:
        world = self.context.world
        if world.grid and self.measures_in_hexes:
            step_count = len(world.grid.trace_centres(path)) - 1
            return f"{step_count:,} {'hex' if step_count == 1 else 'hexes'}"
        return self.context.document.campaign.units.format_distance(world.geometry.measure_length(path))

    def snap_pointer(self, event: ToolEvent) -> Point:
        return self.context.snap_pointer(event, "link", "centres" if self.measures_in_hexes else "free")

    def simplify_stroke(self, stroke: list[Point]) -> Path:
        return stroke[0], stroke[-1]

    def commit_path(self, points: Path) -> None:
        self._completed_path = points
        self.time_query.changed.emit()

    def on_press(self, event: ToolEvent) -> bool:
        self._completed_path = ()
        return super().on_press(event)

    def cancel(self) -> None:
        self._completed_path = ()
        super().cancel()

    def on_path_changed(self) -> None:
        self.time_query.set_path(self._completed_path or self.preview)

    def paint(self, painter: QPainter, view: Camera) -> None:
        overlay = self.context.create_overlay(painter, view)
        grid = self.context.world.grid
        path = self.time_query.path
        if grid and self.measures_in_hexes and path:
            cells = grid.trace_cells(path)
            overlay.draw_hex_outline(grid, cells[cells != OFF_GRID], faint=True)
        geometry = self.context.world.geometry
        for part in geometry.split_path(geometry.densify_path(path)):
            overlay.draw_polyline(part.tolist())
        overlay.draw_handles(path)
        for point_count, (_, end) in enumerate(pairwise(path), 2):
            overlay.draw_label(end, self.format_length(path[:point_count]))
