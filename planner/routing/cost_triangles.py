"""Divides a polygon map into triangles of uniform cost for one cost model, lazily and one tile at a time."""

import math
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from planner.model.base import BoolArray, FloatArray, IndexArray, to_bounds
from planner.routing.linework import NO_FEATURE, Linework
from planner.routing.mesh import NO_ROAD, EdgeCostModel, build_single_pieces
from planner.routing.segment_index import ComplexArray, to_complex, to_coordinates
from planner.routing.triangulation import get_triangle_sides, triangulate_rectangle

_SEGMENTS_PER_TILE = 1200
_CACHED_TILE_COUNT = 128
_RATE_TOLERANCE = 1e-4  # a border between rates that differ by less than this fraction is ignored
_POLAR_LATITUDES = np.radians([55, 89.3])
_TILE_MARGINS = np.array([[-0.01371, -0.01193], [0.01117, 0.01409]])  # keep tile sides off drawn lines


class CostTriangles(NamedTuple):
    """Arrays of shape (n, 3) are by corner, or by the side from that corner to the next. Rates are costs per mile."""

    corners: ComplexArray
    rates: FloatArray  # shape (n,)
    side_rates: FloatArray  # lower than the triangle's rate along a road
    crossing_costs: FloatArray  # positive along a barrier
    is_on_barrier: BoolArray  # by corner
    nearest_nodes: IndexArray  # by corner: the nearest node of the mesh

    def select(self, selection: BoolArray) -> CostTriangles:
        return CostTriangles(*(array[selection] for array in self))  # type: ignore[arg-type]


