"""The first route on a world like those that GIS tools export, and the plan after a polygon map is painted.

If BASELINE_CHECKOUT names a checkout of release 1.0.0, its first routes are measured too.
"""

import json
import math
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter

from benchmarks.timing import (
    BASELINE_CHECKOUT,
    PLANNER_COMMAND,
    SEED,
    format_target,
    measure_ms,
    measure_process,
    print_table,
)
from planner.editing.regions import paint_area
from planner.errors import NoRouteError
from planner.io.opening import ImportOptions, open_campaign
from planner.model.campaign import Campaign
from planner.model.terrain import Terrain
from planner.planning.trip_planner import TripPlanner
from tests.support.maps import build_trip
from tests.support.random_maps import BIOMES, generate_polygon_map, generate_random_walk, sample_land_points

MILES_PER_DEGREE = 69
PAINT_COUNT = 3
WORLD_BOUNDS = (-160, -55, 160, 65)

_VERTEX_SPACING_DEGREES = 0.1
_WARP_WAVELENGTHS_DEGREES = (6, 3, 1.5, 0.8, 0.45)
_DECIMALS = 5


def print_report(samples_directory):
    with TemporaryDirectory() as directory:
        path = Path(directory) / "world.geojson"
        path.write_text(generate_gis_world(seed=SEED), "utf-8")
        gis_campaign = open_campaign([path], ImportOptions(MILES_PER_DEGREE))
        headings = ["Straight distance", "CPU s", "Peak MB", "1.0.0, CPU s", "1.0.0, peak MB", "Target: 4×, half"]
        rows = (_measure_first_route(path, gis_campaign.map, miles) for miles in (66, 1000))
        print_table("First route on 4,500 detailed polygons (whole process)", headings, rows)
    campaigns = {"10,000 polygons": Campaign(generate_polygon_map(10_000, seed=SEED)), "The GIS world": gis_campaign}
    if samples_directory:
        campaigns["Koberzar"] = open_campaign([samples_directory / "azgaar/koberzar.map"], ImportOptions())
    headings = ["Map", "Trip, in map widths", "Whole mesh", "First plan", "Whole mesh after painting"]
    headings += ["Plan after painting", "Mesh: target 5×", "Plan: target 5×"]
    rows = (
        [name, fraction, *_measure_painting(campaign, fraction)]
        for name, campaign in campaigns.items()
        for fraction in (0.05, 0.3)
    )
    print_table("Painting an area on the route (ms)", headings, rows)


def _measure_first_route(path, world, miles):
    start, end = min(
        combinations(world.places, 2), key=lambda ends: abs(world.measure_miles(ends[0].point, ends[1].point) - miles)
    )
    arguments = "route", path, "--scale", MILES_PER_DEGREE, "--from", start.name, "--to", end.name, "--format", "json"
    result = measure_process(*PLANNER_COMMAND, *arguments)
    row = [f"{world.measure_miles(start.point, end.point):,.0f} miles", result.cpu_seconds, result.megabytes]
    if not BASELINE_CHECKOUT:
        return [*row, "not run", "not run", ""]
    baseline = measure_process(*PLANNER_COMMAND, *arguments, directory=BASELINE_CHECKOUT)
    hours, baseline_hours = (json.loads(run.output)["travel_hours"] for run in (result, baseline))
    assert hours <= baseline_hours * 1.001, "release 1.0.0 has a faster route"
    speedup, memory_ratio = baseline.cpu_seconds / result.cpu_seconds, result.megabytes / baseline.megabytes
    verdict = format_target(f"{speedup:.1f}×, {memory_ratio:.2f}", speedup >= 4 and memory_ratio <= 0.5)
    return [*row, baseline.cpu_seconds, baseline.megabytes, verdict]


