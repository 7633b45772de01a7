"""The two tool bars of trip settings: who travels and when, and the options for the route and its encounters."""

from dataclasses import replace
from functools import partial
from typing import Any, get_args

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QPushButton, QStyleOptionButton, QToolBar, QToolButton, QWidget

from planner.editing.seeds import set_wilderness
from planner.model.clock import format_duration
from planner.model.terrain import Season
from planner.model.trip import Goal, TransportType
from planner.model.units import format_number
from planner.model.wilderness import WildernessOptions
from planner.play.now import continue_from_now
from planner.rules.games import get_condition_fields
from planner.rules.switching import list_available_rules, switch_rules
from planner.simulation.paces import get_pace_choices, is_planned
from planner.ui.controls import DayTimeEdit
from planner.ui.described_items import DESCRIPTION_ROLE, DescribedItemDelegate
from planner.ui.forms import Form
from planner.ui.icons import get_icon
from planner.ui.trip.avoid_box import AvoidBox
from planner.ui.widgets import (
    NumberSpinBox,
    Popup,
    ValueComboBox,
    create_label,
    create_tool_button,
    escape_tooltip,
    set_properties,
)
from planner.ui.workspace import Workspace

_GOAL_TOOLTIPS = frozendict(
    fastest="The earliest arrival, counting nights and waits", safest="The fewest encounters, counting camps"
)
_FREQUENCY_LABELS = frozendict(
    {0: "None", 0.25: "¼ as many", 0.5: "Half as many", 1: "Normal", 2: "Twice as many", 4: "4 times as many"}
)
_CHECK_INTERVAL_LABELS = frozendict[float, str](
    {
        60: "every hour",
        90: "every 90 min",
        120: "every 2 h",
        240: "every 4 h watch",
        480: "every 8 h",
        1440: "once a day",
    }
)
_BAR_FIELDS = "encounter_frequency", "check_minutes"  # the conditions that have a control on the bar
_MORE_POPUP_WIDTH = 400  # pixels


class _SettingsBar(QToolBar):
    """A row of labelled controls that edit the current trip."""

    def __init__(self, workspace: Workspace, title: str, object_name: str) -> None:
        super().__init__(title)
        set_properties(self, objectName=object_name, movable=False, iconSize=QSize(18, 18))
        self._document = workspace.document
        workspace.document.changed.connect(self._sync_controls)

    def _sync_controls(self) -> None:
        raise NotImplementedError

    def _add_group(self, text: str, *widgets: tuple[QWidget, str]) -> None:
        """Add a label, and then each widget with its description."""
        if text:
            self.addWidget(create_label(text, "bar-label"))
        for widget, description in widgets:
            set_properties(widget, toolTip=escape_tooltip(description), accessibleName=description)
            self.addWidget(widget)

    def _update_trip(self, text: str, gesture: object = None, **changes: Any) -> None:
        self._document.edit_trip(text, replace(self._document.trip, **changes), gesture=gesture)
        self._sync_controls()

    def _update_section(self, section: str, text: str, gesture: object = None, **changes: Any) -> None:
        """Change fields of the trip's `section`, which is `conditions` or `schedule`."""
        self._update_trip(text, gesture, **{section: replace(getattr(self._document.trip, section), **changes)})


class _DropDownButton(QPushButton):
    """A button that shows a menu's arrow, for a popup that is no QMenu."""

    def initStyleOption(self, option: QStyleOptionButton) -> None:
        super().initStyleOption(option)
        option.features |= QStyleOptionButton.ButtonFeature.HasMenu

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(16, 0)


