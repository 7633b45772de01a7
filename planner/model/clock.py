"""Clock arithmetic and formatting. A clock value is the hours since the midnight that begins day 1."""

import math
import re

from planner.errors import InvalidInputError

_ROUNDING_EPSILON_MINUTES = 1e-7  # so that half a minute rounds up despite floating-point error


def round_to_minutes(hours: float) -> int:
    return math.floor(hours * 60 + 0.5 + _ROUNDING_EPSILON_MINUTES)


def get_day(clock: float) -> int:
    return round_to_minutes(clock) // (24 * 60) + 1


def format_time(clock: float) -> str:
    hour, minute = divmod(round_to_minutes(clock) % (24 * 60), 60)
    return f"{hour:02}:{minute:02}"


def format_duration(hours: float) -> str:
    """Return text such as `3 h 20 min`."""
    whole_hours, minutes = divmod(round_to_minutes(hours), 60)
    if whole_hours <= 0:
        return f"{minutes} min"
    return f"{whole_hours:,} h {minutes} min" if minutes else f"{whole_hours:,} h"


def format_elapsed(hours: float) -> str:
    """Return text such as `2 days 3 h`."""
    days, minutes = divmod(round_to_minutes(hours), 24 * 60)
    if days == 0:
        return format_duration(hours)
    return f"{days:,} {'days' if days > 1 else 'day'}" + (f" {format_duration(minutes / 60)}" if minutes else "")


def parse_time(text: str) -> int:
    """Parse a time such as `08:00` to a minute of the day."""
    match = re.fullmatch(r"(\d{1,2})(?:[:.h]([0-5]\d))?", text.strip())
    if not match or int(match[1]) > 23:
        raise InvalidInputError(f"{text!r} is not a time of day. Write it like 08:00.")
    return int(match[1]) * 60 + int(match[2] or 0)
