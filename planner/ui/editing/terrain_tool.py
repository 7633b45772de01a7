"""Paints terrain, danger, no-go and secrecy by brush, by fill or within an outline."""

from dataclasses import replace
from typing import Literal

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from planner.editing import hexes, regions
from planner.editing.brush_values import (
    BrushValue,
    Coverage,
    DangerValue,
    NoGoValue,
    SecrecyValue,
    TerrainFilter,
    build_terrain_filter,
)
from planner.editing.items import ItemRef
from planner.editing.shapes import Path, build_polygon
from planner.editing.terrains import get_ground_terrain
from planner.model.base import Point
from planner.model.hexgrid import OFF_GRID
from planner.model.terrain import Terrain
from planner.render.camera import Camera
from planner.render.theme import Theme
from planner.ui.canvas.tool import ToolEvent
from planner.ui.editing.context import EditorContext
from planner.ui.editing.sketch_tool import FINISH_HINT, SketchTool

type PaintMethod = Literal["brush", "outline", "fill", "hole", "eyedropper"]
type PaintLayer = Literal["terrain", "danger", "no-go", "secret", "erase"]

MAX_BRUSH_RADIUS = 15  # rings of hexes around the centre
_SIZE_KEYS: dict[int, int] = {Qt.Key.Key_BracketLeft: -1, Qt.Key.Key_BracketRight: 1}
_HINTS: dict[PaintMethod, str] = {
    "brush": "Drag to paint. Right-click picks a terrain; [ and ] size the brush. Space and drag pans.",
    "outline": "Drag round an area, or click its corners. Right-click picks the terrain that is there.",
    "fill": "Click a patch of one terrain to fill it.",
    "hole": "Drag round a hole, or click its corners. It is cut from the top area, and shows what lies beneath.",
    "eyedropper": "Click the map to pick the terrain that is there.",
}


