"""A picture's pixels at several resolutions, sampled in an opponent colour space."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from planner.model.base import FloatArray

type PixelArray = NDArray[np.uint32]  # premultiplied ARGB
type FeatureArray = NDArray[np.float32]

_BGR_TO_OPPONENT = np.array([[0.114, 0, -0.5], [0.587, -0.5, 0.25], [0.299, 0.5, 0.25]], np.float32) / 255


@dataclass(frozen=True, eq=False)
class PixelPyramid:
    levels: Sequence[PixelArray]  # full resolution first; each later level is half the size

    @property
    def size(self) -> FloatArray:
        return np.array(self.levels[0].shape[::-1], dtype=float)

    def select_level(self, detail_pixels: float) -> tuple[PixelArray, FloatArray]:
        """Return the smallest level that resolves `detail_pixels`, and its pixel size in full-resolution pixels."""
        level = self.levels[int(np.clip(np.log2(max(detail_pixels, 1)), 0, len(self.levels) - 1))]
        return level, self.size / level.shape[::-1]

    def sample_colours(self, pixels: FloatArray, detail_pixels: float) -> FeatureArray:
        """Return the nearest-neighbour colour at each of `pixels`, clamped to the picture's edge."""
        level, pixel_size = self.select_level(detail_pixels)
        columns, rows = ((pixels[..., axis] / pixel_size[axis]).astype(np.intp) for axis in range(2))
        return to_opponent_colours(level[rows.clip(0, level.shape[0] - 1), columns.clip(0, level.shape[1] - 1)])


def to_opponent_colours(pixels: PixelArray) -> FeatureArray:
    """Return lightness, red-green and yellow-blue along a new last axis, after compositing on white."""
    channels = np.ascontiguousarray(pixels).view(np.uint8).reshape(-1, 4)
    on_white = (channels[:, :3] + (255 - channels[:, 3:])).astype(np.float32)
    return np.asarray(np.einsum("ij,jk->ik", on_white, _BGR_TO_OPPONENT)).reshape(*pixels.shape, 3)
