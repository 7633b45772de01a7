"""Frames and renders the map of a trip, for a page or as an image file."""

from dataclasses import replace
from itertools import count

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage

from planner.export.formatter import ItineraryFormatter
from planner.export.options import MAX_SIDE_PIXELS, MIN_SIDE_PIXELS, ExportOptions
from planner.model.base import Bounds, FloatArray, to_bounds
from planner.model.hexgrid import HexGrid
from planner.model.map import Map
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer
from planner.model.units import format_number
from planner.render.base_map import get_extent
from planner.render.camera import Camera
from planner.render.drawing import build_pen, create_image, open_painter
from planner.render.legend import render_legend
from planner.render.route_marks import RouteMarks, build_route_marks, build_session_marks
from planner.render.still_image import paint_map
from planner.render.theme import Style
from planner.rules.encounters import get_patrol_ranges

_MIN_SPAN_HEXES, _MIN_SPAN_MILES = 9, 40  # across the map of a short trip
_ROUTE_MARGIN_FRACTION = 0.14  # of the route's longer side
_MAP_MARGIN_FRACTION = 0.012  # of the map's longer side
_MARKER_MARGIN_FRACTION = 0.035  # of the framed area's longer side, for a stop at the edge of the map
_LEGEND_GAP = 6  # pixels
_MIN_NUMBERED_HEX_PIXELS = 40  # lower than on screen: the itinerary names hexes, and paper cannot be zoomed
_REFERENCE_SIDE_PIXELS = 1000  # a larger image has larger symbols and text, as well as more of them


