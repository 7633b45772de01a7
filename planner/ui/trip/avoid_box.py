"""The Avoid box, its list of avoided areas, and their display on the map."""

from dataclasses import replace
from functools import partial
from typing import get_args

import shapely
from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QPainter, QPainterPath
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from planner.model.avoidance import Avoidance, find_named_area
from planner.model.features import LineKind, ShortcutKind
from planner.model.gazetteer import SearchResult
from planner.render.camera import Camera
from planner.render.drawing import build_path, build_pen
from planner.render.theme import with_opacity
from planner.ui.controls import create_row
from planner.ui.document import Document
from planner.ui.location_box import LocationBox
from planner.ui.widgets import escape_mnemonics, set_properties
from planner.ui.workspace import Workspace

_LINE_KINDS = frozenset((*get_args(LineKind), *get_args(ShortcutKind)))
_MAX_NAME_WIDTH = 120  # pixels


def is_avoidable(result: SearchResult) -> bool:
    """Return whether `result` is a place or an area. Closing a line's midpoint would not keep a route off the line."""
    return result.kind not in _LINE_KINDS


def avoid_result(document: Document, result: SearchResult) -> None:
    """Make the current trip avoid `result`: the whole of a realm or named region, or the surroundings of a point."""
    add_avoidance(document, find_named_area(document.map, result.name) or Avoidance(result.name, result.point))


def add_avoidance(document: Document, avoidance: Avoidance) -> None:
    if avoidance not in (trip := document.trip).avoid:
        document.edit_trip("Draw area to avoid", replace(trip, avoid=(*trip.avoid, avoidance)))


class AvoidBox(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._document = workspace, workspace.document
        self.box = set_properties(LocationBox(self._document, is_avoidable), placeholderText="Avoid a place")
        self.box.setAccessibleName("Avoid")
        self.box.setFixedWidth(110)
        self.box.selected.connect(partial(avoid_result, self._document))
        self.list_button, self.menu = QPushButton(), QMenu(self)
        self.list_button.clicked.connect(workspace.actions["avoid_area"].trigger)  # unless it has its menu
        self.menu.aboutToShow.connect(self._populate_menu)
        self.setLayout(layout := create_row(self.box, self.list_button))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._document.changed.connect(self._sync_button)
        workspace.canvas.overlays.append(self._paint_areas)

    def _sync_button(self) -> None:
        avoidances = self._document.trip.avoid
        text = (
            avoidances[0].name
            if len(avoidances) == 1
            else f"{len(avoidances)} avoided"
            if avoidances
            else "Draw area to avoid"
        )
        elided_text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _MAX_NAME_WIDTH)
        self.list_button.setMenu(self.menu if avoidances else None)  # type: ignore[arg-type]
        self.list_button.setText(escape_mnemonics(elided_text))

    def _populate_menu(self) -> None:
        self.menu.clear()
        for avoidance in self._document.trip.avoid:
            self.menu.addAction(f"Stop avoiding {escape_mnemonics(avoidance.name)}", partial(self._remove, avoidance))
        self.menu.addSeparator()
        self.menu.addAction(self._workspace.actions["avoid_area"])

    def _remove(self, removed: Avoidance) -> None:
        trip = self._document.trip
        remaining = tuple(avoidance for avoidance in trip.avoid if avoidance != removed)
        self._document.edit_trip("Stop avoiding an area", replace(trip, avoid=remaining))

    def _paint_areas(self, painter: QPainter, view: Camera) -> None:
        colour = self._workspace.canvas_controller.style.theme.accent
        for avoidance in self._document.trip.avoid:
            path = QPainterPath()
            for ring in shapely.get_rings(shapely.get_parts(avoidance.build_shape(self._document.map))):
                path.addPath(build_path(view.to_screen(shapely.get_coordinates(ring))))
            painter.fillPath(path, with_opacity(colour, 0.15))
            painter.fillPath(path, QBrush(with_opacity(colour, 0.8), Qt.BrushStyle.BDiagPattern))
            painter.strokePath(path, build_pen(colour, 1.5))
