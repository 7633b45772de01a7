"""The Encounters tab: the upcoming encounter checks and their results."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QSizePolicy

from planner.editing.seeds import MAX_SEED, reseed_randomly
from planner.model.clock import format_time
from planner.model.rolls import Rolls
from planner.simulation.encounters import EncounterRoll, roll_encounters
from planner.simulation.itinerary import Itinerary
from planner.ui.controls import create_button, create_row
from planner.ui.play.controller import PlayController
from planner.ui.play.event_forms import TextForm
from planner.ui.play.page import PlayPanelPage
from planner.ui.text_table import Row, TextTable
from planner.ui.widgets import NumberSpinBox, create_label, escape_tooltip, set_properties
from planner.ui.workspace import Workspace


class EncountersPage(PlayPanelPage):
    def __init__(self, workspace: Workspace, controller: PlayController) -> None:
        super().__init__(workspace, controller)
        self._checks: list[EncounterRoll] = []
        self.summary = create_label(wrap=True)
        self.roll_button = create_button(
            "Roll the trip", lambda: self._set_rolls("Roll encounters", reseed_randomly(self._rolls)), "", "primary"
        )
        self.seed = set_properties(
            NumberSpinBox(0, MAX_SEED, decimals=0), prefix="Seed ", specialValueText="No seed yet"
        )
        set_properties(self.seed, accessibleName="Seed", toolTip=escape_tooltip("The same seed gives the same rolls."))
        self.manual_dice_box, self.show_all_box = QCheckBox("I roll my own dice"), QCheckBox("Show quiet checks")
        self.checks = TextTable("Encounter checks", ("Time", "d100", "What is met"), 2)
        self.checks.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.reroll_button = create_button(
            "Reroll", self._reroll_encounter, "Draw something for this check from the tables."
        )
        self.write_button = create_button("Write in…", self._edit_encounter, "Say yourself what is met.")
        self.clear_button = create_button("Nothing", self._clear_encounter, "Nothing is met at this check.")
        self.tables_button = create_button(
            "Tables…", workspace.actions["edit_tables"].trigger, "Edit the tables, or paste your own."
        )
        self.column_layout.addLayout(create_row(self.roll_button, self.seed, self.tables_button))
        self.column_layout.addLayout(create_row(self.manual_dice_box, self.show_all_box))
        self.column_layout.addWidget(self.summary)
        self.column_layout.addWidget(self.checks, 1)
        self.column_layout.addLayout(create_row(self.reroll_button, self.write_button, self.clear_button))
        self.seed.valueChanged.connect(
            lambda seed: self._set_rolls("Set the seed", self._rolls.reseed(int(seed) or None))
        )
        self.manual_dice_box.clicked.connect(self._set_manual_dice)
        self.show_all_box.toggled.connect(self.refresh)
        self.checks.selection_changed.connect(self._sync_selection)
        self.checks.activated.connect(self._edit_encounter)

    def refresh(self) -> None:
        rolls, itinerary = self._rolls, self._route_itinerary
        self.roll_button.setText("Roll the trip" if rolls.seed is None else "Roll again")
        self.manual_dice_box.setChecked(rolls.manual_dice)
        self.show_all_box.setEnabled(rolls.seed is not None)
        with QSignalBlocker(self.seed):
            self.seed.setValue(rolls.seed or 0)
        if not self._workspace.plan_controller.is_up_to_date:
            return
        self.roll_button.setEnabled(itinerary is not None)
        self._checks = roll_encounters(itinerary) if itinerary else []
        self.summary.setText(self._format_summary(itinerary) if itinerary else self._get_placeholder())
        self.checks.set_rows(self._build_rows(itinerary) if itinerary else [])
        self._sync_selection()

    @property
    def _rolls(self) -> Rolls:
        return self._document.trip.rolls

    @property
    def _selected_check(self) -> EncounterRoll | None:
        check_id = self.checks.selected_key
        return next((check for check in self._checks if check.check_id == check_id), None) if check_id else None

    def _format_summary(self, itinerary: Itinerary) -> str:
        check_count, encounter_count = len(self._checks), sum(bool(check.encounter) for check in self._checks)
        noun = "check" if check_count == 1 else "checks"
        summary = f"{check_count:,} {noun} ahead, {itinerary.expected_encounters:.1f} encounters to expect"
        if self._rolls.seed is None:
            return f"{summary}. Something is met on a d100 of the number shown, or less."
        return f"{summary}: {encounter_count:,} rolled."

    def _build_rows(self, itinerary: Itinerary) -> list[Row]:
        shows_all = self.show_all_box.isChecked() or self._rolls.seed is None
        overridden_ids = {override.check_id for override in self._rolls.overrides}
        day_of_entry = {index: day.number for day in itinerary.days for index in day.entries}
        rows, current_day = [], None
        for check in self._checks:
            if not (check.encounter or check.check_id in overridden_ids or (shows_all and check.target)):
                continue
            if day_of_entry[check.entry_index] != current_day:
                current_day = day_of_entry[check.entry_index]
                rows.append(Row((itinerary.trip_calendar.format_title(current_day),), "heading"))
            entry = itinerary.entries[check.entry_index]
            terrain_text = f"{entry.surface.terrain.label}, {'civilized' if entry.surface.civilized else 'wild'}"
            cells = (
                "night" if check.is_night else format_time(check.clock),
                f"≤ {check.target}",
                check.encounter or terrain_text,
            )
            tooltip = "\n".join(
                filter(None, [terrain_text, check.table_name and f"From the table: {check.table_name}"])
            )
            rows.append(Row(cells, "plain" if check.encounter else "muted", check.check_id, tooltip=tooltip))
        return rows

    def _sync_selection(self) -> None:
        check = self._selected_check
        self.reroll_button.setText("Draw one" if check and not check.encounter else "Reroll")
        self.reroll_button.setEnabled(check is not None)
        self.write_button.setEnabled(check is not None)
        self.clear_button.setEnabled(bool(check and check.encounter))
        self._workspace.canvas_controller.highlight_entries(check and range(check.entry_index, check.entry_index + 1))

    def _set_rolls(self, text: str, rolls: Rolls) -> None:
        self._document.edit_trip(text, replace(self._document.trip, rolls=rolls))

    def _set_manual_dice(self, is_manual: bool) -> None:
        self._set_rolls("Choose who rolls", self._rolls.reseed(None) if is_manual else reseed_randomly(self._rolls))

    def _reroll_encounter(self) -> None:
        if check := self._selected_check:
            self._set_rolls("Reroll an encounter", self._rolls.redraw(check.check_id))

    def _clear_encounter(self) -> None:
        if check := self._selected_check:
            self._set_rolls("Clear an encounter", self._rolls.overwrite(check.check_id, ""))

    def _edit_encounter(self) -> None:
        if check := self._selected_check:
            TextForm(
                self._workspace,
                self,
                "Write in an encounter",
                check.encounter,
                lambda trip, text: replace(trip, rolls=trip.rolls.overwrite(check.check_id, text)),
            ).show_over(self.write_button)
