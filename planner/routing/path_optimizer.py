"""Local optimization of a path on a polygon map: straightens it, and refracts it at borders by Snell's law.

Each pass only proposes points. Edges between them are costed exactly and the cheapest chain is kept, so a pass never
increases the cost or enters impassable terrain.
"""

import math

import numpy as np

from planner.model.base import BoolArray, FloatArray, IndexArray
from planner.routing.base_graph import BaseGraph
from planner.routing.linework import Linework
from planner.routing.mesh import NO_ROAD, EdgeCostModel
from planner.routing.segment_index import compute_lengths
from planner.routing.shortest_paths import solve_viterbi

_MAX_ROUNDS = 12
_CONVERGENCE_TOLERANCE = 5e-5  # a round that saves less than this fraction of the cost is the last
_CORNER_CUT_FRACTIONS = (0.4, 0.15, 0.05)  # of the shorter edge at a corner, in successive rounds
_SLIDE_OFFSETS = np.linspace(-1, 1, 9)
_SLIDE_ITERATIONS = 6
_COST_ROUNDING_ERROR = 1e-9
_EDGE_PENALTY = 1e-10  # as a fraction of the costliest edge: removes redundant points


class PathOptimizer:
    def __init__(self, base_graph: BaseGraph, linework: Linework, cost_model: EdgeCostModel) -> None:
        self._base_graph, self._linework, self._cost_model = base_graph, linework, cost_model

    def compute_path_cost(self, path: FloatArray) -> float:
        return float(self._cost_model.compute_costs(self._base_graph.split_edges(path[:-1], path[1:])).sum())

    def choose_cheaper_path(self, candidate: FloatArray, original: FloatArray) -> FloatArray:
        """Return `candidate`, unless it costs more than `original` by more than rounding errors."""
        max_cost = self.compute_path_cost(original) * (1 + _COST_ROUNDING_ERROR)
        return candidate if self.compute_path_cost(candidate) <= max_cost else original

    def straighten_path(self, path: FloatArray) -> FloatArray:
        """Remove the nearby points whose removal lowers the cost, in one quick pass. The cost never increases."""
        return self._find_cheapest_chain(path, (2, 4))[0]

    def optimize_path(self, path: FloatArray) -> FloatArray:
        """Alternately slide points along their lines and cut corners, until the cost converges."""
        path = path[np.r_[True, np.diff(path[:-1], axis=0).any(1), True]]
        path, cost = self._find_cheapest_chain(path, (2, 3, 6, 15))
        if cost == math.inf:
            return path
        for round_index in range(_MAX_ROUNDS):
            previous_cost = cost
            fraction = _CORNER_CUT_FRACTIONS[round_index % len(_CORNER_CUT_FRACTIONS)]
            path, cost = self._cut_corners(self._slide_points(path), fraction)
            if cost > previous_cost * (1 - _CONVERGENCE_TOLERANCE):
                break
        return path

    def _compute_edge_costs(self, starts: FloatArray, ends: FloatArray) -> FloatArray:
        return self._cost_model.compute_costs(self._base_graph.split_edges(starts, ends))

    def _trace_edges(self, path: FloatArray) -> tuple[FloatArray, FloatArray, BoolArray]:
        """Return the starts and ends of the straight edges along `path`, and whether each starts at a point of it."""
        return path[:-1], path[1:], np.ones(len(path) - 1, dtype=bool)

    def _measure_edges(self, starts: FloatArray, ends: FloatArray, is_straight: BoolArray) -> FloatArray:
        """Return lengths in map units. On a curved surface, `is_straight` tells which edges are not geodesics."""
        return compute_lengths(ends - starts)

    def _find_cheapest_chain(
        self, points: FloatArray, strides: tuple[int, ...], key_points: IndexArray | None = None
    ) -> tuple[FloatArray, float]:
        """Return the cheapest subsequence of `points` and its cost, by dynamic programming.

        An edge joins consecutive points, the two ends, or `key_points` (by default all) one of `strides` apart.
        """
        indexes = np.arange(len(points))
        key_points = indexes if key_points is None else key_points
        tails = np.concatenate([indexes[:-1], [0], *(key_points[:-stride] for stride in strides)])
        heads = np.concatenate([indexes[1:], indexes[-1:], *(key_points[stride:] for stride in strides)])
        costs = self._compute_edge_costs(points[tails], points[heads])
        costs = costs + costs[np.isfinite(costs)].max(initial=0) * _EDGE_PENALTY
        totals, predecessors = [0.0] + [math.inf] * (len(points) - 1), [0, *indexes[:-1].tolist()]
        order = np.argsort(heads, kind="stable")
        for tail, head, cost in zip(*(array[order].tolist() for array in (tails, heads, costs)), strict=True):
            if totals[tail] + cost < totals[head]:
                totals[head], predecessors[head] = totals[tail] + cost, tail
        chain = [len(points) - 1]
        while chain[-1]:
            chain.append(predecessors[chain[-1]])
        return points[chain[::-1]], totals[-1]

    def _cut_corners(self, path: FloatArray, fraction: float) -> tuple[FloatArray, float]:
        before, after = self._find_corner_cuts(path, fraction)
        points = np.vstack([path[0], np.stack([before, path[1:-1], after], axis=1).reshape(-1, 2), path[-1]])
        return self._find_cheapest_chain(points, (2, 3, 4, 6))

    def _find_corner_cuts(self, path: FloatArray, fraction: float) -> tuple[FloatArray, FloatArray]:
        """Return a point before and a point after each corner, at `fraction` of its shorter edge from it."""
        corners, edges = path[1:-1], np.diff(path, axis=0)
        lengths = np.maximum(compute_lengths(edges), self._linework.map.tolerance)[:, None]
        directions, distances = edges / lengths, np.minimum(lengths[:-1], lengths[1:]) * fraction
        return corners - directions[:-1] * distances, corners + directions[1:] * distances

    def _slide_points(self, path: FloatArray) -> FloatArray:
        """Move each point at which the rate changes along the border or road on which it lies."""
        points, rates, follows_line = self._split_at_rate_changes(path)
        index, probe_distance = self._linework.index, self._linework.map.probe_distance
        changes = np.flatnonzero((rates[:-1] != rates[1:]) & ~(follows_line[:-1] & follows_line[1:])) + 1
        # Where the path joins or leaves a line, locate a point just along that line, because others may meet there.
        neighbours = np.select([follows_line[changes], follows_line[changes - 1]], [changes + 1, changes - 1], changes)
        directions = points[neighbours] - points[changes]
        offsets = directions * (probe_distance / np.maximum(compute_lengths(directions), probe_distance))[:, None]
        located, stations, min_stations, max_stations = index.locate_points(points[changes] + offsets)
        movable = changes[located]
        if not len(movable) or not np.isfinite(rates).all():
            return path
        new_stations = self._optimize_stations(
            points, rates, follows_line, movable, stations, (min_stations, max_stations)
        )

        groups = [point[None] for point in points]
        moves = zip(movable.tolist(), stations, new_stations, index.interpolate_points(new_stations), strict=True)
        for point_index, station, new_station, new_point in moves:
            is_junction = follows_line[point_index] or follows_line[point_index - 1]
            passed_vertices = [index.get_vertices_between(new_station, station)] if is_junction else []
            group = np.vstack([new_point, *passed_vertices, points[point_index]])
            groups[point_index] = group[::-1] if follows_line[point_index - 1] else group
        group_ends = np.cumsum([len(group) for group in groups])
        key_points = np.unique(np.r_[0, group_ends[:-1], group_ends - 1])
        result, cost = self._find_cheapest_chain(np.vstack(groups), (1, 2, 3, 4), key_points)
        return result if cost < math.inf else path

    def _split_at_rate_changes(self, path: FloatArray) -> tuple[FloatArray, FloatArray, BoolArray]:
        """Return `path` with a point at each change of rate, each edge's rate, and whether it follows a line."""
        starts, ends, is_path_point = self._trace_edges(path)
        pieces = self._base_graph.split_edges(starts, ends)
        rates = self._cost_model.get_costs_per_mile(pieces)
        path_edges: IndexArray = is_path_point.cumsum()[pieces.edge]
        is_first = (np.diff(path_edges, prepend=-1) != 0) | (rates != np.roll(rates, 1))
        edges = pieces.edge[is_first]
        points = starts[edges] + (ends[edges] - starts[edges]) * pieces.begin[is_first, None]
        points[:1] = path[0]
        follows_line = (pieces.road != NO_ROAD) | (pieces.left != pieces.right)
        return np.vstack([points, path[-1]]), rates[is_first], follows_line[is_first]

    def _optimize_stations(
        self,
        path: FloatArray,
        rates: FloatArray,
        follows_line: BoolArray,
        movable: IndexArray,
        stations: FloatArray,
        limits: tuple[FloatArray, FloatArray],
    ) -> FloatArray:
        """Return the best stations for the `movable` points, by the Viterbi algorithm on ever finer grids."""
        lengths = self._measure_edges(path[:-1], path[1:], follows_line)
        radii = np.maximum(lengths[movable - 1], lengths[movable]) / 2
        stages = np.unique(np.r_[movable - 1, movable, movable + 1])
        movable_stages = np.searchsorted(stages, movable)
        candidates = np.repeat(path[stages, None], len(_SLIDE_OFFSETS), axis=1)
        stage_rates, is_straight = rates[stages[:-1], None, None], follows_line[stages[:-1], None, None]
        for _ in range(_SLIDE_ITERATIONS):
            grid = np.clip(stations[:, None] + radii[:, None] * _SLIDE_OFFSETS, *(limit[:, None] for limit in limits))
            candidates[movable_stages] = self._linework.index.interpolate_points(grid)
            costs = self._measure_edges(candidates[:-1, :, None], candidates[1:, None, :], is_straight) * stage_rates
            stations = grid[np.arange(len(movable)), np.array(solve_viterbi(list(costs)))[movable_stages]]
            radii = radii * (_SLIDE_OFFSETS[1] - _SLIDE_OFFSETS[0])
        return stations
