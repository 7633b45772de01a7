"""Parts of a map, as sets of grid cells: the part that a trip can reach, or the part that an edit has changed."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import compress, zip_longest

import numpy as np
import shapely
from cachetools import LRUCache
from numpy.typing import ArrayLike

from planner.model.base import BoolArray, Bounds, FloatArray, IndexArray
from planner.model.polygons import ShapeArray

_CELLS_PER_AXIS = 256


class MapArea:
    """Cells of a grid over `map_bounds`. The outermost cells extend to infinity."""

    def __init__(self, map_bounds: Bounds, cells: BoolArray) -> None:
        self._map_bounds, self._cells = map_bounds, cells
        self.is_whole_map = bool(cells.all())

    @classmethod
    def from_boxes(cls, map_bounds: Bounds, boxes: ArrayLike) -> MapArea:
        """Return the cells that intersect any of `boxes`, of shape (n, 4)."""
        min_x, min_y, max_x, max_y = _find_cell_ranges(map_bounds, np.asarray(boxes, dtype=float).reshape(-1, 4))
        steps = np.zeros((_CELLS_PER_AXIS + 1,) * 2, np.intp)  # a difference array
        for columns, rows, sign in ((min_x, min_y, 1), (max_x, min_y, -1), (min_x, max_y, -1), (max_x, max_y, 1)):
            np.add.at(steps, (columns, rows), sign)
        return cls(map_bounds, steps.cumsum(0).cumsum(1)[:-1, :-1] > 0)

    def __or__(self, other: MapArea) -> MapArea:
        return MapArea(self._map_bounds, self._cells | other._cells)

    def __invert__(self) -> MapArea:
        return MapArea(self._map_bounds, ~self._cells)

    def intersects_boxes(self, boxes: FloatArray) -> BoolArray:
        """Return whether each of `boxes`, of shape (n, 4), intersects a cell of the area."""
        if self.is_whole_map:
            return np.ones(len(boxes), dtype=bool)
        min_x, min_y, max_x, max_y = _find_cell_ranges(self._map_bounds, boxes)
        sums = self._summed_area_table
        cell_counts: IndexArray = sums[max_x, max_y] - sums[min_x, max_y] - sums[max_x, min_y] + sums[min_x, min_y]
        return cell_counts > 0

    @cached_property
    def _summed_area_table(self) -> IndexArray:
        return np.pad(self._cells.cumsum(0).cumsum(1), (1, 0))


class AreaCache[V](LRUCache[tuple[Bounds, Hashable], V]):
    """Values that each depend only on the part of a map within the bounds in their key."""

    def copy_valid_items(self, old: AreaCache[V], stale_area: MapArea) -> None:
        items = [*old.items()]
        is_stale = stale_area.intersects_boxes(np.reshape([bounds for (bounds, _), _ in items], (-1, 4)))
        self.update(compress(items, ~is_stale))


def compute_boxes(starts: FloatArray, ends: FloatArray) -> FloatArray:
    """Return the bounding box of each segment, with shape (n, 4) and contiguous columns, which is faster."""
    return np.stack(
        [select(starts[:, axis], ends[:, axis]) for select in (np.minimum, np.maximum) for axis in (0, 1)]
    ).T


def get_shape_boxes(shapes: ShapeArray) -> FloatArray:
    """Return the bounding box of each shape; that of an empty one is the origin."""
    return np.nan_to_num(shapely.bounds(shapes).reshape(-1, 4))


def pad_boxes(boxes: ArrayLike, margin: float) -> FloatArray:
    return np.asarray(np.add(boxes, np.array([-margin, -margin, margin, margin])))


def find_changed_boxes(
    old_keys: Sequence[Hashable], old_boxes: FloatArray, new_keys: Sequence[Hashable], new_boxes: FloatArray
) -> FloatArray:
    """Return the boxes of the items, each identified by its key, that were removed, added or reordered."""
    common_keys = set(old_keys).intersection(new_keys)
    old_order, new_order = ([key for key in keys if key in common_keys] for keys in (old_keys, new_keys))
    if old_order != new_order:
        common_keys -= {key for pair in zip_longest(old_order, new_order) if pair[0] != pair[1] for key in pair}
    old_changes, new_changes = (
        [index for index, key in enumerate(keys) if key not in common_keys] for keys in (old_keys, new_keys)
    )
    return np.vstack([old_boxes[old_changes], new_boxes[new_changes]])


def _find_cell_ranges(map_bounds: Bounds, boxes: FloatArray) -> IndexArray:
    """Return the rows min column, min row, max column and max row of `boxes`. The maximums are exclusive."""
    origin, corner = np.tile(np.reshape(map_bounds, (2, 2)), 2)[..., None]
    positions: FloatArray = (boxes.T - origin) * (_CELLS_PER_AXIS / (corner - origin))
    ranges = positions.clip(0, _CELLS_PER_AXIS - 1, out=positions).astype(np.intp)
    ranges[2:] += 1
    return ranges
