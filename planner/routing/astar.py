"""networkx's A* over an implicit graph, whose arcs are generated only when the search asks for them."""

from collections.abc import Callable, Hashable, Mapping

import networkx as nx


def find_astar_path[N: Hashable](
    source: N, target: N, get_successors: Callable[[N], Mapping[N, float]], estimate: Callable[[N], float]
) -> list[N] | None:
    """Return the nodes of the least-cost path, or None. `get_successors` maps each successor to the arc's cost."""
    try:
        return nx.astar_path(
            _ImplicitGraph(_Adjacency(get_successors)),
            source,
            target,
            heuristic=lambda node, _: estimate(node),
            weight=lambda _tail, _head, cost: cost,  # type: ignore[arg-type, return-value]
        )
    except nx.NetworkXNoPath:
        return None


class _Adjacency[N]:
    def __init__(self, get_successors: Callable[[N], Mapping[N, float]]) -> None:
        self._get_successors = get_successors

    def __getitem__(self, node: N) -> Mapping[N, float]:
        return self._get_successors(node)

    def __contains__(self, node: object) -> bool:
        return True


class _ImplicitGraph(nx.DiGraph):  # type: ignore[type-arg]
    """A graph for forward searches, whose storage comes from networkx's documented factories."""

    def __init__(self, adjacency: object) -> None:
        vars(self).update(node_dict_factory=lambda: adjacency, adjlist_outer_dict_factory=lambda: adjacency)
        super().__init__()
