"""The View menu's zoom, unit and appearance actions."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtGui import QGuiApplication, QKeySequence

from planner.model.units import Units
from planner.ui.actions import Action
from planner.ui.appearance import APPEARANCES, apply_appearance, get_appearance
from planner.ui.canvas.map_canvas import ZOOM_STEP
from planner.ui.workspace import Workspace

_UNIT_LABELS = {Units.MILES: "&Miles", Units.KILOMETRES: "&Kilometres", Units.LEAGUES: "&Leagues"}
_APPEARANCE_LABELS = {"system": "Light or dark, as the s&ystem is", "light": "L&ight", "dark": "&Dark"}


def install(workspace: Workspace, settings: QSettings) -> None:
    document, canvas, keys = workspace.document, workspace.canvas, QKeySequence.StandardKey

    def set_units(units: Units) -> None:
        document.edit("Change units", replace(document.campaign, units=units))

    def set_appearance(appearance: str) -> None:
        settings.setValue("look", appearance)
        workspace.canvas_controller.update_style(theme=apply_appearance(appearance))

    def is_current_units(units: Units) -> bool:
        return document.campaign.units is units

    def is_current_appearance(appearance: str) -> bool:
        return get_appearance(settings) == appearance

    workspace.actions.add(
        [
            Action("zoom_in", ("View", 0), "Zoom in", lambda: canvas.zoom_by(ZOOM_STEP**2), keys.ZoomIn),
            Action("zoom_out", ("View", 0), "Zoom out", lambda: canvas.zoom_by(ZOOM_STEP**-2), keys.ZoomOut),
            Action("fit_map", ("View", 0), "&Whole map", canvas.zoom_to_map, "Ctrl+0"),
            Action("fit_trip", ("View", 0), "Whole &trip", workspace.canvas_controller.zoom_to_trip, "Ctrl+1"),
            *(
                Action(
                    units,
                    ("View", 8),
                    _UNIT_LABELS[units],
                    partial(set_units, units),
                    checked=partial(is_current_units, units),
                )
                for units in Units
            ),
            *(
                Action(
                    appearance,
                    ("View", 9),
                    _APPEARANCE_LABELS[appearance],
                    partial(set_appearance, appearance),
                    checked=partial(is_current_appearance, appearance),
                )
                for appearance in APPEARANCES
            ),
        ]
    )
    QGuiApplication.styleHints().colorSchemeChanged.connect(lambda: set_appearance(get_appearance(settings)))
    set_appearance(get_appearance(settings))
