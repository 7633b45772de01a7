"""The terrain palette: custom terrains, every biome, and each bare TE."""

import math

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QListWidget, QListWidgetItem, QPushButton, QVBoxLayout, QWidget

from planner.editing.terrains import (
    BUILTIN_TERRAINS,
    define_terrain,
    delete_terrain,
    get_custom_terrains,
    replace_terrain,
)
from planner.model.terrain import Terrain
from planner.ui.document import Document
from planner.ui.editing.swatches import create_terrain_icon, describe_terrain, format_terrain_title
from planner.ui.editing.terrain_dialog import TerrainDialog
from planner.ui.widgets import ElidedLabel, escape_tooltip, set_properties

_COLUMN_COUNT = 3
_SWATCH_PIXELS = 20


class TerrainPalette(QWidget):
    """Selects a `terrain`. If `none_text` is given, such as "Off the map", an entry with that text selects None."""

    selected = Signal(object)  # emitted only on user input

    def __init__(self, document: Document, *, none_text: str = "") -> None:
        super().__init__()
        self.terrain: Terrain | None = Terrain("forest")
        self.list = _SwatchGrid()
        self._document, self._none_text = document, none_text
        self._entries: list[Terrain | None] = []
        self._counts: dict[Terrain | None, int] = {}
        self._description = ElidedLabel("muted")
        new_button = set_properties(
            QPushButton("New…"), objectName="new_terrain", toolTip="Define a terrain of your own"
        )
        self._edit_button = set_properties(
            QPushButton("Edit…"), objectName="edit_terrain", toolTip="Change it wherever it is on the map"
        )
        row = QHBoxLayout()
        for widget in (self._description, new_button, self._edit_button):
            row.addWidget(widget, 1 if widget is self._description else 0)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(row)
        column.addWidget(self.list)
        self.list.currentRowChanged.connect(lambda row: self._on_terrain_selected(self._entries[row]))
        new_button.clicked.connect(lambda: self._open_dialog(None))
        self._edit_button.clicked.connect(lambda: self._open_dialog(self.terrain))
        document.changed.connect(self._refresh)
        self._refresh()

    def set_terrain(self, terrain: Terrain | None) -> None:
        self.terrain = terrain
        self._refresh()

    def show_counts(self, counts: dict[Terrain | None, int]) -> None:
        """Prefix each terrain's name with its entry in `counts`."""
        self._counts = counts
        self._populate_list()

    def get_list_item(self, terrain: Terrain | None) -> QListWidgetItem:
        return self.list.item(self._entries.index(terrain))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._populate_list()

    def _on_terrain_selected(self, terrain: Terrain | None) -> None:
        self.set_terrain(terrain)
        self.selected.emit(terrain)

    def _refresh(self) -> None:
        entries = [*get_custom_terrains(self._document.map), *BUILTIN_TERRAINS, *([None] if self._none_text else [])]
        if self.terrain not in entries:  # an undone terrain, or one from another map, can still be painted
            entries.insert(0, self.terrain)
        if entries != self._entries:
            self._entries = entries
            self._populate_list()
        with QSignalBlocker(self.list):
            self.list.setCurrentItem(self.get_list_item(self.terrain))
        self._update_descriptions()
        self._edit_button.setEnabled(self.terrain is not None)

    def _populate_list(self) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            for terrain in self._entries:
                name = format_terrain_title(terrain) if terrain else self._none_text
                text = f"{count} × {name}" if (count := self._counts.get(terrain)) else name
                self.list.addItem(QListWidgetItem(create_terrain_icon(terrain, self, _SWATCH_PIXELS), text))
            self.list.setCurrentRow(self._entries.index(self.terrain) if self._entries else -1)
        self.list.update_layout()
        self._update_descriptions()

    def _update_descriptions(self) -> None:
        """Update the label and the tooltips, which depend on the rules and the season."""
        self._description.setText(self._describe_entry(self.terrain))
        for row, terrain in enumerate(self._entries):
            self.list.item(row).setToolTip(escape_tooltip(self._describe_entry(terrain)))

    def _describe_entry(self, terrain: Terrain | None) -> str:
        return describe_terrain(terrain, self._document) if terrain else self._none_text

    def _open_dialog(self, old: Terrain | None) -> None:
        dialog = TerrainDialog(self, old or self.terrain or BUILTIN_TERRAINS[0], is_new=old is None)
        dialog.accepted.connect(lambda: self._apply_definition(old, dialog.terrain))
        dialog.open()

    def _apply_definition(self, old: Terrain | None, new: Terrain | None) -> None:
        """Replace `old` with `new`. None for `old` defines a terrain; None for `new` deletes one."""
        world = self._document.map
        if old and new:
            self._document.edit_map("Change a terrain", replace_terrain(world, old, new))
        elif new:
            self._document.edit_map("Define a terrain", define_terrain(world, new))
        elif old:
            world, new = delete_terrain(world, old)
            self._document.edit_map("Delete a terrain", world)
        self._on_terrain_selected(new)


class _SwatchGrid(QListWidget):
    """A list as tall as its entries, so that the enclosing panel scrolls instead."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Terrains")
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setIconSize(QSize(_SWATCH_PIXELS, _SWATCH_PIXELS))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet("QListWidget { font-size: 12px } QListWidget::item { padding: 0 }")

    def update_layout(self) -> None:
        cell_size = QSize((self.viewport().width() - 2) // _COLUMN_COUNT, _SWATCH_PIXELS + 5)
        for row in range(self.count()):
            self.item(row).setSizeHint(cell_size)
        self.setGridSize(cell_size)
        self.setFixedHeight(cell_size.height() * math.ceil(self.count() / _COLUMN_COUNT) + 2 * self.frameWidth() + 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.update_layout()
