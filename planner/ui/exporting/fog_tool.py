"""A brush that reveals land to the players or hides it."""

from dataclasses import replace
from functools import lru_cache

import shapely
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath
from PySide6.QtWidgets import QWidget
from shapely.geometry.base import BaseGeometry

from planner.model.base import Point
from planner.model.fog_of_war import FogOfWar, buffer_path, compute_known_area
from planner.render.camera import Camera
from planner.render.drawing import build_lines_path, build_pen
from planner.render.theme import with_opacity
from planner.ui.canvas.tool import Tool, ToolEvent
from planner.ui.toolbox import ToolSpec
from planner.ui.workspace import Workspace
lazy from planner.ui.exporting.fog_panel import FogPanel

_OVERLAY_COLOR = QColor(28, 30, 38, 150)


def add_fog_tool(workspace: Workspace) -> None:
    tool = FogTool(workspace)

    def build_panel() -> QWidget:
        return FogPanel(workspace, tool)

    hint = "Drag over the land that the players know. Hold Shift to do the opposite."
    workspace.tools.add(ToolSpec("known", "Fo&g of war", "eye-outline", tool, hint, "K", build_panel, ("View", 3)))


class FogTool(Tool):
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.is_reveal_mode, self.radius_pixels = True, 30
        self._pointer: Point | None = None
        self._stroke: BaseGeometry | None = None
        self._is_stroke_revealing = True

    def commit_fog(self, undo_text: str, fog: FogOfWar) -> None:
        """Commit `fog` as an undoable edit. Marking the first area also turns on `hides_rest`."""
        document = self._workspace.document
        is_first_area = bool(fog.areas) and not document.campaign.fog_of_war.areas
        document.edit(
            undo_text, replace(document.campaign, fog_of_war=replace(fog, hides_rest=fog.hides_rest or is_first_area))
        )

    def on_hover(self, event: ToolEvent) -> None:
        self._pointer = event.point

    def on_leave(self) -> None:
        self._pointer = None

    def on_press(self, event: ToolEvent) -> bool:
        self._is_stroke_revealing = self.is_reveal_mode != bool(event.modifiers & Qt.KeyboardModifier.ShiftModifier)
        self._pointer, self._stroke = event.point, self._compute_brush_area(event.point, event.point)
        return True

    def on_drag(self, event: ToolEvent) -> None:
        if self._stroke is not None:
            self._stroke = self._stroke.union(self._compute_brush_area(self._pointer or event.point, event.point))
        self._pointer = event.point

    def on_release(self, event: ToolEvent) -> None:
        stroke, self._stroke, fog = self._stroke, None, self._workspace.document.campaign.fog_of_war
        if stroke is not None and self._is_stroke_revealing:
            self.commit_fog("Reveal land", fog.reveal_area(stroke))
        elif stroke is not None:
            self.commit_fog("Hide land", fog.hide_area(stroke))

    def cancel(self) -> None:
        self._stroke = None

    def paint(self, painter: QPainter, view: Camera) -> None:
        theme, campaign = self._workspace.canvas_controller.style.theme, self._workspace.document.campaign
        area = compute_known_area(campaign.map, campaign.fog_of_war, campaign.trips)
        if self._stroke is not None:
            area = area.union(self._stroke) if self._is_stroke_revealing else area.difference(self._stroke)
        outline = view.transform.map(_build_outline(area))
        overlay = QPainterPath(outline)
        overlay.addRect(QRectF(0, 0, view.width, view.height))
        # The overlay is faint while the fog is off, so that the GM can see what to mark.
        painter.fillPath(
            overlay, _OVERLAY_COLOR if campaign.fog_of_war.hides_rest else with_opacity(_OVERLAY_COLOR, 0.25)
        )
        painter.strokePath(outline, build_pen(theme.highlight, 1.5))
        if self._pointer:
            brush = view.transform.map(_build_outline(self._compute_brush_area(self._pointer, self._pointer)))
            for outline_pen in (build_pen(theme.halo, 3.5), build_pen(theme.ink, 1.5)):
                painter.strokePath(brush, outline_pen)

    def _compute_brush_area(self, start: Point, end: Point) -> BaseGeometry:
        world, radius = self._workspace.document.map, self.radius_pixels * self._workspace.canvas.units_per_pixel
        # On hexes the radius is a whole number of steps, so the brush is a hexagon of at least one hex.
        return buffer_path(
            world, [world.snap(start), world.snap(end)], max(int(radius) + 0.05, 0.55) if world.grid else radius
        )


@lru_cache(maxsize=4)
def _build_outline(area: BaseGeometry) -> QPainterPath:
    return build_lines_path(shapely.get_rings(shapely.get_parts(area)))
