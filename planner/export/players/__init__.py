"""Redaction: the single filter ahead of every players' export and of the players' window.

Its results hold no secret, so no writer has to keep one.
"""

from planner.export.players.disclosures import find_disclosure_warnings
from planner.export.players.maps import PlaceVisibility, classify_places, redact_map
from planner.export.players.trips import RedactedItinerary, compute_area_along_trip, redact_itinerary, redact_journal

__all__ = [
    "PlaceVisibility",
    "RedactedItinerary",
    "classify_places",
    "compute_area_along_trip",
    "find_disclosure_warnings",
    "redact_itinerary",
    "redact_journal",
    "redact_map",
]
