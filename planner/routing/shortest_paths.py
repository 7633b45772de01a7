"""Static shortest paths: networkx's A* over a lazy view of CSR arrays, with a distance field as its heuristic.

A distance field (scipy's Dijkstra) holds the exact cost from one end of a search to every node. As A*'s lower bound
it leads straight to the answer, and it stays valid while the other end is dragged. Between two new ends, a graph
that has landmarks computes the field only on the nodes that can lie on the best path.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from copy import copy

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from planner.model.base import FloatArray, IndexArray
from planner.progress import report_progress
from planner.routing.astar import find_astar_path
from planner.routing.landmarks import Landmarks
from planner.routing.mesh import Arcs, replace_weights

EndpointEdges = tuple[tuple[int, float], ...]  # the nodes that one end of a search is joined to, with their costs

_SOURCE, _TARGET = -1, -2
_MAX_CACHED_NODES = 2_000_000  # in all of one graph's fields
_TIE_PER_DEVIATION = 1e-10  # relative to the cost of the path; above the rounding error of a distance field
_MAX_TIE_FRACTION = 1e-6  # of the cost of the path; above any sum of tie-breakers
_MIN_LANDMARK_NODES = 20_000  # a whole field of fewer takes no longer than a frame
_PRUNING_RATIOS = (1.08, 1.3, 2)  # of the cost limit to the landmarks' bound, while no path is found
_MAX_PRUNED_FRACTION = 0.6  # of the nodes; a larger subgraph saves too little
_DRAG_POSITION_COUNT = 3  # an end that is searched with this many other ends is taken to be fixed during a drag


class Graph:
    _landmarks: Landmarks | None

    def __init__(self, layers: list[Arcs], links: Arcs | None = None, *, is_symmetric: bool = True) -> None:
        """`layers` are numbered one after another, and `links` are one-way arcs among them.

        `is_symmetric` means that each arc of a layer costs the same as its reverse.
        """
        self.forward = _stack_diagonally(layers)
        self.backward = self.forward if is_symmetric else self.forward.T.tocsr()
        if links is not None and links.nnz:
            self.forward, self.backward = self.forward + links, self.backward + links.T.tocsr()
        self._clear_caches()

    def close_arcs(self, arcs: Sequence[tuple[int, int]]) -> Graph:
        """Return a copy in which the arcs (tail, head) have infinite cost."""
        graph, (tails, heads) = copy(self), np.array(arcs).T
        graph.forward, graph.backward = self.forward.copy(), self.backward.copy()
        graph.forward[tails, heads] = graph.backward[heads, tails] = math.inf
        graph._clear_caches()
        return graph

    def find_path(
        self, start: EndpointEdges, end: EndpointEdges, get_deviation: Callable[[int], float] | None = None
    ) -> tuple[list[int], float] | None:
        """Return the nodes and the cost of the least-cost path; of equal paths, one with nodes of low deviation.

        The choice by deviation is greedy, so it always runs from `end`: it must not depend on which fields are cached.
        """
        if (start, end) not in self._recent_searches:
            self._recent_searches.append((start, end))
        start_count, end_count = (
            sum(search[index] == endpoint for search in self._recent_searches)
            for index, endpoint in enumerate((start, end))
        )
        may_use_end = get_deviation is None and (start, True) not in self._fields
        has_field = (start, True) in self._fields or (may_use_end and (end, False) in self._fields)
        is_dragged = max(start_count, end_count if may_use_end else 0) >= _DRAG_POSITION_COUNT
        from_start = None if has_field or is_dragged else self._compute_pruned_field(start, end)
        if from_start is None and may_use_end and (has_field or end_count > start_count):
            return _descend_field(self.forward, start, end, self.get_distance_field(end, outward=False), None)
        from_start = self.get_distance_field(start, outward=True) if from_start is None else from_start
        found = _descend_field(self.backward, end, start, from_start, get_deviation)
        return (found[0][::-1], found[1]) if found else None

    def prepare_searches(self) -> None:
        """Build the landmarks of a large graph, and the fields for dragging either end of the last search."""
        if self.forward.shape[0] < _MIN_LANDMARK_NODES:
            return
        self._landmarks = self._landmarks or Landmarks(self.forward, is_symmetric=self.forward is self.backward)
        self._landmarks.build_fields()
        if self._recent_searches:
            for endpoint, outward in zip(self._recent_searches[-1], (True, False), strict=True):
                report_progress()
                self.get_distance_field(endpoint, outward=outward)

    def get_distance_field(self, endpoint: EndpointEdges, *, outward: bool) -> FloatArray:
        """Return the cost from `endpoint` to every node if `outward`, else from every node to it; never pruned."""
        if (endpoint, outward) not in self._fields:
            self._fields[endpoint, outward] = compute_tree(self.forward if outward else self.backward, endpoint)[0]
        return self._fields[endpoint, outward]

    def _compute_pruned_field(self, start: EndpointEdges, end: EndpointEdges) -> FloatArray | None:
        """Return costs from `start` that are exact on the best paths to `end`, or None if a whole field is better."""
        if not (self._landmarks and self._landmarks.is_complete and start and end):
            return None
        start_nodes, end_nodes = ([node for node, _ in edges] for edges in (start, end))
        min_cost, select_nodes = self._landmarks.find_candidate_nodes(start_nodes, end_nodes)
        cost = math.inf
        for ratio in (*_PRUNING_RATIOS, math.inf):
            limit = min_cost * ratio if cost == math.inf else cost * (1 + _MAX_TIE_FRACTION)
            nodes = select_nodes(limit)
            if len(nodes) > _MAX_PRUNED_FRACTION * self.forward.shape[0]:
                break
            field = _compute_subgraph_field(self.forward, nodes, start)
            cost = _get_min_total(field, end)
            if cost * (1 + _MAX_TIE_FRACTION) <= limit:
                return field
        return None

    def _clear_caches(self) -> None:
        field_count = min(max(_MAX_CACHED_NODES // self.forward.shape[0], 2), 12)
        self._fields: LRUCache[tuple[EndpointEdges, bool], FloatArray] = LRUCache(field_count)
        self._recent_searches: deque[tuple[EndpointEdges, EndpointEdges]] = deque(maxlen=12)
        self._landmarks = None


def compute_tree(arcs: Arcs, endpoint: EndpointEdges, limit: float = math.inf) -> tuple[FloatArray, NDArray[np.int32]]:
    """Run Dijkstra from `endpoint`. Return each node's cost (infinite past `limit`), and its parent or a negative."""
    size = arcs.shape[0]
    if len(endpoint) == 1 and endpoint[0][1] <= limit:
        [(origin, offset)] = endpoint
    else:
        arcs, origin, offset = _add_origin(arcs, endpoint), size, 0
    (field,), (parents,) = dijkstra(arcs, indices=[origin], return_predecessors=True, limit=limit - offset)
    parents[parents == size] = -1
    return field[:size] + offset, parents[:size]


