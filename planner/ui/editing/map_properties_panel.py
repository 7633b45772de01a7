"""The panel for the map's name and scale and, on a hex map, its size and numbering."""

import math
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QFormLayout, QHBoxLayout, QLineEdit, QToolButton, QWidget

from planner.editing.map_properties import renumber_hexes, set_scale
from planner.errors import InvalidInputError
from planner.ui.controls import create_panel_layout, set_value_silently
from planner.ui.editing.map_properties_tool import EDGES, MapPropertiesTool
from planner.ui.icons import get_icon
from planner.ui.widgets import NumberSpinBox, connect_and_call, create_label, set_properties


class MapPropertiesPanel(QWidget):
    def __init__(self, tool: MapPropertiesTool) -> None:
        super().__init__()
        self._tool, self._document = tool, tool.context.document
        self.name = set_properties(QLineEdit(), accessibleName="Name")
        self.scale_input = set_properties(NumberSpinBox(0.001, 1e7, decimals=3), accessibleName="Scale")
        self.label_input = set_properties(QLineEdit(), accessibleName="This hex’s number")
        self.row_first = QCheckBox("The row comes first")
        self._scale_label = create_label()
        self._extent_label = create_label(role="muted")
        self._size_label = create_label(role="heading")
        self._neighbours_label = create_label(role="muted", wrap=True)
        self._error_label = create_label(role="problem", wrap=True)
        rows = QFormLayout()
        rows.addRow("Name", self.name)
        rows.addRow(self._scale_label, self.scale_input)
        rows.addRow("", self._extent_label)
        self._hex_section = self._build_hex_section()
        create_panel_layout(self, create_label("The map", "heading"), rows, self._hex_section)
        self.name.textEdited.connect(self._rename_map)
        self.scale_input.valueChanged.connect(self._set_scale)
        self.label_input.editingFinished.connect(self._on_label_edited)
        self.row_first.clicked.connect(self._renumber_hexes)
        tool.context.rename_requested.connect(self._focus_label_input)
        connect_and_call([self._document.changed, tool.context.selection_changed], self._refresh)

    def _build_hex_section(self) -> QWidget:
        section = QWidget()
        rows = QFormLayout(section)
        rows.setContentsMargins(0, 8, 0, 0)
        rows.addRow(self._size_label)
        for edge in (*EDGES[::2], *EDGES[1::2]):
            buttons = QHBoxLayout()
            for lane_count, sign, verb in ((-1, "minus", "Remove"), (1, "plus", "Add")):
                tooltip = f"{verb} a {'column' if edge in EDGES[::2] else 'row'} at the {edge}"
                button = set_properties(
                    QToolButton(), icon=get_icon(sign), objectName=f"{sign}_{edge}", toolTip=tooltip
                )
                button.setAccessibleName(tooltip)
                button.clicked.connect(lambda _=False, edge=edge, count=lane_count: self._tool.resize_edge(edge, count))
                buttons.addWidget(button)
            buttons.addStretch()
            rows.addRow(edge.capitalize(), buttons)
        rows.addRow(set_properties(create_label("Hex numbers", "heading"), minimumHeight=32))
        rows.addRow("Marked hex", self.label_input)
        rows.addRow("", self.row_first)
        rows.addRow(self._error_label)
        rows.addRow(self._neighbours_label)
        return section

    def _refresh(self) -> None:
        world = self._document.map
        units = self._document.campaign.units
        min_x, min_y, max_x, max_y = world.terrain_layer.bounds
        if self.name.text() != world.name:
            self.name.setText(world.name)
        self._scale_label.setText("Across a hex" if world.grid else "Planet radius" if world.is_globe else "Width")
        self.scale_input.setSuffix(f" {units}")
        geometry, middle_y = world.geometry, (min_y + max_y) / 2
        width_miles = geometry.measure_length([(x, middle_y) for x in (min_x, (min_x + max_x) / 2, max_x)])
        height_miles = geometry.measure_miles((min_x, min_y), (min_x, max_y))
        set_value_silently(self.scale_input, geometry.get_miles_per_unit() * self._reference_length * units.per_mile)
        self._extent_label.setText(" by ".join(map(units.format_distance, (width_miles, height_miles))))
        self._hex_section.setVisible(world.grid is not None)
        self._error_label.hide()
        if grid := world.grid:
            cell = self._tool.cell if self._tool.cell < grid.size else 0
            column, row = grid.get_hex(cell)
            right_label, lower_label = (
                grid.numbering.format_label(coordinates, grid.digits)
                for coordinates in ((column + 1, row), (column, row + 1))
            )
            self._size_label.setText(f"{grid.columns:,} columns, {grid.rows:,} rows")
            self.label_input.setText(grid.format_label(cell))
            self.row_first.setChecked(grid.numbering.row_first)
            self._neighbours_label.setText(
                f"To its right is {right_label}, and below it {lower_label}. Click any hex and type its number as "
                "your book has it, such as 0000, 01.01 or A02: all the others follow. "
                "Numbers stay as they are when the map grows."
            )

    @property
    def _reference_length(self) -> float:
        """The length in map units that the scale input refers to: one hex, the planet's radius or the map's width."""
        world = self._document.map
        if world.is_globe:
            return math.degrees(1)  # the radius equals an arc of one radian
        return 1 if world.grid else world.terrain_layer.bounds[2] - world.terrain_layer.bounds[0]

    def _rename_map(self, name: str) -> None:
        self._document.edit_map("Rename the map", replace(self._document.map, name=name), gesture=self.name)

    def _set_scale(self, distance: float) -> None:
        miles = distance / self._document.campaign.units.per_mile / self._reference_length
        with self._tool.context.workspace.banner.report_errors():
            self._document.edit_map("Change the scale", set_scale(self._document.map, miles), gesture=self.scale_input)
        self._refresh()

    def _on_label_edited(self) -> None:
        if self.label_input.isModified():
            self._renumber_hexes()

    def _renumber_hexes(self) -> None:
        if not self._document.map.grid:
            return
        try:
            world = renumber_hexes(
                self._document.map, self._tool.cell, self.label_input.text(), row_first=self.row_first.isChecked()
            )
        except InvalidInputError as error:
            self._error_label.setText(str(error))
            self._error_label.show()
        else:
            self._document.edit_map("Number the hexes", world)
            self._refresh()

    def _focus_label_input(self) -> None:
        if self.isVisible():
            self.label_input.setFocus()
            self.label_input.selectAll()
