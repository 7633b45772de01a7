"""The camera: the transform between map coordinates and pixels."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtGui import QTransform

from planner.model.base import BoolArray, Bounds, FloatArray, Point, to_point


@dataclass(frozen=True)
class Camera:
    """`zoom` is pixels per map unit. Pixels are Qt's logical pixels, measured from the top left."""

    centre: Point
    zoom: float
    width: float
    height: float
    y_up: bool = False

    @classmethod
    def fit_bounds(cls, bounds: Bounds, width: float, height: float, y_up: bool, margin: float = 0) -> Camera:
        """Return the closest view that contains `bounds` with `margin` pixels around them."""
        min_x, min_y, max_x, max_y = bounds
        zoom = min(
            max(width - 2 * margin, width / 2, 1) / max(max_x - min_x, 1e-12),
            max(height - 2 * margin, height / 2, 1) / max(max_y - min_y, 1e-12),
        )
        return cls(((min_x + max_x) / 2, (min_y + max_y) / 2), zoom, width, height, y_up)

    @property
    def axis_scales(self) -> Point:
        """The signed pixels per map unit on each axis."""
        return self.zoom, -self.zoom if self.y_up else self.zoom

    @property
    def origin(self) -> Point:
        """The pixel at the map's 0,0."""
        scale_x, scale_y = self.axis_scales
        return self.width / 2 - self.centre[0] * scale_x, self.height / 2 - self.centre[1] * scale_y

    @property
    def transform(self) -> QTransform:
        scale_x, scale_y = self.axis_scales
        return QTransform(scale_x, 0, 0, scale_y, *self.origin)

    def to_screen(self, points: ArrayLike) -> FloatArray:
        return np.asarray(points, dtype=np.float64) * self.axis_scales + self.origin

    def to_map(self, pixels: ArrayLike) -> FloatArray:
        return (np.asarray(pixels, dtype=np.float64) - self.origin) / self.axis_scales

    def pixel_to_point(self, x: float, y: float) -> Point:
        return to_point(self.to_map((x, y)))

    def get_bounds(self, margin: float = 0) -> Bounds:
        """Return the map area that is in view or within `margin` pixels of it."""
        x, y = self.centre
        dx, dy = (self.width / 2 + margin) / self.zoom, (self.height / 2 + margin) / self.zoom
        return x - dx, y - dy, x + dx, y + dy

    def contains_pixels(self, pixels: FloatArray, margin: float | FloatArray = 0) -> BoolArray:
        inside = (pixels >= -margin) & (pixels - margin <= (self.width, self.height))
        return inside[:, 0] & inside[:, 1]

    def crop(self, left: float, top: float, width: float, height: float) -> Camera:
        """Return the view of a rectangle of this view's pixels."""
        centre = self.pixel_to_point(left + width / 2, top + height / 2)
        return replace(self, centre=centre, width=width, height=height)

    def expand(self, margin: float) -> Camera:
        return replace(self, width=self.width + 2 * margin, height=self.height + 2 * margin)

    def magnify(self, factor: float) -> Camera:
        """Return a view of the same map area with `factor` times the pixels on each axis."""
        return replace(self, zoom=self.zoom * factor, width=self.width * factor, height=self.height * factor)

    def pan(self, dx: float, dy: float) -> Camera:
        """Return the view with the map moved by `dx`, `dy` pixels."""
        return self.crop(-dx, -dy, self.width, self.height)

    def zoom_about(self, zoom: float, x: float, y: float) -> Camera:
        """Return the view at `zoom`, with the same map point under the pixel `x`, `y`."""
        centred = replace(self, centre=self.pixel_to_point(x, y), zoom=zoom)
        return centred.pan(x - self.width / 2, y - self.height / 2)