def compute_via_costs(arcs: Arcs, start: EndpointEdges, end: EndpointEdges, limit: float) -> FloatArray:
    """Return the cost of the best path from `start` to `end` through each node, or infinity if it exceeds `limit`.

    `arcs` must be symmetric. The search from `end` runs on costs reduced by the distances from `start`, so that it
    visits only the nodes within the limit.
    """
    potentials: FloatArray = np.minimum(compute_tree(arcs, start, limit)[0], 2 * limit)
    reduced_costs: FloatArray = potentials.take(arcs.indices)
    reduced_costs -= np.repeat(potentials, np.diff(arcs.indptr))
    reduced_costs += arcs.data
    reduced_end = tuple((node, cost + potentials.item(node)) for node, cost in end)
    return compute_tree(replace_weights(arcs, reduced_costs.clip(min=0)), reduced_end, limit)[0]


def build_endpoint_edges(nodes: IndexArray, costs: FloatArray) -> EndpointEdges:
    return tuple(edge for edge in zip(nodes.tolist(), costs.tolist(), strict=True) if edge[1] < math.inf)


def solve_viterbi(transition_costs: list[FloatArray]) -> list[int]:
    """Return the minimum-cost state index per stage; `transition_costs[i]` is the stage i to i + 1 matrix."""
    totals, predecessors = np.zeros(len(transition_costs[0])), []
    for costs in transition_costs:
        sums = totals[:, None] + costs
        predecessors.append(sums.argmin(0))
        totals = sums.min(0)
    states = [int(totals.argmin())]
    for best in reversed(predecessors):
        states.append(int(best[states[-1]]))
    return states[::-1]


