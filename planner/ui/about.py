"""The Help menu: the manual, the mouse and keyboard reference, the version and attributions."""

import html
from functools import cache
from importlib.metadata import version
from string import Template

from PySide6.QtWidgets import QMessageBox

from planner.bundled import APP_NAME, RESOURCES_DIRECTORY
from planner.rules.loader import list_attributions
from planner.ui.actions import Action
from planner.ui.workspace import Workspace
lazy from planner.ui.manual import ManualWindow


def install(workspace: Workspace) -> None:
    def show_page(title: str, file_name: str) -> None:
        template = (RESOURCES_DIRECTORY / "help" / file_name).read_text(encoding="utf-8")
        credits = "".join(f"<p>{html.escape(credit)}</p>" for credit in list_attributions())
        substitutions = {"version": version("overland-planner"), "credits": credits}
        QMessageBox.about(workspace.window, title, Template(template).substitute(substitutions))

    @cache
    def get_manual() -> ManualWindow:
        return ManualWindow(workspace.window)

    def show_manual() -> None:
        get_manual().show()
        get_manual().raise_()

    workspace.actions.add(
        [
            Action("manual", ("Help", 0), "Ma&nual", show_manual, "Shift+F1", "help-circle-outline"),
            Action("help", ("Help", 0), "&Mouse and keys", lambda: show_page("Mouse and keys", "controls.html"), "F1"),
            Action("about", ("Help", 1), f"&About {APP_NAME}", lambda: show_page(f"About {APP_NAME}", "about.html")),
        ]
    )
