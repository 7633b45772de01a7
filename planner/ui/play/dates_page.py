"""The Dates tab: the trip's start date, and the weather of each coming day."""

from dataclasses import replace
from typing import get_args

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSizePolicy, QWidget

from planner.editing.dates import set_bad_weather, set_start_date, suggest_start_date
from planner.editing.seeds import reseed_weather
from planner.model.calendar import Date
from planner.model.clock import get_day
from planner.model.geometry import COMPASS_POINTS
from planner.model.trip import Trip
from planner.model.weather import Sky, Temperature, Weather, Wind
from planner.simulation.trip_calendar import TripCalendar
from planner.ui.controls import create_button, create_row
from planner.ui.forms import Form
from planner.ui.play.controller import PlayController
from planner.ui.play.page import PlayPanelPage
from planner.ui.play.status import capitalize_first
from planner.ui.text_table import Row, TextTable
from planner.ui.widgets import NumberSpinBox, ValueComboBox, create_label, set_properties
from planner.ui.workspace import Workspace

_EXTRA_DAY_COUNT = 2  # days listed after the arrival, which bad weather may delay
_MIN_WEATHER_DAY_COUNT = 14


class WeatherEditor(QWidget):
    """Edits the weather of one day."""

    edited = Signal(object)  # the Weather, or None to leave the day to the seed

    def __init__(self) -> None:
        super().__init__()
        self.title_label = create_label(role="heading")
        self.reset_button = create_button(
            "Use the rolled weather", lambda: self.edited.emit(None), "Discard what you set for this day.", "link"
        )
        self.sky = ValueComboBox((sky.capitalize(), sky) for sky in get_args(Sky))
        self.temperature = ValueComboBox((name.capitalize(), name) for name in get_args(Temperature))
        self.wind = ValueComboBox((name.capitalize(), name) for name in get_args(Wind))
        self.wind_from = ValueComboBox((name, index) for index, name in enumerate(COMPASS_POINTS))
        self._boxes = {"Sky": self.sky, "Temperature": self.temperature, "Wind": self.wind, "From": self.wind_from}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        grid.addLayout(create_row(self.title_label, None, self.reset_button), 0, 0, 1, len(self._boxes))
        for column, (name, box) in enumerate(self._boxes.items()):
            box.setAccessibleName(name)
            box.activated.connect(self._emit_weather)
            grid.addWidget(create_label(name, "muted"), 1, column)
            grid.addWidget(box, 2, column)

    def set_day(self, day: int, weather: Weather, *, is_overridden: bool) -> None:
        self.title_label.setText(f"Set the weather of day {day}")
        self.reset_button.setVisible(is_overridden)
        for box, value in zip(self._boxes.values(), weather, strict=True):
            box.set_value(value)

    def _emit_weather(self) -> None:
        self.edited.emit(Weather(*(box.value for box in self._boxes.values())))


