"""Copies the GM's itinerary to the clipboard as Markdown."""

from PySide6.QtGui import QGuiApplication

from planner.export.formatter import ItineraryFormatter
from planner.export.options import ExportOptions
from planner.export.writers.markdown import write_markdown
from planner.ui.workspace import Workspace


def copy_itinerary(workspace: Workspace) -> None:
    planning = workspace.plan_controller
    if not (planning.plan and planning.is_up_to_date):
        workspace.banner.show_message("The route is still being worked out. Copy it in a moment.")
        return
    formatter = ItineraryFormatter(workspace.document.campaign, planning.plan.itinerary)
    QGuiApplication.clipboard().setText(write_markdown(formatter, ExportOptions(), include_front_matter=False))
    workspace.banner.show_message(
        "Copied the GM's itinerary, with your notes and the odds.",
        button=("A copy for the players…", workspace.actions["export"].trigger),
    )
