"""Finds a near-optimal path on a polygon map by searching Steiner point graphs in a narrowing corridor.

A path on the mesh is a few percent too costly, so the mesh cannot tell on which side of a forest the optimum lies,
and local optimization cannot move a path across the forest. The corridor holds the triangles near every mesh path that
is almost optimal. Steiner points are spaced along their sides and joined across each triangle (Lanthier, Maheshwari
and Sack). Each round keeps the intervals of the sides that an almost optimal path touches, and resamples them.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from planner.model.base import BoolArray, FloatArray, IndexArray, to_point
from planner.progress import report_progress
from planner.routing.base_graph import BaseGraph
from planner.routing.cost_triangles import CostTriangles, CostTriangulation
from planner.routing.linework import Linework
from planner.routing.mesh import Arcs, EdgeCostModel
from planner.routing.mesh_layout import MeshLayout
from planner.routing.segment_index import (
    ComplexArray,
    compute_lengths,
    project_onto_segments,
    to_complex,
    to_coordinates,
)
from planner.routing.shortest_paths import build_endpoint_edges, compute_tree, compute_via_costs
from planner.routing.triangulation import get_triangle_sides
lazy from planner.model.globe import unwrap_points

_MESH_COST_MARGIN = 0.05  # the corridor holds the mesh paths within this fraction of the minimum cost
_DETAILED_NODE_COUNT = 200  # within one node spacing; a map without lines has about 3
# For each round: the minimum points per side, and the cost margin that is kept for the next round.
_ROUNDS = ((3, 0.012), (6, 0.002), (14, 0.0))
# Near a pole a path crosses many small triangles, and its error is greater in some directions than in others.
_POLAR_ROUNDS = ((5, 0.025), (8, 0.01), (12, 0.003), (14, 0.0))
_LONG_PATH_SPACINGS, _MAX_MARGIN_FACTOR = 16, 4  # the margins are widened for a path of fewer node spacings
_MIN_POLAR_LATITUDE = 65
_ARCS_PER_ROUND = 50_000  # a narrow corridor gets as many points per side as this allows
_MAX_POINTS_PER_SIDE = 14
_ENDPOINT_SIDE_COUNT = 14  # an endpoint is joined to the points of this many nearest sides
_TRIANGLE_SPACING = 1.5  # in mesh node spacings
_SEARCH_MARGIN = 3  # in mesh node spacings: covers the distance from a triangle's corner to its nearest node
_MIN_ARC_COST = 1e-12
_NO_VERTEX = -1


class _SideGraph(NamedTuple):
    """Triangle sides, and links between them. A link joins each point of its tail to each point of its head.

    A side on a barrier occurs once for each bank. Rates are costs per map unit.
    """

    endpoints: ComplexArray  # shape (n, 2)
    vertices: IndexArray  # shape (n, 2): an ID that coincident endpoints share, or _NO_VERTEX
    rates: FloatArray
    link_tails: IndexArray  # sorted
    link_heads: IndexArray
    link_rates: FloatArray
    link_costs: FloatArray  # independent of the distance


class _SteinerGraph(NamedTuple):
    """Point i of side s is node `i * side_count + s`. The sides' vertices follow as further nodes."""

    fractions: FloatArray  # shape (points per side, side_count)
    points: ComplexArray  # by node
    entry_nodes: IndexArray  # like `fractions`: where arcs to that point lead, which at a side's end is the vertex
    arcs: Arcs


