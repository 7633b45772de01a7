"""The trip's key figures, with offers of better plans, or the reason that it has no route, with remedies."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPushButton, QVBoxLayout, QWidget

from planner.analysis.suggestions import (
    Remedy,
    compute_normal_arrival,
    find_remedies,
    get_useful_alternative,
    is_pace_faster_than_normal,
)
from planner.export.formatter import ItineraryFormatter
from planner.export.headline import describe_push_on
from planner.export.remarks import list_shortage_warnings
from planner.model.clock import format_elapsed, round_to_minutes
from planner.model.trip import Trip
from planner.planning.trip_planner import Plan
from planner.render.route_marks import find_divergent_points
from planner.simulation.itinerary import Itinerary
from planner.simulation.paces import BEST
from planner.ui.banner import ErrorMessage
from planner.ui.controls import create_button, create_row
from planner.ui.planning import PlanningQuery
from planner.ui.widgets import ElidedLabel, create_label
from planner.ui.workspace import Workspace


class SuggestionBox(QFrame):
    """A sentence that describes a change of plan, and a button that makes the change. It is hidden while empty."""

    def __init__(self, button_text: str, handler: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "offer")
        self.label, self.button = create_label(wrap=True), create_button(button_text, handler)
        self.setLayout(layout := create_row(self.label, self.button))
        layout.setContentsMargins(8, 3, 4, 3)
        layout.setStretch(0, 1)
        self.hide()

    def set_text(self, text: str) -> None:
        self.label.setText(text)
        self.setVisible(bool(text))


class Headline(QWidget):
    stop_edit_requested = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document, self._plan_controller = workspace.document, workspace.plan_controller
        self._is_compact = False
        self.duration_label = ElidedLabel("title")
        self.export_button = create_button("Export…", workspace.actions["export"].trigger, role="primary")
        self.details_label, self.risk_label = create_label(wrap=True), create_label(wrap=True)
        self.warning_label = create_label(role="problem", wrap=True)
        self.alternative_offer = SuggestionBox("Take it", self._switch_goal)
        self.pace_offer = SuggestionBox("Use best pace", self._use_best_pace)
        self.push_offer = SuggestionBox("Push on", self._push_on)
        self.time_limit_offer = SuggestionBox("Drop the time limit", self._drop_time_limit)
        self.error_message = ErrorMessage(workspace.banner)
        self.remedy_buttons: list[QPushButton] = []
        self.move_stop_button = create_button("Change a stop", self.stop_edit_requested.emit)
        self.edit_party_button = create_button("Edit the party…", workspace.actions["edit_parties"].trigger)
        self._offers, self._error_box, self._remedy_row = QWidget(), QWidget(), create_row(None)
        self._build_layout()
        self._pace_query, self._remedy_query = (PlanningQuery(self._plan_controller) for _ in range(2))
        self._pace_query.finished.connect(self._on_normal_arrival)
        self._remedy_query.finished.connect(self._on_remedies_found)
        self._plan_controller.requested.connect(self._on_plan_requested)
        self._plan_controller.summary_changed.connect(self._sync_figures)
        self._plan_controller.changed.connect(self._sync_plan)
        self._plan_controller.compared.connect(self._sync_plan)

    def set_compact(self, is_compact: bool) -> None:
        """Hide or show the offers and the Export button, which would crowd another tool's panel."""
        self._is_compact = is_compact
        self.export_button.setVisible(self._plan_controller.plan is not None and not is_compact)
        self._offers.setVisible(not is_compact)

    def _build_layout(self) -> None:
        offers_layout = QVBoxLayout(self._offers)
        offers_layout.setContentsMargins(0, 4, 0, 0)
        offers_layout.setSpacing(3)
        for offer in (self.time_limit_offer, self.pace_offer, self.push_offer, self.alternative_offer):
            offers_layout.addWidget(offer)
        error_layout = QVBoxLayout(self._error_box)
        error_layout.setContentsMargins(0, 0, 0, 0)
        error_layout.addWidget(self.error_message)
        error_layout.addLayout(self._remedy_row)
        error_layout.addLayout(create_row(self.move_stop_button, self.edit_party_button, None))
        title_row = create_row(self.duration_label, self.export_button)
        title_row.setStretch(0, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 8, 10, 2)
        layout.setSpacing(1)
        layout.addLayout(title_row)
        for widget in (self.details_label, self.risk_label, self.warning_label, self._offers, self._error_box):
            layout.addWidget(widget)

    def _on_plan_requested(self) -> None:
        """Disable what was offered for the previous trip. The offers stay visible, so that the layout is steady."""
        is_current = self._plan_controller.is_up_to_date
        for widget in (self._offers, *self.remedy_buttons):
            widget.setEnabled(is_current)
        if not is_current:
            self._pace_query.cancel()
            self._remedy_query.cancel()

    def _sync_plan(self) -> None:
        plan, error = self._plan_controller.plan, self._plan_controller.error
        self.error_message.set_error(error)
        self._error_box.setVisible(error is not None)
        self.warning_label.setText("\n".join(list_shortage_warnings(plan.itinerary) if plan else ()))
        self.warning_label.setVisible(bool(self.warning_label.text()))
        for button in (self.move_stop_button, self.edit_party_button):  # the usual remedies, for want of a known one
            button.setVisible(error is not None and error.remedy is None)
        self.export_button.setVisible(plan is not None and not self._is_compact)
        self._sync_offers(plan)

    def _sync_figures(self) -> None:
        summary, error = self._plan_controller.summary, self._plan_controller.error
        self.details_label.setVisible(not error)
        self.risk_label.setVisible(summary is not None)
        if summary:
            labels = self.duration_label, self.details_label, self.risk_label
            for label, text in zip(labels, summary.headline, strict=True):
                label.setText(text)
        else:
            has_origin = bool(self._plan_controller.trip.waypoints)
            self.duration_label.setText("No route" if error else "Where to?" if has_origin else "Where from?")
            self.details_label.setText(f"Click the {'end' if has_origin else 'start'} of the trip on the map.")

    def _sync_offers(self, plan: Plan | None) -> None:
        controller, campaign = self._plan_controller, self._document.campaign
        is_final = controller.is_up_to_date and controller.trip == self._document.trip
        self._offers.setEnabled(is_final)
        # A preview has no offers. Keep their space, or the itinerary would jump whenever the pointer paused.
        self._offers.setMinimumHeight(
            self._offers.height() if plan and (controller.is_comparing or not is_final) else 0
        )
        other, pushed_itinerary = (get_useful_alternative(plan), plan.pushed_on) if plan else (None, None)
        self.alternative_offer.set_text(self._compare_routes(plan.itinerary, other) if plan and other else "")
        self.push_offer.set_text(
            describe_push_on(plan.itinerary, pushed_itinerary) if plan and pushed_itinerary else ""
        )
        self.pace_offer.set_text("")
        limit_hours = controller.trip.schedule.max_elapsed_hours if plan and controller.trip.goal == "safest" else None
        self.time_limit_offer.set_text(
            "" if limit_hours is None else f"The safest route that arrives within {format_elapsed(limit_hours)}"
        )
        self._on_remedies_found([])
        if is_final and plan and is_pace_faster_than_normal(plan.itinerary):
            self._pace_query.submit(compute_normal_arrival, campaign, controller.trip)
        elif is_final and controller.error_message:
            self._remedy_query.submit(find_remedies, campaign, controller.trip)

    def _compare_routes(self, itinerary: Itinerary, other: Itinerary) -> str:
        formatter = ItineraryFormatter(self._document.campaign, itinerary)
        is_same_line = not find_divergent_points(itinerary, other)
        text = formatter.format_comparison(other, is_same_line=is_same_line)
        return text.replace(": ", ":\n") if is_same_line else text  # the longer wording needs two lines

    def _on_normal_arrival(self, arrival: object) -> None:
        plan = self._plan_controller.plan
        if plan and isinstance(arrival, float) and round_to_minutes(delay := plan.itinerary.arrival - arrival) > 0:
            pace, strain_name = plan.itinerary.trip.pace.capitalize(), self._document.rules.strain_name
            self.pace_offer.set_text(
                f"{pace} arrives {format_elapsed(delay)} later than Normal, because of {strain_name}."
            )

    def _on_remedies_found(self, result: object) -> None:
        for button in self.remedy_buttons:
            button.hide()
            button.deleteLater()
        remedies: list[Remedy] = result if isinstance(result, list) else []
        self.remedy_buttons = [
            create_button(remedy.label, partial(self._edit_trip, remedy.label, remedy.trip), role="primary")
            for remedy in remedies
        ]
        for index, button in enumerate(self.remedy_buttons):
            self._remedy_row.insertWidget(index, button)

    def _switch_goal(self) -> None:
        trip = self._document.trip
        switched = replace(trip, goal="safest" if trip.goal == "fastest" else "fastest")
        self._edit_trip(f"Take the {switched.goal} route", switched)

    def _use_best_pace(self) -> None:
        self._edit_trip("Change the pace", replace(self._document.trip, pace=BEST.name))

    def _push_on(self) -> None:
        trip = self._document.trip
        self._edit_trip("Push on", replace(trip, schedule=replace(trip.schedule, pushes_on=True)))

    def _drop_time_limit(self) -> None:
        trip = self._document.trip
        self._edit_trip("Drop the time limit", replace(trip, schedule=replace(trip.schedule, max_elapsed_hours=None)))

    def _edit_trip(self, text: str, trip: Trip) -> None:
        self._document.edit_trip(text, trip)
