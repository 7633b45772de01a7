"""Converts between rings of points and shapely polygons in bulk, which is many times faster than one at a time."""

from collections.abc import Sequence
from itertools import chain, islice
from operator import itemgetter
from threading import Lock

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from planner.model.base import BoolArray, FloatArray, IndexArray, Point

type ShapeArray = NDArray[np.object_]
type Rings = tuple[tuple[Point, ...], ...]  # a polygon's outline, then its holes; none repeats its first point


class PointLocator:
    """Thread-safe point-in-polygon tests, on private prepared copies of the shapes that are tested.

    GEOS mutates a prepared geometry in every predicate, and shapely releases the GIL. So a shape that another thread
    can reach, such as a region's, must never be prepared itself.
    """

    def __init__(self, shapes: ShapeArray) -> None:
        self._shapes = shapes
        self._prepared_copies = np.full(len(shapes), None, dtype=object)
        self._lock = Lock()

    def contains_points(self, shape_indexes: IndexArray, points: FloatArray) -> BoolArray:
        """Return whether each of `points` is in, or on the boundary of, the shape with the corresponding index."""
        with self._lock:
            is_missing = shapely.is_missing(self._prepared_copies[shape_indexes])
            if is_missing.any():
                missing_indexes = np.unique(shape_indexes[is_missing])
                copies = shapely.force_2d(self._shapes[missing_indexes])
                shapely.prepare(copies)
                self._prepared_copies[missing_indexes] = copies
            return np.asarray(shapely.intersects_xy(self._prepared_copies[shape_indexes], points[:, 0], points[:, 1]))


def build_polygons(polygon_rings: Sequence[Sequence[Sequence[Sequence[float]]]]) -> ShapeArray:
    """Return a polygon for each outline with its holes. Rings need 3 points; values after x and y are ignored."""
    if not polygon_rings:
        return np.empty(0, dtype=object)
    rings = [*chain.from_iterable(polygon_rings)]
    coordinates = np.fromiter(chain.from_iterable(map(itemgetter(0, 1), chain.from_iterable(rings))), float)
    ring_indexes = np.repeat(np.arange(len(rings)), [*map(len, rings)])
    polygon_indexes = np.repeat(np.arange(len(polygon_rings)), [*map(len, polygon_rings)])
    linear_rings = shapely.linearrings(coordinates.reshape(-1, 2), indices=ring_indexes)
    return np.asarray(shapely.polygons(np.asarray(linear_rings), indices=polygon_indexes))


def extract_rings(shapes: Sequence[BaseGeometry]) -> list[tuple[int, Rings]]:
    """Return the rings of each non-empty polygon in `shapes`, at any depth, with the index of its shape."""
    parts, shape_indexes = np.array(shapes, dtype=object), np.arange(len(shapes))
    while (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():  # multi-part types have the higher IDs
        parts, parent_indexes = shapely.get_parts(parts, return_index=True)
        shape_indexes = shape_indexes[parent_indexes]
    is_polygon = (shapely.get_type_id(parts) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(parts)
    polygons, shape_indexes = parts[is_polygon], shape_indexes[is_polygon]
    ring_ends = np.cumsum(shapely.get_num_coordinates(shapely.get_rings(polygons))).tolist()
    points = tuple(zip(*shapely.get_coordinates(polygons).T.tolist(), strict=True))
    rings = (points[start : end - 1] for start, end in zip([0, *ring_ends], ring_ends, strict=False))
    hole_counts = shapely.get_num_interior_rings(polygons).tolist()
    return [
        (index, tuple(islice(rings, 1 + hole_count)))
        for index, hole_count in zip(shape_indexes.tolist(), hole_counts, strict=True)
    ]


def repair_polygons(shapes: Sequence[BaseGeometry] | ShapeArray) -> ShapeArray:
    """Return `shapes` with each invalid polygon, such as one that intersects itself, made valid."""
    repaired = np.array(shapes, dtype=object)
    is_invalid = ~shapely.is_valid(repaired)
    repaired[is_invalid] = shapely.make_valid(repaired[is_invalid], method="structure", keep_collapsed=False)
    return repaired
