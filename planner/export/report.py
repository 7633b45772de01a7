"""The format-independent content of an exported itinerary. The PDF, HTML, Markdown and text writers lay it out."""

from collections.abc import Iterable
from functools import cached_property
from string import ascii_uppercase
from typing import Literal, NamedTuple

from planner.analysis.supplies import compute_supplies
from planner.export.formatter import ItineraryFormatter, format_percent, format_terrain
from planner.export.gm_notes import GmNote, collect_gm_notes
from planner.export.locations import name_point
from planner.export.options import Detail
from planner.export.remarks import format_strain_warning
from planner.model.clock import format_time
from planner.model.transport import ON_FOOT
from planner.model.units import format_number
from planner.rules.encounters import to_chance
from planner.simulation.itinerary import Day


class Column(NamedTuple):
    heading: str
    width_percent: int = 0  # of the page; 0 takes the remainder
    is_numeric: bool = False
    is_optional: bool = False  # hidden on a narrow screen


class Note(NamedTuple):
    kind: Literal["event", "encounter", "gm"]
    text: str
    subject: str = ""

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}" if self.subject else self.text


class TableLine(NamedTuple):
    """A row of cells, and the notes printed under it."""

    cells: list[str]
    notes: list[Note]
    is_highlighted: bool = False


class Table(NamedTuple):
    title: str
    subtitle: str
    columns: list[Column]
    lines: list[TableLine]

    def drop_blank_columns(self) -> Table:
        indices = [index for index in range(len(self.columns)) if any(line.cells[index] for line in self.lines)]
        lines = [line._replace(cells=[line.cells[index] for index in indices]) for line in self.lines]
        return self._replace(columns=[self.columns[index] for index in indices], lines=lines)


