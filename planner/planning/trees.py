"""Costs along the paths of a shortest-path tree, under a metric other than the tree's own."""

import numpy as np
from numpy.typing import NDArray

from planner.model.base import FloatArray, IndexArray
from planner.routing.mesh import Arcs
from planner.routing.shortest_paths import EndpointEdges


def sum_along_tree(predecessors: NDArray[np.int32], arcs: Arcs, endpoint: EndpointEdges) -> FloatArray:
    """Return the cost of the tree's path to each node under `arcs`, by pointer jumping.

    A root has a negative entry in `predecessors`, and starts at its cost in `endpoint`, or else at infinity.
    """
    children, root_costs = np.flatnonzero(predecessors >= 0), np.full(len(predecessors), np.inf)
    ancestors: IndexArray = np.where(predecessors < 0, np.arange(len(predecessors)), predecessors)
    costs = np.zeros(len(predecessors))
    if children.size:
        costs[children] = arcs[ancestors.take(children), children]
    for node, cost in endpoint:
        root_costs[node] = cost
    while (ancestors != (next_ancestors := ancestors.take(ancestors))).any():  # each pass doubles the arcs covered
        costs, ancestors = costs + costs.take(ancestors), next_ancestors
    return np.asarray(costs + root_costs.take(ancestors))
