"""The side panel: the trip selector, stops and headline above the itinerary or the current tool's panel."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QStackedWidget, QVBoxLayout, QWidget

from planner.play.session import get_onward_stops
from planner.ui.actions import Action
from planner.ui.toolbox import ROUTE_TOOL
from planner.ui.trip.headline import Headline
from planner.ui.trip.panel import ItineraryPanel
from planner.ui.trip.stop_list import StopList
from planner.ui.trip.trips import TripSelector
from planner.ui.widgets import set_properties
from planner.ui.workspace import Workspace

_PLAY_TOOL = "table"


class SidePanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(minimumWidth=380)
        self._tools, self._document = workspace.tools, workspace.document
        self.trip_selector = TripSelector(workspace)
        self.stop_list = StopList(workspace)
        self.headline = Headline(workspace)
        self.itinerary = ItineraryPanel(workspace)
        self.panels: dict[str, QWidget] = {}
        self._pages = QStackedWidget()
        self._pages.addWidget(self.itinerary)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.trip_selector)
        layout.addWidget(self.stop_list)
        layout.addWidget(self.headline)
        layout.addWidget(self._pages, 1)
        workspace.tools.changed.connect(self._on_tool_changed)
        workspace.document.changed.connect(self._sync_headline_visibility)
        self.headline.stop_edit_requested.connect(lambda: self._focus_stop(-1))
        workspace.actions.add(
            [Action("type_route", ("Trip", 0), "&Type a route", lambda: self._focus_stop(0), "Ctrl+L", "keyboard")]
        )

    def _focus_stop(self, row_index: int) -> None:
        if self.stop_list.isHidden():
            self._tools.select_tool(ROUTE_TOOL)
        self.stop_list.focus_row(row_index)

    def _on_tool_changed(self) -> None:
        entry = self._tools.entries[self._tools.current]
        if entry.panel and entry.name not in self.panels:
            self.panels[entry.name] = _wrap_in_scroll_area(entry.panel())
            self._pages.addWidget(self.panels[entry.name])
        page = self.panels.get(entry.name, self.itinerary)
        self._pages.setCurrentWidget(page)
        self.setFocusProxy(page)
        self.stop_list.setVisible(page is self.itinerary)
        self.headline.set_compact(page is not self.itinerary)
        self._sync_headline_visibility()

    def _sync_headline_visibility(self) -> None:
        """Hide the headline where its prompt would mislead: beside a map-editing tool, and in free travel."""
        if not (entry := self._tools.entries.get(self._tools.current)):
            return
        trip = self._document.trip
        is_about_trip = entry.menu_group[0] != "Map" or not entry.panel or bool(trip.waypoints)
        is_free_travel = entry.name == _PLAY_TOOL and not (trip.waypoints and get_onward_stops(trip))
        self.trip_selector.setVisible(is_about_trip)
        self.headline.setVisible(is_about_trip and not is_free_travel)


def _wrap_in_scroll_area(panel: QWidget) -> QScrollArea:
    scroll_area = set_properties(
        QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.NoFocus
    )
    scroll_area.setWidget(panel)
    return scroll_area
