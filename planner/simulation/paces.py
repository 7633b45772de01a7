"""A trip's travel model, and the paces on offer: a game's own, and two that are planned hour by hour."""

from contextlib import suppress
from dataclasses import replace

from planner.errors import InvalidInputError
from planner.model.campaign import Campaign
from planner.model.clock import get_day
from planner.model.map import IDEAL_SURFACE
from planner.model.trip import Trip
from planner.rules.games import get_travel_model
from planner.rules.loader import get_rules
from planner.rules.rule_set import Pace, RuleSet
from planner.rules.travel_model import TravelModel
from planner.simulation.trip_calendar import TripCalendar

BEST = Pace("best", "The pace for each hour, and the length of each day, that arrive first within the strain limits.")
IN_TIME = Pace("in-time", "The least strain that meets the trip's deadline.")


def get_trip_model(campaign: Campaign, trip: Trip) -> TravelModel:
    """Return the trip's party under the campaign's rules. Raise InvalidInputError if its settings do not suit them."""
    rules = get_rules(campaign)
    season = TripCalendar(rules.calendar, trip).get_season(get_day(trip.departure))
    travel_model = get_travel_model(rules, campaign.get_party(trip), replace(trip.conditions, season=season))
    time_model = travel_model.time_model
    for pace, hours in {(stop.pace or trip.pace, stop.hours or trip.hours) for stop in trip.waypoints[1:]}:
        travel_model.validate_pace(get_steady_pace(travel_model, pace))
        if hours > time_model.max_day_hours:
            raise InvalidInputError(
                f"A night's rest is at least {time_model.rest_hours:g} hours, so a day's travel is at most "
                f"{time_model.max_day_hours:g}. Choose fewer hours a day; a vessel's crew shifts set its own."
            )
    return travel_model


def is_planned(pace: str) -> bool:
    return pace in (BEST.name, IN_TIME.name)


def has_planned_pace(trip: Trip) -> bool:
    return any(is_planned(stop.pace or trip.pace) for stop in trip.waypoints[1:])


def get_pace_choices(rules: RuleSet, trip: Trip) -> dict[str, Pace]:
    planned = (BEST, IN_TIME) if trip.pace == IN_TIME.name else (BEST,)
    return rules.paces | {pace.name: pace for pace in planned}


def list_usable_paces(travel_model: TravelModel) -> list[str]:
    """Return the game's paces that the party can take, with the normal one first."""
    travel_model.validate_pace("normal")
    usable = ["normal"]
    for pace in travel_model.rules.paces:
        with suppress(InvalidInputError):
            travel_model.validate_pace(pace)
            usable.append(pace)
    return [*dict.fromkeys(usable)]


def get_steady_pace(travel_model: TravelModel, pace: str) -> str:
    """Return `pace` or, for a planned pace, the fastest one that costs no strain."""
    if not is_planned(pace):
        return pace
    speeds = {}
    for name in list_usable_paces(travel_model):
        rate = travel_model.get_rate(travel_model.modes[0], name, travel_model.rested_levels, IDEAL_SURFACE)
        if not (rate.strain or rate.deferred_strain or rate.checks or travel_model.get_pace_limit(name)):
            speeds[name] = rate.mph
    return max(speeds, key=speeds.__getitem__, default="normal")
