"""The GM's commands to a party in play. Each returns the trip, or the campaign and the trip, afterward."""

from collections.abc import Iterable
from dataclasses import replace
from random import Random

from planner.errors import ErrorRemedy, InvalidInputError
from planner.model.base import Point
from planner.model.campaign import Campaign
from planner.model.clock import format_duration, get_day
from planner.model.events import CampedEarly, Event, Lodged
from planner.model.party import Member
from planner.model.play import LogEntry, LogEntryKind, PlaySession
from planner.model.provisions import Stock
from planner.model.travel_state import TravelState
from planner.model.trip import Trip, Waypoint
from planner.model.units import format_number
from planner.play.log import describe_position, is_secret_event
from planner.play.session import get_onward_stops, record_entries, start_session
from planner.rules.games import get_travel_model
from planner.rules.loader import get_rules
from planner.rules.sheets import describe_changes
from planner.simulation.actions import Action, ExtendDay, Stay
from planner.simulation.encounters import build_context, draw_encounter
from planner.simulation.itinerary import Itinerary
from planner.simulation.itinerary_builder import build_itinerary
from planner.simulation.narration import describe_event
from planner.simulation.paces import get_trip_model
from planner.simulation.simulator import Simulator

_SAME_DAY_HOURS = 2  # after midnight, a note this soon after the last entry still belongs to that entry's day

# The log


def add_log_entry(
    trip: Trip,
    text: str,
    kind: LogEntryKind = "note",
    *,
    secret: bool = False,
    is_night: bool = False,
    source: str = "",
) -> Trip:
    trip, session = start_session(trip)
    state, last = session.state, session.log[-1] if session.log else None
    continues_day = last and state.has_travelled_today and state.clock - last.clock < _SAME_DAY_HOURS
    day = last.day if last and continues_day else get_day(state.clock)
    entry = LogEntry(kind, state.clock, day, text.strip(), secret=secret, is_night=is_night, source=source)
    return replace(trip, play=replace(session, log=(*session.log, entry)))


def add_event_entries(campaign: Campaign, trip: Trip, events: Iterable[Event]) -> Trip:
    for event in events:
        text = describe_event(campaign.map, get_trip_model(campaign, trip), event)
        trip = add_log_entry(trip, f"{text}.", "event", secret=is_secret_event(campaign.map, event))
    return trip


def edit_log_entry(trip: Trip, index: int, text: str) -> Trip:
    """Replace the entry's text or, if `text` is blank, delete the entry."""
    trip, session = start_session(trip)
    log, last_step_index = [*session.log], session.last_step_index
    if text.strip():
        log[index] = replace(log[index], text=text.strip())
    else:
        del log[index]
        last_step_index -= index < last_step_index
    return replace(trip, play=replace(session, log=tuple(log), last_step_index=last_step_index))


def set_entry_secret(trip: Trip, index: int, *, secret: bool) -> Trip:
    trip, session = start_session(trip)
    log = (*session.log[:index], replace(session.log[index], secret=secret), *session.log[index + 1 :])
    return replace(trip, play=replace(session, log=log))


def draw_encounter_here(campaign: Campaign, trip: Trip, dice: Random, *, is_night: bool = False) -> str:
    """Return something from the tables that fit where the party stands."""
    simulator, state = prepare_simulator(campaign, trip)
    context = build_context(
        simulator.travel_model, state, simulator.get_mode(state), is_halted=is_night, is_night=is_night
    )
    return draw_encounter(campaign.encounter_tables, context, dice)[0]


# Strain and injuries


def add_strain(campaign: Campaign, trip: Trip, names: list[str], amount: float) -> Trip:
    """A negative `amount` is recovery."""
    for name in names:
        trip = _change_strain(campaign, trip, name, amount)
    plural, singular = ("take", "takes") if amount > 0 else ("shake off", "shakes off")
    verb = singular if len(names) == 1 else plural
    return add_log_entry(
        trip, f"{', '.join(names)} {verb} {format_number(abs(amount))} {get_rules(campaign).strain_name}.", "event"
    )


def set_check_result(campaign: Campaign, trip: Trip, index: int, *, failed: bool) -> Trip:
    """Mark one of the last step's checks as failed, or take that back."""
    trip, session = start_session(trip)
    check, source = session.pending_checks[index], f"check {index}"
    if failed == check.failed:
        return trip
    checks = (*session.pending_checks[:index], replace(check, failed=failed), *session.pending_checks[index + 1 :])
    trip = replace(trip, play=replace(session, pending_checks=checks))
    trip = _change_strain(campaign, trip, check.who, check.strain if failed else -check.strain)
    if failed:
        text = f"{check.who} fails the {check.roll}{f': {check.stake}' if check.stake else ''}."
        return add_log_entry(trip, text, "event", source=source)
    recorded = [
        number for number in range(session.last_step_index, len(session.log)) if session.log[number].source == source
    ]
    return edit_log_entry(trip, recorded[-1], "") if recorded else trip


def change_member(campaign: Campaign, trip: Trip, member: Member) -> tuple[Campaign, Trip]:
    """Record an injury, a cure or a lost mount. It goes on the party's own sheet, since it outlasts the trip."""
    party = campaign.get_party(trip)
    old = party.find_traveler(member.name)
    changed = replace(party, members=tuple(member if other is old else other for other in party.members))
    get_travel_model(get_rules(campaign), changed, trip.conditions)  # which refuses a party that makes no sense
    if not isinstance(old, Member) or not (changes := describe_changes(old, member)):
        raise InvalidInputError(f"Nothing about {member.name} has changed. Change a figure first.")
    parties = tuple(changed if other is party else other for other in campaign.parties)
    return replace(campaign, parties=parties), add_log_entry(trip, f"{member.name}: {'; '.join(changes)}.", "event")


