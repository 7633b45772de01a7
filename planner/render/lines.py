"""Paints roads, rivers, other line features and shortcuts."""

import math
from collections import defaultdict
from functools import lru_cache

import numpy as np
import shapely
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from planner.model.base import BoolArray, Bounds, FloatArray, IndexArray
from planner.model.features import LineFeature, Shortcut
from planner.render.camera import Camera
from planner.render.drawing import build_paths, build_pen, create_image, get_pixels, open_painter
from planner.render.theme import Theme, blend_colours, with_opacity

RIVER_STYLES = ("stream", "river")
OTHER_LINE_STYLES = ("sea route", "cliff", "wall", "trail", "road", "rail", "skyway", "shortcut")  # in paint order
MAX_HAIRLINE_WEIGHT = 0.6
_CHUNK_SEGMENT_COUNT = 24  # a tile strokes only those chunks of a long line that intersect it
_MAX_AVOIDED_CHUNK_COUNT = 1000


def get_line_style(line: LineFeature) -> str:
    return "stream" if line.kind == "river" and not line.navigable else line.kind


def build_line_pens(line_style: str, theme: Theme, weight: float = 1) -> list[QPen]:
    """Return the pens that make up a line style, in paint order."""
    halo, bank = with_opacity(theme.halo, 0.45), blend_colours(theme.coast, theme.river, 0.35)
    strokes: dict[str, list[tuple[QColor, float, tuple[float, ...]]]] = {
        "stream": [(bank, 2.2, ()), (theme.river, 1.2, ())],
        "river": [(bank, 4.4, ()), (theme.river, 2.9, ())],
        "sea route": [(with_opacity(theme.water_ink, 0.6), 1.2, (5, 5))],
        "cliff": [(theme.stone, 6, (1.1, 3)), (theme.stone, 1.5, ())],
        "wall": [(halo, 5, ()), (theme.stone, 2.4, ()), (theme.stone, 5.5, (4, 5))],
        "trail": [(halo, 3.2, ()), (theme.road if theme.is_dark else theme.road_edge, 1.5, (5, 3))],
        "road": [(theme.road_edge, 4, ()), (theme.road, 2.2, ())],
        "rail": [(theme.ink, 3.8, ()), (theme.halo, 1.9, (7, 7))],
        "skyway": [(with_opacity(theme.halo, 0.3), 4, ()), (theme.sky, 1.7, (11, 3, 2, 3))],
        "shortcut": [(halo, 4.5, ()), (theme.shortcut, 2.4, (2.4, 2.4))],
    }
    return [
        build_pen(colour, width * weight, [length * weight for length in dashes], flat_cap=bool(dashes))
        for colour, width, dashes in strokes[line_style]
    ]


class LineRenderer:
    def __init__(
        self, lines: tuple[LineFeature, ...], shortcuts: tuple[Shortcut, ...], miles_per_unit: float, bounds: Bounds
    ) -> None:
        self._miles_per_unit = miles_per_unit
        polylines = [(get_line_style(line), line.points) for line in lines]
        polylines += [("shortcut", (shortcut.start, shortcut.end)) for shortcut in shortcuts]
        chunks = [
            (line_style, points[start : start + _CHUNK_SEGMENT_COUNT + 1])
            for line_style, points in polylines
            for start in range(0, len(points) - 1, _CHUNK_SEGMENT_COUNT)
        ]
        self._styles = [line_style for line_style, _ in chunks]
        points = np.array([point for _, chunk in chunks for point in chunk], dtype=float).reshape(-1, 2)
        counts = np.array([len(chunk) for _, chunk in chunks], dtype=np.intp)
        self._paths = build_paths(points, True, counts.cumsum().tolist())
        shapes = shapely.linestrings(points, indices=np.repeat(np.arange(len(chunks)), counts))
        self._index = shapely.STRtree(np.asarray(shapes))
        # The mean distance between lines: map area over total length.
        min_x, min_y, max_x, max_y = bounds
        self._spacing = (max_x - min_x) * (max_y - min_y) / max(float(np.sum(shapely.length(shapes))), 1e-12)

    def find_points_near(self, points: FloatArray, distance: float) -> IndexArray:
        """Return the indices of the points within `distance` map units of a line."""
        return self._index.query(shapely.points(points), "dwithin", distance=distance)[0, :]

    def rasterize(self, view: Camera) -> BoolArray:
        """Return the pixels that a line crosses; none if the view has too many lines for labels to avoid."""
        image = create_image(view.width, view.height)
        chunk_indexes = self._index.query(shapely.box(*view.get_bounds())).tolist()
        with open_painter(image, antialias=False) as painter:
            painter.setTransform(view.transform)
            painter.setPen(build_pen(QColor("black"), 0))
            for chunk in chunk_indexes if len(chunk_indexes) < _MAX_AVOIDED_CHUNK_COUNT else ():
                painter.drawPath(self._paths[chunk])
        mask: BoolArray = get_pixels(image) != 0
        return mask

    def compute_weight(self, view: Camera) -> float:
        """Return the width multiplier, which falls as lines crowd together and rises slightly with the zoom."""
        pixels_per_mile = view.zoom / self._miles_per_unit
        squared_weight = min(self._spacing * view.zoom / 70, 2 * pixels_per_mile, (pixels_per_mile / 6) ** 0.3 + 0.6)
        return min(math.sqrt(squared_weight), 1.45)

    def paint(self, painter: QPainter, view: Camera, theme: Theme, line_styles: tuple[str, ...]) -> None:
        chunks: dict[str, list[QPainterPath]] = defaultdict(list)
        transform, weight = view.transform, self.compute_weight(view)
        for chunk in np.sort(self._index.query(shapely.box(*view.get_bounds(6)))).tolist():
            if self._styles[chunk] in line_styles:
                chunks[self._styles[chunk]].append(transform.map(self._paths[chunk]))
        for line_style in filter(chunks.__contains__, line_styles):
            for line_pen in (
                build_line_pens(line_style, theme, weight)
                if weight > MAX_HAIRLINE_WEIGHT
                else [_build_hairline_pen(line_style, theme, weight)]
            ):
                for path in chunks[line_style]:
                    painter.strokePath(path, line_pen)


get_line_renderer = lru_cache(maxsize=3)(LineRenderer)  # a brush stroke makes many maps with the same lines


def _build_hairline_pen(line_style: str, theme: Theme, weight: float) -> QPen:
    """Return a single cosmetic pen, which Qt draws many times faster than a casing or dashes."""
    colour = {
        "road": theme.road if theme.is_dark else theme.road_edge,
        "rail": theme.ink,
        **dict.fromkeys(RIVER_STYLES, blend_colours(theme.water_ink, theme.river, 0.45)),
    }.get(line_style) or build_line_pens(line_style, theme)[-1].color()
    opacity = 0.5 if line_style in ("trail", "stream", "sea route") else 1
    return build_pen(with_opacity(colour, opacity * (0.35 + 0.65 * weight / MAX_HAIRLINE_WEIGHT)), 0)
