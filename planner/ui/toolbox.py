"""The tool rail at the left of the map, and the hint line above the map."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolBar, QWidget

from planner.ui.actions import Action, ActionRegistry
from planner.ui.canvas.map_canvas import MapCanvas
from planner.ui.canvas.tool import Tool
from planner.ui.widgets import ElidedLabel, create_label, set_properties

ROUTE_TOOL = "route"  # name of the default tool

# The rail's groups, each with the names and labels of its actions.
_RAIL_GROUPS = frozendict(
    Trip=frozendict(
        route="Find a route",
        draw_route="Draw a route",
        mark_route="Mark road, forest",
        what_if="Compare routes",
        table="Play the trip",
    ),
    Map=frozendict(
        find="Search",
        ruler="Ruler",
        select="Select, move",
        terrain="Paint terrain",
        line="Roads, rivers",
        place="Towns, places",
        shortcut="Portals, tunnels",
        frame="Scale, size",
        picture="Use a map image",
    ),
    Players=frozendict(known="Fog of war", players_window="Players’ window"),
)


@dataclass(frozen=True)
class ToolSpec:
    name: str
    text: str
    icon: str
    tool: Tool | Callable[[], Tool]  # or a factory, called each time the tool is selected
    hint: str
    shortcut: str = ""
    # A factory, called on first use; the panel replaces the itinerary.
    panel: Callable[[], QWidget] | None = None
    menu_group: tuple[str, int] = ("Map", 1)
    enabled: Callable[[], bool] | None = None


class Toolbox(QToolBar):
    changed = Signal()

    def __init__(self, canvas: MapCanvas, actions: ActionRegistry) -> None:
        super().__init__("Tools")
        set_properties(self, objectName="tools", movable=False, iconSize=QSize(18, 18))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.hint_label = ElidedLabel()
        self.hint_label.setObjectName("hint")
        self.entries: dict[str, ToolSpec] = {}
        self.current = ""
        self._canvas, self._actions = canvas, actions
        self._all_actions: list[QAction] = []  # in the rail's order, whether listed or not
        self._button_width = 0

    def add(self, entry: ToolSpec) -> None:
        name = entry.name
        self.entries[name] = entry
        action = Action(name, entry.menu_group, entry.text, lambda: self.select_tool(name), entry.shortcut, entry.icon,
                        entry.enabled, lambda: self.current == name)  # fmt: skip
        self._actions.add([action])

    def build_rail(self) -> None:
        """Add the labelled buttons. Call it once, after every feature has registered its actions."""
        for heading, labels in _RAIL_GROUPS.items():
            self.addWidget(create_label(heading.upper(), "rail-heading"))
            for name, label in labels.items():
                self._actions[name].setIconText(label)
                self.addAction(self._actions[name])
        self._all_actions = self.actions()
        self._button_width = max(self.widgetForAction(action).sizeHint().width() for action in self._all_actions)
        for action in self._all_actions:
            self._widen_button(action)

    def set_listed(self, name: str, is_listed: bool) -> None:
        """Add or remove the rail's button for action `name`, which stays in its menu. It must not be the last."""
        action = self._actions[name]
        if not is_listed:
            self.removeAction(action)
        elif action not in self.actions():
            self.insertAction(self._all_actions[self._all_actions.index(action) + 1], action)
            self._widen_button(action)

    def select_tool(self, name: str) -> None:
        self.current = name
        self.set_hint("")
        tool = self.entries[name].tool
        self._canvas.set_tool(tool if isinstance(tool, Tool) else tool())
        self._canvas.setFocus()
        self._actions.refresh()
        self.changed.emit()

    def set_hint(self, text: str) -> None:
        """Show `text` in the hint line. An empty string restores the current tool's default hint."""
        self.hint_label.setText(text or self.entries[self.current].hint)

    def deselect_if_disabled(self) -> None:
        enabled = self.entries[self.current].enabled
        if enabled and not enabled():
            self.select_tool(ROUTE_TOOL)

    def _widen_button(self, action: QAction) -> None:
        """QToolBar centres a button that is narrower than the rail."""
        self.widgetForAction(action).setMinimumWidth(self._button_width)
