"""The status bar: the terrain under the pointer, the party's speed on it, and a busy indicator."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from planner.errors import PlannerError
from planner.export.locations import has_references
from planner.model.base import Point
from planner.model.campaign import Campaign
from planner.model.trip import Trip
from planner.model.units import format_number
from planner.rules.encounters import get_patrol_ranges
from planner.rules.loader import get_rules
from planner.simulation.paces import get_steady_pace, get_trip_model
from planner.ui.widgets import ElidedLabel, set_properties
from planner.ui.workspace import Workspace

_UPDATE_INTERVAL_MS = 60  # throttles updates while the pointer moves
_IDLE_TEXT = "Point at the map to read its terrain here."
_BUSY_DELAY_MS = 300  # shorter jobs show no indicator


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace = workspace
        self.location_label = ElidedLabel("muted")
        self.location_label.setContentsMargins(10, 0, 0, 0)
        self.addWidget(self.location_label, 1)
        self._busy_indicator = set_properties(
            QProgressBar(), minimum=0, maximum=0, visible=False, maximumWidth=110, maximumHeight=10
        )
        self.addPermanentWidget(self._busy_indicator)
        self._busy_timer = QTimer(self, singleShot=True, interval=_BUSY_DELAY_MS)
        self._busy_timer.timeout.connect(self._busy_indicator.show)
        workspace.plan_controller.runner.busy_changed.connect(self._on_busy_changed)
        self._hovered_point: Point | None = None
        self._update_timer = QTimer(self, singleShot=True, interval=_UPDATE_INTERVAL_MS)
        self._update_timer.timeout.connect(self._update_text)
        workspace.canvas.hovered.connect(self._on_hovered)
        workspace.document.changed.connect(self._update_timer.start)

    def _on_busy_changed(self, is_busy: bool) -> None:
        self._busy_indicator.hide()
        if is_busy:
            self._busy_timer.start()
        else:
            self._busy_timer.stop()

    def _on_hovered(self, point: Point | None) -> None:
        self._hovered_point = point
        if not self._update_timer.isActive():
            self._update_timer.start()

    def _update_text(self) -> None:
        document, point = self._workspace.document, self._hovered_point
        fields = _describe_point(document.campaign, document.trip, point) if point else []
        self.location_label.setText("  ·  ".join(fields) or _IDLE_TEXT)


def _describe_point(campaign: Campaign, trip: Trip, point: Point) -> list[str]:
    """Return the status bar's text fields for `point`, or an empty list if it is off the map."""
    world = campaign.map
    surface = world.get_surface(point, get_patrol_ranges(get_rules(campaign)))
    if surface is None:
        return []
    fields = [surface.terrain.label]
    if has_references(world):
        location = world.describe_location(point, campaign.units)
        fields.insert(0, f"Hex {location}" if world.grid else location)
    if world.grid and (place := world.find_place_at(point)):
        fields.insert(1, place.name or place.kind)
    try:
        travel_model = get_trip_model(campaign, trip)
        rate = travel_model.get_rate(
            travel_model.modes[0], get_steady_pace(travel_model, trip.pace), travel_model.rested_levels, surface
        )
    except PlannerError:  # the side panel reports the error
        return fields
    if not (surface.terrain.is_water or surface.terrain.blocked):
        te = travel_model.rules.get_te(surface.terrain, travel_model.conditions.season)
        fields += [
            f"TE{te} (terrain ease {te} of 5)",
            "patrolled" if surface.civilized else "Boonies (no patrols)",
        ]
    if surface.danger != 1:
        fields.append(f"encounters × {format_number(surface.danger)}")
    speed = f"{travel_model.party.name}, off road: {campaign.units.format_speed(rate.mph)}"
    return [*fields, speed if rate.mph else rate.explanation]