def _measure_painting(campaign, width_fraction):
    """Time a new planner. Then, after alternate edits, time the whole mesh, or a plan with the meshing it needs."""
    world, planner = campaign.map, TripPlanner()
    width = world.terrain_layer.bounds[2] - world.terrain_layer.bounds[0]
    trip = next(_generate_feasible_trips(campaign, width * width_fraction))
    mesh_ms, _ = measure_ms(planner.prepare_map, campaign)
    plan_ms, itinerary = measure_ms(planner.plan_itinerary, campaign, trip)
    route, remesh_durations, replan_durations = shapely.LineString(itinerary.route.path), [], []
    for index, fraction in enumerate(np.linspace(0.1, 0.9, 2 * PAINT_COUNT)):
        disc = route.interpolate(fraction, normalized=True).buffer(width / 100)
        campaign = replace(campaign, map=paint_area(campaign.map, disc, Terrain("swamp")))
        if index % 2:
            replan_durations.append(measure_ms(planner.plan_itinerary, campaign, trip)[0])
            planner.prepare_map(campaign)
        else:
            remesh_durations.append(measure_ms(planner.prepare_map, campaign)[0])
            planner.plan_itinerary(campaign, trip)
    remesh_ms, replan_ms = np.median(remesh_durations), np.median(replan_durations)
    speedups = mesh_ms / remesh_ms, (mesh_ms + plan_ms) / replan_ms
    return mesh_ms, plan_ms, remesh_ms, replan_ms, *(format_target(f"{ratio:.1f}×", ratio >= 5) for ratio in speedups)


def _generate_feasible_trips(campaign, distance):
    """Yield trips on foot whose ends are about `distance` map units apart."""
    points, planner = sample_land_points(campaign.map, 200, seed=SEED), TripPlanner()
    for start in points:
        trip = build_trip(campaign.map, start, min(points, key=lambda end: abs(math.dist(start, end) - distance)))
        with suppress(NoRouteError):
            planner.plan_itinerary(campaign, trip, refine=False)
            yield trip


def generate_gis_world(polygon_count=4500, *, river_count=400, town_count=300, seed=1):
    """Return the text of a GeoJSON file. Each polygon has about 120 vertices, and each river 150."""
    rng = np.random.default_rng(seed)
    origin, corner = np.reshape(WORLD_BOUNDS, (2, 2))
    sites, frame = rng.uniform(origin, corner, (polygon_count, 2)), shapely.box(*WORLD_BOUNDS)
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(sites), extend_to=frame, ordered=True))
    cells = shapely.segmentize(shapely.set_precision(shapely.intersection(cells, frame), 1e-3), _VERTEX_SPACING_DEGREES)
    heights = gaussian_filter(rng.normal(size=corner - origin), 8)[*(sites - origin).astype(int).T]
    is_land = heights > np.quantile(heights, 0.25)
    biomes = np.where(is_land, rng.choice(BIOMES[1:], polygon_count), BIOMES[0])
    sources = rng.choice(sites[is_land], river_count, replace=False)
    rivers = [shapely.LineString(generate_random_walk(rng, source, 50, 0.15)).segmentize(0.06) for source in sources]
    towns = shapely.points(rng.choice(sites[is_land], town_count, replace=False) + 0.05)
    shapes = shapely.transform([*cells, *rivers, *towns], lambda points: _warp_points(rng, points))
    properties = [
        *({"terrain": biome} for biome in biomes.tolist()),
        *({"type": "river", "name": f"River {index}"} for index in range(river_count)),
        *({"type": "town", "name": f"Town {index}"} for index in range(town_count)),
    ]
    features = [
        {"type": "Feature", "properties": values, "geometry": shapely.geometry.mapping(shape)}
        for values, shape in zip(properties, shapes, strict=True)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def _warp_points(rng, points):
    """Apply sinusoidal shears at several scales. Each is one-to-one, so neighbours keep their common borders."""
    points = points.round(9)
    for wavelength in np.repeat(_WARP_WAVELENGTHS_DEGREES, 3):
        angle, phase = rng.uniform(0, 2 * np.pi, 2)
        wave = np.sin(points @ [np.cos(angle), np.sin(angle)] * (2 * np.pi / wavelength) + phase)
        points = points + np.outer(wave * wavelength / 20, [-np.sin(angle), np.cos(angle)])
    return points.round(_DECIMALS)
