"""A filterable check list of the places that the players see."""

from collections.abc import Sequence
from typing import Any, get_args

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QPalette, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QLineEdit, QPushButton, QTableView, QVBoxLayout, QWidget

from planner.editing.discovery import find_discovery_changes, set_discovered
from planner.export.players import PlaceVisibility, classify_places
from planner.model.base import Point
from planner.model.features import Place, PlaceKind
from planner.ui.document import Document
from planner.ui.icons import get_icon
from planner.ui.planning import PlanController
from planner.ui.widgets import ValueComboBox, create_label, escape_tooltip, set_properties

type ModelIndex = QModelIndex | QPersistentModelIndex

_SHOWN: tuple[PlaceVisibility, ...] = ("known", "stop")
_TOOLTIPS: frozendict[PlaceVisibility, str] = frozendict(
    {
        "known": "The players see it. Untick it to make it undiscovered.",
        "stop": "Undiscovered, but shown because this trip stops there. Tick it to show it on every trip.",
        "undiscovered": "Undiscovered. Tick it to show it to the players.",
        "unknown land": "Not shown, because the land around it is hidden from the players.",
        "GM only": "Never shown. To change that, clear its “GM only” box on the map.",
    }
)
_ROOT_INDEX = QModelIndex()
_ROW_PADDING_PIXELS = 8
_DETAIL_COLUMN_CHARACTERS = 15


