"""Dissolves the cells of Azgaar's states into realms."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.errors import GEOSException
from shapely.geometry.base import BaseGeometry

from planner.model.polygons import extract_rings, repair_polygons
from planner.model.realms import Realm

NO_STATE = 0  # the ID of the neutral lands, and of water


def dissolve_states(shapes: NDArray[np.object_], state_ids: Sequence[int]) -> dict[int, BaseGeometry]:
    """Return the union of each state's cells, in order of state ID. Both arguments are indexed by cell."""
    cells_by_state = defaultdict(list)
    for cell, state_id in enumerate(state_ids):
        cells_by_state[state_id].append(cell)
    cells_by_state.pop(NO_STATE, None)
    areas = {state_id: _union_cells(shapes[cells]) for state_id, cells in sorted(cells_by_state.items())}
    return {state_id: area for state_id, area in areas.items() if area.area}


def build_realm(state_id: int, area: BaseGeometry, full_name: str = "", short_name: str = "") -> Realm:
    return Realm(
        full_name or short_name or f"State {state_id}", tuple(rings for _, rings in extract_rings([area])), short_name
    )


def _union_cells(shapes: NDArray[np.object_]) -> BaseGeometry:
    """A coverage union is many times faster, but fails where rounding has made cells overlap or self-intersect."""
    with suppress(GEOSException):
        if (area := shapely.coverage_union_all(shapes)).is_valid:
            return area
    return shapely.union_all(repair_polygons(shapes))
