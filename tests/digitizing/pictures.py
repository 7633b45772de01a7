"""Generated map pictures whose grid and terrain are known."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen

from planner.digitizing.pixels import PixelPyramid

WIDTH, HEIGHT = 840, 630
MOUNTAIN_AREAS = QRectF(520, 40, 280, 220), QRectF(60, 60, 130, 100)
LAKE = QRectF(330, 90, 90, 22)
LABELS = (("The Sunder Plains", 60, 330, 26), ("Highkeep", 330, 230, 16), ("EMMERLOW", 480, 420, 34))
SCALE_BAR = QRectF(60, 560, 240, 10)


def create_canvas(colour):
    image = QImage(WIDTH, HEIGHT, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(QColor(colour))
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    return image, painter


def build_pyramid(image):
    levels = []
    while image.width() > 32:
        levels.append(np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width()).copy())
        image = image.scaled(image.size() / 2, mode=Qt.TransformationMode.SmoothTransformation)
    return PixelPyramid(levels)


def render_hex_picture(grid, pitch_pixels, outline_pixels):
    """Return a picture of hexes filled with short random strokes, and the pixels of their centres."""
    image, painter = create_canvas("white")
    rng = np.random.default_rng(0)
    centres = (grid.get_centres(np.arange(grid.size)) - grid.bounds[:2]) * pitch_pixels + 15
    for centre in centres:
        painter.setBrush(QColor.fromHsv(int(rng.integers(360)), 150, 190))
        painter.setPen(QPen(QColor("black"), outline_pixels) if outline_pixels else Qt.PenStyle.NoPen)
        painter.drawPolygon([QPointF(*corner) for corner in centre + grid.corners * pitch_pixels])
        painter.setPen(QPen(QColor("black"), 1))
        for start in centre + rng.uniform(-0.33, 0.33, (int(pitch_pixels), 2)) * pitch_pixels:
            painter.drawLine(QPointF(*start), QPointF(*(start + rng.normal(0, 0.05 * pitch_pixels, 2))))
    painter.end()
    return build_pyramid(image), centres


def render_painted_map(mountain_colour):
    """Return a gridless picture of plains with two mountain ranges, a narrow lake, lettering and a scale bar."""
    image, painter = create_canvas("#e6dcb4")
    rng, ink = np.random.default_rng(0), QColor("#30281e")
    painter.fillRect(QRectF(700, 480, 140, 150), QColor("#7aa8cc"))
    painter.fillRect(LAKE, QColor("#7aa8cc"))
    painter.setPen(QPen(ink, 1.8))
    for area in MOUNTAIN_AREAS:
        painter.fillRect(area, QColor(mountain_colour))
        for y in np.arange(area.top() + 8, area.bottom(), 16):
            for x in np.arange(area.left() + 9, area.right(), 20):
                peak = QPointF(*rng.normal((x, y - 6), 2))
                painter.drawPolyline([peak + QPointF(-8, 12), peak, peak + QPointF(8, 12)])
    for text, x, y, size_pixels in LABELS:
        font = QFont()
        font.setPixelSize(size_pixels)
        painter.setFont(font)
        painter.drawText(x, y, text)
    painter.drawRect(SCALE_BAR)
    for offset in range(0, 240, 80):
        painter.fillRect(QRectF(SCALE_BAR.left() + offset, SCALE_BAR.top(), 40, 10), ink)
    painter.end()
    return build_pyramid(image)
