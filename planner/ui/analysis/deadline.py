"""The deadline analysis: whether the party can arrive in time, and at what cost."""

from collections.abc import Callable
from typing import override

from planner.analysis.deadlines import DeadlineAnalysis, analyze_deadline
from planner.analysis.trajectory import Trajectory
from planner.export.analysis_reports import build_deadline_report, list_deadline_candidates
from planner.export.formatter import format_day_time
from planner.model.base import Point
from planner.simulation.itinerary import Itinerary
from planner.ui.analysis.specs import AnalysisSpec
from planner.ui.analysis.trip_choice_page import TripChoicePage
from planner.ui.controls import DayTimeEdit, create_row
from planner.ui.overlay_painter import OverlayPainter
from planner.ui.text_table import Row, TextTable
from planner.ui.widgets import create_label
from planner.ui.workspace import Workspace

_DEFAULT_DEADLINE_HOUR = 20


def suggest_deadline(workspace: Workspace) -> float:
    """Return the trip's own deadline, or else the evening of its day of arrival."""
    plan, trip = workspace.plan_controller.plan, workspace.document.trip
    return trip.schedule.deadline or (plan.itinerary.arrival if plan else 120) // 24 * 24 + _DEFAULT_DEADLINE_HOUR


class DeadlinePage(TripChoicePage[DeadlineAnalysis]):
    def __init__(self, workspace: Workspace, spec: AnalysisSpec) -> None:
        super().__init__(workspace, spec, build_deadline_report)
        self.deadline = DayTimeEdit("Deadline")
        self.deadline.set_clock(suggest_deadline(workspace))
        self.controls_layout.addLayout(create_row(create_label("Arrive by", "muted"), self.deadline, None))
        self.deadline.edited.connect(self.refresh)
        self.departure_table = TextTable("Leaving later", ("",) * 3, 0)
        self.results_layout.addWidget(self.departure_table, 2)
        self.departure_table.clicked.connect(lambda index: self._adopt_departure(index.row()))
        self.departure_table.activated.connect(lambda index: self._adopt_departure(index.row()))
        self._position_at_deadline: Point | None = None  # the furthest point reached by a deadline that cannot be met

    @property
    def itineraries(self) -> list[Itinerary]:
        return [itinerary for _, itinerary in list_deadline_candidates(self.result)] if self.result else []

    @override
    def build_request(self) -> tuple[Callable[..., DeadlineAnalysis], tuple[object, ...]]:
        return analyze_deadline, (self.campaign, self.trip, self.deadline.clock)

    @override
    def show_result(self) -> None:
        super().show_result()
        analysis = self.result
        self._show_departures()
        self._position_at_deadline = (
            Trajectory(analysis.best).get_point(analysis.deadline) if analysis and not analysis.least_strain else None
        )

    @override
    def paint_overlay(self, overlay: OverlayPainter) -> None:
        if self._position_at_deadline:
            overlay.draw_handles([self._position_at_deadline], active=True)
            overlay.draw_label(self._position_at_deadline, f"At best, here by {format_day_time(self.deadline.clock)}")

    def _show_departures(self) -> None:
        tables = self.report.tables[1:] if self.report else []
        self.departure_table.setVisible(bool(tables))
        for table in tables:
            day_heading, _, *time_headings = (column.heading for column in table.columns)
            self.departure_table.set_headings([day_heading, *time_headings])
            rows = [line.cells for line in table.lines]
            self.departure_table.set_rows(
                [Row((f"{day}: {weather}", time, arrival), "plain") for day, weather, time, arrival in rows]
            )

    def _adopt_departure(self, index: int) -> None:
        if self.result:
            departure = self.result.departures[index].trip.departure
            self.document.edit_trip("Leave on another day", self.document.trip.with_departure(departure))
