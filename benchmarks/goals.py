"""Thorough plans and what-ifs, in CPU time: on the samples, and on large hex maps."""

import gc
import time
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from statistics import median

from benchmarks.timing import SEED, print_table
from planner.analysis.alternatives import find_alternatives
from planner.analysis.deadlines import analyze_deadline
from planner.analysis.isochrones import compute_isochrones
from planner.analysis.paces import compare_paces
from planner.analysis.pursuit import Pursuers, simulate_pursuit
from planner.analysis.time_matrix import compute_time_matrix, list_major_places
from planner.bundled import SAMPLES_DIRECTORY
from planner.errors import NoRouteError
from planner.io.campaign_file import load_campaign
from planner.model.campaign import Campaign
from planner.planning.trip_planner import TripPlanner
from tests.support.map_files import add_proportional_features
from tests.support.maps import build_trip
from tests.support.random_maps import generate_hex_map, sample_land_points

HEX_COUNTS = 10_000, 100_000
TRIP_COUNT = 8


def print_report(samples_directory):
    samples = load_samples()
    for campaign in samples.values():  # warm-up, so that imports are not timed
        TripPlanner().plan_trip(campaign, campaign.trips[-1])
    print_table(
        "Thorough plans on the samples, both goals, with empty caches",
        ["Map", "Trip", "CPU ms"],
        (
            (name, trip.name or "First trip", measure_cpu_ms(TripPlanner().plan_trip, campaign, trip)[0])
            for name, campaign in samples.items()
            for trip in campaign.trips
        ),
    )
    print_table(
        "Thorough plans between random points",
        ["Map", "Goal", "Median days", "Median CPU ms", "Worst CPU ms", "Proved optimal"],
        (measure_goal(hex_count, goal) for hex_count in HEX_COUNTS for goal in ("fastest", "safest")),
    )
    campaigns = samples | {
        "Sennet, with train and ship": replace(samples["Sennet"], trips=samples["Sennet"].trips[1:]),
        **{f"{hex_count:,} hexes": build_campaign_with_trip(hex_count) for hex_count in HEX_COUNTS},
    }
    columns = [
        {name: measure_cpu_ms(prepare())[0] for name, prepare in list_analyses(campaign)}
        for campaign in campaigns.values()
    ]
    rows = ((name, *(column[name] for column in columns)) for name in columns[0])
    print_table("What-ifs (CPU ms)", ["Question", *campaigns], rows)


def measure_cpu_ms(function, *arguments):
    """Return the CPU time of the call in milliseconds, and its result."""
    gc.collect()  # so that an earlier row's garbage is not charged to this one
    start = time.process_time()
    result = function(*arguments)
    return 1000 * (time.process_time() - start), result


def load_samples():
    paths = sorted(SAMPLES_DIRECTORY.glob("*.overland"))
    return {path.stem.split("-")[0].title(): load_campaign(path) for path in paths}


@cache
def generate_map(hex_count):
    return add_proportional_features(generate_hex_map(hex_count, seed=SEED), hex_count)


def measure_goal(hex_count, goal):
    world, planner, results = generate_map(hex_count), TripPlanner(), []
    campaign, points = Campaign(world), sample_land_points(world, 200, seed=SEED)
    while len(results) < TRIP_COUNT:
        trip = build_trip(world, points.pop(), points.pop(), goal=goal)
        with suppress(NoRouteError):
            results.append(measure_cpu_ms(planner.plan_itinerary, campaign, trip))
    durations_ms, itineraries = zip(*results, strict=True)
    days = median(itinerary.elapsed / 24 for itinerary in itineraries)
    proved = f"{sum(itinerary.is_optimal for itinerary in itineraries)} of {TRIP_COUNT}"
    return f"{hex_count:,} hexes", goal, days, median(durations_ms), max(durations_ms), proved


def build_campaign_with_trip(hex_count):
    """Use the first two connected places that are a quarter to a half of the map's width apart."""
    world, planner = generate_map(hex_count), TripPlanner()
    width, start = world.terrain_layer.bounds[2] - world.terrain_layer.bounds[0], world.places[0].point
    for place in world.places:
        if width / 4 < world.measure_miles(start, place.point) / world.scale < width / 2:
            campaign = Campaign(world, trips=(build_trip(world, start, place.point),))
            with suppress(NoRouteError):
                planner.plan_itinerary(campaign, campaign.trips[0], refine=False)
                return campaign
    raise LookupError(f"no two places are connected on the map of {hex_count} hexes")


def list_analyses(campaign):
    """Yield each analysis by name, with a function that prepares it.

    Each has its own planner, which has planned the trip, as the window's has, and nothing else.
    """
    trip = campaign.trips[0]
    start, elapsed = trip.waypoints[0].point, TripPlanner().plan_itinerary(campaign, trip).elapsed
    pursuers = Pursuers(campaign.get_party(trip), start, trip.departure + 24, "best", strategy="intercept")
    for name, analyze, *arguments in (
        ("Options", find_alternatives),
        ("Best pace, beside the others", compare_paces),
        ("A tight deadline", analyze_deadline, trip.departure + 0.7 * elapsed),
        ("Reach, 10 days", compute_isochrones, start, 10),
        ("Pursuit at the best pace", simulate_pursuit, pursuers),
        ("Times between five places", compute_time_matrix, list_major_places(campaign.map)),
    ):
        yield name, partial(prepare_analysis, analyze, campaign, trip, *arguments)


def prepare_analysis(analyze, campaign, trip, *arguments):
    planner = TripPlanner()
    planner.plan_trip(campaign, trip)
    return partial(analyze, planner, campaign, trip, *arguments)
