"""The base of analysis pages whose results are alternative trips that the GM can adopt."""

from collections.abc import Callable
from typing import override

from planner.export.analysis_reports import AnalysisReport
from planner.model.campaign import Campaign
from planner.model.trip import Trip
from planner.simulation.itinerary import Itinerary
from planner.ui.analysis.page import AnalysisPage
from planner.ui.analysis.specs import AnalysisSpec
from planner.ui.text_table import Row, TextTable
from planner.ui.trip.route_tool import RouteTool
from planner.ui.workspace import Workspace


class TripChoicePage[T](AnalysisPage[T]):
    column_count = 4

    def __init__(
        self, workspace: Workspace, spec: AnalysisSpec, build_report: Callable[[Campaign, T], AnalysisReport]
    ) -> None:
        super().__init__(workspace, spec, build_report)
        self.tool = RouteTool(workspace)
        self.table = TextTable(spec.title, ("",) * self.column_count, 0)
        self.results_layout.addWidget(self.table, 1)
        self._analysed_trip, self._offered_trips = self.document.trip, list[Trip]()
        self.table.clicked.connect(lambda index: self.adopt_trip(index.row()))
        self.table.activated.connect(lambda index: self.adopt_trip(index.row()))

    @property
    def itineraries(self) -> list[Itinerary]:
        """The itinerary for each row of the report."""
        raise NotImplementedError

    @property
    def trip(self) -> Trip:
        """The trip being analysed. Adopting an alternative leaves it unchanged, so the list is stable."""
        if self.document.trip not in self._offered_trips:
            self._analysed_trip, self._offered_trips = self.document.trip, []
        return self._analysed_trip

    @property
    def selected_index(self) -> int | None:
        """The index of the alternative that is the document's current trip, if any."""
        trips = [itinerary.trip for itinerary in self.itineraries]
        return trips.index(self.document.trip) if self.document.trip in trips else None

    def adopt_trip(self, index: int) -> None:
        self._offered_trips = [self._analysed_trip, *(itinerary.trip for itinerary in self.itineraries)]
        self.document.edit_trip("Take another way", self.itineraries[index].trip)

    def format_cells(self, cells: list[str]) -> tuple[str, ...]:
        """Map a row of the report's table to the panel's columns. A note on the strain goes on a second line."""
        return *cells[:-1], cells[-1].replace(", ", "\n")

    @override
    def show_result(self) -> None:
        self.table.setVisible(self.report is not None)
        if self.report:
            table, selected_index = self.report.tables[0], self.selected_index
            self.table.set_headings([column.heading for column in table.columns[: self.column_count]])
            self.table.set_rows(
                [
                    Row(self.format_cells(line.cells), "strong" if index == selected_index else "plain")
                    for index, line in enumerate(table.lines)
                ]
            )