class CostTriangulation:
    def __init__(self, linework: Linework, cost_model: EdgeCostModel, node_tree: KDTree, spacing: float) -> None:
        """`node_tree` holds the nodes of the mesh; `spacing` is the width of the triangles far from any line."""
        self._linework, self._cost_model, self._node_tree, self._spacing = linework, cost_model, node_tree, spacing
        self._origin, corner = np.reshape(linework.map.bounds, (2, 2)) + _TILE_MARGINS * linework.map.size
        tile_count = max(linework.map.estimated_segment_count / _SEGMENTS_PER_TILE, 1)
        self._tile_size = math.sqrt((corner - self._origin).prod() / tile_count)
        self._last_tile = ((corner - self._origin) // self._tile_size).astype(np.intp)
        self._get_tile = lru_cache(_CACHED_TILE_COUNT)(self._build_tile)
        self._surface_rates = self._compute_rates(np.arange(len(linework.map.surface_table.surfaces)))

        feature_lines, surface_count = np.flatnonzero(linework.features != NO_FEATURE), len(self._surface_rates)
        lines, surfaces = np.repeat(feature_lines, surface_count), np.tile(np.arange(surface_count), len(feature_lines))
        road_rates = self._compute_rates(surfaces, self._get_roads(lines))
        crossing_costs = self._compute_crossing_costs(lines, surfaces)
        is_effective = (road_rates < self._surface_rates[surfaces]) | (crossing_costs > 0)
        # By line of the linework: whether it is a road or a barrier that changes the cost on some surface.
        self._affects_cost = np.bincount(lines[is_effective], minlength=len(linework.features)) > 0
        feature_ids = [
            linework.map.world.lines[index].feature_id for index in linework.features[feature_lines].tolist()
        ]
        costs = np.concatenate([self._surface_rates, road_rates, crossing_costs, feature_ids, [spacing]])
        # Equal for the triangulations, of any version of the map, whose tiles are equal where their lines are.
        self._cost_key = tuple(linework.map.surface_table.surfaces), blake2b(costs.tobytes()).digest()

    def get_triangles(self, points: FloatArray, margin: float) -> CostTriangles:
        """Return the passable triangles of the tiles within about `margin` of any of `points`."""
        offsets = (np.indices((3, 3)).reshape(2, -1).T - 1) * min(margin, self._tile_size)
        positions = ((points[:, None] + offsets - self._origin) / self._tile_size).astype(np.intp)
        columns, rows = np.clip(positions, 0, self._last_tile).reshape(-1, 2).T
        row_count = int(self._last_tile[1]) + 1
        keys = np.flatnonzero(np.bincount(columns * row_count + rows))
        tiles = [self._get_tile(*divmod(key, row_count)) for key in keys.tolist()]
        return CostTriangles(*map(np.concatenate, zip(*tiles, strict=True)))

    def _build_tile(self, column: int, row: int) -> CostTriangles:
        bounds = self._origin + np.array([[column, row], [column + 1, row + 1]]) * self._tile_size
        tiles, key = self._linework.tiles, (to_bounds(bounds), self._cost_key)
        if key not in tiles:
            tiles[key] = self._triangulate_tile(bounds)
        vertices, triangles = tiles[key]
        nodes = np.asarray(self._node_tree.query(vertices)[1])
        result: CostTriangles = triangles._replace(nearest_nodes=nodes[triangles.nearest_nodes])
        return result

    def _triangulate_tile(self, bounds: FloatArray) -> tuple[FloatArray, CostTriangles]:
        """Return the vertices and the passable triangles, whose `nearest_nodes` index those vertices."""
        linework, index = self._linework, self._linework.index
        segments = self._select_constraints(index.find_segments_in(bounds))
        # In a canonical order, equal constraints are recognized in other cost models and other versions of the map.
        endpoints: ComplexArray = np.sort(to_complex(np.stack([index.starts[segments], index.ends[segments]], axis=1)))
        constraints = to_coordinates(endpoints[np.lexsort(endpoints.T)])
        vertices, triangles = linework.map.memo.call_function(
            triangulate_rectangle, bounds, constraints, self._spacing, self._compute_polar_rows()
        )
        corners = to_complex(vertices)[triangles]
        surfaces = linework.sample_surfaces(to_coordinates(corners.mean(1)))
        rates = self._surface_rates[surfaces]

        # A side follows a road or a barrier if its ends and its midpoint lie on one.
        vertex, line = self._find_features_at(vertices)
        is_on_feature, is_on_barrier = np.zeros((2, len(vertices)), dtype=bool)
        is_on_feature[vertex] = True
        is_on_barrier[vertex[self._compute_crossing_costs(line, surfaces[:1].repeat(len(line))) > 0]] = True
        candidates = np.flatnonzero(get_triangle_sides(is_on_feature[triangles]).all(-1))
        candidate, line = self._find_features_at(to_coordinates(get_triangle_sides(corners).mean(-1).flat[candidates]))
        side = candidates[candidate]
        side_rates, crossing_costs = np.repeat(rates, 3), np.zeros(corners.size)
        np.minimum.at(side_rates, side, self._compute_rates(surfaces[side // 3], self._get_roads(line)))
        np.maximum.at(crossing_costs, side, self._compute_crossing_costs(line, surfaces[side // 3]))
        result = CostTriangles(
            corners,
            rates,
            side_rates.reshape(-1, 3),
            crossing_costs.reshape(-1, 3),
            is_on_barrier[triangles],
            triangles,
        )
        return vertices, result.select(np.asarray(np.isfinite(result.side_rates).any(1)))

    def _compute_polar_rows(self) -> FloatArray:
        """Return latitudes that are evenly spaced in the Mercator projection; none for a flat map.

        Without them, the triangles near a pole would be slivers on the globe, across which Steiner points zigzag.
        """
        if not self._linework.map.globe:
            return np.empty(0)
        _, min_y, _, max_y = self._linework.map.bounds
        limits = np.clip(np.radians([max(min_y, -max_y), max(max_y, -min_y)]), *_POLAR_LATITUDES)
        first, last = np.arcsinh(np.tan(limits)).tolist()
        northings = np.arange(first, last, math.radians(self._spacing))[1:]
        latitudes: FloatArray = np.arctan(np.sinh(northings))
        return np.asarray(np.degrees(np.concatenate([-latitudes, latitudes])))

    def _get_roads(self, lines: IndexArray) -> IndexArray:
        """Return the index in the map's lines of each of the linework's `lines` that is a road, else NO_ROAD."""
        return np.where(self._linework.is_barrier[lines], NO_ROAD, self._linework.features[lines])

    def _select_constraints(self, segments: IndexArray) -> IndexArray:
        """Return those of the linework's `segments` at which the cost can change."""
        linework, index = self._linework, self._linework.index
        is_boundary = linework.features[index.lines[segments]] == NO_FEATURE
        starts, ends = index.starts[segments[is_boundary]], index.ends[segments[is_boundary]]
        left, right = self._surface_rates[linework.sample_sides((starts + ends) / 2, ends - starts)]
        is_selected = self._affects_cost[index.lines[segments]]
        is_selected[is_boundary] = ~np.isclose(left, right, rtol=_RATE_TOLERANCE, atol=0)
        return segments[is_selected]

    def _find_features_at(self, points: FloatArray) -> tuple[IndexArray, IndexArray]:
        """Return the pairs of a point index and the linework's index of a road or barrier through that point."""
        linework = self._linework
        point, segment = linework.index.find_segments_near(points, linework.map.tolerance)
        line = linework.index.lines[segment]
        is_feature = self._affects_cost[line]
        return point[is_feature], line[is_feature]

    def _compute_rates(self, surfaces: IndexArray, roads: IndexArray | None = None) -> FloatArray:
        pieces = build_single_pieces(np.ones(len(surfaces)), surfaces)
        return self._cost_model.get_costs_per_mile(pieces if roads is None else pieces._replace(road=roads))

    def _compute_crossing_costs(self, lines: IndexArray, surfaces: IndexArray) -> FloatArray:
        """Return the cost of crossing each of the linework's `lines` onto a surface; 0 unless it is a barrier."""
        barriers = np.flatnonzero(self._linework.is_barrier[lines])
        pieces = build_single_pieces(np.zeros(len(lines)), surfaces)
        return self._cost_model.compute_costs(
            pieces._replace(crossing_piece=barriers, crossing_line=self._linework.features[lines[barriers]])
        )
