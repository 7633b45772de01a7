"""The play tool: moves the party with a click, drags its token, or picks a new destination."""

from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from planner.errors import InvalidInputError
from planner.model.base import Point, to_point
from planner.play.commands import change_destination, move_party
from planner.play.session import start_session
from planner.render.camera import Camera
from planner.render.token import KEY_CAP_SIZE, TOKEN_RADIUS, paint_belief, paint_key_cap, paint_token, paint_trail
from planner.ui.canvas.map_canvas import CLICK_TOLERANCE_PIXELS
from planner.ui.canvas.tool import Tool, ToolEvent
from planner.ui.overlay_painter import OverlayPainter
from planner.ui.play.controller import PLAY_TOOL, PlayController, has_destination
from planner.ui.trip.hit_testing import RouteHitTester
from planner.ui.workspace import Workspace
lazy from planner.play.headings import Heading
lazy from planner.play.moves import PlaceParty
lazy from planner.ui.play.keys import HEADING_LETTERS
lazy from planner.ui.play.status import format_position

ROUTE_HINT = "Step along the route from the panel, or click the map to leave it. Drag the token if they are elsewhere."

_NO_PARTY_HINT = "Click the map to put the party there."
_FREE_TRAVEL_HINT = "Click where the party goes, or press a key around it. S searches, F forages, T rests and N camps."
_DESTINATION_HINT = "Click where the party is going now. Esc to cancel."
_MIN_KEY_CAP_DISTANCE = TOKEN_RADIUS + KEY_CAP_SIZE  # pixels from the token's centre
_TARGET_RADIUS = 0.75 * KEY_CAP_SIZE
_LABEL_DROP_PIXELS = 52


