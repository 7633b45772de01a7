"""Symbols and haloed text as small cached images, because each frame draws hundreds of them."""

import math
from functools import lru_cache
from string import Template
from typing import Literal

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from planner.model.features import Place
from planner.model.terrain import Terrain
from planner.render.drawing import create_image, open_painter
from planner.render.theme import SYMBOLS, Theme, blend_colours, get_terrain_symbol, with_opacity

type Visibility = Literal["known", "undiscovered", "secret"]

PLACE_SIZE = 26  # pixels
_HALO_WIDTH = 2

_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-12.5 -12.5 25 25"><g fill="none" stroke="$ink" '
    'stroke-width="{stroke_width}" stroke-linecap="round" stroke-linejoin="round">{shapes}</g></svg>'
)
_HALO_OFFSETS = [QPointF(math.cos(step * math.pi / 4), math.sin(step * math.pi / 4)) * 1.5 for step in range(8)]


def get_visibility(place: Place) -> Visibility:
    if place.secret:
        return "secret"
    return "known" if place.discovered else "undiscovered"


@lru_cache(maxsize=2048)
def render_terrain_symbol(terrain: Terrain, theme: Theme, size: int, pixel_ratio: float) -> QImage:
    colour = theme.get_terrain_colour(terrain)
    darkest = blend_colours(colour.darker(290), QColor("#1c1a14"), 0.2)
    ink = blend_colours(colour, theme.ink, 0.4) if theme.is_dark else blend_colours(colour, darkest, 0.8)
    colours = {"shade": blend_colours(colour, darkest, 0.3), "body": colour.lighter(107), "light": colour.lighter(122)}
    shapes = SYMBOLS.get(get_terrain_symbol(terrain), "")
    return _render_svg(shapes, size, pixel_ratio, min(1.2, (22 / size) ** 0.6), ink=ink, **colours)


@lru_cache(maxsize=256)
def render_place_symbol(
    kind: str, theme: Theme, size: int, pixel_ratio: float, visibility: Visibility = "known"
) -> QImage:
    """Render the symbol of a kind of place, or of "port".

    Hue alone does not mark what the players do not know: an undiscovered place is hollow, and a GM-only one is ringed.
    """
    shapes, halo = SYMBOLS[kind], theme.halo
    if visibility == "known":
        roof = blend_colours(theme.accent, theme.road, 0.25)
        return _render_svg(shapes, size, pixel_ratio, 1, ink=theme.ink, light=halo, shade=roof, body=theme.water_ink)
    colour = theme.unrevealed
    if visibility == "undiscovered":
        shapes = SYMBOLS.get(f"undiscovered_{kind}", shapes)
        return _render_svg(shapes, size, pixel_ratio, 1, ink=colour, light=halo, shade=halo, body=colour)
    if kind != "port":
        shapes = f'{SYMBOLS["secret_ring"]}<g transform="scale(.72)">{shapes}</g>'
    return _render_svg(shapes, size, pixel_ratio, 1, ink=colour, light=halo, shade=colour, body=colour)


@lru_cache(maxsize=32)
def render_transfer_symbol(is_port: bool, theme: Theme, size: int, pixel_ratio: float) -> QImage:
    shapes = SYMBOLS["port_of_call" if is_port else "transfer"]
    return _render_svg(shapes, size, pixel_ratio, 1, ink=theme.route, light=theme.halo)


@lru_cache(maxsize=32)
def render_note_symbol(theme: Theme, size: int, pixel_ratio: float) -> QImage:
    return _render_svg(SYMBOLS["note"], size, pixel_ratio, 1, ink=theme.unrevealed, light=theme.halo)


def measure_text(text: str, font: QFont) -> tuple[int, int]:
    """Return the size in pixels of a text sprite, including its halo."""
    width = QFontMetricsF(font).horizontalAdvance(text)
    return math.ceil(width) + 2 * _HALO_WIDTH + 2, round(font.pixelSize() * 1.15) + 2 * _HALO_WIDTH


def render_text(text: str, font: QFont, colour: QColor, halo: QColor, pixel_ratio: float) -> QImage:
    image = create_image(*measure_text(text, font), pixel_ratio)
    baseline = QPointF(_HALO_WIDTH + 1, _HALO_WIDTH + round(font.pixelSize() * 0.88))
    with open_painter(image) as painter:
        painter.setFont(font)
        painter.setPen(with_opacity(halo, 0.85))
        for offset in _HALO_OFFSETS:
            painter.drawText(baseline + offset, text)
        painter.setPen(colour)
        painter.drawText(baseline, text)
        painter.drawText(baseline, text)  # twice, so that thin serifs stand out from the halo
    return image


def draw_sprite(painter: QPainter, sprite: QImage, x: float, y: float) -> None:
    """Draw `sprite` centred on `x`, `y`, aligned to device pixels so that it stays sharp."""
    pixel_ratio = sprite.devicePixelRatio()
    left = math.floor(x * pixel_ratio - sprite.width() / 2 + 0.501)
    top = math.floor(y * pixel_ratio - sprite.height() / 2 + 0.501)
    painter.drawImage(QPointF(left / pixel_ratio, top / pixel_ratio), sprite)


def _render_svg(shapes: str, size: int, pixel_ratio: float, stroke_width: float, **colours: QColor) -> QImage:
    svg = Template(_SVG.format(stroke_width=stroke_width, shapes=shapes))
    image = create_image(size, size, pixel_ratio)
    with open_painter(image) as painter:
        renderer = QSvgRenderer(svg.substitute({role: colour.name() for role, colour in colours.items()}).encode())
        renderer.render(painter, QRectF(0, 0, size, size))
    return image
