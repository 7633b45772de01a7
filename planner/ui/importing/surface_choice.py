"""The question whether coordinates that could be longitude and latitude lie on a plane or on a globe."""

import math

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QRadioButton, QVBoxLayout, QWidget

from planner.io.importers.distances import parse_number
from planner.io.importers.options import EARTH_RADIUS_MILES, MAX_SCALE_MILES, MIN_SCALE_MILES
from planner.model.map import Map
from planner.model.units import Units
from planner.ui.importing.scale_choice import ScaleChoice
from planner.ui.widgets import create_label

_INDENT_PIXELS = 22


class SurfaceChoice(QWidget):
    """Neither answer is chosen at first. Entering a scale or a radius chooses the one that it belongs to."""

    surface_changed = Signal()
    radius_changed = Signal()

    def __init__(self, scale_choice: ScaleChoice, current_map: Map | None) -> None:
        super().__init__()
        self.globe_button = QRadioButton("A globe: the coordinates are longitude and latitude")
        self.flat_button = QRadioButton("Flat: one scale holds everywhere")
        self.radius = QLineEdit(f"{EARTH_RADIUS_MILES:g}")
        self.radius.setAccessibleName("Planet radius")
        self.radius.setMaximumWidth(110)
        self.unit = QComboBox()
        self.unit.setAccessibleName("Unit of the planet radius")
        self.unit.addItem("miles", Units.MILES.per_mile)
        self.unit.addItem("kilometres", Units.KILOMETRES.per_mile)
        if current_map:
            (self.globe_button if current_map.is_globe else self.flat_button).setChecked(True)
            self.radius.setText(f"{current_map.planet_radius or EARTH_RADIUS_MILES:.12g}")

        radius_row, layout = QHBoxLayout(), QVBoxLayout(self)
        radius_row.addWidget(self.radius)
        radius_row.addWidget(self.unit)
        radius_row.addWidget(create_label(f"in radius (Earth: {EARTH_RADIUS_MILES:,.0f} mi)"), 1)
        radius_row.setContentsMargins(_INDENT_PIXELS, 0, 0, 0)
        scale_choice.setContentsMargins(_INDENT_PIXELS, 0, 0, 0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.globe_button)
        layout.addLayout(radius_row)
        layout.addWidget(self.flat_button)
        layout.addWidget(scale_choice)

        self.globe_button.toggled.connect(self.surface_changed)
        self.flat_button.toggled.connect(self.radius_changed)
        self.radius.textEdited.connect(self._on_radius_edited)
        self.unit.currentIndexChanged.connect(self._on_radius_edited)
        scale_choice.changed.connect(lambda: self.flat_button.setChecked(True))

    @property
    def is_answered(self) -> bool:
        return self.globe_button.isChecked() or self.flat_button.isChecked()

    @property
    def miles_per_degree(self) -> float | None:
        """The globe's scale along a meridian, or None if the radius is not valid."""
        miles = math.radians((parse_number(self.radius.text()) or 0) / float(self.unit.currentData()))
        return miles if MIN_SCALE_MILES <= miles <= MAX_SCALE_MILES else None

    def _on_radius_edited(self) -> None:
        self.globe_button.setChecked(True)
        self.radius_changed.emit()
