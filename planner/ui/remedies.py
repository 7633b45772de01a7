"""Carries out the remedy of an error."""

from functools import partial

from planner.errors import ErrorRemedy
from planner.ui.workspace import Workspace
lazy from planner.ui.manual import ManualWindow

_ACTION_NAMES = frozendict(
    {
        ErrorRemedy.PLAN_TRIP: "type_route",
        ErrorRemedy.EDIT_PARTY: "edit_parties",
        ErrorRemedy.EDIT_RULES: "house_rules",
        ErrorRemedy.OPEN_PLAY: "table",
        ErrorRemedy.EDIT_MAP: "select",
        ErrorRemedy.EDIT_KNOWN_LAND: "known",
        ErrorRemedy.OPEN_PICTURE: "new_from_picture",
        ErrorRemedy.REPLACE_PICTURE: "put_picture_under",
        ErrorRemedy.SAVE: "save",
    }
)
# By tool name. Any other tool is described on the page of its menu.
_TOOL_PAGES = frozendict(
    mark_route="tracing.md", picture="tracing.md", what_if="what-ifs.md", table="at-the-table.md", known="exporting.md"
)


def install(workspace: Workspace) -> None:
    workspace.banner.remedy_requested.connect(partial(_apply_remedy, workspace))


def _apply_remedy(workspace: Workspace, remedy: ErrorRemedy) -> None:
    match remedy:
        case ErrorRemedy.READ_MANUAL:
            _show_tool_page(workspace)
        case ErrorRemedy.REPLAN:
            workspace.plan_controller.preview_trip(None)
        case _:
            workspace.actions[_ACTION_NAMES[remedy]].trigger()


def _show_tool_page(workspace: Workspace) -> None:
    """Open the manual at the page that describes the current tool."""
    tool = workspace.tools.entries[workspace.tools.current]
    menu_page = "making-a-map.md" if tool.menu_group[0] == "Map" else "window.md"
    workspace.actions["manual"].trigger()
    if manual := workspace.window.findChild(ManualWindow):
        manual.open_page(_TOOL_PAGES.get(tool.name, menu_page))
