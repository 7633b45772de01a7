"""Playing a trip at the table: moves, encounters, supplies, dates and weather."""

from PySide6.QtWidgets import QWidget

from planner.ui.actions import Action
from planner.ui.play.controller import PLAY_TOOL, PlayController
from planner.ui.play.token_tool import ROUTE_HINT, TokenTool
from planner.ui.play.weather_layer import WeatherLayer
from planner.ui.toolbox import ToolSpec
from planner.ui.workspace import Workspace
lazy from planner.ui.play.calendar_dialog import CalendarDialog
lazy from planner.ui.play.panel import PlayPanel
lazy from planner.ui.play.tables_dialog import EncounterTablesDialog

_MENU_GROUP = ("Trip", 3)


def install(workspace: Workspace) -> None:
    controller = PlayController(workspace)
    tool, weather_layer = TokenTool(workspace, controller), WeatherLayer(workspace)

    def create_panel() -> QWidget:
        return PlayPanel(workspace, controller, tool)

    def edit_tables() -> None:
        EncounterTablesDialog(workspace).open()

    def edit_calendar() -> None:
        CalendarDialog(workspace).open()

    workspace.tools.add(
        ToolSpec(PLAY_TOOL, "At the &table", "dice-d20-outline", tool, ROUTE_HINT, "F5", create_panel, _MENU_GROUP)
    )
    workspace.canvas.overlays.append(tool.paint_party)
    workspace.actions.add(
        [
            Action(
                "next_hour",
                _MENU_GROUP,
                "Play the next &hour",
                controller.play_next_hour,
                "F7",
                enabled=controller.can_step,
            ),
            Action(
                "next_event",
                _MENU_GROUP,
                "Play to the next &event",
                controller.play_to_next_event,
                "F8",
                enabled=controller.can_step,
            ),
            Action(
                "to_camp",
                _MENU_GROUP,
                "Play to &camp",
                controller.play_to_camp,
                "Shift+F8",
                enabled=controller.can_step,
            ),
            Action(
                "start_over",
                _MENU_GROUP,
                "Start play over",
                controller.reset_play,
                enabled=lambda: controller.session is not None,
            ),
            Action("edit_tables", _MENU_GROUP, "Encounter tables…", edit_tables),
            Action("edit_calendar", _MENU_GROUP, "Calendar…", edit_calendar),
            Action(
                "show_weather",
                ("View", 2),
                "Today’s weather",
                weather_layer.toggle_visibility,
                enabled=lambda: workspace.document.trip.wilderness.weather,
                checked=lambda: weather_layer.is_enabled,
            ),
        ]
    )
