"""The tool that selects a stretch of the trip's line and records its road or terrain on the map."""

import math
from dataclasses import replace
from functools import partial

import shapely
from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QMenu, QWidgetAction
from shapely.geometry.base import BaseGeometry

from planner.editing.route_marking import StretchValue, mark_stretch
from planner.editing.terrain_spreading import spread_terrain
from planner.editing.terrains import BUILTIN_TERRAINS, get_custom_terrains
from planner.editing.trip_path import Stretch, SurfaceRun, TripPath
from planner.errors import InvalidInputError
from planner.model.base import Point
from planner.model.campaign import Campaign
from planner.model.terrain import Terrain
from planner.render.camera import Camera
from planner.render.drawing import build_path, build_pen
from planner.render.image_pyramid import load_pyramid
from planner.render.theme import with_opacity
from planner.ui.canvas.tool import Tool, ToolEvent
from planner.ui.editing.swatches import create_line_icon, create_terrain_icon, format_terrain_title
from planner.ui.trip.draft_tool import paint_handles
from planner.ui.trip.hit_testing import RouteHitTester
from planner.ui.widgets import create_label, escape_mnemonics
from planner.ui.workspace import Workspace
lazy from planner.digitizing.pixels import PixelPyramid
lazy from planner.digitizing.region_growing import grow_region

MARKING_TOOL = "mark_route"
SEA = Terrain("ocean")

_COMMON_TERRAINS = tuple(map(Terrain, ("plains", "farmland", "forest", "hills", "mountains", "swamp", "desert")))
_HALF_WIDTH_PIXELS = 13  # of the highlight, of the hit area and of the painted corridor
_MIN_STRETCH_PIXELS = 10  # a shorter drag is a click
_MIN_SPAN_PIXELS = 30  # a click between closer bends selects the whole surface run
_HIGHLIGHT_COLOUR = QColor("#ffd23f")
_ICON_PIXELS = 18


class _Signals(QObject):
    name_requested = Signal(int)  # the index of the waypoint to name


