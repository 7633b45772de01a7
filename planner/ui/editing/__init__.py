"""Map editing: the tools and their panels, the New map dialog, Find and the ruler."""

from PySide6.QtGui import QKeySequence

from planner.ui.actions import Action
from planner.ui.editing.context import EditorContext
from planner.ui.editing.feature_tools import LineTool, PlaceTool, ShortcutTool
from planner.ui.editing.finder import PlaceFinder
from planner.ui.editing.map_properties_tool import MapPropertiesTool
from planner.ui.editing.ruler_tool import RulerTool
from planner.ui.editing.select_tool import SelectTool
from planner.ui.editing.terrain_tool import TerrainTool
from planner.ui.toolbox import ToolSpec
from planner.ui.workspace import Workspace
lazy from planner.ui.editing.feature_panels import (
    build_line_panel,
    build_place_panel,
    build_select_panel,
    build_shortcut_panel,
)
lazy from planner.ui.editing.map_properties_panel import MapPropertiesPanel
lazy from planner.ui.editing.new_map import NewMapDialog
lazy from planner.ui.editing.ruler_panel import RulerPanel
lazy from planner.ui.editing.terrain_panel import TerrainPanel


def install(workspace: Workspace) -> None:
    context = EditorContext(workspace)
    finder = PlaceFinder(workspace)
    ruler = RulerTool(context)
    select = SelectTool(context)
    terrain = TerrainTool(context)
    line = LineTool(context)
    place = PlaceTool(context)
    shortcut = ShortcutTool(context)
    properties = MapPropertiesTool(context)
    for name, text, icon, tool, key, build_panel in (
        ("ruler", "&Ruler", "ruler", ruler, "M", lambda: RulerPanel(ruler)),
        ("select", "&Select and reshape", "cursor-default-outline", select, "V", lambda: build_select_panel(context)),
        ("terrain", "Paint &terrain", "brush", terrain, "B", lambda: TerrainPanel(terrain)),
        ("line", "Draw roads, rivers and &lines", "road-variant", line, "L", lambda: build_line_panel(line)),
        ("place", "Add &places", "home-city-outline", place, "P", lambda: build_place_panel(place)),
        ("shortcut", "Add short&cuts", "stairs", shortcut, "S", lambda: build_shortcut_panel(shortcut)),
        ("frame", "&Map name, scale and size", "map-legend", properties, "", lambda: MapPropertiesPanel(properties)),
    ):
        workspace.tools.add(ToolSpec(name, text, icon, tool, "", key, build_panel))
    standard_keys = QKeySequence.StandardKey
    workspace.actions.add(
        [
            Action(
                "new_map",
                ("File", 0),
                "&New map…",
                lambda: NewMapDialog(workspace).open(),
                standard_keys.New,
                "map-plus",
            ),
            Action(
                "delete",
                ("Edit", 1),
                "&Delete",
                context.delete_selection,
                standard_keys.Delete,
                "delete-outline",
                context.can_delete,
            ),
            Action("find", ("Edit", 2), "&Find a place…", finder.open, standard_keys.Find, "magnify"),
        ]
    )
