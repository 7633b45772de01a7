"""The context menu and the commands for the selected item."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from planner.editing.grid_alignment import detect_alignment
from planner.editing.items import ItemRef, add_item, generate_place_name, get_item, replace_items
from planner.editing.lines import add_crossing, get_crossing_name, split_line
from planner.editing.regions import restack_region
from planner.editing.reshaping import find_handle, remove_vertex
from planner.editing.shapes import project_onto_path
from planner.editing.smoothing import smooth_item
from planner.model.base import Point
from planner.model.features import TRANSIT_KINDS, LineFeature, Place, PlaceKind, Shortcut
from planner.model.terrain_layers import Region
from planner.ui.canvas.tool import ToolEvent
from planner.ui.editing.context import EditorContext

type Commands = dict[str, Callable[[], object]]


def show_item_menu(context: EditorContext, event: ToolEvent) -> None:
    ref = context.single_selection
    commands = _build_point_commands(context, ref, event.point) | build_item_commands(context, ref) if ref else {}
    menu = QMenu(context.workspace.canvas)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def run_command(command: Callable[[], object]) -> None:
        with context.workspace.banner.report_errors():
            command()

    for text, command in commands.items():
        menu.addAction(text, partial(run_command, command))
    menu.addAction(context.workspace.actions["delete"])
    menu.popup(event.global_position)


def build_item_commands(context: EditorContext, ref: ItemRef) -> Commands:
    """Return the commands that do not depend on the clicked point."""

    def restack_item(up: bool) -> None:
        world, item_index = restack_region(context.world, ref.item_index, up=up)
        context.apply_edit("Reorder areas", world, ItemRef("regions", item_index))

    def swap_ends() -> None:
        shortcut = context.world.shortcuts[ref.item_index]
        swapped = replace(shortcut, start=shortcut.end, end=shortcut.start)
        context.apply_edit("Swap ends", replace_items(context.world, {ref: swapped}), ref)

    def smooth_outline() -> None:
        context.apply_edit("Smooth", smooth_item(context.world, ref), ref)

    item = get_item(context.world, ref)
    if isinstance(item, Region):
        return {
            "Bring forward": lambda: restack_item(True),
            "Send back": lambda: restack_item(False),
            "Smooth": smooth_outline,
        }
    # Moving a grid-aligned line off the grid would change which hexes it joins or separates.
    if isinstance(item, LineFeature) and detect_alignment(context.world.grid, item.points) == "free":
        return {"Smooth": smooth_outline}
    return {"Swap ends": swap_ends} if isinstance(item, Shortcut) else {}


def add_place(
    context: EditorContext, point: Point, kind: PlaceKind, name_prefix: str = "", *, secret: bool = False
) -> None:
    """Add an undiscovered place, so that the players' window does not show it before the GM has decided."""
    name = generate_place_name(context.world, name_prefix or kind.capitalize())
    place = Place(name, context.world.snap(point), kind, secret=secret, discovered=False)
    context.apply_edit("Add a place", *add_item(context.world, place))
    context.rename_requested.emit()


def split_line_at(context: EditorContext, line_index: int, point: Point) -> None:
    world = split_line(context.world, line_index, point, context.hit_radius)
    context.apply_edit("Split a line", world, ItemRef("lines", line_index + 1))


def add_crossing_at(context: EditorContext, line_index: int, point: Point, *, secret: bool) -> None:
    context.apply_edit("Add a crossing", *add_crossing(context.world, line_index, point, secret=secret))


def remove_vertex_at(context: EditorContext, ref: ItemRef, point: Point) -> None:
    context.apply_edit("Remove a point", remove_vertex(context.world, ref, point), ref)


def _build_point_commands(context: EditorContext, ref: ItemRef, point: Point) -> Commands:
    """Return the commands that act at `point`."""
    item = get_item(context.world, ref)
    commands: Commands = {}
    handle = find_handle(item, point, context.hit_radius) if isinstance(item, LineFeature | Region) else None
    if handle and handle.is_vertex:
        commands["Remove this point"] = partial(remove_vertex_at, context, ref, handle.point)
    add_landmark = partial(add_place, context, kind="landmark", secret=item.secret)
    if isinstance(item, LineFeature):
        commands["Split here"] = partial(split_line_at, context, ref.item_index, point)
        if item.is_barrier:
            commands[f"Add a {get_crossing_name(item).lower()} here"] = lambda: add_crossing_at(
                context, ref.item_index, point, secret=context.is_players_window_open
            )
        if item.kind in TRANSIT_KINDS:
            _, projected = project_onto_path(item.points, point)
            commands["Add a station here"] = partial(add_landmark, projected, name_prefix="Station")
    if isinstance(item, Place) and context.world.grid:
        commands["Add another place in this hex"] = partial(add_landmark, item.point)
    return commands
