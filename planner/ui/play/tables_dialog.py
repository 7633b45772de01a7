"""A dialog that edits the campaign's encounter tables."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, get_args

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QMenu, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from planner.errors import InvalidInputError
from planner.io.pasted_table import read_pasted_table
from planner.model.encounter_tables import MAX_ROWS, MAX_TEXT, EncounterTable, Outcome, load_default_tables
from planner.model.terrain import BIOMES
from planner.model.trip import TransportType
from planner.ui.controls import create_button, create_row
from planner.ui.forms import Form
from planner.ui.play.edit_dialog import CampaignEditDialog
from planner.ui.play.entry_table import EntryTable
from planner.ui.widgets import resize_within_screen, set_properties
from planner.ui.workspace import Workspace

_PASTE_TOOLTIP = (
    "Copy a table from a book, a web page or a spreadsheet first. Numbers such as 1-3 set each entry's weight."
)


class MultiSelectButton(QPushButton):
    """A drop-down button for selecting any number of options. An empty selection means all of them."""

    edited = Signal(object)

    def __init__(self, name: str, options: Iterable[str]) -> None:
        super().__init__()
        set_properties(self, accessibleName=name, autoDefault=False, styleSheet="text-align: left; padding: 4px 6px")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMenu(menu := QMenu(self))
        menu.addAction("Any", lambda: self.edited.emit(()))
        self.options = {option: menu.addAction(option.capitalize()) for option in options}
        for action in self.options.values():
            action.setCheckable(True)
            action.triggered.connect(self._emit_selection)

    def set_value(self, selected: tuple[str, ...]) -> None:
        self.setText(", ".join(selected).capitalize() or "Any")
        for option, action in self.options.items():
            action.setChecked(option in selected)

    def _emit_selection(self) -> None:
        self.edited.emit(tuple(option for option, action in self.options.items() if action.isChecked()))


class EncounterTablesDialog(CampaignEditDialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Encounter tables")
        self.table_list = set_properties(QListWidget(), accessibleName="Tables", maximumWidth=250)
        self.form = Form(EncounterTable(""), ["name", "land", "light", "roads_only", "share", "alone"])
        self.biomes = MultiSelectButton("Biomes", sorted({*BIOMES, *(biome.family for biome in BIOMES.values())}))
        self.biomes.setToolTip("A broad word, such as forest, covers all its kinds.")
        self.transports = MultiSelectButton("Ways of travel", get_args(TransportType))
        self.outcomes = EntryTable(
            ("What is met (dice such as 2d6 are rolled)", "Weight"), range(1_000_001), 1, MAX_TEXT
        )
        self.paste_button = create_button("Paste a table", self._paste_table, _PASTE_TOOLTIP, "primary")
        self.new_button = create_button("New", lambda: self._add_table(EncounterTable("")))
        self.delete_button = create_button("Delete", self._delete_selected)
        self.reset_button = create_button("Bring back the usual tables", self._restore_defaults)
        self._build_layout()
        self.table_list.currentRowChanged.connect(self._load_selected_table)
        self.form.edited.connect(self._replace_selected)
        self.biomes.edited.connect(lambda biomes: self._update_selected(biomes=biomes))
        self.transports.edited.connect(lambda transports: self._update_selected(transports=transports))
        self.outcomes.edited.connect(self._on_outcomes_edited)
        self._load_tables(0)

    @property
    def _tables(self) -> tuple[EncounterTable, ...]:
        return self._document.campaign.encounter_tables

    def _build_layout(self) -> None:
        list_layout = QVBoxLayout()
        list_layout.addWidget(self.table_list)
        list_layout.addWidget(self.paste_button)
        list_layout.addLayout(create_row(self.new_button, self.delete_button))
        self.form.form_layout.insertRow(1, "Biomes", self.biomes)
        self.form.form_layout.insertRow(2, "Ways of travel", self.transports)
        self._editor_pane = QWidget()
        editor_layout = QVBoxLayout(self._editor_pane)
        editor_layout.setContentsMargins(8, 0, 0, 0)
        editor_layout.addWidget(self.form)
        editor_layout.addWidget(self.outcomes, 1)
        add_button = create_button("Add an entry", self.outcomes.edit_new_entry)
        remove_button = create_button("Remove", self.outcomes.remove_selected)
        editor_layout.addLayout(create_row(add_button, remove_button, None))
        columns = QHBoxLayout()
        columns.addLayout(list_layout)
        columns.addWidget(self._editor_pane, 1)
        self.column_layout.addLayout(columns, 1)
        self._add_footer(self.reset_button)
        resize_within_screen(self, 960, 700)

    def _load_tables(self, row: int) -> None:
        with QSignalBlocker(self.table_list):
            self.table_list.clear()
            self.table_list.addItems([_get_display_name(table) for table in self._tables])
            self.table_list.setCurrentRow(min(row, len(self._tables) - 1))
        self._load_selected_table()

    def _load_selected_table(self) -> None:
        table = self._tables[self.table_list.currentRow()] if self._tables else EncounterTable("")
        self._editor_pane.setEnabled(bool(self._tables))
        self.delete_button.setEnabled(bool(self._tables))
        self.outcomes.set_entries([(outcome.text, outcome.weight) for outcome in table.outcomes])
        self._sync_conditions(table)

    def _sync_conditions(self, table: EncounterTable) -> None:
        self.form.set_value(table)
        self.biomes.set_value(table.biomes)
        self.transports.set_value(table.transports)
        self.reset_button.setEnabled(bool(self._get_missing_defaults()))

    def _set_tables(self, tables: Iterable[EncounterTable]) -> None:
        self._commit(replace(self._document.campaign, custom_tables=tuple(tables)))

    def _replace_selected(self, table: EncounterTable) -> None:
        row = self.table_list.currentRow()
        self._set_tables(table if index == row else old for index, old in enumerate(self._tables))
        self.table_list.item(row).setText(_get_display_name(table))
        self._sync_conditions(table)

    def _update_selected(self, **changes: Any) -> None:
        self._replace_selected(replace(self._tables[self.table_list.currentRow()], **changes))

    def _on_outcomes_edited(self) -> None:
        if len(entries := self.outcomes.entries) > MAX_ROWS:
            self._show_error(f"A table has at most {MAX_ROWS:,} entries. Remove some.")
        else:
            self._update_selected(outcomes=tuple(Outcome(*entry) for entry in entries))

    def _add_table(self, table: EncounterTable) -> None:
        self._set_tables((replace(table, name=table.name or "My table"), *self._tables))
        self._load_tables(0)

    def _paste_table(self) -> None:
        try:
            self._add_table(read_pasted_table(QGuiApplication.clipboard().text()))
        except InvalidInputError as error:
            self._show_error(str(error))

    def _delete_selected(self) -> None:
        row = self.table_list.currentRow()
        self._set_tables(self._tables[:row] + self._tables[row + 1 :])
        self._load_tables(row)

    def _get_missing_defaults(self) -> list[EncounterTable]:
        """Return the default tables whose names are not in the campaign. An edited table does not count."""
        names = {table.name for table in self._tables}
        return [table for table in load_default_tables() if table.name not in names]

    def _restore_defaults(self) -> None:
        self._set_tables((*self._tables, *self._get_missing_defaults()))
        self._load_tables(max(0, self.table_list.currentRow()))


def _get_display_name(table: EncounterTable) -> str:
    return table.name or "(no name)"
