"""Formats the entries that a party has been through as lines of its log."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace

from planner.model.base import Point
from planner.model.campaign import Campaign
from planner.model.clock import format_duration, get_day
from planner.model.events import CheckRolled, Event, StockRanShort
from planner.model.features import Place
from planner.model.map import Map
from planner.model.play import LogEntry
from planner.model.transport import ON_FOOT
from planner.model.units import Units
from planner.play.dice import Dice, RollRequest
from planner.simulation.encounters import EncounterRoll
from planner.simulation.itinerary import Entry, Itinerary
from planner.simulation.narration import describe_event

_HALT_VERBS = frozendict(stay="Stayed", wait="Waited", search="Searched", forage="Foraged")


def build_log_entries(itinerary: Itinerary, entry_count: int, rolls: list[EncounterRoll]) -> Iterator[LogEntry]:
    """Whatever names a GM-only feature goes on a secret line of its own. No event is logged twice in a day."""
    session = itinerary.trip.play
    encounters: dict[int, list[EncounterRoll]] = defaultdict(list)
    for roll in rolls:
        if roll.encounter:
            encounters[roll.entry_index].append(roll)
    logged = {(line.day, line.source) for line in session.log} if session else set()
    for day, index in _assign_days(itinerary, entry_count):
        entry = itinerary.entries[index]
        disorientation, believed_where = entry.start_state.disorientation, ""
        if disorientation:
            believed_point = disorientation.to_believed(entry.state.inner_point)
            believed_where = describe_position(itinerary.campaign, believed_point, is_in_place=False)
        for line in _build_entry_lines(itinerary, index, day, encounters[index]):
            if not line.source or (line.day, line.source) not in logged:
                logged.add((line.day, line.source))
                yield replace(line, disorientation=disorientation, believed_where=believed_where)


def _build_entry_lines(
    itinerary: Itinerary, index: int, day: int, encounters: list[EncounterRoll]
) -> Iterator[LogEntry]:
    world, entry, session = itinerary.world, itinerary.entries[index], itinerary.trip.play
    is_free_move = bool(session and session.is_mid_move and entry.parts and entry.parts[0].leg_index == 0)
    is_last = index + 1 == len(itinerary.entries) and itinerary.next_leg_index is None
    is_arrival = is_last and entry.kind == "travel" and not is_free_move
    where = describe_position(itinerary.campaign, entry.state.inner_point, is_in_place=is_arrival or bool(entry.places))
    if (weather := entry.start_state.weather) and day == get_day(entry.start_state.day_start):
        yield LogEntry("event", entry.start, day, f"Weather: {weather.label}.", source=repr(weather))

    def build_event_lines(events: Iterable[Event], clock: float) -> Iterator[LogEntry]:
        for event in events:
            if text := describe_event(world, itinerary.travel_model, event):
                locates_lost_party = entry.start_state.disorientation is not None and hasattr(event, "point")
                is_secret = locates_lost_party or is_secret_event(world, event)
                yield LogEntry("event", clock, day, f"{text}.", secret=is_secret, source=get_event_source(event))

    yield from build_event_lines((event for event in entry.events if not isinstance(event, StockRanShort)), entry.start)
    if entry.kind == "travel":
        labels, secret_labels = _list_labels(itinerary, entry)
        move_number = session.move_count if session and is_free_move else 0
        yield LogEntry(
            "travel",
            entry.start,
            day,
            "",
            where,
            entry.hours,
            entry.miles,
            entry.path,
            labels=labels,
            move_number=move_number,
        )
        for label in secret_labels:
            yield LogEntry("event", entry.end, day, f"By way of {label}.", secret=True, source=label)
    elif entry.kind != "camp" or entry.is_night:  # the rest of a night after an encounter needs no second line
        yield LogEntry(entry.kind, entry.start, day, _describe_halt(entry, where), where, entry.hours)
    for roll in encounters:
        text = roll.encounter + _roll_encounter_distance(itinerary, roll)
        yield LogEntry("encounter", roll.clock, day, text, where, secret=True, is_night=entry.is_night)
    yield from build_event_lines((event for event in entry.events if isinstance(event, StockRanShort)), entry.end)
    for place in entry.places if entry.kind == "travel" else ():
        if place.name and not (is_arrival and place.name == where):
            is_seen = is_evident(world, place)
            text = f"{'Reached' if is_seen else 'Passed'} {place.name}."
            yield LogEntry("place", entry.end, day, text, where, secret=not is_seen)
    if is_arrival:
        yield LogEntry("place", entry.end, day, f"Arrived at {where}.", where)


def _roll_encounter_distance(itinerary: Itinerary, roll: EncounterRoll) -> str:
    """Return text such as ` (first seen at 120 ft)` on a trip that uses the wilderness procedures."""
    surface, seed = itinerary.entries[roll.entry_index].surface, itinerary.trip.rolls.seed
    distance_roll = itinerary.travel_model.wilderness.get_encounter_distance(surface)
    if distance_roll is None or seed is None or not itinerary.trip.wilderness.is_active:
        return ""
    feet = 10 * Dice(seed).roll_total(RollRequest(f"distance {roll.check_id}", "Encounter distance", distance_roll))
    return f" (first seen at {feet} ft)"


def is_evident(world: Map, place: Place) -> bool:
    """Return whether passing by is enough to see `place`. Of a hex's undiscovered places, only the main one is."""
    return not place.secret and (place.discovered or world.find_place_at(place.point) is place)


