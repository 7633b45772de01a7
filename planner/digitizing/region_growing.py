"""Finds the painted area, such as a forest or a sea, that a line on a picture crosses, by seeded region growing."""

import numpy as np
import shapely
from scipy import ndimage
from shapely.geometry.base import BaseGeometry

from planner.digitizing.pixels import PixelPyramid
from planner.digitizing.vectorization import vectorize_labels
from planner.model.background_image import AffineTransform
from planner.model.base import BoolArray, FloatArray

_BLOCKS_PER_SIDE = 160  # along the longer side of the picture
_SAMPLES_PER_BLOCK = 2  # along each axis
_SMOOTHING_BLOCKS = 1.5  # blends tree and mountain symbols into their ground
_SEED_FRACTIONS = np.linspace(0.12, 0.88, 64)  # of the line, whose ends may be beyond the area's edge
_SEED_OFFSETS = np.array([-4, -3, 0, 3, 4])  # in blocks to each side, since the line may follow a painted road
_CHANNEL_WEIGHTS = np.array([1, 2, 2])  # shading varies lightness within one terrain more than it varies hue
_SPREAD_QUANTILE, _SPREAD_FACTOR = 0.7, 1.5
_MIN_TOLERANCE, _MAX_TOLERANCE = 0.045, 0.16  # of the colour distance
_MAX_HOLE_BLOCKS = 80  # a smaller hole is assumed to be lettering or a symbol
_BORDER_BLOCKS = 7  # the width of a decorative border, which would otherwise be a way round a sea
_MAX_PICTURE_FRACTION = 0.85  # a larger area is the paper itself


def grow_region(pyramid: PixelPyramid, transform: AffineTransform, line: shapely.LineString) -> BaseGeometry:
    """Return the connected area that has the colour of the picture along `line`. It is empty if there is none.

    `line` and the result are in map coordinates.
    """
    shape = np.maximum(np.rint(pyramid.size * _BLOCKS_PER_SIDE / pyramid.size.max()), 2).astype(int)
    block_size = pyramid.size / shape
    points = shapely.get_coordinates(shapely.line_interpolate_point(line, _SEED_FRACTIONS, normalized=True))
    blocks = transform.to_pixels(points) / block_size @ np.array([1, 1j])
    seeds = (blocks + 1j * np.sign(np.gradient(blocks)) * _SEED_OFFSETS[:, None]).ravel()
    columns, rows = np.column_stack([seeds.real, seeds.imag]).astype(int).clip(0, shape - 1).T
    colours = _compute_block_colours(pyramid, shape.tolist(), block_size)
    distances = np.linalg.norm(colours - np.median(colours[rows, columns], axis=0), axis=-1)
    spread = float(np.quantile(distances[rows, columns], _SPREAD_QUANTILE))
    is_similar = distances <= min(_MIN_TOLERANCE + _SPREAD_FACTOR * spread, _MAX_TOLERANCE)
    components, _ = ndimage.label(ndimage.binary_opening(is_similar))  # the opening stops a leak along a river
    seed_components = components[rows, columns]
    mask = _clean_mask(np.isin(components, seed_components[seed_components > 0]))
    if not 0 < mask.mean() <= _MAX_PICTURE_FRACTION:
        return shapely.Polygon()
    polygons = [polygon for polygon, label in vectorize_labels(mask.astype(np.intp)) if label]
    return shapely.transform(shapely.MultiPolygon(polygons), lambda blocks: transform.to_map(blocks * block_size))


def _compute_block_colours(pyramid: PixelPyramid, shape: list[int], block_size: FloatArray) -> FloatArray:
    """Return the smoothed, weighted opponent colour of each block. `shape` is the number of columns and of rows."""
    sample_size = block_size / _SAMPLES_PER_BLOCK
    samples = np.stack(np.meshgrid(*(np.arange(count * _SAMPLES_PER_BLOCK) for count in shape)), axis=-1)
    colours = pyramid.sample_colours((samples + 0.5) * sample_size, 2 * float(sample_size.mean()))
    sigma = _SMOOTHING_BLOCKS * _SAMPLES_PER_BLOCK
    smoothed = ndimage.gaussian_filter(colours, (sigma, sigma, 0))
    return np.asarray(smoothed[::_SAMPLES_PER_BLOCK, ::_SAMPLES_PER_BLOCK] * _CHANNEL_WEIGHTS, dtype=float)


def _clean_mask(mask: BoolArray) -> BoolArray:
    """Regain the edge that smoothing lost, extend `mask` across the picture's border, and fill its small holes."""
    mask = ndimage.binary_dilation(mask, iterations=2)
    if min(mask.shape) > 4 * _BORDER_BLOCKS:
        interior = slice(_BORDER_BLOCKS, -_BORDER_BLOCKS)
        mask |= np.pad(mask[interior, interior], _BORDER_BLOCKS, mode="edge")
    holes, _ = ndimage.label(ndimage.binary_fill_holes(mask) & ~mask)
    is_small = np.bincount(holes.ravel()) <= _MAX_HOLE_BLOCKS
    return np.asarray(mask | ((holes > 0) & is_small[holes]))
