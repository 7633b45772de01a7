"""Formats events as sentences, for the itinerary and the log alike."""

from planner.model import events
from planner.model.clock import format_duration, format_time, get_day
from planner.model.map import Map
from planner.model.transport import ModeId
from planner.model.units import format_number
from planner.rules.travel_model import TravelModel

_ON_TIME_HOURS = 1 / 120  # a day that ends this near its usual time needs no remark
_CHECK_OUTCOMES = frozendict(  # for failure, then for success
    navigate=("Lost", "Navigation succeeds"),
    forage=("Foraging fails", "Foraging succeeds"),
    search=("The search fails", "The search succeeds"),
)
_REGAINED_CAUSES = frozendict(
    {
        "check": "works out where it is",
        "road": "finds its bearings at a road",
        "river": "finds its bearings at a river",
        "lake": "finds its bearings at a lake",
        "coast": "finds its bearings at the coast",
        "known place": "finds its bearings at a place that it knows",
        "obstacle": "finds its bearings where the way is blocked",
        "missing stop": "works out where it is when its goal is not there",
    }
)


def describe_event(world: Map, travel_model: TravelModel, event: events.Event) -> str:
    """Return a sentence without its full stop, or an empty string if there is nothing to say."""
    strain_name = travel_model.rules.strain_name

    def get_label(mode_id: ModeId) -> str:
        return next(mode.label for mode in travel_model.modes if mode.id == mode_id)

    match event:
        case events.StrainLimitReached(traveler, limit, is_past):
            return (
                f"{traveler} {'is past' if is_past else 'would pass'} the limit of {format_number(limit)} {strain_name}"
            )
        case events.Immobilized(text) | events.ExtraHourTravelled(text):
            return text
        case events.PaceEased(pace, cause):
            return f"Eased to {pace}: {describe_event(world, travel_model, cause)}"
        case events.ShelteredFromWeather():
            return "The party sits out the bad weather"
        case events.GroundedByWeather():
            return "The weather grounds the flyers today"
        case events.FlightLimitReached(flyer):
            return f"{flyer} can stay aloft no longer today"
        case events.WideWaterAhead():
            return "The water ahead is too wide to cross today"
        case events.ShortcutPostponed(shortcut_id):
            shortcut = world.get_shortcut(shortcut_id)
            return f"{shortcut.name or f'The {shortcut.kind}'} would not be finished today"
        case events.CampedEarly(for_safety):
            return "Stopped early: a night here is safer" if for_safety else "Stopped early, to set out fresh"
        case events.Lodged(place_id, late_hours):
            if abs(late_hours) < _ON_TIME_HOURS:
                return ""
            place, duration = world.get_place(place_id), format_duration(abs(late_hours))
            timing = f"Pressed on for {duration}" if late_hours > 0 else f"Stopped {duration} early"
            return f"{timing} to sleep in {place.name or f'a {place.kind}'}"
        case events.DayExtended():
            return "Pushed on to arrive today"
        case events.DepartureAwaited(mode_id, clock):
            return f"Waiting for {get_label(mode_id)}, which leaves at {format_time(clock)}"
        case events.Boarded(mode_id, point, fare):
            total = fare * len(travel_model.party.members)
            fares = f"; fare {format_number(fare)} each, {format_number(total)} in all" if fare else ""
            return f"Board {get_label(mode_id)} at {world.get_location_name(point)}{fares}"
        case events.VehicleLeft(mode_id, point):
            return f"{get_label(mode_id)} is left at {world.get_location_name(point)}"
        case events.Remounted(place_id):
            return f"Fresh mounts from {world.get_place(place_id).label}"
        case events.StealthLost(mode_id, miles):
            return f"No stealth in the last {format_number(miles)} miles: {get_label(mode_id)} is in plain sight"
        case events.PacedForDeadline(deadline):
            return f"Paced to arrive by day {get_day(deadline)}, {format_time(deadline)} with the least {strain_name}"
        case events.StockRanShort(resources):
            return f"Short of {' and '.join(resources)}"
        case events.CheckRolled(purpose, traveler, skill, total, dc, is_success):
            outcome = _CHECK_OUTCOMES[purpose][is_success]
            return f"{outcome} ({traveler}, {skill}{'' if total is None else f': {total}'} against {dc})"
        case events.BearingsRegained(cause):
            return f"The party had been lost, and {_REGAINED_CAUSES[cause]}"
        case events.Foraged(person_days):
            return f"Found food and water for {format_number(person_days)} person-day{'' if person_days == 1 else 's'}"