def get_event_source(event: Event) -> str:
    return repr(event)


def get_public_name(world: Map, point: Point, units: Units) -> str:
    """Return what a point is called in front of the players."""
    place = world.find_place_at(point)
    return place.name if place and place.name and not place.secret else world.describe_location(point, units)


def is_secret_event(world: Map, event: Event) -> bool:
    """Return whether `event` is a navigation roll, or names a GM-only feature by a `point` or an `_id` field."""
    if isinstance(event, CheckRolled):
        return event.purpose == "navigate"
    values = {field.name: getattr(event, field.name) for field in fields(event)}
    features = [
        world.find_feature(value) for name, value in values.items() if name.endswith("_id") and isinstance(value, int)
    ]
    if "point" in values:
        features.append(world.find_place_at(values["point"]))
    return any(feature and feature.secret for feature in features)


def _assign_days(itinerary: Itinerary, entry_count: int) -> Iterator[tuple[int, int]]:
    """Yield each entry's day and index. As in the itinerary, a camp belongs to the day that it ends."""
    session = itinerary.trip.play
    for day in itinerary.days:
        for index in range(day.entries.start, min(day.entries.stop, entry_count)):
            is_first_camp = index == 0 and itinerary.entries[0].kind == "camp"
            ends_logged_day = is_first_camp and session and session.log and session.state.has_travelled_today
            yield (session.log[-1].day if session and ends_logged_day else day.number), index


def describe_position(campaign: Campaign, point: Point, *, is_in_place: bool) -> str:
    """A party that is only in a place's hex, and not at the place, is located by the hex."""
    world, units = campaign.map, campaign.units
    name, location = get_public_name(world, point, units), world.describe_location(point, units)
    return f"hex {location}" if world.grid and (name == location or not is_in_place) else name


def _describe_halt(entry: Entry, where: str) -> str:
    if entry.kind != "camp":
        return f"{_HALT_VERBS[entry.kind]} at {where} for {format_duration(entry.hours)}."
    if any(place.kind != "landmark" and place.name == where for place in entry.places):
        return f"Spent the night in {where}."
    return f"{'Lay at anchor' if entry.state.is_aboard else 'Camped'} at {where}."


def _list_labels(itinerary: Itinerary, entry: Entry) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return what an hour was travelled by and on: the public labels, and the secret ones."""
    public, secret = [] if entry.mode.id == ON_FOOT else [f"by {entry.mode.label}"], []
    for segment in (part.segment for part in entry.parts):
        feature = itinerary.get_feature(segment)
        if feature and not feature.secret:
            public.append(f"crossing {feature.label}" if segment.kind == "crossing" else feature.label)
        else:
            public.append(segment.surface.terrain.label)
            secret += [feature.label] if feature else []
    return tuple(dict.fromkeys(public)), tuple(dict.fromkeys(secret))
