"""The GM's picture as an image pyramid (mipmap), so that every view costs the same to paint."""

import math
from threading import Lock
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter, QTransform

from planner.errors import InvalidInputError
from planner.model.background_image import FORMATS, MAX_PIXELS, MAX_SIDE, AffineTransform, BackgroundImage
from planner.render.camera import Camera

_MIN_LEVEL_SIDE = 64  # pixels along the longer side of the last level
_UNREADABLE_MESSAGE = "The picture is damaged, or is not a PNG, JPEG or WebP file. Save it again from an image editor."

_pyramids: WeakValueDictionary[bytes, ImagePyramid] = WeakValueDictionary()
_decode_lock = Lock()


class ImagePyramid:
    def __init__(self, image: QImage) -> None:
        has_alpha = image.hasAlphaChannel()
        image.convertTo(QImage.Format.Format_ARGB32_Premultiplied if has_alpha else QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(1)
        self._levels = [image]
        while max(image.width(), image.height()) > _MIN_LEVEL_SIDE:
            half_size = math.ceil(image.width() / 2), math.ceil(image.height() / 2)
            image = image.scaled(
                *half_size, Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation
            )
            self._levels.append(image)

    @property
    def width(self) -> int:
        return self._levels[0].width()

    @property
    def height(self) -> int:
        return self._levels[0].height()

    @property
    def level_pixels(self) -> list[NDArray[np.uint32]]:
        """The pixels of each level as premultiplied ARGB, valid while the pyramid exists."""
        return [
            np.frombuffer(level.constBits(), np.uint32).reshape(level.height(), level.width()) for level in self._levels
        ]

    def paint(self, painter: QPainter, view: Camera, transform: AffineTransform) -> None:
        """Paint the level that suits the zoom. The units of the painter and of `view` must be device pixels."""
        level_index = math.floor(0.3 - math.log2(transform.pixel_size * view.zoom))
        level = self._levels[min(max(level_index, 0), len(self._levels) - 1)]
        to_screen = (
            QTransform.fromScale(self.width / level.width(), self.height / level.height())
            * QTransform(*transform.across, *transform.down, *transform.corner)
            * view.transform
        )
        visible_rect = to_screen.inverted()[0].mapRect(QRectF(0, 0, view.width, view.height))
        source_rect = visible_rect.adjusted(-2, -2, 2, 2).intersected(QRectF(level.rect())).toAlignedRect()
        if not source_rect.isEmpty():
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(to_screen)
            painter.drawImage(source_rect.topLeft(), level.copy(source_rect))
            painter.restore()


def load_pyramid(image: bytes) -> ImagePyramid:
    """Return the pyramid of an encoded image. Decoding takes seconds, unless a view still holds it."""
    with _decode_lock:
        return _pyramids.get(image) or _pyramids.setdefault(image, ImagePyramid(_decode_image(image)))


def get_cached_pyramid(picture: BackgroundImage) -> ImagePyramid | None:
    """Return the pyramid of `picture` if it is already decoded."""
    return _pyramids.get(picture.image)


def _decode_image(image: bytes) -> QImage:
    buffer = QBuffer()
    buffer.setData(image)
    reader = QImageReader(buffer)
    reader.setAutoTransform(True)  # a photograph may be stored on its side
    if reader.format().toStdString() not in FORMATS:
        raise InvalidInputError(_UNREADABLE_MESSAGE)
    width, height = reader.size().width(), reader.size().height()
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InvalidInputError(
            f"The picture is {width:,} × {height:,} pixels. The limit is {MAX_PIXELS // 1_000_000} million pixels, "
            f"and {MAX_SIDE:,} on a side. Scale it down in an image editor."
        )
    QImageReader.setAllocationLimit(MAX_PIXELS * 8 // 2**20 + 1)  # megabytes, at 16 bits a channel
    decoded = reader.read()
    if decoded.isNull():
        raise InvalidInputError(_UNREADABLE_MESSAGE)
    return decoded
