"""The itinerary as JSON: always in miles, and unrounded."""

import json

from planner.analysis.deadlines import get_deadline_status
from planner.analysis.supplies import compute_supplies
from planner.export.directions import Step
from planner.export.formatter import ItineraryFormatter, get_terrain_label
from planner.export.gm_notes import collect_gm_notes
from planner.export.options import ExportOptions
from planner.model.clock import format_time, get_day
from planner.model.geometry import COMPASS_POINTS
from planner.model.weather import Weather
from planner.rules.travel_model import Strain
from planner.simulation.encounters import EncounterRoll
from planner.simulation.itinerary import Entry, Itinerary


def format_json(formatter: ItineraryFormatter, options: ExportOptions) -> str:
    itinerary = formatter.itinerary
    entries = [*enumerate(itinerary.entries)]
    deadline = (
        None if formatter.is_truncated else get_deadline_status(itinerary)
    )  # a truncated trip has no real arrival
    data = {
        "name": formatter.title,
        "party": itinerary.travel_model.party.name,
        "rules": itinerary.travel_model.rules.name,
        "miles": itinerary.miles,
        "travel_hours": itinerary.travel_hours,
        "arrival": serialize_day_time(itinerary.arrival),
        "optimal": itinerary.is_optimal,
        **({"deadline": deadline._asdict()} if deadline else {}),
        **({"leaves_known_land": True} if formatter.is_truncated else {}),
        **_omit_for_players(
            formatter, encounter_chance=itinerary.encounter_chance, expected_encounters=itinerary.expected_encounters
        ),
        "strain": _get_strain_by_name(itinerary, itinerary.strain),
        "expected_strain": itinerary.expected_strain,
        "fare": itinerary.fare,
        "remarks": formatter.format_remarks(),
        "house_rules": itinerary.travel_model.rules.describe_overrides(odds=not formatter.for_players),
        "supplies": [gap._asdict() for gap in compute_supplies(formatter.campaign, itinerary).gaps],
        **_omit_for_players(
            formatter,
            encounter_checks=[
                _serialize_check(check) for index, _ in entries for check in formatter.get_encounter_checks(index)
            ],
            gm_notes=[
                {"day": get_day(entry.start), "start": format_time(entry.start), "about": about, "text": text}
                for entry, notes in zip(itinerary.entries, collect_gm_notes(itinerary), strict=True)
                for about, text in notes
            ],
        ),
        "directions": [*map(_serialize_step, formatter.directions)],
        "path": itinerary.path,
        **({"hexes": itinerary.hexes} if itinerary.world.grid else {}),
        "hours": [_serialize_hour(formatter, index, entry) for index, entry in entries if entry.kind == "travel"],
        "halts": [
            {"kind": entry.kind, **_serialize_entry(formatter, index, entry)}
            for index, entry in entries
            if entry.kind != "travel"
        ],
    }
    return json.dumps(data, indent=1) + "\n"


def serialize_day_time(clock: float | None) -> dict[str, object] | None:
    return None if clock is None else {"day": get_day(clock), "time": format_time(clock)}


def _omit_for_players(formatter: ItineraryFormatter, **values: object) -> dict[str, object]:
    """Return `values`, or nothing in a players' copy, where their zeros could be mistaken for results."""
    return {} if formatter.for_players else values


def _serialize_step(step: Step) -> dict[str, object]:
    return {
        "text": step.text,
        "by": step.transport,
        "from": step.origin,
        "to": step.destination,
        "miles": step.miles,
        "hours": step.travel_hours,
        "elapsed_hours": step.elapsed_hours,
        "arrival": serialize_day_time(step.end),
    }


def _serialize_weather(weather: Weather) -> dict[str, object]:
    return weather._asdict() | {"wind_from": COMPASS_POINTS[weather.wind_from]}


def _serialize_check(check: EncounterRoll) -> dict[str, object]:
    return {
        "day": get_day(check.clock),
        "time": format_time(check.clock),
        "night": check.is_night,
        "chance": check.chance,
        "d100": check.target,
        "met": check.encounter,
    }


def _get_strain_by_name(itinerary: Itinerary, strain: Strain) -> dict[str, float]:
    """Return the strain of every member, and of each team or crew that takes any."""
    member_count = len(itinerary.travel_model.party.members)
    travelers = enumerate(itinerary.travel_model.travelers)
    return {
        traveler.name: strain[index]
        for index, traveler in travelers
        if index < member_count or index in itinerary.strained_indexes
    }


def _serialize_entry(formatter: ItineraryFormatter, index: int, entry: Entry) -> dict[str, object]:
    return {
        "day": get_day(entry.start),
        "start": format_time(entry.start),
        **({"date": date} if (date := formatter.format_date(get_day(entry.start))) else {}),
        "duration": entry.hours,
        **({"weather": _serialize_weather(weather)} if (weather := entry.start_state.weather) else {}),
        **({"stock": stock.carried._asdict()} if (stock := entry.state.stock) else {}),
        "place": formatter.format_location(entry),
        **_omit_for_players(formatter, encounter_chance=entry.encounter_chance),
        "strain": _get_strain_by_name(formatter.itinerary, entry.strain),
        "notes": formatter.format_events(index),
        "arithmetic": formatter.explain_entry(index),
    }


def _serialize_hour(formatter: ItineraryFormatter, index: int, entry: Entry) -> dict[str, object]:
    segments = [part.segment for part in entry.parts]
    return {
        **_serialize_entry(formatter, index, entry),
        "miles": entry.miles,
        "total_miles": entry.total_miles,
        "terrain": ", ".join(dict.fromkeys(get_terrain_label(formatter.itinerary, segment) for segment in segments)),
        "country": ", ".join(dict.fromkeys(segment.surface.terrain.label for segment in segments)),
        "pace": entry.pace,
        "by": entry.mode.transport,
        "checks": [{"who": check.traveler_name, "dc": check.dc, "roll": check.roll} for check in entry.checks],
    }
