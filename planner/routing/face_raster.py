"""Accelerates point location: a raster of the faces into which lines divide a rectangle."""

from collections.abc import Callable

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from planner.model.base import BoolArray, Bounds, FloatArray, IndexArray
from planner.model.polygons import ShapeArray
from planner.routing.segment_index import compute_lengths, expand_counts, get_line_parts, get_segments

type PointSampler = Callable[[FloatArray], IndexArray]

_CELLS_PER_SIDE = 512
# In cells. A piece of a segment with its margins is shorter than a cell, so its box covers at most 2 x 2 cells.
_MAX_PIECE_LENGTH, _MARGIN = 0.9, 0.04
_UNKNOWN = -1


class FaceRaster:
    """Memoizes `sample`, a function of points whose non-negative value changes within `bounds` only at `lines`.

    Connected cells that no line touches lie in one face, so they share one sample.
    """

    def __init__(self, bounds: Bounds, lines: ShapeArray, sample: PointSampler) -> None:
        self._sample, self._origin = sample, np.array(bounds[:2])
        self._cell_size = (np.array(bounds[2:]) - self._origin) / (_CELLS_PER_SIDE - 1)
        is_free = np.zeros((_CELLS_PER_SIDE,) * 2, dtype=bool)
        is_free[1:-1, 1:-1] = True  # the outermost cells stand for every point outside `bounds`
        segments, _ = get_segments(get_line_parts(shapely.clip_by_rect(lines, *bounds)))
        minimums, maximums = self._compute_piece_boxes(segments[:, 0], segments[:, 1])
        for columns in (minimums[:, 0], maximums[:, 0]):
            is_free[columns, minimums[:, 1]] = is_free[columns, maximums[:, 1]] = False
        first_cells, run_lengths, run_faces = _label_runs(is_free)
        _, first_runs = np.unique(run_faces, return_index=True)
        face_cells = np.column_stack(np.divmod(first_cells[first_runs], _CELLS_PER_SIDE))
        face_values = sample(self._origin + (face_cells + 0.5) * self._cell_size)
        self._values = np.full(is_free.shape, _UNKNOWN, dtype=np.int32)
        self._values[is_free] = np.repeat(face_values[run_faces], run_lengths)

    def sample_points(self, points: FloatArray) -> IndexArray:
        """Return `sample(points)`."""
        columns, rows = _to_cells((points - self._origin) / self._cell_size).T
        values: IndexArray = self._values[columns, rows].astype(np.intp)
        if len(unknown := np.flatnonzero(values == _UNKNOWN)):
            values[unknown] = self._sample(points.take(unknown, 0))
        return values

    def _compute_piece_boxes(self, starts: FloatArray, ends: FloatArray) -> tuple[IndexArray, IndexArray]:
        """Split the segments into short pieces. Return the minimum and the maximum cell of each piece's box."""
        starts, ends = ((points - self._origin) / self._cell_size for points in (starts, ends))
        piece_counts = (compute_lengths(ends - starts) / _MAX_PIECE_LENGTH).astype(np.intp) + 1
        segments, offsets = expand_counts(piece_counts)
        steps: FloatArray = ((ends - starts) / piece_counts[:, None]).take(segments, 0)
        midpoints: FloatArray = starts.take(segments, 0) + steps * (offsets[:, None] + 0.5)
        radii: FloatArray = np.abs(steps) / 2 + _MARGIN
        return _to_cells(midpoints - radii), _to_cells(midpoints + radii)


def _label_runs(is_free: BoolArray) -> tuple[IndexArray, IndexArray, IndexArray]:
    """Return the first cell, the length and the connected component of each run of true cells in the flat array.

    The outermost cells must be false. `scipy.ndimage.label` would take longer to import than the raster saves.
    """
    cells = is_free.ravel()
    starts, ends = (np.flatnonzero(cells[1:] != cells[:-1]) + 1).reshape(-1, 2).T
    # Of two runs that touch, one starts beside a cell of the other.
    neighbours: IndexArray = np.concatenate([starts - _CELLS_PER_SIDE, starts + _CELLS_PER_SIDE])
    touching = np.flatnonzero(cells[neighbours])
    pairs = touching % len(starts), np.searchsorted(ends, neighbours[touching], "right")
    adjacency = csr_array((np.ones(len(touching)), pairs), shape=(len(starts),) * 2)
    return starts, ends - starts, connected_components(adjacency, directed=False)[1].astype(np.intp)


def _to_cells(positions: FloatArray) -> IndexArray:
    return positions.clip(0, _CELLS_PER_SIDE - 1).astype(np.intp)