class TripMap:
    """The map of the itinerary, or for a journal the play session, that `formatter` describes."""

    def __init__(self, formatter: ItineraryFormatter, options: ExportOptions, *, numbers_steps: bool = False) -> None:
        """With `numbers_steps`, the map marks only the ends of the steps, and neither nights nor hours."""
        itinerary = formatter.itinerary
        self._world, self._options = itinerary.world, options
        session = itinerary.trip.play if formatter.is_journal else None
        self._marks = build_session_marks(self._world, session) if session else build_route_marks(itinerary)
        if numbers_steps:
            self._marks = replace(self._marks, camps=(), hour_ticks=())
        patrols = None if formatter.for_players else get_patrol_ranges(itinerary.travel_model.rules)
        self._style = Style(units=formatter.units, patrols=patrols, min_numbered_hex_pixels=_MIN_NUMBERED_HEX_PIXELS)
        self._frame, self._limits = _compute_frame(self._world, self._marks, whole_map=options.area == "whole")

    @property
    def aspect_ratio(self) -> float:
        """The height of the framed area over its width."""
        width, height = np.ptp(self._frame, axis=0).tolist()
        return float(height / max(width, 1e-12))

    @property
    def image_size(self) -> QSize:
        height = min(max(round(self._options.width * self.aspect_ratio), MIN_SIDE_PIXELS), MAX_SIDE_PIXELS)
        return QSize(self._options.width, self._options.height or height)

    def render_for_page(self, size: QSize, ratio: float) -> QImage:
        """Render the map above its legend, with `ratio` device pixels to each pixel of `size`."""
        style = replace(self._style, legend=False)
        # The legend's height is not yet known, so take the bounds of both the tallest and the flattest map.
        views = map(self.fit_view, (size, QSize(size.width(), size.height() * 3 // 4)))
        bounds = to_bounds(np.reshape([view.get_bounds() for view in views], (-1, 2)))
        for row_count in count(2):
            legend = render_legend(self._world, style, self._marks, ratio, row_count, bounds)
            legend_size = legend.deviceIndependentSize().toSize()
            if legend_size.width() <= size.width():
                break
        map_size = QSize(size.width(), max(size.height() - legend_size.height() - _LEGEND_GAP, size.height() // 2))
        image = create_image(size.width(), size.height(), ratio)
        image.fill(Qt.GlobalColor.white)
        with open_painter(image) as painter:
            paint_map(painter, self.fit_view(map_size), self._world, style, route=self._marks, ratio=ratio)
            painter.setPen(build_pen(style.theme.stone, 1))
            painter.drawRect(QRectF(0.5, 0.5, map_size.width() - 1, map_size.height() - 1))
            painter.drawImage((size.width() - legend_size.width()) // 2, map_size.height() + _LEGEND_GAP, legend)
        return image.convertToFormat(QImage.Format.Format_RGB32)

    def render_image(self, max_side: int | None = None) -> QImage:
        """Render the map at `image_size` or, for a preview, the same layout within `max_side` pixels."""
        size, options = self.image_size, self._options
        longer_side = max(size.width(), size.height())
        layout_ratio = min(max(1, (longer_side / _REFERENCE_SIDE_PIXELS) ** 0.8), 3)
        view = self.fit_view(size).magnify(1 / layout_ratio)
        ratio = layout_ratio * min(1, (max_side or longer_side) / longer_side)
        image = create_image(view.width, view.height, ratio)
        style = replace(self._style, legend=options.legend, scale_bar=options.legend)
        with open_painter(image) as painter:
            paint_map(painter, view, self._world, style, route=self._marks if options.route else None, ratio=ratio)
        image.setDevicePixelRatio(1)
        return image.convertToFormat(QImage.Format.Format_RGB32)

    def format_scale(self) -> str:
        """Return what a virtual tabletop needs to align its own grid or ruler with the image."""
        size, units = self.image_size, self._style.units
        view = self.fit_view(size)
        pixels = f"{size.width():,} × {size.height():,} pixels"
        if self._world.grid:
            return f"{pixels}; {format_number(view.zoom)} between hex centres"
        miles = 100 / view.zoom * self._world.geometry.get_miles_per_unit(view.centre)
        return f"{pixels}; 100 of them are {format_number(miles * units.per_mile)} {units}"

    def fit_view(self, size: QSize) -> Camera:
        """Widen the frame to the shape of `size`, and shift it so that the extra area is map rather than margin."""
        (frame_min, frame_max), (limit_min, limit_max) = self._frame, self._limits
        shape = np.array([size.width(), size.height()])
        span = np.minimum(shape * ((frame_max - frame_min) / shape).max(), limit_max - limit_min)
        corner = np.clip((frame_min + frame_max - span) / 2, limit_min, limit_max - span)
        return Camera.fit_bounds(to_bounds([corner, corner + span]), size.width(), size.height(), self._world.y_up)


def render_map_image(formatter: ItineraryFormatter, options: ExportOptions, *, max_side: int | None = None) -> QImage:
    return TripMap(formatter, options).render_image(max_side)


def format_image_scale(formatter: ItineraryFormatter, options: ExportOptions) -> str:
    return TripMap(formatter, options).format_scale()


def get_drawn_bounds(world: Map) -> Bounds:
    """Return the bounds of what is drawn. A players' hex map keeps its whole grid, however little of it has terrain."""
    layer = world.terrain_layer
    if not isinstance(layer, HexTerrainLayer) or (world.picture and not world.picture.land_only):
        return get_extent(world)
    rows, columns = (np.flatnonzero((layer.tiles != NO_TERRAIN).any(axis)).tolist() for axis in (1, 0))
    if not rows:
        return layer.bounds
    column, row = layer.grid.first_column + columns[0], layer.grid.first_row + rows[0]
    return HexGrid(layer.grid.layout, columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1, column, row).bounds


def _compute_frame(world: Map, marks: RouteMarks, *, whole_map: bool) -> tuple[FloatArray, FloatArray]:
    """Return the area that must be shown and the largest that may be, each as its minimum and maximum corner."""
    points = np.vstack([np.reshape(line, (-1, 2)) for line in (marks.waypoints, *(line for _, line in marks.runs))])
    route, drawn = np.reshape([to_bounds(points), get_drawn_bounds(world)], (2, 2, 2))
    frame = drawn = _pad(drawn, _MAP_MARGIN_FRACTION * np.ptp(drawn, axis=0).max())
    if not whole_map:
        span = np.ptp(route, axis=0)
        min_span = _MIN_SPAN_HEXES if world.grid else world.geometry.to_map_units(_MIN_SPAN_MILES)
        margin = max(_ROUTE_MARGIN_FRACTION * span.max(), 1.0 if world.grid else 0)
        frame = _pad(route, np.maximum(margin, (min_span - span) / 2))
    route_with_markers = _pad(route, _MARKER_MARGIN_FRACTION * np.ptp(frame, axis=0).max())
    limits = np.reshape(to_bounds([*drawn, *route_with_markers]), (2, 2))
    return limits if whole_map else np.clip(frame, *limits), limits


def _pad(corners: FloatArray, margin: float | FloatArray) -> FloatArray:
    return np.array([corners[0] - margin, corners[1] + margin])
