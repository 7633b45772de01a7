"""A search that landmarks prune finds the same path as one that they do not."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from planner.errors import NoRouteError
from planner.model.campaign import Campaign
from planner.planning.trip_planner import TripPlanner
from planner.progress import CancelledError, use_progress_callback
from planner.routing import landmarks, shortest_paths
from planner.routing.mesh import build_symmetric_arcs
from planner.routing.shortest_paths import Graph
from tests.support.maps import add_shortcut, build_trip
from tests.support.random_maps import add_random_features, generate_hex_map, sample_land_points

SIDE = 40
NODE_COUNT = SIDE * SIDE


@pytest.fixture(autouse=True)
def searched_node_counts(monkeypatch):
    """Enable landmarks on small graphs, and record the size of each graph that a query searches."""
    monkeypatch.setattr(shortest_paths, "_MIN_LANDMARK_NODES", 0)
    monkeypatch.setattr(landmarks, "_MIN_COMPONENT_NODES", 50)
    node_counts = []

    def record_search(arcs, **options):
        node_counts.append(arcs.shape[0])
        return dijkstra(arcs, **options)

    monkeypatch.setattr(shortest_paths, "dijkstra", record_search)
    return node_counts


def generate_grid_graph(rng, *, blocked_fraction=0.0, link_count=0):
    """Return a square lattice with random costs, some of them infinite, and cheap one-way links."""
    nodes = np.arange(NODE_COUNT).reshape(SIDE, SIDE)
    tails, heads = np.r_[nodes[:-1].flat, nodes[:, :-1].flat], np.r_[nodes[1:].flat, nodes[:, 1:].flat]
    costs = np.where(rng.random(len(tails)) < blocked_fraction, math.inf, rng.uniform(1, 6, len(tails)))
    link_ends = tuple(rng.integers(NODE_COUNT, size=(2, link_count), dtype=np.int32))
    links = csr_array((np.full(link_count, 0.5), link_ends), shape=(NODE_COUNT,) * 2)
    return Graph([build_symmetric_arcs(NODE_COUNT, tails, heads, costs)], links)


@pytest.mark.parametrize(("blocked_fraction", "link_count"), [(0, 0), (0.2, 4), (0.5, 0), (0.52, 10)])
def test_pruned_search_equals_dijkstra(blocked_fraction, link_count):
    rng = np.random.default_rng(link_count)
    graph = generate_grid_graph(rng, blocked_fraction=blocked_fraction, link_count=link_count)
    graph.prepare_searches()
    for first_nodes in rng.integers(NODE_COUNT - 2, size=(60, 2)).tolist():
        start, end = (
            tuple((first_node + offset, rng.uniform(0, 9)) for offset in range(rng.integers(1, 4)))
            for first_node in first_nodes
        )
        distances = dijkstra(graph.forward, indices=[node for node, _ in start])
        expected_cost = min(
            start_cost + row[end_node] + end_cost
            for row, (_, start_cost) in zip(distances, start, strict=True)
            for end_node, end_cost in end
        )
        nodes, cost = graph.find_path(start, end) or ([], math.inf)
        assert cost == pytest.approx(expected_cost, rel=1e-12)
        if nodes:
            arc_costs = [graph.forward[tail, head] for tail, head in pairwise(nodes)]
            assert dict(start)[nodes[0]] + sum(arc_costs) + dict(end)[nodes[-1]] == pytest.approx(expected_cost)


def test_distance_field_is_exact_after_a_pruned_search(searched_node_counts):
    graph = generate_grid_graph(np.random.default_rng(0))
    graph.prepare_searches()
    graph.find_path(((5, 0),), ((300, 0),))
    assert max(searched_node_counts) < NODE_COUNT / 4
    assert graph.get_distance_field(((300, 0),), outward=False) == pytest.approx(dijkstra(graph.forward, indices=300))


@pytest.mark.parametrize("is_start_dragged", [False, True])
def test_dragging_an_end_stops_searching(searched_node_counts, is_start_dragged):
    graph = generate_grid_graph(np.random.default_rng(0))
    graph.prepare_searches()
    for dragged_node in range(300, 320):
        if dragged_node == 303:
            searched_node_counts.clear()
        ends = ((5, 0),), ((dragged_node, 0),)
        assert graph.find_path(*(ends[::-1] if is_start_dragged else ends))
    assert not searched_node_counts


def test_cancelled_preparation_is_resumed():
    graph, fractions = generate_grid_graph(np.random.default_rng(0)), []

    def cancel_halfway(fraction):
        if fraction >= 0.5:
            raise CancelledError

    with pytest.raises(CancelledError), use_progress_callback(cancel_halfway):
        graph.prepare_searches()
    assert graph.find_path(((5, 0),), ((900, 0),))[1] == pytest.approx(dijkstra(graph.forward, indices=5)[900])
    with use_progress_callback(fractions.append):
        graph.prepare_searches()
    assert fractions[0] == 0.5


@pytest.mark.parametrize("transports", ["ground", "ground,ship"])
def test_plans_are_the_same_with_landmarks(searched_node_counts, transports):
    world = add_random_features(generate_hex_map(2500, seed=4, clump=2), places=12, lines=9, seed=4)
    world = replace(world, places=tuple(replace(place, port=True) for place in world.places))
    campaign = Campaign(add_shortcut(world, "ferry", "Place 0", "Place 1", minutes=60, one_way=True))
    points = sample_land_points(world, 20, seed=5)
    trips = [build_trip(world, *ends, by=transports) for ends in zip(points[::2], points[1::2], strict=True)]

    def plan_path(planner, trip):
        try:
            return planner.plan_itinerary(campaign, trip, refine=transports == "ground").route.path.tolist()
        except NoRouteError:
            return None

    planner, prepared_planner = TripPlanner(), TripPlanner()
    expected_paths = [plan_path(planner, trip) for trip in trips]
    assert min(searched_node_counts) >= 2500
    plan_path(prepared_planner, trips[0])
    prepared_planner.get_router(campaign).prepare_searches()
    assert [plan_path(prepared_planner, trip) for trip in trips] == expected_paths
    assert min(searched_node_counts) < 2500
