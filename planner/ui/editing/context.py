"""The state that the editing tools share: the selection and the edit in progress."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QPlainTextEdit

from planner.editing.grid_alignment import GridAlignment, find_nearest_nodes
from planner.editing.items import ItemRef, find_items_at, get_item, get_items, replace_items
from planner.editing.reshaping import get_paths
from planner.editing.snapping import SnapSubject, find_snap_point
from planner.model.base import Point, to_point
from planner.model.features import Place
from planner.model.map import Map
from planner.render.camera import Camera
from planner.ui.canvas.tool import Tool, ToolEvent
from planner.ui.editing.transaction import EditTransaction
from planner.ui.overlay_painter import OverlayPainter
from planner.ui.workspace import Workspace

HIT_RADIUS_PIXELS = 8
DRAG_THRESHOLD_PIXELS = 6  # pointer movement up to this is a click


class EditorContext(QObject):
    selection_changed = Signal()
    rename_requested = Signal()  # asks the panel to focus the selection's name field

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self.workspace = workspace
        self.document = workspace.document
        self.transaction = EditTransaction(workspace)
        self.selection: tuple[ItemRef, ...] = ()
        self._item_counts = self._count_items()
        self.document.opened.connect(self.select)
        self.document.changed.connect(self._clear_stale_selection)
        workspace.tools.changed.connect(self.show_hint)
        workspace.canvas.hovered.connect(self._focus_canvas)

    @property
    def world(self) -> Map:
        """The displayed map, including any edit in progress."""
        return self.transaction.campaign.map

    @property
    def hit_radius(self) -> float:
        """`HIT_RADIUS_PIXELS` in map units."""
        return HIT_RADIUS_PIXELS * self.workspace.canvas.units_per_pixel

    @property
    def is_players_window_open(self) -> bool:
        return self.workspace.actions["players_window"].isChecked()

    @property
    def single_selection(self) -> ItemRef | None:
        return self.selection[0] if len(self.selection) == 1 else None

    def select(self, refs: Iterable[ItemRef] = ()) -> None:
        if (refs := tuple(refs)) != self.selection:
            self.selection = refs
            self.selection_changed.emit()
            self.workspace.actions.refresh()
            self.workspace.canvas.update()

    def apply_edit(self, undo_text: str, world: Map, *refs: ItemRef) -> None:
        """Commit `world` as one undo step, and select `refs`."""
        self.document.edit_map(undo_text, world)
        self.select(refs)

    def can_delete(self) -> bool:
        tool = self.workspace.canvas.tool
        return isinstance(tool, EditTool) and any(
            ref.group != "hexes" and tool.is_editable(ref) for ref in self.selection
        )

    def delete_selection(self) -> None:
        if self.can_delete():
            self.apply_edit("Delete", replace_items(self.world, dict.fromkeys(self.selection)))

    def find_items_at(self, point: Point) -> list[ItemRef]:
        return find_items_at(self.world, point, self.hit_radius)

    def snap_pointer(
        self, event: ToolEvent, subject: SnapSubject, alignment: GridAlignment = "free", ignore: Iterable[ItemRef] = ()
    ) -> Point:
        """Snap to the grid if `alignment` requires it; otherwise to nearby items, unless Ctrl is held."""
        world = self.transaction.base.map
        if world.grid and alignment != "free":
            return to_point(find_nearest_nodes(world.grid, event.point, alignment)[0])
        if event.modifiers & Qt.KeyboardModifier.ControlModifier:
            return event.point
        return find_snap_point(world, event.point, self.hit_radius, subject, {*ignore}) or event.point

    def create_overlay(self, painter: QPainter, view: Camera) -> OverlayPainter:
        return OverlayPainter(painter, view, self.workspace.canvas.map_style.theme)

    def show_hint(self) -> None:
        if isinstance(tool := self.workspace.canvas.tool, EditTool):
            self.workspace.tools.set_hint(tool.get_hint())

    def _focus_canvas(self, point: Point | None) -> None:
        """Focus the canvas on hover, so that Space and the tool's keys work after a choice in the panel."""
        canvas = self.workspace.canvas
        focus = self.workspace.window.focusWidget()
        is_typing = isinstance(focus, QLineEdit | QPlainTextEdit | QAbstractSpinBox)
        if point and focus is not canvas and not is_typing and isinstance(canvas.tool, EditTool):
            canvas.setFocus()

    def _count_items(self) -> object:
        world = self.document.map
        grid = world.grid and (world.grid.get_hex(0), world.grid.columns, world.grid.rows)
        return grid, len(world.places), len(world.lines), len(world.shortcuts), len(get_items(world, "regions"))

    def _clear_stale_selection(self) -> None:
        """Clear the selection when an item is added or removed, because references are positional."""
        previous_counts = self._item_counts
        self._item_counts = self._count_items()
        if previous_counts != self._item_counts:
            self.select()


class EditTool(Tool):
    """Base class of the editing tools. It highlights and deletes the selected items of its `groups`."""

    groups: tuple[str, ...] = ()
    secret_override: bool | None = None  # whether new items are GM only; None selects the default

    def __init__(self, context: EditorContext) -> None:
        self.context = context

    @property
    def adds_secret(self) -> bool:
        """Whether new items start GM only. The default is true while the players' window is open."""
        if self.secret_override is not None:
            return self.secret_override
        return self.context.is_players_window_open

    def get_hint(self) -> str:
        return ""

    def is_editable(self, ref: ItemRef) -> bool:
        return ref.group in self.groups

    def on_key_press(self, event: QKeyEvent) -> bool:
        if is_backspace := event.key() == Qt.Key.Key_Backspace:
            self.context.delete_selection()
        return is_backspace

    def paint(self, painter: QPainter, view: Camera) -> None:
        refs = [*filter(self.is_editable, self.context.selection)]
        self.paint_highlight(self.context.create_overlay(painter, view), refs)

    def paint_highlight(self, overlay: OverlayPainter, refs: list[ItemRef], *, faint: bool = False) -> None:
        world = self.context.world
        items = [get_item(world, ref) for ref in refs if ref.group != "hexes"]
        overlay.draw_glow([path for item in items for path in get_paths(item) if len(path) > 1], faint=faint)
        overlay.draw_rings([world.snap(item.point) for item in items if isinstance(item, Place)], 15, faint=faint)
        if world.grid:
            overlay.draw_hex_outline(world.grid, [ref.item_index for ref in refs if ref.group == "hexes"], faint=faint)
