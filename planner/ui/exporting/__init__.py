"""Exports, the players' window, and the fog-of-war tool."""

from functools import cache

from planner.ui.actions import Action
from planner.ui.exporting.fog_tool import add_fog_tool
from planner.ui.workspace import Workspace
lazy from planner.ui.exporting.clipboard import copy_itinerary
lazy from planner.ui.exporting.dialog import ExportDialog
lazy from planner.ui.exporting.players_window import PlayersWindow


def install(workspace: Workspace) -> None:
    @cache
    def get_dialog() -> ExportDialog:
        return ExportDialog(workspace)

    @cache
    def get_players_window() -> PlayersWindow:
        return PlayersWindow(workspace)

    def has_plan() -> bool:
        return workspace.plan_controller.plan is not None and len(workspace.document.trip.waypoints) > 1

    def is_in_play() -> bool:
        return workspace.document.trip.play is not None

    def is_players_window_visible() -> bool:
        return get_players_window.cache_info().currsize > 0 and get_players_window().isVisible()

    file_menu, view_menu = ("File", 3), ("View", 3)
    workspace.actions.add(
        [
            Action(
                "export",
                file_menu,
                "&Export…",
                lambda: get_dialog().start_export(),
                "Ctrl+E",
                "export-variant",
                has_plan,
            ),
            Action(
                "export_journal",
                file_menu,
                "Export the travel &journal…",
                lambda: get_dialog().start_export(is_journal=True),
                enabled=is_in_play,
            ),
            Action(
                "copy_itinerary",
                file_menu,
                "&Copy the itinerary",
                lambda: copy_itinerary(workspace),
                "Ctrl+Shift+C",
                "content-copy",
                has_plan,
            ),
            Action(
                "print",
                file_menu,
                "&Print…",
                lambda: get_dialog().start_export(is_printing=True),
                "Ctrl+P",
                "printer",
                has_plan,
            ),
            Action(
                "players_window",
                view_menu,
                "&Players' window",
                lambda: get_players_window().setVisible(not is_players_window_visible()),
                "F9",
                "monitor-eye",
                checked=is_players_window_visible,
            ),
        ]
    )
    add_fog_tool(workspace)
