"""The alternative routes analysis."""

from collections.abc import Callable
from dataclasses import replace
from typing import override

import numpy as np
import shapely

from planner.analysis.alternatives import AlternativeSet, find_alternatives
from planner.analysis.via_points import build_route_shape, measure_separation
from planner.export.analysis_reports import build_alternatives_report
from planner.model.base import FloatArray
from planner.model.schedule import ScheduleOptions
from planner.render.collision import compute_clearances
from planner.render.route import paint_route_stops
from planner.render.route_marks import RouteMarks, build_route_marks
from planner.simulation.itinerary import Itinerary
from planner.ui.analysis.plot import BADGE_SIZE, TradeoffPlot, get_route_colour, paint_route_badge
from planner.ui.analysis.specs import AnalysisSpec
from planner.ui.analysis.trip_choice_page import TripChoicePage
from planner.ui.canvas.tool import ToolEvent
from planner.ui.forms import Form
from planner.ui.overlay_painter import OverlayPainter
from planner.ui.trip.route_tool import RouteTool
from planner.ui.workspace import Workspace

_TOLERANCE_PIXELS = 9  # for clicking a route


class AlternativesPage(TripChoicePage[AlternativeSet]):
    column_count = 2

    def __init__(self, workspace: Workspace, spec: AnalysisSpec) -> None:
        super().__init__(workspace, spec, build_alternatives_report)
        self.tool, self.plot = _AlternativePickerTool(self), TradeoffPlot(workspace.canvas_controller)
        self.lodging = Form(ScheduleOptions(), ["lodging"])
        self.controls_layout.addWidget(self.lodging)
        self.results_layout.insertWidget(0, self.plot)
        self.lines: list[shapely.MultiLineString] = []
        self._badge_candidates: list[FloatArray] = []  # candidate badge positions for each route
        self._waypoint_marks = RouteMarks()
        workspace.plan_controller.requested.connect(self._sync_route_visibility)
        self.plot.route_clicked.connect(self.adopt_trip)
        self.lodging.edited.connect(self._on_lodging_edited)

    @property
    def itineraries(self) -> list[Itinerary]:
        return [alternative.itinerary for alternative in self.result.alternatives] if self.result else []

    @override
    def build_request(self) -> tuple[Callable[..., AlternativeSet], tuple[object, ...]]:
        return find_alternatives, (self.campaign, self.trip)

    @override
    def format_cells(self, cells: list[str]) -> tuple[str, ...]:
        name, time, distance, risk = cells
        return name, f"{time}\n{distance} · {risk}"

    @override
    def show_result(self) -> None:
        super().show_result()
        self.lodging.set_value(self.document.trip.schedule)
        self.plot.set_routes(self.itineraries, self.selected_index)
        self.lines = [build_route_shape(self.document.map, itinerary.route.path) for itinerary in self.itineraries]
        indexes = range(len(self.lines) if len(self.lines) > 1 else 0)
        self._badge_candidates = [*map(self._find_badge_candidates, indexes)]
        self._waypoint_marks = (
            build_route_marks(self.itineraries[self.selected_index or 0], numbers_steps=False)
            if self.lines
            else RouteMarks()
        )
        self._sync_route_visibility()

    @override
    def paint_underlay(self, overlay: OverlayPainter) -> None:
        if not self._shows_alternatives:
            return
        selected_index = self.selected_index
        for index in sorted(range(len(self.lines)), key=lambda index: index == selected_index):
            overlay.draw_route(
                self.itineraries[index].route.path, get_route_colour(index, selected_index, overlay.theme)
            )

    @override
    def paint_overlay(self, overlay: OverlayPainter) -> None:
        if not self._shows_alternatives:
            return
        paint_route_stops(overlay.painter, overlay.view, self._waypoint_marks, overlay.theme)
        labels = self.workspace.canvas.label_boxes
        for index, candidates in enumerate(map(overlay.view.to_screen, self._badge_candidates)):
            x, y = candidates[
                np.minimum(compute_clearances(candidates, (BADGE_SIZE, BADGE_SIZE), labels), 2).argmax()
            ].tolist()
            paint_route_badge(overlay.painter, x, y, index, self.selected_index, overlay.theme)

    @property
    def _shows_alternatives(self) -> bool:
        """Whether the alternatives replace the trip's own route on the map. They do not during a drag."""
        return (
            bool(self._badge_candidates)
            and self.isVisible()
            and self.workspace.plan_controller.trip == self.document.trip
        )

    def _sync_route_visibility(self) -> None:
        self.workspace.canvas_controller.set_route_hidden(self, self._shows_alternatives)

    def _find_badge_candidates(self, index: int) -> FloatArray:
        """Return the half of the points of route `index` that are furthest from the other routes, furthest first."""
        line, paths = self.lines[index], [itinerary.route.path for itinerary in self.itineraries]
        step = line.length / 200 or 1
        points = shapely.get_coordinates(shapely.segmentize(line, step))
        separations = measure_separation(self.document.map, paths[:index] + paths[index + 1 :], points, 5 * step)
        return points[np.argsort(-separations)[: len(points) // 2 + 1]]

    def _on_lodging_edited(self, schedule: ScheduleOptions) -> None:
        self.document.edit_trip("Change where to sleep", replace(self.trip, schedule=schedule))


class _AlternativePickerTool(RouteTool):
    """The route tool, except that a click on an alternative route adopts it."""

    def __init__(self, page: AlternativesPage) -> None:
        super().__init__(page.workspace)
        self._page = page

    def on_click(self, event: ToolEvent) -> None:
        distances = shapely.distance(self._page.lines, shapely.Point(event.point)) if self._page.lines else None
        if (
            self._draft
            or distances is None
            or distances.min() > _TOLERANCE_PIXELS * self._workspace.canvas.units_per_pixel
        ):
            super().on_click(event)
        else:
            self._page.adopt_trip(int(distances.argmin()))
