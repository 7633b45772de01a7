"""The rows of the itinerary tree: steps, days and hours, and their text."""

from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy as np

from planner.export.directions import Step
from planner.export.formatter import ItineraryFormatter
from planner.export.headline import describe_encounters
from planner.export.locations import is_described_by_bearing
from planner.model.base import FloatArray
from planner.model.clock import format_duration, format_elapsed, format_time, round_to_minutes
from planner.model.transport import ON_FOOT
from planner.model.units import format_number
from planner.simulation.itinerary import Day

_MAX_UNBROKEN_LENGTH = 32  # characters


class RowKey(NamedTuple):
    kind: Literal["step", "day", "hour"]
    number: int  # the step's index, the day's number or the entry's index
    entries: range  # indexes of the itinerary's
    step_index: int | None = None  # of the step to which a day is clipped


class RowText(NamedTuple):
    marker: str  # the step's number or the hour's times
    title: str
    distance: str
    total_distance: str  # since the start of the trip
    details: str = ""
    events: str = ""


class ItineraryRows:
    def __init__(self, formatter: ItineraryFormatter) -> None:
        self.formatter, self._itinerary = formatter, formatter.itinerary
        self._texts: dict[RowKey, RowText] = {}

    def list_steps(self) -> list[RowKey]:
        return [RowKey("step", index, step.entries) for index, step in enumerate(self.formatter.directions)]

    def list_days(self, step_index: int | None = None) -> list[RowKey]:
        """Return the days, clipped to the step at `step_index` if given."""
        entries = (
            range(len(self._itinerary.entries)) if step_index is None else self.formatter.directions[step_index].entries
        )
        return [
            RowKey("day", day.number, overlap, step_index)
            for day in self._itinerary.days
            if (overlap := range(max(entries.start, day.entries.start), min(entries.stop, day.entries.stop)))
        ]

    def list_children(self, key: RowKey) -> list[RowKey]:
        if key.kind == "step":
            return self.list_days(key.number)
        return [RowKey("hour", index, range(index, index + 1)) for index in key.entries if key.kind == "day"]

    def format_row(self, key: RowKey) -> RowText:
        if key not in self._texts:
            format_text = {"step": self._format_step, "day": self._format_day, "hour": self._format_hour}[key.kind]
            self._texts[key] = format_text(key)
        return self._texts[key]

    @cached_property
    def _expected_counts(self) -> FloatArray:
        """The expected number of encounters in each entry."""
        counts = np.zeros(len(self._itinerary.entries))
        for check in self._itinerary.encounter_checks:
            counts[check.entry_index] += check.chance
        return counts

    @cached_property
    def _step_end_miles(self) -> list[float]:
        """The trip's distance at its start, and then at the end of each step."""
        return [*accumulate((step.miles for step in self.formatter.directions), initial=0.0)]

    def _describe_encounters(self, key: RowKey) -> str:
        indexes = slice(key.entries.start, key.entries.stop)
        hazard = sum(entry.hazard for entry in self._itinerary.entries[indexes])
        return describe_encounters(float(self._expected_counts[indexes].sum()), hazard)

    def _format_distances(self, start_miles: float, end_miles: float) -> tuple[str, str]:
        """Return the cells of the row's own distance and of the running total, which are blank for a halt."""
        if end_miles <= start_miles:
            return "", ""
        units = self.formatter.units
        return units.format_distance(end_miles - start_miles), units.format_distance(end_miles)

    def _format_step(self, key: RowKey) -> RowText:
        step = self.formatter.directions[key.number]
        cells = self.formatter.format_step(step)
        details = _join_phrases(f"arrives {cells.arrival}", self._describe_encounters(key))
        elapsed, movement = format_elapsed(step.elapsed_hours), self._describe_movement(step)
        details = f"{elapsed}{movement}\n{details}" if movement else _join_phrases(elapsed, details)
        distances = self._format_distances(*self._step_end_miles[key.number : key.number + 2])
        return RowText(str(key.number + 1), cells.text, *distances, details)

    def _describe_movement(self, step: Step) -> str:
        """Return a parenthesis that accounts for the time of a step that has halts, or of a vessel's speed and day."""
        mode, units = self._itinerary.entries[step.entries[-1]].mode, self.formatter.units
        has_halts = round_to_minutes(step.elapsed_hours - step.travel_hours) > 0
        phrases = [f"{format_duration(step.travel_hours)} on the move"] if has_halts else []
        if mode.is_vessel and step.travel_hours:
            phrases.append(f"at {units.format_speed(step.miles / step.travel_hours)}")
        text = " ".join(phrases)
        trip_hours = self._itinerary.trip.hours
        day_hours = self._itinerary.travel_model.get_day_hours(mode, trip_hours)
        if mode.is_vessel and not mode.is_scheduled:
            entries = self._itinerary.entries[step.entries.start : step.entries.stop]
            if day_hours != trip_hours and step.travel_hours > trip_hours:
                text += ", day and night" if day_hours >= 24 else f", {format_number(day_hours)} h a day"
            if night_count := sum(entry.kind == "camp" and entry.state.is_aboard for entry in entries):
                nights = f"{night_count} night{'' if night_count == 1 else 's'}"
                text += f"; {nights} at anchor" if day_hours >= 24 else "; anchors at night"
        return f" ({text})" if text else ""

    def _format_day(self, key: RowKey) -> RowText:
        """Format a day or, under a step, the part of it that belongs to the step."""
        formatter, entries = self.formatter, self._itinerary.entries[key.entries.start : key.entries.stop]
        whole_day = next(day for day in self._itinerary.days if day.number == key.number)
        title = formatter.format_day_title(Day(key.number, key.entries))
        start_miles, end_miles = entries[0].total_miles - entries[0].miles, entries[-1].total_miles
        moving_entries = [entry for entry in entries if entry.parts] or entries
        start, end = moving_entries[0].start, moving_entries[-1].end
        if key.step_index is not None:
            step = formatter.directions[key.step_index]
            if key.entries.start == step.entries.start:
                start_miles = self._step_end_miles[key.step_index]
                if key.entries.start > whole_day.entries.start:
                    title = f"Rest of day {key.number}: {formatter.format_day_end(Day(key.number, key.entries))}"
                    start = step.start if entries[0].parts else start
            if key.entries.stop == step.entries.stop:
                end_miles, end = self._step_end_miles[key.step_index + 1], step.end
                if key.entries.stop < whole_day.entries.stop:
                    title = f"Part of day {key.number}: to the end of step {key.step_index + 1}"
        if (encounters := self._describe_encounters(key)) and any(entry.is_night for entry in entries):
            encounters += ", night included"
        details = _join_phrases(_format_time_range(start, end), encounters)
        return RowText("", title, *self._format_distances(start_miles, end_miles), details)

    def _format_hour(self, key: RowKey) -> RowText:
        formatter, travel_model = self.formatter, self._itinerary.travel_model
        cells, entry = formatter.format_entry(key.number), self._itinerary.entries[key.number]
        details = _join_phrases(
            cells.terrain if entry.parts else format_duration(entry.hours),
            cells.speed and f"{cells.speed} {formatter.units.speed_unit}",
            entry.mode.label if entry.parts and entry.mode.id != ON_FOOT else "",
            entry.pace if entry.pace != self._itinerary.trip.pace else "",
            f"{travel_model.rules.strain_name} {cells.strain}" if any(entry.strain) and cells.strain else "",
            self._describe_encounters(key),
            "one roll while in camp"
            if entry.kind == "camp" and len(formatter.get_encounter_checks(key.number)) == 1
            else "",
        )
        return RowText(
            _format_time_range(entry.start, entry.end),
            self._format_hour_title(key.number, cells.terrain),
            *self._format_distances(entry.total_miles - entry.miles, entry.total_miles),
            details,
            "; ".join(formatter.format_events(key.number)),
        )

    def _format_hour_title(self, index: int, halt_label: str) -> str:
        entry, geometry = self._itinerary.entries[index], self._itinerary.world.geometry
        location = self.formatter.describe_entry_location(entry)
        is_named = any(place.name for place in entry.places)
        is_bearing = not is_named and is_described_by_bearing(self._itinerary, entry.state.inner_point)
        if entry.parts:
            origin = self._itinerary.entries[index - 1].state.inner_point if index else entry.origin
            if is_named or not (origin_label := geometry.get_cell_label(origin)):
                return f"To {location}"
            return f"{'Within' if location == f'hex {origin_label}' else 'Into'} {location}"
        activity = halt_label if entry.kind == "camp" else entry.kind
        return f"{activity.capitalize()}{',' if is_bearing else ' at'} {location}"


def _format_time_range(start: float, end: float) -> str:
    is_instant = round_to_minutes(start) == round_to_minutes(end)
    return format_time(start) if is_instant else f"{format_time(start)}–{format_time(end)}"


def _join_phrases(*phrases: str) -> str:
    """Join the phrases that are not empty. A line breaks between two short phrases rather than within one."""
    return " · ".join(
        phrase.replace(" ", "\N{NO-BREAK SPACE}") if len(phrase) <= _MAX_UNBROKEN_LENGTH else phrase
        for phrase in phrases
        if phrase
    )
