"""Builds the report of a trip's play log."""

from functools import cached_property

from planner.errors import ErrorRemedy, InvalidInputError
from planner.export.formatter import ItineraryFormatter
from planner.export.options import ExportOptions
from planner.export.players import redact_journal
from planner.export.report import Column, Report, Table, TableLine
from planner.model.campaign import Campaign
from planner.model.route import Route
from planner.model.trip import Trip
from planner.play.journal import build_journal
from planner.simulation.itinerary import Itinerary
from planner.simulation.paces import get_trip_model


def build_journal_formatter(campaign: Campaign, trip: Trip, *, for_players: bool) -> ItineraryFormatter:
    """Return a formatter for the log of `trip`. It needs no plan, so it works when no route continues."""
    if not trip.play:
        raise InvalidInputError(
            "This trip has no journal yet. Play some of it at the table first.", ErrorRemedy.OPEN_PLAY
        )
    starting_strain, route = get_trip_model(campaign, trip).starting_strain, Route(trip.play.state.point, ())
    if for_players:
        campaign, trip = redact_journal(campaign, trip)
    itinerary = Itinerary(campaign, trip, route, [], starting_strain)
    return ItineraryFormatter(campaign, itinerary, for_players=for_players, is_journal=True)


def build_report(formatter: ItineraryFormatter, options: ExportOptions) -> Report:
    """Return the journal report or the itinerary report, whichever `formatter` was built for."""
    return JournalReport(formatter) if formatter.is_journal else Report(formatter, options.detail)


class JournalReport(Report):
    def __init__(self, formatter: ItineraryFormatter) -> None:
        super().__init__(formatter)
        self._journal = build_journal(formatter.campaign, formatter.itinerary.trip)
        self.title, self.settings, self.summary, self.remarks = self._journal.title, self._journal.summary, [], []
        self.edition = f"Travel journal · {self.edition}"
        self.supplies, self.house_rules = [], []
        self.has_writing_space, self.warning = False, ""

    @cached_property
    def days(self) -> list[Table]:
        columns = [Column("Time", 7), Column("What happened")]
        return [
            Table(
                day.heading,
                self.formatter.units.format_distance(day.miles),
                columns,
                [
                    TableLine(
                        [line.time, f"{line.text} (GM only)" if line.secret else line.text], [], line.kind == "camp"
                    )
                    for line in day.lines
                ],
            )
            for day in self._journal.days
        ]
