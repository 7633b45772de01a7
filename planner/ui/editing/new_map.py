"""The dialog that starts a campaign on a blank map."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from planner.editing.map_properties import create_hex_map, create_polygon_map
from planner.editing.terrains import BUILTIN_TERRAINS
from planner.errors import InvalidInputError
from planner.model.campaign import Campaign
from planner.model.hexgrid import LANE_WIDTH
from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.ui.controls import IconButtonGroup, commit_spin_boxes
from planner.ui.editing.swatches import populate_terrain_choice
from planner.ui.importing.layout_choice import LayoutChoice
from planner.ui.widgets import NumberSpinBox, ValueComboBox, connect_and_call, create_label, set_properties
from planner.ui.workspace import Workspace

_MAP_KINDS = (
    ("hexes", "Hexes, to paint", "hexagon-multiple-outline"),
    ("polygons", "Areas, to draw freely", "vector-polygon"),
)


class NewMapDialog(QDialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("New map")
        self._workspace = workspace
        self._units = workspace.document.campaign.units
        self.name = QLineEdit("New map")
        self.kinds = IconButtonGroup(_MAP_KINDS, 2)
        self.layouts = LayoutChoice()
        self.columns, self.rows = (
            set_properties(NumberSpinBox(1, 10_000, decimals=0), value=count) for count in (30, 22)
        )
        self.hex_size = set_properties(
            NumberSpinBox(0.01, 10_000, unit=self._units), value=round(6 * self._units.per_mile)
        )
        self.map_width, self.map_height = (
            set_properties(NumberSpinBox(0.1, 100_000, unit=self._units), value=side) for side in (200, 150)
        )
        self.terrain = set_properties(ValueComboBox(), maxVisibleItems=20)
        self._extent_label = create_label(role="muted")
        self._error_label = set_properties(create_label(role="problem", wrap=True), visible=False)
        populate_terrain_choice(self.terrain, BUILTIN_TERRAINS, Terrain("plains"))
        self.kinds.set_value("hexes")
        self.layouts.buttons["even-q"].setChecked(True)
        self.name.selectAll()

        self._form = form = QFormLayout()
        self._hex_rows = (
            self.layouts,
            _build_size_row(self.columns, "columns by", self.rows, "rows"),
            self.hex_size,
            self._extent_label,
        )
        self._polygon_row = _build_size_row(self.map_width, "wide by", self.map_height, "high")
        form.addRow("Name", self.name)
        form.addRow("Made of", self.kinds)
        for text, row in zip(("Grid", "Size", "Across a hex", ""), self._hex_rows, strict=True):
            form.addRow(text, row)
        form.addRow("Size", self._polygon_row)
        form.addRow("Starts as", self.terrain)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.create_button = set_properties(
            buttons.addButton("Create", QDialogButtonBox.ButtonRole.AcceptRole), role="primary"
        )
        column = QVBoxLayout(self)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        column.addLayout(form)
        column.addWidget(self._error_label)
        column.addWidget(buttons)
        self.kinds.setMinimumWidth(self.layouts.sizeHint().width())
        buttons.accepted.connect(self._create_campaign)
        buttons.rejected.connect(self.reject)
        number_signals = [number_input.valueChanged for number_input in (self.columns, self.rows, self.hex_size)]
        connect_and_call([self.kinds.selected, self.layouts.changed, *number_signals], self._refresh)

    @property
    def _is_hex_map(self) -> bool:
        return self.kinds.buttons["hexes"].isChecked()

    def _refresh(self) -> None:
        for row in self._hex_rows:
            self._form.setRowVisible(row, self._is_hex_map)
        self._form.setRowVisible(self._polygon_row, not self._is_hex_map)
        is_flat_topped = str(self.layouts.selected_layout).endswith("q")
        column_spacing, row_spacing = (LANE_WIDTH, 1) if is_flat_topped else (1, LANE_WIDTH)
        width = self.columns.value() * column_spacing * self.hex_size.value()
        height = self.rows.value() * row_spacing * self.hex_size.value()
        self._extent_label.setText(f"About {width:,.0f} by {height:,.0f} {self._units}. The map can grow later.")

    def _build_map(self) -> Map:
        name = self.name.text().strip()
        terrain = self.terrain.value
        per_mile = self._units.per_mile
        if not self._is_hex_map:
            width_miles = self.map_width.value() / per_mile
            height_miles = self.map_height.value() / per_mile
            return create_polygon_map(name, width_miles, height_miles, terrain)
        layout = self.layouts.selected_layout or "even-q"
        hex_miles = self.hex_size.value() / per_mile
        return create_hex_map(name, layout, int(self.columns.value()), int(self.rows.value()), hex_miles, terrain)

    def _create_campaign(self) -> None:
        """Start the campaign, keeping the current rules and units but not the parties."""
        previous = self._workspace.document.campaign
        commit_spin_boxes(self)
        try:
            campaign = Campaign(
                self._build_map(), rules=previous.rules, units=previous.units, house_rules=previous.house_rules
            )
        except InvalidInputError as error:
            self._error_label.setText(str(error))
            self._error_label.show()
            return
        if self._workspace.files.open_new_campaign(campaign):
            self.accept()
            self._workspace.tools.select_tool("terrain")


def _build_size_row(first: QWidget, first_suffix: str, second: QWidget, second_suffix: str) -> QWidget:
    container = QWidget()
    row = QHBoxLayout(container)
    row.setContentsMargins(0, 0, 0, 0)
    for widget, text in ((first, first_suffix), (second, second_suffix)):
        widget.setAccessibleName(text.split()[0].capitalize())
        row.addWidget(widget, 1)
        row.addWidget(create_label(text))
    return container
