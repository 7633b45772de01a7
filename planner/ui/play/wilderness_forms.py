"""Popups that edit a trip's wilderness options and the party's stock."""

from contextlib import suppress
from dataclasses import fields
from functools import partial

from PySide6.QtWidgets import QLabel, QWidget

from planner.editing.seeds import set_wilderness
from planner.errors import PlannerError
from planner.model.campaign import Campaign
from planner.model.provisions import Resource, Stock
from planner.model.trip import Trip
from planner.model.wilderness import WildernessOptions
from planner.play.commands import set_stock
from planner.ui.controls import create_row
from planner.ui.forms import Form
from planner.ui.play.event_forms import EventForm
from planner.ui.play.status import PartyStatus, format_amount
from planner.ui.widgets import NumberSpinBox, Popup, create_label, set_properties
from planner.ui.workspace import Workspace

_LOAD_FIELDS = "food_days", "water_days"
_MAX_STOCK_DAYS = 100_000


class WildernessPopup(Popup):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = workspace.document
        options = self._document.trip.wilderness
        self.form = Form(options, [field.name for field in fields(WildernessOptions)], shows_help=True)
        self.form.setMinimumWidth(340)
        self.form.set_fields_enabled(_LOAD_FIELDS, options.stock)
        self.form.edited.connect(self._set_options)
        self.column_layout.addWidget(create_label("Wilderness rules for this trip", "heading"))
        self.column_layout.addWidget(self.form)

    def _set_options(self, options: WildernessOptions, field_name: str) -> None:
        """A party that is still fully loaded takes a changed load at once; otherwise at its next refill."""
        document = self._document
        campaign, trip = set_wilderness(document.campaign, document.trip, options)
        if field_name in _LOAD_FIELDS and trip.play:
            with suppress(PlannerError):  # the plan reports an invalid party
                status = PartyStatus(document.campaign, document.trip)
                if status.state.stock and status.state.stock.carried == status.capacity:
                    trip = set_stock(campaign, trip, PartyStatus(campaign, trip).capacity)
        document.edit_trip("Change the wilderness rules", trip, campaign=campaign)
        self.form.set_fields_enabled(_LOAD_FIELDS, options.stock)


class StockForm(EventForm):
    title = "Change the food and water"

    def _add_fields(self) -> None:
        self._status = PartyStatus(self._document.campaign, self._document.trip)
        self.day_boxes: dict[Resource, NumberSpinBox] = {}
        self._amounts: dict[Resource, float] = {}  # only edited ones are rounded to the boxes' precision
        for resource, amount, days in self._status.list_stock():
            box = self.day_boxes[resource] = NumberSpinBox(0, _MAX_STOCK_DAYS, unit="days")
            set_properties(box, value=days, keyboardTracking=True, accessibleName=f"Days of {resource}")
            self._amounts[resource] = amount
            amount_label = create_label(format_amount(resource, amount, self._document.campaign.units), "muted")
            amount_label.setMinimumWidth(70)
            box.valueChanged.connect(partial(self._set_days, resource, amount_label))
            self.form_layout.addRow(f"{resource.capitalize()} for", create_row(box, amount_label))
        self.form_layout.addRow(create_label("In days for the whole party.", "muted"))

    def _set_days(self, resource: Resource, amount_label: QLabel, days: float) -> None:
        amount = self._amounts[resource] = days * getattr(self._status.daily_needs, resource)
        amount_label.setText(format_amount(resource, amount, self._document.campaign.units))

    def _apply_event(self, campaign: Campaign, trip: Trip) -> tuple[Campaign, Trip]:
        amounts = self._amounts
        carried = Stock(amounts.get("food", 0), amounts.get("water", 0), amounts.get("feed", 0))
        return campaign, set_stock(campaign, trip, carried)
