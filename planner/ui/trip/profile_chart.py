"""A profile of the route by distance: a band of terrain colours, each traveler's strain curve, and their axes."""

import math
from bisect import bisect_left
from itertools import groupby

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from planner.export.formatter import ItineraryFormatter
from planner.model.units import Units, format_number
from planner.render.drawing import build_path, build_pen
from planner.render.fonts import UI_FAMILY, get_font
from planner.render.theme import with_opacity
from planner.simulation.itinerary import Itinerary
from planner.ui.canvas_controller import CanvasController

# All in pixels.
_LEFT_MARGIN, _RIGHT_MARGIN, _TOP_MARGIN = 56, 14, 6
_BAND_HEIGHT, _PLOT_HEIGHT, _TEXT_HEIGHT, _TICK_LENGTH = 18, 64, 16, 3
_MIN_TICK_SPACING = 60

_MAX_STRAIN_INTERVALS = 4
_RIGHT_ALIGNED = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class RouteProfileChart(QWidget):
    def __init__(self, canvas_controller: CanvasController) -> None:
        super().__init__(mouseTracking=True, accessibleName="Terrain and strain along the trip")
        self.setToolTip("Click to read that hour")
        self._canvas_controller = canvas_controller
        self._itinerary: Itinerary | None = None
        self._units = Units.MILES
        self._strain_height = 0
        self._hovered_index: int | None = None
        canvas_controller.entry_hovered.connect(self._on_entry_hovered)
        canvas_controller.style_changed.connect(self.update)

    def set_formatter(self, formatter: ItineraryFormatter | None) -> None:
        self._itinerary = formatter.itinerary if formatter and formatter.itinerary.miles else None
        self._units, self._hovered_index = formatter.units if formatter else self._units, None
        has_strain = self._itinerary and self._itinerary.strained_indexes
        self._strain_height = _TEXT_HEIGHT + _PLOT_HEIGHT + 2 * _TOP_MARGIN if has_strain else 0
        self.setFixedHeight(_TOP_MARGIN + self._strain_height + _BAND_HEIGHT + _TICK_LENGTH + _TEXT_HEIGHT)
        self.setVisible(self._itinerary is not None)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._canvas_controller.set_hovered_entry(self._find_entry(event.position().x()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (entry_index := self._find_entry(event.position().x())) is not None:
            self._canvas_controller.entry_activated.emit(entry_index)

    def leaveEvent(self, event: QEvent) -> None:
        self._canvas_controller.set_hovered_entry(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (itinerary := self._itinerary):
            return
        pixels_per_mile = self._plot_width / itinerary.miles
        with QPainter(self) as painter:
            painter.setFont(get_font(UI_FAMILY, 11))
            painter.translate(_LEFT_MARGIN, _TOP_MARGIN)
            if self._strain_height:
                self._paint_strain(painter, itinerary, pixels_per_mile)
            painter.translate(0, self._strain_height)
            self._paint_terrain(painter, itinerary, pixels_per_mile)
            self._paint_distance_axis(painter, itinerary.miles * self._units.per_mile)
            if self._hovered_index is not None and self._hovered_index < len(itinerary.entries):
                entry = itinerary.entries[self._hovered_index]
                left = (entry.total_miles - entry.miles) * pixels_per_mile
                painter.setPen(build_pen(self._canvas_controller.style.theme.ink, 1.5))
                painter.drawRect(QRectF(left, 0, entry.miles * pixels_per_mile, _BAND_HEIGHT))

    @property
    def _plot_width(self) -> int:
        return self.width() - _LEFT_MARGIN - _RIGHT_MARGIN

    def _paint_terrain(self, painter: QPainter, itinerary: Itinerary, pixels_per_mile: float) -> None:
        theme, left = self._canvas_controller.style.theme, 0.0
        painter.setPen(theme.ink)
        for terrain, segments in groupby(itinerary.route.segments, lambda segment: segment.surface.terrain):
            width = sum(segment.miles for segment in segments) * pixels_per_mile
            width = min(width, self._plot_width - left)  # a shortcut may be shorter than it is drawn
            band = QRectF(left, 0, width + 0.5, _BAND_HEIGHT)
            painter.fillRect(band, theme.get_terrain_colour(terrain))
            if painter.fontMetrics().horizontalAdvance(terrain.label) + 4 <= width:
                painter.drawText(band, Qt.AlignmentFlag.AlignCenter, terrain.label)
            left += width
        self._draw_axis_label(painter, _BAND_HEIGHT / 2, "Terrain")

    def _paint_distance_axis(self, painter: QPainter, distance: float) -> None:
        painter.setPen(self.palette().placeholderText().color())
        step = choose_tick_step(distance, max(self._plot_width // _MIN_TICK_SPACING, 1))
        for tick_index in range(math.floor(distance / step) + 1):
            x, text = tick_index * step / distance * self._plot_width, format_number(tick_index * step)
            text += f" {self._units}" if tick_index else ""
            width = painter.fontMetrics().horizontalAdvance(text)
            left = min(x - width / 2, self._plot_width + _RIGHT_MARGIN - width - 2)
            painter.drawLine(QPointF(x, _BAND_HEIGHT), QPointF(x, _BAND_HEIGHT + _TICK_LENGTH))
            painter.drawText(QPointF(left, _BAND_HEIGHT + _TEXT_HEIGHT - 1), text)

    def _paint_strain(self, painter: QPainter, itinerary: Itinerary, pixels_per_mile: float) -> None:
        theme, travel_model = self._canvas_controller.style.theme, itinerary.travel_model
        strains = np.array([itinerary.starting_strain, *(entry.strain for entry in itinerary.entries)])
        xs = np.array([0, *(entry.total_miles for entry in itinerary.entries)]) * pixels_per_mile
        step = max(choose_tick_step(float(strains.max()), _MAX_STRAIN_INTERVALS), 1)
        interval_count, baseline = math.ceil(strains.max() / step), _TEXT_HEIGHT + _TOP_MARGIN + _PLOT_HEIGHT
        for tick_index in range(interval_count + 1):
            y = baseline - tick_index / interval_count * _PLOT_HEIGHT
            painter.fillRect(QRectF(0, y, self._plot_width, 1), self.palette().mid())
            self._draw_axis_label(painter, y, format_number(tick_index * step))

        # Travelers with the same curve share a line and a legend entry.
        names_by_curve: dict[tuple[float, ...], list[str]] = {}
        for index in sorted(itinerary.strained_indexes, key=lambda index: -strains[:, index].max()):
            names_by_curve.setdefault(tuple(strains[:, index]), []).append(travel_model.travelers[index].name)
        colours = theme.route, theme.safety, theme.shortcut, theme.highlight if theme.is_dark else theme.road_edge
        legend = [(f"{travel_model.rules.strain_name.capitalize()}:", theme.ink)]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for rank, (curve, names) in enumerate(names_by_curve.items()):
            colour = colours[rank] if rank < len(colours) else with_opacity(theme.ink, 0.4)
            line = np.column_stack([xs, baseline - np.array(curve) / (interval_count * step) * _PLOT_HEIGHT])
            painter.strokePath(build_path(line), build_pen(colour, 1 if len(line) > self._plot_width else 1.6))
            if rank < len(colours):
                legend.append((f"— {names[0]}{f' and {len(names) - 1} more' if len(names) > 1 else ''}", colour))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        left = _RIGHT_MARGIN - _LEFT_MARGIN
        for text, colour in legend:
            painter.setPen(colour)
            elided_text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self._plot_width - left)
            painter.drawText(left, _TEXT_HEIGHT - 4, elided_text)
            left += painter.fontMetrics().horizontalAdvance(text) + 8

    def _draw_axis_label(self, painter: QPainter, y: float, text: str) -> None:
        painter.setPen(self.palette().placeholderText().color())
        rect = QRectF(-_LEFT_MARGIN, y - _TEXT_HEIGHT / 2, _LEFT_MARGIN - 6, _TEXT_HEIGHT)
        painter.drawText(rect, _RIGHT_ALIGNED, text)

    def _find_entry(self, x: float) -> int | None:
        fraction = (x - _LEFT_MARGIN) / self._plot_width
        if not self._itinerary or not 0 <= fraction <= 1:
            return None
        miles = fraction * self._itinerary.miles
        return bisect_left(self._itinerary.entries, miles, key=lambda entry: entry.total_miles)

    def _on_entry_hovered(self, entry_index: int | None) -> None:
        if entry_index != self._hovered_index:
            self._hovered_index = entry_index
            self.update()


def choose_tick_step(span: float, max_interval_count: int) -> float:
    """Return the smallest 1, 2 or 5 times a power of ten that divides `span` into at most `max_interval_count`."""
    magnitude = 10.0 ** math.floor(math.log10(span / max_interval_count))
    return next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude * max_interval_count >= span)
