"""The moves of a party in play. A planned route is one source of moves, and the GM's clicks are another."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from planner.errors import InvalidInputError
from planner.model.base import Point
from planner.model.campaign import Campaign
from planner.model.features import Place
from planner.model.schedule import ScheduleOptions
from planner.model.travel_state import TIME_EPSILON_HOURS
from planner.model.trip import Trip, Waypoint
from planner.play.commands import add_event_entries, move_party
from planner.play.connectors import turn_toward
from planner.play.dice import Dice, RollNeededError, RollRequest
from planner.play.discovery import reveal_places
from planner.play.halts import play_forage, play_halt, play_search
from planner.play.log import is_evident
from planner.play.session import assume_found, get_onward_stops, pause_at_encounter, play_entries, start_session
from planner.simulation.actions import Camp, Stay, Transition
from planner.simulation.itinerary import Itinerary
from planner.simulation.itinerary_builder import build_itinerary
from planner.simulation.paces import get_steady_pace, get_trip_model
lazy from planner.planning.trip_planner import TripPlanner
lazy from planner.play.navigator import Navigator, RolledRun
lazy from planner.play.plan_actions import list_leg_actions


class PlaceParty(NamedTuple):
    """Put the party at `point`. No time passes."""

    point: Point


class FollowRoute(NamedTuple):
    """Play the first `entry_count` entries of the trip's current itinerary."""

    itinerary: Itinerary
    entry_count: int


class Go(NamedTuple):
    """Go straight to `target`, as the party believes, with whatever camps that takes. The trip keeps its stops."""

    target: Point


class Search(NamedTuple):
    """Search the hex or, without hexes, the land within three miles. An interrupted search resumes."""


class Forage(NamedTuple):
    hours: float


class Rest(NamedTuple):
    hours: float


class Sleep(NamedTuple):
    """Camp here until the next day's start."""


type Move = PlaceParty | FollowRoute | Go | Search | Forage | Rest | Sleep


class MoveResult(NamedTuple):
    trip: Trip
    revealed_indexes: tuple[int, ...] = ()  # of the map's places that have become known to the players


def play_move(
    planner: TripPlanner, campaign: Campaign, trip: Trip, move: Move, totals: Mapping[str, int] = frozendict()
) -> MoveResult | RollRequest:
    """Play `move` up to its end or its first encounter.

    Where the table rolls its own dice, return the request for the first roll that is not in `totals`; nothing has
    happened then, and the caller repeats the move with the total under the request's key.
    """
    if isinstance(move, PlaceParty):
        _require_terrain(campaign, move.point)
        trip = move_party(campaign, trip, campaign.map.snap(move.point))
    elif not trip.waypoints:
        raise InvalidInputError("The party is nowhere yet. Click the map to put it there.")
    is_new_position = isinstance(move, PlaceParty) or not trip.play
    trip, found = start_session(trip)[0], list[Place]()
    start_place = campaign.map.find_place_at(trip.true_state.point) if is_new_position else None
    dice = Dice(None if trip.rolls.manual_dice else trip.rolls.seed or 0, totals)
    try:
        match move:
            case FollowRoute(itinerary, entry_count):
                trip, found = _follow_route(planner, replace(itinerary, trip=trip), entry_count, dice)
            case Go(target):
                trip, found = _go(planner, campaign, trip, target, dice)
            case Search():
                trip, found = play_search(campaign, trip, dice)
            case Forage(hours):
                trip = play_forage(campaign, trip, hours, dice)
            case Rest(hours):
                trip = play_halt(campaign, trip, Stay(hours, goes_ashore=False))[0]
            case Sleep():
                trip = play_halt(campaign, trip, Camp())[0]
    except RollNeededError as error:
        return error.request
    return MoveResult(*reveal_places(campaign.map, trip, [start_place, *found] if start_place else found))


def find_interrupted_move(campaign: Campaign, trip: Trip) -> Move | None:
    """Return the move that finishes what an encounter interrupted: a free move, work, or else the night."""
    if (session := trip.play) is None:
        return None
    if session.is_mid_move:
        return Go(trip.waypoints[1].point)
    if work := session.resumable_work:
        return Search() if work.kind == "search" else Forage(work.total_hours)
    night_check = session.state.day_start + get_trip_model(campaign, trip).time_model.night_check_hours
    return Sleep() if session.state.clock > night_check and not session.state.is_aboard else None


