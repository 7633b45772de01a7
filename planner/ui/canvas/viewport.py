"""The widget that displays a map: it owns the camera and schedules incremental rendering of the layers."""

import math
from dataclasses import replace
from time import perf_counter

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from planner.editing.changes import compute_changed_bounds
from planner.errors import PlannerError
from planner.model.background_image import AffineTransform, BackgroundImage
from planner.model.base import Bounds, FloatArray, Point, to_point
from planner.model.map import Map
from planner.render.base_map import BaseMapRenderer, get_extent
from planner.render.camera import Camera
from planner.render.drawing import open_painter
from planner.render.image_pyramid import ImagePyramid, get_cached_pyramid, load_pyramid
from planner.render.route_marks import NO_ROUTE, RouteMarks
from planner.render.theme import Style
from planner.ui.canvas.scene import PaintFunction, Scene
from planner.ui.task_runner import TaskRunner

_REPAINT_INTERVAL_SECONDS = 0.04  # minimum interval between repaints that only add tiles
_ZOOM_TIME_CONSTANT_SECONDS = 0.035  # of the zoom animation's exponential decay
_ANIMATION_INTERVAL_MS = 8  # between frames of the zoom animation
_INTERACTION_TIMEOUT_SECONDS = 0.4
_FIT_MARGIN_PIXELS = 12
_MAX_HEX_PIXELS = 400


