"""The rules of the wilderness day: weather, navigation, foraging, searching and privation.

They are the same procedures in every game; only the parameters differ. See resources/rules/wilderness.toml.
"""

import math
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from planner.model.map import Surface
from planner.model.party import Member, Party
from planner.model.provisions import Provisions, Stock
from planner.model.terrain import Season, Terrain
from planner.model.travel_state import TIME_EPSILON_HOURS
from planner.model.weather import Weather, WindAngle
from planner.rules.checks import Check, SkillCheck, build_con_check, build_skill_check, get_con_bonus
from planner.rules.dice import DiceRoll
from planner.rules.modes import Mode
from planner.rules.rule_set import RuleSet
from planner.rules.stats import PenaltyLevels, WildernessStats, parse_terrain_families, read_stats

type _Need = Literal["hunger", "thirst"]

_WEATHER_SECTIONS = frozendict(  # by transport; scheduled vessels are unaffected
    ground="weather_ground",
    flight="weather_flight",
    soaring="weather_soaring",
    ship="weather_vessel",
    barge="weather_vessel",
)
_NEEDS_KEYS = frozendict(  # by field of `Provisions`
    food="needs.food", water="needs.water", feed="needs.feed", animal_water="needs.animal_water", desert="needs.heat"
)
_RATION_DECIMALS = 6  # a ration within rounding error of a threshold is not below it


class WeatherEffect(NamedTuple):
    speed_factor: float  # at most 1, which search heuristics rely on; at 0 the party waits or, if grounded, walks
    cause: str  # such as "storm"; empty if `speed_factor` is 1
    source_suffix: str  # such as " (house)"
    is_grounded: bool
    visibility_miles: float


class ForageYield(NamedTuple):
    """Person-days of supplies: `roll`, clamped to `minimum` and `maximum`, and then multiplied by `factor`."""

    roll: DiceRoll
    minimum: int
    maximum: int
    factor: float = 1


class DailyRates(NamedTuple):
    """The fields of `Provisions` that a game has values for."""

    food: float
    water: float
    feed: float
    animal_water: float
    desert: float


class Privation(NamedTuple):
    """The cost of one day's shortage. `strain` includes the checks that no roll can pass."""

    strain: float = 0
    checks: tuple[Check, ...] = ()
    blocks_recovery: bool = False


