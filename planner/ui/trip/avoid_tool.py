"""A lasso that draws an area for the current trip to avoid."""

import shapely
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from planner.export.locations import has_references
from planner.model.avoidance import Avoidance
from planner.model.base import Point, to_point
from planner.render.camera import Camera
from planner.ui.canvas.tool import Tool, ToolEvent
from planner.ui.overlay_painter import OverlayPainter
from planner.ui.toolbox import ROUTE_TOOL
from planner.ui.trip.avoid_box import add_avoidance
from planner.ui.workspace import Workspace

_SIMPLIFY_TOLERANCE_PIXELS = 2
_MIN_AREA_SQUARE_PIXELS = 100  # a smaller loop counts as a click


class AvoidTool(Tool):
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._stroke: list[Point] = []

    def on_press(self, event: ToolEvent) -> bool:
        self._stroke = [event.point]
        return True

    def on_drag(self, event: ToolEvent) -> None:
        self._stroke.append(event.point)

    def on_release(self, event: ToolEvent) -> None:
        document, outline = self._workspace.document, self._build_outline()
        point = to_point(shapely.get_coordinates(shapely.Polygon(outline).centroid)[0]) if outline else event.point
        name = f"Area {len(document.trip.avoid) + 1}"
        if not outline and has_references(document.map):
            name = document.map.describe_place_or_location(point, document.campaign.units)
        add_avoidance(document, Avoidance(name, point, outline=outline))
        self._workspace.tools.select_tool(ROUTE_TOOL)

    def cancel(self) -> None:
        self._stroke = []

    def paint(self, painter: QPainter, view: Camera) -> None:
        overlay = OverlayPainter(painter, view, self._workspace.canvas_controller.style.theme)
        overlay.draw_polyline([*self._stroke, *self._stroke[:1]])

    def _build_outline(self) -> tuple[Point, ...]:
        """Return the outline of the stroke's largest loop, or an empty tuple if it encloses no area."""
        if len(self._stroke) < 3:
            return ()
        units_per_pixel = self._workspace.canvas.units_per_pixel
        loops = shapely.get_parts(shapely.make_valid(shapely.Polygon(self._stroke), method="structure"))
        loop = max(loops, key=lambda part: part.area, default=None)
        if not isinstance(loop, shapely.Polygon) or loop.area < _MIN_AREA_SQUARE_PIXELS * units_per_pixel**2:
            return ()
        ring = loop.exterior.simplify(_SIMPLIFY_TOLERANCE_PIXELS * units_per_pixel)
        return tuple(map(to_point, shapely.get_coordinates(ring)[:-1]))
