"""Wyrlde: the Speed table, paces, ground, fatigue and forced marches."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from planner.model.base import FieldMeta
from planner.model.map import Surface
from planner.model.party import Member, NonNegative, Vehicle
from planner.model.units import format_number
from planner.rules.checks import build_con_check
from planner.rules.games.speed_table import SpeedTableVehicleStats, get_table_vehicle_speed, interpolate_mph
from planner.rules.modes import Mode
from planner.rules.stats import PenaltyLevels, StatSchema, Traveler, read_stats
from planner.rules.travel_model import (
    STRAIN_EPSILON,
    ExtraHourCost,
    PaceLimit,
    Speed,
    Strain,
    TravelModel,
    TravelRate,
    count_whole_points,
    find_slowest,
)

_CLOCK_EPSILON_HOURS = 1e-7  # a time that is a rounding error short of a Bell belongs to that Bell


@dataclass(frozen=True)
class MemberStats(StatSchema):
    speed: Annotated[NonNegative | None, FieldMeta("Speed", blank="Not set")] = None
    flying_speed: Annotated[NonNegative | None, FieldMeta("Flying Speed", blank="Not set")] = None


@dataclass(frozen=True)
class VehicleStats(SpeedTableVehicleStats):
    takes_pace: Annotated[bool, FieldMeta("Can change speed", "It takes the pace, and its crew the strain.")] = False


class Wyrlde(TravelModel):
    MEMBER_SCHEMA = MemberStats
    VEHICLE_SCHEMA = VehicleStats
    STAT = "speed"
    STAT_TEXT = "Speed {}"
    FLYING_STAT = "flying_speed"
    VEHICLE_STAT = "speed"
    MEMBER_FIELDS = ("con",)
    LAND_VEHICLE_FIELDS = ("speed", "con", "strain", "limit")
    VESSEL_FIELDS = ("takes_pace", "con")
    CONDITION_FIELDS = ("fatigue_slows", "poor_visibility")

    def get_penalty_levels(self, strain: Strain) -> PenaltyLevels:
        """Return the whole points of fatigue that reduce Speed."""
        return tuple(count_whole_points(fatigue) if self.conditions.fatigue_slows else 0 for fatigue in strain)

    def recover_overnight(self, traveler: Traveler, strain: float) -> float:
        is_deep = strain + STRAIN_EPSILON >= self.rules["fatigue.deep"]
        return max(0, strain - self.rules["fatigue.deep_recovery" if is_deep else "fatigue.recovery"])

    def get_walking_mph(self, member: Member, stat: float | None = None) -> float:
        return interpolate_mph(self.rules, self.get_speed_stat(member) if stat is None else stat)

    def get_pace_limit(self, pace: str) -> PaceLimit | None:
        return PaceLimit(self.rules["gallop.hours"], self.rules["gallop.relay"], "normal") if pace == "gallop" else None

    def get_stealth_loss_miles(self, mode: Mode, pace: str) -> float:
        is_stealthy_boat = pace == "stealthy" and mode.transport in ("ship", "barge")
        return self.rules["vehicle.stealth"] if is_stealthy_boat and not self.conditions.poor_visibility else 0

    def format_watch(self, clock: float) -> str:
        hour = (clock + _CLOCK_EPSILON_HOURS) % 24
        bell, shift = (int(hour // self.rules[f"encounters.{period}"]) + 1 for period in ("bell", "shift"))
        return f"Bell {bell}, Shift {shift}"

    def _get_default_limit(self, traveler: Traveler, mode: Mode) -> float:
        return self.rules["fatigue.limit"]

    def _compute_game_extra_hour_cost(
        self, workers: list[Traveler], extra_hour: int, levels: Mapping[Traveler, int]
    ) -> ExtraHourCost:
        return self._build_forced_march(workers, extra_hour, levels)

    def _compute_game_rate(
        self, mode: Mode, pace: str, levels: Mapping[Traveler, int], surface: Surface, is_extra_hour: bool
    ) -> TravelRate:
        if restriction := self._explain_wheel_restriction(mode, surface):
            return TravelRate(pace, 0, restriction)
        movers = self.get_movers(mode)
        speed, limiter = find_slowest({mover: self._get_base_speed(mover, mode, levels[mover]) for mover in movers})
        if speed.mph == 0 or (mode.is_vessel and not read_stats(VehicleStats, mode.vehicles[0]).takes_pace):
            return TravelRate("normal", *speed, limiter)
        remarks = []
        if pace == "gallop" and mode.vehicles:
            pace, remarks = "normal", [f"{mode.label} cannot gallop"]
        speed = self._apply_factors(speed, {f"pace.{pace}": pace} | self._get_ground_factors(mode, surface))
        perception = self.rules.parameters[f"perception.{pace}"]
        if perception.value:
            stealth = ", stealth possible" if pace == "stealthy" else ""
            remarks.append(f"Perception {perception.value:+g}{perception.source_suffix}{stealth}")
        dc = int(self.rules["gallop.dc"])
        checks = tuple(build_con_check(self.rules, mount, dc, "CON check") for mount in movers if pace == "gallop")
        strain = self.build_strain(lambda traveler: self._get_pace_cost(traveler, pace) if traveler in movers else 0)
        return TravelRate(pace, *speed, limiter, strain, checks=checks, remarks=tuple(remarks))

    def _get_pace_cost(self, mover: Traveler, pace: str) -> float:
        if isinstance(mover, Member):
            return self.rules.get(f"{'team' if mover.animal else 'individual'}.{pace}", 0)
        return 0 if mover.kind == "carpet" else self.rules.get(f"team.{pace}", 0)

    def _get_base_speed(self, mover: Traveler, mode: Mode, fatigue: int) -> Speed:
        """Return the speed of `mover` at a normal pace on normal ground."""
        penalty = fatigue * self.rules["fatigue.slows"]
        if isinstance(mover, Vehicle):
            return get_table_vehicle_speed(self.rules, mover, penalty)
        speed_stat = self.get_flying_stat(mover) if mode.is_aloft else self.get_speed_stat(mover)
        if mode.is_aloft and speed_stat == 0:
            return Speed(0, f"{mover.name} cannot fly, and must be carried")
        if speed_stat <= penalty:
            return Speed(0, f"{mover.name} has no Speed left, and must be carried")
        mph = interpolate_mph(self.rules, speed_stat - penalty)
        penalty_text = f" − {format_number(penalty)} for fatigue" if penalty else ""
        return Speed(mph, f"{mover.name}, Speed {format_number(speed_stat)}{penalty_text} → {format_number(mph)} mph")
