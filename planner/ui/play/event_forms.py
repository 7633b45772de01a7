"""Popup forms that record events during play."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from planner.errors import InvalidInputError, PlannerError
from planner.model.campaign import Campaign
from planner.model.encounter_tables import MAX_TEXT
from planner.model.party import Member
from planner.model.trip import Trip
from planner.play import commands
from planner.play.session import start_session
from planner.rules.games import get_game_class, get_member_fields
from planner.rules.sheets import from_sheet, to_sheet
from planner.simulation.paces import get_trip_model
from planner.ui.controls import commit_spin_boxes, create_button
from planner.ui.forms import Form
from planner.ui.widgets import NumberSpinBox, Popup, ValueComboBox, create_label, escape_tooltip, set_properties
from planner.ui.workspace import Workspace

# The member fields that can change during a trip.
_MUTABLE_MEMBER_FIELDS = ("party_speed", "injury", "assisted_by", "encumbrance")


def _create_line_edit(placeholder: str = "", text: str = "") -> QLineEdit:
    return set_properties(
        QLineEdit(text), placeholderText=placeholder, maxLength=MAX_TEXT, minimumWidth=280, accessibleName="Text"
    )


class EventForm(Popup):
    """A form with one submit button, which Enter also triggers. Errors are shown in the form."""

    title = ""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = workspace.document
        self.form_layout, self.error_label = (
            QFormLayout(),
            set_properties(create_label(role="problem", wrap=True), visible=False),
        )
        self.submit_button = create_button("Record", self._submit, role="primary")
        self.column_layout.addWidget(create_label(self.title, "heading"))
        self.column_layout.addLayout(self.form_layout)
        self._add_fields()
        self.column_layout.addWidget(self.error_label)
        self.column_layout.addWidget(self.submit_button, alignment=Qt.AlignmentFlag.AlignRight)

    def show_over(self, widget: QWidget) -> None:
        self.adjustSize()
        self.show_at(widget.mapToGlobal(QPoint(0, -self.height() - 4)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._submit()
        else:
            super().keyPressEvent(event)

    def _add_fields(self) -> None:
        raise NotImplementedError

    def _apply_event(self, campaign: Campaign, trip: Trip) -> tuple[Campaign, Trip]:
        """Return `campaign` and `trip` with the form's event applied."""
        raise NotImplementedError

    def _submit(self) -> None:
        document = self._document
        commit_spin_boxes(self)
        try:
            campaign, trip = self._apply_event(document.campaign, document.trip)
        except PlannerError as error:
            self.error_label.setText(str(error))
            self.error_label.show()
            return
        document.edit_trip(self.title, trip, campaign=campaign)
        self.close()


class InjuryForm(EventForm):
    title = "Record an injury"

    def _add_fields(self) -> None:
        campaign, game_class = self._document.campaign, get_game_class(self._document.rules)
        party = campaign.get_party(self._document.trip)
        sheet_fields = get_member_fields(self._document.rules, party.members)["Travel"]
        member_options = [(member.name, member.name) for member in party.members]
        carrier_options = [*member_options, *((vehicle.name, vehicle.name) for vehicle in party.vehicles)]
        injury_options = [("None", 0), ("1st degree", 1), ("2nd degree", 2), ("3rd degree", 3)]
        self.member_box = set_properties(
            ValueComboBox((member.name, member) for member in party.members), accessibleName="Who"
        )
        self.form = Form(
            to_sheet(party.members[0]),
            [*(name for name in _MUTABLE_MEMBER_FIELDS if name in sheet_fields), game_class.STAT, "rides"],
            choices={"injury": injury_options, "assisted_by": member_options, "rides": carrier_options},
        )
        self.member_box.activated.connect(lambda: self.form.set_value(to_sheet(self.member_box.value)))
        self.form.form_layout.insertRow(0, "Who", self.member_box)
        self.form_layout.addRow(self.form)
        self.form_layout.addRow(create_label("It holds until you change it back here.", "muted"))

    def _apply_event(self, campaign: Campaign, trip: Trip) -> tuple[Campaign, Trip]:
        return commands.change_member(campaign, trip, from_sheet(Member, self.form.value))


class StrainForm(EventForm):
    title = "Record strain"

    def _add_fields(self) -> None:
        travel_model = get_trip_model(self._document.campaign, self._document.trip)
        member_names = [member.name for member in travel_model.party.members]
        self.member_box = ValueComboBox(
            [*((traveler.name, [traveler.name]) for traveler in travel_model.travelers), ("Everyone", member_names)]
        )
        self.amount = set_properties(
            NumberSpinBox(-1000, 1000, decimals=1), value=1, toolTip="Less than 0 for recovery."
        )
        self.form_layout.addRow("Who", self.member_box)
        self.form_layout.addRow(f"{travel_model.rules.strain_name.capitalize()} taken", self.amount)

    def _apply_event(self, campaign: Campaign, trip: Trip) -> tuple[Campaign, Trip]:
        if not self.amount.value():
            raise InvalidInputError("Give an amount: more than 0 for strain, less for recovery.")
        return campaign, commands.add_strain(campaign, trip, self.member_box.value, self.amount.value())


class DelayForm(EventForm):
    title = "Record lost time"

    def _add_fields(self) -> None:
        self.hours = set_properties(NumberSpinBox(0.05, 2400, unit="h"), value=1)
        self.reason = _create_line_edit("Lost in the fog")
        self.lost_time_box = set_properties(QCheckBox("It comes out of the day's hours of travel"), checked=True)
        self.lost_time_box.setToolTip(escape_tooltip("If not, the party makes it up by camping later."))
        self.form_layout.addRow("Time", self.hours)
        self.form_layout.addRow("Why", self.reason)
        self.form_layout.addRow("", self.lost_time_box)

    def _apply_event(self, campaign: Campaign, trip: Trip) -> tuple[Campaign, Trip]:
        hours, reason, is_lost_time = self.hours.value(), self.reason.text(), self.lost_time_box.isChecked()
        return campaign, commands.delay_party(
            campaign, start_session(trip)[0], hours, reason, is_lost_time=is_lost_time
        )


class NoteForm(EventForm):
    title = "Write a note"

    def _add_fields(self) -> None:
        self.text, self.secret = _create_line_edit("What happened"), QCheckBox("GM only")
        self.form_layout.addRow(self.text)
        self.form_layout.addRow(self.secret)

    def _apply_event(self, campaign: Campaign, trip: Trip) -> tuple[Campaign, Trip]:
        if not self.text.text().strip():
            raise InvalidInputError("Write something first.")
        return campaign, commands.add_log_entry(trip, self.text.text(), secret=self.secret.isChecked())


class TextForm(EventForm):
    """Edits one text, and applies it to the trip with `edit`."""

    def __init__(
        self, workspace: Workspace, parent: QWidget, title: str, text: str, edit: Callable[[Trip, str], Trip]
    ) -> None:
        self.title, self._initial_text, self._edit = title, text, edit
        super().__init__(workspace, parent)

    def _add_fields(self) -> None:
        self.text = _create_line_edit("Nothing", self._initial_text)
        self.form_layout.addRow(self.text)

    def _apply_event(self, campaign: Campaign, trip: Trip) -> tuple[Campaign, Trip]:
        return campaign, self._edit(trip, self.text.text())
