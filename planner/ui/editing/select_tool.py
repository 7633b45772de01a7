"""Selects, moves and reshapes map items."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter

from planner.editing.grid_alignment import GridAlignment, detect_alignment
from planner.editing.items import ItemRef, find_items_within, get_item
from planner.editing.lines import join_line
from planner.editing.reshaping import (
    VertexHandle,
    find_handle,
    find_items_sharing_vertex,
    get_paths,
    move_items,
    move_vertex,
)
from planner.editing.snapping import SnapSubject
from planner.model.base import Point, to_bounds, to_point
from planner.model.features import LineFeature, Place, Shortcut
from planner.render.camera import Camera
from planner.ui.canvas.tool import ToolEvent
from planner.ui.editing.context import DRAG_THRESHOLD_PIXELS, EditorContext, EditTool
from planner.ui.editing.item_menu import remove_vertex_at, show_item_menu
from planner.ui.overlay_painter import BADGE_RADIUS

_BADGE_OFFSET = QPointF(22, -22)
_SHIFT = Qt.KeyboardModifier.ShiftModifier
_CTRL = Qt.KeyboardModifier.ControlModifier


class SelectTool(EditTool):
    """Lines and regions move only by their badge, so that a drag meant to pan the map cannot move one."""

    groups: tuple[str, ...] = ("places", "shortcuts", "lines", "regions", "hexes")

    def __init__(self, context: EditorContext) -> None:
        super().__init__(context)
        self._anchor: Point | None = None  # where the selection was clicked
        self._hover_point: Point | None = None
        self._handle: VertexHandle | None = None
        self._press_event: ToolEvent | None = None
        self._drag_handler: Callable[[ToolEvent], None] | None = None
        self._is_dragging = False
        self._box: tuple[Point, Point] | None = None
        self._previous_selection: tuple[ItemRef, ...] = ()  # the selection before the last click
        context.selection_changed.connect(self._reset_handles)

    def get_hint(self) -> str:
        return "Click anything to change it; click again for what lies beneath. Shift adds to the selection."

    def on_hover(self, event: ToolEvent) -> None:
        self._hover_point = event.point
        self._handle = self._find_handle(event.point)
        is_movable = self._handle or self._is_on_badge(event) or self._find_place(event.point)
        self.cursor = Qt.CursorShape.SizeAllCursor if is_movable else Qt.CursorShape.ArrowCursor

    def on_press(self, event: ToolEvent) -> bool:
        context, place = self.context, self._find_place(event.point)
        self._press_event = event
        self._is_dragging = False
        self._previous_selection = context.selection
        if event.modifiers & _SHIFT:
            self._drag_handler = self._update_box
        elif self._is_on_badge(event):
            self._drag_handler = self._begin_move(event)
        elif (
            (handle := self._find_handle(event.point)) and context.single_selection and (handle.is_vertex or not place)
        ):
            moves_shared = not event.modifiers & _CTRL
            self._drag_handler = self._begin_reshape(context.single_selection, handle, moves_shared=moves_shared)
        elif place:
            context.select(context.selection if place in context.selection else [place])
            self._drag_handler = self._begin_move(event)
        else:
            self._drag_handler = None
        return self._drag_handler is not None

    def on_drag(self, event: ToolEvent) -> None:
        if self._press_event and self._drag_handler:
            self._is_dragging |= (event.position - self._press_event.position).manhattanLength() > DRAG_THRESHOLD_PIXELS
            if self._is_dragging:
                self._drag_handler(event)

    def on_release(self, event: ToolEvent) -> None:
        context, box, self._box = self.context, self._box, None
        if box:
            self._select_items([*context.selection, *find_items_within(context.world, to_bounds(box))], box[1])
        elif self._is_dragging and (line := context.single_selection) and line.group == "lines":
            context.transaction.update(join_line(context.world, line.item_index))
        context.transaction.finish()
        if not self._is_dragging and not self._is_on_badge(event):
            self.on_click(event)
        self._drag_handler = self._press_event = None
        self.on_hover(event)

    def on_click(self, event: ToolEvent) -> None:
        hits = [*filter(self.is_editable, self.context.find_items_at(event.point))]
        refs = self._previous_selection
        if event.modifiers & _SHIFT:  # toggles the top item
            self._select_items([ref for ref in (*refs, *hits[:1]) if (ref in refs) != (ref in hits[:1])], event.point)
            return
        is_repeated = (
            self._anchor and QLineF(self._to_screen(self._anchor), event.position).length() < DRAG_THRESHOLD_PIXELS
        )
        next_index = hits.index(refs[0]) + 1 if is_repeated and len(refs) == 1 and refs[0] in hits else 0
        self._select_items([hits[next_index % len(hits)]] if hits else [], event.point)

    def on_double_click(self, event: ToolEvent) -> None:
        """Remove the clicked vertex of the selected item, or else start renaming."""
        context, refs = self.context, self._previous_selection
        if len(refs) == 1 and refs[0].group in ("lines", "regions") and refs[0] in context.find_items_at(event.point):
            handle = find_handle(get_item(context.world, refs[0]), event.point, context.hit_radius)
            if handle and handle.is_vertex:
                with context.workspace.banner.report_errors():
                    remove_vertex_at(context, refs[0], handle.point)
                self.on_hover(event)
                return
        context.rename_requested.emit()

    def on_context_menu(self, event: ToolEvent) -> None:
        hits = self.context.find_items_at(event.point)
        if not {*hits[:1]} <= {*self.context.selection} and not self._find_handle(event.point):
            self._select_items(hits[:1], event.point)
        show_item_menu(self.context, event)

    def on_leave(self) -> None:
        self._hover_point = self._handle = None

    def cancel(self) -> None:
        tools = self.context.workspace.tools
        if not self._drag_handler and tools.entries[tools.current].tool is self:  # Esc, not a change of tool
            self.context.select()
        self.context.transaction.roll_back()
        self._drag_handler = self._press_event = self._box = self._handle = self._hover_point = None

    def paint(self, painter: QPainter, view: Camera) -> None:
        context = self.context
        overlay = self.context.create_overlay(painter, view)
        if self._hover_point and not (self._drag_handler or self._handle):
            hits = [
                ref
                for ref in context.find_items_at(self._hover_point)[:1]
                if self.is_editable(ref) and ref not in context.selection
            ]
            self.paint_highlight(overlay, [ref for ref in hits if ref.group != "regions"], faint=True)
        super().paint(painter, view)
        if (selected := context.single_selection) and selected.group != "places" and self.is_editable(selected):
            overlay.draw_handles([point for path in get_paths(get_item(context.world, selected)) for point in path])
        if self._handle:
            overlay.draw_handles([self._handle.point], active=True)
        if self._box:
            (min_x, min_y), (max_x, max_y) = self._box
            overlay.draw_polyline([(min_x, min_y), (max_x, min_y), (max_x, max_y), (min_x, max_y), (min_x, min_y)])
        elif badge := self._get_badge_position():
            overlay.draw_badge(badge, "cursor-move")

    def _select_items(self, refs: list[ItemRef], anchor: Point) -> None:
        is_multiple = len({*refs}) > 1
        self.context.select(ref for ref in dict.fromkeys(refs) if not (is_multiple and ref.group == "hexes"))
        self._anchor = anchor

    def _reset_handles(self) -> None:
        self._anchor = self._handle = None

    def _to_screen(self, point: Point) -> QPointF:
        return self.context.workspace.canvas.to_screen(point)

    def _get_badge_position(self) -> QPointF | None:
        is_movable = any(
            ref.group in ("shortcuts", "lines", "regions") and self.is_editable(ref) for ref in self.context.selection
        )
        return self._to_screen(self._anchor) + _BADGE_OFFSET if is_movable and self._anchor else None

    def _is_on_badge(self, event: ToolEvent) -> bool:
        badge = self._get_badge_position()
        return badge is not None and QLineF(badge, event.position).length() <= BADGE_RADIUS + 1

    def _find_place(self, point: Point) -> ItemRef | None:
        places = [ref for ref in self.context.find_items_at(point) if ref.group == "places"]
        return next((ref for ref in places if ref in self.context.selection), places[0] if places else None)

    def _find_handle(self, point: Point) -> VertexHandle | None:
        selected = self.context.single_selection
        if selected is None or selected.group == "hexes" or not self.is_editable(selected):
            return None
        return find_handle(get_item(self.context.world, selected), point, self.context.hit_radius)

    def _update_box(self, event: ToolEvent) -> None:
        assert self._press_event
        self._box = self._press_event.point, event.point

    def _begin_move(self, press_event: ToolEvent) -> Callable[[ToolEvent], None]:
        """Begin a transaction that moves the selection, and return its drag handler."""
        context = self.context
        transaction = self.context.transaction
        refs = self.context.selection
        anchor = self._anchor
        transaction.begin("Move")
        world = context.world
        place = context.single_selection and get_item(world, context.single_selection)

        def on_drag(event: ToolEvent) -> None:
            offset = np.subtract(world.snap(event.point), world.snap(press_event.point))
            if isinstance(place, Place) and not world.grid:
                attached_lines = [
                    ItemRef("lines", index) for index, line in enumerate(world.lines) if place.point in line.points
                ]
                offset = np.subtract(context.snap_pointer(event, "place", ignore=attached_lines), place.point)
            transaction.update(move_items(transaction.base, refs, to_point(offset)))
            self._anchor = anchor and to_point(anchor + offset)

        return on_drag

    def _begin_reshape(self, ref: ItemRef, handle: VertexHandle, *, moves_shared: bool) -> Callable[[ToolEvent], None]:
        """Begin a transaction that moves `handle`, and return its drag handler."""
        context, world = self.context, self.context.world
        item = get_item(world, ref)
        refs = find_items_sharing_vertex(world, ref, handle.point) if moves_shared else [ref]
        subject: SnapSubject = "area"
        alignment: GridAlignment = "free"
        if isinstance(item, LineFeature):
            subject = item.kind
            alignment = detect_alignment(world.grid, item.points)
        elif isinstance(item, Shortcut):
            subject, alignment = "link", "centres"
        context.transaction.begin("Reshape")

        def on_drag(event: ToolEvent) -> None:
            destination = context.snap_pointer(event, subject, alignment, refs)
            context.transaction.update(move_vertex(world, refs, handle.point, destination))
            self._handle = VertexHandle(destination, True)

        return on_drag
