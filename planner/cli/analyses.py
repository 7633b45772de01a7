"""The what-if commands."""

from dataclasses import replace
from typing import Annotated

from typer import Option

from planner.cli.options import add_options
from planner.cli.output import choose_output_format, write_text
from planner.cli.trip_options import TripOptions
from planner.errors import InvalidInputError
lazy from planner.analysis.alternatives import find_alternatives
lazy from planner.analysis.deadlines import analyze_deadline
lazy from planner.analysis.forecast import ForecastOptions, forecast_trip
lazy from planner.analysis.isochrones import compute_isochrones
lazy from planner.analysis.paces import compare_paces
lazy from planner.analysis.pursuit import DEFAULT_HEAD_START_HOURS, Pursuers, simulate_pursuit
lazy from planner.analysis.time_matrix import compute_time_matrix, list_major_places
lazy from planner.cli.trip_parser import (
    load_trip,
    parse_day_time,
    parse_duration,
    resolve_party,
    warn_if_late,
    warn_if_pace_sets_schedule,
)
lazy from planner.export.analysis_reports import (
    AnalysisReport,
    build_alternatives_report,
    build_deadline_report,
    build_pace_report,
    build_pursuit_report,
    build_reach_report,
    build_time_matrix_report,
)
lazy from planner.export.forecast_report import build_forecast_report
lazy from planner.export.writers.analysis import write_analysis_report
lazy from planner.planning.trip_planner import TripPlanner

FormatOption = Annotated[str | None, Option(help="table, json, csv or md. [default: by -o, else table]")]

_ROUTE_FIELDS = ("end", "via", "stay", "goal", "arrive")  # options that need a destination


@add_options(TripOptions)
def report_route_options(options: TripOptions, format: FormatOption = None) -> None:
    """List up to five routes that trade time against risk, from fastest to safest."""
    options.check_output_path()
    if options.goal != "drawn":
        options = options.discard("goal", reason="`options` lists routes for both goals")
    campaign, trip = load_trip(options)
    warn_if_pace_sets_schedule(options, trip)
    result = find_alternatives(TripPlanner(), campaign, trip)
    warn_if_late(result.alternatives[0].itinerary)  # the fastest
    _write_report(build_alternatives_report(campaign, result), options, format)


@add_options(TripOptions)
def report_paces(options: TripOptions, format: FormatOption = None) -> None:
    """Compare the best pace with each steady one."""
    options.check_output_path()
    campaign, trip = load_trip(options.discard("pace", "arrive", reason="`paces` tries every pace"))
    _write_report(build_pace_report(campaign, compare_paces(TripPlanner(), campaign, trip)), options, format)


@add_options(TripOptions)
def report_deadline(options: TripOptions, format: FormatOption = None) -> None:
    """Say what it costs to --arrive in time, and when to leave."""
    options.check_output_path()
    if options.arrive is None:
        raise InvalidInputError('Give the deadline with --arrive, like --arrive "6 20:00".')
    campaign, trip = load_trip(replace(options, arrive=None))
    result = analyze_deadline(TripPlanner(), campaign, trip, parse_day_time("--arrive", options.arrive))
    _write_report(build_deadline_report(campaign, result), options, format)


@add_options(TripOptions)
def report_reach(
    options: TripOptions,
    within: Annotated[str, Option(metavar="TIME", help="Days or hours of travel: 3d or 5h.")] = "3d",
    format: FormatOption = None,
) -> None:
    """List all that the party can reach --from a point."""
    options.check_output_path()
    options = options.discard(*_ROUTE_FIELDS, reason="`reach` goes as far as it can in every direction")
    campaign, trip = load_trip(replace(options, end=options.start))
    isochrones = compute_isochrones(
        TripPlanner(), campaign, trip, trip.waypoints[0].point, *parse_duration("--within", within)
    )
    _write_report(build_reach_report(campaign, isochrones), options, format)


