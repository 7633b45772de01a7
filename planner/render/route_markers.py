"""The round markers on a route: lettered stops, numbered step ends, transfers and nights."""

from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainterPath

from planner.model.base import Point
from planner.render.camera import Camera
from planner.render.drawing import build_pen, create_image, open_painter
from planner.render.fonts import UI_FAMILY, get_font
from planner.render.route_marks import RouteMarks
from planner.render.sprites import render_transfer_symbol
from planner.render.theme import Theme

type MarkerKind = Literal["stop", "step", "port", "transfer", "night"]

# All in pixels.
WAYPOINT_RADIUS = 10
MARKER_SIZES: frozendict[str, int] = frozendict(stop=22, step=20, port=22, transfer=22, night=16)
_MARKER_PITCH = 20  # the minimum distance between two centres
_MIN_LEADER_LENGTH = 8  # the part of a displaced marker's leader line that no marker covers
_MIN_NIGHT_SPACING, _MIN_NIGHT_CLEARANCE = 36, 13  # a night's marker may be partly under another
_MIN_NUMBERED_ROUTE_SPAN = 60  # a smaller route would be hidden by its step numbers

_MAX_STEP_RING_COUNT = 4  # of positions around a step's end, for a marker that would overlap another
_DIRECTIONS = np.exp(2j * np.pi * (np.arange(12) / 12 - 0.25))  # the first is up


class Marker(NamedTuple):
    kind: MarkerKind
    point: Point
    text: str = ""  # a stop's letter, or the number of a step or a night
    offset: Point = (0, 0)  # in pixels from `point`


def get_stop_letter(index: int, stop_count: int) -> str:
    """Return the letter of a waypoint, or "" if there are more waypoints than letters."""
    return chr(ord("A") + index) if stop_count <= 26 else ""


def list_markers(view: Camera, marks: RouteMarks) -> list[Marker]:
    """Return the markers in `view`, most important first. Panning does not change their layout."""
    markers, points = _lay_out_markers(marks, view.zoom, view.y_up)
    is_in_view = view.contains_pixels(view.to_screen(points), _MAX_STEP_RING_COUNT * _MARKER_PITCH)
    return [markers[index] for index in np.flatnonzero(is_in_view).tolist()]


def render_marker(kind: MarkerKind, text: str, theme: Theme, ratio: float, size: int = 0) -> QImage:
    size = size or MARKER_SIZES[kind]
    match kind:
        case "stop":
            return render_disc(text, size, theme.route.rgba(), theme.halo.rgba(), ratio)
        case "step":
            return render_disc(text, size, theme.halo.rgba(), theme.route.rgba(), ratio)
        case "night":
            return _render_moon(size, theme, ratio)
        case _:
            return render_transfer_symbol(kind == "port", theme, size, ratio)


@lru_cache(maxsize=512)
def render_disc(text: str, size: int, fill_rgba: int, ink_rgba: int, ratio: float) -> QImage:
    width = size + 6 * max(0, len(text) - 2)
    image, border = create_image(width + 2, size + 2, ratio), 1.8 if text else 1.2
    with open_painter(image) as painter:
        painter.setBrush(QColor.fromRgba(fill_rgba))
        painter.setPen(build_pen(QColor.fromRgba(ink_rgba), border))
        box = QRectF(1, 1, width, size).adjusted(border / 2, border / 2, -border / 2, -border / 2)
        painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
        painter.setFont(get_font(UI_FAMILY, round(size * 0.6), bold=True))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    return image


@lru_cache(maxsize=16)
def _render_moon(size: int, theme: Theme, ratio: float) -> QImage:
    image = render_disc("", size, theme.ink.rgba(), theme.halo.rgba(), ratio).copy()
    centre, radius = QPointF(size / 2 + 1, size / 2 + 1), 0.31 * size
    full_moon, shadow = QPainterPath(), QPainterPath()
    full_moon.addEllipse(centre, radius, radius)
    shadow.addEllipse(centre + QPointF(0.5, -0.25) * radius, 0.9 * radius, 0.9 * radius)
    with open_painter(image) as painter:
        painter.fillPath(full_moon.subtracted(shadow), theme.halo)
    return image


