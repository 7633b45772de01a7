"""One query on a hex map, beside other libraries on the same graph. Every graph is built beforehand."""

import math
from contextlib import suppress
from itertools import batched

import igraph
import networkx as nx
import numpy as np
import rustworkx
from scipy.sparse import triu
from scipy.sparse.csgraph import dijkstra

from benchmarks.timing import SEED, format_target, measure_median_ms, measure_ms, print_table
from planner.errors import NoRouteError
from planner.io.opening import ImportOptions, open_campaign
from planner.model.campaign import Campaign
from planner.model.trip import Trip
from planner.planning.trip_planner import TripPlanner
from planner.routing.cost_model import CostModel, CostOptions, TravelProfile
from planner.routing.shortest_paths import Graph
from planner.simulation.paces import get_trip_model
from tests.support.maps import PLANNER, build_trip
from tests.support.random_maps import generate_hex_map, sample_land_points

MAX_NETWORKX_NODES = 200_000  # past this its graph alone takes gigabytes
ROUTE_COUNT = 11


def print_report(samples_directory):
    maps = {f"{count:,} hexes": generate_hex_map(count, seed=SEED) for count in (10_000, 100_000, 1_000_000)}
    if samples_directory:
        maps["The Kraal"] = open_campaign([samples_directory / "hexkey/kraal.csv"], ImportOptions(6, "even-q")).map
    headings = ["Map", "scipy", "rustworkx", "igraph", "networkx", "Planner, an end dragged", "Planner, two new points"]
    headings += ["Landmarks, once", "Dragged: target 5×", "New: target 4×"]
    print_table(
        "Hex search (median ms a query)", headings, ([name, *_measure_row(game_map)] for name, game_map in maps.items())
    )
    headings = ["Map", "Without landmarks", "With landmarks", "Preparation, once"]
    rows = ([name, *_measure_routes(game_map)] for name, game_map in [*maps.items()][1:3])
    print_table("A plan's refined static route between two new points (median ms)", headings, rows)


def _measure_routes(game_map):
    campaign, planner = Campaign(game_map), TripPlanner()
    points = sample_land_points(game_map, 2 * ROUTE_COUNT, seed=SEED + 1)
    trips = [(build_trip(game_map, *ends),) for ends in batched(points, 2, strict=True)]

    def find_route(trip):
        with suppress(NoRouteError):
            return planner.build_problem(campaign, trip).find_static_routes(CostOptions(), refine=True)[0].legs

    plain_ms, expected_routes = measure_median_ms(find_route, trips)
    planner = TripPlanner()
    find_route(build_trip(game_map, *sample_land_points(game_map, 2, seed=SEED)))
    preparation_ms, _ = measure_ms(planner.get_router(campaign).prepare_searches)
    pruned_ms, routes = measure_median_ms(find_route, trips)
    assert routes == expected_routes, "landmarks changed a route"
    return plain_ms, pruned_ms, preparation_ms


def _measure_row(game_map):
    campaign = Campaign(game_map)
    base_graph, travel_model = PLANNER.get_router(campaign).base_graph, get_trip_model(campaign, Trip())
    arcs = base_graph.mesh.build_arcs(
        CostModel(base_graph, TravelProfile(travel_model, "normal", 8), travel_model.modes[0], CostOptions())
    )
    node_count = arcs.shape[0]
    cells = game_map.grid.find_cells(sample_land_points(game_map, 200, seed=SEED))
    reached = max((np.isfinite(dijkstra(arcs, indices=cell)[cells]) for cell in cells[:3]), key=np.sum)
    cells = list(dict.fromkeys(cells[reached].tolist()))
    pairs = list(zip(cells[::2], cells[1::2], strict=False))[: 30 if node_count < 500_000 else 9]

    graph = Graph([arcs])

    def find_planner_path(start, end):
        return graph.find_path(((start, 0),), ((end, 0),))[0]

    def sum_weights(paths):
        return [arcs[np.array(path[:-1]), np.array(path[1:])].sum() for path in paths]

    landmark_ms, _ = measure_ms(graph.prepare_searches)
    new_pair_ms, paths = measure_median_ms(find_planner_path, pairs)
    optimal_weights, drag_ms = sum_weights(paths), []
    for start, end in pairs:
        graph.get_distance_field(((start, 0),), outward=True)  # as the start of a drag does
        drag_ms.append(measure_median_ms(find_planner_path, [(start, end)])[0])
    peer_ms = []
    for peer in (_build_scipy_search, _build_rustworkx_search, _build_igraph_search, _build_networkx_search)[
        : 4 if node_count <= MAX_NETWORKX_NODES else 3
    ]:
        milliseconds, paths = measure_median_ms(peer(_get_passable_edges(arcs)), pairs)
        assert np.allclose(sum_weights(paths), optimal_weights, rtol=1e-9), f"{peer.__name__} disagrees"
        peer_ms.append(milliseconds)
    speedups = [(min(peer_ms) / np.median(drag_ms), 5), (min(peer_ms) / new_pair_ms, 4)]
    target_cells = [
        format_target(f"{speedup:.1f}×", speedup >= target) if node_count >= 99_000 else f"{speedup:.1f}×"
        for speedup, target in speedups
    ]
    return [*peer_ms, *["not run"] * (4 - len(peer_ms)), np.median(drag_ms), new_pair_ms, landmark_ms, *target_cells]


def _get_passable_edges(arcs):
    edges = triu(arcs, format="coo")
    edges.data[edges.data == math.inf] = 0
    edges.eliminate_zeros()
    return edges


def _build_scipy_search(edges):
    arcs = (edges + edges.T).tocsr()

    def find_path(start, end):
        _, parents = dijkstra(arcs, indices=start, return_predecessors=True)
        nodes = [end]
        while nodes[-1] != start:
            nodes.append(parents.item(nodes[-1]))
        return nodes

    return find_path


def _build_rustworkx_search(edges):
    graph = rustworkx.PyGraph()
    graph.add_nodes_from(range(edges.shape[0]))
    graph.add_edges_from(_list_weighted_edges(edges))
    return lambda start, end: list(rustworkx.dijkstra_shortest_paths(graph, start, end, weight_fn=float)[end])


def _build_igraph_search(edges):
    graph = igraph.Graph(edges.shape[0], np.column_stack(edges.coords), edge_attrs={"weight": edges.data.tolist()})
    return lambda start, end: graph.get_shortest_path(start, end, weights="weight")


def _build_networkx_search(edges):
    graph = nx.Graph()
    graph.add_weighted_edges_from(_list_weighted_edges(edges))
    return lambda start, end: nx.bidirectional_dijkstra(graph, start, end)[1]


def _list_weighted_edges(edges):
    return list(zip(edges.row.tolist(), edges.col.tolist(), edges.data.tolist(), strict=True))