def _go(planner: TripPlanner, campaign: Campaign, trip: Trip, target: Point, dice: Dice) -> tuple[Trip, list[Place]]:
    """Put a drawn leg to `target` before the trip's stops, and play it. Only that leg is planned."""
    _require_terrain(campaign, target)
    trip, session = start_session(trip)
    session = turn_toward(campaign, session, campaign.map.snap(target))
    trip = replace(trip, play=session)
    pace = get_steady_pace(get_trip_model(campaign, trip), trip.pace)
    leg = Waypoint(trip.waypoints[0].point), Waypoint(campaign.map.snap(target), drawn=True, pace=pace)
    intended = planner.plan_itinerary(
        campaign, replace(trip, waypoints=leg, schedule=ScheduleOptions(), avoid=()), refine=False
    )
    is_resumed = session.is_mid_move and trip.waypoints[1].point == leg[1].point
    session = replace(session, is_mid_move=True, move_count=session.move_count + (0 if is_resumed else 1))
    trip = replace(trip, waypoints=(*leg, *get_onward_stops(trip)), play=session)
    return _follow_route(planner, replace(intended, trip=trip, next_leg_index=1), None, dice)


def _follow_route(
    planner: TripPlanner, intended: Itinerary, entry_count: int | None, dice: Dice
) -> tuple[Trip, list[Place]]:
    """Play `entry_count` entries of `intended`, or all. With navigation, play the same hours of what really happens."""
    trip, world, entries = intended.trip, intended.world, intended.entries[:entry_count]
    itinerary, ending = intended, list[Transition]()
    if trip.wilderness.navigation or trip.true_state.disorientation:
        until = entries[-1].end if entry_count and entries else math.inf
        itinerary, ending = _navigate(planner, intended, dice, until)
        entries = [entry for entry in itinerary.entries if entry.start < until - TIME_EPSILON_HOURS]
    itinerary, played_count = pause_at_encounter(itinerary, len(entries))
    trip = play_entries(itinerary, played_count) if played_count else _stay_in_place(trip, ending)
    if played_count == len(itinerary.entries):
        trip = add_event_entries(
            intended.campaign, trip, [event for transition in ending for event in transition.events]
        )
    passed = (place for entry in itinerary.entries[:played_count] for place in entry.places)
    return trip, [place for place in passed if is_evident(world, place)]


def _navigate(
    planner: TripPlanner, intended: Itinerary, dice: Dice, until: float
) -> tuple[Itinerary, list[Transition]]:
    """Return what really happens and, if the party regains its bearings at the end, the transitions of that."""
    campaign, (trip, session) = intended.campaign, start_session(intended.trip)
    problem, disorientation = planner.build_problem(campaign, assume_found(trip)), session.state.disorientation
    start = problem.start.evolve(disorientation=disorientation)
    check_until = until if trip.wilderness.navigation else -math.inf
    run = RolledRun(Navigator(problem), start, dice, check_until=check_until, is_free_move=session.is_mid_move)
    actions = [action for leg in list_leg_actions(problem, intended) for action in leg]
    leg_index = run.resume_astray(actions) if disorientation else run.follow(actions)
    itinerary = build_itinerary(campaign, trip, problem.simulator, start, run.transitions)
    if leg_index is None:
        return replace(itinerary, next_leg_index=intended.next_leg_index), []
    if itinerary.entries:
        itinerary.entries[-1].state = run.state
    ending = [*takewhile(lambda transition: transition.activity is None, reversed(run.transitions))]
    return replace(itinerary, next_leg_index=leg_index), ending[::-1]


def _stay_in_place(trip: Trip, transitions: list[Transition]) -> Trip:
    """End a move that took no time: it had no length, or the party regained its bearings before it set out."""
    trip, session = start_session(trip)
    state = transitions[-1].state if transitions else session.state
    here = Waypoint(state.point) if transitions and not state.disorientation else trip.waypoints[0]
    stops = get_onward_stops(trip) or (here,)
    return replace(trip, waypoints=(here, *stops), play=replace(session, state=state, is_mid_move=False))


def _require_terrain(campaign: Campaign, point: Point) -> None:
    if campaign.map.get_terrain(point) is None:
        raise InvalidInputError("That is off the map. Choose a point that has terrain.")