class TokenTool(Tool):
    accepts_double_clicks = False

    def __init__(self, workspace: Workspace, controller: PlayController) -> None:
        self._workspace, self._document, self._canvas = workspace, workspace.document, workspace.canvas
        self._controller = controller
        self._hit_tester = RouteHitTester(workspace)
        self._is_picking_destination = False
        self._press_position: QPointF | None = None
        self._hover_event: ToolEvent | None = None
        self._headings: list[Heading] | None = None  # those on the map; cached, since every frame reads them
        self._heading_origin: Point = (0, 0)
        for signal in (workspace.document.changed, workspace.tools.changed, controller.changed):
            signal.connect(self._sync_workspace)

    def start_picking_destination(self) -> None:
        self._is_picking_destination = True
        self._sync_workspace()
        self._canvas.setFocus()

    def on_hover(self, event: ToolEvent) -> None:
        self._hover_event = event
        if self._is_picking_destination and self._has_party:
            self.cursor = Qt.CursorShape.CrossCursor
            point = self._hit_tester.snap_point(event.point)
            trip = change_destination(self._document.campaign, self._document.trip, point)
            self._workspace.plan_controller.preview_trip(trip)
        else:
            self.cursor = Qt.CursorShape.OpenHandCursor if self._is_over_token(event) else Qt.CursorShape.ArrowCursor

    def on_leave(self) -> None:
        self._hover_event = None

    def on_click(self, event: ToolEvent) -> None:
        if self._is_picking_destination and self._has_party:
            self._change_destination(event.point)
        else:
            self._controller.go_to(self._find_target(event))

    def on_press(self, event: ToolEvent) -> bool:
        is_on_token = self._is_over_token(event) and not self._is_picking_destination
        self._press_position = event.position if is_on_token else None
        return is_on_token

    def on_drag(self, event: ToolEvent) -> None:
        if self._exceeds_click_tolerance(event):
            point = self._hit_tester.snap_point(event.point)
            with self._workspace.banner.report_errors():
                trip = move_party(self._document.campaign, self._document.trip, point)
                self._workspace.plan_controller.preview_trip(trip)

    def on_release(self, event: ToolEvent) -> None:
        is_drag = self._exceeds_click_tolerance(event)
        self.cancel()
        if is_drag:
            self._place_party(event.point)
        elif self._document.map.grid or self._document.trip.true_state.disorientation:
            self.on_click(event)  # the token can cover the target: a small hex, or a lost party's next step

    def cancel(self) -> None:
        self._hover_event = None
        if self._is_picking_destination or self._press_position is not None:
            self._is_picking_destination, self._press_position = False, None
            if self._workspace.plan_controller.trip is not self._document.trip:
                self._workspace.plan_controller.preview_trip(None)
            self._sync_workspace()

    def on_context_menu(self, event: ToolEvent) -> None:
        if self._is_picking_destination or not self._has_party:
            self.cancel()
            return
        menu = QMenu(self._canvas)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if (entry_index := self._hit_tester.find_entry(event.point)) is not None:
            menu.addAction("Play up to here", partial(self._controller.play_through_entry, entry_index))
        menu.addAction("Make this the destination", partial(self._change_destination, event.point))
        menu.addAction("The party is here", partial(self._place_party, event.point))
        menu.popup(event.global_position)

    def paint(self, painter: QPainter, view: Camera) -> None:
        """Paint the target under the pointer, and the key of each heading."""
        if self._is_picking_destination or self._press_position is not None:
            return
        event, theme = self._hover_event, self._workspace.canvas_controller.style.theme
        target = self._find_target(event) if event else None
        overlay, trip = OverlayPainter(painter, view, theme), self._document.trip
        if trip.play and trip.play.is_mid_move and not has_destination(trip):  # no route shows the move's target
            self._paint_course(overlay, trip.play.state.believed_point, trip.waypoints[1].point)
        if event or not has_destination(trip):
            for heading, position in self._locate_key_caps():
                letter = HEADING_LETTERS[heading.compass_point]
                paint_key_cap(painter, position, letter, theme, is_highlighted=heading.target == target)
        if event and target and not self._is_over_token(event):
            self._paint_target(overlay, target)

    def paint_party(self, painter: QPainter, view: Camera) -> None:
        """Paint the trail and the token. Once play has begun, they are shown with every tool."""
        trip, theme = self._workspace.plan_controller.trip, self._workspace.canvas_controller.style.theme
        if trip.waypoints and self._workspace.tools.current == PLAY_TOOL:
            trip = start_session(trip)[0]  # a party can be lost before its first move, from an earlier trip
        if trip.play:
            paint_trail(painter, view, trip.play.path, theme)
            if trip.play.state.disorientation:
                paint_belief(painter, view, trip.play, theme)
        if trip.waypoints and trip.play:
            paint_token(painter, view, trip.true_state.point, theme)

    @property
    def _has_party(self) -> bool:
        return bool(self._document.trip.waypoints)

    def _sync_workspace(self) -> None:
        """Discard the cached headings, update the hint, and hide the route if there is no destination."""
        tools, is_routed = self._workspace.tools, has_destination(self._document.trip)
        is_active, self._headings = tools.current == PLAY_TOOL, None
        hides_route = is_active and not (is_routed or self._is_picking_destination)
        self._workspace.canvas_controller.set_route_hidden(self, hides_route)
        if is_active and not self._has_party:
            tools.set_hint(_NO_PARTY_HINT)
        elif is_active:
            travel_hint = ROUTE_HINT if is_routed else _FREE_TRAVEL_HINT
            tools.set_hint(_DESTINATION_HINT if self._is_picking_destination else travel_hint)

    def _locate_key_caps(self) -> list[tuple[Heading, QPointF]]:
        """Return each heading on the map and its pixel: on its target, or further out if the token would cover it."""
        world, key_caps = self._document.map, list[tuple[Heading, QPointF]]()
        if self._headings is None:
            headings = self._controller.list_headings()
            self._headings = [heading for heading in headings if world.get_terrain(heading.target)]
            self._heading_origin = to_point(np.mean([target for _, target in headings] or [(0, 0)], axis=0))
        centre = self._canvas.to_screen(self._heading_origin)
        for heading in self._headings:
            line = QLineF(centre, self._canvas.to_screen(heading.target))
            line.setLength(max(line.length(), _MIN_KEY_CAP_DISTANCE))
            key_caps.append((heading, line.p2()))
        return key_caps

    def _find_target(self, event: ToolEvent) -> Point:
        """Return the target of the key cap under the pointer, or else the snapped point."""
        for heading, position in self._locate_key_caps():
            if QLineF(position, event.position).length() <= KEY_CAP_SIZE / 2:
                return heading.target
        return self._document.map.snap(self._hit_tester.snap_point(event.point))

    def _paint_target(self, overlay: OverlayPainter, target: Point) -> None:
        world, trip, units = self._document.map, self._document.trip, self._document.campaign.units
        if not (terrain := world.get_terrain(target)):
            return
        if world.grid:
            overlay.draw_hex_outline(world.grid, [world.grid.find_cell(target)])
        position = format_position(world, target, units)
        if not trip.waypoints:
            overlay.draw_label(target, f"Start at {position} · {terrain.label}")
            return
        origin = trip.waypoints[0].point
        if origin == target:
            return
        self._paint_course(overlay, trip.true_state.believed_point, target)
        distance = units.format_distance(world.measure_miles(origin, target))
        course = f"to {position}" if world.grid else f"{distance} {world.geometry.format_bearing(origin, target)}"
        is_lost = trip.true_state.disorientation is not None
        text = f"They mean to go {course}" if is_lost else f"Go {course} · {terrain.label}"
        # The label is drawn above its anchor, where it would cover a token that is above the target.
        anchor = self._canvas.to_screen(target)
        if anchor.y() > self._canvas.to_screen(origin).y() - 1:
            anchor += QPointF(0, _LABEL_DROP_PIXELS)
        overlay.draw_label(self._canvas.to_map(anchor), text)

    def _paint_course(self, overlay: OverlayPainter, origin: Point, target: Point) -> None:
        """Paint a ring at `target`, and a line to it from the edge of the token at `origin`."""
        overlay.draw_rings([target], _TARGET_RADIUS)
        line = QLineF(self._canvas.to_screen(origin), self._canvas.to_screen(target))
        if line.length() > TOKEN_RADIUS + _TARGET_RADIUS:
            fractions = TOKEN_RADIUS / line.length(), 1 - _TARGET_RADIUS / line.length()
            overlay.draw_polyline([self._canvas.to_map(line.pointAt(fraction)) for fraction in fractions])

    def _is_over_token(self, event: ToolEvent) -> bool:
        if not self._has_party:
            return False
        return (
            QLineF(self._canvas.to_screen(self._document.trip.true_state.point), event.position).length()
            <= TOKEN_RADIUS
        )

    def _exceeds_click_tolerance(self, event: ToolEvent) -> bool:
        return (
            self._press_position is not None
            and (event.position - self._press_position).manhattanLength() > CLICK_TOLERANCE_PIXELS
        )

    def _place_party(self, point: Point) -> None:
        self._controller.request_move("Put the party elsewhere", PlaceParty(self._hit_tester.snap_point(point)))

    def _change_destination(self, point: Point) -> None:
        campaign = self._document.campaign
        if campaign.map.get_terrain(point) is None:
            self._workspace.banner.show_error(
                InvalidInputError("That is off the map. Choose a point that has terrain.")
            )
        else:
            destination = self._hit_tester.snap_point(point)
            self._controller.apply_edit(
                "Change the destination", lambda trip: change_destination(campaign, trip, destination)
            )
        self.cancel()
