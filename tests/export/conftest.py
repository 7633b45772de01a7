import pytest

from planner.export.formats import FORMATS
from planner.export.formatter import ItineraryFormatter
from planner.export.options import ExportOptions
from planner.export.players import redact_itinerary
from planner.render.paper.documents import encode_document
from tests.support.maps import PLANNER, plan_trip


@pytest.fixture
def export(qapp):
    """Return a function that exports a campaign's first trip as bytes."""

    def export_first_trip(campaign, format_name, *, players=False, **options):
        itinerary = plan_trip(campaign, campaign.trips[0]).itinerary
        formatter = (
            redact_itinerary(PLANNER, campaign, itinerary).formatter
            if players
            else ItineraryFormatter(campaign, itinerary)
        )
        return encode_document(FORMATS[format_name], formatter, ExportOptions(**{"width": 500, **options}))

    return export_first_trip
