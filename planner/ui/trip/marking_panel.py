"""The side panel of the marking tool: the trip's stops, to be named, and the stretches between them."""

from typing import get_args

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from planner.editing.route_marking import name_place
from planner.editing.trip_path import Stretch, SurfaceRun, TripPath
from planner.model.features import PlaceKind
from planner.render.route_markers import get_stop_letter
from planner.ui.controls import create_button, create_panel_layout, create_row
from planner.ui.digitizing.background_choice import BackgroundChoice
from planner.ui.digitizing.loader import TOOL_NAME as PICTURE_TOOL
from planner.ui.editing.swatches import create_line_icon, create_terrain_icon, format_terrain_title
from planner.ui.toolbox import ROUTE_TOOL
from planner.ui.trip.draw_tool import DRAW_TOOL
from planner.ui.trip.marking_tool import MARKING_TOOL, SEA, MarkingTool
from planner.ui.widgets import ValueComboBox, connect_and_call, create_label, escape_mnemonics, set_properties
from planner.ui.workspace import Workspace

_MAX_RUNS_PER_LEG = 12  # a leg with more is listed as one row
_MIN_RUN_TOLERANCES = 5  # a shorter run, such as the land between a port and its berth, is not listed
_LETTER_WIDTH = 22
_INSTRUCTIONS = (
    "Click a stretch of the line, or drag along it, to say that it is road, forest or sea. "
    "Marks and names stay on the map."
)


class MarkingPanel(QWidget):
    def __init__(self, workspace: Workspace, tool: MarkingTool) -> None:
        super().__init__()
        self._workspace, self._tool = workspace, tool
        self.stop_rows: list[StopRow] = []
        self.stretch_buttons: list[StretchButton] = []
        self._shown_path: TripPath | None = None
        self._rows = QVBoxLayout()
        self._rows.setSpacing(3)
        select_tool = workspace.tools.select_tool
        self.itinerary_button = create_button("Show the itinerary", lambda: select_tool(ROUTE_TOOL), role="primary")
        self.draw_button = create_button("Draw another route", lambda: select_tool(DRAW_TOOL))
        self.background_choice = BackgroundChoice(workspace.document)
        self.classify_button = create_button(
            "Optional: fill in all the terrain from the picture…", lambda: select_tool(PICTURE_TOOL), role="link"
        )
        self._picture_rows = QFormLayout()
        self._picture_rows.setContentsMargins(0, 12, 0, 8)
        self._picture_rows.addRow(BackgroundChoice.LABEL, self.background_choice)
        self._picture_rows.addRow(self.classify_button)
        create_panel_layout(
            self,
            create_label("What lies along the way?", "heading"),
            create_label(_INSTRUCTIONS, "muted", wrap=True),
            self._rows,
            self._picture_rows,
            create_row(self.itinerary_button, self.draw_button, None),
        )
        tool.signals.name_requested.connect(self._focus_name)
        signals = workspace.document.changed, workspace.plan_controller.changed, workspace.tools.changed
        connect_and_call(signals, self._sync_with_document)

    def _focus_name(self, index: int) -> None:
        if index < len(self.stop_rows):
            self.stop_rows[index].name_input.setFocus()
            self.stop_rows[index].name_input.selectAll()

    def _sync_with_document(self) -> None:
        if self._workspace.tools.current != MARKING_TOOL:
            return
        picture, path = self._workspace.document.map.picture, self._tool.path
        for row in range(self._picture_rows.rowCount()):
            self._picture_rows.setRowVisible(row, bool(picture and not picture.is_classified))
        if path and path is not self._shown_path:
            self._shown_path = path
            self._populate_rows(path)

    def _populate_rows(self, path: TripPath) -> None:
        """Replace the stretch buttons. The stop rows are reused, so that they keep the focus and typed text."""
        stop_count = len(path.trip.waypoints)
        for widget in (*self.stretch_buttons, *self.stop_rows[stop_count:]):
            self._rows.removeWidget(widget)
            widget.hide()
            widget.deleteLater()
        self.stretch_buttons, self.stop_rows = [], self.stop_rows[:stop_count]
        for index in range(len(self.stop_rows), stop_count):
            self.stop_rows.append(StopRow(self._workspace, index))
            self._rows.addWidget(self.stop_rows[-1])
            self.stop_rows[-1].show()
        for index, stop_row in enumerate(self.stop_rows):
            stop_row.refresh()
            for text, run in _list_runs(path, index) if index else ():
                self.stretch_buttons.append(StretchButton(self._workspace, self._tool, text, run))
                self._rows.insertWidget(self._rows.indexOf(stop_row), self.stretch_buttons[-1])