class TripBar(_SettingsBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Trip", "trip-bar")
        self._actions, self._banner = workspace.actions, workspace.banner
        self.party, self.rules, self.pace = ValueComboBox(), ValueComboBox(), ValueComboBox()
        self.pace.setItemDelegate(DescribedItemDelegate(self.pace))
        self.season = ValueComboBox((f"in {season}", season) for season in get_args(Season))
        self.goal_buttons = {
            goal: set_properties(
                QPushButton(goal.capitalize()), objectName=goal, checkable=True, toolTip=_GOAL_TOOLTIPS[goal]
            )
            for goal in get_args(Goal)
        }
        self.hours, self.departure = (
            NumberSpinBox(0.5, 24, decimals=1, unit="h a day on land"),
            DayTimeEdit("Departure"),
        )
        self._build_layout()
        self._connect_signals()
        self.setFocusProxy(self.party)

    def _build_layout(self) -> None:
        self.party.setMaximumWidth(190)
        self.rules.setMaximumWidth(160)
        goal_group = QWidget()
        row = QHBoxLayout(goal_group)
        row.setContentsMargins(4, 0, 4, 0)
        row.setSpacing(0)
        for button in self.goal_buttons.values():
            button.setProperty("role", "segment")
            row.addWidget(button)
        self._add_group("Party", (self.party, "Who travels"))
        self._add_editor_button("edit_parties", "Edit")
        self._add_group("Game rules", (self.rules, "The game’s travel rules"))
        self._add_editor_button("house_rules", "Edit")
        self.addSeparator()
        self._add_group("Pace", (self.pace, "Pace"), (self.hours, "Hours of travel a day"), (goal_group, ""))
        self.addSeparator()
        self._add_group("Leave", (self.departure, "Departure"), (self.season, "Season"))

    def _add_editor_button(self, action_name: str, text: str) -> None:
        self._actions[action_name].setIconText(text)
        button = create_tool_button(self._actions[action_name])
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.addWidget(button)

    def _connect_signals(self) -> None:
        self.party.activated.connect(self._change_party)
        self.rules.activated.connect(self._switch_rules)
        self.pace.activated.connect(lambda: self._update_trip("Change the pace", pace=self.pace.value))
        for goal, button in self.goal_buttons.items():
            button.clicked.connect(lambda _, goal=goal: self._update_trip(f"Take the {goal} route", goal=goal))
        self.hours.valueChanged.connect(lambda hours: self._update_trip("Change the hours", self.hours, hours=hours))
        self.departure.edited.connect(self._change_departure)
        self.season.activated.connect(
            lambda: self._update_section("conditions", "Change the season", season=self.season.value)
        )

    def _sync_controls(self) -> None:
        campaign, trip, rules = self._document.campaign, self._document.trip, self._document.rules
        self.party.set_options((party.name, party.name) for party in campaign.parties)
        self.party.set_value(campaign.get_party(trip).name)
        self.rules.set_options(list_available_rules(campaign))
        self.rules.set_value(campaign.rules)
        self._sync_paces()
        self.season.set_value(self._document.season)
        self.season.setEnabled(trip.date is None)
        self.hours.setEnabled(not is_planned(trip.pace))
        self.departure.setEnabled(trip.play is None)
        self.departure.set_clock(trip.reset_play().departure)
        for goal, button in self.goal_buttons.items():
            button.setChecked(goal == trip.goal)
        with QSignalBlocker(self.hours):
            self.hours.setMaximum(max(24 - rules["day.rest"], trip.hours))
            self.hours.setValue(trip.hours)

    def _sync_paces(self) -> None:
        trip = self._document.trip
        paces = get_pace_choices(self._document.rules, trip)
        self.pace.set_options((name.capitalize(), name) for name in paces)
        for row, pace in enumerate(paces.values()):
            self.pace.setItemData(row, pace.help, DESCRIPTION_ROLE)
        self.pace.view().setMinimumWidth(self.pace.view().sizeHintForColumn(0))
        self.pace.set_value(trip.pace)
        self.pace.setToolTip(escape_tooltip(self.pace.currentData(DESCRIPTION_ROLE) or ""))

    def _change_party(self) -> None:
        trip, campaign = replace(self._document.trip, party=self.party.value), self._document.campaign
        if campaign.get_party(trip) != campaign.get_party(self._document.trip):
            self._document.edit_trip("Change the party", continue_from_now(campaign, trip))
        self._sync_controls()

    def _change_departure(self) -> None:
        trip = self._document.trip.with_departure(self.departure.clock)
        self._document.edit_trip("Change the departure", trip, gesture=self.departure)

    def _switch_rules(self) -> None:
        campaign, notes = switch_rules(self._document.campaign, self.rules.value)
        self._document.edit("Change the rules", campaign)
        if notes:
            self._banner.show_message(" ".join(notes))


class OptionsBar(_SettingsBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Route options", "options-bar")
        self.transports_button = _DropDownButton()
        self.keep_to_roads, self.lodging = QCheckBox("Keep to roads"), QCheckBox("Sleep in settlements")
        self.avoid_box = AvoidBox(workspace)
        self.frequency, self.check_interval = ValueComboBox(), ValueComboBox()
        self.more_button = set_properties(
            QToolButton(),
            text="More options",
            icon=get_icon("tune-variant"),
            toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon,
        )
        self._add_group("Travel by", (self.transports_button, "The ways of travel that the route may use"))
        self._add_group(
            "",
            (self.keep_to_roads, "Take the route with the fewest miles off roads and trails"),
            (self.lodging, "End a day a little early or late to sleep in a settlement"),
            (self.more_button, "Weather, the game’s optional rules, and how far a day may stretch"),
        )
        self.addSeparator()
        self._add_group("", (self.avoid_box, "Places and areas that this trip stays out of"))
        self.addSeparator()
        self._add_group("Encounter rate", (self.frequency, "Make encounters rarer or more frequent"))
        self._add_group(
            "Encounter roll",
            (self.check_interval, "How often you roll for an encounter while travelling. The odds stay the same"),
        )
        self._connect_signals()

    def _connect_signals(self) -> None:
        self.transports_button.clicked.connect(self._show_transports_popup)
        self.keep_to_roads.clicked.connect(
            lambda checked: self._update_trip("Change keeping to roads", keeps_to_roads=checked)
        )
        self.lodging.clicked.connect(
            lambda checked: self._update_section("schedule", "Change where to sleep", lodging=checked)
        )
        self.frequency.activated.connect(
            lambda: self._update_section(
                "conditions", "Change the encounter frequency", encounter_frequency=self.frequency.value
            )
        )
        self.check_interval.activated.connect(
            lambda: self._update_section("conditions", "Change when to roll", check_minutes=self.check_interval.value)
        )
        self.more_button.clicked.connect(self._show_more_popup)

    def _sync_controls(self) -> None:
        trip = self._document.trip
        names = [_format_transport(transport) for transport in trip.conditions.transports or ("ground",)]
        text = ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"
        self.transports_button.setText(f"{text.capitalize()}{' only' if len(names) == 1 else ''}")
        self.keep_to_roads.setChecked(trip.keeps_to_roads)
        self.lodging.setChecked(trip.schedule.lodging)
        frequency = trip.conditions.encounter_frequency
        labels = {frequency: f"{format_number(frequency)} times as many", **_FREQUENCY_LABELS}
        self.frequency.set_options((labels[factor], factor) for factor in sorted(labels))
        self.frequency.set_value(frequency)
        self._sync_check_interval()

    def _sync_check_interval(self) -> None:
        """List the intervals. That of the rules has the value None, so that it follows a change of rules."""
        default_minutes = self._document.rules["encounters.check_minutes"]
        chosen_minutes = self._document.trip.conditions.check_minutes
        labels: dict[float, str] = {
            default_minutes: f"every {format_duration(default_minutes / 60)}",
            **_CHECK_INTERVAL_LABELS,
        }
        self.check_interval.set_options(
            (labels[minutes], None if minutes == default_minutes else minutes) for minutes in sorted(labels)
        )
        self.check_interval.set_value(None if chosen_minutes == default_minutes else chosen_minutes)

    def _on_field_edited(self, section: str, value: object, field: str) -> None:
        self._update_section(section, "Change the options", (self, field), **{field: getattr(value, field)})

    def _change_wilderness(self, options: WildernessOptions) -> None:
        campaign, trip = set_wilderness(self._document.campaign, self._document.trip, options)
        self._document.edit_trip("Change the weather option", trip, campaign=campaign)

    def _show_transports_popup(self) -> None:
        popup = Popup(self)
        popup.column_layout.addWidget(create_label("The route may go by", "heading"))
        for transport in self._document.rules.transports:
            check_box = set_properties(
                QCheckBox(_format_transport(transport)),
                objectName=transport,
                checked=transport in self._document.trip.conditions.transports,
            )
            check_box.clicked.connect(partial(self._toggle_transport, check_box, transport))
            popup.column_layout.addWidget(check_box)
        popup.show_under(self.transports_button)

    def _toggle_transport(self, check_box: QCheckBox, transport: TransportType, _: bool = False) -> None:
        """Toggle `transport`, unless it is the only one allowed."""
        allowed = {*self._document.trip.conditions.transports} ^ {transport}
        if transports := tuple(candidate for candidate in self._document.rules.transports if candidate in allowed):
            self._update_section("conditions", "Change the ways of travel", transports=transports)
        else:
            check_box.setChecked(True)

    def _show_more_popup(self) -> None:
        popup = Popup(self)
        popup.setFixedWidth(_MORE_POPUP_WIDTH)
        trip, rules = self._document.trip, self._document.rules
        weather_form = Form(trip.wilderness, ["weather"], shows_help=True)
        weather_form.edited.connect(self._change_wilderness)
        popup.column_layout.addWidget(weather_form)
        condition_fields = [field for field in get_condition_fields(rules) if field not in _BAR_FIELDS]
        lodging_fields = ["early_hours", "late_hours"] if trip.schedule.lodging else []
        for heading, section, fields in (
            ("", "schedule", ["pushes_on"]),
            ("To sleep in a settlement, the party will", "schedule", lodging_fields),
            (f"Optional rules of {rules.title}", "conditions", condition_fields),
        ):
            if fields:
                form = Form(getattr(trip, section), fields, shows_help=True)
                form.edited.connect(partial(self._on_field_edited, section))
                if heading:
                    popup.column_layout.addSpacing(6)
                    popup.column_layout.addWidget(create_label(heading, "heading"))
                popup.column_layout.addWidget(form)
        popup.show_under(self.more_button)


def _format_transport(transport: TransportType) -> str:
    return "Land" if transport == "ground" else transport.capitalize()
