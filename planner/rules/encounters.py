"""Encounter odds.

Risk is represented as *hazard*, -ln(1 - probability), because hazards are additive and probabilities are not.
"""

import math
from abc import ABC, abstractmethod
from typing import Literal, get_args

from planner.model.features import Place, PlaceKind
from planner.model.map import PatrolRanges, Surface
from planner.model.trip import Conditions
from planner.model.units import format_number
from planner.rules.modes import Mode
from planner.rules.rule_set import RuleSet
from planner.rules.time_model import build_time_model, uses_daylight_model

type _Period = Literal["day", "night"]

_SETTLEMENT_KINDS: tuple[PlaceKind, ...] = ("city", "town", "village", "hamlet", "outpost")


def to_hazard(chance: float) -> float:
    return -math.log1p(-chance)


def to_chance(hazard: float) -> float:
    return -math.expm1(-hazard)


def has_lodging(place: Place | None) -> bool:
    """Return whether a party can plan to lodge and resupply at `place`: a settlement that is not secret."""
    return place is not None and place.kind in _SETTLEMENT_KINDS and not place.secret


def get_patrol_ranges(rules: RuleSet) -> PatrolRanges:
    return {kind: rules[f"patrol.{kind}"] for kind in get_args(PlaceKind)}


def create_encounter_model(rules: RuleSet, conditions: Conditions) -> EncounterModel:
    if "encounter_die.day" in rules.parameters:
        return _DieModel(rules, conditions)
    return (_DaylightModel if uses_daylight_model(rules, conditions) else _PatrolModel)(rules, conditions)


class EncounterModel(ABC):
    """Subclasses give base hazards; this class scales them by painted danger and the trip's encounter frequency."""

    def __init__(self, rules: RuleSet, conditions: Conditions) -> None:
        self._rules, self._season, self._frequency = rules, conditions.season, conditions.encounter_frequency

    @abstractmethod
    def _get_base_travel_hazard(self, surface: Surface, hours: float, dark_hours: float) -> float: ...

    @abstractmethod
    def _get_base_camp_hazard(self, surface: Surface, place: Place | None, dark_hours_travelled: float) -> float: ...

    @abstractmethod
    def _format_travel_odds(self, surface: Surface) -> str: ...

    @abstractmethod
    def _format_camp_odds(self, surface: Surface, place: Place | None) -> str: ...

    def get_travel_hazard(self, surface: Surface, hours: float = 1, dark_hours: float = 0) -> float:
        """Return the hazard of `hours` of travel, of which `dark_hours` are after dark."""
        return self._get_base_travel_hazard(surface, hours, dark_hours) * surface.danger * self._frequency

    def get_camp_hazard(self, surface: Surface, place: Place | None = None, dark_hours_travelled: float = 0) -> float:
        """Return the hazard of one night's camp."""
        return self._get_base_camp_hazard(surface, place, dark_hours_travelled) * surface.danger * self._frequency

    def count_dark_hours(self, clock: float, hours: float) -> float:
        """Return how many of the `hours` from `clock` have the night's odds."""
        return 0

    def get_idle_hazard(self, surface: Surface, place: Place | None, clock: float, hours: float) -> float:
        """Return the hazard of halting for `hours` from `clock`, excluding the night's check."""
        return 0

    def get_ride_hazard(self, mode: Mode) -> float:
        """Return the hazard of a whole ride on a train or skyship, which replaces all other hazard."""
        return to_hazard(self._rules[f"encounters.{mode.transport}"]) * self._frequency

    def explain_travel(self, surface: Surface, mode: Mode) -> str:
        if mode.is_scheduled:
            return f"{self._format_percent(f'encounters.{mode.transport}')} for the whole ride{self._format_factors(1)}"
        return self._format_travel_odds(surface) + self._format_factors(surface.danger)

    def explain_camp(self, surface: Surface, place: Place | None) -> str:
        return self._format_camp_odds(surface, place) + self._format_factors(surface.danger)

    def _find_shelter_key(self, place: Place | None) -> str | None:
        """Return the key of the parameter for a night in `place`, if its kind has one."""
        return key if place and (key := f"camp.{place.kind}") in self._rules.parameters else None

    def _format_night_chance(self, key: str) -> str:
        return f"{self._rules.parameters[key].label}: {self._format_percent(key)} a night"

    def _format_percent(self, key: str) -> str:
        return f"{format_number(self._rules[key] * 100)}%{self._rules.parameters[key].source_suffix}"

    def _format_factors(self, danger: float) -> str:
        text = "" if danger == 1 else f", danger × {danger:g}"
        return text if self._frequency == 1 else f"{text}, frequency × {self._frequency:g} (house)"


