"""Paints a planned route: its line, hour ticks and markers."""

import numpy as np
import shapely
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from planner.model.base import BoolArray, FloatArray
from planner.model.transport import TransportType
from planner.render.camera import Camera
from planner.render.collision import CELL_PIXELS
from planner.render.drawing import build_lines_path, build_pen, create_image, get_pixels, open_painter
from planner.render.route_markers import list_markers, render_disc, render_marker
from planner.render.route_marks import RouteMarks
from planner.render.sprites import draw_sprite
from planner.render.theme import Theme, with_opacity

# All in pixels.
_LINE_WIDTH, _CASING_WIDTH = 4.2, 8
_MIN_TICK_SPACING = 16
_CLIP_MARGIN = 20
_SIMPLIFY_TOLERANCE = 0.7

_DASHES: frozendict[TransportType, tuple[float, ...]] = frozendict(
    {
        "ground": (),
        "ship": (10, 5),
        "barge": (5, 3),
        "train": (),
        "skyship": (13, 4, 3, 4),
        "flight": (3, 4),
        "soaring": (3, 3, 3, 9),
    }
)


def build_route_pens(transport: TransportType, theme: Theme) -> list[QPen]:
    """Return the pens of the casing and of the line."""
    line_pen = build_pen(theme.route, _LINE_WIDTH, _DASHES[transport], flat_cap=transport != "ground")
    casing_pen = build_pen(with_opacity(theme.halo, 0.95), _CASING_WIDTH)
    casing_pen.setJoinStyle(Qt.PenJoinStyle.BevelJoin)  # half the cost of round joins
    if transport == "train":  # the cartographic convention for a railway
        return [casing_pen, build_pen(theme.route, 3), build_pen(theme.route, 9, (2, 6), flat_cap=True)]
    return [casing_pen, line_pen]


def build_alternative_pens(theme: Theme) -> list[QPen]:
    return [build_pen(with_opacity(theme.halo, 0.75), 6), build_pen(theme.alternative, 3.2)]


def render_hour_tick(theme: Theme, ratio: float) -> QImage:
    return render_disc("", 6, theme.halo.rgba(), theme.route.rgba(), ratio)


def has_hour_ticks(view: Camera, marks: RouteMarks) -> bool:
    """Return whether the zoom leaves room for a tick at every hour. They are never thinned out, which would mislead."""
    ticks = _to_points(marks.hour_ticks)
    if len(ticks) < 2:
        return len(ticks) == 1
    return bool(np.median(np.hypot(*np.diff(ticks, axis=0).T)) * view.zoom >= _MIN_TICK_SPACING)


def paint_alternative_line(painter: QPainter, view: Camera, marks: RouteMarks, theme: Theme) -> None:
    for line in marks.alternative:
        _stroke_line(painter, view, marks.split_line(line), build_alternative_pens(theme))


def paint_route_line(painter: QPainter, view: Camera, marks: RouteMarks, theme: Theme) -> None:
    """Paint the parts that go beneath names: lines, the highlight and hour ticks."""
    ratio = _get_pixel_ratio(painter)
    if marks.highlight is not None and len(section := _to_points(marks.highlight)):
        _stroke_line(painter, view, marks.split_line(section), [build_pen(theme.highlight, 18)])
        if not np.ptp(section, axis=0).any():  # a camp or a wait: wide enough to show around its marker
            colour = theme.highlight.rgba()
            draw_sprite(painter, render_disc("", 34, colour, colour, ratio), *view.to_screen(section[0]).tolist())
    for transport, line in marks.runs:
        _stroke_line(painter, view, marks.split_line(line), build_route_pens(transport, theme))
    if marks.sketch is not None:
        sketch_pens = [build_pen(with_opacity(theme.halo, 0.7), 5), build_pen(theme.ink, 2, (6, 5), flat_cap=True)]
        _stroke_line(painter, view, marks.split_line(marks.sketch), sketch_pens)
    if has_hour_ticks(view, marks):
        ticks, tick_sprite = view.to_screen(_to_points(marks.hour_ticks)), render_hour_tick(theme, ratio)
        for x, y in ticks[view.contains_pixels(ticks, 4)].tolist():
            draw_sprite(painter, tick_sprite, x, y)


def paint_route_stops(painter: QPainter, view: Camera, marks: RouteMarks, theme: Theme) -> None:
    """Paint the markers. A leader line joins a displaced marker to its point."""
    ratio, markers = _get_pixel_ratio(painter), list_markers(view, marks)[::-1]
    pixels = view.to_screen(_to_points([marker.point for marker in markers])).tolist()
    painter.setPen(build_pen(theme.ink, 1.3))
    for marker, (x, y) in zip(markers, pixels, strict=True):
        if any(marker.offset):
            painter.drawLine(QPointF(x, y), QPointF(x, y) + QPointF(*marker.offset))
            painter.drawEllipse(QPointF(x, y), 1.5, 1.5)
    for marker, (x, y) in zip(markers, pixels, strict=True):
        sprite = render_marker(marker.kind, marker.text, theme, ratio)
        draw_sprite(painter, sprite, x + marker.offset[0], y + marker.offset[1])


def rasterize_route(view: Camera, marks: RouteMarks) -> BoolArray:
    """Return which collision grid cells of `view` the route's line covers."""
    cell_view = view.magnify(1 / CELL_PIXELS)
    image = create_image(cell_view.width, cell_view.height)
    with open_painter(image, antialias=False) as painter:
        for _, line in marks.runs:
            _stroke_line(
                painter, cell_view, marks.split_line(line), [build_pen(QColor("black"), _LINE_WIDTH / CELL_PIXELS)]
            )
    mask: BoolArray = get_pixels(image) != 0
    return mask


def _to_points(points: ArrayLike) -> FloatArray:
    return np.asarray(points, dtype=float).reshape(-1, 2)


def _get_pixel_ratio(painter: QPainter) -> float:
    return abs(painter.deviceTransform().m11())


def _stroke_line(painter: QPainter, view: Camera, parts: list[shapely.LineString], pens: list[QPen]) -> None:
    """Stroke the `parts` of a line with each pen, clipped to the view and simplified to below a pixel."""
    pixels = shapely.transform(np.array(parts, dtype=object), view.to_screen)
    clip_bounds = -_CLIP_MARGIN, -_CLIP_MARGIN, view.width + _CLIP_MARGIN, view.height + _CLIP_MARGIN
    clipped = shapely.clip_by_rect(pixels, *clip_bounds)
    path = build_lines_path(shapely.get_parts(shapely.simplify(clipped, _SIMPLIFY_TOLERANCE, preserve_topology=False)))
    for line_pen in pens:
        painter.strokePath(path, line_pen)
