"""Searches for a place by name, to highlight it on the map or make it a stop of the trip."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QVariantAnimation
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QApplication, QLineEdit, QListView

from planner.editing.waypoints import add_stop, set_destination, set_origin
from planner.model.base import Point
from planner.model.gazetteer import SearchResult
from planner.model.trip import Trip
from planner.render.camera import Camera
from planner.ui.controls import create_button, create_row
from planner.ui.described_items import DescribedItemDelegate
from planner.ui.location_box import SearchModel
from planner.ui.overlay_painter import OverlayPainter
from planner.ui.trip.avoid_box import avoid_result, is_avoidable
from planner.ui.trip.stop_list import edit_stops
from planner.ui.widgets import Popup, create_label, set_properties
from planner.ui.workspace import Workspace

_HIGHLIGHT_DURATION_MS = 2500
_READABLE_PIXELS_PER_HEX, _READABLE_PIXELS_PER_MILE = 30, 3
_POPUP_WIDTH_PIXELS = 400
_MAX_VISIBLE_RESULTS = 5


class PlaceFinder(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self._workspace = workspace
        self._result: SearchResult | None = None
        self._animation = QVariantAnimation(self)
        self._animation.setStartValue(0.0)
        self._animation.setEndValue(1.0)
        self._animation.setDuration(_HIGHLIGHT_DURATION_MS)
        self._animation.valueChanged.connect(lambda: workspace.canvas.update())
        workspace.document.opened.connect(self._animation.stop)
        workspace.canvas.overlays.append(self._paint)

    def open(self) -> None:
        canvas = self._workspace.canvas
        SearchPopup(self._workspace, self).show_at(canvas.mapToGlobal(QPoint(8, 8)))

    def highlight_result(self, result: SearchResult) -> None:
        """Scroll `result` into view, zoom in far enough for names to show, and start the highlight animation."""
        canvas = self._workspace.canvas
        world = self._workspace.document.map
        view = canvas.view
        miles_per_unit = world.geometry.get_miles_per_unit(result.point)
        readable_zoom = _READABLE_PIXELS_PER_HEX if world.grid else _READABLE_PIXELS_PER_MILE * miles_per_unit
        is_zoomed_out = view.zoom < readable_zoom / 3
        if is_zoomed_out or not view.contains_pixels(view.to_screen([result.point]), -40)[0]:
            canvas.centre_on(result.point)
        if is_zoomed_out:
            canvas.zoom_by(readable_zoom / view.zoom)
        self._result = result
        self._animation.stop()
        self._animation.start()

    def _paint(self, painter: QPainter, view: Camera) -> None:
        if self._result and self._animation.state() == QVariantAnimation.State.Running:
            overlay = OverlayPainter(painter, view, self._workspace.canvas.map_style.theme)
            progress = self._animation.currentValue()
            painter.setOpacity(min(1, 5 * (1 - progress)))
            overlay.draw_rings([self._result.point], 16 + 90 * max(0, 1 - 6 * progress) ** 2)
            overlay.draw_label(self._result.point, self._result.name[:60])


class SearchPopup(Popup):
    def __init__(self, workspace: Workspace, finder: PlaceFinder) -> None:
        super().__init__(workspace.window)
        self._workspace, self._finder = workspace, finder
        self._model = SearchModel(workspace.document, self)
        hex_hint = " or a hex number" if workspace.document.map.grid else ""
        self.line = set_properties(QLineEdit(), placeholderText=f"A name{hex_hint}", accessibleName="Find")
        self.list = set_properties(QListView(), focusPolicy=Qt.FocusPolicy.NoFocus, accessibleName="Search results")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setModel(self._model)
        self.list.setItemDelegate(DescribedItemDelegate(self.list))
        self._no_results_label = create_label("Nothing on the map has that name.", "muted")
        self.origin_button = create_button("From here", partial(self._edit_trip, "Change the start", set_origin))
        self.stop_button = create_button("Add as a stop", partial(self._edit_trip, "Add a stop", add_stop))
        self.destination_button = create_button("To here", partial(self._edit_trip, "Change the end", set_destination))
        self.avoid_button = create_button("Avoid", self._avoid_result)
        for widget in (self.line, self.list, self._no_results_label):
            self.column_layout.addWidget(widget)
        self.column_layout.addLayout(
            create_row(self.origin_button, self.stop_button, self.destination_button, self.avoid_button)
        )
        self.setFixedWidth(_POPUP_WIDTH_PIXELS)
        self.line.installEventFilter(self)
        self.line.textChanged.connect(self._search)
        self.line.returnPressed.connect(self._accept_result)
        self.list.clicked.connect(self._highlight_result)
        self.list.doubleClicked.connect(self._accept_result)
        self.list.selectionModel().currentChanged.connect(self._sync_buttons)
        self._search("")

    @property
    def _result(self) -> SearchResult | None:
        index = self.list.currentIndex()
        return self._model.results[index.row()] if index.isValid() else None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if is_arrow_key := isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            QApplication.sendEvent(self.list, event)
        return is_arrow_key

    def _search(self, text: str) -> None:
        self._model.search(text)
        result_count = len(self._model.results)
        self.list.setCurrentIndex(self._model.index(0, 0))
        self.list.setFixedHeight(min(result_count, _MAX_VISIBLE_RESULTS) * self.list.sizeHintForRow(0) + 4)
        self.list.setVisible(result_count > 0)
        self._no_results_label.setVisible(bool(text.strip()) and not result_count)
        self._sync_buttons()
        self.column_layout.activate()
        self.adjustSize()

    def _sync_buttons(self) -> None:
        result = self._result
        trip = self._workspace.plan_controller.trip
        self.origin_button.setEnabled(result is not None and not trip.play)
        self.stop_button.setEnabled(result is not None and len(trip.waypoints) > 1)
        self.destination_button.setEnabled(result is not None and bool(trip.waypoints))
        self.avoid_button.setEnabled(result is not None and is_avoidable(result))

    def _highlight_result(self) -> None:
        if result := self._result:
            self._finder.highlight_result(result)

    def _accept_result(self) -> None:
        if self._result:
            self._highlight_result()
            self.close()

    def _edit_trip(self, undo_text: str, edit: Callable[[Trip, Point], Trip]) -> None:
        if result := self._result:
            point = self._workspace.document.map.snap(result.point)
            edit_stops(self._workspace, undo_text, edit(self._workspace.plan_controller.trip, point))
            self.close()

    def _avoid_result(self) -> None:
        if result := self._result:
            avoid_result(self._workspace.document, result)
            self.close()
