"""Joins a waypoint directly to the rivers near it, so that a barge is boarded between the nodes of a mesh too."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from planner.model.base import Point, to_point
from planner.model.geometry import PLACE_RADIUS_MILES
from planner.routing.base_graph import BaseGraph
from planner.routing.cost_model import CostModel
from planner.routing.transit_graph import TransitGraph, compute_flows


class Landing(NamedTuple):
    cost: float  # from the waypoint to a node of the river's mesh
    bank_point: Point
    river_point: Point


def find_landings(
    base_graph: BaseGraph,
    tracks: TransitGraph,
    anchor: Point,
    foot_costs: CostModel | None,
    barge_costs: CostModel,
    *,
    is_origin: bool,
) -> dict[int, Landing]:
    """Return the best landing for each node of `tracks` near `anchor`; without `foot_costs`, only from a bank."""
    landings: dict[int, Landing] = {}
    for index in tracks.span_index.query(
        shapely.Point(anchor), "dwithin", distance=2 * base_graph.node_spacing
    ).tolist():
        shape, first_node, offsets = tracks.spans[index]
        banks = base_graph.find_landings_near(anchor, shape)
        if not len(banks) or len(offsets) < 2:
            continue
        if foot_costs:
            walk_costs = foot_costs.compute_costs(base_graph.split_edges(np.tile(anchor, (len(banks), 1)), banks))
        else:
            miles = base_graph.world.geometry.measure_distances(anchor, banks)
            walk_costs = np.where(miles <= PLACE_RADIUS_MILES, miles * barge_costs.min_cost_per_mile, np.inf)
        stations = shapely.line_locate_point(shape, shapely.points(banks))
        river_points = shapely.get_coordinates(shapely.line_interpolate_point(shape, stations))
        next_nodes = first_node + np.searchsorted(offsets, stations).clip(1, len(offsets) - 1)
        for nodes in (next_nodes - 1, next_nodes):
            node_points = tracks.mesh.points[nodes]
            starts, ends = (river_points, node_points) if is_origin else (node_points, river_points)
            rivers = [tracks.lines[first_node]] * len(nodes)
            flows = compute_flows(base_graph.world, starts, ends, rivers) if barge_costs.has_current else None
            ride_costs = barge_costs.compute_costs(base_graph.split_track_edges(starts, ends), flows)
            costs = (walk_costs + ride_costs).tolist()
            for node, cost, bank, river_point in zip(nodes.tolist(), costs, banks, river_points, strict=True):
                if cost < (landings[node].cost if node in landings else math.inf):
                    landings[node] = Landing(cost, to_point(bank), to_point(river_point))
    return landings
