"""The cached layers of one map, and the order in which their missing parts are rendered between frames."""

import math
from collections.abc import Callable, Sequence
from time import perf_counter

from PySide6.QtGui import QPainter

from planner.model.base import Bounds
from planner.render.base_map import BaseMapRenderer
from planner.render.camera import Camera
from planner.render.overlay import Overlay
from planner.render.route_marks import NO_ROUTE, RouteMarks
from planner.ui.canvas.layer_cache import LayerCache
from planner.ui.canvas.tiles import TileCache

_STEP_BUDGET_SECONDS = 0.002  # for tiles or labels, before returning to the event loop
_LABEL_MARGIN_PIXELS = 120  # labels are laid out this far beyond the view, so a short pan reuses them
_DEBOUNCE_SECONDS = 0.1  # label layout waits while the route or the map changes more often than this

type PaintFunction = Callable[[QPainter, Camera], None]


class Scene:
    def __init__(self, renderer: BaseMapRenderer, view: Camera, *, is_legend_collapsed: bool) -> None:
        self.overlay = Overlay(renderer, is_legend_collapsed=is_legend_collapsed)
        self._tiles = TileCache(renderer, view)
        self._feature_cache = LayerCache(lambda *arguments: self.overlay.paint_features(*arguments))
        self._view, self._pixel_ratio, self._route = view, 1.0, NO_ROUTE
        self._label_view: Camera | None = None  # of the latest label layout
        self._last_change_time = self._label_resume_time = -math.inf

    def set_renderer(self, renderer: BaseMapRenderer, changed: Bounds | None) -> None:
        """Show another version of the map, which differs only within `changed`, if that is given."""
        self._tiles.set_renderer(renderer, changed)
        previous, self.overlay = self.overlay, Overlay(renderer, is_legend_collapsed=self.overlay.is_legend_collapsed)
        if changed and self._label_view:  # label layout is too slow to repeat for each step of a brush stroke
            self.overlay.inherit_labels(previous, self._label_view.expand(_LABEL_MARGIN_PIXELS))
            self._debounce_labels()
        else:
            self.invalidate_labels()

    def set_route(self, route: RouteMarks) -> None:
        if not route.has_same_layout(self._route):
            self._debounce_labels()
        self._route = route

    def set_view(self, view: Camera, pixel_ratio: float) -> None:
        self._view, self._pixel_ratio = view, pixel_ratio
        self._tiles.set_view(view, pixel_ratio)

    def invalidate_labels(self) -> None:
        """Make the next frame wait for a new label layout."""
        self._label_view = None

    @property
    def is_complete(self) -> bool:
        """Whether no visible tile or label is missing."""
        return self._tiles.is_complete and self.overlay.is_complete and self._are_labels_current()

    def paint(self, painter: QPainter, underlays: Sequence[PaintFunction]) -> None:
        view, pixel_ratio, overlay = self._view, self._pixel_ratio, self.overlay
        overlay.set_route(self._route, view)
        if self._label_view is None:
            self._start_label_layout()
            overlay.advance(pixel_ratio)
        self._tiles.paint(painter)
        for paint_underlay in underlays:
            paint_underlay(painter, view)
        self._feature_cache.paint(painter, view, pixel_ratio, overlay.revision)
        overlay.paint_panels(painter, view, pixel_ratio)

    def render_step(self) -> float | None:
        """Render for a limited time: labels, then visible tiles, then those around the view.

        Return the seconds until the next step is due, or None if nothing is left to render.
        """
        if self.overlay.is_complete and not self._are_labels_current():
            self._start_label_layout()
        label_delay = self._label_resume_time - perf_counter()
        if not self.overlay.is_complete and label_delay <= 0:
            self.overlay.advance(self._pixel_ratio, _STEP_BUDGET_SECONDS)
            return 0
        if self._tiles.render_missing(_STEP_BUDGET_SECONDS):
            return 0
        return None if self.overlay.is_complete else label_delay

    def _debounce_labels(self) -> None:
        now = perf_counter()
        if now - self._last_change_time < _DEBOUNCE_SECONDS:
            self._label_resume_time = now + _DEBOUNCE_SECONDS
        self._last_change_time = now

    def _are_labels_current(self) -> bool:
        old, view = self._label_view, self._view
        if old is None or (old.zoom, old.width, old.height) != (view.zoom, view.width, view.height):
            return False
        return math.dist(old.centre, view.centre) * view.zoom < _LABEL_MARGIN_PIXELS * 0.75

    def _start_label_layout(self) -> None:
        self._label_view = self._view
        self.overlay.arrange(self._view.expand(_LABEL_MARGIN_PIXELS))
