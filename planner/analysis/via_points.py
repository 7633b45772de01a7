"""Via-node alternatives: points through which the best route trades time against risk in a new way.

On a polygon map the planner follows only least-time and least-hazard paths, so a compromise needs a waypoint.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from planner.model.base import FloatArray, IndexArray, Point, to_point
from planner.model.map import Map
from planner.model.trip import Goal
from planner.planning.problem import TripProblem
from planner.planning.trees import sum_along_tree
from planner.routing.cost_model import CostOptions, Metric
from planner.routing.mesh import Arcs
from planner.routing.multimodal_graph import MultimodalGraph
from planner.routing.shortest_paths import compute_tree

_METRICS: frozendict[Goal, Metric] = frozendict({"fastest": "elapsed", "safest": "hazard_with_nights"})
_MIN_SEPARATION_FRACTION = 0.05  # of a route's length
_MIN_SEPARATION_HEXES = 0.8
_PARETO_TOLERANCE = 1e-6  # relative; the nodes of one route have equal costs but for rounding


class ViaPoint(NamedTuple):
    point: Point
    goal: Goal  # of the trip through it


class _Tree(NamedTuple):
    parents: IndexArray  # a root is its own parent
    costs: FloatArray  # of each node's path; a row for each of _METRICS

    def list_ancestors(self, node: int) -> list[int]:
        nodes = [node]
        while (parent := self.parents.item(nodes[-1])) != nodes[-1]:
            nodes.append(parent)
        return nodes


def get_min_separation(world: Map, path: FloatArray) -> float:
    """Return the distance from `path`, in map units, at which another route counts as a different one."""
    length = build_route_shape(world, path).length
    return max(_MIN_SEPARATION_FRACTION * length, _MIN_SEPARATION_HEXES if world.grid else 1e-9)


def build_route_shape(world: Map, path: FloatArray) -> shapely.MultiLineString:
    """Return `path` as lines on the map: on a globe, it is cut at the antimeridian."""
    return shapely.MultiLineString([np.vstack([part[:1], part]) for part in world.geometry.split_path(path)])


def measure_separation(world: Map, paths: list[FloatArray], points: FloatArray, min_separation: float) -> FloatArray:
    """Return the distance from each of `points` to the nearest of `paths`, to within a tenth of `min_separation`."""
    lines = [build_route_shape(world, path) for path in paths]
    return np.asarray(KDTree(shapely.get_coordinates(shapely.segmentize(lines, min_separation / 5))).query(points)[0])


def find_via_points(
    problem: TripProblem, leg_index: int, known_paths: list[FloatArray], min_separation: float
) -> Iterator[ViaPoint]:
    """Yield Pareto-optimal via points of a leg, each `min_separation` from `known_paths` and from the earlier ones'."""
    profile, parked = problem.get_profile(leg_index), problem.start.modes.parked
    graphs = [
        problem.router.get_graph(profile, CostOptions(metric, keeps_to_roads=problem.trip.keeps_to_roads), parked)
        for metric in _METRICS.values()
    ]
    origin, destination = (stop.point for stop in problem.trip.waypoints[leg_index : leg_index + 2])
    trees = [
        (_build_tree(graphs, graph, origin, outward=True), _build_tree(graphs, graph, destination, outward=False))
        for graph in graphs
    ]
    points = np.vstack([layer.mesh.points if layer.mesh else [np.nan] * 2 for layer in graphs[0].layers])
    is_free = np.zeros(len(points), dtype=bool)
    for layer in graphs[0].free_layers.values():
        is_free[layer.first_node : layer.first_node + len(graphs[0].base_graph.mesh.points)] = True
    hours, hazards = np.stack([outward.costs + inward.costs for outward, inward in trees], axis=1)
    tree_indexes, nodes = np.nonzero(np.isfinite(hours + hazards) & is_free)
    if not nodes.size:
        return
    hours, hazards = hours[tree_indexes, nodes], hazards[tree_indexes, nodes]
    order = np.argsort(hours, kind="stable")
    sorted_hazards: FloatArray = hazards[order]
    min_hazards: FloatArray = np.minimum.accumulate(sorted_hazards)
    is_on_front = sorted_hazards <= min_hazards * (1 + _PARETO_TOLERANCE)
    front = order[is_on_front]
    tree_indexes, nodes = tree_indexes[front], nodes[front]
    separations = measure_separation(problem.world, known_paths, points[nodes], min_separation)
    while separations.max() >= min_separation:
        index = int(separations.argmax())
        tree_index, node = int(tree_indexes[index]), int(nodes[index])
        outward, inward = trees[tree_index]
        path = points[outward.list_ancestors(node)[::-1] + inward.list_ancestors(node)]
        path = path.compress(np.isfinite(path).all(1), axis=0)
        separations = np.minimum(separations, measure_separation(problem.world, [path], points[nodes], min_separation))
        yield ViaPoint(to_point(points[node]), [*_METRICS][tree_index])


def _build_tree(graphs: list[MultimodalGraph], graph: MultimodalGraph, root: Point, *, outward: bool) -> _Tree:
    """Return the shortest-path tree of `graph`, with the cost of its paths in each of `graphs`."""

    def get_arcs(other: MultimodalGraph) -> Arcs:
        return other.graph.forward if outward else other.graph.backward

    anchor = graph.base_graph.get_anchors(root)[0]
    predecessors = compute_tree(get_arcs(graph), graph.connect_endpoint(anchor, is_origin=outward))[1]
    costs = [
        sum_along_tree(predecessors, get_arcs(other), other.connect_endpoint(anchor, is_origin=outward))
        for other in graphs
    ]
    return _Tree(np.where(predecessors < 0, np.arange(graph.size), predecessors), np.array(costs))
