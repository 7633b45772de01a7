"""Groups the simulator's transitions into the entries of an itinerary."""

from collections.abc import Iterable
from itertools import groupby

from planner.model.campaign import Campaign
from planner.model.events import Boarded, Event, Remounted, StealthLost
from planner.model.route import Route, RouteSegment, join_segments
from planner.model.travel_state import TravelState
from planner.model.trip import Trip
from planner.simulation.actions import Halted, Transition, Travelled
from planner.simulation.itinerary import Entry, Itinerary
from planner.simulation.simulator import Simulator
from planner.simulation.visits import find_visits

_MILES_EPSILON = 1e-6


def build_itinerary(
    campaign: Campaign, trip: Trip, simulator: Simulator, start: TravelState, transitions: Iterable[Transition]
) -> Itinerary:
    entries = _group_transitions(simulator, start, transitions)
    if entries:  # deferred strain is charged on arrival
        last, strain_model = entries[-1], simulator.strain_model
        last.state = last.state.evolve(strain=strain_model.charge_deferred(last.state.strain))
        last.strain = strain_model.get_amounts(last.state.strain)
    legs: list[list[RouteSegment]] = [[] for _ in trip.waypoints[1:]]
    for part in (part for entry in entries for part in entry.parts):
        legs[part.leg_index].append(part.segment)
    route = Route(start.point, tuple(tuple(join_segments(leg)) for leg in legs))
    _assign_places(simulator, route, entries)
    for ride in _split_rides(entries):
        _annotate_ride(simulator, trip, ride)
    return Itinerary(campaign, trip, route, entries, simulator.strain_model.get_amounts(start.strain))


def _group_transitions(simulator: Simulator, start: TravelState, transitions: Iterable[Transition]) -> list[Entry]:
    entries: list[Entry] = []
    state, get_amounts = start, simulator.strain_model.get_amounts
    pending: tuple[Event, ...] = ()  # events that took no time, which the next entry reports
    for after, activity, events, _ in transitions:
        continues_hour = isinstance(activity, Travelled) and not activity.starts_hour and entries and entries[-1].parts
        is_remount = bool(events) and isinstance(events[0], Remounted) and bool(entries)
        if activity is None and not is_remount:
            pending += events
        else:
            if activity is not None and not continues_hour:
                kind = activity.kind if isinstance(activity, Halted) else "travel"
                entries.append(Entry(kind, state.clock, 0, simulator.get_mode(state), state, after, 0, (), 0))
            entry = entries[-1]
            entry.hours, entry.state, entry.total_miles = after.clock - entry.start, after, after.miles - start.miles
            entry.events, pending = entry.events + pending + events, ()
            if isinstance(activity, Travelled):
                entry.parts += (activity,)
            elif activity:
                entry.is_night, entry.halt_checks = activity.is_night, activity.checks
                entry.places = (simulator.world.get_place(activity.place_id),) if activity.place_id else ()
            if activity:
                entry.hazard, entry.strain = entry.hazard + activity.hazard, get_amounts(after.strain)
        state = after
    return entries


def _assign_places(simulator: Simulator, route: Route, entries: list[Entry]) -> None:
    visits = [visit for visit in find_visits(simulator.world, route.segments) if visit.route_miles > _MILES_EPSILON]
    visits.reverse()
    route_miles = 0.0
    for entry in entries:
        if not visits:
            return
        route_miles += sum(part.segment.miles for part in entry.parts)
        while entry.parts and visits and visits[-1].route_miles < route_miles + _MILES_EPSILON:
            entry.places += (visits.pop().place,)


def _split_rides(entries: list[Entry]) -> list[list[Entry]]:
    """Return the hours of each ride on a vessel, from one boarding to the next."""
    rides: list[list[Entry]] = []
    for mode, hours in groupby((entry for entry in entries if entry.parts), lambda entry: entry.mode):
        for index, hour in enumerate(hours if mode.is_vessel else ()):
            if index == 0 or any(isinstance(event, Boarded) for event in hour.events):
                rides.append([])
            rides[-1].append(hour)
    return rides


def _annotate_ride(simulator: Simulator, trip: Trip, ride: list[Entry]) -> None:
    """Add what depends on a ride's whole length: each hour's part of its hazard, and where stealth is lost."""
    travel_model, mode, total_miles = simulator.travel_model, ride[0].mode, ride[-1].state.ride_miles
    if mode.is_scheduled and total_miles:
        for hour in ride:
            hour.hazard = travel_model.encounter_model.get_ride_hazard(mode) * hour.miles / total_miles
    pace = trip.waypoints[ride[-1].parts[-1].leg_index + 1].pace or trip.pace
    if sight_miles := travel_model.get_stealth_loss_miles(mode, pace):
        threshold = max(total_miles - sight_miles, 0) + _MILES_EPSILON
        for hour in ride:
            if hour.state.ride_miles - hour.miles <= threshold < hour.state.ride_miles:
                hour.events += (StealthLost(mode.id, sight_miles),)
