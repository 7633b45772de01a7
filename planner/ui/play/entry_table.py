"""An editable table of (text, integer) rows, for a calendar's months or an encounter table's outcomes."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from planner.ui.widgets import set_properties

_TEXT_COLUMN, _NUMBER_COLUMN = 0, 1


class EntryTable(QTableWidget):
    """The last row is always blank, for adding an entry. Rows with no text are omitted from `entries`."""

    edited = Signal()

    def __init__(
        self, headings: tuple[str, str], number_range: range, default_number: int, max_text_length: int
    ) -> None:
        super().__init__(0, 2)
        set_properties(self, accessibleName=headings[_TEXT_COLUMN], tabKeyNavigation=False)
        self._number_range, self._default_number, self._max_text_length = number_range, default_number, max_text_length
        self.setHorizontalHeaderLabels(headings)
        self.horizontalHeader().setSectionResizeMode(_TEXT_COLUMN, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        self.setColumnWidth(_NUMBER_COLUMN, 76)
        self.itemChanged.connect(self._normalize_cell)

    @property
    def entries(self) -> list[tuple[str, int]]:
        rows = (
            (self._get_cell(row, _TEXT_COLUMN), self._get_cell(row, _NUMBER_COLUMN)) for row in range(self.rowCount())
        )
        return [(text.text(), number.data(Qt.ItemDataRole.EditRole)) for text, number in rows if text.text()]

    def set_entries(self, entries: Sequence[tuple[str, int]]) -> None:
        with QSignalBlocker(self):
            self.setRowCount(0)
            for entry in (*entries, ("", self._default_number)):
                self._append_row(*entry)

    def remove_selected(self) -> None:
        selected_rows = {index.row() for index in self.selectedIndexes()} - {self.rowCount() - 1}
        for row in sorted(selected_rows, reverse=True):
            self.removeRow(row)
        self.edited.emit()

    def edit_new_entry(self) -> None:
        blank_cell = self._get_cell(self.rowCount() - 1, _TEXT_COLUMN)
        self.setCurrentItem(blank_cell)
        self.editItem(blank_cell)

    def _get_cell(self, row: int, column: int) -> QTableWidgetItem:
        cell = self.item(row, column)
        assert cell
        return cell

    def _append_row(self, text: str, number: int) -> None:
        row, number_item = self.rowCount(), QTableWidgetItem()
        number_item.setData(Qt.ItemDataRole.EditRole, number)
        self.insertRow(row)
        self.setItem(row, _TEXT_COLUMN, QTableWidgetItem(text))
        self.setItem(row, _NUMBER_COLUMN, number_item)

    def _normalize_cell(self, cell: QTableWidgetItem) -> None:
        """Clamp or trim the edited `cell`, and keep a blank row at the end."""
        with QSignalBlocker(self):
            if cell.column() == _NUMBER_COLUMN:
                number = min(max(cell.data(Qt.ItemDataRole.EditRole), self._number_range[0]), self._number_range[-1])
                cell.setData(Qt.ItemDataRole.EditRole, number)
            else:
                cell.setText(cell.text().strip()[: self._max_text_length])
            if self._get_cell(self.rowCount() - 1, _TEXT_COLUMN).text():
                self._append_row("", self._default_number)
        self.edited.emit()
