"""The forecast: the spread of arrival times when weather, navigation and saves are rolled."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import override

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSizePolicy, QWidget

from planner.analysis.forecast import Forecast, ForecastOptions, forecast_trip
from planner.export.forecast_report import HistogramBin, build_forecast_report, build_histogram
from planner.render.fonts import UI_FAMILY, get_font
from planner.ui.analysis.deadline import suggest_deadline
from planner.ui.analysis.page import AnalysisPage
from planner.ui.analysis.specs import AnalysisSpec
from planner.ui.controls import DayTimeEdit, create_row
from planner.ui.text_table import Row, TextTable
from planner.ui.trip.route_tool import RouteTool
from planner.ui.widgets import create_label, escape_tooltip, set_properties
from planner.ui.workspace import Workspace

Align = Qt.AlignmentFlag

_ROUTE_COLUMN_COUNT = 5
_LEFT_MARGIN, _TOP_MARGIN, _BOTTOM_MARGIN, _TEXT_HEIGHT = 52, 8, 34, 16  # pixels
_AXIS_STEP = 0.1  # the top of the vertical axis is a multiple of this fraction


class ForecastPage(AnalysisPage[Forecast]):
    def __init__(self, workspace: Workspace, spec: AnalysisSpec) -> None:
        super().__init__(workspace, spec, lambda _, forecast: build_forecast_report(forecast))
        self.tool = RouteTool(workspace)
        self.weather_box = self._create_switch("Weather", "Each run meets different weather.", is_checked=True)
        self.navigation_box = self._create_switch("Getting lost", "Each run rolls to keep the way.", is_checked=True)
        self.stock_box = self._create_switch(
            "Food and water", "They run down, from the loads in the trip's wilderness rules.", is_checked=False
        )
        self.alternatives_box = self._create_switch("Other routes", "Compare the alternatives too.", is_checked=False)
        self.deadline_box = self._create_switch("Arrive by", "Count the runs that meet a deadline.", is_checked=False)
        self.deadline = DayTimeEdit("Deadline")
        self.deadline.edited.connect(self.refresh)
        self._counts_stock: bool | None = None  # the trip's own setting, when `stock_box` last followed it
        self.histogram = Histogram()
        self.routes = TextTable("Routes", ("",) * _ROUTE_COLUMN_COUNT, 0)
        self.routes.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.no_routes_label = create_label("No other route is worth comparing.", "muted")
        grid = QGridLayout()
        for column, box in enumerate((self.weather_box, self.navigation_box, self.stock_box)):
            grid.addWidget(box, 0, column)
        self.controls_layout.addLayout(grid)
        self.controls_layout.addLayout(create_row(self.deadline_box, self.deadline, None, self.alternatives_box))
        self.results_layout.addWidget(self.histogram, 1)
        self.results_layout.addWidget(self.routes, 1)
        self.results_layout.addWidget(self.no_routes_label)

    @override
    def build_request(self) -> tuple[Callable[..., Forecast], tuple[object, ...]]:
        trip = self.document.trip
        if trip.wilderness.stock != self._counts_stock:
            self._counts_stock = trip.wilderness.stock
            self.stock_box.setChecked(trip.wilderness.stock)
        options = ForecastOptions(
            rolls_weather=self.weather_box.isChecked(),
            rolls_navigation=self.navigation_box.isChecked(),
            deadline=self.deadline.clock if self.deadline_box.isChecked() else None,
            includes_alternatives=self.alternatives_box.isChecked(),
        )
        trip = replace(trip, wilderness=replace(trip.wilderness, stock=self.stock_box.isChecked()))
        return forecast_trip, (self.campaign, trip, options)

    @override
    def show_result(self) -> None:
        self.deadline.setEnabled(self.deadline_box.isChecked())
        if not self.deadline_box.isChecked():
            self.deadline.set_clock(suggest_deadline(self.workspace))
        self.histogram.set_bins(build_histogram(self.result.routes[0]) if self.result else [])
        route_tables = self.report.tables[1:] if self.report else []
        self.routes.setVisible(bool(route_tables))
        self.no_routes_label.setVisible(
            bool(self.result and self.result.options.includes_alternatives and not route_tables)
        )
        for table in route_tables:
            padding = [""] * (_ROUTE_COLUMN_COUNT - len(table.columns))
            self.routes.set_headings([*(column.heading for column in table.columns), *padding])
            self.routes.set_rows([Row((*line.cells, *padding)) for line in table.lines])
            self.routes.setColumnHidden(_ROUTE_COLUMN_COUNT - 1, bool(padding))

    def _create_switch(self, text: str, tooltip: str, *, is_checked: bool) -> QCheckBox:
        box = set_properties(QCheckBox(text), checked=is_checked, toolTip=escape_tooltip(tooltip))
        box.clicked.connect(self.refresh)
        return box


class Histogram(QWidget):
    """A bar chart of the fraction of runs by time of arrival. It is hidden with fewer than two bins."""

    def __init__(self) -> None:
        super().__init__()
        set_properties(self, accessibleName="Arrivals", minimumHeight=110, maximumHeight=200)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.bins = list[HistogramBin]()

    def set_bins(self, bins: list[HistogramBin]) -> None:
        self.bins = bins
        self.setVisible(len(bins) > 1)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.bins:
            return
        area = QRectF(self.rect()).adjusted(_LEFT_MARGIN, _TOP_MARGIN, -1, -_BOTTOM_MARGIN)
        top_fraction = math.ceil(round(max(fraction for _, fraction in self.bins) / _AXIS_STEP, 6)) * _AXIS_STEP
        with QPainter(self) as painter:
            painter.setFont(get_font(UI_FAMILY, 12))
            self._paint_vertical_axis(painter, area, top_fraction)
            self._paint_horizontal_axis(painter, area)
            width = area.width() / len(self.bins)
            for index, (_, fraction) in enumerate(self.bins):
                height = max(1, area.height() * fraction / top_fraction) if fraction else 0
                bar = QRectF(area.left() + (index + 0.1) * width, area.bottom() - height, 0.8 * width, height)
                painter.fillRect(bar, self.palette().link())

    def _paint_vertical_axis(self, painter: QPainter, area: QRectF, top_fraction: float) -> None:
        for level in (0, 0.5, 1):
            y = round(area.bottom() - level * area.height())
            painter.setPen(self.palette().mid().color())
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
            painter.setPen(self.palette().placeholderText().color())
            label_box = QRectF(0, y - _TEXT_HEIGHT / 2, area.left() - 4, _TEXT_HEIGHT)
            painter.drawText(label_box, Align.AlignRight | Align.AlignVCenter, f"{level * top_fraction:.0%}")
        painter.save()
        painter.rotate(-90)
        painter.drawText(QRectF(-area.bottom(), 0, area.height(), _TEXT_HEIGHT), Align.AlignCenter, "Trips")
        painter.restore()

    def _paint_horizontal_axis(self, painter: QPainter, area: QRectF) -> None:
        """Label as many bins as fit, counting back from the last, which can be wider than the others."""
        is_daily, width = self.bins[0].label.startswith("Day"), area.width() / len(self.bins)
        labels = [label.split()[-1] if is_daily else label.partition("–")[0] for label, _ in self.bins]
        widths = [painter.fontMetrics().horizontalAdvance(label) + 6 for label in labels]
        free_right = float(self.width())
        for index in reversed(range(len(labels))):
            left = min(area.left() + (index + 0.5) * width - widths[index] / 2, self.width() - widths[index])
            if left + widths[index] <= free_right:
                box = QRectF(left, area.bottom() + 2, widths[index], _TEXT_HEIGHT)
                painter.drawText(box, Align.AlignCenter, labels[index])
                free_right = left
        title_box = QRectF(area.left(), area.bottom() + _TEXT_HEIGHT + 2, area.width(), _TEXT_HEIGHT)
        painter.drawText(title_box, Align.AlignCenter, "Day of arrival" if is_daily else "Hour of arrival")