class Wilderness:
    """One party's wilderness rules. `levels` are as in `TravelModel`; empty means a rested party."""

    def __init__(self, rules: RuleSet, party: Party, season: Season) -> None:
        self._rules, self._members, self._season = rules, party.members, season
        self._stats = {member: read_stats(WildernessStats, member) for member in party.members}
        self.favoured_families = frozenset(
            family for stats in self._stats.values() for family in parse_terrain_families(stats.favoured_terrain)
        )
        self.forage_hours = (rules["day.hours"] / 2, rules["day.hours"])
        self.forage_calls_for_encounter = bool(rules["forage.encounter"])
        # Memoized per instance: a forecast repeats a few argument combinations in every run.
        self.get_weather_effect = cache(self._compute_weather_effect)
        self.get_exposure_checks = cache(self._compute_exposure_checks)
        self.get_navigation_check = cache(self._compute_navigation_check)
        self.get_forage_check = cache(self._compute_forage_check)
        self.get_forage_yield = cache(self._compute_forage_yield)
        self.get_search_check = cache(self._compute_search_check)
        self.get_encounter_distance = cache(self._compute_encounter_distance)
        self.get_daily_needs = cache(self._compute_daily_needs)
        self.get_privation = lru_cache(maxsize=4096)(self._compute_privation)

    # Weather

    def _compute_weather_effect(self, weather: Weather, mode: Mode, wind_angle: WindAngle) -> WeatherEffect:
        """Apply the lowest of the factors for the sky and the wind; they do not compound."""
        rules, visibility_miles = self._rules, self._rules[f"visibility.{weather.sky}"]
        causes = dict(self._list_weather_causes(weather, mode, wind_angle))
        key = min(causes, key=rules.__getitem__, default=None)
        if key is None or rules[key] == 1:
            return WeatherEffect(1, "", "", False, visibility_miles)
        is_grounded = mode.is_aloft and rules[key] == 0
        return WeatherEffect(
            rules[key], causes[key], rules.parameters[key].source_suffix, is_grounded, visibility_miles
        )

    def _list_weather_causes(self, weather: Weather, mode: Mode, wind_angle: WindAngle) -> Iterator[tuple[str, str]]:
        """Yield the key and the description of each speed factor that applies."""
        if not (section := _WEATHER_SECTIONS.get(mode.transport)):
            return
        if (key := f"{section}.{weather.sky}") in self._rules.parameters:
            yield key, weather.sky
        if weather.wind == "strong":
            yield f"{section}.strong_wind", "strong wind"
        if mode.transport == "ship" and not mode.is_oared:
            if weather.wind == "calm":
                yield "sails.calm", "calm"
            else:
                cause = f"strong {wind_angle}" if weather.wind == "strong" else wind_angle
                yield f"sails.{weather.wind}_{wind_angle}", cause

    def _compute_exposure_checks(
        self, weather: Weather, has_water: bool, hour_number: int, levels: PenaltyLevels = ()
    ) -> tuple[Check, ...]:
        """Return the saves for the day's `hour_number`th hour of travel, counting from 1."""
        rules = self._rules
        if weather.temperature == "extreme cold" and rules["exposure.cold_dc"]:
            dc, name = rules["exposure.cold_dc"], "CON save against cold"
            exempt = {member for member, stats in self._stats.items() if stats.cold_weather_gear}
        elif weather.temperature == "extreme heat" and rules["exposure.heat_dc"] and not has_water:
            dc = rules["exposure.heat_dc"] + rules["exposure.heat_step"] * (hour_number - 1)
            name = "CON save against heat"
            exempt = {member for member, stats in self._stats.items() if stats.heat_adapted}
        else:
            return ()
        return tuple(
            build_con_check(rules, member, int(dc), name, level)
            for member, level in self._pair_levels(levels)
            if member not in exempt
        )

    # Navigation, foraging and searching

    def get_favoured_terrain_value(self, name: str, terrain: Terrain, default: float = 0) -> float:
        """Return the parameter `favoured_terrain.<name>` if the game has it and a member favours `terrain`."""
        is_favoured = terrain.family in self.favoured_families
        return self._rules.get(f"favoured_terrain.{name}", default) if is_favoured else default

    def get_search_hours(self, surface: Surface, hex_miles: float) -> float:
        """Return the hours to search a hex `hex_miles` across, in proportion to its area."""
        rules, terrain = self._rules, surface.terrain
        hours = rules["search.days"] * rules["day.hours"] * (hex_miles / rules["search.hex_miles"]) ** 2
        te = rules.get_te(terrain, self._season)
        if terrain.is_water or te >= 3:
            return hours
        return hours * rules["search.rugged" if te == 2 else "search.very_rugged"]

    def _compute_navigation_check(
        self, surface: Surface, weather: Weather | None, pace: str, levels: PenaltyLevels = ()
    ) -> SkillCheck | None:
        """Return the day's check at the actual `pace`, or None where the party cannot get lost."""
        rules = self._rules
        dc = rules[self._get_terrain_key("navigation_dc", surface)]
        if not dc or surface.on_road or self.get_favoured_terrain_value("never_lost", surface.terrain):
            return None
        if weather and rules[f"visibility.{weather.sky}"] <= rules["navigation.poor_visibility"]:
            dc += rules["navigation.poor_visibility_dc"]
        return self._find_best_check("survival", dc, levels, int(rules.get(f"navigation_pace.{pace}", 1)) - 1)

    def _compute_forage_check(
        self, surface: Surface, hours: float, earlier_days_here: int, levels: PenaltyLevels = ()
    ) -> SkillCheck | None:
        """Return the check for `hours` of foraging, or None where there is nothing to find."""
        rules = self._rules
        if not (dc := rules[self._get_terrain_key("forage_dc", surface)]):
            return None
        if hours >= self.forage_hours[-1] - TIME_EPSILON_HOURS:
            dc -= rules["forage.whole_day"]
        return self._find_best_check("survival", dc + earlier_days_here * rules["forage.depletion"], levels)

    def _compute_forage_yield(self, surface: Surface) -> ForageYield:
        rules = self._rules
        roll = rules.parameters["forage.yield"].dice
        assert roll is not None
        if rules["forage.adds_levels"]:
            roll = roll.add_bonus(
                sum(stats.survival_level for member, stats in self._stats.items() if not member.animal)
            )
        factor = self.get_favoured_terrain_value("forage", surface.terrain, 1)
        return ForageYield(roll, int(rules["forage.minimum"]), int(rules["forage.maximum"]), factor)

    def _compute_search_check(self, surface: Surface, levels: PenaltyLevels = ()) -> SkillCheck | None:
        """Return the check to find what a hex holds, or None if that is automatic."""
        dc = self._rules[self._get_terrain_key("search_dc", surface)]
        return self._find_best_check("perception", dc, levels) if dc else None

    def _compute_encounter_distance(self, surface: Surface) -> DiceRoll | None:
        """Return the roll for the distance in tens of feet, if the game has one."""
        return self._rules.parameters[self._get_terrain_key("encounter_distance", surface)].dice

    def _get_terrain_key(self, section: str, surface: Surface) -> str:
        """Return the key in `section` for the biome, else its family, else the TE, else for any other terrain."""
        terrain = surface.terrain
        names = terrain.biome, terrain.family, f"te{self._rules.get_te(terrain, self._season)}", "other"
        return next(key for name in names if (key := f"{section}.{name}") in self._rules.parameters)

    def _find_best_check(self, skill: str, dc: float, levels: PenaltyLevels, advantage: int = 0) -> SkillCheck:
        """Return the check of the member who is likeliest to pass. Animals roll only in a party with no people."""
        members = self._pair_levels(levels)
        candidates = [(member, level) for member, level in members if not member.animal] or members
        checks = (
            build_skill_check(
                self._rules,
                member,
                skill.capitalize(),
                bonus=getattr(self._stats[member], skill),
                dc=int(dc),
                level=level,
                advantage=advantage,
            )
            for member, level in candidates
        )
        return max(checks, key=lambda check: (check.success_chance, check.roll.bonus))

    def _pair_levels(self, levels: PenaltyLevels) -> list[tuple[Member, int]]:
        """Pair each member with a level; the vehicles' levels, which follow the members', are dropped."""
        return [(member, levels[index] if levels else 0) for index, member in enumerate(self._members)]

    # Food and water

    def resolve_provisions(self, provisions: Provisions) -> DailyRates:
        """Return the rates in effect: those that the GM has set in `provisions`, and otherwise the game's."""
        own_rates = {field: getattr(provisions, field) for field in DailyRates._fields}
        return DailyRates(
            *(self._rules[_NEEDS_KEYS[field]] if rate is None else rate for field, rate in own_rates.items())
        )

    def _compute_daily_needs(self, member: Member, provisions: Provisions, is_hot: bool) -> Stock:
        rates, usual_size = self.resolve_provisions(provisions), "large" if member.animal else "medium"
        size = read_stats(WildernessStats, member).size or usual_size
        size_factor = self._rules[f"size.{size}"] / self._rules[f"size.{usual_size}"]
        water_factor = size_factor * rates.desert if is_hot else size_factor
        if member.animal:
            return Stock(food=0, water=rates.animal_water * water_factor, feed=rates.feed * size_factor)
        return Stock(food=rates.food * size_factor, water=rates.water * water_factor, feed=0)

    def count_days_without(self, need: _Need, fraction: float, previous_days: float) -> float:
        """Return the running count of days without, after a day on `fraction` of a ration. A full ration resets it."""
        fraction = round(fraction, _RATION_DECIMALS)
        if fraction >= 1:
            return 0
        if self._is_day_without(need, fraction):
            return previous_days + 1
        is_short = fraction < self._rules[f"{need}.short"]
        return previous_days + self._rules[f"{need}.short_weight"] if is_short else previous_days

    def _is_day_without(self, need: _Need, fraction: float) -> bool:
        return fraction <= 0 or fraction < self._rules[f"{need}.without"]

    def _compute_privation(
        self,
        member: Member,
        food_fraction: float,
        water_fraction: float,
        hungry_days: float,
        thirsty_days: float,
        level: int = 0,
    ) -> Privation:
        """Return the cost of a day on these fractions of a ration. The day counts are from `count_days_without`."""
        hunger = self._compute_shortage("hunger", member, food_fraction, hungry_days, level)
        thirst = self._compute_shortage("thirst", member, water_fraction, thirsty_days, level)
        return Privation(
            hunger.strain + thirst.strain,
            hunger.checks + thirst.checks,
            hunger.blocks_recovery or thirst.blocks_recovery,
        )

    def _compute_shortage(self, need: _Need, member: Member, fraction: float, days: float, level: int) -> Privation:
        rules, fraction = self._rules, round(fraction, _RATION_DECIMALS)
        is_day_without = self._is_day_without(need, fraction)
        is_short = not is_day_without and fraction < rules[f"{need}.short"]
        grace_days, strain = rules[f"{need}.grace_days"], 0.0
        if rules[f"{need}.adds_con"]:
            grace_days = max(1, grace_days + get_con_bonus(member))
        excess_days = math.ceil(round(days - grace_days, _RATION_DECIMALS))
        if excess_days > 0 and (is_day_without or (is_short and rules[f"{need}.short_weight"])):
            strain = rules[f"{need}.first_day" if excess_days == 1 else f"{need}.further_days"]
        checks: tuple[Check, ...] = ()
        if is_short and (dc := int(rules[f"{need}.dc"])):
            checks = (build_con_check(rules, member, dc, f"CON save against {need}", level),)
        strain += sum(check.expected_strain == 1 for check in checks)
        return Privation(strain, checks, fraction < rules[f"{need}.recovery"])
