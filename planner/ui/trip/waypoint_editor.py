"""A popup that edits a waypoint's stay, and the pace and hours of the leg that leads to it."""

from dataclasses import replace

from PySide6.QtWidgets import QHBoxLayout, QPushButton

from planner.editing.waypoints import remove_waypoint, replace_waypoint
from planner.export.locations import name_stop
from planner.model.trip import Waypoint
from planner.render.route_markers import get_stop_letter
from planner.simulation.paces import get_pace_choices
from planner.ui.forms import Form
from planner.ui.icons import get_icon
from planner.ui.widgets import Popup, ValueComboBox
from planner.ui.workspace import Workspace

_MAX_NAME_CHARACTERS = 40
_STAY_FIELDS, _LEG_FIELDS = ("stay_days", "stay_hours"), ("pace", "hours", "drawn")


class WaypointEditor(Popup):
    def __init__(self, workspace: Workspace, index: int) -> None:
        super().__init__(workspace.window)
        self._document = document = workspace.document
        names = [
            name_stop(document.map, document.trip, position, document.campaign.units)[:_MAX_NAME_CHARACTERS]
            for position in range(len(document.trip.waypoints))
        ]
        self.selector = ValueComboBox(
            (f"{get_stop_letter(position, len(names)) or position + 1}:  {name}", position)
            for position, name in enumerate(names)
        )
        self.selector.setAccessibleName("Stop")
        self.selector.set_value(index)
        self.selector.activated.connect(self._load_waypoint)
        remove_button = QPushButton(get_icon("delete-outline"), "Remove")
        remove_button.clicked.connect(self._remove_selected)
        row = QHBoxLayout()
        row.addWidget(self.selector, 1)
        row.addWidget(remove_button)
        self.column_layout.addLayout(row)
        paces = [(name.capitalize(), name) for name in get_pace_choices(document.rules, document.trip)]
        self.form = Form(document.trip.waypoints[index], (*_STAY_FIELDS, *_LEG_FIELDS), choices={"pace": paces})
        self.form.edited.connect(self._on_edited)
        self.column_layout.addWidget(self.form)
        self._load_waypoint()

    def _load_waypoint(self) -> None:
        index, waypoints = self.selector.value, self._document.trip.waypoints
        self.form.set_value(waypoints[index])
        self.form.set_fields_enabled(_LEG_FIELDS, index > 0)
        self.form.set_fields_enabled(_STAY_FIELDS, 0 < index < len(waypoints) - 1)

    def _on_edited(self, waypoint: Waypoint, field: str) -> None:
        index = self.selector.value
        trip = replace_waypoint(
            self._document.trip, index, waypoint if waypoint.drawn else replace(waypoint, shape_points=())
        )
        self._document.edit_trip("Change a stop", trip, gesture=(self, index, field))

    def _remove_selected(self) -> None:
        self._document.edit_trip("Remove a stop", remove_waypoint(self._document.trip, self.selector.value))
        self.close()