class DatesPage(PlayPanelPage):
    def __init__(self, workspace: Workspace, controller: PlayController) -> None:
        super().__init__(workspace, controller)
        self.dated_box = QCheckBox("Day 1 has a date")
        self.day = set_properties(NumberSpinBox(1, 1000, decimals=0), accessibleName="Day of the month")
        self.month = set_properties(ValueComboBox(), accessibleName="Month", minimumWidth=100)
        self.year = set_properties(NumberSpinBox(-999_999, 999_999, decimals=0), accessibleName="Year", prefix="year ")
        self.calendar_button = create_button(
            "Calendar…", workspace.actions["edit_calendar"].trigger, "Edit its months and seasons."
        )
        self.summary = create_label(role="muted", wrap=True)
        self.days = TextTable("Days of the trip", ("Bad weather", "Date", "Season"), 2)
        self.days.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.weather_editor = WeatherEditor()
        self.reroll_button = create_button(
            "Reroll the weather", self._reroll_weather, "For the whole campaign. The days that you set are kept."
        )
        self._weather_by_day: dict[int, Weather] = {}  # empty if the trip has no weather
        self.weather_form = Form(Trip(), ["weather_speed"])
        header = create_row(self.dated_box, None)
        header.addWidget(self.calendar_button)
        self.column_layout.addLayout(header)
        self.column_layout.addLayout(create_row(self.day, self.month, self.year))
        self.column_layout.addLayout(summary_row := create_row(self.summary, self.reroll_button))
        summary_row.setStretch(0, 1)
        self.column_layout.addWidget(self.days, 1)
        self.column_layout.addWidget(self.weather_editor)
        self.column_layout.addWidget(self.weather_form)
        self.dated_box.clicked.connect(self._set_dated)
        for signal in (self.day.valueChanged, self.month.activated, self.year.valueChanged):
            signal.connect(self._set_date)
        self.days.check_toggled.connect(self._set_bad_weather)
        self.days.selection_changed.connect(self._sync_weather_editor)
        self.weather_editor.edited.connect(self._override_weather)
        self.weather_form.edited.connect(lambda trip: self._document.edit_trip("Set the speed in bad weather", trip))

    def refresh(self) -> None:
        trip, calendar = self._document.trip, self._document.rules.calendar
        date = calendar.to_date(calendar.to_day_index(trip.date or self._suggest_date()))
        self.dated_box.setChecked(trip.date is not None)
        self.month.set_options((month.name, number) for number, month in enumerate(calendar.months, 1))
        self.month.set_value(date.month)
        with QSignalBlocker(self.day), QSignalBlocker(self.year):
            self.day.setMaximum(calendar.months[date.month - 1].days)
            self.day.setValue(date.day)
            self.year.setValue(date.year)
        for field in (self.day, self.month, self.year):
            field.setEnabled(trip.date is not None)
        self.weather_form.set_value(trip)
        if self._workspace.plan_controller.is_up_to_date:
            self._sync_days()

    @property
    def _trip_calendar(self) -> TripCalendar:
        return TripCalendar(self._document.rules.calendar, self._document.trip)

    @property
    def _selected_day(self) -> int:
        """The selected day, or else the first. Requires `_weather_by_day`."""
        day: int = self.days.selected_key
        return day if day in self._weather_by_day else min(self._weather_by_day)

    def _sync_days(self) -> None:
        trip, trip_calendar, itinerary = self._document.trip, self._trip_calendar, self._route_itinerary
        status = self._build_status() if trip.wilderness.weather else None
        first_day = get_day(status.state.day_start if status else trip.departure)
        last_day = get_day(itinerary.arrival) if itinerary else first_day
        if not trip.date:
            self.summary.setText(f"With no date, it is {trip.conditions.season} all the way.")
        else:
            self.summary.setText(f"Arrives {trip_calendar.format_date(last_day, year=True)}." if itinerary else "")
        end_day = max(last_day + _EXTRA_DAY_COUNT + 1, first_day + _MIN_WEATHER_DAY_COUNT if status else 0)
        days = sorted({*range(first_day, end_day), *(day for day in trip.conditions.bad_weather if day >= first_day)})
        self._weather_by_day = {}
        if status and status.state.weather:
            # Each day has the weather where the party starts it: along the route, and afterward at its end.
            known = {**(itinerary.trip_calendar.weather if itinerary else {}), first_day: status.state.weather}
            point = trip.waypoints[-1].point if itinerary else status.state.inner_point
            self._weather_by_day = {day: known.get(day) or status.get_weather(day, point) for day in days}
        # The plain ticks are superseded by the weather, but a trip that has some can still clear them.
        shows_ticks = not self._weather_by_day or bool(trip.conditions.bad_weather)
        self.days.set_headings(
            ("Bad weather" if shows_ticks else "Day", "Date", "Weather" if self._weather_by_day else "Season")
        )
        self.days.set_rows([self._build_row(day, last_day if itinerary else end_day, shows_ticks) for day in days])
        self.days.setColumnHidden(1, trip.date is None)
        self.weather_form.setVisible(shows_ticks)
        self.reroll_button.setVisible(bool(self._weather_by_day))
        self._sync_weather_editor()

    def _build_row(self, day: int, last_day: int, shows_tick: bool) -> Row:
        trip_calendar = self._trip_calendar
        season, is_overridden = trip_calendar.get_season(day), self._is_overridden(day)
        starts_season = season != trip_calendar.get_season(day - 1)
        text = f"{season} begins" if starts_season else season
        if weather := self._weather_by_day.get(day):
            remarks = [*(["set by you"] if is_overridden else []), *([text] if starts_season else [])]
            text = " · ".join([capitalize_first(weather.label), *remarks])
        return Row(
            (f"Day {day}", trip_calendar.format_date(day), text),
            "strong" if starts_season or is_overridden else "muted" if day > last_day else "plain",
            day,
            trip_calendar.has_bad_weather(day) if shows_tick else None,
        )

    def _is_overridden(self, day: int) -> bool:
        day_index, overrides = self._trip_calendar.to_day_index(day), self._document.campaign.weather.overrides
        return day in self._weather_by_day and any(override.day_index == day_index for override in overrides)

    def _sync_weather_editor(self) -> None:
        self.weather_editor.setVisible(bool(self._weather_by_day))
        if self._weather_by_day:
            day = self._selected_day
            self.weather_editor.set_day(day, self._weather_by_day[day], is_overridden=self._is_overridden(day))

    def _suggest_date(self) -> Date:
        document = self._document
        return suggest_start_date(document.rules.calendar, document.campaign.trips, document.trip.conditions.season)

    def _set_dated(self, is_dated: bool) -> None:
        self._set_start_date(self._suggest_date() if is_dated else None)

    def _set_date(self) -> None:
        calendar, date = (
            self._document.rules.calendar,
            Date(int(self.year.value()), self.month.value, int(self.day.value())),
        )
        self._set_start_date(calendar.to_date(calendar.to_day_index(date)))

    def _set_start_date(self, date: Date | None) -> None:
        document = self._document
        campaign, trip = set_start_date(document.campaign, document.rules.calendar, document.trip, date)
        document.edit_trip("Date the trip", trip, campaign=campaign)

    def _set_bad_weather(self, day: int, is_bad: bool) -> None:
        self._document.edit_trip("Mark the weather", set_bad_weather(self._document.trip, day, is_bad))

    def _override_weather(self, weather: Weather | None) -> None:
        campaign = self._document.campaign
        settings = campaign.weather.with_override(self._trip_calendar.to_day_index(self._selected_day), weather)
        self._document.edit("Set the weather", replace(campaign, weather=settings))

    def _reroll_weather(self) -> None:
        self._document.edit("Reroll the weather", reseed_weather(self._document.campaign))
