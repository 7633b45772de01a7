"""An offscreen image of a layer, so that a frame that only pans or moves the pointer does not repaint the layer."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from planner.render.camera import Camera
from planner.render.drawing import create_image, open_painter

_PAN_MARGIN_PIXELS = 120


class LayerCache:
    def __init__(self, paint_layer: Callable[[QPainter, Camera, float], None]) -> None:
        """`paint_layer(painter, view, pixel_ratio)` must paint only things that are fixed to the map."""
        self._paint_layer = paint_layer
        self._key: object = None
        self._image = QImage()
        self._image_view = self._last_view = Camera((0, 0), 1, 0, 0)

    def paint(self, painter: QPainter, view: Camera, pixel_ratio: float, revision: object) -> None:
        """Draw the image. It is rendered first if `revision` or the zoom has changed, or `view` has left it."""
        key = revision, view.zoom, pixel_ratio
        if key != self._key or not self._locate_image(view, pixel_ratio).contains(
            QRectF(0, 0, view.width, view.height)
        ):
            is_panning = view.zoom == self._last_view.zoom and view.centre != self._last_view.centre
            margin = round(_PAN_MARGIN_PIXELS * pixel_ratio) / pixel_ratio if is_panning else 0
            self._key, self._image_view = key, view.expand(margin)
            self._image = create_image(self._image_view.width, self._image_view.height, pixel_ratio)
            with open_painter(self._image) as image_painter:
                self._paint_layer(image_painter, self._image_view, pixel_ratio)
        self._last_view = view
        painter.drawImage(self._locate_image(view, pixel_ratio).topLeft(), self._image)

    def _locate_image(self, view: Camera, pixel_ratio: float) -> QRectF:
        """Return the image's rectangle in `view`, aligned to device pixels."""
        offset = (QPointF(*view.origin) - QPointF(*self._image_view.origin)) * pixel_ratio
        return QRectF(offset.toPoint().toPointF() / pixel_ratio, self._image.deviceIndependentSize())
