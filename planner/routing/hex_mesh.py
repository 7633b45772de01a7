"""The mesh of a hex map, which may have millions of edges. Only those near a road or a barrier are split one by one."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from planner.model.base import FloatArray, IndexArray
from planner.model.hexgrid import HexGrid
from planner.routing.mesh import (
    Arcs,
    EdgeCostModel,
    EdgePieces,
    build_single_pieces,
    build_symmetric_arcs,
    generate_tie_breakers,
    replace_weights,
)
from planner.routing.segment_index import expand_counts

NO_NODE = -1

_BATCH_SIZE = 2**14  # cells at a time, which is faster and bounds the temporary memory


class HexMesh:
    """The first nodes are cells. The further banks of the hexes that a barrier divides follow them."""

    def __init__(
        self,
        lattice: Arcs,
        points: FloatArray,
        surfaces: IndexArray,
        *,
        hex_miles: float,
        bank_edges: IndexArray,
        nodes_near_lines: IndexArray,
        split_edges: Callable[[IndexArray, IndexArray], EdgePieces],
    ) -> None:
        """`bank_edges` are node pairs to add to `lattice`. `split_edges` is applied to those at `nodes_near_lines`."""
        node_count, surface_count = len(points), surfaces.max() + 1
        self.points, self._surfaces, self._tie_breakers = points, surfaces, generate_tie_breakers(node_count)
        self._half_edges = build_single_pieces(np.full(surface_count, hex_miles / 2), np.arange(surface_count))
        self._adjacency = lattice
        if len(bank_edges):
            self._adjacency = lattice + build_symmetric_arcs(
                node_count, bank_edges[:, 0], bank_edges[:, 1], np.ones(len(bank_edges), dtype=bool)
            )
        self._degrees = np.diff(self._adjacency.indptr)

        is_near_line = np.zeros(node_count, dtype=bool)
        is_near_line[nodes_near_lines] = True
        nodes = np.union1d(nodes_near_lines, self._adjacency[nodes_near_lines].indices)
        rows, offsets = expand_counts(self._degrees[nodes].astype(np.intp))
        arcs = self._adjacency.indptr[nodes][rows] + offsets
        tails, heads = nodes[rows], self._adjacency.indices[arcs]
        is_split = is_near_line[tails] | is_near_line[heads]
        keys = np.minimum(tails, heads) * node_count + np.maximum(tails, heads)
        keys, self._split_arc_edges = np.unique(keys[is_split], return_inverse=True)
        self._split_arcs, self._split_edge_nodes = arcs[is_split], np.divmod(keys, node_count)
        self._split_pieces = split_edges(*self._split_edge_nodes)

    def build_arcs(self, cost_model: EdgeCostModel) -> Arcs:
        half_costs = cost_model.compute_costs(self._half_edges)[self._surfaces] + self._tie_breakers
        costs = half_costs.take(self._adjacency.indices)
        costs += np.repeat(half_costs, self._degrees)
        tails, heads = self._split_edge_nodes
        split_costs = (
            cost_model.compute_costs(self._split_pieces) + self._tie_breakers[tails] + self._tie_breakers[heads]
        )
        costs[self._split_arcs] = split_costs[self._split_arc_edges]
        return replace_weights(self._adjacency, costs)


def build_lattice(grid: HexGrid, cells: IndexArray, cell_nodes: NDArray[np.int32], node_count: int) -> Arcs:
    """Return the adjacency of `cells`, which are the first of `node_count` nodes; `cell_nodes` is the inverse map."""
    heads = np.empty((len(cells), 6), dtype=np.int32)
    for start in range(0, len(cells), _BATCH_SIZE):
        heads[start : start + _BATCH_SIZE] = cell_nodes[grid.get_neighbours(cells[start : start + _BATCH_SIZE])]
    heads.sort(axis=1)
    is_arc = heads != NO_NODE
    degrees = np.zeros(node_count + 1, dtype=np.int32)
    degrees[1 : len(cells) + 1] = is_arc.sum(1)
    row_starts = degrees.cumsum(dtype=np.int32)
    return csr_array((np.ones(row_starts[-1], dtype=bool), heads[is_arc], row_starts), shape=(node_count, node_count))