class BrushSettings(QObject):
    """The settings that the terrain tool and its panel share."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.method: PaintMethod = "brush"
        self.layer: PaintLayer = "terrain"
        self.terrain = Terrain("forest")
        self.danger = 2.0
        self.sets_flag = True  # False clears no-go or secrecy
        self.radius = 0
        self.coverage: Coverage = "everything"

    def update(self, **settings: object) -> None:
        vars(self).update(settings)
        self.changed.emit()

    @property
    def brush_value(self) -> BrushValue:
        values: dict[PaintLayer, BrushValue] = {
            "terrain": self.terrain,
            "danger": DangerValue(self.danger),
            "no-go": NoGoValue(self.sets_flag),
            "secret": SecrecyValue(self.sets_flag),
        }
        return values.get(self.layer)

    def get_preview_colour(self, theme: Theme) -> QColor:
        colours = {"terrain": theme.get_terrain_colour(self.terrain), "danger": theme.danger, "no-go": theme.stone}
        return theme.paper if self.method == "hole" else colours.get(self.layer, theme.paper)


class TerrainTool(SketchTool):
    is_closed = True

    def __init__(self, context: EditorContext) -> None:
        super().__init__(context)
        self.settings = BrushSettings(context)
        self._previous_method: PaintMethod = "brush"  # restored after the eyedropper
        self._last_point: Point | None = None
        self._terrain_filter: TerrainFilter | None = None
        self._is_hex_map: bool | None = None
        self.settings.changed.connect(self._on_settings_changed)
        context.document.changed.connect(self._sync_with_map)

    @property
    def is_outlining(self) -> bool:
        return self.settings.method in ("outline", "hole")

    def get_hint(self) -> str:
        return FINISH_HINT if self.strokes else _HINTS[self.settings.method]

    def snap_pointer(self, event: ToolEvent) -> Point:
        if self.is_outlining and not self.context.world.grid:
            return self.context.snap_pointer(event, "area")
        return event.point

    def on_press(self, event: ToolEvent) -> bool:
        if self.settings.method != "brush":
            return self.is_outlining and super().on_press(event)
        self.context.transaction.begin(self._undo_text)
        self._terrain_filter = self._build_filter(event.point)
        if not (event.modifiers & Qt.KeyboardModifier.ShiftModifier):  # Shift continues the last stroke
            self._last_point = None
        self.on_drag(event)
        return True

    def on_drag(self, event: ToolEvent) -> None:
        world = self.context.world
        if self.is_outlining:
            super().on_drag(event)
        elif world.grid:
            start = self._last_point or event.point
            cells = hexes.find_stroke_cells(world.grid, start, event.point, self.settings.radius)
            painted = hexes.paint_hexes(world, cells, self.settings.brush_value, self._terrain_filter)
            self.context.transaction.update(painted)
            self._last_point = self.pointer = event.point

    def on_release(self, event: ToolEvent) -> None:
        self.context.transaction.finish()
        if self.is_outlining:
            super().on_release(event)

    def on_click(self, event: ToolEvent) -> None:
        world, value = self.context.world, self.settings.brush_value
        if self.settings.method == "eyedropper":
            self._pick_terrain(event.point)
        elif not world.grid:
            filled = regions.fill_region(world, event.point, value, secret=self.adds_secret)
            self.context.apply_edit(self._undo_text, filled)
        elif (cell := world.grid.find_cell(event.point)) != OFF_GRID:
            cells = hexes.find_connected_cells(hexes.get_hex_layer(world), cell)
            self.context.apply_edit(self._undo_text, hexes.paint_hexes(world, cells, value))

    def on_context_menu(self, event: ToolEvent) -> None:
        if self.strokes:
            self.finish()
        else:
            self._pick_terrain(event.point)

    def cancel(self) -> None:
        self.context.transaction.roll_back()
        super().cancel()

    def on_key_press(self, event: QKeyEvent) -> bool:
        if radius_change := _SIZE_KEYS.get(event.key()):
            self.settings.update(radius=min(max(self.settings.radius + radius_change, 0), MAX_BRUSH_RADIUS))
        return bool(radius_change) or super().on_key_press(event)

    def commit_path(self, points: Path) -> None:
        world = self.context.world
        shape = build_polygon(points)
        value = self.settings.brush_value
        terrain_filter = self._build_filter(points[0])
        if world.grid:
            updated = hexes.paint_hexes(world, hexes.find_enclosed_cells(world.grid, shape), value, terrain_filter)
        elif self.settings.method == "hole":
            updated = regions.cut_hole(world, shape)
        else:
            updated = regions.paint_area(world, shape, value, terrain_filter, secret=self.adds_secret)
        if updated is world and terrain_filter:
            self.context.workspace.banner.show_message(
                "Nothing changed. To paint over anything at all, set Covers to Everything."
            )
        self.context.apply_edit(self._undo_text, updated)

    def paint(self, painter: QPainter, view: Camera) -> None:
        overlay = self.context.create_overlay(painter, view)
        world = self.context.world
        if self.is_outlining:
            outline = self.preview
            overlay.fill_area(outline, self.settings.get_preview_colour(overlay.theme))
            overlay.draw_polyline(outline)
            overlay.draw_handles([*self.points[:1], *(stroke[-1] for stroke in self.strokes)])
            overlay.draw_handles([self.pointer] if self.pointer and self.is_snapped else [], active=True)
        elif self.pointer and world.grid:
            radius = self.settings.radius if self.settings.method == "brush" else 0
            cells = hexes.find_stroke_cells(world.grid, self.pointer, self.pointer, radius)
            overlay.draw_hex_outline(world.grid, cells)
        elif self.pointer and (region_index := regions.find_ground_region(world, self.pointer)) is not None:
            self.paint_highlight(overlay, [ItemRef("regions", region_index)], faint=True)

    @property
    def _undo_text(self) -> str:
        layer = self.settings.layer
        if self.settings.method == "hole":
            return "Cut a hole"
        return {"erase": "Erase land", "secret": "Paint GM-only hexes"}.get(layer, f"Paint {layer}")

    def _build_filter(self, start: Point) -> TerrainFilter | None:
        return build_terrain_filter(self.settings.coverage, get_ground_terrain(self.context.world, start))

    def _pick_terrain(self, point: Point) -> None:
        world = self.context.world
        if terrain := get_ground_terrain(world, point):
            picked = terrain if terrain in world.palette else replace(terrain, blocked=False)
            self.settings.update(terrain=picked, layer="terrain", method=self._previous_method)

    def _on_settings_changed(self) -> None:
        self.accepts_double_clicks = self.is_outlining
        if self.settings.method != "eyedropper":
            self._previous_method = self.settings.method
        if not self.is_outlining:
            self.strokes = []
        self.context.show_hint()
        self.context.workspace.canvas.update()

    def _sync_with_map(self) -> None:
        if (is_hex_map := bool(self.context.document.map.grid)) != self._is_hex_map:
            self._is_hex_map, self._last_point = is_hex_map, None
            self.settings.update(method="brush" if is_hex_map else "outline", layer="terrain")
