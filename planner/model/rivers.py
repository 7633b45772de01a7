"""Infers the direction in which each river flows."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Literal

import numpy as np
import shapely

from planner.model.features import FeatureId, LineFeature
from planner.model.terrain_layers import HexTerrainLayer, PolygonTerrainLayer

type FlowDirection = Literal[-1, 1]  # 1 is from a line's first point to its last

_END_DIRECTIONS: tuple[FlowDirection, ...] = (-1, 1)  # toward a line's first point, and toward its last
_HEX_SHORE_RADIUS = 0.6  # in hexes: from the centre of a coastal hex into the water beside it
_SHORE_SAMPLE_COUNT = 12


def infer_flow_directions(
    lines: Sequence[LineFeature], layer: HexTerrainLayer | PolygonTerrainLayer, junction_radius: float
) -> dict[FeatureId, FlowDirection]:
    """Return the direction of each river among `lines`: toward the sea, a lake or a larger river; else as drawn.

    A breadth-first search runs upstream from the rivers that reach the sea, then from those that reach a lake, and
    then from the longest of the rest. A river that ends within `junction_radius` of a visited one flows into it.
    """
    rivers = [line for line in lines if line.kind == "river"]
    if not rivers:
        return {}
    ends = np.array([(river.points[0], river.points[-1]) for river in rivers], dtype=float)
    end_index = shapely.STRtree(np.asarray(shapely.points(ends.reshape(-1, 2))))
    pairs = end_index.query([river.shape for river in rivers], "dwithin", distance=junction_radius)
    touching_ends: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))  # by river, then by other
    for index, end_number in pairs.T.tolist():
        other_index, end = divmod(end_number, 2)
        touching_ends[index][other_index].append(end)
    directions: dict[int, FlowDirection] = {}

    def visit_upstream(roots: dict[int, FlowDirection], *, has_outlet: bool) -> None:
        directions.update(roots)
        queue = deque(roots)
        while queue:
            index = queue.popleft()
            mouth = ends[index, _END_DIRECTIONS.index(directions[index])]
            for other_index, other_ends in touching_ends[index].items():
                if other_index in directions:
                    continue
                distances = [rivers[index].shape.distance(shapely.Point(xy)) for xy in ends[other_index]]
                end = min(other_ends, key=lambda end: (distances[end], -end))
                # With no known outlet, a line that meets this one's mouth may as well be its continuation.
                if has_outlet or np.linalg.norm(ends[other_index, end] - mouth) > junction_radius:
                    directions[other_index] = _END_DIRECTIONS[end]
                    queue.append(other_index)

    shore_radius = _HEX_SHORE_RADIUS if isinstance(layer, HexTerrainLayer) else junction_radius
    offsets = np.r_[0, shore_radius * np.exp(2j * np.pi * np.arange(_SHORE_SAMPLE_COUNT) / _SHORE_SAMPLE_COUNT)]
    samples = ends[:, :, None, :] + np.column_stack([offsets.real, offsets.imag])
    terrain_indexes = layer.sample_terrain(samples.reshape(-1, 2))[0].reshape(len(rivers), 2, -1)
    for biome in ("ocean", "lake"):
        matches = [index for index, terrain in enumerate(layer.terrains) if terrain.biome == biome]
        meets_water = np.isin(terrain_indexes, matches).any(axis=2).tolist()
        roots: dict[int, FlowDirection] = {
            index: 1 if at_end else -1
            for index, (at_start, at_end) in enumerate(meets_water)
            if (at_start or at_end) and index not in directions
        }
        visit_upstream(roots, has_outlet=True)
    for index in sorted(range(len(rivers)), key=lambda index: -rivers[index].shape.length):
        if index not in directions:
            visit_upstream({index: 1}, has_outlet=False)
    return {
        river.feature_id: 1 if (directions[index] == 1) != river.flow_reversed else -1
        for index, river in enumerate(rivers)
    }
