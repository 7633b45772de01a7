"""Edits to the calendar, and to a trip's date and weather."""

import math
from collections.abc import Iterable
from dataclasses import replace

from planner.model.calendar import Calendar, Date, Month
from planner.model.campaign import Campaign
from planner.model.clock import get_day
from planner.model.terrain import Season
from planner.model.trip import Trip


def replace_months(calendar: Calendar, months: tuple[Month, ...]) -> Calendar:
    """Return `calendar` with `months`. If months were removed, each season still starts in the month of that name."""
    if len(months) >= len(calendar.months):
        return replace(calendar, months=months)
    number_by_name = {month.name: number for number, month in enumerate(months, 1)}
    new_numbers = {number: number_by_name.get(month.name, number) for number, month in enumerate(calendar.months, 1)}
    seasons = tuple(replace(start, month=new_numbers.get(start.month, start.month)) for start in calendar.seasons)
    return replace(calendar, months=months, seasons=seasons)


def suggest_start_date(calendar: Calendar, trips: Iterable[Trip], season: Season) -> Date:
    """Return the latest current date of the dated `trips` or, if there are none, the first day of `season`."""
    day_indices = [calendar.to_day_index(trip.date) + get_day(trip.departure) - 1 for trip in trips if trip.date]
    if day_indices:
        return calendar.to_date(max(day_indices))
    return next((Date(1, start.month, start.day) for start in calendar.seasons if start.season == season), Date())


def set_start_date(campaign: Campaign, calendar: Calendar, trip: Trip, date: Date | None) -> tuple[Campaign, Trip]:
    """Date day 1 of `trip`, one of the campaign's trips. The weather overrides on its days move with it.

    Its days end where another trip with weather begins. One that begins on the same day keeps a copy of the overrides,
    except on the days that `trip` now covers.
    """

    def get_start(start_date: Date | None) -> int:
        return calendar.to_day_index(start_date or Date())

    old_start, new_start, settings = get_start(trip.date), get_start(date), campaign.weather
    other_starts = [get_start(other.date) for other in campaign.trips if other is not trip and other.wilderness.weather]
    end = min((start for start in other_starts if start > old_start), default=math.inf)
    moved = [override for override in settings.overrides if old_start <= override.day_index < end]
    if not (moved and trip.wilderness.weather):
        return campaign, replace(trip, date=date)
    shift = new_start - old_start
    new_days = range(new_start, max(override.day_index for override in moved) + shift + 1)
    for override in moved:
        if old_start not in other_starts or override.day_index in new_days:
            settings = settings.with_override(override.day_index, None)
    for override in moved:
        settings = settings.with_override(override.day_index + shift, override.weather)
    return replace(campaign, weather=settings), replace(trip, date=date)


def set_bad_weather(trip: Trip, day: int, is_bad: bool) -> Trip:
    """Add `day` to the trip's days of bad weather, or remove it."""
    days = set(trip.conditions.bad_weather)
    days = days | {day} if is_bad else days - {day}
    return replace(trip, conditions=replace(trip.conditions, bad_weather=tuple(sorted(days))))