class Report:
    """resources/templates/web.html reads these attributes by name."""

    def __init__(self, formatter: ItineraryFormatter, detail: Detail = "hours") -> None:
        """With `detail` "days", the hours' notes go under each day of the overview. "directions" has no days at all."""
        self.formatter, self._include_hours, self._itinerary = formatter, detail == "hours", formatter.itinerary
        self.is_handout = detail == "directions"
        self.title, self.settings, self.summary = formatter.title, formatter.settings, formatter.format_summary()
        self.warning = format_strain_warning(self._itinerary)  # set apart from the other remarks, above the summary
        remarks = (remark for remark in formatter.format_remarks() if remark != self.warning)
        self.remarks = [*self._format_stop_list(), *remarks]
        self.edition = "Players' copy" if formatter.for_players else "GM's copy"
        self.has_writing_space = True
        rules = self._itinerary.travel_model.rules
        self.house_rules = [] if self.is_handout else rules.describe_overrides(odds=not formatter.for_players)
        self.attribution = rules.attribution

    @cached_property
    def directions(self) -> Table:
        columns = [
            Column("Step", 5),
            Column("Way"),
            Column("Distance", 11, is_numeric=True),
            Column("Total time", 13, is_numeric=True),
            Column("Arrives", 14, is_numeric=True, is_optional=True),
        ]
        steps = enumerate(map(self.formatter.format_step, self.formatter.directions), 1)
        return Table("Directions", "", columns, [TableLine([str(number), *cells], []) for number, cells in steps])

    @cached_property
    def overview(self) -> Table:
        columns = [
            Column("Day", 5),
            Column("Date", 15),
            Column("By way of", is_optional=True),
            Column("Ends"),
            Column("Hours", 7, is_numeric=True, is_optional=True),
            *self._total_columns,
        ]
        lines = [self._build_day_line(day) for day in ([] if self.is_handout else self._itinerary.days)]
        return Table("Day by day", "", columns, lines).drop_blank_columns()

    @cached_property
    def days(self) -> list[Table]:
        """One hourly table per day, all with the same columns."""
        if not self._include_hours:
            return []
        formatter, headings, itinerary = self.formatter, self.formatter.headings, self._itinerary
        columns = [
            Column(headings.time, 6),
            Column(headings.place, 21),
            Column(headings.terrain),
            Column(headings.pace, 10, is_optional=True),
            Column(headings.speed, 6, is_numeric=True, is_optional=True),
            *self._total_columns[:-1],
            self._total_columns[-1]._replace(is_optional=True),
            Column("d100", 7, is_numeric=True),
        ]
        is_pace_uniform = {(hour.pace, hour.mode.id) for hour in itinerary.hours} == {(itinerary.trip.pace, ON_FOOT)}
        lines = []
        for index, entry in enumerate(itinerary.entries):
            row = formatter.format_entry(index)
            cells = [*(row._replace(pace="") if is_pace_uniform else row), formatter.format_encounter_targets(index)]
            lines.append(
                TableLine(cells, [*self._get_strain_notes(index), *self.get_entry_notes(index)], not entry.parts)
            )
        trip_table = Table("", "", columns, lines).drop_blank_columns()
        return [
            Table(
                f"Day {day.number}: {formatter.format_day_end(day)}",
                self._format_day_subtitle(day),
                trip_table.columns,
                trip_table.lines[_get_entry_slice(day)],
            )
            for day in itinerary.days
        ]

    @cached_property
    def supplies(self) -> list[Table]:
        """The supplies table; none if the trip needs no supplies."""
        if self.is_handout:
            return []
        supplies = compute_supplies(self.formatter.campaign, self._itinerary)
        (first_heading, *amount_headings), rows = supplies.format_table(self.formatter.units)
        columns = [Column(first_heading)]
        columns += (
            Column(heading, is_numeric=True, is_optional=index == 0) for index, heading in enumerate(amount_headings)
        )
        lines = [
            TableLine(list(row), [], gap is supplies.longest_gap and len(rows) > 1)
            for row, gap in zip(rows, supplies.gaps, strict=True)
        ]
        return [Table("Supplies", f"for {supplies.format_consumers()}", columns, lines)] if lines else []

    def get_entry_notes(self, index: int) -> list[Note]:
        """Return the events, encounters and GM's notes of the entry at `index`."""
        events = [Note("event", text) for text in self.formatter.format_notes(index)]
        encounters = [Note("encounter", text) for text in self.formatter.format_encounters(index)]
        return [*events, *encounters, *(Note("gm", text, subject) for subject, text in self._gm_notes[index])]

    def get_day_notes(self, day: Day) -> list[Note]:
        """Return the distinct notes of `day`. An event is labelled with the time of its first occurrence."""
        first_times: dict[Note, str] = {}
        for index in day.entries:
            for note in self.get_entry_notes(index):
                first_times.setdefault(note, format_time(self._itinerary.entries[index].start))
        notes = (note._replace(subject=time) if note.kind == "event" else note for note, time in first_times.items())
        return [*self._get_calendar_notes(day), *notes]

    def format_via(self, days: Iterable[Day]) -> str:
        """List the terrains or roads that take the most time in `days`, then the places passed before the end."""
        entries = [entry for day in days for entry in self._itinerary.entries[_get_entry_slice(day)]]
        parts = [part for entry in entries for part in entry.parts]
        labels = [format_terrain(self._itinerary, parts, main_only=True)]
        labels += (place.name for entry in entries for place in entry.places if place not in entries[-1].places)
        return ", ".join(filter(None, dict.fromkeys(labels)))

    @property
    def _total_columns(self) -> list[Column]:
        headings = self.formatter.headings
        return [
            Column(headings.distance, 6, is_numeric=True),
            Column(headings.total, 7, is_numeric=True, is_optional=True),
            Column(headings.strain, 10, is_numeric=True),
            Column(headings.encounter, 10, is_numeric=True),
        ]

    @cached_property
    def _gm_notes(self) -> list[list[GmNote]]:
        return collect_gm_notes(self._itinerary)

    def _format_stop_list(self) -> list[str]:
        """Return a remark that names each stop by its letter on the map, if there are intermediate stops."""
        stops = self._itinerary.trip.waypoints
        if not 2 < len(stops) <= len(ascii_uppercase):
            return []
        names = [name_point(self._itinerary, stop.point, self.formatter.units) for stop in stops]
        return [
            "Stops: " + " · ".join(f"({letter}) {name}" for letter, name in zip(ascii_uppercase, names, strict=False))
        ]

    def _get_strain_notes(self, index: int) -> list[Note]:
        """Return each traveller's strain on a day's last travel entry; the strain column has only the maximum."""
        entries = self._itinerary.entries
        strain, is_last_of_day = entries[index].strain, index + 1 == len(entries) or entries[index + 1].is_night
        if not (is_last_of_day and entries[index].parts and len(set(strain)) > 1):
            return []
        return [Note("event", self.formatter.format_strain_by_name(strain), self.formatter.headings.strain)]

    def _build_day_line(self, day: Day) -> TableLine:
        formatter, entries = self.formatter, self._itinerary.entries[_get_entry_slice(day)]
        ending = formatter.format_day_end(day)
        peak_strain_index = max(day.entries, key=lambda index: max(self._itinerary.entries[index].strain))
        cells = [
            str(day.number),
            formatter.format_date(day.number),
            self.format_via([day]),
            ending[0].upper() + ending[1:],
            format_number(sum(entry.hours for entry in entries if entry.parts), 1),
            f"{formatter.compute_day_miles(day) * formatter.units.per_mile:,.1f}",
            formatter.format_entry(day.entries[-1]).total,
            formatter.format_entry(peak_strain_index).strain,
            "" if formatter.for_players else format_percent(to_chance(sum(entry.hazard for entry in entries))),
        ]
        return TableLine(cells, self._get_calendar_notes(day) if self._include_hours else self.get_day_notes(day))

    def _get_calendar_notes(self, day: Day) -> list[Note]:
        return [Note("event", remark.capitalize()) for remark in self._itinerary.trip_calendar.get_remarks(day.number)]

    def _format_day_subtitle(self, day: Day) -> str:
        formatter, heading = self.formatter, self._itinerary.trip_calendar.format_heading(day.number)
        return " · ".join(filter(None, [heading, formatter.units.format_distance(formatter.compute_day_miles(day))]))


def _get_entry_slice(day: Day) -> slice:
    return slice(day.entries.start, day.entries.stop)
