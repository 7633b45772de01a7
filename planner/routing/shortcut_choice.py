"""Decides on refined costs whether a polygon path takes a shortcut.

The mesh overestimates travel across country by a few percent and a shortcut not at all, so it misjudges a near tie.
"""

import math
from collections.abc import Iterator

from planner.model.base import Point
from planner.routing.multimodal_graph import MultimodalGraph
from planner.routing.shortest_paths import EndpointEdges

type MeshPath = tuple[list[int], float]  # the nodes and the cost

MAX_MESH_COST_RATIO = 1.05  # of a path that may be the cheapest once refined, to the cheapest on the mesh


def choose_refined_path(
    graph: MultimodalGraph, best: MeshPath, edges: tuple[EndpointEdges, EndpointEdges], anchors: tuple[Point, Point]
) -> MeshPath:
    """Return `best`, or a path that differs from it in one shortcut if that costs less once both are refined."""
    max_cost = best[1] * MAX_MESH_COST_RATIO
    rivals = [path for path in _list_rivals(graph, best[0], *edges, max_cost) if path[1] <= max_cost]
    if not rivals:
        return best
    return min([best, *rivals], key=lambda path: path[1] - graph.measure_refinement_gain(path[0], *anchors))


def _list_rivals(
    graph: MultimodalGraph, nodes: list[int], start: EndpointEdges, end: EndpointEdges, max_cost: float
) -> Iterator[MeshPath]:
    """Yield the best path without each shortcut of `nodes`, and the best through each other one within `max_cost`."""
    static_graph = graph.graph
    from_start, to_end = (
        static_graph.get_distance_field(start, outward=True),
        static_graph.get_distance_field(end, outward=False),
    )
    for node in graph.shortcut_nodes:
        if node in nodes:
            exits = [arc for arc in graph.links if arc[0] == node]
            if path := static_graph.close_arcs(exits).find_path(start, end):
                yield path
        elif from_start[node] + to_end[node] <= max_cost < math.inf:
            first, second = static_graph.find_path(start, ((node, 0.0),)), static_graph.find_path(((node, 0.0),), end)
            if first and second and set(first[0]).isdisjoint(second[0][1:]):  # else the shortcut is on a cycle
                yield first[0] + second[0][1:], first[1] + second[1]
