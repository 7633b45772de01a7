"""A game defined entirely by a rules file: a day's distance for each terrain, a road bonus and paces."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from planner.model.base import FieldMeta
from planner.model.map import Surface
from planner.model.party import Member, NonNegative
from planner.model.terrain import Terrain
from planner.model.units import format_number
from planner.rules.modes import Mode
from planner.rules.rules_file import DISTANCE_TITLES
from planner.rules.stats import PenaltyLevels, StatSchema, Traveler
from planner.rules.travel_model import (
    ExtraHourCost,
    Speed,
    Strain,
    TravelModel,
    TravelRate,
    find_slowest,
)

_BEST_GROUND = Terrain(te=5)


@dataclass(frozen=True)
class MemberStats(StatSchema):
    speed_factor: Annotated[
        NonNegative | None, FieldMeta("Speed factor", "Multiplies the day's distance.", "×", blank="Not set")
    ] = None
    flying_factor: Annotated[
        NonNegative | None,
        FieldMeta("Flying factor", "Multiplies a day's distance on the best ground.", "×", blank="Not set"),
    ] = None


class Simple(TravelModel):
    MEMBER_SCHEMA = MemberStats
    STAT = "speed_factor"
    STAT_TEXT = "speed × {}"
    FLYING_STAT = "flying_factor"

    def get_penalty_levels(self, strain: Strain) -> PenaltyLevels:
        return (0,) * len(strain)

    def recover_overnight(self, traveler: Traveler, strain: float) -> float:
        return max(0, strain - self.rules["fatigue.recovery"])

    def get_walking_mph(self, member: Member, stat: float | None = None) -> float:
        return self._get_terrain_speed(_BEST_GROUND).mph * (self.get_speed_stat(member) if stat is None else stat)

    def _get_default_limit(self, traveler: Traveler, mode: Mode) -> float:
        return self.rules["fatigue.limit"]

    def _compute_game_extra_hour_cost(
        self, workers: list[Traveler], extra_hour: int, levels: Mapping[Traveler, int]
    ) -> ExtraHourCost:
        return self._build_fixed_extra_hour_cost(workers, "A long day")

    def _compute_game_rate(
        self, mode: Mode, pace: str, levels: Mapping[Traveler, int], surface: Surface, is_extra_hour: bool
    ) -> TravelRate:
        if mode.is_vessel or (mode.is_aloft and mode.vehicles):
            return TravelRate("normal", *self._get_vehicle_speed(mode.vehicles[0]))
        if restriction := self._explain_wheel_restriction(mode, surface):
            return TravelRate(pace, 0, restriction)
        terrain_speed = self._get_terrain_speed(_BEST_GROUND if mode.is_aloft else self._get_land_terrain(surface))
        if terrain_speed.mph == 0 and surface.on_road:
            terrain_speed = self._get_terrain_speed(Terrain(te=self.get_te(surface)))
        if terrain_speed.mph == 0:
            return TravelRate(pace, 0, f"{surface.terrain.label} is impassable in {self.rules.title}")
        movers = self.get_movers(mode)
        speed, limiter = find_slowest({mover: self._get_mover_speed(mover, mode, terrain_speed) for mover in movers})
        if speed.mph == 0:
            return TravelRate(pace, *speed, limiter)
        if surface.on_road:
            speed = self._apply_road_bonus(speed, terrain_speed.mph)
        speed = self._apply_factors(speed, {f"pace.{pace}": pace})
        strain = self.build_strain(lambda traveler: self.rules[f"tiring.{pace}"] if traveler in movers else 0)
        return TravelRate(pace, *speed, limiter, strain)

    def _apply_road_bonus(self, speed: Speed, terrain_mph: float) -> Speed:
        """Multiply `speed` by the road's bonus, reduced so that it raises `terrain_mph` to `road.max_mph` at most."""
        max_mph = self.rules["road.max_mph"]
        if not max_mph or terrain_mph * self.rules["road.bonus"] <= max_mph:
            return self._apply_factors(speed, {"road.bonus": "road"})
        factor = max(1, max_mph / terrain_mph)
        cause = f"road, to at most {self.rules.format_parameter('road.max_mph')} mph"
        return speed.multiply(factor, format_number(factor), cause)

    def _get_mover_speed(self, mover: Traveler, mode: Mode, terrain_speed: Speed) -> Speed:
        if isinstance(mover, Member):
            factor = self.get_flying_stat(mover) if mode.is_aloft else self.get_speed_stat(mover)
        elif mover.mph:  # its speed on the best ground
            factor = mover.mph / max(self._get_terrain_speed(_BEST_GROUND).mph, terrain_speed.mph) * mover.handling
        else:
            factor = self.rules[f"vehicle.{mover.kind}"] * mover.handling
        if factor == 0:
            return Speed(0, f"{mover.name} cannot {'fly' if mode.is_aloft else 'walk'}, and must be carried")
        has_own_speed = not mover.animal if isinstance(mover, Member) else mover.mph is not None
        if not (has_own_speed or mode.is_aloft or self.rules["mounts.change_speed"]):
            return terrain_speed
        return terrain_speed.multiply(factor, format_number(factor), mover.name)

    def _get_terrain_speed(self, terrain: Terrain) -> Speed:
        """Return the speed on `terrain` at a speed factor of 1."""
        rules = self.rules
        section = next(section for section in DISTANCE_TITLES if f"{section}.te0" in rules.parameters)
        key = rules.get_terrain_key(section, terrain, self.conditions.season)
        text = f"{terrain.label[0].upper()}{terrain.label[1:]}, {rules.format_parameter(key)}"
        if section == "miles_an_hour":
            return Speed(rules[key], f"{text} mph")
        unit = f"× {format_number(rules['hex.miles'])}-mile hexes" if section == "hexes_a_day" else "miles"
        explanation = f"{text} {unit} ÷ {format_number(rules['day.hours'])} hours"
        return Speed(rules[key] * rules.get("hex.miles", 1) / rules["day.hours"], explanation)
