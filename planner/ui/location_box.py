"""A text box that completes the names on the map, and tells places of one name apart."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QMouseEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QLineEdit, QListView

from planner.model.gazetteer import Gazetteer, SearchResult
from planner.model.map import Map
from planner.model.names import normalize_name
from planner.model.units import Units
from planner.ui.described_items import DESCRIPTION_ROLE, DescribedItemDelegate
from planner.ui.document import Document

_MAX_RESULTS = 10
_MIN_POPUP_WIDTH = 300  # pixels
_HISTORY_KEYS = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
_POPUP_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape


def describe_result(world: Map, result: SearchResult, units: Units) -> str:
    """Return the kind of `result`, its hex, and its distance and bearing from the nearest place of another name."""
    geometry, parts = world.geometry, [result.kind]
    if (hex_label := geometry.get_cell_label(result.point)) and result.kind != "hex":
        parts[0] += f" in hex {hex_label}"
    distances = geometry.measure_distances(world.place_points, result.point)
    for index in distances.argsort().tolist():
        place = world.places[index]
        if place.name not in ("", result.name):
            distance, bearing = distances[index] * units.per_mile, geometry.format_bearing(place.point, result.point)
            parts.append(f"{distance:,.0f} {units} {bearing} of {place.name}" if distance >= 1 else f"at {place.name}")
            break
    return ", ".join(parts)


class SearchModel(QStandardItemModel):
    """The results of a search of the document's map, each with its description."""

    def __init__(self, document: Document, parent: QObject, accepts: Callable[[SearchResult], bool] | None = None):
        super().__init__(parent)
        self._document, self._accepts = document, accepts
        self._index: tuple[Map, Gazetteer] | None = None
        self.results: list[SearchResult] = []

    def search(self, text: str) -> None:
        world = self._document.map
        if not self._index or self._index[0] is not world:
            self._index = world, Gazetteer(world)
        self.results = [*filter(self._accepts, self._index[1].search(text, _MAX_RESULTS))]
        self.clear()
        for result in self.results:
            self.append_item(result.name, describe_result(world, result, self._document.campaign.units))

    def append_item(self, text: str, description: str) -> None:
        item = QStandardItem(text)
        item.setData(description, DESCRIPTION_ROLE)
        item.setEditable(False)
        self.appendRow(item)


class LocationBox(QLineEdit):
    """Shows a location's name. Text that selects no location is discarded when the box loses the focus."""

    selected = Signal(object)  # the SearchResult

    def __init__(self, document: Document, accepts: Callable[[SearchResult], bool] | None = None) -> None:
        """`accepts` filters the search results."""
        super().__init__()
        self._document, self._location_name = document, ""
        self._model = SearchModel(document, self, accepts)
        self.popup = QListView()
        self._completer = QCompleter(self._model, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setMaxVisibleItems(_MAX_RESULTS)
        self._completer.setPopup(self.popup)
        self._completer.setWidget(self)  # unlike `setCompleter`, this leaves the text alone
        self._completer.activated[QModelIndex].connect(self._on_activated)  # type: ignore[index]
        self.popup.setItemDelegate(DescribedItemDelegate(self.popup))
        self.textEdited.connect(self._show_results)

    def set_location_name(self, name: str) -> None:
        """Show `name`, unless the user is typing."""
        self._location_name = name
        if not (self.hasFocus() and self.isModified()) and name != self.text():
            self._restore_text()

    def event(self, event: QEvent) -> bool:
        """Leave Undo and Redo to the window unless the user is typing."""
        is_override = event.type() == QEvent.Type.ShortcutOverride and not self.isModified()
        if is_override and isinstance(event, QKeyEvent) and any(map(event.matches, _HISTORY_KEYS)):
            return False
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Select the whole name, so that typing replaces it."""
        if self.isModified() or self.hasSelectedText() or not self.text():
            super().mousePressEvent(event)
        else:
            self.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _POPUP_KEYS:
            super().keyPressEvent(event)
        elif event.key() == Qt.Key.Key_Escape:
            self.popup.hide()
            self._restore_text()
        elif self._has_selected_result():
            self._on_activated(self.popup.currentIndex())
        elif self.isModified():
            self._show_results()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() == Qt.FocusReason.TabFocusReason and self._has_selected_result():
            self._on_activated(self.popup.currentIndex())
        elif self.isModified() and event.reason() != Qt.FocusReason.PopupFocusReason:
            matches = self._find_exact_matches(self._model.results) or self._model.results
            if len(matches) == 1 and normalize_name(self.text()) in normalize_name(matches[0].name):
                self._select_result(matches[0])
            self._restore_text()

    def _has_selected_result(self) -> bool:
        return self.popup.isVisible() and self.popup.selectionModel().hasSelection()

    def _show_results(self) -> None:
        self._model.search(self.text())
        if not self.text().strip():
            self._model.results.clear()
            self.popup.hide()
            return
        if not self._model.results:
            remedy = "Type a hex number, or click the map" if self._document.map.grid else "Click the map instead"
            self._model.append_item(f"Nothing on the map is called “{self.text().strip()}”", remedy)
        rect = self.rect()
        rect.setWidth(max(rect.width(), _MIN_POPUP_WIDTH))
        self._completer.complete(rect)
        # Between places of one name there is no default: the user must choose.
        is_ambiguous = len(self._find_exact_matches(self._model.results)) > 1
        has_default = self._model.results and not is_ambiguous
        self.popup.selectionModel().clear()
        if has_default:
            self.popup.setCurrentIndex(self.popup.model().index(0, 0))

    def _find_exact_matches(self, results: Iterable[SearchResult]) -> list[SearchResult]:
        return [result for result in results if normalize_name(result.name) == normalize_name(self.text())]

    def _on_activated(self, index: QModelIndex) -> None:
        self.popup.hide()
        if 0 <= index.row() < len(self._model.results):
            self._select_result(self._model.results[index.row()])

    def _select_result(self, result: SearchResult) -> None:
        self._restore_text()
        self.selected.emit(result)

    def _restore_text(self) -> None:
        self.setText(self._location_name)
        self.setCursorPosition(0)