@add_options(TripOptions)
def report_pursuit(
    options: TripOptions,
    pursuers: Annotated[str | None, Option(metavar="FILE", help="Like --party. [default: the same]")] = None,
    their_from: Annotated[str | None, Option(metavar="POINT", help="[default: the trip's start]")] = None,
    their_depart: Annotated[str | None, Option(metavar='"DAY HH:MM"', help="[default: four hours after]")] = None,
    their_pace: str = "normal",
    their_hours: Annotated[float, Option(min=0.5, max=24)] = 8,
    intercept: Annotated[bool, Option("--intercept", help="They know the route, and head it off.")] = False,
    format: FormatOption = None,
) -> None:
    """Say where and when a second party catches the first."""
    options.check_output_path(pursuers)
    campaign, trip = load_trip(options)
    warn_if_pace_sets_schedule(options, trip)
    party = resolve_party(campaign, "--pursuers", pursuers) if pursuers else campaign.get_party(trip)
    start = campaign.map.resolve_point(their_from) if their_from else trip.waypoints[0].point
    departure = (
        parse_day_time("--their-depart", their_depart) if their_depart else trip.departure + DEFAULT_HEAD_START_HOURS
    )
    result = simulate_pursuit(
        TripPlanner(),
        campaign,
        trip,
        Pursuers(party, start, departure, their_pace.lower(), their_hours, "intercept" if intercept else "follow"),
    )
    warn_if_late(result.quarry.itinerary)
    _write_report(build_pursuit_report(campaign, result), options, format)


@add_options(TripOptions)
def report_travel_times(
    options: TripOptions,
    places: Annotated[
        list[str] | None, Option("--place", metavar="POINT", help="Repeatable. [default: the greatest places]")
    ] = None,
    format: FormatOption = None,
) -> None:
    """Tabulate the travel times between places."""
    options.check_output_path()
    reason = "`times` takes the fastest route between each two of --place"
    options = options.discard("start", *_ROUTE_FIELDS, reason=reason)
    campaign, trip = load_trip(options, needs_stops=False)
    warn_if_pace_sets_schedule(options, trip)
    points = [*map(campaign.map.resolve_point, places)] if places else list_major_places(campaign.map)
    if len(points) < 2:
        raise InvalidInputError("A table of travel times needs at least two places. Name each with --place.")
    matrix = compute_time_matrix(TripPlanner(), campaign, trip, points)
    _write_report(build_time_matrix_report(campaign, matrix), options, format)


@add_options(TripOptions)
def report_forecast(
    options: TripOptions,
    runs: Annotated[int, Option(min=1, help="How many times to run the trip.")] = 1000,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same forecast.")] = 0,
    no_weather: Annotated[bool, Option("--no-weather", help="Do not roll the weather.")] = False,
    no_navigation: Annotated[bool, Option("--no-navigation", help="Nobody gets lost.")] = False,
    alternatives: Annotated[bool, Option("--alternatives", help="Also run the routes that `options` lists.")] = False,
    format: FormatOption = None,
) -> None:
    """Run the trip many times with weather, navigation and saves rolled, and say when it arrives."""
    options.check_output_path()
    if not no_weather:
        options.warn_unused("weather", reason="each run rolls its own weather, unless you add --no-weather")
    campaign, trip = load_trip(replace(options, arrive=None))
    deadline = parse_day_time("--arrive", options.arrive) if options.arrive else trip.schedule.deadline
    forecast_options = ForecastOptions(runs, seed, not no_weather, not no_navigation, deadline, alternatives)
    _write_report(
        build_forecast_report(forecast_trip(TripPlanner(), campaign, trip, forecast_options)), options, format
    )


def _write_report(report: AnalysisReport, options: TripOptions, format_name: str | None) -> None:
    output_format = choose_output_format(format_name, options.output_path)
    write_text(options.output_path, write_analysis_report(report, output_format), output_format.encoding)
