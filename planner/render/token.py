"""Paints the party's token, the path that it has travelled, and the keys that move it."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from planner.model.base import Point
from planner.model.play import PlaySession
from planner.render.camera import Camera
from planner.render.drawing import build_path, build_pen
from planner.render.fonts import UI_FAMILY, get_font
from planner.render.theme import Theme, with_opacity

TOKEN_RADIUS = 16.5  # pixels
KEY_CAP_SIZE = 18  # pixels

_GOLD = QColor("#f2b632")
_VIOLET = QColor("#c9a2ec")
_INK = QColor("#2b2114")


def paint_trail(painter: QPainter, view: Camera, points: Sequence[Point], theme: Theme) -> None:
    if not points:
        return
    path = build_path(view.to_screen(points))
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for trail_pen in (build_pen(with_opacity(theme.halo, 0.8), 6), build_pen(_INK, 4), build_pen(_GOLD, 2.4)):
        painter.strokePath(path, trail_pen)
    painter.restore()


def paint_token(painter: QPainter, view: Camera, point: Point, theme: Theme, *, pursuer: bool = False) -> None:
    """Paint a disc with a walking figure, large enough to cover a waypoint at the same point."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(*view.to_screen(point).tolist())
    for radius, fill in (
        (TOKEN_RADIUS, with_opacity(theme.halo, 0.9)),
        (14.5, _INK),
        (13, _VIOLET if pursuer else _GOLD),
    ):
        painter.fillPath(_build_circle(0, 0, radius), fill)
    painter.fillPath(_build_circle(1, -7, 2.4), _INK)
    limbs = QPainterPath()
    for first, *rest in (
        [(0.4, -3), (-0.6, 2), (2.6, 4.8), (3, 8.6)],
        [(-0.6, 2), (-2, 5.5), (-4.4, 8.2)],
        [(-4.2, 0.8), (-3, -2), (0.4, -3), (2.4, -0.4), (5, 0.4)],
    ):
        limbs.moveTo(*first)
        for x, y in rest:
            limbs.lineTo(x, y)
    painter.strokePath(limbs, build_pen(_INK, 2.1))
    painter.restore()


def paint_belief(painter: QPainter, view: Camera, session: PlaySession, theme: Theme) -> None:
    """Paint a dashed track and a pale token where a lost party believes that it has gone."""
    believed, disorientation = session.as_believed, session.state.disorientation
    entries = [entry for entry in believed.log if entry.disorientation == disorientation]
    points = [*(point for entry in entries for point in entry.path), believed.state.point]
    path, halo = build_path(view.to_screen(points)), with_opacity(theme.halo, 0.85)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.strokePath(path, build_pen(halo, 6))
    painter.strokePath(path, build_pen(theme.ink, 2.2, (4, 5)))
    painter.translate(*view.to_screen(believed.state.point).tolist())
    painter.fillPath(_build_circle(0, 0, TOKEN_RADIUS), halo)
    painter.strokePath(_build_circle(0, 0, 13.5), build_pen(theme.ink, 1.8, (3, 4)))
    painter.setPen(theme.ink)
    painter.setFont(get_font(UI_FAMILY, 17, bold=True))
    painter.drawText(QRectF(-12, -12, 24, 24), Qt.AlignmentFlag.AlignCenter, "?")
    painter.restore()


def paint_key_cap(painter: QPainter, centre: QPointF, letter: str, theme: Theme, *, is_highlighted: bool) -> None:
    box = QRectF(0, 0, KEY_CAP_SIZE, KEY_CAP_SIZE)
    box.moveCenter(centre)
    painter.setPen(build_pen(with_opacity(theme.ink, 0.55), 1))
    painter.setBrush(theme.accent if is_highlighted else with_opacity(theme.panel, 0.9))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(theme.halo if is_highlighted else theme.ink)
    painter.setFont(get_font(UI_FAMILY, 12, bold=True))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, letter)


def _build_circle(x: float, y: float, radius: float) -> QPainterPath:
    path = QPainterPath()
    path.addEllipse(QPointF(x, y), radius, radius)
    return path
