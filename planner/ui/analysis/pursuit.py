"""The pursuit analysis: whether and where pursuers catch the party."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QSlider

from planner.analysis.pursuit import DEFAULT_HEAD_START_HOURS, Pursuers, Pursuit, simulate_pursuit
from planner.export.analysis_reports import build_pursuit_report
from planner.export.formatter import format_day_time
from planner.model.base import Point, to_point
from planner.model.clock import round_to_minutes
from planner.render.drawing import build_pen
from planner.render.theme import with_opacity
from planner.render.token import paint_token, paint_trail
from planner.simulation.paces import BEST
from planner.ui.analysis.page import AnalysisPage
from planner.ui.analysis.point_picker import PointPickerTool
from planner.ui.analysis.specs import AnalysisSpec
from planner.ui.controls import DayTimeEdit, create_row
from planner.ui.overlay_painter import OverlayPainter
from planner.ui.widgets import NumberSpinBox, ValueComboBox, create_label, set_properties
from planner.ui.workspace import Workspace

_STRATEGIES = ("Follow the trail", "follow"), ("Head the party off", "intercept")


class PursuitPage(AnalysisPage[Pursuit]):
    def __init__(self, workspace: Workspace, spec: AnalysisSpec) -> None:
        super().__init__(workspace, spec, build_pursuit_report)
        self.tool = PointPickerTool(workspace, self._set_origin)
        self.party, self.pace, self.strategy = ValueComboBox(), ValueComboBox(), ValueComboBox(_STRATEGIES)
        self.hours, self.departure = (
            set_properties(NumberSpinBox(0.5, 24, decimals=1, unit="h/day"), value=8),
            DayTimeEdit("They leave"),
        )
        self.slider = set_properties(
            QSlider(Qt.Orientation.Horizontal), singleStep=60, pageStep=24 * 60, accessibleName="Time"
        )
        self.time_label = create_label()
        self._origin: Point | None = None
        self._head_start_hours: float = DEFAULT_HEAD_START_HOURS
        self._add_controls()
        for combo_box in (self.party, self.pace, self.strategy):
            combo_box.activated.connect(self.refresh)
        self.hours.valueChanged.connect(self.refresh)
        self.departure.edited.connect(self._change_departure)
        self.slider.valueChanged.connect(self._sync_time_label)
        workspace.document.opened.connect(lambda: setattr(self, "_origin", None))

    @property
    def clock(self) -> float:
        return self.slider.value() / 60

    @override
    def build_request(self) -> tuple[Callable[..., Pursuit], tuple[object, ...]]:
        campaign, trip = self.campaign, self.document.trip
        others_first = sorted(campaign.parties, key=lambda party: party is campaign.get_party(trip))
        _set_options(self.party, [(party.name, party.name) for party in others_first])
        _set_options(
            self.pace, [(name.capitalize(), name) for name in (*self.document.rules.paces, BEST.name)], "normal"
        )
        self.hours.setEnabled(self.pace.value != BEST.name)
        self.departure.set_clock(max(0, trip.departure + self._head_start_hours))
        party = campaign.find_party(self.party.value) or campaign.parties[0]
        start = self._origin or next((stop.point for stop in trip.waypoints), (0, 0))
        pursuers = Pursuers(
            party, start, self.departure.clock, self.pace.value, self.hours.value(), self.strategy.value
        )
        return simulate_pursuit, (campaign, trip, pursuers)

    @override
    def show_result(self) -> None:
        for widget in (self.slider, self.time_label):
            widget.setVisible(self.result is not None)
        if pursuit := self.result:
            start_clock = min(pursuit.quarry.clocks[0], pursuit.pursuers.clocks[0], pursuit.end_clock)
            self.slider.setRange(round_to_minutes(start_clock), round_to_minutes(pursuit.end_clock))
            self.slider.setValue(self.slider.maximum())
            self._sync_time_label()

    @override
    def paint_overlay(self, overlay: OverlayPainter) -> None:
        if not (pursuit := self.result):
            return
        painter, view, theme, clock = overlay.painter, overlay.view, overlay.theme, self.clock
        paint_trail(painter, view, [*map(to_point, pursuit.quarry.get_path(clock))], theme)
        pens = [build_pen(with_opacity(theme.halo, 0.8), 5), build_pen(theme.shortcut, 3, (6, 6))]
        overlay.draw_polyline([*map(to_point, pursuit.pursuers.get_path(clock))], pens)
        overlay.draw_handles([pursuit.pursuers.get_point(0)], active=True)
        paint_token(painter, view, pursuit.quarry.get_point(clock), theme)
        is_caught = pursuit.catch_clock is not None and self.slider.value() == self.slider.maximum()
        if is_caught:
            overlay.draw_label(pursuit.quarry.get_point(clock), "Caught")
            painter.translate(-20, 0)  # otherwise one token would hide the other
        paint_token(painter, view, pursuit.pursuers.get_point(clock), theme, pursuer=True)

    def _add_controls(self) -> None:
        form = QFormLayout()
        form.addRow(create_label("Pursuers", "muted"), self.party)
        form.addRow(create_label("Leave", "muted"), create_row(self.departure, None))
        form.addRow(create_label("Pace", "muted"), create_row(self.pace, self.hours, None))
        form.addRow(create_label("They", "muted"), create_row(self.strategy, None))
        names = {self.party: "Pursuers", self.pace: "Their pace", self.hours: "Their hours", self.strategy: "Their aim"}
        for widget, name in names.items():
            widget.setAccessibleName(name)
        self.party.setMinimumWidth(120)
        self.controls_layout.addLayout(form)
        self.results_layout.addWidget(self.slider)
        self.results_layout.addWidget(self.time_label)
        self.results_layout.addStretch()

    def _set_origin(self, point: Point) -> None:
        self._origin = point
        self.refresh()

    def _change_departure(self) -> None:
        self._head_start_hours = self.departure.clock - self.document.trip.departure
        self.refresh()

    def _sync_time_label(self) -> None:
        if self.result:
            separation = self.document.campaign.units.format_distance(
                self.result.measure_gap_miles(min(self.clock, self.result.end_clock))
            )
            self.time_label.setText(f"{format_day_time(self.clock).capitalize()}: {separation} apart")
            self.workspace.canvas.update()


def _set_options(combo_box: ValueComboBox, options: list[tuple[str, str]], default: str = "") -> None:
    """Replace the options of `combo_box`, keeping its value if possible, else selecting `default` or the first."""
    values = [value for _, value in options]
    selected = next(
        candidate
        for candidate in (combo_box.value if combo_box.count() else "", default, values[0])
        if candidate in values
    )
    combo_box.set_options(options)
    combo_box.set_value(selected)
