"""The trip selector, and the actions that manage the campaign's trips."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QInputDialog, QMenu, QToolButton, QWidget

from planner.editing.trips import create_similar_trip, delete_trip
from planner.export.locations import name_trip
from planner.model.campaign import Campaign
from planner.model.trip import Trip, Waypoint
from planner.play.now import continue_from_now
from planner.ui.actions import Action
from planner.ui.document import Document
from planner.ui.icons import get_icon
from planner.ui.toolbox import ROUTE_TOOL, ToolSpec
from planner.ui.trip.avoid_tool import AvoidTool
from planner.ui.trip.stop_list import reveal_stops
from planner.ui.trip.waypoint_editor import WaypointEditor
from planner.ui.widgets import ValueComboBox, create_label, create_tool_button, set_properties
from planner.ui.workspace import Workspace

_MENU_LABEL = "Rename, duplicate or delete this trip"
_AVOID_HINT = "Drag a loop round the area that this trip must stay out of, or click one spot."


def install(workspace: Workspace) -> None:
    document = workspace.document

    def has_waypoints() -> bool:
        return bool(document.trip.waypoints)

    def create_trip() -> None:
        if has_waypoints():
            document.add_trip("New trip", continue_from_now(document.campaign, create_similar_trip(document.trip)))
        workspace.tools.select_tool(ROUTE_TOOL)

    def reverse_trip() -> None:
        if document.trip.play:  # reversing in place would discard the play log
            document.add_trip("Reverse the trip", _create_return_trip(document.campaign, document.trip))
        else:
            document.edit_trip("Reverse the trip", document.trip.reverse())

    def duplicate_trip() -> None:
        document.add_trip(
            "Duplicate the trip", replace(document.trip.reset_play(), name=f"{_get_title(document)} (copy)")
        )

    def edit_waypoints() -> None:
        WaypointEditor(workspace, min(1, len(document.trip.waypoints) - 1)).show_at(QCursor.pos())

    workspace.tools.add(
        ToolSpec(
            "avoid_area", "Draw an area to &avoid", "cancel", AvoidTool(workspace), _AVOID_HINT, menu_group=("Trip", 0)
        )
    )
    workspace.actions.add(
        [
            Action("new_trip", ("Trip", 1), "&New trip", create_trip, "Ctrl+T", "plus"),
            Action("stops", ("Trip", 1), "&Stops and stays…", edit_waypoints, "", "map-marker-multiple", has_waypoints),
            Action("reverse_trip", ("Trip", 1), "Re&verse", reverse_trip, "Ctrl+R", "swap-horizontal", has_waypoints),
            Action("rename_trip", ("Trip", 1), "&Rename…", partial(_rename_current_trip, workspace), "F2", "rename"),
            Action(
                "duplicate_trip", ("Trip", 1), "D&uplicate", duplicate_trip, "Ctrl+D", "content-copy", has_waypoints
            ),
            Action(
                "delete_trip", ("Trip", 1), "&Delete", partial(_delete_current_trip, document), "", "delete-outline"
            ),
        ]
    )


class TripSelector(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.combo_box = ValueComboBox()
        self.combo_box.setAccessibleName("Trip")
        self.combo_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.combo_box.activated.connect(self._on_activated)
        menu = QMenu(self)
        menu.addActions([workspace.actions[name] for name in ("stops", "rename_trip", "duplicate_trip", "delete_trip")])
        menu_button = set_properties(
            QToolButton(),
            text="Manage",
            icon=get_icon("pencil-outline"),
            toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon,
            autoRaise=True,
            toolTip=_MENU_LABEL,
            accessibleName=_MENU_LABEL,
        )
        menu_button.clicked.connect(lambda: menu.popup(menu_button.mapToGlobal(menu_button.rect().bottomLeft())))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 8, 8, 0)
        layout.setSpacing(2)
        layout.addWidget(create_label("Trip", "muted"))
        layout.addSpacing(6)
        layout.addWidget(self.combo_box, 1)
        new_button = create_tool_button(workspace.actions["new_trip"])
        new_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        layout.addWidget(new_button)
        layout.addWidget(menu_button)
        workspace.plan_controller.changed.connect(self._sync_trips)

    def _sync_trips(self) -> None:
        document = self._workspace.document
        trips = [*document.campaign.trips]
        trips[document.trip_index] = self._workspace.plan_controller.trip
        self.combo_box.set_options(
            (name_trip(document.map, trip, document.campaign.units), index) for index, trip in enumerate(trips)
        )
        self.combo_box.set_value(document.trip_index)

    def _on_activated(self) -> None:
        self._workspace.document.select_trip(self.combo_box.value)
        reveal_stops(self._workspace)


def _create_return_trip(campaign: Campaign, trip: Trip) -> Trip:
    """Return a trip from the party's current position and time to the origin of `trip`, which is in play."""
    new_trip = continue_from_now(campaign, replace(create_similar_trip(trip), avoid=trip.avoid))
    [position], reversed_stops = new_trip.waypoints, trip.reverse().waypoints
    if campaign.map.snap(reversed_stops[0].point) == position.point:
        return replace(new_trip, waypoints=(position, *reversed_stops[1:]))
    return replace(new_trip, waypoints=(position, Waypoint(reversed_stops[-1].point)))


def _get_title(document: Document) -> str:
    return name_trip(document.map, document.trip, document.campaign.units)


def _rename_current_trip(workspace: Workspace) -> None:
    document = workspace.document
    name, accepted = QInputDialog.getText(workspace.window, "Rename the trip", "Name", text=_get_title(document))
    if accepted:
        document.edit_trip("Rename the trip", replace(document.trip, name=name.strip()))


def _delete_current_trip(document: Document) -> None:
    campaign = delete_trip(document.campaign, document.trip_index)
    document.edit("Delete the trip", campaign, trip_index=min(document.trip_index, len(campaign.trips) - 1))