class _PatrolModel(EncounterModel):
    """One chance on patrolled land and another in the Boonies, plus a check at each camp.

    A game may also define chances at sea (`encounters.sea`, `camp.sea`) and for a patrolled camp (`camp.civilized`).
    """

    def __init__(self, rules: RuleSet, conditions: Conditions) -> None:
        super().__init__(rules, conditions)
        self._period_hours = dict.fromkeys(("boonies", "civilized"), rules["encounters.shift"])
        if "encounters.sea" in rules.parameters:
            self._period_hours["sea"] = rules["encounters.sea_hours"]
        self._hourly_hazards = {
            region: to_hazard(rules[f"encounters.{region}"]) / hours for region, hours in self._period_hours.items()
        }

    def _get_base_travel_hazard(self, surface: Surface, hours: float, dark_hours: float) -> float:
        return self._hourly_hazards[self._get_region(surface)] * hours

    def _get_base_camp_hazard(self, surface: Surface, place: Place | None, dark_hours_travelled: float) -> float:
        return to_hazard(self._rules[self._get_camp_key(surface, place)])

    def _format_travel_odds(self, surface: Surface) -> str:
        region = self._get_region(surface)
        chance = self._format_percent(f"encounters.{region}")
        return f"{region.capitalize()}: {chance} in {self._period_hours[region]:g} hours"

    def _format_camp_odds(self, surface: Surface, place: Place | None) -> str:
        return self._format_night_chance(self._get_camp_key(surface, place))

    def _get_region(self, surface: Surface) -> str:
        if "sea" in self._period_hours and surface.terrain.is_water:
            return "sea"
        return "civilized" if surface.civilized else "boonies"

    def _get_camp_key(self, surface: Surface, place: Place | None) -> str:
        key = self._find_shelter_key(place) or f"camp.{self._get_region(surface)}"
        return key if key in self._rules.parameters else "camp.wild"


class _DaylightModel(EncounterModel):
    """One chance by day and another by night, everywhere."""

    def __init__(self, rules: RuleSet, conditions: Conditions) -> None:
        super().__init__(rules, conditions)
        self._time_model = build_time_model(rules, conditions)
        self._night_hours = 24 - self._time_model.daylight_hours
        self._day_hazard_per_hour = to_hazard(rules["encounters.daylight"]) / rules["encounters.bell"]
        self._night_hazard_per_hour = to_hazard(rules["encounters.night"]) / self._night_hours

    def count_dark_hours(self, clock: float, hours: float) -> float:
        return self._time_model.count_dark_hours(clock, hours)

    def get_idle_hazard(self, surface: Surface, place: Place | None, clock: float, hours: float) -> float:
        if has_lodging(place):
            return 0
        return self.get_travel_hazard(surface, max(0, hours - self.count_dark_hours(clock, hours)))

    def _get_base_travel_hazard(self, surface: Surface, hours: float, dark_hours: float) -> float:
        return self._day_hazard_per_hour * (hours - dark_hours) + self._night_hazard_per_hour * dark_hours

    def _get_base_camp_hazard(self, surface: Surface, place: Place | None, dark_hours_travelled: float) -> float:
        return self._night_hazard_per_hour * max(0, self._night_hours - dark_hours_travelled)

    def _format_travel_odds(self, surface: Surface) -> str:
        day, night = self._format_percent("encounters.daylight"), self._format_percent("encounters.night")
        return f"{day} in {self._rules['encounters.bell']:g} hours of daylight, {night} a night"

    def _format_camp_odds(self, surface: Surface, place: Place | None) -> str:
        if has_lodging(place):
            return f"{self._format_percent('encounters.night')} a night"
        return self._format_travel_odds(surface)


class _DieModel(EncounterModel):
    """A rules file's die, rolled a set number of times by day and by night against a threshold for the terrain."""

    def _get_base_travel_hazard(self, surface: Surface, hours: float, dark_hours: float) -> float:
        return self._get_period_hazard(surface, "day") * hours / self._get_day_hours(surface)

    def _get_base_camp_hazard(self, surface: Surface, place: Place | None, dark_hours_travelled: float) -> float:
        key = self._find_safer_shelter_key(surface, place)
        return to_hazard(self._rules[key]) if key else self._get_period_hazard(surface, "night")

    def _format_travel_odds(self, surface: Surface) -> str:
        return f"{self._format_rolls(surface, 'day')} in {self._get_day_hours(surface):g} hours"

    def _format_camp_odds(self, surface: Surface, place: Place | None) -> str:
        key = self._find_safer_shelter_key(surface, place)
        return self._format_night_chance(key) if key else f"{self._format_rolls(surface, 'night')} a night"

    def _find_safer_shelter_key(self, surface: Surface, place: Place | None) -> str | None:
        key = self._find_shelter_key(place)
        return key if key and to_hazard(self._rules[key]) < self._get_period_hazard(surface, "night") else None

    def _get_day_hours(self, surface: Surface) -> float:
        """Return the hours of travel that a day's rolls cover."""
        sea_hours = self._rules["encounter_die.sea_hours"]
        return sea_hours if sea_hours and surface.terrain.is_water else self._rules["day.hours"]

    def _get_sides(self, surface: Surface) -> float:
        rules = self._rules
        if surface.civilized and rules["encounter_die.patrolled_sides"]:
            return rules["encounter_die.patrolled_sides"]
        if "encounter_die.sides" in rules.parameters:
            return rules["encounter_die.sides"]
        return rules[rules.get_terrain_key("encounter_sides", surface.terrain, self._season)]

    def _get_threshold(self, surface: Surface) -> float:
        return self._rules[self._rules.get_terrain_key("encounter_on", surface.terrain, self._season)]

    def _get_period_hazard(self, surface: Surface, period: _Period) -> float:
        roll_hazard = to_hazard(self._get_threshold(surface) / self._get_sides(surface))
        return roll_hazard * self._rules[f"encounter_die.{period}"]

    def _format_rolls(self, surface: Surface, period: _Period) -> str:
        roll_count = self._rules[f"encounter_die.{period}"]
        times = "once" if roll_count == 1 else f"{roll_count:g} times"
        return f"{self._get_threshold(surface):g} in {self._get_sides(surface):g}, rolled {times}"