class Viewport(QWidget):
    view_changed = Signal()
    image_load_failed = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(200, 160)
        self.map: Map | None = None
        self.map_style = Style()
        self.route: RouteMarks | None = None
        # Painted above the base map and below its labels.
        self.underlays: list[PaintFunction] = []
        self.is_dragging_image = False  # True while the image is dragged: the view then stays fixed to the map
        self._view = Camera((0, 0), 1, self.width(), self.height())
        self._scene: Scene | None = None
        self._is_legend_collapsed = True
        self._image_pyramid: ImagePyramid | None = None  # a strong reference keeps the decoded image cached
        self._pending_image: bytes | None = None  # the image being decoded, or the last one that failed
        self._decoder = TaskRunner(self)
        self._last_paint_time = 0.0
        # Bounds and margin refitted on resize, until the user pans or zooms.
        self._fitted_bounds: tuple[Bounds, float] | None = None
        # Target zoom, anchor pixel, time of the last step.
        self._zoom_animation: tuple[float, QPointF, float] | None = None
        self._render_timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._render_timer.timeout.connect(self._run_render_step)

    def set_map(self, world: Map, *, keep_view: bool = False, changed: Bounds | None = None) -> None:
        """Display `world`. If given, `changed` must contain every difference from the previous map."""
        old, self.map = self.map, world
        if not (keep_view and old and old.y_up == world.y_up):
            self._scene = None
            self._rebuild_scene()
            self.zoom_to_map()
        elif old.picture and world.picture and self._has_new_transform(old.picture, world.picture):
            self._keep_image_stationary(old.picture.transform, world.picture.transform)
        elif world is not old:
            self._rebuild_scene(changed or compute_changed_bounds(old, world))

    def set_style(self, style: Style) -> None:
        if style != self.map_style:
            # A choropleth is unreadable without its legend.
            if bool(style.choropleth) != bool(self.map_style.choropleth):
                self._set_legend_collapsed(not style.choropleth)
            self.map_style = style
            self._rebuild_scene()

    def set_route(self, marks: RouteMarks | None) -> None:
        self.route = marks
        if self._scene:
            self._scene.set_route(marks or NO_ROUTE)
        self.update()

    @property
    def view(self) -> Camera:
        # A hidden widget receives no resize event until it is shown.
        if (self._view.width, self._view.height) != (self.width(), self.height()):
            self._view = replace(self._view, width=self.width(), height=self.height())
            if self._fitted_bounds:
                self._view = self._compute_fitted_view(*self._fitted_bounds)
        return self._view

    @property
    def units_per_pixel(self) -> float:
        return 1 / self.view.zoom

    @property
    def is_idle(self) -> bool:
        """Whether rendering is finished: no zoom animation, and no visible tile or label is missing."""
        scene = self._sync_scene()
        return not scene or (scene.is_complete and not (self._zoom_animation or self._decoder.is_busy))

    @property
    def is_animating(self) -> bool:
        """Whether a frame was painted so recently that a pause would be visible."""
        return perf_counter() - self._last_paint_time < _INTERACTION_TIMEOUT_SECONDS

    def to_map(self, position: QPointF) -> Point:
        return self.view.pixel_to_point(position.x(), position.y())

    def to_screen(self, point: Point) -> QPointF:
        return QPointF(*self.view.to_screen(point).tolist())

    def zoom_to_map(self) -> None:
        if self.map:
            self._fit_bounds(get_extent(self.map), _FIT_MARGIN_PIXELS)

    def zoom_to_points(self, points: ArrayLike) -> None:
        """Zoom to fit `points`, with enough surrounding map for context."""
        coordinates = np.asarray(points, dtype=float).reshape(-1, 2)
        if self.map and len(coordinates):
            centre = (coordinates.min(0) + coordinates.max(0)) / 2
            min_half_size = 4 if self.map.grid else 10 / self.map.scale
            half_size = np.maximum(np.ptp(coordinates, axis=0) / 2, min_half_size)
            min_x, min_y, max_x, max_y = np.concatenate([centre - half_size, centre + half_size]).tolist()
            self._fit_bounds((min_x, min_y, max_x, max_y), 70)

    def zoom_to_bounds(self, bounds: Bounds) -> None:
        """Zoom to fit `bounds` with no margin."""
        self._fit_bounds(bounds, 0)

    def centre_on(self, point: Point) -> None:
        self._zoom_animation = None
        self._set_view(replace(self.view, centre=point))

    def pan_by(self, delta_x: float, delta_y: float) -> None:
        self._set_view(self.view.pan(delta_x, delta_y))

    def zoom_by(self, factor: float, anchor: QPointF | None = None, *, animate: bool = True) -> None:
        """Multiply the zoom by `factor`, keeping the pixel `anchor` (by default the centre) fixed."""
        anchor = QPointF(self.width() / 2, self.height() / 2) if anchor is None else anchor
        zoom = self._clamp_zoom((self._zoom_animation[0] if self._zoom_animation else self.view.zoom) * factor)
        self._zoom_animation = zoom, anchor, perf_counter() - 0.012 if animate and self.isVisible() else -math.inf
        self._advance_zoom_animation()

    @property
    def legend_box(self) -> QRectF:
        """The legend's rectangle, which is empty if the style has no legend."""
        return self._scene.overlay.get_legend_box(self.view, self.devicePixelRatioF()) if self._scene else QRectF()

    @property
    def label_boxes(self) -> FloatArray:
        """The bounding boxes of the labels, which overlays should avoid."""
        return (
            self._scene.overlay.get_label_boxes(self.view, self.devicePixelRatioF())
            if self._scene
            else np.empty((0, 4))
        )

    def toggle_legend(self) -> None:
        """Expand or collapse the legend."""
        self._set_legend_collapsed(not self._is_legend_collapsed)

    def sizeHint(self) -> QSize:
        return QSize(900, 640)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.view_changed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with open_painter(self, antialias=False) as painter:
            self._paint(painter)

    def _paint(self, painter: QPainter) -> None:
        if scene := self._sync_scene():
            scene.paint(painter, self.underlays)
            self._last_paint_time = perf_counter()
            self._render_timer.start(_ANIMATION_INTERVAL_MS if self._zoom_animation else 0)
        else:
            painter.fillRect(self.rect(), self.map_style.theme.paper)

    def _sync_scene(self) -> Scene | None:
        """Return the scene, set to the current view."""
        if self._scene:
            self._scene.set_view(self.view, self.devicePixelRatioF())
        return self._scene

    def _run_render_step(self) -> None:
        """Run one time-limited unit of rendering work between frames."""
        if self._zoom_animation:
            self._advance_zoom_animation()
        elif scene := self._sync_scene():
            was_complete, delay_seconds = scene.is_complete, scene.render_step()
            is_repaint_due = scene.is_complete or perf_counter() - self._last_paint_time > _REPAINT_INTERVAL_SECONDS
            if is_repaint_due and not was_complete and not delay_seconds:
                self.update()
            elif delay_seconds is not None:
                self._render_timer.start(math.ceil(delay_seconds * 1000))

    def _advance_zoom_animation(self) -> None:
        assert self._zoom_animation
        (target_zoom, anchor, last_step_time), now = self._zoom_animation, perf_counter()
        remaining_log_zoom = math.log(target_zoom / self.view.zoom) * math.exp(
            (last_step_time - now) / _ZOOM_TIME_CONSTANT_SECONDS
        )
        self._zoom_animation = (target_zoom, anchor, now) if abs(remaining_log_zoom) > 0.01 else None
        self._set_view(
            self.view.zoom_about(
                target_zoom / math.exp(remaining_log_zoom) if self._zoom_animation else target_zoom,
                anchor.x(),
                anchor.y(),
            )
        )

    def _rebuild_scene(self, changed: Bounds | None = None) -> None:
        if self.map:
            self._load_background_image(self.map)
            renderer = BaseMapRenderer(self.map, self.map_style, wait=False)
            if self._scene:
                self._scene.set_renderer(renderer, changed)
            else:
                self._scene = Scene(renderer, self.view, is_legend_collapsed=self._is_legend_collapsed)
                self._scene.set_route(self.route or NO_ROUTE)
        self.update()

    def _set_legend_collapsed(self, is_collapsed: bool) -> None:
        self._is_legend_collapsed = is_collapsed
        if self._scene:
            self._scene.overlay.is_legend_collapsed = is_collapsed
        self.update()

    def _has_new_transform(self, old: BackgroundImage, new: BackgroundImage) -> bool:
        return old.image is new.image and old.transform != new.transform and not self.is_dragging_image

    def _keep_image_stationary(self, old: AffineTransform, new: AffineTransform) -> None:
        """Move the camera so that the image stays fixed on screen when its transform changes.

        Fitting a grid changes the image's transform, but the user should see the grid move.
        """
        view, fitted_bounds = self.view, self._fitted_bounds
        self._scene = self._zoom_animation = None
        self._rebuild_scene()
        centre = to_point(new.to_map(old.to_pixels(view.centre)))
        self._set_view(replace(view, centre=centre, zoom=view.zoom * old.pixel_size / new.pixel_size))
        if fitted_bounds and fitted_bounds[1] == _FIT_MARGIN_PIXELS:
            self.zoom_to_map()

    def _load_background_image(self, world: Map) -> None:
        picture = world.picture
        self._image_pyramid = get_cached_pyramid(picture) if picture else None
        if picture and not self._image_pyramid and picture.image is not self._pending_image:
            self._pending_image = picture.image
            self._decoder.submit(lambda: load_pyramid(picture.image), self._on_decoded, self._on_decode_failed)

    def _on_decoded(self, image_pyramid: ImagePyramid) -> None:
        self._pending_image = None
        self._rebuild_scene()

    def _on_decode_failed(self, error: PlannerError) -> None:
        self.image_load_failed.emit(str(error))

    def _clamp_zoom(self, zoom: float) -> float:
        if not self.map:
            return zoom
        fitted_zoom = Camera.fit_bounds(get_extent(self.map), self.width(), self.height(), self.map.y_up).zoom
        max_zoom = _MAX_HEX_PIXELS if self.map.grid else max(400 * self.map.scale, 30 * fitted_zoom)
        return min(max(zoom, fitted_zoom / 3), max_zoom)

    def _compute_fitted_view(self, bounds: Bounds, margin: float) -> Camera:
        view = Camera.fit_bounds(bounds, self.width(), self.height(), bool(self.map and self.map.y_up), margin)
        return replace(view, zoom=self._clamp_zoom(view.zoom))

    def _fit_bounds(self, bounds: Bounds, margin: float) -> None:
        self._zoom_animation = None
        if self._scene:
            self._scene.invalidate_labels()
        self._set_view(self._compute_fitted_view(bounds, margin))
        self._fitted_bounds = bounds, margin

    def _set_view(self, view: Camera) -> None:
        """Set the camera, clamped so that part of the map remains visible."""
        if self.map:
            bounds = np.reshape(get_extent(self.map), (2, 2))
            overscroll = np.array([view.width, view.height]) * 0.4 / view.zoom
            x, y = np.clip(view.centre, bounds[0] - overscroll, bounds[1] + overscroll).tolist()
            view = replace(view, centre=(x, y))
        self._view, self._fitted_bounds = view, None
        self.update()
        self.view_changed.emit()
