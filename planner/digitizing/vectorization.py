"""Conversion of a raster of class labels to a polygon coverage."""

import numpy as np
import shapely
from scipy import ndimage

from planner.model.base import BoolArray, FloatArray, IndexArray

MIN_COMPONENT_BLOCKS = 30  # a smaller component is assumed to be a letter or a symbol
SIMPLIFY_TOLERANCE_BLOCKS = 1.6


def label_components(labels: IndexArray) -> IndexArray:
    """Number the connected components of equal `labels`, from 0."""
    components = np.zeros(labels.shape, np.intp)
    for label in np.unique(labels):
        components += np.where(labels == label, ndimage.label(labels == label)[0] + components.max(), 0)
    return components - 1


def compute_depths(components: IndexArray) -> FloatArray:
    """Return each block's distance from the border blocks of its component."""
    minimum = ndimage.minimum_filter(components, 3, mode="constant", cval=-1)
    return np.asarray(ndimage.distance_transform_edt(minimum == ndimage.maximum_filter(components, 3)))


def remove_small_components(labels: IndexArray, is_labelled: BoolArray) -> IndexArray:
    """Give each small component the labels of its nearest neighbours, unless a block of it `is_labelled`."""
    components = label_components(labels)
    is_small = np.bincount(components.ravel()) < MIN_COMPONENT_BLOCKS
    is_small[components[is_labelled]] = False
    return fill_from_nearest(labels, is_small[components])


def fill_from_nearest(labels: IndexArray, mask: BoolArray) -> IndexArray:
    """Give each block in `mask` the label of the nearest block outside it."""
    nearest = ndimage.distance_transform_edt(mask, return_distances=False, return_indices=True)
    return np.asarray(labels[*nearest])


def vectorize_labels(labels: IndexArray) -> list[tuple[shapely.Polygon, int]]:
    """Return each component's polygon, in block units, and label, largest first. Neighbours share borders exactly."""
    padded = np.pad(labels, 1, constant_values=-1)
    vertical_edges = np.argwhere(padded[1:-1, 1:] != padded[1:-1, :-1])[:, ::-1]
    horizontal_edges = np.argwhere(padded[1:, 1:-1] != padded[:-1, 1:-1])[:, ::-1]
    starts = np.vstack([vertical_edges, horizontal_edges])
    ends = np.vstack([np.add(vertical_edges, (0, 1)), np.add(horizontal_edges, (1, 0))])
    faces = shapely.get_parts(shapely.polygonize(np.asarray(shapely.linestrings(np.stack([starts, ends], axis=1)))))
    faces = faces[np.argsort(-shapely.area(faces), kind="stable")]
    columns, rows = shapely.get_coordinates(shapely.point_on_surface(faces)).astype(int).T
    polygons = shapely.coverage_simplify(faces, SIMPLIFY_TOLERANCE_BLOCKS)
    return list(zip(polygons, labels[rows, columns].tolist(), strict=True))
