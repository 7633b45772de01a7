"""Writes a trip as one Discord message: the summary, the directions, then the days, grouped as needed to fit."""

import math
import re
import textwrap
from collections.abc import Iterable

from planner.export.formatter import ItineraryFormatter
from planner.export.options import ExportOptions
from planner.export.report import Report
from planner.export.writers.markdown import escape_markdown, join_blocks
from planner.simulation.itinerary import Day

MAX_MESSAGE_LENGTH = 2000  # in UTF-16 code units, as Discord counts
_MAX_DAY_LINES = 50  # more lines never fit


def write_discord(formatter: ItineraryFormatter, options: ExportOptions) -> str:
    """Shorten until the message fits: omit the terrain, then group more days per line, then drop header lines."""
    report = Report(formatter, "days")
    days = [] if options.detail == "directions" else formatter.itinerary.days
    header = [f"**{_escape_text(report.title, 100)}**", f"*{_escape_text(report.settings, 140)}*"]
    header += [f"**{_escape_text(report.warning, 250)}**"] if report.warning else []
    header += [f"**{label}:** {_escape_text(value, 100)}" for label, value in report.summary]
    free_length = MAX_MESSAGE_LENGTH - _measure_length(join_blocks([header])) - 1
    directions = _format_directions(formatter, free_length * 2 // 3 if days else free_length)
    days_per_line, include_via = max(1, math.ceil(len(days) / _MAX_DAY_LINES)), True
    while True:
        lines = [
            _format_day_group(report, days[start : start + days_per_line], include_via=include_via)
            for start in range(0, len(days), days_per_line)
        ]
        message = join_blocks([header, directions, lines])
        if _measure_length(message) <= MAX_MESSAGE_LENGTH:
            return message
        if include_via:
            include_via = False
        elif days_per_line < len(days):
            days_per_line += math.ceil(days_per_line / 4)
        else:
            header.pop()


def _format_directions(formatter: ItineraryFormatter, max_length: int) -> list[str]:
    """Shorten until the lines fit in `max_length`: give only each step's destination, then elide the later steps."""

    def format_lines(texts: Iterable[str]) -> list[str]:
        return [
            f"{number}. {_escape_text(text, 200)}: {formatter.format_step(step).elapsed}"
            for number, (text, step) in enumerate(zip(texts, formatter.directions, strict=True), 1)
        ]

    lines = format_lines(step.text for step in formatter.directions)
    if _measure_length(join_blocks([lines])) > max_length:
        lines = format_lines(f"To {step.destination}" for step in formatter.directions)
    while lines and _measure_length(join_blocks([lines])) > max_length:
        lines[-2:] = ["…"] if len(lines) > 1 else []
    return lines


def _measure_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _format_day_group(report: Report, days: list[Day], *, include_via: bool) -> str:
    formatter, first_day, last_day = report.formatter, days[0], days[-1]
    heading = f"Day {first_day.number}" if len(days) == 1 else f"Days {first_day.number}–{last_day.number}"
    progress = formatter.units.format_distance(sum(map(formatter.compute_day_miles, days)))
    if include_via and (via := report.format_via(days)):
        progress += f" by {_escape_text(via, 80)}"
    return f"- **{heading}** {progress}; {_escape_text(formatter.format_day_end(last_day), 80)}"


def _escape_text(text: str, max_length: int) -> str:
    """Truncate and escape `text`. A zero-width space disarms @mentions, :emoji: codes and links."""
    truncated = text if len(text) <= max_length else textwrap.wrap(text, max_length)[0] + "…"
    return re.sub(r"(@|\\?:(?=[^\s\d]))", "\\1\u200b", escape_markdown(truncated))
