"""Shows the GM's notes for the hex, region or place under the pointer as a tooltip."""

import textwrap

from PySide6.QtCore import QEvent, QObject, QPointF
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QToolTip

from planner.export.gm_notes import list_notes_at
from planner.model.base import Point
from planner.model.map import Map
from planner.ui.widgets import escape_tooltip
from planner.ui.workspace import Workspace

_MAX_NOTE_CHARACTERS = 900
_PLACE_RADIUS_PIXELS = 10


def install(workspace: Workspace) -> None:
    workspace.canvas.installEventFilter(_NoteTooltipFilter(workspace))


class _NoteTooltipFilter(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.canvas)
        self._canvas, self._document = workspace.canvas, workspace.document

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent):
            return False
        world, point = self._document.map, self._canvas.to_map(QPointF(event.pos()))
        place_radius = None if world.grid else _PLACE_RADIUS_PIXELS * self._canvas.units_per_pixel
        QToolTip.showText(event.globalPos(), escape_tooltip(_format_notes(world, point, place_radius)), self._canvas)
        return True


def _format_notes(world: Map, point: Point, place_radius: float | None) -> str:
    place = world.find_place_at(point, place_radius)
    notes = list_notes_at(world, point, [place] if place else [])
    return "\n\n".join(f"{subject}\n{_shorten_note(text)}" for subject, text in notes if text)


def _shorten_note(note: str) -> str:
    return note if len(note) <= _MAX_NOTE_CHARACTERS else textwrap.shorten(note, _MAX_NOTE_CHARACTERS, placeholder="…")
