"""A map label, and how each kind is drawn."""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QImage, QTransform

from planner.model.base import Point
from planner.render.drawing import build_pen, create_image, open_painter
from planner.render.fonts import MAP_FAMILY, UI_FAMILY, get_font
from planner.render.realms import get_realm_colour
from planner.render.sprites import PLACE_SIZE, Visibility, measure_text, render_place_symbol, render_text
from planner.render.theme import Theme, blend_colours, with_opacity

COMPACT_SCALE = 0.74  # of symbols where places are dense, or on the route
REALM_ROLES = "large_realm", "realm", "small_realm"
_PORT_SIZE = 15  # pixels
_PLATE_ROLES = ("stop", "transfer")
_PLATE_PADDING = 6, 2  # pixels beyond the text's own halo, in width and height


class _FontSpec(NamedTuple):
    pixels: int
    bold: bool = False
    italic: bool = False
    spacing: float = 0
    family: str = MAP_FAMILY


_FONTS = frozendict(
    stop=_FontSpec(16, bold=True, spacing=0.3),
    transfer=_FontSpec(14, bold=True),
    night=_FontSpec(11, bold=True, family=UI_FAMILY),
    alternative=_FontSpec(11, bold=True, italic=True, family=UI_FAMILY),
    hex=_FontSpec(10, bold=True, family=UI_FAMILY),
    city=_FontSpec(17, bold=True, spacing=0.3),
    town=_FontSpec(15, bold=True),
    village=_FontSpec(14),
    hamlet=_FontSpec(13),
    outpost=_FontSpec(13),
    steading=_FontSpec(12),
    landmark=_FontSpec(13, italic=True),
    river=_FontSpec(13, italic=True, spacing=0.6),
    road=_FontSpec(12, italic=True, spacing=0.3),
    land=_FontSpec(13, spacing=2.5),
    water=_FontSpec(16, italic=True, spacing=2),
    large_realm=_FontSpec(21, spacing=4),
    realm=_FontSpec(15, spacing=3),
    small_realm=_FontSpec(11, spacing=2),
)


class Layer(IntEnum):
    """The paint order of labels, relative to the route."""

    BELOW_LINE = 0
    ABOVE_LINE = 1
    ABOVE_MARKERS = 2


class Appearance(NamedTuple):
    """All that determines a label's sprite. `role` is a kind of place, "port", or a key of `_FONTS`."""

    role: str
    text: str | None = None  # None for a symbol
    angle: float = 0  # degrees clockwise
    visibility: Visibility = "known"
    compact: bool = False


class Label(NamedTuple):
    """A symbol or a name, centred `offset` pixels from a point of the map."""

    point: Point
    appearance: Appearance
    offset: Point = (0, 0)
    layer: Layer = Layer.ABOVE_LINE


@lru_cache(maxsize=8192)
def measure_label(appearance: Appearance) -> tuple[int, int]:
    """Return the width and height in pixels of a text label, before rotation."""
    width, height = measure_text(appearance.text or "", _get_font(appearance))
    if appearance.role in _PLATE_ROLES:
        return width + _PLATE_PADDING[0], height + _PLATE_PADDING[1]
    return width, height


@lru_cache(maxsize=2048)
def render_label(appearance: Appearance, theme: Theme, pixel_ratio: float) -> QImage:
    role, text, angle, visibility, compact = appearance
    if text is None:
        size = (_PORT_SIZE if role == "port" else PLACE_SIZE) * (COMPACT_SCALE if compact else 1)
        return render_place_symbol(role, theme, round(size), pixel_ratio, visibility)
    if role in _PLATE_ROLES:
        return _render_plate(appearance, theme, pixel_ratio)
    colour, halo = theme.ink, theme.halo
    if visibility != "known":
        colour = theme.unrevealed
    elif role in ("hex", "alternative"):
        colour = blend_colours(theme.route, theme.ink, 0.3)
    elif role in REALM_ROLES:
        colour, halo = get_realm_colour(theme), with_opacity(theme.halo, 0.4)
    elif role in ("river", "water"):
        colour, halo = theme.water_ink, blend_colours(theme.halo, theme.shallows, 0.7)
    elif role in ("road", "land"):
        colour = blend_colours(theme.ink, theme.road, 0.1)
    if not angle:
        return render_text(text, _get_font(appearance), colour, halo, pixel_ratio)
    # Rotating at twice the resolution keeps the text sharp.
    smooth = Qt.TransformationMode.SmoothTransformation
    upright = render_text(text, _get_font(appearance), colour, halo, 2 * pixel_ratio)
    rotated = upright.transformed(QTransform().rotate(angle), smooth)
    sprite = rotated.scaledToWidth(rotated.width() // 2, smooth)
    sprite.setDevicePixelRatio(pixel_ratio)
    return sprite


def _render_plate(appearance: Appearance, theme: Theme, pixel_ratio: float) -> QImage:
    """Render a name on an opaque plate: filled for a stop, outlined for a transfer."""
    width, height = measure_label(appearance)
    colour = theme.route if appearance.visibility == "known" else theme.unrevealed
    fill, ink = (colour, theme.halo) if appearance.role == "stop" else (theme.halo, colour)
    image, box = create_image(width, height, pixel_ratio), QRectF(0.75, 0.75, width - 1.5, height - 1.5)
    with open_painter(image) as painter:
        painter.setBrush(fill)
        painter.setPen(build_pen(ink, 1.3))
        painter.drawRoundedRect(box, 4, 4)
        painter.setFont(_get_font(appearance))
        painter.drawText(box.translated(0, 1), Qt.AlignmentFlag.AlignCenter, appearance.text or "")
    return image


def _get_font(appearance: Appearance) -> QFont:
    pixels, bold, italic, spacing, family = _FONTS[appearance.role]
    if appearance.compact:
        pixels = max(11, round(pixels * 0.8))
    return get_font(family, pixels, bold=bold, italic=italic, spacing=spacing)
