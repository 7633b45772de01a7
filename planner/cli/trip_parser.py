"""Builds a campaign and a trip from command-line options, and reports the options that have no effect on it."""

import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal

from planner.analysis.deadlines import get_deadline_status
from planner.cli.options import drop_none_values, parse_pairs, warn_no_effect
from planner.cli.trip_options import TripOptions
from planner.errors import InvalidInputError
from planner.io.opening import log_warnings, open_campaign
from planner.io.party_file import load_party
from planner.io.rules_file import load_rules
from planner.io.validation import validate_as
from planner.model.avoidance import Avoidance, find_named_area
from planner.model.campaign import Campaign
from planner.model.clock import format_elapsed, parse_time
from planner.model.party import DEFAULT_PARTY, Party
from planner.model.trip import Trip, format_trip_title
from planner.model.units import Units
from planner.rules.games import get_condition_fields
from planner.rules.loader import get_rules
from planner.rules.switching import list_available_rules, switch_rules
from planner.simulation.itinerary import Itinerary
from planner.simulation.paces import IN_TIME, is_planned
from planner.simulation.trip_calendar import parse_date

# How validation errors name the fields of a Trip.
_FIELD_LABELS = frozendict(
    waypoints="Stops",
    hours="--hours",
    stay_days="days of --stay",
    stay_hours="hours of --stay",
    conditions="",
    season="--season",
    transports="--by",
)


def load_trip(options: TripOptions, *, needs_stops: bool = True) -> tuple[Campaign, Trip]:
    """Return the campaign, with the requested rules, party and units applied, and the trip."""
    campaign = _apply_rules(open_campaign(options.maps, options.to_import_options()), options.rules)
    saved_trip = _find_saved_trip(campaign, options)
    if options.party is None:
        party = campaign.get_party(saved_trip) if saved_trip else DEFAULT_PARTY
    else:
        party = resolve_party(campaign, "--party", options.party)
    settings = parse_pairs("--set", options.settings)
    trip_data = asdict(replace(saved_trip or Trip(hours=get_rules(campaign)["day.hours"]), party=party.name))
    trip_data["waypoints"] = _build_waypoints(campaign, options, trip_data["waypoints"]) if needs_stops else ()
    if options.avoid:
        trip_data["avoid"] = [asdict(_resolve_avoidance(campaign, name)) for name in options.avoid]
    _apply_settings(trip_data, options, settings)
    trip = validate_as(Trip, trip_data, _FIELD_LABELS)
    if options.depart is not None:
        trip = trip.with_departure(parse_day_time("--depart", options.depart))
    if options.date and options.season:
        raise InvalidInputError(
            "The calendar sets the season of a trip that has a date. Give --date or --season, not both."
        )
    if options.date or options.season:
        trip = replace(trip, date=parse_date(get_rules(campaign).calendar, options.date) if options.date else None)
    if options.weather is not None:
        campaign = replace(campaign, weather=replace(campaign.weather, seed=options.weather))
    _warn_overridden_options(options, trip)
    _warn_unused_settings(options, settings, campaign, trip)
    return replace(campaign.with_party(party), units=Units(options.units or campaign.units)), trip


def resolve_party(campaign: Campaign, option: str, name_or_path: str) -> Party:
    if party := campaign.find_party(name_or_path):
        return party
    if not Path(name_or_path).exists():
        names = ", ".join(party.name for party in campaign.parties)
        raise InvalidInputError(
            f"{option} {name_or_path} is neither a file nor one of the campaign's parties ({names})."
        )
    return load_party(Path(name_or_path))


def parse_day_time(option: str, text: str) -> float:
    """Parse `DAY HH:MM` as hours since the midnight that begins day 1."""
    match = re.fullmatch(r"(?:(?:day\s*)?0*([1-9]\d{0,4})[\s,]+)?(\d+:\d+)", text.strip().lower())
    if not match:
        raise InvalidInputError(f'{option} {text!r} is not a day and a time. Write it like "1 08:00".')
    return (int(match[1] or 1) - 1) * 24 + parse_time(match[2]) / 60


def parse_duration(option: str, text: str) -> tuple[int, Literal["days", "hours"]]:
    match = re.fullmatch(r"(\d{1,9})\s*(d|days?|h|hours?)", text.strip().lower())
    if not match:
        raise InvalidInputError(f"{option} {text!r} is not a number of days or hours. Write it like 3d or 5h.")
    return int(match[1]), "days" if match[2].startswith("d") else "hours"


def warn_if_late(itinerary: Itinerary) -> None:
    if (status := get_deadline_status(itinerary)) and not status.met:
        log_warnings(
            [
                f"The party misses the deadline by {format_elapsed(-status.margin_hours)}. "
                "Leave earlier or set a later one; `planner deadline` says when to leave."
            ]
        )


def warn_if_pace_sets_schedule(options: TripOptions, trip: Trip) -> None:
    """Report the options that a planned pace overrides. Commands that also try steady paces do not call this."""
    if all(is_planned(pace) for pace in [stop.pace or trip.pace for stop in trip.waypoints[1:]] or [trip.pace]):
        options.warn_unused("hours", "lodging", reason="the best pace, or a deadline, decides when each day ends")


