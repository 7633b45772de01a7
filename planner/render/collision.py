"""Collision detection for labels, on a coarse occupancy grid over the view."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from planner.model.base import BoolArray, FloatArray

type Box = tuple[float, float, float, float]  # centre x, centre y, width, height; in pixels
type _Cells = tuple[slice, slice]

CELL_PIXELS = 3

# The cost per cell of a label that must be shown even if no position is free.
_OCCUPIED_COST, _LINE_COST = 10, 0.2
_RANK_COST = 1.5  # per position down the list of candidates


class CollisionGrid:
    """The cells that labels occupy. `line_mask` and `route_mask` mark those crossed by map lines and by the route."""

    def __init__(self, line_mask: BoolArray, route_mask: BoolArray) -> None:
        self._line_mask, self._route_mask = line_mask, route_mask
        self._occupied = np.zeros_like(line_mask)

    def reserve(self, box: Box) -> None:
        """Mark `box` as occupied, whatever it overlaps."""
        self._occupied[_to_cells(box)] = True

    def try_reserve(self, *boxes: Box, avoid_route: bool = True) -> bool:
        """Reserve all of `boxes` and return True if all are free and in view."""
        if not all(self._is_free(box, avoid_route) for box in boxes):
            return False
        for box in boxes:
            self.reserve(box)
        return True

    def find_free_box(self, boxes: Iterable[Box]) -> Box | None:
        """Return the first free box that no line crosses, or else the free box that hides the fewest line cells."""
        hidden_counts = {}
        for box in boxes:
            if self._is_free(box, avoid_route=True):
                hidden_counts[box] = int(np.count_nonzero(self._line_mask[_to_cells(box)]))
                if not hidden_counts[box]:
                    break
        return min(hidden_counts, key=hidden_counts.__getitem__, default=None)

    def find_cheapest_box(self, boxes: Sequence[Box]) -> Box:
        """Return the box, free or not, that overlaps least, with a preference for early ones."""
        costs = [
            _RANK_COST * rank
            + _OCCUPIED_COST * np.count_nonzero(self._occupied[cells] | self._route_mask[cells])
            + _LINE_COST * np.count_nonzero(self._line_mask[cells])
            for rank, cells in enumerate(map(_to_cells, boxes))
        ]
        return boxes[int(np.argmin(costs))]

    def _is_free(self, box: Box, avoid_route: bool) -> bool:
        x, y, width, height = box
        rows, columns = cells = _to_cells(box)
        row_count, column_count = self._occupied.shape
        if x < width / 2 or y < height / 2 or columns.stop > column_count or rows.stop > row_count:
            return False
        if np.count_nonzero(self._occupied[cells]):
            return False
        return not (avoid_route and np.count_nonzero(self._route_mask[cells]))


def clamp_box(box: Box, frame: Box) -> Box:
    """Return `box` moved by the least distance that puts it inside `frame`."""
    x, y, width, height = box
    max_dx, max_dy = (frame[2] - width) / 2, (frame[3] - height) / 2
    return (
        min(max(x, frame[0] - max_dx), frame[0] + max_dx),
        min(max(y, frame[1] - max_dy), frame[1] + max_dy),
        *box[2:],
    )


def compute_clearances(centres: FloatArray, size: tuple[float, float], boxes: FloatArray) -> FloatArray:
    """Return the pixels between a box of `size` at each centre and the nearest of `boxes`; negative on overlap."""
    gaps = np.abs(centres[:, None] - boxes[:, :2]) - (boxes[:, 2:] + size) / 2
    return np.asarray(gaps.max(2).min(1, initial=np.inf))


def _to_cells(box: Box) -> _Cells:
    x, y, width, height = box
    return _to_slice(y, height), _to_slice(x, width)


def _to_slice(centre: float, length: float) -> slice:
    start, stop = math.floor((centre - length / 2) / CELL_PIXELS), math.ceil((centre + length / 2) / CELL_PIXELS)
    return slice(max(start, 0), max(stop, 0))
