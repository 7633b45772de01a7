"""ALT lower bounds (Goldberg and Harrelson), which confine a search to the nodes that can lie on its best path.

By the triangle inequality, the cost between two nodes is at least the difference of their distances from any landmark.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from planner.model.base import FloatArray, IndexArray
from planner.progress import report_progress
from planner.routing.mesh import Arcs

_LANDMARK_COUNT = 10
_MIN_COMPONENT_NODES = 1000  # a smaller component is searched faster than it is pruned
_MAX_QUANTIZED_DISTANCE = 32_000  # 16-bit distances take a quarter of the memory and the time of floats

type NodeSelector = Callable[[float], IndexArray]


class Landmarks:
    """The distance fields of landmarks in every component, chosen by farthest-point sampling.

    Distances ignore the direction of arcs, so they bound the cost either way.
    """

    def __init__(self, arcs: Arcs, *, is_symmetric: bool) -> None:
        self._arcs, self._is_symmetric = arcs, is_symmetric
        passable = csr_array((np.isfinite(arcs.data), arcs.indices, arcs.indptr), shape=arcs.shape, copy=True)
        passable.eliminate_zeros()
        self._components = connected_components(passable, directed=False)[1]
        self._is_large_component = np.bincount(self._components) >= _MIN_COMPONENT_NODES
        _, first_nodes = np.unique(self._components, return_index=True)
        self._nearest_distances = self._compute_field(first_nodes[self._is_large_component])
        # No two nodes of a component are further apart than twice the distance of the farthest from its first.
        self._quantum = 2 * float(self._nearest_distances.max()) / _MAX_QUANTIZED_DISTANCE or 1.0
        self._fields: list[NDArray[np.int16]] = []

    @property
    def is_complete(self) -> bool:
        return len(self._fields) == _LANDMARK_COUNT

    def build_fields(self) -> None:
        """Add the remaining landmarks. After a cancellation, the next call continues the work."""
        while not self.is_complete:
            report_progress(len(self._fields) / _LANDMARK_COUNT)
            max_distances = np.zeros(len(self._is_large_component))
            np.maximum.at(max_distances, self._components, self._nearest_distances)
            max_distances[~self._is_large_component] = np.nan
            field = self._compute_field(np.flatnonzero(self._nearest_distances == max_distances[self._components]))
            self._nearest_distances = np.minimum(self._nearest_distances, field) if self._fields else field
            self._fields.append((field / self._quantum).astype(np.int16))
        self._nearest_distances = np.empty(0)

    def find_candidate_nodes(self, start_nodes: list[int], end_nodes: list[int]) -> tuple[float, NodeSelector]:
        """Return an estimate from below of the cost between the two sets of nodes, and a function of a cost limit.

        The function returns, in order, every node of every path that costs at most the limit, and some others.
        """
        (from_start, start_error), (to_end, end_error) = map(self._bound_distances, (start_nodes, end_nodes))
        bounds = from_start + to_end
        components = np.intersect1d(self._components[start_nodes], self._components[end_nodes])

        def select_nodes(max_cost: float) -> IndexArray:
            max_bound = min(max_cost / self._quantum + start_error + end_error + 1, 2 * _MAX_QUANTIZED_DISTANCE)
            nodes = np.flatnonzero(bounds <= int(max_bound))
            node_components = self._components[nodes]
            return nodes[np.isin(node_components, components)]

        return max(int(bounds[start_nodes].min()), 1) * self._quantum, select_nodes

    def _compute_field(self, sources: IndexArray) -> FloatArray:
        """Return each node's distance from the nearest of `sources`; 0 in a component that has none."""
        field = dijkstra(self._arcs, directed=self._is_symmetric, indices=sources, min_only=True)
        return np.where(np.isfinite(field), field, 0)

    def _bound_distances(self, nodes: list[int]) -> tuple[NDArray[np.uint16], int]:
        """Return a bound in quanta on each node's distance from `nodes`, and the most by which it may be too high."""
        bounds, differences = np.zeros((2, len(self._components)), np.int16)
        spread = 0
        for field in self._fields:
            distances = [field.item(node) for node in nodes]
            spread = max(spread, max(distances) - min(distances))
            np.subtract(field, min(distances), out=differences)
            np.maximum(bounds, np.abs(differences, out=differences), out=bounds)
        return bounds.view(np.uint16), spread + 1
