"""The log of a trip in play as a travel journal: a few sentences for each day."""

from itertools import groupby
from typing import NamedTuple

from planner.model.campaign import Campaign
from planner.model.clock import format_duration, format_elapsed, format_time, get_day
from planner.model.play import LogEntry, LogEntryKind
from planner.model.trip import Trip
from planner.model.units import Units
from planner.play.log import get_public_name
from planner.rules.loader import get_rules
from planner.simulation.trip_calendar import TripCalendar


class JournalLine(NamedTuple):
    time: str
    kind: LogEntryKind
    text: str
    secret: bool
    log_index: int  # for a run of hours, the last one's


class JournalDay(NamedTuple):
    number: int
    heading: str
    miles: float
    lines: list[JournalLine]


class Journal(NamedTuple):
    title: str
    summary: str
    days: list[JournalDay]


def build_journal(campaign: Campaign, trip: Trip) -> Journal:
    world, units, stops = campaign.map, campaign.units, trip.original_waypoints[:1] + trip.waypoints
    title = trip.name or " → ".join(get_public_name(world, stop.point, units) for stop in stops[:1] + stops[-1:])
    if not trip.play:
        return Journal(title, "The party has not set out yet.", [])
    calendar, state, log = TripCalendar(get_rules(campaign).calendar, trip), trip.play.state, trip.play.log
    days = []
    for number, group in groupby(enumerate(log), lambda indexed: indexed[1].day):
        entries = dict(group)
        miles = sum(entry.miles for entry in entries.values())
        days.append(JournalDay(number, calendar.format_title(number), miles, _build_lines(entries, units)))
    elapsed = state.clock - log[0].clock if log else 0
    summary = (
        f"{campaign.get_party(trip).name}: {units.format_distance(state.miles)} in {format_elapsed(elapsed)}. Last at "
        f"{get_public_name(world, state.point, units)}, on day {get_day(state.clock)} at {format_time(state.clock)}."
    )
    return Journal(title, summary, days)


def _build_lines(entries: dict[int, LogEntry], units: Units) -> list[JournalLine]:
    """Consecutive hours of travel make one line, and so does each free move."""
    lines = []
    for (is_travel, _), group in groupby(
        entries.items(), lambda indexed: (indexed[1].kind == "travel", indexed[1].move_number)
    ):
        run = dict(group)
        if is_travel:
            hours = [*run.values()]
            lines.append(
                JournalLine(format_time(hours[0].clock), "travel", _describe_travel(hours, units), False, max(run))
            )
            continue
        for index, entry in run.items():
            text = f"In the night: {entry.text}" if entry.is_night else entry.text
            lines.append(JournalLine(format_time(entry.clock), entry.kind, text, entry.secret, index))
    return lines


def _describe_travel(hours: list[LogEntry], units: Units) -> str:
    distance = units.format_distance(sum(hour.miles for hour in hours))
    duration = format_duration(sum(hour.hours for hour in hours))
    labels = ", ".join(dict.fromkeys(label for hour in hours for label in hour.labels))
    return f"Travelled {distance} in {duration}{f' ({labels})' if labels else ''}, to {hours[-1].where}."
