"""Digitizing in the window: loading a picture, and the four steps from it to a map."""

from PySide6.QtWidgets import QWidget

from planner.ui.actions import Action
from planner.ui.canvas.tool import Tool
from planner.ui.digitizing.loader import SUFFIXES, TOOL_NAME, PictureLoader
from planner.ui.toolbox import ToolSpec
from planner.ui.workspace import Workspace
lazy from planner.ui.digitizing.panel import DigitizingPanel


def install(workspace: Workspace) -> None:
    loader = PictureLoader(workspace)

    def build_panel() -> QWidget:
        return DigitizingPanel(workspace, loader)

    hint = "Drop a picture of your map on the window."
    workspace.tools.add(
        ToolSpec(TOOL_NAME, "Trace &your picture", "image-search-outline", Tool(), hint, "I", build_panel)
    )
    workspace.actions.add(
        [
            Action(
                "new_from_picture",
                ("File", 0),
                "New map from a p&icture…",
                loader.choose_for_new_map,
                icon="image-plus",
            ),
            Action("put_picture_under", ("Map", 1), "Put a picture &under this map…", loader.choose_for_current_map),
        ]
    )
    workspace.files.openers.update(dict.fromkeys(SUFFIXES, loader.open))
