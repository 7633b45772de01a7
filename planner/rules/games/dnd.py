"""D&D in two editions: three paces with printed distances, forced marches and levels of exhaustion."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from planner.model.base import FieldMeta
from planner.model.map import Surface
from planner.model.party import Member, NonNegative, Vehicle
from planner.model.units import format_number
from planner.rules.modes import Mode
from planner.rules.stats import PenaltyLevels, StatSchema, Traveler, read_stats
from planner.rules.travel_model import (
    ExtraHourCost,
    PaceLimit,
    Speed,
    Strain,
    TravelModel,
    TravelRate,
    count_whole_points,
    find_slowest,
)

_PACES = ("slow", "normal", "fast")
_PRINTED_DAY_HOURS = 8  # the length of the day that the books' distances assume


@dataclass(frozen=True)
class MemberStats(StatSchema):
    feet: Annotated[NonNegative | None, FieldMeta("Speed", unit="ft", blank="Not set")] = None
    flying_feet: Annotated[NonNegative | None, FieldMeta("Fly speed", unit="ft", blank="Not set")] = None
    special_movement: Annotated[
        bool, FieldMeta("Special movement", "Keeps up its whole speed for hours on end, as by magic.")
    ] = False
    lost_feet: Annotated[
        NonNegative,
        FieldMeta("Speed lost", "To anything but exhaustion. At half speed or less, the party goes Slow.", "ft"),
    ] = 0
    skis: Annotated[bool, FieldMeta("Skis or the like", "If all have them, the arctic allows a Fast pace.")] = False


class _PaceCap(NamedTuple):
    pace: str = "fast"
    reason: str = ""
    limiting_member: str = ""


class _Dnd(TravelModel):
    MEMBER_SCHEMA = MemberStats
    STAT = "feet"
    STAT_TEXT = "{} ft"
    FLYING_STAT = "flying_feet"
    LAND_VEHICLE_FIELDS = ("con", "strain", "limit")
    VESSEL_FIELDS = ("con",)

    # Defined by each edition

    @abstractmethod
    def _get_remaining_feet(self, member: Member, feet: float, level: int) -> float:
        """Return the speed in feet that remains at exhaustion `level`."""

    @abstractmethod
    def _describe_pace_effects(self, pace: str) -> str: ...

    def _get_pace_cap(self, mode: Mode, levels: Mapping[Traveler, int], surface: Surface) -> _PaceCap:
        return _PaceCap()

    def _get_speed_factors(self, mover: Traveler, level: int, mode: Mode, surface: Surface) -> dict[str, str]:
        """Return the factors on the speed of `mover`, in the form that `_apply_factors` takes."""
        return {}

    # Common to both editions

    def get_penalty_levels(self, strain: Strain) -> PenaltyLevels:
        return tuple(map(count_whole_points, strain))

    def recover_overnight(self, traveler: Traveler, strain: float) -> float:
        return max(0, strain - self.rules["exhaustion.recovery"])

    def get_walking_mph(self, member: Member, stat: float | None = None) -> float:
        return (self.get_speed_stat(member) if stat is None else stat) / self.rules["special.feet"]

    def get_pace_limit(self, pace: str) -> PaceLimit | None:
        if pace != "gallop":
            return None
        rules = self.rules
        return PaceLimit(rules["gallop.hours"], rules["gallop.relay"], "fast", rules.get("gallop.rest", math.inf))

    def _compute_game_extra_hour_cost(
        self, workers: list[Traveler], extra_hour: int, levels: Mapping[Traveler, int]
    ) -> ExtraHourCost:
        return self._build_forced_march(workers, extra_hour, levels)._replace(uses_extra_hour_speed=True)

    def _compute_game_rate(
        self, mode: Mode, pace: str, levels: Mapping[Traveler, int], surface: Surface, is_extra_hour: bool
    ) -> TravelRate:
        if mode.is_vessel:
            return TravelRate("normal", *self._get_vehicle_speed(mode.vehicles[0]))
        if restriction := self._explain_wheel_restriction(mode, surface):
            return TravelRate(pace, 0, restriction)
        cap = self._get_pace_cap(mode, levels, surface)
        requested_pace = "fast" if pace == "gallop" else pace
        actual_pace = min(requested_pace, cap.pace, key=_PACES.index)
        speed, limiter = find_slowest(
            {
                mover: self._get_mover_speed(mover, mode, actual_pace, levels[mover], surface, is_extra_hour)
                for mover in self.get_movers(mode)
            }
        )
        remarks = [self._describe_pace_effects(actual_pace)]
        if actual_pace != requested_pace:
            limiter = cap.limiting_member or limiter
            remarks.insert(0, f"Held to {actual_pace}: {cap.reason}")
        if pace == "gallop" and (mode.vehicles or mode.is_aloft or cap.limiting_member):
            remarks.append("Only fresh riders on the ground can gallop")
        elif pace == "gallop" and speed.mph:
            actual_pace, speed = pace, self._apply_factors(speed, {"gallop.speed": "gallop"})
        return TravelRate(actual_pace, *speed, limiter, remarks=tuple(filter(None, remarks)))

    def _get_feet(self, member: Member, mode: Mode) -> float:
        return self.get_flying_stat(member) if mode.is_aloft else self.get_speed_stat(member)

    def _get_mover_speed(
        self, mover: Traveler, mode: Mode, pace: str, level: int, surface: Surface, is_extra_hour: bool
    ) -> Speed:
        if level > self.rules["exhaustion.limit"]:
            return Speed(0, f"{mover.name} has {level} levels of exhaustion and cannot travel")
        factors = self._get_speed_factors(mover, level, mode, surface)
        if isinstance(mover, Vehicle):
            if not (mode.is_aloft or mover.mph):
                return self._apply_factors(self._get_printed_speed(pace, is_extra_hour), factors).apply_handling(mover)
            speed = self._get_vehicle_speed(mover)
        else:
            feet = self._get_remaining_feet(mover, self._get_feet(mover, mode), level)
            if feet <= 0:
                reason = "cannot fly" if mode.is_aloft else "has no speed left"
                return Speed(0, f"{mover.name} {reason}, and must be carried")
            if not (mode.is_aloft or read_stats(MemberStats, mover).special_movement):
                return self._apply_factors(self._get_printed_speed(pace, is_extra_hour), factors)
            explanation = f"{mover.name}, {format_number(feet)} ft ÷ {self.rules.format_parameter('special.feet')}"
            speed = Speed(feet / self.rules["special.feet"], explanation)
        return self._apply_factors(speed, {f"special.{pace}": pace} | factors)

    def _get_printed_speed(self, pace: str, is_extra_hour: bool) -> Speed:
        """Return the speed from the pace table: its hourly column if `is_extra_hour`, else its daily column."""
        if is_extra_hour:
            key, hours, unit = f"hourly.{pace}", 1, "an hour"
        else:
            key, hours, unit = f"pace.{pace}", _PRINTED_DAY_HOURS, f"÷ {_PRINTED_DAY_HOURS} hours"
        explanation = f"{pace.capitalize()} pace, {self.rules.format_parameter(key)} miles {unit}"
        return Speed(self.rules[key] / hours, explanation)


class Dnd2014(_Dnd):
    """Difficult ground and exhaustion each halve the distance."""

    MEMBER_FIELDS = ("special_movement", "con")

    def get_remarks(self) -> list[str]:
        remarks, families = super().get_remarks(), self.wilderness.favoured_families
        if families and self.rules["favoured_terrain.ignores_ground"]:
            remarks.append(
                f"Difficult ground does not slow the party in favoured terrain: {', '.join(sorted(families))}."
            )
        return remarks

    def _get_remaining_feet(self, member: Member, feet: float, level: int) -> float:
        return feet

    def _get_default_limit(self, traveler: Traveler, mode: Mode) -> float:
        return self.rules["exhaustion.limit"]

    def _describe_pace_effects(self, pace: str) -> str:
        if pace == "slow":
            return "Stealth is possible"
        modifier = self.rules.get(f"perception.{pace}", 0)
        return f"Passive Perception {modifier:+g}" if modifier else ""

    def _get_speed_factors(self, mover: Traveler, level: int, mode: Mode, surface: Surface) -> dict[str, str]:
        ignores_ground = self.wilderness.get_favoured_terrain_value("ignores_ground", surface.terrain)
        factors = {} if ignores_ground else self._get_ground_factors(mode, surface)
        if level >= self.rules["exhaustion.slowed"]:
            factors["exhaustion.share"] = f"{mover.name}'s exhaustion"
        return factors


class Dnd2024(_Dnd):
    """Terrain caps the pace, as does a member whose speed is halved."""

    MEMBER_FIELDS = ("lost_feet", "special_movement", "skis", "con")

    def _get_remaining_feet(self, member: Member, feet: float, level: int) -> float:
        return feet - read_stats(MemberStats, member).lost_feet - level * self.rules["exhaustion.feet"]

    def _get_default_limit(self, traveler: Traveler, mode: Mode) -> float:
        limit, feet_per_level = self.rules["exhaustion.limit"], self.rules["exhaustion.feet"]
        if not (isinstance(traveler, Member) and feet_per_level and traveler in self.get_movers(mode)):
            return limit
        feet = self._get_remaining_feet(traveler, self._get_feet(traveler, mode), 0)
        return min(limit, max(0, math.ceil(feet / feet_per_level) - 1))

    def _describe_pace_effects(self, pace: str) -> str:
        return {
            "slow": "Advantage on Perception and Survival",
            "normal": "Disadvantage on Stealth",
            "fast": "Disadvantage on Perception, Survival and Stealth",
        }[pace]

    def _get_pace_cap(self, mode: Mode, levels: Mapping[Traveler, int], surface: Surface) -> _PaceCap:
        rules = self.rules
        for member in self.party.members:
            is_flying = mode.is_aloft or member in self.flying_companions
            feet = (is_flying and self.get_flying_stat(member)) or self.get_speed_stat(member)
            remaining_feet = max(0, self._get_remaining_feet(member, feet, levels[member]))
            if remaining_feet < feet and remaining_feet <= feet * rules["exhaustion.slow"]:
                cause = "lost speed" if read_stats(MemberStats, member).lost_feet else "exhaustion"
                reason = f"{cause} leaves {member.name} {format_number(remaining_feet)} of {format_number(feet)} ft"
                return _PaceCap("slow", reason, member.name)
        if mode.is_aloft:
            return _PaceCap()
        terrain = self._get_land_terrain(surface)
        key, reason = rules.get_terrain_key("cap", terrain, self.conditions.season), terrain.label
        if key == "cap.arctic" and not all(read_stats(MemberStats, mover).skis for mover in self.get_movers(mode)):
            key, reason = "cap.no_skis", f"{reason} without skis"
        pace_index = int(rules[key])
        if surface.on_road and self.get_te(surface) >= rules["road.good"]:
            pace_index, reason = pace_index + int(rules["road.steps"]), f"a good road through {reason}"
        return _PaceCap(_PACES[min(len(_PACES) - 1, pace_index)], reason + rules.parameters[key].source_suffix)
