"""Resizes a hex map by its edges, and selects the hex whose label sets the numbering."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter

from planner.editing.items import ItemRef
from planner.editing.map_properties import resize_grid
from planner.model.base import Point, to_point
from planner.model.hexgrid import LANE_WIDTH, OFF_GRID, HexGrid
from planner.render.camera import Camera
from planner.ui.canvas.tool import ToolEvent
from planner.ui.editing.context import EditorContext, EditTool
from planner.ui.overlay_painter import BADGE_RADIUS

EDGES = ("left", "top", "right", "bottom")  # in the order of a grid's bounds


class MapPropertiesTool(EditTool):
    groups = ("hexes",)

    def __init__(self, context: EditorContext) -> None:
        super().__init__(context)
        self._drag_start: tuple[int, Point] | None = None  # the edge's index in EDGES, and the pressed point
        self._added_lanes = 0  # columns or rows added by the current drag

    @property
    def cell(self) -> int:
        selected = self.context.single_selection
        return selected.item_index if selected and selected.group == "hexes" else 0

    def get_hint(self) -> str:
        if self.context.world.grid:
            return "Drag an edge’s handle to resize the map. Click a hex and type the number that your book gives it."
        return "To make the map larger, draw terrain beyond its edge, or drag its corners with the select tool."

    def resize_edge(self, edge: str, lane_count: int) -> None:
        with self.context.workspace.banner.report_errors():
            self.context.apply_edit("Resize the map", resize_grid(self.context.world, **{edge: lane_count}))

    def on_hover(self, event: ToolEvent) -> None:
        edge = self._find_edge(event)
        cursors = (Qt.CursorShape.SizeHorCursor, Qt.CursorShape.SizeVerCursor)
        self.cursor = Qt.CursorShape.ArrowCursor if edge is None else cursors[edge % 2]

    def on_press(self, event: ToolEvent) -> bool:
        edge = self._find_edge(event)
        self._drag_start = None if edge is None else (edge, event.point)
        self._added_lanes = 0
        return edge is not None

    def on_drag(self, event: ToolEvent) -> None:
        if self._drag_start and (grid := self.context.world.grid):
            edge, start = self._drag_start
            lane_count = round((event.point[edge % 2] - start[edge % 2]) / _get_lane_offset(grid, edge))
            self._added_lanes = max(lane_count, 1 - (grid.columns, grid.rows)[edge % 2])

    def on_release(self, event: ToolEvent) -> None:
        if self._drag_start and self._added_lanes and self.context.world.grid:
            self.resize_edge(EDGES[self._drag_start[0]], self._added_lanes)
        self.cancel()

    def on_click(self, event: ToolEvent) -> None:
        if (grid := self.context.world.grid) and (cell := grid.find_cell(event.point)) != OFF_GRID:
            self.context.select([ItemRef("hexes", cell)])
            self.context.rename_requested.emit()

    def cancel(self) -> None:
        self._drag_start, self._added_lanes = None, 0

    def paint(self, painter: QPainter, view: Camera) -> None:
        if not (grid := self.context.world.grid):
            return
        overlay = self.context.create_overlay(painter, view)
        left, top, right, bottom = self._get_preview_bounds(grid)
        overlay.draw_polyline([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
        overlay.draw_hex_outline(grid, [self.cell])
        overlay.draw_label(grid.get_centre(self.cell), grid.format_label(self.cell))
        for edge, position in enumerate(handles := self._get_handle_positions(grid)):
            overlay.draw_badge(position, "arrow-up-down" if edge % 2 else "arrow-left-right")
        if self._drag_start:
            edge = self._drag_start[0]
            noun = ("column", "row")[edge % 2] + ("" if abs(self._added_lanes) == 1 else "s")
            label_point = view.pixel_to_point(handles[edge].x(), handles[edge].y())
            overlay.draw_label(label_point, f"{self._added_lanes:+} {noun}")

    def _get_preview_bounds(self, grid: HexGrid) -> list[float]:
        bounds = [*grid.bounds]
        if self._drag_start:
            bounds[self._drag_start[0]] += self._added_lanes * _get_lane_offset(grid, self._drag_start[0])
        return bounds

    def _get_handle_positions(self, grid: HexGrid) -> list[QPointF]:
        """Return the midpoint of the visible part of each edge, in canvas pixels."""
        canvas = self.context.workspace.canvas
        bounds = self._get_preview_bounds(grid)
        visible_bounds = np.clip(np.reshape(canvas.view.get_bounds(), (2, 2)), bounds[:2], bounds[2:])
        midpoints = np.tile(visible_bounds.mean(0), (4, 1))
        midpoints[range(4), [0, 1, 0, 1]] = bounds
        return [canvas.to_screen(to_point(midpoint)) for midpoint in midpoints]

    def _find_edge(self, event: ToolEvent) -> int | None:
        handles = self._get_handle_positions(grid) if (grid := self.context.world.grid) else []
        distances = (QLineF(position, event.position).length() for position in handles)
        return next((edge for edge, distance in enumerate(distances) if distance < BADGE_RADIUS + 3), None)


def _get_lane_offset(grid: HexGrid, edge: int) -> float:
    """Return the signed displacement of `edge` per added column or row."""
    return (LANE_WIDTH if grid.flat_topped == (edge % 2 == 0) else 1) * (-1 if edge < 2 else 1)
