"""Paints isochrone bands over a map."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath
from shapely.geometry.base import BaseGeometry

from planner.model.base import FloatArray
from planner.render.camera import Camera
from planner.render.choropleth import sample_ramp
from planner.render.collision import compute_clearances
from planner.render.drawing import build_lines_path, build_pen, create_image, open_painter
from planner.render.fonts import UI_FAMILY, get_font
from planner.render.sprites import draw_sprite, measure_text, render_text
from planner.render.theme import RAMPS, Theme, with_opacity

_MAX_CANDIDATE_COUNT = 100  # positions per name
_MIN_PIXELS_PER_OUTLINE = 20  # of the outermost band; fewer outlines are drawn when it is small


class IsochroneRenderer:
    """Nested areas, innermost first, each with a name."""

    def __init__(self, shapes: Sequence[BaseGeometry], names: Sequence[str]) -> None:
        self._rings = [shapely.get_rings(shapely.get_parts(shape)) for shape in shapes]
        self._shapes, self._names = shapes, names
        self._colours = sample_ramp([QColor(colour) for colour in RAMPS["reach"]], np.linspace(0, 1, len(shapes)))
        shapely.prepare(shapes)
        self._cache: tuple[object, QImage] | None = None  # the pointer moves far more often than the view

    def paint(self, painter: QPainter, view: Camera, theme: Theme, label_boxes: FloatArray) -> None:
        key = view, theme, label_boxes.tobytes(), (pixel_ratio := painter.device().devicePixelRatioF())
        if not self._cache or self._cache[0] != key:
            self._cache = key, self._render(view, theme, pixel_ratio, label_boxes)
        painter.drawImage(0, 0, self._cache[1])

    def _render(self, view: Camera, theme: Theme, pixel_ratio: float, label_boxes: FloatArray) -> QImage:
        image, outlines = (
            create_image(view.width, view.height, pixel_ratio),
            [_build_outline(rings, view) for rings in self._rings],
        )
        with open_painter(image, antialias=False) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
            for outline, colour in reversed([*zip(outlines, self._colours, strict=True)]):
                painter.fillPath(outline, with_opacity(colour, 0.42))
        with open_painter(image) as painter:
            outer_bounds = outlines[-1].boundingRect()
            stride = math.ceil(
                len(outlines) * _MIN_PIXELS_PER_OUTLINE / max(outer_bounds.width(), outer_bounds.height(), 1)
            )
            for outline in outlines[::-stride]:
                painter.strokePath(outline, build_pen(with_opacity(theme.ink, 0.85), 1))
            self._paint_names(painter, view, theme, pixel_ratio, label_boxes)
        return image

    def _paint_names(
        self, painter: QPainter, view: Camera, theme: Theme, pixel_ratio: float, occupied: FloatArray
    ) -> None:
        """Paint each name on its band's outline, at the greatest clearance from labels; omit it if none fits."""
        name_font = get_font(UI_FAMILY, 14, bold=True)
        for rings, name, inner_shape in zip(self._rings, self._names, (None, *self._shapes), strict=False):
            points = shapely.get_coordinates(rings)
            points = points[view.contains_pixels(view.to_screen(points), -30)]
            points = points[:: len(points) // _MAX_CANDIDATE_COUNT + 1]
            # A coast that an inner band reached is on this outline too; a name there would mislead.
            is_new = ~shapely.dwithin(inner_shape, shapely.points(points), 2 / view.zoom)
            candidates, size = view.to_screen(points[is_new]), measure_text(name, name_font)
            clearances = compute_clearances(candidates, size, occupied)
            if clearances.max(initial=-1) >= 0:
                x, y = candidates[clearances.argmax()].tolist()
                draw_sprite(painter, render_text(name, name_font, theme.ink, theme.halo, pixel_ratio), x, y)
                occupied = np.vstack([occupied, (x, y, *size)])


def _build_outline(rings: NDArray[np.object_], view: Camera) -> QPainterPath:
    """Return the rings as a screen path, simplified to half a pixel."""
    return build_lines_path(shapely.simplify(rings, 0.5 / view.zoom, preserve_topology=False), view.to_screen)
