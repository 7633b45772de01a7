"""Paints a gridless map of the kind that a GM owns, for the manual's screenshots."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from planner.render.drawing import create_image, open_painter
from planner.render.fonts import MAP_FAMILY, get_font

WIDTH, HEIGHT = 1200, 900
SCALE_BAR = QRectF(830, 830, 280, 9)
SCALE_BAR_MILES = 50

_INK = QColor("#4a3b26")


def paint_sample_picture() -> QImage:
    rng, image = np.random.default_rng(3), create_image(WIDTH, HEIGHT)
    image.fill(QColor("#86b0a8"))
    with open_painter(image) as painter:
        painter.setPen(QPen(_INK, 2))
        painter.setBrush(QColor("#e3d4a0"))
        for bounds in (QRectF(-250, -150, 950, 1080), QRectF(830, 130, 520, 520)):
            painter.drawPolygon(_build_blob(bounds, rng))
        _paint_symbols(painter, QRectF(300, 170, 240, 420), "#93a862", rng, is_forest=True)
        for bounds in (QRectF(20, 70, 300, 170), QRectF(960, 190, 190, 130)):
            _paint_symbols(painter, bounds, "#bba988", rng, is_forest=False)
        painter.setPen(_INK)
        painter.setFont(get_font(MAP_FAMILY, 32, italic=True))
        painter.drawText(170, 740, "The Sunder Plains")
        painter.drawText(760, 750, "The Narrow Sea")
        painter.setFont(get_font(MAP_FAMILY, 20, italic=True))
        painter.drawText(SCALE_BAR.topRight() + QPointF(-70, -8), f"{SCALE_BAR_MILES} miles")
        painter.setBrush(_INK)
        painter.drawRect(SCALE_BAR)
    return image


def _build_blob(bounds: QRectF, rng: np.random.Generator) -> QPolygonF:
    """Return the ellipse of `bounds`, with its radius perturbed by random harmonics."""
    angles, harmonics = np.linspace(0, 2 * np.pi, 400), np.arange(3, 40)[:, None]
    waves = np.sin(harmonics * angles + rng.uniform(0, 2 * np.pi, harmonics.shape)) / harmonics**1.4
    outline = (1 + 0.16 * waves.sum(axis=0)) * np.exp(1j * angles) / 2
    return QPolygonF([bounds.center() + QPointF(z.real * bounds.width(), z.imag * bounds.height()) for z in outline])


def _paint_symbols(
    painter: QPainter, bounds: QRectF, colour: str, rng: np.random.Generator, *, is_forest: bool
) -> None:
    """Paint a wash within `bounds`, and scatter trees or else mountains over it."""
    outline, spacing = _build_blob(bounds, rng), 17 if is_forest else 28
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon(outline)
    painter.setPen(QPen(_INK, 1.2))
    painter.setBrush(QColor(colour).darker(112))
    for y in np.arange(bounds.top(), bounds.bottom(), spacing):
        for x in np.arange(bounds.left(), bounds.right(), spacing):
            centre = QPointF(*rng.normal((x, y), spacing / 5))
            if not outline.containsPoint(centre, Qt.FillRule.OddEvenFill):
                continue
            if is_forest:
                painter.drawLine(centre, centre + QPointF(0, 10))
                painter.drawEllipse(centre, 5, 5)
            else:
                painter.drawPolygon([centre + QPointF(*corner) for corner in ((-13, 9), (0, -13), (13, 9))])
