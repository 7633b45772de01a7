"""Polyline operations, and conversion between shapely geometries and the model's tuples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from planner.model.base import Point
from planner.model.terrain_layers import Region

type Path = tuple[Point, ...]


def to_path(points: ArrayLike) -> Path:
    """Convert `points` to a path without consecutive duplicates."""
    xy = np.asarray(points, dtype=float).reshape(-1, 2)
    return tuple((x, y) for x, y in xy[np.r_[True, np.diff(xy, axis=0).any(1)][: len(xy)]].tolist())


def build_polygon(outline: Sequence[Point]) -> BaseGeometry:
    """Return the area enclosed by `outline`, which may intersect itself."""
    return Region(tuple(outline), None).shape if len(set(outline)) > 2 else shapely.Polygon()


def build_regions(shape: BaseGeometry, template: Region, epsilon: float) -> list[Region]:
    """Return a copy of `template` for each polygon of `shape`, except slivers thinner than `epsilon`."""
    pieces = [piece for piece in shapely.get_parts(shape) if piece.area > epsilon * piece.length]
    rings = ([to_path(ring.coords)[:-1] for ring in shapely.get_rings(piece)] for piece in pieces)
    return [replace(template, outline=outline, holes=tuple(holes)) for outline, *holes in rings]


def project_onto_path(path: Sequence[Point], point: Point) -> tuple[int, Point]:
    """Return the index of the segment of `path` nearest to `point`, and the nearest point on that segment."""
    xy = np.asarray(path, dtype=float)
    starts, segments = xy[:-1], np.diff(xy, axis=0)
    fractions = np.clip(((point - starts) * segments).sum(1) / np.maximum((segments**2).sum(1), 1e-300), 0, 1)
    projections = starts + segments * fractions[:, None]
    segment_index = int(((projections - point) ** 2).sum(1).argmin())
    x, y = projections[segment_index].tolist()
    return segment_index, (x, y)


def find_vertex(path: Sequence[Point], point: Point, tolerance: float) -> int | None:
    """Return the index of the vertex nearest to `point`, or None if it is beyond `tolerance`."""
    distances = np.hypot(*(np.asarray(path, dtype=float) - point).T)
    return int(distances.argmin()) if distances.min() <= tolerance else None


def insert_vertex(path: Path, point: Point, epsilon: float) -> Path:
    """Insert `point` into the nearest segment. Return `path` itself if it has a vertex within `epsilon`."""
    if find_vertex(path, point, epsilon) is not None:
        return path
    segment_index, _ = project_onto_path(path, point)
    return (*path[: segment_index + 1], point, *path[segment_index + 1 :])
