"""A forecast of 1,000 runs beside 100 cold plans of the same trip, in CPU time."""

from contextlib import suppress
from statistics import median

from benchmarks.goals import generate_map, load_samples, measure_cpu_ms
from benchmarks.timing import SEED, format_target, print_table
from planner.analysis.forecast import ForecastOptions, forecast_trip
from planner.errors import NoRouteError
from planner.model.campaign import Campaign
from planner.planning.trip_planner import TripPlanner
from tests.support.maps import build_trip
from tests.support.random_maps import sample_land_points

PLAN_REPEAT_COUNT = 3


def print_report(samples_directory):
    samples = load_samples()
    campaigns = {
        "Aldermarch": samples["Aldermarch"],
        "Sennet": samples["Sennet"],
        "10,000 hexes": Campaign(generate_map(10_000)),
    }
    print_table(
        "Forecast of a week's trip on foot between random points, with weather and navigation (CPU seconds)",
        ["Map", "Days", "Get lost", "1,000 runs", "100 cold plans", "Target: at most 1×"],
        (measure_forecast(name, campaign) for name, campaign in campaigns.items()),
    )


def find_week_trip(campaign):
    world, planner = campaign.map, TripPlanner()
    start, *points = sample_land_points(world, 2000, seed=SEED)
    for point in points:
        if 30 < world.measure_miles(start, point) < 140:
            trip = build_trip(world, world.snap(start), world.snap(point))
            with suppress(NoRouteError):
                if 6 <= planner.plan_itinerary(campaign, trip, refine=False).elapsed / 24 <= 7.5:
                    return trip
    raise LookupError("no trip from the first random point takes a week")


def measure_forecast(name, campaign):
    """A cold plan is the window's, for both goals, with empty caches. The forecast starts with empty caches too."""
    trip = find_week_trip(campaign)
    plan_ms = median(measure_cpu_ms(TripPlanner().plan_trip, campaign, trip)[0] for _ in range(PLAN_REPEAT_COUNT))
    forecast_ms, forecast = measure_cpu_ms(forecast_trip, TripPlanner(), campaign, trip, ForecastOptions())
    route, ratio = forecast.routes[0], forecast_ms / (100 * plan_ms)
    target = format_target(f"{ratio:.2f}×", ratio <= 1)
    return name, route.itinerary.elapsed / 24, f"{route.lost_fraction:.0%}", forecast_ms / 1000, plan_ms / 10, target
