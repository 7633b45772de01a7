"""A spatial index of polyline segments, with vectorized intersection queries and linear referencing."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from planner.model.base import FloatArray, IndexArray
from planner.model.geometry import Shapes
from planner.model.polygons import ShapeArray
from planner.progress import report_progress

type ComplexArray = NDArray[np.complex128]

_BATCH_SIZE = 2048  # queries per batch: the temporary arrays stay in the CPU cache, and the work can be cancelled
_MAX_BOXES_PER_QUERY = 200
# Consecutive short segments share a leaf of the tree, which saves most of the time and memory on detailed lines.
_MAX_SEGMENTS_PER_LEAF, _LEAVES_PER_BOX = 8, 8
_MIN_LENGTH = 1e-150  # its square is still a normal float
_MIN_OVERLAP_TOLERANCES = 4


def compute_lengths(vectors: FloatArray) -> FloatArray:
    return np.asarray(np.hypot(vectors[..., 0], vectors[..., 1]))


def expand_counts(counts: IndexArray) -> tuple[IndexArray, IndexArray]:
    """Given the item count of each group, return each item's group index and its index within that group."""
    groups = np.arange(len(counts)).repeat(counts)
    return groups, np.arange(len(groups)) - (counts.cumsum() - counts)[groups]


def to_complex(points: FloatArray) -> ComplexArray:
    """View points of shape (..., 2) as complex numbers."""
    return np.ascontiguousarray(points, dtype=float).view(complex)[..., 0]


def to_coordinates(points: ComplexArray) -> FloatArray:
    return np.stack([points.real, points.imag], axis=-1)


def offset_sideways(points: FloatArray, directions: FloatArray, distance: float) -> tuple[FloatArray, FloatArray]:
    """Return the points at `distance` to the left and to the right of `points`, facing along `directions`."""
    offsets = directions[:, ::-1] * [-1, 1] * (distance / compute_lengths(directions))[:, None]
    return points + offsets, points - offsets


def get_line_parts(geometry: object) -> ShapeArray:
    """Return the non-empty line strings in a geometry or a sequence of geometries."""
    parts = np.asarray(geometry, dtype=object).ravel()
    while (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():  # multi-part types have the higher IDs
        parts = shapely.get_parts(parts)
    is_line = shapely.get_type_id(parts) == shapely.GeometryType.LINESTRING
    return np.asarray(parts[is_line & ~shapely.is_empty(parts)])


def get_segments(lines: object) -> tuple[FloatArray, IndexArray]:
    """Return the segments of a sequence of line strings, with shape (n, 2, 2), and each segment's line index."""
    vertices, line = shapely.get_coordinates(np.asarray(lines, dtype=object), return_index=True)
    first = np.flatnonzero(line[:-1] == line[1:])
    return np.stack([vertices[first], vertices[first + 1]], axis=1), line[first]


def build_line_strings(segments: FloatArray) -> NDArray[np.object_]:
    """Return one line string per segment of an array of shape (n, 2, 2)."""
    return np.asarray(shapely.linestrings(segments))


def find_nearest_points(lines: ShapeArray, points: ShapeArray | shapely.Point) -> FloatArray:
    """Return the point of each of `lines` that is nearest to the corresponding one of `points`."""
    with np.errstate(divide="ignore", invalid="ignore"):  # GEOS divides by a squared length, which can underflow
        return shapely.get_coordinates(shapely.shortest_line(lines, points))[::2]


def project_onto_segments(points: ComplexArray, starts: ComplexArray, ends: ComplexArray) -> FloatArray:
    """Return the fraction along each segment at which it is nearest to the corresponding point."""
    return np.asarray(np.clip(((points - starts) / np.where(ends == starts, 1, ends - starts)).real, 0, 1))


class Intersections(NamedTuple):
    """Intersections of query segments with lines. `begin` and `end` are fractions of the query segment."""

    query: IndexArray
    line: IndexArray
    begin: FloatArray
    end: FloatArray  # equals `begin` at a crossing


_NO_INTERSECTIONS = Intersections(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0), np.empty(0))


