"""Tells offset coordinates from axial ones by the outline of the map, which is usually a rectangle or a hexagon."""

from collections.abc import Collection
from typing import get_args

import numpy as np

from planner.io.importers.hex_key.labels import compute_bounding_area
from planner.io.importers.options import HexCoordinates
from planner.model.base import IndexArray
from planner.model.numbering import Hex, Layout, axial_to_offset, offset_to_axial

_MIN_FILL_FRACTION = 0.9  # of the outline; allows for hexes that a key omits
_MIN_HEX_COUNT = 6  # fewer can fit an outline by chance


def infer_coordinates(pairs: Collection[Hex]) -> HexCoordinates | None:
    """Return the system in which the distinct `pairs` best fill a rectangle or a regular hexagon, if one does."""
    if not pairs:
        return None
    q, r = np.array(list(pairs)).T
    rectangle_fill = _compute_rectangle_fill(q, r)
    if rectangle_fill == 1:
        return "offset"
    layouts = get_args(Layout)
    offset_fill = max(rectangle_fill, *(_compute_hexagon_fill(*offset_to_axial((q, r), layout)) for layout in layouts))
    axial_fill = max(
        _compute_hexagon_fill(q, r), *(_compute_rectangle_fill(*axial_to_offset((q, r), layout)) for layout in layouts)
    )
    if len(pairs) < _MIN_HEX_COUNT or offset_fill == axial_fill or max(offset_fill, axial_fill) < _MIN_FILL_FRACTION:
        return None
    return "offset" if offset_fill > axial_fill else "axial"


def _compute_rectangle_fill(columns: IndexArray, rows: IndexArray) -> float:
    return len(columns) / compute_bounding_area(columns, rows)


def _compute_hexagon_fill(q: IndexArray, r: IndexArray) -> float:
    """Return the fraction filled of the smallest regular hexagon that is as wide as the hexes on each cube axis."""
    radius = (max(int(np.ptp(axis)) for axis in (q, r, q + r)) + 1) // 2
    return len(q) / (3 * radius * (radius + 1) + 1)
