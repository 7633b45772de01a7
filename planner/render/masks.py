"""Pixel mask operations: blurring, edge extraction, masked painting, hatching and paper grain."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QTransform

from planner.model.base import BoolArray
from planner.render.drawing import build_pen, create_image, get_pixels, open_painter

type Mask = NDArray[np.uint8]  # rows of pixels: 0 is transparent and 255 opaque

_LEVELS = np.arange(256) / 255
_EDGE_TABLE = (np.clip(1.9 - np.abs(_LEVELS - 0.5) * 4.4, 0, 1) * 255).astype(np.uint8)
_SHARPEN_TABLE = (np.clip(_LEVELS * 2 - 0.5, 0, 1) * 255).astype(np.uint8)


def to_mask(area: BoolArray) -> Mask:
    return area.view(np.uint8) * np.uint8(255)


def soften_area(area: BoolArray, pixel_ratio: float) -> Mask:
    """Blur a boolean area by about one logical pixel, which antialiases its edge."""
    levels = to_mask(area).astype(np.uint16)
    for _ in range(max(2, round(1.5 * pixel_ratio**2))):
        levels = _convolve_binomial(levels, 1)
    return levels.astype(np.uint8)


def blur_mask(mask: Mask, radius: float) -> Mask:
    """Blur `mask` so that it fades out over at most `radius` pixels."""
    levels = mask.astype(np.uint16)
    for divisor in (2, 4, 8, 16):
        levels = _convolve_binomial(levels, max(1, int(radius / divisor)))
    return levels.astype(np.uint8)


def antialias_colours(pixels: NDArray[np.uint32]) -> None:
    """Apply a 1-2-1 filter to opaque pixels in place, which smooths the borders between colours."""
    flat, width = pixels.ravel(), pixels.shape[1]
    for shift in (1, width):
        quarter = flat >> 2 & 0x3F3F3F3F
        flat[shift:-shift] = (
            2 * quarter[shift:-shift] + quarter[: -2 * shift] + quarter[2 * shift :]
        ) + 0x010101 | 0xFF000000


def find_borders(tiles: NDArray[np.int16]) -> BoolArray:
    """Return the pixels on either side of a change of value."""
    horizontal, vertical = tiles != np.roll(tiles, 1, 1), tiles != np.roll(tiles, 1, 0)
    is_border: BoolArray = horizontal | np.roll(horizontal, -1, 1) | vertical | np.roll(vertical, -1, 0)
    return is_border


def extract_edge(soft_mask: Mask) -> Mask:
    """Return a line along the half-opacity contour of `soft_mask`."""
    return _EDGE_TABLE.take(soft_mask)


def sharpen_mask(soft_mask: Mask) -> Mask:
    return _SHARPEN_TABLE.take(soft_mask)


def fill_masked(painter: QPainter, mask: Mask, brush: QBrush | QColor) -> None:
    """Paint `brush` through `mask`. The painter's units must be device pixels."""
    if not mask.any():
        return
    layer = create_image(mask.shape[1], mask.shape[0])
    with open_painter(layer, antialias=False) as layer_painter:
        layer_painter.fillRect(layer.rect(), brush)
    draw_masked(painter, layer, mask)


def draw_masked(painter: QPainter, layer: QImage, mask: Mask) -> None:
    """Draw `layer` through `mask`, overwriting `layer`."""
    height, width = mask.shape
    with open_painter(layer, antialias=False) as layer_painter:
        layer_painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
        layer_painter.drawImage(0, 0, QImage(mask.data, width, height, width, QImage.Format.Format_Alpha8))
    painter.drawImage(0, 0, layer)


def build_pattern_brush(image: QImage, origin: tuple[float, float] = (0, 0)) -> QBrush:
    """Return a brush that repeats `image` from `origin`, so that adjacent tiles match."""
    brush = QBrush(image)
    brush.setTransform(QTransform.fromTranslate(round(origin[0]) % image.width(), round(origin[1]) % image.height()))
    return brush


@cache
def render_hatching(rgba: int, pixel_ratio: float, *, crossed: bool = False) -> QImage:
    size, colour = round(9 * pixel_ratio), QColor.fromRgba(rgba)
    image = create_image(size, size)
    with open_painter(image) as painter:
        painter.setOpacity(0.08)
        painter.fillRect(image.rect(), colour)
        painter.setOpacity(0.7)
        painter.setPen(build_pen(colour, pixel_ratio))
        for shift in (-size, 0, size):
            painter.drawLine(QPointF(shift - size, 2 * size), QPointF(shift + 2 * size, -size))
            if crossed:
                painter.drawLine(QPointF(shift - size, -size), QPointF(shift + 2 * size, 2 * size))
    return image


@cache
def render_grain(pixel_ratio: float, is_dark: bool) -> QImage:
    """Render faint paper texture. Noise generated in the frequency domain tiles without a seam."""
    size = 384
    frequency = np.hypot(np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size))
    spectrum = np.fft.rfft2(np.random.default_rng(1).normal(size=(size, size))) / (frequency + 0.012) ** 1.35
    noise = np.fft.irfft2(spectrum)
    noise = (noise - noise.mean()) / noise.std()
    alpha = np.clip(np.abs(noise) * np.where(noise > 0, *((2, 8) if is_dark else (8, 3.5))), 0, 30).astype(np.uint32)
    image = create_image(size, size)
    get_pixels(image)[:] = np.where(noise > 0, alpha * 0x01010101, alpha << 24)
    return image.scaledToWidth(round(size * pixel_ratio), Qt.TransformationMode.SmoothTransformation)


def _convolve_binomial(levels: NDArray[np.uint16], step: int) -> NDArray[np.uint16]:
    """Apply a 1-2-1 kernel on both axes. Rows wrap around, which affects only the margin that callers trim."""
    flat = levels.ravel()
    for shift in (step, step * levels.shape[1]):
        doubled = flat + flat
        doubled[shift:] += flat[:-shift]
        doubled[:-shift] += flat[shift:]
        flat = doubled
    flat >>= 4
    return flat.reshape(levels.shape)
