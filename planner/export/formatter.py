"""Formats an itinerary as text. The itinerary panel and every export share these strings."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from planner.export.directions import Step, build_directions, select_main_labels
from planner.export.locations import UNKNOWN_LAND, describe_point, is_described_by_bearing, name_trip
from planner.export.remarks import is_drawn, list_remarks
from planner.model.campaign import Campaign
from planner.model.clock import format_duration, format_elapsed, format_time, get_day, round_to_minutes
from planner.model.route import RouteSegment
from planner.model.transport import ON_FOOT
from planner.model.units import Units, format_number
from planner.rules.checks import Check
from planner.rules.travel_model import Strain
from planner.simulation.actions import Travelled
from planner.simulation.encounters import EncounterRoll, roll_encounters
from planner.simulation.itinerary import Day, Entry, Itinerary
from planner.simulation.paces import is_planned

_NEAR_CERTAIN_CHANCE = 0.99
MIN_WHOLE_ENCOUNTER_COUNT = 10  # from which decimals are false precision


class EntryCells(NamedTuple):
    """The formatted cells of one itinerary entry."""

    time: str
    place: str
    terrain: str
    pace: str
    speed: str
    distance: str
    total: str
    strain: str
    encounter: str


class StepCells(NamedTuple):
    """The formatted cells of one step of the directions."""

    text: str
    distance: str
    elapsed: str
    arrival: str


def strip_control_characters(text: str) -> str:
    """Replace control characters with spaces. Zero-width joiners are kept, since words and emoji need them."""
    return "".join(character if character.isprintable() or character in "\u200c\u200d" else " " for character in text)


def format_percent(chance: float, decimals: int = 0) -> str:
    """Format `chance` as a percentage that is never rounded to 0% or 100%."""
    text = f"{chance:.{decimals}%}"
    if text.startswith("100"):
        return ">99%"
    return "<1%" if text == "0%" and chance > 0 else text


def format_risk(itinerary: Itinerary, compared: Iterable[Itinerary] = ()) -> str:
    """Format the encounter chance, or the expected count if this or any `compared` trip is near certain to have one."""
    if all(other.encounter_chance < _NEAR_CERTAIN_CHANCE for other in (itinerary, *compared)):
        return f"{format_percent(itinerary.encounter_chance)} risk"
    return f"{itinerary.expected_encounters:.1f} encounters"


def format_encounter_summary(itinerary: Itinerary) -> str:
    """Format the expected count of encounters, then the chance of any unless that is near certain."""
    count, chance = itinerary.expected_encounters, itinerary.encounter_chance
    if not chance:
        return "none expected"
    count_text = (
        f"about {count:,.0f}" if count >= MIN_WHOLE_ENCOUNTER_COUNT else f"{count:.{1 if count >= 0.1 else 2}f}"
    )
    chance_text = f"; {format_percent(chance)} chance of any" if chance < _NEAR_CERTAIN_CHANCE else ""
    return f"{count_text} expected{chance_text}"


def format_rounded_elapsed(hours: float) -> str:
    """Format `hours` to the minute or, from a day upward, to the hour."""
    return format_elapsed(hours if hours < 24 else round(hours))


def format_d100_range(target: int) -> str:
    return "01" if target == 1 else f"01–{target:02}"


def format_day_time(clock: float) -> str:
    return f"day {get_day(clock)}, {format_time(clock)}"


def get_terrain_label(itinerary: Itinerary, segment: RouteSegment) -> str:
    """Return the label of the feature that `segment` follows or crosses, or else that of its terrain."""
    label = (itinerary.get_feature(segment) or segment.surface.terrain).label
    return f"crossing {label}" if segment.kind == "crossing" else label


def format_terrain(itinerary: Itinerary, parts: Sequence[Travelled], *, main_only: bool = False) -> str:
    """List what `parts` follow or cross, with the country after each road: "Coast Road (farmland)"."""
    parts_by_label: dict[str, list[Travelled]] = {}
    for part in parts:
        parts_by_label.setdefault(get_terrain_label(itinerary, part.segment), []).append(part)
    weighted_labels = ((label, part.hours) for label, group in parts_by_label.items() for part in group)
    phrases = []
    for label in select_main_labels(weighted_labels) if main_only else parts_by_label:
        on_roads = [part for part in parts_by_label[label] if part.segment.kind == "road"]
        countries = select_main_labels((part.segment.surface.terrain.label, part.hours) for part in on_roads)
        phrases.append(f"{label} ({', '.join(countries)})" if countries else label)
    return ", ".join(phrases)


class ItineraryFormatter:
    def __init__(
        self,
        campaign: Campaign,
        itinerary: Itinerary,
        *,
        for_players: bool = False,
        is_truncated: bool = False,
        is_journal: bool = False,
    ) -> None:
        """`for_players` only omits the GM's headings; it redacts nothing, so `itinerary` must be redacted already.

        A truncated itinerary ends at the edge of the known land. A journal reports the trip's log instead of its plan.
        """
        self.for_players, self.is_truncated, self.is_journal = for_players, is_truncated, is_journal
        self.campaign, self.itinerary, self.units = campaign, itinerary, campaign.units
        self._world = itinerary.world

    # The whole trip

    @property
    def title(self) -> str:
        return name_trip(self._world, self.itinerary.trip, self.units)

    @property
    def headings(self) -> EntryCells:
        strain = self.itinerary.travel_model.rules.strain_name.capitalize()
        units = self.units
        return EntryCells(
            "Time", "Place", "Terrain", "Pace", units.speed_unit, units.value, "Total", strain, "Encounter"
        )

    @property
    def settings(self) -> str:
        trip, travel_model = self.itinerary.trip, self.itinerary.travel_model
        labels = [travel_model.party.name, travel_model.rules.title, f"{trip.pace} pace"]
        if not self.for_players:
            labels.append("drawn by hand" if is_drawn(self.itinerary) else f"{trip.goal} route")
        labels.append(self.itinerary.trip_calendar.get_season(get_day(trip.departure)))
        if not is_planned(trip.pace):
            is_ever_aboard = any(hour.mode.is_vessel for hour in self.itinerary.hours)
            labels.append(f"{format_number(trip.hours)} h a day{' on land' if is_ever_aboard else ''}")
        return " · ".join(labels)

    def format_summary(self) -> list[tuple[str, str]]:
        itinerary = self.itinerary
        items = [
            ("Goes on from" if itinerary.trip.play else "Departs", self._format_date_time(itinerary.trip.departure)),
            ("Leaves the known land" if self.is_truncated else "Arrives", self._format_date_time(itinerary.arrival)),
            ("Total time", format_elapsed(itinerary.elapsed)),
            ("Distance", self.units.format_distance(itinerary.miles)),
            ("Time on the move", format_duration(itinerary.travel_hours)),
        ]
        if not self.for_players:
            items.append(("Encounters", format_encounter_summary(itinerary)))
        if itinerary.strained_indexes:
            qualifier = "by then" if self.is_truncated else "on arrival"
            items.append((f"{self.headings.strain} {qualifier}", self._format_strain_summary(itinerary.strain)))
        return items

    def format_remarks(self) -> list[str]:
        return list_remarks(self.itinerary, self.units, for_players=self.for_players)

    def format_comparison(self, other: Itinerary, *, is_same_line: bool = False) -> str:
        """Describe in words the time and the encounters of `other`, the route for the opposite goal."""
        delay_hours = other.arrival - self.itinerary.arrival
        delay = f"{format_rounded_elapsed(abs(delay_hours))} {'longer' if delay_hours > 0 else 'shorter'}"
        goal = "Safest" if self.itinerary.trip.goal == "fastest" else "Fastest"
        encounters = _compare_encounters(other.expected_encounters, self.itinerary.expected_encounters)
        subject = f"{goal} (same route, other overnight stops)" if is_same_line else f"{goal} route"
        return f"{subject}: {delay if round_to_minutes(abs(delay_hours)) else 'the same time'}, {encounters}"

    # Directions

    @cached_property
    def directions(self) -> list[Step]:
        return build_directions(self.itinerary, self.units, is_truncated=self.is_truncated)

    def format_step(self, step: Step) -> StepCells:
        distance, elapsed = self.units.format_distance(step.miles), format_rounded_elapsed(step.elapsed_hours)
        return StepCells(step.text, distance, elapsed, format_day_time(step.end))

    # Days and entries

    def format_day_title(self, day: Day) -> str:
        heading = self.itinerary.trip_calendar.format_heading(day.number)
        prefix = f"Day {day.number} ({heading})" if heading else f"Day {day.number}"
        return f"{prefix}: {self.format_day_end(day)}"

    def format_day_end(self, day: Day) -> str:
        last_entry = self.itinerary.entries[day.entries[-1]]
        location = self.describe_entry_location(last_entry)
        aboard = f"aboard {last_entry.mode.label}" if last_entry.state.is_aboard else ""
        is_bearing = not any(place.name for place in last_entry.places) and is_described_by_bearing(
            self.itinerary, last_entry.state.inner_point
        )
        preposition = "" if is_bearing else "at "
        if day.entries.stop < len(self.itinerary.entries):
            if aboard:
                return f"{aboard}, {preposition}{location}"
            return f"on to {location}" if last_entry.parts else f"{last_entry.kind} {preposition}{location}"
        ending = f"on into {UNKNOWN_LAND} from {location}" if self.is_truncated else f"arrive {preposition}{location}"
        return f"{ending} {aboard}".rstrip()

    def compute_day_miles(self, day: Day) -> float:
        return sum(self.itinerary.entries[index].miles for index in day.entries)

    def format_entry(self, index: int) -> EntryCells:
        entry = self.itinerary.entries[index]
        per_mile = self.units.per_mile
        strain = format_number(max(entry.strain), 1) if self.itinerary.strained_indexes else ""
        total = f"{entry.total_miles * per_mile:,.1f}"
        chance = "" if self.for_players else format_percent(entry.encounter_chance)
        if entry.kind != "travel":
            halt_label = f"{entry.kind} {format_duration(entry.hours)}"
            if entry.kind == "camp":
                halt_label = (
                    "camp" if not entry.state.is_aboard else "aboard" if entry.mode.is_scheduled else "at anchor"
                )
            return EntryCells(
                format_time(entry.start),
                self.format_location(entry),
                halt_label,
                "",
                "",
                "",
                total,
                strain,
                chance if entry.is_night else "",
            )
        return EntryCells(
            format_time(entry.start),
            self.format_location(entry),
            format_terrain(self.itinerary, entry.parts),
            entry.pace if entry.mode.id == ON_FOOT else f"{entry.mode.label}, {entry.pace}",
            format_number(entry.miles / entry.hours * per_mile) if entry.hours else "",
            f"{entry.miles * per_mile:.1f}",
            total,
            strain,
            chance,
        )

    def format_location(self, entry: Entry) -> str:
        """Return the names of the places that `entry` reaches, or else a description of where it ends."""
        if names := [place.name for place in entry.places if place.name]:
            return ", ".join(dict.fromkeys(names))
        return describe_point(self.itinerary, entry.state.inner_point, self.units)

    def describe_entry_location(self, entry: Entry) -> str:
        """Return `format_location`, with "hex" before a hex label, which could be read as a time."""
        location = self.format_location(entry)
        is_hex_label = location == self._world.geometry.get_cell_label(entry.state.inner_point)
        return f"hex {location}" if is_hex_label else location

    def format_events(self, index: int) -> list[str]:
        """Return everything that the GM must announce or roll at the entry."""
        return [*self.format_notes(index), *self.format_encounters(index)]

    def format_encounters(self, index: int) -> list[str]:
        """Return the rolled encounters, and the checks to roll if their interval is not the row's hour."""
        lines, is_hourly = [], self.itinerary.travel_model.time_model.check_interval_hours == 1
        rolls = self.itinerary.trip.rolls
        if is_hourly and rolls.seed is None and not rolls.overrides:
            return []
        for check in self.get_encounter_checks(index):
            time_label = "in the night" if check.is_night else f"at {format_time(check.clock)}"
            if check.encounter:
                lines.append(f"Encounter {time_label}: {check.encounter}")
            elif check.target and not (is_hourly or check.is_night):
                lines.append(f"Encounter check {time_label}: {format_d100_range(check.target)} on d100")
        return lines

    def format_encounter_targets(self, index: int) -> str:
        """Format the d100 ranges that trigger an encounter at the entry."""
        return ", ".join(format_d100_range(check.target) for check in self.get_encounter_checks(index) if check.target)

    def get_encounter_checks(self, index: int) -> list[EncounterRoll]:
        return self._checks_by_entry.get(index, [])

    def format_date(self, day: int) -> str:
        return self.itinerary.trip_calendar.format_date(day)

    def format_notes(self, index: int) -> list[str]:
        entry = self.itinerary.entries[index]
        shortcut_remarks = (
            entry.parts[0].rate.remarks if entry.parts and entry.parts[0].segment.kind == "shortcut" else ()
        )
        return [*self.itinerary.describe_events(entry), *_format_checks(entry.checks), *shortcut_remarks]

    def explain_entry(self, index: int) -> list[str]:
        """Explain how the entry's speed, distance and encounter chance are computed."""
        entry, encounter_model = self.itinerary.entries[index], self.itinerary.travel_model.encounter_model
        dice_lines = [f"An encounter on {targets} of d100"] if (targets := self.format_encounter_targets(index)) else []
        if entry.kind != "travel":
            has_risk = entry.is_night and not self.for_players
            return (
                [encounter_model.explain_camp(entry.surface, next(iter(entry.places), None)), *dice_lines]
                if has_risk
                else dice_lines
            )
        lines = []
        for explanation, group in groupby(entry.parts, lambda part: part.rate.explanation):
            parts = [*group]
            if parts[0].segment.kind in ("crossing", "shortcut"):
                lines.append(explanation)
                continue
            mph, hours = parts[0].rate.mph, sum(part.hours for part in parts)
            speed = Units.MILES.format_speed(mph)
            if not explanation.endswith(speed):
                explanation += f" = {speed}"
            if self.units is not Units.MILES:
                explanation += f" ({self.units.format_speed(mph)})"
            lines.append(f"{explanation}, for {format_duration(hours)}: {self.units.format_distance(mph * hours)}")
        if entry.parts[0].segment.kind != "shortcut":
            lines += entry.parts[0].rate.remarks
        risk_lines = dict.fromkeys(
            encounter_model.explain_travel(part.segment.surface, entry.mode) for part in entry.parts
        )
        return lines if self.for_players else [*lines, *risk_lines, *dice_lines]

    def format_strain_by_name(self, strain: Strain) -> str:
        return ", ".join(
            f"{self.itinerary.travel_model.travelers[index].name} ({format_number(strain[index], 1)})"
            for index in self.itinerary.strained_indexes
        )

    def _format_strain_summary(self, strain: Strain) -> str:
        is_uniform = len(strain) > 1 and len(set(strain)) == 1
        return f"{format_number(strain[0], 1)} each" if is_uniform else self.format_strain_by_name(strain)

    def _format_date_time(self, clock: float) -> str:
        date = self.itinerary.trip_calendar.format_date(get_day(clock), year=True)
        return f"{format_day_time(clock)} ({date})" if date else format_day_time(clock)

    @cached_property
    def _checks_by_entry(self) -> dict[int, list[EncounterRoll]]:
        rolled_checks = roll_encounters(self.itinerary)
        return {entry: [*checks] for entry, checks in groupby(rolled_checks, lambda check: check.entry_index)}


def _compare_encounters(count: float, baseline: float) -> str:
    """Describe the expected `count` of encounters relative to `baseline`."""
    if not (count and baseline):
        return f"{count:.1f} encounters" if count else "no encounters"
    ratio = count / baseline
    if ratio >= 2:
        return f"{format_number(ratio, 1)} times the encounters"
    if percent := round(abs(ratio - 1) * 100):
        return f"{min(percent, 99)}% {'more' if ratio > 1 else 'fewer'} encounters"
    return "about as many encounters"


def _format_checks(checks: tuple[Check, ...]) -> list[str]:
    """Return one line per distinct roll, with everyone who must make it."""
    names_by_roll: dict[tuple[str, int, str], list[str]] = {}
    for check in checks:
        names_by_roll.setdefault((check.roll, check.dc, check.stake), []).append(check.traveler_name)
    return [f"{roll} DC {dc} or {stake}: {', '.join(names)}" for (roll, dc, stake), names in names_by_roll.items()]
