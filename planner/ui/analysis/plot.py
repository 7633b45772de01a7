"""A scatter plot of alternative routes: duration against risk."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from planner.export.formatter import format_risk
from planner.model.base import FloatArray
from planner.model.clock import format_elapsed
from planner.render.drawing import build_path, build_pen
from planner.render.fonts import UI_FAMILY, get_font
from planner.render.theme import Theme, with_opacity
from planner.simulation.itinerary import Itinerary
from planner.ui.canvas_controller import CanvasController
from planner.ui.widgets import set_properties

_RADIUS, _LEFT_MARGIN, _BOTTOM_MARGIN, _INSET = 11, 92, 20, 16  # pixels
BADGE_SIZE = 2 * _RADIUS
Align = Qt.AlignmentFlag


def get_route_colour(index: int, selected_index: int | None, theme: Theme) -> QColor:
    alternative_colours = (
        theme.road if theme.is_dark else theme.road_edge,
        theme.safety,
        theme.shortcut,
        theme.sky,
        theme.danger,
    )
    return theme.route if index == selected_index else alternative_colours[index]


def paint_route_badge(
    painter: QPainter, x: float, y: float, index: int, selected_index: int | None, theme: Theme
) -> None:
    """Draw the numbered badge of route `index`. It is square, to distinguish it from the round camp markers."""
    box = QRectF(x - _RADIUS, y - _RADIUS, BADGE_SIZE, BADGE_SIZE)
    painter.setPen(build_pen(theme.halo, 1.6))
    painter.setBrush(get_route_colour(index, selected_index, theme))
    painter.drawRoundedRect(box, 5, 5)
    painter.setFont(get_font(UI_FAMILY, 14, bold=True))
    painter.drawText(box, Align.AlignCenter, str(index + 1))


class TradeoffPlot(QWidget):
    route_clicked = Signal(int)

    def __init__(self, canvas_controller: CanvasController) -> None:
        super().__init__()
        set_properties(
            self, accessibleName="Time against risk", cursor=Qt.CursorShape.PointingHandCursor
        ).setFixedHeight(132)
        self._canvas_controller, self._routes = canvas_controller, list[Itinerary]()
        self._selected_index: int | None = None

    @property
    def marker_positions(self) -> FloatArray:
        """The pixel position of each route's marker."""
        values = np.array([(route.arrival, -route.hazard) for route in self._routes])
        fractions = (values - values.min(0)) / np.maximum(np.ptp(values, axis=0), 1e-9)
        plot_size = np.array([self.width() - _LEFT_MARGIN, self.height() - _BOTTOM_MARGIN]) - 2 * _INSET
        return np.asarray(fractions * plot_size + (_LEFT_MARGIN + _INSET, _INSET))

    def set_routes(self, routes: list[Itinerary], selected_index: int | None) -> None:
        self._routes, self._selected_index = routes, selected_index
        self.setVisible(len(routes) > 1)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        distances = np.hypot(*(self.marker_positions - (event.position().x(), event.position().y())).T)
        if distances.min() < 2 * _RADIUS:
            self.route_clicked.emit(int(distances.argmin()))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._canvas_controller.style.theme
        positions = self.marker_positions
        axis_y = self.height() - _BOTTOM_MARGIN
        with QPainter(self) as painter:
            painter.setPen(self.palette().placeholderText().color())
            painter.drawPolyline(
                [QPointF(_LEFT_MARGIN, 0), QPointF(_LEFT_MARGIN, axis_y), QPointF(self.width(), axis_y)]
            )
            painter.setFont(get_font(UI_FAMILY, 12))
            for route_index, align in ((0, Align.AlignLeft), (-1, Align.AlignRight)):
                route = self._routes[route_index]
                label_rect = QRectF(0, positions[route_index, 1] - 10, _LEFT_MARGIN - 6, 20)
                painter.drawText(
                    QRectF(_LEFT_MARGIN, axis_y + 3, self.width() - _LEFT_MARGIN, _BOTTOM_MARGIN),
                    align,
                    format_elapsed(route.elapsed),
                )
                painter.drawText(label_rect, Align.AlignRight | Align.AlignVCenter, format_risk(route, self._routes))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.strokePath(build_path(positions), build_pen(with_opacity(theme.ink, 0.35), 1.2, (4, 4)))
            for index, (x, y) in enumerate(positions.tolist()):
                paint_route_badge(painter, x, y, index, self._selected_index, theme)