def _apply_rules(campaign: Campaign, name_or_path: str | None) -> Campaign:
    if name_or_path is None:
        return campaign
    available_rules = list_available_rules(campaign)
    for title, name in available_rules:
        if name_or_path.casefold() in (title.casefold(), name.casefold()):
            return switch_rules(campaign, name).campaign
    if not Path(name_or_path).exists():
        names = ", ".join(name for _, name in available_rules)
        raise InvalidInputError(f"--rules {name_or_path} is neither a file nor one of the rule sets ({names}).")
    return load_rules(campaign, Path(name_or_path)).campaign


def _find_saved_trip(campaign: Campaign, options: TripOptions) -> Trip | None:
    trips = [trip for trip in campaign.trips if len(trip.waypoints) > 1]
    if options.trip is None:
        return trips[0] if trips and not (options.start or options.end or options.via) else None
    titles = [format_trip_title(campaign.map, trip) for trip in trips]
    for title, trip in zip(titles, trips, strict=True):
        if title.casefold() == options.trip.casefold():
            return trip
    raise InvalidInputError(f"The campaign has no trip called {options.trip!r}. It has: {'; '.join(titles) or 'none'}.")


def _build_waypoints(
    campaign: Campaign, options: TripOptions, saved_stops: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    stops = saved_stops
    if options.start or options.end or options.via or not saved_stops:
        if not options.start or not options.end:
            raise InvalidInputError("A route needs both --from and --to, or a saved --trip.")
        names = options.start, *(options.via or ()), options.end
        stops = [{"point": campaign.map.resolve_point(name)} for name in names]
    if options.goal == "drawn":
        for stop in stops[1:]:
            stop["drawn"] = True
    for name, duration in parse_pairs("--stay", options.stay).items():
        point = campaign.map.resolve_point(name)
        matching_stops = [stop for stop in stops[:-1] if stop["point"] == point]
        match = re.fullmatch(r"(?:(\d{1,9})\s*d)?\s*(?:(\d+\.?\d*)\s*h)?", duration.lower())
        if not matching_stops or not match:
            raise InvalidInputError(
                f"--stay {name}={duration} must name the start or a --via stop, and a time like 2d or 5h."
            )
        matching_stops[0] |= {"stay_days": int(match[1] or 0), "stay_hours": float(match[2] or 0)}
    return stops


def _resolve_avoidance(campaign: Campaign, text: str) -> Avoidance:
    if area := find_named_area(campaign.map, text):
        return area
    point = campaign.map.resolve_point(text)
    return Avoidance(campaign.map.get_location_name(point), point)


def _apply_settings(trip_data: dict[str, Any], options: TripOptions, settings: dict[str, str]) -> None:
    goal = None if options.goal == "drawn" else options.goal
    trip_data |= drop_none_values(pace=options.pace and options.pace.lower(), hours=options.hours, goal=goal)
    trip_data |= drop_none_values(keeps_to_roads=options.roads)
    if options.arrive is not None:
        if options.pace:
            raise InvalidInputError("A deadline sets the pace. Give --arrive or --pace, not both.")
        trip_data["pace"] = IN_TIME.name
        trip_data["schedule"]["deadline"] = parse_day_time("--arrive", options.arrive)
    trip_data["schedule"] |= drop_none_values(lodging=options.lodging)
    if options.weather is not None:
        trip_data["wilderness"]["weather"] = True
    if loads := drop_none_values(food_days=options.food, water_days=options.water):
        trip_data["wilderness"] |= loads | {"stock": True}
    transports = options.by and [transport.strip().lower() for transport in options.by.split(",")]
    trip_data["conditions"] |= drop_none_values(season=options.season and options.season.lower(), transports=transports)
    trip_data["conditions"] |= {key: _parse_setting(key, value) for key, value in settings.items()}


def _parse_setting(key: str, text: str) -> object:
    if key == "bad_weather":
        return text.split(",")
    return int(text) if re.fullmatch(r"\d{1,9}", text) else text


def _warn_overridden_options(options: TripOptions, trip: Trip) -> None:
    """Report the options that a saved trip overrides."""
    if trip.play:
        options.warn_unused("depart", reason="a trip in play goes on from the time that it has reached")
    if not (legs := trip.waypoints[1:]):
        return
    if all(leg.pace for leg in legs):
        options.warn_unused("pace", reason="every leg of the saved trip has its own pace")
    if all(leg.hours for leg in legs):
        options.warn_unused("hours", reason="every leg of the saved trip has its own hours")
    if all(leg.drawn for leg in legs) and options.goal != "drawn":
        options.warn_unused("goal", "roads", reason="every leg of the saved trip is drawn by hand")


def _warn_unused_settings(options: TripOptions, settings: dict[str, str], campaign: Campaign, trip: Trip) -> None:
    rules = get_rules(campaign)
    for key in settings:
        if key == "bad_weather":
            if trip.weather_speed == 100 and "soaring" not in trip.conditions.transports:
                warn_no_effect("--set bad_weather", "it stops only soaring, unless a saved trip slows in bad weather")
        elif key == "season":
            options.warn_unused("season", reason="--set season overrides it")
            if trip.date:
                warn_no_effect("--set season", "the calendar sets the season of a trip that has a date")
        elif key not in get_condition_fields(rules):
            warn_no_effect(f"--set {key}", f"{rules.title} has no such rule")
