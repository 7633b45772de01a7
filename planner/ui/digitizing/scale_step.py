"""Step 2: calibrating the scale, from the size of a hex or from two points a known distance apart."""

import math

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFormLayout

from planner.digitizing import georeferencing
from planner.model.base import Point
from planner.model.units import Units
from planner.render.camera import Camera
from planner.render.drawing import build_path
from planner.ui.canvas.tool import ToolEvent
from planner.ui.digitizing import overlays
from planner.ui.digitizing.controller import DigitizingController
from planner.ui.digitizing.step import Step
from planner.ui.widgets import NumberSpinBox, create_label, set_properties


class ScaleStep(Step):
    name = "Scale"
    next_text = "Draw the route"

    def __init__(self, controller: DigitizingController) -> None:
        super().__init__(controller)
        self._endpoints: list[Point] = []  # in pixels of the picture
        self._pointer: Point | None = None
        self._hex_size_input = set_properties(NumberSpinBox(0.01, 10_000), objectName="hex_size")
        self._hex_size_input.setToolTip("From the middle of one hex to the middle of the next")
        self._hex_size_input.valueChanged.connect(self._set_hex_size)
        self._distance_input = set_properties(NumberSpinBox(0, 1_000_000), objectName="apart")
        self._distance_input.valueChanged.connect(self._set_distance)
        self._distance_input.lineEdit().textEdited.connect(lambda: controller.changed.emit())
        for number_input in (self._hex_size_input, self._distance_input):
            number_input.returnPressed.connect(self._on_return_pressed)
        self._instructions = create_label(wrap=True)
        self._size_label = create_label(role="muted", wrap=True)
        self._rows = QFormLayout()
        self._rows.addRow("One hex is", self._hex_size_input)
        self._rows.addRow(self._instructions)
        self._rows.addRow("They are", self._distance_input)
        self._rows.addRow(self._size_label)
        self.column.addLayout(self._rows)

    @property
    def title(self) -> str:
        return "How large is it?"

    @property
    def hint(self) -> str:
        if not self._endpoints and self.controller.picture.printed_hexes:
            return "Type the size of a hex, or click two points whose distance you know."
        return (
            "Click one end of the picture’s own scale bar, or a place whose distance from another you know.",
            "Click the other end.",
            "Type how far apart they are, and press Enter.",
        )[len(self._endpoints)]

    @property
    def is_complete(self) -> bool:
        return self._is_scale_known or (
            self._is_typing and self._distance_input.hasAcceptableInput() and self._distance_input.cleanText() != "0"
        )

    def finish(self) -> None:
        self._distance_input.interpretText()
        self._hex_size_input.interpretText()

    def reset(self) -> None:
        self._endpoints = []

    def refresh(self) -> None:
        world = self.controller.world
        picture = self.controller.picture
        units = self._units
        self._rows.setRowVisible(self._hex_size_input, bool(world.grid))
        self._rows.setRowVisible(self._distance_input, len(self._endpoints) == 2)
        verb = "Or click" if picture.printed_hexes else "Click"
        self._instructions.setText(
            f"{verb} two points whose distance you know, such as the ends of the picture’s scale bar."
        )
        self._size_label.setText(self.controller.describe_size() if self._is_scale_known else "")
        is_measured = len(self._endpoints) == 2 and self._is_scale_known
        distance = math.dist(*picture.transform.to_map(self._endpoints)) if is_measured else 0
        for number_input, suffix, size in (
            (self._hex_size_input, units, 1),
            (self._distance_input, f"{units} apart", distance),
        ):
            if not (number_input is self._distance_input and self._is_typing):
                with QSignalBlocker(number_input):
                    number_input.setSuffix(f" {suffix}")
                    number_input.setValue(size * world.geometry.get_miles_per_unit() * units.per_mile)

    def on_hover(self, event: ToolEvent) -> None:
        self._pointer = self.controller.to_pixel(event.point)

    def on_click(self, event: ToolEvent) -> None:
        pixel = self.controller.to_pixel(event.point)
        is_second_point = len(self._endpoints) == 1 and self._endpoints[0] != pixel
        self._endpoints = [self._endpoints[0], pixel] if is_second_point else [pixel]
        self.controller.changed.emit()
        if len(self._endpoints) == 2:
            self._distance_input.setFocus()
            self._distance_input.selectAll()

    def cancel(self) -> None:
        self._endpoints = []
        self.controller.changed.emit()

    def paint(self, painter: QPainter, view: Camera) -> None:
        if self._endpoints:
            pixels = [*self._endpoints, self._pointer or self._endpoints[0]]
            positions = view.to_screen(self.controller.picture.transform.to_map(pixels))
            overlays.paint_path(painter, build_path(positions[:2]))
            overlays.paint_crosses(painter, positions[: len(self._endpoints)])

    @property
    def _units(self) -> Units:
        return self.controller.document.campaign.units

    @property
    def _is_scale_known(self) -> bool:
        """Whether the scale is calibrated, or has the default that printed hexes imply."""
        return self.controller.picture.measured or self.controller.picture.printed_hexes

    @property
    def _is_typing(self) -> bool:
        return len(self._endpoints) == 2 and self._distance_input.lineEdit().isModified()

    def _on_return_pressed(self) -> None:
        """Continue, unless new hexes need both a size and a distance."""
        if self.controller.picture.printed_hexes or not self.controller.world.grid:
            self.controller.next_requested.emit()

    def _set_hex_size(self, size: float) -> None:
        self.controller.apply_georeference(
            "Set the scale", lambda world: georeferencing.set_hex_miles(world, size / self._units.per_mile)
        )

    def _set_distance(self, distance: float) -> None:
        self._distance_input.lineEdit().setModified(False)
        if len(self._endpoints) == 2:
            start, end = self._endpoints
            miles = distance / self._units.per_mile
            self.controller.apply_georeference(
                "Set the scale", lambda world: georeferencing.calibrate_scale(world, start, end, miles)
            )
