"""The fastest hex route is exactly that of plain Dijkstra; rivers, walls and roads follow the rulings."""

import random
from dataclasses import replace
from typing import get_args

import networkx as nx
import numpy as np
import pytest
import shapely

from planner.errors import NoRouteError
from planner.model.campaign import Campaign
from planner.model.features import LineFeature, PlaceKind
from planner.model.hexgrid import HexGrid, Layout
from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer
from planner.planning.trip_planner import TripPlanner
from planner.routing.hex_graph import HexBaseGraph
from tests.routing.optimum import build_hex_graph, get_neighbours
from tests.support.maps import add_line, build_hex_map, build_trip, plan_itinerary, plan_trip
from tests.support.random_maps import generate_hex_map


def generate_random_map(layout, seed):
    """A map with roads that wander hex by hex, and its graph."""
    rng = random.Random(seed)
    world = generate_hex_map(rng.randint(8, 20) ** 2, seed=seed, layout=layout, clump=rng.choice([0.1, 1, 2]))
    grid = replace(world.grid, first_column=rng.randint(0, 3), first_row=rng.randint(0, 3))
    world = replace(world, terrain_layer=replace(world.terrain_layer, grid=grid))
    roads = []
    for _ in range(4):
        hexes = [grid.get_hex(rng.randrange(grid.size))]
        for _ in range(25):
            hexes.append(rng.choice([h for h in get_neighbours(layout, *hexes[-1]) if grid.get_cells(*h) >= 0]))
        roads.append((rng.choice([5, 4, 2]), hexes))
    lines = tuple(LineFeature("road", tuple(get_centre(world, h) for h in hexes), te=te) for te, hexes in roads)
    return replace(world, lines=lines), build_hex_graph(world, roads)


def get_centre(world, coordinates):
    return world.grid.get_centre(int(world.grid.get_cells(*coordinates)))


@pytest.mark.parametrize("layout", get_args(Layout))
@pytest.mark.parametrize("seed", range(4))
def test_fastest_route_equals_dijkstra(layout, seed):
    world, graph = generate_random_map(layout, seed)
    rng = random.Random(seed)
    start, end = rng.sample(sorted(graph), 2)
    for _ in range(12):
        # One end moves at a time, as when it is dragged, so that what the router keeps is tried too.
        start, end = rng.choice([(start, rng.choice(sorted(graph))), (rng.choice(sorted(graph)), end)])
        trip = build_trip(world, get_centre(world, start), get_centre(world, end))
        if not nx.has_path(graph, start, end):
            with pytest.raises(NoRouteError):
                plan_trip(Campaign(world), trip)
            continue
        for refine in (False, True):
            itinerary = plan_trip(Campaign(world), trip, refine=refine).itinerary
            assert itinerary.travel_hours == pytest.approx(nx.dijkstra_path_length(graph, start, end), abs=1e-6)


def test_tie_is_broken_by_length():
    # Two steps through forest take as long as three over plains.
    world = build_hex_map("""
        A f B
         . . _
    """)
    itinerary = plan_itinerary(world, "A", "B")
    assert (itinerary.travel_hours, itinerary.miles) == pytest.approx((9, 12))


def test_reversed_trip_has_the_reversed_path():
    world = build_hex_map("A . . . .\n . . . . .\n . . . . .\n . . . . B")
    assert plan_itinerary(world, "A", "B").hexes == plan_itinerary(world, "B", "A").hexes[::-1]


def test_trip_with_equal_ends_has_zero_duration():
    itinerary = plan_itinerary(build_hex_map("A . B"), "A", "A")
    assert (itinerary.miles, itinerary.hexes) == (0, ["0101"])


def test_road_speed_applies_only_to_edges_on_the_road():
    world = add_line(build_hex_map("f f f\n f f f\n f f f"), "road", "0102", "0302")
    assert plan_itinerary(world, "0102", "0302").travel_hours == pytest.approx(12 / (8 / 3))
    assert plan_itinerary(world, "0201", "0203").travel_hours == pytest.approx(12)


def test_road_is_never_slower_than_its_terrain():
    world = add_line(build_hex_map("A . B"), "road", "A", "B", te=1)
    assert plan_itinerary(world, "A", "B").travel_hours == pytest.approx(6)


