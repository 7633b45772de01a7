"""The overlays that the steps draw on the picture. Each has a white halo, to be visible on any colour."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPainterPath

from planner.model.background_image import BackgroundImage
from planner.model.base import FloatArray
from planner.model.hexgrid import HexGrid
from planner.render.camera import Camera
from planner.render.drawing import build_pen, build_strokes_path
from planner.render.fonts import UI_FAMILY, get_font
from planner.render.raster import find_cells_in_view
from planner.render.sprites import draw_sprite, render_terrain_symbol, render_text
from planner.render.theme import LIGHT, get_tint_colour, with_opacity

OVERLAY_COLOUR = QColor("#e0187f")  # a colour that maps seldom use
_HALO_COLOUR = QColor("white")
_MAX_HEX_OUTLINES = 12_000
_CROSS_STROKES = ((-7, 0), (7, 0)), ((0, -7), (0, 7))  # pixels


def paint_path(painter: QPainter, path: QPainterPath, width: float = 2) -> None:
    painter.strokePath(path, build_pen(with_opacity(_HALO_COLOUR, 0.85), width + 2.5))
    painter.strokePath(path, build_pen(OVERLAY_COLOUR, width))


def paint_grid(painter: QPainter, view: Camera, grid: HexGrid) -> None:
    if len(cells := find_cells_in_view(grid, view)) <= _MAX_HEX_OUTLINES:
        outlines = view.to_screen(grid.get_centres(cells)[:, None] + grid.corners[[0, 1, 2, 3, 4, 5, 0]])
        painter.strokePath(build_strokes_path(outlines), build_pen(with_opacity(OVERLAY_COLOUR, 0.8), 0))


def paint_crosses(painter: QPainter, positions: FloatArray) -> None:
    strokes = positions[:, None, None] + _CROSS_STROKES
    paint_path(painter, build_strokes_path(strokes.reshape(-1, 2, 2)))


def paint_text(painter: QPainter, x: float, y: float, text: str) -> None:
    sprite = render_text(
        text, get_font(UI_FAMILY, 14, bold=True), OVERLAY_COLOUR, _HALO_COLOUR, painter.device().devicePixelRatioF()
    )
    draw_sprite(painter, sprite, x, y)


def paint_rings(painter: QPainter, positions: Iterable[tuple[str, FloatArray]], radius: float) -> None:
    for name, (x, y) in positions:
        ring = QPainterPath()
        ring.addEllipse(QPointF(x, y), radius, radius)
        paint_path(painter, ring, 2.5)
        paint_text(painter, x + radius * 0.75 + 7, y - radius * 0.75 - 7, name)


def paint_samples(painter: QPainter, view: Camera, picture: BackgroundImage, grid: HexGrid | None) -> None:
    size = round(min(max(view.zoom * 0.55, 10), 24)) if grid else 22
    for sample in picture.training_samples:
        point = picture.transform.to_map(sample.pixel)
        x, y = view.to_screen(grid.snap_points(point) if grid else point).tolist()
        painter.setBrush(get_tint_colour(sample.terrain) if sample.terrain else LIGHT.paper)
        for outline_pen in (build_pen(_HALO_COLOUR, 4), build_pen(LIGHT.ink, 1.3)):
            painter.setPen(outline_pen)
            painter.drawEllipse(QPointF(x, y), size / 2, size / 2)
        if sample.terrain:
            sprite = render_terrain_symbol(sample.terrain, LIGHT, size - 4, painter.device().devicePixelRatioF())
            draw_sprite(painter, sprite, x, y)
