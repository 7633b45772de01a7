"""Legends: SPD against terrain ease, hurry, exhaustion, injuries and flight."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Le

from planner.model.base import FieldMeta
from planner.model.map import Surface
from planner.model.party import InjuryDegree, Member, NonNegative, Positive, Vehicle
from planner.model.units import format_number
from planner.rules.games.speed_table import SpeedTableVehicleStats, get_table_vehicle_speed
from planner.rules.modes import Mode
from planner.rules.stats import PenaltyLevels, StatSchema, Traveler, read_stats
from planner.rules.travel_model import (
    ExtraHourCost,
    Speed,
    Strain,
    TravelModel,
    TravelRate,
    count_whole_points,
    find_slowest,
)

_SOARING_FACTOR_KEYS = frozendict(  # by terrain family
    dict.fromkeys(["mountains", "desert", "plains", "water"], "flight.lift")
    | dict.fromkeys(["forest", "swamp"], "flight.sink")
)
_ORDINALS = ("", "1st", "2nd", "3rd")
_RATIO_EPSILON = 1e-9  # a speed ratio within rounding error of a hurry threshold does not exceed it
_TE_SPEED_HELP = "0 keeps it off that terrain."


@dataclass(frozen=True)
class MemberStats(StatSchema):
    spd: Annotated[NonNegative | None, FieldMeta("SPD", "Base SPD, before load and injury.", blank="Not set")] = None
    fatigue_factor: Annotated[
        Positive | None, FieldMeta("Fatigue factor", "Exhaustion for each degree of encumbrance.", blank="Not set")
    ] = None
    encumbrance: Annotated[int, Ge(0), Le(10), FieldMeta("Encumbrance", "Degrees from load.")] = 0
    hurry_cost: Annotated[
        NonNegative | None, FieldMeta("Hurry cost", "Exhaustion an hour, with Aerobics Focus.", blank="Usual")
    ] = None
    weight: Annotated[NonNegative, FieldMeta("Weight", "Body and inventory; a helper takes a share.", "lb")] = 0
    flying_spd: Annotated[NonNegative | None, FieldMeta("Flying SPD", blank="Not set")] = None
    soaring_mph: Annotated[NonNegative, FieldMeta("Soaring speed", unit="mph")] = 0
    wing_injury: Annotated[
        InjuryDegree | None,
        FieldMeta("Wing Injury", "Its degree, for one who flies on wings.", blank="As Mobility Injury"),
    ] = None
    hours_aloft: Annotated[
        Annotated[float, Ge(0.25), Le(24)] | None,
        FieldMeta("Hours aloft", "The most powered flight in a day; soaring does not count.", "h", "No cap"),
    ] = None


@dataclass(frozen=True)
class VehicleStats(SpeedTableVehicleStats):
    te5: Annotated[NonNegative, FieldMeta("On TE5", _TE_SPEED_HELP, "mph")] = 0
    te4: Annotated[NonNegative, FieldMeta("On TE4", _TE_SPEED_HELP, "mph")] = 0
    te3: Annotated[NonNegative, FieldMeta("On TE3", _TE_SPEED_HELP, "mph")] = 0
    te2: Annotated[NonNegative, FieldMeta("On TE2", _TE_SPEED_HELP, "mph")] = 0
    te1: Annotated[NonNegative, FieldMeta("On TE1", _TE_SPEED_HELP, "mph")] = 0
    te0: Annotated[NonNegative, FieldMeta("On TE0", _TE_SPEED_HELP, "mph")] = 0

    @property
    def mph_by_te(self) -> tuple[float, ...]:
        return self.te0, self.te1, self.te2, self.te3, self.te4, self.te5


class Legends(TravelModel):
    MEMBER_SCHEMA = MemberStats
    VEHICLE_SCHEMA = VehicleStats
    STAT = "spd"
    STAT_TEXT = "SPD {}"
    FLYING_STAT = "flying_spd"
    SOARING_STAT = "soaring_mph"
    VEHICLE_STAT = "speed"
    STAT_DEFAULT_KEYS = frozendict(fatigue_factor="day.fatigue_factor")
    MEMBER_FIELDS = ("fatigue_factor", "encumbrance", "hurry_cost", "injury", "assisted_by", "weight")
    FLIGHT_FIELDS = ("soaring_mph", "wing_injury", "hours_aloft")
    LAND_VEHICLE_FIELDS = ("te5", "te4", "te3", "te2", "te1", "te0")
    CONDITION_FIELDS = ("infiltrating", "bad_weather")

    def get_penalty_levels(self, strain: Strain) -> PenaltyLevels:
        """Return the degrees of encumbrance that exhaustion causes. They do not apply to vehicles."""
        return tuple(
            count_whole_points(exhaustion / self._get_fatigue_factor(traveler))
            if exhaustion and isinstance(traveler, Member)
            else 0
            for traveler, exhaustion in zip(self.travelers, strain, strict=True)
        )

    def recover_overnight(self, traveler: Traveler, strain: float) -> float:
        return max(0, strain - self._get_fatigue_factor(traveler) * self.rules["day.recovery"])

    def get_walking_mph(self, member: Member, stat: float | None = None) -> float:
        base_spd = self.get_speed_stat(member) if stat is None else stat
        return self._get_effective_spd(member, base_spd, 0)[0] * self.rules["te.5"]

    def get_flight_cap(self, mode: Mode) -> tuple[float, str]:
        flyers = self.get_movers(mode) if mode.transport == "flight" else ()
        caps = [(read_stats(MemberStats, flyer).hours_aloft, flyer.name) for flyer in flyers]
        return min(((hours, name) for hours, name in caps if hours), default=(math.inf, ""))

    def get_remarks(self) -> list[str]:
        remarks = super().get_remarks()
        for patient in self.party.members:
            if patient.assisted_by and patient.injury:
                fraction, weight = self.rules["injury.helper"], read_stats(MemberStats, patient).weight
                load = f"{format_number(weight * fraction)} lb, " if weight else ""
                remarks.append(
                    f"{patient.assisted_by} assists {patient.name}, taking on {load}{fraction:.0%} of their weight."
                )
        for vehicle in (vehicle for mode in self.modes if mode.is_wheeled for vehicle in mode.vehicles):
            if not (vehicle.mph or any(read_stats(VehicleStats, vehicle).mph_by_te)):
                remarks.append(f"No mph by TE is on the sheet for {vehicle.name}, so the default speeds apply (house).")
        return remarks

    def get_strain_remarks(self, strained: list[Traveler]) -> list[str]:
        names = ", ".join(traveler.name for traveler in strained if "fatigue_factor" not in traveler.stats)
        default = self.rules.format_parameter("day.fatigue_factor")
        return [f"No fatigue factor is on the sheet for {names}, so the default applies: {default}."] if names else []

    def _can_fly_all_day(self, member: Member) -> bool:
        stats = read_stats(MemberStats, member)
        return (
            stats.hours_aloft is None
            and stats.encumbrance < self.rules["encumbrance.stop"]
            and self.get_flying_stat(member) * self._get_wing_injury_factor(member)[0] > 0
        )

    def _get_fatigue_factor(self, traveler: Traveler) -> float:
        return read_stats(MemberStats, traveler).fatigue_factor or self.rules["day.fatigue_factor"]

    def _get_default_limit(self, traveler: Traveler, mode: Mode) -> float:
        """Return the last whole point of exhaustion below the encumbrance that stops travel."""
        load_degrees = read_stats(MemberStats, traveler).encumbrance if traveler in self.get_movers(mode) else 0
        return math.ceil((self.rules["encumbrance.stop"] - load_degrees) * self._get_fatigue_factor(traveler)) - 1

    def _compute_game_extra_hour_cost(
        self, workers: list[Traveler], extra_hour: int, levels: Mapping[Traveler, int]
    ) -> ExtraHourCost:
        # The chapter does not tire land vehicles; a vessel's crew is its only worker.
        members: list[Traveler] = [worker for worker in workers if isinstance(worker, Member)]
        return self._build_fixed_extra_hour_cost(members or workers, "Excessive travel")

    def _compute_game_rate(
        self, mode: Mode, pace: str, levels: Mapping[Traveler, int], surface: Surface, is_extra_hour: bool
    ) -> TravelRate:
        speeds = {mover: self._get_base_speed(mover, mode, levels[mover], surface) for mover in self.get_movers(mode)}
        speed, limiter = find_slowest(speeds)
        walker_mph = {mover: base.mph for mover, base in speeds.items() if isinstance(mover, Member)}
        if pace == "normal" or speed.mph == 0 or mode.is_vessel:
            return TravelRate("normal", *speed, limiter)
        if mode.is_aloft or self.conditions.infiltrating or not walker_mph:
            subject = "Flyers" if mode.is_aloft else "An infiltrating party" if walker_mph else mode.label
            return TravelRate("normal", *speed, limiter, remarks=(f"{subject} cannot hurry",))

        hurry = self.rules["hurry.speed"]
        max_speeds = {
            mover: base.multiply(hurry, format_number(hurry), "hurry") if mover in walker_mph else base
            for mover, base in speeds.items()
        }
        speed, limiter = find_slowest(max_speeds)
        fastest = max(speeds.values(), key=lambda base: base.mph)
        if pace == "keep-up" and fastest.mph <= speed.mph:
            speed, limiter = fastest, ""
        return self._add_hurry_costs(TravelRate(pace, *speed, limiter), walker_mph)

    def _add_hurry_costs(self, rate: TravelRate, walker_mph: Mapping[Member, float]) -> TravelRate:
        """Charge each walker for hurry or half-hurry, by the ratio of `rate.mph` to the walker's own speed."""
        full_costs: dict[Traveler, float] = {}
        half_costs: dict[Traveler, float] = {}
        for walker, mph in walker_mph.items():
            own_cost = read_stats(MemberStats, walker).hurry_cost
            cost = self.rules["hurry.cost"] if own_cost is None else own_cost
            ratio = rate.mph / mph - _RATIO_EPSILON
            if ratio > self.rules["hurry.half"]:
                full_costs[walker] = cost
            elif ratio > 1:
                half_costs[walker] = cost / self.time_model.deferred_strain_hours
        remarks = [
            f"{verb}: {', '.join(walker.name for walker in costs)}"
            for verb, costs in (("Hurrying", full_costs), ("Half-hurrying", half_costs))
            if costs and len(full_costs) < len(walker_mph)
        ]
        return rate._replace(
            strain=self.build_strain(lambda traveler: full_costs.get(traveler, 0)),
            deferred_strain=self.build_strain(lambda traveler: half_costs.get(traveler, 0)),
            remarks=tuple(remarks),
        )

    def _get_base_speed(self, mover: Traveler, mode: Mode, exhaustion_degrees: int, surface: Surface) -> Speed:
        """Return the speed of `mover` without hurry."""
        if isinstance(mover, Vehicle):
            if mover.on_land:
                return self._get_land_vehicle_speed(mover, surface)
            return get_table_vehicle_speed(self.rules, mover)
        degrees = read_stats(MemberStats, mover).encumbrance + exhaustion_degrees
        if degrees >= self.rules["encumbrance.stop"]:
            return Speed(0, f"{mover.name} has {degrees} degrees of encumbrance and cannot travel")
        if mode.is_aloft:
            return self._get_flight_speed(mover, mode, surface)
        spd, explanation = self._get_effective_spd(mover, self.get_speed_stat(mover), exhaustion_degrees)
        if spd == 0:
            return Speed(0, f"{mover.name} cannot walk ({explanation}), and must be carried")
        key = f"te.{self.get_te(surface)}"
        explanation += f" × {self.rules.format_parameter(key)} ({self._format_te(surface)})"
        return Speed(spd * self.rules[key], f"{mover.name}, {explanation}")

    def _get_effective_spd(self, member: Member, base_spd: float, exhaustion_degrees: int) -> tuple[float, str]:
        """Return `base_spd` after encumbrance and then injury, and the explanation."""
        degrees = min(3, exhaustion_degrees + read_stats(MemberStats, member).encumbrance)
        explanation = f"SPD {format_number(base_spd)}"
        if penalty := math.floor(base_spd * self.rules.get(f"encumbrance.{degrees}", 0)):
            explanation = f"({explanation} − {penalty} for {degrees} degrees of encumbrance)"
        factor, injury_text = self._get_injury_factor(member.injury - 1 if member.assisted_by else member.injury)
        return (base_spd - penalty) * factor, explanation + injury_text

    def _get_injury_factor(self, degree: int) -> tuple[float, str]:
        if degree <= 0:
            return 1, ""
        key = f"injury.{degree}"
        return self.rules[key], f" × {self.rules.format_parameter(key)} (as a {_ORDINALS[degree]}-degree injury)"

    def _get_wing_injury_factor(self, flyer: Member) -> tuple[float, str]:
        degree = read_stats(MemberStats, flyer).wing_injury
        return self._get_injury_factor(flyer.injury if degree is None else degree)

    def _get_flight_speed(self, flyer: Member, mode: Mode, surface: Surface) -> Speed:
        if mode.transport == "flight":
            flying_spd = self.get_flying_stat(flyer)
            explanation = f"flying SPD {format_number(flying_spd)} × {self.rules.format_parameter('flight.mph')}"
            speed = Speed(flying_spd * self.rules["flight.mph"], explanation)
        else:
            mph = read_stats(MemberStats, flyer).soaring_mph
            speed = Speed(mph, f"soaring at {format_number(mph)} mph")
            if key := _SOARING_FACTOR_KEYS.get(surface.terrain.family):
                speed = self._apply_factors(speed, {key: f"over {surface.terrain.label}"})
        factor, injury_text = self._get_wing_injury_factor(flyer)
        if speed.mph * factor == 0:
            verb = "fly" if mode.transport == "flight" else "soar"
            return Speed(0, f"{flyer.name} cannot {verb}, and must be carried")
        return Speed(speed.mph * factor, f"{flyer.name}, {speed.explanation}{injury_text}")

    def _get_land_vehicle_speed(self, vehicle: Vehicle, surface: Surface) -> Speed:
        """Use the vehicle's speeds by TE; else its `mph` on each TE that the defaults allow; else the defaults."""
        te, mph_by_te = self.get_te(surface), read_stats(VehicleStats, vehicle).mph_by_te
        default = self.rules.parameters[f"wheels.{te}"]
        if any(mph_by_te):
            mph, source = mph_by_te[te], ""
        elif vehicle.mph and default.value:
            mph, source = vehicle.mph, ""
        else:
            mph, source = default.value, default.source_suffix
        if mph == 0:
            return Speed(0, f"{vehicle.name} cannot enter TE{te}")
        explanation = f"{vehicle.name}{source} on {self._format_te(surface)}: {format_number(mph)} mph"
        return Speed(mph, explanation).apply_handling(vehicle)

    def _format_te(self, surface: Surface) -> str:
        parameter = self.rules.get_te_parameter(surface.terrain, self.conditions.season)
        source = parameter.source_suffix.strip(" ()") if parameter and not surface.on_road else ""
        return f"TE{self.get_te(surface)}, {source}" if source else f"TE{self.get_te(surface)}"
