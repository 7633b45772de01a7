"""A trip's days by the calendar: their dates, seasons and weather."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from planner.errors import InvalidInputError
from planner.model.calendar import Calendar, Date
from planner.model.terrain import Season
from planner.model.trip import Trip
from planner.model.weather import Weather

_MAX_YEAR = 999_999


@dataclass(frozen=True)
class TripCalendar:
    """Days count from 1, as in the trip. An undated trip stays in one season."""

    calendar: Calendar
    trip: Trip
    weather: Mapping[int, Weather] = frozendict()  # by day, where it is known

    def format_date(self, day: int, *, year: bool = False) -> str:
        return self.calendar.format_date(self.to_day_index(day), year=year) if self.trip.date else ""

    def get_season(self, day: int) -> Season:
        return self.calendar.get_season(self.to_day_index(day)) if self.trip.date else self.trip.conditions.season

    def has_bad_weather(self, day: int) -> bool:
        return day in self.trip.conditions.bad_weather

    def get_remarks(self, day: int) -> list[str]:
        remarks = [f"{self.get_season(day)} begins"] if self.get_season(day) != self.get_season(day - 1) else []
        if day in self.weather:
            remarks.append(self.weather[day].label)
        return [*remarks, "bad weather"] if self.has_bad_weather(day) else remarks

    def format_heading(self, day: int) -> str:
        """Return what follows a day's number."""
        return " · ".join(filter(None, [self.format_date(day), *self.get_remarks(day)]))

    def format_title(self, day: int) -> str:
        return " · ".join(filter(None, [f"Day {day}", self.format_heading(day)]))

    def to_day_index(self, day: int) -> int:
        """Return the days since the start of year 1, where an undated trip begins."""
        return self.calendar.to_day_index(self.trip.date or Date()) + day - 1


def parse_date(calendar: Calendar, text: str) -> Date:
    """Parse `12 March 1023`, `March 12th, 1023` or `1023-03-12`. A date with no year is in year 1."""
    normalized = " ".join(text.casefold().split())
    names = [month.name.casefold() for month in calendar.months]
    # The longest name first, so that "Month 12" is not taken for "Month 1".
    matches = [name for name in sorted(names, key=len, reverse=True) if re.search(_to_pattern(name), normalized)]
    rest = re.sub(_to_pattern(matches[0]), " ", normalized, count=1) if matches else ""
    numbers = re.findall(r"(?<!\S)-\d+|\d+", rest)
    if numeric := re.fullmatch(r"(-?\d{1,6})-(\d{1,3})-(\d{1,4})", normalized):
        year, month, day = map(int, numeric.groups())
    elif len(numbers) in (1, 2):
        day, month, year = int(numbers[0][:9]), names.index(matches[0]) + 1, int([*numbers, "1"][1][:9])
    else:
        months = ", ".join(month.name for month in calendar.months)
        raise InvalidInputError(
            f'{text!r} is not a date. Write it like "1 {calendar.months[0].name} 1023". Months: {months}.'
        )
    if not 1 <= month <= len(names):
        raise InvalidInputError(f"{text!r} is not a date: the year has {len(names)} months.")
    if not 1 <= day <= (named_month := calendar.months[month - 1]).days:
        raise InvalidInputError(
            f"{text!r} is not a date: {named_month.name} has {named_month.days} days. Give the day before the year."
        )
    if abs(year) > _MAX_YEAR:
        raise InvalidInputError(f"{text!r} is not a date: a year has at most six digits.")
    return Date(year, month, day)


def _to_pattern(name: str) -> str:
    """Return a regular expression that matches `name` as whole words."""
    return rf"(?<!\w){re.escape(name)}(?!\w)"
