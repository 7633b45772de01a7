"""Steps a party along its itinerary. Each step moves some entries into the log, and leaves a trip of what remains."""

import math
from dataclasses import replace
from itertools import dropwhile, takewhile

import shapely

from planner.model.base import Point
from planner.model.clock import get_day
from planner.model.events import StockRanShort
from planner.model.map import Map
from planner.model.play import BelievedPosition, PendingCheck, PlaySession
from planner.model.route import segments_to_path
from planner.model.travel_state import TIME_EPSILON_HOURS
from planner.model.trip import Trip, Waypoint
from planner.play.connectors import RouteSplit, build_believed_position
from planner.play.log import build_log_entries, get_event_source
from planner.simulation.encounters import roll_encounters
from planner.simulation.itinerary import Itinerary

_PAUSE_MARGIN_HOURS = 1e-5  # past the night's check, so that the rest of the night does not repeat it
_DEPARTURE_TOLERANCE_HOURS = 1 / 60  # a departure is rounded to the minute
_POSITION_TOLERANCE = 1e-6  # in map units; covers the rounding error of a rotation


def start_session(trip: Trip) -> tuple[Trip, PlaySession]:
    """Return the trip in play, and its session, whether or not it was in play before."""
    if trip.play:
        return trip, trip.play
    session = _create_session(trip)
    waypoints = trip.waypoints * 2 if len(trip.waypoints) == 1 else trip.waypoints
    return replace(trip, waypoints=waypoints, play=session, original_waypoints=trip.waypoints), session


def _create_session(trip: Trip) -> PlaySession:
    """A party that was lost at the end of its earlier play stays lost if `trip` starts at its believed position."""
    state, inherited = trip.initial_state, trip.inherited_state
    if not (inherited and inherited.disorientation and state.clock > inherited.clock - _DEPARTURE_TOLERANCE_HOURS):
        return PlaySession(state)
    if not trip.wilderness.navigation or math.dist(inherited.believed_point, state.point) > _POSITION_TOLERANCE:
        return PlaySession(state)
    true_state = state.relocate(inherited.point).evolve(disorientation=inherited.disorientation)
    return PlaySession(true_state, believed_position=BelievedPosition(state.point, state.point))


def has_arrived(trip: Trip) -> bool:
    """Return whether a party in play has nowhere left to go, as in free travel between two moves."""
    return trip.play is not None and not trip.play.is_mid_move and len({stop.point for stop in trip.waypoints}) == 1


def get_onward_stops(trip: Trip) -> tuple[Waypoint, ...]:
    """Return the stops still to be reached by a party that leaves its route, without the end of a free move."""
    here, *stops = trip.waypoints
    if trip.play and trip.play.is_mid_move:
        del stops[:1]
    else:
        stops = [*dropwhile(lambda stop: stop.point == here.point, stops)]
    return (replace(stops[0], drawn=False, shape_points=()), *stops[1:]) if stops else ()


def assume_found(trip: Trip) -> Trip:
    """Return the trip of a lost party as if it knew where it is."""
    if not (trip.play and trip.play.state.disorientation):
        return trip
    state = trip.play.state.evolve(disorientation=None)
    waypoints = replace(trip.waypoints[0], point=state.point), *trip.waypoints[1:]
    return replace(trip, waypoints=waypoints, play=replace(trip.play, state=state))


def pause_at_encounter(itinerary: Itinerary, entry_count: int) -> tuple[Itinerary, int]:
    """Return the number of entries, at most `entry_count`, up to the first encounter. A night is split at its check."""
    roll = next((roll for roll in roll_encounters(itinerary, entry_count) if roll.encounter), None)
    if roll is None:
        return itinerary, entry_count
    index, entries = roll.entry_index, itinerary.entries
    if (night := entries[index]).is_night and night.end > roll.clock + _PAUSE_MARGIN_HOURS:
        clock, before = roll.clock + _PAUSE_MARGIN_HOURS, night.start_state
        events = tuple(event for event in night.events if not isinstance(event, StockRanShort))
        state = before.evolve(clock=clock, hour_pace=None)
        first = replace(night, hours=clock - night.start, state=state, events=events, halt_checks=())
        rest = replace(night, start=clock, hours=night.end - clock, start_state=state, hazard=0, is_night=False)
        itinerary = replace(itinerary, entries=[*entries[:index], first, rest, *entries[index + 1 :]])
    return itinerary, index + 1


