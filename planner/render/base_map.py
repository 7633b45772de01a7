"""Renders the base map: terrain, picture, lines and grid. Adjacent views match, so it can be rendered in tiles."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from planner.model.base import BoolArray, Bounds, IndexArray, to_bounds
from planner.model.hexgrid import HexGrid
from planner.model.map import Map
from planner.model.terrain_layers import NO_TERRAIN, PolygonTerrainLayer
from planner.render import masks
from planner.render.camera import Camera
from planner.render.drawing import build_pen, build_strokes_path, create_image, get_pixels, open_painter
from planner.render.fonts import UI_FAMILY, get_font
from planner.render.image_pyramid import get_cached_pyramid, load_pyramid
from planner.render.lines import OTHER_LINE_STYLES, RIVER_STYLES, get_line_renderer
from planner.render.raster import Raster, find_cells_in_view, get_rasterizer
from planner.render.realms import paint_realms
from planner.render.shading import ChoroplethShader, PatrolRasterizer, TerrainShader
from planner.render.terrain_symbols import paint_terrain_symbols
from planner.render.theme import LIGHT, Style, with_opacity

_SHALLOWS_WIDTH = 14  # pixels from the coast
_TILE_MARGIN = _SHALLOWS_WIDTH + 3  # pixels; the widest influence of a feature on its surroundings
_MIN_GRID_HEX_PIXELS = 12  # pixels to a hex
_MIN_SYMBOL_TINT = 0.7  # of the tint over a picture


def get_extent(world: Map) -> Bounds:
    """Return the bounds of the terrain and the picture together."""
    if not world.picture or world.picture.land_only:
        return world.terrain_layer.bounds
    if isinstance(world.terrain_layer, PolygonTerrainLayer) and not world.terrain_layer.regions:
        return world.picture.bounds
    return to_bounds([world.terrain_layer.bounds, world.picture.bounds])


class BaseMapRenderer:
    def __init__(self, world: Map, style: Style, *, wait: bool = True) -> None:
        """If `wait` is false, render without a picture that has not been decoded yet."""
        self.world, self.style = world, style
        self._picture = picture = style.get_picture(world)
        self._pyramid = picture and (load_pyramid(picture.image) if wait else get_cached_pyramid(picture))
        self._rasterizer = get_rasterizer(world.terrain_layer)
        lines, shortcuts = (world.lines, world.shortcuts) if style.lines else ((), ())
        self.lines = get_line_renderer(
            lines, shortcuts, world.geometry.get_miles_per_unit(), world.terrain_layer.bounds
        )
        self._frame = get_extent(world) if world.terrain_layer.terrains or world.picture else None
        self._shader = (
            ChoroplethShader(world, style, style.choropleth) if style.choropleth else TerrainShader(world, style)
        )
        # The last entry is for NO_TERRAIN.
        self._is_water = np.array([*(terrain.is_water for terrain in world.terrain_layer.terrains), False])
        # A choropleth also applies to the background terrain, since routes cross it.
        self._untinted_terrain = (
            picture.background_terrain if picture and self._pyramid and not style.choropleth else None
        )
        self._patrols = PatrolRasterizer(world, style.patrols) if style.patrols and style.patrolled else None

    def render(self, view: Camera, pixel_ratio: float = 1) -> QImage:
        """Render `view` with `pixel_ratio` device pixels to a logical pixel."""
        return next(image for image in self.render_incrementally(view, pixel_ratio) if image is not None)

    def render_incrementally(self, view: Camera, pixel_ratio: float) -> Iterator[QImage | None]:
        """Yield None after each stage, so that the caller can pause, and finally the image."""
        margin = 2 * math.ceil(_TILE_MARGIN * pixel_ratio / 2)
        width, height = math.ceil(view.width * pixel_ratio - 1e-6), math.ceil(view.height * pixel_ratio - 1e-6)
        device_view = view.magnify(pixel_ratio).crop(0, 0, width, height).expand(margin)
        raster = yield from self._rasterizer.rasterize(device_view)
        image = create_image(device_view.width, device_view.height)
        self._shader.fill(get_pixels(image), raster, device_view)
        masks.antialias_colours(get_pixels(image))
        colours = image.copy()
        with open_painter(image) as painter:
            yield from self._paint_layers(painter, colours, raster, device_view, pixel_ratio)
        tile = image.copy(margin, margin, width, height)
        tile.reinterpretAsFormat(QImage.Format.Format_RGB32)  # opaque images are quicker to draw
        tile.setDevicePixelRatio(pixel_ratio)
        yield tile

    def _paint_layers(
        self, painter: QPainter, colours: QImage, raster: Raster, device_view: Camera, pixel_ratio: float
    ) -> Iterator[None]:
        """Paint everything above the flat `colours`, and yield between the slow layers."""
        style, logical_view = self.style, device_view.magnify(1 / pixel_ratio)
        on_map, water = raster.tiles != NO_TERRAIN, self._is_water.take(raster.tiles)
        land = on_map & ~water
        if self._pyramid:
            self._paint_picture(painter, colours, raster, device_view, pixel_ratio)
        yield
        with _use_logical_pixels(painter, pixel_ratio):
            self._paint_lines(painter, logical_view, RIVER_STYLES)
        yield
        if not self._pyramid:
            self._paint_water(painter, colours, water, land, pixel_ratio)
        if not (self._pyramid or style.choropleth):
            grain = masks.render_grain(pixel_ratio, style.theme.is_dark)
            painter.fillRect(colours.rect(), masks.build_pattern_brush(grain, device_view.origin))
        yield
        if style.hazards:
            self._paint_hazards(painter, raster, device_view, pixel_ratio)
        self._paint_patrols(painter, land, device_view, pixel_ratio)
        with _use_logical_pixels(painter, pixel_ratio):
            self._paint_grid(painter, logical_view)
            yield
            self._paint_symbols(painter, logical_view, pixel_ratio)
        yield
        if not on_map.all() and not (self._pyramid and self._picture and not self._picture.land_only):
            self._paint_border(painter, on_map, pixel_ratio)
        with _use_logical_pixels(painter, pixel_ratio):
            if style.realms:
                paint_realms(painter, logical_view, self.world, style.theme)
            yield
            self._paint_lines(painter, logical_view, OTHER_LINE_STYLES)
            self._paint_numbers(painter, logical_view)

    @property
    def _tint(self) -> float:
        """The opacity of the terrain colours over the picture. A choropleth has a minimum, to stay legible."""
        if not (self._pyramid and self._picture):
            return 1
        return max(self._picture.tint, 0.7) if self.style.choropleth else self._picture.tint

    def _paint_lines(self, painter: QPainter, view: Camera, line_styles: tuple[str, ...]) -> None:
        """Paint lines clipped to the map's frame."""
        painter.save()
        if self._frame:
            min_x, min_y, max_x, max_y = self._frame
            painter.setClipRect(view.transform.mapRect(QRectF(min_x, min_y, max_x - min_x, max_y - min_y)))
        self.lines.paint(painter, view, self.style.theme, line_styles)
        painter.restore()

    def _paint_picture(
        self, painter: QPainter, colours: QImage, raster: Raster, device_view: Camera, pixel_ratio: float
    ) -> None:
        """Blend the picture over the terrain colours, with borders to separate similar tints.

        Ground that the GM has not painted shows the picture as it is.
        """
        assert self._pyramid and self._picture
        layer = create_image(device_view.width, device_view.height)
        with open_painter(layer, antialias=False) as layer_painter:
            self._pyramid.paint(layer_painter, device_view, self._picture.transform)
        terrains, tinted_opacity = self.world.terrain_layer.terrains, int(255 * (1 - self._tint))
        opacities = [255 if terrain == self._untinted_terrain else tinted_opacity for terrain in terrains]
        opacities.append(0 if self._picture.land_only else 255)  # for NO_TERRAIN
        masks.draw_masked(painter, layer, np.array(opacities, np.uint8).take(raster.tiles))
        border_mask = masks.find_borders(raster.tiles)
        if (
            border_mask.any()
            and not self.style.choropleth
            and not (self.world.grid and device_view.zoom < _MIN_GRID_HEX_PIXELS * pixel_ratio)
        ):
            with open_painter(colours, antialias=False) as layer_painter:
                layer_painter.fillRect(colours.rect(), with_opacity(LIGHT.ink, 0.45))
            painter.setOpacity(min(1, 3 * self._tint))
            masks.draw_masked(painter, colours, masks.soften_area(border_mask, pixel_ratio))
            painter.setOpacity(1)

    def _paint_symbols(self, painter: QPainter, view: Camera, pixel_ratio: float) -> None:
        """Paint terrain symbols. A picture has its own, so these fade in only as the tint hides it."""
        if self.style.symbols and not self.style.choropleth and self._tint > _MIN_SYMBOL_TINT:
            painter.setOpacity((self._tint - _MIN_SYMBOL_TINT) / (1 - _MIN_SYMBOL_TINT))
            theme = LIGHT if self._pyramid else self.style.theme
            paint_terrain_symbols(
                painter, view, self.world, self.lines, theme, pixel_ratio, omitted=self._untinted_terrain
            )
            painter.setOpacity(1)

    def _paint_water(
        self, painter: QPainter, colours: QImage, water: BoolArray, land: BoolArray, pixel_ratio: float
    ) -> None:
        if land.any() and water.any():
            self._paint_coast(painter, colours, water, land, pixel_ratio)
        elif water.any():
            masks.draw_masked(painter, colours, masks.to_mask(water))

    def _paint_coast(
        self, painter: QPainter, colours: QImage, water: BoolArray, land: BoolArray, pixel_ratio: float
    ) -> None:
        """Paint the shallows and the coastline, and repaint water over rivers so that they end at the shore."""
        theme = self.style.theme
        land_mask, water_mask = masks.soften_area(land, pixel_ratio), masks.soften_area(water, pixel_ratio)
        with open_painter(colours) as layer_painter:
            masks.fill_masked(
                layer_painter,
                np.minimum(masks.blur_mask(land_mask, _SHALLOWS_WIDTH * pixel_ratio), 127) * np.uint8(2),
                theme.shallows,
            )
        masks.draw_masked(painter, colours, masks.to_mask(water))
        masks.fill_masked(
            painter,
            np.minimum(masks.extract_edge(land_mask), masks.extract_edge(water_mask)),
            with_opacity(theme.coast, 0.8),
        )

    def _paint_border(self, painter: QPainter, on_map: BoolArray, pixel_ratio: float) -> None:
        theme, soft_mask = self.style.theme, masks.soften_area(on_map, pixel_ratio)
        masks.fill_masked(painter, 255 - masks.sharpen_mask(soft_mask), theme.paper)
        masks.fill_masked(painter, masks.extract_edge(soft_mask), with_opacity(theme.stone, 0.55))

    def _paint_hazards(self, painter: QPainter, raster: Raster, device_view: Camera, pixel_ratio: float) -> None:
        theme, areas = self.style.theme, []
        if raster.danger is not None:
            areas += [
                (raster.danger > 1, with_opacity(theme.danger, 0.5), False),
                (raster.danger > 2, with_opacity(theme.danger, 0.3), False),
                (raster.danger < 1, with_opacity(theme.safety, 0.4), False),
            ]
        if raster.blocked is not None:
            areas.append((raster.blocked, with_opacity(theme.ink, 0.8), True))
        if raster.secret is not None:
            soft_mask = masks.soften_area(raster.secret, pixel_ratio)
            masks.fill_masked(painter, soft_mask, with_opacity(theme.secret_tint, 0.5))
            masks.fill_masked(painter, masks.extract_edge(soft_mask), with_opacity(theme.unrevealed, 0.85))
        for area, colour, crossed in areas:
            if area.any():
                soft_mask, tile = (
                    masks.soften_area(area, pixel_ratio),
                    masks.render_hatching(colour.rgba(), pixel_ratio, crossed=crossed),
                )
                masks.fill_masked(painter, soft_mask, masks.build_pattern_brush(tile, device_view.origin))
                masks.fill_masked(painter, masks.extract_edge(soft_mask), colour)

    def _paint_patrols(self, painter: QPainter, land: BoolArray, device_view: Camera, pixel_ratio: float) -> None:
        """Outline the patrolled land, with a glow on the inner side."""
        if self._patrols is None or not land.any():
            return
        patrolled = self._patrols.rasterize(device_view, min_radius_pixels=5 * pixel_ratio)
        if patrolled.any() and not patrolled.all():
            soft_mask = masks.soften_area(patrolled, pixel_ratio)
            glow = np.where(patrolled, 255 - masks.blur_mask(soft_mask, 12 * pixel_ratio), np.uint8(0))
            outline = np.where(land, np.maximum(glow, masks.extract_edge(soft_mask)), np.uint8(0))
            masks.fill_masked(painter, outline, with_opacity(self.style.theme.patrol, 0.42))

    def _paint_grid(self, painter: QPainter, view: Camera) -> None:
        if (grid := self.world.grid) and self.style.grid and view.zoom >= _MIN_GRID_HEX_PIXELS:
            # Each hex draws three sides; its neighbours draw the others.
            corners = grid.get_centres(self._find_terrain_cells(grid, view))[:, None] + grid.corners[:4]
            colour = with_opacity(self.style.theme.ink, min(0.18, view.zoom / 190))
            painter.strokePath(build_strokes_path(view.to_screen(corners)), build_pen(colour, 0))

    def _paint_numbers(self, painter: QPainter, view: Camera) -> None:
        if (grid := self.world.grid) and self.style.numbers and view.zoom >= self.style.min_numbered_hex_pixels:
            cells, offset = self._find_terrain_cells(grid, view), (0.4 if grid.flat_topped else 0.38) * view.zoom
            painter.setFont(get_font(UI_FAMILY, min(12, round(view.zoom / 16) + 5)))
            painter.setPen(with_opacity(self.style.theme.ink, 0.6))
            for cell, (x, y) in zip(cells.tolist(), view.to_screen(grid.get_centres(cells)).tolist(), strict=True):
                painter.drawText(
                    QRectF(x - 50, y - offset - 10, 100, 20), Qt.AlignmentFlag.AlignCenter, grid.format_label(cell)
                )

    def _find_terrain_cells(self, grid: HexGrid, view: Camera) -> IndexArray:
        """Return the cells in view that have terrain."""
        cells = find_cells_in_view(grid, view)
        return np.compress(self.world.terrain_layer.sample_terrain(grid.get_centres(cells))[0] != NO_TERRAIN, cells)


@contextmanager
def _use_logical_pixels(painter: QPainter, pixel_ratio: float) -> Iterator[None]:
    painter.scale(pixel_ratio, pixel_ratio)
    yield
    painter.resetTransform()