def _stack_diagonally(layers: list[Arcs]) -> Arcs:
    """Like scipy's `block_diag`, which would sort the arcs again."""
    if len(layers) == 1:
        return layers[0]
    offsets = np.cumsum([0, *(layer.shape[0] for layer in layers)], dtype=np.int32)
    heads = np.concatenate([layer.indices + offset for layer, offset in zip(layers, offsets, strict=False)])
    rows = np.concatenate([[0], *(np.diff(layer.indptr) for layer in layers)]).cumsum(dtype=np.int32)
    return csr_array((np.concatenate([layer.data for layer in layers]), heads, rows), shape=(offsets[-1],) * 2)


def _add_origin(arcs: Arcs, edges: EndpointEdges) -> Arcs:
    """Append one node, with `edges` as its arcs."""
    data = np.concatenate([arcs.data, [cost for _, cost in edges]])
    heads = np.concatenate([arcs.indices, np.array([node for node, _ in edges], dtype=np.int32)], dtype=np.int32)
    rows = np.concatenate([arcs.indptr, [len(data)]], dtype=np.int32)
    return csr_array((data, heads, rows), shape=(len(rows) - 1,) * 2)


def _compute_subgraph_field(arcs: Arcs, nodes: IndexArray, endpoint: EndpointEdges) -> FloatArray:
    """Return the cost from `endpoint` to every node of `arcs`, by the paths that stay on `nodes`."""
    rows, sink = arcs[nodes], len(nodes)  # arcs that leave `nodes` lead to a last node, which has none
    indexes = np.full(arcs.shape[0], sink, dtype=np.int32)
    indexes[nodes] = np.arange(len(nodes))
    row_starts = np.append(rows.indptr, rows.indptr[-1:])
    subgraph = csr_array((rows.data, indexes[rows.indices], row_starts), shape=(sink + 1,) * 2)
    field = np.full(arcs.shape[0], math.inf)
    field[nodes] = compute_tree(subgraph, tuple((indexes.item(node), cost) for node, cost in endpoint))[0][:sink]
    return field


def _get_min_total(field: FloatArray, endpoint: EndpointEdges) -> float:
    return min((cost + field.item(node) for node, cost in endpoint), default=math.inf)


def _descend_field(
    arcs: Arcs,
    source: EndpointEdges,
    target: EndpointEdges,
    to_target: FloatArray,
    get_deviation: Callable[[int], float] | None,
) -> tuple[list[int], float] | None:
    cost = _get_min_total(to_target, source)
    if cost == math.inf:
        return None
    target_costs, tie_tolerance = dict(target), cost * _MAX_TIE_FRACTION
    # A memoryview yields Python numbers several times faster than an array does.
    row_starts, heads = arcs.indptr.data, arcs.indices.data
    costs: Sequence[float] = arcs.data.data
    field: Sequence[float] = to_target.data

    def get_successors(node: int) -> dict[int, float]:
        if node == _SOURCE:
            return dict(source)
        max_cost = field[node] + tie_tolerance
        successors = {
            heads[arc]: costs[arc]
            for arc in range(row_starts[node], row_starts[node + 1])
            if costs[arc] + field[heads[arc]] <= max_cost
        }
        if node in target_costs:
            successors[_TARGET] = target_costs[node]
        return successors

    def estimate_cost(node: int) -> float:
        """A slightly inflated heuristic makes A* follow one path, rather than try each that ties with it."""
        if node < 0:
            return 0
        return field[node] * (1 + 1e-13) + (_TIE_PER_DEVIATION * cost * get_deviation(node) if get_deviation else 0)

    nodes = find_astar_path(_SOURCE, _TARGET, get_successors, estimate_cost)
    return (nodes[1:-1], cost) if nodes else None
