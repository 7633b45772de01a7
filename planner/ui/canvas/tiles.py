"""A tile cache for the base map, rendered incrementally so that no frame stalls."""

import math
from collections.abc import Iterator
from itertools import product
from time import perf_counter
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter, QRegion

from planner.model.base import Bounds
from planner.render.base_map import BaseMapRenderer, get_extent
from planner.render.camera import Camera
from planner.render.drawing import create_image, open_painter

_TILE_SIZE = 256  # device pixels
_OVERVIEW_SIZE = 512
_EDIT_MARGIN_PIXELS = 48  # shallows and symbols may change within this distance of an edit
_MAX_PATCH_TILES = 2  # by area; the tiles under a larger edit are rendered incrementally
_PREFETCH_RINGS, _RETAINED_RINGS = 1, 3  # of tiles around the view

type TileKey = tuple[int, int]


class _PendingImage(NamedTuple):
    view: Camera
    pixel_ratio: float
    stages: Iterator[QImage | None]


class TileCache:
    """Holds tiles for one zoom level. A scaled earlier frame or overview is the fallback for missing tiles.

    Rectangles are in whole device pixels from the map's origin, the corner of tile (0, 0). They can overflow a QRect.
    """

    def __init__(self, renderer: BaseMapRenderer, view: Camera) -> None:
        self._renderer = renderer
        self._view, self._pixel_ratio = view, 1.0
        self._tiles: dict[TileKey, QImage] = {}
        self._stale_keys: set[TileKey] = set()
        self._pending: _PendingImage | None = None
        self._pending_key: TileKey = (0, 0)  # of the tile that was started last
        self._dirty_rect = QRectF()  # edited since the last frame
        self._snapshot: tuple[Camera, QImage] | None = None
        self._overview: tuple[Camera, QImage] | None = None
        self._is_overview_stale = True

    def set_renderer(self, renderer: BaseMapRenderer, changed: Bounds | None = None) -> None:
        """Invalidate the area near `changed`, or every tile. The old pixels stay visible until they are replaced."""
        self._renderer, self._snapshot, self._pending = renderer, None, None
        if changed is None:
            self._is_overview_stale, self._stale_keys = True, {*self._tiles}
        else:
            self._dirty_rect |= self._get_dirty_rect(changed)

    def set_view(self, view: Camera, pixel_ratio: float) -> None:
        """Set the view. A change of zoom or pixel ratio discards the tiles and keeps a snapshot as the fallback."""
        if self._tiles and (view.zoom, pixel_ratio) != (self._view.zoom, self._pixel_ratio):
            image = create_image(self._view.width, self._view.height, self._pixel_ratio)
            image.reinterpretAsFormat(QImage.Format.Format_RGB32)
            with open_painter(image, antialias=False) as painter:
                self.paint(painter)
            self._snapshot, self._tiles, self._stale_keys = (self._view, image), {}, set()
        self._view, self._pixel_ratio = view, pixel_ratio

    @property
    def is_complete(self) -> bool:
        return self._dirty_rect.isEmpty() and not self._list_missing_keys(0)

    def render_missing(self, budget_seconds: float) -> bool:
        """Work for about `budget_seconds` on a visible tile, or else the overview, or else a tile near the view.

        Return False if none of these is missing.
        """
        deadline = perf_counter() + budget_seconds
        self._apply_edits()
        if self._is_overview_stale and self.is_complete:
            world = self._renderer.world
            view = Camera.fit_bounds(get_extent(world), _OVERVIEW_SIZE, _OVERVIEW_SIZE, world.y_up, margin=2)
            if image := self._continue_rendering(view, 1, deadline):
                self._overview, self._is_overview_stale = (view, image), False
            return True
        missing_keys = self._list_missing_keys(0) or self._list_missing_keys(_PREFETCH_RINGS)
        if not missing_keys:
            return False
        if self._pending_key not in missing_keys:
            centre = self._get_visible_rect().center()
            self._pending_key = min(
                missing_keys, key=lambda key: (_get_tile_rect(key).center() - centre).manhattanLength()
            )
        key = self._pending_key
        if image := self._continue_rendering(self._crop(_get_tile_rect(key)), self._pixel_ratio, deadline):
            retained_keys = self._tiles.keys() & _list_keys(self._get_visible_rect(), _RETAINED_RINGS)
            self._tiles = {retained: self._tiles[retained] for retained in retained_keys} | {key: image}
            self._stale_keys.discard(key)
        return True

    def paint(self, painter: QPainter) -> None:
        self._apply_edits()
        visible_rect, pixel_ratio = self._get_visible_rect(), self._pixel_ratio
        positions, uncovered = {}, QRegion()
        for key in _list_keys(visible_rect):
            rect = _get_tile_rect(key).translated(-visible_rect.topLeft())
            if key in self._tiles:
                positions[key] = rect.topLeft() / pixel_ratio
            else:
                uncovered += QRectF(rect.topLeft() / pixel_ratio, rect.size() / pixel_ratio).toAlignedRect()
        if not uncovered.isEmpty():
            self._paint_fallback(painter, uncovered)
        for key, position in positions.items():
            painter.drawImage(position, self._tiles[key])

    def _apply_edits(self) -> None:
        """Patch a small edit into the tiles at once, so that a brush stroke appears in its own frame."""
        rect, self._dirty_rect = self._dirty_rect, QRectF()
        keys = [key for key in self._tiles if _get_tile_rect(key).intersects(rect)] if not rect.isEmpty() else []
        if rect.width() * rect.height() > _MAX_PATCH_TILES * _TILE_SIZE**2:
            self._stale_keys.update(keys)
        elif keys:
            patch = self._renderer.render(self._crop(rect), self._pixel_ratio)
            for key in keys:
                with open_painter(self._tiles[key], antialias=False) as painter:
                    offset = rect.topLeft() - _get_tile_rect(key).topLeft()
                    painter.drawImage(offset / self._pixel_ratio, patch)

    def _paint_fallback(self, painter: QPainter, uncovered: QRegion) -> None:
        view = self._view
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for image_view, image in filter(None, (self._snapshot, self._overview)):
            corners = view.to_screen(image_view.to_map([(0, 0), (image_view.width, image_view.height)])).tolist()
            covered = QRectF(QPointF(*corners[0]), QPointF(*corners[1]))
            visible = covered & QRectF(0, 0, view.width, view.height)
            if uncovered.isEmpty() or visible.isEmpty():
                continue
            scale = image.width() / covered.width()
            source = QRectF((visible.topLeft() - covered.topLeft()) * scale, visible.size() * scale)
            painter.setClipRegion(uncovered)
            painter.drawImage(visible, image, source)
            uncovered -= QRegion(covered.adjusted(1, 1, -1, -1).intersected(visible).toRect())
        painter.setClipRegion(uncovered)
        painter.fillRect(uncovered.boundingRect(), self._renderer.style.theme.paper)
        painter.restore()

    def _continue_rendering(self, view: Camera, pixel_ratio: float, deadline: float) -> QImage | None:
        """Start or resume rendering `view`. Return the image, or None if `deadline` passed first."""
        if not self._pending or (self._pending.view, self._pending.pixel_ratio) != (view, pixel_ratio):
            self._pending = _PendingImage(view, pixel_ratio, self._renderer.render_incrementally(view, pixel_ratio))
        image = next(image for image in self._pending.stages if image is not None or perf_counter() > deadline)
        if image is not None:
            self._pending = None
        return image

    def _crop(self, rect: QRectF) -> Camera:
        left, top, width, height = (
            length / self._pixel_ratio for length in (rect.x(), rect.y(), rect.width(), rect.height())
        )
        return self._origin_view.crop(left, top, width, height)

    @property
    def _origin_view(self) -> Camera:
        """A view at the current zoom whose pixel 0, 0 is the map's origin."""
        return Camera((0, 0), self._view.zoom, 0, 0, self._view.y_up)

    def _get_visible_rect(self) -> QRectF:
        (x, y), view, ratio = self._view.origin, self._view, self._pixel_ratio
        return QRectF(
            -round(x * ratio), -round(y * ratio), math.ceil(view.width * ratio), math.ceil(view.height * ratio)
        )

    def _get_dirty_rect(self, changed: Bounds) -> QRectF:
        """Return the pixels that an edit in `changed` affects, from even coordinates, as tiles are sampled."""
        corners = self._origin_view.to_screen(np.reshape(changed, (2, 2)))
        corners = np.array([corners.min(0) - _EDIT_MARGIN_PIXELS, corners.max(0) + _EDIT_MARGIN_PIXELS])
        top_left, bottom_right = (corners * self._pixel_ratio // 2 * 2).tolist()
        return QRectF(QPointF(*top_left), QPointF(*bottom_right))

    def _list_missing_keys(self, ring_count: int) -> list[TileKey]:
        keys = _list_keys(self._get_visible_rect(), ring_count)
        return [key for key in keys if key not in self._tiles or key in self._stale_keys]


def _get_tile_rect(key: TileKey) -> QRectF:
    return QRectF(key[0] * _TILE_SIZE, key[1] * _TILE_SIZE, _TILE_SIZE, _TILE_SIZE)


def _list_keys(rect: QRectF, ring_count: int = 0) -> list[TileKey]:
    """Return the keys of the tiles that intersect `rect`, and of `ring_count` rings around them."""
    columns, rows = (
        range(math.floor(start / _TILE_SIZE) - ring_count, math.ceil(stop / _TILE_SIZE) + ring_count)
        for start, stop in ((rect.left(), rect.right()), (rect.top(), rect.bottom()))
    )
    return [*product(columns, rows)]