@lru_cache(maxsize=4)
def _lay_out_markers(marks: RouteMarks, zoom: float, y_up: bool) -> tuple[list[Marker], np.ndarray]:
    """Return the markers and their points. A step's marker moves aside rather than overlap; nights are thinned out."""
    layout = _MarkerLayout(Camera((0, 0), zoom, 0, 0, y_up), marks)
    for index, point in enumerate(marks.waypoints):
        layout.add_marker(Marker("stop", point, get_stop_letter(index, len(marks.waypoints))))
    step_ends = marks.step_ends if layout.span >= _MIN_NUMBERED_ROUTE_SPAN else ()
    for transfer in marks.transfers:
        if transfer.point not in step_ends:
            layout.add_marker(Marker("port" if transfer.is_port else "transfer", transfer.point))
    for number, point in enumerate(step_ends, 1):
        layout.add_marker(Marker("step", point, str(number)), _MAX_STEP_RING_COUNT)
    layout.add_nights()
    return layout.markers, np.reshape([marker.point for marker in layout.markers], (-1, 2))


class _MarkerLayout:
    """Places markers greedily. A pixel position is a complex number."""

    def __init__(self, view: Camera, marks: RouteMarks) -> None:
        self._view, self._camps = view, marks.camps
        self.markers: list[Marker] = []
        self._centres: list[complex] = []
        self._anchors = self._to_pixels([*marks.waypoints, *marks.step_ends])

    @property
    def span(self) -> float:
        """The distance in pixels from the start to the furthest stop or step end."""
        return float(np.abs(self._anchors - self._anchors[:1]).max(initial=0))

    def add_marker(self, marker: Marker, ring_count: int = 0) -> None:
        """Add `marker` at its point or, if that is taken, at a free position within `ring_count` rings around it."""
        anchor, offset = complex(self._to_pixels([marker.point])[0]), 0j
        if ring_count and self._measure_clearances(np.array([anchor]))[0] < _MARKER_PITCH:
            offset = self._find_free_offset(anchor, ring_count) or 0j
        self.markers.append(marker._replace(offset=(offset.real, offset.imag)))
        self._centres.append(anchor + offset)

    def add_nights(self) -> None:
        """Add every 2^k-th night, with the smallest k that brings their median spacing to `_MIN_NIGHT_SPACING`."""
        anchors = self._to_pixels([camp.point for camp in self._camps])
        spacing = float(np.median(np.abs(np.diff(anchors)))) if len(anchors) > 1 else _MIN_NIGHT_SPACING
        stride = 2 ** int(np.ceil(np.log2(max(_MIN_NIGHT_SPACING / max(spacing, 1e-3), 1))))
        camps, anchors = self._camps[stride - 1 :: stride], anchors[stride - 1 :: stride]
        previous_anchor = complex(np.inf)
        for camp, anchor, clearance in zip(camps, anchors.tolist(), self._measure_clearances(anchors), strict=True):
            if abs(anchor - previous_anchor) < _MARKER_PITCH:
                continue
            # Where nights are thinned out anyway, one that collides is not worth the clutter.
            offset = (
                0j if clearance >= _MIN_NIGHT_CLEARANCE else self._find_free_offset(anchor, 1 if stride == 1 else 0)
            )
            if offset is not None:
                previous_anchor = anchor
                self.markers.append(Marker("night", camp.point, str(camp.day), (offset.real, offset.imag)))
                self._centres.append(anchor + offset)

    def _find_free_offset(self, anchor: complex, ring_count: int) -> complex | None:
        """Return the position on the innermost ring with room that is furthest from the route's other markers."""
        for ring in range(1, ring_count + 1):
            offsets = _DIRECTIONS * (ring * _MARKER_PITCH + _MIN_LEADER_LENGTH)
            offsets = offsets[self._measure_clearances(anchor + offsets) >= _MARKER_PITCH]
            if len(offsets):
                distances = np.abs((anchor + offsets)[:, None] - self._anchors)
                return complex(offsets[(1 / (1 + distances) ** 2).sum(axis=1).argmin()])
        return None

    def _measure_clearances(self, pixels: np.ndarray) -> np.ndarray:
        """Return the distance from each of `pixels` to the nearest marker."""
        return np.asarray(np.abs(pixels[:, None] - np.array(self._centres)).min(axis=1, initial=np.inf))

    def _to_pixels(self, points: list[Point]) -> np.ndarray:
        return np.asarray(self._view.to_screen(np.reshape(points, (-1, 2))) @ np.array([1, 1j]))
