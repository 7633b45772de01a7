"""A heuristic for long safest routes on polygon maps: the settlements to sleep in, by dynamic programming.

A night in a settlement resets the day, so the best chain of such nights is a shortest path over the settlements, on
static costs. Only those near the static route are considered, in order of their distance from the goal.
"""

import math
from collections.abc import Iterator

import numpy as np

from planner.model.events import CampedEarly
from planner.model.features import Place
from planner.model.trip import Waypoint
from planner.planning.arc_moves import find_place_nodes
from planner.planning.problem import TripProblem
from planner.planning.route_actions import build_leg_actions
from planner.planning.trees import sum_along_tree
from planner.progress import report_progress
from planner.routing.cost_model import CostOptions
from planner.routing.mode_state import get_available_modes
from planner.routing.multimodal_graph import MultimodalGraph
from planner.routing.router import LegOrigin, LegQuery
from planner.routing.shortest_paths import compute_tree
from planner.simulation.actions import Action, Camp

_MAX_DETOUR_NIGHTS = 2  # the extra hazard of passing a settlement, in nights in the open
_MAX_TREE_NODES = 2_000_000  # in the shortest-path trees of all of a leg's settlements
_MAX_SETTLEMENT_COUNT = 60


def build_lodging_actions(problem: TripProblem) -> list[Action]:
    """Return actions that follow the chain of each leg. Raise LegNotFoundError if a hop has no route."""
    outset, options = (
        problem.outsets[0],
        CostOptions("hazard_with_nights", keeps_to_roads=problem.trip.keeps_to_roads),
    )
    origin = outset.origins[0]
    actions = build_leg_actions(problem.simulator, outset.segments, problem.settings[0])
    for stop, settings in zip(problem.trip.waypoints[1:], problem.settings, strict=True):
        profile = problem.get_profile(settings.leg_index)
        query = LegQuery(stop, profile, options)
        places = [] if stop.drawn else [*_find_chain(problem, origin, query)][::-1]
        queries = [*(query._replace(stop=Waypoint(place.point)) for place in places), query]
        hops = problem.router.find_route([origin], queries, refine=True)
        actions += problem.get_stay(settings.leg_index)
        for hop in hops:
            actions += build_leg_actions(problem.simulator, hop.segments, settings)
            if hop is not hops[-1]:
                actions.append(Camp(CampedEarly(True), settings.destination))
        origin = hops[-1].end
    return actions


def _find_chain(problem: TripProblem, origin: LegOrigin, query: LegQuery) -> Iterator[Place]:
    """Yield the settlements to sleep in between `origin` and the stop of `query`, the last first."""
    graph, hours_graph = (
        problem.router.get_graph(query.profile, query.options._replace(metric=metric), origin.modes.parked)
        for metric in (query.options.metric, "hours")
    )
    start, end = graph.connect_endpoint(origin.anchor, is_origin=True), graph.connect_endpoint(query.stop.point)
    from_start = graph.graph.get_distance_field(start, outward=True)
    to_end = graph.graph.get_distance_field(end, outward=False)
    encounters, first_node = problem.travel_model.encounter_model, _find_ground_node(problem, graph, origin)
    open_hazard = encounters.get_camp_hazard(graph.base_graph.find_surface(origin.anchor))
    max_cost = min((from_start.item(node) + cost for node, cost in end), default=0) + _MAX_DETOUR_NIGHTS * open_hazard
    places = {first_node + node: place for node, place in find_place_nodes(graph.base_graph).items()}
    via_costs = {node: from_start.item(node) + to_end.item(node) for node in places}
    camp_hazards = {
        node: encounters.get_camp_hazard(graph.base_graph.find_surface(place.point), place)
        for node, place in places.items()
        if via_costs[node] < max_cost and place.point != query.stop.point
    }
    nodes = sorted((node for node, hazard in camp_hazards.items() if hazard < open_hazard), key=via_costs.__getitem__)
    nodes = sorted(nodes[: min(_MAX_SETTLEMENT_COUNT, _MAX_TREE_NODES // graph.size)], key=to_end.item, reverse=True)
    if not nodes or not end:
        return

    # The targets are the settlements, and then the stop.
    arrival_hazards = np.array([*map(camp_hazards.__getitem__, nodes), 0])
    totals, predecessors = np.full(len(nodes) + 1, math.inf), np.full(len(nodes) + 1, -1)
    end_hours = dict(hours_graph.connect_endpoint(query.stop.point))
    for index in range(-1, len(nodes)):
        report_progress()
        source = hours_source = ((nodes[index], 0.0),) if index >= 0 else start
        if index < 0:
            hours_source = hours_graph.connect_endpoint(origin.anchor, is_origin=True)
        node_costs, parents = compute_tree(graph.graph.forward, source)
        node_hours = sum_along_tree(parents, hours_graph.graph.forward, hours_source)
        end_cost, end_node = min((node_costs.item(node) + cost, node) for node, cost in end)
        costs = np.append(node_costs.take(nodes), end_cost)
        hours = np.append(node_hours.take(nodes), node_hours.item(end_node) + end_hours[end_node])
        # Static costs charge each hour its part of a night in the open, which the last day of a hop does not have.
        days = np.where(np.isfinite(hours), hours, 0) / query.profile.day_hours
        hop_costs = costs - open_hazard * (days - np.maximum(np.ceil(days) - 1, 0)) + arrival_hazards
        candidates = hop_costs + (totals.item(index) if index >= 0 else 0)
        is_better = (candidates < totals) & (np.arange(len(totals)) > index)
        totals[is_better], predecessors[is_better] = candidates[is_better], index
    index = len(nodes)
    while (index := predecessors.item(index)) >= 0:
        yield places[nodes[index]]


def _find_ground_node(problem: TripProblem, graph: MultimodalGraph, origin: LegOrigin) -> int:
    """Return the first node of the layer in which the party reaches settlements: its wagons', or else on foot."""
    modes = get_available_modes(problem.world, problem.travel_model, origin.modes, origin.anchor)
    layers = (graph.free_layers[mode] for mode in modes if mode.transport == "ground" and mode in graph.free_layers)
    return next((layer.first_node for layer in layers), 0)
