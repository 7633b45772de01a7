"""The From, Via and To boxes."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QToolButton, QVBoxLayout, QWidget

from planner.editing.waypoints import add_stop, move_waypoint, remove_waypoint, set_destination, set_origin
from planner.export.locations import name_stop
from planner.model.campaign import Campaign
from planner.model.clock import format_elapsed
from planner.model.gazetteer import SearchResult
from planner.model.trip import Trip
from planner.render.route_markers import get_stop_letter
from planner.ui.controls import create_button, create_row
from planner.ui.icons import get_icon
from planner.ui.location_box import LocationBox
from planner.ui.trip.waypoint_editor import WaypointEditor
from planner.ui.widgets import create_label, escape_tooltip, set_properties
from planner.ui.workspace import Workspace

_MAX_VISIBLE_ROWS = 4
_MAX_LISTED_STOPS = 26  # of a longer trip, only the first stops and the destination are listed
_ROW_SPACING = 3  # pixels


def edit_stops(workspace: Workspace, text: str, trip: Trip) -> None:
    """Commit `trip` as an undo step named `text`, and bring its stops into view."""
    document = workspace.document
    # A trip that was begun on the map is a new one, and must not overwrite the document's.
    is_draft = workspace.plan_controller.trip != document.trip and len(document.trip.waypoints) > 1
    commit = document.add_trip if is_draft else document.edit_trip
    commit(text, trip)
    reveal_stops(workspace)


def reveal_stops(workspace: Workspace) -> None:
    """Zoom to the current trip if any of its stops is out of view."""
    canvas, points = workspace.canvas, [waypoint.point for waypoint in workspace.document.trip.waypoints]
    if points and not canvas.view.contains_pixels(canvas.view.to_screen(points)).all():
        canvas.zoom_to_points(points)


class StopRow(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.waypoint_index: int | None = None  # None while the row's stop has not been chosen
        self.role_label = set_properties(create_label(role="muted"), minimumWidth=34)
        self.letter_label = create_label(role="stop-letter")
        self.letter_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.letter_label.setFixedSize(20, 20)
        self.box = LocationBox(workspace.document)
        self.edit_button = _create_icon_button("clock-edit-outline", "Stay here, or change the pace on the way here")
        self.edit_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.remove_button = _create_icon_button("close", "Remove this stop")
        layout = create_row(self.role_label, self.letter_label, self.box, self.edit_button, self.remove_button)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        self.setLayout(layout)


class StopList(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._row_pool: list[StopRow] = []  # rows are reused, so that a box keeps the focus across edits
        self.rows: list[StopRow] = []
        self._is_adding_stop = False
        self._pending_destination: SearchResult | None = None  # chosen before the trip has an origin
        self.add_button = create_button("Add stop", self._begin_stop, "Stop somewhere on the way")
        self.swap_button = create_button("Swap", workspace.actions["reverse_trip"].trigger, "Go the other way")
        self._build_layout()
        workspace.document.changed.connect(self._reset_rows)
        workspace.plan_controller.requested.connect(self._sync_rows)
        workspace.plan_controller.changed.connect(self._sync_rows)

    def focus_row(self, row_index: int) -> None:
        row = self.rows[row_index]
        self._scroll_area.ensureWidgetVisible(row)
        row.box.setFocus()
        row.box.selectAll()

    def _build_layout(self) -> None:
        content = QWidget()
        self._row_layout = QVBoxLayout(content)
        self._row_layout.setContentsMargins(0, 0, 0, 0)
        self._row_layout.setSpacing(_ROW_SPACING)
        self._scroll_area = set_properties(
            QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.NoFocus
        )
        self._scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll_area.setWidget(content)
        buttons = QVBoxLayout()
        buttons.setSpacing(_ROW_SPACING)
        buttons.addWidget(self.swap_button)
        buttons.addWidget(self.add_button)
        buttons.addStretch()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 6, 10, 0)
        layout.addWidget(self._scroll_area, 1)
        layout.addLayout(buttons)

    def _reset_rows(self) -> None:
        self._is_adding_stop, self._pending_destination = False, None
        self._sync_rows()

    def _sync_rows(self) -> None:
        campaign, trip = self._workspace.document.campaign, self._workspace.plan_controller.trip
        stop_count = len(trip.waypoints)
        indexes: list[int | None] = [*range(min(stop_count, _MAX_LISTED_STOPS))]
        if stop_count < 2:
            indexes += [None] * (2 - stop_count)
        else:
            indexes[-1:] = [None, stop_count - 1] if self._is_adding_stop else [stop_count - 1]
        while len(self._row_pool) < len(indexes):
            self._add_row()
        self.rows = self._row_pool[: len(indexes)]
        for row_index, row in enumerate(self._row_pool):
            row.setVisible(row_index < len(indexes))
        for row_index, (row, waypoint_index) in enumerate(zip(self.rows, indexes, strict=True)):
            row.waypoint_index = waypoint_index
            self._sync_row(row, row_index, campaign, trip)
        for button in (self.add_button, self.swap_button):
            button.setEnabled(stop_count > 1)
        row_height = max(self.rows[0].sizeHint().height(), self.add_button.sizeHint().height()) + _ROW_SPACING
        self._scroll_area.setFixedHeight(min(len(indexes), _MAX_VISIBLE_ROWS) * row_height - _ROW_SPACING)

    def _sync_row(self, row: StopRow, row_index: int, campaign: Campaign, trip: Trip) -> None:
        index, is_last = row.waypoint_index, row is self.rows[-1]
        role = "From" if row_index == 0 else "To" if is_last else "Via"
        waypoint = None if index is None else trip.waypoints[index]
        pending_name = self._pending_destination.name if self._pending_destination and is_last else ""
        row.role_label.setText(role)
        row.letter_label.setText(get_stop_letter(row_index if index is None else index, len(trip.waypoints)))
        row.box.setAccessibleName(role)
        row.box.setPlaceholderText("Type a place" if role == "Via" else "Type a place, or click the map")
        row.box.set_location_name(
            pending_name if index is None else name_stop(campaign.map, trip, index, campaign.units)
        )
        row.box.setEnabled(not (trip.play and row_index == 0))
        stay_hours = waypoint.stay_days * 24 + waypoint.stay_hours if waypoint else 0
        row.edit_button.setText(format_elapsed(stay_hours) if stay_hours else "Stay")
        row.edit_button.setVisible(role == "Via" and waypoint is not None)
        row.remove_button.setVisible(len(self.rows) > 2 and row.box.isEnabled())

    def _add_row(self) -> None:
        row = StopRow(self._workspace)
        row.box.selected.connect(partial(self._on_selected, row))
        row.edit_button.clicked.connect(lambda: self._open_editor(row))
        row.remove_button.clicked.connect(lambda: self._remove_stop(row))
        self._row_pool.append(row)
        self._row_layout.addWidget(row)

    def _begin_stop(self) -> None:
        self._is_adding_stop = True
        self._sync_rows()
        self.focus_row(-2)

    def _on_selected(self, row: StopRow, result: SearchResult) -> None:
        trip, point = self._workspace.plan_controller.trip, self._workspace.document.map.snap(result.point)
        if row.waypoint_index is not None:
            edit_stops(self._workspace, "Change a stop", move_waypoint(trip, row.waypoint_index, point))
        elif row is self.rows[0]:
            trip, destination = set_origin(trip, point), self._pending_destination
            edit_stops(
                self._workspace, "Plan a trip", set_destination(trip, destination.point) if destination else trip
            )
            if not destination:
                self.focus_row(-1)
        elif trip.waypoints:
            edit_stops(self._workspace, "Add a stop", add_stop(trip, point))
        else:
            self._pending_destination = result._replace(point=point)
            self._sync_rows()
            self.focus_row(0)

    def _open_editor(self, row: StopRow) -> None:
        self._workspace.canvas.tool.cancel()  # the editor works on the document's trip, not on a draft
        if row.waypoint_index is not None and row in self.rows:
            WaypointEditor(self._workspace, row.waypoint_index).show_under(row.box)

    def _remove_stop(self, row: StopRow) -> None:
        if row.waypoint_index is None:
            self._reset_rows()
        else:
            trip = remove_waypoint(self._workspace.plan_controller.trip, row.waypoint_index)
            edit_stops(self._workspace, "Remove a stop", trip)


def _create_icon_button(icon_name: str, description: str) -> QToolButton:
    return set_properties(
        QToolButton(autoRaise=True),
        icon=get_icon(icon_name),
        toolTip=escape_tooltip(description),
        accessibleName=description,
    )
