"""Paints a complete map in one call, for previews, image files and pages."""

import math
from itertools import product

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from planner.model.map import Map
from planner.render.base_map import BaseMapRenderer
from planner.render.camera import Camera
from planner.render.overlay import Overlay
from planner.render.route_marks import NO_ROUTE, RouteMarks
from planner.render.theme import Style

_TILE_SIZE = 1024  # device pixels; keeps the working arrays small however large the image


def paint_map(
    painter: QPainter,
    view: Camera,
    world: Map,
    style: Style,
    *,
    route: RouteMarks | None = None,
    ratio: float = 1,
) -> None:
    """Paint on any device, from the painter's origin, with `ratio` device pixels to each pixel of `view`."""
    base_map = BaseMapRenderer(world, style)
    overlay, step = Overlay(base_map), _TILE_SIZE / ratio
    painter.save()
    painter.setClipRect(QRectF(0, 0, view.width, view.height))
    for column, row in product(range(math.ceil(view.width / step)), range(math.ceil(view.height / step))):
        left, top = column * step, row * step
        tile_view = view.crop(left, top, min(step, view.width - left), min(step, view.height - top))
        painter.drawImage(QPointF(left, top), base_map.render(tile_view, ratio))
    overlay.arrange_still_image(view, route or NO_ROUTE, ratio)
    overlay.paint_features(painter, view, ratio)
    overlay.paint_panels(painter, view, ratio)
    painter.restore()
