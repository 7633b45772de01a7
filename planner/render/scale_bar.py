"""The scale bar, and the panel behind it and the legend."""

import math
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QImage, QPainter

from planner.model.map import Map
from planner.model.units import format_number
from planner.render.camera import Camera
from planner.render.drawing import build_pen, create_image, open_painter
from planner.render.fonts import UI_FAMILY, get_font
from planner.render.theme import Style, Theme, with_opacity

_MAX_BAR_PIXELS = 140


def choose_bar_length(distance_per_pixel: float) -> float:
    """Return the greatest distance of 1, 2 or 5 times a power of ten that fits the bar."""
    max_distance = distance_per_pixel * _MAX_BAR_PIXELS
    power = 10.0 ** math.floor(math.log10(max_distance))
    return max(step * power for step in (1, 2, 5) if step == 1 or step * power <= max_distance)


def render_scale_bar(view: Camera, world: Map, style: Style, pixel_ratio: float) -> QImage:
    """Render the scale that applies at the centre of `view`. On a globe, that is east-west, at the stated latitude."""
    miles_per_pixel = world.geometry.get_miles_per_unit(view.centre) / view.zoom
    suffix = f"{style.units} east–west at {format_latitude(view.centre[1])}" if world.is_globe else str(style.units)
    return _render_bar(miles_per_pixel * style.units.per_mile, suffix, style.theme, pixel_ratio)


def format_latitude(latitude: float) -> str:
    degrees = min(abs(round(latitude)), 90)
    return f"{degrees}°{'N' if latitude > 0 else 'S'}" if degrees else "the equator"


def paint_panel(painter: QPainter, box: QRectF, theme: Theme) -> None:
    painter.setPen(build_pen(with_opacity(theme.ink, 0.25), 1))
    painter.setBrush(theme.panel)
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)


@lru_cache(maxsize=4)
def _render_bar(distance_per_pixel: float, suffix: str, theme: Theme, pixel_ratio: float) -> QImage:
    distance, text_font = choose_bar_length(distance_per_pixel), get_font(UI_FAMILY, 12)
    text, bar_width = f"{format_number(distance, 6)} {suffix}", distance / distance_per_pixel
    box = QRectF(0, 0, math.ceil(bar_width + QFontMetricsF(text_font).horizontalAdvance(text)) + 27, 24)
    division_count = 5 if f"{distance:e}".startswith("5") else 4
    image = create_image(box.width(), box.height(), pixel_ratio)
    with open_painter(image) as painter:
        paint_panel(painter, box, theme)
        painter.setFont(text_font)
        painter.setPen(build_pen(theme.ink, 1))
        for index in range(division_count):
            painter.setBrush(theme.panel if index % 2 else theme.ink)
            painter.drawRect(QRectF(9.5 + bar_width * index / division_count, 9.5, bar_width / division_count, 5))
        painter.drawText(QPointF(bar_width + 18, 16), text)
    return image