class StopRow(QWidget):
    """The name and kind of the place at a waypoint. Entering a name creates the place."""

    def __init__(self, workspace: Workspace, index: int) -> None:
        super().__init__()
        self._document, self._index = workspace.document, index
        self._letter = set_properties(create_label(role="heading"), minimumWidth=_LETTER_WIDTH - 6)
        self.name_input = set_properties(QLineEdit(), placeholderText="Name this place", maxLength=200)
        self.kind_choice = ValueComboBox((kind.capitalize(), kind) for kind in get_args(PlaceKind))
        self.kind_choice.setToolTip("Settlements patrol the land around them, and have beds.")
        self.name_input.editingFinished.connect(self._on_name_entered)
        self.kind_choice.activated.connect(self._commit_place)
        row = create_row(self._letter, self.name_input, self.kind_choice)
        row.setContentsMargins(0, 0, 0, 0)
        self.setLayout(row)

    def refresh(self) -> None:
        waypoints = self._document.trip.waypoints
        place = self._document.map.find_place_at(waypoints[self._index].point)
        letter = get_stop_letter(self._index, len(waypoints)) or str(self._index + 1)
        self._letter.setText(letter)
        self.name_input.setAccessibleName(f"Name of stop {letter}")
        self.kind_choice.setAccessibleName(f"Kind of stop {letter}")
        if not self.name_input.isModified():
            self.name_input.setText(place.name if place else "")
        self.kind_choice.set_value(place.kind if place else "landmark")
        self.kind_choice.setEnabled(place is not None)

    def _on_name_entered(self) -> None:
        if self.name_input.isModified():
            self.name_input.setModified(False)
            self._commit_place()

    def _commit_place(self) -> None:
        document, name = self._document, self.name_input.text().strip()
        if self._index < len(document.trip.waypoints):
            if name:
                point = document.trip.waypoints[self._index].point
                document.edit("Name a place", name_place(document.campaign, point, name, self.kind_choice.value))
            self.refresh()


class StretchButton(QPushButton):
    """Describes a surface run. Hovering highlights it on the map, and clicking asks what it is."""

    def __init__(self, workspace: Workspace, tool: MarkingTool, text: str, run: SurfaceRun) -> None:
        super().__init__(escape_mnemonics(text))
        assert tool.path
        self._tool, self._stretch = tool, tool.get_run_stretch(run)
        miles = tool.path.world.geometry.measure_length(tool.path.get_points(run.stretch))
        distance_label = create_label(f"{workspace.document.campaign.units.format_distance(miles)}  ▾", "muted")
        self.setLayout(layout := create_row(None, distance_label))
        layout.setContentsMargins(0, 0, 8, 0)
        self.setIcon(
            create_line_icon(run.road_kind, self, 18) if run.road_kind else create_terrain_icon(run.terrain, self, 18)
        )
        self.setStyleSheet(f"QPushButton {{ text-align: left; padding: 4px 6px; margin-left: {_LETTER_WIDTH}px }}")
        self.setFlat(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._show_menu)

    def enterEvent(self, event: QEnterEvent) -> None:
        self._tool.set_highlight(self._stretch)

    def leaveEvent(self, event: QEvent) -> None:
        self._tool.set_highlight(None)

    def _show_menu(self) -> None:
        if self._tool.path:
            self._tool.show_menu(self._stretch, self.mapToGlobal(self.rect().bottomLeft()))


def _list_runs(path: TripPath, index: int) -> list[tuple[str, SurfaceRun]]:
    """Return the description and the run of each row of the leg to waypoint `index`."""
    leg = path.get_leg(index)
    clipped_runs = (
        run._replace(stretch=Stretch(max(run.stretch.start, leg.start), min(run.stretch.end, leg.end)))
        for run in path.surface_runs
    )
    runs = [run for run in clipped_runs if run.stretch.length > _MIN_RUN_TOLERANCES * path.tolerance]
    if len(runs) > _MAX_RUNS_PER_LEG:
        return [("Mixed country", SurfaceRun(leg, max(runs, key=lambda run: run.stretch.length).terrain, ""))]
    return [(_describe_run(run), run) for run in runs]


def _describe_run(run: SurfaceRun) -> str:
    if not run.terrain:
        return "Off the map"
    if run.road_kind:
        return f"{run.road_kind.capitalize()} {'over' if run.terrain.is_water else 'through'} {run.terrain.label}"
    return "Sea" if run.terrain == SEA else format_terrain_title(run.terrain)