def test_road_over_water_is_passable():
    world = add_line(build_hex_map("A ~ ~ B"), "road", "A", "B")
    assert plan_itinerary(world, "A", "B").travel_hours == pytest.approx(18 / (8 / 3))


def test_road_through_no_go_hex_is_impassable():
    world = add_line(build_hex_map("A # B\n . . _"), "road", "A", "B")
    assert plan_itinerary(world, "A", "B").hexes == ["0101", "0102", "0202", "0301"]


def test_off_map_part_of_road_adds_no_edge():
    world = add_line(build_hex_map("A m B\n m m m\n m m m"), "road", "A", (1, -3), (3, -3), "B")
    assert plan_itinerary(world, "A", "B").travel_hours == pytest.approx(3 + 12)


def test_drawn_leg_keeps_its_path_and_uses_the_same_rates():
    world = build_hex_map("A m m B\n . . . _")
    assert plan_itinerary(world, "A", "B").travel_hours == pytest.approx(12)
    drawn = plan_itinerary(world, "A", "B", drawn=True)
    assert (drawn.hexes, drawn.travel_hours) == (["0101", "0201", "0301", "0401"], pytest.approx(3 + 24))


def test_drawn_leg_follows_its_shape_points():
    world = build_hex_map("A . . B\n f f f _")
    start, end = build_trip(world, "A", "B", drawn=True).waypoints
    end = replace(end, shape_points=(world.resolve_point("0102"), world.resolve_point("0302")))
    assert plan_itinerary(world, start, end).hexes == ["0101", "0102", "0202", "0302", "0401"]


def test_drawn_leg_off_the_map_is_rejected():
    world = build_hex_map("A . . B")
    start, end = build_trip(world, "A", "B", drawn=True).waypoints
    with pytest.raises(NoRouteError, match=r"at the edge, the map ends there\. A straight line cannot pass"):
        plan_itinerary(world, start, replace(end, shape_points=((2.5, -4.0),)))


def test_safest_route_avoids_danger():
    world = build_hex_map("A ! B\n . . _")
    assert plan_itinerary(world, "A", "B").hexes == ["0101", "0201", "0301"]
    assert plan_itinerary(world, "A", "B", goal="safest").hexes == ["0101", "0102", "0202", "0301"]


def test_sparse_grid_has_nodes_only_for_hexes_with_terrain():
    grid, tiles = HexGrid("even-r", 1999, 1999), np.full((1999, 1999), NO_TERRAIN, dtype=np.int16)
    tiles[0, 0] = tiles[-1, -4:] = 0
    world = Map(HexTerrainLayer(grid, (Terrain("plains"),), tiles, np.ones(tiles.shape)), 6)
    start, end = grid.get_centre(grid.size - 4), grid.get_centre(grid.size - 1)
    world = add_line(world, "river", (start[0] + 1, start[1] - 3), (start[0] + 1, start[1] + 3))
    assert len(HexBaseGraph(world, world.terrain_layer, dict.fromkeys(get_args(PlaceKind), 0)).mesh.points) == 6
    assert plan_itinerary(world, start, end).travel_hours == pytest.approx(9.5)
    with pytest.raises(NoRouteError):
        plan_itinerary(world, start, grid.get_centre(0))


@pytest.mark.parametrize("end", ["3016", "2230", "3005"])
def test_route_on_uniform_terrain_stays_within_one_hex_of_straight_line(end):
    world = build_hex_map("\n".join([". " * 30] * 30))
    path = plan_itinerary(world, "0101", end).route.path
    line = shapely.LineString([path[0], path[-1]])
    assert shapely.distance(shapely.points(path), line).max() < 1


def test_choice_among_equal_paths_does_not_depend_on_earlier_searches():
    world = build_hex_map("\n".join(["." * 30] * 30))
    trip, warm_planner = build_trip(world, "0303", "2518"), TripPlanner()
    for start in ("0903", "0309", "0505"):
        warm_planner.plan_itinerary(Campaign(world), build_trip(world, start, "2518"), refine=False)
    itineraries = [planner.plan_itinerary(Campaign(world), trip) for planner in (TripPlanner(), warm_planner)]
    assert itineraries[0].hexes == itineraries[1].hexes
