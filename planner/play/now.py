"""The campaign's "now": where a party's play has reached, which its next trip carries on from."""

from dataclasses import replace

from planner.model.campaign import Campaign
from planner.model.party import Party
from planner.model.trip import Trip, Waypoint
from planner.rules.loader import get_rules
from planner.simulation.trip_calendar import TripCalendar


def find_latest_played_trip(campaign: Campaign, party: Party) -> Trip | None:
    """Return the trip on which `party` has played furthest in time. A dated trip counts as later than any undated."""
    calendar = get_rules(campaign).calendar

    def get_time(trip: Trip) -> tuple[bool, float]:
        return trip.date is not None, 24 * TripCalendar(calendar, trip).to_day_index(1) + trip.departure

    played = [trip for trip in reversed(campaign.trips) if trip.play and campaign.get_party(trip) == party]
    return max(played, key=get_time, default=None)


def continue_from_now(campaign: Campaign, trip: Trip) -> Trip:
    """Return a trip that is not in play with its party's date, time, strain and stock, and position if it has none.

    A lost party's trip starts at its believed position, since the players' outputs show the first waypoint.
    """
    if trip.play:
        return trip
    latest = find_latest_played_trip(campaign, campaign.get_party(trip))
    if latest is None or latest.play is None:
        return replace(trip, inherited_state=None)
    state = latest.play.state
    if state.disorientation:
        state = state.relocate(campaign.map.snap(state.point)).evolve(disorientation=state.disorientation)
    return replace(
        trip,
        waypoints=trip.waypoints or (Waypoint(campaign.map.snap(state.believed_point)),),
        date=latest.date,
        wilderness=latest.wilderness,
        rolls=replace(trip.rolls, manual_dice=trip.rolls.manual_dice or latest.rolls.manual_dice),
        inherited_state=state,
    ).with_departure(state.clock)
