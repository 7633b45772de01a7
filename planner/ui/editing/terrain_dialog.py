"""The dialog that defines a custom terrain: its name, travel properties, colour and symbol."""

from dataclasses import replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QDialog, QDialogButtonBox, QPushButton, QVBoxLayout, QWidget

from planner.editing.terrains import BUILTIN_TERRAINS
from planner.model.terrain import BIOMES, Terrain
from planner.render.theme import get_terrain_colour, get_terrain_symbol
from planner.ui.editing.swatches import create_terrain_icon
from planner.ui.forms import Form
from planner.ui.widgets import ValueComboBox, set_properties

TE_OPTIONS = [(f"TE{te}", te) for te in range(5, -1, -1)]
_SWATCH_PIXELS = 26


class TerrainDialog(QDialog):
    """After acceptance, `terrain` is the result, or None if the GM deleted the terrain."""

    def __init__(self, parent: QWidget, terrain: Terrain, *, is_new: bool) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("New terrain" if is_new else "Edit terrain")
        self.setMinimumWidth(380)
        self.terrain: Terrain | None = terrain
        biomes = [(name.capitalize(), name) for name in sorted(BIOMES)]
        self._form = Form(
            terrain, ("name", "biome", "te", "ground", "blocked"), choices={"biome": biomes, "te": TE_OPTIONS}
        )
        self._colour_button = set_properties(QPushButton("Choose…"), objectName="colour", autoDefault=False)
        symbols = sorted({get_terrain_symbol(builtin) for builtin in BUILTIN_TERRAINS})
        self._symbol_choice = ValueComboBox(
            [("From the biome", None), *((name.replace("_", " ").capitalize(), name) for name in symbols)]
        )
        self._symbol_choice.setObjectName("symbol")
        self._symbols = [None, *symbols]
        for text, widget in (("Colour", self._colour_button), ("Symbol", self._symbol_choice)):
            widget.setIconSize(QSize(_SWATCH_PIXELS, _SWATCH_PIXELS))
            self._form.form_layout.insertRow(self._form.form_layout.rowCount() - 1, text, widget)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        if not is_new and terrain not in BUILTIN_TERRAINS:
            delete_button = buttons.addButton("Delete", QDialogButtonBox.ButtonRole.ResetRole)
            delete_button.setObjectName("delete")
            delete_button.setToolTip("Wherever it is painted, its plain biome or TE replaces it")
            delete_button.clicked.connect(self._delete_terrain)
        column = QVBoxLayout(self)
        column.addWidget(self._form)
        column.addWidget(buttons)
        self._form.edited.connect(self._show_terrain)
        self._colour_button.clicked.connect(self._open_colour_dialog)
        self._symbol_choice.activated.connect(
            lambda: self._show_terrain(replace(self._form.value, symbol=self._symbol_choice.value))
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._show_terrain(replace(terrain, name="New terrain") if is_new else terrain)

    def _show_terrain(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self._form.set_value(terrain)
        self._colour_button.setIcon(create_terrain_icon(terrain, self, _SWATCH_PIXELS))
        self._symbol_choice.set_value(terrain.symbol)
        for row, symbol in enumerate(self._symbols):
            icon = create_terrain_icon(replace(terrain, symbol=symbol), self, _SWATCH_PIXELS)
            self._symbol_choice.setItemIcon(row, icon)

    def _open_colour_dialog(self) -> None:
        dialog = QColorDialog(get_terrain_colour(self._form.value), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(self._set_colour)
        dialog.open()

    def _set_colour(self, colour: QColor) -> None:
        self._show_terrain(replace(self._form.value, colour=colour.name()))

    def _delete_terrain(self) -> None:
        self.terrain = None
        self.accept()
