"""The travel time matrix between a set of places."""

import math
from collections.abc import Callable
from functools import partial
from itertools import batched
from typing import override

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from planner.analysis.time_matrix import (
    MAX_POINT_COUNT,
    Endpoints,
    TimeMatrix,
    TripSummary,
    compute_time_matrix,
    list_major_places,
)
from planner.analysis.trips import derive_trip
from planner.export.analysis_reports import build_time_matrix_report
from planner.export.formatter import format_percent
from planner.model.base import Point
from planner.model.campaign import Campaign
from planner.model.clock import format_elapsed
from planner.model.trip import Trip
from planner.ui.analysis.page import AnalysisPage
from planner.ui.analysis.point_picker import PointPickerTool
from planner.ui.analysis.specs import AnalysisSpec
from planner.ui.controls import create_button, create_row
from planner.ui.overlay_painter import OverlayPainter
from planner.ui.toolbox import ROUTE_TOOL
from planner.ui.widgets import escape_tooltip, set_properties
from planner.ui.workspace import Workspace

_MAX_NAME_WIDTH, _CELL_PADDING = 130, 10  # pixels


class TimeMatrixPage(AnalysisPage[TimeMatrix]):
    hides_route = True

    def __init__(self, workspace: Workspace, spec: AnalysisSpec) -> None:
        super().__init__(workspace, spec, build_time_matrix_report)
        self.tool = PointPickerTool(workspace, self._toggle_point)
        self.table = set_properties(
            QTableWidget(), accessibleName="Travel times", tabKeyNavigation=False, wordWrap=False
        )
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.table.verticalHeader().setMaximumWidth(_MAX_NAME_WIDTH)
        self.table.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.default_places_button = create_button("Greatest places", lambda: self._set_points(None))
        self.clear_button = create_button("Clear", lambda: self._set_points([]))
        self.plan_button = create_button(
            "Plan this trip", self._plan_selected_trip, "Add the trip of the chosen cell, with its itinerary"
        )
        self.controls_layout.addLayout(
            create_row(self.default_places_button, self.clear_button, None, self.plan_button)
        )
        self.results_layout.addWidget(self.table, 1)
        self._selected_points: list[Point] | None = None  # None selects the most important places
        self._known_cells: dict[Endpoints, TripSummary | None] = {}
        self._known_inputs: tuple[Campaign, Trip] | None = None  # that `_known_cells` are valid for
        self.table.currentCellChanged.connect(self._on_cell_changed)
        workspace.document.opened.connect(lambda: setattr(self, "_selected_points", None))

    @property
    def points(self) -> list[Point]:
        return list_major_places(self.document.map) if self._selected_points is None else self._selected_points

    @property
    def selected_endpoints(self) -> Endpoints | None:
        """The origin and destination of the current cell, or None if there is no route between them."""
        matrix, row, column = self.result, self.table.currentRow(), self.table.currentColumn()
        if not matrix or min(row, column) < 0:
            return None
        endpoints = matrix.points[row], matrix.points[column]
        return endpoints if matrix.cells.get(endpoints) else None

    @override
    def build_request(self) -> tuple[Callable[..., TimeMatrix], tuple[object, ...]]:
        inputs = self.campaign, derive_trip(self.document.trip)
        if inputs != self._known_inputs:
            self._known_inputs, self._known_cells = inputs, {}
        return partial(compute_time_matrix, known_cells=self._known_cells), (*inputs, self.points)

    @override
    def show_result(self) -> None:
        if self.result:
            self._known_cells = self._known_cells | self.result.cells
        lines = self.report.tables[0].lines if self.report else []
        self.table.clear()
        self.table.setRowCount(len(lines))
        self.table.setColumnCount(len(lines))
        # Columns are numbered like the rows: the panel is too narrow for a second set of names.
        metrics, text_width = self.table.fontMetrics(), 0
        for row, line in enumerate(lines):
            name, *durations = line.cells
            for set_header, label in (
                (self.table.setVerticalHeaderItem, f"{row + 1}. {name}"),
                (self.table.setHorizontalHeaderItem, f"to {row + 1}"),
            ):
                set_header(row, header := QTableWidgetItem(label))
                header.setToolTip(escape_tooltip(name))
            for column, text in enumerate(map(_abbreviate_duration, durations)):
                self.table.setItem(row, column, cell := QTableWidgetItem(text))
                cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                text_width = max(text_width, metrics.size(0, text).width())
        self.table.horizontalHeader().setMinimumSectionSize(text_width + _CELL_PADDING)
        self.table.resizeRowsToContents()
        self.table.setVisible(len(lines) > 1)
        self._on_cell_changed()

    @override
    def paint_overlay(self, overlay: OverlayPainter) -> None:
        if self.result and (endpoints := self.selected_endpoints) and (summary := self.result.cells[endpoints]):
            overlay.draw_route(summary.path)
            distance = self.document.campaign.units.format_distance(summary.miles)
            overlay.draw_label(
                endpoints[1],
                f"{format_elapsed(summary.elapsed)} · {distance} · {format_percent(summary.encounter_chance)} risk",
            )
        overlay.draw_rings(self.result.points if self.result else self._selected_points or [], 15)

    def _toggle_point(self, point: Point) -> None:
        points, tolerance = self.points, 15 * self.workspace.canvas.units_per_pixel
        remaining = [other for other in points if math.dist(other, point) > tolerance]
        if remaining != points:
            self._set_points(remaining)
        elif len(points) >= MAX_POINT_COUNT:
            self.workspace.banner.show_message(
                f"The table has room for {MAX_POINT_COUNT} places. Click one to take it away."
            )
        elif self.document.map.get_terrain(point):
            self._set_points([*points, point])

    def _set_points(self, points: list[Point] | None) -> None:
        self._selected_points = points
        self.refresh()

    def _on_cell_changed(self) -> None:
        self.plan_button.setEnabled(self.selected_endpoints is not None)
        self.workspace.canvas.update()

    def _plan_selected_trip(self) -> None:
        if endpoints := self.selected_endpoints:
            self.document.add_trip("Plan a trip", derive_trip(self.document.trip, *endpoints))
            self.workspace.tools.select_tool(ROUTE_TOOL)


def _abbreviate_duration(duration: str) -> str:
    """Abbreviate the units in `duration` to fit a narrow column, with at most two on a line."""
    abbreviated = duration.replace(" days", "d").replace(" day", "d").replace(" h", "h").replace(" min", "m")
    return "\n".join(map(" ".join, batched(abbreviated.split(), 2, strict=False)))
