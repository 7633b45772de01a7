"""The contents of the players' window."""

from typing import NamedTuple

from planner.errors import PlannerError
from planner.export.formatter import ItineraryFormatter
from planner.export.players.maps import redact_map
from planner.export.players.trips import redact_itinerary, redact_journal
from planner.model.campaign import Campaign
from planner.model.map import Map
from planner.model.play import PlaySession
from planner.model.trip import Trip
from planner.planning.trip_planner import TripPlanner
from planner.simulation.itinerary import Itinerary


class PlayersView(NamedTuple):
    map: Map
    play: PlaySession | None
    formatter: ItineraryFormatter | None
    warnings: list[str]


def build_players_view(
    planner: TripPlanner, campaign: Campaign, trip: Trip, itinerary: Itinerary | None
) -> PlayersView:
    """Redact `campaign` and `trip`. If the trip cannot be redacted, the view has only the map and a warning."""
    play = redact_journal(campaign, trip)[1].play if trip.play else None
    try:
        formatter, warnings = redact_itinerary(planner, campaign, itinerary) if itinerary else (None, [])
    except PlannerError as error:
        formatter, warnings = None, [str(error)]
    return PlayersView(redact_map(campaign), play, formatter, warnings)
