"""Remarks on a trip as a whole. The itinerary panel and every export share them."""

from collections import defaultdict
from collections.abc import Iterator

from planner.export.locations import name_point
from planner.model.clock import get_day
from planner.model.events import StockRanShort
from planner.model.party import Vehicle, VehicleKind
from planner.model.provisions import Resource
from planner.model.transport import TransportType
from planner.model.units import Units, format_number
from planner.rules.modes import VESSELS
from planner.rules.travel_model import STRAIN_EPSILON
from planner.simulation.itinerary import Entry, Itinerary

_TRANSPORTS_BY_KIND: frozendict[VehicleKind, TransportType] = frozendict(
    {"cart": "ground", "wagon": "ground", "carpet": "flight", **{kind: name for name, kind in VESSELS.items()}}
)
_COMPARATIVES = frozendict(fastest="faster", safest="safer")


def list_remarks(itinerary: Itinerary, units: Units | None = None, *, for_players: bool = False) -> list[str]:
    """Return the remarks, most urgent first. Those on how the route was chosen are for the GM only."""
    travel_model, remarks = (
        itinerary.travel_model,
        [format_strain_warning(itinerary), *list_shortage_warnings(itinerary)],
    )
    if not for_players:
        if itinerary.hours and not (itinerary.is_optimal or is_drawn(itinerary)):
            comparative = _COMPARATIVES[itinerary.trip.goal]
            remarks.append(f"This route is the best found, not proved: a {comparative} one may exist.")
        remarks += _explain_unused_vehicles(itinerary, units or itinerary.campaign.units)
    remarks += travel_model.get_remarks()
    if not itinerary.trip.play and itinerary.trip.inherited_state and any(itinerary.starting_strain):
        remarks.append(f"The party starts with the {travel_model.rules.strain_name} left from its last trip.")
    remarks += travel_model.get_strain_remarks([travel_model.travelers[index] for index in itinerary.strained_indexes])
    if itinerary.expected_strain:
        amounts = ", ".join(f"{name} {format_number(amount, 1)}" for name, amount in itinerary.expected_strain.items())
        strain_name = travel_model.rules.strain_name.capitalize()
        remarks.append(f"{strain_name} to expect from failed checks, not counted until rolled: {amounts}.")
    if itinerary.fare:
        remarks.append(f"Fares come to {format_number(itinerary.fare)}.")
    return [*filter(None, remarks)]


def format_strain_warning(itinerary: Itinerary) -> str:
    """Return a warning if anyone's expected strain passes their limit, or else an empty string."""
    traveler, amount, limit = itinerary.peak_strain
    if amount <= limit + STRAIN_EPSILON:
        return ""
    decimals = 1 if round(amount, 1) > limit else 3
    return (
        f"{traveler} can expect {format_number(amount, decimals)} {itinerary.travel_model.rules.strain_name}, past the "
        f"limit of {format_number(limit)}, so the party is unlikely to keep to this plan. "
        "Travel fewer hours a day, ease the pace, or rest on the way."
    )


def list_shortage_warnings(itinerary: Itinerary) -> list[str]:
    """Return a warning for each resource that runs out, with the day and the place at which it first does."""
    nights: dict[Resource, list[Entry]] = defaultdict(list)
    for entry in itinerary.entries:
        for event in entry.events:
            for resource in event.resources if isinstance(event, StockRanShort) else ():
                nights[resource].append(entry)
    return [
        f"The {resource} runs out on day {get_day(first.start_state.day_start)}, at "
        f"{name_point(itinerary, first.point, itinerary.campaign.units)}, and is short for "
        f"{f'{len(later) + 1} days' if later else '1 day'}. Carry more, forage, or go by a settlement."
        for resource, (first, *later) in nights.items()
    ]


def is_drawn(itinerary: Itinerary) -> bool:
    """Return whether every leg is drawn by hand, so that no route was searched for."""
    return all(stop.drawn for stop in itinerary.trip.waypoints[1:])


def _explain_unused_vehicles(itinerary: Itinerary, units: Units) -> Iterator[str]:
    """A trip in play has none: its itinerary does not show which vehicles have been used already."""
    if itinerary.trip.play or not itinerary.hours:
        return
    used_names = {vehicle.name for mode in {hour.mode for hour in itinerary.hours} for vehicle in mode.vehicles}
    for vehicle in itinerary.travel_model.party.vehicles:
        if vehicle.name not in used_names:
            yield f"{vehicle.name} is not used: {_explain_unused_vehicle(itinerary, vehicle, units)}."


def _explain_unused_vehicle(itinerary: Itinerary, vehicle: Vehicle, units: Units) -> str:
    travel_model, world, transport = itinerary.travel_model, itinerary.world, _TRANSPORTS_BY_KIND[vehicle.kind]
    if transport not in travel_model.rules.transports:
        return f"{travel_model.rules.title} has no travel by {transport}"
    if transport not in travel_model.conditions.transports:
        return f"travel by {transport} is not allowed on this trip"
    mode = next((mode for mode in travel_model.modes if vehicle in mode.vehicles), None)
    if mode is None:
        return f"the party takes only one {vehicle.kind}"
    if transport == "ship" and not any(place.port for place in world.places):
        return "no place on the map is a port"
    reason = (
        "the route is drawn without it"
        if is_drawn(itinerary)
        else f"no {_COMPARATIVES[itinerary.trip.goal]} route was found with it"
    )
    location = dict(itinerary.entries[0].state.modes.parked).get(mode.id)
    return f"it waits at {name_point(itinerary, location, units)}, and {reason}" if location else reason