class MarkingTool(Tool):
    accepts_double_clicks = False

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._document, self._hit_tester = workspace, workspace.document, RouteHitTester(workspace)
        self.signals = _Signals(workspace.window)
        self._highlight: Stretch | None = None
        self._press_offset: float | None = None
        self._is_menu_open = False
        self._marked_campaign: Campaign | None = None  # as the latest marking left it
        workspace.document.changed.connect(self.cancel)

    @property
    def path(self) -> TripPath | None:
        return self._hit_tester.get_trip_path()

    def set_highlight(self, stretch: Stretch | None) -> None:
        if not self._is_menu_open:
            self._highlight = stretch
            self._workspace.canvas.update()

    def find_stretch(self, point: Point) -> Stretch | None:
        """Return the stretch that a click at `point` selects."""
        path, offset = self.path, self._find_offset(point)
        if not path or offset is None:
            return None
        span = path.find_span(offset)
        if span.length > (1.5 if path.world.grid else self._to_map_units(_MIN_SPAN_PIXELS)):
            return span
        return next((self.get_run_stretch(run) for run in path.surface_runs if offset <= run.stretch.end), span)

    def get_run_stretch(self, run: SurfaceRun) -> Stretch:
        """Return the stretch of `run`, with its ends on the bends or hex centres that they nearly touch."""
        assert self.path
        path = self.path
        margin = path.tolerance  # rounds outward from a hex side
        start, end = run.stretch.start - margin, run.stretch.end + margin
        return Stretch(path.snap_offset(start, 3 * margin), path.snap_offset(end, 3 * margin))

    def populate_menu(self, menu: QMenu, stretch: Stretch) -> None:
        """Add an action to `menu` for each road and terrain that `stretch` can be."""
        path = self.path
        assert path

        def add_action(parent: QMenu, text: str, value: StretchValue) -> None:
            action = parent.addAction(escape_mnemonics(text), partial(self._mark_stretch, path, stretch, value))
            if isinstance(value, Terrain):
                action.setIcon(create_terrain_icon(value, menu, _ICON_PIXELS))
            elif value != "no road":
                action.setIcon(create_line_icon(value, menu, _ICON_PIXELS))

        add_action(menu, "Road", "road")
        add_action(menu, "Trail", "trail")
        if any(run.road_kind and run.stretch.overlaps(stretch, -path.tolerance) for run in path.surface_runs):
            add_action(menu, "No road", "no road")
        menu.addSeparator()
        add_action(menu, "Sea, by ship", SEA)
        menu.addSeparator()
        for terrain in _COMMON_TERRAINS:
            add_action(menu, format_terrain_title(terrain), terrain)
        other_menu = menu.addMenu("Other terrain")
        for terrain in (*get_custom_terrains(path.world), *BUILTIN_TERRAINS):
            if terrain not in (SEA, *_COMMON_TERRAINS):
                add_action(other_menu, format_terrain_title(terrain), terrain)

    def show_menu(self, stretch: Stretch, position: QPoint, stop_offset: float | None = None) -> None:
        """Ask what `stretch` is. With a `stop_offset`, also offer to name a place there."""
        path, menu = self.path, QMenu(self._workspace.canvas)
        assert path
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        miles = path.world.geometry.measure_length(path.get_points(stretch))
        title = create_label(f"These {self._document.campaign.units.format_distance(miles)} are…", "heading")
        title.setContentsMargins(8, 4, 8, 4)
        title_action = QWidgetAction(menu)
        title_action.setDefaultWidget(title)
        menu.addAction(title_action)
        self.populate_menu(menu, stretch)
        if stop_offset is not None:
            menu.addSeparator()
            menu.addAction("Name a place here", partial(self._add_stop, path, stop_offset))
        self.set_highlight(stretch)
        self._is_menu_open = True
        menu.aboutToHide.connect(self._on_menu_closed)
        menu.popup(position)

    def on_hover(self, event: ToolEvent) -> None:
        is_on_stop = self._hit_tester.find_waypoint(event.point) is not None
        self.set_highlight(None if is_on_stop else self.find_stretch(event.point))
        is_clickable = is_on_stop or self._highlight
        self.cursor = Qt.CursorShape.PointingHandCursor if is_clickable else Qt.CursorShape.ArrowCursor

    def on_leave(self) -> None:
        self.set_highlight(None)

    def on_press(self, event: ToolEvent) -> bool:
        self._press_offset = self._find_offset(event.point)
        return self._press_offset is not None

    def on_drag(self, event: ToolEvent) -> None:
        if stretch := self._get_dragged_stretch(event.point):
            self.set_highlight(stretch)

    def on_release(self, event: ToolEvent) -> None:
        stretch, self._press_offset = self._get_dragged_stretch(event.point), None
        if stretch:
            self.show_menu(stretch, event.global_position)
        else:
            self.on_context_menu(event)

    def on_context_menu(self, event: ToolEvent) -> None:
        if (index := self._hit_tester.find_waypoint(event.point)) is not None:
            self.signals.name_requested.emit(index)
        elif self.path and (stretch := self.find_stretch(event.point)):
            self.show_menu(stretch, event.global_position, self._snap_offset(self.path.locate_point(event.point)))

    def cancel(self) -> None:
        self._highlight = self._press_offset = None

    def paint(self, painter: QPainter, view: Camera) -> None:
        if not (path := self.path):
            return
        theme = self._workspace.canvas_controller.style.theme
        if self._highlight:
            pen = build_pen(with_opacity(_HIGHLIGHT_COLOUR, 0.55), 2 * _HALF_WIDTH_PIXELS)
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            painter.strokePath(build_path(view.to_screen(path.get_points(self._highlight))), pen)
        if not self._workspace.plan_controller.plan:  # without a route, nothing else shows the line
            line, pen = build_path(view.to_screen(path.points)), build_pen(theme.route, 2.5)
            pen.setStyle(Qt.PenStyle.DashLine)
            painter.strokePath(line, build_pen(theme.halo, 5))
            painter.strokePath(line, pen)
        paint_handles(painter, self._workspace)

    def _to_map_units(self, pixels: float) -> float:
        return pixels * self._workspace.canvas.units_per_pixel

    def _find_offset(self, point: Point) -> float | None:
        """Return the offset of `point` along the line, or None if it is not on the line."""
        if not (path := self.path):
            return None
        offset = path.locate_point(point)
        is_on_line = math.dist(path.interpolate_points(offset), point) <= self._to_map_units(_HALF_WIDTH_PIXELS)
        return offset if is_on_line else None

    def _snap_offset(self, offset: float) -> float:
        assert self.path
        return self.path.snap_offset(offset, self._to_map_units(_HALF_WIDTH_PIXELS))

    def _get_dragged_stretch(self, point: Point) -> Stretch | None:
        if not self.path or self._press_offset is None:
            return None
        offset, min_length = self.path.locate_point(point), self._to_map_units(_MIN_STRETCH_PIXELS)
        stretch = Stretch(*sorted(map(self._snap_offset, (self._press_offset, offset))))
        return stretch if stretch.length and abs(offset - self._press_offset) >= min_length else None

    def _on_menu_closed(self) -> None:
        self._is_menu_open = False
        self.set_highlight(None)

    def _mark_stretch(self, path: TripPath, stretch: Stretch, value: StretchValue, *, spreads: bool = True) -> None:
        """Mark `stretch`. On an unclassified picture, a terrain that `spreads` fills the painted area around it."""
        document, half_width = self._document, self._to_map_units(_HALF_WIDTH_PIXELS)
        other_trips = tuple(trip for trip in document.campaign.trips if trip is not document.trip)
        with self._workspace.banner.report_errors():
            world = path.world
            if spreads and isinstance(value, Terrain) and (area := _find_painted_area(path, stretch)) is not None:
                world = spread_terrain(path, stretch, value, area, half_width)
                self._announce_spread(path, stretch, value, has_spread=world is not path.world)
            marked = mark_stretch(replace(path, world=world), stretch, value, half_width, other_trips)
            document.edit_trip("Mark a stretch", marked.trip, campaign=replace(document.campaign, map=marked.world))
            self._marked_campaign = document.campaign

    def _announce_spread(self, path: TripPath, stretch: Stretch, terrain: Terrain, *, has_spread: bool) -> None:
        workspace = self._workspace
        if has_spread:
            text = f"The painted area around this stretch is now {terrain.label} too."
            workspace.banner.show_message(
                text, button=("Mark only the line", partial(self._undo_spread, path, stretch, terrain))
            )
        else:
            workspace.banner.show_message(
                f"Only the line itself is marked as {terrain.label}.",
                button=("Paint the area", partial(workspace.tools.select_tool, "terrain")),
            )

    def _undo_spread(self, path: TripPath, stretch: Stretch, terrain: Terrain) -> None:
        if self._document.campaign is not self._marked_campaign:
            raise InvalidInputError("The map or the trip has changed since. Use Edit > Undo to take the marking back.")
        self._document.undo_stack.undo()
        self._mark_stretch(path, stretch, terrain, spreads=False)

    def _add_stop(self, path: TripPath, offset: float) -> None:
        self._document.edit_trip("Add a stop", path.insert_stop(offset))
        if (index := self._hit_tester.find_waypoint(path.get_point(offset))) is not None:
            self.signals.name_requested.emit(index)


def _find_painted_area(path: TripPath, stretch: Stretch) -> BaseGeometry | None:
    """Return the area that the map's picture shows around `stretch`, or None unless the picture is unclassified."""
    picture, points = path.world.picture, path.get_points(stretch)
    if not (picture and picture.background_terrain) or len(points) < 2:
        return None
    pyramid = load_pyramid(picture.image)  # it owns the pixels, so it must outlive their use
    return grow_region(PixelPyramid(pyramid.level_pixels), picture.transform, shapely.LineString(points))
