"""The Play tab: the party's situation, its moves, pending checks, event forms and the log."""

from collections import Counter
from functools import partial
from random import Random

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from planner.editing.bearings import restore_bearings
from planner.model.clock import format_duration, format_time, get_day
from planner.model.play import PlaySession
from planner.model.trip import Trip
from planner.play import commands
from planner.play.journal import JournalLine, build_journal
from planner.play.moves import Forage, Go, Rest, Search, Sleep, find_interrupted_move
from planner.play.session import start_session
from planner.simulation.encounters import roll_encounters
from planner.simulation.itinerary import Itinerary
from planner.simulation.trip_calendar import TripCalendar
from planner.ui.controls import create_button, create_row, set_value_silently
from planner.ui.icons import get_icon
from planner.ui.play.controller import PlayController, has_destination, list_last_encounters
from planner.ui.play.event_forms import DelayForm, EventForm, InjuryForm, NoteForm, StrainForm, TextForm
from planner.ui.play.keys import PlayKeyFilter
from planner.ui.play.page import PlayPanelPage
from planner.ui.play.status import PartyStatus, format_position
from planner.ui.play.token_tool import TokenTool
from planner.ui.play.weather_layer import get_sky_icons
from planner.ui.play.widgets import EncounterCard, HaltButton, NotesView, RollPrompt, StatusRow
from planner.ui.play.wilderness_forms import StockForm, WildernessPopup
from planner.ui.text_table import Row, RowStyle, TextTable
from planner.ui.widgets import ElidedLabel, NumberSpinBox, create_label, set_properties
from planner.ui.workspace import Workspace

_NO_PARTY_MESSAGE = (
    "Click the map to put the party there, and then click wherever it goes.\n\n"
    "To play along a planned route instead, find the route first."
)
_STATIONARY_STEP_LABELS = {"camp": "Sleep", "stay": "Stay", "wait": "Wait"}
_REST_HOURS = 1, 2, 4, 8, 24


def _create_row_widget(*widgets: QWidget | None) -> QWidget:
    row = QWidget()
    row.setLayout(layout := create_row(*widgets))
    layout.setContentsMargins(0, 0, 0, 0)
    return row


