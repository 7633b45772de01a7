"""Moves that a party makes where it stands: resting, foraging and searching."""

from dataclasses import replace

from planner.errors import InvalidInputError
from planner.model.campaign import Campaign
from planner.model.features import Place
from planner.model.play import PlaySession, UnfinishedWork, WorkKind
from planner.model.trip import Trip
from planner.play.commands import add_event_entries, add_log_entry, prepare_simulator
from planner.play.dice import Dice, RollRequest
from planner.play.discovery import SEARCH_RADIUS_MILES, list_searched_places
from planner.play.session import pause_at_encounter, record_entries, start_session
from planner.simulation.actions import Action, Gather, Work
from planner.simulation.itinerary_builder import build_itinerary

_MIN_WORK_HOURS = 1 / 60


def play_halt(campaign: Campaign, trip: Trip, action: Action) -> tuple[Trip, bool]:
    """Play `action` up to its first encounter. Also return whether it was completed."""
    simulator, state = prepare_simulator(campaign, trip)
    halts = build_itinerary(campaign, trip, simulator, state, simulator.run(state, [action]))
    halts, entry_count = pause_at_encounter(halts, len(halts.entries))
    return replace(trip, play=record_entries(halts, entry_count)), entry_count == len(halts.entries)


def play_forage(campaign: Campaign, trip: Trip, hours: float, dice: Dice) -> Trip:
    simulator, state = prepare_simulator(campaign, trip)
    wilderness, surface = simulator.travel_model.wilderness, state.surface._replace(road_te=None)
    if wilderness.get_forage_check(surface, hours, 0) is None:
        raise InvalidInputError(f"There is nothing to forage in {surface.terrain.label}. Move on first.")
    trip, is_complete = _play_work(campaign, trip, "forage", hours)
    if not is_complete:
        return trip
    trip, session = start_session(trip)
    state = session.state
    levels = simulator.strain_model.get_penalty_levels(state.strain)
    check = wilderness.get_forage_check(surface, hours, _count_earlier_foraging_days(session, hours), levels)
    assert check
    rolled = dice.roll_check("forage", check, state.clock)
    trip = add_event_entries(campaign, trip, [rolled])
    if not rolled.is_success:
        return trip
    roll, minimum, maximum, factor = wilderness.get_forage_yield(surface)
    total = dice.roll_total(RollRequest(f"yield {state.clock:.2f}", f"Roll {roll} for the person-days found", roll))
    gathered = simulator.advance(state, Gather(min(max(total, minimum), maximum) * factor))
    trip, session = start_session(add_event_entries(campaign, trip, gathered.events))
    return replace(trip, play=replace(session, state=gathered.state))


def get_search_hours(campaign: Campaign, trip: Trip) -> float:
    """Return how long a whole search takes where the party stands."""
    simulator, state = prepare_simulator(campaign, trip)
    width_miles = campaign.map.scale if campaign.map.grid else 2 * SEARCH_RADIUS_MILES
    return simulator.travel_model.wilderness.get_search_hours(state.surface, width_miles)


def play_search(campaign: Campaign, trip: Trip, dice: Dice) -> tuple[Trip, list[Place]]:
    """Also return the places that are found. The GM alone is told of what stays hidden."""
    trip, is_complete = _play_work(campaign, trip, "search", get_search_hours(campaign, trip))
    if not is_complete:
        return trip, []
    simulator, state = prepare_simulator(campaign, trip)
    levels = simulator.strain_model.get_penalty_levels(state.strain)
    check = simulator.travel_model.wilderness.get_search_check(state.surface, levels)
    rolled = check and dice.roll_check("search", check, state.clock)
    unknown = [place for place in list_searched_places(campaign.map, state.inner_point) if not place.is_known]
    found = [place for place in unknown if not place.secret] if not rolled or rolled.is_success else []
    trip = add_event_entries(campaign, trip, [rolled] if rolled else [])
    text = f"The search finds {', '.join(place.label for place in found) or 'nothing new'}."
    trip = add_log_entry(trip, text, "event")
    if hidden := [place.label for place in unknown if place not in found]:
        trip = add_log_entry(trip, f"Still hidden here: {', '.join(hidden)}.", "event", secret=True)
    return trip, found


def _play_work(campaign: Campaign, trip: Trip, kind: WorkKind, total_hours: float) -> tuple[Trip, bool]:
    """The hours of interrupted work of the same kind count toward `total_hours`."""
    trip, before = start_session(trip)
    done_hours = work.done_hours if (work := before.resumable_work) and work.kind == kind else 0
    trip, is_complete = play_halt(
        campaign, trip, Work(kind, max(total_hours - done_hours, _MIN_WORK_HOURS), trip.hours)
    )
    trip, session = start_session(trip)
    done_hours += sum(entry.hours for entry in session.log[len(before.log) :] if entry.kind == kind)
    unfinished = None if is_complete else UnfinishedWork(kind, session.state.point, total_hours, done_hours)
    return replace(trip, play=replace(session, unfinished_work=unfinished)), is_complete


def _count_earlier_foraging_days(session: PlaySession, hours: float) -> int:
    """Count the days of foraging at the same location before the day on which the last attempt began.

    The last attempt took `hours`. A night or an encounter splits an attempt into several log entries.
    """
    entries = [entry for entry in session.log if entry.kind == "forage"]
    first = entries.pop()
    remaining_hours = hours - first.hours
    while entries and remaining_hours > _MIN_WORK_HOURS:
        first = entries.pop()
        remaining_hours -= first.hours
    return len({entry.day for entry in entries if entry.where == first.where and entry.day < first.day})
