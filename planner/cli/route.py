"""`planner route`."""

import sys
from dataclasses import replace
from typing import Annotated, Any, Literal

from typer import Option

from planner.cli.options import add_options, drop_none_values, warn_no_effect
from planner.cli.output import choose_output_format, is_stdout, write_output, write_text
from planner.cli.trip_options import TripOptions
from planner.errors import InvalidInputError
lazy from planner.cli.trip_parser import load_trip, warn_if_late, warn_if_pace_sets_schedule
lazy from planner.export.formats import FORMATS, ExportFormat
lazy from planner.export.formatter import ItineraryFormatter
lazy from planner.export.journal import build_journal_formatter
lazy from planner.export.options import ExportOptions, parse_size
lazy from planner.export.players import find_disclosure_warnings, redact_itinerary
lazy from planner.io.opening import log_warnings
lazy from planner.planning.trip_planner import TripPlanner
lazy from planner.render.paper.documents import encode_document, start_offscreen_application

_PLANNING_FIELDS = (
    "pace",
    "goal",
    "arrive",
    "hours",
    "by",
    "stay",
    "lodging",
    "roads",
    "avoid",
    "weather",
    "food",
    "water",
    "settings",
)


@add_options(TripOptions)
def export_route(
    options: TripOptions,
    seed: Annotated[int | None, Option(min=0, help="Roll the encounter checks from this number.")] = None,
    format: Annotated[
        str | None, Option(help="table, json, csv, md, discord, html, pdf or png. [default: by -o, else table]")
    ] = None,
    players: Annotated[bool, Option("--players", help="Leave out all that is for the GM only.")] = False,
    journal: Annotated[bool, Option("--journal", help="What happened on a --trip that is in play.")] = False,
    detail: Annotated[
        Literal["hours", "days", "directions"] | None, Option(case_sensitive=False, help="[default: hours]")
    ] = None,
    paper: Annotated[Literal["a4", "letter"] | None, Option(case_sensitive=False, help="[default: a4]")] = None,
    area: Annotated[
        Literal["route", "whole"] | None, Option(case_sensitive=False, help="Of the map. [default: route]")
    ] = None,
    size: Annotated[str | None, Option(metavar="WIDTH[xHEIGHT]", help="Of a PNG, in pixels. [default: 2400]")] = None,
    route: Annotated[bool | None, Option("--route/--no-route", help="On a PNG. [default: route]")] = None,
    legend: Annotated[bool | None, Option(help="On a PNG, with the scale bar. [default: legend]")] = None,
    decimal_comma: Annotated[bool | None, Option("--decimal-comma", help="CSV with 2,5 and semicolons.")] = None,
) -> None:
    """Print or export the itinerary of a trip."""
    output_path = options.output_path
    output_format = choose_output_format(format, output_path)
    if output_format.name in ("pdf", "png") and is_stdout(output_path) and sys.stdout and sys.stdout.isatty():
        raise InvalidInputError(
            f"A {output_format.name.upper()} cannot be shown here. Name a file for it: -o trip{output_format.suffix}"
        )
    options.check_output_path()
    export_values = drop_none_values(
        detail=detail, paper=paper, area=area, size=size, route=route, legend=legend, decimal_comma=decimal_comma
    )
    export_options = _build_export_options(output_format, export_values)
    if detail and journal:
        warn_no_effect("--detail", "a journal lists every entry of the log")
    if seed is not None and (players or journal or output_format.name == "png"):
        warn_no_effect("--seed", "a players' copy, a journal and a PNG show no rolled checks")
    if output_format.name == "json" and options.units not in (None, "mi"):
        log_warnings([f"--units {options.units} has no effect on the numbers in JSON, which are always in miles."])

    formatter = _build_formatter(options, seed, for_players=players, journal=journal)
    output_format.validate_content(formatter)
    if output_format.write_text:
        write_text(output_path, output_format.write_text(formatter, export_options), output_format.encoding)
    else:
        start_offscreen_application()
        write_output(output_path, encode_document(output_format, formatter, export_options))


def _build_export_options(output_format: ExportFormat, values: dict[str, Any]) -> ExportOptions:
    """Build export options from `values`, keyed by option, and report those that `output_format` does not read."""
    for name, value in values.items():
        field_name = "width" if name == "size" else name
        if field_name not in output_format.option_names:
            format_names = ", ".join(other.name for other in FORMATS.values() if field_name in other.option_names)
            option = f"--no-{name}" if value is False else f"--{name}"
            warn_no_effect(option.replace("_", "-"), f"it applies to {format_names}, not to {output_format.name}")
    field_values = dict(values)
    if "size" in values:
        field_values["width"], field_values["height"] = parse_size(field_values.pop("size"))
    return ExportOptions(**field_values)


def _build_formatter(options: TripOptions, seed: int | None, *, for_players: bool, journal: bool) -> ItineraryFormatter:
    if journal:
        campaign, trip = load_trip(options.discard(*_PLANNING_FIELDS, reason="a journal tells what has happened"))
        formatter = build_journal_formatter(campaign, trip, for_players=for_players)
        if for_players:
            log_warnings(find_disclosure_warnings(campaign, trip))
        return formatter
    campaign, trip = load_trip(options)
    planner = TripPlanner()
    warn_if_pace_sets_schedule(options, trip)
    if seed is not None:
        trip = replace(trip, rolls=trip.rolls.reseed(seed))
    itinerary = planner.plan_itinerary(campaign, trip)
    warn_if_late(itinerary)
    if not for_players:
        return ItineraryFormatter(campaign, itinerary)
    formatter, caveats = redact_itinerary(planner, campaign, itinerary)
    log_warnings(caveats)
    return formatter
