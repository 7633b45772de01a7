"""A read-only table of word-wrapped text that measures only its visible rows."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QPalette, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QHeaderView, QTableView

from planner.ui.widgets import escape_tooltip, set_properties

type Index = QModelIndex | QPersistentModelIndex
type RowStyle = Literal["plain", "muted", "strong", "accent", "heading"]
Role = Qt.ItemDataRole

_TONE_COLOURS = {"muted": QPalette.ColorRole.PlaceholderText, "accent": QPalette.ColorRole.Link}
_ROOT_INDEX = QModelIndex()
_CHECK_BOX_WIDTH = 24  # pixels


class Row(NamedTuple):
    cells: tuple[str, ...]  # a heading row has one cell, which spans all columns
    style: RowStyle = "plain"
    key: Any = None  # identifies the row's item; preserves the selection across updates
    checked: bool | None = None  # None for a row with no check box
    tooltip: str = ""


class _RowModel(QAbstractTableModel):
    check_toggled = Signal(object, bool)

    def __init__(self, headings: Sequence[str], parent: QTableView) -> None:
        super().__init__(parent)
        self.headings, self.rows = headings, list[Row]()

    def rowCount(self, parent: Index = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT_INDEX) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return self.headings[section] if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() == 0 else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = self.rows[index.row()], index.column()
        if role == Role.DisplayRole:
            return row.cells[column] if column < len(row.cells) else ""
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ForegroundRole and row.style in _TONE_COLOURS:
            return QApplication.palette().color(_TONE_COLOURS[row.style])
        if role == Role.BackgroundRole and row.style == "heading":
            return QApplication.palette().color(QPalette.ColorRole.Window)
        if role == Role.FontRole and row.style in ("strong", "heading"):
            (bold_font := QFont()).setBold(True)
            return bold_font
        if role == Role.CheckStateRole and column == 0 and row.checked is not None:
            return Qt.CheckState.Checked if row.checked else Qt.CheckState.Unchecked
        return escape_tooltip(row.tooltip) if role == Role.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        row = self.rows[index.row()]
        self.check_toggled.emit(row.key, not row.checked)
        return True


class TextTable(QTableView):
    """A single-selection table. The column at `stretch_column` takes the width that the others leave."""

    selection_changed = Signal()

    def __init__(self, accessible_name: str, headings: Sequence[str], stretch_column: int) -> None:
        super().__init__()
        set_properties(self, accessibleName=accessible_name, showGrid=False, tabKeyNavigation=False, minimumHeight=90)
        self._model, self._stretch_column = _RowModel(headings, self), stretch_column
        self._scroll_to_end = False
        self.check_toggled = self._model.check_toggled
        self.setModel(self._model)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setStyleSheet("QTableView { outline: 0 }")
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        set_properties(header, highlightSections=False, sectionsClickable=False, visible=any(headings))
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(stretch_column, QHeaderView.ResizeMode.Stretch)
        header.sectionResized.connect(self._resize_visible_rows)
        self.verticalScrollBar().valueChanged.connect(self._resize_visible_rows)
        self.verticalScrollBar().actionTriggered.connect(lambda: setattr(self, "_scroll_to_end", False))
        self.selectionModel().selectionChanged.connect(self.selection_changed)

    @property
    def rows(self) -> list[Row]:
        return self._model.rows

    @property
    def selected_key(self) -> Any:
        """The key of the selected row, or None."""
        return next((self.rows[index.row()].key for index in self.selectionModel().selectedRows()), None)

    def set_headings(self, headings: Sequence[str]) -> None:
        """Replace the column headings. The column count must not change."""
        self._model.headings = headings
        self._model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(headings) - 1)
        self.horizontalHeader().show()

    def set_rows(self, rows: list[Row], *, scroll_to_end: bool = False) -> None:
        """Replace the rows, preserving the selection and, unless `scroll_to_end` is set, the scroll position."""
        if rows == self.rows:
            return
        key, scroll_position, self._scroll_to_end = self.selected_key, self.verticalScrollBar().value(), scroll_to_end
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()
        self.clearSpans()
        for row_index, row in enumerate(rows):
            if row.style == "heading":
                self.setSpan(row_index, 0, 1, len(self._model.headings))
            elif key is not None and row.key == key:
                self.selectRow(row_index)
        self._resize_columns()
        self.verticalScrollBar().setValue(scroll_position)
        self._resize_visible_rows()
        self.selection_changed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resize_visible_rows()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._resize_visible_rows()

    def _resize_columns(self) -> None:
        (bold_font := self.font()).setBold(True)
        body_rows = [row for row in self.rows if row.style != "heading"]
        for column, heading in enumerate(self._model.headings):
            if column != self._stretch_column:
                longest_lines = sorted({line for row in body_rows for line in row.cells[column].splitlines()}, key=len)[
                    -20:
                ]
                width = max(map(QFontMetrics(bold_font).horizontalAdvance, [heading, *longest_lines]))
                has_check_boxes = column == 0 and any(row.checked is not None for row in body_rows)
                self.setColumnWidth(column, width + 14 + (_CHECK_BOX_WIDTH if has_check_boxes else 0))

    def _resize_visible_rows(self) -> None:
        """Fit the heights of the visible rows to their wrapped text."""
        row_count, visible_count = len(self.rows), self.height() // self.fontMetrics().height() + 1
        first_index = max(0, row_count - visible_count if self._scroll_to_end else self.rowAt(0))
        for row_index in range(first_index, min(row_count, first_index + visible_count)):
            wrapped_height = 0 if self.rows[row_index].style == "heading" else self.sizeHintForRow(row_index) + 7
            self.setRowHeight(row_index, max(wrapped_height, self.verticalHeader().defaultSectionSize()))
        if self._scroll_to_end:
            self.updateGeometries()
            self.scrollToBottom()
