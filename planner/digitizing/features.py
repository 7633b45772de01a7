"""Colour and texture features of a picture's hexes or blocks, for the terrain classifier."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from planner.digitizing.pixels import FeatureArray, PixelPyramid
from planner.errors import InvalidInputError
from planner.model.background_image import BackgroundImage
from planner.model.base import BoolArray, FloatArray, IndexArray
from planner.model.hexgrid import HexGrid

MAX_PICTURE_HEXES = 250_000
MAX_SAMPLED_PIXELS = 8_000_000  # for all hexes together
MAX_BLOCKS_PER_SIDE = 280  # along the longer side of a picture that is digitized as polygons
OVERHANG_HEXES = 0.25  # a hex whose centre is this near to the picture counts as covered

_QUANTILES = np.array([0.03, 0.12, 0.3, 0.5, 0.7, 0.88, 0.97])
_BATCH_HEXES = 4096


@dataclass(frozen=True, eq=False)
class HexFeatures:
    cells: IndexArray  # the cells that the picture covers, ascending
    vectors: FeatureArray  # one row per cell
    colours: FeatureArray  # the median opponent colour of each cell


@dataclass(frozen=True, eq=False)
class BlockFeatures:
    block_size: FloatArray  # width and height in pixels
    colours: FeatureArray  # rows, columns, the median opponent colour
    vectors: FeatureArray  # rows, columns, features


def extract_hex_features(pyramid: PixelPyramid, picture: BackgroundImage, grid: HexGrid) -> HexFeatures:
    """Sample a square patch inside each hex that the picture covers, and describe it."""
    transform = picture.transform
    cells = find_covered_cells(picture, grid)
    if len(cells) > MAX_PICTURE_HEXES:
        raise InvalidInputError(
            f"The picture covers more than {MAX_PICTURE_HEXES:,} hexes, which is the limit. Use larger hexes."
        )
    if not len(cells):
        raise InvalidInputError(
            "The picture lies beside the map's hexes. Go back to the grid, and drag the picture onto them."
        )
    side_samples = int(np.clip(math.sqrt(MAX_SAMPLED_PIXELS / len(cells)), 6, 30)) // 6 * 6
    steps = (np.arange(side_samples) + 0.5) / side_samples - 0.5
    patch = np.stack(np.meshgrid(steps, steps), axis=-1) * 0.9
    is_inside = (patch @ grid.sides.T).max(-1) < 0.43  # excludes the hex's outline
    offsets = patch @ np.linalg.inv(transform.steps)
    detail_pixels = 1.2 / side_samples / transform.pixel_size
    vectors, colours = [], []
    for start in range(0, len(cells), _BATCH_HEXES):
        centres = transform.to_pixels(grid.get_centres(cells[start : start + _BATCH_HEXES]))[:, None, None]
        pixels = centres + offsets
        # Where the picture's edge cuts a hex, mirror the visible half.
        pixels = np.where((pixels < 0) | (pixels >= pyramid.size), centres - offsets, pixels)
        patches = pyramid.sample_colours(pixels, detail_pixels)
        vectors.append(_describe_patches(patches, is_inside, include_layout=picture.printed_hexes))
        colours.append(np.median(patches[:, is_inside], axis=1))
    return HexFeatures(cells, np.vstack(vectors), np.vstack(colours))


def extract_block_features(pyramid: PixelPyramid) -> BlockFeatures:
    """Describe each block and, since terrain symbols are sparse, its neighbourhood at several scales."""
    columns, rows = np.maximum(np.rint(pyramid.size * min(MAX_BLOCKS_PER_SIDE / pyramid.size.max(), 1)), 2).astype(int)
    block_size, side_samples = pyramid.size / (columns, rows), 4
    pixels = np.stack(np.meshgrid(np.arange(columns * side_samples), np.arange(rows * side_samples)), axis=-1) + 0.5
    colours = pyramid.sample_colours(pixels * block_size / side_samples, 1.4 * block_size.mean() / side_samples)
    sample_features = np.concatenate([colours, _compute_gradients(colours[..., 0])], axis=-1)
    means = sample_features.reshape(rows, side_samples, columns, side_samples, -1).mean((1, 3))
    medians = np.median(colours.reshape(rows, side_samples, columns, side_samples, -1), axis=(1, 3))
    features = [medians, *(ndimage.median_filter(medians, (size, size, 1)) for size in (3, 7))]
    features += [ndimage.gaussian_filter(means, (size, size, 0)) for size in (1.5, 3.5)]
    return BlockFeatures(block_size, medians, np.concatenate(features, axis=-1))


def find_covered_cells(picture: BackgroundImage, grid: HexGrid) -> IndexArray:
    """Return the cells whose centres are on the picture or within `OVERHANG_HEXES` of it."""
    pixels = picture.transform.to_pixels(grid.get_centres(np.arange(grid.size)))
    margin = OVERHANG_HEXES / picture.transform.pixel_size
    return np.flatnonzero(((pixels > -margin) & (pixels - margin < (picture.width, picture.height))).all(1))


def _describe_patches(patches: FeatureArray, is_inside: BoolArray, *, include_layout: bool) -> FeatureArray:
    """Return colour quantiles and gradient statistics; with `include_layout`, also a 3 by 3 map of the symbol."""
    patch_count, side_samples = patches.shape[:2]
    sorted_colours = np.sort(patches[:, is_inside], axis=1)
    quantiles = sorted_colours[:, np.rint(_QUANTILES * (sorted_colours.shape[1] - 1)).astype(int)]
    lightness = patches[..., 0]
    gradients = _compute_gradients(lightness)[:, is_inside].mean(1)
    features = [
        quantiles.reshape(patch_count, -1),
        sorted_colours.mean(1),
        gradients,
        gradients / (gradients.sum(1, keepdims=True) + 0.01),
    ]
    if include_layout:
        median_lightness = quantiles[:, len(_QUANTILES) // 2, 0, None, None]
        deviation = np.where(is_inside, np.abs(lightness - median_lightness), 0)
        third = side_samples // 3
        features.append(deviation.reshape(patch_count, 3, third, 3, third).mean((2, 4)).reshape(patch_count, -1))
    return np.hstack(features)


def _compute_gradients(lightness: FeatureArray) -> FeatureArray:
    """Return the absolute gradient of `lightness` in four directions, along a new last axis."""
    gradient_y, gradient_x = np.gradient(lightness, axis=(-2, -1))
    diagonals = (gradient_x + gradient_y) * 0.7, (gradient_x - gradient_y) * 0.7
    return np.abs(np.stack([gradient_x, gradient_y, *diagonals], axis=-1))
