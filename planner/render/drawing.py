"""Conversions from numpy and shapely to QPainter's types."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QByteArray, QDataStream, Qt
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPainter, QPainterPath, QPen

from planner.model.base import FloatArray

_ELEMENT = np.dtype([("joined", ">i4"), ("point", ">f8", 2)])


def build_path(points: FloatArray, joined: ArrayLike = True) -> QPainterPath:
    """Build a path that starts a new subpath at each point that is not `joined`."""
    return build_paths(points, joined, [len(points)])[0]


def build_paths(points: FloatArray, joined: ArrayLike, ends: Sequence[int]) -> list[QPainterPath]:
    """Build one path for each slice of `points`; `ends` holds the slices' stop indices.

    Qt reads them from its documented stream format, far faster than Python can add points one by one.
    """
    starts = [0, *ends][:-1]
    elements = np.empty(len(points), _ELEMENT)
    elements["point"], elements["joined"] = points, joined
    elements["joined"][[start for start in starts if start < len(points)]] = 0
    packed, size = elements.tobytes(), _ELEMENT.itemsize
    data = QByteArray(
        b"".join(
            (end - start).to_bytes(4) + packed[start * size : end * size] + bytes(8 if end > start else 0)
            for start, end in zip(starts, ends, strict=True)
        )
    )
    stream, paths = QDataStream(data), [QPainterPath() for _ in ends]
    for path in paths:
        stream >> path
    return paths


def build_lines_path(lines: ArrayLike, transform: Callable[[FloatArray], FloatArray] = np.asarray) -> QPainterPath:
    """Build a path with one subpath per shapely line or ring, applying `transform` to the points."""
    points, line_indices = shapely.get_coordinates(np.asarray(lines, dtype=object), return_index=True)
    return build_path(transform(points), np.diff(line_indices, prepend=-1) == 0)


def build_strokes_path(strokes: FloatArray) -> QPainterPath:
    """Build a path from an array of shape (subpaths, points per subpath, 2)."""
    return build_path(strokes.reshape(-1, 2), np.tile(np.arange(strokes.shape[1]) > 0, len(strokes)))


def build_pen(colour: QColor, width: float, dashes: Sequence[float] = (), *, flat_cap: bool = False) -> QPen:
    """Build a pen. `dashes` holds alternating on and off lengths, in pixels."""
    cap = Qt.PenCapStyle.FlatCap if flat_cap else Qt.PenCapStyle.RoundCap
    pen = QPen(colour, width, Qt.PenStyle.SolidLine, cap, Qt.PenJoinStyle.RoundJoin)
    if dashes:
        pen.setDashPattern([length / width for length in dashes])
    return pen


def create_image(width: float, height: float, pixel_ratio: float = 1) -> QImage:
    """Create a transparent image with `pixel_ratio` device pixels to a logical pixel."""
    size = (max(1, math.ceil(length * pixel_ratio - 1e-6)) for length in (width, height))
    image = QImage(next(size), next(size), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(0)
    return image


def get_pixels(image: QImage) -> NDArray[np.uint32]:
    """Return a view of the image's memory, valid only while the image exists."""
    return np.frombuffer(image.bits(), np.uint32).reshape(image.height(), image.width())


@contextmanager
def open_painter(device: QPaintDevice, *, antialias: bool = True) -> Iterator[QPainter]:
    painter = QPainter(device)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, antialias)
    try:
        yield painter
    finally:
        painter.end()


def hash_to_unit_interval(*keys: ArrayLike) -> FloatArray:
    """Hash integer keys to pseudorandom numbers from 0 to 1, which adjacent tiles agree on."""
    state = np.zeros(1, np.uint64)
    for key in keys:
        state = (state + np.asarray(key).astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        state ^= state >> np.uint64(29)
    return (state * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(40)) / float(1 << 24)
