"""Builds reports from analysis results. The window and the command line share them."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from planner.analysis.alternatives import AlternativeSet
from planner.analysis.deadlines import DeadlineAnalysis, compare_with_deadline, is_feasible
from planner.analysis.isochrones import IsochroneSet
from planner.analysis.paces import exceeds_strain_limit
from planner.analysis.pursuit import Pursuit
from planner.analysis.time_matrix import Endpoints, TimeMatrix
from planner.export.formatter import format_day_time, format_risk
from planner.export.report import Column, Table, TableLine
from planner.export.writers.json import serialize_day_time
from planner.model.campaign import Campaign
from planner.model.clock import format_elapsed, get_day, round_to_minutes
from planner.model.units import format_number
from planner.simulation.itinerary import Itinerary
from planner.simulation.weather import WeatherSource


class AnalysisReport(NamedTuple):
    headline: str
    remarks: list[str]
    tables: list[Table]
    build_json: Callable[[], dict[str, object]]  # deferred: it can be large, and the window does not need it


def build_alternatives_report(campaign: Campaign, result: AlternativeSet) -> AnalysisReport:
    itineraries = [alternative.itinerary for alternative in result.alternatives]
    rows = [
        (
            f"{number}. {name}",
            format_elapsed(itinerary.elapsed),
            campaign.units.format_distance(itinerary.miles),
            format_risk(itinerary, itineraries),
        )
        for number, (name, itinerary) in enumerate(result.alternatives, 1)
    ]
    if len(rows) > 1:
        headline = f"{len(rows)} routes, from fastest to safest"
        remarks = [] if result.is_complete else ["There may be more trade-offs between these."]
    else:
        headline = "One route stands out"
        remarks = ["No other is faster or safer." if result.is_optimal else "No faster or safer one was found."]
    return AnalysisReport(
        headline,
        remarks,
        [build_table("Routes", ("Route", "Total time", "Distance", "Risk"), rows)],
        lambda: {
            "options": [
                {"name": name, **_summarize_itinerary(itinerary), "path": itinerary.path}
                for name, itinerary in result.alternatives
            ]
        },
    )


def build_pace_report(campaign: Campaign, itineraries: list[Itinerary]) -> AnalysisReport:
    best, *steady = itineraries
    steady.sort(key=lambda itinerary: itinerary.arrival)
    within_limit = [itinerary for itinerary in steady if not exceeds_strain_limit(itinerary)]
    earliest_arrival, remarks = min(itinerary.arrival for itinerary in (best, *within_limit)), []
    if within_limit:
        gain_hours, pace = within_limit[0].arrival - best.arrival, _describe_pace(within_limit[0])
        if round_to_minutes(gain_hours) > 0:
            remarks.append(f"That is {format_elapsed(gain_hours)} sooner than {pace}.")
        else:
            remarks.append(f"{pace.capitalize()} is as quick.")
    if steady and round_to_minutes(gain_hours := earliest_arrival - steady[0].arrival) > 0:
        remarks.append(
            f"On paper {_describe_pace(steady[0])} is {format_elapsed(gain_hours)} quicker, "
            f"but {_describe_excess_strain(steady[0])}."
        )
    return AnalysisReport(
        f"At best {format_elapsed(earliest_arrival - best.trip.departure)}",
        remarks,
        [_build_pace_table([(itinerary.trip.pace.capitalize(), itinerary) for itinerary in itineraries])],
        lambda: {
            "paces": [{"pace": itinerary.trip.pace, **_summarize_itinerary(itinerary)} for itinerary in itineraries]
        },
    )


def list_deadline_candidates(analysis: DeadlineAnalysis) -> list[tuple[str, Itinerary]]:
    """Return the labelled itineraries to offer. "Least strain" is omitted if that is the steady pace."""
    steady, least_strain = analysis.steady, analysis.least_strain
    candidates = [
        (steady.trip.pace.capitalize() if steady else "", steady),
        ("Least strain", None if least_strain is steady else least_strain),
        ("Best", analysis.best),
    ]
    return [(name, itinerary) for name, itinerary in candidates if itinerary]


def build_deadline_report(campaign: Campaign, analysis: DeadlineAnalysis) -> AnalysisReport:
    deadline, steady, least_strain = analysis.deadline, analysis.steady, analysis.least_strain
    strain_name, remarks = analysis.best.travel_model.rules.strain_name, []
    within_limit = [analysis.best, *([steady] if steady and not exceeds_strain_limit(steady) else [])]
    late_hours = 0 if least_strain else max(0, min(itinerary.arrival for itinerary in within_limit) - deadline)
    if not least_strain:
        headline = f"No: {format_elapsed(late_hours)} late at best"
    elif steady and is_feasible(steady, deadline):
        headline = f"Yes, with {format_elapsed(max(0, deadline - steady.arrival))} to spare"
    elif not least_strain.peak_strain.amount:
        headline = f"Yes, at a pace that costs no {strain_name}"
    else:
        headline = f"Yes, at a cost of {_format_strain(least_strain.peak_strain.amount)} {strain_name}"
    if steady and exceeds_strain_limit(steady):
        outcome = "is in time, but" if compare_with_deadline(steady, deadline).met else "is late, and"
        remarks.append(f"On paper {_describe_pace(steady)} {outcome} {_describe_excess_strain(steady)}.")
    if steady and analysis.best.trip.goal != steady.trip.goal:
        remarks.append("The safest route is too slow, so the best pace takes the fastest.")
    for pace_label, clock in (
        (steady.trip.pace if steady else "", analysis.latest_steady_departure),
        ("the best", analysis.latest_best_departure),
    ):
        if clock is not None:
            remarks.append(f"The latest time to leave at {pace_label} pace is {format_day_time(clock)}.")
    return AnalysisReport(
        headline,
        remarks,
        [_build_pace_table(list_deadline_candidates(analysis)), *_build_departure_tables(analysis)],
        lambda: {
            "deadline": serialize_day_time(deadline),
            "met": least_strain is not None,
            "hours_late": late_hours,
            "steady": steady and _summarize_itinerary(steady),
            "least_strain": least_strain and _summarize_itinerary(least_strain),
            "best": _summarize_itinerary(analysis.best),
            "latest_departure": {
                "steady": serialize_day_time(analysis.latest_steady_departure),
                "best": serialize_day_time(analysis.latest_best_departure),
            },
            "departures": [
                {
                    "departure": serialize_day_time(itinerary.trip.departure),
                    "weather": _describe_first_weather(itinerary),
                    **_summarize_itinerary(itinerary),
                }
                for itinerary in analysis.departures
            ],
        },
    )


def _build_departure_tables(analysis: DeadlineAnalysis) -> list[Table]:
    """Return the table of departures on other days, or no table if the analysis has none."""
    rows = [
        (
            f"Day {get_day(itinerary.trip.departure)}",
            _describe_first_weather(itinerary),
            format_elapsed(itinerary.elapsed),
            format_day_time(itinerary.arrival)
            + ("" if compare_with_deadline(itinerary, analysis.deadline).met else ", late"),
        )
        for itinerary in analysis.departures
    ]
    headings = "Leaving", "Weather that day", "Total time", "Arrives"
    return [build_table("Leaving later", headings, rows, first_numeric_column=2)] if rows else []


def _describe_first_weather(itinerary: Itinerary) -> str:
    trip = itinerary.trip
    source = WeatherSource(itinerary.world, itinerary.campaign.weather, itinerary.trip_calendar)
    return source.get_weather(get_day(trip.departure), itinerary.route.start).label


def format_band_name(isochrones: IsochroneSet, number: int) -> str:
    return f"Day {get_day(isochrones.trip.departure) + number - 1}" if isochrones.unit == "days" else f"{number} h"


def build_reach_report(campaign: Campaign, isochrones: IsochroneSet) -> AnalysisReport:
    world, units, band_count = campaign.map, campaign.units, len(isochrones.bands)
    origin = world.describe_place_or_location(isochrones.trip.waypoints[0].point, units)
    rows = [
        (place.label, place.kind, format_day_time(clock) if is_exact else f"about {format_day_time(clock)}")
        for place, clock, is_exact in isochrones.places
    ]
    time_unit = isochrones.unit.removesuffix("s") if band_count == 1 else isochrones.unit
    areas = [world.geometry.measure_area(band.shape) for band in isochrones.bands]
    area = f"{'' if isochrones.is_exact else 'about '}{areas[-1] * units.per_mile**2:,.0f} square {units}"

    def build_json() -> dict[str, object]:
        data: dict[str, object] = {
            "exact": isochrones.is_exact,
            "bands": [
                {"by": serialize_day_time(band.end_clock), "square_miles": square_miles}
                for band, square_miles in zip(isochrones.bands, areas, strict=True)
            ],
            "places": [
                {"name": place.name, "arrival": serialize_day_time(clock), "exact": is_exact}
                for place, clock, is_exact in isochrones.places
            ],
        }
        if grid := world.grid:
            clocks = isochrones.hex_clocks.items()
            data["hexes"] = {grid.format_label(cell): serialize_day_time(clock) for cell, clock in clocks}
        return data

    return AnalysisReport(
        f"{len(rows):,} {'place' if len(rows) == 1 else 'places'} within {band_count} {time_unit}",
        [f"From {origin}, {area} are in reach."],
        [build_table("In reach", ("Place", "Kind", "Arrives"), rows, first_numeric_column=2)],
        build_json,
    )


def build_pursuit_report(campaign: Campaign, pursuit: Pursuit) -> AnalysisReport:
    world, units, quarry, catch_clock = campaign.map, campaign.units, pursuit.quarry, pursuit.catch_clock
    end_point = quarry.get_point(pursuit.end_clock)
    final_gap = units.format_distance(pursuit.measure_gap_miles(pursuit.end_clock))
    gap_remark = f"The party arrives on {format_day_time(pursuit.end_clock)}, {final_gap} from them."
    if catch_clock is not None:
        remaining = units.format_distance(max(0, quarry.itinerary.miles - float(quarry.get_miles(catch_clock))))
        headline = f"Caught on {format_day_time(catch_clock)}"
        remarks = [f"Where: {world.describe_place_or_location(end_point, units)}, with {remaining} still to go."]
    elif pursuit.is_trail_lost:
        trail_end = world.describe_place_or_location(pursuit.pursuers.get_point(math.inf), units)
        headline, remarks = "The party gets away", [f"The pursuers cannot follow beyond {trail_end}.", gap_remark]
    else:
        headline, remarks = f"The party gets away, by {format_elapsed(max(0, pursuit.margin_hours))}", [gap_remark]
    has_margin = catch_clock is None and not pursuit.is_trail_lost
    return AnalysisReport(
        headline,
        remarks,
        [],
        lambda: {
            "caught": serialize_day_time(catch_clock),
            "where": None if catch_clock is None else world.format_reference(end_point),
            "margin_hours": pursuit.margin_hours if has_margin else None,
            "trail_lost": pursuit.is_trail_lost,
        },
    )


def build_time_matrix_report(campaign: Campaign, matrix: TimeMatrix) -> AnalysisReport:
    units = campaign.units
    names = {point: campaign.map.describe_place_or_location(point, units) for point in matrix.points}
    summaries = {endpoints: summary for endpoints, summary in matrix.cells.items() if summary}

    def build_matrix(title: str, texts: dict[Endpoints, str]) -> Table:
        texts |= {(point, point): "" for point in names}
        rows = ([name, *(texts.get((origin, end), "no way") for end in names)] for origin, name in names.items())
        return build_table(title, ("From", *names.values()), rows)

    durations = {endpoints: format_elapsed(summary.elapsed) for endpoints, summary in summaries.items()}
    distances = {endpoints: f"{summary.miles * units.per_mile:.1f}" for endpoints, summary in summaries.items()}
    return AnalysisReport(
        f"Travel times between {len(names)} places",
        [f"{campaign.get_party(matrix.trip).name} at {matrix.trip.pace} pace, by the fastest way, nights included."],
        [build_matrix("Time", durations), build_matrix(f"Distance ({units})", distances)],
        lambda: {
            "trips": [
                {
                    "from": names[origin],
                    "to": names[destination],
                    "hours": summary.elapsed,
                    "travel_hours": summary.travel_hours,
                    "miles": summary.miles,
                }
                for (origin, destination), summary in summaries.items()
            ]
        },
    )


def _describe_pace(itinerary: Itinerary) -> str:
    return f"a steady {itinerary.trip.pace} pace"


def _format_strain(amount: float) -> str:
    """A small expected amount keeps a second decimal, so that it does not read as none."""
    return format_number(amount, 2 if amount < 0.1 else 1)


def _describe_excess_strain(itinerary: Itinerary) -> str:
    (traveler, amount, limit), strain_name = itinerary.peak_strain, itinerary.travel_model.rules.strain_name
    return f"{traveler} can expect {_format_strain(amount)} {strain_name}, past the limit of {_format_strain(limit)}"


def _build_pace_table(named_itineraries: list[tuple[str, Itinerary]]) -> Table:
    rows = [
        (
            name,
            format_elapsed(itinerary.elapsed),
            format_day_time(itinerary.arrival),
            _format_strain(itinerary.peak_strain.amount) + (", over limit" if exceeds_strain_limit(itinerary) else ""),
        )
        for name, itinerary in named_itineraries
    ]
    strain_name = named_itineraries[0][1].travel_model.rules.strain_name
    return build_table("Paces", ("Pace", "Total time", "Arrives", strain_name.capitalize()), rows)


def build_table(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], first_numeric_column: int = 1
) -> Table:
    columns = [Column(heading, is_numeric=index >= first_numeric_column) for index, heading in enumerate(headings)]
    return Table(title, "", columns, [TableLine([*row], []) for row in rows])


def _summarize_itinerary(itinerary: Itinerary) -> dict[str, object]:
    return {
        "miles": itinerary.miles,
        "travel_hours": itinerary.travel_hours,
        "arrival": serialize_day_time(itinerary.arrival),
        "encounter_chance": itinerary.encounter_chance,
        "most_strain": itinerary.peak_strain.amount,
        "within_strain_limit": not exceeds_strain_limit(itinerary),
    }