def count_entries_to_event(itinerary: Itinerary) -> int:
    """Return the number of entries up to the first in which something is met, rolled, reached or changed."""
    with_encounters = {roll.entry_index for roll in roll_encounters(itinerary) if roll.encounter}
    log = itinerary.trip.play.log if itinerary.trip.play else ()
    logged = {entry.source for entry in log if entry.day == itinerary.days[0].number}
    for index, entry in enumerate(itinerary.entries):
        has_news = any(get_event_source(event) not in logged for event in entry.events)
        reaches_place = entry.kind == "travel" and entry.places
        changes_day = get_day(entry.end) != get_day(entry.start) and itinerary.trip_calendar.get_remarks(
            get_day(entry.end)
        )
        if index in with_encounters or entry.checks or has_news or reaches_place or changes_day:
            return index + 1
    return len(itinerary.entries)


def count_entries_to_camp(itinerary: Itinerary) -> int:
    """Return the number of entries before the next night's halt; on a vessel that makes none, before midnight."""
    entries, has_moved = itinerary.entries, False
    for index, entry in enumerate(entries):
        if entry.kind == "camp" or entry.is_night:
            if has_moved or any(earlier.is_night for earlier in entries[:index]):
                return index
        elif entry.kind == "travel":
            if has_moved and entry.mode.is_vessel and get_day(entry.start) != get_day(entries[index - 1].start):
                return index
            has_moved = True
    return len(entries)


def play_entries(itinerary: Itinerary, entry_count: int) -> Trip:
    """Return the trip after the first `entry_count` entries of its itinerary have happened."""
    split = RouteSplit(itinerary, entry_count)
    session = replace(record_entries(itinerary, entry_count), connectors=split.build_connectors())
    session = replace(
        session,
        is_mid_move=session.is_mid_move and split.leg_index == 0,
        believed_position=build_believed_position(itinerary.campaign, session),
    )
    waypoints = _get_remaining_waypoints(itinerary, entry_count, split, session)
    return replace(start_session(itinerary.trip)[0], waypoints=waypoints, play=session)


def record_entries(itinerary: Itinerary, entry_count: int) -> PlaySession:
    """Return the trip's session with its log and state carried through the first `entry_count` entries."""
    session, entries = start_session(itinerary.trip)[1], itinerary.entries[:entry_count]
    rolls, state = roll_encounters(itinerary, entry_count), entries[-1].state
    # A check that is sure to fail is in the strain already. For the others, the table's dice replace the mean.
    checks = [check for entry in entries for check in entry.checks if check.expected_strain < 1]
    check_ids = (*session.last_check_ids, *(roll.check_id for roll in rolls))
    return replace(
        session,
        state=replace(state, strain=replace(state.strain, expected=frozendict()), hour_pace=None),
        log=(*session.log, *build_log_entries(itinerary, entry_count, rolls)),
        connectors=session.connectors if itinerary.trip.true_state is session.state else (),
        last_step_index=len(session.log),
        pending_checks=tuple(
            PendingCheck(
                check.traveler_name, f"{check.roll} DC {check.dc}", check.stake, int(check.expected_strain > 0)
            )
            for check in checks
        ),
        encounter_targets=tuple(roll.target for roll in rolls if roll.target),
        last_check_ids=tuple({check_id.night: check_id for check_id in check_ids}.values()),
        unchecked=itinerary.schedule_checks(entry_count)[1],
    )


def _get_remaining_waypoints(
    itinerary: Itinerary, entry_count: int, split: RouteSplit, session: PlaySession
) -> tuple[Waypoint, ...]:
    point, stops = session.as_believed.state.point, itinerary.trip.waypoints[split.leg_index + 1 :]
    if not stops:
        return Waypoint(point), Waypoint(point)
    halts = takewhile(lambda entry: entry.kind != "travel", itinerary.entries[entry_count:])
    stay_days, stay_hours = divmod(sum(halt.hours for halt in halts if halt.kind == "stay") + TIME_EPSILON_HOURS, 24)
    next_stop = stops[0]
    if itinerary.next_leg_index is not None:  # the route was left, so its bends are of no use
        next_stop = replace(next_stop, drawn=session.is_mid_move, shape_points=())
    elif next_stop.drawn and split.behind:
        next_stop = replace(
            next_stop, shape_points=_get_remaining_shape(itinerary.world, split, len(session.connectors[0].segments))
        )
    return Waypoint(point, stay_days=int(stay_days), stay_hours=round(stay_hours, 6)), next_stop, *stops[1:]


def _get_remaining_shape(world: Map, split: RouteSplit, connector_length: int) -> tuple[Point, ...]:
    """Return the bends of a drawn leg that lie past the next junction."""
    if world.grid:
        return tuple(world.snap(segment.end) for segment in split.rest_of_leg[connector_length:-1] if segment.anchor)
    points = segments_to_path(split.rest_of_leg)
    if len(points) < 3:
        return ()
    bends = shapely.get_coordinates(shapely.simplify(shapely.LineString(points), world.geometry.to_map_units(1e-6)))
    return tuple((x, y) for x, y in bends[1:-1].tolist())
