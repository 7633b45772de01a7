"""Nodes and undirected edges. A mesh holds geometry only, so that one mesh serves every party and cost model."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array

from planner.model.base import BoolArray, FloatArray, IndexArray

NO_ROAD = -1

Arcs = csr_array  # the cost from each row's node to each column's node; infinite where impassable


class EdgePieces(NamedTuple):
    """Edges, split into consecutive pieces of one surface each. The arrays up to `road` are by piece."""

    edge_count: int  # the number of edges
    edge: IndexArray  # the edge index
    begin: FloatArray  # the start of the piece, as a fraction of its edge
    miles: FloatArray
    left: IndexArray  # the surface index; `left` and `right` differ where the piece follows a border
    right: IndexArray
    road: IndexArray  # the index in the map's lines of the road that the piece follows, or NO_ROAD
    crossing_piece: IndexArray  # by barrier crossing: the piece that starts with it
    crossing_line: IndexArray  # by barrier crossing: the barrier's index in the map's lines


def build_single_pieces(miles: FloatArray, surfaces: IndexArray) -> EdgePieces:
    """Return edges of one piece each, with no road and no barrier."""
    count, empty = len(miles), np.empty(0, np.intp)
    return EdgePieces(
        count, np.arange(count), np.zeros(count), miles, surfaces, surfaces, np.full(count, NO_ROAD), empty, empty
    )


def concatenate_pieces(batches: Sequence[EdgePieces]) -> EdgePieces:
    """Join batches of edges into one, renumbering their edges and pieces."""
    edge_count, piece_count, arrays = 0, 0, []
    for batch in batches:
        arrays.append(
            batch._replace(edge=batch.edge + edge_count, crossing_piece=batch.crossing_piece + piece_count)[1:]
        )
        edge_count, piece_count = edge_count + batch.edge_count, piece_count + len(batch.edge)
    return EdgePieces(edge_count, *map(np.concatenate, zip(*arrays, strict=True)))


def select_pieces(pieces: EdgePieces, edges: IndexArray) -> EdgePieces:
    """Return the pieces of the distinct `edges`, with each edge renumbered to its index in `edges`."""
    edge_indexes = np.full(pieces.edge_count, -1)
    edge_indexes[edges] = np.arange(len(edges))
    piece_edges = edge_indexes[pieces.edge]
    is_selected = piece_edges >= 0
    has_piece = is_selected[pieces.crossing_piece]
    piece_indexes: IndexArray = is_selected.cumsum() - 1
    return EdgePieces(
        edge_count=len(edges),
        edge=piece_edges[is_selected],
        begin=pieces.begin[is_selected],
        miles=pieces.miles[is_selected],
        left=pieces.left[is_selected],
        right=pieces.right[is_selected],
        road=pieces.road[is_selected],
        crossing_piece=piece_indexes[pieces.crossing_piece[has_piece]],
        crossing_line=pieces.crossing_line[has_piece],
    )


class EdgeCostModel(Hashable, Protocol):
    def get_costs_per_mile(self, pieces: EdgePieces) -> FloatArray:
        """Return the rate of each piece."""

    def compute_costs(self, pieces: EdgePieces) -> FloatArray:
        """Return the cost of each edge, including its barrier crossings."""


class Mesh(Protocol):
    points: FloatArray

    def build_arcs(self, cost_model: EdgeCostModel) -> Arcs:
        """Return the costs of all edges, in both directions."""


class EdgeListMesh:
    """A mesh whose edge i joins `tails[i]` and `heads[i]`, and is edge i of `pieces`."""

    def __init__(self, points: FloatArray, tails: IndexArray, heads: IndexArray, pieces: EdgePieces) -> None:
        self.points, self._pieces = points, pieces
        self._edge_indexes = build_symmetric_arcs(len(points), tails, heads, np.arange(len(tails)))
        self._tie_breakers = generate_tie_breakers(len(tails))

    def build_arcs(self, cost_model: EdgeCostModel) -> Arcs:
        costs = cost_model.compute_costs(self._pieces) + self._tie_breakers
        return replace_weights(self._edge_indexes, costs[self._edge_indexes.data])


def build_symmetric_arcs(
    node_count: int, tails: IndexArray, heads: IndexArray, values: FloatArray | IndexArray | BoolArray
) -> Arcs:
    """Return a matrix with each edge's value in both directions."""
    indexes = np.concatenate([tails, heads], dtype=np.int32), np.concatenate([heads, tails], dtype=np.int32)
    return csr_array((np.tile(values, 2), indexes), shape=(node_count, node_count))


def replace_weights(arcs: Arcs, weights: FloatArray) -> Arcs:
    """Return a matrix of `weights` that shares the index arrays of `arcs`."""
    return csr_array((weights, arcs.indices, arcs.indptr), shape=arcs.shape)


def generate_tie_breakers(count: int) -> FloatArray:
    """Return tiny fixed costs that make the cheapest path unique, and so the same in both directions."""
    return np.random.default_rng(0).uniform(1e-11, 5e-10, count)
