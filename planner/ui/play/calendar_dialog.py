"""A dialog that edits the campaign's calendar."""

from dataclasses import replace
from typing import get_args

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout

from planner.editing.dates import replace_months
from planner.model.calendar import MAX_MONTHS, Calendar, Month, SeasonStart
from planner.model.terrain import Season
from planner.ui.controls import create_button, create_row
from planner.ui.forms import Form
from planner.ui.play.edit_dialog import CampaignEditDialog
from planner.ui.play.entry_table import EntryTable
from planner.ui.widgets import NumberSpinBox, ValueComboBox, create_label, resize_within_screen, set_properties
from planner.ui.workspace import Workspace


class CalendarDialog(CampaignEditDialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Calendar")
        self.months = EntryTable(("Month", "Days"), range(1, 1001), 30, 100)
        self.year_length_label = create_label(role="muted")
        self.names_form = Form(self._calendar, ["weekdays", "era"])
        self.season_editors: dict[Season, tuple[NumberSpinBox, ValueComboBox]] = {}
        seasons = QFormLayout()
        for season in get_args(Season):
            day = set_properties(NumberSpinBox(1, 1000, decimals=0), accessibleName=f"Day on which {season} begins")
            month = set_properties(ValueComboBox(), accessibleName=f"Month in which {season} begins")
            day.valueChanged.connect(self._on_seasons_edited)
            month.activated.connect(self._on_seasons_edited)
            self.season_editors[season] = day, month
            seasons.addRow(f"{season.capitalize()} begins", create_row(day, month))
        self.reset_button = create_button("Back to the game's own", self._reset_calendar)
        button_row = create_row(
            create_button("Add", self.months.edit_new_entry), create_button("Remove", self.months.remove_selected), None
        )
        button_row.addWidget(self.year_length_label)
        self.column_layout.addWidget(self.months, 1)
        self.column_layout.addLayout(button_row)
        self.column_layout.addLayout(seasons)
        self.column_layout.addWidget(self.names_form)
        self._add_footer(self.reset_button)
        resize_within_screen(self, 440, 660)
        self.months.edited.connect(self._on_months_edited)
        self.names_form.edited.connect(self._set_calendar)
        self._load_calendar()

    @property
    def _calendar(self) -> Calendar:
        return self._document.rules.calendar

    def _load_calendar(self) -> None:
        self.months.set_entries([(month.name, month.days) for month in self._calendar.months])
        self._sync_controls()

    def _sync_controls(self) -> None:
        calendar = self._calendar
        self.year_length_label.setText(f"{calendar.year_days:,} days in a year")
        self.names_form.set_value(calendar)
        self.reset_button.setEnabled(self._document.campaign.calendar is not None)
        for season, (day, month) in self.season_editors.items():
            start = next((start for start in calendar.seasons if start.season == season), None)
            month_number = min(start.month, len(calendar.months)) if start else None
            month.set_options(
                [*((option.name, position) for position, option in enumerate(calendar.months, 1)), ("Never", None)]
            )
            month.set_value(month_number)
            with QSignalBlocker(day):
                day.setMaximum(calendar.months[month_number - 1].days if month_number else 1)
                day.setValue(start.day if start else 1)
            day.setEnabled(start is not None)

    def _on_months_edited(self) -> None:
        months = tuple(Month(*entry) for entry in self.months.entries)
        if not 1 <= len(months) <= MAX_MONTHS:
            self._show_error(f"A year needs from 1 to {MAX_MONTHS} months. Until it has, the last ones hold.")
            return
        self._set_calendar(replace_months(self._calendar, months))

    def _on_seasons_edited(self) -> None:
        starts = [
            SeasonStart(season, month.value, int(day.value()))
            for season, (day, month) in self.season_editors.items()
            if month.value
        ]
        if starts:
            self._set_calendar(replace(self._calendar, seasons=tuple(starts)))
        else:
            self._sync_controls()
            self._show_error("A year needs at least one season.")

    def _set_calendar(self, calendar: Calendar | None) -> None:
        self._commit(replace(self._document.campaign, calendar=calendar))
        self._sync_controls()

    def _reset_calendar(self) -> None:
        self._set_calendar(None)
        self._load_calendar()
