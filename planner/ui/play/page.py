"""The base of the play panel's tabs."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from planner.errors import PlannerError
from planner.simulation.itinerary import Itinerary
from planner.ui.play.controller import PlayController, has_destination
from planner.ui.play.status import PartyStatus
from planner.ui.workspace import Workspace

_NO_ROUTE_MESSAGE = "This looks ahead along a route. Find a route, or click Destination on the Play tab."


class PlayPanelPage(QWidget):
    """A tab that refreshes on document and plan changes, but only while it is visible."""

    def __init__(self, workspace: Workspace, controller: PlayController) -> None:
        super().__init__()
        self._workspace, self._document, self._controller = workspace, workspace.document, controller
        self.column_layout = QVBoxLayout(self)
        self.column_layout.setContentsMargins(14, 10, 12, 8)
        self.column_layout.setSpacing(6)
        workspace.document.changed.connect(self._refresh_if_visible)
        workspace.plan_controller.changed.connect(self._refresh_if_visible)

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    @property
    def _route_itinerary(self) -> Itinerary | None:
        """The itinerary, or None if the trip has no destination."""
        return self._controller.itinerary if has_destination(self._document.trip) else None

    def _build_status(self) -> PartyStatus | None:
        """Return None if the party is nowhere, or is invalid; the plan reports that error."""
        try:
            return PartyStatus(self._document.campaign, self._document.trip) if self._document.trip.waypoints else None
        except PlannerError:
            return None

    def _get_placeholder(self) -> str:
        """Return the text shown when there is no itinerary. The headline already reports a planning error."""
        return "" if self._workspace.plan_controller.error_message else _NO_ROUTE_MESSAGE

    def _refresh_if_visible(self) -> None:
        if self.isVisible():
            self.refresh()