class PlayPage(PlayPanelPage):
    weather_edit_requested = Signal()

    def __init__(self, workspace: Workspace, controller: PlayController, tool: TokenTool) -> None:
        super().__init__(workspace, controller)
        self.time_label, self.location_label = ElidedLabel("heading"), ElidedLabel()
        self.wilderness_button = create_button(
            "Wilderness rules…", self._show_wilderness_popup, "Weather, getting lost, and food and water."
        )
        self.no_party_label = create_label(_NO_PARTY_MESSAGE, wrap=True)
        self._create_move_controls()
        self._create_status_widgets()
        self.pending_checks = set_properties(
            TextTable("Saves to roll", ("Tick who failed", "Roll"), 1), minimumHeight=72
        )
        self.log = set_properties(
            TextTable("Log", ("", ""), 1), contextMenuPolicy=Qt.ContextMenuPolicy.CustomContextMenu, minimumHeight=52
        )
        self.destination_button = create_button(
            "Destination…", tool.start_picking_destination, "Click a destination on the map, to plan a route there."
        )
        self.note_button = create_button("Note…", partial(self._show_form, NoteForm), "Write in the log.")
        self.record_button, self.more_button = QPushButton("Record"), QPushButton("More")
        self._build_menus()
        self._build_layout()
        self.pending_checks.check_toggled.connect(self._set_check_failed)
        self.log.activated.connect(self._edit_log_entry)
        self.log.customContextMenuRequested.connect(self._show_log_menu)
        controller.changed.connect(self._refresh_if_visible)
        buttons = {"S": self.search_button, "F": self.forage_button, "T": self.rest_button, "N": self.camp_button}
        PlayKeyFilter(
            workspace, controller, {key: partial(self._press_halt_button, button) for key, button in buttons.items()}
        )

    def refresh(self) -> None:
        trip, session, status = self._document.trip, self._controller.session, self._build_status()
        has_party, is_routed = bool(trip.waypoints), has_destination(trip)
        title = TripCalendar(self._document.rules.calendar, trip).format_title(get_day(trip.departure))
        self.time_label.setText(f"{format_time(trip.departure)} · {title}")
        self.no_party_label.setVisible(not has_party)
        for widget in (self.location_label, self._halt_row):
            widget.setVisible(has_party)
        for button in (self.destination_button, self.note_button, self.record_button, self.more_button):
            button.setEnabled(has_party)
        for widget in (self._step_row, self.next_step_label):
            widget.setVisible(is_routed)
        self._step_row.setEnabled(self._controller.can_step())
        if self._workspace.plan_controller.is_up_to_date:  # keep the previous text until then, to avoid flicker
            self._show_next_step(self._route_itinerary)
        self._show_step_distance()
        self._show_status(status)
        self.encounter_card.set_encounters(list_last_encounters(trip), self._describe_continuation() if status else "")
        self.roll_prompt.set_request(self._controller.roll_request)
        if self._controller.roll_request:
            self.encounter_card.hide()
        self._show_pending_checks(session)
        self.log.set_rows(self._build_log_rows(session) if session else [], scroll_to_end=True)

    def _create_move_controls(self) -> None:
        controller, request_move = self._controller, self._controller.request_move
        self.next_hour_button = create_button(
            "Next hour", controller.play_next_hour, "Play the next row of the itinerary (F7).", "primary"
        )
        self.next_event_button = create_button(
            "Next event", controller.play_to_next_event, "Play on until something happens (F8)."
        )
        self.to_camp_button = create_button(
            "To camp", controller.play_to_camp, "Play on until the party stops for the night (Shift+F8)."
        )
        self._step_row = _create_row_widget(self.next_hour_button, self.next_event_button, self.to_camp_button)
        self.next_step_label = ElidedLabel("muted")
        self.push_on_button = create_button("Push on for another hour", controller.push_on, "", "link")
        self.search_button = HaltButton(
            "Search", "S", "Search here for undiscovered places.", lambda _: request_move("Search", Search())
        )
        self.forage_button = HaltButton(
            "Forage", "F", "Look for food and water.", lambda hours: request_move("Forage", Forage(hours))
        )
        self.rest_button = HaltButton(
            "Rest", "T", "Let time pass here.", lambda hours: request_move("Rest", Rest(hours))
        )
        self.rest_button.set_durations(_REST_HOURS)
        self.camp_button = HaltButton(
            "Camp", "N", "Stay here until tomorrow morning.", lambda _: request_move("Camp", Sleep())
        )
        self._halt_row = _create_row_widget(self.search_button, self.forage_button, self.rest_button, self.camp_button)
        self.step_distance = set_properties(NumberSpinBox(0.1, 1000, decimals=1), accessibleName="Distance of a move")
        self.step_distance.valueChanged.connect(self._set_step_distance)
        self.step_distance.editingFinished.connect(self._focus_map)
        self._distance_row = _create_row_widget(
            create_label("A direction key moves the party"), self.step_distance, None
        )

    def _create_status_widgets(self) -> None:
        controller = self._controller
        self.encounter_card, self.roll_prompt = (
            EncounterCard(controller),
            RollPrompt(controller, self._workspace.canvas),
        )
        self.lost_row = StatusRow()
        self.weather_row = StatusRow(
            create_button("Change…", self.weather_edit_requested.emit, "See or set each day's weather.", "link")
        )
        self.stock_row = StatusRow(
            create_button("Change…", partial(self._show_form, StockForm), "Record what is bought or lost.", "link")
        )
        self.strain_row, self.targets_label, self.notes = StatusRow(), create_label(wrap=True), NotesView()

    def _build_menus(self) -> None:
        self.record_button.setMenu(record_menu := QMenu(self))
        record_menu.addAction("An injury, a cure or a lost mount…", partial(self._show_form, InjuryForm))
        record_menu.addAction("Strain or recovery…", partial(self._show_form, StrainForm))
        record_menu.addAction("Lost time…", partial(self._show_form, DelayForm))
        self.more_button.setMenu(more_menu := QMenu(self))
        draw_encounter = partial(self._controller.apply_edit, "Draw an encounter", self._draw_encounter)
        more_menu.addAction("Draw an encounter", draw_encounter)
        restore = partial(
            self._controller.apply_edit,
            "Tell the party where it is",
            lambda trip: restore_bearings(start_session(trip)[0]),
        )
        self._restore_action = more_menu.addAction("Tell the lost party where it is", restore)
        more_menu.addSeparator()
        more_menu.addActions([self._workspace.actions[name] for name in ("export_journal", "start_over")])

    def _build_layout(self) -> None:
        column = self.column_layout
        column.setSpacing(4)
        column.setContentsMargins(14, 6, 12, 8)
        column.addLayout(title_row := create_row(self.time_label, self.wilderness_button))
        title_row.setStretch(0, 1)
        # Widgets that come and go with each move are below the buttons, so that the buttons do not shift.
        for widget in (
            self.no_party_label,
            self.location_label,
            self._step_row,
            self.next_step_label,
            self._halt_row,
            self._distance_row,
            self.push_on_button,
            self.roll_prompt,
            self.encounter_card,
            self.lost_row,
            self.weather_row,
            self.stock_row,
            self.strain_row,
            self.targets_label,
        ):
            column.addWidget(widget)
        for view, stretch in ((self.pending_checks, 3), (self.notes, 3), (self.log, 2)):
            view.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
            column.addWidget(view, stretch)
        column.addLayout(create_row(self.destination_button, self.note_button, self.record_button, self.more_button))

    def _press_halt_button(self, button: HaltButton) -> None:
        """A hidden tab does not refresh, so the button's duration may be out of date."""
        if status := self._build_status():
            self._show_status(status)
            button.click()

    def _focus_map(self) -> None:
        """Return the focus to the map after Enter, since the spin box would consume the heading keys."""
        if self.step_distance.hasFocus():
            self._workspace.canvas.setFocus()

    def _set_step_distance(self, distance: float) -> None:
        self._controller.set_step_miles(distance / self._document.campaign.units.per_mile)

    def _show_form(self, form_class: type[EventForm]) -> None:
        with self._workspace.banner.report_errors():
            form_class(self._workspace, self).show_over(self.destination_button)

    def _show_wilderness_popup(self) -> None:
        WildernessPopup(self._workspace, self).show_under(self.time_label)

    def _show_step_distance(self) -> None:
        units = self._document.campaign.units
        self._distance_row.setVisible(bool(self._document.trip.waypoints) and not self._document.map.grid)
        if not self.step_distance.hasFocus():
            self.step_distance.setSuffix(f" {units}")
            set_value_silently(self.step_distance, self._controller.step_miles * units.per_mile)

    def _show_status(self, status: PartyStatus | None) -> None:
        self._halt_row.setEnabled(status is not None)
        self._restore_action.setVisible(bool(status and status.state.disorientation))
        self.location_label.setText(status.format_location() if status else "")
        self.notes.set_notes(status.list_notes() if status else [])
        if status is None:
            for row in (self.lost_row, self.weather_row, self.stock_row, self.strain_row):
                row.hide()
            return
        self.search_button.set_durations([status.search_hours])
        self.forage_button.set_durations(status.forage_hours)
        sky = status.state.weather.sky if status.state.weather else "clear"
        self.lost_row.set_status(get_icon("compass-off-outline"), status.format_disorientation(), is_problem=True)
        self.weather_row.set_status(get_sky_icons()[sky], status.format_weather())
        self.stock_row.set_status(
            get_icon("food-drumstick-outline"), status.format_stock(), is_problem=status.is_short_of_stock
        )
        self.strain_row.set_status(get_icon("heart-pulse"), status.format_strain())

    def _describe_continuation(self) -> str:
        """Describe what `PlayController.continue_play` would play, or return an empty string."""
        campaign, texts = self._document.campaign, []
        match find_interrupted_move(campaign, self._document.trip):
            case Go(target):
                texts.append(f"Go on to {format_position(campaign.map, target, campaign.units)}.")
            case Search():
                texts.append("Finish the search.")
            case Forage():
                texts.append("Finish foraging.")
            case Sleep():
                texts.append("Sleep until morning.")
        if count := self._controller.paused_move_count:
            texts.append(f"Play the {count} moves that are waiting." if count > 1 else "Play the move that is waiting.")
        return " ".join(texts)

    def _show_next_step(self, itinerary: Itinerary | None) -> None:
        self.push_on_button.setVisible(itinerary is not None and commands.can_push_on(itinerary))
        if not itinerary or not itinerary.entries:
            self.next_hour_button.setText("Next hour")
            self.next_step_label.setText("")
            return
        entry, campaign = itinerary.entries[0], self._document.campaign
        self.next_hour_button.setText(_STATIONARY_STEP_LABELS.get(entry.kind, "Next hour"))
        description = campaign.units.format_distance(entry.miles) if entry.kind == "travel" else entry.kind
        targets = [check.target for check in roll_encounters(itinerary, 1) if check.target]
        odds_text = f" · encounter on d100 ≤ {targets[0]}" if targets else ""
        self.next_step_label.setText(f"Next: {description}, {format_duration(entry.hours)}{odds_text}")

    def _show_pending_checks(self, session: PlaySession | None) -> None:
        checks = session.pending_checks if session else ()
        check_texts = [f"{check.roll}, or {check.stake}" if check.stake else check.roll for check in checks]
        self.pending_checks.set_rows(
            [
                Row((check.who[:30], check_texts[index]), key=index, checked=check.failed)
                for index, check in enumerate(checks)
            ]
        )
        self.pending_checks.setVisible(bool(checks))
        row_height = self.pending_checks.verticalHeader().defaultSectionSize() + 1
        self.pending_checks.setMaximumHeight((max(len(checks), 2) + 1) * row_height + 4)  # with the header
        # With manual dice, a step of several hours leaves several checks to roll.
        targets = Counter(session.encounter_targets if session and self._document.trip.rolls.manual_dice else ())
        target_texts = (
            f"≤ {target} ({count} times)" if count > 1 else f"≤ {target}" for target, count in targets.items()
        )
        self.targets_label.setText(f"Roll d100 for the last step: an encounter on {', '.join(target_texts)}.")
        self.targets_label.setVisible(bool(targets))

    def _build_log_rows(self, session: PlaySession) -> list[Row]:
        def get_row_style(line: JournalLine) -> RowStyle:
            return (
                "accent"
                if line.kind == "encounter"
                else "plain"
                if line.log_index >= session.last_step_index
                else "muted"
            )

        rows = []
        for day in build_journal(self._document.campaign, self._document.trip).days:
            rows.append(Row((day.heading,), "heading"))
            rows += [
                Row(
                    (line.time, line.text),
                    get_row_style(line),
                    None if line.kind == "travel" else line.log_index,
                    tooltip="For the GM only" if line.secret else "",
                )
                for line in day.lines
            ]
        return rows

    def _set_check_failed(self, index: int, failed: bool) -> None:
        text = "Record a failed save" if failed else "Take back a failed save"
        self._controller.apply_edit(
            text, lambda trip: commands.set_check_result(self._document.campaign, trip, index, failed=failed)
        )

    def _draw_encounter(self, trip: Trip, index: int | None = None) -> Trip:
        """Draw an encounter for the party's position, and append it to the log or replace entry `index`."""
        log = trip.play.log if trip.play else ()
        is_night = log[index].is_night if index is not None else bool(log) and log[-1].kind == "camp"
        text = commands.draw_encounter_here(self._document.campaign, trip, Random(), is_night=is_night)
        if index is None:
            return commands.add_log_entry(trip, text, "encounter", secret=True, is_night=is_night)
        return commands.edit_log_entry(trip, index, text)

    def _edit_log_entry(self) -> None:
        if (session := self._controller.session) and (index := self.log.selected_key) is not None:
            TextForm(
                self._workspace,
                self,
                "Change this line",
                session.log[index].text,
                lambda trip, text: commands.edit_log_entry(trip, index, text),
            ).show_under(self.next_hour_button)

    def _show_log_menu(self, position: QPoint) -> None:
        session, index, apply_edit = self._controller.session, self.log.selected_key, self._controller.apply_edit
        if not session or index is None:
            return
        line, menu = session.log[index], QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if line.kind == "encounter" and index >= session.last_step_index:
            menu.addAction(
                "Reroll", partial(apply_edit, "Reroll an encounter", partial(self._draw_encounter, index=index))
            )
        menu.addAction("Change the words…", self._edit_log_entry)
        text = "Put in the players' journal" if line.secret else "Keep from the players' journal"
        menu.addAction(
            text, partial(apply_edit, text, partial(commands.set_entry_secret, index=index, secret=not line.secret))
        )
        menu.addAction(
            "Remove", partial(apply_edit, "Remove a line", partial(commands.edit_log_entry, index=index, text=""))
        )
        menu.popup(self.log.viewport().mapToGlobal(position))
