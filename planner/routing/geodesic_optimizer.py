"""Local optimization of a path on a globe, where the shortest edge between two points is a geodesic."""

import numpy as np
import shapely

from planner.model.base import BoolArray, FloatArray
from planner.model.globe import GlobeGeometry, is_long_edge, unwrap_points
from planner.routing.base_graph import BaseGraph
from planner.routing.linework import Linework
from planner.routing.mesh import EdgeCostModel
from planner.routing.path_optimizer import PathOptimizer

_LONG_STRIDES = (2, 3, 4, 5, 7, 10, 14, 20)
_MAX_EDGE_DEGREES = 90  # well below half a turn, past which an edge would go the other way around the globe


class GeodesicPathOptimizer(PathOptimizer):
    """While a path is optimized, each edge stands for the cheaper of the geodesic and the straight line.

    The straight line is cheaper along a road or a coast. Results are densified into straight edges.
    """

    def __init__(
        self, base_graph: BaseGraph, linework: Linework, cost_model: EdgeCostModel, globe: GlobeGeometry
    ) -> None:
        super().__init__(base_graph, linework, cost_model)
        self._globe = globe

    def straighten_path(self, path: FloatArray) -> FloatArray:
        # Densifying changes the course slightly, which can clip an obstacle.
        straightened = self._densify_path(super().straighten_path(self._limit_edge_lengths(path)))
        return self.choose_cheaper_path(straightened, path)

    def optimize_path(self, path: FloatArray) -> FloatArray:
        return self._densify_path(super().optimize_path(self._limit_edge_lengths(path)))

    def _limit_edge_lengths(self, path: FloatArray) -> FloatArray:
        parts = [
            shapely.get_coordinates(shapely.LineString(part).segmentize(_MAX_EDGE_DEGREES))
            if np.ptp(part[:, 0]) > _MAX_EDGE_DEGREES
            else part
            for part in self._globe.split_at_jumps(path)
        ]
        return np.vstack(parts)

    def _densify_path(self, path: FloatArray) -> FloatArray:
        return self._globe.densify_path(path, self._compare_edges(path[:-1], path[1:])[1])

    def _compare_edges(self, starts: FloatArray, ends: FloatArray) -> tuple[FloatArray, BoolArray]:
        """Return the cost of each edge, and whether that is the cost of the straight line."""
        count, long_edges = len(starts), np.flatnonzero(is_long_edge(starts, unwrap_points(ends, starts)))
        candidates = np.r_[np.arange(count), long_edges]
        traced = self._globe.trace_edges(starts[candidates], ends[candidates], np.arange(len(candidates)) < count)
        traced_costs = super()._compute_edge_costs(traced.starts, traced.ends)
        costs = np.bincount(traced.parents, traced_costs, len(candidates)).astype(float)
        straight_costs, geodesic_costs = costs[:count], costs[:count].copy()
        geodesic_costs[long_edges] = costs[count:]
        return np.minimum(straight_costs, geodesic_costs), straight_costs <= geodesic_costs

    def _compute_edge_costs(self, starts: FloatArray, ends: FloatArray) -> FloatArray:
        return self._compare_edges(starts, ends)[0]

    def _trace_edges(self, path: FloatArray) -> tuple[FloatArray, FloatArray, BoolArray]:
        starts, ends, parents = self._globe.trace_edges(
            path[:-1], path[1:], self._compare_edges(path[:-1], path[1:])[1]
        )
        return starts, ends, np.diff(parents, prepend=-1) > 0

    def _measure_edges(self, starts: FloatArray, ends: FloatArray, is_straight: BoolArray) -> FloatArray:
        straight_miles = self._globe.measure_straight_distances(starts, unwrap_points(ends, starts))
        miles = np.where(is_straight, straight_miles, self._globe.measure_distances(starts, ends))
        return miles / self._globe.miles_per_degree

    def _cut_corners(self, path: FloatArray, fraction: float) -> tuple[FloatArray, float]:
        # Near a pole, a path starts with many points, and they remain in clusters that short strides cannot skip.
        return super()._cut_corners(self._find_cheapest_chain(path, _LONG_STRIDES)[0], fraction)

    def _find_corner_cuts(self, path: FloatArray, fraction: float) -> tuple[FloatArray, FloatArray]:
        starts, ends = path[:-1], path[1:]
        is_straight = self._compare_edges(starts, ends)[1]
        lengths = np.maximum(self._measure_edges(starts, ends, is_straight), self._linework.map.tolerance)
        distances = np.minimum(lengths[:-1], lengths[1:]) * fraction

        def interpolate(edges: slice, fractions: FloatArray) -> FloatArray:
            offsets = unwrap_points(ends[edges], starts[edges]) - starts[edges]
            on_line = self._globe.wrap_points(starts[edges] + offsets * fractions[:, None])
            on_geodesic = self._globe.interpolate_points(starts[edges], ends[edges], fractions)
            return np.where(is_straight[edges, None], on_line, on_geodesic)

        before = interpolate(slice(None, -1), 1 - distances / lengths[:-1])
        return before, interpolate(slice(1, None), distances / lengths[1:])

    def _slide_points(self, path: FloatArray) -> FloatArray:
        # Splitting a geodesic at a border changes its densified course slightly, which can clip an obstacle.
        return min(
            super()._slide_points(path),
            path,
            key=lambda points: self._compute_edge_costs(points[:-1], points[1:]).sum(),
        )
