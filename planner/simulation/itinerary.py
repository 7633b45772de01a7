"""A trip on the clock: its hours of travel, and the camps, stays and waits between them. It is plain data."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple, get_args

from planner.model.base import Model, Point
from planner.model.campaign import Campaign
from planner.model.clock import get_day
from planner.model.events import Boarded, Event
from planner.model.features import LineFeature, Place, Shortcut
from planner.model.geometry import HexGeometry
from planner.model.map import Map, Surface
from planner.model.play import WorkKind
from planner.model.route import Route, RouteSegment
from planner.model.travel_state import TIME_EPSILON_HOURS, TravelState
from planner.model.trip import Trip
from planner.rules.checks import Check
from planner.rules.encounters import to_chance
from planner.rules.modes import Mode
from planner.rules.travel_model import Strain, TravelModel
from planner.simulation.actions import HaltKind, Travelled
from planner.simulation.narration import describe_event
from planner.simulation.paces import get_trip_model, has_planned_pace
from planner.simulation.trip_calendar import TripCalendar


@dataclass(slots=True)
class Entry:
    """An hour or part hour of travel, or a halt."""

    kind: Literal["travel"] | HaltKind
    start: float  # on the clock
    hours: float
    mode: Mode
    start_state: TravelState
    state: TravelState  # at its end
    hazard: float
    strain: Strain  # at its end
    total_miles: float
    parts: tuple[Travelled, ...] = ()
    events: tuple[Event, ...] = ()
    places: tuple[Place, ...] = ()  # those reached in it; for a halt, the one that it is in
    is_night: bool = False
    halt_checks: tuple[Check, ...] = ()

    @property
    def origin(self) -> Point:
        return self.start_state.point

    @property
    def end(self) -> float:
        return self.start + self.hours

    @property
    def point(self) -> Point:
        return self.state.point

    @property
    def surface(self) -> Surface:
        return self.state.surface

    @property
    def miles(self) -> float:
        return sum(part.miles for part in self.parts)

    @property
    def pace(self) -> str:
        return self.parts[0].rate.pace if self.parts else ""

    @property
    def checks(self) -> tuple[Check, ...]:
        return (*(check for part in self.parts for check in part.checks), *self.halt_checks)

    @property
    def path(self) -> tuple[Point, ...]:
        return self.origin, *(part.segment.end for part in self.parts[:-1]), self.point

    @property
    def encounter_chance(self) -> float:
        return to_chance(self.hazard)


class Day(NamedTuple):
    number: int
    entries: range  # indexes of the itinerary's


class EncounterCheck(NamedTuple):
    entry_index: int
    clock: float
    chance: float


class StrainForecast(NamedTuple):
    traveler: str
    amount: float
    limit: float


@dataclass(frozen=True, eq=False)
class Itinerary(Model):
    campaign: Campaign
    trip: Trip
    route: Route
    entries: list[Entry]
    starting_strain: Strain
    is_optimal: bool = False  # whether the search proved the route best for the trip's goal
    next_leg_index: int | None = None  # for a stretch of play that stops short of the trip's end: the leg that follows

    @property
    def world(self) -> Map:
        return self.campaign.map

    @cached_property
    def travel_model(self) -> TravelModel:
        return get_trip_model(self.campaign, self.trip)

    @cached_property
    def trip_calendar(self) -> TripCalendar:
        states = (entry.start_state for entry in self.entries)
        weather = {get_day(state.day_start): state.weather for state in states if state.weather}
        return TripCalendar(self.travel_model.rules.calendar, self.trip, frozendict(weather))

    @cached_property
    def hours(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == "travel"]

    @cached_property
    def nights(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_night]

    @property
    def miles(self) -> float:
        return self.entries[-1].total_miles if self.entries else 0

    @cached_property
    def travel_hours(self) -> float:
        return sum(hour.hours for hour in self.hours)

    @property
    def arrival(self) -> float:
        return self.entries[-1].end if self.entries else self.trip.departure

    @property
    def elapsed(self) -> float:
        return self.arrival - self.trip.departure

    @property
    def strain(self) -> Strain:
        return self.entries[-1].strain if self.entries else self.starting_strain

    @property
    def fare(self) -> float:
        """For the whole party."""
        fares = (event.fare for entry in self.entries for event in entry.events if isinstance(event, Boarded))
        return sum(fares) * len(self.travel_model.party.members)

    @cached_property
    def hazard(self) -> float:
        return sum((entry.hazard for entry in self.entries), 0.0)

    @property
    def encounter_chance(self) -> float:
        """The chance of at least one encounter on the whole trip."""
        return to_chance(self.hazard)

    def get_feature(self, segment: RouteSegment) -> LineFeature | Shortcut | None:
        """Return what `segment` follows, crosses or passes through."""
        feature = self.world.find_feature(segment.feature_id)
        return None if isinstance(feature, Place) else feature

    def describe_events(self, entry: Entry) -> list[str]:
        texts = (describe_event(self.world, self.travel_model, event) for event in entry.events)
        return [text for text in dict.fromkeys(texts) if text]

    @cached_property
    def days(self) -> list[Day]:
        """A camp belongs to the day that it ends, even if it is pitched after midnight."""
        numbers: list[int] = []
        for entry in self.entries:
            ends_previous_day = entry.kind == "camp" and numbers and not self.entries[len(numbers) - 1].is_night
            numbers.append(numbers[-1] if ends_previous_day else get_day(entry.start))
        days, first = [], 0
        for number, group in groupby(numbers):
            days.append(Day(number, range(first, first := first + len([*group]))))
        return days

    @cached_property
    def encounter_checks(self) -> list[EncounterCheck]:
        """What the GM rolls: one check for each interval of travel or what is left of one, and one for each halt."""
        return self.schedule_checks(len(self.entries))[0]

    def schedule_checks(self, entry_count: int) -> tuple[list[EncounterCheck], tuple[float, float]]:
        """Return the checks in the first `entry_count` entries, and the hours and hazard left unchecked after them."""
        interval, checks = self.travel_model.time_model.check_interval_hours, []
        unchecked_hours, hazard = self.trip.play.unchecked if self.trip.play else (0, 0)
        for index, entry in enumerate(self.entries[:entry_count]):
            if entry.kind != "travel":
                if entry.hazard > 0:  # its check also covers what free moves before it left unchecked
                    chance = to_chance(entry.hazard + hazard)
                    checks.append(EncounterCheck(index, self._get_halt_check_clock(entry), chance))
                    unchecked_hours = hazard = 0
                continue
            hours_left = entry.hours
            if index + 1 < len(self.entries):
                precedes_halt = self.entries[index + 1].kind != "travel"
            else:  # a free move does not end the interval, unless it ends the day
                precedes_halt = (
                    self.next_leg_index is None or entry.state.party_hours > self.trip.hours - TIME_EPSILON_HOURS
                )
            while hours_left > TIME_EPSILON_HOURS or (precedes_halt and unchecked_hours):
                hours = min(hours_left, max(0, interval - unchecked_hours))
                hours_left, unchecked_hours = hours_left - hours, unchecked_hours + hours
                hazard += entry.hazard * hours / (entry.hours or 1)
                is_last = precedes_halt and hours_left <= TIME_EPSILON_HOURS
                if is_last or unchecked_hours > interval - TIME_EPSILON_HOURS:
                    checks.append(EncounterCheck(index, entry.end - hours_left, to_chance(hazard)))
                    unchecked_hours = hazard = 0
        return checks, (unchecked_hours, hazard)

    def _get_halt_check_clock(self, halt: Entry) -> float:
        if halt.is_night:
            return halt.start_state.day_start + self.travel_model.time_model.night_check_hours
        return halt.end if halt.kind in get_args(WorkKind) else halt.start

    @cached_property
    def expected_encounters(self) -> float:
        return sum(check.chance for check in self.encounter_checks)

    @cached_property
    def expected_strain(self) -> dict[str, float]:
        """The mean strain from failed checks for each traveller who makes any, before rest removes some."""
        totals: dict[str, float] = {}
        if has_planned_pace(self.trip):
            return totals  # its entries count them already
        for check in (check for entry in self.entries for check in entry.checks if 0 < check.expected_strain < 1):
            totals[check.traveler_name] = totals.get(check.traveler_name, 0) + check.expected_strain
        return totals

    @cached_property
    def peak_strain(self) -> StrainForecast:
        """The traveller who comes nearest their limit, or furthest past it, if checks fail at their mean rate."""
        travel_model = self.travel_model
        names = [traveler.name for traveler in travel_model.travelers]
        start_limits = travel_model.get_strain_limits(travel_model.modes[0])
        forecasts = [*map(StrainForecast, names, self.starting_strain, start_limits, strict=True)]
        for strain, mode in dict.fromkeys((entry.state.strain, entry.mode) for entry in self.entries):
            amounts = (strain.taken.get(name, 0) + strain.expected.get(name, 0) for name in names)
            forecasts += map(StrainForecast, names, amounts, travel_model.get_strain_limits(mode), strict=True)
        return max(forecasts, key=lambda forecast: (forecast.amount / max(forecast.limit, 1e-9), forecast.amount))

    @cached_property
    def strained_indexes(self) -> list[int]:
        """The indexes of the travellers who have strain at any time."""
        vectors = {self.starting_strain, *(entry.strain for entry in self.entries)}
        return [index for index, amounts in enumerate(zip(*vectors, strict=True)) if any(amounts)]

    @cached_property
    def hexes(self) -> list[str]:
        """The labels of the hexes passed through, in order; none on a polygon map."""
        geometry = self.world.geometry
        if not isinstance(geometry, HexGeometry):
            return []
        return [*map(geometry.grid.format_label, geometry.find_path_cells(self.route.path))]

    @property
    def path(self) -> list[list[float]]:
        """The route in the map file's own coordinates."""
        return self.world.geometry.to_file_coordinates(self.route.path)
