"""Paints one day's weather over a map: a translucent tint, sparse symbols and a key."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import NamedTuple, get_args

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter

from planner.model.base import Point
from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN
from planner.model.weather import Sky, Weather
from planner.progress import report_progress
from planner.render.camera import Camera
from planner.render.drawing import build_pen, create_image
from planner.render.fonts import UI_FAMILY, get_font
from planner.render.theme import Theme, with_opacity

type SkyIcons = Mapping[Sky, QIcon]

_SKY_TINTS = frozendict(  # ARGB
    clear="#00ffffff",
    cloud="#307d8794",
    fog="#80e9ebee",
    rain="#383f7fc8",
    storm="#4a3c4494",
    snow="#78ffffff",
    blizzard="#a0dce8ff",
)
_CELLS_PER_SIDE = 28  # along the map's longer side
_SYMBOL_SPACING_PIXELS, _SYMBOL_SIZE_PIXELS, _SYMBOL_OPACITY = 120, 24, 0.55
_KEY_MARGIN_PIXELS, _KEY_ROW_PIXELS, _KEY_WIDTH_PIXELS = 10, 22, 112


class WeatherGrid(NamedTuple):
    """The sky in each cell of a coarse grid over a map. Cells off the map are omitted."""

    bounds: QRectF  # in map units
    column_count: int
    row_count: int
    skies: dict[tuple[int, int], Sky]  # by column and row

    def get_sky(self, point: Point) -> Sky | None:
        column = (point[0] - self.bounds.left()) / self.bounds.width() * self.column_count // 1
        row = (point[1] - self.bounds.top()) / self.bounds.height() * self.row_count // 1
        return self.skies.get((int(column), int(row)))


def sample_weather_grid(world: Map, day: int, get_weather: Callable[[int, Point, Terrain], Weather]) -> WeatherGrid:
    layer = world.terrain_layer
    bounds = QRectF(QPointF(*layer.bounds[:2]), QPointF(*layer.bounds[2:]))
    size = np.array([bounds.width(), bounds.height()])
    column_count, row_count = np.ceil(size / size.max() * _CELLS_PER_SIDE).astype(int).tolist()
    cells = [*product(range(column_count), range(row_count))]
    centres = (np.array(cells) + 0.5) / (column_count, row_count) * size + layer.bounds[:2]
    terrain_indexes, skies = layer.sample_terrain(centres)[0].tolist(), dict[tuple[int, int], Sky]()
    for index, (x, y) in enumerate(centres.tolist()):
        report_progress(index / len(cells))
        if terrain_indexes[index] != NO_TERRAIN:
            skies[cells[index]] = get_weather(day, (x, y), layer.terrains[terrain_indexes[index]]).sky
    return WeatherGrid(bounds, column_count, row_count, skies)


def paint_weather(painter: QPainter, view: Camera, grid: WeatherGrid, icons: SkyIcons, theme: Theme) -> None:
    """Paint the tint, interpolated between cells, and a symbol at each point of a lattice that is fixed to the map."""
    image = create_image(grid.column_count, grid.row_count)
    for (column, row), sky in grid.skies.items():
        image.setPixelColor(column, row, _get_tint(sky, theme))
    _draw_in_map_units(painter, view, grid.bounds, image)
    painter.setOpacity(_SYMBOL_OPACITY)
    spacing, (origin_x, origin_y) = _SYMBOL_SPACING_PIXELS, view.origin
    columns = range(int(-origin_x // spacing) - 1, int((view.width - origin_x) // spacing) + 2)
    rows = range(int(-origin_y // spacing), int((view.height - origin_y) // spacing) + 2)
    frame, size = view.transform.mapRect(grid.bounds), _SYMBOL_SIZE_PIXELS
    for column, row in product(columns, rows):
        x, y = origin_x + (column + row % 2 / 2) * spacing, origin_y + row * spacing
        box = QRect(round(x - size / 2), round(y - size / 2), size, size)
        if frame.contains(box) and (symbol := grid.get_sky(view.pixel_to_point(x, y))) and symbol != "clear":
            icons[symbol].paint(painter, box)


def paint_weather_key(painter: QPainter, grid: WeatherGrid, icons: SkyIcons, theme: Theme) -> None:
    """Paint a key to the skies in `grid` at the top left."""
    present = set(grid.skies.values())
    skies: list[Sky] = [sky for sky in get_args(Sky) if sky in present]
    left, row_height = _KEY_MARGIN_PIXELS + 8, _KEY_ROW_PIXELS
    painter.setPen(build_pen(with_opacity(theme.ink, 0.3), 1))
    painter.setBrush(theme.panel)
    height = (len(skies) + 1) * row_height + 6
    painter.drawRoundedRect(QRectF(_KEY_MARGIN_PIXELS, _KEY_MARGIN_PIXELS, _KEY_WIDTH_PIXELS, height), 5, 5)
    painter.setPen(theme.ink)
    painter.setFont(get_font(UI_FAMILY, 12, bold=True))
    text_box = QRect(left, _KEY_MARGIN_PIXELS + 2, _KEY_WIDTH_PIXELS, row_height)
    painter.drawText(text_box, Qt.AlignmentFlag.AlignVCenter, "Today’s weather")
    painter.setFont(get_font(UI_FAMILY, 12))
    for row, sky in enumerate(skies, 1):
        swatch = QRect(left, text_box.top() + row * row_height + 1, 26, row_height - 2)
        painter.fillRect(swatch, theme.paper)
        painter.fillRect(swatch, _get_tint(sky, theme))
        if sky != "clear":
            icons[sky].paint(painter, swatch)
        painter.drawText(text_box.translated(34, row * row_height), Qt.AlignmentFlag.AlignVCenter, sky.capitalize())


def _get_tint(sky: Sky, theme: Theme) -> QColor:
    """Pale tints are halved in opacity on a dark map, where they would glare."""
    tint = QColor(_SKY_TINTS[sky])
    return with_opacity(tint, tint.alphaF() / 2) if theme.is_dark and tint.lightnessF() > 0.8 else tint


def _draw_in_map_units(painter: QPainter, view: Camera, bounds: QRectF, image: QImage) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.setTransform(view.transform, combine=True)
    painter.drawImage(bounds, image)
    painter.restore()
