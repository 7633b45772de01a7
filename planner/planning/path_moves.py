"""The search's moves on a polygon map: static paths between the *keys*, the nodes at which the clock matters.

Keys are ports, stations, parked vehicles, relay posts and, for the safest route, settlements. A path is only built when
the search gets to it, and only fully refined when it is part of a result.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from planner.model.base import FloatArray, IndexArray, Point
from planner.model.route import RouteSegment
from planner.planning.arc_moves import UNBOUND, Node, Stop
from planner.planning.phases import Step
from planner.planning.route_actions import build_leg_actions
from planner.routing.multimodal_graph import MultimodalGraph
from planner.routing.shortest_paths import EndpointEdges, compute_tree
from planner.rules.modes import Mode
from planner.simulation.simulator import Simulator

_MIN_REFINED_COST_RATIO = 0.99  # full refinement shortens a quickly refined path by less than this factor
_MAX_CACHED_TREE_NODES, _MAX_CACHED_PATHS = 2_000_000, 2000

type _Tree = tuple[FloatArray, NDArray[np.int32]]


@dataclass(slots=True, eq=False)
class StaticPath:
    graph: MultimodalGraph
    nodes: tuple[int, ...]
    start: Point | None
    end: Point | None
    quick_segments: list[RouteSegment] | None = None  # shortened, so that no near miss of a train or a town is lost
    refined_segments: list[RouteSegment] | None = None
    steps: dict[tuple[bool, bool], tuple[Step, ...]] = field(default_factory=dict)

    def get_segments(self, *, is_refined: bool) -> list[RouteSegment]:
        if is_refined:
            if self.refined_segments is None:
                self.refined_segments = self.graph.build_path_segments(self.nodes, self.start, self.end, "full")
            return self.refined_segments
        if self.quick_segments is None:
            self.quick_segments = [
                segment._replace(miles=segment.miles * _MIN_REFINED_COST_RATIO)
                if segment.kind == "terrain"
                else segment
                for segment in self.graph.build_path_segments(self.nodes, self.start, self.end, "quick")
            ]
        return self.quick_segments

    def get_steps(self, simulator: Simulator, *, is_refined: bool) -> tuple[Step, ...]:
        if (key := (is_refined, simulator.trip.schedule.lodging)) not in self.steps:
            segments = self.get_segments(is_refined=is_refined)
            actions = tuple(build_leg_actions(simulator, segments, UNBOUND))
            self.steps[key] = (Step(object(), actions, segments[-1], is_local=True),) if segments else ()
        return self.steps[key]


class PathCandidate(NamedTuple):
    head: Node
    costs: tuple[float, ...]  # the least cost to `head` in each graph, by any path
    graph: MultimodalGraph
    parents: NDArray[np.int32]
    last_node: int
    start: Point | None

    def get_path(self) -> StaticPath:
        nodes = [self.last_node]
        while (parent := self.parents.item(nodes[-1])) >= 0:
            nodes.append(parent)
        key = tuple(nodes[::-1]), self.start, self.head.anchor if isinstance(self.head, Stop) else None
        paths: LRUCache[object, StaticPath] = self.graph.derived.setdefault(StaticPath, LRUCache(_MAX_CACHED_PATHS))
        return paths.get(key) or paths.setdefault(key, StaticPath(self.graph, *key))


class PathMoves:
    """`graphs` differ only in their metric. `anchors` are those of the leg's stop."""

    def __init__(self, graphs: Sequence[MultimodalGraph], mesh_keys: Sequence[int], anchors: Sequence[Point]) -> None:
        self._graphs, graph = graphs, graphs[0]
        transfers = {
            tail for (tail, _), link in graph.links.items() if link.is_transfer and not graph.get_layer(tail).tracks
        }
        land_layers = [layer for mode, layer in graph.free_layers.items() if mode.transport == "ground"]
        self._keys = sorted(transfers | {layer.first_node + node for layer in land_layers for node in mesh_keys})
        self._targets: list[tuple[Stop, list[tuple[IndexArray, FloatArray]]]] = []  # with its edges in each graph
        for anchor, mode in product(anchors, graph.free_layers):
            if all(edges := [other.connect_endpoint(anchor, [mode]) for other in graphs]):
                arrays = [np.transpose(graph_edges) for graph_edges in edges]
                self._targets.append(
                    (Stop(anchor, mode.id), [(nodes.astype(np.intp), costs) for nodes, costs in arrays])
                )

    def list_candidates(self, origin: int | Point, modes: Sequence[Mode] = ()) -> Iterator[PathCandidate]:
        """Yield a path in each graph from `origin`, a node or an anchor that is left by `modes`, to every key."""
        start = None if isinstance(origin, int) else origin
        trees = [
            _get_tree(
                graph,
                ((origin, 0.0),) if isinstance(origin, int) else graph.connect_endpoint(origin, modes, is_origin=True),
            )
            for graph in self._graphs
        ]
        heads: list[tuple[Node, list[int], list[float]]] = []
        for key, costs in zip(
            self._keys, np.transpose([distances[self._keys] for distances, _ in trees]).tolist(), strict=True
        ):
            if key != origin:
                heads.append((key, [key] * len(trees), costs))
        for stop, edges in self._targets:
            totals = [tree[nodes] + costs for (tree, _), (nodes, costs) in zip(trees, edges, strict=True)]
            last_nodes = [int(nodes[total.argmin()]) for total, (nodes, _) in zip(totals, edges, strict=True)]
            heads.append((stop, last_nodes, [float(total.min()) for total in totals]))
        for head, last_nodes, costs in heads:
            if max(costs) < math.inf:
                for graph, (_, parents), last_node in zip(self._graphs, trees, last_nodes, strict=True):
                    yield PathCandidate(head, tuple(costs), graph, parents, last_node, start)


def _get_tree(graph: MultimodalGraph, origin: EndpointEdges) -> _Tree:
    trees: LRUCache[EndpointEdges, _Tree] = graph.derived.setdefault(
        PathMoves, LRUCache(max(2, _MAX_CACHED_TREE_NODES // graph.size))
    )
    if origin not in trees:
        trees[origin] = compute_tree(graph.local_graph.forward, origin)
    return trees[origin]
