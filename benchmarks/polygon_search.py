"""A route over polygons, beside the least-cost path on a raster, as GIS tools find it."""

import math
from functools import partial
from itertools import batched, islice

import numpy as np
from skimage.graph import MCP_Geometric

from benchmarks.timing import SEED, format_target, measure_median_ms, measure_ms, print_table
from planner.errors import NoRouteError
from planner.io.opening import ImportOptions, open_campaign
from planner.model.campaign import Campaign
from planner.model.map import Map
from planner.planning.trip_planner import TripPlanner
from planner.routing.cost_model import CostOptions
from tests.routing.optimum import compute_optimal_polygon_hours, get_hours_per_mile
from tests.support.maps import PLANNER, build_trip
from tests.support.random_maps import generate_polygon_map, sample_land_points

RASTER_SIDE_PIXELS = 1000


def print_report(samples_directory):
    rows = (
        [f"{cells:,} polygons", *_measure_row(generate_polygon_map(cells, seed=SEED), 21, checked_count)]
        for cells, checked_count in [(1000, 12), (10_000, 8)]
    )
    headings = ["Map", "Mesh, once (ms)", "Raster (ms)", "Planner (ms)", "Speed: target 2×"]
    headings += ["Raster's worst error", "Planner's: target 0.1%"]
    print_table("Polygon routes (median ms a query)", headings, _append_sample_row(rows, samples_directory))


def _append_sample_row(rows, samples_directory):
    yield from rows
    if samples_directory:
        game_map = open_campaign([samples_directory / "azgaar/mones-full.json"], ImportOptions(1)).map
        yield [
            f"Mones, {len(game_map.terrain_layer.regions):,} cells",
            *_measure_row(Map(game_map.terrain_layer, 1), 21, 8),
        ]


def _measure_row(game_map, trip_count, checked_count):
    campaign, points = Campaign(game_map), sample_land_points(game_map, 400, seed=SEED)
    mesh_ms, _ = measure_ms(lambda: PLANNER.get_router(campaign).base_graph.mesh)
    is_connected = partial(_is_connected, TripPlanner(), campaign)  # a planner of its own leaves the timed one cold
    trips = [*islice(filter(is_connected, batched(points[::-1], 2, strict=False)), trip_count)]
    # The reference takes seconds for each trip on a large map, so only some trips are checked.
    optimal_hours = [compute_optimal_polygon_hours(game_map, *ends) for ends in trips[:checked_count]]

    def compute_planner_hours(start, end):
        problem = PLANNER.build_problem(campaign, build_trip(game_map, start, end))
        [segments] = problem.find_static_routes(CostOptions(), refine=True)[0].legs
        return sum(segment.miles * get_hours_per_mile(segment.surface.terrain) for segment in segments)

    (raster_ms, raster_hours), (planner_ms, planner_hours) = (
        measure_median_ms(_build_raster_search(game_map), trips),
        measure_median_ms(compute_planner_hours, trips),
    )
    raster_error, error = (
        np.abs(np.divide(hours[:checked_count], optimal_hours) - 1).max() for hours in (raster_hours, planner_hours)
    )
    speed = format_target(f"{raster_ms / planner_ms:.1f}×", raster_ms >= 2 * planner_ms)
    return mesh_ms, raster_ms, planner_ms, speed, f"{raster_error:.1%}", format_target(f"{error:.3%}", error <= 0.001)


def _is_connected(planner, campaign, ends):
    try:
        problem = planner.build_problem(campaign, build_trip(campaign.map, *ends))
        return bool(problem.find_static_routes(CostOptions(), refine=False))
    except NoRouteError:
        return False


def _build_raster_search(game_map):
    origin, corner = np.reshape(game_map.terrain_layer.bounds, (2, 2))
    pixel_size = (corner - origin) / RASTER_SIDE_PIXELS
    centres = origin + (np.indices((RASTER_SIDE_PIXELS, RASTER_SIDE_PIXELS)).reshape(2, -1).T + 0.5) * pixel_size
    rates = np.array([*map(get_hours_per_mile, game_map.terrain_layer.terrains), math.inf]) * game_map.scale
    costs = rates[game_map.terrain_layer.sample_terrain(centres)[0]].reshape(RASTER_SIDE_PIXELS, RASTER_SIDE_PIXELS)

    def compute_hours(start, end):
        start, end = (tuple(((point - origin) // pixel_size).astype(int)) for point in (start, end))
        return MCP_Geometric(costs, sampling=tuple(pixel_size)).find_costs([start], [end])[0][end]

    return compute_hours