class CorridorSearch:
    def __init__(
        self, base_graph: BaseGraph, linework: Linework, layout: MeshLayout, cost_model: EdgeCostModel
    ) -> None:
        self._base_graph, self._linework, self._layout, self.cost_model = base_graph, linework, layout, cost_model
        self._mesh_arcs = base_graph.mesh.build_arcs(cost_model)
        self._miles_per_unit = base_graph.world.geometry.get_miles_per_unit()
        spacing = base_graph.node_spacing * _TRIANGLE_SPACING
        self._triangulation = CostTriangulation(linework, cost_model, layout.node_tree, spacing)

    def find_path(self, mesh_path: FloatArray, path_cost: float) -> FloatArray | None:
        """Return a near-optimal path between the ends of `mesh_path`, or None if the corridor does not connect them."""
        endpoints = mesh_path[[0, -1]]
        triangles = self._find_corridor(mesh_path, path_cost)
        if triangles is None:
            return None
        sides, best_path, best_cost = self._build_side_graph(triangles), None, math.inf
        is_polar = self._linework.map.globe and np.abs(mesh_path[:, 1]).max() > _MIN_POLAR_LATITUDE
        # The error of a round is local, so it is a larger fraction of a short path's cost.
        path_spacings = compute_lengths(np.diff(mesh_path, axis=0)).sum() / self._base_graph.node_spacing
        margin_factor = min(max(_LONG_PATH_SPACINGS / path_spacings, 1), _MAX_MARGIN_FACTOR)
        *narrowing_rounds, last_round = _POLAR_ROUNDS if is_polar else _ROUNDS
        rounds = [(point_count, margin * margin_factor) for point_count, margin in narrowing_rounds]
        if margin_factor > 1:  # wide margins leave long intervals, which the last round would sample too coarsely
            rounds.append(narrowing_rounds[-1])
        for min_point_count, cost_margin in (*rounds, last_round):
            report_progress()
            point_count = math.isqrt(_ARCS_PER_ROUND // max(len(sides.link_tails), 1))
            point_count = min(max(point_count, min_point_count), _MAX_POINTS_PER_SIDE)
            graph, nearest_sides = _build_steiner_graph(sides, point_count, endpoints, self._measure_arcs)
            nodes = [np.unique(graph.entry_nodes[:, nearest]) for nearest in nearest_sides]
            costs = self._compute_endpoint_costs(
                endpoints, [to_coordinates(graph.points[end_point_nodes]) for end_point_nodes in nodes]
            )
            from_start, predecessors = compute_tree(graph.arcs, build_endpoint_edges(nodes[0], costs[0]))
            totals = from_start[nodes[1]] + costs[1]
            cost = totals.min()
            if cost == math.inf:
                break
            if cost < best_cost:
                chain = [int(nodes[1][totals.argmin()])]
                while (predecessor := predecessors.item(chain[-1])) >= 0:
                    chain.append(predecessor)
                best_path, best_cost = (
                    np.vstack([endpoints[0], to_coordinates(graph.points[chain[::-1]]), endpoints[1]]),
                    cost,
                )
            if cost_margin:
                from_end = compute_tree(graph.arcs, build_endpoint_edges(nodes[1], costs[1]))[0]
                sides = _narrow_sides(sides, graph, from_start + from_end - cost * (1 + cost_margin))
        return None if best_path is None else self._insert_antimeridian_jumps(best_path)

    def _measure_arcs(self, starts: ComplexArray, ends: ComplexArray) -> FloatArray:
        """Return the lengths of straight arcs in map units, at the nominal scale."""
        if not (globe := self._linework.map.globe):
            return np.abs(starts - ends)
        start_points = to_coordinates(starts)
        end_points = unwrap_points(to_coordinates(ends), start_points)
        return globe.measure_straight_distances(start_points, end_points) / self._miles_per_unit

    def _pair_antimeridian_sides(self, endpoints: ComplexArray) -> tuple[IndexArray, IndexArray]:
        """Return the pairs, in both orders, of sides that overlap on opposite limits of a globe."""
        globe = self._linework.map.globe
        if not globe:
            return np.empty(0, np.intp), np.empty(0, np.intp)
        west, east = (
            np.flatnonzero(np.abs(endpoints.real - longitude).max(1) < self._linework.map.tolerance)
            for longitude in (globe.west, globe.east)
        )
        min_latitudes, max_latitudes = endpoints.imag.min(1), endpoints.imag.max(1)
        rows, columns = np.nonzero(
            (min_latitudes[west, None] < max_latitudes[east]) & (max_latitudes[west, None] > min_latitudes[east])
        )
        return np.r_[west[rows], east[columns]], np.r_[east[columns], west[rows]]

    def _insert_antimeridian_jumps(self, path: FloatArray) -> FloatArray:
        """Make each edge between opposite limits of a globe cross at its middle latitude."""
        if not (globe := self._linework.map.globe):
            return path
        starts, ends = path[:-1], path[1:]
        crossing_edges = np.flatnonzero(globe.is_jump(starts * (1, 0), ends * (1, 0)))
        jumps = np.stack([starts[crossing_edges], ends[crossing_edges]], axis=1)
        jumps[..., 1] = jumps[..., 1].mean(1, keepdims=True)
        return np.insert(path, np.repeat(crossing_edges + 1, 2), jumps.reshape(-1, 2), axis=0)

    def _compute_endpoint_costs(self, endpoints: FloatArray, targets: list[FloatArray]) -> list[FloatArray]:
        """Return the costs of the straight edges from each of the two endpoints to its `targets`."""
        starts = np.repeat(endpoints, [len(points) for points in targets], axis=0)
        costs = self.cost_model.compute_costs(self._base_graph.split_edges(starts, np.vstack(targets)))
        return np.split(costs, [len(targets[0])])

    def _find_corridor(self, mesh_path: FloatArray, path_cost: float) -> CostTriangles | None:
        """Return the triangles that an optimal path may cross, estimated from the mesh's distances to both ends."""
        points, endpoints, spacing = self._layout.points, mesh_path[[0, -1]], self._base_graph.node_spacing
        if not 0 < path_cost < math.inf:
            return None
        mean_rate = path_cost / self._linework.map.geometry.measure_length(mesh_path) * self._miles_per_unit
        start, end = (
            build_endpoint_edges(nodes, self.cost_model.compute_costs(pieces))
            for nodes, pieces in (self._base_graph.split_endpoint_edges(to_point(point)) for point in endpoints)
        )
        # An end that is far from every node makes all mesh paths detour, some more than others.
        detour = min(sum(min((cost for _, cost in edges), default=math.inf) for edges in (start, end)), path_cost)
        # Among lines that are far more detailed than the hubs are dense, even a short path errs by up to a spacing.
        nearby_node_counts = self._layout.node_tree.query_ball_point(mesh_path, spacing, return_length=True)
        detail_fraction = min(float(np.mean(nearby_node_counts)) / _DETAILED_NODE_COUNT, 1)
        cost_margin = max(path_cost * _MESH_COST_MARGIN, detail_fraction * spacing * mean_rate) + detour / 2
        search_limit = path_cost + cost_margin + _SEARCH_MARGIN * spacing * mean_rate
        via_costs = compute_via_costs(self._mesh_arcs, start, end, search_limit)
        limit = min(via_costs.min(), path_cost) + cost_margin
        triangles = self._triangulation.get_triangles(np.vstack([points[via_costs <= limit], mesh_path]), spacing)

        corners, nearest_nodes = triangles.corners, triangles.nearest_nodes
        diameters = np.abs(corners - np.roll(corners, 1, axis=1)).max(1, keepdims=True)
        rates = np.where(np.isfinite(triangles.rates), triangles.rates, triangles.side_rates.min(1))
        margins = np.abs(corners - to_complex(points)[nearest_nodes]) * 2 + diameters / 4
        is_selected = (via_costs[nearest_nodes] - margins * rates[:, None] * self._miles_per_unit <= limit).any(1)
        for endpoint in to_complex(endpoints):
            is_selected |= (np.abs(corners - endpoint) <= diameters).all(1)
        return triangles.select(is_selected) if is_selected.any() else None

    def _build_side_graph(self, triangles: CostTriangles) -> _SideGraph:
        corners, linework = triangles.corners, self._linework
        # Adjacent tiles can round their common vertices differently.
        _, corner_ids = np.unique(np.round(corners / (linework.map.tolerance / 8)), return_inverse=True)
        # Index the three sides of every triangle as *half-edges*; two with the same key are the same side.
        vertices = get_triangle_sides(corner_ids).reshape(-1, 2)
        endpoints = get_triangle_sides(corners).reshape(-1, 2)
        keys = vertices.min(1) * corners.size + vertices.max(1)
        crossing_costs = triangles.crossing_costs.ravel()
        is_barrier = crossing_costs > 0
        bank_keys = np.where(is_barrier, -1 - np.arange(len(keys)), keys)
        _, half_edges, side_indexes = np.unique(bank_keys, return_index=True, return_inverse=True)

        # Move endpoints off barriers, into the triangle or along the side, so that each has a definite bank.
        is_on_barrier = get_triangle_sides(triangles.is_on_barrier).reshape(-1, 2) | is_barrier[:, None]
        offsets = np.where(is_barrier, np.repeat(corners.mean(1), 3), endpoints.mean(1))[:, None] - endpoints
        offsets *= linework.map.bank_offset / np.maximum(np.abs(offsets), 2 * linework.map.bank_offset)
        endpoints = np.where(is_on_barrier, endpoints + offsets, endpoints)
        vertices = np.where(is_on_barrier, _NO_VERTEX, vertices)

        side_rates = np.full(len(half_edges), math.inf)
        np.minimum.at(side_rates, side_indexes, triangles.side_rates.ravel())
        triangle_rates = np.repeat(triangles.rates, 3)
        # Link a side to itself only on a road or a border: no optimal path follows any other.
        is_followed = np.bincount(side_indexes) == 1
        is_followed[side_indexes[side_rates[side_indexes] < triangle_rates]] = True
        followed = np.flatnonzero(is_followed)
        banks = np.flatnonzero(is_barrier)[np.argsort(keys[is_barrier])]
        bank_pairs = np.stack([banks[:-1], banks[1:]])[:, keys[banks[:-1]] == keys[banks[1:]]]
        near_banks, far_banks = bank_pairs.ravel(), bank_pairs[::-1].ravel()
        next_sides = np.roll(side_indexes.reshape(-1, 3), 1, axis=1).ravel()
        near_limits, far_limits = self._pair_antimeridian_sides(endpoints[half_edges])
        limit_rates = np.maximum(side_rates[near_limits], side_rates[far_limits])
        tails = np.r_[side_indexes, next_sides, followed, near_limits, side_indexes[near_banks]]
        heads = np.r_[next_sides, side_indexes, followed, far_limits, side_indexes[far_banks]]
        rates = np.r_[triangle_rates, triangle_rates, side_rates[followed], limit_rates, triangle_rates[far_banks]]
        costs = np.r_[np.full(len(tails) - len(far_banks), _MIN_ARC_COST), crossing_costs[far_banks]]
        links = np.flatnonzero(np.isfinite(rates + costs))
        links = links[np.argsort(tails[links], kind="stable")]
        return _SideGraph(
            endpoints[half_edges],
            vertices[half_edges],
            side_rates * self._miles_per_unit,
            tails[links],
            heads[links],
            rates[links] * self._miles_per_unit,
            costs[links],
        )


def _build_steiner_graph(
    sides: _SideGraph,
    point_count: int,
    endpoints: FloatArray,
    measure_arcs: Callable[[ComplexArray, ComplexArray], FloatArray],
) -> tuple[_SteinerGraph, list[IndexArray]]:
    """Return the graph with `point_count` points on each side, and the sides nearest to each of the `endpoints`."""
    (starts, ends), side_count = sides.endpoints.T, len(sides.endpoints)
    fractions = np.repeat(np.linspace(0, 1, point_count)[:, None], side_count, axis=1)
    nearest_sides = []
    for endpoint in to_complex(endpoints):
        projections = project_onto_segments(endpoint, starts, ends)
        offsets: ComplexArray = starts + (ends - starts) * projections - endpoint
        nearest = np.abs(offsets).argsort()[:_ENDPOINT_SIDE_COUNT]
        nearest_sides.append(nearest)
        # An end can be far nearer to a road than the road's points are to each other, so move one point opposite it.
        nearest = nearest[(projections[nearest] > 0) & (projections[nearest] < 1)]
        moved = np.clip(np.rint(projections[nearest] * (point_count - 1)), 1, point_count - 2).astype(np.intp)
        fractions[moved, nearest] = projections[nearest]
    fractions.sort(axis=0)
    points = starts + (ends - starts) * fractions

    side, end = np.nonzero(sides.vertices != _NO_VERTEX)
    order = np.argsort(sides.vertices[side, end], kind="stable")
    side, end = side[order], end[order]
    end_nodes = end * (point_count - 1) * side_count + side
    _, first, vertex, vertex_degrees = np.unique(
        sides.vertices[side, end], return_index=True, return_inverse=True, return_counts=True
    )
    entry_nodes = np.arange(points.size, dtype=np.int32).reshape(points.shape)
    entry_nodes.flat[end_nodes] = points.size + vertex

    # In the order (tail point, link, head point), the arcs are already sorted by their tail nodes.
    costs = measure_arcs(points[:, sides.link_tails, None], points.T[sides.link_heads])
    costs *= sides.link_rates[:, None]
    costs += sides.link_costs[:, None]
    heads = [entry_nodes.T[sides.link_heads].ravel()] * point_count
    degrees = np.tile(np.bincount(sides.link_tails, minlength=side_count) * point_count, point_count)
    row_starts = np.r_[0, degrees, vertex_degrees].cumsum(dtype=np.int32)
    weights: FloatArray = np.concatenate([costs.ravel(), np.full(len(end_nodes), _MIN_ARC_COST)])
    # scipy's Dijkstra uses 32-bit indexes without a copy.
    arc_heads: NDArray[np.int32] = np.concatenate([*heads, end_nodes], dtype=np.int32)
    arcs = csr_array((weights, arc_heads, row_starts), shape=(len(row_starts) - 1,) * 2)
    node_points = np.r_[points.ravel(), points.flat[end_nodes[first]]]
    return _SteinerGraph(fractions, node_points, entry_nodes, arcs), nearest_sides


def _narrow_sides(sides: _SideGraph, graph: _SteinerGraph, excess_costs: FloatArray) -> _SideGraph:
    """Keep the intervals around the nodes whose `excess_costs` are within the error of the graph's point spacing."""
    (starts, ends), point_count = sides.endpoints.T, len(graph.fractions)
    errors = np.abs(ends - starts) / (point_count - 1) * np.nan_to_num(sides.rates, posinf=0) / 4
    is_near: BoolArray = excess_costs[graph.entry_nodes] <= errors
    is_kept = np.asarray(is_near.any(0))
    kept = np.flatnonzero(is_kept)
    first, last = is_near[:, kept].argmax(0), point_count - 1 - is_near[::-1, kept].argmax(0)
    interval = np.clip(np.column_stack([first - 1, last + 1]), 0, point_count - 1)
    endpoints = graph.points[interval * len(starts) + kept[:, None]]
    vertices = np.where(interval == [0, point_count - 1], sides.vertices[kept], _NO_VERTEX)
    links, new_indexes = is_kept[sides.link_tails] & is_kept[sides.link_heads], is_kept.cumsum() - 1
    return _SideGraph(
        endpoints,
        vertices,
        sides.rates[kept],
        new_indexes[sides.link_tails[links]],
        new_indexes[sides.link_heads[links]],
        sides.link_rates[links],
        sides.link_costs[links],
    )
