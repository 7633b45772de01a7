"""What is painted over the base map in each frame: note markers, labels, the route, the scale bar and the legend."""

import math
from collections.abc import Iterator
from functools import cached_property
from time import perf_counter

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from planner.model.base import FloatArray
from planner.render.base_map import BaseMapRenderer
from planner.render.camera import Camera
from planner.render.collision import CELL_PIXELS, Box, compute_clearances
from planner.render.hex_notes import find_noted_hex_centres, paint_note_markers
from planner.render.label_sprites import Label, Layer, render_label
from planner.render.labels import LabelEngine
from planner.render.legend import render_legend, render_legend_tab
from planner.render.route import paint_alternative_line, paint_route_line, paint_route_stops, rasterize_route
from planner.render.route_marks import NO_ROUTE, RouteMarks
from planner.render.scale_bar import render_scale_bar

type _Corner = tuple[int, int]  # 0 is left or top; 1 is right or bottom

_PANEL_INSET = 10  # pixels from the edge of the view
_STOP_CLEARANCE = 100  # pixels between a panel and a stop, for the stop's name
_BOTTOM_LEFT, _BOTTOM_RIGHT, _TOP_LEFT, _TOP_RIGHT = (0, 1), (1, 1), (0, 0), (1, 0)


class Overlay:
    """Labels are arranged incrementally: `arrange` starts, and `advance` continues until `is_complete`."""

    def __init__(self, base_map: BaseMapRenderer, *, is_legend_collapsed: bool = False) -> None:
        self.is_legend_collapsed = is_legend_collapsed
        self.revision = object()  # replaced whenever `paint_features` would paint something else
        self._world, self._style = base_map.world, base_map.style
        picture = self._world.picture
        self._has_scale_bar = self._style.scale_bar and (picture is None or picture.has_scale)
        self._engine = LabelEngine(base_map.world, base_map.style, base_map.lines)
        self._labels: list[Label] = []
        self._pending: tuple[Iterator[Label | None], list[Label]] | None = None  # remaining and placed
        self._legends: dict[tuple[float, bool], QImage] = {}
        self._legend_corner, self._scale_bar_corner = _BOTTOM_RIGHT, _BOTTOM_LEFT
        # The inputs of the latest arrangement.
        self._view: Camera | None = None
        self._route = NO_ROUTE
        self._visible_size: tuple[float, float] | None = None

    def arrange(self, view: Camera, reserved: list[Box] | None = None) -> None:
        """Start to choose the labels for `view`. Until that is complete, the old ones stay at their points."""
        self._view = view
        labels = self._engine.arrange(view, self._route, visible_size=self._visible_size, reserved=reserved or ())
        self._pending = labels, []

    def arrange_still_image(self, view: Camera, route: RouteMarks, pixel_ratio: float) -> None:
        """Arrange everything now for a view that will not move: panels avoid the route, and labels avoid panels."""
        self._route, self._visible_size = route, (view.width, view.height)
        corners, reserved = [_BOTTOM_RIGHT, _TOP_RIGHT, _TOP_LEFT, _BOTTOM_LEFT], []
        if self._style.legend:
            self._legend_corner, box = self._choose_corner(view, self._get_legend(pixel_ratio), corners)
            corners.remove(self._legend_corner)
            reserved.append(box)
        if self._has_scale_bar:
            scale_bar = render_scale_bar(view, self._world, self._style, pixel_ratio)
            self._scale_bar_corner, box = self._choose_corner(view, scale_bar, corners[::-1])
            reserved.append(box)
        self.arrange(view, reserved)
        self.advance(pixel_ratio)

    def inherit_labels(self, previous: Overlay, view: Camera) -> None:
        """Show the labels of a nearly identical map until this one's are arranged."""
        self._labels, self._route, self._visible_size = previous._labels, previous._route, previous._visible_size
        self.revision = previous.revision
        self.arrange(view)

    @property
    def is_complete(self) -> bool:
        return self._pending is None

    def advance(self, pixel_ratio: float, timeout_seconds: float = math.inf) -> None:
        """Continue the pending arrangement, rendering each sprite so that no frame has to."""
        if self._pending:
            (remaining, labels), start = self._pending, perf_counter()
            for label in remaining:
                if label:  # None is only a checkpoint
                    render_label(label.appearance, self._style.theme, pixel_ratio)
                    labels.append(label)
                if perf_counter() - start > timeout_seconds:
                    return
            self._labels, self._pending = labels, None
            self.revision = object()

    def set_route(self, route: RouteMarks, view: Camera) -> None:
        """Set what the next frame shows. A new layout of `route` or size of `view` restarts the arrangement."""
        size = view.width, view.height
        has_new_layout = not route.has_same_layout(self._route)
        if route is not self._route:
            self.revision = object()
        is_stale = has_new_layout or size != self._visible_size
        self._route, self._visible_size = route, size
        if has_new_layout:  # a stop's name must not stay behind when the stop is dragged
            stops = {*route.waypoints, *(transfer.point for transfer in route.transfers)}
            self._labels = [
                label for label in self._labels if label.layer is not Layer.ABOVE_MARKERS or label.point in stops
            ]
            self._legends.clear()
        if is_stale and self._view:
            self.arrange(self._view)

    def paint_features(self, painter: QPainter, view: Camera, pixel_ratio: float) -> None:
        """Paint what moves with the map: note markers, labels and the route."""
        theme = self._style.theme

        def paint_labels(layer: Layer) -> None:
            self._engine.paint(painter, view, [label for label in self._labels if label.layer is layer], pixel_ratio)

        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._style.hazards:
            paint_note_markers(painter, view, self._noted_hex_centres, theme, pixel_ratio)
        paint_alternative_line(painter, view, self._route, theme)
        paint_labels(Layer.BELOW_LINE)
        paint_route_line(painter, view, self._route, theme)
        paint_labels(Layer.ABOVE_LINE)
        paint_route_stops(painter, view, self._route, theme)
        paint_labels(Layer.ABOVE_MARKERS)
        painter.restore()

    def paint_panels(self, painter: QPainter, view: Camera, pixel_ratio: float) -> None:
        """Paint what is fixed to the corners of `view`: the scale bar and the legend."""
        if self._has_scale_bar:
            scale_bar = render_scale_bar(view, self._world, self._style, pixel_ratio)
            painter.drawImage(_locate_panel(view, scale_bar, self._scale_bar_corner).topLeft(), scale_bar)
        if self._style.legend:
            painter.drawImage(self.get_legend_box(view, pixel_ratio).topLeft(), self._get_legend(pixel_ratio))

    def get_label_boxes(self, view: Camera, pixel_ratio: float) -> FloatArray:
        """Return the centre and size of each label, in pixels."""
        rows = []
        for label in self._labels:
            size = render_label(label.appearance, self._style.theme, pixel_ratio).deviceIndependentSize()
            rows.append((*label.point, *label.offset, size.width(), size.height()))
        points, offsets, sizes = np.hsplit(np.reshape(rows, (-1, 6)), 3)
        return np.hstack([view.to_screen(points) + offsets, sizes])

    def get_legend_box(self, view: Camera, pixel_ratio: float) -> QRectF:
        """Return the legend's rectangle, which is empty if the style has no legend."""
        return (
            _locate_panel(view, self._get_legend(pixel_ratio), self._legend_corner) if self._style.legend else QRectF()
        )

    @cached_property
    def _noted_hex_centres(self) -> FloatArray:
        return find_noted_hex_centres(self._world)

    def _choose_corner(self, view: Camera, panel: QImage, corners: list[_Corner]) -> tuple[_Corner, Box]:
        """Return the first corner at which `panel` hides the least of the route, and the panel's box there."""
        line = (np.argwhere(rasterize_route(view, self._route))[:, ::-1] + 0.5) * CELL_PIXELS
        stops = view.to_screen(np.reshape(self._route.waypoints, (-1, 2)))
        boxes: dict[_Corner, Box] = {}
        for corner in corners:
            rect = _locate_panel(view, panel, corner)
            boxes[corner] = rect.center().x(), rect.center().y(), rect.width(), rect.height()

        def compute_overlap(corner: _Corner) -> tuple[int, int]:
            box = np.array([boxes[corner]])
            hidden_cell_count = np.count_nonzero(compute_clearances(line, (24, 24), box) < 0)
            return int(hidden_cell_count), int(
                np.count_nonzero(compute_clearances(stops, (_STOP_CLEARANCE, 60), box) < 0)
            )

        corner = min(corners, key=compute_overlap)
        return corner, boxes[corner]

    def _get_legend(self, pixel_ratio: float) -> QImage:
        key = pixel_ratio, self.is_legend_collapsed
        if key not in self._legends:
            if self.is_legend_collapsed:
                self._legends[key] = render_legend_tab(self._style, pixel_ratio)
            else:
                self._legends[key] = render_legend(self._world, self._style, self._route, pixel_ratio)
        return self._legends[key]


def _locate_panel(view: Camera, panel: QImage, corner: _Corner) -> QRectF:
    size = panel.deviceIndependentSize()
    x = round(view.width - size.width()) - _PANEL_INSET if corner[0] else _PANEL_INSET
    y = round(view.height - size.height()) - _PANEL_INSET if corner[1] else _PANEL_INSET
    return QRectF(QPointF(x, y), size)