class PlaceTableModel(QAbstractTableModel):
    """Rows are indices into the map's places. Cells are formatted on demand, so the row count hardly matters."""

    toggled = Signal(int, bool)  # place index, discovered

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self.world = document.map
        self.visibilities: list[PlaceVisibility] = []
        self.place_indices: list[int] = []

    def reload_places(self) -> bool:
        """Read the document. Return whether the rows are stale, as they are after any edit but a tick."""
        old_world, self.world = self.world, self._document.map
        old_count, self.visibilities = (
            len(self.visibilities),
            classify_places(self._document.campaign, self._document.trip),
        )
        is_stale = old_count != len(self.visibilities) or any(
            old is not new and (old.name, old.kind, old.point) != (new.name, new.kind, new.point)
            for old, new in zip(old_world.places, self.world.places, strict=False)
        )
        if self.place_indices and not is_stale:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.place_indices) - 1, 1))
        return is_stale

    def set_rows(self, place_indices: list[int]) -> None:
        self.beginResetModel()
        self.place_indices = place_indices
        self.endResetModel()

    def rowCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.place_indices)

    def columnCount(self, parent: ModelIndex = _ROOT_INDEX) -> int:
        return 2

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        if self.visibilities[self.place_indices[index.row()]] == "GM only":
            return Qt.ItemFlag.NoItemFlags
        if index.column():
            return Qt.ItemFlag.ItemIsEnabled
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        place_index = self.place_indices[index.row()]
        place, visibility = self.world.places[place_index], self.visibilities[place_index]
        match role, index.column():
            case Qt.ItemDataRole.DisplayRole, 0:
                return place.name or f"Unnamed {place.kind}"
            case Qt.ItemDataRole.DisplayRole, 1:
                if visibility in ("known", "undiscovered"):
                    return place.kind
                return "trip stop" if visibility == "stop" else visibility
            case Qt.ItemDataRole.CheckStateRole, 0:
                if visibility == "stop":
                    return Qt.CheckState.PartiallyChecked
                return Qt.CheckState.Checked if place.is_known else Qt.CheckState.Unchecked
            case Qt.ItemDataRole.ForegroundRole, 1:
                return QGuiApplication.palette().brush(QPalette.ColorRole.PlaceholderText)
            case Qt.ItemDataRole.TextAlignmentRole, 1:
                return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            case Qt.ItemDataRole.ToolTipRole, _:
                cell_label = self.world.geometry.get_cell_label(place.point)
                heading = f"{place.label}, in hex {cell_label}" if cell_label else place.label
                return escape_tooltip(f"{heading}\n{_TOOLTIPS[visibility]}")
        return None

    def setData(self, index: ModelIndex, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if role != Qt.ItemDataRole.CheckStateRole:
            return False
        self.toggled.emit(self.place_indices[index.row()], Qt.CheckState(value) == Qt.CheckState.Checked)
        return True


class PlaceList(QWidget):
    """Each tick, and each press of a bulk button, is one undoable edit of the campaign."""

    edited = Signal()

    def __init__(self, document: Document, planning: PlanController) -> None:
        super().__init__()
        self._document, self._planning = document, planning
        self._route_points: set[Point] = set()  # of the places that the GM's route passes
        self.model = PlaceTableModel(document, self)
        self.summary_label = create_label(role="muted", wrap=True)
        self.search_box = set_properties(
            QLineEdit(placeholderText="Filter by name", clearButtonEnabled=True), accessibleName="Filter places by name"
        )
        kinds = [("All kinds", None), *((kind.capitalize(), kind) for kind in get_args(PlaceKind))]
        self.kind_filter = set_properties(ValueComboBox(kinds), accessibleName="Kind of place")
        scopes = [("All places", "all"), ("Along this trip", "route"), ("Shown", "shown"), ("Not shown", "hidden")]
        self.scope_filter = set_properties(ValueComboBox(scopes), accessibleName="Which places")
        self.table = self._build_table()
        self.reveal_button = set_properties(QPushButton(get_icon("eye-outline"), ""), autoDefault=False)
        self.reveal_button.setToolTip("Tick every place in the list. GM-only places stay hidden.")
        self.hide_button = set_properties(QPushButton(get_icon("eye-off-outline"), ""), autoDefault=False)
        self.hide_button.setToolTip("Make every place in the list undiscovered.")
        self._build_layout()

        self.search_box.textChanged.connect(self._apply_filters)
        self.kind_filter.currentIndexChanged.connect(self._apply_filters)
        self.scope_filter.currentIndexChanged.connect(self._apply_filters)
        self.model.toggled.connect(lambda index, discovered: self._set_discovered([index], discovered=discovered))
        self.reveal_button.clicked.connect(lambda: self._set_discovered(self.model.place_indices, discovered=True))
        self.hide_button.clicked.connect(lambda: self._set_discovered(self.model.place_indices, discovered=False))
        document.changed.connect(self._sync_with_document)
        planning.changed.connect(self._sync_with_plan)

    def showEvent(self, event: QShowEvent) -> None:
        self.model.reload_places()
        self._route_points = self._get_route_points()
        self._apply_filters()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Consume Enter: after typing a filter it must not press the dialog's Save button."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _build_table(self) -> QTableView:
        table = set_properties(
            QTableView(showGrid=False, wordWrap=False), accessibleName="Places", tabKeyNavigation=False
        )
        table.setModel(self.model)
        table.setSelectionMode(QTableView.SelectionMode.NoSelection)
        columns, rows = table.horizontalHeader(), table.verticalHeader()
        columns.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        columns.resizeSection(1, _DETAIL_COLUMN_CHARACTERS * self.fontMetrics().averageCharWidth())
        rows.setDefaultSectionSize(self.fontMetrics().height() + _ROW_PADDING_PIXELS)
        columns.hide()
        rows.hide()
        return table

    def _build_layout(self) -> None:
        filter_row, button_row = QHBoxLayout(), QHBoxLayout()
        filter_row.addWidget(self.kind_filter, 1)
        filter_row.addWidget(self.scope_filter, 1)
        button_row.addWidget(self.reveal_button)
        button_row.addWidget(self.hide_button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(6)
        layout.addWidget(create_label("Places that the players see", "heading"))
        layout.addWidget(self.summary_label)
        layout.addWidget(self.search_box)
        layout.addLayout(filter_row)
        layout.addWidget(self.table, 1)
        layout.addLayout(button_row)

    def _sync_with_document(self) -> None:
        """Keep the rows after a tick, so that the list does not shift under the pointer."""
        if not self.isVisible():
            return
        if self.model.reload_places():
            self._apply_filters()
        else:
            self._update_counts()

    def _sync_with_plan(self) -> None:
        if (
            self.isVisible()
            and self._planning.is_up_to_date
            and (points := self._get_route_points()) != self._route_points
        ):
            self._route_points = points
            if self.scope_filter.value == "route":
                self._apply_filters()

    def _get_route_points(self) -> set[Point]:
        plan = self._planning.plan
        return {place.point for entry in plan.itinerary.entries for place in entry.places} if plan else set()

    def _is_in_scope(self, place: Place, visibility: PlaceVisibility, scope: str) -> bool:
        if scope == "route":
            return visibility == "stop" or place.point in self._route_points
        return scope == "all" or (scope == "shown") == (visibility in _SHOWN)

    def _apply_filters(self) -> None:
        """List the matching places: undiscovered stops first, then those shown, then the rest, each by name."""
        places, visibilities = self.model.world.places, self.model.visibilities
        query, kind, scope = (
            self.search_box.text().strip().casefold(),
            self.kind_filter.value,
            self.scope_filter.value,
        )
        sort_keys = sorted(
            (visibility != "stop", visibility not in _SHOWN, not place.name, place.name.casefold(), index)
            for index, (place, visibility) in enumerate(zip(places, visibilities, strict=True))
            if query in place.label.casefold()
            and kind in (None, place.kind)
            and self._is_in_scope(place, visibility, scope)
        )
        self.model.set_rows([key[-1] for key in sort_keys])
        self._update_counts()

    def _update_counts(self) -> None:
        model = self.model
        shown_count = sum(visibility in _SHOWN for visibility in model.visibilities)
        summary = f"{shown_count:,} of {len(model.visibilities):,} shown."
        if not model.visibilities:
            summary = "This map has no places."
        elif not model.place_indices:
            summary += " None matches the filter."
        self.summary_label.setText(summary)
        for button, verb, discovered in ((self.reveal_button, "Reveal", True), (self.hide_button, "Hide", False)):
            change_count = len(find_discovery_changes(model.world, model.place_indices, discovered=discovered))
            scope = "all" if len(model.place_indices) == len(model.visibilities) else "these"
            button.setText(f"{verb} {scope} ({change_count:,})")
            button.setEnabled(change_count > 0)

    def _set_discovered(self, place_indices: Sequence[int], *, discovered: bool) -> None:
        world = set_discovered(self._document.map, place_indices, discovered=discovered)
        if world is not self._document.map:
            self.table.setFocus()  # a bulk button is about to be disabled, which would pass its focus to Close
            noun = "a place" if len(place_indices) == 1 else "places"
            self._document.edit_map(f"{'Reveal' if discovered else 'Hide'} {noun}", world)
            self.edited.emit()
