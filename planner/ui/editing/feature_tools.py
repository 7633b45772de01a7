"""The tools that add lines, places and shortcuts."""

from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from planner.editing.grid_alignment import DEFAULT_ALIGNMENTS, GridAlignment, find_stroke_nodes, snap_line_to_grid
from planner.editing.items import ItemRef, add_item
from planner.editing.lines import add_line
from planner.editing.shapes import Path, project_onto_path
from planner.model.base import Point
from planner.model.features import LineFeature, LineKind, PlaceKind, Shortcut, ShortcutKind
from planner.render.camera import Camera
from planner.render.lines import build_line_pens
from planner.render.sprites import PLACE_SIZE, draw_sprite, render_place_symbol
from planner.ui.canvas.tool import ToolEvent
from planner.ui.editing.context import EditorContext
from planner.ui.editing.item_menu import add_crossing_at, add_place, split_line_at
from planner.ui.editing.select_tool import SelectTool
from planner.ui.editing.sketch_tool import FINISH_HINT, SketchTool

LineOperation = Literal["bridge", "split"]  # applied to an existing line


class LineTool(SketchTool):
    groups = ("lines",)

    def __init__(self, context: EditorContext) -> None:
        super().__init__(context)
        self.kind: LineKind = "road"
        self.operation: LineOperation | None = None
        self.alignments = dict(DEFAULT_ALIGNMENTS)

    @property
    def alignment(self) -> GridAlignment:
        return self.alignments[self.kind] if self.context.world.grid else "free"

    def get_hint(self) -> str:
        if self.operation == "bridge":
            return "Click a river, a wall or a cliff where it can be crossed. Any road drawn across it does the same."
        if self.operation == "split":
            return "Click a line to split it there, so that each part has its own settings."
        return FINISH_HINT if self.strokes else f"Drag to draw a {self.kind}, or click its points. Space and drag pans."

    def snap_pointer(self, event: ToolEvent) -> Point:
        if not self.operation:
            return self.context.snap_pointer(event, self.kind, self.alignment)
        if target := self._find_target_line(event.point):
            return project_onto_path(self.context.world.lines[target.item_index].points, event.point)[1]
        return event.point

    def simplify_stroke(self, stroke: list[Point]) -> Path:
        grid = self.context.world.grid
        if grid and self.alignment != "free":
            return find_stroke_nodes(grid, stroke, self.alignment)
        return super().simplify_stroke(stroke)

    def on_press(self, event: ToolEvent) -> bool:
        return not self.operation and super().on_press(event)

    def on_click(self, event: ToolEvent) -> None:
        if target := self._find_target_line(event.point):
            with self.context.workspace.banner.report_errors():
                if self.operation == "bridge":
                    add_crossing_at(self.context, target.item_index, event.point, secret=self.adds_secret)
                else:
                    split_line_at(self.context, target.item_index, event.point)

    def commit_path(self, points: Path) -> None:
        if len(points := self._align_to_grid(points)) > 1:
            line = LineFeature(self.kind, points, secret=self.adds_secret)
            self.context.apply_edit(f"Draw a {self.kind}", *add_line(self.context.world, line))

    def paint(self, painter: QPainter, view: Camera) -> None:
        super().paint(painter, view)
        overlay = self.context.create_overlay(painter, view)
        world = self.context.world
        points = self._align_to_grid(self.preview)
        overlay.draw_polyline(points, build_line_pens(self.kind, overlay.theme))
        overlay.draw_handles([stroke[-1] for stroke in self.strokes])
        if self.pointer and self.is_snapped:
            overlay.draw_handles([self.pointer], active=True)
        if len(points) > 1:
            miles = world.geometry.measure_straight_length(points)
            overlay.draw_label(points[-1], self.context.document.campaign.units.format_distance(miles))

    def _align_to_grid(self, points: Path) -> Path:
        return snap_line_to_grid(grid, points, self.alignment) if (grid := self.context.world.grid) else points

    def _find_target_line(self, point: Point) -> ItemRef | None:
        lines = [ref for ref in self.context.find_items_at(point) if ref.group == "lines"]
        candidates = [
            ref for ref in lines if self.operation == "split" or self.context.world.lines[ref.item_index].is_barrier
        ]
        return candidates[0] if candidates else None


class ShortcutTool(SketchTool):
    groups = ("shortcuts",)
    max_points = 2
    secret_override = True

    def __init__(self, context: EditorContext) -> None:
        super().__init__(context)
        self.kind: ShortcutKind = "climb"

    def get_hint(self) -> str:
        return f"Click where the {self.kind} {'ends' if self.strokes else 'begins, and then where it ends'}."

    def snap_pointer(self, event: ToolEvent) -> Point:
        return self.context.snap_pointer(event, "link", "centres")

    def simplify_stroke(self, stroke: list[Point]) -> Path:
        return stroke[0], stroke[-1]

    def commit_path(self, points: Path) -> None:
        shortcut = Shortcut(self.kind, points[0], points[-1], secret=self.adds_secret)
        self.context.apply_edit("Add a shortcut", *add_item(self.context.world, shortcut))

    def paint(self, painter: QPainter, view: Camera) -> None:
        super().paint(painter, view)
        overlay = self.context.create_overlay(painter, view)
        overlay.draw_polyline(self.preview, build_line_pens("shortcut", overlay.theme))
        overlay.draw_handles(self.preview, active=True)


class PlaceTool(SelectTool):
    """Adds places. Existing places are selected and dragged as with the select tool."""

    groups = ("places",)

    def __init__(self, context: EditorContext) -> None:
        super().__init__(context)
        self.kind: PlaceKind = "town"
        self._preview_point: Point | None = None  # the position of the place that a click would add

    def get_hint(self) -> str:
        article = "an" if self.kind[0] in "aeiou" else "a"
        return f"Click to add {article} {self.kind}, and type its name. Drag a place to move it."

    def on_hover(self, event: ToolEvent) -> None:
        super().on_hover(event)
        self._preview_point = None
        if not self._find_existing_place(event.point):
            self._preview_point = self.context.snap_pointer(event, "place", "centres")
            self.cursor = Qt.CursorShape.CrossCursor

    def on_click(self, event: ToolEvent) -> None:
        point = self.context.snap_pointer(event, "place", "centres")
        if existing := self._find_existing_place(event.point):
            self.context.select([existing])
        elif self.context.world.get_terrain(point) is None:
            self.context.workspace.banner.show_message(
                "That is off the map, where nobody could reach it. Paint terrain there first."
            )
        else:
            add_place(self.context, point, self.kind)
        self._preview_point = None

    def on_leave(self) -> None:
        super().on_leave()
        self._preview_point = None

    def paint(self, painter: QPainter, view: Camera) -> None:
        super().paint(painter, view)
        if self._preview_point:
            canvas = self.context.workspace.canvas
            sprite = render_place_symbol(self.kind, canvas.map_style.theme, PLACE_SIZE, canvas.devicePixelRatioF())
            painter.setOpacity(0.65)
            draw_sprite(painter, sprite, *view.to_screen(self._preview_point).tolist())

    def _find_existing_place(self, point: Point) -> ItemRef | None:
        return self._find_place(point) or self._find_place(self.context.world.snap(point))
