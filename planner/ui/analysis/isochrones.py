"""The isochrone analysis: how far the party can travel in a given time."""

from collections.abc import Callable
from typing import get_args, override

import numpy as np

from planner.analysis.isochrones import MAX_BAND_COUNT, IsochroneSet, TimeUnit, compute_isochrones, plan_from_origin
from planner.errors import PlannerError
from planner.export.analysis_reports import build_reach_report, format_band_name
from planner.export.formatter import format_day_time
from planner.model.base import Point
from planner.render.isochrones import IsochroneRenderer
from planner.render.token import paint_token
from planner.simulation.itinerary import Itinerary
from planner.ui.analysis.page import AnalysisPage
from planner.ui.analysis.point_picker import PointPickerTool
from planner.ui.analysis.specs import AnalysisSpec
from planner.ui.controls import create_row
from planner.ui.overlay_painter import OverlayPainter
from planner.ui.planning import PlanningQuery
from planner.ui.text_table import Row, TextTable
from planner.ui.widgets import NumberSpinBox, ValueComboBox, create_label, set_properties
from planner.ui.workspace import Workspace

_MIN_EXTENT_PIXELS = 90  # smaller isochrones are zoomed to


class IsochronesPage(AnalysisPage[IsochroneSet]):
    hides_route = True

    def __init__(self, workspace: Workspace, spec: AnalysisSpec) -> None:
        super().__init__(workspace, spec, build_reach_report)
        self.tool = PointPickerTool(workspace, self._set_origin, self._on_hovered)
        self.count = set_properties(NumberSpinBox(1, MAX_BAND_COUNT, decimals=0), value=3, accessibleName="How many")
        self.unit = set_properties(
            ValueComboBox((unit, unit) for unit in get_args(TimeUnit)), accessibleName="Days or hours"
        )
        self.table = TextTable("Places in reach", ("Place", "Kind", "Arrives"), 0)
        self.controls_layout.addLayout(create_row(create_label("Within", "muted"), self.count, self.unit, None))
        self.results_layout.addWidget(self.table, 1)
        self.probe = PlanningQuery(workspace.plan_controller, is_preview=True)
        self.probe_result: Itinerary | PlannerError | None = None  # the itinerary to the hovered point
        self._origin: Point | None = None
        self._hovered_point: Point | None = None
        self._bands: IsochroneRenderer | None = None
        self.count.valueChanged.connect(self.refresh)
        self.unit.activated.connect(self.refresh)
        self.table.selection_changed.connect(lambda: self._on_hovered(self.table.selected_key))
        self.probe.finished.connect(self._set_probe_result)
        workspace.document.opened.connect(lambda: setattr(self, "_origin", None))

    @override
    def build_request(self) -> tuple[Callable[..., IsochroneSet], tuple[object, ...]]:
        trip = self.document.trip
        origin = self._origin or next((stop.point for stop in trip.waypoints), None)
        return compute_isochrones, (self.campaign, trip, origin, round(self.count.value()), self.unit.value)

    @override
    def show_result(self) -> None:
        isochrones, report = self.result, self.report
        self._on_hovered(None)
        self.table.setVisible(bool(isochrones and isochrones.places))
        self._bands = None
        if isochrones and report:
            names = [format_band_name(isochrones, index + 1) for index in range(len(isochrones.bands))]
            self._bands = IsochroneRenderer([band.shape for band in isochrones.bands], names)
            self._zoom_if_small(isochrones)
            place_points = (self.document.map.snap(arrival.place.point) for arrival in isochrones.places)
            self.table.set_rows(
                [
                    Row((*line.cells,), key=point)
                    for line, point in zip(report.tables[0].lines, place_points, strict=True)
                ]
            )

    @override
    def paint_underlay(self, overlay: OverlayPainter) -> None:
        if self._bands:
            self._bands.paint(overlay.painter, overlay.view, overlay.theme, self.workspace.canvas.label_boxes)

    @override
    def paint_overlay(self, overlay: OverlayPainter) -> None:
        if not self.result:
            return
        if isinstance(probe_result := self.probe_result, Itinerary):
            overlay.draw_route(probe_result.route.path)
            distance = self.document.campaign.units.format_distance(probe_result.miles)
            overlay.draw_label(
                probe_result.trip.waypoints[-1].point,
                f"{format_day_time(probe_result.arrival).capitalize()} · {distance}",
            )
        elif probe_result and self._hovered_point:
            overlay.draw_label(self._hovered_point, "No way there")
        paint_token(overlay.painter, overlay.view, self.result.trip.waypoints[0].point, overlay.theme)

    def _zoom_if_small(self, isochrones: IsochroneSet) -> None:
        """Zoom to the isochrones if they are too small to read, as on a map of a whole world."""
        corners, canvas = np.reshape(isochrones.bands[-1].shape.bounds, (2, 2)), self.workspace.canvas
        if np.ptp(corners, axis=0).max() * canvas.view.zoom < _MIN_EXTENT_PIXELS:
            canvas.zoom_to_points(corners)

    def _set_origin(self, point: Point) -> None:
        self._origin = point
        self.refresh()

    def _on_hovered(self, point: Point | None) -> None:
        """Plan a full itinerary to `point`, so that the time shown equals that of the planned trip."""
        if point == self._hovered_point:
            return
        self._hovered_point = point
        if point and self.result:
            self.probe.submit(plan_from_origin, self.campaign, self.result.trip, point)
        else:
            self.probe.cancel()
            self._set_probe_result(None)

    def _set_probe_result(self, probe_result: Itinerary | PlannerError | None) -> None:
        self.probe_result = probe_result
        self.workspace.canvas.update()