class SegmentIndex:
    """An R-tree of the segments of `lines`. A *station* is a distance along all the lines, concatenated."""

    def __init__(self, lines: Shapes, *, max_box_size: float, tolerance: float) -> None:
        """Queries are split into boxes of at most `max_box_size`; lines within `tolerance` of each other coincide."""
        self._max_box_size, self._tolerance = max_box_size, tolerance
        self._vertices, self._vertex_lines = shapely.get_coordinates(np.array(lines, dtype=object), return_index=True)
        lengths = compute_lengths(np.diff(self._vertices, axis=0))
        is_same_line = self._vertex_lines[1:] == self._vertex_lines[:-1]
        self._stations = np.r_[0, np.cumsum(np.where(is_same_line, lengths, max_box_size))]
        self._first_vertices = np.flatnonzero(is_same_line & (lengths > 0))
        self.lines = self._vertex_lines[self._first_vertices]  # by segment, as are `starts` and `ends`
        self.starts, self.ends = self._vertices[self._first_vertices], self._vertices[self._first_vertices + 1]
        directions = to_complex(self.ends - self.starts)
        self._rotations = directions.conj() / np.abs(directions)
        self._minimums, self._maximums = np.minimum(self.starts, self.ends), np.maximum(self.starts, self.ends)
        sections: FloatArray = np.floor(self._stations[self._first_vertices] * (_LEAVES_PER_BOX / max_box_size))
        is_first = np.diff(sections, prepend=-1) > 0
        is_first[::_MAX_SEGMENTS_PER_LEAF] = True
        self._leaf_starts = leaf_starts = np.flatnonzero(is_first)
        self._leaf_sizes = np.diff(leaf_starts, append=len(is_first))
        minimums: FloatArray = np.minimum.reduceat(self._minimums, leaf_starts)
        maximums: FloatArray = np.maximum.reduceat(self._maximums, leaf_starts)
        self._tree = shapely.STRtree(self._build_boxes(minimums, maximums))

    def find_intersections(self, starts: FloatArray, ends: FloatArray) -> tuple[Intersections, Intersections]:
        """Return where the query segments cross the lines, and where they overlap them."""
        if not len(self.lines) or not len(starts):
            return _NO_INTERSECTIONS, _NO_INTERSECTIONS
        batches = [
            self._intersect_batch(starts[offset : offset + _BATCH_SIZE], ends[offset : offset + _BATCH_SIZE], offset)
            for offset in range(0, len(starts), _BATCH_SIZE)
        ]
        if len(batches) == 1:
            return batches[0]
        crossings, overlaps = (
            Intersections(*map(np.concatenate, zip(*results, strict=True))) for results in zip(*batches, strict=True)
        )
        return crossings, overlaps

    def find_segments_in(self, bounds: FloatArray) -> IndexArray:
        """Return the segments whose bounding boxes intersect `bounds`, of shape (2, 2)."""
        _, segments = self._expand_leaves(*self._tree.query(build_line_strings(bounds[None])))
        is_inside = (self._minimums[segments] <= bounds[1]) & (self._maximums[segments] >= bounds[0])
        return np.sort(segments.compress(is_inside.all(1)))

    def find_segments_near(self, points: FloatArray, distance: float) -> tuple[IndexArray, IndexArray]:
        """Return the pairs of a point index and a segment index that are at most `distance` apart."""
        point, segment = self._expand_leaves(*self._tree.query(self._build_boxes(points - distance, points + distance)))
        origins, starts, ends = map(to_complex, (points[point], self.starts[segment], self.ends[segment]))
        is_near = np.abs(starts + (ends - starts) * project_onto_segments(origins, starts, ends) - origins) <= distance
        return point[is_near], segment[is_near]

    def locate_points(self, points: FloatArray) -> tuple[IndexArray, FloatArray, FloatArray, FloatArray]:
        """Return the indexes of the points that lie on a line, their stations, and those of their lines' two ends."""
        point, segment = self.find_segments_near(points, self._tolerance)
        order = np.argsort(-segment)  # a road that lies on a border has the higher index, and takes precedence
        point, first = np.unique(point[order], return_index=True)
        segment = segment[order][first]
        first_vertices, end_vertices = (
            np.searchsorted(self._vertex_lines, self.lines[segment], side) for side in ("left", "right")
        )
        stations = self._stations[self._first_vertices[segment]] + compute_lengths(points[point] - self.starts[segment])
        return point, stations, self._stations[first_vertices], self._stations[end_vertices - 1]

    def interpolate_points(self, stations: FloatArray) -> FloatArray:
        """Return the points at `stations`."""
        vertex = np.clip(np.searchsorted(self._stations, stations, "right") - 1, 0, len(self._stations) - 2)
        lengths = np.maximum(self._stations[vertex + 1] - self._stations[vertex], _MIN_LENGTH)
        fractions = ((stations - self._stations[vertex]) / lengths)[..., None]
        return np.asarray(self._vertices[vertex] + (self._vertices[vertex + 1] - self._vertices[vertex]) * fractions)

    def get_vertices_between(self, start_station: float, end_station: float) -> FloatArray:
        """Return the vertices between two stations, in order from `start_station`."""
        first_vertex, end_vertex = np.searchsorted(self._stations, sorted([start_station, end_station]))
        return self._vertices[first_vertex:end_vertex][:: 1 if start_station < end_station else -1]

    def _intersect_batch(
        self, starts: FloatArray, ends: FloatArray, offset: int
    ) -> tuple[Intersections, Intersections]:
        report_progress()
        query, segment = self._find_candidates(starts, ends)
        query_starts, query_ends = to_complex(starts)[query], to_complex(ends)[query]
        # The signed distances of the query's ends from the line through the indexed segment.
        origins, rotations, tolerance = to_complex(self.starts)[segment], self._rotations[segment], self._tolerance
        start_offsets, end_offsets = (((points - origins) * rotations).imag for points in (query_starts, query_ends))
        candidates = np.flatnonzero(
            (np.minimum(start_offsets, end_offsets) < tolerance) & (np.maximum(start_offsets, end_offsets) > -tolerance)
        )
        query, segment, start_offsets, end_offsets = (
            query[candidates],
            segment[candidates],
            start_offsets[candidates],
            end_offsets[candidates],
        )

        # The indexed segment's ends in the query's frame, scaled by the query's length.
        query_starts, directions = query_starts[candidates], query_ends[candidates] - query_starts[candidates]
        first, second = (
            (to_complex(points)[segment] - query_starts) * directions.conj() for points in (self.starts, self.ends)
        )
        # A point exactly on a line counts as right of it, so a query through a vertex crosses exactly once.
        crosses = ((start_offsets > 0) != (end_offsets > 0)) & ((first.imag > 0) != (second.imag > 0))
        fractions = start_offsets[crosses] / (start_offsets - end_offsets)[crosses]

        lengths = np.maximum(np.abs(directions), _MIN_LENGTH)
        begin = (np.minimum(first.real, second.real) / lengths**2).clip(0, 1)
        end = (np.maximum(first.real, second.real) / lengths**2).clip(0, 1)
        slopes = end_offsets - start_offsets
        separation = np.maximum(np.abs(start_offsets + slopes * begin), np.abs(start_offsets + slopes * end))
        overlaps = (separation < tolerance) & ((end - begin) * lengths > _MIN_OVERLAP_TOLERANCES * tolerance)
        line = self.lines[segment]
        return (
            Intersections(offset + query[crosses], line[crosses], fractions, fractions),
            Intersections(offset + query[overlaps], line[overlaps], begin[overlaps], end[overlaps]),
        )

    def _find_candidates(self, starts: FloatArray, ends: FloatArray) -> tuple[IndexArray, IndexArray]:
        """Return the pairs of a query index and a segment index whose leaf's bounding box the query may enter."""
        # One box around a long diagonal would cover most of the map.
        lengths_in_boxes = np.ceil(compute_lengths(ends - starts) / self._max_box_size)
        box_counts = np.clip(lengths_in_boxes, 1, _MAX_BOXES_PER_QUERY).astype(np.intp)
        query, box_index = expand_counts(box_counts)
        steps = ((ends - starts) / box_counts[:, None]).take(query, 0)
        corners = starts.take(query, 0) + steps * box_index[:, None]
        box, leaf = self._tree.query(self._build_boxes(corners, corners + steps))
        if len(query) == len(starts):
            return self._expand_leaves(box, leaf)
        keys = np.sort(np.append(query[box] * len(self._leaf_starts) + leaf, -1))
        query, leaf = np.divmod(keys[1:].compress(keys[1:] != keys[:-1]), len(self._leaf_starts))
        return self._expand_leaves(query, leaf)

    def _expand_leaves(self, queries: IndexArray, leaves: IndexArray) -> tuple[IndexArray, IndexArray]:
        """Replace each pair of a query and a leaf with a pair for each of the leaf's segments."""
        pairs, offsets = expand_counts(self._leaf_sizes[leaves])
        first_segments = self._leaf_starts[leaves]
        return queries[pairs], first_segments[pairs] + offsets

    def _build_boxes(self, starts: FloatArray, ends: FloatArray) -> NDArray[np.object_]:
        """Return the diagonal of each segment's padded bounding box: the cheapest geometry with that envelope."""
        corners = np.empty((len(starts), 2, 2))
        corners[:, 0], corners[:, 1] = (
            np.minimum(starts, ends) - self._tolerance,
            np.maximum(starts, ends) + self._tolerance,
        )
        return build_line_strings(corners)
