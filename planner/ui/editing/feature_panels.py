"""The panels of the select, line, place and shortcut tools: options for new items, above the inspector."""

from functools import partial
from typing import Any, get_args

from PySide6.QtWidgets import QFormLayout, QWidget

from planner.model.features import LineKind, PlaceKind, ShortcutKind
from planner.ui.controls import IconButtonGroup, create_panel_layout
from planner.ui.editing.context import EditorContext
from planner.ui.editing.feature_tools import LineOperation, LineTool, PlaceTool, ShortcutTool
from planner.ui.editing.inspector import Inspector
from planner.ui.editing.select_tool import SelectTool
from planner.ui.editing.swatches import create_line_icon, create_place_icon
from planner.ui.editing.visibility_choice import NewItemVisibilityChoice
from planner.ui.widgets import ValueComboBox, connect_and_call, set_properties

_SWATCH_PIXELS = 22
_ALIGNMENT_OPTIONS = (("From hex to hex", "centres"), ("Along the hexes’ sides", "sides"), ("Freely", "free"))
_SHORTCUT_ICONS: dict[ShortcutKind, str] = {
    "climb": "carabiner",
    "swim": "swim",
    "tunnel": "tunnel-outline",
    "burrow": "shovel",
    "jump": "run-fast",
    "ferry": "ferry",
    "portal": "orbit",
}
_SELECT_HELP = (
    "Click a place, a line, a shortcut or the land to see its settings here.\n\n"
    "Drag a point to move it, or drag between two to add one. Double-click a point to remove it. "
    "Hold Ctrl to drag a point on its own, with no snapping.\n\n"
    "Shift and drag selects all that is in a box. Right-click for more."
)
_LINE_HELP = (
    "Ends snap to places and to other lines, and roads that cross are joined. "
    "A road over a river or a wall is a bridge or a gate.\n\nTrains and skyships stop at the places on their line."
)
_PLACE_HELP = (
    "A new place is undiscovered: the players’ map leaves it out until the party reaches it or you make it known.\n\n"
    "Patrols from a city, town, village, hamlet or outpost make the land around it safer."
)
_SHORTCUT_HELP = (
    "A shortcut links two points, whatever lies between them. A route takes it if it helps and the party is able to."
)


def build_select_panel(context: EditorContext) -> QWidget:
    return create_panel_layout(QWidget(), Inspector(context, SelectTool.groups, _SELECT_HELP))


def build_line_panel(tool: LineTool) -> QWidget:
    panel, context = QWidget(), tool.context
    options = [
        (kind, kind.capitalize(), partial(create_line_icon, kind, panel, _SWATCH_PIXELS)) for kind in get_args(LineKind)
    ]
    kind_buttons = IconButtonGroup([*options, ("bridge", "Bridge", "bridge"), ("split", "Split", "content-cut")], 5)
    alignment_choice = set_properties(ValueComboBox(_ALIGNMENT_OPTIONS), objectName="alignment")
    rows = QFormLayout()
    visibility = NewItemVisibilityChoice(tool)
    rows.addRow("Runs", alignment_choice)
    rows.addRow("New lines", visibility)

    def refresh() -> None:
        kind_buttons.set_value(tool.operation or tool.kind)
        alignment_choice.set_value(tool.alignments[tool.kind])
        rows.setRowVisible(alignment_choice, bool(context.document.map.grid and not tool.operation))
        rows.setRowVisible(visibility, tool.operation != "split")

    def on_selected(variant: Any) -> None:
        if variant in get_args(LineOperation):
            tool.operation, tool.strokes = variant, []
        else:
            tool.operation, tool.kind = None, variant
        refresh()
        context.show_hint()

    kind_buttons.selected.connect(on_selected)
    alignment_choice.activated.connect(lambda: tool.alignments.update({tool.kind: alignment_choice.value}))
    create_panel_layout(panel, kind_buttons, rows, Inspector(context, tool.groups, _LINE_HELP))
    connect_and_call([context.document.changed], refresh)
    return panel


def build_place_panel(tool: PlaceTool) -> QWidget:
    panel = QWidget()
    options = [
        (kind, kind.capitalize(), partial(create_place_icon, kind, panel, _SWATCH_PIXELS))
        for kind in get_args(PlaceKind)
    ]
    return _build_kind_panel(panel, tool, IconButtonGroup(options, 4), _PLACE_HELP)


def build_shortcut_panel(tool: ShortcutTool) -> QWidget:
    kind_buttons = IconButtonGroup([(kind, kind.capitalize(), icon) for kind, icon in _SHORTCUT_ICONS.items()], 7)
    return _build_kind_panel(QWidget(), tool, kind_buttons, _SHORTCUT_HELP)


def _build_kind_panel(
    panel: QWidget, tool: PlaceTool | ShortcutTool, kind_buttons: IconButtonGroup, help_text: str
) -> QWidget:
    def on_selected(kind: Any) -> None:
        tool.kind = kind
        tool.context.show_hint()

    kind_buttons.set_value(tool.kind)
    kind_buttons.selected.connect(on_selected)
    rows = QFormLayout()
    if isinstance(tool, ShortcutTool):
        rows.addRow("New shortcuts", NewItemVisibilityChoice(tool))
    return create_panel_layout(panel, kind_buttons, rows, Inspector(tool.context, tool.groups, help_text))
