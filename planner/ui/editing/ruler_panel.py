"""The ruler's readout: total and leg lengths, and the party's travel time."""

from dataclasses import replace
from itertools import pairwise

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from planner.model.clock import format_duration, format_elapsed
from planner.model.units import Units
from planner.simulation.itinerary import Itinerary
from planner.ui.controls import create_panel_layout
from planner.ui.editing.ruler_tool import RulerTool
from planner.ui.toolbox import ROUTE_TOOL
from planner.ui.widgets import ValueComboBox, connect_and_call, create_label, set_properties

_HEX_UNIT = "hexes"


class RulerPanel(QWidget):
    def __init__(self, ruler: RulerTool) -> None:
        super().__init__()
        self._ruler, self._document = ruler, ruler.context.document
        self.unit = set_properties(ValueComboBox(), accessibleName="Measure in")
        self.total = create_label(role="title")
        self.time = create_label(wrap=True)
        self.details = create_label(role="muted", wrap=True)
        self.legs = create_label(role="muted", wrap=True)
        self.add_trip_button = set_properties(
            QPushButton("Make it a trip"), toolTip="Add a trip that goes this way, with its itinerary"
        )
        total_row, button_row = QHBoxLayout(), QHBoxLayout()
        total_row.addWidget(self.total, 1)
        total_row.addWidget(self.unit)
        button_row.addWidget(self.add_trip_button)
        button_row.addStretch()
        create_panel_layout(
            self, create_label("Ruler", "heading"), total_row, self.details, self.time, button_row, self.legs
        )
        self.unit.activated.connect(self._change_unit)
        self.add_trip_button.clicked.connect(self._add_trip)
        connect_and_call([ruler.time_query.changed, self._document.changed], self._refresh)

    def _refresh(self) -> None:
        ruler = self._ruler
        world = self._document.map
        units = self._document.campaign.units
        path, result = ruler.time_query.path, ruler.time_query.result
        self.unit.set_options(
            [*((option.label, option) for option in Units), *([("Hexes", _HEX_UNIT)] if world.grid else [])]
        )
        self.unit.set_value(_HEX_UNIT if ruler.measures_in_hexes else units)
        self.total.setText(ruler.format_length(path or ((0, 0),)))
        details = []
        if world.grid and len(path) > 1:
            hex_miles = world.geometry.measure_length(world.grid.trace_centres(path))
            details.append(f"{units.format_distance(hex_miles)} from hex to hex")
        if len(path) > 2 or (ruler.measures_in_hexes and len(path) > 1):
            details.append(f"{units.format_distance(world.measure_miles(path[0], path[-1]))} as the crow flies")
        self.details.setText("; ".join(details) if len(path) > 1 else "Click the map to measure.")
        self.details.setVisible(bool(self.details.text()))
        self.time.setText(_format_travel_time(result) if isinstance(result, Itinerary) else str(result or ""))
        self.add_trip_button.setVisible(isinstance(result, Itinerary) and not ruler.strokes)
        legs = [
            f"{world.get_location_name(start)} → {world.get_location_name(end)}:  {ruler.format_length((start, end))}"
            for start, end in pairwise(path)
        ]
        self.legs.setText("\n".join(legs))

    def _change_unit(self) -> None:
        """Apply the selected unit. A unit other than hexes also becomes the campaign's unit."""
        unit = self.unit.value
        self._ruler.prefers_hexes = unit == _HEX_UNIT
        if unit != _HEX_UNIT:
            self._document.edit("Change units", replace(self._document.campaign, units=unit))
        self._refresh()
        self._ruler.context.workspace.canvas.update()

    def _add_trip(self) -> None:
        self._document.add_trip("Add a trip", self._ruler.time_query.trip)
        self._ruler.context.workspace.tools.select_tool(ROUTE_TOOL)


def _format_travel_time(itinerary: Itinerary) -> str:
    elapsed_text = f", or {format_elapsed(itinerary.elapsed)} with camps" if itinerary.nights else ""
    return f"{itinerary.travel_model.party.name}: {format_duration(itinerary.travel_hours)} of travel{elapsed_text}."
