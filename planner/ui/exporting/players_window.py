"""A second window for the table's screen. It receives only redacted data."""

import re
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QGuiApplication, QHideEvent, QKeySequence, QPainter, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from planner.errors import PlannerError
from planner.export.formatter import format_day_time
from planner.export.locations import has_references
from planner.export.players.view import PlayersView, build_players_view
from planner.model.weather import Weather
from planner.render.camera import Camera
from planner.render.paper.trip_map import get_drawn_bounds
from planner.render.route_marks import build_route_marks
from planner.render.theme import Style
from planner.render.token import paint_token, paint_trail
from planner.ui.canvas.map_canvas import MapCanvas
from planner.ui.icons import get_icon
from planner.ui.planning import PlanningQuery
from planner.ui.play.controller import has_destination
from planner.ui.play.status import PartyStatus, capitalize_first, format_position
from planner.ui.widgets import ElidedLabel, create_tool_button
from planner.ui.workspace import Workspace


def _get_topics(warnings: list[str]) -> set[str]:
    """Return the warnings without digits, so that a changed arrival time does not count as a new warning."""
    return {re.sub(r"\d", "", warning) for warning in warnings}


class PlayersWindow(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()  # a parent would keep it on top of the GM's window
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        workspace.window.destroyed.connect(self.hide)
        workspace.window.destroyed.connect(self.deleteLater)
        self.setWindowTitle("Players' map")
        self._workspace, self._query = workspace, PlanningQuery(workspace.plan_controller)
        self._query.finished.connect(self._on_view_ready)
        self.players_view: PlayersView | None = None
        self._opening = 0
        self._weather: Weather | None = None
        self.canvas, self.title_label, self.summary_label = MapCanvas(), ElidedLabel("title"), ElidedLabel("muted")
        self.situation_label = ElidedLabel("answer")
        self.canvas.overlays.append(self._paint_party)
        self.route_action = QAction(get_icon("map-marker-path"), "Show the route", self, checkable=True, checked=True)
        self.route_action.toggled.connect(lambda: self._update_display())
        fit_action = QAction(get_icon("fit-to-screen-outline"), "Show all the land (Ctrl+0)", self)
        fit_action.triggered.connect(self._fit_to_map)
        full_screen_action = QAction(get_icon("fullscreen"), "Full screen (F11)", self)
        full_screen_action.triggered.connect(
            lambda: self.showNormal() if self.isFullScreen() else self.showFullScreen()
        )
        for action, keys in ((fit_action, "Ctrl+0"), (full_screen_action, "F11")):
            action.setShortcut(QKeySequence(keys))
        self.addActions([fit_action, full_screen_action, workspace.actions["players_window"]])

        text_column = QVBoxLayout()
        text_column.setSpacing(0)
        text_column.addWidget(self.title_label)
        text_column.addWidget(self.situation_label)
        text_column.addWidget(self.summary_label)
        header_row = QHBoxLayout()
        header_row.setContentsMargins(14, 8, 10, 8)
        header_row.addLayout(text_column, 1)
        for action in (self.route_action, fit_action, full_screen_action):
            header_row.addWidget(create_tool_button(action))
        column = QVBoxLayout(self)
        column.setSpacing(0)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(header_row)
        column.addWidget(self.canvas, 1)

        other_screens = [screen for screen in QGuiApplication.screens() if screen is not workspace.window.screen()]
        area = (other_screens[0] if other_screens else workspace.window.screen()).availableGeometry()
        self.resize(area.size() * (0.9 if other_screens else 0.6))
        self.move(area.center() - self.rect().center())
        workspace.plan_controller.changed.connect(self._request_view)
        workspace.document.changed.connect(self._cancel_request)
        workspace.canvas_controller.style_changed.connect(self._sync_style)

    def showEvent(self, event: QShowEvent) -> None:
        self._request_view()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # the displayed content may be secret by the next show
            self._query.cancel()
            self.canvas.hide()
            self.players_view = None
            self._update_display()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.HideToParent:
            self._workspace.actions.refresh()
        return super().event(event)

    def _request_view(self) -> None:
        """Request a redacted view in the background. A route that is still being sketched is omitted."""
        document, planning = self._workspace.document, self._workspace.plan_controller
        if not (self.isVisible() and planning.is_up_to_date):
            return
        is_sketching = planning.trip != document.trip
        if is_sketching and self.players_view and self.players_view.formatter is None:
            return
        shows_route = has_destination(document.trip) and not is_sketching
        itinerary = planning.plan.itinerary if planning.plan and shows_route else None
        self._query.submit(build_players_view, document.campaign, document.trip, itinerary)

    def _cancel_request(self) -> None:
        """Discard the view of the previous campaign, which may show what has just been made secret."""
        if not self._workspace.plan_controller.is_up_to_date:
            self._query.cancel()

    def _on_view_ready(self, players_view: PlayersView | PlannerError) -> None:
        if isinstance(players_view, PlannerError):
            self._workspace.banner.show_error(players_view)
            return
        opening = self._workspace.document.open_count
        self._weather = self._get_weather()
        previous_view, self.players_view = self.players_view, players_view
        is_new_campaign, self._opening = previous_view is None or opening != self._opening, opening
        self._sync_style()
        self._update_display(keep_view=not is_new_campaign)
        self.canvas.show()
        if is_new_campaign or (
            previous_view and get_drawn_bounds(previous_view.map) != get_drawn_bounds(players_view.map)
        ):
            self._fit_to_map()
        elif (
            players_view.play
            and not self.canvas.view.contains_pixels(
                self.canvas.view.to_screen([players_view.play.state.point]), -40
            ).all()
        ):
            self.canvas.centre_on(players_view.play.state.point)
        if players_view.warnings and not (
            previous_view and _get_topics(previous_view.warnings) >= _get_topics(players_view.warnings)
        ):
            self._workspace.banner.show_message(f"In the players' window: {' '.join(players_view.warnings)}")

    def _get_weather(self) -> Weather | None:
        """Return today's weather at a party in play. The redacted session lacks any change since the last move."""
        campaign, trip = self._workspace.document.campaign, self._workspace.document.trip
        try:
            return PartyStatus(campaign, trip).state.weather if trip.play and trip.wilderness.weather else None
        except PlannerError:  # the GM's window reports an invalid party
            return None

    def _format_situation(self) -> str:
        """Return the time, the position that the party believes, and the weather; an empty string out of play."""
        if not (self.players_view and self.players_view.play):
            return ""
        world, state, units = self.players_view.map, self.players_view.play.state, self.canvas.map_style.units
        position = format_position(world, state.inner_point, units) if has_references(world) else ""
        items = format_day_time(state.clock), position, self._weather.label if self._weather else ""
        return "  ·  ".join(capitalize_first(item) for item in items if item)

    def _update_display(self, *, keep_view: bool = True) -> None:
        players_view = self.players_view
        formatter = players_view.formatter if players_view and self.route_action.isChecked() else None
        if players_view:  # undiscovered stops are shown only together with their route
            self.canvas.set_map(formatter.itinerary.world if formatter else players_view.map, keep_view=keep_view)
        self.canvas.set_route(build_route_marks(formatter.itinerary) if formatter else None)
        self.title_label.setText(formatter.title if formatter else players_view.map.name if players_view else "")
        summary_items = [f"{name}: {value}" for name, value in formatter.format_summary()[1:4]] if formatter else []
        for label, text in (
            (self.situation_label, self._format_situation()),
            (self.summary_label, "  ·  ".join(summary_items)),
        ):
            label.setText(text)
            label.setVisible(bool(text))

    def _sync_style(self) -> None:
        gm_style = self._workspace.canvas_controller.style
        self.canvas.set_style(replace(Style(), theme=gm_style.theme, units=gm_style.units))

    def _fit_to_map(self) -> None:
        if self.players_view:
            self.canvas.zoom_to_points(np.reshape(get_drawn_bounds(self.players_view.map), (2, 2)))

    def _paint_party(self, painter: QPainter, view: Camera) -> None:
        if self.players_view and (play := self.players_view.play):
            theme = self.canvas.map_style.theme
            paint_trail(painter, view, [*play.path, play.state.point], theme)
            paint_token(painter, view, play.state.point, theme)
