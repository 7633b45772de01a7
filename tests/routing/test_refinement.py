"""Path refinement on polygon maps: it never enters impassable terrain and never increases the cost."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from planner.errors import NoRouteError
from planner.model.campaign import Campaign
from planner.model.features import Place
from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import PolygonTerrainLayer, Region
from tests.routing.optimum import compute_optimal_polygon_hours
from tests.support.maps import PLANNER, add_line, build_box_map, plan_itinerary
from tests.support.random_maps import generate_polygon_map

MAP_SIZE = 1000


def generate_ragged_island(rng):
    """Return a star-shaped polygon with narrow capes and inlets, rounded to 2 decimals as map exporters do."""
    angles = np.sort(rng.uniform(0, 2 * np.pi, 150))
    radii = 250 + 90 * np.sin(3 * angles + rng.uniform(0, 6)) + rng.uniform(-45, 45, len(angles))
    ring = MAP_SIZE / 2 + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return shapely.make_valid(shapely.Polygon(ring.round(2)), method="structure")


def build_regions(area, biome):
    return [
        Region(tuple(part.exterior.coords), Terrain(biome), tuple(tuple(hole.coords) for hole in part.interiors))
        for part in shapely.get_parts(area)
    ]


@pytest.mark.parametrize("obstacle", ["terrain", "off-map"])
@pytest.mark.parametrize("transport", ["ship", "ground"])
@pytest.mark.parametrize("seed", range(3))
def test_route_stays_in_passable_terrain_on_ragged_coast(seed, transport, obstacle):
    rng = np.random.default_rng(seed)
    island = generate_ragged_island(rng)
    sea = shapely.box(0, 0, MAP_SIZE, MAP_SIZE).difference(island)
    areas = [(sea, "ocean"), (island, "plains")]
    (passable, biome), impassable = areas if transport == "ship" else areas[::-1]
    regions = build_regions(passable, biome) + (build_regions(*impassable) if obstacle == "terrain" else [])
    world = Map(PolygonTerrainLayer(tuple(regions)), 0.2)
    # Inlets narrower than 1e-4 of the map count as drawing errors where they are off the map.
    allowed = passable.buffer(0.06, join_style="mitre").buffer(-0.06, join_style="mitre")
    allowed = (allowed if obstacle == "off-map" else passable).buffer(2e-3 if obstacle == "off-map" else 1e-5)
    coast = passable.buffer(-1).intersection(island.boundary.buffer(3))
    points = shapely.get_coordinates(shapely.point_on_surface(shapely.get_parts(coast)))
    points = np.vstack([points, shapely.get_coordinates(coast)])
    for start, end in rng.choice(points, (4, 2)).tolist():
        ports = Place("A", tuple(start), port=True), Place("B", tuple(end), port=True)
        itinerary = plan_itinerary(replace(world, places=ports), "A", "B", by=transport)
        assert allowed.covers(shapely.LineString(itinerary.route.path))


@pytest.mark.parametrize("end", [(90, 50), (90, 5), (50.004, 80)])
def test_narrow_gap_between_regions_is_passable_in_both_directions(end):
    world = build_box_map((".", 0, 0, 50, 100), (".", 50.008, 0, 100, 100))
    expected_hours = np.hypot(end[0] - 10, end[1] - 50) / 2
    assert plan_itinerary(world, (10, 50), end).travel_hours == pytest.approx(expected_hours, rel=1e-4)
    assert plan_itinerary(world, end, (10, 50)).travel_hours == pytest.approx(expected_hours, rel=1e-4)


def test_wide_gap_between_regions_is_impassable():
    with pytest.raises(NoRouteError):
        plan_itinerary(build_box_map((".", 0, 0, 50, 100), (".", 50.1, 0, 100, 100)), (10, 50), (90, 50))


@pytest.mark.parametrize("distance", [0.2, 3])
def test_long_road_is_joined_between_nodes_next_to_another_road(distance):
    world = add_line(build_box_map(("^", 0, 0, 2000, 2000)), "road", (900, 1000), (1100, 1000))
    world = add_line(world, "road", (900, 1000), (1100, 1019))
    road_rate, peaks_rate = 3 / 8, 50 / 8
    expected_hours = 41 * road_rate + 2 * distance * np.sqrt(peaks_rate**2 - road_rate**2)
    itinerary = plan_itinerary(world, (1007, 1000 - distance), (1048, 1000 - distance))
    assert itinerary.travel_hours == pytest.approx(expected_hours, rel=1e-3)


def test_landings_near_anchor_include_best_angle_of_approach():
    world = add_line(build_box_map((".", 0, 0, 5000, 5000)), "river", (0, 2500), (5000, 2500), navigable=True)
    base_graph = PLANNER.get_router(Campaign(world)).base_graph
    landings = base_graph.find_landings_near((1234, 2503), world.lines[0].shape)
    # Walk at 2 mph to a landing, then ride at 4 mph to x = 1300.
    hours = np.hypot(*(landings - (1234, 2503)).T) / 2 + np.abs(1300 - landings[:, 0]) / 4
    assert hours.min() == pytest.approx(66 / 4 + 3 * np.sqrt(1 / 4 - 1 / 16), rel=1e-3)
    assert (landings[:, 1] > 2500).all()


def test_berth_is_found_on_a_shore_with_a_vanishingly_short_segment():
    sea = Region(((0, 0), (1e-300, 0), (10, 0), (10, 30), (1e-300, 30), (0, 30)), Terrain("ocean"))
    world = Map(PolygonTerrainLayer((*build_box_map((".", 0, 0, 30, 30)).terrain_layer.regions, sea)), 1)
    assert PLANNER.get_router(Campaign(world)).base_graph.find_berths((12, 29)).tolist() == [[10, 29]]


def test_short_route_from_slow_terrain_among_small_cells_is_optimal():
    layer, start, end = generate_polygon_map(10_000, seed=2718).terrain_layer, (237.42, 294.05), (217.69, 292.49)
    nearby = PolygonTerrainLayer(tuple(layer.regions[i] for i in layer.index.query(shapely.box(205, 275, 250, 300))))
    expected_hours = compute_optimal_polygon_hours(Map(nearby, 3), start, end)
    assert plan_itinerary(Map(layer, 3), start, end).travel_hours == pytest.approx(expected_hours, rel=1e-3)
