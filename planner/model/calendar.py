"""A world's calendar: its months, weekdays and season boundaries."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import itemgetter
from typing import Annotated

from annotated_types import Ge, Le, MaxLen, MinLen

from planner.model.base import FieldMeta, Model
from planner.model.terrain import Season

MAX_MONTHS = 100


@dataclass(frozen=True)
class Date(Model):
    year: Annotated[int, Ge(-999_999), Le(999_999)] = 1
    month: Annotated[int, Ge(1), Le(MAX_MONTHS)] = 1
    day: Annotated[int, Ge(1), Le(1000)] = 1


@dataclass(frozen=True)
class Month(Model):
    name: Annotated[str, MinLen(1), MaxLen(100)]
    days: Annotated[int, Ge(1), Le(1000)]


@dataclass(frozen=True)
class SeasonStart(Model):
    """The day of each year on which a season begins."""

    season: Season
    month: Annotated[int, Ge(1), Le(MAX_MONTHS)]
    day: Annotated[int, Ge(1), Le(1000)] = 1


@dataclass(frozen=True)
class Calendar(Model):
    """A date beyond the end of its month or year is clamped to the last valid month and day."""

    months: Annotated[tuple[Month, ...], MinLen(1), MaxLen(MAX_MONTHS)]
    seasons: Annotated[tuple[SeasonStart, ...], MinLen(1), MaxLen(24)]
    weekdays: Annotated[
        tuple[str, ...],
        MaxLen(100),
        FieldMeta("Weekdays", "Separated by commas. Year 1 starts on the first one.", blank="None"),
    ] = ()
    era: Annotated[str, MaxLen(100), FieldMeta("Era", "It follows the year, as in 1023 AF.", blank="None")] = ""

    @property
    def year_days(self) -> int:
        return self._month_starts[-1]

    def to_day_index(self, date: Date) -> int:
        """Return the number of days from the start of year 1 to `date`."""
        month = min(date.month, len(self.months)) - 1
        return (date.year - 1) * self.year_days + self._month_starts[month] + min(date.day, self.months[month].days) - 1

    def to_date(self, day_index: int) -> Date:
        years, days = divmod(day_index, self.year_days)
        month = bisect_right(self._month_starts, days)
        return Date(years + 1, month, days - self._month_starts[month - 1] + 1)

    def get_season(self, day_index: int) -> Season:
        # Before the year's first season start, index -1 gives the last season of the previous year.
        index = bisect_right(self._season_starts, day_index % self.year_days, key=itemgetter(0)) - 1
        return self._season_starts[index][1]

    def format_date(self, day_index: int, *, year: bool = False) -> str:
        """Return text such as `Monday 12 March` or, with `year`, `Monday 12 March, year 3`."""
        date = self.to_date(day_index)
        weekday = f"{self.weekdays[day_index % len(self.weekdays)]} " if self.weekdays else ""
        text = f"{weekday}{date.day} {self.months[date.month - 1].name}"
        if not year:
            return text
        return f"{text} {date.year} {self.era}" if self.era else f"{text}, year {date.year}"

    @cached_property
    def _month_starts(self) -> list[int]:
        return [0, *accumulate(month.days for month in self.months)]

    @cached_property
    def _season_starts(self) -> list[tuple[int, Season]]:
        return sorted((self.to_day_index(Date(1, start.month, start.day)), start.season) for start in self.seasons)


_COMMON_MONTHS = {
    "January": 31,
    "February": 28,
    "March": 31,
    "April": 30,
    "May": 31,
    "June": 30,
    "July": 31,
    "August": 31,
    "September": 30,
    "October": 31,
    "November": 30,
    "December": 31,
}

# The default for a game that defines no calendar.
COMMON_CALENDAR = Calendar(
    tuple(Month(name, days) for name, days in _COMMON_MONTHS.items()),
    (SeasonStart("spring", 3), SeasonStart("summer", 6), SeasonStart("autumn", 9), SeasonStart("winter", 12)),
)
