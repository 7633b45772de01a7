"""Controls for a map's scale, entered directly or calibrated from a known distance."""

import math

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QGridLayout, QLabel, QLineEdit, QWidget

from planner.io.importers.distances import parse_number
from planner.io.importers.options import MAX_SCALE_MILES, MIN_SCALE_MILES
from planner.model.base import Point
from planner.model.units import Units
from planner.render.camera import Camera
from planner.render.drawing import build_pen
from planner.ui.canvas.map_canvas import MapCanvas
from planner.ui.canvas.tool import Tool, ToolEvent

_COMMON_HEX_SIZES = ("1", "2", "3", "5", "6", "8", "10", "12", "24", "30", "60")
_COMMON_UNIT_SIZES = ("1", "5", "10", "25", "50", "69", "100")  # a degree of the Earth is 69 miles
_PLACE_SNAP_PIXELS = 12


class ScaleChoice(QWidget):
    changed = Signal()

    def __init__(self, canvas: MapCanvas, is_hex_map: bool) -> None:
        super().__init__()
        self.amount = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert, maxVisibleItems=12)
        self.amount.addItems(_COMMON_HEX_SIZES if is_hex_map else _COMMON_UNIT_SIZES)
        self.amount.setCurrentIndex(-1)
        self.amount.setAccessibleName("Scale")
        self.amount.setMinimumWidth(110)
        self.unit = QComboBox()
        self.unit.addItem("miles", Units.MILES.per_mile)
        self.unit.addItem("kilometres", Units.KILOMETRES.per_mile)
        self.distance = QLineEdit(placeholderText="distance")
        self.distance.setMaximumWidth(110)
        self.distance.hide()
        self._hint = QLabel("Not sure? Click two places, and say how far apart they are.", wordWrap=True)
        self._hint.setTextFormat(Qt.TextFormat.PlainText)
        self._hint.setVisible(not is_hex_map)
        self._ruler = _RulerTool(canvas, self)
        if not is_hex_map:
            canvas.set_tool(self._ruler)

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.amount, 0, 0)
        grid.addWidget(self.unit, 0, 1)
        grid.addWidget(QLabel("across a hex" if is_hex_map else "to one unit of the file"), 0, 2)
        grid.addWidget(self._hint, 1, 0, 1, 3)
        grid.addWidget(self.distance, 2, 0)
        grid.setColumnStretch(2, 1)
        self.amount.currentTextChanged.connect(self.changed)
        self.unit.currentIndexChanged.connect(self.changed)
        self.distance.textEdited.connect(self._calibrate)

    @property
    def miles(self) -> float | None:
        miles = (parse_number(self.amount.currentText()) or 0) / float(self.unit.currentData())
        return miles if MIN_SCALE_MILES <= miles <= MAX_SCALE_MILES else None

    def ask_for_distance(self, description: str) -> None:
        self._hint.setText(f"How far is it {description}, as the crow flies?")
        self.distance.clear()
        self.distance.show()
        self.distance.setFocus()

    def _calibrate(self, text: str) -> None:
        if (distance := parse_number(text)) and len(self._ruler.endpoints) == 2:
            self.amount.setEditText(f"{distance / math.dist(*self._ruler.endpoints):.6g}")


class _RulerTool(Tool):
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, canvas: MapCanvas, choice: ScaleChoice) -> None:
        self._canvas, self._choice = canvas, choice
        self.endpoints: list[Point] = []
        self._names: list[str] = []

    def on_click(self, event: ToolEvent) -> None:
        place = self._canvas.map and self._canvas.map.find_place_at(
            event.point, _PLACE_SNAP_PIXELS / self._canvas.view.zoom
        )
        if len(self.endpoints) == 2:
            self.endpoints, self._names = [], []
        if (point := place.point if place else event.point) not in self.endpoints:
            self.endpoints.append(point)
            self._names.append(place.name if place else "")
        if len(self.endpoints) == 2:
            description = f"from {self._names[0]} to {self._names[1]}"
            self._choice.ask_for_distance(description if all(self._names) else "between those points")

    def paint(self, painter: QPainter, view: Camera) -> None:
        theme = self._canvas.map_style.theme
        endpoints = [QPointF(*view.to_screen(endpoint).tolist()) for endpoint in self.endpoints]
        painter.setBrush(theme.halo)
        for stroke in (build_pen(theme.halo, 5), build_pen(theme.accent, 2)):
            painter.setPen(stroke)
            painter.drawPolyline(endpoints)
            for endpoint in endpoints:
                painter.drawEllipse(endpoint, 4, 4)
