"""Builds the report of a forecast. The window and the command line share it."""

import math
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from planner.analysis.forecast import Forecast, RouteForecast
from planner.export.analysis_reports import AnalysisReport, build_table
from planner.export.formatter import format_day_time
from planner.export.writers.json import serialize_day_time
from planner.model.clock import format_time, get_day

_PERCENTILES = (10, 50, 90)
_MAX_BIN_COUNT = 14
_BAR_CHARACTERS = 24  # of the tallest bin


class HistogramBin(NamedTuple):
    label: str  # such as "Day 7" or "Days 7–9"
    fraction: float  # of all runs


def build_forecast_report(forecast: Forecast) -> AnalysisReport:
    plan, *alternatives = forecast.routes
    bins = build_histogram(plan)
    tallest = max((fraction for _, fraction in bins), default=1)
    rows = [
        (
            label,
            format_share(fraction),
            format_share(total),
            ("█" * round(_BAR_CHARACTERS * fraction / tallest)).ljust(_BAR_CHARACTERS, "░"),
        )
        for (label, fraction), total in zip(bins, accumulate(fraction for _, fraction in bins), strict=True)
    ]
    tables = [build_table("Arrivals", ("Arrives", "Trips", "By then", ""), rows)]
    if alternatives:
        tables.append(build_table("Routes", *_compare_routes(forecast)))
    return AnalysisReport(_format_headline(plan), _list_remarks(forecast), tables, lambda: _serialize(forecast))


def build_histogram(route: RouteForecast) -> list[HistogramBin]:
    """Bin the finished runs by hour if all arrive on one day, and otherwise by as few days as fit."""
    arrivals = [outcome.arrival for outcome in route.outcomes if outcome.arrival < math.inf]
    if not arrivals:
        return []
    is_hourly = get_day(arrivals[0]) == get_day(arrivals[-1])
    units = [int(arrival + 1 / 120) if is_hourly else get_day(arrival) for arrival in arrivals]
    # The last percent shares one bin, so that a few very long runs do not flatten the rest.
    first, last = units[0], units[math.ceil(len(units) * 0.99) - 1]
    width = math.ceil((last - first + 1) / _MAX_BIN_COUNT)
    counts = Counter((min(unit, last) - first) // width for unit in units)
    bins = []
    for index in range(max(counts) + 1):
        start = first + index * width
        end = units[-1] if index == max(counts) else start + width - 1
        if is_hourly:
            label = f"{format_time(start)}–{format_time(end + 1)}"
        else:
            label = f"Day {start}" if start == end else f"Days {start}–{end}"
        bins.append(HistogramBin(label, counts[index] / len(route.outcomes)))
    return bins


def format_share(fraction: float) -> str:
    """Never round to 0% or 100%, which would claim a certainty."""
    if 0 < fraction < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= fraction < 1 else f"{fraction:.0%}"


def _format_headline(route: RouteForecast) -> str:
    earliest, median, late, latest = map(route.get_arrival, (0, 50, 90, 100))
    if median == math.inf:
        return "Most such trips are never finished"
    if latest - earliest < 1 / 120:
        return f"Every such trip arrives on {format_day_time(median)}"
    if late == math.inf:
        return f"Half of such trips arrive by day {get_day(median)}"
    if get_day(median) == get_day(late):
        return f"Half of such trips arrive by {format_day_time(median)}, nine in ten by {format_time(late)}"
    return f"Half of such trips arrive by day {get_day(median)}, nine in ten by day {get_day(late)}"


def _list_remarks(forecast: Forecast) -> list[str]:
    options, route = forecast.options, forecast.routes[0]
    shares = []
    if options.rolls_navigation:
        shares.append((route.lost_fraction, "get lost at least once"))
    if route.itinerary.trip.wilderness.stock:
        shares += [(route.get_shortage_fraction(name), f"run out of {name}") for name in ("food", "water")]
    shares += [(fraction, "run out of feed") for fraction in [route.get_shortage_fraction("feed")] if fraction]
    if route.unfinished_fraction:
        shares.append((route.unfinished_fraction, "cannot finish"))
    if options.deadline is not None:
        shares.append((route.get_fraction_by(options.deadline), "make the deadline"))
    rolled = [
        name
        for name, is_rolled in (("weather", options.rolls_weather), ("navigation", options.rolls_navigation))
        if is_rolled
    ]
    subjects = f"{', '.join(rolled)} and saves" if rolled else "saves"
    return [
        *(["; ".join(f"{format_share(fraction)} {text}" for fraction, text in shares) + "."] if shares else []),
        f"With no bad luck the party arrives on {format_day_time(route.itinerary.arrival)}.",
        f"From {len(route.outcomes):,} runs with {subjects} rolled. Encounters cost no time, and nobody forages.",
    ]


def _compare_routes(forecast: Forecast) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    def format_arrival(clock: float) -> str:
        return "never" if clock == math.inf else f"day {get_day(clock)}"

    deadline = forecast.options.deadline
    headings = ("Route", "Half by", "9 in 10 by", "Get lost", *(() if deadline is None else ("In time",)))
    rows = [
        (
            route.name,
            format_arrival(route.get_arrival(50)),
            format_arrival(route.get_arrival(90)),
            format_share(route.lost_fraction),
            *(() if deadline is None else (format_share(route.get_fraction_by(deadline)),)),
        )
        for route in forecast.routes
    ]
    return headings, rows


def _serialize(forecast: Forecast) -> dict[str, object]:
    plan, *alternatives = forecast.routes
    return {
        "runs": forecast.options.run_count,
        "seed": forecast.options.seed,
        **_serialize_route(plan, forecast.options.deadline),
        "alternatives": [
            {"name": route.name, **_serialize_route(route, forecast.options.deadline)} for route in alternatives
        ],
    }


def _serialize_route(route: RouteForecast, deadline: float | None) -> dict[str, object]:
    """A percentile that falls among the unfinished runs is null."""
    departure = route.itinerary.trip.departure
    clocks = {f"p{percentile}": route.get_arrival(percentile) for percentile in _PERCENTILES}
    arrivals = {key: clock if clock < math.inf else None for key, clock in clocks.items()}
    return {
        "planned_elapsed_hours": route.itinerary.elapsed,
        "elapsed_hours": {key: None if clock is None else clock - departure for key, clock in arrivals.items()},
        "arrival": {key: serialize_day_time(clock) for key, clock in arrivals.items()},
        "histogram": [histogram_bin._asdict() for histogram_bin in build_histogram(route)],
        "lost": route.lost_fraction,
        "unfinished": route.unfinished_fraction,
        **{
            f"out_of_{name}": route.get_shortage_fraction(name)
            for name in ("food", "water", "feed")
            if route.itinerary.trip.wilderness.stock
        },
        **({} if deadline is None else {"deadline_met": route.get_fraction_by(deadline)}),
    }
