"""The side panel of the fog-of-war tool: the brush settings and the list of places."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QRadioButton, QSlider, QTabWidget, QVBoxLayout, QWidget
from shapely.geometry.base import BaseGeometry

from planner.errors import PlannerError
from planner.export.players import compute_area_along_trip
from planner.model.fog_of_war import FogOfWar
from planner.ui.exporting.fog_tool import FogTool
from planner.ui.exporting.place_list import PlaceList
from planner.ui.forms import Form
from planner.ui.icons import get_icon
from planner.ui.planning import PlanningQuery
from planner.ui.widgets import connect_and_call, create_label, set_properties
from planner.ui.workspace import Workspace


class FogPanel(QTabWidget):
    def __init__(self, workspace: Workspace, tool: FogTool) -> None:
        super().__init__(documentMode=True)
        self._workspace, self._tool = workspace, tool
        self._area_query = PlanningQuery(workspace.plan_controller)
        self._area_query.finished.connect(self._reveal_area)
        workspace.document.opened.connect(self._area_query.cancel)
        self.form = Form(self._fog, ["hides_rest", "sight_miles"], units=workspace.document.campaign.units)
        self.form.edited.connect(lambda fog: tool.commit_fog("Change what is known", fog))
        self.reveal_button, self.hide_button = (
            set_properties(QRadioButton("Reveal"), checked=True),
            QRadioButton("Hide"),
        )
        self.reveal_button.toggled.connect(lambda is_checked: setattr(tool, "is_reveal_mode", is_checked))
        size_slider = set_properties(
            QSlider(Qt.Orientation.Horizontal), minimum=4, maximum=150, value=tool.radius_pixels
        )
        size_slider.setAccessibleName("Brush size")
        size_slider.valueChanged.connect(lambda radius_pixels: setattr(tool, "radius_pixels", radius_pixels))
        self.reveal_trip_button = QPushButton(get_icon("map-marker-path"), "Reveal the land along this trip")
        self.reveal_trip_button.clicked.connect(self._reveal_trip)
        self.hide_all_button = QPushButton(get_icon("eye-off-outline"), "Hide all that is marked")
        self.hide_all_button.clicked.connect(lambda: tool.commit_fog("Hide all land", replace(self._fog, areas=())))
        window_button = QPushButton(get_icon("monitor-eye"), "Show or close the players' window")
        window_button.clicked.connect(workspace.actions["players_window"].trigger)

        brush_row = QHBoxLayout()
        brush_row.setSpacing(12)
        for widget in (self.reveal_button, self.hide_button, create_label("Size"), size_slider):
            brush_row.addWidget(widget)
        land_page, self.place_list = QWidget(), PlaceList(workspace.document, workspace.plan_controller)
        self.place_list.setContentsMargins(14, 14, 14, 14)
        self.addTab(land_page, "Land")
        self.addTab(self.place_list, "Places")
        column = QVBoxLayout(land_page)
        column.setSpacing(10)
        column.setContentsMargins(14, 14, 14, 14)
        column.addWidget(create_label("Fog of war: the land that the players know", "heading"))
        description = (
            "The players' window and their copies can leave out all but the land that they know: what you mark here, "
            "and what the party has seen on a trip played at the table. What is GM only stays hidden even there."
        )
        column.addWidget(create_label(description, "muted", wrap=True))
        column.addWidget(self.form)
        column.addWidget(create_label("Brush", "heading"))
        column.addLayout(brush_row)
        for button in (self.reveal_trip_button, self.hide_all_button, window_button):
            column.addWidget(button)
        column.addStretch()
        connect_and_call([workspace.document.changed, workspace.plan_controller.changed], self._sync_with_document)

    @property
    def _fog(self) -> FogOfWar:
        return self._workspace.document.campaign.fog_of_war

    def _sync_with_document(self) -> None:
        self.form.set_value(self._fog)
        self.reveal_trip_button.setEnabled(self._workspace.plan_controller.plan is not None)
        self.hide_all_button.setEnabled(bool(self._fog.areas))
        self._workspace.canvas.update()

    def _reveal_trip(self) -> None:
        if plan := self._workspace.plan_controller.plan:
            self._area_query.submit(compute_area_along_trip, self._workspace.document.campaign, plan.itinerary)

    def _reveal_area(self, area: BaseGeometry | PlannerError) -> None:
        if isinstance(area, PlannerError):
            self._workspace.banner.show_error(area)
        else:
            self._tool.commit_fog("Reveal land", self._fog.reveal_area(area))
