"""The terrain tool's panel, which edits its `BrushSettings`."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QSlider, QWidget

from planner.ui.controls import IconButtonGroup, create_panel_layout, set_value_silently
from planner.ui.editing.palette import TerrainPalette
from planner.ui.editing.terrain_tool import MAX_BRUSH_RADIUS, PaintLayer, TerrainTool
from planner.ui.editing.visibility_choice import NewItemVisibilityChoice
from planner.ui.widgets import NumberSpinBox, ValueComboBox, connect_and_call, create_label, set_properties

_METHODS = (
    ("brush", "Brush", "brush"),
    ("outline", "Outline", "vector-polygon"),
    ("fill", "Fill", "format-color-fill"),
    ("hole", "Cut a hole", "vector-difference-ba"),
    ("eyedropper", "Eyedropper", "eyedropper"),
)
_LAYERS: dict[PaintLayer, tuple[str, str]] = {
    "terrain": ("Terrain", ""),
    "danger": ("Danger", "2 doubles the rate of encounters, 0 makes the land safe, and 1 puts it back to normal."),
    "no-go": ("No-go", "No route enters a no-go area, by land, water or air."),
    "secret": ("GM only", "The players’ map leaves out the terrain of these hexes."),
    "erase": ("Nothing (erase)", "What is erased is off the map: nobody can go there."),
}
_COVERAGES = (("Everything", "everything"), ("Land, not water", "land"), ("Where it starts", "start_terrain"))
_COVERAGE_TOOLTIP = "Limits a stroke to land, or to the terrain that it starts on."


class TerrainPanel(QWidget):
    def __init__(self, tool: TerrainTool) -> None:
        super().__init__()
        self._document, self._settings = document, settings = tool.context.document, tool.settings
        self.methods = IconButtonGroup(_METHODS, 4)
        self.terrains = TerrainPalette(document)
        self.layer = set_properties(ValueComboBox(), objectName="layer", accessibleName="Paint")
        self.coverage = set_properties(ValueComboBox(_COVERAGES), accessibleName="Covers", toolTip=_COVERAGE_TOOLTIP)
        self.flag_choice = set_properties(
            ValueComboBox([("Mark", True), ("Clear", False)]), accessibleName="Mark or clear"
        )
        self.danger = set_properties(NumberSpinBox(0, 100), accessibleName="Danger", singleStep=0.5, prefix="× ")
        self.radius = set_properties(QSlider(Qt.Orientation.Horizontal), maximum=MAX_BRUSH_RADIUS, pageStep=1)
        self.radius.setAccessibleName("Brush size")
        self._diameter_label = create_label(role="muted")
        self._help_label = create_label(role="muted", wrap=True)
        self._coverage_label = create_label("Covers")
        self._diameter_label.setFixedWidth(self._diameter_label.fontMetrics().horizontalAdvance("00 hexes across"))
        layer_row, self._size_row = QHBoxLayout(), QHBoxLayout()
        for widget in (self.layer, self._coverage_label, self.coverage):
            layer_row.addWidget(widget, 0 if widget is self._coverage_label else 1)
        self._size_row.addWidget(self.radius)
        self._size_row.addWidget(self._diameter_label)
        self._layer_row, self._rows = layer_row, QFormLayout()
        for text, row in (
            ("Paint", layer_row),
            ("Size", self._size_row),
            ("Factor", self.danger),
            ("To", self.flag_choice),
        ):
            self._rows.addRow(text, row)
        self.visibility = NewItemVisibilityChoice(tool)
        self._rows.addRow("New areas", self.visibility)
        create_panel_layout(self, self.methods, self._rows, self._help_label, self.terrains)

        self.methods.selected.connect(lambda method: settings.update(method=method))
        self.terrains.selected.connect(lambda terrain: settings.update(terrain=terrain))
        self.layer.activated.connect(lambda: settings.update(layer=self.layer.value))
        self.coverage.activated.connect(lambda: settings.update(coverage=self.coverage.value))
        self.flag_choice.activated.connect(lambda: settings.update(sets_flag=self.flag_choice.value))
        self.danger.valueChanged.connect(lambda danger: settings.update(danger=danger))
        self.radius.valueChanged.connect(lambda radius: settings.update(radius=radius))
        connect_and_call([settings.changed], self._refresh)

    def _refresh(self) -> None:
        settings = self._settings
        is_hex_map = self._document.map.grid is not None
        method = settings.method
        layer = None if method == "hole" else settings.layer
        self.methods.set_visible_options(name for name, _, _ in _METHODS if name != ("hole" if is_hex_map else "brush"))
        self.methods.set_value(method)
        self.layer.set_options((text, name) for name, (text, _) in _LAYERS.items() if is_hex_map or name != "secret")
        for choice, value in (
            (self.layer, layer),
            (self.coverage, settings.coverage),
            (self.flag_choice, settings.sets_flag),
        ):
            choice.set_value(value)
        self.terrains.set_terrain(settings.terrain)
        self.radius.setValue(settings.radius)
        set_value_silently(self.danger, settings.danger)
        self._diameter_label.setText(f"{2 * settings.radius + 1} hexes across" if settings.radius else "1 hex")
        self._help_label.setText(_LAYERS[settings.layer][1])
        self._rows.setRowVisible(self._layer_row, layer is not None)
        self._rows.setRowVisible(self._size_row, is_hex_map)
        self._rows.setRowVisible(self.danger, layer == "danger")
        self._rows.setRowVisible(self.flag_choice, layer in ("no-go", "secret"))
        adds_regions = not is_hex_map and (method == "outline" or (method == "fill" and layer != "terrain"))
        self._rows.setRowVisible(self.visibility, adds_regions and layer != "erase")
        self.radius.setEnabled(method == "brush")
        self.coverage.setEnabled(method in ("brush", "outline"))
        self._help_label.setVisible(layer not in (None, "terrain"))
        self.terrains.setVisible(layer == "terrain")
