"""Drawing primitives for tool overlays: outlines, handles, badges and labels."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from planner.model.base import FloatArray, Point
from planner.model.geometry import MapGeometry
from planner.model.hexgrid import HexGrid
from planner.render.camera import Camera
from planner.render.drawing import build_lines_path, build_path, build_pen, build_strokes_path
from planner.render.fonts import UI_FAMILY, get_font
from planner.render.theme import Theme, with_opacity
from planner.ui.icons import get_icon

BADGE_RADIUS = 11  # pixels
_MAX_HANDLES = 400
_MAX_GLOW_VERTICES = 1500  # Qt is too slow at stroking a wide pen through more


class OverlayPainter:
    """Draws shapes given in map coordinates onto the canvas."""

    def __init__(self, painter: QPainter, view: Camera, theme: Theme, geometry: MapGeometry | None = None) -> None:
        """`geometry` is needed to draw a route that crosses a globe's antimeridian."""
        self.painter, self.view, self.theme, self._geometry = painter, view, theme, geometry

    def draw_polyline(self, points: Sequence[Point], pens: Sequence[QPen] = ()) -> None:
        if len(points) > 1:
            self._stroke_path(self._build_screen_path([points]), pens)

    def draw_route(self, path: FloatArray, colour: QColor | None = None) -> None:
        pens = [build_pen(with_opacity(self.theme.halo, 0.9), 6), build_pen(colour or self.theme.route, 3.2)]
        for part in self._geometry.split_path(path) if self._geometry else [path]:
            self.draw_polyline(part.tolist(), pens)

    def fill_area(self, outline: Sequence[Point], colour: QColor) -> None:
        if len(outline) > 2:
            self.painter.fillPath(build_path(self.view.to_screen(outline)), with_opacity(colour, 0.6))

    def draw_glow(self, paths: Sequence[Sequence[Point]], *, faint: bool = False) -> None:
        """Highlight `paths` with a wide translucent stroke. Closed paths also get a thin outline."""
        path, outline_pens = self._build_screen_path(paths), [build_pen(self.theme.accent, 1)]
        if path.elementCount() > _MAX_GLOW_VERTICES:
            self._stroke_path(path, outline_pens)
            return
        self._stroke_path(path, [build_pen(with_opacity(self.theme.highlight, 0.3 if faint else 0.45), 9)])
        self._stroke_path(self._build_screen_path([ring for ring in paths if ring[0] == ring[-1]]), outline_pens)

    def draw_hex_outline(self, grid: HexGrid, cells: ArrayLike, *, faint: bool = False) -> None:
        """Outline the boundary of the union of `cells`."""
        pens = [build_pen(with_opacity(self.theme.ink, 0.6), 1)] if faint else ()
        self._stroke_path(build_strokes_path(self.view.to_screen(grid.get_boundary_edges(cells))), pens)

    def draw_rings(self, points: Sequence[Point], radius: float, *, faint: bool = False) -> None:
        path = QPainterPath()
        for x, y in self._get_visible_pixels(points)[:_MAX_HANDLES].tolist():
            path.addEllipse(QPointF(x, y), radius, radius)
        self._stroke_path(path, [build_pen(with_opacity(self.theme.highlight, 0.8), 3)] if faint else ())

    def draw_handles(self, points: Sequence[Point], *, active: bool = False) -> None:
        """Draw vertex handles: smaller when crowded, and omitted when more than `_MAX_HANDLES` are visible."""
        pixels = self._get_visible_pixels(points)
        is_crowded = len(pixels) > 2 and np.median(np.hypot(*np.diff(pixels, axis=0).T)) < 12
        radius = 5 if active else 2 if is_crowded else 3.6
        self.painter.setPen(build_pen(self.theme.halo if active else self.theme.accent, 1 if is_crowded else 1.5))
        self.painter.setBrush(self.theme.accent if active else self.theme.halo)
        for x, y in pixels.tolist() if len(pixels) <= _MAX_HANDLES else ():
            self.painter.drawEllipse(QPointF(x, y), radius, radius)

    def draw_badge(self, position: QPointF, icon_name: str) -> None:
        """Draw a draggable icon button centred on the canvas pixel `position`."""
        self.painter.setPen(build_pen(self.theme.accent, 1.5))
        self.painter.setBrush(self.theme.panel)
        self.painter.drawEllipse(position, BADGE_RADIUS, BADGE_RADIUS)
        get_icon(icon_name).paint(self.painter, QRectF(position.x() - 8, position.y() - 8, 16, 16).toRect())

    def draw_label(self, point: Point, text: str) -> None:
        """Draw `text` beside `point`, on whichever side keeps it inside the viewport."""
        self.painter.setFont(get_font(UI_FAMILY, 13, bold=True))
        (x, y), width = self.view.to_screen(point).tolist(), self.painter.fontMetrics().horizontalAdvance(text) + 14
        box = QRectF(
            x + 12 if x + 14 + width < self.view.width else x - 12 - width, y - 32 if y > 34 else y + 12, width, 22
        )
        self.painter.setPen(build_pen(with_opacity(self.theme.ink, 0.4), 1))
        self.painter.setBrush(self.theme.panel)
        self.painter.drawRoundedRect(box, 5, 5)
        self.painter.setPen(self.theme.ink)
        self.painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _stroke_path(self, path: QPainterPath, pens: Sequence[QPen]) -> None:
        for stroke_pen in pens or (build_pen(with_opacity(self.theme.halo, 0.8), 4), build_pen(self.theme.accent, 1.8)):
            self.painter.strokePath(path, stroke_pen)

    def _get_visible_pixels(self, points: Sequence[Point]) -> FloatArray:
        pixels = self.view.to_screen(np.reshape(points, (-1, 2)))
        return np.compress(self.view.contains_pixels(pixels, 20), pixels, axis=0)

    def _build_screen_path(self, paths: Sequence[Sequence[Point]]) -> QPainterPath:
        """Project `paths` to the screen, clipped to the viewport and simplified to sub-pixel tolerance."""
        lines = np.array([shapely.LineString(path) for path in paths], dtype=object)
        visible_lines = shapely.simplify(
            shapely.clip_by_rect(lines, *self.view.get_bounds(10)), 0.4 / self.view.zoom, preserve_topology=False
        )
        return build_lines_path(shapely.get_parts(visible_lines), self.view.to_screen)
