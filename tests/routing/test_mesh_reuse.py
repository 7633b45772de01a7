"""A mesh that is copied from an earlier version of its map, or that covers a part of the map, gives the same routes."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from planner.editing.brush_values import DangerValue
from planner.editing.regions import fill_region, paint_area, restack_region
from planner.errors import NoRouteError
from planner.model.campaign import Campaign
from planner.model.features import Place
from planner.model.terrain import Terrain
from planner.planning.trip_planner import TripPlanner
from planner.routing import polygon_graph
from planner.routing.cost_model import CostOptions
from planner.routing.linework import Linework
from tests.support.globes import WHOLE_GLOBE, build_globe_map, compute_haversine_miles
from tests.support.maps import add_line, add_shortcut, build_box_map, build_trip
from tests.support.random_maps import add_random_features, generate_polygon_map, sample_land_points

DISC = shapely.Point(140, 150).buffer(9)
WORLD = paint_area(
    add_random_features(generate_polygon_map(300, seed=7), places=20, lines=12, seed=7),
    shapely.box(60, 60, 80, 75),
    Terrain("hills"),
)


def replace_line(world, index, **changes):
    return replace(
        world, lines=(*world.lines[:index], replace(world.lines[index], **changes), *world.lines[index + 1 :])
    )


EDITS = {
    "paint a new terrain": lambda world: paint_area(world, DISC, Terrain("swamp")),
    "paint danger": lambda world: paint_area(world, DISC, DangerValue(4)),
    "erase": lambda world: paint_area(world, DISC, None),
    "erase a narrow gap": lambda world: paint_area(world, shapely.box(120, 150, 160, 150.01), None),
    "fill the first region": lambda world: fill_region(
        world, world.terrain_layer.regions[0].shape.centroid.coords[0], Terrain("peaks")
    ),
    "restack": lambda world: restack_region(world, len(world.terrain_layer.regions) - 1, up=False)[0],
    "add a town": lambda world: replace(world, places=(*world.places, Place("New", (140, 150), "town"))),
    "add a place on a river": lambda world: replace(
        world, places=(*world.places, Place("New", world.lines[2].points[9]))
    ),
    "remove a place": lambda world: replace(world, places=world.places[1:]),
    "remove the first line": lambda world: replace(world, lines=world.lines[1:]),
    "add a road": lambda world: add_line(world, "road", world.lines[2].points[9], (140, 150)),
    "regrade a road": lambda world: replace_line(world, 0, te=2),
    "turn a road into a wall": lambda world: replace_line(world, 0, kind="wall"),
}


@pytest.fixture
def split_edge_counts(monkeypatch):
    """Record the number of edges in each batch that is split."""
    counts, split_edges = [], Linework.split_edges

    def record_batch(linework, starts, ends):
        counts.append(len(starts))
        return split_edges(linework, starts, ends)

    monkeypatch.setattr(Linework, "split_edges", record_batch)
    return counts


@pytest.fixture
def partial_meshes(monkeypatch):
    """Allow partial meshes of small maps."""
    monkeypatch.setattr(polygon_graph, "_MIN_PARTIAL_SEGMENT_COUNT", 0)


def build_cost_matrices(planner, world):
    problem = planner.build_problem(Campaign(world), build_trip(world, (10, 10), (20, 20)))
    return [
        problem.router.get_graph(problem.get_profile(0), CostOptions(metric), ()).graph.forward
        for metric in ("hours", "hazard")
    ]


def plan_hours(planner, world, *points, **fields):
    try:
        return planner.plan_itinerary(Campaign(world), build_trip(world, *points, **fields)).travel_hours
    except NoRouteError:
        return math.inf


def is_meshed_whole(planner, world):
    return planner.get_router(Campaign(world)).base_graph.is_ready


@pytest.mark.parametrize("edit", EDITS)
def test_mesh_after_an_edit_equals_a_new_mesh(edit, split_edge_counts):
    planner, edited_world = TripPlanner(), EDITS[edit](WORLD)
    plan_hours(planner, WORLD, (100, 100), (190, 190))
    split_edge_counts.clear()
    matrices = build_cost_matrices(planner, edited_world)
    assert sum(split_edge_counts) < matrices[0].nnz / 2 / 4
    new_planner = TripPlanner()
    for matrix, expected in zip(matrices, build_cost_matrices(new_planner, edited_world), strict=True):
        np.testing.assert_array_equal(matrix.indices, expected.indices)
        np.testing.assert_allclose(matrix.data, expected.data, rtol=1e-9)
    hours, expected_hours = (plan_hours(each, edited_world, (100, 100), (190, 190)) for each in (planner, new_planner))
    assert hours == pytest.approx(expected_hours, rel=1e-6)


def test_terrains_keep_their_speeds_when_a_gap_is_closed():
    world = build_box_map(("~", 0, 90, 100, 100), ("f", 0, 0, 50, 90), (".", 50.008, 0, 100, 90))
    assert plan_hours(TripPlanner(), world, (10, 20), (90, 20)) == pytest.approx(40 / 1 + 40 / 2, rel=1e-3)


@pytest.mark.usefixtures("partial_meshes")
def test_routes_on_partial_meshes_equal_those_on_the_whole():
    whole_planner, partial_count = TripPlanner(), 0
    whole_planner.prepare_map(Campaign(WORLD))
    points = sample_land_points(WORLD, 300, seed=8)
    for start in [*points[:8], *(place.point for place in WORLD.places[:4])]:
        planner, end = TripPlanner(), sorted(points, key=lambda point: math.dist(start, point))[3]
        expected_hours = plan_hours(whole_planner, WORLD, start, end)
        assert plan_hours(planner, WORLD, start, end) == pytest.approx(expected_hours, rel=1e-3)
        partial_count += not is_meshed_whole(planner, WORLD)
    assert partial_count >= 8


@pytest.mark.usefixtures("partial_meshes")
class TestPartialMesh:
    def test_grows_to_a_distant_road_that_beats_the_direct_route(self):
        world = add_line(build_box_map(("^", 0, 0, 3000, 3000)), "road", (1500, 1500), (1500, 1800), (1560, 1500))
        assert plan_hours(TripPlanner(), world, (1500, 1500), (1560, 1500)) < (300 + math.hypot(300, 60)) / (8 / 3)

    def test_grows_to_the_end_of_a_wall(self):
        world, planner = build_box_map((".", 0, 0, 3000, 3000), ("#", 1499, 1200, 1501, 1900)), TripPlanner()
        expected_hours = (2 * math.hypot(9, 300) + 2) / 2
        assert plan_hours(planner, world, (1490, 1500), (1510, 1500)) == pytest.approx(expected_hours, rel=1e-3)

    def test_allows_for_shortcuts_that_leave_it(self):
        world = build_box_map((".", 0, 0, 3000, 3000))
        world = add_shortcut(world, "ferry", (1501, 1500), (100, 100), minutes=60)
        world = add_shortcut(world, "ferry", (102, 100), (1559, 1500), minutes=60)
        assert plan_hours(TripPlanner(), world, (1500, 1500), (1560, 1500)) == pytest.approx(2 + 4 / 2, rel=1e-3)

    def test_does_not_join_places_outside_it(self):
        world = add_shortcut(build_box_map((".", 0, 0, 3000, 3000)), "ferry", (0, 1500), (3000, 1500), minutes=1)
        planner = TripPlanner()
        assert plan_hours(planner, world, (1400, 1500), (1600, 1500)) == pytest.approx(100, rel=1e-3)
        assert not is_meshed_whole(planner, world)

    def test_serves_the_state_search_for_a_train_that_leaves_the_direct_route(self):
        world = build_box_map((".", 0, 0, 9000, 9000), A=(4500, 4500), B=(4530, 4500))
        world = add_line(world, "rail", "A", (4515, 4560), "B", departures=(600,))
        planner, whole_planner, campaign = TripPlanner(), TripPlanner(), Campaign(world, "wyrlde")
        whole_planner.prepare_map(campaign)
        trip = build_trip(world, "A", "B", by="ground,train")
        itinerary = planner.plan_itinerary(campaign, trip)
        assert itinerary.miles == pytest.approx(2 * math.hypot(15, 60))
        assert itinerary.arrival == pytest.approx(whole_planner.plan_itinerary(campaign, trip).arrival)
        assert not planner.get_router(campaign).base_graph.is_ready

    def test_serves_the_state_search_for_the_safest_route(self):
        world, planner = build_box_map((".", 0, 0, 3000, 3000), ("!", 1495, 1490, 1505, 1510)), TripPlanner()
        expected_hours = (2 * math.hypot(15, 10) + 10) / 2
        hours = plan_hours(planner, world, (1480, 1500), (1520, 1500), goal="safest")
        assert hours == pytest.approx(expected_hours, rel=1e-3)
        assert not is_meshed_whole(planner, world)

    def test_serves_a_drawn_leg(self):
        world, planner = build_box_map((".", 0, 0, 3000, 3000), ("m", 1490, 1400, 1510, 1600)), TripPlanner()
        assert plan_hours(planner, world, (1480, 1500), (1520, 1500), drawn=True) == pytest.approx(20 / 2 + 20 / 0.5)
        assert not is_meshed_whole(planner, world)

    @pytest.mark.parametrize(("start", "end"), [((10, 60), (14, 61)), ((179, 5), (-178, 6)), ((0, 88), (170, 88))])
    def test_holds_the_great_circle(self, start, end):
        world, planner = build_globe_map((".", *WHOLE_GLOBE)), TripPlanner()
        expected_hours = compute_haversine_miles(start, end) / 2
        assert plan_hours(planner, world, start, end) == pytest.approx(expected_hours, rel=1e-3)
        assert not is_meshed_whole(planner, world)
