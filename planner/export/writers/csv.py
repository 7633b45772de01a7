"""Writes an itinerary as CSV: one record per entry, day or step, with numbers in numeric cells."""

import csv
import io
import re
from collections.abc import Iterable

from planner.export.directions import Step
from planner.export.formatter import ItineraryFormatter
from planner.export.options import ExportOptions
from planner.export.report import Note, Report
from planner.model.clock import format_time, get_day
from planner.rules.encounters import to_chance
from planner.simulation.itinerary import Day, Entry

type Record = dict[str, str | float]


def write_csv(formatter: ItineraryFormatter, options: ExportOptions) -> str:
    report, itinerary = Report(formatter), formatter.itinerary
    match options.detail:
        case "directions":
            records = [_build_step_record(formatter, *numbered) for numbered in enumerate(formatter.directions, 1)]
        case "days":
            records = [
                _build_day_record(report, day) | _build_directions_field(formatter, day.entries)
                for day in itinerary.days
            ]
        case "hours":
            records = [
                _build_entry_record(report, index) | _build_directions_field(formatter, range(index, index + 1))
                for index in range(len(itinerary.entries))
            ]
    headings = list(records[0]) if records else ["Day"]
    return format_csv([headings, *(record.values() for record in records)], decimal_comma=options.decimal_comma)


def format_csv(rows: Iterable[Iterable[str | float]], *, decimal_comma: bool = False) -> str:
    def format_cell(value: str | float) -> str:
        if isinstance(value, str):
            return escape_formula(value)
        return f"{round(value, 4):.10g}".replace(".", "," if decimal_comma else ".")

    buffer = io.StringIO()
    csv.writer(buffer, delimiter=";" if decimal_comma else ",").writerows(map(format_cell, row) for row in rows)
    return buffer.getvalue()


def escape_formula(text: str) -> str:
    """Prefix an apostrophe if a spreadsheet would evaluate `text` as a formula."""
    return f"'{text}" if re.match(r"\s*'*[=+@-]", text) else text


def _build_entry_record(report: Report, index: int) -> Record:
    formatter = report.formatter
    entry, row, units = formatter.itinerary.entries[index], formatter.format_entry(index), formatter.units
    is_travel = entry.kind == "travel"
    return {
        **_build_date_fields(formatter, get_day(entry.start)),
        "Time": row.time,
        **({"Watch": watch} if (watch := formatter.itinerary.travel_model.format_watch(entry.start)) else {}),
        "Kind": entry.kind,
        "Hours": entry.hours,
        "Place": _escape_hex_label(row.place),
        "Terrain": row.terrain if is_travel else "",
        "By": entry.mode.transport if is_travel else "",
        "Pace": entry.pace,
        f"Speed ({units.speed_unit})": entry.miles / entry.hours * units.per_mile if entry.hours else 0,
        **_build_total_fields(formatter, [entry]),
        **({} if formatter.for_players else {"d100": formatter.format_encounter_targets(index)}),
        **_build_note_fields(formatter, report.get_entry_notes(index)),
        "Arithmetic": "; ".join(formatter.explain_entry(index)),
    }


def _build_day_record(report: Report, day: Day) -> Record:
    formatter = report.formatter
    entries = [formatter.itinerary.entries[index] for index in day.entries]
    return {
        **_build_date_fields(formatter, day.number),
        "By way of": report.format_via([day]),
        "Ends at": _escape_hex_label(formatter.format_location(entries[-1])),
        "Hours": sum(entry.hours for entry in entries if entry.parts),
        **_build_total_fields(formatter, entries),
        **_build_note_fields(formatter, report.get_day_notes(day)),
    }


def _build_step_record(formatter: ItineraryFormatter, number: int, step: Step) -> Record:
    return {
        "Step": number,
        "Directions": step.text,
        "By": step.transport,
        "From": _escape_hex_label(step.origin),
        "To": _escape_hex_label(step.destination),
        f"Distance ({formatter.units})": step.miles * formatter.units.per_mile,
        "Hours": step.travel_hours,
        "Elapsed hours": step.elapsed_hours,
        "Arrival day": get_day(step.end),
        "Arrival time": format_time(step.end),
    }


def _build_directions_field(formatter: ItineraryFormatter, entries: range) -> Record:
    """Return the steps that begin in `entries`. They are a column, since a heading would break the table."""
    return {"Directions": "; ".join(step.text for step in formatter.directions if step.entries.start in entries)}


def _build_date_fields(formatter: ItineraryFormatter, day_number: int) -> Record:
    return {"Day": day_number, "Date": date} if (date := formatter.format_date(day_number)) else {"Day": day_number}


def _escape_hex_label(location: str) -> str:
    """Prefix "hex" to a bare label, which a spreadsheet would parse as a number or a date."""
    return f"hex {location}" if re.fullmatch(r"-?\d+([.-]+\d+)?", location) else location


def _build_total_fields(formatter: ItineraryFormatter, entries: list[Entry]) -> Record:
    itinerary, units = formatter.itinerary, formatter.units
    record: Record = {
        f"Distance ({units})": sum(entry.miles for entry in entries) * units.per_mile,
        f"Total ({units})": entries[-1].total_miles * units.per_mile,
    }
    if not formatter.for_players:
        record["Encounter (%)"] = round(to_chance(sum(entry.hazard for entry in entries)) * 100, 2)
    for index in itinerary.strained_indexes:
        name = itinerary.travel_model.travelers[index].name
        record[f"{formatter.headings.strain}: {name}"] = round(max(entry.strain[index] for entry in entries), 2)
    return record


def _build_note_fields(formatter: ItineraryFormatter, notes: list[Note]) -> Record:
    kinds_by_heading = {"Notes": "event"}
    if not formatter.for_players:
        kinds_by_heading |= {"Encounters": "encounter", "GM's notes": "gm"}
    return {
        heading: "; ".join(" ".join(str(note).split()) for note in notes if note.kind == kind)
        for heading, kind in kinds_by_heading.items()
    }