# Position and time


def change_destination(campaign: Campaign, trip: Trip, destination: Point) -> Trip:
    """Any stops that were left are given up."""
    trip, session = start_session(trip)
    trip = replace(trip, waypoints=(trip.waypoints[0], Waypoint(destination)), play=replace(session, is_mid_move=False))
    return add_log_entry(trip, f"Turned toward {describe_position(campaign, destination, is_in_place=True)}.", "event")


def move_party(campaign: Campaign, trip: Trip, point: Point) -> Trip:
    """The party turns out to be somewhere else: swept away or teleported. No time passes."""
    here, is_first_position = Waypoint(point), len(trip.waypoints) < 2 and not trip.play
    trip, session = start_session(replace(trip, waypoints=(here,)) if is_first_position else trip)
    session = replace(session, state=session.state.relocate(point), connectors=(), is_mid_move=False)
    trip = replace(trip, waypoints=(here, *(get_onward_stops(trip) or (here,))), play=session)
    trip = replace(trip, play=replace(session, state=prepare_simulator(campaign, trip)[1]))
    return add_log_entry(
        trip,
        f"{'Starting' if is_first_position else 'Now'} at {describe_position(campaign, point, is_in_place=True)}.",
        "event",
    )


def delay_party(campaign: Campaign, trip: Trip, hours: float, reason: str = "", *, is_lost_time: bool = True) -> Trip:
    """Time passes where the party stands. Lost time, as in being lost, comes out of the day's hours of travel."""
    day_hours = trip.waypoints[1].hours or trip.hours
    halts, session = _halt(
        campaign, trip, Stay(hours, goes_ashore=False, uses_day_hours=day_hours if is_lost_time else 0)
    )
    text, reason = f"{'Lost' if is_lost_time else 'Halted for'} {format_duration(hours)}", reason.strip().rstrip(".")
    trip, before = start_session(add_log_entry(trip, f"{text}: {reason}." if reason else f"{text}.", "event"))
    encounters = [entry for entry in session.log[session.last_step_index :] if entry.kind == "encounter"]
    if not halts.nights:  # the last step's checks may still be to roll
        session = replace(
            session,
            last_step_index=before.last_step_index,
            pending_checks=before.pending_checks,
            encounter_targets=before.encounter_targets,
        )
    return replace(trip, play=replace(session, log=(*before.log, *encounters)))


def set_stock(campaign: Campaign, trip: Trip, carried: Stock) -> Trip:
    """Record what the party has bought, found or lost."""
    trip, session = start_session(trip)
    stock = prepare_simulator(campaign, trip)[1].stock
    if stock is None:
        raise InvalidInputError("This trip does not count food and water. Turn that on first.")
    return replace(trip, play=replace(session, state=session.state.evolve(stock=replace(stock, carried=carried))))


def can_push_on(itinerary: Itinerary) -> bool:
    """Return whether the party is about to camp only by choice or because the day's hours are used."""
    state, entries = itinerary.trip.true_state, itinerary.entries
    if not (entries and entries[0].kind == "camp" and state.has_travelled_today):
        return False
    latest = state.day_start + itinerary.travel_model.time_model.max_day_hours
    return all(isinstance(event, Lodged | CampedEarly) for event in entries[0].events) and state.clock < latest - 1 / 60


def push_on(itinerary: Itinerary) -> Trip:
    """Overrule the camp that `itinerary` begins with: if the day's hours are used, today runs an hour longer."""
    trip, session = start_session(itinerary.trip)
    simulator, state = prepare_simulator(itinerary.campaign, trip)
    has_hours = (
        simulator.get_hours_left(state, simulator.get_mode(state), trip.waypoints[1].hours or trip.hours) > 1 / 60
    )
    return replace(trip, play=replace(session, state=simulator.advance(state, ExtendDay(0 if has_hours else 1)).state))


def prepare_simulator(campaign: Campaign, trip: Trip) -> tuple[Simulator, TravelState]:
    simulator = Simulator(campaign, get_trip_model(campaign, trip), trip)
    return simulator, simulator.resolve_state(start_session(trip)[0].true_state)


def _halt(campaign: Campaign, trip: Trip, action: Action) -> tuple[Itinerary, PlaySession]:
    """Time can pass even for a party that has no way on, since the simulator needs no route."""
    trip = start_session(trip)[0]
    simulator, state = prepare_simulator(campaign, trip)
    halts = build_itinerary(campaign, trip, simulator, state, simulator.run(state, [action]))
    return halts, record_entries(halts, len(halts.entries))


def _change_strain(campaign: Campaign, trip: Trip, name: str, amount: float) -> Trip:
    trip, session = start_session(trip)
    strain = prepare_simulator(campaign, trip)[1].strain
    if campaign.get_party(trip).find_traveler(name) is None and name not in strain.taken:
        raise InvalidInputError(f"The party no longer has anyone called {name}.", ErrorRemedy.EDIT_PARTY)
    strain = replace(strain, taken=strain.taken | {name: max(0, strain.taken.get(name, 0) + amount)})
    return replace(trip, play=replace(session, state=replace(session.state, strain=strain)))
